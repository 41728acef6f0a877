"""Threads that carry out one kind of work. A call mostly waits, and a process for each would take ten times the memory.

RQ's `Worker` is made to own a process, and keeps a record of each job so as to recover it. Here the agenda brings back
whatever does not finish, so a pool only has to perform the jobs of its queue, and the work that it is offered.
"""

from collections.abc import Callable
from contextvars import copy_context
from queue import SimpleQueue
from threading import Condition, Event, Thread

import structlog
from redis import RedisError
from rq import Queue
from rq.exceptions import DequeueTimeout
from rq.job import Job

POLL_SECONDS = 1  # and so how long an idle pool takes to stop

log = structlog.get_logger()


class Pool:
    def __init__(self, queue: Queue, size: int, stopping: Event) -> None:
        self._queue, self._size, self._stopping = queue, size, stopping
        self._work = SimpleQueue[Callable[[], object]]()
        self._busy, self._freed = 0, Condition()

    def start(self) -> None:
        for target in (self._poll, *[self._serve] * self._size):
            Thread(target=copy_context().run, args=(target,), daemon=True).start()

    def offer(self, work: Callable[[], object]) -> bool:
        """Start work at once, if a thread is idle. That means that no job is waiting for one."""
        with self._freed:
            if self._busy == self._size or self._stopping.is_set():
                return False
            self._busy += 1
        self._work.put(work)
        return True

    def wait_until_idle(self, seconds: float) -> None:
        with self._freed:
            self._freed.wait_for(lambda: not self._busy, seconds)

    def _poll(self) -> None:
        """A job is taken only with a thread kept for it, so that another worker can have it meanwhile."""
        while not self._stopping.is_set():
            with self._freed:
                self._freed.wait_for(lambda: self._busy < self._size)
                self._busy += 1
            if job := self._take():
                self._work.put(job.perform)
            else:
                self._free()

    def _take(self) -> Job | None:
        while not self._stopping.is_set():
            try:
                _, job_id = self._queue.lpop([self._queue.key], POLL_SECONDS, self._queue.connection)
                return self._queue.fetch_job(job_id.decode())
            except DequeueTimeout:
                continue
            except RedisError as error:
                log.warning("redis_unavailable", error=type(error).__name__)
                self._stopping.wait(1)
        return None

    def _serve(self) -> None:
        """A thread cannot be interrupted, so it has no time limit. Each call has one, and the sweeper the rest."""
        while True:
            work = self._work.get()
            try:
                work()
            except Exception:
                log.exception("job_abandoned")
            finally:
                structlog.contextvars.unbind_contextvars("debate")
                self._free()

    def _free(self) -> None:
        with self._freed:
            self._busy -= 1
            self._freed.notify_all()
