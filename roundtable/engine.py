"""The one loop: load a debate, decide, then save it and enqueue its effects in a single transaction."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import cast

from redis import Redis
from redis.client import Pipeline

from roundtable.config.schema import Budget
from roundtable.config.settings import Settings
from roundtable.debate.decide import decide
from roundtable.debate.events import Event, Halted, Nudged
from roundtable.debate.state import Debate
from roundtable.llm.prices import MILLION
from roundtable.store import check, connect, keys
from roundtable.store.agenda import Agenda
from roundtable.store.debates import Debates, NewerRecordError, lane_of, message_names, parse
from roundtable.store.decisions import Decisions, words_of
from roundtable.store.embedded import redis_url
from roundtable.store.ledger import HALTED, Ledger


class Engine:
    def __init__(self, redis: Redis, budget: Budget) -> None:
        self.redis = redis
        self.debates = Debates(redis)
        self.agenda = Agenda(redis)
        self.ledger = Ledger(redis, budget)
        self.decisions = Decisions(redis)

    def open(self, debate: Debate) -> None:
        """Start a debate. Opening the same id again changes nothing."""
        self._commit(debate.id, Nudged(), new=debate.model_dump_json().encode())

    def apply(self, debate_id: str, event: Event) -> Debate | None:
        """The debate after the event, or None if it has been erased."""
        return self._commit(debate_id, event)

    def stop_all(self, user: str = "") -> list[Debate]:
        """Refuse every call from now on, and stop the debates that are under way."""
        self.redis.set(keys.HALTED, 1)
        self.debates.log(keys.SWITCH, {"action": "stop-all", "user": user or "the command line"})
        stopped = []
        for debate_id in {*self.debates.unfinished(), *self.ledger.debates_in_a_call()}:
            with suppress(NewerRecordError):  # the flag alone stops its spending
                stopped.append(self.apply(debate_id, Halted(HALTED, user)))
        return [debate for debate in stopped if debate and debate.status == "stopped"]

    def resume_all(self, user: str = "") -> bool:
        """Allow debates again. Those that were stopped stay so until someone resumes them."""
        self.debates.log(keys.SWITCH, {"action": "resume-all", "user": user or "the command line"})
        return bool(self.redis.delete(keys.HALTED))

    def erase(self, debate_id: str) -> None:
        def erase(pipe: Pipeline) -> None:
            if debate := self.debates.get(debate_id):
                pipe.multi()
                self.debates.log(debate_id, {"action": "erased"}, pipe=pipe)
                self.debates.erase(pipe, debate)
                self.decisions.index(pipe, debate, words_of(debate), frozenset())
                self.ledger.release(pipe, debate_id)
                pipe.expire(keys.spend(f"debate:{debate_id}"), 3600)  # a call may have yet to settle
                for effect_id in debate.pending:
                    self.agenda.remove(pipe, lane_of(debate), debate_id, effect_id)

        self.redis.transaction(erase, keys.debate(debate_id))

    def _commit(self, debate_id: str, event: Event, new: bytes | None = None) -> Debate | None:
        def commit(pipe: Pipeline) -> Debate | None:
            raw, billed = cast(list[bytes | None], pipe.mget(keys.debate(debate_id), keys.billed(debate_id)))
            if (record := raw or new) is None:
                return None
            debate = parse(record)
            status, pending, names, words = debate.status, set(debate.pending), message_names(debate), words_of(debate)
            sources = {reading.source for reading in debate.readings}
            decide(debate, event, time.time(), int(billed or 0) / MILLION)

            pipe.multi()
            self.debates.save(pipe, debate, names)
            for source in sources - {reading.source for reading in debate.readings}:
                pipe.hdel(keys.sources(debate_id), source)
            self.decisions.index(pipe, debate, words, words_of(debate))
            if debate.status != status or not raw:
                self.debates.file(pipe, debate)
                pipe.hincrby(keys.STATUSES, debate.status)
            if not debate.live:
                self.ledger.release(pipe, debate_id)
            for effect_id in pending - debate.pending.keys():
                self.agenda.remove(pipe, lane_of(debate), debate_id, effect_id)
            for effect in debate.pending.values():
                if effect.id not in pending:
                    self.agenda.add(pipe, lane_of(debate), debate_id, effect, debate.now)
            return debate

        result = self.redis.transaction(commit, keys.debate(debate_id), value_from_callable=True)  # type: ignore[arg-type]
        return cast(Debate | None, result)


@contextmanager
def engine_for(settings: Settings) -> Iterator[tuple[Engine, str]]:
    """An engine on the configured Redis, or on the embedded one, and that server's URL."""
    with redis_url(settings.env.redis_url, settings.env.data) as url:
        check(url)
        with connect(url) as redis:
            yield Engine(redis, settings.config.budget), url
