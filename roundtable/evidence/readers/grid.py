"""Rows of cells as passages that can be cited, and as tables that can be summed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from roundtable.debate.transcript import Passage
from roundtable.evidence.packed import joined, pack
from roundtable.evidence.readers.cells import Cell, Line, letters
from roundtable.evidence.readers.layout import Block, blocks_of
from roundtable.evidence.readers.limits import PASSAGE_CHARS, too_large
from roundtable.evidence.readers.text import passages_of
from roundtable.evidence.readers.units import unit_in, unit_of
from roundtable.evidence.readers.values import interpret
from roundtable.evidence.source import Row, Source, Table

MAX_CELLS = 2_000_000
MAX_ROWS = 500_000
MAX_WITH_BLANKS = 10_000_000
MAX_LABELLED_CHARS = 200_000_000

_HEADER_CHARS = 120
_NOTE_CHARS = 500


def check_size(rows: int, cells: int) -> None:
    if rows > MAX_ROWS:
        raise too_large(f"{MAX_ROWS:,} rows")
    if cells > MAX_CELLS:
        raise too_large(f"{MAX_CELLS:,} cells")


def read_grid(name: str, lines: list[Line], *, sheet: bool = False, european: bool = False) -> Source:
    """A sheet's rows are at `Budget!22` and name each cell's reference. Other rows are at `costs.csv row 7`."""
    blocks = blocks_of(lines) if lines else []
    writer = _Writer(f"{name}!" if sheet else f"{name} row ", sheet)
    passages: list[Sequence[Passage]] = []
    tables: list[Table] = []
    problems: list[str] = []
    for block in blocks:
        doubts, assumptions = interpret(block.body, european=european)
        problems = problems or doubts
        notes = block.titles + block.footnotes
        unit = unit_in(block.titles) or unit_in(block.footnotes) if notes else unit_in(blocks[0].titles)
        rows = pack(Row, writer.rows(block, columns := _columns(block)))
        passages.append(pack(Passage, writer.passages(block, unit)))
        if rows:
            title = f"{writer.prefix}{block.body[0].number}-{block.body[-1].number}" if tables else name
            if any(table.name == title for table in tables[-20:]):  # the third of three side by side
                title += f" part {len(tables) + 1}"
            note = "; ".join([*(notes or filter(None, [unit])), *assumptions])[:_NOTE_CHARS]
            tables.append(Table(name=title, columns=tuple(columns), rows=rows, note=note, unit=unit, has_units=True))
    return Source(name=name, passages=joined(Passage, passages), tables=tuple(tables), problems=tuple(problems))


def _columns(block: Block) -> dict[str, int]:
    columns: dict[str, int] = {}
    for column in sorted(set(block.headers).union(*{line.columns for line in block.body})):
        header = block.headers.get(column) or letters(column)
        columns[f"{header} ({letters(column)})" if header in columns else header] = column
    if len(columns) * len(block.body) > MAX_WITH_BLANKS:
        raise too_large(f"{MAX_WITH_BLANKS:,} cells, blank ones included")
    return columns


class _Writer:
    """Where tables stand side by side, a row has a part for each: `Budget!5`, then `Budget!5 part 2`."""

    def __init__(self, prefix: str, sheet: bool) -> None:
        self.prefix, self._sheet = prefix, sheet
        self._parts: dict[int, int] = defaultdict(int)  # by row number, how many passages it has so far
        self._chars = 0

    def rows(self, block: Block, columns: dict[str, int]) -> Iterator[Row]:
        """Must come before the block's passages, to take the address of each row's first."""
        order = tuple(columns.values())
        for line in block.body:
            values, special = line.values, line.special or {}
            units = ["" if each is None else unit_of(text) for text, each in zip(line.texts, line.figures, strict=True)]
            if line.columns != order:
                values = list(map(dict(zip(line.columns, values, strict=True)).get, order))
                units = [dict(zip(line.columns, units, strict=True)).get(column, "") for column in order]
            struck = tuple(order.index(column) for column, cell in special.items() if cell.struck) if special else ()
            noted = tuple(order.index(column) for column, cell in special.items() if cell.note) if special else ()
            yield Row(self._address(line.number), tuple(values), *line.look, struck, noted, tuple(units) * any(units))

    def passages(self, block: Block, unit: str) -> Iterator[dict[str, str]]:
        headers = {column: header[:_HEADER_CHARS] for column, header in block.headers.items()}
        for lines, labels, its_unit in ((block.above, {}, ""), (block.body, headers, unit), (block.below, {}, "")):
            ending = f" | unit: {its_unit}" if its_unit else ""
            for line in lines:
                text = self._text(line, labels)
                self._chars += len(text)
                if self._chars > MAX_LABELLED_CHARS:
                    raise too_large(f"{MAX_LABELLED_CHARS:,} characters")
                limit = PASSAGE_CHARS - len(ending)
                for piece in [text] if len(text) <= limit else [p.text for p in passages_of("", text, limit=limit)]:
                    yield {"address": self._address(line.number), "text": piece + ending}
                    self._parts[line.number] += 1

    def _address(self, number: int) -> str:
        part = self._parts[number] + 1
        return f"{self.prefix}{number}" if part == 1 else f"{self.prefix}{number} part {part}"

    def _text(self, line: Line, headers: dict[int, str]) -> str:
        cells = []
        texts = map(_remarked, line.cells.values()) if line.special else line.texts
        for column, text in zip(line.columns, texts, strict=True):
            label = headers.get(column, "")
            if self._sheet:
                label = f"{letters(column)}{line.number} {label}".rstrip()
            cells.append(f"{label}: {text}" if label else text)
        return " | ".join(cells)


def _remarked(cell: Cell) -> str:
    return cell.text + (" (struck out)" if cell.struck else "") + (f" (note: {cell.note})" if cell.note else "")
