"""What is stored for a debate, and the one pure step that moves it on."""

from pydantic import BaseModel

from roundtable.debate import commands, machine
from roundtable.debate.effects import AnyEffect
from roundtable.debate.facts import Fact
from roundtable.debate.state import Debate
from roundtable.slack import presenter
from roundtable.slack.thread import SlackEffect, SlackEvent, Thread

FORMAT = 2

Event = machine.Event | SlackEvent


class Stored(BaseModel):
    version: int = FORMAT  # every release looks for the format, and the id, under these names
    id: str
    debate: Debate
    thread: Thread | None = None  # None in a terminal

    @property
    def pending(self) -> dict[str, AnyEffect | SlackEffect]:
        return {**self.debate.work.pending, **(self.thread.work.pending if self.thread else {})}

    def step(self, event: Event, now: float, cost_usd: float) -> list[Fact]:
        """The rules decide, and the presenter follows. Stages that wait to be read go on once it has caught up."""
        debate, thread, told = self.debate, self.thread, []
        heard = presenter.receive(debate, thread, event, now) if thread else event
        while not isinstance(heard, SlackEvent):
            facts = machine.decide(debate, heard, now, cost_usd)
            told += facts
            if isinstance(heard, commands.Expire) and not facts:
                break  # retention goes through old decisions in bulk, and must not set off edits to all their posts
            if thread:
                presenter.follow(debate, thread, facts)
            if not machine.waits_to_be_read(debate) or (thread and not presenter.caught_up(thread)):
                break
            heard = commands.Proceed()
        return told
