"""Which server a model is on, and what its errors mean."""

from dataclasses import dataclass

import anthropic
import httpx2
import structlog

from roundtable.config.settings import Settings
from roundtable.debate.errors import SEE_DOCTOR, EffectError

ANTHROPIC = "https://api.anthropic.com"
NO_KEY = "none"  # given no key at all, the SDK would look for credentials elsewhere on the machine
RETRY_SECONDS = 2  # before the second attempt, and twice that before the third

log = structlog.get_logger()


@dataclass(frozen=True)
class Server:
    base_url: str
    api_key: str

    def __repr__(self) -> str:
        return f"Server({self.base_url})"


def locate(settings: Settings, model: str) -> tuple[Server, str]:
    """The server of a model, and its name there. A named endpoint never gets the Anthropic key."""
    if endpoint := settings.config.models.endpoint_of(model):
        key = settings.env.secret(endpoint.api_key_env) if endpoint.api_key_env else None
        return Server(endpoint.base_url, key or NO_KEY), model.partition("/")[2]
    return Server(settings.env.anthropic_base_url or ANTHROPIC, settings.env.anthropic_api_key or NO_KEY), model


def unbilled(error: BaseException) -> bool:
    """Whether the server certainly did no work. A timeout or a crash says nothing about that."""
    if isinstance(error, anthropic.APIStatusError):
        return error.status_code in (503, 529) or (400 <= error.status_code < 499 and error.status_code != 408)
    return isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout)


def explain(error: Exception, model: str) -> EffectError:
    """A plain reason for the channel. The cause goes to the log."""
    if not isinstance(error, anthropic.APIStatusError):
        log.warning("model_failed", model=model, error=type(error).__name__)
        if unbilled(error):
            return EffectError("error", "The model's server cannot be reached.", RETRY_SECONDS)
        return EffectError("error", "The model's answer broke off or took too long.", RETRY_SECONDS)
    status = error.status_code
    log.warning(
        "model_failed", model=model, status=status, type=error.type, code=error.error_code, request=error.request_id
    )
    over_limit = "spend_limit" in (error.error_code or "") or (
        status == 400 and "usage limit" in (error.api_message or "")
    )
    if over_limit or status == 402:
        return EffectError("fatal", "The model account has reached its spend limit or has a billing problem.")
    if status in (401, 403):
        return EffectError("fatal", f"The model's server refused the API key. {SEE_DOCTOR}")
    if status == 404:
        return EffectError("fatal", f"The model's server does not know one of the configured models. {SEE_DOCTOR}")
    if status in (429, 503, 529):
        wait = error.response.headers.get("retry-after", "")
        return EffectError("busy", "The model is overloaded.", min(float(wait), 120) if wait.isdecimal() else 0)
    return EffectError("error", f"The model's server reported an error ({error.type or status}).", RETRY_SECONDS)
