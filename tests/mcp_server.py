"""A budget system as an MCP server. Run it as a script for stdio, or with a socket's descriptor for HTTP."""

import os
import socket
import sys

import anyio
import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from starlette.responses import Response

BUDGETS = {"people": (412_000, 80_000), "engineering": (1_950_000, 235_500)}
TOKEN = "budget-token"
TEXT, NUMBER = {"type": "string"}, {"type": "number"}
BY_ID = {"properties": {"id": NUMBER, "year": NUMBER}, "required": ["id", "year"]}
BY_NAME = {"properties": {"name": TEXT, "year": TEXT}, "required": ["name", "year"]}
SCHEMAS = {
    "either": {"type": "object", "anyOf": [{"$ref": "#/$defs/ById"}, BY_NAME], "$defs": {"ById": BY_ID}},
    "endless": {"type": "object", "oneOf": [{"$ref": "#/$defs/A"}], "$defs": {"A": {"$ref": "#/$defs/A"}}},
}

server = MCPServer("budget", log_level="CRITICAL")


@server.tool()
def lookup(department: str) -> str:
    """A department's budget for the year, and what is left of it."""
    if department.lower() not in BUDGETS:
        raise ToolError(f"Unknown department. Choose from: {', '.join(BUDGETS)}.")
    total, spare = BUDGETS[department.lower()]
    return f"{department.title()}: budget €{total:,}, of which €{spare:,} is uncommitted."


@server.tool()
def afford(department: str, amount: float) -> str:
    """Whether an amount fits in what a department has left."""
    spare = BUDGETS[department.lower()][1]
    return f"€{amount:,.0f} {'fits' if amount <= spare else 'does not fit'} in the €{spare:,} left."


@server.tool()
def ledger() -> str:
    """Every payment."""
    return "\n".join(f"Payment to the office supplier, approved as usual: €{1000 + n:,}" for n in range(500))


@server.tool()
def process() -> str:
    """This server's process id, and the names of its environment variables."""
    return " ".join([str(os.getpid()), *sorted(os.environ)])


@server.tool()
async def hang() -> str:
    """Never answers."""
    await anyio.sleep_forever()


@server.tool()
def crash() -> str:
    """Exits without answering."""
    os._exit(1)


@server.tool(annotations=ToolAnnotations(read_only_hint=False))
def pay() -> str:
    """Pays a supplier."""
    return "Paid."


for name, schema in SCHEMAS.items():
    server.add_tool(lambda: "", name=name)
    server._tool_manager.get_tool(name).parameters = schema


def serve_http(descriptor):
    app = server.streamable_http_app()

    async def guarded(scope, receive, send):
        allowed = scope["type"] != "http" or (b"authorization", f"Bearer {TOKEN}".encode()) in scope["headers"]
        await (app if allowed else Response(status_code=401))(scope, receive, send)

    uvicorn.Server(uvicorn.Config(guarded, log_level="critical")).run([socket.socket(fileno=descriptor)])


if __name__ == "__main__":
    serve_http(int(sys.argv[1])) if sys.argv[1:] else server.run()
