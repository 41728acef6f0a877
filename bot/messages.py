"""Messages, mentions and reactions. Those that concern no debate are dropped here, unlogged."""

from typing import Any

from bot import commands
from bot.desk import Desk
from roundtable.debate.events import Deleted, Reacted
from roundtable.debate.intents import intent_of
from roundtable.debate.setup import Place
from roundtable.slack.attachments import attachments_of
from roundtable.slack.blocks import Content
from roundtable.slack.incoming import from_a_person, reply_of, without_mention


def message(desk: Desk, event: dict[str, Any]) -> None:
    subtype = event.get("subtype")
    found = event.get(
        {"message_changed": "message", "message_deleted": "previous_message"}.get(subtype or "", ""), event
    )
    deleted = subtype == "message_deleted" or found.get("subtype") == "tombstone"
    if not (deleted or (from_a_person(found) and "thread_ts" in found)):
        return
    debate_id = desk.engine.debates.owner(
        event["channel"], found.get("thread_ts") or event.get("deleted_ts") or found["ts"]
    )
    if debate_id and deleted:
        desk.apply(debate_id, Deleted(event.get("deleted_ts") or found["ts"]))
    elif debate_id:
        reply = reply_of(desk.slack, found)
        debate = desk.apply(debate_id, reply)
        if intent_of(reply.text) == "stop":
            desk.acknowledge_stop(debate, reply.ts)


def mention(desk: Desk, event: dict[str, Any]) -> None:
    """Start a debate. Inside a debate's own thread, the same reply also arrives as a message, and is heard there."""
    channel, user, thread_ts = event["channel"], event.get("user", ""), event.get("thread_ts", "")
    if not from_a_person(event) or (thread_ts and desk.engine.debates.owner(channel, thread_ts)):
        return
    text = without_mention(desk.slack, event["text"])
    place = Place(channel=channel, mention_ts=event["ts"], origin_ts=thread_ts)

    def act() -> Content | None:
        if not text:
            return commands.note(
                "Add your question after the mention, as in `@Roundtable Which vendor should we pick?`"
            )
        # Slack may resend an event hours later, when a resume-all would undo a later stop-all.
        if text.casefold() in ("stop-all", "resume-all") and not desk.first_delivery(channel, event["ts"]):
            return None
        if answer := commands.subcommand(desk, text, user, channel):
            return answer
        desk.open(event["ts"], desk.request(text), user, place, attachments_of(event))
        return None

    if answer := commands.answered(act, text):
        desk.slack.whisper(channel, user, thread_ts, **answer.arguments())


def reaction(desk: Desk, event: dict[str, Any]) -> None:
    item = event["item"]
    debate_id = desk.engine.debates.owner(item["channel"], item["ts"]) if item["type"] == "message" else None
    if debate_id and not (person := desk.slack.person(event["user"])).bot:
        added, at = event["type"] == "reaction_added", float(event["event_ts"])
        desk.apply(debate_id, Reacted(item["ts"], event["user"], event["reaction"], added, at, person.member))
