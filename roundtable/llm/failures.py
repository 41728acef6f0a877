"""Why a call failed: in plain words for the channel, and with the fix for an admin."""

import re
from dataclasses import dataclass
from typing import Self

from roundtable.debate.errors import SEE_DOCTOR, EffectError
from roundtable.debate.results import Cause
from roundtable.web import seconds_asked

RETRY_SECONDS = 2  # before the second attempt, and twice that before the third
LONGEST_WAIT = 120


@dataclass(frozen=True)
class Kind:
    cause: Cause
    reason: str
    fix: str = ""


BUSY = Kind("busy", "The model is overloaded.", "Try again later.")
UNREACHABLE = Kind("error", "The model's server cannot be reached.", "Check its base URL, and that it is running.")
BROKE_OFF = Kind("error", "The model's answer broke off or took too long.", "Check its base URL.")
BILLING = Kind("fatal", "The model account has reached its spend limit or has a billing problem.", "See its console.")
NO_CREDIT = Kind("fatal", "The model account has no credit left.", "Add credit in its console.")
WORKSPACE = Kind(
    "fatal",
    "The API key needs the right ANTHROPIC_WORKSPACE_ID.",
    "Set it in .env to the workspace's id, from Anthropic's console.",
)
KEY = Kind(
    "fatal",
    "The model's server refused the API key.",
    "Check ANTHROPIC_API_KEY, or its endpoint's api_key_env or cloud permissions.",
)
SIGN_IN = Kind("fatal", "Roundtable cannot sign in to the model's cloud.", "Check its region and credentials in .env.")
UNKNOWN_MODEL = Kind(
    "fatal",
    "The model's server does not know one of the configured models.",
    "It is misspelt or retired: change it in the config. Or check the base URL, which has /v1 only with api: openai.",
)
TOO_LONG = Kind("fatal", "The debate is too long for the model. Attach less, or use a model with a larger context.")
REJECTED = Kind("fatal", "The model's server rejected the request.")

# Several causes share a status and have no code, so their words are all that there is to go on.
WORDS = (
    (NO_CREDIT, r"credit balance|insufficient.(quota|credits)"),
    (BILLING, r"spend_limit|usage limit"),
    (WORKSPACE, r"workspace.id"),
    (KEY, r"api key not valid"),
    (UNKNOWN_MODEL, r"model identifier is invalid"),
    (TOO_LONG, r"(prompt|input) is too long|context.(length|size|window)"),
)
STATUSES = {401: KEY, 402: BILLING, 403: KEY, 404: UNKNOWN_MODEL, 408: BUSY, 409: BUSY, 413: TOO_LONG, 429: BUSY}


@dataclass
class ModelError(Exception):
    """`message` is the provider's own. It may quote the request, so only `doctor` shows it."""

    kind: Kind
    message: str = ""
    billable: bool = False
    status: int | None = None
    code: str = ""
    request_id: str | None = None
    wait: float = 0

    @classmethod
    def answered(cls, status: int, code: str, message: str, request_id: str | None, retry_after: str = "") -> Self:
        """An error that the server sent. Inside a stream its status is 200."""
        kind = next((kind for kind, words in WORDS if re.search(words, f"{code} {message}", re.IGNORECASE)), None)
        passing = status == 200 or (status >= 500 and status != 501)
        kind = kind or STATUSES.get(status, BUSY if passing else REJECTED)
        wait = min(seconds_asked(retry_after), LONGEST_WAIT)
        return cls(kind, message, status=status, code=code, request_id=request_id, wait=wait)

    def for_people(self) -> EffectError:
        cause, reason = self.kind.cause, self.kind.reason
        if cause == "fatal" and self.kind is not TOO_LONG:
            reason = f"{reason} {SEE_DOCTOR}"
        return EffectError(cause, reason, RETRY_SECONDS if cause == "error" else self.wait)
