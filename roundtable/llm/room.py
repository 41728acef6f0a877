"""How many output tokens a call may use.

A call that breaks off is charged all of its room, and one that needs more is made again. So room is about twice the
longest answer expected, and something for thinking.
"""

from dataclasses import replace

from roundtable.config.schema import Effort
from roundtable.llm.port import Request, Shape

# At the lowest effort. The moderator's notes are the options, or the questions for the team.
BALLOT, TRIAGE, NOTES, FOLD, BRIEF, PAGE = 900, 1_000, 1_500, 2_000, 4_000, 6_000
MORE_THINKING = {"low": 0, "medium": 1_000, "high": 4_000, "xhigh": 8_000, "max": 12_000}


def turn(words: int) -> int:
    """Most of it is for the sums and citations that come with the words."""
    return 1_140 + 4 * words


def verdicts(figures: int) -> int:
    return TRIAGE + 60 * figures


def as_configured(request: Request[Shape], effort: Effort) -> Request[Shape]:
    return at_effort(request, {"brief": effort.brief or effort.turn, "triage": "low"}.get(request.purpose, effort.turn))


def at_effort(request: Request[Shape], effort: str) -> Request[Shape]:
    more = MORE_THINKING[effort] - MORE_THINKING[request.effort]
    return replace(request, effort=effort, max_tokens=request.max_tokens + more)
