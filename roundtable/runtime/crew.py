"""The workers of `roundtable up`. One Python process can use one core, so another is started when they are all busy."""

import os
import time
from collections.abc import Mapping
from pathlib import Path

import click

from roundtable.runtime.children import Children

MOST = 4  # Slack's rate limits bind before more would help
BUSY = 0.8  # of a core
SECONDS = 15  # longer than a start, or than reading a large file


class Crew:
    def __init__(
        self, children: Children, env: Mapping[str, str], busy: float = BUSY, seconds: float = SECONDS
    ) -> None:
        self._children, self._env, self._busy, self._seconds = children, env, busy, seconds
        self._pids = [children.start("worker", "workers.main", env)]
        self._since, self._used = time.monotonic(), 0.0
        self._most = min(len(os.sched_getaffinity(0)), MOST) if hasattr(os, "sched_getaffinity") else 1  # Linux alone

    def grow_if_busy(self) -> None:
        now, count = time.monotonic(), len(self._pids)
        if count >= self._most or now < self._since + self._seconds:
            return
        used = sum(map(cpu_seconds, self._pids))
        if used - self._used >= self._busy * count * (now - self._since):
            env = {**self._env, "ROUNDTABLE_METRICS": "127.0.0.1:0"}
            self._pids.append(self._children.start(f"worker {count + 1}", "workers.main", env))
            click.echo(f"The work needs another core, so there are now {count + 1} workers.", err=True)
        self._since, self._used = now, used


def cpu_seconds(pid: int) -> float:
    try:
        user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    except OSError:
        return 0
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
