"""CSV and TSV, with whichever separator the file uses."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from roundtable.evidence.readers.cells import PLAIN, Line, Look, line_of
from roundtable.evidence.readers.grid import check_size, read_grid
from roundtable.evidence.readers.limits import MAX_CHARS, Unreadable
from roundtable.evidence.source import Source

csv.field_size_limit(MAX_CHARS)

_INDENT = re.compile(r'"?([ \xa0]{2,40})[^\W\d]')


def read_delimited(name: str, text: str) -> Source:
    """Rows are numbered as a spreadsheet would show them."""
    if fenced := re.fullmatch(r"```\w*\n(.*)```", text.strip(), re.DOTALL):
        text = fenced[1]
    if hint := re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.IGNORECASE):
        separator, text = hint[1], text[hint.end() :]
    else:
        separator = max("\t;,|", key=lambda each: _fit(text, each))
    lines: list[Line] = []
    count = 0
    indented = enumerate(_lines(text), 1) if re.search("[ \xa0]{2}", text) else ()
    indents = {at: len(indent[1]) for at, line in indented if (indent := _INDENT.match(line))}
    rows = _rows(text, separator)
    for number, row in enumerate(rows, 1):
        depth = indents.get(rows.line_num, 0)
        if (line := line_of(number, row, Look(depth) if depth else PLAIN)).columns:
            lines.append(line)
            check_size(len(lines), count := count + len(line.columns))
    return read_grid(name, lines, european=separator == ";")


def _lines(text: str) -> Iterator[str]:
    """One at a time, since a StringIO would copy the text at four bytes a character."""
    return (line[0] for line in re.finditer(r"[^\n]*\n|[^\n]+", text))


def _reader(text: str, separator: str, *, strict: bool = False) -> Any:
    return csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _rows(text: str, separator: str) -> Any:
    """A quote that never closes would swallow every later row, so it is refused."""
    probe = _reader(text, separator, strict=True)
    good = 0
    try:
        for _ in probe if '"' in text else ():
            good = probe.line_num
    except csv.Error:
        if probe.line_num > good + 1:
            raise Unreadable(f"a quotation mark on line {good + 1} is never closed; fix it and attach again") from None
    return _reader(text, separator)


def _fit(text: str, separator: str) -> int:
    """How many of the first rows it splits into the same number of fields. Ties go to the rarer character."""
    widths = Counter(len(row) for row in islice(_reader(text[:200_000], separator), 200) if len(row) > 1)
    if separator == "," and _is_one_column_of_decimals(text):
        return 0
    return max(widths.values(), default=0)


def _is_one_column_of_decimals(text: str) -> bool:
    header, *rows = text[:10_000].strip().split("\n")[:50]
    return "," not in header and all(re.fullmatch(r"-?[\d.]*(,\d+)?", row.strip()) for row in rows)
