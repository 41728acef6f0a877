"""Finds the tables in a sheet as people lay them out: stacked or side by side, with titles and footnotes."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from roundtable.evidence.readers.cells import Line, used_columns
from roundtable.evidence.readers.headers import header_rows, is_labels, names

_SAMPLE_ROWS = 200
_DATE = re.compile(r"\d{4}-\d\d-\d\d( \d\d?:.*)?$")


class Block:
    """One table. `above` is its titles and header, and `below` its footnotes."""

    def __init__(self, lines: list[Line]) -> None:
        start = next((at for at, line in enumerate(lines) if not _is_note(line)), 0)
        first, last = header_rows(lines) or (start, start)
        self.headers = names(lines[first:last])
        repeated = [line.entries for line in lines[first:last] if len(line.entries) > 1 or last - first == 1]
        rest = [line for line in lines[last:] if line.entries not in repeated]
        end = len(rest)
        while end > 1 and len(self.headers) != 1 and _is_note(rest[end - 1]):
            end -= 1
        while end < len(rest) and rest[end].number == rest[end - 1].number + 1 and not _is_footnote(rest[end]):
            end += 1
        self.above, self.body, self.below = lines[:last], rest[:end], rest[end:]
        self.titles, self.footnotes = ([" ".join(line.texts) for line in part] for part in (lines[:first], self.below))


def blocks_of(lines: list[Line]) -> list[Block]:
    """Left to right, then top to bottom. A wide table may stand over a pair, so each of a stack is parted again."""
    parts = [part for pane in _side_by_side(lines) for part in _stacked(pane)]
    return [Block(pane) for part in parts for pane in (_side_by_side(part) if parts[1:] else [part])]


def _stacked(lines: list[Line]) -> list[list[Line]]:
    starts = [0]
    gaps = {at for at, (above, line) in enumerate(pairwise(lines), 1) if line.number > above.number + 1}
    for index in sorted({at for gap in gaps for at in range(max(gap, 2), min(gap + 4, len(lines) - 1))}):
        start = index
        while start > max(starts[-1] + 1, index - 3) and _is_preamble(lines[start - 1]):
            start -= 1
        near = gaps.intersection(range(start, index + 1))
        if near and _heads_another_table(lines[start - 1], lines[index], lines[index + 1]):
            starts.append(min(near))
    return [lines[start:end] for start, end in pairwise([*starts, len(lines)]) if start < end]


def _side_by_side(lines: list[Line]) -> list[list[Line]]:
    if not (cuts := list(_cuts(lines))):
        return [lines]
    panes: dict[int, list[Line]] = defaultdict(list)
    for line in lines:
        for nth, (pane, columns) in enumerate(groupby(sorted(line.entries), lambda at: bisect_right(cuts, at))):
            part = {column: line.entries[column] for column in columns}  # the row's look is that of its first label
            panes[pane].append(Line(line.number, part) if nth else line._replace(entries=part))
    return [panes[pane] for pane in sorted(panes)]


def _cuts(lines: list[Line]) -> Iterator[int]:
    """The columns where another table starts: after a blank column, or where the first one's heading recurs.

    Each side must have labels and then figures of its own, since blank columns also space out a single table.
    """
    used = used_columns(lines)
    starts = {b for a, b in pairwise(used) if b > a + 1}
    if (header := next((line for line in lines[:10] if len(line.entries) > 3), None)) and is_labels(header):
        first = header.texts[0]
        starts.update(at for at, cell in header.cells.items() if cell.text == first and at > used[0])
    lean = dict.fromkeys(used, 0)  # above zero for a column of figures
    for line in lines[:_SAMPLE_ROWS] if starts else ():
        for column, cell in line.cells.items():
            lean[column] += 3 if cell.is_figure else -1 if cell.value is not None else 0

    def is_table(start: int, end: int) -> bool:
        inside = [lean[column] for column in used[bisect_left(used, start) : bisect_left(used, end)]]
        return inside[0] < 0 < max(inside)

    left = used[0]
    for start, end in pairwise([*sorted(starts), used[-1] + 1]):
        if is_table(left, start) and is_table(start, end):
            yield (left := start)


def _is_note(line: Line) -> bool:
    return len(line.entries) == 1 and not line.figures


def _is_preamble(line: Line) -> bool:
    """A title, or a tier of merged group names."""
    return _is_note(line) or (any(cell.span > 1 for cell in line.cells.values()) and is_labels(line))


def _heads_another_table(before: Line, line: Line, after: Line) -> bool:
    """After a blank row: labels wherever the row before had figures, and figures again beneath."""
    if len(line.entries) < 2 or not is_labels(line, after) or is_labels(before) or is_labels(after):
        return False
    return sum(bool(_DATE.match(text)) for text in line.texts) != 1 and line.entries.keys() >= set(after.figures)


def _is_footnote(line: Line) -> bool:
    return bool(re.match(r"[*#†¹²³]|.*: |(\S+ ){4}", line.texts[0]))
