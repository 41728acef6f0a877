"""The one pure step: the rules decide on an event, and the Slack thread and the webhooks follow their facts."""

from roundtable.debate import commands, rules
from roundtable.debate.facts import Erased, Fact
from roundtable.debate.results import Result
from roundtable.engine import webhooks
from roundtable.slack import presenter
from roundtable.slack.thread import SlackEvent
from roundtable.store.stored import Stored

Event = rules.Event | SlackEvent


def step(stored: Stored, event: Event, now: float, cost_usd: float, hooks: tuple[str, ...] = ()) -> list[Fact]:
    """Apply an event in place. The effects to start and to cancel are the changes to `stored.pending`."""
    debate, unsent = stored.debate, stored.unsent
    if isinstance(event, Result) and event.effect in unsent.work.pending:
        return [webhooks.conclude(unsent, event, now)]
    told = _decide(stored, event, now, cost_usd)
    expired = isinstance(event, commands.Expire) and debate.active_at < event.before and not debate.erased
    if expired or any(isinstance(fact, Erased) for fact in told):
        told += webhooks.erase(unsent)
    if hooks and stored.thread:
        webhooks.follow(unsent, debate, told, hooks)
    return told


def _decide(stored: Stored, event: Event, now: float, cost_usd: float) -> list[Fact]:
    """A stage that waits until people can read the thread goes on as soon as the presenter has caught up."""
    debate, thread, told = stored.debate, stored.thread, []
    for_rules = presenter.receive(debate, thread, event, now) if thread else event
    while not isinstance(for_rules, SlackEvent):
        facts = rules.decide(debate, for_rules, now, cost_usd)
        told += facts
        if isinstance(for_rules, commands.Expire) and not facts:
            break  # retention goes through old decisions in bulk, and must not set off edits to all their posts
        if thread:
            presenter.follow(debate, thread, facts)
        if not rules.waits_to_be_read(debate) or (thread and not presenter.caught_up(thread)):
            break
        for_rules = commands.Proceed()
    return told
