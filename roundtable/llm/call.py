"""The one metered call: reserve the worst case, stream the reply, settle."""

import asyncio
import json
from collections.abc import Callable, Coroutine
from dataclasses import asdict
from functools import cache, lru_cache
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar
from uuid import uuid4

from roundtable.config import prices
from roundtable.config.settings import Settings
from roundtable.debate.errors import CancelledError, EffectError
from roundtable.debate.state import Debate
from roundtable.llm.port import Image, Reply, Request, Text
from roundtable.llm.providers.endpoints import explain, locate, unbilled
from roundtable.llm.providers.messages import APIError, Messages
from roundtable.store.agenda import Lease
from roundtable.store.ledger import Ledger

# A token is never shorter than a byte, which bounds short texts. Longer ones are counted by the server, once.
COUNT_FROM_BYTES = 6_000
COUNT_MARGIN = 1.1
IMAGE_TOKENS = 4_784  # the most that one can be
HIDDEN_TOKENS = 700  # the server's own instructions for tools and schemas

T = TypeVar("T")


class Caller:
    """Streams run on one event loop, because only there can a call be aborted at any moment."""

    def __init__(self, settings: Settings, ledger: Ledger) -> None:
        self.settings, self.models, self.ledger = settings, settings.config.models, ledger
        self._loop = asyncio.new_event_loop()
        self._client = cache(Messages)
        self._counted = lru_cache(maxsize=256)(self._count)
        self._client(locate(settings, self.models.default)[0])
        Thread(target=self._loop.run_forever, name="model-streams", daemon=True).start()

    def call(
        self,
        debate: Debate,
        lease: Lease,
        request: Request[Any],
        *,
        keep: int,
        began: Callable[[], object] = lambda: None,
    ) -> Reply:
        """Make a call that leaves `keep` for the brief. It is aborted as soon as the lease is lost."""
        attempt, amount = uuid4().hex, self.worst_case(request)
        if not self.ledger.reserve(
            debate, lease, attempt, amount=amount, keep=keep, purpose=request.purpose, model=request.model
        ):
            raise EffectError("busy", "Other calls have the money reserved.", wait=1)
        cost = None
        try:
            reply = self._await(request, lease, began)
            cost = prices.cost(self.models, request.model, **asdict(reply.usage)) if reply.usage else None
            return reply
        except (APIError, TimeoutError) as error:
            cost = 0 if unbilled(error) else None
            raise explain(error, request.model) from error
        finally:
            self.ledger.settle(attempt, cost)

    def worst_case(self, request: Request[Any], *, count: bool = True, more_tokens: int = 0) -> int:
        """The most that a request can cost. Without `count`, the server is not asked and the bound is looser."""
        if prices.price_of(self.models, request.model) is None:
            raise EffectError("fatal", f"The model {request.model} has no price under models.prices in the config.")
        texts = [block.text for block in (*request.system, *request.content) if isinstance(block, Text)]
        for reply, answers in request.exchanges:
            texts += [reply.text + repr(reply.tool_calls), *(answer.text for answer in answers)]
        tokens = sum((self.tokens(request.model, text) if count else _bytes(text)) + 8 for text in texts)
        tokens += _bytes(json.dumps([request.schema, *map(asdict, request.tools)])) + HIDDEN_TOKENS
        tokens += sum(reply.usage.output for reply, _ in request.exchanges if reply.usage)  # thinking is replayed
        tokens += IMAGE_TOKENS * sum(isinstance(block, Image) for block in request.content)
        return prices.worst_case(self.models, request.model, tokens + more_tokens, request.max_tokens)

    def tokens(self, model: str, text: str) -> int:
        """An upper bound on the tokens in a text."""
        if _bytes(text) < COUNT_FROM_BYTES:
            return _bytes(text)
        try:
            return min(_bytes(text), round(self._counted(model, text) * COUNT_MARGIN))
        except APIError:
            return _bytes(text)

    def _count(self, model: str, text: str) -> int:
        server, name = locate(self.settings, model)
        return self._run(self._client(server).count(name, text))

    def _run(self, coroutine: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def _await(self, request: Request[Any], lease: Lease, began: Callable[[], object]) -> Reply:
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

    async def _stream(self, request: Request[Any], began: Callable[[], None]) -> Reply:
        server, name = locate(self.settings, request.model)
        async with asyncio.timeout(request.seconds):
            return await self._client(server).stream(name, request, began)


def _bytes(text: str) -> int:
    return len(text.encode(errors="replace"))
