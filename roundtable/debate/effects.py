"""Work that the rules ask for. Unless an effect says otherwise, giving up on it fails the debate."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from roundtable.debate.people import Reached
from roundtable.debate.results import Done, Failed, Gathered, LookedUp, Result, Spoke, Summarised, Triaged, WasRead
from roundtable.debate.transcript import STEER, Reading, Reason, Reply, Score, Speech, TurnKind, Unread
from roundtable.debate.work import Effect, PoolName


class Enter(Effect):
    """Check that the debate may run where it was asked, for these people."""

    type: Literal["enter"] = "enter"


class NeedsModel(Effect):
    """Work that waits while the model's server is busy."""

    backoffs = 30  # about 25 minutes
    paced = False


class Admit(NeedsModel):
    """Take a slot, and hold the money that the debate cannot do without. When that is tight, tokens are counted."""

    type: Literal["admit"] = "admit"


class Call(NeedsModel):
    """Work that may call a model."""

    pool: ClassVar[PoolName] = "model"


class Step(Call):
    """What moves the debate on. A stop cancels it. A pause lets it finish, if it has begun."""


class Read(Step):
    type: Literal["read"] = "read"
    unread: Unread

    def give_up(self, failure: Failed) -> Result:
        if failure.cause == "halted":
            return failure
        problems, reply = (failure.reason,), self.unread.reply
        return WasRead(
            self.id, tuple(Reading(name=a.name, problems=problems, reply=reply) for a in self.unread.attachments)
        )


class Frame(Step):
    type: Literal["frame"] = "frame"


class Speak(Step):
    type: Literal["speak"] = "speak"
    persona: str
    task: TurnKind
    options_seen: int = 0
    last_point: int = 0
    revision: int = 0
    reason: Reason = "format"
    against: str = ""
    scores: tuple[Score, ...] = ()
    replies: tuple[str, ...] = ()  # those that had addressed it when it was called
    leads: bool = False  # others wait for this call to begin, so that they read its cache
    own_model: bool = False  # not the moderator's, so the debate can go on without it

    def give_up(self, failure: Failed) -> Result:
        skipped = failure.cause == "error" or (self.own_model and failure.cause not in ("money", "halted"))
        return Spoke(self.id, Speech(), failure.reason) if skipped else failure


class Gather(Step):
    type: Literal["gather"] = "gather"

    def give_up(self, failure: Failed) -> Result:
        return failure if failure.cause in ("money", "halted") else Gathered(self.id, ())


class Fold(Step):
    """Summarise the turns before the one whose id is `upto`."""

    type: Literal["fold"] = "fold"
    upto: int


class WriteBrief(Step):
    type: Literal["write_brief"] = "write_brief"
    revision: int

    def give_up(self, failure: Failed) -> Result:
        return Summarised(self.id, None) if failure.cause == "money" else failure


class Triage(Call):
    """Learn what a reply means. The debate waits for it, so it has a pool of its own and one try."""

    pool = "triage"
    attempts = 1
    backoffs = 0

    type: Literal["triage"] = "triage"
    reply: Reply

    def give_up(self, failure: Failed) -> Result:
        return Triaged(self.id, STEER)


class Answer(Call):
    """Answer a follow-up. Giving up tells the person why."""

    backoffs = 12

    type: Literal["answer"] = "answer"
    reply: Reply
    persona: str


class Invite(Effect):
    """Find out whether someone may be invited, and when their working day is."""

    backoffs = 10

    type: Literal["invite"] = "invite"
    invitation: int

    def give_up(self, failure: Failed) -> Result:
        return LookedUp(self.id, Reached(left_out="unreachable"))


class FindOutside(Effect):
    """Find out which deciders are not in the channel."""

    type: Literal["find_outside"] = "find_outside"
    version: int

    def give_up(self, failure: Failed) -> Result:
        return Done(self.id)


class TellEarlier(Effect):
    """Tell an earlier debate that this one's decision supersedes its own, or no longer does."""

    type: Literal["tell_earlier"] = "tell_earlier"
    debate: str
    superseded: bool

    def give_up(self, failure: Failed) -> Result:
        return Done(self.id)


class Timer(Effect):
    """Wake the debate at the next time that matters to it."""

    type: Literal["timer"] = "timer"

    def give_up(self, failure: Failed) -> Result:
        return Done(self.id)


AnyEffect = Annotated[
    Enter
    | Admit
    | Read
    | Frame
    | Speak
    | Gather
    | Fold
    | WriteBrief
    | Triage
    | Answer
    | Invite
    | FindOutside
    | TellEarlier
    | Timer,
    Field(discriminator="type"),
]
