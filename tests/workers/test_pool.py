"""A worker keeps a debate's next effects for its idle threads, and leaves the rest to the queue."""

from collections import Counter
from threading import Event

import pytest

from roundtable.store import connect
from roundtable.store.agenda import Agenda
from roundtable.store.embedded import redis_url
from tests.world import until, world_in
from workers.pool import Pool


@pytest.fixture
def pool(tmp_path):
    with redis_url(None, tmp_path) as url, connect(url) as redis:
        stopping = Event()
        pool = Pool(Agenda(redis).queue("lane", "quick"), 3, stopping)
        pool.start()
        until(lambda: redis.info()["blocked_clients"])
        yield pool, stopping
        stopping.set()
        pool.wait_until_idle(60)


def test_one_thread_is_kept_for_the_queue_and_a_failure_frees_its_own(pool):
    pool, stopping = pool
    finish = Event()

    def fail():
        finish.wait(60)
        raise RuntimeError

    assert [pool.offer(fail) for _ in range(3)] == [True, True, False]
    finish.set()
    done = Event()
    until(lambda: pool.offer(done.set))
    assert done.wait(60)
    stopping.set()
    assert not pool.offer(done.set)


def test_what_a_full_worker_cannot_start_goes_back_to_the_queue_and_is_done_once(tmp_path):
    with world_in(tmp_path, {"workers": {"threads": 1}}) as world:
        thread = world.ask()
        thread.brief()
        calls = Counter(asked.kind for asked in thread.asked())
        assert calls["opening"] == len(thread.state.panel.seats) > 1
        assert calls["brief"] == 1
