"""The HTTP side of the local model."""

import asyncio
import time
from collections.abc import Callable
from typing import Self

from aiohttp import web
from aiohttp.typedefs import Handler

from roundtable.sandbox.model import rules, wire
from roundtable.sandbox.model.billing import PRICES, Cache, Lookup, cost_usd
from roundtable.sandbox.model.exchange import Json, RefusedError, Reply, Request
from roundtable.sandbox.model.prompt import Block, compact, schema_of
from roundtable.sandbox.server import Server

LARGEST_BODY = 32 * 1024 * 1024


class LocalModel:
    """The Messages API on loopback. `script` answers each accepted request, on the server's loop, so keep it quick."""

    def __init__(
        self, script: Callable[[Request], Reply], port: int = 0, latency: float = 0.0, lenient: bool = False
    ) -> None:
        self.script = script
        self.latency = latency  # seconds for a whole reply
        self.first_token = 0.25  # the share of the latency that passes before message_start
        self.lenient = lenient  # also accept older SDKs: x-api-key, their version header, sampling parameters
        self.models = set(PRICES)
        self.requests: list[Request] = []
        self.refused: list[str] = []  # why requests were turned down; errors that the script asks for are not here
        self.cache = Cache()
        app = web.Application(
            middlewares=[self._guard], client_max_size=LARGEST_BODY, handler_args={"handler_cancellation": True}
        )
        app.router.add_post("/v1/messages", self._create)
        app.router.add_post("/v1/messages/count_tokens", self._count)
        app.router.add_get("/v1/models/{id}", self._describe)
        self._server = Server(app, port=port)
        self.url = self._server.url
        self.env = {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": rules.API_KEY}

    def __enter__(self) -> Self:
        self._server.__enter__()
        return self

    def __exit__(self, *error: object) -> None:
        self._server.__exit__(*error)

    @property
    def bill_usd(self) -> float:
        """Every call so far at list prices. One that was aborted or broke off counts in full."""
        return sum(request.cost_usd for request in self.requests)

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            rules.check_headers(request.headers, self.lenient)
            return await handler(request)
        except (RefusedError, web.HTTPClientError) as refusal:
            self.refused.append(str(refusal))
            return web.json_response(wire.error(refusal.status, str(refusal)), status=refusal.status)

    async def _read(self, http: web.Request, counting: bool = False) -> tuple[Json, list[Block]]:
        try:
            body = await http.json()
        except ValueError:
            raise RefusedError("The request body is not valid JSON.") from None
        blocks = rules.read_prompt(body, self.lenient, counting)
        self._require_known(body["model"])
        return body, blocks

    def _require_known(self, model: str) -> None:
        rules.require(model in self.models, f"model: {model}", 404)

    async def _describe(self, http: web.Request) -> web.Response:
        self._require_known(model := http.match_info["id"])
        facts = {"id": model, "display_name": model, "lifecycle": "active", "created_at": "1970-01-01T00:00:00Z"}
        return web.json_response({"type": "model", **facts})

    async def _count(self, http: web.Request) -> web.Response:
        _, blocks = await self._read(http, counting=True)
        return web.json_response({"input_tokens": blocks[-1].tokens})

    async def _create(self, http: web.Request) -> web.StreamResponse:
        body, blocks = await self._read(http)
        request = Request(body, body["model"], schema_of(body), [text for block in blocks for text in block.texts])
        self.requests.append(request)
        try:
            reply = self.script(request)
            if reply.status != 200:
                return _failure(reply)
            lookup = self.cache.look_up(body, blocks, time.monotonic())
            request.usage = lookup.usage
            whole = wire.message(request, reply, signature=blocks[-1].digest)
            request.usage.output_tokens = whole["usage"]["output_tokens"]
            request.cost_usd = cost_usd(request.model, request.usage)
            return await (self._stream if body.get("stream") else self._send)(http, reply, whole, lookup)
        except asyncio.CancelledError:
            request.aborted = True
            raise
        except ConnectionError:
            request.aborted = True
            return web.Response()
        finally:
            request.finished_at = time.time()

    async def _begin(self, lookup: Lookup) -> float:
        """Wait for the first token, from which moment others can read the cache. Returns the seconds still to go."""
        latency, share = self.latency, self.first_token
        await asyncio.sleep(latency * share)
        self.cache.keep(lookup, time.monotonic())
        return latency * (1 - share)

    async def _send(self, http: web.Request, reply: Reply, whole: Json, lookup: Lookup) -> web.StreamResponse:
        seconds = await self._begin(lookup)
        await _released(reply)
        await asyncio.sleep(seconds)
        if reply.breaks == "error_event":
            return _failure(Reply(status=529))
        if reply.breaks:
            _hang_up(http)
        return web.json_response(whole, dumps=compact)

    async def _stream(self, http: web.Request, reply: Reply, whole: Json, lookup: Lookup) -> web.StreamResponse:
        seconds = await self._begin(lookup)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(http)
        await response.write(wire.opening(whole))
        await _released(reply)
        frames = list(wire.middle(whole))
        half, end = len(frames) // 2, time.monotonic() + seconds
        await asyncio.sleep(seconds / 2)
        await response.write(b"".join(frames[:half]))
        await asyncio.sleep(end - time.monotonic())
        if reply.breaks is None:
            await response.write(b"".join(frames[half:]) + wire.closing(whole))
        elif reply.breaks == "error_event":
            await response.write(wire.frame(wire.error(529)))
        elif reply.breaks == "cut":
            _hang_up(http)
        return response


def _failure(reply: Reply) -> web.Response:
    headers = {} if reply.retry_after is None else {"retry-after": f"{reply.retry_after:g}"}
    return web.json_response(wire.error(reply.status, code=reply.error_code), status=reply.status, headers=headers)


async def _released(reply: Reply) -> None:
    while reply.hold and not reply.hold.is_set():  # polled, so that any number of held replies need no threads
        await asyncio.sleep(0.01)


def _hang_up(http: web.Request) -> None:
    if http.transport:
        http.transport.close()
