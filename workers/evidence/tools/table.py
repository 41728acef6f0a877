"""Filters and sums over a table. A cell with no number is left out and reported, never taken as zero."""

import math
import operator
import re
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from roundtable.debate.transcript import Passage
from workers.evidence import numbers
from workers.evidence.index import EQUALS, address_key
from workers.evidence.library import Library
from workers.evidence.source import TOTALS_LEFT_OUT, Row, Table
from workers.evidence.tools.result import ToolError, ToolResult, finding, present

MAX_ROWS = 100
MAX_GROUPS = 50
AGGREGATES: dict[str, Callable[[list[float]], float]] = {"sum": math.fsum, "avg": fmean, "min": min, "max": max}
OPERATIONS = (*AGGREGATES, "count", "rows")
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "!=": operator.ne, ">=": operator.ge, "<=": operator.le, "==": operator.eq, "=": operator.eq,
    ">": operator.gt, "<": operator.lt, "~": operator.contains,
}  # fmt: skip
CONDITION = re.compile(rf"(.+?)({'|'.join(COMPARISONS)})(.*)", re.DOTALL)
TOTAL = re.compile(
    r"(?:(?:.* |sub-?|sous-)?totals?|(?:zwischen|gesamt)?summe|(?:ins)?gesamt|totale|totaal)(?: ?\(.*\))?:?"
    r"|.*[合小総]計",
    re.IGNORECASE,
)


def query(
    library: Library, table: str, op: str, column: str = "", where: Sequence[str] = (), group_by: str = ""
) -> ToolResult:
    if op not in OPERATIONS:
        raise ToolError(f"op must be one of {', '.join(OPERATIONS)}.")
    found = _table(library, table)
    tests = [_test(found, condition) for condition in where]
    rows = [row for row in found.rows if all(test(row) for test in tests)]
    if not rows:
        return ToolResult(f"No row matches. {_columns(found)}")
    if op == "rows":
        passages = [passage for row in rows[:MAX_ROWS] if (passage := _passage_of(library, found, row))]
        return present(passages, f"{len(rows):,} rows match." if len(rows) > 1 else "")

    left_out = {"total rows": [row for row in rows if _is_total(row)]}
    rows = [row for row in rows if not _is_total(row)]
    position = _column(found, column) if column or op != "count" else None
    if position is not None:
        usable = (str, float) if op == "count" else float
        left_out["rows with no value" if op == "count" else "rows with no number"] = [
            row for row in rows if not isinstance(_cell(row, position), usable)
        ]
        rows = [row for row in rows if isinstance(_cell(row, position), usable)]
    omitted = "; ".join(f"{why}: {_addresses(some)}" for why, some in left_out.items() if some)
    if not rows:
        raise ToolError(f"Nothing to {op} ({omitted}). Use op rows to see them.")

    subject = f"{op} of {found.columns[position]} in " if position is not None else "count of rows in "
    subject += found.name + (f" where {' and '.join(where)}" if where else "")
    subject += f" (left out, {omitted})" if omitted else ""
    result = _result(library, found, rows, op, position, _column(found, group_by) if group_by else None)
    return present([finding("table", re.sub(r"\s*=\s*", "=", subject)[:1000] + EQUALS + result, "calculated")])


def _result(library: Library, table: Table, rows: list[Row], op: str, position: int | None, by: int | None) -> str:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault("" if by is None else f"{_text(_cell(row, by)) or '(empty)'}: ", []).append(row)
    if len(groups) > MAX_GROUPS:
        raise ToolError(f"More than {MAX_GROUPS} groups. Filter with where, or group by another column.")
    if position is None or op == "count":
        return "; ".join(f"{label}{len(group):,}" for label, group in groups.items())

    percent, currency = _kind(library, table, rows, position)
    results = []
    for label, group in groups.items():
        value = AGGREGATES[op]([cell for row in group if isinstance(cell := _cell(row, position), float)])
        results.append(f"{label}{numbers.show(value * 100)}%" if percent else f"{label}{currency}{numbers.show(value)}")
    note = table.note.partition(TOTALS_LEFT_OUT)[0].rstrip("; ")  # its row numbers are not figures
    return f"{'; '.join(results)} ({'; '.join(filter(None, (table.columns[position], note)))})"


