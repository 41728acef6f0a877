"""MCP tools whose schemas a model API would refuse. Run as a script, this file is their server."""

import sys

import pytest

TEXT, NUMBER = {"type": "string"}, {"type": "number"}
BY_ID = {"properties": {"id": NUMBER, "year": NUMBER}, "required": ["id", "year"]}
BY_NAME = {"properties": {"name": TEXT, "year": TEXT}, "required": ["name", "year"]}
SCHEMAS = {
    "either": {"type": "object", "anyOf": [{"$ref": "#/$defs/ById"}, BY_NAME], "$defs": {"ById": BY_ID}},
    "endless": {"type": "object", "oneOf": [{"$ref": "#/$defs/A"}], "$defs": {"A": {"$ref": "#/$defs/A"}}},
}

if __name__ == "__main__":
    from mcp.server import MCPServer

    server = MCPServer("odd", log_level="CRITICAL")
    for name, schema in SCHEMAS.items():
        server.add_tool(lambda: "", name=name)
        server._tool_manager.get_tool(name).parameters = schema
    sys.exit(server.run())

from roundtable.config.schema import McpServer
from roundtable.runtime import mcp
from roundtable.runtime.tool_schemas import plain
from workers.evidence.library import Library
from workers.evidence.tools import Toolbox


def test_alternatives_are_merged_or_the_tool_is_left_out_and_the_probe_says_which():
    odd = McpServer(command=(sys.executable, __file__), tools=tuple(SCHEMAS))
    try:
        (tool,) = Toolbox(Library([]), {"odd": odd}, {}.get).definitions(["odd"])
    finally:
        mcp.close_all()
    assert (tool.name, tool.schema["required"], "anyOf" in tool.schema) == ("odd__either", ["year"], False)
    assert tool.schema["properties"] == {"id": NUMBER, "name": TEXT, "year": {"anyOf": [NUMBER, TEXT]}}
    (problem,), (note,) = mcp.probe("odd", odd, {}.get)
    assert "endless is left out" in problem
    assert "either has alternatives" in note


@pytest.mark.parametrize(
    ("schema", "required"),
    [
        ({"allOf": [BY_ID, BY_NAME]}, ["id", "name", "year"]),
        ({"anyOf": [BY_ID, {"type": "null"}]}, ["id", "year"]),
        ({"type": "object", "properties": {"a": TEXT}, "oneOf": [{"required": ["a"]}, {"required": ["b"]}]}, []),
        ({}, []),
        ({"anyOf": [TEXT, BY_ID]}, None),
        ({"anyOf": "nonsense"}, None),
    ],
)
def test_only_what_every_alternative_needs_is_required(schema, required):
    assert (plain(schema) or {}).get("required") == required
