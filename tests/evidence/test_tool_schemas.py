"""MCP tools whose schemas a model API would refuse."""

import json
import sys

import pytest

from roundtable.cli.doctor_models import check_tools
from roundtable.config.schema import McpServer
from roundtable.config.settings import load
from roundtable.evidence.library import Library
from roundtable.evidence.tools import Toolbox, mcp
from roundtable.evidence.tools.schemas import plain
from tests import mcp_server
from tests.mcp_server import BY_ID, BY_NAME, NUMBER, SCHEMAS, TEXT


def test_alternatives_are_merged_or_the_tool_is_left_out_and_doctor_says_which(tmp_path, monkeypatch):
    odd = McpServer(command=(sys.executable, mcp_server.__file__), tools=tuple(SCHEMAS))
    try:
        (tool,) = Toolbox(Library([]), {"odd": odd}, {}.get).definitions(["odd"])
    finally:
        mcp.connection("odd", odd, {}.get).close()
    assert (tool.name, tool.schema["required"], "anyOf" in tool.schema) == ("odd__either", ["year"], False)
    assert tool.schema["properties"] == {"id": NUMBER, "name": TEXT, "year": {"anyOf": [NUMBER, TEXT]}}
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.yaml").write_text(json.dumps({"mcp": {"odd": {"command": odd.command, "tools": odd.tools}}}))
    (failed, problem), (warned, note) = check_tools(load({}))
    assert (failed, warned) == ("FAIL", "warn")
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
