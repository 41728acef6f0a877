"""The tools of MCP servers, as a model sees them."""

import hashlib
import json
import math
import re
from collections.abc import Callable, Mapping

from roundtable.evidence.figures import numbers, prose, sources
from roundtable.evidence.figures.numbers import Figure
from roundtable.evidence.library import Library
from roundtable.evidence.tools.result import MAX_CHARACTERS, ToolResult, excerpt, finding, present

MAX_NAME = 64

Secret = Callable[[str], str | None]  # the value of a variable that the config names


def wire_name(name: str) -> str:
    """A name that the Messages API accepts for "server.tool", and that no other tool has."""
    legal = name.replace(".", "__", 1)
    if re.fullmatch(rf"[\w-]{{1,{MAX_NAME}}}", legal, re.ASCII) and "__" not in name and "_." not in name:
        return legal
    digest = hashlib.sha256(name.encode()).hexdigest()[:8]
    return f"{re.sub('[^A-Za-z0-9_-]', '_', legal)[: MAX_NAME - 9]}_{digest}"


def report(library: Library, server: str, arguments: Mapping[str, object], answer: str) -> ToolResult:
    """A server's answer as a passage, with each figure that only echoes the model's own marked as an estimate."""
    if not answer.strip():
        return ToolResult("The tool returned no text.")
    text = excerpt(answer, 0, MAX_CHARACTERS - 500)
    asked = json.dumps(arguments, ensure_ascii=False).replace("\\n", " ")
    given = {value.number for figure in numbers.scan(asked) for value in figure.values}
    given |= {float(digits) for digits in re.findall(r"\d+(?:\.\d+)?", asked) if not numbers.scan(digits)}
    echoes = [each for each in numbers.scan(text) if _echoes(each, given) and not _is_stated(library, each)]
    note = "Cut: ask for less to see the rest." if len(answer) > MAX_CHARACTERS - 500 else ""
    return present([finding(server, prose.as_estimates(text, echoes), "sourced")], note)


def _is_stated(library: Library, figure: Figure) -> bool:
    return any(figure.equals(its) for _, its in sources.stating(library, figure.values[0].number))


def _echoes(figure: Figure, given: set[float]) -> bool:
    shown = [value.number / scale for value in figure.values for scale in ((1, 100) if figure.percent else (1,))]
    return any(math.isclose(number, each, rel_tol=1e-6) for number in shown for each in given)
