"""Chat completions, as OpenAI, Ollama, vLLM, llama.cpp, Gemini and others serve them."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any
from urllib.parse import urlsplit

import openai

from roundtable.config.servers import OPENAI, Server
from roundtable.llm.failures import BROKE_OFF, REJECTED, UNKNOWN_MODEL, ModelError
from roundtable.llm.port import Image, Json, Reply, Request, Stop, Text, ToolCall, Usage
from roundtable.llm.providers import QUICK_SECONDS, Began, announce, disconnected

STOPS: dict[str, Stop] = {"stop": "done", "tool_calls": "tools", "length": "cut_off", "content_filter": "refusal"}
GPT = re.compile(r"\bgpt-(\d)(?:\.(\d+))?(?!\d)")
BREAKPOINTS_FROM = (5, 6)  # these cache nothing but what is marked, or else the whole prompt at a premium
SHAPE = "Give your final answer as one JSON object with this schema, and nothing else:"


@dataclass
class Dialect:
    """What one model accepts, as learnt from its refusals, which cost nothing."""

    opts_out: bool  # of having the call stored, which other vendors may refuse to be told
    breakpoints: bool
    # Every server either keeps to max_tokens or refuses it. Ollama ignores its successor without a word.
    limit: str = "max_tokens"
    effort: str | None = "as asked"

    @classmethod
    def expected(cls, base_url: str, name: str) -> "Dialect":
        """OpenAI is known by its address or, behind a gateway, by the model's name."""
        gpt, own = GPT.search(name), (urlsplit(base_url).hostname or "").endswith(".openai.com")
        return cls(own or bool(gpt), bool(gpt and (int(gpt[1]), int(gpt[2] or 0)) >= BREAKPOINTS_FROM))

    def relent(self, sent: Json, complaint: str) -> None:
        if "max_tokens" in sent and "max_completion_tokens" in complaint:
            self.limit = "max_completion_tokens"
        elif "prompt_cache" in complaint:
            self.breakpoints = False
        elif "reasoning_effort" in sent and re.search("reasoning|thinking", complaint, re.IGNORECASE):
            # Some models take tools only while reasoning is off, and others have no such setting.
            self.effort = "none" if "tools" in sent and sent["reasoning_effort"] != "none" else None


class Chat:
    def __init__(self, server: Server) -> None:
        key, http = server.api_key or "none", openai.DefaultAsyncHttpxClient(event_hooks={"request": [announce]})
        self._client = openai.AsyncOpenAI(base_url=server.base_url, api_key=key, http_client=http, max_retries=0)
        if server.base_url != OPENAI:
            self._client.organization = self._client.project = None
        self._dialects = dict[tuple[str, bool], Dialect]()

    async def count(self, name: str, text: str) -> None:
        return None

    async def probe(self, name: str, request: Request[Any]) -> None:
        with _translated():
            listed = [model.id async for model in self._client.models.list(timeout=QUICK_SECONDS)]
        # A server with one model answers to any name.
        if len(listed) > 1 and not {name, f"models/{name}", f"{name}:latest"} & {*listed}:
            raise ModelError(UNKNOWN_MODEL, f"It lists {', '.join(sorted(listed)[:20])}.")

    async def stream(self, name: str, request: Request[Any], began: Began) -> Reply:
        answer, started = _Answer(), False
        try:
            with _translated():
                async with await self._open(name, request) as stream:
                    async for chunk in stream:
                        if not started:
                            started = True
                            began(None)
                        answer.add(chunk.to_dict(warnings=False))
                        if answer.pieces > request.max_tokens:  # each is a token or more, so the limit was ignored
                            return Reply("", "cut_off", None)
        except ModelError as error:
            error.billable |= started  # its thinking may be hidden, so silence proves nothing
            raise
        return answer.reply(shaped=not _offers_tools(request))

    async def _open(self, name: str, request: Request[Any]) -> Any:
        expected = Dialect.expected(str(self._client.base_url), name)
        dialect = self._dialects.setdefault((name, _offers_tools(request)), expected)
        while True:
            body = _body(name, request, dialect)
            try:
                with _translated():
                    return await self._client.chat.completions.create(**body)
            except ModelError as error:
                if error.kind is REJECTED:
                    dialect.relent(body, error.message)
                if error.kind is not REJECTED or _body(name, request, dialect) == body:
                    raise


