"""The one dispatcher: an event goes in, and the debate and its pending effects change."""

from roundtable.debate import approval, clock, controls, failures, flow, hearing, outbox, requests, results
from roundtable.debate.events import (
    Began,
    Deleted,
    Event,
    Expired,
    Failed,
    Halted,
    Pressed,
    Reacted,
    Reconnected,
    Replied,
    Result,
)
from roundtable.debate.state import Control, Debate


def decide(debate: Debate, event: Event, now: float, cost_usd: float) -> None:
    """Apply an event in place. The effects to start and cancel are the changes to `debate.pending`."""
    before = outbox.faces(debate)
    clock.tick(debate, now)
    debate.cost_usd = cost_usd
    if not debate.progress_at:
        debate.progress_at = now
        debate.log("start", user=debate.setup.asker, format=debate.setup.format.name, urgent=debate.setup.urgent)
    if debate.live or isinstance(event, Replied | Reacted | Pressed):
        debate.active_at = now
    if isinstance(event, Result) or not debate.forgotten:
        _dispatch(debate, event)
    outbox.tidy(debate)
    flow.advance(debate)
    debate.admitted = debate.admitted and debate.live
    clock.wind(debate)
    outbox.mark_stale(debate, before)
    outbox.flush(debate)


def _dispatch(debate: Debate, event: Event) -> None:
    match event:
        case Replied():
            hearing.replied(debate, event)
        case Deleted():
            hearing.deleted(debate, event.ts)
        case Reacted():
            approval.reacted(debate, event)
        case Pressed():
            _pressed(debate, event)
        case Halted():
            controls.halt(debate, event.reason, event.user)
        case Expired():
            requests.expire_sources(debate)
        case Reconnected():
            outbox.reread(debate)
        case Began() if event.effect in debate.pending:
            debate.cache_warm = True
        case Failed() if event.effect in debate.pending:
            failures.failed(debate, debate.pending.pop(event.effect), event)
        case Result() if event.effect in debate.pending:
            results.succeeded(debate, debate.pending.pop(event.effect), event)


def _pressed(debate: Debate, press: Pressed) -> None:
    match press.action:
        case "stop" | "pause" | "resume" | "wrap_up" as intent:
            controls.apply(debate, Control(ts=press.ts, intent=intent, user=press.user))
        case "carry_on" if debate.stage == "asking":
            debate.people_had_time = True
        case "forget":
            requests.forget(debate, press)
        case _ if 0 < press.version <= len(debate.briefs):
            approval.pressed(debate, press)
