"""Rows of cells as passages that can be cited, and as tables that can be summed."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, count, repeat, zip_longest
from operator import attrgetter
from typing import Any

from roundtable.debate.transcript import Passage
from roundtable.evidence.packed import joined, pack
from roundtable.evidence.readers.cells import UNSURE, Cell, Line, cell_of, column_of, letters, used_columns, with_unit
from roundtable.evidence.readers.layout import Block, blocks_of
from roundtable.evidence.readers.limits import PASSAGE_CHARS, at_most, too_large
from roundtable.evidence.readers.text import pieces
from roundtable.evidence.readers.units import unit_in
from roundtable.evidence.readers.values import readings
from roundtable.evidence.source import Row, Source, Table

MAX_CELLS = 2_000_000
MAX_ROWS = 500_000
MAX_WITH_BLANKS = 10_000_000
MAX_LABELLED_CHARS = 200_000_000
NOTE_CHARS = 500

_HEADER_CHARS = 120
_BATCH = 20_000  # cells that are written out before they are packed


def check_size(rows: int, cells: int) -> None:
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise too_large(f"{MAX_ROWS:,} rows" if rows > MAX_ROWS else f"{MAX_CELLS:,} cells")


class Grid:
    """Collects rows, and gives them as a source. `rows` and `cells` are what the file has used of its limits."""

    def __init__(self, address: Callable[[int], str], rows: int = 0, cells: int = 0) -> None:
        self.rows, self.cells = rows, cells
        self.lines: list[Line] = []
        self.merged: list[tuple[int, int, int, int]] = []  # left, top, right and bottom
        self._address = address
        self._parts: dict[int, int] = {}  # by row: tables side by side are at `Budget!5` and `Budget!5 part 2`
        self._passages: list[Sequence[Passage]] = []
        self._chars = 0

    def add(self, line: Line) -> None:
        if line.entries:
            self.lines.append(line)
            self.rows, self.cells = self.rows + 1, self.cells + len(line.entries)
            check_size(self.rows, self.cells)

    def source(self, name: str, *, european: bool = False) -> Source:
        """Its first table is called `name`, and any other by its rows."""
        self._merge()
        blocks = blocks_of(self.lines) if self.lines else []
        tables: list[Table] = []
        problems: list[str] = []
        for block in blocks:
            notes, columns, ways = block.titles + block.footnotes, _columns(block), _Ways(block.body, european)
            unit = unit_in(block.titles) or unit_in(block.footnotes) if notes else unit_in(blocks[0].titles)
            headers = {at: block.headers.get(at, "")[:_HEADER_CHARS] for at in columns.values()}
            step = _BATCH // (len(headers) + 1) + 10
            batches = (block.body[at : at + step] for at in range(0, len(block.body), step))
            self._write_apart(block.above)
            rows = pack(Row, chain.from_iterable(self._write(batch, headers, ways, unit) for batch in batches))
            self._write_apart(block.below)
            problems = problems or list(ways.doubts.values())
            if rows:
                title = f"{self._address(block.body[0].number)}-{block.body[-1].number}" if tables else name
                if any(table.name == title for table in tables[-20:]):  # the third of three side by side
                    title += f" part {len(tables) + 1}"
                note = "; ".join(filter(None, [*(notes or [unit]), ways.assumption]))[:NOTE_CHARS]
                tables.append(Table(name=title, columns=(*columns,), rows=rows, note=note, unit=unit, has_units=True))
        return Source(name=name, passages=joined(Passage, self._passages), tables=(*tables,), problems=(*problems,))

    def labels(self, column: int, header: str, numbers: Sequence[int]) -> list[str]:
        """What goes before a column's cell in each of these rows."""
        return [header and f"{header}: "] * len(numbers)

    def _merge(self) -> None:
        """A merged label applies to every row that it covers. A merged figure counts once."""
        self.lines.sort(key=(number := attrgetter("number")))
        for left, top, right, bottom in self.merged:
            covered = self.lines[
                bisect_left(self.lines, top, key=number) : bisect_right(self.lines, bottom, key=number)
            ]
            if covered and left in covered[0].entries:
                cell = cell_of(covered[0].entries[left])._replace(span=max(right - left + 1, 1))
                self.cells += len(covered) - 1
                check_size(0, self.cells)
                for line in covered[:1] if cell.is_figure else covered:
                    line.entries[left] = cell

    def _write(self, lines: list[Line], headers: dict[int, str], ways: "_Ways | None", unit: str) -> Iterator[Any]:
        """Adds the rows' passages, and gives each row's fields. A column at a time is far quicker than a cell."""
        numbers, entries, *looks = zip(*lines, strict=True)
        columns, labelled = [], []
        for at, header in headers.items():
            column = column_of(own := [each.get(at, "") for each in entries])
            if ways and UNSURE in column.ways:
                column = column_of(list(map(ways.settled, map(cell_of, own), repeat(at), numbers)))
            pairs = zip(self.labels(at, header, numbers), column.texts, strict=True)
            labelled.append([text and label + text for label, text in pairs])
            columns.append(column)
        texts = [" | ".join(filter(None, row)) for row in zip(*labelled, strict=True)]
        addresses = self._add_passages(numbers, texts, unit and f" | unit: {unit}")
        _, values, units, _, notes, struck = zip(*columns, strict=True)
        by_row = zip(*values, strict=True), *looks, _places(struck), _places(notes), _filled(units)
        return zip(addresses, *by_row, strict=False)

    def _write_apart(self, lines: list[Line]) -> None:
        """Titles, headers and footnotes, which have no header themselves."""
        for line in lines:
            self._write([line], dict.fromkeys(sorted(line.entries), ""), None, "")

    def _add_passages(self, numbers: Iterable[int], texts: list[str], ending: str) -> list[str]:
        """Gives the address of each row's first passage."""
        self._chars += sum(map(len, texts))
        at_most(self._chars, MAX_LABELLED_CHARS, "characters")
        limit, passages, addresses = PASSAGE_CHARS - len(ending), [], []
        for number, text in zip(numbers, texts, strict=True):
            address, part = self._address(number), self._parts.get(number, 0)
            addresses.append(f"{address} part {part + 1}" if part else address)
            for piece in (text,) if len(text) <= limit else pieces(text, limit):
                passages.append({"address": f"{address} part {part + 1}" if part else address, "text": piece + ending})
                part += 1
            self._parts[number] = part
        self._passages.append(pack(Passage, passages))
        return addresses


