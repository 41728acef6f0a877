"""A step's writes happen together, and only if nobody else has changed its debate."""

import pytest

from roundtable.config.schema import Budget
from roundtable.debate.commands import Tick
from roundtable.engine import Engine
from roundtable.store import connect, keys
from roundtable.store.agenda import Lease
from roundtable.store.embedded import redis_url
from tests.table import Table


@pytest.fixture
def engine(tmp_path):
    with redis_url(None, tmp_path) as url, connect(url) as redis:
        yield Engine(redis, Budget())


@pytest.mark.parametrize(
    ("as_read", "now", "commits"),
    [(None, None, True), (b"a", b"a", True), (None, b"a", False), (b"a", b"b", False), (b"a", None, False)],
)
def test_nothing_is_written_over_a_record_that_was_made_changed_or_erased_meanwhile(engine, as_read, now, commits):
    if now:
        engine.redis.set(keys.debate("d"), now)
    pipe = engine.transactions.begin()
    pipe.set(keys.debate("d"), b"\xff new")
    pipe.rpush("beside", 1, 2.5)
    assert engine.transactions.commit(pipe, "d", as_read) == commits
    written = engine.redis.get(keys.debate("d")), engine.redis.lrange("beside", 0, -1)
    assert written == ((b"\xff new", [b"1", b"2.5"]) if commits else (now, []))


@pytest.mark.parametrize("still_ours", [True, False])
def test_a_job_that_ends_gives_up_its_own_lease_and_nobody_elses(engine, still_ours):
    debate = Table().debate
    engine.open(debate)
    lease = Lease(keys.SLACK, f"{debate.id}/e1")
    engine.redis.set(keys.lease(lease.name), lease.token if still_ours else "another worker's")
    engine.conclude(lease, Tick())
    assert engine.agenda.is_leased(debate.id, "e1") != still_ours
