"""The stages. Each owns the data that only it needs, so leaving it drops them. `machine.py` moves between them."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from roundtable.debate.brief import Brief, Summary
from roundtable.debate.transcript import Need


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


class Unreadable(Stage):
    """None of the question's evidence could be read, so nothing is spent until people say what to do."""

    name: Literal["unreadable"] = "unreadable"
    heard: int  # how many points had been made. One more is taken as the missing text
    go_on: bool = False


class Framing(Stage):
    name: Literal["framing"] = "framing"


class Openings(AllAtOnce):
    name: Literal["openings"] = "openings"


class Round(Speaking):
    name: Literal["round"] = "round"


class Gathering(Stage):
    """The moderator merges what the personas need to know into a few questions, or none."""

    name: Literal["gathering"] = "gathering"
    needs: tuple[Need, ...] | None = None


class Asking(Interval):
    """It lasts for as long as anyone invited is awaited, and otherwise for the short wait."""

    name: Literal["asking"] = "asking"
    for_invited: bool = False  # then it ends with their answers, however little of the short wait has passed
    asked_for_time: bool = False
    heard: int = 0  # the debate's `revision` when it began
    summary: Summary | None = None  # the brief that prompted it, which stands if nobody adds anything


class Gap(Interval):
    name: Literal["gap"] = "gap"


class LastCall(Interval):
    name: Literal["last_call"] = "last_call"


class Ballot(AllAtOnce):
    name: Literal["ballot"] = "ballot"
    heard: int  # the debate's `revision` when it began
    knew: int  # and how many options there had been


class Writing(Shown):
    name: Literal["writing"] = "writing"
    draft: Brief | None = None
    needs: tuple[Need, ...] = ()  # what the moderator would ask the team first


class Finished(Stage):
    name: Literal["finished"] = "finished"
    reopened_at: float | None = None


class Reopening(Stage):
    name: Literal["reopening"] = "reopening"


class Erased(Stage):
    name: Literal["erased"] = "erased"


AnyStage = Annotated[
    Entering | Reading | Unreadable | Framing | Openings | Round | Gathering | Asking | Gap | LastCall | Ballot
    | Writing | Finished | Reopening | Erased,
    Field(discriminator="name"),
]  # fmt: skip
