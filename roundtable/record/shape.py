"""The public record of a debate. Fields are only ever added; `version` changes if a meaning must."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from roundtable.debate.brief import Basis
from roundtable.debate.position import Verdict
from roundtable.debate.state import Status
from roundtable.debate.transcript import Grade


class Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class Panelist(Part):
    id: str
    name: str
    model: str
    subject: str = ""


class Source(Part):
    name: str
    read: bool
    problems: list[str]
    by_model: bool = False


class Evidence(Part):
    claim: str
    source: str | None
    grade: Grade
    working: str | None = None
    quote: str | None = None


class Entry(Part):
    """A persona's turn or a person's reply. `speaker` is a persona's id or a Slack user id."""

    kind: Literal["turn", "reply"]
    speaker: str
    name: str
    round: int
    text: str
    vote: str | None = None
    evidence: list[Evidence] = []
    withdrawn: bool = False  # an objection that was taken back


class Move(Part):
    persona: str
    before: str
    after: str
    because: str | None


class Votes(Part):
    blind: dict[str, str]
    final: dict[str, str]
    moves: list[Move]
    abstained: list[str] = []


class Dissent(Part):
    persona: str
    vote: str
    text: str


class Objection(Part):
    """A person's dissent. One given only as a reaction has no text."""

    user: str
    name: str
    text: str
    version: int = 0  # of the brief that it followed


class FollowUp(Part):
    """A question after the brief or one that needed no panel, and a persona's answer."""

    user: str
    name: str
    question: str
    persona: str
    answer: str


class TeamInput(Part):
    """Someone who was invited, and what came of it."""

    user: str
    name: str
    status: Literal["awaited", "answered", "nothing", "silent", "left_out"]
    answers: list[str]
    choice: str | None


class Step(Part):
    text: str
    role: str | None
    due: date | None
    owner: str | None = None
    state: Literal["open", "done", "declined"] | None = None  # only once it is approved
    holder: str | None = None  # likewise: its owner or, if it has none or they declined, the decider


class Deadline(Part):
    text: str
    day: date | None


class Comparison(Part):
    columns: list[str]
    rows: list[list[str]]  # each begins with the option, which has no column


class Decision(Part):
    """What people decided. `statement` is the wording approved, and `proposed` that wording before anyone edited it."""

    approved: bool
    option: str | None
    text: str
    by: list[str]
    at: datetime
    review_at: datetime | None
    turned_out: str | None
    statement: str = ""
    proposed: str = ""
    version: int = 1
    review_on: date | None = None
    steps: list[Step] = []


class Brief(Part):
    """What the panel concluded. A split has a `leading` option at most, and none `recommended`."""

    version: int
    basis: Basis
    recommended: str | None
    leading: str | None
    caveats: list[str]
    headline: str
    difference: str
    reasons: list[str]
    dissent: list[Dissent]
    missing_fact: str
    choose_otherwise_if: list[str]
    assumptions: list[str]
    open_points: list[str]
    extra: str
    deadline: Deadline | None = None
    comparison: Comparison | None = None
    steps: list[Step] = []
    team_said: list[str] = []
    evidence: list[Evidence] = []
    text: str = ""  # the whole of it, in Markdown
    advice_taken: bool | None = None  # None until people decide, and where nothing was recommended


class Superseded(Part):
    brief: Brief
    decision: Decision | None


class Record(Part):
    version: int = 1
    id: str
    question: str
    status: Status
    reason: str | None  # why it failed or was stopped
    created_at: datetime
    channel: str | None
    format: str
    options: dict[str, str]
    panel: list[Panelist]
    sources: list[Source]
    transcript: list[Entry]
    votes: Votes
    brief: Brief | None
    decision: Decision | None
    superseded: list[Superseded]
    cost_usd: float
    standing: Decision | None = None  # the decision in force, whichever version it was made on
    superseded_by: str | None = None  # a later debate
    added_by: dict[str, str] = {}  # an option's letter, and the person or persona who added it
    objections: list[Objection] = []
    team_input: list[TeamInput] = []
    title: str = ""
    verdict: Verdict = "undecided"  # on the whole debate, where `status` and `decision` are of its latest brief
    follow_ups: list[FollowUp] = []
