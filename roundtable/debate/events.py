"""Everything that can happen to a debate. Applying an event twice is the same as applying it once."""

from dataclasses import dataclass
from typing import Literal

from roundtable.debate.brief import Summary
from roundtable.debate.setup import Attachment
from roundtable.debate.transcript import Framing, Reading, Recollection, Speech

Intent = Literal["steer", "stop", "wrap_up", "pause", "resume", "aside"]

# busy: try again later, at no count. error: try again, three times in all. The rest are never retried.
# content: Slack will never take this one message.
Cause = Literal["busy", "error", "fatal", "content", "money", "halted", "gone"]


@dataclass(frozen=True)
class Nudged:
    """Nothing happened; do whatever is due. This starts a new debate."""


@dataclass(frozen=True)
class Replied:
    """A person wrote in the thread or, with `edited` set to the edit's ts, changed what they wrote."""

    ts: str
    user: str
    text: str
    edited: str = ""
    to_bot: bool = False
    attachments: tuple[Attachment, ...] = ()


@dataclass(frozen=True)
class Deleted:
    ts: str


@dataclass(frozen=True)
class Pressed:
    """A button, date picker or form. `version` is the brief that it belongs to, if any."""

    action: str
    user: str
    ts: str
    value: str = ""
    version: int = 0
    member: bool = True
    admin: bool = False


@dataclass(frozen=True)
class Reacted:
    ts: str
    user: str
    emoji: str
    added: bool
    at: float
    member: bool = True


@dataclass(frozen=True)
class Halted:
    """Stopped from outside the thread: by stop-all, or by Ctrl-C in a terminal."""

    reason: str
    user: str = ""


@dataclass(frozen=True)
class Reconnected:
    """The bot was away from Slack, and may have missed events."""


@dataclass(frozen=True)
class Expired:
    """The debate's sources are past their retention."""


@dataclass(frozen=True)
class Result:
    """The end of an effect. It is dropped unless that effect is still pending."""

    effect: str


@dataclass(frozen=True)
class Done(Result):
    """The effect has nothing to report."""


@dataclass(frozen=True)
class Failed(Result):
    cause: Cause
    reason: str
    wait: float = 0


@dataclass(frozen=True)
class Queued(Result):
    """Every slot is taken."""

    wait: float


@dataclass(frozen=True)
class WasRead(Result):
    readings: tuple[Reading, ...]
    recalled: tuple[Recollection, ...] = ()


@dataclass(frozen=True)
class Framed(Result):
    framing: Framing


@dataclass(frozen=True)
class Began:
    """The leading call has started to answer."""

    effect: str


@dataclass(frozen=True)
class Spoke(Result):
    speech: Speech


@dataclass(frozen=True)
class Summarised(Result):
    summary: Summary


@dataclass(frozen=True)
class Triaged(Result):
    intent: Intent
    name: str


@dataclass(frozen=True)
class Posted(Result):
    ts: str


Event = Nudged | Replied | Deleted | Pressed | Reacted | Halted | Reconnected | Expired | Began | Result
