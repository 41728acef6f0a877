"""Finds the tables in a sheet as people lay them out: stacked or side by side, with titles and footnotes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from roundtable.evidence.readers.cells import PLAIN, Cell, Line
from roundtable.evidence.readers.headers import header_rows, is_labels, names
from roundtable.evidence.readers.values import DATE, is_figure

_SAMPLE_ROWS = 200


@dataclass
class Block:
    """One table. `above` is its titles and header, and `below` its footnotes."""

    above: list[Line]
    headers: dict[int, str]
    body: list[Line]
    below: list[Line]
    titles: list[str]
    footnotes: list[str]


def blocks_of(lines: list[Line]) -> list[Block]:
    """Left to right, then top to bottom. A wide table may stand over a pair, so each of a stack is parted again."""
    stacked = (part for pane in _side_by_side(lines) for part in _stacked(pane))
    return [_block(pane) for part in stacked for pane in _side_by_side(part)]


def _stacked(lines: list[Line]) -> list[list[Line]]:
    starts = [0]
    for index in range(2, len(lines) - 1):
        if lines[index].number - lines[max(index - 4, 0)].number == min(index, 4):
            continue  # no blank row is near
        start = index
        while start > max(starts[-1] + 1, index - 3) and _is_preamble(lines[start - 1]):
            start -= 1
        gaps = [at for at in range(start, index + 1) if lines[at].number > lines[at - 1].number + 1]
        if gaps and _heads_another_table(lines[start - 1], lines[index], lines[index + 1]):
            starts.append(gaps[0])
    return [lines[start:end] for start, end in pairwise([*starts, len(lines)]) if start < end]


def _side_by_side(lines: list[Line]) -> list[list[Line]]:
    if not (cuts := list(_cuts(lines))):
        return [lines]
    panes: list[list[Line]] = [[] for _ in range(len(cuts) + 1)]
    for line in lines:
        parts: dict[int, dict[int, Cell]] = {}
        for column, cell in line.cells.items():
            parts.setdefault(bisect_right(cuts, column), {})[column] = cell
        for number, cells in parts.items():  # its look is that of its first label
            panes[number].append(Line(line.number, cells, line.look if line.columns[0] in cells else PLAIN))
    return [pane for pane in panes if pane]


def _cuts(lines: list[Line]) -> Iterator[int]:
    """The columns where another table starts: after a blank column, or where the first one's heading recurs.

    Each side must have labels and then figures of its own, since blank columns also space out a single table.
    """
    used = sorted({column for columns in {line.columns for line in lines} for column in columns})
    header = next((line for line in lines[:10] if len(line.columns) > 3), None)
    starts = {b for a, b in pairwise(used) if b > a + 1}
    if header and is_labels(header):
        starts.update(at for at, text in zip(header.columns, header.texts, strict=True) if text == header.texts[0])
    if not (starts := starts - set(used[:1])):
        return
    lean = dict.fromkeys(used, 0)  # above zero for a column of figures
    for line in lines[:_SAMPLE_ROWS]:
        for column, cell in line.cells.items():
            lean[column] += 3 if is_figure(cell) else -1 if cell.value is not None else 0

    def is_table(start: int, end: int) -> bool:
        inside = [lean[column] for column in used[bisect_left(used, start) : bisect_left(used, end)]]
        return inside[0] < 0 < max(inside)

    left = used[0]
    for start, end in pairwise([*sorted(starts), used[-1] + 1]):
        if is_table(left, start) and is_table(start, end):
            yield (left := start)


def _is_note(line: Line) -> bool:
    return len(line.columns) == 1 and not any(map(is_figure, line.cells.values()))


def _is_preamble(line: Line) -> bool:
    """A title, or a tier of merged group names."""
    return _is_note(line) or (any(cell.span > 1 for cell in (line.special or {}).values()) and is_labels(line))


def _heads_another_table(before: Line, line: Line, after: Line) -> bool:
    """After a blank row: labels wherever the row before had figures, and figures again beneath."""
    if len(line.columns) < 2 or not is_labels(line, after) or is_labels(before) or is_labels(after):
        return False
    dates = sum(bool(DATE.fullmatch(text)) for text in line.texts)
    return dates != 1 and all(column in line.columns for column, cell in after.cells.items() if is_figure(cell))


def _block(lines: list[Line]) -> Block:
    first, last = header_rows(lines) or (next((at for at, line in enumerate(lines) if not _is_note(line)), 0),) * 2
    headers = names(lines[first:last])
    repeated = [line.texts for line in lines[first:last] if len(line.columns) > 1 or last - first == 1]
    body = [line for line in lines[last:] if line.texts not in repeated or line.special]
    end = len(body)
    while end > 1 and len(headers) != 1 and _is_note(body[end - 1]):
        end -= 1
    while 0 < end < len(body) and body[end].number == body[end - 1].number + 1 and not _is_footnote(body[end]):
        end += 1
    titles, footnotes = ([" ".join(line.texts) for line in part] for part in (lines[:first], body[end:]))
    return Block(lines[:last], headers, body[:end], body[end:], titles, footnotes)


def _is_footnote(line: Line) -> bool:
    text = line.texts[0]
    return text[0] in "*#†¹²³" or ": " in text or text.count(" ") > 3
