"""OpenDocument spreadsheets, streamed. Calamine would drop their merges, notes and formats, and show hidden rows."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from itertools import chain, takewhile
from typing import NamedTuple

from roundtable.evidence.readers.cells import NO_VALUE, Cell
from roundtable.evidence.readers.limits import too_large
from roundtable.evidence.readers.odt import add_margins
from roundtable.evidence.readers.package import Element, Package, streamed
from roundtable.evidence.readers.sheet import (
    LAST_COLUMN,
    Found,
    Sheet,
    Sheets,
    Style,
    adds_rows,
    of_runs,
    typed_cell,
    with_note,
)
from roundtable.evidence.readers.values import respelt

OFFICE, TABLE, TEXT, STYLE, FO = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "table", "text", "style", "xsl-fo-compatible")
)
_POINTS = {"cm": 28.35, "mm": 2.835, "in": 72, "pt": 1}
_POINTS_IN_AN_INDENT = 10
_STREAMED = ("spreadsheet", "style", "table", "table-row-group", "table-row", "table-column", "frame")
_BREAKS = {f"{TEXT}{name}" for name in ("p", "s", "tab", "line-break")}

Events = Iterator[tuple[str, Element]]


class Named(NamedTuple):
    """What a named style sets."""

    cell: Style = Style()
    raised: bool = False
    hidden: bool = False


_UNNAMED = Named()


def sheets(package: Package) -> Sheets:
    styles: dict[str | None, Named] = {}
    margins = package.xml("styles.xml")
    events = streamed(package.chunks("content.xml"), *_STREAMED, starts=True)
    for name, element in chain((("style", each) for each in margins.iter(f"{STYLE}style")), events):
        if name == "style":
            parent = styles.get(element.get(f"{STYLE}parent-style-name"), _UNNAMED)
            styles[element.get(f"{STYLE}name", "")] = _named(element, parent)
        elif name == "<table" and (title := element.get(f"{TABLE}name")):
            hidden = styles.get(element.get(f"{TABLE}style-name"), _UNNAMED).hidden
            yield title, None if hidden else partial(_read, events, styles, margins)
        elif name == "spreadsheet":
            return
    raise too_large("the limit on markup")  # a sheet ended the stream, so those after it cannot be read


def _read(events: Events, styles: dict[str | None, Named], margins: Element, sheet: Sheet) -> None:
    columns: list[str | None] = [None]  # the style of each
    number, level = 1, 0
    for name, element in takewhile(lambda event: event[0] != "table", events):
        hidden = element.get(f"{TABLE}visibility", "visible") != "visible"
        level += (name == "<table-row-group") - (name == "table-row-group")
        sheet.around.pictures += name == "frame"
        if name == "table-row":
            found, times = list(_cells(element, styles, columns)), _times(element, "rows-repeated")
            for at in range(number, number + times) if found else ():
                sheet.add(at, (each for each, _ in found), level=level, hidden=hidden)
            sheet.merged += [(c[0], number, c[0] + c[1].span - 1, number + down - 1) for c, down in found if down > 1]
            number += times
        elif name == "table-column":
            times = min(_times(element, "columns-repeated"), LAST_COLUMN + 1 - len(columns))
            if hidden:
                sheet.hide(len(columns), len(columns) + times - 1)
            columns += [element.get(f"{TABLE}default-cell-style-name")] * times
    add_margins(sheet.around, margins)


def _cells(row: Element, styles: dict[str | None, Named], columns: list[str | None]) -> Iterator[tuple[Found, int]]:
    """Each filled cell, and how many rows it is merged down."""
    column = 1
    for element in row:
        times = _times(element, "columns-repeated")
        formula = element.get(f"{TABLE}formula")
        is_filled = len(element) or formula or element.get(f"{OFFICE}value-type")
        if is_filled and element.tag == f"{TABLE}table-cell" and (cell := _cell(element, styles)).text:
            across = _times(element, "columns-spanned")
            for at in range(column, min(column + times, LAST_COLUMN + 1)):
                name = element.get(f"{TABLE}style-name") or (columns[at] if at < len(columns) else None)
                adds = adds_rows(re.sub(r"^\w*:?=|[\[\].]", "", formula).replace(";", ","), at) if formula else None
                found = at, cell._replace(span=across) if across > 1 else cell, styles.get(name, _UNNAMED).cell, adds
                yield found, _times(element, "rows-spanned")
        column += times


def _cell(element: Element, styles: dict[str | None, Named]) -> Cell:
    kind = element.get(f"{OFFICE}value-type")
    cell = of_runs(run for each in element if each.tag == f"{TEXT}p" for run in _runs(each, styles, _UNNAMED))
    if kind in ("float", "currency", "percentage") and not cell.text.startswith(("#", "Err:")):
        value = float(element.get(f"{OFFICE}value", 0))
        cell = respelt(cell.text, value) or typed_cell(value, "0.####%" if kind == "percentage" else "General")
    elif kind == "date":
        cell = typed_cell(datetime.fromisoformat(element.get(f"{OFFICE}date-value", "")))
    elif not (kind or len(element)):
        return NO_VALUE
    if (note := element.find(f"{OFFICE}annotation")) is not None:
        return with_note(cell, " ".join("".join(each.itertext()) for each in note.iter(f"{TEXT}p")))
    return cell


def _runs(element: Element, styles: dict[str | None, Named], style: Named) -> Iterator[tuple[str, bool, bool]]:
    if element.tag == f"{TEXT}span":
        style = styles.get(element.get(f"{TEXT}style-name"), style)
    yield " " * (element.tag in _BREAKS) + (element.text or ""), style.cell.struck, style.raised
    for child in element:
        yield from _runs(child, styles, style)
        yield child.tail or "", style.cell.struck, style.raised


def _times(element: Element, what: str) -> int:
    return max(int(element.get(f"{TABLE}number-{what}", 1)), 1)


def _named(element: Element, parent: Named) -> Named:
    given = {key: value for child in element for key, value in child.items()}
    cell = parent.cell
    if weight := given.get(f"{FO}font-weight"):
        cell = cell._replace(bold=weight in ("bold", "600", "700", "800", "900"))
    if line := given.get(f"{STYLE}text-line-through-style"):
        cell = cell._replace(struck=line != "none")
    if margin := re.fullmatch(r"(\d{1,4}(?:\.\d+)?)(cm|mm|in|pt)", given.get(f"{FO}margin-left", "")):
        cell = cell._replace(indent=round(float(margin[1]) * _POINTS[margin[2]] / _POINTS_IN_AN_INDENT))
    is_raised = bool(re.match(r"super|[1-9]", given.get(f"{STYLE}text-position", "")))
    return Named(cell, is_raised, given.get(f"{TABLE}display") == "false")
