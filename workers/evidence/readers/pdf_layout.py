"""Turns the letters on a page into lines. A PDF has no tables, only text at positions, drawn in any order.

Letters join into phrases. Running text keeps the order in which it was drawn, which is how columns of prose stay
apart. Other phrases that share a height form a row, and neighbouring rows a table, written with ` | ` between its
columns and nothing in a blank cell.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from workers.evidence.readers.text import raised

_LEADS = re.compile(r"[$€£¥•◦▪‣·☐☒\ue000-\uf8ff]")  # belongs to what follows, however far off that is
_LIST_MARK = re.compile(r"[-–*o]|\(?(\d{1,2}|[a-z]|[ivx]+)[.)]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_DOTS = re.compile(r"(?: ?\.){5,} ?")  # which lead the eye to a figure, and would pass for its decimal point
_PROSE_CHARS = 25
_MOST_PHRASES = 20_000  # a map or a technical drawing has more, and no tables


@dataclass(slots=True, eq=False)
class Box:
    text: str
    left: float
    right: float
    bottom: float
    top: float

    @property
    def size(self) -> float:
        return self.top - self.bottom

    def is_level_with(self, other: "Box") -> bool:
        return min(self.top, other.top) - max(self.bottom, other.bottom) >= 0.5 * min(self.size, other.size)

    def overlap(self, other: "Box") -> float:
        return min(self.right, other.right) - max(self.left, other.left)


Row = list[Box]


def phrases(letters: Iterable[Box]) -> list[Box]:
    """Letters that were drawn one after the other, on one line, with no more than a word's gap."""
    found: list[Box] = []
    last, spaced = None, False  # the last letter that was not raised
    for letter in letters:
        if letter.text == " ":
            spaced = True
            continue
        if last and _continues(found[-1], last, letter, spaced):
            is_raised = letter.size < 0.85 * last.size and letter.bottom > last.bottom + 0.2 * last.size
            phrase = found[-1]
            phrase.text += " " * (spaced and not (is_raised and letter.left - phrase.right < 0.15 * last.size))
            phrase.text += raised(letter.text) if is_raised and letter.text.isdigit() else letter.text
            phrase.left, phrase.right = min(phrase.left, letter.left), max(phrase.right, letter.right)
            last = last if is_raised else letter
        else:
            found.append(Box(letter.text, letter.left, letter.right, letter.bottom, letter.top))
            last = letter
        spaced = False
    return found


def _continues(phrase: Box, last: Box, letter: Box, spaced: bool) -> bool:
    size, gap = max(last.size, letter.size), letter.left - phrase.right
    if not last.is_level_with(letter):
        return False
    if gap < -size:
        return letter.right > phrase.left - size and bool(_RIGHT_TO_LEFT.search(phrase.text[-20:] + letter.text))
    if _LEADS.fullmatch(phrase.text):
        return gap < 3 * size
    between_figures = spaced and last.text.isdigit() and letter.text.isdigit()
    return gap < (0.55 if between_figures else 0.9) * size


def arranged(boxes: list[Box]) -> str:
    if len(boxes) > _MOST_PHRASES:
        return "\n".join(box.text for box in boxes)
    order = {box: index for index, box in enumerate(boxes)}
    prose = set(_running_text(boxes))
    lines = [(order[box], box.text) for box in prose]
    for block in _blocks(_rows(box for box in boxes if box not in prose)):
        places = sorted(min(order[box] for box in row) for row in block)
        lines += zip(places, _written(block), strict=True)
    return _DOTS.sub(" … ", "\n".join(text for _, text in sorted(lines)))


def _running_text(boxes: list[Box]) -> Iterator[Box]:
    """Four or more long lines, each under the last, of which many begin in the middle of a sentence."""
    chains = [boxes[:1]]
    for above, box in pairwise(boxes):
        follows = 0.5 * box.size < above.bottom - box.bottom < 2.2 * box.size and above.overlap(box) > 0
        if follows and len(above.text) >= _PROSE_CHARS:
            chains[-1].append(box)
        else:
            chains.append([box])
    for chain in chains:
        midway = sum(box.text[0].isalpha() and not box.text[0].isupper() for box in chain)
        if len(chain) >= 4 and midway * 3 >= len(chain) and _fills_a_column(chain):
            yield from chain