def _filled(columns: Iterable[Sequence[Any]]) -> Iterator[tuple[Any, ...]]:
    """One field of each row's cells, or nothing for a row where none has it."""
    return chain((row if any(row) else () for row in zip_longest(*columns, fillvalue="")), repeat(()))


def _places(columns: Iterable[Sequence[Any]]) -> Iterator[tuple[int, ...]]:
    """Which cells of each row have the field."""
    return (row and tuple(compress(count(), row)) for row in _filled(columns))


class _Ways:
    """A cell that can be read two ways follows the cells in its column that cannot, or else those in the table."""

    def __init__(self, lines: list[Line], european: bool) -> None:
        self._lines, self._european = lines, european
        self.doubts: dict[str, str] = {}  # by their fix
        self.assumption = ""

    @cached_property
    def _seen(self) -> set[tuple[int, str]]:
        """Each column with its ways. Column 0 has those of the whole table."""
        seen = {(column, cell_of(entry).way) for line in self._lines for column, entry in line.entries.items()}
        return seen | {(0, way) for _, way in seen}

    def settled(self, cell: Cell, column: int, number: int) -> Cell:
        if cell.way != UNSURE:
            return cell
        found = readings(cell.text)
        ways = [way for way in found if (column, way) in self._seen] or [way for way in found if (0, way) in self._seen]
        if not ways and "." in found and "," in cell.text and not self._european:
            ways = ["."]
            self.assumption = self.assumption or f"the comma in {cell.text} is taken to separate thousands"
        if len(ways) == 1:
            return with_unit(*found[ways[0]])
        values = " or ".join(value if isinstance(value, str) else f"{value:g}" for _, value in found.values())
        fix = "drop thousands separators or attach .xlsx" if "." in found else "write dates as YYYY-MM-DD"
        self.doubts.setdefault(fix, f"{cell.text} in row {number} could be {values}, so is kept as text; {fix}")
        return cell


def _columns(block: Block) -> dict[str, int]:
    columns: dict[str, int] = {}
    for column in sorted({*block.headers, *used_columns(block.body)}):
        header = block.headers.get(column) or letters(column)
        columns[f"{header} ({letters(column)})" if header in columns else header] = column
    at_most(len(columns) * len(block.body), MAX_WITH_BLANKS, "cells, blank ones included")
    return columns
