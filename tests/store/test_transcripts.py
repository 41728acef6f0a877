"""The transcript is stored beside its debate, and every process sees it as it is."""

import time

import pytest

from roundtable.config.schema import Budget
from roundtable.debate.commands import Actor, Expire, Forget, Hear, Tick, Unhear
from roundtable.debate.transcript import Reply
from roundtable.engine import Engine
from roundtable.store import connect, keys, transcripts
from roundtable.store.embedded import redis_url
from tests.dump import contents
from tests.table import ASKER, Table

KEY = keys.transcript("d")


@pytest.fixture
def engines(tmp_path):
    """Those of two processes, which have both read a finished debate."""
    with redis_url(None, tmp_path) as url:
        one, other = Engine(connect(url), Budget()), Engine(connect(url), Budget())
        stored = Table().run().react("x").run().stored
        one.redis.set(keys.debate("d"), stored.model_dump_json())
        one.apply("d", Tick())
        assert other.debates.get("d").transcript.entries == stored.debate.transcript.entries != ()
        yield one, other


def objection(number, text):
    return Hear(Reply(id=f"{number}.0", at=number, user=f"U{number}", text=f"object: {text}"))


def written(engine, event):
    """What an event adds to the stored transcript, or None if it is written afresh."""
    before = engine.redis.get(KEY)
    engine.redis.expire(KEY, 999)  # lost with the key
    engine.apply("d", event)
    return engine.redis.get(KEY).removeprefix(before) if engine.redis.ttl(KEY) > 0 else None


def test_a_step_writes_only_what_was_added_and_the_record_holds_no_turn(engines):
    one, _ = engines
    assert written(one, Tick()) == b""
    (line,) = written(one, objection(1, "Timbuktu")).splitlines()
    assert b"Timbuktu" in line
    assert b'"type":"turn"' not in one.redis.get(keys.debate("d"))


def test_a_step_does_not_read_a_transcript_that_has_not_changed(engines):
    one, other = engines
    one.redis.set(KEY, "unreadable")
    assert one.apply("d", Tick()).transcript.spoken == other.apply("d", Tick()).transcript.spoken != []


@pytest.mark.parametrize("remembered", [0, 512])
def test_each_process_sees_what_the_other_adds_and_deletes(engines, monkeypatch, remembered):
    monkeypatch.setattr(transcripts, "REMEMBERED", remembered)
    one, other = engines
    one.apply("d", objection(2, "Timbuktu"))
    other.apply("d", objection(3, "Zanzibar"))
    one.apply("d", objection(1, "Arrived late"))
    other.apply("d", Unhear("2.0"))
    for engine in (one, other, Engine(one.redis, Budget())):
        assert [point.reply for point in engine.debates.get("d").transcript.points] == ["1.0", "3.0"]
    assert b"Timbuktu" not in one.redis.get(KEY)


@pytest.mark.parametrize("event", [Forget(Actor(ASKER, 9e9)), Expire(time.time() + 9e9)], ids=["forget", "retention"])
def test_erasing_reaches_it_at_once(engines, event):
    one, other = engines
    one.apply("d", objection(1, "Timbuktu"))
    other.apply("d", event)
    assert not one.redis.exists(KEY)
    assert "timbuktu" not in str(contents(one.redis)).lower()
    assert one.debates.get("d").transcript.entries == ()
