"""A step changes a debate in place. What is stored beside the record is brought up to date by comparing."""

from dataclasses import dataclass
from typing import Self

from redis.client import Pipeline

from roundtable.debate.commands import Expire
from roundtable.debate.effects import Answer
from roundtable.debate.results import WasRead
from roundtable.debate.state import Debate, Status
from roundtable.engine.step import Event
from roundtable.store import keys
from roundtable.store.debates import message_names, used_names
from roundtable.store.entries import Entry, words_of
from roundtable.store.stored import Stored


@dataclass(frozen=True)
class Before:
    status: Status | None  # None for a debate that has yet to be stored
    erased: bool
    pending: set[str]
    messages: set[str]
    words: Entry
    sources: set[str]
    used: set[str]
    reading: bool

    @classmethod
    def of(cls, stored: Stored, *, is_new: bool) -> Self:
        debate = stored.debate
        return cls(
            status=None if is_new else debate.status,
            erased=debate.erased,
            pending=set(stored.pending),
            messages=message_names(stored),
            words=words_of(debate),
            sources=_sources(debate),
            used=used_names(debate),
            reading=_is_reading(debate),
        )


def save_evidence(pipe: Pipeline, debate: Debate, before: Before, event: Event) -> None:
    """Keep the texts of the debate's sources, and note which earlier messages it uses."""
    sources, used, expired = _sources(debate), used_names(debate), isinstance(event, Expire)
    if (debate.erased and not before.erased) or (expired and (before.sources - sources or before.used - used)):
        pipe.sadd(keys.STILL_ON_DISK, debate.id)
    if gone := before.used - used:
        pipe.zrem(keys.USED, *gone)
    if found := used - before.used:
        pipe.zadd(keys.USED, dict.fromkeys(found, 0))
    for source in before.sources - sources:
        pipe.hdel(keys.sources(debate.id), source)
    if debate.erased or (expired and not sources):
        pipe.delete(keys.sources(debate.id), keys.pages(debate.id))
    elif before.reading and not _is_reading(debate):
        pipe.delete(keys.pages(debate.id))
    if isinstance(event, WasRead):
        for source in sources - before.sources:
            pipe.hset(keys.sources(debate.id), source, event.texts[source])


def _sources(debate: Debate) -> set[str]:
    return {reading.source for reading in debate.evidence.readings if reading.source}


def _is_reading(debate: Debate) -> bool:
    return bool(debate.evidence.unread or debate.work.of(Answer))
