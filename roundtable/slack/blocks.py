"""Block Kit, built so that no text can pass Slack's limits."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from roundtable.debate.setup import Persona
from roundtable.slack.text import escape, unescape
from roundtable.text import clip, one_line

Block = dict[str, Any]

MAX_BLOCKS = 50
MAX_TEXT = 2_900  # under Slack's 3,000, with room to close and reopen a code block
STATE = "state-"
FENCE = "```"
WHOLE_PIECES = re.compile(r"<[^<>]{0,1000}>|&\w+;|[^\s&<]{1,100}|.", re.DOTALL)


@dataclass(frozen=True)
class Content:
    """A message. `gist` is the plain text of its notification."""

    gist: str
    blocks: list[Block]
    speaker: Persona | None = None
    minor: str = ""  # a part of the text whose change is not worth an edit by itself

    def digest(self) -> str:
        whole = json.dumps([self.gist, self.blocks], ensure_ascii=False).replace(self.minor, "")
        return sha256(whole.encode(errors="replace")).hexdigest()[:12]

    def arguments(self) -> dict[str, Any]:
        blocks = self.blocks
        if len(blocks) > MAX_BLOCKS:  # the end has the status and the buttons
            blocks = [*blocks[: MAX_BLOCKS - 6], *context("…"), *blocks[-5:]]
        return {"text": escape(one_line(self.gist, 300)), "blocks": blocks}


def section(*lines: str) -> list[Block]:
    """Lines of mrkdwn, leaving out the empty ones, in as many blocks as they need."""
    return [{"type": "section", "text": text} for text in _texts(lines)]


def state(*lines: str) -> list[Block]:
    """The section of a post that says where things stand. It goes when the debate is erased."""
    return [block | {"block_id": f"{STATE}{n}"} for n, block in enumerate(section(*lines))]


def note(mrkdwn: str) -> Content:
    return Content(unescape(mrkdwn), section(mrkdwn))


def context(*lines: str) -> list[Block]:
    return [{"type": "context", "elements": [text]} for text in _texts(lines)]


def actions(debate_id: str, *elements: Block, version: int = 0) -> list[Block]:
    """A row of controls. Its id tells the bot which debate, and which version of the brief, they belong to."""
    return [{"type": "actions", "block_id": f"{debate_id}:{version}", "elements": list(elements)}] if elements else []


def button(label: str, action: str, value: str = "", style: str = "") -> Block:
    element = {"type": "button", "text": plain(label), "action_id": f"{action}:{value}"}
    return {**element, "style": style} if style else element


def plain(text: str, most: int = 75) -> Block:
    return {"type": "plain_text", "text": clip(text, most)}


def modal(title: str, blocks: list[Block], **more: object) -> Block:
    return {"type": "modal", "title": plain(title, 24), "blocks": blocks[:100], **more}


def field(name: str, label: str, element: Block, *, optional: bool = True) -> Block:
    element = {**element, "action_id": name}
    return {"type": "input", "block_id": name, "label": plain(label), "element": element, "optional": optional}


def mentions(users: Iterable[str]) -> str:
    return ", ".join(f"<@{user}>" for user in users)


def _texts(lines: Iterable[str]) -> Iterator[Block]:
    chunk = ""
    for line in "\n".join(filter(None, lines)).splitlines(keepends=True):
        for piece in [line] if len(line) <= MAX_TEXT else WHOLE_PIECES.findall(line):
            if len(chunk) + len(piece) > MAX_TEXT:
                fence = FENCE if chunk.count(FENCE) % 2 else ""
                yield from _text(chunk + fence)
                chunk = fence
            chunk += piece
    yield from _text(chunk)


def _text(text: str) -> Iterator[Block]:
    # Without `verbatim`, Slack turns a bare @here into a ping.
    if text.strip():
        yield {"type": "mrkdwn", "text": text.strip("\n"), "verbatim": True}
