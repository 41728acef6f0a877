"""Finds the tables in a sheet as people lay them out: titles, headers of several rows, units, totals and footnotes."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from workers.evidence.readers.cells import CURRENCY, DATE, Line, is_figure

_TITLE_ROWS = 30
_SCALE = (
    r"(?:(?i:thousands?|millions?|billions?|tausend|tsd\.?|mio\.?|milliers|millones|lakhs?|crores?)"
    r"|['’]?000['’]?s?|千円|百万円|万元)"
)
_UNIT = re.compile(
    rf"(?<![\w,.$€£])(?<!\d )(?:{CURRENCY},? ?(?:in )?(?:{_SCALE}|[kKmM]|bn)"
    rf"|(?:{_SCALE}(?: of| d['’])?|[kKMT]) ?{CURRENCY}"
    rf"|{_SCALE}(?: of \w+)?|{CURRENCY})(?!\w| \d{{1,3}}\b)"
)
_COLUMN_UNIT = re.compile(rf"[(\[].*[)\]]|(?:in )?(?:{_UNIT.pattern}|%|FTE|hours|days|months|years|units|kg|km)")
_TOTAL = r"(?:grand |sub-?)?totals?|sum|summe|gesamt|合計"


@dataclass
class Block:
    """One table. `above` is its titles and header, and `below` its footnotes."""

    above: list[Line]
    headers: dict[int, str]
    body: list[Line]
    below: list[Line]
    notes: list[str]

    @property
    def unit(self) -> str:
        """Such as "EUR thousands". The longest mention is the most exact."""
        return max((match[0] for note in self.notes for match in _UNIT.finditer(note)), key=len, default="")


def blocks_of(lines: list[Line]) -> list[Block]:
    starts = [0]
    for index in range(2, len(lines) - 1):
        start = index
        while start > max(starts[-1] + 1, index - 3) and _is_note(lines[start - 1]):
            start -= 1
        gaps = [at for at in range(start, index + 1) if lines[at].number > lines[at - 1].number + 1]
        if gaps and _heads_another_table(lines[start - 1], lines[index], lines[index + 1]):
            starts.append(gaps[0])
    return [_block(lines[start:end]) for start, end in pairwise([*starts, len(lines)]) if start < end]


def without_totals(body: list[Line]) -> tuple[list[Line], list[Line]]:
    """The rows of data, and the rows that add them up, which a sum must not count again."""
    rows: list[Line] = []
    totals: list[Line] = []
    sums: dict[int, float] = {}
    for line in body:
        label = next(iter(line.cells.values())).text.lower().rstrip(":")
        figures = {column: cell.value for column, cell in line.cells.items() if isinstance(cell.value, float)}
        adds_up = any(value and abs(sums.get(column, 0) - value) < 0.01 for column, value in figures.items())
        if rows and (re.fullmatch(_TOTAL, label) or (adds_up and re.search(rf"\b(?:{_TOTAL})\b", label))):
            totals.append(line)
            sums = {}
        else:
            rows.append(line)
            sums |= {column: sums.get(column, 0) + value for column, value in figures.items()}
    return rows, totals


def _is_note(line: Line) -> bool:
    return len(line.cells) == 1 and not any(map(is_figure, line.cells.values()))


def _is_labels(line: Line) -> bool:
    """Words, or a run of years."""
    figures = [cell.text for cell in line.cells.values() if is_figure(cell)]
    if any(cell.value is None for cell in line.cells.values()):
        return False
    if not all(re.fullmatch(r"(19|20)\d\d", text) for text in figures):
        return False
    return len(figures) != 1 and all(abs(int(a) - int(b)) <= 1 for a, b in pairwise(figures))


def _heads_another_table(before: Line, line: Line, after: Line) -> bool:
    """After a blank row: labels wherever the row before had figures, and figures again beneath."""
    if len(line.cells) < 2 or not _is_labels(line) or _is_labels(before) or _is_labels(after):
        return False
    dates = sum(bool(DATE.fullmatch(cell.text)) for cell in line.cells.values())
    return dates != 1 and all(column in line.cells for column, cell in after.cells.items() if is_figure(cell))


def _header_index(lines: list[Line]) -> int | None:
    """The first row of labels as wide as the data, or else the widest before the figures start."""
    widths = Counter(len(line.cells) for line in lines)
    width = max(widths, key=lambda each: (widths[each] * each, each))
    left = min(min(line.cells) for line in lines)
    widest, best = max(min(2, width), width // 2) - 1, None
    for index, line in enumerate(lines[: min(_TITLE_ROWS, len(lines) - 1)]):
        size = len(line.cells) + (len(line.cells) > 1 and left not in line.cells)  # the corner is often blank
        if not _is_labels(line):
            if len(line.cells) >= width:
                break
        elif size >= width:
            return index
        elif size > widest:
            widest, best = size, index
    return best


def _block(lines: list[Line]) -> Block:
    index = _header_index(lines)
    if index is None:
        first = last = next((at for at, line in enumerate(lines) if not _is_note(line)), 0)
    else:
        first, last = _header_rows(lines, index)
    headers: dict[int, str] = {}
    for line in lines[first:last]:
        for start, cell in line.cells.items():
            for column in range(start, start + min(cell.span, 100)):
                if cell.text != (known := headers.get(column, "")) and cell.value is not None:
                    bare_unit = known and cell.text[0] not in "([" and _COLUMN_UNIT.fullmatch(cell.text)
                    headers[column] = f"{known} ({cell.text})" if bare_unit else f"{known} {cell.text}".strip()
    names = [cell.text for cell in lines[last - 1].cells.values()] if headers else None
    body = [line for line in lines[last:] if [cell.text for cell in line.cells.values()] != names]
    end = len(body)
    while end > 1 and len(headers) != 1 and _is_note(body[end - 1]):
        end -= 1
    while 0 < end < len(body) and body[end].number == body[end - 1].number + 1 and not _is_footnote(body[end]):
        end += 1
    notes = [" ".join(cell.text for cell in line.cells.values()) for line in lines[:first] + body[end:]]
    return Block(lines[:last], headers, body[:end], body[end:], notes)


def _is_footnote(line: Line) -> bool:
    text = next(iter(line.cells.values())).text
    return text[0] in "*#" or ": " in text or text.count(" ") > 3


def _header_rows(lines: list[Line], index: int) -> tuple[int, int]:
    """The header's extent, with a row of merged group names above it and a row of units below."""

    def groups(at: int) -> bool:
        line, under = lines[at], lines[at + 1]
        is_title = len(line.cells) == 1 and min(line.cells) <= min(under.cells)
        return not is_title and line.number + 1 == under.number and any(c.span > 1 for c in line.cells.values())

    first, last = index, index + 1
    if groups(index) and last + 1 < len(lines) and _is_labels(lines[last]):
        last += 1
    elif index and groups(index - 1):
        first -= 1
    units = [cell.text for cell in lines[last].cells.values() if cell.value is not None] if lines[last + 1 :] else []
    if units and all(map(_COLUMN_UNIT.fullmatch, units)):
        last += 1
    return first, last
