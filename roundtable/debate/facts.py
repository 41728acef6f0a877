"""What the rules report. Posts and webhooks follow these, and each gives its own line of the audit trail."""

from dataclasses import dataclass
from typing import Literal

from roundtable.debate.people import LeftOut
from roundtable.debate.results import Cause
from roundtable.debate.transcript import Intent, Point, Turn

# Why a person's command did nothing, or not what they may expect.
Why = Literal[
    "not_an_answer", "not_started", "decided_first", "no_room_to_reopen", "option_shortened", "no_brief",
    "not_a_decider", "may_not_forget", "superseded", "reopened", "which_option", "words_changed", "date_passed",
    "not_standing", "finished", "held", "too_long", "too_many", "react_to_decide", "say_what_changed", "closed",
    "not_waiting", "no_answer", "no_such_option", "no_ballot", "option_exists", "too_many_options", "give_a_reason",
    "has_news", "private", "already_invited", "whom", "not_seated", "not_the_owner", "no_objection",
    "may_not_dismiss", "nothing_to_dismiss", "may_not_share", "already_shared", "shared_enough", "has_unseen_news",
    "still_withdrawn",
]  # fmt: skip
Line = dict[str, object]


@dataclass(frozen=True)
class Fact:
    def audit(self) -> Line:
        """Its line in the audit trail, if it has one. A line holds ids, and never anything that was said."""
        return {}


@dataclass(frozen=True)
class Started(Fact):
    user: str
    format: str
    urgent: bool

    def audit(self) -> Line:
        return {"action": "start", "user": self.user, "format": self.format, "urgent": self.urgent}


@dataclass(frozen=True)
class Entered(Fact):
    """It may run where it was asked."""


@dataclass(frozen=True)
class Admitted(Fact):
    """It has a slot, or a place in the queue for one."""


@dataclass(frozen=True)
class TurnTaken(Fact):
    turn: Turn

    def audit(self) -> Line:
        turn, scores = self.turn, {score.persona: round(score.total, 3) for score in self.turn.scores}
        taken = {"persona": turn.persona, "round": turn.round, "task": turn.task}
        return {"action": "floor", **taken, "scores": scores, "failure": turn.failure}


@dataclass(frozen=True)
class TeamAsked(Fact):
    asking: int


@dataclass(frozen=True)
class NotConvened(Fact):
    """The moderator has answered, or asked back, and seated no panel."""


@dataclass(frozen=True)
class NothingReadable(Fact):
    pass


@dataclass(frozen=True)
class Invited(Fact):
    invitation: int
    user: str
    by: str
    left_out: LeftOut

    def audit(self) -> Line:
        return {"action": "invite", "user": self.by, "invited": self.user, "left_out": self.left_out}


@dataclass(frozen=True)
class NudgeDue(Fact):
    invitation: int


@dataclass(frozen=True)
class AnswerSealed(Fact):
    reply: str
    user: str


@dataclass(frozen=True)
class PointMade(Fact):
    point: Point

    def audit(self) -> Line:
        return {"action": "steer", "user": self.point.user, "ts": self.point.reply}


@dataclass(frozen=True)
class OptionAdded(Fact):
    letter: str
    by: str

    def audit(self) -> Line:
        return {"action": "option", "user": self.by, "option": self.letter}


@dataclass(frozen=True)
class Objected(Fact):
    user: str
    retracted: bool

    def audit(self) -> Line:
        return {"action": "retract" if self.retracted else "object", "user": self.user}


@dataclass(frozen=True)
class ReplyHeard(Fact):
    """One that is no point."""

    reply: str
    user: str
    intent: Intent


@dataclass(frozen=True)
class PointChanged(Fact):
    reply: str
    user: str
    deleted: bool

    def audit(self) -> Line:
        return {"action": "delete" if self.deleted else "edit", "user": self.user, "ts": self.reply}


@dataclass(frozen=True)
class TakenOut(Fact):
    """Earlier messages of the channel: by a person or, if there is none, because they were deleted."""

    user: str
    passages: int

    def audit(self) -> Line:
        return {"action": "take_out", "user": self.user, "passages": self.passages}


@dataclass(frozen=True)
class Controlled(Fact):
    control: str
    user: str
    reason: str

    def audit(self) -> Line:
        return {"action": self.control, "user": self.user, "reason": self.reason}


@dataclass(frozen=True)
class Braked(Fact):
    """It has just been stopped, or has just failed."""


