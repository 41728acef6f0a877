"""One debate, whole. Each part answers the questions about itself, and `Debate` those that span several."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from roundtable.debate import stages
from roundtable.debate.brief import Brief, Decision
from roundtable.debate.commands import Actor
from roundtable.debate.effects import AnyEffect, NeedsModel, Step, Triage
from roundtable.debate.facts import Fact, Refused, Why
from roundtable.debate.history import History
from roundtable.debate.people import Invitation
from roundtable.debate.setup import Frozen, Persona, Setup
from roundtable.debate.transcript import (
    Deadline,
    FollowUp,
    Meaning,
    Option,
    Point,
    Question,
    Reading,
    Recollection,
    Reply,
    Transcript,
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
    cause: Literal["", "stalled", "too_slow", "nobody_opened", "answered"] = ""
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
    overtaken: tuple[str, ...] = ()  # each time that the moderator found the count overtaken, by what
    last_draft: Brief | None = None  # one that a late point made stale, kept in case there is no money for another

    @property
    def brake(self) -> Control | None:
        """The stop, pause or failure in force, with the controls taken in the order given and not that of arrival."""
        brake = None
        for control in sorted(self.controls, key=lambda control: control.at):
            if control.kind in ("resume", "wrap_up"):
                brake = None
            elif brake is None or (brake.kind == "pause" and control.kind != "pause"):
                brake = control
        return brake

    @property
    def wrapped_by(self) -> str | None:
        return next((control.user for control in self.controls if control.kind == "wrap_up"), None)

    @property
    def ending_early(self) -> bool:
        """Someone has wrapped it up, or it is out of money or time."""
        return bool(self.cut_short) or self.wrapped_by is not None


class Panel(BaseModel):
    """Who sits, and how far they have got."""

    personas: list[Persona] = []
    unseated: list[str] = []  # the names of those who could have sat
    tools: tuple[str, ...] = ()  # of all who could have sat. Every call is shown these, so that all share a cache
    opponent: str = ""  # the seat that makes the case against
    language: str = ""  # the question's. Empty if the model answered the framing in prose
    round: int = -1
    folded: int = 0  # turns with an id below this are in `digest`
    digest: str = ""

    @property
    def seats(self) -> list[str]:
        return [persona.id for persona in self.personas]


class Options(BaseModel):
    """Every option that there has been, in the order of their letters."""

    all: list[Option] = []
    safest_first: tuple[str, ...] = ()

    @property
    def labels(self) -> dict[str, str]:
        return {option.letter: option.label for option in self.all}

    @property
    def to_know(self) -> int:
        """How many options a seat must have seen for its vote to count."""
        return max((number for number, option in enumerate(self.all, 1) if option.open), default=0)

    @property
    def open(self) -> dict[str, str]:
        """The labels of those on the ballot."""
        return {option.letter: option.label for option in self.all if option.open}


class Evidence(BaseModel):
    """What the debate was given to read. The texts themselves are stored apart."""

    unread: list[Unread] = []
    readings: list[Reading] = []
    recalled: list[Recollection] = []
    history: History = Field(default_factory=History)
    withheld: tuple[str, ...] = ()  # of the company's documents and MCP servers, those closed to this audience


class Wait(BaseModel):
    """The short wait for an answer from anyone in the thread."""

    seconds: float = 0
    extended: bool = False  # someone asked for time, so it runs on even if the questions are answered
    for_invited: bool = False  # then it ends with their answers, however little of it has passed


class Team(BaseModel):
    """What people have been asked, and who is awaited."""

    gathered: int = -1  # the last round whose needs were gathered
    questions: list[Question] = []
    invitations: list[Invitation] = []
    sealed: list[Reply] = []  # private answers that nobody may see yet
    wait: Wait = Wait()

    @property
    def awaited(self) -> list[str]:
        return [invitation.user for invitation in self.invitations if invitation.awaited]


class Waiting(BaseModel):
    """A reply in the inbox. `meaning` is None until triage gives it."""

    reply: Reply
    meaning: Meaning | None = None
    is_point: bool = False  # whatever else triage finds
    told: bool = False  # its author knows that it waits for the debate to be resumed


class Handled(Frozen):
    """What became of the latest wording of a reply."""

    edited: float = 0
    became: Literal["nothing", "point", "request", "deleted"] = "nothing"


class Inbox(BaseModel):
    """What people have sent. Slack may deliver anything twice, so what was handled is remembered."""

    waiting: list[Waiting] = []
    handled: dict[str, Handled] = {}
    presses: set[tuple[str, float]] = set()
    revision: int = 0  # counts the points made, edited and deleted

    def first_time(self, by: Actor) -> bool:
        """Whether this press is new, for a command that would otherwise count again if it were delivered again."""
        first = (by.user, by.at) not in self.presses
        self.presses.add((by.user, by.at))
        return first


class Outcome(BaseModel):
    """The briefs, what people decided on them, and what followed."""

    briefs: list[Brief] = []
    follow_ups: list[FollowUp] = []
    reopen_at: float | None = None  # when someone asked for another run, until that run begins
    warned_at: float = 0  # when the deciders were told that retention is about to erase it undecided
    superseded_by: str = ""  # a later debate
    replaces: str = ""  # an earlier one, for as long as this has an approved decision
    replaced: str = ""  # the earlier one that has been told so

    @property
    def decision(self) -> Decision | None:
        """The decision on the latest brief."""
        return self.briefs[-1].decision if self.briefs else None

    @property
    def standing(self) -> Brief | None:
        """Anyone can reopen a debate, so a decision stands until another is approved, here or in a later debate."""
        return None if self.superseded_by else self.last_approved

    @property
    def last_approved(self) -> Brief | None:
        return next((brief for brief in reversed(self.briefs) if brief.approved), None)

    @property
    def standing_decision(self) -> Decision | None:
        return self.standing.decision if self.standing else None


class Debate(BaseModel):
    id: str
    setup: Setup
    channel: str = ""  # none in a terminal, where there are no people to wait for
    created_at: float
    now: float = 0  # when the latest event was applied
    active_at: float = 0  # when it last ran or a person last did something; retention counts from here
    cost_usd: float = 0
    cost_at_most: bool = False  # a call was cut off, so it is counted at its worst case and the bill may be less
    zone: str = "UTC"  # the first decider's
    closed: bool = False  # its thread is gone
    title: str = ""  # a few words, from framing
    deadline: Deadline | None = None  # the one last found, until there is a brief

    stage: stages.AnyStage = stages.Entering()
    run: Run = Field(default_factory=Run)
    work: Work[AnyEffect] = Field(default_factory=Work[AnyEffect])

    panel: Panel = Field(default_factory=Panel)
    options: Options = Field(default_factory=Options)
    evidence: Evidence = Field(default_factory=Evidence)
    transcript: Transcript = Transcript()
    team: Team = Field(default_factory=Team)
    inbox: Inbox = Field(default_factory=Inbox)
    outcome: Outcome = Field(default_factory=Outcome)

    facts: list[Any] = Field(default=[], exclude=True)  # those of the event being applied

    @property
    def finished(self) -> bool:
        return isinstance(self.stage, stages.Finished)

    @property
    def erased(self) -> bool:
        return isinstance(self.stage, stages.Erased)

    @property
    def status(self) -> Status:
        if self.finished:
            if decision := self.outcome.decision:
                return "approved" if decision.approved else "rejected"
            return "needs_person" if self.outcome.briefs[-1].tally.needs_person else "recommended"
        if brake := self.run.brake:
            return "paused" if brake.kind == "pause" else "failed" if brake.kind == "fail" else "stopped"
        return "stopped" if self.erased else "running" if self.run.slot == "held" else "waiting"

    @property
    def live(self) -> bool:
        return self.status in ("waiting", "running")

    @property
    def wants_slot(self) -> bool:
        """A debate that waits for people holds no slot and no money. Nor does a paused one, once its steps end."""
        if self.status == "paused":
            return bool(self.work.of(Step))
        waits = isinstance(self.stage, stages.Asking | stages.WaitsForAsker) and not self.run.addressed
        return self.live and not waits

    @property
    def wait_seconds(self) -> float:
        """How long this stage leaves for people to speak."""
        waits = {"gap": self.setup.round_gap_seconds, "last_call": self.setup.last_call_seconds}
        return self.team.wait.seconds if isinstance(self.stage, stages.Asking) else waits.get(self.stage.name, 0)

    @property
    def wait_ends(self) -> float | None:
        """When people's time to speak is up. It counts from when they can read the last turn."""
        shown_at = self.stage.shown_at if isinstance(self.stage, stages.Interval) else None
        return None if shown_at is None else shown_at + self.wait_seconds

    @property
    def must_convene(self) -> bool:
        """Whether framing has to seat a panel. It may answer or ask back in its place only once."""
        return not self.setup.may_answer or bool(self.outcome.follow_ups)

    @property
    def answered(self) -> bool:
        """It was no decision, and stopped with the moderator's answer."""
        return bool(self.run.brake and self.run.brake.cause == "answered")

    @property
    def may_invite(self) -> bool:
        return not (self.setup.private or self.closed)

    @property
    def searches_channel(self) -> bool:
        return bool(self.setup.history_days and self.channel) and not self.setup.private

    @property
    def news(self) -> list[Point]:
        """The points made since the latest brief."""
        version = len(self.outcome.briefs)
        return [point for point in self.transcript.points if version and point.after == version and not point.retracted]

    @property
    def model_busy(self) -> bool:
        return any(call.waits for call in self.work.of(NeedsModel))

    @property
    def listening(self) -> bool:
        """Whether a reply awaits triage. It may be a stop, so nothing is said meanwhile."""
        return bool(self.work.of(Triage))

    @property
    def last_round(self) -> int:
        return self.run.last_round or self.setup.format.max_rounds

    @property
    def open_questions(self) -> list[Question]:
        answered = {number for point in self.transcript.points for number in point.answers}
        answered |= {number for brief in self.outcome.briefs for number in brief.summary.settled}
        return [question for question in self.team.questions if question.number not in answered]

    def not_dealt_with(self, brief: Brief) -> list[Point]:
        """The points that a brief had and did not answer. Objections have a place of their own."""
        others = (point for point in self.transcript.points if not (point.objects or point.retracted))
        return [point for point in others if point.round <= brief.rounds and point.number not in brief.summary.answered]

    def persona(self, persona_id: str) -> Persona:
        return next(each for each in (*self.panel.personas, self.setup.format.moderator) if each.id == persona_id)

    def tell(self, fact: Fact) -> None:
        self.facts.append(fact)

    def refuse(self, user: str, action: str, why: Why, detail: str = "") -> None:
        self.tell(Refused(user, action, why, detail))

    def refuse_reply(self, reply: Reply, action: str, why: Why) -> None:
        """As `refuse`, but its author is told where they wrote."""
        self.tell(Refused(reply.user, action, why, in_private=reply.via == "private"))
