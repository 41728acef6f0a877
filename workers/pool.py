"""RQ workers as threads. A call mostly waits, and a process for each would take ten times the memory."""

import sys
import time
from threading import Event, Semaphore, Thread
from typing import Any

import structlog
from redis import Redis, RedisError
from redis.client import Pipeline
from rq import Queue, SimpleWorker
from rq.exceptions import StopRequested
from rq.job import Job
from rq.worker import WorkerStatus

from workers.jobs import SERVICES
from workers.services import Services

WORKER_TTL = 60
POLLING_THREADS = 4  # of a pool's idle threads; the rest wait their turn without troubling Redis

log = structlog.get_logger()


class ThreadWorker(SimpleWorker):
    """A thread cannot be interrupted, so a job has no time limit. Each call has its own, and the sweeper the rest."""

    stopping: Event
    polling: Semaphore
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
        self.set_state(WorkerStatus.IDLE)
        while not self.stopping.is_set():
            self.heartbeat()
            if not self.polling.acquire(timeout=WORKER_TTL / 3):
                continue
            try:
                if not self.stopping.is_set() and (found := super().dequeue_job_and_maintain_ttl(timeout, 1)):
                    return found
            finally:
                self.polling.release()
        raise StopRequested

    def execute_job(self, job: Job, queue: Queue) -> None:
        """The agenda brings back whatever does not finish, so RQ's registries would be a second, dearer, record."""
        with self.connection.pipeline(transaction=False) as pipe:
            self.set_state(WorkerStatus.BUSY, pipe)
            self.heartbeat(self.get_heartbeat_ttl(job), pipe)
            pipe.lrem(queue.intermediate_queue_key, 1, job.id)
            pipe.delete(job.key)
            pipe.execute()
        try:
            job.perform()
        except Exception:
            _log_failure(job, *sys.exc_info())


def start(services: Services, redis: Redis, queue: str, size: int, stopping: Event) -> list[Thread]:
    """Threads that serve one queue. With several queues, a crash just after taking a job would lose it."""
    arguments = (services, redis, queue, stopping, Semaphore(POLLING_THREADS))
    threads = [Thread(target=_serve, args=arguments, daemon=True) for _ in range(size)]
    for thread in threads:
        thread.start()
    return threads


def _serve(services: Services, redis: Redis, queue: str, stopping: Event, polling: Semaphore) -> None:
    SERVICES.set(services)
    while not stopping.is_set():
        try:
            worker = ThreadWorker(
                queue, connection=redis, serializer="json", worker_ttl=WORKER_TTL, exception_handlers=_log_failure,
            )  # fmt: skip
            worker.stopping, worker.polling = stopping, polling
            worker.work(logging_level="CRITICAL")
        except RedisError as error:
            log.warning("redis_unavailable", error=type(error).__name__)
        stopping.wait(1)


def _log_failure(job: Job, *exc_info: Any) -> None:
    log.error("job_abandoned", debate=job.args[0], exc_info=exc_info if exc_info[1] else None)
