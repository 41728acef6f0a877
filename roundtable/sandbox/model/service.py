"""The HTTP side of the local model."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Self

from aiohttp import web
from aiohttp.typedefs import Handler

from roundtable.sandbox.model import rules, wire
from roundtable.sandbox.model.apis import Bedrock, Messages, Vertex
from roundtable.sandbox.model.billing import PRICES, Cache, Lookup, cost_usd
from roundtable.sandbox.model.chat import Chat
from roundtable.sandbox.model.exchange import Json, RefusedError, Reply, Request
from roundtable.sandbox.model.prompt import Block, compact, schema_of
from roundtable.sandbox.server import Server

LARGEST_BODY = 32 * 1024 * 1024
VERTEX = "/v1/projects/{project}/locations/{region}/publishers/anthropic/models"
CHAT = "/{server:openai|ollama|vllm|gemini}/v1"


class LocalModel:
    """The model APIs on loopback. `script` answers each accepted request, on the server's loop, so keep it quick."""

    def __init__(
        self, script: Callable[[Request], Reply], port: int = 0, latency: float = 0.0, lenient: bool = False
    ) -> None:
        self.script = script
        self.latency = latency  # seconds for a whole reply
        self.first_token = 0.25  # the share of the latency that passes before message_start
        self.lenient = lenient  # also accept older SDKs: x-api-key, their version header, sampling parameters
        self.models = set(PRICES)
        self.requests: list[Request] = []
        self.stored: list[Request] = []  # those that a project which logs its calls would keep
        self.counts = 0  # of tokens
        self.refused: list[str] = []  # why requests were turned down; errors that the script asks for are not here
        self.workspace: str | None = None  # the id that every request must name
        self.fault: Reply | None = None  # an error for every request, counting included
        self.cache = Cache()
        app = web.Application(client_max_size=LARGEST_BODY, handler_args={"handler_cancellation": True})
        for method, path, api, answer in (
            ("POST", "/v1/messages", Messages, self._create),
            ("POST", "/v1/messages/count_tokens", Messages, self._count),
            ("GET", "/v1/models/{id}", Messages, self._describe),
            ("POST", "/model/{model}/invoke-with-response-stream", Bedrock, self._create),
            ("POST", "/model/{model}/count-tokens", Bedrock, self._count),
            ("POST", VERTEX + "/{model}:streamRawPredict", Vertex, self._create),
            ("POST", VERTEX + "/count-tokens:rawPredict", Vertex, self._count),
            ("POST", CHAT + "/chat/completions", Chat, self._create),
            ("GET", CHAT + "/models", Chat, self._list),
            ("*", "/{path:.*}", Messages, self._unknown),
        ):
            app.router.add_route(method, path, self._guarded(api, answer))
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

    def _guarded(self, kind: type[Messages], answer: Callable[[Messages], Awaitable[web.StreamResponse]]) -> Handler:
        async def handle(http: web.Request) -> web.StreamResponse:
            api = kind(http)
            try:
                api.check(self.lenient)
                named = http.headers.get("anthropic-workspace-id")
                rules.require(self.workspace in (None, named), "anthropic-workspace-id is required with this key.")
                return _failure(api, self.fault) if self.fault else await answer(api)
            except (RefusedError, web.HTTPClientError) as refusal:
                self.refused.append(str(refusal))
                return _failure(api, Reply(status=refusal.status, message=str(refusal)))

        return handle

    async def _unknown(self, api: Messages) -> web.Response:
        raise web.HTTPNotFound

    async def _list(self, api: Messages) -> web.Response:
        return web.json_response({"object": "list", "data": [{"id": model} for model in self.models]})

    async def _read(self, api: Messages, counting: bool = False) -> tuple[Json, list[Block]]:
        try:
            body = api.read(await api.http.json())
        except ValueError:
            raise RefusedError("The request body is not valid JSON.") from None
        blocks = rules.read_prompt(body, self.lenient, counting)
        self._require_known(body["model"])
        return body, blocks

    def _require_known(self, model: str) -> None:
        rules.require(model in self.models, f"model: {model}", 404)

    async def _describe(self, api: Messages) -> web.Response:
        self._require_known(model := api.http.match_info["id"])
        facts = {"id": model, "display_name": model, "lifecycle": "active", "created_at": "1970-01-01T00:00:00Z"}
        return web.json_response({"type": "model", **facts})

    async def _count(self, api: Messages) -> web.Response:
        _, blocks = await self._read(api, counting=True)
        self.counts += 1
        return web.json_response(api.counted(blocks[-1].tokens))

    async def _create(self, api: Messages) -> web.StreamResponse:
        body, blocks = await self._read(api)
        request = Request(body, body["model"], schema_of(body), [text for block in blocks for text in block.texts])
        request.headers = api.http.headers
        self.requests.append(request)
        self.stored += [request] * api.stores
        try:
            reply = api.heed(self.script(request))
            if reply.status != 200:
                return _failure(api, reply)
            lookup = self.cache.look_up(body, blocks, time.monotonic())
            request.usage = lookup.usage
            whole = wire.message(request, reply, signature=blocks[-1].digest)
            request.usage.output_tokens = whole["usage"]["output_tokens"]
            request.cost_usd = 0 if _is_free(reply) else cost_usd(request.model, request.usage)
            return await (self._stream if body.get("stream") else self._send)(api, reply, whole, lookup)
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

    async def _send(self, api: Messages, reply: Reply, whole: Json, lookup: Lookup) -> web.StreamResponse:
        seconds = await self._begin(lookup)
        await _released(reply)
        await asyncio.sleep(seconds)
        if reply.breaks in ("overloaded", "error_event"):
            return _failure(api, Reply(status=529))
        if reply.breaks:
            _hang_up(api.http)
        return web.json_response(whole, dumps=compact)

    async def _stream(self, api: Messages, reply: Reply, whole: Json, lookup: Lookup) -> web.StreamResponse:
        seconds = await self._begin(lookup)
        response = web.StreamResponse(headers={"Content-Type": api.content_type})

        async def write(*events: Json) -> None:
            await response.write(b"".join(map(api.frame, events)))

        await response.prepare(api.http)
        await write(*wire.opening(whole))
        await _released(reply)
        events = [] if reply.breaks == "overloaded" else list(wire.middle(whole))
        half, end = len(events) // 2, time.monotonic() + seconds
        await asyncio.sleep(seconds / 2)
        await write(*events[:half])
        await asyncio.sleep(end - time.monotonic())
        if reply.breaks is None:
            await write(*events[half:], *wire.closing(whole))
        elif reply.breaks in ("overloaded", "error_event"):
            await write(wire.error(529))
        elif reply.breaks == "cut":
            _hang_up(api.http)
        return response


def _is_free(reply: Reply) -> bool:
    """What is turned down before any output is not billed."""
    return reply.breaks == "overloaded" or (reply.stop_reason == "refusal" and not (reply.text or reply.thinking))


def _failure(api: Messages, reply: Reply) -> web.Response:
    headers = {} if reply.retry_after is None else {"retry-after": f"{reply.retry_after:g}"}
    return web.json_response(
        api.error(reply.status, reply.message, reply.error_code), status=reply.status, headers=headers
    )


async def _released(reply: Reply) -> None:
    while reply.hold and not reply.hold.is_set():  # polled, so that any number of held replies need no threads
        await asyncio.sleep(0.01)


def _hang_up(http: web.Request) -> None:
    if http.transport:
        http.transport.close()
