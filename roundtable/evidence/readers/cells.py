"""Cells and rows, as every reader of tables hands them over."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

_BLANK = "no value"
_PLACEHOLDER = re.compile(rf"[-–—?]+|n/a|n\.a\.|null|nan|tb[cd]|#[A-Z/0]+[!?]?|{_BLANK}", re.IGNORECASE)


class Cell(NamedTuple):
    text: str  # as shown to a person
    value: str | float | None  # its number, or else its text, unless that only stands for a blank
    span: int = 1  # columns it is merged across
    note: str = ""
    struck: bool = False


class Look(NamedTuple):
    """What sets a total or a parent apart from the rows that it adds up."""

    depth: int = 0  # outline level and indent
    bold: bool = False
    formula: bool = False  # its figures are worked out from other rows


NO_VALUE = Cell(_BLANK, None)
PLAIN = Look()


class Line:
    """A row that is not blank: its number, and its filled cells by column number.

    The cells are held as one string and one tuple, so that two million of them fit in memory.
    """

    __slots__ = ("_joined", "columns", "figures", "look", "number", "special")

    def __init__(self, number: int, cells: Mapping[int, Cell], look: Look = PLAIN) -> None:
        self.number, self.look = number, look
        self.columns = _shared(tuple(cells))
        self.special = {at: cell for at, cell in cells.items() if cell.span > 1 or cell.note or cell.struck} or None
        self.rewrite(
            [cell.text for cell in cells.values()],
            [cell.value if isinstance(cell.value, float) else None for cell in cells.values()],
        )

    def rewrite(self, texts: list[str], figures: list[float | None]) -> None:
        self._joined = "|".join(texts)
        if self._joined.count("|") >= len(texts):  # a bar would pass for the start of another cell
            self._joined = "|".join(text.replace("|", "¦") for text in texts)
        self.figures = tuple(figures)

    @property
    def texts(self) -> list[str]:
        return self._joined.split("|") if self.columns else []

    @property
    def values(self) -> list[str | float | None]:
        return [_value(text) if each is None else each for text, each in zip(self.texts, self.figures, strict=True)]

    @property
    def cells(self) -> dict[int, Cell]:
        """A copy: changing it does not change the line."""
        cells = dict(zip(self.columns, map(Cell, self.texts, self.values), strict=True))
        for at, cell in (self.special or {}).items():
            cells[at] = cell._replace(text=cells[at].text, value=cells[at].value)
        return cells

    def with_cell(self, column: int, cell: Cell) -> "Line":
        return Line(self.number, dict(sorted((self.cells | {column: cell}).items())), self.look)


def line_of(number: int, texts: Iterable[str], look: Look = PLAIN) -> Line:
    return Line(number, {at: written(text) for at, text in enumerate(texts, 1) if text and not text.isspace()}, look)


def written(text: str) -> Cell:
    """A cell of text, on one line."""
    text = " ".join(text.split()).replace("|", "¦")
    if text.startswith('="') and text.endswith('"') and len(text) > 3:  # how exports keep leading zeros
        text = text[2:-1]
    return Cell(text, _value(text))


@cache
def letters(column: int) -> str:
    return letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column else ""


def _value(text: str) -> str | None:
    return None if _PLACEHOLDER.fullmatch(text) else text


@lru_cache(maxsize=1024)
def _shared(columns: tuple[int, ...]) -> tuple[int, ...]:
    return columns
