"""Cells and rows, as every reader of tables hands them over."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

_BLANK = "no value"
_PLACEHOLDERS = {_BLANK, "", "n/a", "n.a.", "null", "nan", "tbc", "tbd"}
_PLACEHOLDERS |= {"#n/a", "#div/0!", "#ref!", "#value!", "#name", "#num!", "#null!", "#spill!", "#calc!", "#error!"}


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

    def rewrite(self, texts: Sequence[str], figures: Sequence[float | None]) -> None:
        self._joined = "|".join(texts)
        if self._joined.count("|") >= len(texts) > 0:  # a bar would pass for the start of another cell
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
    """A row of text alone, made without a `Cell` for each."""
    line, filled = Line.__new__(Line), {at: text for at, text in enumerate(map(_tidy, texts), 1) if text}
    line.number, line.look, line.special, line.columns = number, look, None, _shared(tuple(filled))
    line.rewrite(list(filled.values()), [None] * len(filled))
    return line


def written(text: str) -> Cell:
    return Cell(text := _tidy(text), _value(text))


def _tidy(text: str) -> str:
    """On one line. Exports keep leading zeros by writing ="007"."""
    if text.isalnum():
        return text
    text = " ".join(text.split()).replace("|", "¦")
    return text[2:-1] if text[:2] == '="' and text[-1] == '"' and len(text) > 3 else text


@cache
def letters(column: int) -> str:
    return letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column else ""


@lru_cache(maxsize=4096)
def _value(text: str) -> str | None:
    return None if text.lower().strip("-–—?") in _PLACEHOLDERS else text


@lru_cache(maxsize=1024)
def _shared(columns: tuple[int, ...]) -> tuple[int, ...]:
    return columns
