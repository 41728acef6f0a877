"""Questions put to @Roundtable."""

from typing import Any

from bot import commands
from bot.services import ERASED, Services
from roundtable.slack.attachments import attachments_of
from roundtable.slack.blocks import Content, note
from roundtable.slack.incoming import from_a_person, without_mention
from roundtable.slack.thread import Place


def mention(bot: Services, event: dict[str, Any]) -> None:
    """Start a debate. Inside a debate's own thread, the same reply also arrives as a message, and is heard there."""
    channel, user, thread_ts = event["channel"], event.get("user", ""), event.get("thread_ts", "")
    if not from_a_person(event) or (thread_ts and bot.engine.debates.owner(channel, thread_ts)):
        return
    if channel.startswith("D") and not thread_ts:  # it arrives as a direct message too
        return
    text = without_mention(bot.slack, event["text"])
    place = Place(channel=channel, mention_ts=event["ts"], origin_ts=thread_ts)

    def act() -> Content | None:
        if thread_ts and bot.engine.debates.was_erased(channel, thread_ts):
            return note(f"{ERASED} Ask a new question in the channel.")
        if not text:
            return note("Add your question after the mention, as in `@Roundtable Which vendor should we pick?`")
        if commands.is_stale(bot, text, channel, event["ts"]):
            return None
        answer = commands.subcommand(bot, text, user, channel)
        return answer or commands.start(bot, event["ts"], text, user, place, attachments_of(event))

    if answer := commands.answered(act, text):
        bot.slack.whisper(channel, user, thread_ts, **answer.arguments())
