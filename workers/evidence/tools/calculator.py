"""Arithmetic, graded by where its inputs come from."""

import ast
import math
import operator
import re

from simpleeval import InvalidExpression, SimpleEval

from workers.evidence.index import EQUALS
from workers.evidence.library import Library
from workers.evidence.numbers import Figure, Value, show
from workers.evidence.tools.result import ToolError, ToolResult, finding, present

MAX_LENGTH = 300
MAX_RESULT = 1e18
CONSTANTS = {*range(13), 24, 30, 52, 60, 100, 365, 1_000, 1_000_000}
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
SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**", **dict.fromkeys("$€£¥")})
NUMBER = re.compile(r"[\d.]+(?:e[-+]?\d+)?")


def calculate(library: Library, expression: str) -> ToolResult:
    if len(expression) > MAX_LENGTH:
        raise ToolError(f"Too long: at most {MAX_LENGTH} characters. Work in steps.")
    plain = re.sub(r"(?<![\d.])[1-9]\d{0,2}(?:,\d{3})+(?!\d)", lambda match: match[0].replace(",", ""), expression)
    plain = re.sub(r"([\d.]+) ?%(?! ?[\d(])", r"\1e-2", plain.translate(SIGNS))
    tree, result = _evaluate(" ".join(plain.split()))
    written = ast.unparse(tree)
    inputs = [float(number) for number in NUMBER.findall(written)]
    sum_ = NUMBER.sub(lambda match: show(float(match[0])), written).replace("**", "^").replace("*", "×")
    text = sum_ + EQUALS + show(result) + _as_percentage(written, inputs, result)

    # Over 100, a small number is a rate, and needs a source like any other.
    constants = {1, 100} if re.search(r"/ 100(?![\d.])", written) else CONSTANTS
    known = {number: _known(library, number, rate=number not in constants) for number in inputs}
    unknown = [show(number) for number, figures in known.items() if not figures and number not in constants]
    if unknown:
        return present([finding("calc", text, "estimate")], f"An estimate: no source has {', '.join(unknown)}.")
    # Constants alone can be multiplied up to any figure.
    if not any(number not in CONSTANTS or any(each.is_amount for each in known[number]) for number in known):
        return present([finding("calc", text, "estimate")], "An estimate: no input comes from a source.")
    return present([finding("calc", text, "calculated")])


def _evaluate(expression: str) -> tuple[ast.expr, float]:
    if not re.fullmatch(r"[0-9.e+\-*/() ]+", expression) or "..." in expression:
        raise ToolError(HOW)
    try:
        tree = ast.parse(expression, mode="eval").body
        result = float(SimpleEval(operators=OPERATORS, functions={}, names={}).eval(expression, tree))
    except ZeroDivisionError:
        raise ToolError("Division by zero.") from None
    except OverflowError:
        result = math.inf
    except (InvalidExpression, SyntaxError, ValueError, TypeError, RecursionError):
        raise ToolError(HOW) from None
    if not abs(result) < MAX_RESULT:
        raise ToolError("The result is too large. Check the powers.")
    return tree, result


def _as_percentage(written: str, inputs: list[float], result: float) -> str:
    if "/" in written and re.search(r"\* 100$|^100 \*", written):
        return f" ({show(result)}%)"
    is_ratio = "/" in written or any(not number.is_integer() for number in inputs)
    return f" ({show(result * 100)}%)" if is_ratio and abs(result) < 10 else ""


def _known(library: Library, number: float, *, rate: bool) -> list[Figure]:
    """The known figures behind an input. A rate of 3.5% may be entered as 3.5, 0.035, 1.035 or 0.965."""
    step = 10.0 ** -len(show(number).partition(".")[2])
    readings = [Figure(0, 0, (Value(number, step),))]
    if rate:
        rates = [Value(number, step), Value(number * 100, min(step * 100, 1))]
        rates += [Value(abs(number - 1) * 100, min(step * 100, 1))] if number < 2 else []
        readings.append(Figure(0, 0, tuple(rates), percent=True))
    return [known for reading in readings for known in library.grounds(reading)]
