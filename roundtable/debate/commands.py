"""What people, and the machinery around the rules, ask of a debate. Giving one twice is the same as giving it once."""

from dataclasses import dataclass
from typing import Literal

from roundtable.debate.history import Excerpt, Reach
from roundtable.debate.people import Task
from roundtable.debate.transcript import Reply

BUTTON = "button"  # the gesture of every mark that is not a reaction


@dataclass(frozen=True)
class Actor:
    """Who acts, and when. A guest, or someone from another organisation, is no `member`."""

    user: str
    at: float
    member: bool = True
    admin: bool = False
    in_private: bool = False  # they act from their direct messages, and may be unable to see the thread


@dataclass(frozen=True)
class Hear:
    """A person wrote in the thread, or changed what they wrote."""

    reply: Reply


@dataclass(frozen=True)
class Unhear:
    """A reply was deleted."""

    reply: str


@dataclass(frozen=True)
class Steer:
    by: Actor
    control: Literal["stop", "pause", "resume", "wrap_up"]


@dataclass(frozen=True)
class GoOn:
    """Stop waiting for the team."""

    by: Actor


@dataclass(frozen=True)
class WaitLonger:
    by: Actor


@dataclass(frozen=True)
class AskPeople:
    by: Actor
    users: tuple[str, ...]
    question: str


@dataclass(frozen=True)
class Decline:
    """Someone who was invited has nothing to add."""

    by: Actor


@dataclass(frozen=True)
class Retract:
    """Take back one's objections."""

    by: Actor


@dataclass(frozen=True)
class Reconsider:
    by: Actor


@dataclass(frozen=True)
class Export:
    by: Actor


@dataclass(frozen=True)
class Forget:
    by: Actor


@dataclass(frozen=True)
class OnBrief:
    """A command about one version of the brief."""

    by: Actor
    version: int


@dataclass(frozen=True)
class Approve(OnBrief):
    gesture: str = BUTTON


@dataclass(frozen=True)
class Reject(OnBrief):
    gesture: str = BUTTON


@dataclass(frozen=True)
class Choose(OnBrief):
    option: str
    gesture: str = BUTTON


@dataclass(frozen=True)
class Decide(OnBrief):
    """Decide in one's own words. This ends any run of the panel, and version 0 is a debate with no brief yet."""

    words: str


@dataclass(frozen=True)
class Agree(OnBrief):
    """Agree to another decider's words, named by their digest."""

    digest: str


@dataclass(frozen=True)
class Withdraw(OnBrief):
    gesture: str = BUTTON


@dataclass(frozen=True)
class Reword(OnBrief):
    """Change the words in which the decision is announced, before or after approving it."""

    words: str


@dataclass(frozen=True)
class Dismiss(OnBrief):
    """Say that the question no longer matters, or that it does after all."""

    dismissed: bool = True


@dataclass(frozen=True)
class ShareBrief(OnBrief):
    """Send it to a person. It carries the names, since a mention would ping them."""

    user: str
    name: str
    by_name: str


@dataclass(frozen=True)
class Unshare(OnBrief):
    user: str


@dataclass(frozen=True)
class OnDecision(OnBrief):
    """A command about the decision that stands."""


@dataclass(frozen=True)
class SetReview(OnDecision):
    day: str
    zone: str = "UTC"


@dataclass(frozen=True)
class Review(OnDecision):
    turned_out: str


@dataclass(frozen=True)
class Plan(OnDecision):
    tasks: tuple[Task, ...]


@dataclass(frozen=True)
class Report(OnDecision):
    task: int
    state: Literal["open", "done", "declined"]


@dataclass(frozen=True)
class Replace(OnDecision):
    """Say whether this decision supersedes the earlier one that it goes against."""

    replaces: bool


@dataclass(frozen=True)
class Supersede:
    """A later debate's decision replaces this one's, or no longer does."""

    debate: str
    superseded: bool


@dataclass(frozen=True)
class Withhold:
    """These of the company's documents and MCP servers are not for the people who can now read the thread."""

    names: tuple[str, ...]


@dataclass(frozen=True)
class Found:
    """The channel was searched."""

    excerpts: tuple[Excerpt, ...]
    reach: Reach


@dataclass(frozen=True)
class TakeOut:
    """These of the channel's earlier messages are not to be used. With no `user`, they were deleted in Slack."""

    messages: tuple[str, ...]
    user: str = ""


@dataclass(frozen=True)
class Tick:
    """Do whatever is due. This starts a new debate."""


@dataclass(frozen=True)
class Halt:
    """Stop from outside the thread: by stop-all, or by Ctrl-C in a terminal."""

    reason: str
    user: str = ""


@dataclass(frozen=True)
class Fail:
    """People cannot be shown the debate."""

    reason: str


@dataclass(frozen=True)
class Undelivered:
    """A brief that was shared could not be given to its reader."""

    version: int
    share: int


@dataclass(frozen=True)
class Close:
    """The debate's thread is gone, so it can never run again."""

    reason: str


@dataclass(frozen=True)
class Proceed:
    """People can now read everything that has been said."""


@dataclass(frozen=True)
class Release:
    """The leading call has begun to answer, so the calls that wait for its cache may start."""

    effect: str


@dataclass(frozen=True)
class Delivered:
    """An invitation has reached the person."""

    invitation: int


@dataclass(frozen=True)
class Expire:
    """Retention has run out for whatever was last active before this time."""

    before: float


ByPerson = Hear | Steer | GoOn | WaitLonger | AskPeople | Decline | Retract | Reconsider | Export | Forget | OnBrief
ByCode = Unhear | Supersede | Withhold | Found | Tick | Halt | Fail | Close | Proceed | Release | Delivered | Expire
Command = ByPerson | ByCode | TakeOut | Undelivered
