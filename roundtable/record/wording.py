"""The sentences for what the rules know only by kind. Slack, the prompts and the record all use these."""

from collections.abc import Iterable

from roundtable.debate.brakes import STALLED_MINUTES
from roundtable.debate.brief import Brief, Caveat
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Reading

CAVEATS = {
    "money": "Cut short: the budget ran out.",
    "time": "Cut short: the time limit ran out.",
    "wrapped_up": "Wrapped up early: the votes are the last ones stated.",
    "decided_early": "People decided before the panel had finished.",
    "missing": "{about} is missing: it never gave an answer.",
    "no_ballot": "{about} cast no vote, and is not in the count.",
    "failed_turns": "{about} failed to answer {count} of {of} times.",
    "untested": "The agreement is untested: nobody argued against it.",
    "no_vote": "No counted vote: this is a summary, not a recommendation.",
    "unread": "Not read: {about}.",
    "partly_read": "Read only in part: {about}.",
    "stored": "{about}",
}
CAUSES = {
    "": "",
    "stalled": f"Nothing moved for {STALLED_MINUTES} minutes.",
    "too_slow": "Nobody had spoken within the limit of {minutes:g} minutes.",
    "nobody_opened": "No persona could answer.",
}
TURNED_OUT = {"well": "It went well", "mixed": "Mixed", "badly": "It went badly"}
EXPIRED = "its text was erased after retention_days"


def caveats(found: Iterable[Caveat]) -> list[str]:
    return [CAVEATS[caveat.kind].format(**dict(caveat)) for caveat in found]


def assumptions(brief: Brief) -> list[str]:
    return [*(f"Nobody answered: {question}" for question in brief.unanswered), *brief.summary.assumptions]


def reason(debate: Debate) -> str:
    """Why it failed or was stopped, unless a person in the thread simply said so."""
    brake = debate.brake
    return f"{CAUSES[brake.cause].format(minutes=debate.setup.max_minutes)} {brake.reason}".strip() if brake else ""


def problems(reading: Reading) -> list[str]:
    return [EXPIRED] if reading.expired else list(reading.problems)
