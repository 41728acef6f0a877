"""The MCP SDK's client, for threads. Each server has one connection per process, which every thread shares.

The SDK is slow to import, and most installations have no server, so import this only where there is one.
"""

import asyncio
import atexit
import json
import os
import time
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import AsyncExitStack
from pathlib import Path
from threading import Lock, Thread
from typing import Any

import httpx2
import structlog
from mcp import Client, MCPError, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client

from roundtable.config.schema import McpServer
from roundtable.evidence.tools.remote import Secret
from roundtable.evidence.tools.result import ToolError
from roundtable.evidence.tools.schemas import plain
from roundtable.llm.port import Tool

CONNECT_SECONDS = 20
CALL_SECONDS = 30
RETRY_SECONDS = 30
CLOSE_SECONDS = 10
MAX_PAGES = 50  # of tools, since a server may give the same cursor for ever

log = structlog.get_logger()


class Connection:
    """Opens on first use, on a thread and event loop of its own, and again after the server has gone away."""

    def __init__(self, name: str, server: McpServer, secret: Secret) -> None:
        self._name, self._server, self._secret = name, server, secret
        self._lock, self._thread, self._retry_at = Lock(), Thread(), 0.0
        self._opened: Future[tuple[Client, asyncio.AbstractEventLoop]] = Future()
        self._closing: Future[None] = Future()  # cancelled to close
        self.listed: dict[str, types.Tool] = {}
        self._offered: dict[str, Tool] = {}  # worked out once, since every prompt asks
        self.problem = ""  # why it last failed to open
        atexit.register(self.close)  # which ends a server that was started for it

    def tools(self) -> dict[str, Tool]:
        """Its tools that do not write. Only the first try is waited for: a dead server has none now."""
        if not self.listed:
            opened = self._open()
            if not self.problem:
                opened.exception()
        return self._offered

    def call(self, tool: str, arguments: Mapping[str, Any], seconds: float = CALL_SECONDS) -> str:
        """The text of a tool's answer."""
        opened = self._open()
        try:
            client, loop = opened.result()
            if tool in self.listed and _writes(self.listed[tool]):
                raise ToolError("That tool writes, so it is not available. Answer without it.")
            asked = asyncio.run_coroutine_threadsafe(client.call_tool(tool, dict(arguments)), loop)
            result = asked.result(seconds)
        except ToolError:
            raise
        except TimeoutError:
            asked.cancel()
            raise ToolError(f"{self._name} gave no answer in {seconds:g} s. Answer without it.") from None
        except Exception as error:
            if isinstance(error, MCPError) and not _is_lost(error):
                raise ToolError(f"{self._name} refused the call: {error.message}") from None
            log.warning("mcp_call_failed", server=self._name, tool=tool, exc_info=True)
            if opened is self._opened:  # no other thread has opened it again
                self.close()
            raise ToolError(f"{self._name} is unavailable. Answer without it.") from None
        if result.is_error:
            raise ToolError(_text(result) or "The tool failed.")
        return _text(result)

    def close(self) -> None:
        with self._lock:
            self._closing.cancel()
            if self._thread.is_alive():
                self._thread.join(CLOSE_SECONDS)

    def _open(self) -> Future[tuple[Client, asyncio.AbstractEventLoop]]:
        with self._lock:
            if not self._thread.is_alive() and time.monotonic() >= self._retry_at:
                self._opened, self._closing = Future(), Future()
                self._thread = Thread(target=asyncio.run, args=[self._hold()], name=f"mcp-{self._name}", daemon=True)
                self._thread.start()
            return self._opened

    async def _hold(self) -> None:
        try:
            async with asyncio.timeout(CONNECT_SECONDS) as limit, AsyncExitStack() as stack:
                client = await _client(self._server, self._secret, stack)
                pages = [await client.list_tools()]
                while (cursor := pages[-1].next_cursor) and len(pages) < MAX_PAGES:
                    pages.append(await client.list_tools(cursor=cursor))
                listed = {tool.name: tool for page in pages for tool in page.tools}
                self._offered, self.listed = _offered(listed), listed
                limit.reschedule(None)
                self._opened.set_result((client, asyncio.get_running_loop()))
                await asyncio.wait([asyncio.wrap_future(self._closing)])
        except (Exception, asyncio.CancelledError) as error:
            if not self._opened.done():
                log.warning("mcp_unavailable", server=self._name, exc_info=True)
                self.problem, self._retry_at = _reason(error), time.monotonic() + RETRY_SECONDS
                self._opened.set_exception(ConnectionError(self.problem))


_connections: dict[tuple[str, McpServer], Connection] = {}


def connection(name: str, server: McpServer, secret: Secret) -> Connection:
    """This process's connection to a server."""
    return _connections.get((name, server)) or _connections.setdefault((name, server), Connection(name, server, secret))


def probe(name: str, server: McpServer, secret: Secret) -> tuple[list[str], list[str]]:
    """What is wrong with a server, each with its fix, and what is only worth knowing. Calls no tool."""
    problems = [f"{each} is not set. Set it, or remove it from env." for each in server.env if not secret(each)]
    tried, notes = Connection(name, server, secret), []
    offered = tried.tools()
    tried.close()
    if tried.problem:
        keys = "url and token_env" if server.url else "command"
        problems.append(f"could not connect ({tried.problem}). Check its {keys}.")
    for tool in () if tried.problem else server.tools:
        if tool not in tried.listed:
            problems.append(f"no tool {tool}. Choose from: {', '.join(sorted(tried.listed))}.")
        elif tool not in offered:
            why = "it declares that it writes" if _writes(tried.listed[tool]) else "its arguments are not an object"
            problems.append(f"{tool} is left out, as {why}. Remove it from tools.")
        elif offered[tool].schema != tried.listed[tool].input_schema:
            notes.append(f"mcp.{name}: {tool} has alternatives at the root of its schema, so models get them merged.")
    return [f"mcp.{name}: {each}" for each in problems], notes


async def _client(server: McpServer, secret: Secret, stack: AsyncExitStack) -> Client:
    if server.url:
        token = secret(server.token_env) if server.token_env else None
        if server.token_env and not token:
            raise ValueError(f"{server.token_env} is not set")
        headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        http = httpx2.AsyncClient(headers=headers, timeout=httpx2.Timeout(CONNECT_SECONDS, read=None))
        transport = streamable_http_client(server.url, http_client=await stack.enter_async_context(http))
    else:
        env = {name: value for name in server.env if (value := secret(name)) is not None}
        parameters = StdioServerParameters(command=server.command[0], args=list(server.command[1:]), env=env)
        # What a server prints may quote its arguments, and so must stay out of our log.
        transport = stdio_client(parameters, errlog=stack.enter_context(Path(os.devnull).open("w")))  # noqa: SIM115
    return await stack.enter_async_context(Client(transport))


def _offered(listed: dict[str, types.Tool]) -> dict[str, Tool]:
    return {
        name: Tool(name, tool.description or "", schema)
        for name, tool in listed.items()
        if not _writes(tool) and (schema := plain(tool.input_schema))
    }


def _writes(tool: types.Tool) -> bool:
    """Whether it says so. Most tools say nothing, and for those the admin's list is all that there is."""
    hints = tool.annotations
    return bool(hints and (hints.read_only_hint is False or (hints.destructive_hint and not hints.read_only_hint)))


def _is_lost(error: MCPError) -> bool:
    return error.code == types.CONNECTION_CLOSED or "session" in error.message.lower()


def _text(result: types.CallToolResult) -> str:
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
