"""The fields that each kind of call answers with. Whatever a reply must think of first comes first."""

from typing import Annotated, Literal

from pydantic import BaseModel

from roundtable.config.fields import AnyCase
from roundtable.debate.transcript import Intent
from roundtable.evidence.figures import FigureShape


class ClaimShape(BaseModel):
    claim: str
    quote: str = ""
    source: str = ""  # last, since a list may stop after an item that ends in long text


class TurnShape(BaseModel):
    kind: Literal["turn"] = "turn"
    figures: list[FigureShape] = []
    say: str
    vote: str = ""
    evidence: list[ClaimShape] = []
    because: str = ""
    disputes: str = ""
    concedes: bool = False
    ask: str = ""
    propose: str = ""
    rule_out: str = ""
    restate: str = ""
    new_label: str = ""
    deadline: str = ""
    deadline_date: str = ""


class SeatShape(BaseModel):
    subject: str = ""
    member: str


class FrameShape(BaseModel):
    kind: Literal["frame"] = "frame"
    language: str = ""
    answer_instead: str = ""
    ask_back: str = ""
    title: str = ""
    figures: list[FigureShape] = []
    options: list[str] = []
    named_by_asker: list[str] = []
    safest_first: list[str] = []
    seats: list[SeatShape] = []
    specialist_name: str = ""
    specialist: str = ""
    opponent: str = ""
    search: list[str] = []
    leans_on_channel: bool = False
    deadline: str = ""
    deadline_date: str = ""


class NeedShape(BaseModel):
    question: str
    who: str = ""


class GatherShape(BaseModel):
    kind: Literal["gather"] = "gather"
    weighing: str = ""
    channel_answered: bool = False
    questions: list[NeedShape]


class StepShape(BaseModel):
    step: str
    role: str = ""
    date: str = ""


class BriefShape(BaseModel):
    kind: Literal["brief"] = "brief"
    figures: list[FigureShape] = []
    overtaken: str = ""
    option: str = ""
    headline: str
    difference: str = ""
    body: str = ""
    chart: str = ""
    chart_title: str = ""
    steps: list[StepShape] = []
    missing_fact: str = ""
    extra: str = ""
    ask_first: list[NeedShape] = []
    deadline: str = ""
    deadline_date: str = ""
    otherwise: list[str] = []
    assumptions: list[str] = []
    team: list[str] = []
    answered: list[int] = []
    settled: list[int] = []
    against: str = ""


class FollowUpShape(BaseModel):
    kind: Literal["follow_up"] = "follow_up"
    remark: bool = False
    news: bool = False
    draft: bool = False
    figures: list[FigureShape] = []
    say: str


# A cache is lost when the schema changes, so every call that reads the sources is offered all of these.
AT_THE_TABLE = (FrameShape, TurnShape, GatherShape, BriefShape, FollowUpShape)


class VerdictShape(BaseModel):
    number: int
    evidence_is: str = ""
    same: bool


class JudgeShape(BaseModel):
    verdicts: list[VerdictShape]

    @property
    def by_number(self) -> dict[int, bool]:
        """Of two verdicts on one number, the refusal stands."""
        return {each.number: each.same for each in sorted(self.verdicts, key=lambda each: not each.same)}


class TriageShape(BaseModel):
    intent: Annotated[Intent, AnyCase]  # a schema does not fix the case of its words
    option: str = ""
    objects: bool = False
    answers: list[int] | None = None
    concerns: list[str] = []
