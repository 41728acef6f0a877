"""From the moderator's words and the count to a brief."""

from collections.abc import Iterator

from roundtable.debate import options, voting
from roundtable.debate.brief import Brief, Caveat, Summary
from roundtable.debate.state import Debate


def draft(debate: Debate, summary: Summary, revision: int, *first: Caveat) -> Brief:
    return Brief(
        version=len(debate.outcome.briefs) + 1,
        options=debate.options.open,
        summary=summary,
        tally=voting.count(debate),
        caveats=(*first, *caveats(debate), *_of_figures(summary)),
        unanswered=tuple(question.text for question in debate.open_questions if question.number not in summary.settled),
        silent=tuple(
            user
            for user, each in {each.user: each for each in debate.team.invitations}.items()
            if each.state == "silent" and not each.never_asked
        ),
        rounds=max(debate.panel.round, 1),
        revision=revision,
        cost_usd=debate.cost_usd,
    )


def without_money(debate: Debate) -> Brief:
    """The draft that a late point made stale, if it still fits the count, or else the count alone."""
    last = debate.run.last_draft
    if last and not last.summary.overtaken and not options.await_ballot(debate):
        return last
    return draft(debate, Summary(), debate.inbox.revision)


def _of_figures(summary: Summary) -> Iterator[Caveat]:
    stated = [claim for claim in summary.claims if claim.meaning in ("same", "unjudged")]
    if pictured := dict.fromkeys(claim.figure for claim in stated if claim.by_model):
        yield Caveat(kind="from_picture", about="; ".join(pictured))
    if any(claim.meaning == "unjudged" for claim in stated):
        yield Caveat(kind="unjudged")


def caveats(debate: Debate) -> Iterator[Caveat]:
    """Whatever weakens the brief, to be said before it."""
    if debate.run.cut_short:
        yield Caveat(kind=debate.run.cut_short)
    elif debate.run.wrapped_by is not None and debate.setup.format.outcome != "ranking":
        yield Caveat(kind="wrapped_up")
    votes, count = voting.final_votes(debate), voting.count(debate)
    if count.basis == "split" and not count.option and debate.run.overtaken:
        yield Caveat(kind="overtaken", about=debate.run.overtaken[-1])
    if unvoted := options.await_ballot(debate) and len(votes) < len(debate.panel.personas):
        yield Caveat(kind="unvoted")
    for persona in debate.panel.personas:
        turns = [turn for turn in debate.transcript.turns if turn.persona == persona.id]
        if not any(turn.spoken for turn in turns):
            yield Caveat(kind="missing", about=persona.label)
        elif votes and persona.id not in votes and not unvoted:
            yield Caveat(kind="no_ballot", about=persona.label)
        elif failed := sum(bool(turn.failure) for turn in turns):
            yield Caveat(kind="failed_turns", about=persona.label, count=failed, of=len(turns))
    if voting.untested(debate, debate.transcript.spoken):
        yield Caveat(kind="untested")
    if count.basis == "no_vote":
        yield Caveat(
            kind="too_few" if count.final else "no_vote", count=len(count.final), of=len(debate.panel.personas)
        )
    unread = [reading.name for reading in debate.evidence.readings if not reading.source]
    if unread := unread + [attachment.name for each in debate.evidence.unread for attachment in each.attachments]:
        yield Caveat(kind="unread", about=", ".join(unread))
    if partly := [reading.name for reading in debate.evidence.readings if reading.source and reading.problems]:
        yield Caveat(kind="partly_read", about=", ".join(partly))
