"""Replies in the thread: each is heard once, in its latest wording."""

from roundtable.debate import controls, intents, requests
from roundtable.debate.effects import React, Read, Triage
from roundtable.debate.events import Intent, Replied
from roundtable.debate.setup import MAX_REPLIES, MAX_REPLY_CHARS
from roundtable.debate.state import Control, Debate, Seen
from roundtable.debate.transcript import Point

RECEIPTS: dict[Intent, str] = {
    "steer": "eyes",
    "stop": "octagonal_sign",
    "pause": "double_vertical_bar",
    "resume": "arrow_forward",
    "wrap_up": "checkered_flag",
}


def replied(debate: Debate, reply: Replied) -> None:
    seen = debate.replies.get(reply.ts)
    if seen and (seen.intent == "deleted" or float(reply.edited or 0) <= float(seen.edited or 0)):
        return
    if seen and seen.intent not in (None, "aside"):
        debate.replies[reply.ts] = Seen(edited=reply.edited, intent=seen.intent)
        if seen.intent == "steer" and not _too_long(debate, reply):
            _reword(debate, reply.ts, reply.text)
        return
    debate.cancel(Triage, ts=reply.ts)
    debate.replies[reply.ts] = Seen(edited=reply.edited)
    intent = intents.intent_of(reply.text)
    if intent and intent != "aside":
        _act(debate, reply.ts, reply.user, intent)
    elif _too_long(debate, reply):
        _act(debate, reply.ts, reply.user, "aside")
    elif requests.asked(debate, reply):
        debate.replies[reply.ts] = Seen(edited=reply.edited, intent="request")
    elif _after_the_brief(debate, reply) or (intent == "aside" and not reply.attachments):
        _act(debate, reply.ts, reply.user, "aside")
    elif len(debate.points) + len(debate.effects(Triage)) >= MAX_REPLIES:
        _act(debate, reply.ts, reply.user, "aside")
        debate.refuse(
            reply.user, "reply", f"A debate hears at most {MAX_REPLIES} replies. `stop` and `wrap up` still work."
        )
    else:
        _listen(debate, reply)


def triaged(debate: Debate, triage: Triage, intent: Intent, name: str) -> None:
    _act(debate, triage.ts, triage.user, intent)
    if intent != "steer":
        return
    number = 1 + sum(entry.type == "point" for entry in debate.transcript)
    debate.transcript.append(
        Point(number=number, ts=triage.ts, user=triage.user, name=name, text=triage.text, round=debate.round)
    )
    debate.revision += 1
    debate.room_questions = [asked.model_copy(update={"answered": True}) for asked in debate.room_questions]
    if debate.stage != "done":
        called = intents.addressed(triage.text, debate.panel or debate.setup.format.panel)
        debate.addressed += [persona for persona in called if persona not in debate.addressed]


def deleted(debate: Debate, ts: str) -> None:
    if ts == debate.card_ts:
        controls.lose_thread(debate, "The card was deleted.")
        return
    debate.replies[ts] = Seen(intent="deleted")
    debate.cancel(Triage, ts=ts)
    debate.cancel(Read, reply_ts=ts)
    files = {reading.name for reading in debate.readings if reading.reply_ts == ts}
    debate.readings = [reading for reading in debate.readings if reading.reply_ts != ts]
    for index, entry in enumerate(debate.transcript):
        if files and entry.type == "turn":
            findings = tuple(passage for passage in entry.findings if passage.origin not in files)
            debate.transcript[index] = entry.model_copy(update={"findings": findings})
    _reword(debate, ts, "")


def _listen(debate: Debate, reply: Replied) -> None:
    """Nothing is spoken or posted until the reply has been triaged and its files read."""
    if reply.attachments:
        debate.start(Read(attachments=reply.attachments, reply_ts=reply.ts))
    text = reply.text or f"See {', '.join(attachment.name for attachment in reply.attachments)}."
    steers = any(attachment.kind != "link" for attachment in reply.attachments)
    debate.start(Triage(ts=reply.ts, user=reply.user, text=text, steers=steers))


def _act(debate: Debate, ts: str, user: str, intent: Intent) -> None:
    debate.replies[ts] = debate.replies[ts].model_copy(update={"intent": intent})
    if intent == "steer":
        debate.log("steer", user=user, ts=ts)
    elif intent == "aside" or debate.stage == "done":
        return
    else:
        controls.apply(debate, Control(ts=ts, intent=intent, user=user))
    debate.start(React(ts=ts, emoji=RECEIPTS[intent]))


def _reword(debate: Debate, ts: str, text: str) -> None:
    for index, entry in enumerate(debate.transcript):
        if entry.type == "point" and entry.ts == ts and entry.text != text:
            debate.transcript[index] = entry.model_copy(update={"text": text})
            debate.revision += 1
            debate.log("edit" if text else "delete", user=entry.user, ts=ts)


def _after_the_brief(debate: Debate, reply: Replied) -> bool:
    return debate.stage == "done" and float(reply.ts) > float(debate.briefs[-1].ts)


def _too_long(debate: Debate, reply: Replied) -> bool:
    if len(reply.text) <= MAX_REPLY_CHARS or (_after_the_brief(debate, reply) and not reply.to_bot):
        return False
    debate.refuse(
        reply.user,
        "reply",
        f"That reply was not heard: it is over {MAX_REPLY_CHARS:,} characters. Attach it as a file.",
    )
    return True
