"""Filters and sums over a table. A cell with no number is left out and reported, never taken as zero."""

import math
import operator
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from statistics import fmean
from typing import Any
from weakref import finalize

from roundtable.debate.transcript import Passage
from roundtable.evidence import index
from roundtable.evidence.figures import notation, numbers
from roundtable.evidence.figures.arithmetic import EQUALS
from roundtable.evidence.index import address_key
from roundtable.evidence.library import Library
from roundtable.evidence.readers.values import NOTE_MARK, number_in
from roundtable.evidence.source import Row, Source, Table
from roundtable.evidence.tools import totals
from roundtable.evidence.tools.outline import is_struck
from roundtable.evidence.tools.result import ToolError, ToolResult, finding, present

MAX_ROWS = 100
MAX_GROUPS = 50
SAMPLE = 5  # rows read for each way of writing amounts
AGGREGATES: dict[str, Callable[[list[float]], float]] = {"sum": math.fsum, "avg": fmean, "min": min, "max": max}
OPERATIONS = (*AGGREGATES, "count", "rows")
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "!=": operator.ne, ">=": operator.ge, "<=": operator.le, "==": operator.eq, "=": operator.eq,
    ">": operator.gt, "<": operator.lt, "~": operator.contains,
}  # fmt: skip
CONDITION = re.compile(rf"(.+?)({'|'.join(COMPARISONS)})(.*)", re.DOTALL)
ROW_NUMBER = re.compile(r"(\d+)(?: part \d+)?$")
DIGITS = re.compile(r"\d+")
OLD_TOTALS_NOTE = "totals are left out"  # ends the note of a table that was stored in format 1, with row numbers

Test = Callable[[int, Row], bool]

_NOTATIONS: dict[int, Sequence[int]] = {}  # by the id of a table, for as long as it lives


@dataclass
class Selection:
    """Positions and figures only, since a large table's rows would not fit in memory."""

    chosen: list[int] = field(default_factory=list)
    groups: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    left_out: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    noted: list[int] = field(default_factory=list)


def query(
    library: Library, table: str, op: str, column: str = "", where: Sequence[str] = (), group_by: str = ""
) -> ToolResult:
    if op not in OPERATIONS:
        raise ToolError(f"op must be one of {', '.join(OPERATIONS)}.")
    source, found = _table(library, table)
    tests = [_test(found, condition) for condition in where]
    rows = ((at, row) for at, row in enumerate(found.rows) if all(test(at, row) for test in tests))
    if op == "rows":
        matching = [at for at, _ in rows]
        if not matching:
            return ToolResult(f"No row matches. {_columns(found)}")
        note = f"{len(matching):,} rows match." if len(matching) > 1 else ""
        return present(_passages(source, found, matching[:MAX_ROWS]), note)

    position = _column(found, column) if column or op != "count" else None
    selection = _select(found, rows, op, position, _column(found, group_by) if group_by else None)
    omitted = "; ".join(f"{why}: {_addresses(found, some)}" for why, some in selection.left_out.items())
    if not selection.chosen:
        if not omitted:
            return ToolResult(f"No row matches. {_columns(found)}")
        raise ToolError(f"Nothing to {op} ({omitted}). Use op rows to see them.")
    verdict = totals.structure(found).judge(selection.chosen, position if op == "sum" else None)
    if doubt := verdict.doubt:
        advice = (
            f"No {op} is given, since the table's structure is unclear: [{found.rows[doubt.at].address}] {doubt.why}."
        )
        advice += ' Cite that row and say so, or narrow the rows with where (such as "row <= 20"), or use op rows.'
        return present(_passages(source, found, [doubt.at]), advice)

    remarks = [f"left out, {omitted}"] if omitted else []
    remarks += [f"{remark} {found.rows[at].address}" for remark, at in verdict.remarks]
    remarks += [f"see the notes at {_addresses(found, selection.noted)}"] if selection.noted else []
    subject = f"{op} of {found.columns[position]} in " if position is not None else "count of rows in "
    subject += found.name + (f" where {' and '.join(where)}" if where else "")
    subject += f" ({'; '.join(remarks)})" if remarks else ""
    result = _result(source, found, selection, op, position)
    return present([finding("table", re.sub(r"\s*=\s*", "=", subject)[:1000] + EQUALS + result, "calculated")])