@dataclass(frozen=True)
class EffectFailed(Fact):
    effect: str
    cause: Cause
    reason: str

    def audit(self) -> Line:
        return {"action": "failure", "effect": self.effect, "cause": self.cause, "reason": self.reason}


@dataclass(frozen=True)
class Briefed(Fact):
    version: int
    basis: str

    def audit(self) -> Line:
        return {"action": "brief", "version": self.version, "basis": self.basis}


@dataclass(frozen=True)
class Marked(Fact):
    """A decider took a stance on a brief, or took it back."""

    action: Literal["approve", "reject", "withdraw"]
    user: str
    version: int
    choice: str

    def audit(self) -> Line:
        return {"action": self.action, "user": self.user, "version": self.version, "choice": self.choice}


@dataclass(frozen=True)
class DecisionMade(Fact):
    version: int
    approved: bool


@dataclass(frozen=True)
class DecisionWithdrawn(Fact):
    version: int
    approved: bool


@dataclass(frozen=True)
class Reworded(Fact):
    user: str
    version: int

    def audit(self) -> Line:
        return {"action": "reword", "user": self.user, "version": self.version}


@dataclass(frozen=True)
class Dismissed(Fact):
    user: str
    dismissed: bool

    def audit(self) -> Line:
        return {"action": "dismiss" if self.dismissed else "bring_back", "user": self.user}


@dataclass(frozen=True)
class Shared(Fact):
    by: str
    version: int
    share: int
    user: str

    def audit(self) -> Line:
        return {"action": "share", "user": self.by, "version": self.version, "to": self.user}


@dataclass(frozen=True)
class Unshared(Fact):
    """It was taken back or, if by nobody, could not be delivered."""

    by: str
    version: int
    user: str

    def audit(self) -> Line:
        return {"action": "unshare", "user": self.by, "version": self.version, "to": self.user}


@dataclass(frozen=True)
class DecidersOutside(Fact):
    version: int


@dataclass(frozen=True)
class DeadlineNear(Fact):
    version: int


@dataclass(frozen=True)
class TaskAssigned(Fact):
    version: int
    task: int
    by: str
    owner: str

    def audit(self) -> Line:
        return {"action": "assign", "user": self.by, "step": self.task, "owner": self.owner}


@dataclass(frozen=True)
class TaskDue(Fact):
    version: int
    task: int
    overdue: bool


@dataclass(frozen=True)
class TaskReported(Fact):
    version: int
    task: int
    user: str
    state: str

    def audit(self) -> Line:
        return {"action": "step", "user": self.user, "step": self.task, "state": self.state}


@dataclass(frozen=True)
class ReviewSet(Fact):
    user: str
    at: float | None

    def audit(self) -> Line:
        return {"action": "review", "user": self.user, "review_at": self.at}


@dataclass(frozen=True)
class ReviewDue(Fact):
    version: int


@dataclass(frozen=True)
class Reviewed(Fact):
    user: str
    turned_out: str

    def audit(self) -> Line:
        return {"action": "turned_out", "user": self.user, "value": self.turned_out}


@dataclass(frozen=True)
class Reopened(Fact):
    user: str

    def audit(self) -> Line:
        return {"action": "reopen", "user": self.user}


@dataclass(frozen=True)
class NotReopened(Fact):
    reason: str


@dataclass(frozen=True)
class FollowUpAsked(Fact):
    user: str

    def audit(self) -> Line:
        return {"action": "follow_up", "user": self.user}


@dataclass(frozen=True)
class FollowUpAnswered(Fact):
    number: int


@dataclass(frozen=True)
class Requested(Fact):
    what: str  # the keyword, which the presenter answers
    user: str


@dataclass(frozen=True)
class Refused(Fact):
    """A private word to one person: a refusal, whose `action` goes in the audit trail, or with none, a hint."""

    user: str
    action: str
    why: Why
    detail: str = ""
    in_private: bool = False  # they wrote to us directly, so that is where they are looking

    def audit(self) -> Line:
        return {"action": "refused", "user": self.user, "refused": self.action} if self.action else {}


@dataclass(frozen=True)
class ErasureNear(Fact):
    """It is past its retention, and still waits for its decision."""


@dataclass(frozen=True)
class Erased(Fact):
    """By a person, or by retention if there is none."""

    user: str

    def audit(self) -> Line:
        return {"action": "forget", "user": self.user} if self.user else {}
