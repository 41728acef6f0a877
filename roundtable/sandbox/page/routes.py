"""The page's addresses. It can spend real money, so it answers only to itself."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from urllib.parse import quote

from aiohttp import web

from roundtable.sandbox.page import state
from roundtable.sandbox.page.actions import Actions
from roundtable.sandbox.page.examples import Example
from roundtable.sandbox.slack.local import LocalSlack
from roundtable.sandbox.slack.model import YOU, Refusal
from roundtable.sandbox.slack.shapes import mimetype
from roundtable.sandbox.slack.text import Json

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]

STATIC = {path.name: path for path in (Path(__file__).parent / "static").iterdir()}
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
POLL_SECONDS, POLL_STEP = 20, 0.05
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Page:
    def __init__(
        self,
        slack: LocalSlack,
        notice: str,
        examples: Sequence[Example],
        start_afresh: Callable[[], None],
        asker_of: Callable[[str], str],
    ) -> None:
        self._slack, self._space, self._asker_of = slack, slack.space, asker_of
        self._actions = Actions(slack, examples, start_afresh)
        self._fixed = {"notice": notice, "examples": [_example_json(each) for each in examples]}

    def routes(self) -> list[web.RouteDef]:
        """The page, its files and its three endpoints. A permalink opens the page on that message."""
        return [
            web.get("/", _guarded(self._static)),
            web.get("/archives/{channel}", _guarded(self._static)),
            web.get("/archives/{channel}/{message}", _guarded(self._static)),
            web.get("/static/{name}", _guarded(self._static)),
            web.get("/page/state", _guarded(self._state)),
            web.get("/page/files/{file}", _guarded(self._file)),
            web.post("/page/act", _guarded(self._act)),
        ]

    async def _static(self, request: web.Request) -> web.Response:
        if not (path := STATIC.get(request.match_info.get("name", "index.html"))):
            raise web.HTTPNotFound
        return web.Response(body=path.read_bytes(), content_type=TYPES[path.suffix], charset="utf-8")

    async def _file(self, request: web.Request) -> web.Response:
        if not (file := self._space.files.get(request.match_info["file"])):
            raise web.HTTPNotFound
        if mimetype(file) in state.IMAGES:
            return web.Response(body=file.content, content_type=mimetype(file))
        disposition = f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"
        return web.Response(body=file.content, headers={"Content-Disposition": disposition})

    async def _state(self, request: web.Request) -> web.Response:
        """All that one person sees, held back until it differs from the version they have."""
        user, space = request.query.get("user", YOU), self._space
        for _ in range(int(POLL_SECONDS / POLL_STEP)):
            if request.query.get("seen") != self._version():
                break
            await asyncio.sleep(POLL_STEP)
        with space.lock:
            seen = state.seen_by(space, user if user in state.people(space) else YOU, self._asker_of)
            seen["version"] = self._version()
        seen |= self._fixed | {"connected": bool(self._slack.connected or self._slack.request_url)}
        return web.json_response(seen | {"emoji": state.glyphs(json.dumps(seen))})

    async def _act(self, request: web.Request) -> web.Response:
        try:
            return web.json_response(await asyncio.to_thread(self._actions.do, await request.json()))
        except TimeoutError:
            problem = "Roundtable did not answer in time. Look in the terminal that started it, then try again."
        except (LookupError, TypeError, AttributeError):
            problem = "The page sent something unexpected. Reload it."
        except (ValueError, Refusal) as refused:
            problem = str(refused)
        return web.json_response({"problem": problem}, status=400)

    def _version(self) -> str:
        return f"{self._space.version}.{self._slack.connected}"


def _example_json(example: Example) -> Json:
    colleague = example.colleague and example.colleague.name
    return {"title": example.title, "question": example.question, "files": list(example.files), "colleague": colleague}


def _guarded(handler: Handler) -> Handler:
    """Refuse another site's requests, and any name that was merely pointed at this machine."""

    async def guard(request: web.Request) -> web.StreamResponse:
        if not re.fullmatch(r"(127\.0\.0\.1|localhost)(:\d+)?", request.host):
            raise web.HTTPForbidden(text="Open the sandbox at 127.0.0.1 or localhost.")
        own = f"http://{request.host}"
        if request.headers.get("Origin", own if request.method != "POST" else None) != own:
            raise web.HTTPForbidden(text="Only the sandbox page may do this.")
        response = await handler(request)
        response.headers.update(HEADERS)
        return response

    return guard
