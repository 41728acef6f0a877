"""The dials of the local Slack, and the ways it can be made to fail."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from roundtable.config.env import is_loopback
from roundtable.sandbox.slack.text import Json

SCOPES = frozenset(
    {"commands", "chat:write", "chat:write.customize", "app_mentions:read", "users:read"}
    | {"channels:join", "channels:history", "channels:read", "groups:history", "groups:read"}
    | {"reactions:read", "reactions:write", "files:read", "files:write"}
)


class Call(NamedTuple):
    """One request from the app, and the error it was given, if any."""

    method: str
    args: Json
    error: str | None


@dataclass(frozen=True)
class Fault:
    """A failure in place of a call's usual answer."""

    code: str
    status: int = 200
    retry_after: int | None = None
    takes_effect: bool = False
    hangs_up: bool = False

    @classmethod
    def rate_limited(cls, retry_after: int = 1) -> Self:
        """Answer 429."""
        return cls("ratelimited", 429, retry_after)

    @classmethod
    def http(cls, status: int = 503) -> Self:
        """Answer with a server error."""
        return cls(f"http_{status}", status)

    @classmethod
    def error(cls, code: str) -> Self:
        """Answer with one of Slack's error strings."""
        return cls(code)

    @classmethod
    def lost(cls) -> Self:
        """Carry out the call, then answer `internal_error`."""
        return cls("internal_error", takes_effect=True)

    @classmethod
    def dropped(cls) -> Self:
        """Carry out the call, then close the connection without answering."""
        return cls("connection_dropped", takes_effect=True, hangs_up=True)


class Settings:
    """Every attribute may be changed at any time."""

    def __init__(self) -> None:
        self.scopes = set(SCOPES)
        self.page_size = 200
        self.channel_limit = True
        self.workspace_limits = True
        self.ack_seconds = 3.0
        self.trigger_seconds = 3.0
        self.retry_delays: Sequence[float] = (0.1, 1.0, 5.0)  # Slack's are about 0, 60 and 300
        # These two run on a thread of their own and may block: before a call takes effect, and before it is answered.
        self.fault: Callable[[str, Json], Fault | None] | None = None
        self.after: Callable[[str, Json], object] | None = None
        # Given an event's payload, the delay of each copy to deliver. It must not block.
        self.delivery: Callable[[Json], list[float]] | None = None
        self._request_url: str | None = None

    @property
    def request_url(self) -> str | None:
        """Where to send signed HTTP requests in place of Socket Mode."""
        return self._request_url

    @request_url.setter
    def request_url(self, url: str | None) -> None:
        if url is not None and not is_loopback(url):
            raise ValueError(f"request_url must be on this machine, like http://127.0.0.1:3000/slack/events: {url}")
        self._request_url = url
