"""The HTTP side of the local Slack: tokens, rate limits and faults around each call."""

import asyncio
import json
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TypeVar

from aiohttp import web

from roundtable.sandbox.slack.delivery import Delivery
from roundtable.sandbox.slack.limits import Limits
from roundtable.sandbox.slack.methods import METHODS, require, respond
from roundtable.sandbox.slack.model import Refusal
from roundtable.sandbox.slack.settings import Call, Fault
from roundtable.sandbox.slack.shapes import canvas_html, mimetype
from roundtable.sandbox.slack.text import Json
from roundtable.sandbox.slack.workspace import Workspace

T = TypeVar("T")

JSON_IN_FORMS = {"blocks", "metadata", "view", "files"}
SIGN_IN_PAGE = "<!DOCTYPE html><html><head><title>Slack</title></head><body>Sign in to your workspace</body></html>"


class Api:
    def __init__(self, space: Workspace, delivery: Delivery) -> None:
        self.bot_token, self.app_token = f"xoxb-{secrets.token_hex(16)}", f"xapp-{secrets.token_hex(16)}"
        self.calls: list[Call] = []
        self._space, self._delivery, self._settings = space, delivery, space.settings
        self._limits = Limits(space.settings)

    def routes(self) -> list[web.RouteDef]:
        """Every address that an app may use."""
        return [
            web.route("*", "/api/{method}", self._call),
            web.get("/socket/{ticket}", self._delivery.serve_socket),
            web.post("/hooks/{key}", self._respond),
            web.post("/upload/{file}", self._upload),
            web.get("/files-pri/{team:[^-/]+}-{file}/{name:.+}", self._download),
        ]

    async def _call(self, request: web.Request) -> web.Response:
        name, args = request.match_info["method"], await _arguments(request)
        token = args.pop("token", None) or _bearer(request)

        def act() -> web.Response:
            expected = self.app_token if name == "apps.connections.open" else self.bot_token
            if token != expected:
                known = token in (self.app_token, self.bot_token)
                raise Refusal("not_allowed_token_type" if known else "invalid_auth" if token else "not_authed")
            if name == "apps.connections.open":
                url = f"ws{self._space.url.removeprefix('http')}/socket/{self._delivery.new_ticket()}"
                return web.json_response({"ok": True, "url": url})
            if self._settings.token_revoked:
                raise Refusal("token_revoked")
            if not (method := METHODS.get(name)):
                raise Refusal("unknown_method")
            require(self._space, method.scope)
            if wait := self._limits.take(name, method.per_minute, args.get("channel", "")):
                raise _Failure(Fault.rate_limited(wait))
            return self._change(lambda: method.handler(self._space, args))

        response = await self._serve(request, name, args, act)
        if token == self.bot_token and not self._settings.token_revoked:
            response.headers["x-oauth-scopes"] = ",".join(sorted(self._settings.scopes))
        return response

    async def _respond(self, request: web.Request) -> web.Response:
        if not (responder := self._space.responders.get(request.match_info["key"])):
            raise web.HTTPNotFound
        args = await _arguments(request)

        def act() -> web.Response:
            return self._change(lambda: respond(self._space, responder, args))

        return await self._serve(request, "response_url", args, act, refusal_status=404)

    async def _upload(self, request: web.Request) -> web.Response:
        if not (file := self._space.uploads.get(request.match_info["file"])):
            raise web.HTTPNotFound
        file.content = await request.read()
        return web.Response(text=f"OK - {len(file.content)}")

    async def _download(self, request: web.Request) -> web.Response:
        def act() -> web.Response:
            signed_in = _bearer(request) == self.bot_token and not self._settings.token_revoked
            if not signed_in or "files:read" not in self._settings.scopes:
                return web.Response(text=SIGN_IN_PAGE, content_type="text/html")
            if not (file := self._space.files.get(request.match_info["file"])):
                raise _Failure(Fault.http(404))
            if file.canvas:
                return web.Response(text=canvas_html(file), content_type="text/html")
            return web.Response(body=file.content, content_type=mimetype(file))

        args = {"file": request.match_info["file"], "name": request.match_info["name"].removeprefix("download/")}
        return await self._serve(request, "download", args, act)

    def _change(self, action: Callable[[], Json]) -> web.Response:
        try:
            with self._space.changing() as events:
                answer = action()
        except (KeyError, TypeError, ValueError, AttributeError) as bad:
            reason = f"[ERROR] missing or malformed argument: {bad}"
            raise Refusal("invalid_arguments", response_metadata={"messages": [reason]}) from bad
        self._delivery.publish(events)
        return web.json_response({"ok": True, **answer})

    async def _serve(
        self, request: web.Request, name: str, args: Json, act: Callable[[], web.Response], refusal_status: int = 200
    ) -> web.Response:
        """Carry out a call between the two hooks, and record it."""
        fault = await _off_loop(before, name, args) if (before := self._settings.fault) else None
        acted, error = False, None
        if fault and fault.lands is not None:
            self._delivery.spawn(_later(fault.lands, act))
        try:
            if fault and not fault.takes_effect:
                raise _Failure(fault)
            response, acted = act(), True
            if fault:
                raise _Failure(fault)
        except Refusal as refusal:
            error = refusal.error
            response = web.json_response({"ok": False, "error": error, **refusal.details}, status=refusal_status)
        except _Failure as failure:
            error, response = failure.fault.code, failure.response()
        self.calls.append(Call(name, args, error))
        if acted and (after := self._settings.after):
            await _off_loop(after, name, args)
        if fault and fault.hangs_up and request.transport:
            request.transport.abort()
        return response


class _Failure(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault

    def response(self) -> web.Response:
        """A server error comes from a proxy, so its body is not JSON."""
        fault = self.fault
        if fault.status >= 500:
            return web.Response(status=fault.status, text="<html>Server error</html>", content_type="text/html")
        headers = {} if fault.retry_after is None else {"Retry-After": str(fault.retry_after)}
        return web.json_response({"ok": False, "error": fault.code}, status=fault.status, headers=headers)


async def _later(when: float | threading.Event, act: Callable[[], object]) -> None:
    await (_off_loop(when.wait) if isinstance(when, threading.Event) else asyncio.sleep(when))
    with suppress(Refusal, _Failure):  # nobody is listening any more
        act()


def _bearer(request: web.Request) -> str:
    return request.headers.get("Authorization", "").removeprefix("Bearer ")


async def _arguments(request: web.Request) -> Json:
    """A call's arguments, the same whether they came as JSON, a form or a query."""
    try:
        is_json = request.content_type == "application/json" and request.can_read_body
        given = {**request.query, **(await request.json() if is_json else await request.post())}
        return {
            key: json.loads(value) if key in JSON_IN_FORMS and isinstance(value, str) else value
            for key, value in given.items()
            if value is not None
        }
    except ConnectionError:  # the caller died while sending
        raise web.HTTPBadRequest from None
    except (ValueError, TypeError):
        raise web.HTTPOk(text='{"ok": false, "error": "invalid_json"}', content_type="application/json") from None


async def _off_loop(hook: Callable[..., T], *args: object) -> T:
    """A thread for each call: hooks that block can neither exhaust a pool nor hold up the exit."""
    result: Future[T] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(hook(*args))
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(result)
