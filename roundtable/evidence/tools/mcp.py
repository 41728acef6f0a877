"""A synchronous MCP client. Each server has one connection per process, which every thread shares."""

import asyncio
import atexit
import json
import os
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import structlog

from roundtable.config.schema import McpServer
from roundtable.evidence.tools.schemas import plain

if TYPE_CHECKING:  # the SDK is slow to import, and most installations have no server
    from mcp import Client

CONNECT_SECONDS = 20
CALL_SECONDS = 30
RETRY_SECONDS = 30
CLOSE_SECONDS = 10
MAX_PAGES = 50

Secret = Callable[[str], str | None]

log = structlog.get_logger()


class McpError(Exception):
    """A server could not be reached, or its tool failed."""


class WritesError(Exception):
    """The tool declares that it writes, so it was not called."""


@dataclass(frozen=True)
class Tool:
    description: str
    schema: dict[str, Any]
    writes: bool = False


class _Session:
    """One attempt to hold a server open, on a thread and event loop of its own."""

    def __init__(self, name: str, server: McpServer, secret: Secret) -> None:
        self.opened: Future[tuple[Client, dict[str, Tool]]] = Future()
        self.failed_at: float | None = None
        self._closing = asyncio.Event()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, args=(name, server, secret), name=f"mcp-{name}", daemon=True)
        self._thread.start()

    @property
    def over(self) -> bool:
        return self._closing.is_set()

    def call(self, tool: str, arguments: Mapping[str, Any], seconds: float) -> Any:
        client, tools = self.opened.result()
        if tool in tools and tools[tool].writes:
            raise WritesError
        future = asyncio.run_coroutine_threadsafe(client.call_tool(tool, dict(arguments)), self._loop)
        try:
            return future.result(seconds)
        finally:
            future.cancel()

    def close(self) -> None:
        with suppress(RuntimeError):  # the loop has closed already
            self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join(CLOSE_SECONDS)

    def _run(self, name: str, server: McpServer, secret: Secret) -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._hold(server, secret))
        except (Exception, asyncio.CancelledError) as error:
            if not self.opened.done():
                log.warning("mcp_unavailable", server=name, exc_info=True)
                self.failed_at = time.monotonic()
                self.opened.set_exception(McpError(_reason(error)))
        finally:
            self._closing.set()

    async def _hold(self, server: McpServer, secret: Secret) -> None:
        async with asyncio.timeout(CONNECT_SECONDS) as limit, AsyncExitStack() as stack:
            client = await _open(server, secret, stack)
            tools = await _list_tools(client)
            limit.reschedule(None)
            self.opened.set_result((client, tools))
            await self._closing.wait()


class Connection:
    """Opens on first use, and again after the server has gone away."""

    def __init__(self, name: str, server: McpServer, secret: Secret) -> None:
        self._name, self._server, self._secret = name, server, secret
        self._lock = threading.Lock()
        self._session: _Session | None = None
        self._tools: dict[str, Tool] | None = None
        self._has_failed = False
        atexit.register(self.close)  # which ends a server that was started for it

    def tools(self) -> dict[str, Tool]:
        """Its tools that do not write, listed once. Only the first try is waited for: a dead server has none now."""
        if self._tools is None:
            session = self._current()
            if session.opened.done() or not self._has_failed:
                try:
                    listed = session.opened.result()[1].items()
                    self._tools = {
                        name: Tool(t.description, schema)
                        for name, t in listed
                        if not t.writes and (schema := plain(t.schema))
                    }
                except McpError:
                    self._has_failed = True
        return self._tools or {}

    def call(self, tool: str, arguments: Mapping[str, Any], seconds: float = CALL_SECONDS) -> str:
        """The text of a configured tool's answer."""
        from mcp import MCPError
        from mcp.types import CONNECTION_CLOSED

        if tool not in self._server.tools:
            raise McpError(f"{self._name} has no such tool in config.yaml.")
        session = self._current()
        try:
            result = session.call(tool, arguments, seconds)
        except WritesError:
            raise McpError("That tool writes, so it is not available. Answer without it.") from None
        except TimeoutError:
            raise McpError(f"{self._name} gave no answer in {seconds:g} s. Answer without it.") from None
        except Exception as error:
            if (
                isinstance(error, MCPError)
                and error.code != CONNECTION_CLOSED
                and "session" not in error.message.lower()
            ):
                raise McpError(f"{self._name} refused the call: {error.message}") from None
            log.warning("mcp_call_failed", server=self._name, tool=tool, exc_info=True)
            session.close()
            raise McpError(f"{self._name} is unavailable. Answer without it.") from None
        text = _text(result)
        if result.is_error:
            raise McpError(text or "The tool failed.")
        return text

    def close(self) -> None:
        if self._session:
            self._session.close()

    def _current(self) -> _Session:
        with self._lock:
            old = self._session
            resting = old and old.failed_at is not None and time.monotonic() - old.failed_at < RETRY_SECONDS
            if old is None or (old.over and not resting):
                self._session = old = _Session(self._name, self._server, self._secret)
            return old


