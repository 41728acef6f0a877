"""An .xlsx, streamed. openpyxl's reader drops merges and hidden rows, or else holds every empty cell.

Names are matched without their namespace, so Strict Open XML reads the same.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.cell import column_index_from_string, coordinate_to_tuple, range_boundaries
from openpyxl.utils.datetime import from_ISO8601

from roundtable.evidence.readers.cells import NO_VALUE, Entry
from roundtable.evidence.readers.draft import Draft
from roundtable.evidence.readers.grid import check_size
from roundtable.evidence.readers.package import TRUE, Element, Package, attributes, settings, streamed, whole
from roundtable.evidence.readers.sheet import NO_STYLE, Found, Sheet, Style, adds_rows, of_runs, read_sheets, typed

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_ASIAN_DATES = dict.fromkeys([*range(27, 32), *range(34, 37), *range(50, 59)], "yyyy-mm-dd")
# Cells that are only formatted never reach the parser, unless the next one counts on from them.
_EMPTY_CELLS = re.compile(rb"(?:<c(?: [^<>]*+(?<=/)>|/>|(?: [^<>]*+)?></c>)\s*+)++(</row>|<c r=)?")
_CODES = re.compile(r'&(?:"[^"]*"|K\w{6}|\d+|[A-Z])|&(&)')  # for the fonts and fields in a page's header
# A thread of comments replaces the notice that Excel leaves for older versions.
_NOTES = ("comments", "{*}comment", "{*}t"), ("threadedComment", "{*}threadedComment", "{*}text")
_MARGINS = [f"{pages}{end}" for pages in ("odd", "even", "first") for end in ("Header", "Footer")]


def read_xlsx(draft: Draft, package: Package) -> None:
    book = Book(package)
    sheets = map(attributes, book.root.iterfind("{*}sheets/{*}sheet"))
    read_sheets(draft, ((each["name"], book.reader(each)) for each in sheets))


class Book:
    def __init__(self, package: Package) -> None:
        self._package, self._links = package, package.links("xl/workbook.xml")
        self.root, parts = package.xml("xl/workbook.xml"), dict(self._links.values())
        self._is_mac = attributes(*self.root.iterfind("{*}workbookPr")).get("date1904") in TRUE
        self._styles = dict(_styles(package.xml(parts.get("styles", ""))))
        self._strings = [_rich_text(item) for _, item in streamed(package.chunks(parts.get("sharedStrings", "")), "si")]
        self._shared: dict[str | None, bool] = {}  # a formula that was filled across is written out just once

    def reader(self, sheet: dict[str, str]) -> Callable[[Sheet], None] | None:
        return partial(self._read, self._links[sheet["id"]][1]) if sheet.get("state", "visible") == "visible" else None

    def _read(self, part: str, sheet: Sheet) -> None:
        part = self._package.names[part.lower()]  # a sheet that is missing is damage, and not an empty one
        values = sum(chunk.count(b"</v>") + chunk.count(b"</is>") for chunk in self._package.chunks(part))
        check_size(0, sheet.cells + values)  # so that an oversized sheet is refused at once
        linked, number = dict(self._package.links(part).values()), 0
        for kind, name, text in _NOTES:
            threads: dict[str, list[str]] = defaultdict(list)
            for note in self._package.xml(linked.get(kind, "")).iter(name):
                threads[note.get("ref")].append("".join(each.text or "" for each in note.iter(text)))
            for (row, column), said in zip(map(coordinate_to_tuple, threads), threads.values(), strict=True):
                sheet.notes[row][column] = _unescaped(" / ".join(said))
        sheet.draft.skipped += len(self._package.xml(linked.get("drawing", "")))
        chunks = (_EMPTY_CELLS.sub(lambda run: run[1] or run[0], chunk) for chunk in self._package.chunks(part))
        for name, element in streamed(chunks, "row", "col", "mergeCell", *_MARGINS):
            is_hidden = element.get("hidden") in TRUE
            if name == "row":
                number = int(element.get("r") or number + 1)
                sheet.add_row(number, self._cells(element), int(element.get("outlineLevel", 0)), is_hidden)
            elif name == "mergeCell":
                left, top, right, bottom = range_boundaries(element.get("ref", "A1"))
                sheet.merged += [(left, top, right, bottom)] if left and top and right and bottom else []
            elif name in _MARGINS:
                text = _CODES.sub(lambda code: code[1] or " ", _unescaped(element.text or ""))
                sheet.draft.aside(f"page {name[-6:].lower()}", text)
            elif is_hidden:
                sheet.hide(int(element.get("min", 0)), int(element.get("max", 0)))

    def _cells(self, row: Element) -> Iterator[Found]:
        column = 0
        for element in row:
            reference = element.get("r")
            column = column_index_from_string(reference.rstrip("0123456789")) if reference else column + 1
            style, kind = self._styles.get(element.get("s", "0"), NO_STYLE), element.get("t", "n")
            entry: Entry = ""
            adds = None
            for child in element:
                if (name := child.tag[-1]) == "v" and child.text and not child.text.isspace():
                    entry = self._value(child.text, kind, style.code)
                elif name == "f":
                    if child.text:
                        self._shared[child.get("si")] = adds_rows(child.text, column)
                    entry, adds = "" if kind == "str" else NO_VALUE, self._shared.get(child.get("si"), False)
                elif child.tag.endswith("is"):
                    entry = _rich_text(child)
            yield column, entry, style, adds

    def _value(self, raw: str, kind: str, code: str) -> Entry:
        if kind == "s":
            return self._strings[int(raw)]
        if kind == "n":
            return typed(float(raw), code, is_mac=self._is_mac)
        return typed(raw in TRUE if kind == "b" else from_ISO8601(raw) if kind == "d" else raw)


def _rich_text(item: Element) -> Entry:
    if len(item) == 1 and item[0].tag.endswith("}t"):
        return typed(_unescaped(item[0].text or ""))
    runs = (item, *item.iterfind("{*}r"))
    return of_runs((_unescaped(run.findtext("{*}t", "")), settings(run, "rPr")) for run in runs)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def _styles(root: Element) -> Iterator[tuple[str, Style]]:
    codes = {str(number): code for number, code in (_ASIAN_DATES | dict(BUILTIN_FORMATS)).items()}
    codes |= {each.get("numFmtId", ""): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/{*}numFmt")}
    fonts = {str(number): settings(font) for number, font in enumerate(root.iterfind("{*}fonts/{*}font"))}
    for number, own in enumerate(attributes(style, *style) for style in root.iterfind("{*}cellXfs/{*}xf")):
        font, code = fonts.get(own.get("fontId", ""), {}), codes.get(own.get("numFmtId", "")) or "General"
        yield str(number), Style(code, font.get("b") in TRUE, font.get("strike") in TRUE, whole(own.get("indent"), 0))
