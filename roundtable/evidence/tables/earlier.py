"""Tables that were stored in formats 1 and 2, whose currencies and codes are only in the text of their passages."""

import re
from collections import defaultdict
from itertools import starmap

from roundtable.evidence.packed import fields
from roundtable.evidence.readers.cells import written
from roundtable.evidence.readers.units import unit_of
from roundtable.evidence.source import Row, Source, Table

_REMARKS = re.compile(r" \((?:note: .*|struck out\))")


def rows_of(table: Table, source: Source) -> list[Row]:
    if table.has_units:
        return list(starmap(Row, fields(table.rows)))
    shown: dict[str, list[str]] = defaultdict(list)  # by address, the cells with a value from there to the row's end
    for passage in source.passages:
        texts = (
            _REMARKS.sub("", part).rpartition(": ")[2] for part in passage.text.split(" | ") if part[:5] != "unit:"
        )
        filled = [text for text in texts if written(text).value is not None]
        for address in {passage.address, passage.address.partition(" part ")[0]}:
            shown[address] += filled
    return [_completed(row, shown[row.address]) for row in table.rows]


def note_of(table: Table) -> str:
    """Format 1 ended a note with the numbers of the total rows, which a figure could be mistaken for."""
    return table.note.partition("totals are left out")[0].rstrip("; ")


def _completed(row: Row, texts: list[str]) -> Row:
    rest = iter(texts)
    pairs = [
        (cell, text if isinstance(cell, float) else "")
        for cell in row.cells
        for text in [next(rest, "") if cell is not None else ""]
    ]
    cells = tuple(text if re.fullmatch(r"0\d+", text) else cell for cell, text in pairs)
    return row._replace(cells=cells, units=tuple(unit_of(text) for _, text in pairs))
