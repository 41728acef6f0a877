"""One debate, whole: the record that is stored, and the questions that can be asked of it."""

from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, Field

from roundtable.debate.brief import Brief, Decision
from roundtable.debate.effects import AnyEffect, Effect, Message, MessageKind
from roundtable.debate.events import Intent
from roundtable.debate.setup import Frozen, Persona, Place, Setup
from roundtable.debate.transcript import FollowUp, Framing, Point, Reading, Recollection, RoomQuestion, Turn

FORMAT_VERSION = 1

Stage = Literal[
    "entering", "reading", "framing", "opening", "round", "asking", "gap", "last_call", "ballot", "brief", "done",
    "reopening",
]  # fmt: skip
Status = Literal[
    "waiting", "running", "paused", "stopped", "recommended", "needs_person", "approved", "rejected", "failed"
]

E = TypeVar("E", bound=Effect)


class Control(Frozen):
    """A stop, pause, resume or wrap-up. One with a `reason` came from outside the thread."""

    ts: str
    intent: Intent | Literal["fail"]
    user: str = ""
    reason: str = ""


class Seen(Frozen):
    """The latest version of a reply that has been dealt with. `intent` is None while it awaits triage."""

    edited: str = ""
    intent: Intent | Literal["request", "deleted"] | None = None


class Debate(BaseModel):
    version: int = FORMAT_VERSION
    id: str
    setup: Setup
    place: Place | None = None  # None in a terminal
    created_at: float
    now: float = 0  # when the latest event was applied
    active_at: float = 0  # when it last ran or a person last did something; retention counts from here
    cost_usd: float = 0

    # Where it stands
    stage: Stage = "entering"
    admitted: bool = False
    queued: bool = False
    controls: list[Control] = []
    round: int = -1
    extended_to: int = 0  # the last round, once reopened
    to_speak: list[str] = []
    addressed: list[str] = []
    cache_warm: bool = False
    people_had_time: bool = False
    cut_short: Literal["", "money", "time"] = ""
    seconds_run: float = 0
    progress_at: float = 0

    # What it knows
    framing: Framing = Framing()
    panel: list[Persona] = []
    readings: list[Reading] = []
    recalled: list[Recollection] = []
    transcript: list[Annotated[Turn | Point, Field(discriminator="type")]] = []
    folded: int = 0  # turns before this index are in `digest`
    digest: str = ""
    replies: dict[str, Seen] = {}
    revision: int = 0  # counts the points made, edited and deleted
    room_questions: list[RoomQuestion] = []

    # How it ends
    ballot_heard: int = 0
    reballots: int = 0
    rewrites: int = 0
    draft: Brief | None = None
    spare_draft: Brief | None = None
    briefs: list[Brief] = []
    follow_ups: list[FollowUp] = []
    forgotten: bool = False

    # Work in hand
    serial: int = 0
    pending: dict[str, AnyEffect] = {}
    outbox: list[Message] = []
    stale: list[int] = []  # what to edit, numbered as in `Refresh`
    card_ts: str = ""
    thread_gone: bool = False
    audit: list[dict[str, object]] = Field(default=[], exclude=True)  # this event's lines for the audit trail

    @property
    def brake(self) -> Control | None:
        """The stop, pause or failure in force, with the controls taken in Slack's order and not that of arrival."""
        brake = None
        for control in sorted(self.controls, key=lambda control: float(control.ts)):
            if control.intent in ("resume", "wrap_up"):
                brake = None
            elif brake is None or (brake.intent == "pause" and control.intent != "pause"):
                brake = control
        return brake

    @property
    def wrapped_by(self) -> str | None:
        return next((control.user for control in self.controls if control.intent == "wrap_up"), None)

    @property
    def status(self) -> Status:
        if self.stage == "done":
            if self.decision:
                return "approved" if self.decision.approved else "rejected"
            return "needs_person" if self.briefs[-1].tally.needs_person else "recommended"
        if brake := self.brake:
            return "paused" if brake.intent == "pause" else "failed" if brake.intent == "fail" else "stopped"
        return "running" if self.admitted else "waiting"

    @property
    def shown_stage(self) -> Stage:
        """The stage as people see it: a round lasts until its turns are posted, and the ballot is part of the brief."""
        if self.stage in ("gap", "last_call") and any(message.kind == "turn" for message in self.outbox):
            return "opening" if self.round == self.setup.format.opening_round else "round"
        return "framing" if self.stage == "reading" else "brief" if self.stage == "ballot" else self.stage

    @property
    def live(self) -> bool:
        return self.status in ("waiting", "running")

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
        return self.extended_to or self.setup.format.max_rounds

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
    def options(self) -> dict[str, str]:
        return {option.letter: option.label for option in self.framing.options}

    def persona(self, persona_id: str) -> Persona:
        return next(persona for persona in (*self.panel, self.setup.format.moderator) if persona.id == persona_id)

    def effects(self, kind: type[E], **fields: object) -> list[E]:
        """The pending effects of a kind that have these field values."""
        return [
            effect
            for effect in self.pending.values()
            if isinstance(effect, kind) and all(getattr(effect, name) == value for name, value in fields.items())
        ]

    def start(self, effect: AnyEffect) -> None:
        effect_id = self._next_id()
        self.pending[effect_id] = effect.model_copy(update={"id": effect_id})

    def cancel(self, kind: type[Effect], **fields: object) -> None:
        for effect in self.effects(kind, **fields):
            del self.pending[effect.id]

    def send(self, kind: MessageKind, *, index: int = 0, text: str = "", user: str = "") -> None:
        """Queue a post, if there is somewhere to post it."""
        if self.place and (user or not self.thread_gone):
            self.outbox.append(Message(id=self._next_id(), kind=kind, index=index, text=text, user=user))

    def refuse(self, user: str, action: str, why: str) -> None:
        """Tell a person privately why nothing happened."""
        self.log("refused", user=user, refused=action)
        self.send("whisper", user=user, text=why)

    def log(self, action: str, **facts: object) -> None:
        """Add a line to the audit trail. It must hold no message text."""
        self.audit.append({"action": action, **facts})

    def _next_id(self) -> str:
        self.serial += 1
        return str(self.serial)
