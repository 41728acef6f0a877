"""Block Kit, built so that no text can pass Slack's limits."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import accumulate
from typing import Any

from markdown_it.tree import SyntaxTreeNode

from roundtable import markdown
from roundtable.debate.brief import Chart
from roundtable.debate.setup import Persona
from roundtable.slack.text import escape, literal, readable, rendered
from roundtable.text import clip, one_line

Block = dict[str, Any]

MAX_BLOCKS = 50
MAX_MESSAGE = 12_500  # characters of JSON in all of a message's blocks; Slack refuses about 13,000
MAX_PLAIN = 3_900  # Slack refuses an edit whose text passes 4,000
MAX_ROWS, MAX_COLUMNS, MAX_TABLE = 100, 20, 10_000
MAX_TEXT = 2_900  # under Slack's 3,000, with room to close and reopen a code block
STATE = "state-"
FENCE = "```"
CUT = "… (too long for one Slack message, so part is left out)"
NO_BUTTONS = "Slack refused this message's layout, so it has no buttons. Replies and reactions still work."
WHOLE_PIECES = re.compile(r"<[^<>]{0,1000}>|&\w+;|[^\s&<]{1,100}|.", re.DOTALL)


@dataclass(frozen=True)
class Content:
    """A message. `gist` is the plain text of its notification."""

    gist: str
    blocks: list[Block]
    speaker: Persona | None = None
    minor: str = ""  # a part of the text whose change is not worth an edit by itself
    reserve: Sequence[
        Block
    ] = ()  # shown if Slack refuses `blocks`; by default, those with each table as text and no chart

    def digest(self) -> str:
        whole = json.dumps([self.gist, self.blocks], ensure_ascii=False).replace(self.minor, "")
        return sha256(whole.encode(errors="replace")).hexdigest()[:12]

    def arguments(self) -> dict[str, Any]:
        return next(self.forms())

    def forms(self) -> Iterator[dict[str, Any]]:
        """The arguments that send it, best first: its blocks, its reserve, then plain text."""
        gist = escape(one_line(self.gist, 300))
        reserve = list(self.reserve) or [part for block in self.blocks for part in _without_table(block)]
        if reserve != self.blocks and _fits(self.blocks):
            yield {"text": gist, "blocks": self.blocks}
        yield {"text": gist, "blocks": _fitted(reserve)}
        yield {"text": _as_text(reserve) or gist, "blocks": []}  # an edit keeps the old blocks unless given none


def section(*lines: str) -> list[Block]:
    """Lines of mrkdwn, leaving out the empty ones, in as many blocks as they need."""
    return [{"type": "section", "text": text, "expand": True} for text in _texts(lines)]


def state(*lines: str) -> list[Block]:
    """The section of a post that says where things stand. It goes when the debate is erased."""
    return [block | {"block_id": f"{STATE}{n}"} for n, block in enumerate(section(*lines))]


def hint(line: str) -> list[Block]:
    """Small print on how to act on a post. It too goes when the debate is erased."""
    return [block | {"block_id": f"{STATE}hint-{n}"} for n, block in enumerate(context(line))]


def note(mrkdwn: str) -> Content:
    return Content(readable(mrkdwn), section(mrkdwn))


def context(*lines: str) -> list[Block]:
    return [{"type": "context", "elements": [text]} for text in _texts(lines)]


def table(rows: Sequence[Sequence[str]]) -> list[Block]:
    """Rows of plain text, the headings first. Slack takes one table in a message. One that is too large is text."""
    width = max(map(len, rows), default=0)
    # An empty cell gets the whole message refused.
    cells = [[" ".join(cell.split()) or "–" for cell in [*row, *[""] * (width - len(row))]] for row in rows]
    if not width or len(rows) > MAX_ROWS or width > MAX_COLUMNS or sum(len("".join(row)) for row in cells) > MAX_TABLE:
        return _rows_as_text(cells)
    raw = [[{"type": "raw_text", "text": cell} for cell in row] for row in cells]
    return [{"type": "table", "rows": raw, "column_settings": [{"is_wrapped": True}] * width}]


def chart(drawn: Chart) -> Block:
    series = [
        {"name": name, "data": [{"label": x, "value": y} for x, y in zip(drawn.labels, values, strict=True)]}
        for name, values in drawn.series.items()
    ]
    axes = {"categories": list(drawn.labels)} | ({"y_label": drawn.unit} if drawn.unit else {})
    inside = {"type": "line" if drawn.is_line else "bar", "series": series, "axis_config": axes}
    return {"type": "data_visualization", "title": drawn.title, "chart": inside}


def document(text: str, drawn: Chart | None = None) -> list[Block]:
    """Markdown, drawn from its tree. Its first table is Slack's own, with any chart of it, and any other is text."""
    nodes = markdown.tree(text).children
    at = next((at for at, node in enumerate(nodes) if node.type == "table"), len(nodes))
    grid = table(markdown.rows(nodes[at])) if nodes[at:] else []
    return [*_passage(nodes[:at]), *grid, *([chart(drawn)] if drawn else []), *_passage(nodes[at + 1 :])]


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


def _passage(nodes: list[SyntaxTreeNode]) -> list[Block]:
    return section("\n\n".join(map(rendered, nodes)))


def _without_table(block: Block) -> list[Block]:
    if block["type"] != "table":
        return [] if block["type"] == "data_visualization" else [block]
    return _rows_as_text([[cell["text"] for cell in row] for row in block["rows"]])


def _rows_as_text(rows: list[list[str]]) -> list[Block]:
    return section(*(" | ".join(map(literal, row)) for row in rows))


def _size(block: Block) -> int:
    return len(json.dumps(block, ensure_ascii=False)) + 2


def _fits(blocks: list[Block]) -> bool:
    return len(blocks) <= MAX_BLOCKS and sum(map(_size, blocks)) <= MAX_MESSAGE


def _fitted(blocks: list[Block]) -> list[Block]:
    """What is too much goes from the middle, since the end has the status and the buttons."""
    if _fits(blocks):
        return blocks
    last = sum(size <= MAX_MESSAGE / 2 for size in accumulate(map(_size, blocks[:-6:-1])))
    end = [*context(CUT), *blocks[len(blocks) - last :]]
    room = MAX_MESSAGE - sum(map(_size, end))
    first = sum(size <= room for size in accumulate(map(_size, blocks[: MAX_BLOCKS - len(end)])))
    return [*blocks[:first], *end]


def _as_text(blocks: list[Block]) -> str:
    parts = [part for block in blocks for part in (block.get("text"), *block.get("elements", ())) if part]
    text = "\n".join(part["text"] for part in parts if part["type"] == "mrkdwn")
    if len(text) > MAX_PLAIN - 200:
        pieces = WHOLE_PIECES.findall(text)
        text = "".join(pieces[: sum(size <= MAX_PLAIN - 200 for size in accumulate(map(len, pieces)))])
        text += f"{FENCE * (text.count(FENCE) % 2)}\n{CUT}"
    return f"{text}\n{NO_BUTTONS}" if any(block["type"] == "actions" for block in blocks) else text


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
