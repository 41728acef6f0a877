"""Anthropic's Messages API."""

from base64 import b64encode
from collections.abc import Callable
from typing import Any

import anthropic
from anthropic.types import Message

from roundtable.debate.errors import EffectError
from roundtable.llm.port import Image, Json, Reply, Request, Stop, Text, ToolCall, Usage
from roundtable.llm.providers.endpoints import Server

APIError = anthropic.APIError
STOPS: dict[str, Stop] = {
    "end_turn": "done",
    "stop_sequence": "done",
    "tool_use": "tools",
    "max_tokens": "cut_off",
    "refusal": "refusal",
}


class Messages:
    def __init__(self, server: Server) -> None:
        # Every attempt must be reserved, so the SDK may not retry by itself.
        self._client = anthropic.AsyncAnthropic(base_url=server.base_url, api_key=server.api_key, max_retries=0)

    async def count(self, name: str, text: str) -> int:
        count = self._client.messages.count_tokens(model=name, messages=[{"role": "user", "content": text}], timeout=10)
        return (await count).input_tokens

    async def stream(self, name: str, request: Request[Any], began: Callable[[], None]) -> Reply:
        async with self._client.messages.stream(**_body(name, request)) as stream:
            started = False
            async for event in stream:
                if event.type == "message_start":
                    started = True
                    began()
            if not started:
                raise EffectError("error", "The model's server sent no answer.")
            return _reply(stream.current_message_snapshot)


def _body(name: str, request: Request[Any]) -> Json:
    messages: list[Any] = [{"role": "user", "content": [*map(_block, request.content)]}]
    for reply, answers in request.exchanges:
        results = [
            {"type": "tool_result", "tool_use_id": answer.call, "content": answer.text, "is_error": answer.is_error}
            for answer in answers
        ]
        messages += [reply.verbatim, {"role": "user", "content": results}]
    output: Json = {"format": {"type": "json_schema", "schema": request.schema}}
    if "haiku-4-5" not in name:  # it has no effort setting
        output["effort"] = "low"
    tools = [
        {"name": tool.name, "description": tool.description, "input_schema": tool.schema} for tool in request.tools
    ]
    return {
        "model": name,
        "max_tokens": request.max_tokens,
        "system": [*map(_block, request.system)] or anthropic.omit,
        "messages": messages,
        "tools": tools or anthropic.omit,
        "output_config": output,
    }


def _block(block: Text | Image) -> Json:
    if isinstance(block, Image):
        source = {"type": "base64", "media_type": block.media_type, "data": b64encode(block.data).decode()}
        return {"type": "image", "source": source}
    return {"type": "text", "text": block.text, **({"cache_control": {"type": "ephemeral"}} if block.cached else {})}


def _reply(message: Message) -> Reply:
    if message.stop_reason is None:
        raise EffectError("error", "The model's answer broke off.")
    used = message.usage
    usage = Usage(
        used.input_tokens, used.cache_creation_input_tokens or 0, used.cache_read_input_tokens or 0, used.output_tokens
    )
    return Reply(
        text="".join(block.text for block in message.content if block.type == "text"),
        stop=STOPS.get(message.stop_reason, "incomplete"),
        usage=usage if usage.output or not message.content else None,
        tool_calls=[
            ToolCall(block.id, block.name, block.input) for block in message.content if block.type == "tool_use"
        ],
        verbatim=message.to_param(),
    )
