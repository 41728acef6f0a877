"""Sums as models write them."""

import ast
import math
import operator
import re
from dataclasses import dataclass, replace
from functools import partial

from simpleeval import InvalidExpression, SimpleEval

from roundtable.evidence.figures import notation, numbers
from roundtable.evidence.figures.numbers import Figure, Value

EQUALS = " = "  # parts a calculation from its result
MAX_LENGTH = 300
MAX_RESULT = 1e18
# Small counts, and what the calendar, the clock and the decimal system supply.
CONSTANTS = frozenset({*range(13), 18, 24, 26, 30, 36, 48, 52, 60, 100, 360, 365, 1_000, 1_000_000})
HOW = "Use plain numbers with + - * / ** and brackets, such as 140 * (90 - 50) * 12."

OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,  # in floats, so a huge power overflows at once
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
SIGNS = str.maketrans(
    {**dict.fromkeys("×·＊", "*"), **dict.fromkeys("−–", "-"), **dict.fromkeys("$€£¥"), "÷": "/", "＋": "+", "^": "**"}
)
NUMBER = re.compile(r"[\d.]+(?:e[-+]?\d+)?")
TERM = re.compile(r"[^-+*/()]+")
PER_UNIT = re.compile(r"/ ?[^\W\d]+(?![^-+*/()]*\d)")


class BadSum(ValueError):
    """The message says how to fix it."""


@dataclass(frozen=True, slots=True)
class Sum:
    written: str  # as Python would write it
    result: float

    @property
    def inputs(self) -> list[float]:
        return list(dict.fromkeys(float(number) for number in NUMBER.findall(self.written)))

    @property
    def shown(self) -> str:
        shown = NUMBER.sub(lambda match: numbers.show(float(match[0])), self.written)
        return shown.replace("**", "^").replace("*", "×")

    def is_constant(self, number: float) -> bool:
        """Over 100, a small number is a rate, and needs a source like any other."""
        rates = re.findall(r"([\d.]+) / 100(?![\d.])", self.written)
        in_quarters = 2 < number < 12 and (number * 4).is_integer()  # such as 2.5 years
        return (number in CONSTANTS or in_quarters) and number not in map(float, rates)


def evaluate(expression: str) -> Sum:
    """A sum in plain numbers, which may have thousands commas, currency signs and percent signs."""
    if len(expression) > MAX_LENGTH:
        raise BadSum(f"Too long: at most {MAX_LENGTH} characters. Work in steps.")
    plain = re.sub(r"(?<![\d.])[1-9]\d{0,2}(?:,\d{3})+(?!\d)", lambda match: match[0].replace(",", ""), expression)
    plain = " ".join(re.sub(r"([\d.]+) ?%(?! ?[\d(])", r"\1e-2", plain.translate(SIGNS)).split())
    if not re.fullmatch(r"[0-9.e+\-*/() ]+", plain) or "..." in plain:
        raise BadSum(HOW)
    try:
        tree = ast.parse(plain, mode="eval").body
        result = float(SimpleEval(operators=OPERATORS, functions={}, names={}).eval(plain, tree))
    except ZeroDivisionError:
        raise BadSum("Division by zero.") from None
    except OverflowError:
        result = math.inf
    except (InvalidExpression, SyntaxError, ValueError, TypeError, RecursionError):
        raise BadSum(HOW) from None
    if not abs(result) < MAX_RESULT:
        raise BadSum("The result is too large. Check the powers.")
    return Sum(ast.unparse(tree), result)


def readings(working: str) -> list[Sum]:
    """What a working may mean: as a plain sum, and as prose writes one, such as "3 seats x 4.200 € = 12.600 €"."""
    left = re.split("[=≈＝]", working[: MAX_LENGTH * 2].translate(notation.PLAIN))[0]
    prose = PER_UNIT.sub("", re.sub(r"(?<![^\W\d])x(?![^\W\d])", "*", left).translate(SIGNS))
    found = []
    for expression in (left, *(TERM.sub(partial(_plain, reading=reading), prose) for reading in (0, -1))):
        try:
            found.append(evaluate(expression))
        except BadSum:
            continue
    return list(dict.fromkeys(found))


def comes_to(working: str, figure: Figure) -> bool:
    """Whether the arithmetic is right, be the result a fraction for a percentage, or in thousands or millions."""
    results = (abs(each.result) * scale for each in readings(working) for scale in (1, 100, 1e3, 1e6))
    return figure.rounds(replace(figure, values=tuple(Value(result, 0) for result in results)))


def _plain(term: re.Match[str], reading: int) -> str:
    """The number in a term, without its unit. 1,035 has two readings. The sign keeps 2000 from being a year."""
    if not re.search(r"\d", term[0]):
        return ""
    figures = numbers.scan(re.sub(r"^\D*", "$", term[0]))
    if len(figures) != 1:
        return term[0]
    return repr(figures[0].values[reading].number / (100 if figures[0].percent else 1)).removesuffix(".0")
