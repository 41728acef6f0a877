"""Finds a table's header, however many rows it has, and names each column from it."""

import re
from collections import Counter
from itertools import pairwise

from roundtable.evidence.readers.cells import Cell, Line
from roundtable.evidence.readers.units import COLUMN_UNIT
from roundtable.evidence.readers.values import NOTE_MARK, is_figure

_TITLE_ROWS = 30
_TIERS = 5
_WIDEST_GROUP = 100
_YEAR = re.compile(rf"((?:19|20)\d\d)(?:{NOTE_MARK})?")


def is_labels(line: Line, under: Line | None = None) -> bool:
    """Words, or a run of years. Any years will do beside a word that stands over a figure."""
    cells = line.cells
    years = [_YEAR.fullmatch(cell.text) for cell in cells.values() if is_figure(cell)]
    if not all(years) or any(cell.value is None for cell in cells.values()):
        return False
    steps = [b - a for a, b in pairwise(int(year[1]) for year in years if year)]
    if not years or (steps and all(abs(step) <= 1 for step in steps)):
        return True
    if len(steps) > 1 and all(0 < abs(step) <= 10 for step in steps) and len(set(map(abs, steps))) <= 2:
        return True
    below = under.cells if under else {}
    return any(at in cells and not is_figure(cells[at]) for at, cell in below.items() if is_figure(cell))


def header_rows(lines: list[Line]) -> tuple[int, int] | None:
    """Where the header starts and ends: tiers of group names, the columns' names, and a row of units."""
    if (index := _header_index(lines)) is None:
        return None
    first, last = index, index + 1
    while last - first < _TIERS and last + 1 < len(lines) and _heads_a_tier(*lines[last - 1 : last + 2]):
        last += 1
    while last - first < _TIERS and first and _is_tier(lines[first - 1], lines[first], lines[last - 1]):
        first -= 1
    units = (
        [cell.text for cell in lines[last].cells.values() if cell.value is not None] if last + 1 < len(lines) else []
    )
    return first, last + bool(units and all(map(COLUMN_UNIT.fullmatch, units)))


def names(header: list[Line]) -> dict[int, str]:
    """Each column's name, from the top tier down."""
    named: dict[int, str] = {}
    lowest = next((line for line in reversed(header) if not all(map(COLUMN_UNIT.fullmatch, line.texts))), None)
    for line in header:
        cells = _spread(line, lowest) if lowest and line.number < lowest.number else line.cells
        for start, cell in cells.items():
            for column in range(start, start + min(cell.span, _WIDEST_GROUP)):
                known = named.get(column, "")
                if cell.value is not None and not f" {known}".endswith(f" {cell.text}"):
                    bare_unit = known and cell.text[0] not in "([" and COLUMN_UNIT.fullmatch(cell.text)
                    named[column] = f"{known} ({cell.text})" if bare_unit else f"{known} {cell.text}".strip()
    return named


def _header_index(lines: list[Line]) -> int | None:
    """The first row of labels as wide as the data, or else the widest before the figures start."""
    widths = Counter(len(line.columns) for line in lines)
    width = max(widths, key=lambda each: (widths[each] * each, each))
    left = min(line.columns[0] for line in lines)
    widest, best = max(min(2, width), width // 2) - 1, None
    for index, (line, under) in enumerate(pairwise(lines[: _TITLE_ROWS + 1])):
        size = len(line.columns) + (len(line.columns) > 1 and left not in line.columns)  # the corner is often blank
        if not is_labels(line, under):
            if len(line.columns) >= width:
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
    cells = under.cells
    over_figures = [cells.get(at) for at, cell in next_under.cells.items() if is_figure(cell)]
    if all(over_figures) and len({cell.text for cell in over_figures if cell and not is_figure(cell)}) > 1:
        return not all(map(COLUMN_UNIT.fullmatch, under.texts[1:]))
    repeats = any(a == b for a, b in pairwise(line.texts)) and len(under.columns) > 2 and bool(over_figures)
    return repeats or _is_tier(line, under, under)


def _is_tier(line: Line, under: Line, lowest: Line) -> bool:
    """Whether it names groups of the columns beneath. A title starts at the left edge, and stands alone."""
    if line.number + 1 != under.number or (len(line.columns) == 1 and line.columns[0] <= lowest.columns[0]):
        return False
    return any(cell.span > 1 for cell in _spread(line, lowest).values())


def _spread(line: Line, lowest: Line) -> dict[int, Cell]:
    """A tier's cells. A CSV has no merges, so there a name covers the blanks after it if the names beneath recur."""
    cells = line.cells
    if any(cell.span > 1 for cell in cells.values()):
        return cells
    beneath = dict(zip(lowest.columns, lowest.texts, strict=True))
    recurring = {text for text, count in Counter(beneath.values()).items() if count > 1}
    starts = [at for at in line.columns if beneath.get(at) in recurring]
    if len(starts) > 1:
        for start, end in pairwise([*line.columns, lowest.columns[-1] + 1]):
            if start in starts:
                over = (at for at in range(start, min(end, start + _WIDEST_GROUP)) if beneath.get(at) in recurring)
                cells[start] = cells[start]._replace(span=max(over) - start + 1)
    return cells
