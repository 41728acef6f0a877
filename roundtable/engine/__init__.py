"""The one loop: load a debate, decide, then save it and enqueue its effects in a single transaction."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import cast

from redis import Redis
from redis.client import Pipeline

from roundtable.config.prices import MILLION
from roundtable.config.schema import Budget
from roundtable.config.settings import Settings
from roundtable.debate.commands import Expire, Halt, Tick
from roundtable.debate.effects import Answer
from roundtable.debate.facts import Erased
from roundtable.debate.results import WasRead
from roundtable.debate.state import Debate
from roundtable.engine.deliveries import Deliveries
from roundtable.engine.step import Event, step
from roundtable.engine.webhooks import Attempted
from roundtable.slack.thread import Place, Thread
from roundtable.store import check, connect, keys
from roundtable.store.agenda import Agenda, Lease
from roundtable.store.debates import Debates, NewerRecordError, lane_of, message_names, used_names
from roundtable.store.decisions import Decisions, words_of
from roundtable.store.embedded import redis_url
from roundtable.store.ledger import HALTED, Ledger
from roundtable.store.stored import Stored
from roundtable.store.teams import Teams


class Engine:
    def __init__(self, redis: Redis, budget: Budget) -> None:
        self.redis = redis
        self.debates = Debates(redis)
        self.teams = Teams(redis, self.debates)
        self.agenda = Agenda(redis)
        self.ledger = Ledger(redis, budget)
        self.decisions = Decisions(redis)
        self.deliveries = Deliveries(redis)
        self.webhooks: tuple[str, ...] = ()  # those to tell of decisions: the bot and the Slack workers set it

    def open(self, debate: Debate, place: Place | None = None) -> None:
        """Start a debate. Opening the same id again changes nothing."""
        stored = Stored(id=debate.id, debate=debate, thread=place and Thread(place=place))
        self._commit(debate.id, Tick(), new=stored.model_dump_json().encode())

    def apply(self, debate_id: str, event: Event, lease: Lease | None = None) -> Debate | None:
        """The debate after the event, or None if it has been erased. A job's lease ends in the same transaction."""
        return self._commit(debate_id, event, lease)

    def claim(self, debate_id: str, lease: Lease) -> tuple[bool, Stored | None]:
        """Whether the lease was taken or renewed, and the debate as it then was, in one round trip."""
        with self.redis.pipeline(transaction=False) as pipe:
            self.agenda.claim_in(pipe, lease)
            pipe.get(keys.debate(debate_id))
            claimed, raw = pipe.execute()
        return bool(claimed), self.debates.shared(raw)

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

    def drop(self, lane: str, debate_id: str, effect_id: str) -> None:
        """Take off the agenda an effect that its debate no longer has, as after an upgrade."""
        self.apply(debate_id, Tick())
        with self.redis.pipeline() as pipe:
            self.agenda.remove(pipe, lane, debate_id, effect_id)
            pipe.execute()

    def _commit(
        self, debate_id: str, event: Event, lease: Lease | None = None, new: bytes | None = None
    ) -> Debate | None:
        def commit(pipe: Pipeline) -> Debate | None:
            wanted = (key(debate_id) for key in (keys.debate, keys.billed, keys.unmetered))
            raw, billed, unmetered = cast(list[bytes | None], pipe.mget(*wanted))
            if (stored := self.debates.opened(raw or new)) is None:
                return None
            debate, lane = stored.debate, lane_of(stored.debate)
            status, pending, names, words = debate.status, set(stored.pending), message_names(stored), words_of(debate)
            sources, used, was_reading = _sources(debate), used_names(debate), _is_reading(debate)
            debate.cost_at_most = bool(unmetered)
            facts = step(stored, event, time.time(), int(billed or 0) / MILLION, self.webhooks)

            pipe.multi()
            self.debates.save(pipe, stored, names)
            self.debates.log(debate_id, *filter(None, (fact.audit() for fact in facts)), pipe=pipe)
            for attempt in (fact for fact in facts if isinstance(fact, Attempted)):
                self.deliveries.note(pipe, debate_id, attempt)
            if any(isinstance(fact, Erased) for fact in facts) or (
                isinstance(event, Expire) and (sources - _sources(debate) or used - used_names(debate))
            ):
                pipe.sadd(keys.STILL_ON_DISK, debate_id)
            if gone := used - used_names(debate):
                pipe.zrem(keys.USED, *gone)
            if found := used_names(debate) - used:
                pipe.zadd(keys.USED, dict.fromkeys(found, 0))
            for source in sources - _sources(debate):
                pipe.hdel(keys.sources(debate_id), source)
            if debate.erased or (isinstance(event, Expire) and not _sources(debate)):
                pipe.delete(keys.sources(debate_id), keys.pages(debate_id))
            elif was_reading and not _is_reading(debate):
                pipe.delete(keys.pages(debate_id))
            if isinstance(event, WasRead):
                for source in _sources(debate) - sources:
                    pipe.hset(keys.sources(debate_id), source, event.texts[source])
            self.decisions.index(pipe, debate, words, words_of(debate))
            if debate.status != status or not raw:
                self.debates.file(pipe, debate)
                pipe.hincrby(keys.STATUSES, debate.status)
            if not debate.wants_slot:
                self.ledger.release(pipe, debate_id)
            for effect_id in pending - stored.pending.keys():
                self.agenda.remove(pipe, lane, debate_id, effect_id)
            for effect in stored.pending.values():
                if effect.id not in pending:
                    self.agenda.add(pipe, lane, debate_id, effect, time.time())
            if lease:
                self.agenda.release(lease, pipe)
            if debate.erased and not stored.pending:
                self.debates.delete(pipe, stored)
            return debate

        result = self.redis.transaction(commit, keys.debate(debate_id), value_from_callable=True)  # type: ignore[arg-type]
        return cast(Debate | None, result)


def _sources(debate: Debate) -> set[str]:
    return {reading.source for reading in debate.evidence.readings if reading.source}


@contextmanager
def engine_for(settings: Settings) -> Iterator[tuple[Engine, str]]:
    """An engine on the configured Redis, or on the embedded one, and that server's URL."""
    with redis_url(settings.env.redis_url, settings.env.data) as url:
        check(url)
        with connect(url) as redis:
            yield Engine(redis, settings.config.budget), url


def _is_reading(debate: Debate) -> bool:
    return bool(debate.evidence.unread or debate.work.of(Answer))
