"""The dials of the local Slack, and the ways it can be made to fail."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from roundtable.config.env import is_loopback
from roundtable.sandbox.slack.text import Json

SCOPES = frozenset(
    {"commands", "chat:write", "chat:write.customize", "app_mentions:read", "users:read"}
    | {"channels:join", "channels:history", "channels:read", "groups:history", "groups:read"}
    | {"reactions:read", "reactions:write", "files:read", "files:write"}
    | {"im:history", "im:read", "im:write", "canvases:read"}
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
    lands: float | threading.Event | None = None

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

    @classmethod
    def late(cls, lands: float | threading.Event) -> Self:
        """Answer `internal_error` at once, and carry out the call after some seconds or when an event is set."""
        return cls("internal_error", lands=lands)


class Settings:
    """Every attribute may be changed at any time."""

    def __init__(self) -> None:
        self.scopes = set(SCOPES)
        self.token_revoked = False
        self.home_tab = True
        self.messages_tab = True
        self.names_in_dms = True  # whether a post in a direct message may have a name and an icon of its own
        self.deletes_named = True  # whether such a post may be deleted, anywhere: Slack's documents leave it open
        self.clock_offset = 0.0  # the seconds by which Slack's clock is ahead of this machine's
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

    def now(self) -> float:
        """The time on Slack's clock."""
        return time.time() + self.clock_offset

    @property
    def request_url(self) -> str | None:
        """Where to send signed HTTP requests in place of Socket Mode."""
        return self._request_url

    @request_url.setter
    def request_url(self, url: str | None) -> None:
        if url is not None and not is_loopback(url):
            raise ValueError(f"request_url must be on this machine, like http://127.0.0.1:3000/slack/events: {url}")
        self._request_url = url
