"""What a failed effect does to the debate: wait, try again, or give up in a way that people can see."""

from roundtable.debate import approval, controls, drafting, hearing, results
from roundtable.debate.brief import Summary
from roundtable.debate.effects import (
    Admit,
    Answer,
    AnyEffect,
    Enter,
    Post,
    Read,
    Refresh,
    Reread,
    Speak,
    Step,
    Triage,
    WriteBrief,
)
from roundtable.debate.events import Failed
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Reading, Speech

ATTEMPTS = 3
MAX_BACKOFF_SECONDS = 60
MODEL_BACKOFFS = 12  # about six minutes, so that the cause is known before the debate counts as stalled
SLACK_BACKOFFS = 60  # about an hour


def failed(debate: Debate, effect: AnyEffect, failure: Failed) -> None:
    if failure.cause != "busy":
        debate.log("failure", effect=effect.type, cause=failure.cause, reason=failure.reason)
    calls_model = isinstance(effect, Step | Answer)
    if isinstance(effect, Triage):
        hearing.triaged(debate, effect, "steer", name="")
    elif failure.cause == "busy" and failure.wait and not calls_model:  # pacing, which is routine
        debate.start(effect.model_copy(update={"at": debate.now + failure.wait}))
    elif failure.cause == "busy" and effect.waits < (MODEL_BACKOFFS if calls_model else SLACK_BACKOFFS):
        wait = max(failure.wait, min(2**effect.waits / 2, MAX_BACKOFF_SECONDS))
        debate.start(effect.model_copy(update={"at": debate.now + wait, "waits": effect.waits + 1}))
    elif failure.cause == "error" and (failures := effect.failures + 1) < ATTEMPTS:
        debate.start(effect.model_copy(update={"at": debate.now + failure.wait * failures, "failures": failures}))
    else:
        _give_up(debate, effect, failure)


def _give_up(debate: Debate, effect: AnyEffect, failure: Failed) -> None:
    match effect, failure.cause:
        case _, "gone" if _concerns_the_card(effect):
            controls.lose_thread(debate, "The card was deleted.")
        case Answer(), _:
            debate.refuse(effect.user, "follow_up", failure.reason)
        case Admit(), _ if debate.stage == "reopening":
            debate.stage, debate.queued, debate.controls = "done", False, []
            debate.send("notice", text=f"Not reopened. {failure.reason}")
            approval.settle(debate, debate.briefs[-1])
        case Step() | Admit(), "halted":
            controls.halt(debate, failure.reason)
        case WriteBrief(), "money":
            _brief_for_nothing(debate)
        case Step(), "money" if debate.spoken:
            debate.cut_short = "money"
        case Speak(), cause if cause == "error" or (cause != "money" and _has_its_own_model(debate, effect)):
            results.record_turn(debate, effect, Speech(), failure.reason)
        case Read(), _:
            debate.readings += [
                Reading(name=attachment.name, problems=(failure.reason,), reply_ts=effect.reply_ts)
                for attachment in effect.attachments
            ]
        case Post(), _:
            # A turn is paid for, so it is posted when the debate is retried, unless it is itself what was refused.
            if effect.message.kind != "turn" or failure.cause == "content":
                debate.outbox = [message for message in debate.outbox if message != effect.message]
            if effect.message.kind in ("card", "turn", "brief"):
                controls.fail(debate, failure.reason)
        case Step() | Enter() | Admit(), _:
            controls.fail(debate, failure.reason)


def _concerns_the_card(effect: AnyEffect) -> bool:
    if isinstance(effect, Post):
        return not effect.message.user and effect.message.kind not in ("card", "origin_link", "origin_outcome")
    return isinstance(effect, Reread) or (isinstance(effect, Refresh) and not effect.version)


def _has_its_own_model(debate: Debate, call: Speak) -> bool:
    """The debate can go on without such a persona. Trouble with the moderator's model would stop it anyway."""
    return debate.persona(call.persona).model != debate.setup.format.moderator.model


def _brief_for_nothing(debate: Debate) -> None:
    """With no money for the moderator, use the draft that a late point overtook, or else the count alone."""
    debate.rewrites = drafting.MAX_REWRITES
    debate.draft = debate.spare_draft
    if debate.draft is None:
        debate.cut_short = "money"
        drafting.draft(debate, Summary(), debate.revision)
