"""What stands, and who objects. The card, the brief, Details, Home, the export and recall all ask here."""

from dataclasses import dataclass
from typing import Literal

from roundtable.debate.brief import Brief, Mark
from roundtable.debate.people import Task
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Point

Verdict = Literal["undecided", "approved", "rejected", "superseded", "dismissed"]


@dataclass(frozen=True)
class Objection:
    """One given only as a reaction has no `point`. `version` is of the brief that it followed, or 0."""

    user: str
    version: int
    point: Point | None = None


def verdict(debate: Debate) -> Verdict:
    """A debate is approved for as long as a decision stands, whatever has become of later briefs."""
    outcome = debate.outcome
    if outcome.superseded_by:
        return "superseded"
    if outcome.standing:
        return "approved"
    if dismissed_by(debate):
        return "dismissed"
    return "rejected" if debate.status == "rejected" else "undecided"


def dismissed_by(debate: Debate) -> str:
    """Who said that the question no longer matters. A decision or a reopening brings it back."""
    return debate.outcome.briefs[-1].dismissed_by if debate.finished else ""


def awaits_decision(debate: Debate) -> bool:
    outcome = debate.outcome
    return debate.finished and not (outcome.decision or outcome.superseded_by or dismissed_by(debate))


def decider(brief: Brief) -> str:
    """Of those who decided, the one who answers for the steps."""
    return brief.decision.by[0] if brief.decision else ""


def holder(brief: Brief, task: Task) -> str:
    """Whose a step is. One that nobody was given, or that its owner declined, is the decider's."""
    return task.owner if task.owner and task.state != "declined" else decider(brief)


def ungiven(brief: Brief) -> list[Task]:
    """The open steps that are the decider's only because nobody else has been named."""
    return [task for task in brief.tasks if task.state == "open" and not task.owner]


def superseded_by(debate: Debate, brief: Brief) -> int:
    """The version that has taken a brief's place, or 0. Only an approved one can take the place of a decision."""
    outcome = debate.outcome
    successor = outcome.last_approved if brief.approved else outcome.briefs[-1]
    return successor.version if successor and successor is not brief else 0


def stands_from_before(debate: Debate) -> Brief | None:
    """The brief whose decision stands although the debate has since been reopened."""
    return None if debate.status == "approved" else debate.outcome.standing


def advice_taken(brief: Brief) -> bool | None:
    """None until people decide, and where the panel left the choice to them."""
    decision = brief.decision
    if decision is None or brief.tally.needs_person:
        return None
    return decision.approved and not decision.own_words and decision.option == brief.tally.option


def stances(debate: Debate, brief: Brief) -> dict[str, Mark]:
    """Each person's latest mark on a brief, but for those who decided."""
    return {mark.user: mark for version, mark in _latest_marks(debate, brief.version) if version == brief.version}


def objections(debate: Debate, brief: Brief | None = None) -> list[Objection]:
    """Those to a brief, or to the debate as it is now. Each lasts through a reopening, until it is taken back."""
    version = brief.version if brief else len(debate.outcome.briefs)
    in_words = [
        Objection(each.user, each.after, each) for each in debate.transcript.objections if each.after <= version
    ]
    explained = {each.user for each in in_words}
    return in_words + [
        Objection(mark.user, made_on)
        for made_on, mark in _latest_marks(debate, version)
        if mark.choice == "reject" and mark.user not in explained
    ]


def objectors(debate: Debate, brief: Brief | None = None) -> list[str]:
    return list(dict.fromkeys(each.user for each in objections(debate, brief)))


def _latest_marks(debate: Debate, version: int) -> list[tuple[int, Mark]]:
    """Each with the version that it is on. A mark that made a decision is that decision, and no stance."""
    latest = {
        mark.user: (brief, mark)
        for brief in debate.outcome.briefs[:version]
        for mark in sorted(brief.marks, key=lambda mark: mark.at)
        if mark.counts
    }
    return [
        (brief.version, mark)
        for brief, mark in latest.values()
        if not (brief.decision and mark.user in brief.decision.by)
    ]