def _select(table: Table, rows: Iterator[tuple[int, Row]], op: str, position: int | None, by: int | None) -> Selection:
    structure, selection = totals.structure(table), Selection()
    inherited = {} if by is None else structure.groups(by)
    for at, row in rows:
        cell = 0.0 if position is None else row.cells[position]
        if at in structure.left_out:
            selection.left_out["total rows"].append(at)
        elif row.struck and (position in row.struck or is_struck(row)):
            why = "struck-out rows" + (", which the sheet's own total counts" if structure.counts_struck else "")
            selection.left_out[why].append(at)
        elif op != "count" and isinstance(cell, str) and number_in(cell) is not None:
            raise ToolError(f"The figure at [{row.address}] can be read two ways, so no {op} is given. Use op rows.")
        elif cell is None or (op != "count" and not isinstance(cell, float)):
            selection.left_out["rows with no value" if op == "count" else "rows with no number"].append(at)
        else:
            label = "" if by is None else f"{_text(row.cells[by]) or inherited.get(at, ['(empty)'])[-1]}: "
            selection.groups[label].append(cell if isinstance(cell, float) else 0.0)
            selection.chosen.append(at)
            selection.noted += [at] if position in row.noted else []
            if len(selection.groups) > MAX_GROUPS:
                raise ToolError(f"More than {MAX_GROUPS} groups. Filter with where, or group by another column.")
    return selection


def _result(source: Source, table: Table, selection: Selection, op: str, position: int | None) -> str:
    if position is None or op == "count":
        return "; ".join(f"{label}{len(group):,}" for label, group in selection.groups.items())
    percent, currency = _kind(source, table, selection.chosen, position)
    results = []
    for label, group in selection.groups.items():
        value = AGGREGATES[op](group)
        results.append(f"{label}{numbers.show(value * 100)}%" if percent else f"{label}{currency}{numbers.show(value)}")
    note = table.note.partition(OLD_TOTALS_NOTE)[0].rstrip("; ")
    unit = f" | unit: {table.unit}" if table.unit else ""
    return f"{'; '.join(results)} ({'; '.join(filter(None, (table.columns[position], note)))}){unit}"


def _kind(source: Source, table: Table, chosen: list[int], position: int) -> tuple[bool, str]:
    """Whether a column is shown as percentages, and in which currency, going by rows of every notation."""
    kinds = set()
    for at in _sample(source, table, chosen, position):
        cell = table.rows[at].cells[position]
        for figure in (each for passage in _passages(source, table, [at]) for each in numbers.scan(passage.text)):
            shown = abs(float(cell or 0)) * (100 if figure.percent else 1)
            if shown and any(abs(value.number - shown) <= value.slack for value in figure.values):
                kinds.add((figure.percent, figure.currency))
                break
    currencies = {currency for _, currency in kinds if currency}
    if len(currencies) > 1:
        raise ToolError("That column mixes currencies. Filter with where, or use op rows.")
    return bool(kinds) and all(percent for percent, _ in kinds), "".join(currencies)


def _sample(source: Source, table: Table, chosen: list[int], position: int) -> Iterator[int]:
    """The first rows, and a few more for each notation, since reading the figures of every row would be slow."""
    yield from chosen[:MAX_ROWS]
    seen: Counter[int] = Counter()
    for at in chosen[MAX_ROWS:]:
        if seen[kind := _notations(source, table)[at]] < SAMPLE and table.rows[at].cells[position]:
            seen[kind] += 1
            yield at


