"""A stored table as typed columns, without the rows that must not count."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import combinations, pairwise, product
from typing import Any, NamedTuple
from unicodedata import normalize

from roundtable.debate.setup import Frozen
from roundtable.evidence.readers.units import currency_in
from roundtable.evidence.readers.values import CURRENCY, NOTE_MARK, number_in
from roundtable.evidence.source import Row, Source, Table
from roundtable.evidence.tables.earlier import rows_of
from roundtable.evidence.tables.outline import Node, nodes_of
from roundtable.evidence.tables.totals import Doubt, structure

_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)?[ T]?(?:([01]?\d|2[0-3])(:\d\d(?::\d\d)?)[.\d]* ?([AaPp][Mm])?[-+Z\d:]*)?")
_CURRENCY_HEADER = re.compile(r"(?i)\b(?:curr?(?:ency)?|ccy|währung|devise|moneda|moeda|valuta)\b|通貨")
_NOT_MONEY = re.compile(r"(?i)\b(?:qty|quantity|units|count|seats|hours|year|id|no|number)\b")
_BALANCE = re.compile(r"(?i)balance|cumul|kumul|running total|ytd|to date|saldo|solde|残高|累計")
_TWO_WAYS = re.compile(r"\d[.,]\d{3}\b")  # a reader keeps such a number as text
_SAMPLE = 500


class Column(NamedTuple):
    name: str
    type: str  # in SQL
    cells: str  # as JSON, which is several times smaller than a list
    units: Sequence[str] = ("",)  # the currencies that its cells are in, or "%"
    coded: str = "[]"  # which of those each cell is in, as JSON, if there are several
    remarks: Sequence[str] = ()
    running: str = ""  # if it is a running balance, where it starts and ends
    is_sortable: bool = True
    is_gappy: bool = False  # it may give each label only once, for the rows beneath too


class Typed(Frozen):
    columns: list[Column]
    positions: str  # of its rows in the stored table, as JSON
    doubts: list[Doubt]
    remarks: list[str]
    parents: set[str]  # the labels, in lower case, of rows that are left out and are not called totals


class Answer(Frozen):
    """What a query gave. With a `row`, the error is a doubt about that row of the first table."""

    lines: Sequence[str] = ()
    remarks: Sequence[str] = ()
    invented: Sequence[str] = ()
    tables: Sequence[str] = ()
    error: str = ""
    row: int | None = None


def typed(table: Table, source: Source) -> Typed:
    rows = rows_of(table, source)
    struck = {at for at, row in enumerate(rows) if row.struck and _is_struck(row)}
    standing = [_without_struck(row, at in struck) if row.struck else row for at, row in enumerate(rows)]
    found = structure(list(nodes_of(standing)))
    if found.doubts and any(row.struck for row in rows):  # the sheet's own total may still count what is struck out
        found = min(found, structure(list(nodes_of(rows))), key=lambda each: len(each.doubts))
    kept = [at for at in range(len(rows)) if at not in found.left_out and at not in struck]
    sections = _sections(standing, found.totals)
    body = [standing[at] for at in kept]
    cells: list[Sequence[Any]] = [*zip(*(row.cells for row in body), strict=True)] or [()] * len(table.columns)
    named = (each for name, each in zip(table.columns, cells, strict=True) if _names_currencies(name, each))
    currencies = next(named, ())
    bare = [re.sub(f"{NOTE_MARK}(?= |$)", "", name) or name for name in table.columns]
    columns = []
    for at, name in enumerate(bare):
        unsure = {cell: number_in(cell) for cell in set(cells[at]) if isinstance(cell, str) and _TWO_WAYS.search(cell)}
        column = _column(name, [unsure.get(cell) or cell for cell in cells[at]] if unsure else cells[at])
        remarks = _named("notes at", [row for row in body if row.noted and at in row.noted])
        if column.type != "VARCHAR" or None in cells[at]:
            pairs = zip(body, json.loads(column.cells), strict=True)
            remarks += _named(f"no {name} at", [row for row, value in pairs if value is None])
        if column.type == "DOUBLE" or any(row.units and row.units[at] for row in body):
            units, coded = _units(name, at, body, currencies, table.unit)
            column = column._replace(units=units, coded=coded)
            if len(set(cells[at]) - {None}) > 1 and _is_running(name, at, cells):
                ends = [(row.cells[at], row.address) for row in body if isinstance(row.cells[at], float)]
                first, last = (f"{value:,.15g} at [{address}]" for value, address in ends[:1] + ends[-1:])
                column = column._replace(running=f"It goes from {first} to {last}.")
            places = (place for place, cell in zip(kept, cells[at], strict=True) if unsure.get(cell))
            found.doubts.extend(Doubt(n, "has a figure that can be read two ways", [(n, n)], at, False) for n in places)
        labels = [] if at or column.type == "DOUBLE" else [cell for cell in cells[0] if cell]
        is_gappy = 0 < len(set(labels)) == len(labels) <= len(body) * 2 / 3 and bool(cells[0][0])
        columns.append(column._replace(remarks=remarks, is_gappy=is_gappy))
    numbers = re.findall(r"(?m)(\d+)(?: part \d+)?$", "\n".join(row.address for row in body))
    columns.append(Column("row", "INTEGER", json.dumps(numbers)))
    columns += [_column("section", [sections.get(at) for at in kept])] if sections else []
    remarks = _named("left out as totals:", [rows[at] for at in sorted(found.left_out)])
    remarks += _named("struck out:", [row for row in rows if row.struck])
    remarks += _named("rows may be missing, by", [rows[each.at] for each in found.doubts if "less" in each.why])
    parents = {node.label.lower() for node in found.totals if node.label and node.name == node.label}
    return Typed(
        columns=[*_distinct(columns)], positions=str(kept), doubts=found.doubts, remarks=remarks, parents=parents
    )


def _names_currencies(header: str, cells: Sequence[Any]) -> bool:
    found = {
        type(cell) if not isinstance(cell, str) else bool(re.fullmatch(CURRENCY, cell)) for cell in cells[:50] if cell
    }
    return found == {True} or (bool(_CURRENCY_HEADER.search(header)) and float not in found)


def _is_struck(row: Row) -> bool:
    """Whether all its labels are struck out."""
    return set() < {at for at, cell in enumerate(row.cells) if isinstance(cell, str)} <= set(row.struck)


def _without_struck(row: Row, whole: bool) -> Row:
    return row._replace(cells=tuple(None if whole or at in row.struck else cell for at, cell in enumerate(row.cells)))


def _sections(rows: list[Row], totals: list[Node]) -> dict[int, str]:
    """By row, the names of the totals over it. A label that is given once is filled in down to its total."""
    sections: dict[int, str] = {}
    for total in (each for each in totals if each.name and len(sections.get(each.at, "")) < 200):
        column = rows[total.at].cells.index(total.label)
        for at in range(total.first, total.last + 1):
            sections[at] = f"{sections[at]} / {total.name}" if at in sections else total.name
            if (cells := rows[at].cells)[column] is None:
                rows[at] = rows[at]._replace(cells=(*cells[:column], total.name, *cells[column + 1 :]))
    return sections


def _column(name: str, cells: Sequence[Any]) -> Column:
    """Of the type that most of its cells have. Digits with a zero in front make it a column of codes."""
    texts = Counter(cell for cell in cells if isinstance(cell, str))
    filled = len(cells) - cells.count(None)
    if re.search(r"(?i)\bdat(?:e|um)$", name) and not texts and all(25_000 < day < 60_000 for day in cells if day):
        days = [day and str(date(1899, 12, 30) + timedelta(day)) for day in cells]  # as a spreadsheet counts them
        return Column(name, "DATE", json.dumps([day or None for day in days]))
    if texts.total() * 2 <= filled > 0 and not any(re.fullmatch(r"0\d+|\d{16,}|[A-Z]+-?\d+", text) for text in texts):
        return Column(name, "DOUBLE", json.dumps([cell if isinstance(cell, float) else None for cell in cells]))
    moments = {text: _moment(match) for text in texts if (match := _MOMENT.fullmatch(text))}
    dated, timed = (any(mark in each for each in moments.values()) for mark in "-:")
    if moments and sum(texts[text] for text in moments) >= (filled / 2 if dated else filled):
        kind = "TIMESTAMP" if dated and timed else "DATE" if dated else "TIME"
        return Column(name, kind, json.dumps([moments.get(cell) for cell in cells]))
    usual = _usual_spellings(texts)
    shown = [f"{cell:.15g}" if isinstance(cell, float) else usual.get(cell) for cell in cells]
    is_sortable = texts.total() == filled and all(re.match(r"\d{4}\D|\D*$", text) for text in texts)
    return Column(name, "VARCHAR", json.dumps(shown), is_sortable=is_sortable)


def _usual_spellings(texts: Counter[str]) -> dict[str, str]:
    """Labels that differ only in the width of their letters, or by a closing full stop, are one label."""
    plain = {text: normalize("NFKC", text).rstrip(".") for text in texts}
    commonest = {plain[text]: text for text in sorted(texts, key=lambda text: (texts[text], text == plain[text]))}
    return {text: commonest[plain[text]] for text in texts}


def _moment(match: re.Match[str]) -> str:
    day, hour, rest, half = match.groups("")
    hour = str(int(hour) % 12 + 12 * (half.lower() == "pm")) if half else hour
    return f"{day} {hour}{rest}".strip()


def _units(name: str, at: int, rows: list[Row], currencies: Sequence[Any], default: str) -> tuple[list[str], str]:
    """A cell is in its own currency, or else its header's, its row's, its column's only one, or its table's unit."""
    header = currency_in(name)
    units = [(row.units[at] if row.units else "") or header for row in rows]
    if currencies and not _NOT_MONEY.search(name):
        named = {each: currency_in(each.upper()) or each.upper() for each in set(currencies) if each}
        units = [own if own not in ("", "$") else named.get(its, own) for own, its in zip(units, currencies)]  # noqa: B905
    found = list(dict.fromkeys(unit for unit, row in zip(units, rows, strict=True) if isinstance(row.cells[at], float)))
    if len(stated := [unit for unit in found if unit]) < 2 and not (currencies and stated and "" in found):
        scale = f" {default}" * (currency_in(default) == default != "" and not re.fullmatch(CURRENCY, default))
        return [unit + scale * (unit not in ("%", header)) for unit in stated] or [
            currency_in(default) * (not _NOT_MONEY.search(name))
        ], "[]"
    codes = {unit: code for code, unit in enumerate(found)}
    return [unit or "no stated currency" for unit in found], json.dumps([codes.get(unit) for unit in units])


def _is_running(name: str, at: int, table: list[Sequence[Any]]) -> bool:
    """Whether it moves by what the other columns pay in and out, or is called a balance and has only dates beside."""
    figures = [[cell if isinstance(cell, float) else 0.0 for cell in cells[:_SAMPLE]] for cells in table]
    others = [each for each in figures[:at] + figures[at + 1 :] if any(each)][:12]
    moves = others + [[a - b for a, b in zip(*pair, strict=True)] for pair in combinations(others, 2)]
    labels = [cells[:_SAMPLE] for cells in table if any(isinstance(cell, str) for cell in cells[:_SAMPLE])]
    own, is_named = figures[at], bool(_BALANCE.search(name))
    for accounts in ([""] * len(own), *labels[: 5 * is_named]):  # several accounts may run in one column
        order = sorted(range(len(own)), key=lambda row: str(accounts[row]))
        steps = {
            (a, b): abs(own[b] - own[a]) for a, b in pairwise(order) if accounts[a] == accounts[b] and own[a] != own[b]
        }
        for move, newest in product(moves, (0, 1)) if len(set(steps.values())) > (0 if is_named else 2) else ():
            if sum(abs(step - abs(move[rows[newest]])) < 0.006 for rows, step in steps.items()) * 2 > len(steps):
                return True
    varying = [cells for cells in labels if len(set(cells)) > 1]
    return is_named and bool(varying) and all(_MOMENT.fullmatch(str(cells[0])) for cells in varying)


def _distinct(columns: list[Column]) -> Iterator[Column]:
    """SQL ignores case, so a second "cost" is "cost (2)"."""
    seen: Counter[str] = Counter()
    for column in columns:
        seen[key := column.name.lower()] += 1
        yield column._replace(name=f"{column.name} ({seen[key]})") if seen[key] > 1 else column


def _named(what: str, rows: list[Row]) -> list[str]:
    more = f" and {len(rows) - 3:,} more" if len(rows) > 3 else ""
    return [f"{what} {', '.join(row.address for row in rows[:3])}{more}"] if rows else []
