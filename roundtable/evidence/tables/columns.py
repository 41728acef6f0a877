"""A stored table as typed columns, without the rows that must not count."""

import re
import zlib
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import combinations, pairwise, product
from typing import Any, NamedTuple
from unicodedata import normalize

from pydantic_core import to_json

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
_CODE = re.compile(r"0\d+|\d{16,}|[A-Z]+-?\d+")
_SORTS = re.compile(r"\d{4}\D|\D*$")
_SAMPLE = 500


class Column(NamedTuple):
    name: str
    type: str  # in SQL
    cells: str  # squeezed
    units: Sequence[str] = ("",)  # the currencies that its cells are in, or "%"
    coded: str = ""  # which of those each cell is in, squeezed, if there are several
    remarks: Sequence[str] = ()
    running: str = ""  # if it is a running balance, where it starts and ends
    is_sortable: bool = True
    is_gappy: bool = False  # it may give each label only once, for the rows beneath too


class Typed(Frozen):
    columns: list[Column]
    positions: str  # of its rows in the stored table, squeezed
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
    columns, two_ways = _columns(table, body, kept)
    doubts = found.doubts + two_ways
    numbers = re.findall(r"(?m)(\d+)(?: part \d+)?$", "\n".join([row.address for row in body]))
    columns.append(Column("row", "INTEGER", _squeezed(numbers)))
    if sections:
        is_sortable = _sort_as_they_read(sections.values())
        columns.append(Column("section", "VARCHAR", _squeezed([*map(sections.get, kept)]), is_sortable=is_sortable))
    remarks = _named("left out as totals:", [rows[at] for at in sorted(found.left_out)])
    remarks += _named("struck out:", [row for row in rows if row.struck])
    remarks += _named("rows may be missing, by", [rows[each.at] for each in doubts if "less" in each.why])
    parents = {node.label.lower() for node in found.totals if node.label and node.name == node.label}
    return Typed(
        columns=[*_distinct(columns)], positions=_squeezed(kept), doubts=doubts, remarks=remarks, parents=parents
    )


def _columns(table: Table, body: list[Row], positions: list[int]) -> tuple[list[Column], list[Doubt]]:
    """The table's own columns, from the rows that count, and a doubt for each figure that can be read two ways."""
    cells: list[Sequence[Any]] = [*zip(*(row.cells for row in body), strict=True)] or [()] * len(table.columns)
    named = (each for name, each in zip(table.columns, cells, strict=True) if _names_currencies(name, each))
    currencies = next(named, ())
    has_units, noted = any(row.units for row in body), [row for row in body if row.noted]
    columns, doubts = list[Column](), list[Doubt]()
    for at, header in enumerate(table.columns):
        name, values = re.sub(f"{NOTE_MARK}(?= |$)", "", header) or header, cells[at]
        texts = Counter([cell for cell in values if type(cell) is str])
        if unsure := {text: number for text in filter(_TWO_WAYS.search, texts) if (number := number_in(text))}:
            places = (place for place, cell in zip(positions, values, strict=True) if cell in unsure)
            doubts += (Doubt(n, "has a figure that can be read two ways", [(n, n)], at, False) for n in places)
            values = [unsure.get(cell, cell) for cell in values]
            texts = Counter({text: count for text, count in texts.items() if text not in unsure})
        kind, values = _typed(name, values, texts)
        remarks = _named("notes at", [row for row in noted if at in row.noted])
        if None in values:
            worded = {text for text in texts if kind == "DOUBLE" and re.search(r"\d", text)}  # such as "500 + VAT"
            gaps = [row for row, value in zip(body, values, strict=True) if value is None]
            remarks += _named(f"no {name} at", [row for row in gaps if row.cells[at] not in worded])
            remarks += _named(f"{name} is in words, and not counted, at", [r for r in gaps if r.cells[at] in worded])
        column = Column(name, kind, _squeezed(values), remarks=remarks)
        own = [row.units[at] if row.units else "" for row in body] if has_units else [""] * len(body)
        if kind == "DOUBLE" or any(own):
            units, coded = _units(name, cells[at], own, currencies, table.unit)
            column = column._replace(units=units, coded=coded, running=_running(name, at, cells, body))
        if kind == "VARCHAR":
            is_text = texts.total() + values.count(None) == len(body)
            column = column._replace(is_sortable=is_text and _sort_as_they_read(texts))
        columns.append(column._replace(is_gappy=at == 0 and kind != "DOUBLE" and _is_gappy(cells[0])))
    return columns, doubts


def _is_gappy(cells: Sequence[Any]) -> bool:
    if None not in cells[1:] or not cells[0]:
        return False
    labels = [cell for cell in cells if cell]
    return len(set(labels)) == len(labels) <= len(cells) * 2 / 3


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


