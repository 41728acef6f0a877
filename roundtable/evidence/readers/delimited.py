"""CSV and TSV, with whichever separator the file uses."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import Any

from roundtable.evidence.readers.cells import line_of
from roundtable.evidence.readers.draft import Draft
from roundtable.evidence.readers.grid import Grid
from roundtable.evidence.readers.limits import MAX_CHARS, Unreadable

csv.field_size_limit(MAX_CHARS)

_INDENT = re.compile(r'"?([ \xa0]{2,40})[^\W\d]')
_DECIMALS = re.compile(r"\s*[^,\n]*(?:\n *-?[\d.]*(?:,\d+)? *)*+")  # one column, whose commas separate nothing


def read_delimited(draft: Draft, data: bytes) -> None:
    """Rows are numbered as a spreadsheet would show them."""
    text = draft.decoded(data)
    if fenced := re.fullmatch(r"```\w*\n(.*)```", text.strip(), re.DOTALL):
        text = fenced[1]
    if hint := re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.IGNORECASE):
        separator, text = hint[1], text[hint.end() :]
    else:
        separator = max("\t;|" if _DECIMALS.fullmatch(text) else "\t;,|", key=lambda each: _fit(text, each))
    lines = io.StringIO(text).readlines()
    if '"' in text:
        _check_quotes(_reader(lines, separator, strict=True))
    grid, rows = Grid(lambda number: f"{draft.name} row {number}"), _reader(lines, separator)
    for number, row in enumerate(rows, 1):
        indent = _INDENT.match(lines[rows.line_num - 1])
        grid.add(line_of(number, row, len(indent[1]) if indent else 0))
    draft.add(grid.source(draft.name, european=separator == ";"))


def _reader(lines: list[str], separator: str, *, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _check_quotes(rows: Any) -> None:
    """A quote that never closes would swallow every later row."""
    good = 0
    try:
        for _ in rows:
            good = rows.line_num
    except csv.Error:
        if rows.line_num > good + 1:
            raise Unreadable(f"a quotation mark on line {good + 1} is never closed; fix it and attach again") from None


def _fit(text: str, separator: str) -> int:
    """How many of the first rows it splits into the same number of fields. Ties go to the rarer character."""
    rows = islice(_reader(text[:200_000].split("\n"), separator), 200)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
