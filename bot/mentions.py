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
    text = without_mention(bot.slack, event["text"])
    place = Place(channel=channel, mention_ts=event["ts"], origin_ts=thread_ts)

    def act() -> Content | None:
        if not text:
            return note("Add your question after the mention, as in `@Roundtable Which vendor should we pick?`")
        return commands.obey(
            bot, Asked(id=event["ts"], user=user, place=place, attachments=attachments_of(event)), text
        )

    if answer := commands.answered(act, text):
        bot.slack.whisper(channel, user, thread_ts, **answer.arguments())
