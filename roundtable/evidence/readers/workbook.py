"""Workbooks, as a person sees them: saved values in their formats, and nothing hidden."""

import io
from functools import partial
from zipfile import ZipFile

from roundtable.debate.transcript import Passage
from roundtable.evidence.packed import joined
from roundtable.evidence.readers.grid import read_grid
from roundtable.evidence.readers.limits import PASSWORD, Unreadable
from roundtable.evidence.readers.sheet import NO_STYLE, Sheet, Sheets, typed_cell
from roundtable.evidence.source import Source

VALUES_ONLY = "values only, so hidden and struck-out rows count and notes are missed; if it has any, save it as .xlsx"


def read_workbook(name: str, data: bytes) -> Source:
    """Takes .xlsx, .ods, .xls and .xlsb, whatever the name says."""
    sheets, caveats = _open(data)
    grids: list[Source] = []
    problems: list[str] = []
    hidden: list[str] = []
    rows = cells = 0
    for title, read in sheets:
        title = " ".join(title.split())
        if read is None:
            hidden.append(title)
            continue
        try:
            read(sheet := Sheet(rows, cells))
            grids.append(read_grid(title, sheet.lines, sheet=True))
        except Unreadable as problem:
            problems.append(f"sheet {title}: {problem}")
        else:
            rows, cells = rows + len(sheet.lines), sheet.cells
            problems += [f"sheet {title}: {problem}" for problem in (*sheet.problems, *grids[-1].problems)]
    if hidden:
        names = hidden[0] + (f" and {len(hidden) - 1} more" if hidden[1:] else "")
        problems.insert(0, f"hidden sheet {names} not read; unhide what should count")
    if len(problems) > 4:
        problems[3:] = [f"and {len(problems) - 3} more problems in other sheets"]
    return Source(
        name=name,
        passages=joined(Passage, [grid.passages for grid in grids]),
        tables=tuple(table for grid in grids for table in grid.tables),
        problems=(*problems, *(caveats if rows else ())),
    )


def _open(data: bytes) -> tuple[Sheets, tuple[str, ...]]:
    """The sheets, and what their reader cannot see."""
    archive = ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
    if archive and "xl/workbook.xml" in archive.namelist():
        from roundtable.evidence.readers import worksheet

        return worksheet.sheets(archive), ()
    if archive and "xl/workbook.bin" not in archive.namelist():
        from roundtable.evidence.readers import ods

        return ods.sheets(archive), ()
    return _binary_sheets(data), (VALUES_ONLY,)


def _binary_sheets(data: bytes) -> Sheets:
    import python_calamine as calamine

    def read(title: str, sheet: Sheet) -> None:
        values = book.get_sheet_by_name(title)
        _, left = values.start or (0, 0)
        for number, row in enumerate(values.iter_rows() if values.start else (), 1):
            filled = ((column, value) for column, value in enumerate(row, left + 1) if value != "")
            sheet.add(number, ((column, typed_cell(value), NO_STYLE, None) for column, value in filled))
        sheet.merge((a + 1, top + 1, b + 1, end + 1) for (top, a), (end, b) in values.merged_cell_ranges or ())

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    except calamine.PasswordError:
        raise Unreadable(PASSWORD) from None
    for each in book.sheets_metadata:
        if each.typ == calamine.SheetTypeEnum.WorkSheet:
            yield each.name, partial(read, each.name) if each.visible == calamine.SheetVisibleEnum.Visible else None
