"""A Slack message as its reader sees it, in the Markdown that a plain answer is written in."""

import re
from collections.abc import Callable

from rich.emoji import Emoji

from roundtable.sandbox.slack import Message
from roundtable.sandbox.slack.text import Json, flat, texts
from roundtable.slack.blocks import STATE
from roundtable.slack.text import readable

BOLD = re.compile(r"\*([^*\n]+)\*")
BULLET = re.compile(r"^( *)• ", re.MULTILINE)


def markdown(message: Message, name_of: Callable[[str], str]) -> str:
    """Without its controls, or the line that says how to use them."""

    def prose(text: Json) -> str:
        words = text["text"]
        if text["type"] == "mrkdwn":
            words = readable(BULLET.sub(r"\1- ", BOLD.sub(r"**\1**", words)), name_of)
        return Emoji.replace(words)

    def cell(content: Json) -> str:
        words = re.sub(r"<@(\w+)>", lambda mention: f"@{name_of(mention[1])}", flat(content))
        return " ".join(Emoji.replace(words).replace("|", "\\|").split())

    def block(content: Json) -> str:
        if content["type"] != "table":
            return "\n".join(map(prose, texts([content])))
        head, *rows = ([*map(cell, row)] for row in content["rows"])
        return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])

    shown = [each for each in message.blocks if not each.get("block_id", "").startswith(STATE)]
    return "\n\n".join(filter(None, map(block, shown))) if message.blocks else readable(message.text, name_of)
