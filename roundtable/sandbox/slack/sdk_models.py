"""A second opinion on blocks and views, from slack-sdk's own models, which share none of our misreadings."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models.blocks import Block
from slack_sdk.models.views import View

from roundtable.sandbox.slack.text import Json


def objections(content: list[Json] | Json) -> list[str]:
    """What the models refuse, or do not know, in a message's blocks or in a view."""
    parts = content if isinstance(content, list) else [content]
    return [objection for part in parts for objection in _objections(json.dumps(part))]


@lru_cache(maxsize=4_096)  # most of an edited message is as it was
def _objections(text: str) -> list[str]:
    part = json.loads(text)
    try:
        model = View(**part) if part["type"] in ("modal", "home") else Block.parse(part)
        kept = model.to_dict() if model else None
    except (SlackObjectFormationError, TypeError) as error:
        return [f"slack-sdk refuses this {part['type']}: {error}"]
    return [f"slack-sdk does not know {path}" for path in _lost(json.loads(text), kept, part["type"])]


def _lost(sent: Any, kept: Any, path: str) -> Iterator[str]:
    """The models leave out what they do not know, and also whatever is empty."""
    if kept is None:
        yield from [path] * (sent not in (None, "", [], {}))
    elif isinstance(sent, dict):
        for key, value in sent.items():
            yield from _lost(value, kept.get(key), f"{path}/{key}")
    elif isinstance(sent, list):
        for index, value in enumerate(sent):
            yield from _lost(value, kept[index] if index < len(kept) else None, f"{path}/{index}")
