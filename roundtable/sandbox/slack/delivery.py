"""Getting payloads to the app, over Socket Mode or signed HTTP, and retrying the events it does not acknowledge."""

import asyncio
import hmac
import itertools
import json
import secrets
import time
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

import aiohttp
from aiohttp import web

from roundtable.sandbox.slack.model import APP
from roundtable.sandbox.slack.settings import Settings
from roundtable.sandbox.slack.text import Json

MAX_SOCKETS = 10


class Delivery:
    """Lives on the server's loop."""

    def __init__(self, settings: Settings) -> None:
        self.signing_secret = secrets.token_hex(16)
        self.sockets: dict[web.WebSocketResponse, dict[str, asyncio.Future[Json | None]]] = {}  # with awaited acks
        self._settings = settings
        self._tickets: set[str] = set()
        self._turn = itertools.count()
        self._joined = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()

    def new_ticket(self) -> str:
        """Leave to open one socket."""
        self._tickets.add(ticket := secrets.token_hex(16))
        return ticket

    async def serve_socket(self, request: web.Request) -> web.StreamResponse:
        """Hold one Socket Mode connection, and pass on its acks."""
        if (ticket := request.match_info["ticket"]) not in self._tickets or len(self.sockets) >= MAX_SOCKETS:
            raise web.HTTPForbidden
        self._tickets.remove(ticket)
        socket = web.WebSocketResponse(compress=False, timeout=0.05)
        await socket.prepare(request)
        hello = {"type": "hello", "num_connections": len(self.sockets) + 1, "connection_info": {"app_id": APP}}
        await socket.send_json(hello)
        awaited = self.sockets[socket] = {}
        self._joined.set()
        try:
            async for frame in socket:
                ack = frame.json() if frame.type is aiohttp.WSMsgType.TEXT else {}
                if (waiter := awaited.pop(ack.get("envelope_id", ""), None)) and not waiter.done():
                    waiter.set_result(ack.get("payload") or {})
        finally:
            self.sockets.pop(socket, None)
            for waiter in awaited.values():
                if not waiter.done():
                    waiter.set_result(None)
        return socket

    async def refresh(self) -> None:
        """Ask every connection to reconnect and close it, once the acks it owes are in."""
        retired, self.sockets = self.sockets, {}
        for socket, awaited in retired.items():
            if awaited:
                await asyncio.wait(awaited.values())
            with suppress(ConnectionError):
                await socket.send_json({"type": "disconnect", "reason": "refresh_requested"})
            await socket.close()

    async def ask(self, kind: str, payload: Json) -> Json:
        """Send a command or an interaction, once, and return the app's ack."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self._settings.ack_seconds):
                while not self.sockets and not self._settings.request_url:
                    self._joined.clear()
                    await self._joined.wait()
                if (ack := await self._send(kind, payload)) is not None:
                    return ack
        raise TimeoutError(f"The app did not acknowledge within {self._settings.ack_seconds:g} seconds.")

    def publish(self, events: list[Json], copies: int = 1, *, only_as_retry: bool = False) -> list[asyncio.Event]:
        """Start delivering events. Each flag returned is set when an undelayed copy has had its first attempt."""
        undelayed = []
        for payload in events * copies:
            for delay in self._settings.delivery(payload) if self._settings.delivery else [0]:
                tried = asyncio.Event()
                self.spawn(self._deliver(payload, delay, int(only_as_retry), tried))
                if not delay:
                    undelayed.append(tried)
        return undelayed

    async def publish_and_wait(self, events: list[Json], copies: int, only_as_retry: bool) -> None:
        """Deliver events, and return once the undelayed copies are acknowledged or left to the retries."""
        for tried in self.publish(events, copies, only_as_retry=only_as_retry):
            await tried.wait()

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """Carry on with something in the background."""
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    async def _deliver(self, payload: Json, delay: float, first: int, tried: asyncio.Event) -> None:
        for attempt, pause in enumerate([delay, *self._settings.retry_delays[first:]], first):
            await asyncio.sleep(pause)
            ack = await self._send("events_api", payload, attempt)
            tried.set()
            if ack is not None:
                return

    async def _send(self, kind: str, payload: Json, attempt: int = 0) -> Json | None:
        """One attempt: the ack's payload, or None when there is no ack."""
        with suppress(TimeoutError, ConnectionError, aiohttp.ClientError):
            async with asyncio.timeout(self._settings.ack_seconds):
                if url := self._settings.request_url:
                    return await self._send_http(url, kind, payload, attempt)
                if self.sockets:
                    return await self._send_socket(kind, payload, attempt)
        return None

    async def _send_socket(self, kind: str, payload: Json, attempt: int) -> Json | None:
        socket, awaited = list(self.sockets.items())[next(self._turn) % len(self.sockets)]
        envelope: Json = {"envelope_id": secrets.token_hex(16), "type": kind, "payload": payload}
        envelope["accepts_response_payload"] = kind == "slash_commands" or payload["type"] == "view_submission"
        if kind == "events_api":
            envelope |= {"retry_attempt": attempt, "retry_reason": "timeout" if attempt else ""}
        awaited[envelope["envelope_id"]] = waiter = asyncio.Future[Json | None]()
        try:
            await socket.send_json(envelope)
            return await waiter
        finally:
            awaited.pop(envelope["envelope_id"], None)

    async def _send_http(self, url: str, kind: str, payload: Json, attempt: int) -> Json | None:
        if kind == "events_api":
            body, content_type = json.dumps(payload), "application/json"
        else:
            form = payload if kind == "slash_commands" else {"payload": json.dumps(payload)}
            body, content_type = urlencode(form), "application/x-www-form-urlencoded"
        now = str(int(time.time()))
        signature = hmac.new(self.signing_secret.encode(), f"v0:{now}:{body}".encode(), "sha256").hexdigest()
        headers = {"Content-Type": content_type, "X-Slack-Request-Timestamp": now}
        headers["X-Slack-Signature"] = f"v0={signature}"
        if attempt:
            headers |= {"X-Slack-Retry-Num": str(attempt), "X-Slack-Retry-Reason": "http_timeout"}
        async with aiohttp.request("POST", url, data=body.encode(), headers=headers, allow_redirects=False) as answer:
            if answer.status != 200:
                return None
            if not (text := await answer.text()):
                return {}
            return dict(json.loads(text)) if answer.content_type == "application/json" else {"text": text}
