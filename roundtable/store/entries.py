"""What the index knows of a debate. It is worked out at every event, so the words are left as text until needed."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from roundtable.debate import days, position, stages
from roundtable.debate.people import Task
from roundtable.debate.state import Debate
from roundtable.stems import ENGLISH, characters, language_of, terms
from roundtable.text import strings_in

# How much a word matters. Only the question and the wording of a standing decision are DECIDED, and recalled.
DECIDED, ASKED, ARGUED, SAID = 3, 2, 1.5, 1
MAX_WORDS = 600  # of one debate, those that matter most

# A channel's shelves. A reopened debate whose decision stands is on two of the last five.
EVERY, REVIEWED, STEPS = "every", "reviewed", "steps"  # the last is by when a debate's next step is due
UNDER_WAY, UNDECIDED, STANDING, SET_ASIDE, ENDED = "under-way", "undecided", "standing", "set-aside", "ended"
# A person's shelves in a channel. The last three are by when something is due.
ASKED_BY, TO_DECIDE, TO_ANSWER, TO_DO, TO_REVIEW = "asked:{}", "decide:{}", "answer:{}", "do:{}", "review:{}"
UNDATED = 1e11  # after any date

BY_STATUS = {
    **dict.fromkeys(("waiting", "running", "paused"), UNDER_WAY),
    **dict.fromkeys(("recommended", "needs_person"), UNDECIDED),
    **dict.fromkeys(("stopped", "failed"), ENDED),
}


@dataclass(frozen=True)
class Entry:
    shelves: dict[str, float] = field(default_factory=dict)  # each with the time that orders it there
    texts: tuple[tuple[float, str], ...] = ()  # each with how much its words matter, the most first
    language: str = ENGLISH
    erased: bool = False
    sent: dict[tuple[str, str], float] = field(default_factory=dict)  # the same shelves, of a person it was sent to

    def weights(self) -> dict[str, float]:
        found: dict[str, float] = {}
        for weight, text in self.texts:
            for stem in terms(text, self.language):
                found.setdefault(stem, weight)
            for character in characters(text):
                found.setdefault(character, SAID)
        return dict(list(found.items())[:MAX_WORDS])


def words_of(debate: Debate) -> Entry:
    """A debate is found from when it is let into its channel until it is erased."""
    refused = (
        isinstance(debate.stage, stages.ReadingSources) and debate.status == "failed" and not debate.evidence.readings
    )
    if not debate.channel or debate.erased or refused or isinstance(debate.stage, stages.Entering):
        return Entry(erased=debate.erased)
    shelves = dict(_shelves(debate))
    return Entry(shelves, tuple(_texts(debate)), language_of(debate.panel.language), sent=dict(_sent(debate, shelves)))


def _sent(debate: Debate, shelves: dict[str, float]) -> Iterator[tuple[tuple[str, str], float]]:
    """What waits for people in a brief that was sent to them. They find it without being in its channel."""
    outcome = debate.outcome
    for shelf, briefs in ((TO_DECIDE, outcome.briefs[-1:]), (TO_DO, filter(None, [outcome.standing]))):
        for user in {share.user for brief in briefs for share in brief.shares if not share.ended}:
            if (name := shelf.format(user)) in shelves:
                yield (user, name), shelves[name]


def _shelves(debate: Debate) -> Iterator[tuple[str, float]]:
    at, standing = debate.created_at, debate.outcome.standing
    yield from ((EVERY, at), (ASKED_BY.format(debate.setup.asker), at))
    if position.dismissed_by(debate):
        yield SET_ASIDE, at
    elif shelf := BY_STATUS.get(debate.status, "" if standing and debate.status == "approved" else SET_ASIDE):
        yield shelf, at
    if standing and standing.decision:
        yield STANDING, standing.decision.at
        yield from [(REVIEWED, standing.review_at or standing.decision.at)] if standing.turned_out else []
    if not debate.closed:  # with its thread gone, nobody can act on it
        yield from _waiting_for(debate)


def _waiting_for(debate: Debate) -> Iterator[tuple[str, float]]:
    deciders, standing = debate.setup.deciders, debate.outcome.standing
    if position.awaits_decision(debate):
        marked = {mark.user for mark in debate.outcome.briefs[-1].marks if mark.active and mark.decides}
        yield from ((TO_DECIDE.format(user), debate.created_at) for user in deciders if user not in marked)
    if BY_STATUS.get(debate.status) != ENDED:
        yield from (
            (TO_ANSWER.format(each.user), each.until) for each in debate.team.invitations if each.state == "awaited"
        )
    if standing and standing.review_at and not standing.turned_out:
        yield from ((TO_REVIEW.format(user), standing.review_at) for user in deciders)
    for task in reversed(open_steps(debate)):  # the last one given for a shelf counts
        assert standing
        yield from ((shelf, due_at(task)) for shelf in (STEPS, TO_DO.format(position.holder(standing, task))))


def due_at(task: Task) -> float:
    return days.morning(task.due, task.zone) if task.due else UNDATED


def open_steps(debate: Debate) -> list[Task]:
    """Those of the decision that stands, soonest first. One that was declined has still to be done."""
    tasks = debate.outcome.standing.tasks if debate.outcome.standing else []
    return sorted((task for task in tasks if task.state != "done"), key=due_at)


def _texts(debate: Debate) -> Iterator[tuple[float, str]]:
    decision = debate.outcome.standing_decision
    yield from [(DECIDED, f"{decision.statement}\n{decision.text}")] if decision else []
    yield DECIDED if decision else ASKED, debate.setup.question
    yield ASKED, debate.title
    for brief in filter(None, [debate.outcome.standing, *debate.outcome.briefs[-1:]]):
        summary = brief.summary.model_dump(exclude={"claims", "against", "deadline_on", "chart"})
        yield ARGUED, "\n".join([*strings_in(summary), *brief.options.values(), *(task.text for task in brief.tasks)])
        yield from ((ARGUED, dissent.say) for dissent in brief.tally.dissent)
    yield from ((SAID, point.text) for point in debate.transcript.points)