@dataclass
class _Answer:
    """A reply, gathered from its chunks."""

    text: str = ""
    calls: dict[object, Json] = field(default_factory=dict)
    finish: str = ""
    refused: bool = False
    usage: Json | None = None
    pieces: int = 0

    def add(self, chunk: Json) -> None:
        self.usage = chunk.get("usage") or self.usage
        for choice in chunk.get("choices") or ():
            delta = choice.get("delta") or {}
            self.finish = choice.get("finish_reason") or self.finish
            self.text += delta.get("content") or ""
            self.refused |= bool(delta.get("refusal"))
            self.pieces += any(delta.get(key) for key in ("content", "reasoning", "reasoning_content", "tool_calls"))
            for part in delta.get("tool_calls") or ():
                self._add_call(part)

    def _add_call(self, part: Json) -> None:
        index = part.get("index")
        key = len(self.calls) if index is None else index  # Gemini sends each call whole, with no index
        call = self.calls.setdefault(key, {"id": f"call_{key}", "type": "function", "function": {"arguments": ""}})
        function = part.get("function") or {}
        call |= {name: part[name] for name in ("id", "extra_content") if part.get(name)}
        call["function"]["name"] = function.get("name") or call["function"].get("name", "")
        call["function"]["arguments"] += function.get("arguments") or ""

    def reply(self, *, shaped: bool) -> Reply:
        if not self.finish:
            raise ModelError(BROKE_OFF, billable=True)
        calls = list(self.calls.values())
        stop = "refusal" if self.refused else STOPS.get(self.finish, "incomplete")
        return Reply(
            text=self.text,
            stop="tools" if calls and stop == "done" else stop,
            usage=_usage(self.usage or {}),
            tool_calls=[ToolCall(c["id"], c["function"]["name"], _parsed(c["function"]["arguments"])) for c in calls],
            shaped=shaped,
            verbatim={"role": "assistant", "content": self.text or None, "tool_calls": calls},
        )


def _offers_tools(request: Request[Any]) -> bool:
    return bool(request.tools) and request.may_use_tools


def _body(name: str, request: Request[Any], dialect: Dialect) -> Json:
    # Most servers only enforce a schema, and the model sees it only if the prompt has it.
    system = [*request.system, Text(f"{SHAPE}\n{json.dumps(request.schema)}")]
    messages = [
        {"role": role, "content": _content(blocks, dialect)}
        for role, blocks in (("system", system), ("user", request.content))
    ]
    for reply, answers in request.exchanges:
        messages += [reply.verbatim, *({"role": "tool", "tool_call_id": a.call, "content": a.text} for a in answers)]
    body: Json = {"model": name, "messages": messages, "stream": True, "stream_options": {"include_usage": True}}
    body[dialect.limit] = request.max_tokens
    if dialect.opts_out:
        body["store"] = False
    if dialect.breakpoints:
        beginning = json.dumps(request.cached_prefix[: len(request.system) + 1])  # the same throughout a debate
        body |= {
            "prompt_cache_key": sha256(beginning.encode()).hexdigest(),
            "prompt_cache_options": {"mode": "explicit"},
        }
    if dialect.effort:
        body["reasoning_effort"] = "none" if dialect.effort == "none" else request.effort
    # Never both: on vLLM a schema silences tool calls, and others refuse the pair.
    if _offers_tools(request):
        body["tools"] = [
            {"type": "function", "function": {"name": t.name, "description": t.description, "parameters": t.schema}}
            for t in request.tools
        ]
    else:
        schema = {"name": "answer", "schema": request.schema, "strict": True}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return body


def _content(blocks: Sequence[Text | Image], dialect: Dialect) -> Any:
    if not dialect.breakpoints and all(isinstance(block, Text) for block in blocks):
        return "\n\n".join(block.text for block in blocks if isinstance(block, Text))
    parts: list[Json] = [
        {"type": "image_url", "image_url": {"url": f"data:{block.media_type};base64,{block.base64}"}}
        if isinstance(block, Image)
        else {"type": "text", "text": block.text}
        for block in blocks
    ]
    cached = [index for index, block in enumerate(blocks) if isinstance(block, Text) and block.cached]
    if dialect.breakpoints and cached:
        # The cache is read only at a breakpoint, and an earlier call's last one may be anywhere between these.
        for part in parts[cached[0] : cached[-1] + 1]:
            part["prompt_cache_breakpoint"] = {"mode": "explicit"}
    return parts


def _usage(usage: Json) -> Usage | None:
    prompt, details = usage.get("prompt_tokens") or 0, usage.get("prompt_tokens_details") or {}
    read, written = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
    # Gemini leaves thinking out of completion_tokens.
    output = max(usage.get("completion_tokens") or 0, (usage.get("total_tokens") or 0) - prompt)
    return Usage(max(prompt - read - written, 0), written, read, output) if prompt else None


def _parsed(arguments: str) -> object:
    try:
        return json.loads(arguments or "{}")
    except ValueError:
        return arguments


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except openai.APIConnectionError as error:
        raise disconnected(error) from error
    except openai.APIError as error:
        message = str(error.body.get("message", "")) if isinstance(error.body, dict) else ""
        code, message = error.code or error.type or "", message or error.message
        if not isinstance(error, openai.APIStatusError):
            raise ModelError.answered(200, code, message, None) from error
        wait = error.response.headers.get("retry-after", "")
        raise ModelError.answered(error.status_code, code, message, error.request_id, wait) from error
    except json.JSONDecodeError as error:
        raise ModelError(BROKE_OFF, "It did not send JSON.", billable=True) from error
