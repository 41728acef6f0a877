"""One debate, whole, and the questions that can be asked of it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from roundtable.debate import stages
from roundtable.debate.brief import Brief, Decision
from roundtable.debate.effects import AnyEffect, Call, Triage
from roundtable.debate.facts import Fact, Refused, Why
from roundtable.debate.setup import Frozen, Persona, Setup
from roundtable.debate.transcript import (
    FollowUp,
    Framing,
    Intent,
    Point,
    Question,
    Reading,
    Recollection,
    Reply,
    Turn,
    Unread,
)
from roundtable.debate.work import Work

Status = Literal[
    "waiting", "running", "paused", "stopped", "recommended", "needs_person", "approved", "rejected", "failed"
]


class Control(Frozen):
    """A stop, pause, resume, wrap-up or failure. One that no person gave has a `cause`, a `reason`, or both."""

    at: float
    kind: Literal["stop", "pause", "resume", "wrap_up", "fail"]
    user: str = ""
    cause: Literal["", "stalled", "too_slow", "nobody_opened"] = ""
    reason: str = ""


class Addressed(Frozen):
    """A persona that owes an answer to a reply."""

    persona: str
    reply: str


class Run(BaseModel):
    """One run of the panel toward a brief. A brief ends it, and reopening starts another."""

    since: float = 0  # a control from before this was meant for an earlier run
    last_round: int = 0  # once reopened; until then the format says
    slot: Literal["none", "queued", "held"] = "none"
    controls: list[Control] = []
    addressed: list[Addressed] = []
    cut_short: Literal["", "money", "time"] = ""
    ticking: bool = False  # whether the time since the last event counts as running time
    seconds: float = 0
    progress_at: float = 0
    reballots: int = 0
    rewrites: int = 0
    spare: Brief | None = None  # a draft that a late point overtook, in case there is no money for another


class Waiting(BaseModel):
    """A reply in the inbox. `intent` is None until triage gives it."""

    reply: Reply
    intent: Intent | None = None
    told: bool = False  # its author knows that it waits for the debate to be resumed


class Handled(Frozen):
    """What became of the latest wording of a reply."""

    edited: float = 0
    became: Literal["nothing", "point", "request", "deleted"] = "nothing"


class Debate(BaseModel):
    id: str
    setup: Setup
    channel: str = ""  # none in a terminal, where there are no people to wait for
    created_at: float
    now: float = 0  # when the latest event was applied
    active_at: float = 0  # when it last ran or a person last did something; retention counts from here
    cost_usd: float = 0
    closed: bool = False  # its thread is gone

    stage: stages.AnyStage = stages.Entering()
    run: Run = Run()
    round: int = -1
    work: Work[AnyEffect] = Work[AnyEffect]()

    framing: Framing = Framing()
    panel: list[Persona] = []
    unread: list[Unread] = []
    readings: list[Reading] = []
    recalled: list[Recollection] = []
    transcript: list[Annotated[Turn | Point, Field(discriminator="type")]] = []
    folded: int = 0  # turns with an id below this are in `digest`
    digest: str = ""
    questions: list[Question] = []

    inbox: list[Waiting] = []
    replies: dict[str, Handled] = {}
    revision: int = 0  # counts the points made, edited and deleted

    briefs: list[Brief] = []
    follow_ups: list[FollowUp] = []

    facts: list[Any] = Field(default=[], exclude=True)  # those of the event being applied

    @property
    def finished(self) -> bool:
        return isinstance(self.stage, stages.Finished)

    @property
    def erased(self) -> bool:
        return isinstance(self.stage, stages.Erased)

    @property
    def brake(self) -> Control | None:
        """The stop, pause or failure in force, with the controls taken in the order given and not that of arrival."""
        brake = None
        for control in sorted(self.run.controls, key=lambda control: control.at):
            if control.kind in ("resume", "wrap_up"):
                brake = None
            elif brake is None or (brake.kind == "pause" and control.kind != "pause"):
                brake = control
        return brake

    @property
    def wrapped_by(self) -> str | None:
        return next((control.user for control in self.run.controls if control.kind == "wrap_up"), None)

    @property
    def status(self) -> Status:
        if self.finished:
            if self.decision:
                return "approved" if self.decision.approved else "rejected"
            return "needs_person" if self.briefs[-1].tally.needs_person else "recommended"
        if brake := self.brake:
            return "paused" if brake.kind == "pause" else "failed" if brake.kind == "fail" else "stopped"
        return "stopped" if self.erased else "running" if self.run.slot == "held" else "waiting"

    @property
    def live(self) -> bool:
        return self.status in ("waiting", "running")

    @property
    def model_busy(self) -> bool:
        return any(call.waits for call in self.work.of(Call))

    @property
    def listening(self) -> bool:
        """Whether a reply awaits triage. It may be a stop, so nothing is said meanwhile."""
        return bool(self.work.of(Triage))

    @property
    def decision(self) -> Decision | None:
        return self.briefs[-1].decision if self.briefs else None

    @property
    def standing(self) -> Brief | None:
        """The latest approved brief. Anyone can reopen a debate, so its decision stands until another is approved."""
        return next((brief for brief in reversed(self.briefs) if brief.decision and brief.decision.approved), None)

    @property
    def standing_decision(self) -> Decision | None:
        return self.standing.decision if self.standing else None

    @property
    def last_round(self) -> int:
        return self.run.last_round or self.setup.format.max_rounds

    @property
    def seats(self) -> list[str]:
        return [persona.id for persona in self.panel]

    @property
    def turns(self) -> list[Turn]:
        return [entry for entry in self.transcript if entry.type == "turn"]

    @property
    def spoken(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.spoken]

    @property
    def points(self) -> list[Point]:
        return [entry for entry in self.transcript if entry.type == "point" and entry.text]

    @property
    def open_questions(self) -> list[Question]:
        answered = {number for point in self.points for number in point.answers}
        return [question for question in self.questions if question.number not in answered]

    @property
    def options(self) -> dict[str, str]:
        return {option.letter: option.label for option in self.framing.options}

    def persona(self, persona_id: str) -> Persona:
        return next(persona for persona in (*self.panel, self.setup.format.moderator) if persona.id == persona_id)

    def tell(self, fact: Fact) -> None:
        self.facts.append(fact)

    def refuse(self, user: str, action: str, why: Why, detail: str = "") -> None:
        self.tell(Refused(user, action, why, detail))
