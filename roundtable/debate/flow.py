"""The stages of a debate. Each starts the work it still lacks, or names the stage that follows."""

from collections.abc import Callable

from roundtable.debate import controls, drafting, floor, stopping
from roundtable.debate.effects import Admit, Enter, Fold, Frame, Read, Speak, Step, Timer, Triage, WriteBrief
from roundtable.debate.state import Debate, Stage
from roundtable.debate.transcript import RoomQuestion, Task

# Once this many spoken turns are in the prompt, all but the latest few fold into the digest.
FOLD_AT, FOLD_KEEPS = 32, 6


def advance(debate: Debate) -> None:
    """Do whatever is due. It is safe to call at any time, which is all that resuming takes."""
    while debate.live and not debate.effects(Triage) and not debate.effects(Read):
        stage = _step(debate)
        if stage is None:
            return
        enter(debate, stage)


def enter(debate: Debate, stage: Stage) -> None:
    debate.cancel(Timer, purpose="people")
    debate.stage, debate.cache_warm, debate.people_had_time = stage, False, False
    everyone = [persona.id for persona in debate.panel]
    if stage == "reading":
        debate.start(Read(attachments=debate.setup.attachments))
    elif stage == "opening":
        debate.round, debate.to_speak = debate.setup.format.opening_round, everyone
    elif stage == "ballot":
        debate.ballot_heard, debate.to_speak = debate.revision, everyone if debate.options else []


def _step(debate: Debate) -> Stage | None:
    if debate.stage == "entering":
        return _enter_channel(debate)
    if not debate.admitted:
        if not debate.effects(Admit):
            debate.start(Admit())
        return None
    if debate.place and not debate.card_ts:
        return None
    wrapping = debate.wrapped_by is not None and debate.stage != "opening"  # one opening is no basis for a brief
    hurried = (debate.cut_short or wrapping) and bool(debate.spoken)
    if hurried and debate.stage != "brief":
        debate.cancel(Step)
        return "brief"
    if debate.stage not in ("opening", "ballot") and debate.effects(Step):
        return None
    if not hurried and _owes_an_answer(debate):
        debate.cancel(Timer, purpose="people")
        debate.start(Speak(persona=debate.addressed[0], task="addressed"))
        return None
    return STAGES[debate.stage](debate)


def _owes_an_answer(debate: Debate) -> bool:
    """A persona that a person addressed goes next, once the blind openings are over."""
    free = debate.stage in ("round", "asking", "gap", "last_call", "ballot") and not debate.effects(Step)
    return free and bool(debate.addressed)


def _enter_channel(debate: Debate) -> Stage | None:
    if not debate.place:
        return "reading"
    if not debate.effects(Enter):
        debate.start(Enter())
    return None


def _frame(debate: Debate) -> Stage | None:
    if debate.panel:
        return "opening"
    debate.start(Frame())
    return None


def _open(debate: Debate) -> Stage | None:
    if not _all_at_once(debate, "opening"):
        return None
    if debate.spoken:
        return "round"
    reason = debate.turns[-1].failure
    debate.transcript = [entry for entry in debate.transcript if entry.type == "point"]
    enter(debate, "opening")
    controls.fail(debate, f"No persona could answer. {reason}")
    return None


def _hold_round(debate: Debate) -> Stage | None:
    if speaker := floor.next_speaker(debate):
        debate.start(_fold(debate) or speaker)
        return None
    return "asking" if _ask_the_room(debate) else _interval(debate)


def _fold(debate: Debate) -> Fold | None:
    places = [
        i for i, entry in enumerate(debate.transcript) if i >= debate.folded and entry.type == "turn" and entry.spoken
    ]
    return Fold(upto=places[-FOLD_KEEPS]) if len(places) >= FOLD_AT else None


def _ask_the_room(debate: Debate) -> bool:
    asks = [turn.ask for turn in debate.turns if turn.ask and turn.round == debate.round]
    if not asks or len(debate.room_questions) >= debate.setup.room_questions or stopping.agreed(debate):
        return False
    debate.room_questions.append(RoomQuestion(text=asks[0]))
    debate.send("room_question", index=len(debate.room_questions) - 1)
    return True


def _interval(debate: Debate) -> Stage:
    return "gap" if stopping.another_round(debate) else "last_call"


def _await_answer(debate: Debate) -> Stage | None:
    if debate.room_questions[-1].answered or _waited(debate, debate.setup.room_wait_minutes * 60):
        return _interval(debate)
    return None


def _leave_gap(debate: Debate) -> Stage | None:
    return _next_round(debate) if _waited(debate, debate.setup.round_gap_seconds) else None


def _call_last(debate: Debate) -> Stage | None:
    if stopping.another_round(debate):
        return _next_round(debate)
    return "ballot" if _waited(debate, debate.setup.last_call_seconds) else None


def _next_round(debate: Debate) -> Stage:
    debate.round += 1
    debate.to_speak = [persona.id for persona in debate.panel]
    return "round"


def _vote(debate: Debate) -> Stage | None:
    if not _all_at_once(debate, "ballot"):
        return None
    if debate.ballot_heard != debate.revision and debate.reballots < drafting.MAX_REWRITES:
        debate.reballots += 1
        return "ballot"
    return "brief"


def _write_brief(debate: Debate) -> Stage | None:
    if any(message.kind == "brief" for message in debate.outbox):
        return None
    if debate.draft is None:
        debate.start(WriteBrief(heard=debate.revision))
    elif drafting.needs_rewrite(debate):
        # A late point may change votes as well as words.
        debate.rewrites += 1
        debate.draft, debate.spare_draft = None, debate.draft
        return "ballot"
    elif debate.place:
        debate.send("brief")
    else:
        drafting.publish(debate, ts="")
    return None


def _all_at_once(debate: Debate, task: Task) -> bool:
    """Call on everyone in parallel, once the first call has warmed the cache. True when all have answered."""
    calls = debate.effects(Speak)
    idle = [persona for persona in debate.to_speak if persona not in {call.persona for call in calls}]
    if debate.cache_warm:
        for persona in idle:
            debate.start(Speak(persona=persona, task=task))
    elif idle and not calls:
        debate.start(Speak(persona=idle[0], task=task, leads=True))
    return not debate.to_speak and not calls


def _waited(debate: Debate, seconds: float) -> bool:
    """Give people time, counted from when they can read the last post. True when it is over."""
    if debate.people_had_time or not seconds or not debate.place:
        return True
    if not debate.outbox and not debate.effects(Timer, purpose="people"):
        debate.start(Timer(purpose="people", at=debate.now + seconds))
    return False


STAGES: dict[Stage, Callable[[Debate], Stage | None]] = {
    "reading": lambda _: "framing",
    "framing": _frame,
    "opening": _open,
    "round": _hold_round,
    "asking": _await_answer,
    "gap": _leave_gap,
    "last_call": _call_last,
    "ballot": _vote,
    "brief": _write_brief,
    "reopening": _next_round,
}
