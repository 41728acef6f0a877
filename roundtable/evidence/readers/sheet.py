"""What the readers of workbooks share: one sheet's visible rows, as they are collected."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, time
from functools import lru_cache
from typing import NamedTuple

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from roundtable.evidence.readers.cells import NO_VALUE, PLAIN, Cell, Line, Look, letters, written
from roundtable.evidence.readers.encoding import clean
from roundtable.evidence.readers.formats import shown
from roundtable.evidence.readers.grid import check_size
from roundtable.evidence.readers.prose import Prose
from roundtable.evidence.readers.text import raised
from roundtable.evidence.readers.values import is_figure
from roundtable.text import clip

LAST_COLUMN = 16_384
NOTE_CHARS = 500

_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?\d+")
_ADDING = re.compile(r"(?:SUM|SUBTOTAL|AGGREGATE|ROUND|AVERAGE)\(|\b\d{1,3},|,\d\)|[-+(),: ]")
_is_date = lru_cache(maxsize=256)(is_date_format)


class Style(NamedTuple):
    code: str = "General"
    bold: bool = False
    struck: bool = False
    indent: int = 0


NO_STYLE = Style()

Found = tuple[int, Cell, Style, bool | None]  # a column, its cell and, for a formula, whether it adds up other rows


class Sheet:
    """`rows` and `cells` are what the workbook's earlier sheets have used of its limits."""

    def __init__(self, rows: int, cells: int, around: Prose) -> None:
        self.lines: list[Line] = []
        self.cells, self._rows = cells, rows
        self.around = around
        self.merged: list[tuple[int, int, int, int]] = []  # left, top, right and bottom
        self.notes: dict[tuple[int, int], str] = {}  # by row and column
        self.hidden_columns, self._hidden_rows = bytearray(LAST_COLUMN + 1), set[int]()
        self._hidden = self._unsaved = 0

    @property
    def problems(self) -> Iterator[str]:
        if self._hidden:
            yield "hidden rows or columns not read; unhide what should count"
        if self._unsaved:
            yield f"no saved value for {self._unsaved:,} of its formulas; open it in a spreadsheet and save again"

    def hide(self, first: int, last: int) -> None:
        first, last = max(first, 0), min(last, LAST_COLUMN)
        self.hidden_columns[first : last + 1] = b"\1" * (last + 1 - first)

    def add(self, number: int, found: Iterable[Found], *, level: int = 0, hidden: bool = False) -> None:
        cells: dict[int, Cell] = {}
        label, typed, added = NO_STYLE, 0, 0
        self._hidden_rows.update([number] if hidden and self.notes else ())
        for column, cell, style, adds in found:
            if not cell.text or column > LAST_COLUMN:
                continue
            self.cells += 1
            if hidden or self.hidden_columns[column]:
                self._hidden += 1
                continue
            label = label if cells else style
            if adds is None:
                typed += isinstance(cell.value, float)
            else:
                added += adds
                self._unsaved += cell is NO_VALUE
            cells[column] = cell._replace(struck=True) if style.struck else cell
        if cells:
            look = Look(level + label.indent, label.bold, added > 0 and added >= typed)
            self.lines.append(Line(number, dict(sorted(cells.items())), PLAIN if look == PLAIN else look))
        check_size(self._rows + len(self.lines), self.cells)

    def finished(self) -> list[Line]:
        """With their notes. A merged label applies to all that it covers, and a merged figure counts once."""
        self.lines.sort(key=lambda line: line.number)
        numbers = [line.number for line in self.lines]
        for left, top, right, bottom in self.merged:
            covered = range(bisect_left(numbers, top), bisect_right(numbers, bottom))
            if covered and (cell := self.lines[covered[0]].cells.get(left)):
                self.cells += len(covered) - 1
                check_size(0, self.cells)
                for at in covered[:1] if is_figure(cell) else covered:
                    self.lines[at] = self.lines[at].with_cell(left, cell._replace(span=max(right - left + 1, 1)))
        lines = {line.number: line for line in self.lines}
        for (number, column), note in self.notes.items():
            if note.strip() and number not in self._hidden_rows and not any(self.hidden_columns[column : column + 1]):
                line = lines.get(number) or Line(number, {})
                lines[number] = line.with_cell(column, with_note(line.cells.get(column, NO_VALUE), note))
        return [lines[number] for number in sorted(lines)]


Sheets = Iterator[tuple[str, Callable[[Sheet], None] | None]]  # each one's name and, unless it is hidden, its reader


def typed_cell(value: object, code: str = "General", *, is_mac: bool = False) -> Cell:
    """A cell from a value that a spreadsheet stores with its type. A Mac's may count its days from 1904."""
    if isinstance(value, float) and _is_date(code):
        with suppress(OverflowError, ValueError):
            value = from_excel(value, MAC_EPOCH if is_mac else WINDOWS_EPOCH, is_timedelta_format(code))
    if isinstance(value, bool):
        return written(str(value).upper())
    if isinstance(value, (float, int)) and math.isfinite(value):
        text = f"{value:.15g}"
        if code != "General" or "e" in text:
            text = " ".join(shown(value, code).split()) or text
            if re.fullmatch(r"0\d+|\d+(?:[- /]\d+)+|\(\d+\) [-\d ]+", text):  # a code, such as 00731 or 01001-0001
                return written(text)
        return Cell(text, float(value))
    if isinstance(value, datetime):
        value = value.date() if value.time() == time() else value.isoformat(" ", "seconds").removesuffix(":00")
    return written(value.isoformat() if isinstance(value, date) else clean(str(value)))


def of_runs(runs: Iterable[tuple[str, bool, bool]]) -> Cell:
    """Text in runs that may be struck out, or raised. A raised note mark must not join the digits before it."""
    kept: list[str] = []
    struck: list[str] = []
    for text, is_struck, is_raised in runs:
        (struck if is_struck else kept).append(raised(text) if is_raised else text)
    cell, gone = (written(clean("".join(texts))) for texts in (kept, struck))
    if gone.text and not cell.text:
        return gone._replace(struck=True)
    return with_note(cell, f"{gone.text} is struck out") if gone.text else cell


def with_note(cell: Cell, note: str) -> Cell:
    if not (note := clip(written(clean(note)).text, NOTE_CHARS)):
        return cell
    return (cell if cell.text else NO_VALUE)._replace(note=f"{cell.note}; {note}".removeprefix("; "))


def adds_rows(formula: str, column: int) -> bool:
    """Whether it only adds or subtracts cells of its own column."""
    columns = _REFERENCE.findall(formula)
    return len(columns) > 1 and set(columns) == {letters(column)} and not _ADDING.sub("", _REFERENCE.sub("", formula))
