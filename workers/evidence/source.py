"""A source, as it is stored with its debate: citable passages, and tables to sum and filter."""

from roundtable.debate.setup import Frozen
from roundtable.debate.transcript import Passage


class Row(Frozen):
    address: str
    cells: tuple[str | float | None, ...]  # a percentage is its fraction, a date is ISO text, and no value is None


class Table(Frozen):
    name: str
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    note: str = ""  # title rows and units, such as "EUR thousands"


class Source(Frozen):
    """`problems` says what was not read and why. With no passages, nothing was."""

    name: str
    passages: tuple[Passage, ...] = ()
    tables: tuple[Table, ...] = ()
    problems: tuple[str, ...] = ()
