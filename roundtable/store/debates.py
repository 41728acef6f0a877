"""Reading and writing debates, and finding them again."""

import json
import time
from collections.abc import Iterator
from functools import lru_cache
from typing import cast

from pydantic import ValidationError
from redis import Redis
from redis.client import Pipeline

from roundtable.debate.state import FORMAT_VERSION, Debate
from roundtable.store import keys

AUDIT_OUTLIVES_DAYS = 365


class NewerRecordError(Exception):
    def __init__(self, debate_id: str, version: int) -> None:
        super().__init__(
            f"Debate {debate_id} was stored in format {version} by a newer Roundtable, and this one reads up to "
            f"format {FORMAT_VERSION}. It was left untouched; upgrade to open it."
        )


def parse(raw: bytes) -> Debate:
    try:
        debate = Debate.model_validate_json(raw)
    except ValidationError:
        record = json.loads(raw)
        if record.get("version", 0) > FORMAT_VERSION:
            raise NewerRecordError(record.get("id", "?"), record["version"]) from None
        raise
    if debate.version > FORMAT_VERSION:
        raise NewerRecordError(debate.id, debate.version)
    debate.version = FORMAT_VERSION  # as it will be saved
    return debate


def lane_of(debate: Debate) -> str:
    return keys.SLACK if debate.place else debate.id


def message_names(debate: Debate) -> set[str]:
    """The names under which replies and reactions find this debate."""
    stamps = [debate.card_ts, *(brief.ts for brief in debate.briefs)]
    return {f"{debate.place.channel}/{ts}" for ts in stamps if ts} if debate.place else set()


class Debates:
    def __init__(self, redis: Redis) -> None:
        self.redis = redis
        self._parse = lru_cache(maxsize=16)(parse)

    def get(self, debate_id: str) -> Debate | None:
        """The debate, to read and not to change: jobs that load the same record share one copy."""
        raw = cast(bytes | None, self.redis.get(keys.debate(debate_id)))
        return self._parse(raw) if raw else None

    def readable(self, debate_ids: list[str]) -> Iterator[Debate]:
        """Those of the debates that still exist and that this version can open."""
        for debate_id in debate_ids:
            try:
                if debate := self.get(debate_id):
                    yield debate
            except NewerRecordError:
                continue

    def owner(self, channel: str, ts: str) -> str | None:
        """The debate whose card or brief this message is."""
        found = cast(bytes | None, self.redis.hget(keys.MESSAGES, f"{channel}/{ts}"))
        return found.decode() if found else None

    def unfinished(self) -> list[str]:
        return strings(self.redis.smembers(keys.UNFINISHED))

    def undecided(self, channel: str, most: int) -> list[str]:
        return strings(self.redis.zrevrange(keys.undecided(channel), 0, most - 1))

    def last_active(self, since: float = 0, until: float = float("inf")) -> list[str]:
        """Debates by when they were last active, oldest first."""
        return strings(self.redis.zrangebyscore(keys.DEBATES, since, until))

    def source(self, debate_id: str, source_key: str) -> bytes | None:
        return cast(bytes | None, self.redis.hget(keys.sources(debate_id), source_key))

    def add_source(self, debate_id: str, source_key: str, source: str) -> None:
        def add(pipe: Pipeline) -> None:
            if pipe.exists(keys.debate(debate_id)):  # it may have been erased while the file was being read
                pipe.multi()
                pipe.hset(keys.sources(debate_id), source_key, source)

        self.redis.transaction(add, keys.debate(debate_id))

    def sending(self, debate_id: str, message_id: str) -> None:
        self.redis.sadd(keys.sent(debate_id), message_id)

    def may_have_sent(self, debate_id: str, message_id: str) -> bool:
        return bool(self.redis.sismember(keys.sent(debate_id), message_id))

    def not_sent(self, debate_id: str, message_id: str) -> None:
        self.redis.srem(keys.sent(debate_id), message_id)

    def audit(self, debate_id: str) -> list[dict[str, object]]:
        return [json.loads(line) for line in strings(self.redis.lrange(keys.audit(debate_id), 0, -1))]

    def log(self, debate_id: str, *lines: dict[str, object], pipe: Pipeline | None = None) -> None:
        """Append to the audit trail."""
        entries = [json.dumps({"at": round(time.time(), 3), **line}) for line in lines]
        if entries:
            (self.redis if pipe is None else pipe).rpush(keys.audit(debate_id), *entries)

    def save(self, pipe: Pipeline, debate: Debate, known_names: set[str]) -> None:
        pipe.set(keys.debate(debate.id), debate.model_dump_json())
        pipe.zadd(keys.DEBATES, {debate.id: debate.active_at})
        for name in message_names(debate) - known_names:
            pipe.hset(keys.MESSAGES, name, debate.id)
        self.log(debate.id, *debate.audit, pipe=pipe)

    def file(self, pipe: Pipeline, debate: Debate) -> None:
        """Put the debate in the lists that its status calls for."""
        unfinished = debate.status in ("waiting", "running", "paused")
        (pipe.sadd if unfinished else pipe.srem)(keys.UNFINISHED, debate.id)
        if debate.place and (unfinished or debate.status in ("recommended", "needs_person")):
            pipe.zadd(keys.undecided(debate.place.channel), {debate.id: debate.created_at})
        elif debate.place:
            pipe.zrem(keys.undecided(debate.place.channel), debate.id)

    def erase(self, pipe: Pipeline, debate: Debate) -> None:
        """Remove everything but the audit trail, which holds no text."""
        pipe.delete(*(key(debate.id) for key in (keys.debate, keys.sources, keys.sent, keys.billed)))
        pipe.zrem(keys.DEBATES, debate.id)
        pipe.srem(keys.UNFINISHED, debate.id)
        for name in message_names(debate):
            pipe.hdel(keys.MESSAGES, name)
        if debate.place:
            pipe.zrem(keys.undecided(debate.place.channel), debate.id)
        pipe.expire(keys.audit(debate.id), AUDIT_OUTLIVES_DAYS * 24 * 3600)


def strings(reply: object) -> list[str]:
    return [item.decode() for item in cast(list[bytes], reply)]