def _fills_a_column(chain: list[Box]) -> bool:
    """Most lines fill the column, as those of a list of labels do not."""
    widths = [box.right - box.left for box in chain]
    return sum(width > 0.75 * max(widths) for width in widths) * 2 > len(widths)


def _rows(boxes: Iterable[Box]) -> list[Row]:
    rows: list[Row] = []
    for box in sorted(boxes, key=lambda box: -(box.top + box.bottom)):
        if rows and rows[-1][0].is_level_with(box):
            rows[-1].append(box)
        else:
            rows.append([box])
    return [_cells(sorted(row, key=lambda box: box.left)) for row in rows]


def _cells(row: Row) -> Row:
    """Joins what belongs together, and drops the second print of a text that was made bold by printing it twice."""
    cells = row[:1]
    for box in row[1:]:
        last = cells[-1]
        gap = box.left - last.right
        if box.text == last.text and box.left - last.left < 0.2 * box.size:
            continue
        leads = _LEADS.fullmatch(last.text) or (len(row) == 2 and _LIST_MARK.fullmatch(last.text))
        if leads or gap < 0.3 * min(box.size, last.size):
            is_mark = box.size < 0.85 * last.size and box.bottom > last.bottom + 0.2 * last.size and not leads
            last.text += raised(box.text) if is_mark else box.text if last.text in "$€£¥" else f" {box.text}"
            last.right = max(last.right, box.right)
        else:
            cells.append(box)
    return cells


def _blocks(rows: list[Row]) -> Iterator[list[Row]]:
    """Each table, and each other row by itself. A row of one cell stays in a table while it keeps to one column."""
    table: list[Row] = []
    widest: Row = []
    for row in rows:
        near = table and table[-1][0].bottom - row[0].top < 2.5 * row[0].size
        if not near or (len(row) == 1 and sum(row[0].overlap(cell) > 0 for cell in widest) > 1):
            if table:
                yield table
            table, widest = [], []
        if table or len(row) > 1:
            table.append(row)
            widest = max(widest, row, key=len)
        else:
            yield [row]
    if table:
        yield table


def _written(table: list[Row]) -> Iterator[str]:
    if len(table) == 1:
        yield " | ".join(cell.text for cell in table[0]).replace(": | ", ": ")
        return
    columns = _columns(table)
    for number in range(len(table)):
        texts = [column.get(number, "") for column in columns]
        yield texts[0] if not any(texts[1:]) else " ".join(" | ".join(texts).split())


def _columns(table: list[Row]) -> list[dict[int, str]]:
    """From left to right, each with its texts by row. The fullest rows say where the columns are."""
    columns: dict[Box, dict[int, str]] = {}
    for number, row in sorted(enumerate(table), key=lambda pair: -len(pair[1])):
        for cell in row:
            under = [extent for extent in columns if extent.overlap(cell) > 0]
            free = [extent for extent in under if number not in columns[extent]]
            extent = min(free, key=lambda each: each.left, default=Box("", cell.left, cell.right, 0, 0))
            if len(under) == 1:  # a heading across several columns widens none of them
                extent.left, extent.right = min(extent.left, cell.left), max(extent.right, cell.right)
            columns.setdefault(extent, {})[number] = cell.text.replace("|", "¦")
    merged: list[dict[int, str]] = []
    for extent in sorted(columns, key=lambda each: each.left + each.right):
        column = columns[extent]
        if merged and _is_heading_of(merged[-1], column):
            merged[-1] |= column
        else:
            merged.append(column)
    return merged


def _is_heading_of(left: dict[int, str], right: dict[int, str]) -> bool:
    """A heading that is set to the left need not overlap figures that are set to the right."""
    return list(left) == [0] and 0 not in right
