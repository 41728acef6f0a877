"""Threads that take RQ jobs from a queue. A call mostly waits, and a process for each would take ten times the memory.

RQ's `Worker` is made to own a process, and keeps a record of each job so as to recover it. Here the agenda brings back
whatever does not finish, so a thread only has to take a job and perform it.
"""

from threading import Event, Semaphore, Thread

import structlog
from redis import RedisError
from rq import Queue
from rq.exceptions import DequeueTimeout
from rq.job import Job

from workers.jobs import SERVICES
from workers.services import Services

POLLING_THREADS = 2  # of a pool's idle threads; the rest wait their turn without troubling Redis
POLL_SECONDS = 1  # and so how long an idle pool takes to stop

log = structlog.get_logger()


def start(services: Services, queue: Queue, size: int, stopping: Event) -> list[Thread]:
    arguments = (services, queue, stopping, Semaphore(POLLING_THREADS))
    threads = [Thread(target=_serve, args=arguments, daemon=True) for _ in range(size)]
    for thread in threads:
        thread.start()
    return threads


def _serve(services: Services, queue: Queue, stopping: Event, polling: Semaphore) -> None:
    SERVICES.set(services)
    while not stopping.is_set():
        try:
            with polling:
                job = None if stopping.is_set() else _take(queue)
        except RedisError as error:
            log.warning("redis_unavailable", error=type(error).__name__)
            stopping.wait(1)
            continue
        if job:
            _perform(job)


def _take(queue: Queue) -> Job | None:
    try:
        _, job_id = queue.lpop([queue.key], POLL_SECONDS, queue.connection)
    except DequeueTimeout:
        return None
    return queue.fetch_job(job_id.decode())


def _perform(job: Job) -> None:
    """A thread cannot be interrupted, so a job has no time limit. Each call has its own, and the sweeper the rest."""
    try:
        job.perform()
    except Exception:
        log.exception("job_abandoned", debate=job.args[0])
