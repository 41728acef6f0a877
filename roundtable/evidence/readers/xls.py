"""The binary workbooks: .xls with its formatting, and .xlsb, of which no library gives more than the values."""

import io
from functools import partial
from typing import Any

import python_calamine as calamine
import xlrd

from roundtable.evidence.readers.limits import PASSWORD, Unreadable
from roundtable.evidence.readers.sheet import NO_STYLE, Sheet, Sheets, Style, typed_cell


def xls_sheets(data: bytes) -> Sheets:
    def found(cell: Any) -> tuple[Any, Style, None]:
        look = book.xf_list[cell.xf_index]
        font, code = book.font_list[look.font_index], book.format_map[look.format_key].format_str or "General"
        value = {xlrd.XL_CELL_BOOLEAN: bool(cell.value), xlrd.XL_CELL_ERROR: "#N/A"}.get(cell.ctype, cell.value)
        style = Style(code, font.weight > 500, bool(font.struck_out), look.alignment.indent_level)
        return typed_cell(value, code, is_mac=bool(book.datemode)), style, None

    def read(cells: Any, sheet: Sheet) -> None:
        for column in (column for column, info in cells.colinfo_map.items() if info.hidden):
            sheet.hide(column + 1, column + 1)
        for at, row in enumerate(cells.get_rows()):
            filled = ((column, *found(cell)) for column, cell in enumerate(row, 1) if cell.value != "")
            info = cells.rowinfo_map.get(at)
            sheet.add(at + 1, filled, level=info.outline_level if info else 0, hidden=bool(info and info.hidden))
        sheet.merged += [(left + 1, top + 1, right, bottom) for top, bottom, left, right in cells.merged_cells]
        sheet.notes |= {(row + 1, column + 1): note.text for (row, column), note in cells.cell_note_map.items()}

    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        raise Unreadable(PASSWORD) if "encrypted" in str(error) else error from None
    return ((each.name, None if each.visibility else partial(read, each)) for each in book.sheets())


def xlsb_sheets(data: bytes) -> Sheets:
    def read(title: str, sheet: Sheet) -> None:
        values = book.get_sheet_by_name(title)
        _, left = values.start or (0, 0)
        for number, row in enumerate(values.iter_rows() if values.start else (), 1):
            filled = ((column, value) for column, value in enumerate(row, left + 1) if value != "")
            sheet.add(number, ((column, typed_cell(value), NO_STYLE, None) for column, value in filled))

    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    for each in book.sheets_metadata:
        if each.typ == calamine.SheetTypeEnum.WorkSheet:
            yield each.name, partial(read, each.name) if each.visible == calamine.SheetVisibleEnum.Visible else None
