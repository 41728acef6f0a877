"""What the readers of documents share: paragraphs and tables in order, and an account of what was left out."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from roundtable.debate.transcript import Passage
from roundtable.evidence.readers.cells import Cell, Line, written
from roundtable.evidence.readers.encoding import clean
from roundtable.evidence.readers.grid import check_size, read_grid
from roundtable.evidence.readers.limits import STRUCK_OUT, check_chars
from roundtable.evidence.readers.text import passages_of, raised
from roundtable.evidence.source import Source, Table

DEEPEST_STYLE = 20  # a file may base two styles on each other

_PAGE_NUMBER = re.compile(r"(?i)(?:page|of|\d{1,4}|\W)*+")
_MOST_COLUMNS = 1_000


class Slot(NamedTuple):
    """A table's cell, which may cover others. Without text, it continues the one above."""

    text: str | None
    across: int = 1
    down: int = 1


class Prose:
    def __init__(self, name: str) -> None:
        self.name = name
        self.problems: list[str] = []
        self.pictures = 0  # or charts, that were skipped
        self._passages: list[Passage] = []
        self._tables: list[Table] = []
        self._paragraphs = self._grids = self._chars = self._rows = self._cells = 0
        self._struck = False
        self._asides: dict[str, list[str]] = {}

    @property
    def place(self) -> str:
        return f"¶{self._paragraphs + 1}"

    def styled(self, text: str, *, struck: bool = False, superscript: bool = False) -> str:
        """A run of text, as far as its look changes its meaning."""
        if struck:
            self._struck = self._struck or bool(text.strip())
            return " " if text != text.strip() else ""
        return raised(text) if superscript else text

    def paragraph(self, text: str, place: str = "") -> None:
        """At the next ¶, unless it has a place of its own, such as `footnote 2`."""
        if text := re.sub(" {2,}", " ", clean(text)).strip():
            self._chars += len(text)
            check_chars(self._chars)
            self._passages += passages_of(f"{self.name} {place or self.place}", text)
            self._paragraphs += not place

    def aside(self, kind: str, text: str) -> None:
        """A comment, or a page's header or footer, which is read once however many pages have it."""
        said = self._asides.setdefault(kind, [])
        if (text := " ".join(text.split())) not in said[-100:] and not _PAGE_NUMBER.fullmatch(text):
            said.append(text)
            self.paragraph(text, f"{kind} {len(said)}")

    def table(self, rows: Iterable[Iterable[Slot]], place: str = "") -> None:
        self._grids += 1
        grid = read_grid(f"{self.name} {place or f'table {self._grids}'}", self._lines(rows))
        self._passages += grid.passages
        self._tables += grid.tables
        self.problems += grid.problems

    def source(self) -> Source:
        problems = list(dict.fromkeys(self.problems))
        if self._struck:
            problems.append(STRUCK_OUT)
        if self.pictures:
            what = f"{self.pictures:,} pictures or charts" if self.pictures > 1 else "1 picture or chart"
            problems.append(f"{what} skipped; attach a screenshot of any that matters")
        passages, tables = tuple(self._passages), tuple(self._tables)
        return Source(name=self.name, passages=passages, tables=tables, problems=tuple(problems))

    def _lines(self, rows: Iterable[Iterable[Slot]]) -> list[Line]:
        """A merged label applies to every row that it covers. A merged figure counts once."""
        lines: list[Line] = []
        above: dict[int, Cell] = {}
        hanging: dict[int, tuple[int, int]] = {}  # by column: the width and the last row of a cell from above
        for number, row in enumerate(rows, 1):
            hanging = {column: extent for column, extent in hanging.items() if extent[1] >= number}
            cells: dict[int, Cell] = {}
            continued, column = list(hanging), 1
            for slot in row:
                while column in hanging:
                    column += hanging[column][0]
                across = min(max(slot.across, 1), _MOST_COLUMNS)
                if slot.text is None:
                    continued.append(column)
                elif text := clean(slot.text).strip():
                    cells[column] = written(text)._replace(span=across)
                    self._chars += len(text)
                if slot.down > 1:
                    hanging[column] = across, number + slot.down - 1
                column += across
            cells |= {at: above[at] for at in continued if at in above and not re.match(r"\W*\d", above[at].text)}
            if above := dict(sorted(cells.items())):
                lines.append(Line(number, dict(above)))
            self._rows, self._cells = self._rows + 1, self._cells + column + len(hanging)
            check_size(self._rows, self._cells)
            check_chars(self._chars)
        return lines


def whole(value: str | None, default: int = 1) -> int:
    """An attribute that should be a whole number."""
    return int(value) if value and re.fullmatch(r"\s*[0-9]{1,9}\s*", value) else default
