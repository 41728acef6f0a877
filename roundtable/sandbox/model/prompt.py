"""A request as the model reads it: one run of blocks, in the order tools, output schema, system, messages."""

import hashlib
import json
from base64 import b64decode
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from math import ceil

from roundtable.sandbox.model.exchange import Json, RefusedError

BYTES_PER_TOKEN = 4


@dataclass(frozen=True, slots=True)
class Block:
    role: str  # tools, schema, system, user or assistant
    content: Json
    texts: list[str]
    marked: bool  # a cache breakpoint
    tokens: int  # of the prompt up to and including this block
    digest: str  # likewise, but for the output schema


def tokens(text: str) -> int:
    return -(-len(text.encode()) // BYTES_PER_TOKEN)


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def listed(content: str | list[Json] | None) -> list[Json]:
    """Content as blocks; a string stands for one text block."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def schema_of(body: Json) -> Json | None:
    output_format = (body.get("output_config") or {}).get("format")
    return output_format["schema"] if output_format else None


def blocks_of(body: Json) -> list[Block]:
    parts = list(_parts(body))
    blocks: list[Block] = []
    running, total = hashlib.sha256(), 0
    for number, (role, content) in enumerate(parts, 1):
        kind = content.get("type")
        inner = listed(content.get("content")) if kind == "tool_result" else [content]
        texts = [part["text"] for part in inner if part.get("type") == "text"]
        written = texts[0] if kind == "text" else compact(_unmarked(content))
        total += 0 if kind == "thinking" else _image_tokens(content["source"]) if kind == "image" else tokens(written)
        if role != "schema":
            running.update(f"{role} {kind} {len(written)} {written}".encode())
        marked = content.get("cache_control") or (number == len(parts) and body.get("cache_control"))
        blocks.append(Block(role, content, texts, bool(marked), total, running.hexdigest()))
    return blocks


def _image_tokens(source: Json) -> int:
    from PIL import Image

    try:
        image = Image.open(BytesIO(b64decode(source["data"])))
    except (OSError, ValueError):
        raise RefusedError("Could not process image.") from None
    if image.get_format_mimetype() != source["media_type"]:
        raise RefusedError("The image does not match its media_type.")
    if max(image.size) > 8_000 or len(source["data"]) > 5 * 1024 * 1024:
        raise RefusedError("An image may have 8,000 pixels a side, and 5 MB in base64.")
    return min(ceil(image.width / 28) * ceil(image.height / 28), 4_784)


def _parts(body: Json) -> Iterator[tuple[str, Json]]:
    yield from (("tools", tool) for tool in body.get("tools") or [])
    if (schema := schema_of(body)) is not None:
        yield "schema", schema
    yield from (("system", block) for block in listed(body.get("system") or None))
    for message in body["messages"]:
        yield from ((message["role"], block) for block in listed(message["content"]))


def _unmarked(content: Json) -> Json:
    return {key: value for key, value in content.items() if key != "cache_control" and value is not None}
