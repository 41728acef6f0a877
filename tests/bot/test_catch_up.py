"""Rereading threads after time away, within Slack's limit on reads."""

import time

import pytest

from bot.catch_up import AT_ONCE, CatchUp
from roundtable.config.schema import Budget
from roundtable.debate.days import DAY
from roundtable.engine import Engine
from roundtable.store import connect, keys
from roundtable.store.embedded import redis_url
from tests.table import Table


@pytest.fixture
def engine(tmp_path):
    with redis_url(None, tmp_path) as url, connect(url) as redis:
        yield Engine(redis, Budget())


def test_rereads_start_with_the_unfinished_and_the_recent_and_then_keep_a_pace_that_bots_share(engine):
    stored, ids = Table().run().stored, [f"d{n}" for n in range(40)]
    for age, name in enumerate(ids):
        stored.id = stored.debate.id = name
        stored.debate.active_at = time.time() - age
        engine.redis.set(keys.debate(name), stored.model_dump_json())
        engine.redis.zadd(keys.DEBATES, {name: stored.debate.active_at})
    engine.redis.sadd(keys.UNFINISHED, ids[-1])

    def reread():
        return [s.id for s in engine.debates.readable(ids) if any(e.type == "reread" for e in s.pending.values())]

    one, other = CatchUp(engine, post_seconds=600), CatchUp(engine, post_seconds=600)
    one.begin(everything=True)
    assert reread() == [*ids[: AT_ONCE - 1], ids[-1]]
    other.begin(everything=True)
    for catch_up in (one, other, one):
        catch_up.go_on()
    assert len(reread()) == AT_ONCE + 1

    for _ in ids:
        engine.redis.delete(keys.pace("rereads"))  # as time would
        one.go_on()
    assert reread() == ids


def test_every_thread_is_reread_however_old_and_however_often_the_connection_is_replaced(engine):
    stored, ids = Table().run().stored, [f"d{n}" for n in range(230)]
    for age, name in enumerate(ids):
        stored.id = stored.debate.id = name
        stored.debate.active_at, stored.debate.closed = time.time() - age * DAY, name == "d3"
        engine.redis.set(keys.debate(name), stored.model_dump_json())
        engine.redis.zadd(keys.DEBATES, {name: stored.debate.active_at})
    catch_up = CatchUp(engine, post_seconds=600)
    catch_up.begin(everything=True)
    for _ in range(len(ids) // AT_ONCE):
        catch_up.begin(everything=False)
    unread = [s.id for s in engine.debates.readable(ids) if all(e.type != "reread" for e in s.pending.values())]
    assert unread == ["d3"]
    assert engine.debates.get(ids[-1]).active_at == stored.debate.active_at  # so retention is not put off
