"""What `roundtable doctor` finds out about the models and the MCP servers."""

from collections.abc import Iterator
from typing import Literal

import anthropic

from roundtable.config.settings import Settings
from roundtable.llm.providers.endpoints import ANTHROPIC, locate
from roundtable.runtime import mcp

Finding = tuple[Literal["ok", "warn", "FAIL"], str]


def check_models(settings: Settings) -> Iterator[Finding]:
    settings.require_model()
    for model in sorted(settings.catalog().models()):
        server, name = locate(settings, model)
        try:
            with anthropic.Anthropic(
                base_url=server.base_url, api_key=server.api_key, max_retries=0, timeout=10
            ) as client:
                client.messages.count_tokens(model=name, messages=[{"role": "user", "content": "Hello"}])
            yield "ok", f"The model {model} answers."
        except anthropic.NotFoundError:
            unsure = (
                ""
                if server.base_url == ANTHROPIC
                else " Or its base URL is wrong (leave off /v1), or it cannot count tokens, which is harmless."
            )
            yield (
                "FAIL",
                f"The model {model} is unknown to its server: misspelt or retired. Change it in the config.{unsure}",
            )
        except (anthropic.AuthenticationError, anthropic.PermissionDeniedError):
            yield "FAIL", f"The key for {model} was refused. Check ANTHROPIC_API_KEY, or its endpoint's api_key_env."
        except anthropic.APIError as error:
            yield "FAIL", f"The server of {model} did not answer properly ({type(error).__name__}). Check its base URL."


def check_tools(settings: Settings) -> Iterator[Finding]:
    for name, server in settings.config.mcp.items():
        problems = mcp.probe(name, server, settings.env.secret)
        yield from (("FAIL", problem) for problem in problems)
        if not problems:
            yield "ok", f"The MCP server {name} offers every tool named for it."
