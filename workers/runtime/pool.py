"""RQ workers as threads. A call mostly waits, and a process for each would take ten times the memory."""

import time
from threading import Event, Thread
from typing import Any

import structlog
from redis import Redis, RedisError
from redis.client import Pipeline
from rq import Queue, SimpleWorker
from rq.exceptions import StopRequested
from rq.job import Job
from rq.timeouts import BaseDeathPenalty

from workers.jobs import SERVICES
from workers.runtime.services import Services

WORKER_TTL = 60

log = structlog.get_logger()


class NoTimeLimit(BaseDeathPenalty):
    """A thread cannot be interrupted. Each call has its own timeout, and the sweeper covers the rest."""

    def setup_death_penalty(self) -> None:
        pass

    def cancel_death_penalty(self) -> None:
        pass


class ThreadWorker(SimpleWorker):
    death_penalty_class = NoTimeLimit
    stopping: Event
    _next_beat = 0.0

    def _install_signal_handlers(self) -> None:
        """Signals belong to the main thread."""

    def subscribe(self) -> None:
        """RQ's command listener can hang a shutdown for a minute."""

    def heartbeat(self, timeout: int | None = None, pipeline: Pipeline | None = None) -> None:
        """RQ beats around every poll, and a hundred idle threads doing so slow the busy ones."""
        if timeout or time.monotonic() > self._next_beat:
            self._next_beat = time.monotonic() + WORKER_TTL / 3
            super().heartbeat(timeout, pipeline)

    def set_state(self, state: str, pipeline: Pipeline | None = None) -> None:
        if state != self.get_state():
            super().set_state(state, pipeline)

    def dequeue_job_and_maintain_ttl(self, timeout: int | None, max_idle_time: int | None = None) -> tuple[Job, Queue]:
        while not self.stopping.is_set():
            if found := super().dequeue_job_and_maintain_ttl(timeout, max_idle_time=1):
                return found
        raise StopRequested


def start(services: Services, redis: Redis, queue: str, size: int, stopping: Event) -> list[Thread]:
    """Threads that serve one queue. With several queues, a crash just after taking a job would lose it."""
    threads = [Thread(target=_serve, args=(services, redis, queue, stopping), daemon=True) for _ in range(size)]
    for thread in threads:
        thread.start()
    return threads


def _serve(services: Services, redis: Redis, queue: str, stopping: Event) -> None:
    SERVICES.set(services)
    while not stopping.is_set():
        try:
            worker = ThreadWorker(
                queue, connection=redis, serializer="json", worker_ttl=WORKER_TTL, exception_handlers=_log_failure,
            )  # fmt: skip
            worker.stopping = stopping
            worker.work(logging_level="CRITICAL")
        except RedisError as error:
            log.warning("redis_unavailable", error=type(error).__name__)
        stopping.wait(1)


def _log_failure(job: Job, *exc_info: Any) -> None:
    log.error("job_abandoned", debate=job.args[0], exc_info=exc_info if exc_info[1] else None)
