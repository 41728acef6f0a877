"""The sentences for what the rules know only by kind. Slack, the prompts and the record all use these."""

import unicodedata
from collections.abc import Iterable
from typing import assert_never

from roundtable.debate.brakes import STALLED_MINUTES
from roundtable.debate.brief import Brief, Caveat
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Reading
from roundtable.record.language import Language
from roundtable.text import one_line

TITLE_CHARS = 70
ENGLISH = Language()
CAUSES = {
    "": "",
    "stalled": f"Nothing moved for {STALLED_MINUTES} minutes.",
    "too_slow": "Nobody had spoken within the limit of {minutes:g} minutes.",
    "answered": "It was no decision, so it got one answer.",
    "nobody_opened": "No persona could answer.",
}
EXPIRED = "its text was erased after retention_days"


def title(debate: Debate) -> str:
    """The start of the question stands in until framing has given one."""
    return debate.title or one_line(debate.setup.question, TITLE_CHARS)


def file_name(title: str, extension: str) -> str:
    """A title's words, in any script, with nothing that a file system minds."""
    letters = (each if unicodedata.category(each)[0] in "LMN" else " " for each in title.lower())
    return "-".join(["decision", *"".join(letters).split()]) + f".{extension}"


def turned_out(_: Language) -> dict[str, str]:
    return {"well": _("It went well"), "mixed": _("Mixed"), "badly": _("It went badly")}


TURNED_OUT = turned_out(ENGLISH)


def caveats(found: Iterable[Caveat], _: Language = ENGLISH) -> list[str]:
    return [_caveat(caveat, _) for caveat in found]


def assumptions(brief: Brief, _: Language = ENGLISH) -> list[str]:
    silences = [_("Nobody answered: {question}", question=question) for question in brief.unanswered]
    return [*silences, *brief.summary.assumptions]


def reason(debate: Debate) -> str:
    """Why it failed or was stopped, unless a person in the thread simply said so."""
    brake = debate.run.brake
    return f"{CAUSES[brake.cause].format(minutes=debate.setup.max_minutes)} {brake.reason}".strip() if brake else ""


def problems(reading: Reading) -> list[str]:
    return [EXPIRED] if reading.expired else list(reading.problems)


def _caveat(caveat: Caveat, _: Language) -> str:
    about, count, of = caveat.about, caveat.count, caveat.of
    match caveat.kind:
        case "money":
            return _("Cut short: the budget ran out.")
        case "time":
            return _("Cut short: the time limit ran out.")
        case "wrapped_up":
            return _("Wrapped up early: the votes are the last ones stated.")
        case "decided_early":
            return _("People decided before the panel had finished.")
        case "missing":
            return _("{persona} is missing: it never gave an answer.", persona=about)
        case "no_ballot":
            return _("{persona} cast no vote, and is not in the count.", persona=about)
        case "failed_turns":
            return _("{persona} failed to answer {count} of {of} times.", persona=about, count=count, of=of)
        case "untested":
            return _("The agreement is untested: nobody argued against it.")
        case "no_vote":
            return _("No counted vote: this is a summary, not a recommendation.")
        case "too_few":
            return _("Only {count} of {of} seats voted: this is a summary, not a recommendation.", count=count, of=of)
        case "unvoted":
            return _("An option was added too late for the ballot, so earlier votes are not counted.")
        case "overtaken":
            return _("The vote does not settle this: {fact}", fact=about)
        case "unread":
            return _("Not read: {names}.", names=about)
        case "partly_read":
            return _("Read only in part: {names}.", names=about)
        case "from_picture":
            return _("From a picture that a model read, so check the original: {figures}.", figures=about)
        case "unjudged":
            return _("Not checked: that each figure is for the right thing and period.")
        case _:
            assert_never(caveat.kind)


def cost(debate: Debate, usd: float, _: Language) -> str:
    return _("at most {amount}", amount=_.usd(usd)) if debate.cost_at_most else _.usd(usd)
