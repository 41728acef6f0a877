"""The brief: the moderator's words, the count made by code, and what people then decided."""

from typing import Literal

from pydantic import BaseModel

from roundtable.debate.setup import Frozen

Basis = Literal["agreed", "majority", "cautious", "split", "no_vote", "conditions", "ranking"]


class Move(Frozen):
    """A changed vote. An empty `because` is flagged in the brief."""

    persona: str
    before: str
    after: str
    because: str
    round: int


class Dissent(Frozen):
    persona: str
    vote: str
    say: str


class Tally(Frozen):
    """`option` is the one recommended or, in a split, the one that leads."""

    basis: Basis
    option: str = ""
    runner_up: str = ""
    blind: dict[str, str]
    final: dict[str, str]
    moves: tuple[Move, ...] = ()
    dissent: tuple[Dissent, ...] = ()

    @property
    def needs_person(self) -> bool:
        return self.basis in ("split", "no_vote", "conditions")


class Summary(Frozen):
    """The moderator's part. It is empty when there was no money left to write one."""

    headline: str = ""
    difference: str = ""
    reasons: tuple[str, ...] = ()
    missing_fact: str = ""
    otherwise: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    answered: tuple[int, ...] = ()
    extra: str = ""


class Mark(Frozen):
    """A reaction or button press on a brief. `choice` is approve, reject, an option's letter, or own (see `words`)."""

    user: str
    key: str
    choice: str
    at: float
    standing: bool = True
    decides: bool = False
    words: str = ""


class Decision(Frozen):
    """What people decided, which need not be what the panel recommended."""

    approved: bool
    option: str
    text: str
    by: tuple[str, ...]
    at: float


class Brief(BaseModel):
    version: int
    summary: Summary
    tally: Tally
    caveats: tuple[str, ...]
    rounds: int
    heard: int  # the debate's `revision` when the moderator began
    ts: str = ""
    cost_usd: float = 0
    marks: list[Mark] = []
    decision: Decision | None = None
    announced: str = ""  # the decision that the channel was last told of
    review_at: float | None = None
    turned_out: str = ""
