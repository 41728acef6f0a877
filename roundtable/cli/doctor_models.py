"""What `roundtable doctor` finds out about the models and the MCP servers."""

import asyncio
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from roundtable.config.errors import ConfigError
from roundtable.config.servers import ANTHROPIC, Server
from roundtable.config.settings import Settings
from roundtable.llm.failures import REJECTED, UNKNOWN_MODEL, ModelError
from roundtable.llm.port import Request, Text
from roundtable.llm.providers import connect
from roundtable.text import one_line

Finding = tuple[Literal["ok", "warn", "FAIL"], str]

QUOTING = "It said:"  # a server's own words follow, which a saved report leaves out
REPORT = "Roundtable relies on this, so please report it, with the file from --report."
UNCOUNTED = (
    "Bedrock cannot count tokens for a model that is offered only across regions. Such a model works, but its calls "
    "reserve a token for each byte."
)


class Greeting(BaseModel):
    say: str


def check_models(settings: Settings) -> Iterator[Finding]:
    settings.require_model()
    yield from (("FAIL", problem.splitlines()[0] + " Run `roundtable check`.") for problem in settings.unpriced())
    for model in sorted(settings.catalog().models()):
        try:
            yield _try(settings, model)
        except ConfigError as error:
            yield "FAIL", str(error)


def _try(settings: Settings, model: str) -> Finding:
    server, name = settings.locate(model)
    request = Request("doctor", model, [], [Text("Hello")], Greeting, 1, effort=settings.config.models.effort.turn)
    try:
        asyncio.run(connect(server).probe(name, request))
    except ModelError as error:
        if error.kind is REJECTED and server.api == "bedrock":
            return "warn", f"{model} could not be tried for free. {UNCOUNTED} {_said(server, error)}".strip()
        may_not_count = error.kind is UNKNOWN_MODEL and server.api != "openai" and server.base_url != ANTHROPIC
        return "FAIL", explain(settings, model, error, "Or it cannot count tokens, which is harmless." * may_not_count)
    return "ok", f"The model {model} answers."


def explain(settings: Settings, model: str, error: ModelError, hint: str = "") -> str:
    said = _said(settings.locate(model)[0], error)
    return " ".join(filter(None, [f"{model}: {error.kind.reason}", error.kind.fix, hint, said]))


def _said(server: Server, error: ModelError) -> str:
    message = error.message.replace(server.api_key, "…") if server.api_key else error.message
    return message and f"{QUOTING} {one_line(message, 400)}"


def check_tools(settings: Settings) -> Iterator[Finding]:
    for name, server in settings.config.mcp.items():
        from roundtable.evidence.tools import mcp

        problems, notes = mcp.probe(name, server, settings.env.secret)
        yield from (("FAIL", problem) for problem in problems)
        yield from (("warn", note) for note in notes)
        if not problems:
            yield "ok", f"The MCP server {name} offers every tool named for it."