def _typed(name: str, cells: Sequence[Any], texts: Counter[str]) -> tuple[str, Sequence[Any]]:
    """The type that most of a column's cells have, and its values. Digits with a zero in front make it one of codes."""
    filled = len(cells) - cells.count(None)
    if re.search(r"(?i)\bdat(?:e|um)$", name) and not texts and all(25_000 < day < 60_000 for day in cells if day):
        return "DATE", [str(date(1899, 12, 30) + timedelta(day)) if day else None for day in cells]  # a spreadsheet's
    if texts.total() * 2 <= filled > 0 and not any(map(_CODE.fullmatch, texts)):
        return "DOUBLE", [None if cell in texts else cell for cell in cells] if texts else cells
    moments = {text: moment for text in texts if (match := _MOMENT.fullmatch(text)) and (moment := _moment(match))}
    dated, timed = (any(mark in each for each in moments.values()) for mark in "-:")
    if moments and sum(texts[text] for text in moments) >= (filled / 2 if dated else filled):
        return "TIMESTAMP" if dated and timed else "DATE" if dated else "TIME", [*map(moments.get, cells)]
    if (usual := _usual_spellings(texts)) or texts.total() < filled:
        cells = [f"{cell:.15g}" if isinstance(cell, float) else usual.get(cell, cell) for cell in cells]
    return "VARCHAR", cells


def _usual_spellings(texts: Counter[str]) -> dict[str, str]:
    """Labels that differ only in the width of their letters, or by a closing full stop, are one label."""
    plain = {text: normalize("NFKC", text).rstrip(".") for text in texts if not text.isascii() or text.endswith(".")}
    plain |= {text: text for text in plain.values() if text in texts}
    commonest = {plain[text]: text for text in sorted(plain, key=lambda text: (texts[text], text == plain[text]))}
    return {text: commonest[plain[text]] for text in plain}


def _squeezed(values: Sequence[Any]) -> str:
    """Compressed JSON, since a worker keeps it and sends it with each query."""
    return b64encode(zlib.compress(to_json(values), 1)).decode()


def as_json(squeezed: str) -> str:
    return zlib.decompress(b64decode(squeezed)).decode() if squeezed else "[]"


def _moment(match: re.Match[str]) -> str:
    """As SQL takes it, or nothing if there is no such day or time."""
    day, hour, rest, half = match.groups("")
    hour = str(int(hour) % 12 + 12 * (half.lower() == "pm")) if half else hour
    try:
        datetime.fromisoformat(f"{day or date.min} {hour:0>2}{rest}")
    except ValueError:
        return ""
    return f"{day} {hour}{rest}".strip()


def _units(
    name: str, cells: Sequence[Any], written: list[str], currencies: Sequence[Any], default: str
) -> tuple[list[str], str]:
    """A cell is in its own currency, or else its header's, its row's, its column's only one, or its table's unit."""
    header = currency_in(name)
    units = [own or header for own in written]
    if currencies and not _NOT_MONEY.search(name):
        named = {each: currency_in(each.upper()) or each.upper() for each in set(currencies) if each}
        units = [own if own not in ("", "$") else named.get(its, own) for own, its in zip(units, currencies)]  # noqa: B905
    found = list(dict.fromkeys([unit for unit, cell in zip(units, cells, strict=True) if type(cell) is float]))
    if len(stated := [unit for unit in found if unit]) < 2 and not (currencies and stated and "" in found):
        scale = f" {default}" * (currency_in(default) == default != "" and not re.fullmatch(CURRENCY, default))
        return [unit + scale * (unit not in ("%", header)) for unit in stated] or [
            currency_in(default) * (not _NOT_MONEY.search(name))
        ], ""
    codes = {unit: code for code, unit in enumerate(found)}
    return [unit or "no stated currency" for unit in found], _squeezed([*map(codes.get, units)])


def _running(name: str, at: int, table: list[Sequence[Any]], body: list[Row]) -> str:
    """Where a running balance starts and ends, or nothing if the column is not one."""
    if not _is_running(name, at, table) or len({cell for cell in table[at] if type(cell) is float}) < 2:
        return ""
    ends = [(row.cells[at], row.address) for row in body if isinstance(row.cells[at], float)]
    first, last = (f"{value:,.15g} at [{address}]" for value, address in ends[:1] + ends[-1:])
    return f"It goes from {first} to {last}."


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


def _sort_as_they_read(texts: Collection[str]) -> bool:
    """Words do, and what starts with a year, and codes that differ only in their digits, such as F09 and F10."""
    if all(map(_SORTS.match, texts)):
        return True
    return all(map(_CODE.fullmatch, texts)) and len({(text.rstrip("0123456789"), len(text)) for text in texts}) == 1
