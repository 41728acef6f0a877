"""The stages. Each owns the data that only it needs, so leaving it drops them. `machine.py` moves between them."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from roundtable.debate.brief import Brief


class Stage(BaseModel):
    def interrupt(self) -> None:
        """Forget what a stop, a pause or a failure makes untrue."""


class Speaking(Stage):
    """A stage in which each persona has one turn."""

    waiting: list[str]


class AllAtOnce(Speaking):
    warm: bool = False  # the first call has begun, so the others can read its cache

    def interrupt(self) -> None:
        self.warm = False


class Shown(Stage):
    """A stage that cannot end until people can read all that came before it."""

    shown_at: float | None = None


class Interval(Shown):
    """People's time to speak, counted from when they can read the last turn."""

    seconds: float

    @property
    def until(self) -> float | None:
        return None if self.shown_at is None else self.shown_at + self.seconds

    def interrupt(self) -> None:
        self.shown_at = None


class Entering(Stage):
    name: Literal["entering"] = "entering"
    allowed: bool = False


class Reading(Shown):
    name: Literal["reading"] = "reading"


class Framing(Stage):
    name: Literal["framing"] = "framing"


class Openings(AllAtOnce):
    name: Literal["openings"] = "openings"


class Round(Speaking):
    name: Literal["round"] = "round"


class Asking(Interval):
    name: Literal["asking"] = "asking"


class Gap(Interval):
    name: Literal["gap"] = "gap"


class LastCall(Interval):
    name: Literal["last_call"] = "last_call"


class Ballot(AllAtOnce):
    name: Literal["ballot"] = "ballot"
    heard: int  # the debate's `revision` when it began


class Writing(Shown):
    name: Literal["writing"] = "writing"
    draft: Brief | None = None


class Finished(Stage):
    name: Literal["finished"] = "finished"
    reopened_at: float | None = None


class Reopening(Stage):
    name: Literal["reopening"] = "reopening"


class Erased(Stage):
    name: Literal["erased"] = "erased"


AnyStage = Annotated[
    Entering | Reading | Framing | Openings | Round | Asking | Gap | LastCall | Ballot | Writing | Finished | Reopening
    | Erased,
    Field(discriminator="name"),
]  # fmt: skip
