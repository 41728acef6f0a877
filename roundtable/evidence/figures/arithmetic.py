"""Sums as models write them."""

import ast
import math
import operator
import re
from dataclasses import dataclass

from simpleeval import InvalidExpression, SimpleEval

from roundtable.evidence.figures import numbers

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
    {**dict.fromkeys("×x·＊", "*"), **dict.fromkeys("−–", "-"), **dict.fromkeys("$€£¥"), "÷": "/", "＋": "+", "^": "**"}
)
NUMBER = re.compile(r"[\d.]+(?:e[-+]?\d+)?")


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
        spans = re.findall(r"(?<![\d.])(\d{1,2}(?= / (?:12|52)\b)|\d{1,3}(?= / 365\b))", self.written)  # 28 months
        return (number in CONSTANTS or in_quarters or number in map(float, spans)) and number not in map(float, rates)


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


def read(working: str) -> Sum | None:
    """The sum in a working, which may go on to give its result."""
    try:
        return evaluate(re.split("[=≈＝]", working)[0])
    except BadSum:
        return None
