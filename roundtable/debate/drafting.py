"""From the moderator's words to a posted brief."""

from roundtable.debate import tally
from roundtable.debate.brief import Brief, Summary
from roundtable.debate.state import Debate

MAX_REWRITES = 2


def draft(debate: Debate, summary: Summary, heard: int) -> None:
    silences = [f"Nobody answered: {asked.text}" for asked in debate.room_questions if not asked.answered]
    debate.draft = Brief(
        version=len(debate.briefs) + 1,
        summary=summary.model_copy(update={"assumptions": (*silences, *summary.assumptions)}),
        tally=tally.count(debate),
        caveats=tuple(caveats(debate)),
        rounds=debate.round or 1,
        heard=heard,
        cost_usd=debate.cost_usd,
    )


def needs_rewrite(debate: Debate) -> bool:
    return debate.draft is not None and debate.draft.heard != debate.revision and debate.rewrites < MAX_REWRITES


def publish(debate: Debate, ts: str) -> None:
    """The draft becomes the latest brief. Approvals stay with the version that they were given to."""
    assert debate.draft
    debate.draft.ts = ts
    debate.briefs.append(debate.draft)
    debate.log("brief", version=debate.draft.version, basis=debate.draft.tally.basis)
    debate.stage, debate.draft, debate.spare_draft = "done", None, None
    debate.controls, debate.addressed = [], []
    if debate.place and debate.place.origin_ts and len(debate.briefs) == 1:
        debate.send("origin_outcome")


def caveats(debate: Debate) -> list[str]:
    """Whatever weakens the brief, to be said before it."""
    found = []
    if debate.cut_short:
        found.append(f"Cut short: the {'budget' if debate.cut_short == 'money' else 'time limit'} ran out.")
    elif debate.wrapped_by is not None and debate.setup.format.outcome != "ranking":
        found.append("Wrapped up early: the votes are the last ones stated.")
    votes = tally.latest_votes(debate)
    for persona in debate.panel:
        turns = [turn for turn in debate.turns if turn.persona == persona.id]
        if not any(turn.spoken for turn in turns):
            found.append(f"{persona.label} is missing: it never gave an answer.")
        elif votes and persona.id not in votes:
            found.append(f"{persona.label} cast no vote, and is not in the count.")
        elif failed := sum(bool(turn.failure) for turn in turns):
            found.append(f"{persona.label} failed to answer {failed} of {len(turns)} times.")
    if tally.agreed_blind(debate) and not any(turn.task == "challenge" for turn in debate.spoken):
        found.append("The agreement is untested: nobody argued against it.")
    if debate.setup.format.outcome == "decision" and not votes:
        found.append("No counted vote: this is a summary, not a recommendation.")
    if unread := [reading.name for reading in debate.readings if not reading.source]:
        found.append(f"Not read: {', '.join(unread)}.")
    if partly := [reading.name for reading in debate.readings if reading.source and reading.problems]:
        found.append(f"Read only in part: {', '.join(partly)}.")
    return found
