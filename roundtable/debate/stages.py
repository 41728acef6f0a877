"""The stages. Each is frozen, and holds only what it needs. `machine.py` moves between them."""

from typing import Annotated, Literal

from pydantic import Field

from roundtable.debate.brief import Brief, Summary
from roundtable.debate.setup import Frozen
from roundtable.debate.transcript import Need


class AllAtOnce(Frozen):
    """A stage in which some personas each have one turn, without hearing the others."""

    waiting: tuple[str, ...] = ()
    cache_ready: bool = False  # the first call has begun, so the others can read its cache


class Shown(Frozen):
    """A stage that cannot end until people can read all that came before it."""

    shown_at: float | None = None


class Interval(Shown):
    """People's time to speak."""


class Entering(Frozen):
    name: Literal["entering"] = "entering"
    allowed: bool = False


class ReadingSources(Shown):
    name: Literal["reading"] = "reading"


class WaitsForAsker(Frozen):
    """Nothing is spent, and no time limit runs, until people say what to do."""

    go_on: bool = False


class Unreadable(WaitsForAsker):
    """None of the question's evidence could be read."""

    name: Literal["unreadable"] = "unreadable"


class Framing(Frozen):
    name: Literal["framing"] = "framing"
    instead: Literal["", "answer", "question"] = ""  # what the moderator gave in place of a panel


class Unconvened(WaitsForAsker):
    """What was asked is no decision, or too vague to frame. The moderator has answered it, or asked back."""

    name: Literal["unconvened"] = "unconvened"
    revision: int  # the inbox's, when it began


class Openings(AllAtOnce):
    name: Literal["openings"] = "openings"


class Round(Frozen):
    name: Literal["round"] = "round"


class Gathering(Frozen):
    """The moderator merges what the personas need to know into a few questions, or none."""

    name: Literal["gathering"] = "gathering"
    needs: tuple[Need, ...] | None = None


class Asking(Interval):
    """It lasts for as long as anyone invited is awaited, and otherwise for the short wait."""

    name: Literal["asking"] = "asking"
    revision: int = 0  # the inbox's, when it began
    summary: Summary | None = None  # the brief that prompted it, which stands if nobody adds anything


class Gap(Interval):
    name: Literal["gap"] = "gap"


class LastCall(Interval):
    name: Literal["last_call"] = "last_call"


class Ballot(AllAtOnce):
    name: Literal["ballot"] = "ballot"


class Writing(Shown):
    name: Literal["writing"] = "writing"
    draft: Brief | None = None
    needs: tuple[Need, ...] = ()  # what the moderator would ask the team first


class Finished(Frozen):
    name: Literal["finished"] = "finished"


class Reopening(Frozen):
    name: Literal["reopening"] = "reopening"


class Erased(Frozen):
    name: Literal["erased"] = "erased"


AnyStage = Annotated[
    Entering | ReadingSources | Unreadable | Framing | Unconvened | Openings | Round | Gathering | Asking | Gap
    | LastCall | Ballot | Writing | Finished | Reopening | Erased,
    Field(discriminator="name"),
]  # fmt: skip
