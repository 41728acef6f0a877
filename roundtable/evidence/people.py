"""What people said, as evidence. Asking about a model's estimate or quotation does not vouch for it."""

import re
from collections.abc import Iterator, Mapping, Sequence

from roundtable.debate.state import Debate
from roundtable.debate.transcript import Passage
from roundtable.evidence.figures import notation, numbers, prose, sources
from roundtable.text import strings_in

DOUBT = re.compile("^>|[?？؟]")  # a quoted line, or one that asks something
UNVERIFIED = tuple(mark for _, mark in notation.MARKS.values())


def people_as_evidence(debate: Debate, said: Mapping[str, str]) -> list[Passage]:
    """People's words, by address, as evidence: an estimate that they only ask about is still marked as one."""
    claimed = list(_written_by_models(debate)) if any(map(_doubts, said.values())) else []
    return [Passage(address=address, text=as_evidence(words, claimed)) for address, words in said.items()]


def as_evidence(reply: str, claimed: Sequence[str]) -> str:
    return "\n".join(_doubted(line, claimed) if _doubts(line) else line for line in reply.split("\n"))


def _doubts(text: str) -> bool:
    return any(DOUBT.search(line) for line in numbers.blank(notation.LINK, text).split("\n"))


def _doubted(line: str, claimed: Sequence[str]) -> str:
    """The line with each estimate marked, or nothing if it repeats an unverified quotation."""
    quoted = (match for text in claimed for match in prose.quotations(text))
    if any(x.string.startswith(UNVERIFIED, x.end()) and any(sources.located(x[0], line)) for x in quoted):
        return ""
    asked = numbers.scan(line)
    guesses = [figure for text in claimed for figure in numbers.scan(text) if figure.hedged] if asked else []
    return prose.as_estimates(line, (figure for figure in asked if any(map(figure.rounds, guesses))))


def _written_by_models(debate: Debate) -> Iterator[str]:
    """An amount in an option's label has no mark, but is only proposed."""
    for label in debate.options.labels.values():
        yield prose.as_estimates(label, (figure for figure in numbers.scan(label) if figure.is_amount))
    for part in (*debate.transcript.turns, *debate.outcome.briefs, *debate.team.questions, *debate.outcome.follow_ups):
        yield from strings_in(part.model_dump(exclude={"findings"}))
