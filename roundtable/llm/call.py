"""The one metered call: reserve the worst case, stream the reply, settle."""

import asyncio
import json
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cache, lru_cache, partial
from hashlib import sha256
from http import HTTPStatus
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, NamedTuple, Protocol, TypeVar
from uuid import uuid4

import structlog
from redis import RedisError

from roundtable.config import prices
from roundtable.config.errors import ConfigError
from roundtable.config.settings import Settings
from roundtable.debate.errors import CancelledError, EffectError
from roundtable.debate.state import Debate
from roundtable.llm import failures
from roundtable.llm.failures import ModelError
from roundtable.llm.port import Image, Reply, Request, Text, Usage
from roundtable.llm.providers import BEFORE_SENDING, Provider, connect
from roundtable.store import keys
from roundtable.store.agenda import Lease
from roundtable.store.ledger import Ledger
from roundtable.store.outages import Outage, any_now

# A token is never shorter than a byte, which bounds any text. A count by the server is closer, but takes a round trip.
COUNT_FROM_BYTES = 3_000
COUNT_MARGIN = 1.1
IMAGE_TOKENS = 4_784  # the most that one can be
HIDDEN_TOKENS = 700  # the server's own instructions for tools and schemas
POLL_SECONDS = 0.1
SHORT_OUTAGE_SECONDS = 1.5  # not worth a word on the card
SETTLING_SECONDS = 120  # how long a call waits for others to give back what they reserved
STOP_CALLS_TOO = (failures.BUSY, failures.UNREACHABLE, failures.NO_CREDIT, failures.WORKSPACE)

T = TypeVar("T")

log = structlog.get_logger()


class Share(Protocol):
    def __call__(self, *, exact: bool) -> int: ...


Keep = int | Share  # what a call must leave unspent


class Outages(NamedTuple):
    """A rate limit is on one model. Any other outage is its endpoint's."""

    model: Outage
    endpoint: Outage


