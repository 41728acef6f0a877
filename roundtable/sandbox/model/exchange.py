"""What a script is given, and what it answers."""

import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

Json = dict[str, Any]


class RefusedError(Exception):
    """A request that the real API would turn down."""

    def __init__(self, reason: str, status: int = 400) -> None:
        super().__init__(reason)
        self.status = status


@dataclass
class Usage:
    input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    cache_read_input_tokens: int = 0
    output_tokens: int = 0

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cache_creation_input_tokens + self.cache_read_input_tokens


@dataclass(eq=False)
class Request:
    """One accepted call. Its usage and cost stay zero if the script answers with an error status."""

    body: Json = field(repr=False)
    model: str
    schema: Json | None = field(repr=False)
    blocks: list[str] = field(repr=False)  # the texts of system and messages in order, tool results included
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    usage: Usage = field(default_factory=Usage)
    cost_usd: float = 0.0
    received_at: float = field(default_factory=time.time)
    finished_at: float | None = None
    aborted: bool = False  # the client went away before the reply was complete

    @cached_property
    def text(self) -> str:
        return "\n\n".join(self.blocks)


@dataclass
class Reply:
    text: str = ""
    tool_calls: Sequence[tuple[str, Json]] = ()  # (name, input)
    stop_reason: str | None = None  # derived unless given
    thinking: bool = False  # begin with an empty, signed thinking block
    overruns: bool = False  # ignore max_tokens, as a faulty server might
    hold: threading.Event | None = None  # after message_start, wait until this is set
    status: int = 200
    message: str = ""  # of an error
    retry_after: float | None = None
    error_code: str | None = None  # such as "enforced_spend_limit_reached", with status 429
    breaks: Literal["overloaded", "error_event", "cut", "early_close"] | None = None  # the first, before any output
