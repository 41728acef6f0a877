"""Stopping, pausing, resuming and wrapping up. None of it needs a model or a worker."""

from typing import Literal

from roundtable.debate.effects import Admit, Answer, Step, Timer, Triage
from roundtable.debate.state import Control, Debate


def apply(debate: Debate, control: Control) -> None:
    """A person's control. One older than the latest brief was meant for the debate before it was reopened."""
    outdated = debate.briefs and float(control.ts) < float(debate.briefs[-1].ts)
    if not outdated and control not in debate.controls:
        _add(debate, control)


def _add(debate: Debate, control: Control) -> None:
    if debate.stage == "done" or debate.thread_gone:
        return
    before = debate.status
    debate.controls.append(control)
    debate.log(control.intent, user=control.user, reason=control.reason)
    if debate.status == before:
        return
    debate.progress_at = debate.now
    if debate.live:
        return
    debate.cancel(Step)
    debate.cancel(Admit)
    debate.cancel(Timer, purpose="people")
    debate.admitted = debate.queued = debate.cache_warm = debate.people_had_time = False
    if debate.status != "paused" and has_card(debate):
        debate.send("failed" if debate.status == "failed" else "stopped")


def halt(debate: Debate, reason: str, user: str = "") -> None:
    """Stop from outside the thread. No call of any kind survives it."""
    debate.cancel(Answer)
    for triage in debate.effects(Triage, steers=False):
        debate.cancel(Triage, id=triage.id)
        debate.start(triage.model_copy(update={"steers": True}))
    if debate.live or debate.status == "paused":
        _impose(debate, "stop", reason, user)


def fail(debate: Debate, reason: str) -> None:
    """Stop and record why. Resuming tries the same step again, with a fresh clock."""
    debate.seconds_run, debate.cut_short = 0, ""
    _impose(debate, "fail", reason)


def lose_thread(debate: Debate, reason: str) -> None:
    """There is nowhere left to post, and a post to a missing thread would land in the channel."""
    halt(debate, reason)
    debate.thread_gone, debate.outbox = True, []


def has_card(debate: Debate) -> bool:
    return bool(debate.card_ts) or any(message.kind == "card" for message in debate.outbox)


def _impose(debate: Debate, intent: Literal["stop", "fail"], reason: str, user: str = "") -> None:
    # Our clock is not Slack's, so this goes straight after the latest control instead of at the present time.
    ts = max((control.ts for control in debate.controls), key=float, default="0")
    _add(debate, Control(ts=ts, intent=intent, user=user, reason=reason))
    if debate.place and not has_card(debate):
        debate.send("refusal", user=debate.setup.asker, text=reason)
