"""What Slack has been shown of a debate, what it has yet to be shown, and the work that does so."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from roundtable.debate.results import Result
from roundtable.debate.setup import Frozen
from roundtable.debate.work import Effect, Work

FORM = "form:"  # begins the id of a reply that is no message

Kind = Literal[
    "card", "whole_question", "turn", "brief", "stopped", "failed", "why", "follow_up", "export", "origin_link",
    "origin_outcome", "question", "unreadable", "unconvened", "invitation", "nudge", "left_out", "point",
    "announcement", "reminder", "deadline", "checklist", "assigned", "due", "overdue", "declined", "erased", "notice",
    "whisper", "refusal", "confirm_forget", "give_a_reason", "expiring", "offer_setup", "owners", "copy", "shared",
    "outside",
]  # fmt: skip
# Once posted, these are edited whenever their view changes. The others say only what cannot change.
KEPT_TRUE: tuple[Kind, ...] = (
    "card", "brief", "stopped", "failed", "origin_outcome", "question", "unreadable", "unconvened", "invitation",
    "left_out", "point", "announcement", "reminder", "deadline", "checklist", "assigned", "due", "overdue", "declined",
    "expiring", "owners", "copy", "shared", "outside",
)  # fmt: skip
IN_ORIGIN = ("origin_link", "origin_outcome")  # posted in the thread that was debated


class Place(Frozen):
    """Where in Slack a debate was asked for."""

    channel: str
    site: str = "https://slack.com/"  # the workspace's address
    response_url: str = ""  # reaches the asker even where the bot cannot post; dropped once the card is up
    mention_ts: str = ""  # the message that asked, if one did
    origin_ts: str = ""  # the thread being debated, if any


class Post(BaseModel):
    """A message. `ref` is the id of what it shows, such as a turn or a version of the brief."""

    id: str
    kind: Kind
    ref: int = 0
    item: int = 0  # within that, such as a next step
    text: str = ""  # for a post about a decision, that decision's text
    words: str = ""  # the wording that it announced
    owner: str = ""  # of the step, when it was sent
    due: str = ""  # likewise, if that is what it is about
    edition: int = 0  # likewise
    user: str = ""  # the one person in the channel who sees it
    to: str = ""  # the person whose direct messages it goes to
    channel: str = ""  # those direct messages, once it is there
    ts: str = ""
    shown: str = ""  # a digest of what Slack has


class Send(Effect):
    type: Literal["send"] = "send"
    post: Post


class Edit(Effect):
    """Make a post match its view, as that is when the edit is sent."""

    type: Literal["edit"] = "edit"
    post: str


class React(Effect):
    type: Literal["react"] = "react"
    ts: str  # or, in direct messages, "channel/ts"
    emoji: str


class Reread(Effect):
    """Look in the thread for replies and reactions whose events never came."""

    type: Literal["reread"] = "reread"


class Retire(Effect):
    """Delete the posts of a debate that a person has forgotten. After retention they lose only their controls."""

    type: Literal["retire"] = "retire"
    by: str = ""
    elsewhere: tuple[tuple[str, str], ...] = ()  # the channel and ts of each other thread that has a post of its
    people: tuple[str, ...] = ()  # those to whom a direct message was on its way, so that it has no known place
    after: tuple[str, ...] = ()  # the effects that may still be on the wire, and would bring something back


SlackEffect = Annotated[Send | Edit | React | Reread | Retire, Field(discriminator="type")]


@dataclass(frozen=True)
class Sent(Result):
    """The end of a `Send` or an `Edit`."""

    ts: str
    shown: str
    channel: str = ""


@dataclass(frozen=True)
class Deleted:
    ts: str


@dataclass(frozen=True)
class CardOverwritten:
    """The bot edited the card by itself, perhaps at the same moment as a worker."""


@dataclass(frozen=True)
class Reconnected:
    """The bot was away from Slack, and may have missed events."""


SlackEvent = Deleted | CardOverwritten | Reconnected


class Thread(BaseModel):
    place: Place
    card_ts: str = ""
    outbox: list[Post] = []
    posted: list[Post] = []  # those that are kept true
    told: set[tuple[Kind, int, str]] = set()  # what is said only once, even if someone has deleted it
    work: Work[SlackEffect] = Work[SlackEffect](prefix="s")

    def queue(self, kind: Kind, ref: int = 0, **fields: str | int) -> None:
        self.outbox.append(Post.model_validate({"id": self.work.next_id(), "kind": kind, "ref": ref, **fields}))

    def posts(self, *kinds: Kind) -> list[Post]:
        """Posted or not, in order."""
        return [post for post in (*self.posted, *self.outbox) if post.kind in kinds]

    def ts_of(self, kind: Kind, ref: int = 0) -> str:
        return next((post.ts for post in self.posted if (post.kind, post.ref) == (kind, ref)), "")

    def root_of(self, post: Post) -> str:
        return self.place.origin_ts if post.kind in IN_ORIGIN else self.card_ts

    def link(self, ts: str, thread_ts: str = "") -> str:
        return permalink(self.place.site, self.place.channel, ts) + f"?thread_ts={thread_ts}" * bool(thread_ts)


def permalink(site: str, channel: str, ts: str) -> str:
    return f"{site}archives/{channel}/p{ts.replace('.', '')}"
