"""The shape of what is stored for one debate: its state, its Slack thread and its unsent webhook messages."""

from typing import Literal

from pydantic import BaseModel

from roundtable.debate.effects import AnyEffect
from roundtable.debate.setup import Frozen
from roundtable.debate.state import Debate
from roundtable.debate.work import Effect, Work
from roundtable.slack.thread import SlackEffect, Thread

FORMAT = 3


class Message(Frozen):
    id: str
    type: str
    body: str
    owed_to: tuple[str, ...]


class Deliver(Effect):
    """Send a webhook the oldest message that is owed to it."""

    pool = "model"  # a slow receiver must not hold up Slack's posts

    type: Literal["deliver"] = "deliver"
    webhook: str


class Unsent(BaseModel):
    messages: list[Message] = []
    work: Work[Deliver] = Work[Deliver](prefix="w")

    def next_for(self, webhook: str) -> Message:
        return next(message for message in self.messages if webhook in message.owed_to)


Pending = AnyEffect | SlackEffect | Deliver


class Stored(BaseModel):
    version: int = FORMAT  # every release looks for the format, and the id, under these names
    id: str
    debate: Debate
    transcript_id: str = ""  # names the transcript that is stored beside this, and is new after each change to it
    thread: Thread | None = None  # None in a terminal
    unsent: Unsent = Unsent()

    @property
    def pending(self) -> dict[str, Pending]:
        in_slack = self.thread.work.pending if self.thread else {}
        return {**self.debate.work.pending, **in_slack, **self.unsent.work.pending}
