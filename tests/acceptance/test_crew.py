"""`roundtable up` adds workers when theirs is the work that fills a core."""

import os

import pytest

from roundtable.runtime.children import Children, Signals
from roundtable.runtime.crew import Crew
from roundtable.store.agenda import POOLS
from tests.terminal import living
from tests.world import until, world_in


@pytest.mark.skipif(len(getattr(os, "sched_getaffinity", lambda _: ())(0)) < 2, reason="needs Linux and two cores")
@pytest.mark.parametrize(("busy", "workers"), [(0.001, 2), (1_000, 1)])
def test_another_worker_starts_only_past_the_share_of_a_core_and_ends_with_the_first(
    tmp_path, monkeypatch, busy, workers
):
    def ours():
        return {
            pid for pid, (parent, command) in living().items() if parent == os.getpid() and "workers.main" in command
        }

    monkeypatch.chdir(tmp_path)
    with world_in(tmp_path, sides=[]) as world:
        others = ours()
        with Children(Signals()) as children:
            crew = Crew(children, world.env, busy=busy, seconds=0)
            until(lambda: world.engine.agenda.has_workers("slack"))
            crew.grow_if_busy()
            assert len(ours() - others) == workers
            clients = world.engine.redis.info  # each of a worker's pools waits on its queue
            polling = workers * len(POOLS)
            assert children.watch(until=lambda: clients()["blocked_clients"] == polling)
        assert ours() == others
