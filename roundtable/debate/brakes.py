"""Stopping, pausing, resuming, wrapping up and the limits on time. None of it needs a model or a worker."""

from roundtable.debate import facts, stages
from roundtable.debate.effects import Admit, Answer, Step
from roundtable.debate.state import Control, Debate

STALLED_MINUTES = 10


def control(debate: Debate, given: Control) -> bool:
    """A person's control. False, and they are told, if there is nothing left for it to control."""
    if debate.finished or debate.closed:
        debate.refuse(given.user, "", "closed" if debate.closed else "finished")
        return False
    if given.at >= debate.run.since and given not in debate.run.controls:
        _add(debate, given)
    return True


def halt(debate: Debate, reason: str, user: str = "") -> None:
    """Stop from outside the thread. No call of any kind survives it."""
    for call in debate.work.of(Answer):
        debate.refuse(call.reply.user, "follow_up", "no_answer", reason)
    debate.work.cancel(Answer)
    if debate.live or debate.status == "paused":
        _impose(debate, Control(at=0, kind="stop", user=user, reason=reason))


def fail(debate: Debate, control: Control) -> None:
    """Stop and record why. Resuming tries the same step again, with a fresh clock."""
    if debate.live:
        debate.run.seconds, debate.run.cut_short = 0, ""
        _impose(debate, control)


def answered(debate: Debate) -> None:
    """Stop, since no panel is needed. Resuming convenes one."""
    _impose(debate, Control(at=0, kind="stop", cause="answered"))


def failure(reason: str) -> Control:
    return Control(at=0, kind="fail", reason=reason)


def rest(debate: Debate) -> None:
    """Give up the work and the slot that the debate no longer wants.

    An aborted call is billed all the same, so a pause keeps the steps under way, unless they wait for a busy model.
    """
    for step in debate.work.of(Step) if debate.status == "paused" else ():
        if step.waits and step.at >= debate.now:
            debate.work.cancel(Step, id=step.id)
    if debate.wants_slot:
        return
    debate.work.cancel(Step)
    debate.work.cancel(Admit)
    debate.run.slot = "none"


def count_time(debate: Debate, now: float) -> None:
    if debate.run.ticking:
        debate.run.seconds += max(now - debate.now, 0)
    else:
        debate.run.progress_at = now
    debate.now = now


def should_be_moving(debate: Debate) -> bool:
    """Waiting for a person, a slot or a busy model is not running time."""
    stage = debate.stage
    waits_for_people = debate.wait_ends is not None and not debate.work.of(Step)
    waits = isinstance(stage, stages.Entering) or debate.run.slot == "queued" or waits_for_people or debate.model_busy
    return debate.live and debate.wants_slot and not waits


def next_check(debate: Debate) -> float | None:
    if not debate.run.ticking:
        return None
    stalls = debate.run.progress_at + STALLED_MINUTES * 60
    return stalls if _finishing(debate) else min(stalls, debate.now + _left(debate))


def check_time(debate: Debate) -> None:
    if not debate.run.ticking:
        return
    if debate.now >= debate.run.progress_at + STALLED_MINUTES * 60:
        fail(debate, Control(at=0, kind="fail", cause="stalled"))
    elif _left(debate) <= 0 and not _finishing(debate):
        if debate.transcript.spoken:
            debate.run.cut_short = "time"
        else:
            fail(debate, Control(at=0, kind="fail", cause="too_slow"))


def _add(debate: Debate, given: Control) -> None:
    before = debate.status
    debate.run.controls.append(given)
    debate.tell(facts.Controlled(given.kind, given.user, given.reason or given.cause))
    if debate.status != before and debate.status in ("stopped", "failed") and not debate.answered:
        debate.tell(facts.Braked())


def _impose(debate: Debate, imposed: Control) -> None:
    # Our clock is not the one that orders people's controls, so this goes straight after the latest of them.
    latest = max((given.at for given in debate.run.controls), default=0)
    _add(debate, imposed.model_copy(update={"at": latest}))


def _left(debate: Debate) -> float:
    return debate.setup.max_minutes * 60 - debate.run.seconds


def _finishing(debate: Debate) -> bool:
    """A brief that is under way may finish, however late."""
    return isinstance(debate.stage, stages.Writing) or bool(debate.run.cut_short)
