"""What Slack reads out of a message's blocks: its words, its controls and whom it notifies."""

import re
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

BRACKETED = re.compile(r"<(?:@([UW][A-Z0-9]+)|!(here|channel|everyone)|!subteam\^(\w+))(?:\|[^>]*)?>")
BARE = re.compile(r"(?<![\w<])@(here|channel|everyone)\b")


def texts(blocks: list[Json]) -> Iterator[Json]:
    """The text objects that a reader sees, leaving out the labels of controls. A table gives one for each row."""
    for block in blocks:
        match block["type"]:
            case "markdown":
                yield block
            case "rich_text":
                yield {"type": "plain_text", "text": flat(block)}
            case "table":
                yield from ({"type": "plain_text", "text": " | ".join(map(flat, row))} for row in block["rows"])
            case "data_visualization":
                yield {"type": "plain_text", "text": block["title"]}
            case "context":
                yield from (element for element in block["elements"] if "text" in element)
            case _:
                yield from (block[key] for key in ("text", "label", "hint") if key in block)
                yield from block.get("fields", [])


def words(blocks: list[Json]) -> str:
    """All the text that a reader sees."""
    return "\n".join(each["text"] for each in texts(blocks))


def flat(rich: Json) -> str:
    """The words of rich text, or of a table's cell."""
    if "elements" in rich:
        return ("\n" if rich["type"] in ("rich_text", "rich_text_list") else "").join(map(flat, rich["elements"]))
    if rich["type"] == "emoji":
        return f":{rich['name']}:"
    return f"<@{rich['user_id']}>" if rich["type"] == "user" else str(rich.get("text") or rich.get("url", ""))


def controls(blocks: list[Json]) -> Iterator[tuple[Json, Json]]:
    """Each interactive element outside the input blocks, with the block that holds it."""
    for block in blocks:
        for element in block["elements"] if block["type"] == "actions" else [block.get("accessory")]:
            if element and "action_id" in element:
                yield block, element


def labels(blocks: list[Json]) -> list[str]:
    """The labels of the buttons."""
    return [element["text"]["text"] for _, element in controls(blocks) if element["type"] == "button"]


def _rich_pings(node: Json) -> Iterator[str]:
    if key := {"user": "user_id", "usergroup": "usergroup_id", "broadcast": "range"}.get(node["type"]):
        yield node[key]
    for child in [*node.get("elements", []), *(cell for row in node.get("rows", []) for cell in row)]:
        yield from _rich_pings(child)


def pings(text: str, blocks: list[Json], *, link_names: bool = False) -> list[str]:
    """The user ids, group ids and words (`here`, `channel`, `everyone`) that would notify someone."""
    parsed = [(text, link_names)]
    parsed += [(each["text"], not each.get("verbatim")) for each in texts(blocks) if each["type"] == "mrkdwn"]
    found = {who for block in blocks for who in _rich_pings(block)}
    for said, bare_is_live in parsed:
        found.update("".join(groups) for groups in BRACKETED.findall(said))
        if bare_is_live:
            found.update(BARE.findall(said))
    return sorted(found)
