"""The one metered call: reserve the worst case, stream the reply, settle."""

import asyncio
import json
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from functools import cache, lru_cache
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar
from uuid import uuid4

import anthropic
from anthropic.types import Message, MessageParam, OutputConfigParam, TextBlockParam, ToolParam

from roundtable.config import prices
from roundtable.config.settings import Settings
from roundtable.debate.errors import CancelledError, EffectError
from roundtable.debate.state import Debate
from roundtable.llm.endpoints import Server, explain, locate, unbilled
from roundtable.store.agenda import Lease
from roundtable.store.ledger import Ledger

# A token is never shorter than a byte, which bounds short texts. Longer ones are counted by the server, once.
COUNT_FROM_BYTES = 6_000
COUNT_MARGIN = 1.1
HIDDEN_TOKENS = 700  # the server's own instructions for tools and schemas

T = TypeVar("T")


@dataclass
class ModelRequest:
    purpose: str
    model: str
    system: list[TextBlockParam]
    messages: list[MessageParam]
    schema: dict[str, Any]
    max_tokens: int
    tools: list[ToolParam] = field(default_factory=list)
    seconds: float = 300
    thought_tokens: int = 0  # thinking that is replayed in `messages` but cannot be measured there


class Caller:
    """Streams run on one event loop, because only there can a call be aborted at any moment."""

    def __init__(self, settings: Settings, ledger: Ledger) -> None:
        self.settings, self.models, self.ledger = settings, settings.config.models, ledger
        self._loop = asyncio.new_event_loop()
        self._client = cache(_client)
        self._counted = lru_cache(maxsize=256)(self._count)
        self._client(locate(settings, self.models.default)[0])
        Thread(target=self._loop.run_forever, name="model-streams", daemon=True).start()

    def call(
        self,
        debate: Debate,
        lease: Lease,
        request: ModelRequest,
        *,
        keep: int,
        began: Callable[[], object] = lambda: None,
    ) -> Message:
        """Make a call that leaves `keep` for the brief. It is aborted as soon as the lease is lost."""
        attempt, amount = uuid4().hex, self.worst_case(request)
        if not self.ledger.reserve(
            debate, lease, attempt, amount=amount, keep=keep, purpose=request.purpose, model=request.model
        ):
            raise EffectError("busy", "Other calls have the money reserved.", wait=1)
        cost = None
        try:
            reply = self._await(request, lease, began)
            if reply.stop_reason is None:
                raise EffectError("error", "The model's answer broke off.")
            cost = self._cost(request.model, reply)
            return reply
        except (anthropic.APIError, TimeoutError) as error:
            cost = 0 if unbilled(error) else None
            raise explain(error, request.model) from error
        finally:
            self.ledger.settle(attempt, cost)

    def worst_case(self, request: ModelRequest, *, count: bool = True, more_tokens: int = 0) -> int:
        """The most that a request can cost. Without `count`, the server is not asked and the bound is looser."""
        if prices.price_of(self.models, request.model) is None:
            raise EffectError("fatal", f"The model {request.model} has no price under models.prices in the config.")
        blocks: list[Any] = [*request.system, *(block for message in request.messages for block in message["content"])]
        texts = [block.get("text") or json.dumps(block, ensure_ascii=False, default=str) for block in map(dict, blocks)]
        tokens = sum((self.tokens(request.model, text) if count else _bytes(text)) + 8 for text in texts)
        tokens += _bytes(json.dumps([request.schema, request.tools])) + HIDDEN_TOKENS + request.thought_tokens
        return prices.worst_case(self.models, request.model, tokens + more_tokens, request.max_tokens)

    def tokens(self, model: str, text: str) -> int:
        """An upper bound on the tokens in a text."""
        if _bytes(text) < COUNT_FROM_BYTES:
            return _bytes(text)
        try:
            return min(_bytes(text), round(self._counted(model, text) * COUNT_MARGIN))
        except anthropic.APIError:
            return _bytes(text)

    def _count(self, model: str, text: str) -> int:
        server, name = locate(self.settings, model)
        count = self._client(server).messages.count_tokens(
            model=name, messages=[{"role": "user", "content": text}], timeout=10
        )
        return self._run(count).input_tokens

    def _run(self, coroutine: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def _await(self, request: ModelRequest, lease: Lease, began: Callable[[], object]) -> Message:
        news = SimpleQueue[str]()
        future = asyncio.run_coroutine_threadsafe(self._stream(request, lambda: news.put("began")), self._loop)
        future.add_done_callback(lambda _: news.put("ended"))
        try:
            while not lease.lost.is_set():
                try:
                    if news.get(timeout=0.1) == "ended":
                        return future.result()
                    began()
                except Empty:
                    continue
            raise CancelledError
        finally:
            future.cancel()

    async def _stream(self, request: ModelRequest, began: Callable[[], None]) -> Message:
        server, name = locate(self.settings, request.model)
        output: OutputConfigParam = {"format": {"type": "json_schema", "schema": request.schema}}
        if "haiku-4-5" not in name:  # it has no effort setting
            output["effort"] = "low"
        async with (
            asyncio.timeout(request.seconds),
            self._client(server).messages.stream(
                model=name,
                max_tokens=request.max_tokens,
                system=request.system,
                messages=request.messages,
                tools=request.tools or anthropic.omit,
                output_config=output,
            ) as stream,
        ):
            started = False
            async for event in stream:
                if event.type == "message_start":
                    started = True
                    began()
            if not started:
                raise EffectError("error", "The model's server sent no answer.")
            return stream.current_message_snapshot

    def _cost(self, model: str, reply: Message) -> int | None:
        usage = reply.usage
        if not usage.output_tokens and reply.content:
            return None  # this server does not report usage
        return prices.cost(
            self.models,
            model,
            fresh=usage.input_tokens,
            written=usage.cache_creation_input_tokens or 0,
            read=usage.cache_read_input_tokens or 0,
            output=usage.output_tokens,
        )


def _client(server: Server) -> anthropic.AsyncAnthropic:
    # Every attempt must be reserved, so the SDK may not retry by itself.
    return anthropic.AsyncAnthropic(base_url=server.base_url, api_key=server.api_key, max_retries=0)


def _bytes(text: str) -> int:
    return len(text.encode(errors="replace"))
