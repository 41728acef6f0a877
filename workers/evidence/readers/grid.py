"""Rows of cells as passages that can be cited, and as tables that can be summed."""

from roundtable.debate.transcript import Passage
from workers.evidence.readers.cells import Line, interpret
from workers.evidence.readers.layout import Block, blocks_of, without_totals
from workers.evidence.readers.limits import MAX_CELLS, MAX_TABLE_CHARS, too_large
from workers.evidence.readers.text import passages_of
from workers.evidence.source import TOTALS_LEFT_OUT, Row, Source, Table

_HEADER_CHARS = 80
_NOTE_CHARS = 500


def read_grid(name: str, lines: list[Line], *, sheet: bool = False, european: bool = False) -> Source:
    """A sheet's rows are at `Budget!22` and name each cell's reference. Other rows are at `costs.csv row 7`."""
    prefix = f"{name}!" if sheet else f"{name} row "
    passages: list[Passage] = []
    tables: list[Table] = []
    problems: list[str] = []
    blocks = blocks_of(lines)
    chars = 0
    for block in blocks:
        doubts, assumptions = interpret(block.body, european=european)
        problems = problems or doubts
        unit = block.unit or ("" if block.notes else blocks[0].unit)
        headers = {column: header[:_HEADER_CHARS] for column, header in block.headers.items()}
        for part, labels, its_unit in ((block.above, {}, ""), (block.body, headers, unit), (block.below, {}, "")):
            for line in part:
                text = _text(line, labels, sheet) + (f" | unit: {its_unit}" if its_unit else "")
                passages += passages_of(f"{prefix}{line.number}", text)
                if (chars := chars + len(text)) > MAX_TABLE_CHARS:
                    raise too_large(f"{MAX_TABLE_CHARS:,} characters")
        if block.body:
            title = f"{prefix}{block.body[0].number}-{block.body[-1].number}" if tables else name
            tables.append(_table(title, prefix, block, [*(block.notes or filter(None, [unit])), *assumptions]))
    return Source(name=name, passages=tuple(passages), tables=tuple(tables), problems=tuple(problems))


def _letters(column: int) -> str:
    return _letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column else ""


def _text(line: Line, headers: dict[int, str], sheet: bool) -> str:
    cells = []
    for column, cell in line.cells.items():
        label = f"{_letters(column)}{line.number} " if sheet else ""
        label = (label + headers.get(column, "")).strip()
        cells.append(f"{label}: {cell.text}" if label else cell.text)
    return " | ".join(cells)


def _table(name: str, prefix: str, block: Block, notes: list[str]) -> Table:
    lines, totals = without_totals(block.body)
    columns: dict[str, int] = {}
    for column in sorted(set(block.headers).union(*(line.cells for line in lines))):
        header = block.headers.get(column) or _letters(column)
        columns[f"{header} ({_letters(column)})" if header in columns else header] = column
    if len(columns) * len(lines) > MAX_CELLS * 20:  # a table holds its blank cells too
        raise too_large(f"{MAX_CELLS * 20:,} cells, blank ones included")
    rows = tuple(
        Row(
            address=f"{prefix}{line.number}",
            cells=tuple(line.cells[column].value if column in line.cells else None for column in columns.values()),
        )
        for line in lines
    )
    note = "; ".join(notes)[:_NOTE_CHARS]
    if totals:
        note += f"; {TOTALS_LEFT_OUT} (row {', '.join(str(line.number) for line in totals[:10])})"
    return Table(name=name, columns=tuple(columns), rows=rows, note=note.removeprefix("; "))
