"""An .xlsx, streamed. openpyxl's reader drops merges and hidden rows, or else holds every empty cell.

Names are matched without their namespace, so Strict Open XML reads the same.
"""

import re
from collections.abc import Iterator
from functools import partial

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.cell import column_index_from_string, coordinate_to_tuple, range_boundaries
from openpyxl.utils.datetime import from_ISO8601

from roundtable.evidence.readers.cells import NO_VALUE, Cell
from roundtable.evidence.readers.grid import check_size
from roundtable.evidence.readers.package import Element, Package, attribute, streamed
from roundtable.evidence.readers.sheet import NO_STYLE, Found, Sheet, Sheets, Style, adds_rows, of_runs, typed_cell

_TRUE = ("1", "true")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_ASIAN_DATES = dict.fromkeys([*range(27, 32), *range(34, 37), *range(50, 59)], "yyyy-mm-dd")
# Cells that are only formatted never reach the parser, unless the next one counts on from them.
_EMPTY_CELLS = re.compile(rb"(?:<c(?: [^<>]*+(?<=/)>|/>|(?: [^<>]*+)?></c>)\s*+)++(</row>|<c r=)?")
_CODES = re.compile(r'&(?:"[^"]*"|K\w{6}|\d+|[A-Z])|&(&)')  # for the fonts and fields in a page's header
_MARGINS = [f"{pages}{end}" for pages in ("odd", "even", "first") for end in ("Header", "Footer")]


class Book:
    def __init__(self, package: Package) -> None:
        self._package, self._links = package, package.links("xl/workbook.xml")
        self._root, parts = package.xml("xl/workbook.xml"), dict(self._links.values())
        self._is_mac = any(each.get("date1904") in _TRUE for each in self._root.iterfind("{*}workbookPr"))
        self._styles = dict(_styles(package.xml(parts.get("styles", ""))))
        cells = (_rich_text(item) for _, item in streamed(package.chunks(parts.get("sharedStrings", "")), "si"))
        self._strings = [cell if cell.note or cell.struck else cell.text for cell in cells]
        self._shared: dict[str | None, bool] = {}  # a formula that was filled across is written out just once

    def sheets(self) -> Sheets:
        for sheet in self._root.iterfind("{*}sheets/{*}sheet"):
            _, part = self._links[attribute(sheet, "id")]
            yield (
                sheet.get("name", ""),
                partial(self._read, part) if sheet.get("state", "visible") == "visible" else None,
            )

    def _read(self, part: str, sheet: Sheet) -> None:
        if part.lower() not in self._package.names:
            raise KeyError(part)
        values = sum(chunk.count(b"</v>") + chunk.count(b"</is>") for chunk in self._package.chunks(part))
        check_size(0, sheet.cells + values)  # so that an oversized sheet is refused at once
        linked, number = dict(self._package.links(part).values()), 0
        # A thread of comments replaces the notice that Excel leaves for older versions.
        for kind, name, text in (("comments", "comment", ".//{*}t"), ("threadedComment", "threadedComment", "{*}text")):
            notes: dict[tuple[int, int], str] = {}
            for note in self._package.xml(linked.get(kind, "")).iterfind(f".//{{*}}{name}"):
                at, said = (
                    coordinate_to_tuple(note.get("ref")),
                    "".join(each.text or "" for each in note.iterfind(text)),
                )
                notes[at] = f"{notes.get(at, '')[:500]} / {_unescaped(said)}".removeprefix(" / ")
            sheet.notes |= notes
        sheet.around.pictures += len(self._package.xml(linked.get("drawing", "")))
        chunks = (_EMPTY_CELLS.sub(lambda run: run[1] or run[0], chunk) for chunk in self._package.chunks(part))
        for name, element in streamed(chunks, "row", "col", "mergeCell", *_MARGINS):
            is_hidden = element.get("hidden") in _TRUE
            if name == "row":
                number = int(element.get("r") or number + 1)
                sheet.add(number, self._cells(element), level=int(element.get("outlineLevel", 0)), hidden=is_hidden)
            elif name == "mergeCell":
                left, top, right, bottom = range_boundaries(element.get("ref", "A1"))
                sheet.merged += [(left, top, right, bottom)] if left and top and right and bottom else []
            elif name in _MARGINS:
                sheet.around.aside(
                    f"page {name[-6:].lower()}", _CODES.sub(lambda code: code[1] or " ", _unescaped(element.text or ""))
                )
            elif is_hidden:
                sheet.hide(int(element.get("min", 0)), int(element.get("max", 0)))

    def _cells(self, row: Element) -> Iterator[Found]:
        column = 0
        for element in row:
            reference = element.get("r")
            column = column_index_from_string(reference.rstrip("0123456789")) if reference else column + 1
            style, kind = self._styles.get(element.get("s", "0"), NO_STYLE), element.get("t", "n")
            cell, adds = None, None
            for child in element:
                if (name := child.tag[-1]) == "v" and child.text and not child.text.isspace():
                    cell = self._value(child.text, kind, style.code)
                elif name == "f":
                    if child.text:
                        self._shared[child.get("si")] = adds_rows(child.text, column)
                    cell, adds = None if kind == "str" else NO_VALUE, self._shared.get(child.get("si"), False)
                elif child.tag.endswith("is"):
                    cell = _rich_text(child)
            if cell:
                yield column, cell, style, adds

    def _value(self, raw: str, kind: str, code: str) -> Cell:
        if kind == "s":
            return Cell(string, string) if isinstance(string := self._strings[int(raw)], str) else string
        if kind == "n":
            return typed_cell(float(raw), code, is_mac=self._is_mac)
        return typed_cell(raw in _TRUE if kind == "b" else from_ISO8601(raw) if kind == "d" else raw)


def _rich_text(item: Element) -> Cell:
    if len(item) == 1 and item[0].tag.endswith("}t"):
        return typed_cell(_unescaped(item[0].text or ""))
    raised = "{*}rPr/{*}vertAlign[@val='superscript']"
    return of_runs(
        (_unescaped(run.findtext("{*}t", "")), _has(run, "{*}rPr/{*}strike"), run.find(raised) is not None)
        for run in (item, *item.iterfind("{*}r"))
    )


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def _has(element: Element, path: str) -> bool:
    return any(each.get("val", "1") in _TRUE for each in element.iterfind(path))


def _styles(root: Element) -> Iterator[tuple[str, Style]]:
    codes = {str(number): code for number, code in (_ASIAN_DATES | dict(BUILTIN_FORMATS)).items()}
    codes |= {each.get("numFmtId", ""): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/{*}numFmt")}
    fonts = {
        str(number): (_has(font, "{*}b"), _has(font, "{*}strike"))
        for number, font in enumerate(root.iterfind("{*}fonts/{*}font"))
    }
    for number, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        indent = sum(int(float(each.get("indent", 0))) for each in style.iterfind("{*}alignment"))
        bold, struck = fonts.get(style.get("fontId", ""), (False, False))
        yield str(number), Style(codes.get(style.get("numFmtId", "")) or "General", bold, struck, indent)
