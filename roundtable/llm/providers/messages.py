"""The Messages API: Anthropic's own, Bedrock's, Vertex's, or a local server's."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import anthropic
from anthropic.types import Message

from roundtable.config.servers import Server
from roundtable.llm.failures import BROKE_OFF, SIGN_IN, ModelError
from roundtable.llm.port import Image, Json, Reply, Request, Stop, Text, ToolCall, Usage
from roundtable.llm.providers import QUICK_SECONDS, Began, announce, disconnected

NO_KEY = "none"  # given no key at all, the SDK would look for credentials elsewhere on the machine
STOPS: dict[str, Stop] = {
    "end_turn": "done",
    "stop_sequence": "done",
    "tool_use": "tools",
    "max_tokens": "cut_off",
    "refusal": "refusal",
    "model_context_window_exceeded": "too_long",
    "schema_enforcement_failed": "off_schema",
}


class Messages:
    def __init__(self, server: Server) -> None:
        self._on_cloud = server.api != "anthropic"
        with self._translated():
            self._messages = _client(server).messages

    async def count(self, name: str, text: str) -> int:
        return await self._count(model=name, messages=[{"role": "user", "content": text}])

    async def probe(self, name: str, request: Request[Any]) -> None:
        await self._count(**_body(name, request))

    async def _count(self, **body: Any) -> int:
        with self._translated():
            return getattr(await self._messages.count_tokens(**body, timeout=QUICK_SECONDS), "input_tokens", 0)

    async def stream(self, name: str, request: Request[Any], began: Began) -> Reply:
        body, seen = _body(name, request), set[str]()
        try:
            with self._translated(seen):
                async with self._messages.stream(**body, max_tokens=request.max_tokens) as stream:
                    seen.add("response")
                    async for event in stream:
                        seen.add(event.type)
                        if event.type == "message_start":
                            began(_usage(event.message))
        except ModelError as error:
            error.billable |= "content_block_start" in seen  # thinking is a block too
            raise
        if "message_start" not in seen or stream.current_message_snapshot.stop_reason is None:
            raise ModelError(BROKE_OFF, billable=True)
        return _reply(stream.current_message_snapshot)

    @contextmanager
    def _translated(self, seen: Collection[str] = ()) -> Iterator[None]:
        try:
            yield
        except anthropic.APIStatusError as error:
            code, wait = error.error_code or error.type or "", error.response.headers.get("retry-after", "")
            message = error.api_message or error.message
            raise ModelError.answered(error.status_code, code, message, error.request_id, wait) from error
        except anthropic.APIError as error:
            raise disconnected(error) from error
        except Exception as error:
            if seen:
                raise ModelError(BROKE_OFF, billable=True, code=type(error).__name__) from error
            if self._on_cloud:  # their credential chains raise all sorts, before anything is sent
                raise ModelError(SIGN_IN, str(error), code=type(error).__name__) from error
            raise


def _client(
    server: Server,
) -> anthropic.AsyncAnthropic | anthropic.AsyncAnthropicBedrock | anthropic.AsyncAnthropicVertex:
    os.environ.update(server.variables)  # a cloud's SDK does not read .env
    key, http = server.api_key, anthropic.DefaultAsyncHttpxClient(event_hooks={"request": [announce]})
    common: Json = {"base_url": server.base_url, "http_client": http, "max_retries": 0}
    if server.api == "bedrock":
        return anthropic.AsyncAnthropicBedrock(api_key=key, **common)
    if server.api == "vertex":
        return anthropic.AsyncAnthropicVertex(access_token=key, **common)
    headers = {"anthropic-workspace-id": server.workspace} if server.workspace else None
    return anthropic.AsyncAnthropic(api_key=key or NO_KEY, default_headers=headers, **common)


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
        output["effort"] = request.effort
    tools = [
        {"name": tool.name, "description": tool.description, "input_schema": tool.schema} for tool in request.tools
    ]
    return {
        "model": name,
        "system": [*map(_block, request.system)] or anthropic.omit,
        "messages": messages,
        "tools": tools or anthropic.omit,
        "output_config": output,
    }


def _block(block: Text | Image) -> Json:
    if isinstance(block, Image):
        source = {"type": "base64", "media_type": block.media_type, "data": block.base64}
        return {"type": "image", "source": source}
    return {"type": "text", "text": block.text, **({"cache_control": {"type": "ephemeral"}} if block.cached else {})}


def _usage(message: Message) -> Usage | None:
    used = message.usage
    prompt = used.input_tokens or 0, used.cache_creation_input_tokens or 0, used.cache_read_input_tokens or 0
    return Usage(*prompt, used.output_tokens or 0) if any(prompt) else None


def _reply(message: Message) -> Reply:
    usage, stop = _usage(message), STOPS.get(message.stop_reason or "", "incomplete")
    if usage and not usage.output and message.content:
        usage = None  # this server does not report it
    elif stop == "refusal" and not message.content:
        usage = Usage()  # a refusal before any output is free
    return Reply(
        text="".join(block.text for block in message.content if block.type == "text"),
        stop=stop,
        usage=usage,
        tool_calls=[
            ToolCall(block.id, block.name, block.input) for block in message.content if block.type == "tool_use"
        ],
        refusal=getattr(message.stop_details, "category", None) or "",
        verbatim=message.to_param(),
    )
