"""How an effect ends. A result is dropped unless its effect is still pending, so it is safe to apply twice."""

from dataclasses import dataclass, field
from typing import Literal

from roundtable.debate.brief import Summary
from roundtable.debate.people import Reached
from roundtable.debate.setup import Persona
from roundtable.debate.transcript import Deadline, Meaning, Need, Option, Reading, Recollection, Speech

# busy: try again later, at no count. error: try again, a few times. The rest are not retried:
# barred: the place cannot be reached until somebody mends it. content: this one message will never be taken.
Cause = Literal["busy", "error", "fatal", "barred", "content", "money", "halted", "gone"]


@dataclass(frozen=True)
class Result:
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
    texts: dict[str, str] = field(default_factory=dict)  # by each reading's `source`; stored apart from the debate


@dataclass(frozen=True)
class Framed(Result):
    options: tuple[Option, ...] = ()  # none when the outcome is a ranking, or the model wrote prose
    safest_first: tuple[str, ...] = ()
    language: str = ""
    title: str = ""
    deadline: Deadline | None = None
    subjects: dict[str, str] = field(default_factory=dict)  # by seat. Those that are in the pool are its picks
    specialist: Persona | None = None
    opponent: str = ""
    search: tuple[str, ...] = ()  # phrases to look for in the channel
    leans_on_channel: bool = False


@dataclass(frozen=True)
class NotFramed(Result):
    """The moderator's answer to what is no decision, or its question back."""

    say: str
    asks: bool
    language: str = ""


@dataclass(frozen=True)
class Allowed(Result):
    zone: str  # the first decider's


@dataclass(frozen=True)
class Gathered(Result):
    needs: tuple[Need, ...]
    channel_answered: bool = False


@dataclass(frozen=True)
class FoundOutside(Result):
    names: dict[str, str]


@dataclass(frozen=True)
class LookedUp(Result):
    reached: Reached


@dataclass(frozen=True)
class Spoke(Result):
    speech: Speech
    failure: str = ""


@dataclass(frozen=True)
class Summarised(Result):
    summary: Summary | None  # None when there was no money to write one
    needs: tuple[Need, ...] = ()


@dataclass(frozen=True)
class Triaged(Result):
    meaning: Meaning


@dataclass(frozen=True)
class Answered(Result):
    """A follow-up's answer, which is empty for a remark that needs none."""

    say: str
    news: bool = False
