"""OpenDocument spreadsheets, streamed. Calamine would drop their merges, notes and formats, and show hidden rows."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache
from itertools import takewhile

from roundtable.evidence.readers.cells import NO_VALUE, Entry, cell_of, with_unit
from roundtable.evidence.readers.draft import Draft
from roundtable.evidence.readers.limits import too_large
from roundtable.evidence.readers.odt import add_margins, add_style, extent
from roundtable.evidence.readers.package import Element, Package, attributes, streamed, tag, whole
from roundtable.evidence.readers.sheet import (
    LAST_COLUMN,
    Found,
    Sheet,
    Style,
    adds_rows,
    of_runs,
    read_sheets,
    typed,
    with_note,
)
from roundtable.evidence.readers.values import numbers
from roundtable.evidence.readers.walker import Look, Styles, has

_INDENTS = {"cm": 2.835, "mm": 0.2835, "in": 7.2, "pt": 0.1}  # in each unit, at ten points to an indent
_STREAMED = ("spreadsheet", "style", "table", "table-row-group", "table-row", "table-column", "frame")


def read_ods(draft: Draft, package: Package) -> None:
    shared = package.xml("styles.xml")
    read_sheets(draft, _Book(package, shared).sheets())
    add_margins(draft, shared)


class _Book:
    def __init__(self, package: Package, shared: Element) -> None:
        self._events, self._styles = streamed(package.chunks("content.xml"), *_STREAMED, starts=True), Styles()
        self._style = cache(lambda name: _style(self._styles.look(name)))
        for style in shared.iter("{*}style"):
            add_style(self._styles, style)

    def sheets(self) -> Iterator[tuple[str, Callable[[Sheet], None] | None]]:
        for name, element in self._events:
            if name == "style":
                add_style(self._styles, element)
            elif name == "<table" and (own := attributes(element)).get("name"):
                is_hidden = self._styles.look(own.get("style-name")).get("display") == "false"
                yield own["name"], None if is_hidden else self._read
            elif name == "spreadsheet":
                return
        raise too_large("the limit on markup")  # a sheet ended the stream, so those after it cannot be read

    def _read(self, sheet: Sheet) -> None:
        columns: list[str | None] = []  # the style of each
        number, level = 1, 0
        for name, element in takewhile(lambda event: event[0] != "table", self._events):
            hidden = (own := attributes(element)).get("visibility", "visible") != "visible"
            level += (name == "<table-row-group") - (name == "table-row-group")
            sheet.draft.skipped += name == "frame"
            if name == "table-row":
                found = list(self._cells(element, columns, number, sheet))
                times = whole(own.get("number-rows-repeated"))
                for at in range(number, number + times) if found else ():
                    sheet.add_row(at, found, level, hidden)
                number += times
            elif name == "table-column":
                times = min(extent(element)[0], LAST_COLUMN - len(columns))
                sheet.hide(len(columns) + 1, len(columns) + times * hidden)
                columns += [own.get("default-cell-style-name")] * times

    def _cells(self, row: Element, columns: list[str | None], number: int, sheet: Sheet) -> Iterator[Found]:
        column = 1
        for element in row:
            own, (times, across, down) = attributes(element), extent(element)
            if tag(element) == "table-cell" and (entry := self._entry(element, own)) != "":
                sheet.merged += [(column, number, column + across - 1, number + down - 1)] * (across * down > 1)
                formula = re.sub(r"^\w*:?=|[\[\].]", "", own.get("formula", "")).replace(";", ",")
                for at in range(column, min(column + times, LAST_COLUMN + 1)):
                    style = self._style(own.get("style-name") or (columns[at - 1] if at <= len(columns) else None))
                    yield at, entry, style, adds_rows(formula, at) if formula else None
            column += times

    def _entry(self, element: Element, own: dict[str, str]) -> Entry:
        """A number is shown as the spreadsheet showed it in its own locale, if that is within 1% of what it stores."""
        entry, kind = of_runs(run for p in element if tag(p) == "p" for run in self._runs(p, {})), own.get("value-type")
        text = entry if isinstance(entry, str) else cell_of(entry).text
        if kind in ("float", "currency", "percentage") and not text.startswith(("#", "Err:")):
            value = float(own.get("value", 0))
            fitting = (
                with_unit(shown, value)
                for shown, near in numbers(text).values()
                if abs(near - value) <= abs(value) / 100
            )
            entry = next(fitting, None) or typed(value, "0.####%" if kind == "percentage" else "General")
        elif kind == "date":
            entry = typed(datetime.fromisoformat(own.get("date-value", "")))
        elif "formula" in own and not (kind or len(element)):
            return NO_VALUE
        notes = ["".join(p.itertext()) for p in element.iterfind("{*}annotation//{*}p")]
        return with_note(entry, " ".join(notes)) if notes else entry

    def _runs(self, element: Element, look: Look) -> Iterator[tuple[str, Look]]:
        look = look | self._styles.look(attributes(element).get("style-name"))
        yield " " * (tag(element) in ("p", "s", "tab", "line-break")) + (element.text or ""), look
        for child in element:
            yield from self._runs(child, look)
            yield child.tail or "", look


def _style(look: Look) -> Style:
    margin = re.fullmatch(r"(\d{1,4}(?:\.\d+)?)(cm|mm|in|pt)", look.get("margin-left", ""))
    indent = round(float(margin[1]) * _INDENTS[margin[2]]) if margin else 0
    is_bold = look.get("font-weight") in ("bold", "600", "700", "800", "900")
    return Style("General", is_bold, has(look, "struck"), indent)
