"""Rows of cells as passages that can be cited, and as tables that can be summed."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress, repeat

from roundtable.debate.transcript import Passage
from roundtable.evidence.packed import joined, pack
from roundtable.evidence.readers.cells import UNSURE, Cell, Line, cell_of, letters, used_columns, with_unit
from roundtable.evidence.readers.layout import Block, blocks_of
from roundtable.evidence.readers.limits import PASSAGE_CHARS, at_most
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
_BATCH = 1_000  # passages that are written out before they are packed


def check_size(rows: int, cells: int) -> None:
    at_most(rows, MAX_ROWS, "rows")
    at_most(cells, MAX_CELLS, "cells")


class Grid:
    """Collects rows, and gives them as a source. `rows` and `cells` are what the file has used of its limits."""

    def __init__(self, address: Callable[[int], str], rows: int = 0, cells: int = 0) -> None:
        self.rows, self.cells = rows, cells
        self.lines: list[Line] = []
        self.merged: list[tuple[int, int, int, int]] = []  # left, top, right and bottom
        self._address = address
        self._parts: dict[int, int] = {}  # by row: tables side by side are at `Budget!5` and `Budget!5 part 2`
        self._packed: list[Sequence[Passage]] = []
        self._passages: list[dict[str, str]] = []
        self._chars = 0

    def add(self, line: Line) -> None:
        if line.entries:
            self.lines.append(line)
            self.rows, self.cells = self.rows + 1, self.cells + len(line.entries)
            check_size(self.rows, self.cells)

    def add_texts(self, number: int, texts: Iterable[str], depth: int = 0) -> None:
        self.add(Line(number, {at: text for at, text in enumerate(texts, 1) if text.strip()}, depth))

    def source(self, name: str, *, european: bool = False) -> Source:
        """Its first table is called `name`, and any other by its rows."""
        self._merge()
        blocks = blocks_of(self.lines) if self.lines else []
        tables: list[Table] = []
        problems: list[str] = []
        for block in blocks:
            notes, columns, ways = block.titles + block.footnotes, _columns(block), _Ways(block.body, european)
            unit = unit_in(block.titles) or unit_in(block.footnotes) if notes else unit_in(blocks[0].titles)
            self._write_apart(block.above)
            rows = pack(Row, self._rows(block, list(columns.values()), ways, unit))
            self._write_apart(block.below)
            problems = problems or list(ways.doubts.values())
            if rows:
                title = f"{self._address(block.body[0].number)}-{block.body[-1].number}" if tables else name
                if any(table.name == title for table in tables[-20:]):  # the third of three side by side
                    title += f" part {len(tables) + 1}"
                note = "; ".join(filter(None, [*(notes or [unit]), ways.assumption]))[:NOTE_CHARS]
                tables.append(Table(name=title, columns=(*columns,), rows=rows, note=note, unit=unit, has_units=True))
        passages = joined(Passage, [*self._packed, pack(Passage, self._passages)])
        return Source(name=name, passages=passages, tables=tuple(tables), problems=tuple(problems))

    def labelled(self, number: int, columns: Iterable[int], headers: Iterable[str], texts: Iterable[str]) -> list[str]:
        return [f"{head}: {text}" if head else text for head, text in zip(headers, texts, strict=False) if text]

    def _merge(self) -> None:
        """A merged label applies to every row that it covers. A merged figure counts once."""
        self.lines.sort(key=lambda line: line.number)
        numbers = [line.number for line in self.lines]
        for left, top, right, bottom in self.merged:
            covered = self.lines[bisect_left(numbers, top) : bisect_right(numbers, bottom)]
            if covered and left in covered[0].entries:
                cell = cell_of(covered[0].entries[left])._replace(span=max(right - left + 1, 1))
                self.cells += len(covered) - 1
                check_size(0, self.cells)
                for line in covered[:1] if cell.is_figure else covered:
                    line.entries[left] = cell

    def _rows(self, block: Block, columns: list[int], ways: "_Ways", unit: str) -> Iterator[Row]:
        """Writes the passages of each row as it goes."""
        headers, places = [block.headers.get(column, "")[:_HEADER_CHARS] for column in columns], range(len(columns))
        for number, entries, depth, bold, formula in block.body:
            cells = list(map(cell_of, map(entries.get, columns, repeat(""))))
            texts, values, units, spellings, _, notes, struck = zip(*cells, strict=True)
            if UNSURE in spellings:
                texts, values, units, *_ = zip(*map(ways.settled, cells, columns, repeat(number)), strict=True)
            if any(notes) or any(struck):
                texts = tuple(map(_remarked, cells, texts))
            address = self._write(number, self.labelled(number, columns, headers, texts), unit)
            struck, notes = tuple(compress(places, struck)), tuple(compress(places, notes))
            yield Row(address, values, depth, bold, formula, struck, notes, units if any(units) else ())

    def _write_apart(self, lines: list[Line]) -> None:
        """Titles, headers and footnotes, which have no header themselves."""
        for line in lines:
            texts = map(_remarked, line.cells.values(), line.texts)
            self._write(line.number, self.labelled(line.number, line.cells, repeat(""), texts), "")

    def _write(self, number: int, cells: list[str], unit: str) -> str:
        """Gives the address of the row's first passage."""
        text, ending, addresses = " | ".join(cells), unit and f" | unit: {unit}", []
        self._chars += len(text)
        at_most(self._chars, MAX_LABELLED_CHARS, "characters")
        limit = PASSAGE_CHARS - len(ending)
        for piece in [text] if len(text) <= limit else pieces(text, limit):
            part = self._parts[number] = self._parts.get(number, 0) + 1
            addresses.append(self._address(number) + (f" part {part}" if part > 1 else ""))
            self._passages.append({"address": addresses[-1], "text": piece + ending})
        if len(self._passages) >= _BATCH:
            self._packed.append(pack(Passage, self._passages))
            self._passages.clear()
        return addresses[0]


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


def _remarked(cell: Cell, text: str) -> str:
    return text + " (struck out)" * cell.struck + (cell.note and f" (note: {cell.note})")
