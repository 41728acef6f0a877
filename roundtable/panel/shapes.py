"""The fields that each kind of call answers with. Whatever a reply must think of first comes first."""

from typing import Annotated

from pydantic import BaseModel

from roundtable.config.fields import AnyCase
from roundtable.debate.transcript import Intent
from roundtable.evidence.figures import FigureShape


class ClaimShape(BaseModel):
    claim: str
    quote: str = ""
    source: str = ""  # last, since a list may stop after an item that ends in long text


class TurnShape(BaseModel):
    figures: list[FigureShape] = []
    say: str
    vote: str = ""
    evidence: list[ClaimShape] = []
    because: str = ""
    ask: str = ""
    propose: str = ""
    rule_out: str = ""


class FrameShape(BaseModel):
    figures: list[FigureShape] = []
    options: list[str]
    named_by_asker: list[str] = []
    safest_first: list[str] = []
    language: str = ""
    panel: list[str] = []
    opponent: str = ""


class NeedShape(BaseModel):
    question: str
    who: str = ""


class GatherShape(BaseModel):
    weighing: str = ""
    questions: list[NeedShape]


class RowShape(BaseModel):
    name: str
    cells: list[str]
    option: str = ""


class StepShape(BaseModel):
    step: str
    role: str = ""
    date: str = ""


class BriefShape(BaseModel):
    figures: list[FigureShape] = []
    overtaken: str = ""
    option: str = ""
    headline: str
    deadline: str = ""
    deadline_date: str = ""
    columns: list[str] = []
    rows: list[RowShape] = []
    reasons: list[str] = []
    team: list[str] = []
    missing_fact: str = ""
    otherwise: list[str] = []
    assumptions: list[str] = []
    steps: list[StepShape] = []
    answered: list[int] = []
    settled: list[int] = []
    against: str = ""
    ask_first: list[NeedShape] = []
    difference: str = ""
    extra: str = ""


class FollowUpShape(BaseModel):
    remark: bool = False
    news: bool = False
    draft: bool = False
    figures: list[FigureShape] = []
    say: str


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
