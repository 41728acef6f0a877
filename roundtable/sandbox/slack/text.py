"""What Slack reads out of a message's blocks: its words, its controls and whom it notifies."""

import re
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

BRACKETED = re.compile(r"<(?:@([UW][A-Z0-9]+)|!(here|channel|everyone)|!subteam\^(\w+))(?:\|[^>]*)?>")
BARE = re.compile(r"(?<![\w<])@(here|channel|everyone)\b")


def texts(blocks: list[Json]) -> Iterator[Json]:
    """The text objects that a reader sees, leaving out the labels of controls."""
    for block in blocks:
        yield from (block[key] for key in ("text", "label", "hint") if key in block)
        yield from block.get("fields", [])
        if block["type"] == "context":
            yield from (element for element in block["elements"] if "text" in element)


def controls(blocks: list[Json], kind: str) -> Iterator[tuple[Json, Json]]:
    """Each interactive element of one type, with the block that holds it."""
    for block in blocks:
        for element in [*block.get("elements", []), block.get("accessory")]:
            if element and element["type"] == kind:
                yield block, element


def pings(text: str, blocks: list[Json], *, link_names: bool = False) -> list[str]:
    """The user ids, group ids and words (`here`, `channel`, `everyone`) that would notify someone."""
    parsed = [(text, link_names)]
    parsed += [(each["text"], not each.get("verbatim")) for each in texts(blocks) if each["type"] == "mrkdwn"]
    found: set[str] = set()
    for words, bare_is_live in parsed:
        found.update("".join(groups) for groups in BRACKETED.findall(words))
        if bare_is_live:
            found.update(BARE.findall(words))
    return sorted(found)
