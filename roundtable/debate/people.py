"""Particular people: who was invited, who was sent a brief, and who does which next step."""

from typing import Literal

from pydantic import BaseModel

from roundtable.debate.setup import Frozen

LeftOut = Literal["", "not_in_channel", "bot", "too_many", "pinged_enough", "no_scopes", "unreachable", "went_on"]


class Reached(Frozen):
    """What was found out about someone who is to be invited."""

    left_out: LeftOut = ""
    name: str = ""
    zone: str = "UTC"
    nudge_at: float | None = None  # in their working day, if there is one before the wait ends


class Invitation(BaseModel):
    id: int
    user: str
    by: str
    question: str = ""  # the inviter's own, beside the panel's
    from_brief: bool = False  # so its answer has the brief reconsidered
    at: float
    until: float
    state: Literal["checking", "left_out", "awaited", "answered", "nothing", "silent"] = "checking"
    reached: Reached = Reached()
    nudged: bool = False
    unsent: bool = False  # it has yet to reach them

    @property
    def never_asked(self) -> bool:
        """The wait ended before it reached them, so the silence is not theirs."""
        return self.state == "silent" and self.unsent

    @property
    def awaited(self) -> bool:
        return self.state in ("checking", "awaited")

    @property
    def next_nudge(self) -> float | None:
        return None if self.nudged else self.reached.nudge_at


class Share(BaseModel):
    """One version of the brief, sent to one person."""

    id: int
    user: str
    name: str
    by_name: str
    at: float = 0
    ended: Literal["", "taken_back", "undelivered"] = ""


class Task(BaseModel):
    """A next step of an approved decision. It is the decider's until a decider names its `owner`."""

    id: int
    text: str
    role: str = ""
    owner: str = ""
    zone: str = "UTC"  # the owner's
    due: str = ""  # a day, as in 2027-01-31
    state: Literal["open", "done", "declined"] = "open"
    reminded: Literal["", "due", "overdue"] = ""
    edition: int = 0  # how often it has been changed or asked for again
