"""`roundtable up` adds workers when theirs is the work that fills a core."""

import os
from contextlib import chdir, contextmanager

import pytest

from roundtable.runtime.children import Children, Signals
from roundtable.runtime.crew import Crew, cpu_seconds
from roundtable.store.agenda import POOLS
from tests.terminal import living
from tests.world import until, world_in

pytestmark = pytest.mark.skipif(
    len(getattr(os, "sched_getaffinity", lambda _: ())(0)) < 2, reason="needs Linux and two cores"
)


def workers():
    return {pid for pid, (parent, command) in living().items() if parent == os.getpid() and "workers.main" in command}


@contextmanager
def crew_in(folder, busy):
    """A crew that has looked once whether to grow, after its worker has used some of a core."""
    with chdir(folder), world_in(folder, sides=[]) as world, Children(Signals()) as children:
        crew = Crew(children, world.env, busy=busy, seconds=0)
        until(lambda: sum(map(cpu_seconds, workers())) > 0.1)
        crew.grow_if_busy()
        yield world, children
    assert not workers()


def test_no_other_worker_starts_below_the_share_of_a_core(tmp_path):
    with crew_in(tmp_path, busy=1_000):
        assert len(workers()) == 1


def test_another_worker_starts_past_the_share_of_a_core_and_ends_with_the_first(tmp_path):
    with crew_in(tmp_path, busy=0.001) as (world, children):
        assert len(workers()) == 2
        clients = world.engine.redis.info  # each of a worker's pools waits on its queue
        assert children.watch(until=lambda: clients()["blocked_clients"] == 2 * len(POOLS))
