"""Runs one query on DuckDB, in a child process, and gives no number that rests on a doubt.

Whether a query draws on some rows is found by running it with and without them, which holds for any SQL.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from typing import Any

import duckdb

from roundtable.evidence.readers.values import CURRENCY
from roundtable.evidence.tables.columns import Answer, Column, Typed, as_json
from roundtable.evidence.tables.syntax import FIGURE, Query, Refused, Tree

MAX_ROWS = 50
SETTINGS: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "default_collation": "nocase",
    "temp_directory": "",
    "memory_limit": "400MB",
    "threads": 1,
    "lock_configuration": True,
}


def answer(sql: str, tables: dict[str, Typed]) -> Answer:
    """`tables` has those that the query may mean, by each name in lower case."""
    try:
        with _database().cursor() as connection:  # its temporary tables are its own, and go with it
            return _Run(connection, sql, tables).answer()
    except Refused as problem:
        return Answer(error=str(problem))
    except (duckdb.OutOfMemoryException, MemoryError, RecursionError):
        return Answer(error="That query is too large. Ask for less.")
    except duckdb.Error as problem:
        return Answer(error=str(problem).split("\n")[0][:300])


@cache
def _database() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config=SETTINGS)


@cache
def _aggregates() -> set[str]:
    listing = "SELECT function_name FROM duckdb_functions() WHERE function_type = 'aggregate'"
    return {name for (name,) in _database().execute(listing).fetchall()}


class _Run:
    def __init__(self, connection: duckdb.DuckDBPyConnection, sql: str, tables: dict[str, Typed]) -> None:
        self._connection = connection
        self.query = query = Query(self._parsed(sql))
        if not query.tables or query.tables - tables.keys():
            raise Refused("Name a table exactly, in double quotes.")
        self.tables = {name: tables[name] for name in sorted(query.tables)}
        self.computes = bool(query.calls & _aggregates())
        self.used = {
            name: {
                at: column
                for at, column in enumerate(table.columns)
                if column.name.lower() in query.named or (query.has_star and not self.computes)
            }
            for name, table in self.tables.items()
        }
        self.columns: dict[str, list[Column]] = defaultdict(list)  # by name, which tables may share
        for column in (column for used in self.used.values() for column in used.values()):
            self.columns[column.name.lower()].append(column)
        blank, day = self._parsed("SELECT coalesce(x, ''), x::DATE")["statements"][0]["node"]["select_list"]
        outputs = query.top.get("select_list", ())
        self.origins = [] if any(each["type"] == "STAR" for each in outputs) else list(map(query.origin, outputs))
        query.compare_as_people_do({name: {c.type for c in each} for name, each in self.columns.items()}, blank, day)
        self._sql = self._value("SELECT json_deserialize_sql(?)", json.dumps(query.tree))
        for number, name in enumerate(self.tables):
            self._load(number, name)

    def answer(self) -> Answer:
        self._check()
        if doubt := next(self._doubts(), None):
            return doubt
        units = sorted({unit for name in self.columns for unit in self._units(name)} - {"", "%"})
        is_listing = (
            not self.query.calls and len(self.tables) == 1 and self.query.top.get("from_table", {}).get("table_name")
        )
        units *= not is_listing or any(len(column.units) > 1 for each in self.columns.values() for column in each)
        lines: list[str] = []
        for unit in units if len(units) > 1 else [""]:
            names, rows = self._result(unit)
            before = f"rows in {unit} | " if unit else ""
            lines += [before + self._line(names, row, unit) for row in rows if any(each is not None for each in row)]
        remarks = [remark for table in self.tables.values() for remark in table.remarks]
        remarks += [remark for used in self.used.values() for column in used.values() for remark in column.remarks]
        remarks += [f"{', '.join(units)} are kept apart"] if len(units) > 1 else []
        remarks += [f"only the first {MAX_ROWS} rows"] if len(lines) > MAX_ROWS else []
        return Answer(lines=lines[:MAX_ROWS], remarks=remarks, invented=self.query.invented(), tables=[*self.tables])

    def _check(self) -> None:
        for table, name, column in ((t, c.name.lower(), c) for t, used in self.used.items() for c in used.values()):
            if column.running and name in self.query.added:
                raise Refused(f'"{column.name}" is a running balance, so it has no sum. {column.running}')
            if "%" in column.units and len(column.units) > 1 and self.computes:
                raise Refused(f'"{column.name}" mixes percentages and amounts. Select its rows instead.')
            if not column.is_sortable and name in self.query.ordered:
                raise Refused(f'"{column.name}" in "{table}" is text that may not sort as it reads. Use = or "row".')
            if column.is_gappy and name in self.query.named and self.computes and "row" not in self.query.named:
                fix = f'last_value("{column.name}" IGNORE NULLS) OVER (ORDER BY "row")'
                raise Refused(f'A blank in "{column.name}" may mean the same as above. If it does, use {fix}.')
        for table_ in self.tables.values():
            if parents := self.query.texts & table_.parents if "section" not in self.query.named else ():
                raise Refused(f"'{min(parents)}' totals other rows, so it is left out. \"section\" names it in each.")

    def _doubts(self) -> Iterator[Answer]:
        for name, table in self.tables.items():

            @cache
            def given(condition: str, name: str = name) -> object:
                return self._result("", (name, condition))

            def draws_on(first: int, last: int) -> bool:
                inside = f"position BETWEEN {first:d} AND {last:d}"
                return given(f"NOT {inside}") != given("true") or given(inside) != given("false")

            for doubt in table.doubts:
                if doubt.column is None:
                    matters = self.computes
                else:
                    column = table.columns[doubt.column].name.lower()
                    matters = column in self.query.added if doubt.only_sums else doubt.column in self.used[name]
                if matters and sum(draws_on(*side) for side in doubt.sides) >= min(len(doubt.sides), 2):
                    yield Answer(error=doubt.why, tables=[name], row=doubt.at)

    def _load(self, number: int, name: str) -> None:
        """Cells go in as parameters, under names of our own. Those of a column that is not used stay out."""
        fields = {"position": ("INTEGER", self.tables[name].positions)}
        for at, column in enumerate(self.tables[name].columns):
            is_used = at in self.used[name] or self.query.has_star
            fields[f"c{at}"] = column.type, column.cells if is_used else ""
            fields[f"u{at}"] = "INTEGER", column.coded if is_used else ""
        select = ", ".join(f"unnest(from_json(?, '[\"{kind}\"]')) AS {field}" for field, (kind, _) in fields.items())
        values = [as_json(squeezed) for _, squeezed in fields.values()]
        self._connection.execute(f"CREATE TEMP TABLE t{number} AS SELECT {select}", values)

    def _result(self, unit: str, only: tuple[str, str] = ("", "")) -> tuple[list[str], list[tuple[Any, ...]]]:
        """With the amounts in one unit, if one is given, and with only the rows of a table that meet a condition."""
        for number, (name, table) in enumerate(self.tables.items()):
            within = {at: _within(unit, at, column) for at, column in self.used[name].items() if unit}
            within = {at: condition for at, condition in within.items() if condition}
            cells = (f"round(c{at}, 10)" if c.type == "DOUBLE" else f"c{at}" for at, c in enumerate(table.columns))
            select = ", ".join(f"if({within.get(at, 'true')}, {cell}, NULL) AS c{at}" for at, cell in enumerate(cells))
            where = f"({' OR '.join(within.values()) or 'true'}) AND {only[1] if only[0] == name else 'true'}"
            rows = self._connection.sql(f"SELECT {select} FROM t{number} WHERE {where}")
            named = (duckdb.ColumnExpression(f"c{at}").alias(column.name) for at, column in enumerate(table.columns))
            self._connection.register(name, rows.select(*named))
        result = self._connection.execute(self._sql)
        return [each[0] for each in result.description], result.fetchmany(MAX_ROWS + 1)

    def _line(self, names: list[str], row: tuple[Any, ...], unit: str) -> str:
        """A label that the query made up is dropped if it has a figure, which would pass for a result."""
        cells = []
        for name, origin, value in zip(names, self.origins or map(str.lower, names), row, strict=True):
            units = self._units(origin)
            shown = _shown(
                value,
                unit if len(units) > 1 else "".join(units),
                is_cell=name.lower() == origin or "year" in origin + name.lower(),
            )
            is_labelled = len(row) > 1 and (name.lower() in self.columns or not FIGURE.search(name))
            cells.append(f"{name}: {shown}" if is_labelled else shown)
        return " | ".join(cells)

    def _units(self, name: str) -> set[str]:
        return {unit for column in self.columns.get(name, ()) for unit in column.units}

    def _parsed(self, sql: str) -> Tree:
        tree: Tree = json.loads(self._value("SELECT json_serialize_sql(?)", sql))
        return tree

    def _value(self, sql: str, parameter: str) -> str:
        return str(self._connection.execute(sql, [parameter]).fetchall()[0][0])


def _within(unit: str, at: int, column: Column) -> str:
    """The condition for a cell to be in this unit, or nothing if the column has no currency."""
    if len(column.units) > 1:
        return f"u{at} = {column.units.index(unit) if unit in column.units else -1}"
    return "" if column.units[0] in ("", "%") else str(column.units[0] == unit)


def _shown(value: object, unit: str, *, is_cell: bool) -> str:
    value = None if isinstance(value, float) and not math.isfinite(value) else value
    if isinstance(value, bool) or not isinstance(value, (int, float, Decimal)):
        return "no value" if value is None else " ".join(str(value).split())[:300]
    number = abs(float(value)) * (100 if unit == "%" else 1)
    text = f"{number:,.{2 if number >= 100 else 4 if number >= 0.01 else 10}f}".rstrip("0").rstrip(".")
    text += "0" * (number >= 1 and text[-4:-3] == ".")  # three decimals would read as thousands
    text = text.replace(",", "") if is_cell and not unit and 1900 <= number <= 2100 else text  # a year
    sign = "-" * (value < 0)
    if re.fullmatch(CURRENCY, unit):
        return f"{sign}{unit}{' ' * unit.isalpha()}{text}"
    return f"{sign}{text}{unit}" if unit in ("", "%") else f"{sign}{text} ({unit})"
