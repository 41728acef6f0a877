"""The things a workspace holds."""

from dataclasses import dataclass, field

from roundtable.sandbox.slack.text import Json, labels, pings, words

TEAM, OTHER_TEAM = "T0LOCAL001", "T0OTHER001"
APP, BOT_ID, BOT_USER = "A0ROUND001", "B0ROUND001", "U0BOTUSER1"
YOU, COLLEAGUE, ADMIN, GUEST = "U0YOU00001", "U0COLLEAG1", "U0ADMIN001", "U0GUEST001"
OUTSIDER, OTHER_BOT = "W0OUTSIDE1", "U0OTHERBOT"
MELBOURNE, BERLIN, CHICAGO = "U0MELBOURN", "U0BERLIN01", "U0CHICAGO1"
GENERAL = "C0GENERAL1"


class Refusal(Exception):
    """An `ok: false` answer: Slack's error string, and any further fields."""

    def __init__(self, error: str, **details: object) -> None:
        super().__init__(error)
        self.error, self.details = error, details


@dataclass
class User:
    id: str
    name: str
    team: str = TEAM
    admin: bool = False
    guest: bool = False
    bot_id: str | None = None
    tz: str | None = "UTC"
    deleted: bool = False
    title: str = ""


@dataclass(eq=False)
class File:
    id: str
    name: str
    user: str
    content: bytes = field(repr=False)
    title: str = ""
    canvas: bool = False  # its content is then Markdown


@dataclass(eq=False)
class Message:
    """A live message. Its fields are replaced, never changed in place, so any thread may read them."""

    ts: str
    channel: str
    user: str | None  # None on a post under a persona's name
    text: str = ""
    thread_ts: str | None = None
    username: str | None = None
    icon: str | None = None
    blocks: list[Json] = field(default_factory=list, repr=False)
    attachments: list[Json] = field(default_factory=list, repr=False)
    metadata: Json | None = field(default=None, repr=False)
    files: list[File] = field(default_factory=list, repr=False)
    reactions: dict[str, list[str]] = field(default_factory=dict, repr=False)
    replies: list["Message"] = field(default_factory=list, repr=False)
    only_for: str | None = field(default=None, repr=False)  # the one person who sees an ephemeral message
    broadcast: bool = field(default=False, repr=False)
    link_names: bool = field(default=False, repr=False)
    edited: str | None = field(default=None, repr=False)
    deleted: bool = field(default=False, repr=False)

    @property
    def kind(self) -> str:
        """The metadata's event type without its `roundtable_` prefix."""
        return str((self.metadata or {}).get("event_type", "")).removeprefix("roundtable_")

    @property
    def shown(self) -> str:
        """All the text of the blocks, or else the message's text, as it was sent."""
        return words(self.blocks) if self.blocks else self.text

    @property
    def buttons(self) -> list[str]:
        """The labels of its buttons."""
        return labels(self.blocks)

    @property
    def pings(self) -> list[str]:
        """Whom its present content would notify, sorted."""
        return pings(self.text, self.blocks, link_names=self.link_names)


@dataclass(eq=False)
class Channel:
    id: str
    name: str
    private: bool = False
    im: bool = False
    shared: bool = False
    bot_is_member: bool = False
    members: list[str] | None = None  # the people in it, or None for everyone
    archived: bool = False
    messages: dict[str, Message] = field(default_factory=dict)  # by ts, replies included
    timeline: list[Message] = field(default_factory=list)  # what the channel itself shows, oldest first

    def has(self, user: str) -> bool:
        """Whether a person, or the bot, is in it."""
        return self.bot_is_member if user == BOT_USER else self.members is None or user in self.members

    def add(self, message: Message) -> None:
        """File a new message under its thread, in the channel itself, or both."""
        self.messages[message.ts] = message
        if message.thread_ts:
            root = self.messages[message.thread_ts]
            root.replies = [*root.replies, message]
        if not message.thread_ts or message.broadcast:
            self.timeline.append(message)


@dataclass(eq=False)
class View:
    """A modal or a Home tab that the app made for one person."""

    id: str
    user: str
    definition: Json
    is_open: bool = True
    errors: dict[str, str] = field(default_factory=dict)
    hash: str = ""

    @property
    def blocks(self) -> list[Json]:
        """Its blocks, each with a block id."""
        return list(self.definition["blocks"])

    @property
    def shown(self) -> str:
        """All the text of its blocks."""
        return words(self.blocks)

    @property
    def buttons(self) -> list[str]:
        """The labels of its buttons."""
        return labels(self.blocks)


@dataclass
class Trigger:
    """Leave to open one modal."""

    user: str
    expires: float
    used: bool = False


@dataclass
class Responder:
    """What a `response_url` points at."""

    user: str
    channel: str
    expires: float
    original: Message | None  # the message whose control was used
    uses_left: int = 5
