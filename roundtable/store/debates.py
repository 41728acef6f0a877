"""Reading and writing debates, and finding them again."""

import json
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import cast

from redis import Redis
from redis.client import Pipeline

from roundtable.debate.days import DAY
from roundtable.debate.state import Debate
from roundtable.store import keys
from roundtable.store.migrations import upgraded
from roundtable.store.stored import FORMAT, Stored
from roundtable.store.transcripts import Transcripts

AUDIT_OUTLIVES_DAYS = 365


class NewerRecordError(Exception):
    def __init__(self, debate_id: str, version: int) -> None:
        super().__init__(
            f"Debate {debate_id} was stored in format {version} by a newer Roundtable, and this one reads up to "
            f"format {FORMAT}. It was left untouched; upgrade to open it."
        )


def parse(raw: bytes) -> Stored:
    """A record of any format. Those of formats 1 and 2 hold their transcripts, until they are next saved."""
    if raw.startswith(b'{"version":%d,' % FORMAT):
        return Stored.model_validate_json(raw)
    record = json.loads(raw)
    if record["version"] > FORMAT:
        raise NewerRecordError(record.get("id", "?"), record["version"])
    return Stored.model_validate(upgraded(record))


def lane_of(debate: Debate) -> str:
    return keys.SLACK if debate.channel else debate.id


def message_names(stored: Stored) -> set[str]:
    """The names under which replies and reactions find this debate."""
    thread = stored.thread
    stamps = [thread.card_ts, *(post.ts for post in thread.posts("brief"))] if thread else []
    return {f"{stored.debate.channel}/{ts}" for ts in stamps if ts}


def used_names(debate: Debate) -> set[str]:
    """The names under which the deletion of an earlier message finds a debate that uses it."""
    return {f"{debate.channel}/{each.ts}/{debate.id}" for each in debate.evidence.history.used}


