"""What every reader writes to: a file's passages, tables and scans in order, and an account of what was left out."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from roundtable.debate.transcript import Passage
from roundtable.evidence.packed import joined
from roundtable.evidence.readers import limits
from roundtable.evidence.readers.cells import Line
from roundtable.evidence.readers.contents import Contents, Picture
from roundtable.evidence.readers.encoding import clean, decode
from roundtable.evidence.readers.grid import Grid, check_size
from roundtable.evidence.readers.limits import EMPTY, MAX_CHARS, PASSAGE_CHARS, SKIPPED, STRUCK_OUT, at_most
from roundtable.evidence.readers.text import passages_of, raised, spans
from roundtable.evidence.source import Source, Table

_PAGE_NUMBER = re.compile(r"(?i)(?:page|of|\d{1,4}|\W)*+")
_COLOURS = re.compile(rb"\x1b\[[0-9;]*m")  # in a log
_MOST_COLUMNS = 1_000


class Slot(NamedTuple):
    """A table's cell, which may cover others. Without text, it continues the one above."""

    text: str | None
    across: int = 1
    down: int = 1


class Draft:
    def __init__(self, name: str, depth: int = 0) -> None:
        self.name, self.depth = name, depth  # how many e-mails it is inside
        self.problems: list[str] = []
        self.tables: list[Table] = []
        self.scans: list[Picture] = []
        self.skipped = 0  # pictures or charts
        self.passages = self.rows = self.cells = self._paragraphs = self._grids = self._chars = 0  # so far
        self._parts: list[Sequence[Passage]] = []
        self._latest: list[Passage] = []
        self._asides: dict[str, list[str]] = {}

    @property
    def place(self) -> str:
        return f"¶{self._paragraphs + 1}"

    @property
    def wants_scans(self) -> bool:
        return len(self.scans) < limits.MAX_PICTURES

    def decoded(self, data: bytes) -> str:
        text, doubts = decode(_COLOURS.sub(b"", data))
        self.problems += doubts
        return text

    def styled(self, text: str, *, struck: bool = False, superscript: bool = False) -> str:
        """A run of text, as far as its look changes its meaning."""
        if struck and text.strip():
            self.problems.append(STRUCK_OUT)
            return " " if text != text.strip() else ""
        return raised(text) if superscript else text

    def write(self, place: str, text: str, limit: int = PASSAGE_CHARS) -> None:
        self._count(text)
        self._latest += (passages := passages_of(f"{self.name} {place}", text, limit=limit))
        self.passages += len(passages)

    def paragraph(self, text: str, place: str = "") -> None:
        """At the next ¶, unless it has a place of its own, such as `footnote 2`."""
        if text := re.sub(" ?\n ?", "\n", re.sub(" {2,}", " ", clean(text))).strip():
            self.write(place or self.place, text)
            self._paragraphs += not place

    def aside(self, kind: str, text: str) -> None:
        """A comment, or a page's header or footer, which is read once however many pages have it."""
        said = self._asides.setdefault(kind, [])
        if (text := " ".join(text.split())) not in said[-100:] and not _PAGE_NUMBER.fullmatch(text):
            said.append(text)
            self.paragraph(text, f"{kind} {len(said)}")

    def table(self, rows: Iterable[Iterable[Slot]], place: str = "") -> None:
        self._grids += 1
        name = f"{self.name} {place or f'table {self._grids}'}"
        grid = Grid(lambda number: f"{name} row {number}")
        bottoms: dict[int, int] = {}  # by column, the last row of a cell that hangs down
        for number, row in enumerate(rows, 1):
            line, column = Line(number, {}), 1
            for text, across, down in row:
                while bottoms.get(column, 0) >= number:
                    column += 1
                end = column + min(max(across, 1), _MOST_COLUMNS)
                if text is None or end > column + 1 or down > 1:
                    grid.merged.append((column, number - (text is None), end - 1, number + down - 1))
                    bottoms |= dict.fromkeys(range(column, end), number + down - 1)
                if text := clean(text or "").strip():
                    line.entries[column] = self._count(text)
                self.cells, column = self.cells + end - column, end
                check_size(0, self.cells)
            grid.add(line)
            check_size(number, 0)
        self.add(grid.source(name))

    def scan(self, picture: Picture) -> None:
        """A page for a model to read. Its position counts from the passages so far."""
        data = picture.data if self.wants_scans else ""
        self.scans.append(picture.model_copy(update={"position": self.passages + picture.position, "data": data}))

    def add(self, source: Source, label: str = "") -> None:
        """`label` goes before each of its problems."""
        self._parts += [self._latest, source.passages]
        self._latest = []
        self.passages += len(source.passages)
        self.tables += source.tables
        self.problems += [label + problem for problem in source.problems]

    def contents(self) -> Contents:
        if self.skipped:
            what = f"{self.skipped:,} pictures or charts" if self.skipped > 1 else "1 picture or chart"
            self.problems.append(f"{what} {SKIPPED}")
        problems = (*dict.fromkeys(self.problems),) or (EMPTY,) * (not self.passages and not self.scans)
        passages = joined(Passage, [*self._parts, self._latest])
        source = Source(name=self.name, passages=passages, tables=tuple(self.tables), problems=problems)
        return Contents(source=source, pictures=tuple(self.scans))

    def _count(self, text: str) -> str:
        self._chars += len(text)
        at_most(self._chars, MAX_CHARS, "characters")
        return text


def read_text(draft: Draft, data: bytes) -> None:
    """Plain text, Markdown and code, in passages addressed by line."""
    at_most(len(text := draft.decoded(data)), MAX_CHARS, "characters")
    for place, span in spans(text):
        draft.write(place, span)
