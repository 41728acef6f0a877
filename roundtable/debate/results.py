"""What the result of each effect does to the debate."""

from rapidfuzz import fuzz

from roundtable.debate import clock, controls, drafting, flow, hearing, outbox, tally
from roundtable.debate.effects import (
    Admit,
    Answer,
    AnyEffect,
    Enter,
    Fold,
    Frame,
    Post,
    React,
    Read,
    Speak,
    Step,
    Timer,
    Triage,
    WriteBrief,
)
from roundtable.debate.events import Done, Framed, Posted, Queued, Result, Spoke, Summarised, Triaged, WasRead
from roundtable.debate.state import Debate
from roundtable.debate.transcript import FollowUp, Framing, Speech, Turn

REPEATS = 92  # similarity, out of 100, from which a turn only repeats an earlier one


def succeeded(debate: Debate, effect: AnyEffect, result: Result) -> None:
    if isinstance(effect, Step | Read):
        debate.progress_at = debate.now
    match effect, result:
        case Enter(), Done():
            flow.enter(debate, "reading")
            if debate.place and debate.place.mention_ts:
                debate.start(React(ts=debate.place.mention_ts, emoji=hearing.RECEIPTS["steer"]))
        case Read(), WasRead():
            debate.readings += result.readings
            debate.recalled += result.recalled
        case Admit(), Done():
            debate.admitted, debate.queued = True, False
            _show_card(debate)
        case Admit(), Queued():
            debate.queued = True
            debate.start(Admit(at=debate.now + result.wait))
            _show_card(debate)
        case Frame(), Framed():
            _seat(debate, result.framing)
        case Speak(), Spoke():
            record_turn(debate, effect, result.speech)
        case Fold(), Spoke():
            debate.folded, debate.digest = effect.upto, result.speech.say
        case WriteBrief(), Summarised():
            drafting.draft(debate, result.summary, effect.heard)
        case Triage(), Triaged():
            hearing.triaged(debate, effect, result.intent, result.name)
        case Answer(), Spoke() if result.speech.say:
            answer = FollowUp(user=effect.user, question=effect.text, persona=effect.persona, answer=result.speech.say)
            debate.follow_ups.append(answer)
            debate.send("follow_up", index=len(debate.follow_ups) - 1)
        case Post(), Posted():
            outbox.posted(debate, effect.message, result.ts)
        case Timer(purpose="people"), _:
            debate.people_had_time = True
        case Timer(purpose="watchdog"), _:
            clock.check(debate)
        case Timer(purpose="review"), _ if debate.standing:
            debate.send("reminder", index=debate.standing.version)


def record_turn(debate: Debate, call: Speak, speech: Speech, failure: str = "") -> None:
    vote = speech.vote if speech.vote in debate.options else ""
    say = "" if call.task == "round" and _repeats(debate, call.persona, speech, vote) else speech.say
    turn = Turn(
        **{**dict(speech), "say": say, "vote": vote},
        persona=call.persona,
        round=debate.round,
        task=call.task,
        scores=call.scores,
        failure=failure,
    )
    debate.transcript.append(turn)
    debate.progress_at = debate.now
    scores = {score.persona: round(score.total, 3) for score in call.scores}
    debate.log("floor", persona=turn.persona, round=turn.round, task=turn.task, scores=scores, failure=failure)
    if turn.spoken:
        debate.send("turn", index=len(debate.transcript) - 1)
    if call.task == "addressed":
        debate.addressed.remove(call.persona)
    if call.persona in debate.to_speak and (call.task == "ballot") == (debate.stage == "ballot"):
        debate.to_speak.remove(call.persona)


def _repeats(debate: Debate, persona: str, speech: Speech, vote: str) -> bool:
    own = [turn for turn in debate.spoken if turn.persona == persona][-3:]
    cited = {claim.source for turn in own for claim in turn.claims}
    if vote not in ("", tally.latest_votes(debate).get(persona)) or {c.source for c in speech.claims} - cited - {""}:
        return False
    return any(fuzz.ratio(turn.say, speech.say) >= REPEATS for turn in own)


def _seat(debate: Debate, framing: Framing) -> None:
    """Seat the panel. Picks that the moderator got wrong are made up from the pool, and one of them opposes."""
    rules = debate.setup.format
    pool = {persona.id: persona for persona in rules.pool}
    preferred = dict.fromkeys(name for name in (framing.opponent, *framing.picked, *pool) if name in pool)
    seated = list(preferred)[: rules.picks]
    picked = [name for name in dict.fromkeys((*framing.picked, *seated)) if name in seated]  # in the moderator's order
    opponent = framing.opponent if framing.opponent in picked else picked[-1] if picked else ""
    debate.framing = framing.model_copy(update={"picked": tuple(picked), "opponent": opponent})
    debate.panel = [*rules.panel, *(pool[name] for name in picked)]
    debate.setup = debate.setup.model_copy(update={"format": rules.model_copy(update={"pool": ()})})


def _show_card(debate: Debate) -> None:
    if not controls.has_card(debate):
        debate.send("card")
