"""The words of a Slack message. Apps often leave `text` short or empty, and put the substance in blocks."""

from typing import Any

from roundtable.slack.attachments import Payload, dicts
from roundtable.slack.text import escape

_LINES = ("rich_text", "rich_text_list")
_MENTIONS = {"user": ("@", "user_id"), "channel": ("#", "channel_id"), "broadcast": ("!", "range")}
_MENTIONS |= {"usergroup": ("!subteam^", "usergroup_id")}
_WORDED = ("title", "subtitle", "text", "body", "description", "details", "output")
_NOT_TEXT = ("actions", "input", "context_actions", "button", "table", "image")  # a table is a source of its own


def markup_of(message: Payload) -> str:
    """In Slack's markup. A person's blocks only repeat their text."""
    parts = [message.get("text")]
    if message.get("bot_id"):
        cards = [each for each in dicts(message.get("attachments")) if not each.get("from_url")]
        for holder in (message, *cards):
            parts += [holder.get("pretext"), holder.get("title"), holder.get("text")]
            parts += [f"{field.get('title', '')}: {field.get('value', '')}" for field in dicts(holder.get("fields"))]
            parts += [*map(_markup, dicts(holder.get("blocks"))), holder.get("footer")]
    return "\n".join(dict.fromkeys(part.strip() for part in parts if isinstance(part, str) and part.strip()))


def has_pictures(message: Payload) -> bool:
    """Those that an app shows by address, which is never opened."""
    cards = [each for each in dicts(message.get("attachments")) if not each.get("from_url")]
    kinds = {block.get("type") for holder in (message, *cards) for block in dicts(holder.get("blocks"))}
    return bool(kinds & {"image", "data_visualization"}) or any(card.get("image_url") for card in cards)


def _markup(node: Any) -> str:
    if not isinstance(node, dict):
        return escape(node) if isinstance(node, str) else ""
    kind, style = str(node.get("type")), node.get("style")
    if kind in _NOT_TEXT:
        return ""
    if kind in ("mrkdwn", "plain_text"):
        return str(node.get("text") or "")
    if isinstance(style, dict) and style.get("strike"):
        return f"~{_markup(node | {'style': None})}~"
    if kind in _MENTIONS:
        sign, key = _MENTIONS[kind]
        return f"<{sign}{node.get(key)}>"
    if kind == "emoji":
        return f":{node.get('name')}:"
    if kind in ("link", "date"):
        return _markup(node.get("text") or node.get("fallback") or node.get("url"))
    children = [*(node.get(key) for key in _WORDED), *dicts(node.get("fields")), *dicts(node.get("elements"))]
    parts = list(filter(None, map(_markup, children)))
    if kind == "rich_text_list" and style == "ordered":
        before = offset if isinstance(offset := node.get("offset"), int) else 0
        parts = [f"{number}. {part}" for number, part in enumerate(parts, before + 1)]
    is_one_line = kind.startswith("rich_text") and kind not in _LINES
    return ("" if is_one_line else "\n").join(parts)
