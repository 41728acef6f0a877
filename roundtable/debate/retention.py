"""What is left of a debate once it is forgotten, past its retention, or open to outsiders."""

from collections.abc import Callable, Collection

from roundtable.debate import facts, position, stages
from roundtable.debate.days import DAY
from roundtable.debate.effects import TellEarlier
from roundtable.debate.history import CITED, History
from roundtable.debate.state import Debate
from roundtable.debate.transcript import PEOPLE, Claim

NOTICE_DAYS = 7


def may_forget(debate: Debate, user: str, admin: bool) -> bool:
    return admin or user in (debate.setup.asker, *debate.setup.deciders)


def expire(debate: Debate) -> bool:
    """Apply retention. True if nothing is to be kept: it has no decision, and anyone who owed one has had notice."""
    outcome = debate.outcome
    undecided = (
        outcome.briefs
        and not (outcome.decision or position.dismissed_by(debate))
        and debate.channel
        and not debate.closed
    )
    if undecided and not outcome.last_approved and not due_at(debate):
        outcome.warned_at = debate.now
        debate.tell(facts.ErasureNear())
    if outcome.last_approved or (undecided and debate.now < due_at(debate)):
        expire_sources(debate)
        return False
    return True


def due_at(debate: Debate) -> float:
    """When the notice runs out, or 0 if none has been given since anyone last did something."""
    warned_at = debate.outcome.warned_at
    return warned_at + NOTICE_DAYS * DAY if warned_at > debate.active_at else 0


def wipe(debate: Debate) -> None:
    """Keep only ids and numbers. Every field that is not named here goes, so a new one cannot be forgotten."""
    kept = {"id", "channel", "created_at", "now", "active_at", "cost_usd", "closed", "stage", "work", "facts"}
    superseded = {debate.outcome.replaced, *(each.debate for each in debate.work.of(TellEarlier))} - {""}
    moderator = debate.setup.format.moderator
    setup = debate.setup.model_validate(
        {"question": "", "format": {"name": "", "moderator": moderator}, "budget_usd": 0, "triage_model": ""}
    )
    blank = Debate(id=debate.id, setup=setup, created_at=0)
    for name in Debate.model_fields.keys() - kept:
        setattr(debate, name, getattr(blank, name))
    debate.work.pending.clear()
    for earlier in superseded:
        debate.work.start(TellEarlier(debate=earlier, superseded=False))


def expire_sources(debate: Debate) -> None:
    """A debate that is kept for its decision loses the text of its sources, and all that tools found."""
    expired = {"source": "", "problems": (), "expired": True}
    debate.evidence.readings = [
        reading.model_copy(update=expired) if reading.source else reading for reading in debate.evidence.readings
    ]
    debate.setup = debate.setup.model_copy(update={"attachments": ()})
    debate.evidence.unread, debate.evidence.history = [], History()
    debate.team.sealed = [reply.model_copy(update={"attachments": ()}) for reply in debate.team.sealed]
    for waiting in debate.inbox.waiting:
        waiting.reply = waiting.reply.model_copy(update={"attachments": ()})
    for turn in debate.transcript.turns:
        if turn.findings:
            debate.transcript = debate.transcript.with_change(turn, findings=())
    unquote(debate, lambda address: not address.startswith(PEOPLE))


def take_out(debate: Debate, messages: Collection[str], user: str) -> None:
    """Drop earlier messages of the channel. Votes and a brief that are under way are then taken again."""
    history = debate.evidence.history
    if not (gone := {each.address for each in history.used if each.ts in messages}):
        return
    history.excerpts = [e.model_copy(update={"text": ""}) if e.address in gone else e for e in history.excerpts]
    for turn in debate.transcript.turns:
        findings = tuple(passage for passage in turn.findings if passage.address not in gone)
        claims = tuple(claim for claim in turn.claims if claim.source not in gone)
        debate.transcript = debate.transcript.with_change(turn, findings=findings, claims=claims)
    unquote(debate, gone.__contains__)
    debate.inbox.revision += 1
    debate.tell(facts.TakenOut(user, len(gone)))


def unquote(debate: Debate, is_gone: Callable[[str], bool]) -> None:
    """The words that a figure was checked against go when their source does."""

    def kept(claims: tuple[Claim, ...]) -> tuple[Claim, ...]:
        return tuple(each.model_copy(update={"quote": ""}) if is_gone(each.source) else each for each in claims)

    for turn in debate.transcript.turns:
        if (claims := kept(turn.claims)) != turn.claims:
            debate.transcript = debate.transcript.with_change(turn, claims=claims)
    draft = debate.stage.draft if isinstance(debate.stage, stages.Writing) else None
    for brief in filter(None, (*debate.outcome.briefs, debate.run.last_draft, draft)):
        brief.summary = brief.summary.model_copy(update={"claims": kept(brief.summary.claims)})


def withhold(debate: Debate, names: tuple[str, ...]) -> None:
    """What tools found before an outsider came in could be quoted to them, so only that from its own files stays."""
    own = {reading.name for reading in debate.evidence.readings}
    if set(names) - set(debate.evidence.withheld):
        for turn in debate.transcript.turns:
            findings = tuple(passage for passage in turn.findings if passage.origin in own)
            debate.transcript = debate.transcript.with_change(turn, findings=findings)
        unquote(debate, lambda address: not address.startswith((*PEOPLE, CITED, *own)))
    debate.evidence.withheld = names
