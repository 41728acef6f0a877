"""A source, as it is stored with its debate: citable passages, and tables to sum and filter."""

from collections.abc import Callable, Sequence
from typing import Annotated, NamedTuple

from roundtable.debate.setup import Frozen
from roundtable.debate.transcript import Passage
from roundtable.evidence.packed import Packs, pack


class Row(NamedTuple):
    address: str
    cells: tuple[str | float | None, ...]  # a percentage is its fraction, a date is ISO text, and no value is None
    depth: int = 0  # outline level and indent
    bold: bool = False
    formula: bool = False  # its figures are worked out from other rows
    struck: tuple[int, ...] = ()  # which of its cells are struck out
    noted: tuple[int, ...] = ()  # and which have a note
    units: tuple[str, ...] = ()  # the currency or "%" that each is written with, if any is


class Table(Frozen):
    """Its rows include its totals, which `tables.totals` tells from the rest."""

    name: str
    columns: tuple[str, ...]
    rows: Annotated[Sequence[Row], Packs(Row)]
    note: str = ""  # its titles and footnotes
    unit: str = ""  # such as "EUR thousands"
    has_units: bool = False  # the rows of formats 1 and 2 have none


class Source(Frozen):
    """`problems` says what was not read and why. With no passages, nothing was."""

    name: str
    passages: Annotated[Sequence[Passage], Packs(Passage)] = ()
    tables: tuple[Table, ...] = ()
    problems: tuple[str, ...] = ()

    def readdressed(self, rename: Callable[[str], str]) -> "Source":
        """The source with every address, and every table's name, renamed."""
        tables = []
        for table in self.tables:
            rows = pack(Row, (row._replace(address=rename(row.address)) for row in table.rows))
            tables.append(table.model_copy(update={"name": rename(table.name), "rows": rows}))
        passages = pack(Passage, (each.model_copy(update={"address": rename(each.address)}) for each in self.passages))
        return self.model_copy(update={"passages": passages, "tables": tuple(tables)})
