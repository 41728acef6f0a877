"""A Slack message as an event, whether it came from a listener or from rereading the thread."""

import re
from typing import Any

from roundtable.debate.events import Replied
from roundtable.slack.attachments import attachments_of
from roundtable.slack.client import Slack
from roundtable.slack.text import readable

FROM_PEOPLE = (None, "thread_broadcast", "file_share", "me_message")


def from_a_person(message: dict[str, Any]) -> bool:
    human = message.get("user") not in (None, "USLACKBOT") and not message.get("bot_id")
    return human and message.get("subtype") in FROM_PEOPLE


def without_mention(slack: Slack, text: str) -> str:
    """A message's markup with the mentions of the bot taken out."""
    return re.sub(rf"<@{slack.identity['user_id']}(\|[^>]*)?>[,:]?", "", text).strip()


def reply_of(slack: Slack, message: dict[str, Any]) -> Replied:
    text = message.get("text", "").strip()
    rest = without_mention(slack, text)
    return Replied(
        ts=message["ts"],
        user=message["user"],
        text=readable(rest, slack.name_of),
        edited=message.get("edited", {}).get("ts", ""),
        to_bot=rest != text,
        attachments=attachments_of(message),
    )
