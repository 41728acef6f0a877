"""What a person writes to Roundtable in their direct messages. A question starts a private debate there."""

import re
from typing import Any

from bot import commands, lists
from bot.services import Services
from roundtable.config.asking import KEY
from roundtable.slack.attachments import attachments_of
from roundtable.slack.blocks import Content
from roundtable.slack.incoming import without_mention
from roundtable.slack.thread import Place

QUESTION_MARK = re.compile("[?？؟]")
COURTESY = re.compile(r"\W*(thanks?|thx|cheers|ok(ay)?|great|perfect|got it)\b", re.IGNORECASE)
SHORTEST_STATEMENT = 24  # in bytes, which count a script without spaces about as they count ours


def message(bot: Services, event: dict[str, Any]) -> None:
    """A top-level message. People chat here too, so one without a question mark needs some substance."""
    channel, user, text = event["channel"], event["user"], without_mention(bot.slack, event.get("text", ""))

    def act() -> Content | None:
        if commands.is_stale(bot, text, channel, event["ts"]):
            return None
        if answer := commands.subcommand(bot, text, user, channel):
            return answer
        chat = COURTESY.match(text) or len(text.encode()) < SHORTEST_STATEMENT
        if chat and not (QUESTION_MARK.search(text) or KEY.match(text)):
            return lists.welcome(direct=True)
        place = Place(channel=channel, mention_ts=event["ts"])
        return commands.start(bot, event["ts"], text, user, place, attachments_of(event))

    if answer := commands.answered(act, text):
        bot.slack.whisper(channel, user, None, **answer.arguments())
