"""The money, on a real Redis, with many workers at once."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import pytest

from roundtable.config import prices
from roundtable.config.schema import Budget, Models
from roundtable.debate.commands import Tick
from roundtable.debate.errors import CancelledError, EffectError
from roundtable.engine import Engine
from roundtable.store import connect, keys
from roundtable.store.agenda import Lease
from roundtable.store.embedded import redis_url
from tests.table import Table, in_stage


class Books:
    """A ledger with a dollar a day, driven in cents."""

    def __init__(self, redis):
        self.engine = Engine(redis, Budget(day_usd=1))
        self.ledger = self.engine.ledger

    def limit(self, **limits):
        self.ledger.budget = Budget(**{"day_usd": 1} | limits)

    def debate(self, name, stage="reading", **setup):
        lease = Lease(keys.SLACK, f"{name}/1")
        self.engine.redis.zadd(keys.agenda(keys.SLACK), {lease.name: 0})
        assert self.engine.agenda.claim(lease)
        return Table(setup=setup).run(in_stage(stage)).debate.model_copy(update={"id": name}), lease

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
    assert (books.ledger.abandoned(), books.cents) == ({}, 0)
    books.engine.agenda.release(debate[1])
    assert books.ledger.abandoned() == {"a": "one"}
    books.ledger.settle("a", None)
    assert books.cents == 40
    books.engine.redis.delete(keys.agenda(keys.SLACK))
    with pytest.raises(CancelledError):
        books.reserve(debate, "b", 1)


def test_a_call_that_a_dead_worker_never_sent_is_free_and_can_no_longer_be_sent(books):
    debate = books.debate("one")
    books.reserve(debate, "a", 40)
    books.engine.agenda.release(debate[1])
    assert books.ledger.abandoned() == {"a": "one"}
    books.ledger.settle("a", None)
    assert books.cents == 0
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


def test_what_a_correction_frees_is_held_for_its_debate_again(books):
    one, two = books.debate("one"), books.debate("two")
    books.admit(one, 60)
    books.reserve(one, "a", 50)
    books.ledger.revise("a", 10 * 10_000)
    assert not books.reserve(two, "b", 41)
    books.settle("a", 10)
    with pytest.raises(EffectError):
        books.reserve(two, "b", 41)
    assert books.reserve(two, "b", 40)


def test_the_kill_switch_refuses_slots_and_calls_but_lets_a_call_settle(books):
    debate = books.debate("one")
    books.reserve(debate, "a", 40)
    books.engine.redis.set(keys.HALTED, 1)
    for refused in (lambda: books.admit(debate, 1), lambda: books.reserve(debate, "b", 1)):
        with pytest.raises(EffectError, match="stopped all"):
            refused()
    books.settle("a", 10)
    assert books.cents == 10


def test_debates_queue_for_a_slot_in_order_and_an_urgent_one_does_not(books):
    books.limit(concurrent_debates=1)
    one, two, three = map(books.debate, ("one", "two", "three"))
    assert [books.admit(debate, 10) for debate in (one, two, three, one, two)] == [0, 1, 2, 0, 1]
    with books.engine.redis.pipeline() as pipe:
        books.ledger.release(pipe, "one")
        pipe.execute()
    assert [books.admit(debate, 10) for debate in (three, two, books.debate("four", urgent=True))] == [1, 0, 0]
    assert books.ledger.slots() == (2, 1)
    books.limit(concurrent_debates=0)
    with pytest.raises(EffectError, match="No debates may run"):
        books.admit(three, 10)


def test_what_is_held_for_a_debate_can_grow_within_the_cap_and_does_not_shrink(books):
    one, two = books.debate("one"), books.debate("two")
    for debate, cents in ((two, 30), (one, 20), (one, 60), (one, 10)):
        books.admit(debate, cents)
    for debate, cents in ((one, 71), (two, 41)):
        with pytest.raises(EffectError, match="today's budget"):
            books.admit(debate, cents)
    assert books.admit(two, 40) == 0


def test_a_persons_daily_limit_counts_each_new_debate_of_theirs_once(books):
    books.limit(debates_per_person_per_day=1, concurrent_debates=1)
    books.admit(books.debate("other", asker="UBEA"), 1)
    first = books.debate("one")
    assert [books.admit(first, 1) for _ in range(2)] == [1, 1]
    with pytest.raises(EffectError, match="You have started 1"):
        books.admit(books.debate("two"), 1)
    exempt = [books.debate("urgent", urgent=True), books.debate("resumed", "round")]
    exempt += [books.debate(name, asker="") for name in ("terminal", "terminal too")]
    for debate in exempt:
        books.admit(debate, 1)
    assert sum(books.ledger.slots()) == 6


@pytest.mark.parametrize(
    ("limits", "debate", "cap"),
    [
        ({"month_usd": 0.1}, {}, "month_usd"),
        ({"debate_usd": 0.1}, {}, "debate_usd"),
        ({}, {"budget_usd": 0.1}, "debate_usd"),
        ({"follow_ups_day_usd": 0.1}, {"stage": "finished"}, "follow_ups_day_usd"),
        ({"day_usd": 0.1}, {"stage": "finished", "urgent": True}, "day_usd"),
        ({"urgent_month_usd": 0.1, "day_usd": 0}, {"urgent": True}, "urgent_month_usd"),
        ({"month_usd": 0.1}, {"urgent": True}, "urgent_month_usd"),
    ],
)
def test_each_cap_takes_its_last_cent_and_no_more(books, limits, debate, cap):
    books.limit(**limits)
    debate = books.debate("one", **debate)
    assert books.reserve(debate, "a", 10)
    books.settle("a", 10)
    with pytest.raises(EffectError, match=rf"\(budget.{cap}\)"):
        books.reserve(debate, "b", 1)


@pytest.mark.parametrize(("sent", "cost", "shown"), [(True, 10_000, 0.01), (True, None, 0.4), (False, None, 0)])
def test_a_debate_knows_its_cost_and_whether_that_is_only_the_most_that_it_can_be(books, sent, cost, shown):
    debate = books.debate("one")
    books.engine.open(debate[0])
    books.reserve(debate, "a", 40)
    if sent:
        books.ledger.send("a")
    books.ledger.settle("a", cost)
    now = books.engine.apply("one", Tick())
    assert (now.cost_usd, now.cost_at_most) == (shown, shown == 0.4)


def test_a_debate_under_way_is_let_back_in_at_its_own_cap_but_not_past_a_shared_one(books):
    debate = books.debate("one", "round", budget_usd=0.1)
    with pytest.raises(EffectError, match=r"budget.day_usd\)\.$"):
        books.admit(debate, 101)
    assert books.admit(debate, 50) == 0
