"""What a failed effect does to the debate: wait, try again, or give up in a way that people can see."""

from roundtable.debate import controls, drafting, hearing, results
from roundtable.debate.brief import Summary
from roundtable.debate.effects import Admit, Answer, AnyEffect, Enter, Post, Read, Speak, Step, Triage, WriteBrief
from roundtable.debate.events import Failed
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Reading, Speech

ATTEMPTS = 3
MAX_BACKOFFS = 60  # about an hour of outage
MAX_BACKOFF_SECONDS = 60


def failed(debate: Debate, effect: AnyEffect, failure: Failed) -> None:
    if failure.cause != "busy":
        debate.log("failure", effect=effect.type, cause=failure.cause, reason=failure.reason)
    if isinstance(effect, Triage):
        hearing.triaged(debate, effect, "steer", name="")
    elif failure.cause == "busy" and failure.wait:
        debate.start(effect.model_copy(update={"at": debate.now + failure.wait}))
    elif failure.cause == "busy" and effect.waits < MAX_BACKOFFS:
        wait = min(2**effect.waits / 2, MAX_BACKOFF_SECONDS)
        debate.start(effect.model_copy(update={"at": debate.now + wait, "waits": effect.waits + 1}))
    elif failure.cause == "error" and effect.failures + 1 < ATTEMPTS:
        debate.start(effect.model_copy(update={"at": debate.now + effect.failures, "failures": effect.failures + 1}))
    else:
        _give_up(debate, effect, failure)


def _give_up(debate: Debate, effect: AnyEffect, failure: Failed) -> None:
    match effect, failure.cause:
        case _, "gone" if debate.card_ts:
            controls.lose_thread(debate, failure.reason)
        case Answer(), _:
            debate.refuse(effect.user, "follow_up", failure.reason)
        case Admit(), _ if debate.stage == "reopening":
            debate.stage, debate.queued, debate.controls = "done", False, []
            debate.send("notice", text=f"Not reopened. {failure.reason}")
        case Step() | Admit(), "halted":
            controls.halt(debate, failure.reason)
        case WriteBrief(), "money":
            _brief_for_nothing(debate)
        case Step(), "money" if debate.spoken:
            debate.cut_short = "money"
        case Speak(), "error":
            results.record_turn(debate, effect, Speech(), failure.reason)
        case Read(), _:
            debate.readings += [
                Reading(name=attachment.name, problems=(failure.reason,), reply_ts=effect.reply_ts)
                for attachment in effect.attachments
            ]
        case Post(), _:
            debate.outbox = [message for message in debate.outbox if message != effect.message]
            if effect.message.kind in ("card", "turn", "brief"):
                controls.fail(debate, failure.reason)
        case Step() | Enter() | Admit(), _:
            controls.fail(debate, failure.reason)


def _brief_for_nothing(debate: Debate) -> None:
    """With no money for the moderator, use the draft that a late point overtook, or else the count alone."""
    debate.rewrites = drafting.MAX_REWRITES
    debate.draft = debate.spare_draft
    if debate.draft is None:
        debate.cut_short = "money"
        drafting.draft(debate, Summary(), debate.revision)
