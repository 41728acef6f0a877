"""Questions put to @Roundtable."""

from typing import Any

from bot import commands
from bot.choices import Asked
from bot.services import Services
from roundtable.slack.attachments import attachments_of
from roundtable.slack.blocks import Content, note
from roundtable.slack.incoming import from_a_person, without_mention
from roundtable.slack.thread import Place


def mention(bot: Services, event: dict[str, Any]) -> None:
    """Start a debate. Inside a debate's own thread, the same reply also arrives as a message, and is heard there."""
    channel, user, thread_ts = event["channel"], event.get("user", ""), event.get("thread_ts", "")
    debates = bot.engine.debates
    if not from_a_person(event) or channel.startswith("D"):  # there it arrives as a message too
        return
    if thread_ts and (debates.owner(channel, thread_ts) or debates.was_erased(channel, thread_ts)):
        return

    def act() -> Content | None:
        return answer(bot, channel, event) if bot.takes(channel, event["ts"]) else None

    if told := commands.answered(act, without_mention(bot.slack, event["text"])):
        bot.slack.whisper(channel, user, thread_ts, **told.arguments())


def answer(bot: Services, channel: str, message: dict[str, Any], response_url: str = "") -> Content | None:
    """Do what a message asks, and give what its author is to be told."""
    if not (text := without_mention(bot.slack, message["text"])):
        return note("Add your question after the mention, as in `@Roundtable Which vendor should we pick?`")
    ts, root = message["ts"], message.get("thread_ts", "")
    place = Place(channel=channel, mention_ts=ts, origin_ts="" if root == ts else root, response_url=response_url)
    return commands.obey(
        bot, Asked(id=ts, user=message["user"], place=place, attachments=attachments_of(message)), text
    )
