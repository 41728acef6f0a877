"""The public record of a debate. Fields are only ever added; `version` changes if a meaning must."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from roundtable.debate import voting
from roundtable.debate.brief import Basis
from roundtable.debate.brief import Brief as StoredBrief
from roundtable.debate.setup import OutputMode
from roundtable.debate.state import Debate, Status
from roundtable.debate.transcript import Grade, Point, Turn
from roundtable.record import wording


class Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class Panelist(Part):
    id: str
    name: str
    model: str


class Source(Part):
    name: str
    read: bool
    problems: list[str]


class Evidence(Part):
    claim: str
    source: str | None
    grade: Grade


class Entry(Part):
    """A persona's turn or a person's reply. `speaker` is a persona's id or a Slack user id."""

    kind: Literal["turn", "reply"]
    speaker: str
    name: str
    round: int
    text: str
    vote: str | None = None
    evidence: list[Evidence] = []


class Move(Part):
    persona: str
    before: str
    after: str
    because: str | None


class Votes(Part):
    blind: dict[str, str]
    final: dict[str, str]
    moves: list[Move]


class Dissent(Part):
    persona: str
    vote: str
    text: str


class Decision(Part):
    """What people decided."""

    approved: bool
    option: str | None
    text: str
    by: list[str]
    at: datetime
    review_at: datetime | None
    turned_out: str | None


class Brief(Part):
    """What the panel concluded. A split has a `leading` option at most, and none `recommended`."""

    version: int
    basis: Basis
    recommended: str | None
    leading: str | None
    caveats: list[str]
    headline: str
    difference: str
    reasons: list[str]
    dissent: list[Dissent]
    missing_fact: str
    choose_otherwise_if: list[str]
    assumptions: list[str]
    open_points: list[str]
    extra: str


class Superseded(Part):
    brief: Brief
    decision: Decision | None


class Record(Part):
    version: int = 1
    id: str
    question: str
    status: Status
    reason: str | None  # why it failed or was stopped
    created_at: datetime
    channel: str | None
    format: str
    options: dict[str, str]
    panel: list[Panelist]
    sources: list[Source]
    transcript: list[Entry]
    votes: Votes
    brief: Brief | None
    decision: Decision | None
    superseded: list[Superseded]
    cost_usd: float


def record_of(debate: Debate, mode: OutputMode = "both") -> Record:
    latest = debate.briefs[-1] if debate.briefs else None
    count = latest.tally if latest and debate.finished else voting.count(debate)
    entries = [entry for entry in debate.transcript if (entry.spoken if entry.type == "turn" else entry.text)]
    return Record(
        id=debate.id,
        question=debate.setup.question,
        status=debate.status,
        reason=wording.reason(debate) or None,
        created_at=_time(debate.created_at),
        channel=debate.channel or None,
        format=debate.setup.format.name,
        options=debate.options,
        panel=[Panelist(id=persona.id, name=persona.name, model=persona.model) for persona in debate.panel],
        sources=[Source(name=r.name, read=bool(r.source), problems=wording.problems(r)) for r in debate.readings],
        transcript=[] if mode == "synthesis" else [_entry(debate, entry) for entry in entries],
        votes=Votes(
            blind=count.blind,
            final=count.final,
            moves=[
                Move(persona=m.persona, before=m.before, after=m.after, because=m.because or None) for m in count.moves
            ],
        ),
        brief=_brief(debate, latest) if latest and mode != "transcript" else None,
        decision=_decision(latest) if latest else None,
        superseded=[Superseded(brief=_brief(debate, old), decision=_decision(old)) for old in debate.briefs[:-1]],
        cost_usd=debate.cost_usd,
    )


def _entry(debate: Debate, entry: Turn | Point) -> Entry:
    if isinstance(entry, Point):
        return Entry(kind="reply", speaker=entry.user, name=entry.name, round=max(entry.round, 0), text=entry.text)
    return Entry(
        kind="turn",
        speaker=entry.persona,
        name=debate.persona(entry.persona).label,
        round=entry.round,
        text=entry.say,
        vote=entry.vote or None,
        evidence=[Evidence(claim=claim.text, source=claim.source or None, grade=claim.grade) for claim in entry.claims],
    )


def _brief(debate: Debate, brief: StoredBrief) -> Brief:
    summary, count = brief.summary, brief.tally
    return Brief(
        version=brief.version,
        basis=count.basis,
        recommended=None if count.needs_person else count.option or None,
        leading=count.option or None,
        caveats=wording.caveats(brief.caveats),
        headline=summary.headline,
        difference=summary.difference,
        reasons=list(summary.reasons),
        dissent=[Dissent(persona=one.persona, vote=one.vote, text=one.say) for one in count.dissent],
        missing_fact=summary.missing_fact,
        choose_otherwise_if=list(summary.otherwise),
        assumptions=wording.assumptions(brief),
        open_points=[p.text for p in debate.points if p.round <= brief.rounds and p.number not in summary.answered],
        extra=summary.extra,
    )


def _decision(brief: StoredBrief) -> Decision | None:
    decision = brief.decision
    if decision is None:
        return None
    return Decision(
        approved=decision.approved,
        option=decision.option or None,
        text=decision.text,
        by=list(decision.by),
        at=_time(decision.at),
        review_at=_time(brief.review_at) if brief.review_at else None,
        turned_out=brief.turned_out or None,
    )


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)
