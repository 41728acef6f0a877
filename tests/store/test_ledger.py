"""The money, on a real Redis, with many workers at once."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import pytest

from roundtable.config import prices
from roundtable.config.schema import Budget, Models
from roundtable.debate.errors import CancelledError, EffectError
from roundtable.engine import Engine
from roundtable.store import connect, keys
from roundtable.store.agenda import Lease
from roundtable.store.embedded import redis_url
from tests.table import Table


class Books:
    """A ledger with a dollar a day, driven in cents."""

    def __init__(self, redis):
        self.engine = Engine(redis, Budget(day_usd=1))
        self.ledger = self.engine.ledger

    def debate(self, name):
        lease = Lease(keys.SLACK, f"{name}/1")
        self.engine.redis.zadd(keys.agenda(keys.SLACK), {lease.name: 0})
        assert self.engine.agenda.claim(lease)
        return Table().debate.model_copy(update={"id": name}), lease

    def admit(self, debate, cents):
        return self.ledger.admit(*debate, cents * 10_000)

    def reserve(self, debate, attempt, cents, keep=0):
        return self.ledger.reserve(
            *debate, attempt, amount=cents * 10_000, keep=keep * 10_000, purpose="round", model="m"
        )

    def settle(self, attempt, cents):
        self.ledger.settle(attempt, cents * 10_000)

    @property
    def cents(self):
        return round(100 * self.ledger.settled_usd(self.ledger.shared_caps()["day_usd"]))


@pytest.fixture
def books(tmp_path):
    with redis_url(None, tmp_path) as url, connect(url) as redis:
        yield Books(redis)


def test_a_reservation_that_does_not_fit_waits_for_others_to_settle_before_it_gives_up(books):
    one, two = books.debate("one"), books.debate("two")
    assert books.reserve(one, "a", 70)
    assert not books.reserve(two, "b", 60)
    books.settle("a", 30)
    assert books.reserve(two, "b", 60)
    books.settle("b", 60)
    with pytest.raises(EffectError, match="today's budget"):
        books.reserve(one, "c", 11)


def test_money_held_for_one_debates_brief_is_out_of_every_other_calls_reach(books):
    one, two = books.debate("one"), books.debate("two")
    books.admit(one, 50)
    books.reserve(one, "opening", 30, keep=40)
    books.settle("opening", 30)
    for debate, keep in ((one, 40), (two, 0)):
        with pytest.raises(EffectError):
            books.reserve(debate, "more", 31, keep=keep)
    assert books.reserve(two, "other", 30)
    assert books.reserve(one, "brief", 40)


def test_a_command_that_a_client_resends_moves_money_once(books):
    debate = books.debate("one")
    for _ in range(2):
        books.reserve(debate, "a", 40)
    for _ in range(2):
        books.settle("a", 10)
    assert books.cents == 10


def test_the_call_of_a_dead_worker_stays_charged_and_a_cancelled_one_never_starts(books):
    debate = books.debate("one")
    books.reserve(debate, "a", 40)
    books.ledger.send("a")
    assert (books.ledger.settle_abandoned(), books.cents) == (set(), 0)
    books.engine.agenda.release(debate[1])
    assert (books.ledger.settle_abandoned(), books.cents) == ({"one"}, 40)
    books.engine.redis.delete(keys.agenda(keys.SLACK))
    with pytest.raises(CancelledError):
        books.reserve(debate, "b", 1)


def test_a_call_that_a_dead_worker_never_sent_is_free_and_can_no_longer_be_sent(books):
    debate = books.debate("one")
    books.reserve(debate, "a", 40)
    books.engine.agenda.release(debate[1])
    assert (books.ledger.settle_abandoned(), books.cents) == ({"one"}, 0)
    with pytest.raises(CancelledError):
        books.ledger.send("a")


def test_many_workers_at_once_never_pass_the_cap(books):
    def work(number):
        debate, random, spent = books.debate(str(number)), Random(number), 0
        for attempt in range(20):
            cents = random.randint(1, 9)
            with suppress(EffectError):
                if books.reserve(debate, f"{number} {attempt}", cents):
                    books.settle(f"{number} {attempt}", used := random.randint(0, cents))
                    spent += used
        return spent

    with ThreadPoolExecutor(16) as pool:
        assert 50 < sum(pool.map(work, range(16))) == books.cents <= 100


def test_prices_follow_the_cache_and_the_long_prompt_rate():
    assert prices.cost(Models(), "claude-sonnet-5-6", fresh=1000, written=1000, read=1000, output=1000) == 14_600
    assert [prices.worst_case(Models(), "claude-haiku-5-5", n, 0) for n in (100_000, 100_008)] == [12_500, 62_505]


def test_calls_that_cost_nothing_do_not_drain_what_is_held_for_their_debate(books):
    one, two = books.debate("one"), books.debate("two")
    books.admit(one, 80)
    for attempt in "abc":
        books.reserve(one, attempt, 20, keep=10)
        books.settle(attempt, 0)
    with pytest.raises(EffectError):
        books.admit(two, 21)


def test_a_correction_can_lower_a_charge_and_never_raise_it(books):
    one, two = books.debate("one"), books.debate("two")
    books.reserve(one, "a", 40)
    books.ledger.send("a")
    for cents in (90, 25, 30):
        books.ledger.revise("a", cents * 10_000)
    assert (books.reserve(two, "b", 76), books.reserve(two, "c", 75)) == (False, True)
    books.ledger.settle("a", None)
    books.ledger.revise("a", 10_000)
    assert books.cents == 25
