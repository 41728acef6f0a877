"""Child processes that start together and end together."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Self

import click

from roundtable.config.errors import ConfigError
from roundtable.store.embedded import revive

DRAIN_SECONDS = 40  # a child drains within 30
TICK_SECONDS = 0.05


@dataclass
class Signals:
    stop: bool = False
    hurry: bool = False  # Ctrl-C came while already stopping, or waiting would not help


@contextmanager
def caught_signals() -> Iterator[Signals]:
    """Note requests to stop instead of raising, so that none can interrupt a clean-up."""
    signals = Signals()

    def note(number: int, _: object) -> None:
        signals.hurry |= signals.stop and number == signal.SIGINT
        signals.stop = True

    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup is obeyed
        numbers.append(signal.SIGHUP)
    before = {number: signal.signal(number, note) for number in numbers}
    try:
        yield signals
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


class Children:
    """Leaving the `with` block drains every child, then kills whatever is left of it."""

    def __init__(self, signals: Signals) -> None:
        self._signals = signals
        self._processes: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        processes = self._processes.values()
        for process in processes:
            process.terminate()
        if self._signals.stop:
            with suppress(OSError):  # the terminal may be gone
                click.echo("\nFinishing the calls under way. Press Ctrl-C again to stop at once.", err=True)
        deadline = time.monotonic() + DRAIN_SECONDS
        while any(p.poll() is None for p in processes) and not self._signals.hurry and time.monotonic() < deadline:
            time.sleep(TICK_SECONDS)
        for process in processes:
            with suppress(ProcessLookupError, PermissionError):  # macOS says the latter of a group that has ended
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def start(self, name: str, module: str, env: Mapping[str, str]) -> int:
        self._processes[name] = subprocess.Popen(
            [sys.executable, "-P", "-m", "roundtable.root", module],  # -P: nothing is imported from the current folder
            env={**env, "ROUNDTABLE_PARENT": str(os.getpid())},
            stdin=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C reaches only the parent, which decides what it means
        )
        return self._processes[name].pid

    def watch(self, until: Callable[[], bool] = lambda: False, meanwhile: Callable[[], None] = lambda: None) -> bool:
        """True once the condition holds, False once told to stop. Raises if a child ends, or Redis for good."""
        while not self._signals.stop:
            for name, process in self._processes.items():
                if (code := process.poll()) is not None:
                    raise _death(name, code)
            self._keep_redis()
            meanwhile()
            if until():
                return True
            time.sleep(TICK_SECONDS)
        return False

    def _keep_redis(self) -> None:
        try:
            if revive():
                click.echo("The embedded Redis had ended, and was started again with its data.", err=True)
        except ConfigError:
            self._signals.hurry = True  # there is nowhere to save what the calls under way would bring
            raise


def _death(name: str, code: int) -> Exception:
    how = f"was ended by signal {-code}" if code < 0 else f"exited with status {code}"
    message = f"The {name} {how}, so Roundtable has stopped. Any reason it gave is above."
    return ConfigError(message) if code == 2 else click.ClickException(message)
