"""What the page reads and does. It can spend real money, so it answers only to itself."""

import asyncio
import base64
import html
import re
from collections.abc import Awaitable, Callable
from pathlib import Path
from urllib.parse import quote

from aiohttp import web

from roundtable.sandbox.slack.local import LocalSlack
from roundtable.sandbox.slack.model import ADMIN, COLLEAGUE, GENERAL, GUEST, YOU, Message, Refusal, View
from roundtable.sandbox.slack.text import Json
from roundtable.sandbox.slack.workspace import Workspace

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]

STATIC = {path.name: path for path in (Path(__file__).parent / "static").iterdir()}
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
PEOPLE = (YOU, COLLEAGUE, ADMIN, GUEST)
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
    def __init__(self, slack: LocalSlack, space: Workspace, notice: str) -> None:
        self._slack, self._space, self._notice = slack, space, notice
        space.users[YOU].admin = True

    def routes(self) -> list[web.RouteDef]:
        """The page, its files and its three endpoints. A permalink opens the page on that message."""
        return [
            web.get("/", _guarded(self._static)),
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
            shown = [*space.channels[GENERAL].messages.values(), *self._private(user)]
            state = {
                "version": self._version(),
                "notice": self._notice,
                "connected": bool(self._slack.connected or self._slack.request_url),
                "names": {each.id: each.name for each in space.users.values()},
                "people": PEOPLE,
                "messages": [self._message_json(each) for each in sorted(shown, key=lambda each: each.ts)],
                "view": (view := self._view(user)) and view.definition | {"id": view.id, "errors": view.errors},
            }
        return web.json_response(state)

    async def _act(self, request: web.Request) -> web.Response:
        try:
            await asyncio.to_thread(self._do, await request.json())
        except TimeoutError:
            problem = "Roundtable did not answer in time. Look in the terminal that started it, then try again."
        except (KeyError, TypeError, AttributeError):
            problem = "The page sent something unexpected. Reload it."
        except (ValueError, Refusal) as refused:
            problem = str(refused)
        else:
            return web.json_response({})
        return web.json_response({"problem": problem}, status=400)

    def _do(self, act: Json) -> None:
        slack, user = self._slack, act["user"]
        if user not in PEOPLE:
            raise KeyError(user)
        match act["do"]:
            case "send":
                self._send(act, user)
            case "edit":
                slack.edit(self._own(act["ts"], user), self._as_delivered(act["text"]))
            case "delete":
                slack.delete(self._own(act["ts"], user))
            case "react":
                message = self._find(act["ts"], user)
                toggle = slack.unreact if user in message.reactions.get(act["emoji"], []) else slack.react
                toggle(message, act["emoji"], user=user)
            case "press":
                slack.press(self._find(act["ts"], user), act["label"], user=user)
            case "pick_date":
                slack.pick_date(self._find(act["ts"], user), act["date"], user=user)
            case "debate_thread":
                slack.shortcut(self._find(act["ts"], user), "debate_thread", user=user)
            case "submit" | "dismiss":
                if not (view := self._view(user)):
                    raise ValueError("That form is closed.")
                slack.submit(view, act["values"]) if act["do"] == "submit" else slack.dismiss(view)
            case unknown:
                raise KeyError(unknown)

    def _send(self, act: Json, user: str) -> None:
        text = self._as_delivered(act["text"])
        thread = self._find(act["thread"], user) if act.get("thread") else None
        files = {name: base64.b64decode(data, validate=True) for name, data in act.get("files", {}).items()}
        if not (command := re.fullmatch(r"(/[\w-]+)(?:\s+(.*))?", text, re.DOTALL)):
            if not text and not files:
                raise ValueError("Write something first.")
            self._slack.say(text, thread=thread, user=user, files=files, broadcast=bool(act.get("broadcast")))
        elif command[1] != "/roundtable":
            raise ValueError(f"{command[1]} is not a valid command. Try /roundtable help.")
        elif thread:
            raise ValueError("/roundtable is not supported in threads. Use the channel, or mention @Roundtable here.")
        elif files:
            raise ValueError("A slash command cannot carry files. Write @Roundtable and your question instead.")
        else:
            self._slack.command(command[2] or "", user=user)

    def _as_delivered(self, typed: str) -> str:
        """Escape what a person typed, and bracket its links and mentions, as Slack's client does."""
        ids = {user.name.lower(): user.id for user in self._space.users.values()}
        pattern = rf"(https?://[^\s<>|]*[^\s<>|.,;:!?)])|(?<!\w)@((?a:{'|'.join(ids)}))\b|[&<>]"

        def convert(found: re.Match[str]) -> str:
            escaped = html.escape(found[0], quote=False)
            return f"<{escaped}>" if found[1] else f"<@{ids[found[2].lower()]}>" if found[2] else escaped

        return re.sub(pattern, convert, typed.strip(), flags=re.IGNORECASE)

    def _version(self) -> str:
        return f"{self._space.version}.{self._slack.connected}"

    def _private(self, user: str) -> list[Message]:
        """The page has one channel, so the bot's direct messages show there too."""
        return self._slack.ephemerals(user) + (self._slack.messages(user) if user in PEOPLE else [])

    def _view(self, user: str) -> View | None:
        return next((view for view in reversed(self._slack.views) if view.is_open and view.user == user), None)

    def _find(self, ts: str, user: str) -> Message:
        message = self._space.channels[GENERAL].messages.get(ts)
        if not (message := message or next((each for each in self._private(user) if each.ts == ts), None)):
            raise ValueError("That message is gone.")
        return message

    def _own(self, ts: str, user: str) -> Message:
        if (message := self._find(ts, user)).user != user:
            raise ValueError("You can change only your own messages.")
        return message

    def _message_json(self, message: Message) -> Json:
        plain = ("ts", "thread_ts", "user", "icon", "text", "blocks", "kind", "broadcast", "deleted")
        author = self._space.users[message.user or self._slack.bot_user]
        return {name: getattr(message, name) for name in plain} | {
            "name": message.username or author.name,
            "app": author.bot_id is not None,
            "edited": bool(message.edited) and not author.bot_id,
            "reactions": list(message.reactions.items()),
            "replies": len(message.replies),
            "private": message.only_for is not None or message.channel != GENERAL,
            "files": [{"id": file.id, "name": file.name} for file in message.files],
        }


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
