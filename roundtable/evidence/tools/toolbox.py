"""Offers the tools to a model, and runs the calls that a persona's allow-list permits."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import structlog

from roundtable.config.schema import McpServer
from roundtable.evidence.library import Library
from roundtable.evidence.tools import calculator, lookup, remote, table
from roundtable.evidence.tools.result import ToolError, ToolResult
from roundtable.llm.port import Tool

if TYPE_CHECKING:
    from roundtable.evidence.tools.mcp import Connection

MAX_ERROR = 3_000
MAX_DESCRIPTION = 500

log = structlog.get_logger()


@dataclass(frozen=True)
class BuiltIn:
    run: Callable[[Library, str], ToolResult]
    description: str
    argument: str
    offered: Callable[[Library], bool]

    @property
    def schema(self) -> dict[str, object]:
        return {"type": "object", "properties": {self.argument: {"type": "string"}}, "required": [self.argument]}


def _has_text(library: Library) -> bool:
    return any(source.passages for source in library.unseen)


def _has_tables(library: Library) -> bool:
    return any(source.tables for source in library.readable)


BUILT_IN = {
    "calculate": BuiltIn(calculator.calculate, "Arithmetic: + - * / **", "expression", lambda _: True),
    "read": BuiltIn(lookup.read, "Read a passage or source.", "address", _has_text),
    "search": BuiltIn(lookup.search, "Keyword search of sources and company documents.", "query", _has_text),
    "table": BuiltIn(table.query, table.DESCRIPTION, "sql", _has_tables),
}


class Toolbox:
    """An allow-list names built-in tools, "server.tool", or "server" for all of that server's configured tools."""

    def __init__(self, library: Library, servers: Mapping[str, McpServer], secret: remote.Secret) -> None:
        self._library, self._servers, self._secret = library, servers, secret
        self._remote = {f"{name}.{tool}": (name, tool) for name in sorted(servers) for tool in servers[name].tools}

    def definitions(self, allowed: Collection[str]) -> list[Tool]:
        """The allowed tools that have something to work on, always in the same order."""
        found: list[Tool] = []
        for name, tool in BUILT_IN.items():
            if name in allowed and tool.offered(self._library):
                found.append(Tool(name, tool.description, tool.schema))
        for name, (server, own_name) in self._remote.items():
            if self._permits(name, allowed) and (listed := self._connection(server).tools().get(own_name)):
                description = " ".join(listed.description.split())[:MAX_DESCRIPTION]
                found.append(Tool(remote.wire_name(name), description, listed.schema))
        return found

    def run(self, name: str, arguments: object, allowed: Collection[str]) -> ToolResult:
        """Run one call and add what it found to the library. Whatever goes wrong is a result, not an exception."""
        name = next((each for each in self._remote if remote.wire_name(each) == name), name)
        if not self._permits(name, allowed):
            yours = [each for each in BUILT_IN if each in allowed and BUILT_IN[each].offered(self._library)]
            yours += [remote.wire_name(each) for each in self._remote if self._permits(each, allowed)]
            known = name if name in BUILT_IN or name in self._remote else "unknown"  # a made-up name is model text
            advice = f"Yours: {', '.join(yours)}." if yours else "Answer without tools."
            return ToolResult(f"You may not use that tool. {advice}", is_error=True, refused=True, tool=known)
        try:
            result = self._call(name, arguments)
        except ToolError as error:
            return ToolResult(str(error)[:MAX_ERROR], is_error=True, tool=name)
        except Exception:
            log.exception("tool_failed", tool=name)
            return ToolResult("The tool failed. Answer without it.", is_error=True, tool=name)
        self._library.add(result.passages)
        return replace(result, tool=name)

    def _permits(self, name: str, allowed: Collection[str]) -> bool:
        if name in self._remote:
            return name in allowed or self._remote[name][0] in allowed
        return name in BUILT_IN and name in allowed

    def _call(self, name: str, arguments: object) -> ToolResult:
        if not isinstance(arguments, dict):
            raise ToolError("Give the arguments as an object.")
        if tool := BUILT_IN.get(name):
            if not isinstance(text := arguments.get(tool.argument), str):
                raise ToolError(f"Give {tool.argument}, as a string.")
            return tool.run(self._library, text)
        server, own_name = self._remote[name]
        return remote.report(self._library, server, arguments, self._connection(server).call(own_name, arguments))

    def _connection(self, server: str) -> "Connection":
        from roundtable.evidence.tools import mcp

        return mcp.connection(server, self._servers[server], self._secret)
