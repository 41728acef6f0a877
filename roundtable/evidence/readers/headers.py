"""Finds a table's header, however many rows it has, and names each column from it."""

import re
from collections import Counter
from itertools import pairwise

from roundtable.evidence.readers.cells import Cell, Line, used_columns
from roundtable.evidence.readers.units import COLUMN_UNIT
from roundtable.evidence.readers.values import NOTE_MARK

_TITLE_ROWS = 30
_TIERS = 5
_WIDEST_GROUP = 100
_YEAR = re.compile(rf"((?:19|20)\d\d)(?:{NOTE_MARK})?")


def is_labels(line: Line, under: Line | None = None) -> bool:
    """Words, or a run of years. Any years will do beside a word that stands over a figure."""
    cells, figures = line.cells, line.figures
    years = [int(year[1]) for at in figures if (year := _YEAR.fullmatch(cells[at].text))]
    if len(years) < len(figures) or any(cell.value is None for cell in cells.values()):
        return False
    steps = [abs(b - a) for a, b in pairwise(years)]
    is_run = max(steps, default=2) <= 1 or (len(steps) > 1 and len(set(steps)) <= 2 and set(steps) <= {*range(1, 11)})
    return not years or is_run or any(at in cells and at not in figures for at in (under.figures if under else ()))


def header_rows(lines: list[Line]) -> tuple[int, int] | None:
    """Where the header starts and ends: tiers of group names, the columns' names, and a row of units."""
    if (first := _header_index(lines)) is None:
        return None
    last = first + 1
    while last - first < _TIERS and last + 1 < len(lines) and _heads_a_tier(*lines[last - 1 : last + 2]):
        last += 1
    while last - first < _TIERS and first and _is_tier(lines[first - 1], lines[first], lines[last - 1]):
        first -= 1
    return first, last + (last + 1 < len(lines) and _is_units(lines[last]))


def names(header: list[Line]) -> dict[int, str]:
    """Each column's name, from the top tier down."""
    named: dict[int, str] = {}
    lowest = next((line for line in reversed(header) if not _is_units(line)), None)
    for line in header:
        cells = _spread(line, lowest) if lowest and line.number < lowest.number else line.cells
        for start, cell in cells.items():
            for column in range(start, start + min(cell.span, _WIDEST_GROUP)):
                known = named.get(column, "")
                if cell.value is not None and not f" {known}".endswith(f" {cell.text}"):
                    bare_unit = known and cell.text[0] not in "([" and COLUMN_UNIT.fullmatch(cell.text)
                    named[column] = f"{known} ({cell.text})" if bare_unit else f"{known} {cell.text}".strip()
    return named


def _is_units(line: Line) -> bool:
    return {bool(COLUMN_UNIT.fullmatch(cell.text)) for cell in line.cells.values() if cell.value is not None} == {True}


def _header_index(lines: list[Line]) -> int | None:
    """The first row of labels as wide as the data, or else the widest before the figures start."""
    widths = Counter(len(line.entries) for line in lines)
    width, left = max(widths, key=lambda each: (widths[each] * each, each)), used_columns(lines)[0]
    widest, best = max(min(2, width), width // 2) - 1, None
    for index, (line, under) in enumerate(pairwise(lines[: _TITLE_ROWS + 1])):
        size = len(line.entries) + (len(line.entries) > 1 and left not in line.entries)  # the corner is often blank
        if not is_labels(line, under):
            if len(line.entries) >= width:
                break
        elif size >= width:
            return index
        elif size > widest:
            widest, best = size, index
    return best


def _heads_a_tier(line: Line, under: Line, next_under: Line) -> bool:
    """Whether the header goes on in the row beneath: this one names groups, or that one too names the figures."""
    if line.number + 1 != under.number or not is_labels(under, next_under):
        return False
    over_figures = list(map(under.cells.get, next_under.figures))
    if all(over_figures) and len({cell.text for cell in over_figures if cell and not cell.is_figure}) > 1:
        return not all(map(COLUMN_UNIT.fullmatch, under.texts[1:]))
    repeats = any(a == b for a, b in pairwise(line.texts)) and len(under.entries) > 2 and bool(over_figures)
    return repeats or _is_tier(line, under, under)


def _is_tier(line: Line, under: Line, lowest: Line) -> bool:
    """Whether it names groups of the columns beneath. A title starts at the left edge, and stands alone."""
    is_title = len(line.entries) == 1 and min(line.entries) <= min(lowest.entries)
    return line.number + 1 == under.number and not is_title and any(c.span > 1 for c in _spread(line, lowest).values())


def _spread(line: Line, lowest: Line) -> dict[int, Cell]:
    """A tier's cells. A CSV has no merges, so there a name covers the blanks after it if the names beneath recur."""
    cells, counts = line.cells, Counter(lowest.texts)
    recurring = {at for at, cell in lowest.cells.items() if counts[cell.text] > 1}
    if len(recurring & cells.keys()) > 1 and all(cell.span == 1 for cell in cells.values()):
        for start, end in pairwise([*cells, max(lowest.entries) + 1]):
            if start in recurring:
                last = max(recurring.intersection(range(start, min(end, start + _WIDEST_GROUP))))
                cells[start] = cells[start]._replace(span=last - start + 1)
    return cells