class Debates:
    def __init__(self, redis: Redis) -> None:
        self.redis = redis
        self._transcripts = Transcripts()
        self.shared = lru_cache(maxsize=16)(self.opened)  # to read and not to change: jobs share one copy of a record

    def opened(self, raw: bytes | None) -> Stored | None:
        """A record, with its transcript. That is read from Redis only if this process does not have it."""
        stored = parse(raw) if raw else None
        if stored and not self._transcripts.recall(stored):
            both = self.redis.mget(keys.debate(stored.id), keys.transcript(stored.id))  # it may have moved on since
            raw, lines = cast(list[bytes | None], both)
            if stored := parse(raw) if raw else None:
                self._transcripts.read(stored, lines or b"")
        return stored

    def load(self, debate_id: str) -> Stored | None:
        """To read and not to change."""
        return self.shared(cast(bytes | None, self.redis.get(keys.debate(debate_id))))

    def get(self, debate_id: str) -> Debate | None:
        stored = self.load(debate_id)
        return stored.debate if stored else None

    def readable(self, debate_ids: list[str]) -> Iterator[Stored]:
        """Those of the debates that still exist and that this version can open."""
        for debate_id in debate_ids:
            with suppress(NewerRecordError):
                if stored := self.load(debate_id):
                    yield stored

    def was_erased(self, channel: str, ts: str) -> bool:
        return bool(self.redis.exists(keys.erased(channel, ts)))

    def owner(self, channel: str, ts: str) -> str | None:
        """The debate whose card or brief this message is."""
        found = cast(bytes | None, self.redis.hget(keys.MESSAGES, f"{channel}/{ts}"))
        return found.decode() if found else None

    def using(self, channel: str, ts: str) -> list[str]:
        """The debates that found this message in their channel's history."""
        start = f"{channel}/{ts}/"
        return [
            name.removeprefix(start) for name in strings(self.redis.zrangebylex(keys.USED, f"[{start}", f"({start}~"))
        ]

    def note_deleted(self, channel: str, ts: str) -> None:
        self.redis.set(keys.deleted(channel, ts), 1, ex=3600)

    def deleted(self, channel: str, messages: Collection[str]) -> tuple[str, ...]:
        """Those of the messages that were deleted lately."""
        marks = self.redis.mget([keys.deleted(channel, ts) for ts in messages]) if messages else []
        return tuple(ts for ts, mark in zip(messages, marks, strict=True) if mark)

    def unfinished(self) -> list[str]:
        return strings(self.redis.smembers(keys.UNFINISHED))

    def last_active(self, since: float = 0) -> list[str]:
        """Debates by when they were last active, oldest first."""
        return strings(self.redis.zrangebyscore(keys.DEBATES, since, "+inf"))

    def source(self, debate_id: str, source_key: str) -> bytes | None:
        return cast(bytes | None, self.redis.hget(keys.sources(debate_id), source_key))

    def not_sent(self, debate_id: str, message_id: str) -> None:
        self.redis.srem(keys.sent(debate_id), message_id)

    def note_export(self, debate_ids: list[str], file: str) -> bool:
        """Note a file that holds these debates, for `forget` to delete. False if one is erased already."""
        for debate_id in debate_ids:
            self.redis.sadd(keys.exports(debate_id), file)
        kept = {stored.id for stored in self.readable(debate_ids) if not stored.debate.erased}
        return kept == set(debate_ids)

    def exports(self, debate_id: str) -> list[str]:
        return strings(self.redis.smembers(keys.exports(debate_id)))

    def audit(self, debate_id: str) -> list[dict[str, object]]:
        return [json.loads(line) for line in strings(self.redis.lrange(keys.audit(debate_id), 0, -1))]

    def audited(self) -> list[str]:
        """Every id that has an audit trail: erased debates, the stored ones oldest first, setup, the kill switch."""
        known = [*self.last_active(), keys.SETUP, keys.SWITCH]
        found = strings(list(self.redis.scan_iter(keys.audit("*"), count=1000)))
        return [*sorted({key.removeprefix(keys.audit("")) for key in found} - set(known)), *known]

    def log(self, debate_id: str, *lines: dict[str, object], pipe: Pipeline | None = None) -> None:
        """Append to the audit trail."""
        entries = [json.dumps({"at": round(time.time(), 3), **line}) for line in lines]
        if entries:
            (self.redis if pipe is None else pipe).rpush(keys.audit(debate_id), *entries)

    def save(self, pipe: Pipeline, stored: Stored, known_names: set[str]) -> None:
        self._transcripts.save(pipe, stored)
        pipe.set(keys.debate(stored.id), stored.model_dump_json(exclude={"debate": {"transcript"}}))
        pipe.zadd(keys.DEBATES, {stored.id: stored.debate.active_at})
        names = message_names(stored)
        for name in names - known_names:
            pipe.hset(keys.MESSAGES, name, stored.id)
        for name in known_names - names:
            pipe.hdel(keys.MESSAGES, name)

    def file(self, pipe: Pipeline, debate: Debate) -> None:
        """Put the debate in the lists that its status calls for."""
        unfinished = debate.status in ("waiting", "running", "paused")
        (pipe.sadd if unfinished else pipe.srem)(keys.UNFINISHED, debate.id)

    def delete(self, pipe: Pipeline, stored: Stored) -> None:
        """Remove what is left of an erased debate, but for its audit trail and a sign at its thread."""
        own = (keys.debate, keys.transcript, keys.sources, keys.sent, keys.billed, keys.unmetered, keys.exports)
        pipe.delete(*(key(stored.id) for key in own))
        pipe.zrem(keys.DEBATES, stored.id)
        self.file(pipe, stored.debate)
        for name in message_names(stored):
            pipe.hdel(keys.MESSAGES, name)
        if stored.thread and stored.thread.card_ts:
            pipe.set(keys.erased(stored.debate.channel, stored.thread.card_ts), 1, ex=AUDIT_OUTLIVES_DAYS * DAY)
        self.log(stored.id, {"action": "erased"}, pipe=pipe)
        pipe.expire(keys.audit(stored.id), AUDIT_OUTLIVES_DAYS * DAY)
        pipe.expire(keys.spend(f"debate:{stored.id}"), 3600)  # a call may have yet to settle


def strings(reply: object) -> list[str]:
    return [item.decode() for item in cast(list[bytes], reply)]
