"""`roundtable-worker`: the pools, the sweeper and the chores, in one process."""

import gc
import os
import time
from collections.abc import Callable
from threading import Event, Thread

import click
import structlog

from roundtable.config.settings import Settings
from roundtable.config.webhooks import secrets_of, webhooks_of
from roundtable.runtime import metrics
from roundtable.runtime.process import serve
from roundtable.store import keys
from workers import chores, sweeper
from workers.jobs import SERVICES
from workers.pool import Pool
from workers.services import Services

DRAIN_SECONDS = 25
# Each has a thread of its own, so that a slow chore cannot let a lease lapse.
ROUTINES: dict[Callable[[Services], None], float] = {
    sweeper.enqueue_due: 0.05,
    sweeper.abort_cancelled: 0.2,
    sweeper.renew_leases: 2,
    chores.rewrite_log: 1,
    chores.settle_abandoned: 2,
    chores.warn_admins: 5,
    chores.close_abandoned: 60,
    chores.apply_retention: 3600,
}

log = structlog.get_logger()


@click.command()
def main() -> None:
    """Carry out Roundtable's model calls and Slack posts. Run any number against one Redis."""
    lane = os.environ.get("ROUNDTABLE_LANE", keys.SLACK)  # set by `roundtable ask` for its own worker

    def check(settings: Settings) -> None:
        settings.require_model()
        if lane == keys.SLACK:
            settings.env.require_slack(listening=False)
            for webhook in webhooks_of(settings).values():
                secrets_of(settings, webhook)

    serve(check, lambda settings, redis_url, stopping: work(settings, redis_url, stopping, lane))


def work(settings: Settings, redis_url: str, stopping: Event, lane: str) -> None:
    services, size, done = Services(settings, redis_url, lane), settings.config.workers.threads, Event()
    services.engine.webhooks = tuple(webhooks_of(settings))
    sizes = {"model": size, "triage": max(size // 4, 4), "quick": max(size // 2, 4)}
    if lane != keys.SLACK:
        sizes = {"model": min(size, 8), "quick": 2}
    services.pools = {name: Pool(services.engine.agenda.queue(lane, name), n, stopping) for name, n in sizes.items()}
    SERVICES.set(services)
    for pool in services.pools.values():
        pool.start()
    for routine, seconds in ROUTINES.items():
        Thread(target=_repeat, args=(routine, services, seconds, done), daemon=True).start()
    if lane == keys.SLACK:
        metrics.serve(settings.env.metrics, 9465, services.engine, lambda: not stopping.is_set())
    gc.freeze()  # otherwise each full collection walks every imported object, in the middle of a hand-off
    gc.set_threshold(20_000)  # parsing one record would otherwise set off several collections
    log.info("ready", threads=sizes)
    stopping.wait()

    _drain(services, DRAIN_SECONDS)
    for lease in list(services.leases):  # another worker will take these up
        lease.lost.set()
    _drain(services, 2)
    done.set()


def _repeat(routine: Callable[[Services], None], services: Services, seconds: float, done: Event) -> None:
    while not done.is_set():
        try:
            routine(services)
        except Exception:
            log.exception("routine_failed", routine=routine.__name__)
            done.wait(1)
        done.wait(seconds)


def _drain(services: Services, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    for pool in services.pools.values():
        pool.wait_until_idle(max(deadline - time.monotonic(), 0))


if __name__ == "__main__":
    main()
