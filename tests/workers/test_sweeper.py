"""A lapsed lease means a dead worker, unless Redis was away."""

from types import SimpleNamespace

import pytest

from roundtable.debate.state import Debate
from roundtable.store import connect, keys
from roundtable.store.embedded import redis_url
from tests.store.test_ledger import Books
from tests.table import Table
from workers import chores, sweeper
from workers.contact import Contact


class Sweeping:
    """One worker looks after another's call, whose lease has lapsed."""

    def __init__(self, books):
        self.books, self.now = books, 0
        contact = Contact(lambda: self.now)
        self.services = SimpleNamespace(engine=books.engine, lane=keys.SLACK, leases=set(), contact=contact)
        _, self.lease = debate = books.debate("one")
        books.reserve(debate, "call", 40)
        books.ledger.send("call")
        books.engine.agenda.release(self.lease)
        books.engine.redis.zadd(keys.agenda(keys.SLACK), {self.lease.name: 0})

    def sweep_at(self, now):
        """The cents charged, and whether the effect has been taken from its worker."""
        self.now = now
        for routine in (chores.settle_abandoned, sweeper.enqueue_due, sweeper.renew_leases):
            routine(self.services)
        return self.books.cents, self.books.engine.redis.zscore(keys.agenda(keys.SLACK), self.lease.name) > 0


@pytest.fixture
def sweeping(tmp_path):
    with redis_url(None, tmp_path) as url, connect(url) as redis:
        yield Sweeping(Books(redis))


def test_a_dead_workers_call_is_charged_and_taken_up_at_once(sweeping):
    assert sweeping.sweep_at(2) == (40, True)


def test_after_an_outage_a_living_worker_has_time_to_settle_what_its_call_cost(sweeping):
    assert [sweeping.sweep_at(now) for now in (10, 12)] == [(0, False)] * 2
    sweeping.books.settle("call", 3)
    assert sweeping.sweep_at(14)[0] == 3


def test_a_worker_that_died_during_the_outage_is_found_soon_after_it(sweeping):
    assert [sweeping.sweep_at(now) for now in (10, 12, 14)][-1] == (40, True)


@pytest.mark.parametrize(("now", "status"), [(2, "stopped"), (20, "waiting")])
def test_a_terminals_debate_is_not_closed_for_a_silence_that_an_outage_explains(sweeping, monkeypatch, now, status):
    engine = sweeping.books.engine
    monkeypatch.setattr(chores, "ABANDONED_SECONDS", -1)
    engine.open(debate := Debate(id="asked", setup=Table().debate.setup, created_at=0))
    sweeping.now = now
    chores.close_abandoned(sweeping.services)
    assert engine.debates.get(debate.id).status == status
