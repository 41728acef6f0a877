"""Work in hand. An effect is pending until its result arrives or it is cancelled."""

from typing import ClassVar, Generic, Literal, TypeVar

from pydantic import BaseModel

from roundtable.debate.results import Failed, Result
from roundtable.debate.setup import Frozen

PoolName = Literal["model", "triage", "quick"]

MAX_BACKOFF_SECONDS = 60


class Effect(Frozen):
    """A subclass declares its pool, its retries and what giving up means. `workers/jobs.py` gives it a handler."""

    pool: ClassVar[PoolName] = "quick"
    attempts: ClassVar[int] = 3  # in all, when each ends in an error
    backoffs: ClassVar[int] = 60  # when the other side is busy: about an hour
    paced: ClassVar[bool] = True  # being told how long to wait is routine, and is not counted

    id: str = ""
    at: float = 0  # not before
    errors: tuple[str, ...] = ()  # why each earlier attempt failed
    waits: int = 0

    def give_up(self, failure: Failed) -> Result:
        """What the last failure amounts to."""
        return failure


E = TypeVar("E", bound=Effect)
Kind = TypeVar("Kind", bound=Effect)


class Work(BaseModel, Generic[E]):
    prefix: str = ""
    serial: int = 0
    pending: dict[str, E] = {}

    def of(self, kind: type[Kind], **fields: object) -> list[Kind]:
        """The pending effects of a kind that have these field values."""
        return [
            effect
            for effect in self.pending.values()
            if isinstance(effect, kind) and all(getattr(effect, name) == value for name, value in fields.items())
        ]

    def start(self, effect: E, **changes: object) -> None:
        effect_id = self.next_id()
        self.pending[effect_id] = effect.model_copy(update={"id": effect_id, **changes})

    def cancel(self, kind: type[Effect], **fields: object) -> None:
        for effect in self.of(kind, **fields):
            del self.pending[effect.id]

    def retry(self, effect: E, failure: Failed, now: float) -> bool:
        """Start a failed effect again, later, unless it has had its tries."""
        if failure.cause == "busy" and failure.wait and effect.paced:
            self.start(effect, at=now + failure.wait)
        elif failure.cause == "busy" and effect.waits < effect.backoffs:
            wait = max(failure.wait, min(2**effect.waits / 2, MAX_BACKOFF_SECONDS))
            self.start(effect, at=now + wait, waits=effect.waits + 1)
        elif failure.cause == "error" and len(errors := (*effect.errors, failure.reason)) < effect.attempts:
            self.start(effect, at=now + failure.wait * len(errors), errors=errors, waits=0)
        else:
            return False
        return True

    def next_id(self) -> str:
        self.serial += 1
        return f"{self.prefix}{self.serial}"
