"""The sheets of an .xlsx, streamed. openpyxl's reader drops merges and hidden rows, or else holds every empty cell."""

import re
from collections.abc import Iterator
from functools import lru_cache
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.cell import column_index_from_string, coordinate_to_tuple, range_boundaries
from openpyxl.utils.datetime import from_excel, from_ISO8601

from roundtable.evidence.readers.cells import NO_VALUE, Cell, Line
from roundtable.evidence.readers.grid import MAX_CELLS, check_size
from roundtable.evidence.readers.sheet import NO_STYLE, Area, Found, Sheet, Sheets, adds_rows, typed_cell, with_note
from roundtable.evidence.readers.xlsx import TRUE, Book, elements, rich_text

_EMPTY_CELLS = re.compile(rb"(?:<c(?: [^<>]*+(?<=/)>|/>|(?: [^<>]*+)?></c>)\s*+)++(</row>|<c r=)?")
_EMPTY_ROWS = re.compile(rb"(?:<row(?: [^<>]*+(?<=/)>|/>|(?: [^<>]*+)?>\s*+</row>)\s*+)++(</sheetData>|<row r=)?")
_EMPTY = Cell("", None)

_is_date = lru_cache(maxsize=256)(is_date_format)


def sheets(archive: ZipFile) -> Sheets:
    book = Book(archive)
    for name, is_visible, part in book.sheets:
        yield name, Worksheet(book, part).read if is_visible else None


class Worksheet:
    def __init__(self, book: Book, part: str) -> None:
        self._book, self._part = book, part
        self._notes = book.notes(part)
        self._shared: dict[str | None, bool] = {}

    def read(self, sheet: Sheet) -> None:
        check_size(0, sheet.cells + self._count())
        areas: list[Area] = []
        number, hidden_rows = 0, set()
        for element in elements(self._chunks(), "row", "col", "mergeCell"):
            is_hidden = element.get("hidden") in TRUE
            if element.tag.endswith("row"):
                number = int(element.get("r") or number + 1)
                hidden_rows.update([number] if is_hidden and self._notes else [])
                sheet.add(number, self._cells(element), level=int(element.get("outlineLevel", 0)), hidden=is_hidden)
            elif element.tag.endswith("mergeCell"):
                left, top, right, bottom = range_boundaries(element.get("ref", "A1"))
                areas += [(left, top, right, bottom)] if left and top and right and bottom else []
            elif is_hidden:
                sheet.hide(int(element.get("min", 0)), int(element.get("max", 0)))
        sheet.merge(areas)
        self._annotate(sheet, hidden_rows)

    def _count(self) -> int:
        """Counts values without parsing them, so that an oversized sheet is refused at once."""
        count = 0
        for chunk in self._book.chunks(self._part):
            if (count := count + chunk.count(b"</v>") + chunk.count(b"</is>")) > MAX_CELLS:
                break
        return count

    def _chunks(self) -> Iterator[bytes]:
        """Cells and rows that are only formatted never reach the parser, unless what follows counts on from them."""
        for chunk in self._book.chunks(self._part):
            yield _EMPTY_ROWS.sub(_without_rows if self._notes else _without, _EMPTY_CELLS.sub(_without, chunk))

    def _cells(self, row: Element) -> Iterator[Found]:
        column, styles = 0, self._book.styles
        for element in row:
            reference = element.get("r")
            column = column_index_from_string(reference.rstrip("0123456789")) if reference else column + 1
            style, kind = styles.get(element.get("s", "0"), NO_STYLE), element.get("t", "n")
            cell, adds = _EMPTY, None
            for child in element:
                if (name := child.tag[-1]) == "v" and child.text and not child.text.isspace():
                    cell = self._value(child.text, kind, style.code)
                elif name == "f":
                    cell, adds = _EMPTY if kind == "str" else NO_VALUE, self._adds_rows(child, column)
                elif child.tag.endswith("is"):
                    cell = rich_text(child)
            yield column, cell, style, adds

    def _value(self, raw: str, kind: str, code: str) -> Cell:
        if kind == "s":
            string = self._book.strings[int(raw)]
            return Cell(string, string) if isinstance(string, str) else string
        if kind != "n":
            return typed_cell(raw in TRUE if kind == "b" else from_ISO8601(raw) if kind == "d" else raw)
        if code != "General" and _is_date(code):
            try:
                return typed_cell(from_excel(float(raw), self._book.epoch, is_timedelta_format(code)))
            except (OverflowError, ValueError):
                code = "General"
        return typed_cell(float(raw), code)

    def _adds_rows(self, formula: Element, column: int) -> bool:
        """A formula that was filled across is written out just once."""
        if formula.text:
            self._shared[formula.get("si")] = adds_rows(formula.text, column)
        return self._shared.get(formula.get("si"), False)

    def _annotate(self, sheet: Sheet, hidden_rows: set[int]) -> None:
        if not self._notes:
            return
        lines = {line.number: line for line in sheet.lines}
        for reference, note in self._notes.items():
            number, column = coordinate_to_tuple(reference)
            if number not in hidden_rows and not any(sheet.hidden_columns[column : column + 1]):
                line = lines.get(number) or Line(number, {})
                lines[number] = line.with_cell(column, with_note(line.cells.get(column, NO_VALUE), note))
        sheet.lines = [lines[number] for number in sorted(lines)]


def _without(run: re.Match[bytes]) -> bytes:
    """A run at the end of a chunk, or before something that gives no position, keeps its last position."""
    if run[1]:
        return run[1]
    last = run[0].rfind(b" r=")
    return run[0][run[0].rfind(b"<", 0, last) :] if last > 0 else run[0]


def _without_rows(run: re.Match[bytes]) -> bytes:
    """An empty row that is hidden may still have a note, which must stay hidden too."""
    return run[0] if b"hidden=" in run[0] else _without(run)
