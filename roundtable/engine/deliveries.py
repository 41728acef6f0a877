"""How each webhook is doing, for `doctor` and the metrics."""

from typing import cast

from redis import Redis
from redis.client import Pipeline

from roundtable.debate.days import DAY
from roundtable.engine.webhooks import Attempted
from roundtable.store import keys
from roundtable.store.debates import strings

LOSS_SHOWN_DAYS = 7


class Deliveries:
    def __init__(self, redis: Redis) -> None:
        self.redis = redis

    def note(self, pipe: Pipeline, debate_id: str, attempt: Attempted) -> None:
        pipe.hincrby(keys.DELIVERIES, f"{attempt.webhook} {attempt.outcome}")
        if attempt.outcome == "retrying":
            pipe.hset(keys.retrying(attempt.webhook), debate_id, attempt.reason)
        else:
            pipe.hdel(keys.retrying(attempt.webhook), debate_id)
        if attempt.outcome == "given_up":
            pipe.set(keys.given_up(attempt.webhook), attempt.reason, ex=LOSS_SHOWN_DAYS * DAY)

    def counts(self) -> dict[tuple[str, str], int]:
        """How often each webhook has had each outcome."""
        found = cast(dict[bytes, bytes], self.redis.hgetall(keys.DELIVERIES))
        return {(name.decode().split()[0], name.decode().split()[1]): int(count) for name, count in found.items()}

    def retrying(self, webhook: str) -> list[str]:
        """For each debate whose message is waiting for another try, why."""
        return strings(self.redis.hvals(keys.retrying(webhook)))

    def given_up(self, webhook: str) -> str:
        """Why a message was last given up on, if one was lately."""
        return cast(bytes, self.redis.get(keys.given_up(webhook)) or b"").decode()
