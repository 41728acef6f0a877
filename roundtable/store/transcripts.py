"""A transcript is stored beside its debate, so that a step costs the same however much has been said.

A turn is appended to it. A process remembers the transcripts that it last read or wrote, each under the id that the
debate's record gives it. Every change takes a new id, so what is remembered is never out of date.
"""

from threading import Lock
from uuid import uuid4

from redis.client import Pipeline

from roundtable.debate.transcript import Transcript
from roundtable.store import keys
from roundtable.store.stored import Stored

REMEMBERED = 512


class Transcripts:
    def __init__(self) -> None:
        self._by_id: dict[str, Transcript] = {}
        self._lock = Lock()

    def recall(self, stored: Stored) -> bool:
        """Give a record its transcript from memory. False if that has to be read."""
        if known := self._by_id.get(stored.transcript_id):
            stored.debate.transcript = known
        return bool(known) or not stored.transcript_id

    def read(self, stored: Stored, lines: bytes) -> None:
        stored.debate.transcript = Transcript.model_validate_json(b"[%b]" % b",".join(lines.splitlines()))
        self._remember(stored)

    def save(self, pipe: Pipeline, stored: Stored) -> None:
        """Write what has changed, and give the record the new id."""
        key, entries = keys.transcript(stored.id), stored.debate.transcript.entries
        known = self._by_id.get(stored.transcript_id)
        if known is stored.debate.transcript or not (entries or stored.transcript_id):
            return
        kept = len(known.entries) if known and entries[: len(known.entries)] == known.entries else 0
        if not kept:
            pipe.delete(key)
        if added := entries[kept:]:
            pipe.append(key, "".join(f"{entry.model_dump_json()}\n" for entry in added))
        stored.transcript_id = uuid4().hex if entries else ""
        self._remember(stored)

    def _remember(self, stored: Stored) -> None:
        with self._lock:
            if stored.transcript_id:
                self._by_id[stored.transcript_id] = stored.debate.transcript
            if len(self._by_id) > REMEMBERED:
                del self._by_id[next(iter(self._by_id))]
