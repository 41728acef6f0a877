"""What is stored for a debate, and the one pure step that moves it on."""

from pydantic import BaseModel

from roundtable.debate import commands, machine
from roundtable.debate.effects import AnyEffect
from roundtable.debate.facts import Fact
from roundtable.debate.results import Result
from roundtable.debate.state import Debate
from roundtable.slack import presenter
from roundtable.slack.thread import SlackEffect, SlackEvent, Thread
from roundtable.store.webhooks import Deliver, Unsent

FORMAT = 2

Event = machine.Event | SlackEvent
Pending = AnyEffect | SlackEffect | Deliver


class Stored(BaseModel):
    version: int = FORMAT  # every release looks for the format, and the id, under these names
    id: str
    debate: Debate
    thread: Thread | None = None  # None in a terminal
    unsent: Unsent = Unsent()  # to webhooks

    @property
    def pending(self) -> dict[str, Pending]:
        in_slack = self.thread.work.pending if self.thread else {}
        return {**self.debate.work.pending, **in_slack, **self.unsent.work.pending}

    def step(self, event: Event, now: float, cost_usd: float, webhooks: tuple[str, ...] = ()) -> list[Fact]:
        """Apply an event in place. The effects to start and to cancel are the changes to `pending`."""
        if isinstance(event, Result) and event.effect in self.unsent.work.pending:
            return [self.unsent.conclude(event, now)]
        told = self._decide(event, now, cost_usd)
        if self.debate.erased or (isinstance(event, commands.Expire) and self.debate.active_at < event.before):
            return [*told, *self.unsent.erase()]
        if webhooks and self.thread:
            self.unsent.follow(self.debate, told, webhooks)
        return told

    def _decide(self, event: Event, now: float, cost_usd: float) -> list[Fact]:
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
