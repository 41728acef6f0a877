"""Messages and reactions. Those that concern no debate are dropped here, unlogged."""

from typing import Any

from bot import direct as private
from bot.services import Services
from roundtable.debate import keywords
from roundtable.debate.commands import Hear
from roundtable.slack import direct
from roundtable.slack.incoming import from_a_person, reaction_command, reply_of
from roundtable.slack.thread import Deleted

NOT_SURE = (
    "I did not pass that on, since I am not sure what it is for. To answer an invitation, reply in its thread or use "
    "its form. To start a private debate, end your message with a question mark."
)
ON_THE_BRIEF = "To decide, react on <{link}|the brief>, in this card's thread."


def message(bot: Services, event: dict[str, Any]) -> None:
    subtype = event.get("subtype")
    found = event.get(
        {"message_changed": "message", "message_deleted": "previous_message"}.get(subtype or "", ""), event
    )
    deleted = subtype == "message_deleted" or found.get("subtype") == "tombstone"
    if not (deleted or from_a_person(found)):
        return
    channel, ts = event["channel"], event.get("deleted_ts") or found["ts"]
    debate_id = bot.engine.debates.owner(channel, found.get("thread_ts") or ts)
    if debate_id and deleted:
        bot.apply(debate_id, Deleted(ts))
    elif debate_id:
        reply = reply_of(bot.slack, found)
        bot.apply(debate_id, Hear(reply))
        if keywords.action_of(reply.text) is keywords.stop:
            bot.acknowledge_stop(debate_id, reply.id)
    elif channel.startswith("D"):
        _direct(bot, event, found | {"ts": ts}, deleted=deleted)


def _direct(bot: Services, event: dict[str, Any], found: dict[str, Any], *, deleted: bool) -> None:
    """An answer to an invitation or, failing that, a question for a private debate."""
    channel, thread_ts = event["channel"], found.get("thread_ts")
    around = bot.slack.thread(channel, thread_ts)[:1] if thread_ts else direct.recent(bot.slack, channel)
    debates = list(direct.invitations(bot.slack, around, bot.engine.debates.get))
    reply_id = f"{channel}/{found['ts']}"
    answered = [debate for debate in debates if reply_id in debate.inbox.handled]
    if not answered and event.get("subtype") in ("message_changed", "message_deleted"):
        return  # editing a message does not make an answer of it
    answered = answered or [debate for debate in debates if thread_ts or direct.answers(debate, found)]
    if len(answered) == 1:
        bot.apply(answered[0].id, Deleted(reply_id) if deleted else Hear(direct.answer_of(bot.slack, channel, found)))
    elif answered or any(direct.may_answer(debate, found) for debate in debates):
        if bot.first_delivery(channel, found["ts"]):
            bot.slack.web.chat_postMessage(channel=channel, text=NOT_SURE)
    elif not thread_ts:
        private.message(bot, event)


def reaction(bot: Services, event: dict[str, Any]) -> None:
    item = event["item"]
    debate_id = bot.engine.debates.owner(item["channel"], item["ts"]) if item["type"] == "message" else None
    stored = bot.engine.debates.load(debate_id) if debate_id else None
    if not (stored and stored.thread) or bot.slack.person(event["user"]).bot:
        return
    debate, thread, added = stored.debate, stored.thread, event["type"] == "reaction_added"
    by = bot.actor(event["user"], float(event["event_ts"]))
    version = next((post.ref for post in thread.posts("brief") if post.ts == item["ts"]), 0)
    if not (command := reaction_command(by, version, event["reaction"], added=added)):
        return
    if version:
        bot.apply(stored.id, command)
    elif added and by.user in debate.setup.deciders and debate.status in ("recommended", "needs_person"):
        link = thread.link(thread.ts_of("brief", len(debate.outcome.briefs)) or thread.card_ts, thread.card_ts)
        bot.slack.whisper(debate.channel, by.user, "", text=ON_THE_BRIEF.format(link=link))