def _kind(library: Library, table: Table, rows: list[Row], position: int) -> tuple[bool, str]:
    """Whether a column is shown as percentages, and in which currency, going by a sample of its rows."""
    kinds = set()
    for row in rows[:MAX_ROWS]:
        cell, passage = _cell(row, position), _passage_of(library, table, row)
        for figure in numbers.scan(passage.text) if passage and isinstance(cell, float) and cell else ():
            shown = abs(float(cell or 0)) * (100 if figure.percent else 1)
            if any(abs(value.number - shown) <= value.slack for value in figure.values):
                kinds.add((figure.percent, figure.currency))
                break
    currencies = {currency for _, currency in kinds if currency}
    if len(currencies) > 1:
        raise ToolError("That column mixes currencies. Filter with where, or use op rows.")
    return bool(kinds) and all(percent for percent, _ in kinds), "".join(currencies)


def _passage_of(library: Library, table: Table, row: Row) -> Passage | None:
    source = next(source for source in library.readable if any(each is table for each in source.tables))
    return Library([source]).find(row.address)


def _is_total(row: Row) -> bool:
    """Readers drop the totals that add up. These say what they are, whether or not they do."""
    labels = [cell.strip() for cell in row.cells if isinstance(cell, str)][:1]
    return any(len(label) < 80 and TOTAL.fullmatch(label) for label in labels)


def _table(library: Library, name: str) -> Table:
    tables = [(source.name, table) for source in library.readable for table in source.tables]
    full = [table.name if table.name.startswith(file) else f"{file} {table.name}" for file, table in tables]
    for names in (full, [table.name for _, table in tables], [file for file, _ in tables]):
        found = [
            table for each, (_, table) in zip(names, tables, strict=True) if address_key(each) == address_key(name)
        ]
        if len(found) == 1:
            return found[0]
    raise ToolError(f"table must be one of: {', '.join(full[:MAX_GROUPS])}.")


def _column(table: Table, name: str) -> int:
    names = [column.strip().casefold() for column in table.columns]
    wanted = name.strip(" '\"`").casefold()
    if wanted not in names:
        raise ToolError(f"Name a column exactly. {_columns(table)}")
    if names.count(wanted) > 1:
        raise ToolError("Two columns have that name. Use op rows and the calculator.")
    return names.index(wanted)


def _test(table: Table, condition: str) -> Callable[[Row], bool]:
    if not (match := CONDITION.fullmatch(condition)):
        raise ToolError(
            'Write each condition like "Team = Sales" or "Cost > 100", with = != < <= > >= or ~ (contains).'
        )
    position, sign, wanted = _column(table, match[1]), match[2], match[3].strip(" '\"").casefold()
    number, compare = _number(wanted), COMPARISONS[sign]
    ordering = sign[0] in "<>"
    if ordering and number is None and any(isinstance(_cell(row, position), float) for row in table.rows):
        raise ToolError(f"Compare {table.columns[position]} with a number.")

    def test(row: Row) -> bool:
        cell = _cell(row, position)
        if isinstance(cell, float) and number is not None and sign != "~":
            return compare(round(cell, 9), round(number, 9))
        if ordering and (cell is None or (number is not None and not re.match(r"\d{4}-\d\d", str(cell)))):
            return False
        return compare(_text(cell).casefold(), wanted)

    return test


def _number(text: str) -> float | None:
    if re.fullmatch(r"-?\d+(?:\.\d+)?", text):
        return float(text)
    figures = numbers.scan(text)
    if len(figures) != 1 or text[: figures[0].start] not in ("", "-") or figures[0].end != len(text):
        return None
    return figures[0].values[0].number / (100 if figures[0].percent else 1) * (-1 if "-" in text else 1)


def _cell(row: Row, position: int) -> str | float | None:
    return row.cells[position] if position < len(row.cells) else None


def _text(cell: str | float | None) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else (cell or "").strip()


def _columns(table: Table) -> str:
    return f"Columns: {', '.join(table.columns)}."


def _addresses(rows: list[Row]) -> str:
    return ", ".join(row.address for row in rows[:3]) + (f" and {len(rows) - 3} more" if len(rows) > 3 else "")