class Caller:
    """Streams run on one event loop, because only there can a call be aborted at any moment."""

    def __init__(self, settings: Settings, ledger: Ledger) -> None:
        self.settings, self.models, self.ledger = settings, settings.config.models, ledger
        self._loop = asyncio.new_event_loop()
        self._sending = asyncio.Lock()
        self._connect = cache(connect)
        self._counted = lru_cache(maxsize=256)(self._count)
        self._reached: set[str] = set()
        self._uncapped: set[str] = set()
        with suppress(EffectError, ModelError):  # an SDK is slow to import, so not in the first debate
            self._provider(self.models.default)
        Thread(target=self._loop.run_forever, name="model-streams", daemon=True).start()

    def call(
        self,
        debate: Debate,
        lease: Lease,
        request: Request[Any],
        *,
        keep: Keep = 0,
        began: Callable[[], object] = lambda: None,
    ) -> Reply:
        """Make a call within the caps. It is aborted as soon as the lease is lost."""
        model, outages = request.model, self._outages(request.model)
        if request.purpose == "triage":  # it has one try, and the reply may be a stop. Nor does it hold up the panel
            outages = outages._replace(endpoint=outages.model)
        elif any_now(self.ledger.redis, outages):
            for outage in outages:
                _sit_out(outage, lease)
        attempt, amount = self._reserve(debate, lease, request, keep)

        def started(usage: Usage | None) -> None:
            with suppress(RedisError):  # the reply is worth more than this
                if usage:
                    self.ledger.revise(attempt, self._cost(model, replace(usage, output=request.max_tokens)))
                for outage in outages:
                    outage.answered()
                if model not in self._reached:
                    self.ledger.redis.sadd(keys.ANSWERED, self._identity(model))
                    self._reached.add(model)
                began()

        cost = None
        try:
            reply = self._await(request, lease, attempt, started)
            cost = self._cost(model, reply.usage) if reply.usage else None
            if reply.usage and reply.usage.output > request.max_tokens and (cost or 0) > amount:
                self._uncapped.add(model)
            if reply.stop == "too_long":
                raise ModelError(failures.TOO_LONG).for_people()
            return reply
        except ModelError as error:
            cost = None if error.billable else 0
            raise self._explain(error, model, outages) from error
        finally:
            self.ledger.settle(attempt, cost)

    def worst_case(self, request: Request[Any], *, exact: bool = False, more_tokens: int = 0) -> int:
        """The most that a request can cost. Unless `exact`, only long texts that other calls share are counted."""
        model = request.model
        self._require(model)
        texts = [block.text for block in (*request.system, *request.content) if isinstance(block, Text)]
        texts.append(definitions := json.dumps([request.schema, *map(asdict, request.tools)]))
        for reply, answers in request.exchanges:
            texts += [reply.text + repr(reply.tool_calls), *(answer.text for answer in answers)]
        shared = {text for text in (*request.cached_prefix, definitions) if _bytes(text) >= COUNT_FROM_BYTES}
        rest = "\n".join(text for text in texts if text not in shared)
        tokens = self._at_most(model, rest, insist=True) if exact else _bytes(rest)
        tokens += sum(self._at_most(model, text) for text in texts if text in shared)
        tokens += sum(reply.usage.output for reply, _ in request.exchanges if reply.usage)  # thinking is replayed
        tokens += IMAGE_TOKENS * sum(isinstance(block, Image) for block in request.content)
        tokens += HIDDEN_TOKENS + 8 * len(texts) + more_tokens
        return prices.worst_case(self.models, model, tokens, request.max_tokens)

    def tokens(self, model: str, text: str) -> int:
        """An upper bound on the tokens in a text."""
        return _bytes(text) if _bytes(text) < COUNT_FROM_BYTES else self._at_most(model, text)

    def _at_most(self, model: str, text: str, *, insist: bool = False) -> int:
        try:
            counted = self._counted(model, text)
        except ModelError as error:
            if insist and error.kind in STOP_CALLS_TOO:  # or the loose bound would blame the budget
                raise self._explain(error, model, self._outages(model)) from error
            counted = None
        return min(_bytes(text), round(counted * COUNT_MARGIN)) if counted else _bytes(text)

    def _count(self, model: str, text: str) -> int | None:
        provider, name = self._provider(model)
        try:
            return self._run(provider.count(name, text))
        except ModelError as error:
            if error.kind in (failures.UNKNOWN_MODEL, failures.REJECTED):  # this server cannot count
                return None
            raise

    def _require(self, model: str) -> None:
        if prices.price_of(self.models, model) is None:
            raise EffectError("fatal", f"The model {model} has no price under models.prices in the config.")
        if model in self._uncapped:
            raise EffectError(
                "fatal",
                f"The server of {model} billed more output than it was allowed, so its cost cannot be capped. "
                "An admin can change the model, or fix its server and restart Roundtable.",
            )
        with suppress(ModelError):  # the call itself will say so
            self._provider(model)

    def _provider(self, model: str) -> tuple[Provider, str]:
        try:
            server, name = self.settings.locate(model)
        except ConfigError as error:
            raise EffectError("fatal", str(error)) from None
        return self._connect(server), name

    def _reserve(self, debate: Debate, lease: Lease, request: Request[Any], keep: Keep) -> tuple[str, int]:
        """The loose bound costs no time. Only when money is short is it worth counting, and waiting for others."""
        attempt, deadline = uuid4().hex, time.monotonic() + SETTLING_SECONDS

        def share(*, exact: bool) -> int:
            return keep if isinstance(keep, int) else keep(exact=exact)

        def fits(amount: int, kept: int) -> bool:
            return self.ledger.reserve(
                debate, lease, attempt, amount=amount, keep=kept, purpose=request.purpose, model=request.model
            )

        try:
            if fits(amount := self.worst_case(request), share(exact=False)):
                return attempt, amount
        except EffectError as error:
            if error.cause != "money":
                raise
        amount, kept = self.worst_case(request, exact=True), share(exact=True)
        while not fits(amount, kept):
            if time.monotonic() > deadline:
                raise EffectError("busy", "Other calls have the money reserved.")
            _pause(lease)
        return attempt, amount

    def _explain(self, error: ModelError, model: str, outages: Outages) -> EffectError:
        """A plain reason for the channel. The cause goes to the log."""
        log.warning(
            "model_failed", model=model, status=error.status, code=error.code, request=error.request_id,
            reason=error.kind.reason,
        )  # fmt: skip
        # A server that has answered before is down, and will be back. One that never has is probably set up wrongly.
        if error.kind is failures.BUSY or (error.kind is failures.UNREACHABLE and self._has_answered(model)):
            outage = outages.model if error.status == HTTPStatus.TOO_MANY_REQUESTS else outages.endpoint
            return EffectError("busy", error.kind.reason, outage.failed(error.wait))
        return error.for_people()

    def _outages(self, model: str) -> Outages:
        endpoint = model.partition("/")[0] if self.models.endpoint_of(model) else ""
        return Outages(Outage(self.ledger.redis, f"model:{model}"), Outage(self.ledger.redis, f"endpoint:{endpoint}"))

    def _has_answered(self, model: str) -> bool:
        return model in self._reached or bool(self.ledger.redis.sismember(keys.ANSWERED, self._identity(model)))

    def _identity(self, model: str) -> str:
        """It changes with the server's address, which may hold a secret."""
        return sha256(f"{self.settings.locate(model)[0].base_url} {model}".encode()).hexdigest()

    def _run(self, coroutine: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def _await(
        self, request: Request[Any], lease: Lease, attempt: str, started: Callable[[Usage | None], None]
    ) -> Reply:
        provider, name = self._provider(request.model)
        news = SimpleQueue[Usage | str | None]()

        async def stream() -> Reply:
            BEFORE_SENDING.set(partial(self._send, attempt))
            seconds = max(request.seconds, self.models.wait_seconds)
            return await asyncio.wait_for(provider.stream(name, request, news.put), seconds)

        future = asyncio.run_coroutine_threadsafe(stream(), self._loop)
        future.add_done_callback(lambda _: news.put("ended"))
        try:
            while not (lease.lost.is_set() and news.empty()):
                with suppress(Empty):
                    if isinstance(item := news.get(timeout=POLL_SECONDS), str):
                        return future.result()
                    started(item)
            raise CancelledError
        except TimeoutError:
            raise ModelError(failures.BROKE_OFF, billable=True) from None
        finally:
            future.cancel()

    async def _send(self, attempt: str) -> None:
        """One at a time, so that a worker that is behind has its backlog in calls that cost nothing if it dies."""
        async with self._sending:
            await asyncio.to_thread(self.ledger.send, attempt)

    def _cost(self, model: str, usage: Usage) -> int:
        return prices.cost(self.models, model, **asdict(usage))


def _sit_out(outage: Outage, lease: Lease) -> None:
    deadline = time.monotonic() + 2 * SHORT_OUTAGE_SECONDS
    while seconds := outage.wait():
        if seconds > SHORT_OUTAGE_SECONDS or time.monotonic() > deadline:
            raise EffectError("busy", failures.BUSY.reason, seconds)
        _pause(lease)


def _pause(lease: Lease) -> None:
    if lease.lost.wait(POLL_SECONDS):
        raise CancelledError


def _bytes(text: str) -> int:
    return len(text.encode(errors="replace"))
