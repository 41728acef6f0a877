"""A Slack message as its reader sees it, in the Markdown that a plain answer is written in."""

import re
from collections.abc import Callable
from textwrap import indent

from rich.emoji import Emoji

from roundtable.sandbox.slack import Message
from roundtable.sandbox.slack.text import Json, flat, texts
from roundtable.slack.blocks import STATE
from roundtable.slack.text import readable

BOLD = re.compile(r"\*([^*\n]+)\*")
BULLET = re.compile(r"^( *)• ", re.MULTILINE)
STYLES = {"code": "`", "strike": "~~", "italic": "_", "bold": "**"}


def markdown(message: Message, name_of: Callable[[str], str]) -> str:
    """Without its controls, or the line that says how to use them."""

    def prose(text: Json) -> str:
        words = text["text"]
        if text["type"] == "mrkdwn":
            words = readable(BULLET.sub(r"\1- ", BOLD.sub(r"**\1**", words)), name_of)
        return Emoji.replace(words)

    def rich(node: Json) -> str:
        parts = [*map(rich, node.get("elements", []))]
        match node["type"]:
            case "rich_text":
                return "\n\n".join(part.strip("\n") for part in parts)
            case "rich_text_list":
                numbered = enumerate(parts, node.get("offset", 0) + 1)
                items = [f"{n}. {part}" if node["style"] == "ordered" else f"- {part}" for n, part in numbered]
                return indent("\n".join(items), "    " * node.get("indent", 0))
            case "rich_text_quote":
                return indent("".join(parts), "> ")
            case "rich_text_section" | "rich_text_preformatted":
                return "".join(parts)
        words = f"@{name_of(node['user_id'])}" if node["type"] == "user" else Emoji.replace(flat(node))
        for style, mark in STYLES.items():
            if node.get("style", {}).get(style) and words.strip():
                words = words.replace(words.strip(), f"{mark}{words.strip()}{mark}")
        return words

    def cell(content: Json) -> str:
        return " ".join(rich(content).replace("|", "\\|").split())

    def block(content: Json) -> str:
        match content["type"]:
            case "rich_text":
                return rich(content)
            case "header":
                return f"**{prose(content['text'])}**"
            case "table":
                head, *rows = ([*map(cell, row)] for row in content["rows"])
                return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])
        return "\n".join(map(prose, texts([content])))

    shown = [each for each in message.blocks if not each.get("block_id", "").startswith(STATE)]
    return "\n\n".join(filter(None, map(block, shown))) if message.blocks else readable(message.text, name_of)
