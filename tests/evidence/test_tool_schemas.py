"""MCP tools whose schemas a model API would refuse."""

import pytest

from roundtable.evidence.tools.schemas import plain
from tests.mcp_server import BY_ID, BY_NAME, TEXT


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
