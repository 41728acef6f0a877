"""Work that the rules ask for. An effect is pending until its result arrives or the rules cancel it."""

from typing import Annotated, Literal

from pydantic import Field

from roundtable.debate.setup import Attachment, Frozen
from roundtable.debate.transcript import Score, Task

MessageKind = Literal[
    "card", "turn", "brief", "stopped", "failed", "room_question", "why", "follow_up", "export", "announcement",
    "reminder", "origin_link", "origin_outcome", "forgotten", "notice", "whisper", "refusal", "confirm_forget",
    "not_a_decider",
]  # fmt: skip


class Message(Frozen):
    """A post waiting its turn. `index` points into the list that its kind draws on; `user` makes it private."""

    id: str
    kind: MessageKind
    index: int = 0
    text: str = ""
    user: str = ""


class Effect(Frozen):
    id: str = ""
    at: float = 0  # not before
    failures: int = 0
    waits: int = 0


class Enter(Effect):
    """Check the channel and the people, and join if need be."""

    type: Literal["enter"] = "enter"


class Read(Effect):
    type: Literal["read"] = "read"
    attachments: tuple[Attachment, ...]
    reply_ts: str = ""


class Admit(Effect):
    """Take a slot, and hold the money that the debate cannot do without."""

    type: Literal["admit"] = "admit"


class Step(Effect):
    """A model call that moves the debate on. Stopping or pausing cancels it."""


class Frame(Step):
    type: Literal["frame"] = "frame"


class Speak(Step):
    type: Literal["speak"] = "speak"
    persona: str
    task: Task
    scores: tuple[Score, ...] = ()
    leads: bool = False  # others wait for this call to begin, so that they read its cache


class Fold(Step):
    """Summarise the turns before `upto` in the transcript."""

    type: Literal["fold"] = "fold"
    upto: int


class WriteBrief(Step):
    type: Literal["write_brief"] = "write_brief"
    heard: int


class Triage(Effect):
    """Learn who wrote a reply and, unless it is known to steer, what they meant."""

    type: Literal["triage"] = "triage"
    ts: str
    user: str
    text: str
    steers: bool = False


class Answer(Effect):
    type: Literal["answer"] = "answer"
    user: str
    text: str
    persona: str


class Post(Effect):
    type: Literal["post"] = "post"
    message: Message


class Refresh(Effect):
    """Edit a version of the brief or, for version 0, the card, to match the state."""

    type: Literal["refresh"] = "refresh"
    version: int


class React(Effect):
    type: Literal["react"] = "react"
    ts: str
    emoji: str


class Reread(Effect):
    """Look in the thread for replies and reactions whose events never came."""

    type: Literal["reread"] = "reread"


class Timer(Effect):
    type: Literal["timer"] = "timer"
    purpose: Literal["people", "watchdog", "review"]


class Erase(Effect):
    type: Literal["erase"] = "erase"


AnyEffect = Annotated[
    Enter | Read | Admit | Frame | Speak | Fold | WriteBrief | Triage | Answer | Post | Refresh | React | Reread
    | Timer | Erase,
    Field(discriminator="type"),
]  # fmt: skip
