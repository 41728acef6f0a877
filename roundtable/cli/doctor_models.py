"""What `roundtable doctor` finds out about the models and the MCP servers."""

import asyncio
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from roundtable.config.errors import ConfigError
from roundtable.config.servers import ANTHROPIC
from roundtable.config.settings import Settings
from roundtable.evidence.tools import mcp
from roundtable.llm.failures import REJECTED, UNKNOWN_MODEL, ModelError
from roundtable.llm.port import Request, Text
from roundtable.llm.providers import connect
from roundtable.text import one_line

Finding = tuple[Literal["ok", "warn", "FAIL"], str]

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
        message = error.message.replace(server.api_key, "…") if server.api_key else error.message
        parts = [f"{model}: {error.kind.reason}", error.kind.fix]
        said = message and f"It said: {one_line(message, 400)}"
        if error.kind is REJECTED and server.api == "bedrock":
            return "warn", f"{model} could not be tried for free. {UNCOUNTED} {said}".strip()
        if error.kind is UNKNOWN_MODEL and server.api != "openai" and server.base_url != ANTHROPIC:
            parts.append("Or it cannot count tokens, which is harmless.")
        return "FAIL", " ".join(filter(None, [*parts, said]))
    return "ok", f"The model {model} answers."


def check_tools(settings: Settings) -> Iterator[Finding]:
    for name, server in settings.config.mcp.items():
        problems, notes = mcp.probe(name, server, settings.env.secret)
        yield from (("FAIL", problem) for problem in problems)
        yield from (("warn", note) for note in notes)
        if not problems:
            yield "ok", f"The MCP server {name} offers every tool named for it."
