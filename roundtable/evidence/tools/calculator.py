"""Arithmetic, graded by where its inputs come from."""

from roundtable.evidence.figures import arithmetic, sources
from roundtable.evidence.figures.numbers import show
from roundtable.evidence.library import Library
from roundtable.evidence.tools.result import ToolError, ToolResult, finding, present


def calculate(library: Library, expression: str) -> ToolResult:
    """The result is a bare number: only the model knows whether 3.36 is a rate or a count of years."""
    try:
        sum_ = arithmetic.evaluate(expression)
    except arithmetic.BadSum as problem:
        raise ToolError(str(problem)) from None
    text = sum_.shown + arithmetic.EQUALS + show(sum_.result)
    known = {number: [figure for _, figure in sources.stating(library, number)] for number in sum_.inputs}
    unknown = [show(number) for number, figures in known.items() if not figures and not sum_.is_constant(number)]
    if unknown:
        return present([finding("calc", text, "estimate")], f"An estimate: no source has {', '.join(unknown)}.")
    # Constants alone can be multiplied up to any figure.
    amounts = [each for figures in known.values() for each in figures if each.is_amount and not each.percent]
    if not amounts and all(map(sum_.is_constant, known)):
        return present([finding("calc", text, "estimate")], "An estimate: no input comes from a source.")
    return present([finding("calc", text, "calculated")])