def _notations(source: Source, table: Table) -> Sequence[int]:
    """By row, a number that is shared by the rows with the same currencies and percent signs in the same columns."""
    if id(table) not in _NOTATIONS:
        known: dict[tuple[tuple[str, str], ...], int] = {}
        found, passages = array("I"), iter(source.passages)
        for row in table.rows:
            text = next((passage.text for passage in passages if passage.address == row.address), "")
            cells = (DIGITS.sub("0", cell).partition(": ") for cell in text.split(" | "))
            signs = tuple((header, sign) for header, _, value in cells if (sign := _signs(value)))
            found.append(known.setdefault(signs, len(known)))
        _NOTATIONS[id(table)] = found
        finalize(table, _NOTATIONS.pop, id(table), None)
    return _NOTATIONS[id(table)]


@lru_cache(maxsize=4096)
def _signs(value: str) -> str:
    plain = value.translate(notation.PLAIN).replace("0", " ")
    return " ".join(notation.ANY_CURRENCY.findall(plain)) + "%" * ("%" in plain)


def _passages(source: Source, table: Table, positions: list[int]) -> list[Passage]:
    at = index.of_source(source).at
    return [passage for each in positions for passage in islice(at(address_key(table.rows[each].address)), 1)]


def _table(library: Library, name: str) -> tuple[Source, Table]:
    tables = [(source, table) for source in library.readable for table in source.tables]
    full = [table.name if table.name.startswith(file.name) else f"{file.name} {table.name}" for file, table in tables]
    for names in (full, [table.name for _, table in tables], [file.name for file, _ in tables]):
        found = [table for each, table in zip(names, tables, strict=True) if address_key(each) == address_key(name)]
        if len(found) == 1:
            return found[0]
    raise ToolError(f"table must be one of: {', '.join(full[:MAX_GROUPS])}.")


def _column(table: Table, name: str) -> int:
    """By its name, with or without a note mark."""
    wanted = name.strip(" '\"`").casefold()
    exact = [column.strip().casefold() for column in table.columns]
    for names in (exact, [re.sub(f"{NOTE_MARK}(?= |$)", "", each) for each in exact]):
        if names.count(wanted) > 1:
            raise ToolError("Two columns have that name. Use op rows and the calculator.")
        if wanted in names:
            return names.index(wanted)
    raise ToolError(f"Name a column exactly. {_columns(table)}")


def _test(table: Table, condition: str) -> Test:
    """A parent's name also picks the rows under it, and `row` is the row's number, unless a column is called that."""
    if not (match := CONDITION.fullmatch(condition)):
        raise ToolError(
            'Write each condition like "Team = Sales" or "Cost > 100", with = != < <= > >= or ~ (contains).'
        )
    sign, wanted = match[2], match[3].strip(" '\"")
    number, compare, ordering = number_in(wanted), COMPARISONS[sign], sign[0] in "<>"
    if match[1].strip().casefold() == "row" and "row" not in map(str.casefold, table.columns):
        if number is None or sign == "~":
            raise ToolError("Compare row with a number.")
        return lambda _, row: compare(int(ROW_NUMBER.findall(row.address)[0]), number)
    position, wanted = _column(table, match[1]), wanted.casefold()
    if ordering and number is None and any(isinstance(row.cells[position], float) for row in table.rows):
        raise ToolError(f"Compare {table.columns[position]} with a number.")
    groups = totals.structure(table).groups(position) if sign in ("=", "==", "!=") else {}

    def test(at: int, row: Row) -> bool:
        cell = row.cells[position]
        if at in groups and wanted in map(str.casefold, groups[at]):
            return sign != "!="
        if isinstance(cell, float) and number is not None and sign != "~":
            return compare(round(cell, 9), round(number, 9))
        if ordering and (cell is None or (number is not None and not re.match(r"\d{4}-\d\d", str(cell)))):
            return False
        return compare(_text(cell).casefold(), wanted)

    return test


def _text(cell: str | float | None) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else (cell or "").strip()


def _columns(table: Table) -> str:
    return f"Columns: {', '.join(table.columns)}."


def _addresses(table: Table, positions: list[int]) -> str:
    more = f" and {len(positions) - 3} more" if len(positions) > 3 else ""
    return ", ".join(table.rows[at].address for at in positions[:3]) + more
