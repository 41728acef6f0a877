"""Pending effects as RQ jobs. One sorted set serves as timer, back-off and crash recovery.

An effect stays on the agenda until it ends, scored by when it should next be enqueued: at its own time, or when
its lease lapses. A job that finds its effect leased or gone does nothing, so enqueueing twice is harmless.
"""

import time
from dataclasses import dataclass, field
from threading import Event
from typing import get_args
from uuid import uuid4

from redis import Redis
from redis.client import Pipeline
from rq import Queue

from roundtable.debate.work import Effect, PoolName
from roundtable.store import keys
from roundtable.store.debates import strings

ENTRY_POINT = "workers.jobs.run"  # queued jobs name it, so it must never move
LEASE_SECONDS = 8
JOB_SECONDS = 60  # a job then expires, run or not. By then the agenda has enqueued another if it is still wanted
POOLS: tuple[PoolName, ...] = get_args(PoolName)

CLAIM = """
local agenda, lease, name, token, now, seconds = KEYS[1], KEYS[2], ARGV[1], ARGV[2], ARGV[3], ARGV[4]
local holder = redis.call('GET', lease)
if not redis.call('ZSCORE', agenda, name) then return 0 end
if holder and holder ~= token then
  -- Come back the moment that the holder's lease would lapse.
  redis.call('ZADD', agenda, now + redis.call('PTTL', lease) / 1000 + 0.1, name)
  return 0
end
redis.call('SET', lease, token, 'EX', seconds)
redis.call('ZADD', agenda, now + seconds + 0.1, name)
return 1
"""
RELEASE = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"


@dataclass(eq=False)
class Lease:
    """The right to carry out one effect. `lost` is set once the effect is cancelled or someone else has it."""

    lane: str
    name: str
    token: str = field(default_factory=lambda: uuid4().hex)
    lost: Event = field(default_factory=Event)

    @property
    def debate_id(self) -> str:
        return self.name.partition("/")[0]

    @property
    def effect_id(self) -> str:
        return self.name.partition("/")[2]


class Agenda:
    def __init__(self, redis: Redis) -> None:
        self.redis = redis
        self._queues: dict[str, Queue] = {}

    def add(self, pipe: Pipeline, lane: str, debate_id: str, effect: Effect, now: float) -> None:
        """Enqueue the effect if it is due, and note when to do so (again)."""
        due = effect.at <= now
        pipe.zadd(keys.agenda(lane), {f"{debate_id}/{effect.id}": now + LEASE_SECONDS if due else effect.at})
        if due:
            self.enqueue(pipe, lane, effect.pool, debate_id, effect.id)

    def add_leased(self, pipe: Pipeline, lane: str, debate_id: str, effect: Effect, now: float) -> Lease:
        """Add an effect as though its job had been enqueued, taken and claimed."""
        lease = Lease(lane, f"{debate_id}/{effect.id}")
        pipe.zadd(keys.agenda(lane), {lease.name: now + LEASE_SECONDS + 0.1})
        pipe.set(keys.lease(lease.name), lease.token, ex=LEASE_SECONDS)
        return lease

    def give_back(self, lease: Lease, pool: PoolName) -> None:
        """Enqueue a leased effect for whichever worker is first to have room for it."""
        with self.redis.pipeline() as pipe:
            pipe.multi()
            self.release(lease, pipe)
            self.enqueue(pipe, lease.lane, pool, lease.debate_id, lease.effect_id)
            pipe.execute()

    def enqueue(self, pipe: Pipeline, lane: str, pool: PoolName, debate_id: str, effect_id: str) -> None:
        self.queue(lane, pool).enqueue_call(ENTRY_POINT, (debate_id, effect_id), ttl=JOB_SECONDS, pipeline=pipe)

    def remove(self, redis: Redis, lane: str, debate_id: str, effect_id: str) -> None:
        redis.zrem(keys.agenda(lane), f"{debate_id}/{effect_id}")

    def due(self, lane: str, now: float, most: int = 200) -> list[tuple[str, str]]:
        names = strings(self.redis.zrangebyscore(keys.agenda(lane), 0, now, start=0, num=most))
        return [(name.partition("/")[0], name.partition("/")[2]) for name in names]

    def defer(self, lane: str, debate_id: str, effect_id: str, until: float) -> bool:
        """Put off a due effect. Of several sweepers that try at once, one gets True."""
        name = f"{debate_id}/{effect_id}"
        return bool(self.redis.zadd(keys.agenda(lane), {name: round(until)}, xx=True, gt=True, ch=True))

    def claim(self, lease: Lease) -> bool:
        """Take a lease, or renew one."""
        return self.claim_all([lease])[0]

    def claim_all(self, leases: list[Lease]) -> list[bool]:
        with self.redis.pipeline(transaction=False) as pipe:
            for lease in leases:
                self.claim_in(pipe, lease)
            return [bool(claimed) for claimed in pipe.execute()]

    def claim_in(self, pipe: Pipeline, lease: Lease) -> None:
        arguments = (lease.name, lease.token, str(time.time()), str(LEASE_SECONDS))
        pipe.eval(CLAIM, 2, keys.agenda(lease.lane), keys.lease(lease.name), *arguments)

    def still_wanted(self, lane: str, leases: list[Lease]) -> list[bool]:
        scores = self.redis.zmscore(keys.agenda(lane), [lease.name for lease in leases]) if leases else []
        return [score is not None for score in scores]

    def is_leased(self, debate_id: str, effect_id: str) -> bool:
        """Whether a worker is still at it, even if it has been cancelled."""
        return bool(self.redis.exists(keys.lease(f"{debate_id}/{effect_id}")))

    def release(self, lease: Lease, pipe: Pipeline | None = None) -> None:
        (self.redis if pipe is None else pipe).eval(RELEASE, 1, keys.lease(lease.name), lease.token)

    def release_in(self, transaction: Pipeline, lease: Lease) -> None:
        transaction.execute_command("RELEASE", keys.lease(lease.name), lease.token)  # type: ignore[no-untyped-call]

    def has_workers(self, lane: str) -> bool:
        return bool(self.redis.exists(keys.alive(lane)))

    def close(self, lane: str) -> None:
        """Remove what is left of a terminal's lane."""
        self.redis.delete(keys.agenda(lane), keys.alive(lane))
        for pool in POOLS:
            self.queue(lane, pool).delete()

    def queue(self, lane: str, pool: str) -> Queue:
        name = f"roundtable-{lane}-{pool}"
        if name not in self._queues:  # a new Queue asks Redis for its version
            self._queues[name] = Queue(name, connection=self.redis, serializer="json")
        return self._queues[name]
