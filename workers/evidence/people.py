"""What people said, as evidence."""

from collections.abc import Iterable, Iterator, Mapping

from roundtable.debate.state import Debate
from roundtable.debate.transcript import Passage
from workers.evidence.citations import needing_source
from workers.evidence.figures import as_evidence, with_marks


def people_as_evidence(debate: Debate, said: Mapping[str, str]) -> list[Passage]:
    """People's words, by address, as evidence: an estimate that they only ask about is still marked as one."""
    claimed = ["\n".join(parts) for parts in _written_by_models(debate)] if said else []
    return [Passage(address=address, text=as_evidence(words, claimed)) for address, words in said.items()]


def _written_by_models(debate: Debate) -> Iterator[Iterable[str]]:
    yield (with_marks(label, needing_source(label)) for label in debate.options.values())  # shown without marks
    for turn in debate.turns:
        yield turn.say, turn.because, turn.ask, *(claim.text for claim in turn.claims)
    for summary in (brief.summary for brief in debate.briefs):
        yield summary.headline, summary.difference, summary.missing_fact, summary.extra
        yield *summary.reasons, *summary.otherwise, *summary.assumptions
    yield (question.text for question in debate.questions)
    yield (follow_up.answer for follow_up in debate.follow_ups)