_connections: dict[tuple[str, McpServer], Connection] = {}


def connection(name: str, server: McpServer, secret: Secret) -> Connection:
    """This process's connection to a server."""
    return _connections.get((name, server)) or _connections.setdefault((name, server), Connection(name, server, secret))


def probe(name: str, server: McpServer, secret: Secret) -> tuple[list[str], list[str]]:
    """What is wrong with a server, each with its fix, and what is only worth knowing. Calls no tool."""
    problems = [
        f"mcp.{name}: {each} is not set. Set it, or remove it from env." for each in server.env if not secret(each)
    ]
    session = _Session(name, server, secret)
    try:
        offered = session.opened.result()[1]
    except McpError as error:
        keys = "url and token_env" if server.url else "command"
        return [*problems, f"mcp.{name}: could not connect ({error}). Check its {keys}."], []
    finally:
        session.close()
    notes = []
    for tool in server.tools:
        if tool not in offered:
            problems.append(f"mcp.{name}: no tool {tool}. Choose from: {', '.join(sorted(offered))}.")
        elif offered[tool].writes:
            problems.append(f"mcp.{name}: {tool} is left out, as it declares that it writes. Remove it from tools.")
        elif (schema := plain(offered[tool].schema)) is None:
            problems.append(
                f"mcp.{name}: {tool} is left out, as its arguments are not an object. Remove it from tools."
            )
        elif schema != offered[tool].schema:
            notes.append(f"mcp.{name}: {tool} has alternatives at the root of its schema, so models get them merged.")
    return problems, notes


async def _open(server: McpServer, secret: Secret, stack: AsyncExitStack) -> "Client":
    import httpx2
    from mcp import Client, StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    if server.url:
        token = secret(server.token_env) if server.token_env else None
        if server.token_env and not token:
            raise McpError(f"{server.token_env} is not set")
        headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        http = httpx2.AsyncClient(headers=headers, timeout=httpx2.Timeout(CONNECT_SECONDS, read=None))
        transport = streamable_http_client(server.url, http_client=await stack.enter_async_context(http))
    else:
        env = {name: value for name in server.env if (value := secret(name)) is not None}
        parameters = StdioServerParameters(command=server.command[0], args=list(server.command[1:]), env=env)
        # What a server prints may quote its arguments, and so must stay out of our log.
        transport = stdio_client(parameters, errlog=stack.enter_context(Path(os.devnull).open("w")))  # noqa: SIM115
    return await stack.enter_async_context(Client(transport))


async def _list_tools(client: "Client") -> dict[str, Tool]:
    tools: dict[str, Tool] = {}
    cursor = None
    for _ in range(MAX_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: Tool(tool.description or "", tool.input_schema, _writes(tool)) for tool in page.tools}
        if not (cursor := page.next_cursor):
            break
    return tools


def _writes(tool: Any) -> bool:
    """Whether it says so. Most tools say nothing, and for those the admin's list is all that there is."""
    hints = tool.annotations
    return bool(hints and (hints.read_only_hint is False or (hints.destructive_hint and not hints.read_only_hint)))


def _text(result: Any) -> str:
    """The text blocks of a result or, failing those, its structured content."""
    texts = [getattr(getattr(block, "resource", block), "text", "") for block in result.content]
    if not any(texts) and result.structured_content is not None:
        return json.dumps(result.structured_content, ensure_ascii=False)
    return "\n".join(filter(None, texts))


def _reason(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError):
        return f"no answer in {CONNECT_SECONDS} s"
    # An illegal header's error quotes the header, and with it the token.
    return type(error).__name__ if "Bearer" in str(error) or not str(error) else str(error)[:200]
