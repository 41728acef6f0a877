"""Cells and rows, as every reader of tables hands them over."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from roundtable.evidence.readers.units import unit_of
from roundtable.evidence.readers.values import CURRENCY, SIMPLE, readings, sign_of

UNSURE = "unsure"

_PLACEHOLDERS = {"no value", "", "n/a", "n.a.", "null", "nan", "tbc", "tbd"}
_PLACEHOLDERS |= {"#n/a", "#div/0!", "#ref!", "#value!", "#name", "#num!", "#null!", "#spill!", "#calc!", "#error!"}
# Plain words, which cannot be an amount, a date or one of the above.
_WORDS = re.compile(rf"(?!{CURRENCY}|\w+ \d|(?i:no value|null|nan|tb[cd]))[A-Za-z][\w-]*+(?: [\w-]++)*+")


class Cell(NamedTuple):
    text: str  # as shown to a person
    value: str | float | None  # its number, or else its text, unless that only stands for a blank
    unit: str = ""
    way: str = ""  # the one decimal mark or order of day and month that fits it, or UNSURE if two give two values
    span: int = 1  # columns it is merged across
    note: str = ""
    struck: bool = False

    @property
    def is_figure(self) -> bool:
        return isinstance(self.value, float) or sign_of(self.text) is not None


NO_VALUE = Cell("no value", None)

Entry = str | float | Cell  # a text or a plain number becomes a cell only when asked for, so that millions fit


class Line(NamedTuple):
    """A row that is not blank, and what sets a total or a parent apart from the rows that it adds up."""

    number: int
    entries: dict[int, Entry]  # by column number
    depth: int = 0  # outline level and indent
    bold: bool = False
    formula: bool = False  # its figures are worked out from other rows

    @property
    def cells(self) -> dict[int, Cell]:
        return {column: cell_of(self.entries[column]) for column in sorted(self.entries)}

    @property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells.values()]

    @property
    def figures(self) -> list[int]:
        """The columns that hold one."""
        return [column for column, cell in self.cells.items() if cell.is_figure]


class Column(NamedTuple):
    """The fields of a column's cells. One that no cell has may be empty."""

    texts: Sequence[str]  # each with its remarks
    values: Sequence[str | float | None]
    units: Sequence[str] = ()
    ways: Sequence[str] = ()
    notes: Sequence[str] = ()
    struck: Sequence[bool] = ()


def column_of(entries: list[Any]) -> Column:
    """Most of a long table is plain numbers and plain words, of which no cells need be made."""
    if set(map(type, distinct := set(entries))) == {str}:
        if all(map(SIMPLE.fullmatch, distinct)):
            return Column(entries, list(map(float, entries)))
        if all(map(_WORDS.fullmatch, distinct)):
            return Column(entries, entries)
    texts, values, units, ways, _, notes, struck = zip(*map(cell_of, entries), strict=True)
    if not any(notes) and not any(struck):
        return Column(texts, values, units if any(units) else (), ways)
    remarks = zip(texts, struck, notes, strict=True)
    remarked = [text + " (struck out)" * is_struck + (note and f" (note: {note})") for text, is_struck, note in remarks]
    return Column(remarked, values, units, ways, notes, struck)


@lru_cache(maxsize=4096)
def cell_of(entry: Entry) -> Cell:
    if isinstance(entry, str):
        return written(entry)
    return entry if isinstance(entry, Cell) else Cell(f"{entry:.15g}", entry)


def written(text: str) -> Cell:
    """On one line, and with its value if it is a number that has one meaning. Exports write ="007" to keep zeros."""
    if SIMPLE.fullmatch(text):
        return Cell(text, float(text), "", "." * ("." in text))
    if not text.isalnum():
        text = " ".join(text.split()).replace("|", "¦")  # a bar would pass for the start of another cell
        text = text[2:-1] if text[:2] == '="' and text[-1] == '"' and len(text) > 3 else text
    if not (found := readings(text)):
        return Cell(text, None if text.lower().strip("-–—?") in _PLACEHOLDERS else text)
    if len({value for _, value in found.values()}) > 1:
        return Cell(text, text, "", UNSURE)
    way, *others = found
    return with_unit(*found[way], "" if others else way)


def with_unit(text: str, value: str | float, way: str = "") -> Cell:
    return Cell(text, value, unit_of(text) if isinstance(value, float) else "", way)


def line_of(number: int, texts: Iterable[str], depth: int = 0) -> Line:
    return Line(number, {at: text for at, text in enumerate(texts, 1) if text.strip()}, depth)


def used_columns(lines: list[Line]) -> list[int]:
    return sorted(set[int]().union(*map(attrgetter("entries"), lines)))


@cache
def letters(column: int) -> str:
    return letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column else ""
