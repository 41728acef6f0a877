"""The brief: the moderator's words, the count made by code, and what people then decided."""

from typing import Literal

from pydantic import BaseModel

from roundtable import markdown
from roundtable.debate.people import Share, Task
from roundtable.debate.setup import Frozen
from roundtable.debate.transcript import Claim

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
    abstained: tuple[str, ...] = ()
    moves: tuple[Move, ...] = ()
    dissent: tuple[Dissent, ...] = ()

    @property
    def needs_person(self) -> bool:
        return self.basis in ("split", "no_vote", "conditions")


class NextStep(Frozen):
    text: str
    role: str = ""
    due: str = ""  # a day, as in 2027-01-31


class Chart(Frozen):
    """A picture of the table in the body. Each series has a figure for each label."""

    is_line: bool  # or else bars
    title: str
    unit: str
    labels: tuple[str, ...]
    series: dict[str, tuple[float, ...]]


class Summary(Frozen):
    """The moderator's part. It is empty when there was no money left to write one."""

    headline: str = ""
    difference: str = ""  # from the version before
    body: str = ""  # in Markdown
    chart: Chart | None = None
    steps: tuple[NextStep, ...] = ()
    missing_fact: str = ""  # what would settle a split
    extra: str = ""  # the section that a format asks for

    # What code acts on.
    deadline: str = ""
    deadline_on: str = ""  # a day
    claims: tuple[Claim, ...] = ()
    against: str = ""  # the earlier debate whose standing decision this goes against
    overtaken: str = ""  # a late fact that the count did not weigh
    settled: tuple[int, ...] = ()  # the panel's questions that the replies settle
    answered: tuple[int, ...] = ()  # people's points that it deals with

    # Notes for Details, the review and the record.
    team: tuple[str, ...] = ()  # what people said that mattered
    otherwise: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()

    @property
    def reasons(self) -> list[str]:
        return markdown.paragraphs(self.body)


class Caveat(Frozen):
    """Something that weakens a brief."""

    kind: Literal[
        "money", "time", "wrapped_up", "decided_early", "missing", "no_ballot", "failed_turns", "untested", "no_vote",
        "too_few", "unvoted", "overtaken", "unread", "partly_read", "from_picture", "unjudged",
    ]  # fmt: skip
    about: str = ""
    count: int = 0
    of: int = 0


class Mark(Frozen):
    """A person's stance on a brief. `choice` is approve, reject, an option's letter, or own (see `words`)."""

    user: str
    gesture: str  # how they showed it. Each can be taken back by itself
    choice: str
    at: float
    active: bool = True
    decides: bool = False
    too_late: bool = False
    taken_back: bool = False  # in words or with a button, so the reaction is still there
    words: str = ""

    @property
    def counts(self) -> bool:
        return self.active and not (self.too_late or self.taken_back)


class Wording(Frozen):
    """A decider's words for a decision, whose `text` is `of`."""

    user: str
    of: str
    words: str
    at: float


class Decision(Frozen):
    """What people decided, which need not be what the panel recommended."""

    approved: bool
    option: str
    text: str  # the option's label, or a decider's own words
    statement: str  # the wording that was approved
    own_words: bool = False
    by: tuple[str, ...]
    at: float


class Brief(BaseModel):
    version: int
    options: dict[str, str]  # those that were counted, by letter
    summary: Summary
    tally: Tally
    caveats: tuple[Caveat, ...]
    unanswered: tuple[str, ...] = ()
    silent: tuple[str, ...] = ()  # people who were invited
    at: float = 0
    rounds: int
    revision: int  # the debate's `revision` when the moderator began
    cost_usd: float = 0
    marks: list[Mark] = []
    wordings: list[Wording] = []
    decision: Decision | None = None
    dismissed_by: str = ""
    shares: list[Share] = []
    outside: dict[str, str] = {}  # the deciders who were not in the channel when it was posted, with their names
    warned: bool = False  # of its deadline
    tasks: list[Task] = []
    last_task: int = 0  # the highest id that a step has had
    tasks_for: str = ""  # the text of the decision that the steps and the review belong to
    review_at: float | None = None
    review_on: str = ""  # the day, where the decider is
    reminded_of: float | None = None  # the review date that people have been reminded of
    turned_out: str = ""

    @property
    def approved(self) -> bool:
        return bool(self.decision and self.decision.approved)

    def sent_to(self, user: str) -> Share | None:
        return next((share for share in self.shares if share.user == user and not share.ended), None)
