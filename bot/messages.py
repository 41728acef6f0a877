"""Messages and reactions. Those that concern no debate are dropped here, unlogged."""

from contextlib import suppress
from typing import Any

from bot import direct, sharing
from bot.services import ERASED, Services
from roundtable.debate import keywords
from roundtable.debate.commands import Hear, TakeOut
from roundtable.debate.errors import EffectError
from roundtable.slack import echo
from roundtable.slack.incoming import APPROVE, REJECT, from_a_person, reaction_command, reply_of
from roundtable.slack.thread import Deleted
from roundtable.slack.views.brief import NUMBERS
from roundtable.store import keys

ON_THE_BRIEF = "To decide, react on <{link}|the brief>, in this card's thread."


def message(bot: Services, event: dict[str, Any]) -> None:
    subtype = event.get("subtype")
    found = event.get(
        {"message_changed": "message", "message_deleted": "previous_message"}.get(subtype or "", ""), event
    )
    deleted = subtype == "message_deleted" or found.get("subtype") == "tombstone"
    if found is event and event.get("text") == echo.TEXT:
        _echo(bot, "message", event["channel"], event["ts"])
    if not (deleted or from_a_person(found)):
        return
    channel, ts = event["channel"], event.get("deleted_ts") or found["ts"]
    if deleted:
        bot.engine.debates.note_deleted(channel, ts)  # first, so that a search sees this or is seen below
        for user_of_it in bot.engine.debates.using(channel, ts):
            bot.apply(user_of_it, TakeOut((ts,)))
    debate_id = bot.engine.debates.owner(channel, found.get("thread_ts") or ts)
    if debate_id and deleted:
        bot.apply(debate_id, Deleted(ts))
    elif debate_id:
        reply = reply_of(bot.slack, found)
        bot.apply(debate_id, Hear(reply))
        if keywords.action_of(reply.text) is keywords.stop:
            bot.acknowledge_stop(debate_id, reply.id)
    elif (root := event.get("thread_ts")) and bot.engine.debates.was_erased(channel, root):
        bot.slack.whisper(channel, event["user"], root, text=f"{ERASED} Ask a new question with `/roundtable`.")
    elif channel.startswith("D"):
        direct.message(bot, channel, found | {"ts": ts}, new=found is event and not deleted, deleted=deleted)


def reaction(bot: Services, event: dict[str, Any]) -> None:
    item = event["item"]
    if event["reaction"] == echo.EMOJI and item["type"] == "message":
        _echo(bot, "reaction", item["channel"], item["ts"])
    debate_id = bot.engine.debates.owner(item["channel"], item["ts"]) if item["type"] == "message" else None
    stored = bot.engine.debates.load(debate_id) if debate_id else None
    if not stored and item.get("channel", "").startswith("D") and event["type"] == "reaction_added":
        _reaction_in_private(bot, event)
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


def _echo(bot: Services, event: str, channel: str, ts: str) -> None:
    """Tell `roundtable doctor --live` that its event has arrived."""
    bot.engine.redis.set(keys.echo(event, channel, ts), 1, ex=60)


def _reaction_in_private(bot: Services, event: dict[str, Any]) -> None:
    """A ✅ decides in the thread, so someone who puts one on a copy of the brief must hear that it did not."""
    item, user = event["item"], event["user"]
    if event["reaction"].partition("::")[0] in (*APPROVE, *REJECT, *NUMBERS) and not bot.slack.person(user).bot:
        with suppress(EffectError):  # the message is gone, or the app may not read direct messages
            found = [each for each in bot.slack.thread(item["channel"], item["ts"]) if each["ts"] == item["ts"]]
            sharing.explain_copy(bot, item["channel"], user, found)
