"""Which server a model is on, and what it takes to call it there."""

from dataclasses import dataclass, field
from importlib.util import find_spec

from roundtable.config.env import Env
from roundtable.config.errors import ConfigError
from roundtable.config.schema import Api, Endpoint, Models

ANTHROPIC, OPENAI = "https://api.anthropic.com", "https://api.openai.com/v1"
CLOUD_VARIABLES = ("AWS_", "ANTHROPIC_BEDROCK_", "GOOGLE_", "CLOUD_ML_", "ANTHROPIC_VERTEX_")
EXTRAS = {"bedrock": "boto3", "vertex": "google.auth"}


@dataclass(frozen=True)
class Server:
    api: Api
    base_url: str | None = field(repr=False)
    api_key: str | None = field(repr=False)
    workspace: str | None = None
    variables: tuple[tuple[str, str], ...] = field(default=(), repr=False)  # what a cloud's SDK reads for itself


def locate(models: Models, env: Env, model: str) -> tuple[Server, str]:
    """The server of a model, and its name there. An endpoint with a `base_url` gets no key but its own."""
    named = models.endpoint_of(model)
    endpoint, name = (named, model.partition("/")[2]) if named else (Endpoint(api="anthropic"), model)

    def needed(variable: str) -> str:
        if not (value := env.secret(variable)):
            raise ConfigError(f"{variable} is not set, and {model} needs it. Add it to .env.")
        return value

    api, url, key = endpoint.api, endpoint.base_url, endpoint.api_key_env and needed(endpoint.api_key_env)
    if api in EXTRAS:
        if not _installed(EXTRAS[api]):
            raise ConfigError(f'{model} needs an extra. Run pip install "slack-roundtable[{api}]".')
        for variable in ("CLOUD_ML_REGION", "ANTHROPIC_VERTEX_PROJECT_ID") if api == "vertex" else ():
            needed(variable)
        variables = tuple(item for item in env.variables.items() if item[0].startswith(CLOUD_VARIABLES))
        return Server(api, url, key, variables=variables), name
    if url:
        return Server(api, url, key), name
    if api == "openai":
        return Server(api, OPENAI, key or needed("OPENAI_API_KEY")), name
    if not (key or env.anthropic_api_key or env.anthropic_base_url):
        raise ConfigError(
            f"There is no way to call {model}. Set ANTHROPIC_API_KEY in .env, or ANTHROPIC_BASE_URL for "
            "another server that speaks the Messages API."
        )
    return Server(
        api, env.anthropic_base_url or ANTHROPIC, key or env.anthropic_api_key, env.anthropic_workspace_id
    ), name


def _installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:
        return False
