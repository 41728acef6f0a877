"""A debate as its public record."""

from collections.abc import Iterable
from datetime import UTC, date, datetime

from roundtable import markdown
from roundtable.debate import approval, position, voting
from roundtable.debate.brief import Brief as StoredBrief
from roundtable.debate.people import Invitation
from roundtable.debate.setup import OutputMode
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Claim, Point, Turn
from roundtable.record import brief_text, wording
from roundtable.record.shape import (
    Brief,
    Comparison,
    Deadline,
    Decision,
    Dissent,
    Entry,
    Evidence,
    FollowUp,
    Move,
    Objection,
    Panelist,
    Part,
    Record,
    Source,
    Step,
    Superseded,
    TeamInput,
    Votes,
)

__all__ = [
    "Brief",
    "Decision",
    "Dissent",
    "Entry",
    "Evidence",
    "Move",
    "Panelist",
    "Part",
    "Record",
    "Source",
    "Superseded",
    "Votes",
    "record_of",
]


def record_of(debate: Debate, mode: OutputMode = "both") -> Record:
    latest = debate.outcome.briefs[-1] if debate.outcome.briefs else None
    count = latest.tally if latest and debate.finished else voting.count(debate)
    entries = [entry for entry in debate.transcript.entries if (entry.spoken if entry.type == "turn" else entry.text)]
    return Record(
        id=debate.id,
        question=debate.setup.question,
        title=wording.title(debate),
        status=debate.status,
        reason=wording.reason(debate) or None,
        created_at=_time(debate.created_at),
        channel=debate.channel or None,
        format=debate.setup.format.name,
        options=debate.options.labels,
        panel=[Panelist(id=p.id, name=p.name, model=p.model, subject=p.subject) for p in debate.panel.personas],
        sources=[
            Source(name=r.name, read=bool(r.source), problems=wording.problems(r), by_model=r.by_model)
            for r in debate.evidence.readings
        ],
        transcript=[] if mode == "synthesis" else [_entry(debate, entry) for entry in entries],
        votes=Votes(
            blind=count.blind,
            final=count.final,
            abstained=list(count.abstained),
            moves=[
                Move(persona=m.persona, before=m.before, after=m.after, because=m.because or None) for m in count.moves
            ],
        ),
        brief=_brief(debate, latest) if latest and mode != "transcript" else None,
        decision=_decision(latest) if latest else None,
        superseded=[
            Superseded(brief=_brief(debate, old), decision=_decision(old)) for old in debate.outcome.briefs[:-1]
        ],
        cost_usd=debate.cost_usd,
        standing=_decision(debate.outcome.standing) if debate.outcome.standing else None,
        superseded_by=debate.outcome.superseded_by or None,
        added_by={
            o.letter: o.persona or o.user for o in debate.options.all if (o.persona or o.reply) and not o.withdrawn
        },
        verdict=position.verdict(debate),
        objections=[_objection(each) for each in position.objections(debate)],
        follow_ups=[
            FollowUp(user=each.user, name=each.name, question=each.question, persona=each.persona, answer=each.answer)
            for each in debate.outcome.follow_ups
        ],
        team_input=[
            _team_input(debate, each) for each in {each.user: each for each in debate.team.invitations}.values()
        ],
    )


def _objection(objection: position.Objection) -> Objection:
    name, text = (objection.point.name, objection.point.text) if objection.point else ("", "")
    return Objection(user=objection.user, name=name, text=text, version=objection.version)


def _team_input(debate: Debate, invited: Invitation) -> TeamInput:
    points = [point for point in debate.transcript.points if point.user == invited.user]
    return TeamInput(
        user=invited.user,
        name=invited.reached.name,
        status="awaited" if invited.state == "checking" else "left_out" if invited.never_asked else invited.state,
        answers=[point.text for point in points],
        choice=next((point.choice for point in reversed(points) if point.choice), None),
    )


def _evidence(claims: Iterable[Claim]) -> list[Evidence]:
    return [
        Evidence(claim=c.text, source=c.source or None, grade=c.grade, working=c.working or None, quote=c.quote or None)
        for c in claims
    ]


def _entry(debate: Debate, entry: Turn | Point) -> Entry:
    if isinstance(entry, Point):
        return Entry(
            kind="reply",
            speaker=entry.user,
            name=entry.name,
            round=max(entry.round, 0),
            text=entry.text,
            withdrawn=entry.retracted,
        )
    return Entry(
        kind="turn",
        speaker=entry.persona,
        name=debate.persona(entry.persona).label,
        round=entry.round,
        text=entry.say,
        vote=entry.vote or None,
        evidence=_evidence(entry.claims),
    )


def _brief(debate: Debate, brief: StoredBrief) -> Brief:
    summary, count, table = brief.summary, brief.tally, markdown.first_table(brief.summary.body)
    return Brief(
        version=brief.version,
        basis=count.basis,
        recommended=None if count.needs_person else count.option or None,
        leading=count.option or None,
        caveats=wording.caveats(brief.caveats),
        text=brief_text.text_of(debate, brief),
        advice_taken=position.advice_taken(brief),
        headline=summary.headline,
        difference=summary.difference,
        reasons=summary.reasons,
        dissent=[Dissent(persona=one.persona, vote=one.vote, text=one.say) for one in count.dissent],
        missing_fact=summary.missing_fact,
        choose_otherwise_if=list(summary.otherwise),
        assumptions=wording.assumptions(brief),
        open_points=[point.text for point in debate.not_dealt_with(brief)],
        extra=summary.extra,
        deadline=Deadline(text=summary.deadline, day=_day(summary.deadline_on)) if summary.deadline else None,
        comparison=Comparison(columns=table[0][1:], rows=table[1:]) if table[1:] else None,
        steps=[Step(text=step.text, role=step.role or None, due=_day(step.due)) for step in summary.steps],
        team_said=list(summary.team),
        evidence=_evidence(summary.claims),
    )


def _decision(brief: StoredBrief) -> Decision | None:
    decision = brief.decision
    if decision is None:
        return None
    review_at = brief.review_at if decision.approved else None
    return Decision(
        approved=decision.approved,
        option=decision.option or None,
        text=decision.text,
        by=list(decision.by),
        at=_time(decision.at),
        review_at=_time(review_at) if review_at else None,
        turned_out=brief.turned_out * decision.approved or None,
        statement=decision.statement,
        proposed=approval.proposed_statement(brief, decision.text) if brief.wordings else decision.statement,
        version=brief.version,
        review_on=(_day(brief.review_on) or _time(review_at).date()) if review_at else None,
        steps=[
            Step(
                text=task.text,
                role=task.role or None,
                due=_day(task.due),
                owner=task.owner or None,
                state=task.state,
                holder=position.holder(brief, task),
            )
            for task in brief.tasks
            if decision.approved
        ],
    )


def _day(day: str) -> date | None:
    return date.fromisoformat(day) if day else None


def _time(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)
