"""Arranges the phrases on a PDF page in lines. A PDF has no tables, only text at positions, drawn in any order.

Columns of prose are taken one after the other. Within each, phrases that share a height form a row, and neighbouring
rows a table, which is written with ` | ` between its columns and nothing in a blank cell.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from roundtable.evidence.readers.cells import line_of
from roundtable.evidence.readers.headers import is_labels
from roundtable.evidence.readers.pdf_phrases import LEADS, Box
from roundtable.evidence.readers.text import raised
from roundtable.evidence.readers.values import number_in

_LIST_MARK = re.compile(r"[-–*o]|\(?(\d{1,2}|[a-z]|[ivx]+)[.)]")
_DOTS = re.compile(r"(?: ?\.){5,} ?")  # which lead the eye to a figure, and would pass for its decimal point
_PROSE_CHARS = 20
_COLUMN_LINES = 8  # anything lower is taken for a cell whose text wraps
_MARGIN_LINES = 5
_FOOT = 160  # points from the bottom of a page, where a table runs out of room
_MOST_PHRASES = 5_000  # a map or a technical drawing has more, and no tables

Row = list[Box]


@dataclass
class Region:
    """A table, or a row by itself. `extents` are its columns, and `bottom` is how far down the page it reaches."""

    rows: list[list[str]]
    extents: list[Box] = field(default_factory=list)
    bottom: float = 0
    continues: bool = False  # the last table of the page before
    header: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        rows = [self.header, *self.rows] if self.continues and self.rows[0] != self.header else self.rows
        text = "\n".join(" | ".join(texts) if any(texts[1:]) else texts[0] for texts in rows)
        return text.replace(": | ", ": ") if len(rows) == 1 else text


def arranged(boxes: list[Box], typed_in: Iterable[Box] = (), before: Region | None = None) -> list[Region]:
    """`boxes` are in the order in which they were drawn. What is typed in joins the column that has its label."""
    if len(boxes) > _MOST_PHRASES:
        return [Region([[box.text]]) for box in (*boxes, *typed_in)]
    columns = list(_page_columns(boxes))
    for typed in typed_in:
        beside = (each for each in columns if any(box.is_level_with(typed) and box.left < typed.left for box in each))
        [columns[0], *beside][-1].append(typed)
    tables = [table for column in columns for table in _tables(_rows(column))]
    regions = [_region(table, _columns(table)) for table in tables]
    top = sorted(range(len(tables))[:_MARGIN_LINES], key=lambda at: (len(tables[at]) < 2, len(tables[at][0]) < 2))
    if before and top and (rest := _continued(before, tables[top[0]], is_first=not top[0])):
        regions[top[0]] = rest
    return regions


def open_table(regions: list[Region]) -> Region | None:
    """The table that a page ends with, but for its footer."""
    last = regions[: -_MARGIN_LINES - 1 : -1]
    return next((region for region in last if len(region.rows) > 1 or region.continues), None)


def _continued(before: Region, table: list[Row], *, is_first: bool) -> Region | None:
    """The rest of a table keeps to its columns, and starts with figures or with the same header."""
    columns: list[tuple[Box, dict[int, str]]] = [(extent, {}) for extent in before.extents]
    for number, cell in ((number, cell) for number, row in enumerate(table) for cell in row):
        extent, texts = max(columns, key=lambda column: column[0].overlap(cell))
        if extent.overlap(cell) <= 0 or number in texts:
            return None
        texts[number] = cell.text
    rest = _region(table, columns)
    rest.continues, rest.header = True, before.header
    if rest.rows[0] == before.header:
        return rest if is_first or before.bottom < _FOOT else None
    has_figures = any(number_in(text) is not None for text in rest.rows[0][1:])
    return rest if has_figures and not is_labels(line_of(0, rest.rows[0])) else None


def _page_columns(boxes: list[Box]) -> Iterator[list[Box]]:
    """A new one begins where the drawing jumps up and to the right, with prose on either side of the gap."""
    start = 0
    for index, (foot, head) in enumerate(pairwise(boxes), 1):
        if head.bottom - foot.bottom > _COLUMN_LINES * foot.size and head.left > foot.right:
            left, right = _beside(reversed(boxes[start:index]), head, foot), _beside(boxes[index:], head, foot)
            if _is_prose(left[::-1]) or _is_prose(right):
                yield boxes[start:index]
                start = index
    yield boxes[start:]


def _beside(boxes: Iterable[Box], head: Box, foot: Box) -> list[Box]:
    return list(takewhile(lambda box: foot.bottom <= box.middle <= head.top, boxes))


def _is_prose(boxes: list[Box]) -> bool:
    """Many long lines fill the column and run on to the next, as the labels in a table do not."""
    width = sorted(box.width for box in boxes)[len(boxes) * 9 // 10] if boxes else 0
    running = sum(
        len(above.text) >= _PROSE_CHARS and above.width > 0.8 * width and _runs_on(box)
        for above, box in pairwise(boxes)
        if box.middle < above.bottom
    )
    return running >= max(4, len(boxes) / 5)


def _runs_on(box: Box) -> bool:
    """Scripts without capitals give no sign, so any line of theirs may."""
    return box.text[0].isalpha() and not box.text[0].isupper()


def _rows(boxes: Iterable[Box]) -> list[Row]:
    rows: list[Row] = []
    for box in sorted(boxes, key=lambda box: -box.middle):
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
        leads = LEADS.fullmatch(last.text) or (len(row) == 2 and _LIST_MARK.fullmatch(last.text))
        if leads or gap < 0.3 * min(box.size, last.size):
            is_mark = box.is_raised_after(last) and not leads
            last.text += raised(box.text) if is_mark else box.text if last.text in "$€£¥" else f" {box.text}"
            last.right = max(last.right, box.right)
        else:
            cells.append(box)
    return cells


def _tables(rows: list[Row]) -> Iterator[list[Row]]:
    """Each table, and each other row by itself."""
    table: list[Row] = []
    for row in rows:
        if table and not _belongs(row, table):
            yield table
            table = []
        if table or len(row) > 1:
            table.append(row)
        else:
            yield [row]
    if table:
        yield table


def _belongs(row: Row, table: list[Row]) -> bool:
    """A row of one cell stays in a table if it keeps to one of its columns."""
    if table[-1][0].bottom - row[0].top > 3 * row[0].size:
        return False
    if len(row) > 1 or not re.search(r"[^\W\d]", row[0].text):
        return True
    return max(sum(row[0].overlap(cell) > 0 for cell in above) for above in (table[0], *table[-20:])) == 1


def _region(table: list[Row], columns: list[tuple[Box, dict[int, str]]]) -> Region:
    rows: list[list[str]] = []
    for number, row in enumerate(table):
        texts = [_DOTS.sub(" … ", column.get(number, "")).replace("|", "¦") for _, column in columns]
        if number and _wraps(row, table[number - 1]) and sum(map(bool, rows[-1])) > len(row):
            rows[-1] = [f"{above} {text}".strip() for above, text in zip(rows[-1], texts, strict=True)]
        else:
            rows.append(texts)
    return Region(rows, [extent for extent, _ in columns], table[-1][0].bottom, header=rows[0])


def _wraps(row: Row, above: Row) -> bool:
    """Whether a row only carries on the words of cells just above it."""
    return all(
        cell.begins_midway
        and any(
            " " in each.text and each.overlap(cell) > 0 and each.bottom - cell.top < 0.7 * cell.size for each in above
        )
        for cell in row
    )


def _columns(table: list[Row]) -> list[tuple[Box, dict[int, str]]]:
    """From left to right, each with its texts by row. The fullest rows say where the columns are."""
    columns: dict[Box, dict[int, str]] = {}
    for number, row in sorted(enumerate(table), key=lambda pair: -len(pair[1])):
        for cell in row:
            under = [extent for extent in columns if extent.overlap(cell) > 0]
            free = [extent for extent in under if number not in columns[extent]]
            extent = min(free, key=lambda each: each.left, default=Box("", cell.left, cell.right, 0, 0))
            if len(under) == 1:  # a heading across several columns widens none of them
                extent.left, extent.right = min(extent.left, cell.left), max(extent.right, cell.right)
            columns.setdefault(extent, {})[number] = cell.text
    merged: list[tuple[Box, dict[int, str]]] = []
    for extent, column in sorted(columns.items(), key=lambda each: each[0].left + each[0].right):
        if merged and list(merged[-1][1]) == [0] and 0 not in column:  # a heading set left, over figures set right
            heading, texts = merged.pop()
            extent.left, column = heading.left, texts | column
        merged.append((extent, column))
    return merged
