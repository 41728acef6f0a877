"""Excel workbooks, as a person sees them: saved values in their formats, and nothing hidden."""

import io
import math
from bisect import bisect_left, bisect_right
from datetime import date, datetime, time
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from workers.evidence.readers.cells import NO_VALUE, Cell, Line, is_figure, written
from workers.evidence.readers.encoding import clean
from workers.evidence.readers.formats import shown
from workers.evidence.readers.grid import read_grid
from workers.evidence.readers.limits import MAX_CELLS, MB, Unreadable, check_grid
from workers.evidence.source import Source

_TRUE = ("1", "true")


class _Parser(WorkSheetParser):
    """openpyxl's streaming parser. Its public reader drops merges and hidden rows, and shows no value as blank."""

    def parse_cell(self, element: Any) -> Any:
        cell: dict[str, Any] = super().parse_cell(element)
        if cell["value"] is None and element.get("t") != "str" and element.find(FORMULA_TAG) is not None:
            cell["value"] = NO_VALUE
        return cell


def read_workbook(name: str, data: bytes) -> Source:
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    grids: list[Source] = []
    problems: list[str] = []
    rows = cells = 0
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        try:
            check_grid(rows, cells + (count := _count_cells(sheet)))
            lines, gaps = _lines(sheet, rows, cells)
            grids.append(read_grid(sheet.title, lines, sheet=True))
        except Unreadable as problem:
            problems.append(f"sheet {sheet.title}: {problem}")
        else:
            rows, cells = rows + len(lines), cells + count
            problems += [f"sheet {sheet.title}: {problem}" for problem in (*gaps, *grids[-1].problems)]
    if hidden := [sheet.title for sheet in book.worksheets if sheet.sheet_state != "visible"]:
        names = hidden[0] + (f" and {len(hidden) - 1} more" if hidden[1:] else "")
        problems.insert(0, f"hidden sheet {names} not read; unhide what should count")
    if len(problems) > 4:
        problems[3:] = [f"and {len(problems) - 3} more problems in other sheets"]
    return Source(
        name=name,
        passages=tuple(passage for grid in grids for passage in grid.passages),
        tables=tuple(table for grid in grids for table in grid.tables),
        problems=tuple(problems),
    )


def _count_cells(sheet: Any) -> int:
    """Counts values without parsing them, so that an oversized sheet is refused at once."""
    count = 0
    with sheet._get_source() as xml:
        while count <= MAX_CELLS and (chunk := xml.read(MB)):
            count += chunk.count(b"</v>") + chunk.count(b"</is>")
    return count


def _lines(sheet: Any, rows: int, count: int) -> tuple[list[Line], list[str]]:
    """The visible rows, and what is missing from them. `rows` and `count` are what earlier sheets have used."""
    book = sheet.parent
    lines: list[Line] = []
    hidden = unsaved = 0
    with sheet._get_source() as xml:
        parser: Any = _Parser(xml, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats)
        hidden_columns: set[int] | None = None
        for number, row in parser.parse():
            if hidden_columns is None:
                spans = (span for span in parser.column_dimensions.values() if span.get("hidden") in _TRUE)
                hidden_columns = {
                    at for span in spans for at in range(int(span["min"]), min(int(span["max"]), 16_384) + 1)
                }
            hidden_row = parser.row_dimensions.pop(str(number), {}).get("hidden") in _TRUE
            filled = {raw["column"]: _cell(sheet, raw) for raw in row if raw["value"] is not None}
            filled = {column: cell for column, cell in filled.items() if cell.text}
            cells = {} if hidden_row else {at: cell for at, cell in filled.items() if at not in hidden_columns}
            hidden += len(filled) - len(cells)
            unsaved += sum(cell is NO_VALUE for cell in cells.values())
            if cells:
                lines.append(Line(number, cells))
            check_grid(rows + len(lines), count := count + len(filled))
    if parser.merged_cells:
        _merge(lines, parser.merged_cells.mergeCell)
    gaps = []
    if hidden:
        gaps.append("hidden rows or columns not read; unhide what should count")
    if unsaved:
        gaps.append(f"no saved value for {unsaved:,} of its formulas; open it in a spreadsheet and save again")
    return lines, gaps


def _cell(sheet: Any, raw: dict[str, Any]) -> Cell:
    value = raw["value"]
    if isinstance(value, Cell):
        return value
    if isinstance(value, bool):
        return written(str(value).upper())
    if isinstance(value, int | float) and math.isfinite(value):
        return Cell(written(shown(value, ReadOnlyCell(sheet, **raw).number_format or "General")).text, float(value))
    if isinstance(value, datetime):
        value = value.date() if value.time() == time() else value.isoformat(" ", "seconds").removesuffix(":00")
    return written(value.isoformat() if isinstance(value, date) else clean(str(value)))


def _merge(lines: list[Line], areas: Any) -> None:
    """A merged label applies to every row and column it covers. A merged figure still counts once."""
    numbers = [line.number for line in lines]
    for area in areas:
        covered = lines[bisect_left(numbers, area.min_row) : bisect_right(numbers, area.max_row)]
        if covered and (cell := covered[0].cells.get(area.min_col)):
            for line in covered[:1] if is_figure(cell) else covered:
                cells = line.cells | {area.min_col: cell._replace(span=area.max_col - area.min_col + 1)}
                line.cells.clear()
                line.cells.update(sorted(cells.items()))
