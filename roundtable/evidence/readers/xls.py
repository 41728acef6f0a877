"""The binary workbooks: .xls with its formatting, and .xlsb, of which no library gives more than the values."""

import io
from functools import partial
from typing import Any

import python_calamine as calamine
import xlrd

from roundtable.evidence.readers.draft import Draft
from roundtable.evidence.readers.limits import PASSWORD, Unreadable
from roundtable.evidence.readers.package import Package
from roundtable.evidence.readers.sheet import NO_STYLE, Found, Sheet, Style, read_sheets, typed

_XLS = "any pictures, charts and page headers in an .xls are skipped; if it has some, save it as .xlsx"
_XLSB = "an .xlsb may have hidden or struck-out rows among those read, so it is not summed; save it as .xlsx"


def read_xls(draft: Draft, data: bytes) -> None:
    def found(column: int, cell: Any) -> Found:
        look = book.xf_list[cell.xf_index]
        font, code = book.font_list[look.font_index], book.format_map[look.format_key].format_str or "General"
        value = {xlrd.XL_CELL_BOOLEAN: bool(cell.value), xlrd.XL_CELL_ERROR: "#N/A"}.get(cell.ctype, cell.value)
        style = Style(code, font.weight > 500, bool(font.struck_out), look.alignment.indent_level)
        return column, typed(value, code, is_mac=bool(book.datemode)), style, None

    def read(cells: Any, sheet: Sheet) -> None:
        sheet.hidden_columns |= {column + 1 for column, info in cells.colinfo_map.items() if info.hidden}
        sheet.merged += [(left + 1, top + 1, right, bottom) for top, bottom, left, right in cells.merged_cells]
        for (at, column), note in cells.cell_note_map.items():
            sheet.notes[at + 1][column + 1] = note.text
        for at, row in enumerate(cells.get_rows()):
            filled = (found(column, cell) for column, cell in enumerate(row, 1) if cell.value != "")
            info = cells.rowinfo_map.get(at)
            sheet.add_row(at + 1, filled, info.outline_level if info else 0, bool(info and info.hidden))

    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        raise Unreadable(PASSWORD) if "encrypted" in str(error) else error from None
    read_sheets(draft, ((each.name, None if each.visibility else partial(read, each)) for each in book.sheets()))
    draft.problems += [_XLS] if draft.rows else []


def read_xlsb(draft: Draft, package: Package) -> None:
    def read(title: str, sheet: Sheet) -> None:
        values = book.get_sheet_by_name(title)
        for number, row in enumerate(values.iter_rows() if values.start else (), 1):
            filled = enumerate(row, values.start[1] + 1 if values.start else 1)
            sheet.add_row(number, ((column, typed(value), NO_STYLE, None) for column, value in filled))

    book, visible = calamine.load_workbook(io.BytesIO(package.data)), calamine.SheetVisibleEnum.Visible
    sheets = (each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet)
    read_sheets(draft, ((each.name, partial(read, each.name) if each.visible == visible else None) for each in sheets))
    draft.tables.clear()
    draft.problems += [_XLSB] if draft.rows else []
