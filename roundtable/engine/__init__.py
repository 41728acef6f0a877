"""The one loop: load a debate, decide, then save it and enqueue its effects in a single transaction."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Lock
from typing import NamedTuple, cast
from weakref import WeakValueDictionary

from redis import Redis
from redis.client import Pipeline

from roundtable.config.prices import MILLION
from roundtable.config.schema import Budget
from roundtable.config.settings import Settings
from roundtable.debate.commands import Halt, Tick
from roundtable.debate.facts import Fact
from roundtable.debate.state import Debate
from roundtable.engine.changes import Before, save_evidence
from roundtable.engine.deliveries import Deliveries
from roundtable.engine.step import Event, step
from roundtable.engine.webhooks import Attempted
from roundtable.slack.thread import Place, Thread
from roundtable.store import check, connect, keys
from roundtable.store.agenda import Agenda, Lease
from roundtable.store.debates import Debates, NewerRecordError, lane_of
from roundtable.store.decisions import Decisions
from roundtable.store.embedded import redis_url
from roundtable.store.entries import words_of
from roundtable.store.ledger import HALTED, Ledger
from roundtable.store.stored import Stored
from roundtable.store.teams import Teams
from roundtable.store.transaction import Transactions


class Claimed(NamedTuple):
    held: bool
    stored: Stored | None
    again: bool  # the post may have been sent before


class Applied(NamedTuple):
    stored: Stored | None  # to read and not to change; None once it has been erased
    leases: list[Lease]  # on the effects that the caller must now start, or give back


class Engine:
    def __init__(self, redis: Redis, budget: Budget) -> None:
        self.redis = redis
        self.transactions = Transactions(redis)
        self.debates = Debates(redis)
        self.teams = Teams(redis, self.debates)
        self.agenda = Agenda(redis)
        self.ledger = Ledger(redis, budget)
        self.decisions = Decisions(redis)
        self.deliveries = Deliveries(redis)
        self.webhooks: tuple[str, ...] = ()  # those to tell of decisions: the bot and the Slack workers set it
        self._locks = WeakValueDictionary[str, Lock]()

    def open(self, debate: Debate, place: Place | None = None) -> None:
        """Start a debate. Opening the same id again changes nothing."""
        stored = Stored(id=debate.id, debate=debate, thread=place and Thread(place=place))
        self._commit(debate.id, Tick(), new=stored.model_dump_json().encode())

    def apply(self, debate_id: str, event: Event) -> Debate | None:
        """The debate after the event, or None if it has been erased."""
        stored = self._commit(debate_id, event).stored
        return stored.debate if stored else None

    def conclude(self, lease: Lease, result: Event) -> Applied:
        """Apply a job's result, and end its lease in the same transaction."""
        return self._commit(lease.debate_id, result, lease)

    def claim(self, lease: Lease, sending: str = "") -> Claimed:
        """Take or renew a lease, read its debate, and note any post as about to be sent, in one round trip."""
        with self.redis.pipeline(transaction=False) as pipe:
            self.agenda.claim_in(pipe, lease)
            pipe.get(keys.debate(lease.debate_id))
            if sending:
                pipe.sadd(keys.sent(lease.debate_id), sending)
            held, raw, *newly_noted = pipe.execute()
        return Claimed(bool(held), self.debates.shared(raw), again=newly_noted == [0])

    def stop_all(self, user: str = "") -> list[Debate]:
        """Refuse every call from now on, and stop the debates that are under way."""
        self.redis.set(keys.HALTED, 1)
        self.debates.log(keys.SWITCH, {"action": "stop-all", "user": user or "the command line"})
        stopped = []
        for debate_id in {*self.debates.unfinished(), *self.ledger.debates_in_a_call()}:
            with suppress(NewerRecordError):  # the flag alone stops its spending
                stopped.append(self.apply(debate_id, Halt(HALTED, user)))
        return [debate for debate in stopped if debate and debate.status == "stopped"]

    def resume_all(self, user: str = "") -> bool:
        """Allow debates again. Those that were stopped stay so until someone resumes them."""
        self.debates.log(keys.SWITCH, {"action": "resume-all", "user": user or "the command line"})
        return bool(self.redis.delete(keys.HALTED))

    def drop(self, lease: Lease) -> None:
        """Take off the agenda an effect that its debate no longer has, as after an upgrade."""
        self.apply(lease.debate_id, Tick())
        self.agenda.remove(self.redis, lease.lane, lease.debate_id, lease.effect_id)
        self.agenda.release(lease)

    def _commit(self, debate_id: str, event: Event, lease: Lease | None = None, new: bytes | None = None) -> Applied:
        # The lock only spares threads from deciding in vain. What keeps steps apart is the transaction.
        with self._locks.setdefault(debate_id, Lock()):
            while True:
                wanted = (key(debate_id) for key in (keys.debate, keys.billed, keys.unmetered))
                raw, billed, unmetered = cast(list[bytes | None], self.redis.mget(*wanted))
                if (stored := self.debates.opened(raw or new)) is None:
                    return Applied(None, [])
                before, pipe = Before.of(stored, is_new=not raw), self.transactions.begin()
                stored.debate.cost_at_most = bool(unmetered)
                facts = step(stored, event, time.time(), int(billed or 0) / MILLION, self.webhooks)
                self._save(pipe, stored, before, facts)
                save_evidence(pipe, stored.debate, before, event)
                leases = self._schedule(pipe, stored, before, lease)
                if stored.debate.erased and not stored.pending:
                    self.debates.delete(pipe, stored)
                if self.transactions.commit(pipe, debate_id, raw):
                    return Applied(stored, leases)

    def _save(self, pipe: Pipeline, stored: Stored, before: Before, facts: list[Fact]) -> None:
        debate = stored.debate
        self.debates.save(pipe, stored, before.messages)
        self.debates.log(debate.id, *filter(None, (fact.audit() for fact in facts)), pipe=pipe)
        for attempt in (fact for fact in facts if isinstance(fact, Attempted)):
            self.deliveries.note(pipe, debate.id, attempt)
        self.decisions.index(pipe, debate, before.words, words_of(debate))
        if debate.status != before.status:
            self.debates.file(pipe, debate)
            pipe.hincrby(keys.STATUSES, debate.status)
        if not debate.wants_slot:
            self.ledger.release(pipe, debate.id)

    def _schedule(self, pipe: Pipeline, stored: Stored, before: Before, ended: Lease | None) -> list[Lease]:
        """What is due is enqueued or, at the end of a job, leased to that job's worker."""
        lane, pending, now, leases = lane_of(stored.debate), stored.pending, time.time(), []
        for effect_id in before.pending - pending.keys():
            self.agenda.remove(pipe, lane, stored.id, effect_id)
        for effect in (effect for effect in pending.values() if effect.id not in before.pending):
            if ended and effect.at <= now:
                leases.append(self.agenda.add_leased(pipe, lane, stored.id, effect, now))
            else:
                self.agenda.add(pipe, lane, stored.id, effect, now)
        if ended:
            self.agenda.release_in(pipe, ended)
        return leases


@contextmanager
def engine_for(settings: Settings) -> Iterator[tuple[Engine, str]]:
    """An engine on the configured Redis, or on the embedded one, and that server's URL."""
    with redis_url(settings.env.redis_url, settings.env.data) as url:
        check(url)
        with connect(url) as redis:
            yield Engine(redis, settings.config.budget), url
