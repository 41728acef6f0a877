"""Replies in the API's own shapes: a message, its stream of events, and errors."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from uuid import uuid4

from roundtable.sandbox.model.exchange import Json, Reply, Request
from roundtable.sandbox.model.prompt import BYTES_PER_TOKEN, compact, tokens

DELTAS_PER_BLOCK = 3
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}


def error(status: int, reason: str = "", code: str | None = None) -> Json:
    kind = ERROR_TYPES.get(status, "api_error")
    details = {"details": {"error_code": code}} if code else {}
    return {"type": "error", "error": {"type": kind, "message": reason or f"Scripted {kind}.", **details}}


def message(request: Request, reply: Reply, signature: str) -> Json:
    """The whole reply, cut at the request's max_tokens."""
    limit = sys.maxsize if reply.overruns else request.body["max_tokens"]
    content: list[Json] = [{"type": "thinking", "thinking": "", "signature": signature}] if reply.thinking else []
    if text := reply.text.encode()[: limit * BYTES_PER_TOKEN].decode(errors="ignore"):
        content.append({"type": "text", "text": text})
    wanted = tokens(reply.text)
    for name, arguments in reply.tool_calls:
        wanted += tokens(name + compact(arguments))
        if wanted <= limit:
            content.append({"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": name, "input": arguments})
    derived = "max_tokens" if wanted > limit else "tool_use" if reply.tool_calls else "end_turn"
    stop_reason = reply.stop_reason or derived
    return {
        "type": "message",
        "id": f"msg_{uuid4().hex}",
        "role": "assistant",
        "model": request.model,
        "content": content,
        "stop_reason": stop_reason,
        "stop_details": {"type": "refusal", "category": "general_harms"} if stop_reason == "refusal" else None,
        "stop_sequence": None,
        "usage": asdict(request.usage)
        | {"output_tokens": limit if stop_reason == "max_tokens" else min(wanted, limit)},
    }


def opening(whole: Json) -> list[Json]:
    usage = whole["usage"] | {"output_tokens": min(1, whole["usage"]["output_tokens"])}
    start: Json = whole | {"content": [], "stop_reason": None, "stop_details": None, "usage": usage}
    return [{"type": "message_start", "message": start}, {"type": "ping"}]


def middle(whole: Json) -> Iterator[Json]:
    for index, block in enumerate(whole["content"]):
        empty, deltas = _in_pieces(block)
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}


def closing(whole: Json) -> list[Json]:
    delta = {key: whole[key] for key in ("stop_reason", "stop_details", "stop_sequence")}
    return [{"type": "message_delta", "delta": delta, "usage": whole["usage"]}, {"type": "message_stop"}]


def _in_pieces(block: Json) -> tuple[Json, list[Json]]:
    """How a block starts, and the deltas that fill it."""
    if block["type"] == "thinking":
        return {"signature": ""}, [{"type": "signature_delta", "signature": block["signature"]}]
    if block["type"] == "text":
        return {"text": ""}, [{"type": "text_delta", "text": piece} for piece in _split(block["text"])]
    pieces = _split(compact(block["input"]))
    return {"input": {}}, [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]


def _split(text: str) -> list[str]:
    size = len(text) // DELTAS_PER_BLOCK + 1
    return [text[start : start + size] for start in range(0, len(text), size)]
