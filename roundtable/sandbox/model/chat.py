"""Chat completions, at /openai/v1, /ollama/v1, /vllm/v1 and /gemini/v1, each with that server's known quirks."""

import json
from collections.abc import Iterator
from dataclasses import replace

from roundtable.sandbox.model import wire
from roundtable.sandbox.model.apis import Messages
from roundtable.sandbox.model.billing import BREAKPOINT
from roundtable.sandbox.model.exchange import Json, Reply
from roundtable.sandbox.model.prompt import compact, listed
from roundtable.sandbox.model.rules import require

UNLIMITED = 100_000
FINISHES = {"end_turn": "stop", "tool_use": "tool_calls", "max_tokens": "length", "refusal": "content_filter"}
MARKED = {"cache_control": {"type": "ephemeral"}}
WITH_BREAKPOINTS = ("gpt-5.6", "gpt-6")
SIGNATURE = {"google": {"thought_signature": "signed"}}


class Chat(Messages):
    sent: Json
    _calls = 0

    @property
    def server(self) -> str:
        return self.http.match_info["server"]

    def check(self, lenient: bool) -> None:
        if self.server in ("openai", "gemini"):
            self._require_bearer()

    def read(self, body: Json) -> Json:
        self.sent, limit = body, body.get("max_tokens")
        require(body.get("stream"), "The local model only streams chat completions.")
        if self.server == "openai":
            require(not limit, "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
            reasons = body.get("reasoning_effort") != "none"
            require(not (reasons and body.get("tools")), "Function tools with reasoning_effort are not supported.")
            self.stores = body.get("store", True)
        if self.server == "ollama":
            require("reasoning_effort" not in body, f"{body['model']} does not support thinking")
        else:
            limit = body.get("max_completion_tokens", limit)
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        functions = [tool["function"] for tool in body.get("tools", ())]
        system = [part for each in body["messages"] if each["role"] == "system" for part in listed(each["content"])]
        messages = [self._message(message) for message in body["messages"] if message["role"] != "system"]
        for part in self._written(system, [part for message in messages for part in message["content"]]):
            part |= MARKED
        return {
            "model": body["model"],
            "stream": True,
            "max_tokens": limit or UNLIMITED,
            "system": system,
            "messages": messages,
            "tools": [{"name": function["name"], "input_schema": function["parameters"]} for function in functions],
            "output_config": schema and {"format": {"type": "json_schema", "schema": schema}},
        }

    def _written(self, system: list[Json], rest: list[Json]) -> list[Json]:
        """The parts after which the prompt is cached."""
        explicit, options = (
            [part for part in (*system, *rest) if BREAKPOINT in part],
            self.sent.get("prompt_cache_options"),
        )
        if self.server != "openai" or not self.sent["model"].startswith(WITH_BREAKPOINTS):
            require(not (explicit or options), "prompt_cache_options and breakpoints are not supported on this model.")
            return system[-1:]
        return [*explicit, *([] if (options or {}).get("mode") == "explicit" else rest[-1:])][-4:]

    def _message(self, message: Json) -> Json:
        if message["role"] == "tool":
            result = {"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": message["content"]}
            return {"role": "user", "content": [result]}
        content = [_image(part) if part["type"] == "image_url" else part for part in listed(message["content"])]
        for call in message.get("tool_calls", ()):
            signed = self.server != "gemini" or call.get("extra_content") == SIGNATURE
            require(signed, "Function call is missing a thought_signature.")
            name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
            content.append({"type": "tool_use", "id": call["id"], "name": name, "input": arguments})
        return {"role": message["role"], "content": content}

    def heed(self, reply: Reply) -> Reply:
        silenced = not self.sent.get("tools") or (self.server == "vllm" and "response_format" in self.sent)
        return replace(reply, tool_calls=()) if silenced else reply

    def frame(self, event: Json) -> bytes:
        done = b"data: [DONE]\n\n" if event["type"] == "message_stop" else b""
        return b"".join(f"data: {compact(chunk)}\n\n".encode() for chunk in self._chunks(event)) + done

    def _chunks(self, event: Json) -> Iterator[Json]:
        match event:
            case {"type": "message_start"}:
                yield _chunk({"role": "assistant", "content": ""})
            case {"content_block": {"type": "tool_use", "id": call_id, "name": name}}:
                self._calls += 1
                call = {"index": self._calls - 1, "id": call_id, "type": "function", "function": {"name": name}}
                yield _chunk({"tool_calls": [call | ({"extra_content": SIGNATURE} if self.server == "gemini" else {})]})
            case {"delta": {"partial_json": piece}}:
                yield _chunk({"tool_calls": [{"index": self._calls - 1, "function": {"arguments": piece}}]})
            case {"delta": {"text": piece}}:
                yield _chunk({"content": piece})
            case {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}:
                yield _chunk({}, "stop" if (self.server, reason) == ("gemini", "tool_use") else FINISHES[reason])
                if self.sent.get("stream_options", {}).get("include_usage"):
                    yield {"object": "chat.completion.chunk", "choices": [], "usage": self._usage(usage)}
            case {"type": "error"}:
                yield self.error(503)

    def _usage(self, usage: Json) -> Json:
        read, written = usage["cache_read_input_tokens"], usage["cache_creation_input_tokens"]
        prompt, output = usage["input_tokens"] + read + written, usage["output_tokens"]
        return {
            "prompt_tokens": prompt,
            "prompt_tokens_details": {"cached_tokens": read, "cache_write_tokens": written},
            "completion_tokens": output // 2 if self.server == "gemini" else output,  # the rest passes for thinking
            "total_tokens": prompt + output,
        }

    def error(self, status: int, reason: str = "", code: str | None = None) -> Json:
        error = wire.error(status, reason)["error"]
        return {"error": error | {"code": code}}


def _chunk(delta: Json, finish: str | None = None) -> Json:
    return {"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def _image(part: Json) -> Json:
    media_type, _, data = part["image_url"]["url"].removeprefix("data:").partition(";base64,")
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}
