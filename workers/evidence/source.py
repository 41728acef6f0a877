"""A source, as it is stored with its debate: citable passages, and tables to sum and filter."""

from collections.abc import Callable
from typing import TypeVar

from roundtable.debate.setup import Frozen
from roundtable.debate.transcript import Passage

TOTALS_LEFT_OUT = "totals are left out"  # begins the last part of a table's note, if it has total rows


class Row(Frozen):
    address: str
    cells: tuple[str | float | None, ...]  # a percentage is its fraction, a date is ISO text, and no value is None


Addressed = TypeVar("Addressed", Passage, Row)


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

    def readdressed(self, rename: Callable[[str], str]) -> "Source":
        """The source with every address, and every table's name, renamed."""

        def moved(items: tuple[Addressed, ...]) -> tuple[Addressed, ...]:
            return tuple(item.model_copy(update={"address": rename(item.address)}) for item in items)

        tables = [
            table.model_copy(update={"name": rename(table.name), "rows": moved(table.rows)}) for table in self.tables
        ]
        return self.model_copy(update={"passages": moved(self.passages), "tables": tuple(tables)})
