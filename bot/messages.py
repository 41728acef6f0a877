"""Messages and reactions. Those that concern no debate are dropped here, unlogged."""

from typing import Any

from bot.services import Services
from roundtable.debate.commands import Hear
from roundtable.debate.intents import intent_of
from roundtable.slack.incoming import from_a_person, reaction_command, reply_of
from roundtable.slack.thread import Deleted


def message(bot: Services, event: dict[str, Any]) -> None:
    subtype = event.get("subtype")
    found = event.get(
        {"message_changed": "message", "message_deleted": "previous_message"}.get(subtype or "", ""), event
    )
    deleted = subtype == "message_deleted" or found.get("subtype") == "tombstone"
    if not (deleted or (from_a_person(found) and "thread_ts" in found)):
        return
    debate_id = bot.engine.debates.owner(
        event["channel"], found.get("thread_ts") or event.get("deleted_ts") or found["ts"]
    )
    if debate_id and deleted:
        bot.apply(debate_id, Deleted(event.get("deleted_ts") or found["ts"]))
    elif debate_id:
        reply = reply_of(bot.slack, found)
        bot.apply(debate_id, Hear(reply))
        if intent_of(reply.text) == "stop":
            bot.acknowledge_stop(debate_id, reply.id)


def reaction(bot: Services, event: dict[str, Any]) -> None:
    item = event["item"]
    debate_id = bot.engine.debates.owner(item["channel"], item["ts"]) if item["type"] == "message" else None
    stored = bot.engine.debates.load(debate_id) if debate_id else None
    if not (stored and stored.thread) or bot.slack.person(event["user"]).bot:
        return
    by, added = bot.actor(event["user"], float(event["event_ts"])), event["type"] == "reaction_added"
    for post in stored.thread.posts("brief"):
        if post.ts == item["ts"] and (command := reaction_command(by, post.ref, event["reaction"], added=added)):
            bot.apply(stored.id, command)
