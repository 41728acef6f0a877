"""Reads files and runs queries in child processes, under limits of memory and time, so that none can hurt a worker.

A child serves one call at a time and lingers for a moment, since starting it costs more than most calls do.
"""

import os
import pickle
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, suppress
from threading import BoundedSemaphore, Thread, Timer

import structlog

from roundtable.evidence.readers import TEXT, contents_of, limits, reader_of
from roundtable.evidence.readers.contents import Contents

AT_ONCE = 2  # calls of each function
LINGER_SECONDS = 3
SHORT_TEXT = 64_000  # bytes of plain text, which take less to cut into passages than to hand over
CRASHED = "too large or too damaged to read safely; save it again, with only the part that matters"

_POLL_SECONDS = 0.2
_INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONDONTWRITEBYTECODE")  # and so no secret

Child = subprocess.Popen[bytes]

log = structlog.get_logger()
_turns: dict[str, BoundedSemaphore] = defaultdict(lambda: BoundedSemaphore(AT_ONCE))
_idle: dict[Child, Timer] = {}  # each with the timer that will end it


def read(name: str, data: bytes, suffix: str | None = None, *, check: Callable[[], None] = lambda: None) -> Contents:
    """As `contents_of`. `check` is called while waiting, and if it raises, the child is killed."""
    if len(data) <= SHORT_TEXT and reader_of(name, data, suffix) == TEXT:
        return contents_of(name, data, suffix)
    try:
        reply = call(f"{__package__}:contents_of", (name, data, suffix), seconds := limits.MAX_SECONDS, check)
        contents = Contents.model_validate_json(reply)
    except TimeoutError:
        return Contents.refused(name, f"took over {seconds} seconds to read; attach only the part that matters")
    except ChildProcessError as error:
        contents = Contents.refused(name, CRASHED, str(error))
    if contents.error:
        log.info("file_damaged", error=contents.error)
    return contents


def call(
    function: str, arguments: tuple[object, ...], seconds: float, check: Callable[[], None] = lambda: None
) -> bytes:
    """The model that a function returns, as JSON. Nothing from a child is unpickled."""
    turns, answer = _turns[function], list[bytes]()
    request = pickle.dumps((function, arguments, seconds, limits.MAX_MEMORY))
    while not turns.acquire(timeout=_POLL_SECONDS):
        check()
    with ExitStack() as ending:
        ending.callback(turns.release)
        child, deadline = _child(), time.monotonic() + seconds
        ending.callback(lambda: _linger(child) if answer else _end(child))
        (exchange := Thread(target=_exchange, args=(child, request, answer), daemon=True)).start()
        exchange.join(_POLL_SECONDS)
        while exchange.is_alive():
            check()
            if time.monotonic() > deadline:
                raise TimeoutError
            exchange.join(_POLL_SECONDS)
    if not answer:
        raise ChildProcessError(f"exit {child.returncode}")
    return answer[0]


def _exchange(child: Child, request: bytes, answer: list[bytes]) -> None:
    assert child.stdin
    assert child.stdout
    with suppress(OSError, ValueError):  # it died, or was killed
        child.stdin.write(request)
        child.stdin.flush()
        if (reply := child.stdout.readline()).endswith(b"\n"):
            answer.append(reply)


def _child() -> Child:
    with suppress(KeyError):  # none is idle
        while True:
            child, timer = _idle.popitem()
            timer.cancel()
            if child.poll() is None:
                return child
            _end(child)
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.child"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # libraries quote files in their warnings, and logs hold no such text
        env=environment | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,  # a signal to the worker's group must not pass for a crash on the file
    )


def _linger(child: Child) -> None:
    def retire() -> None:
        if _idle.pop(child, None):  # or else it is at work again
            _end(child)

    _idle[child] = timer = Timer(LINGER_SECONDS, retire)
    timer.daemon = True
    timer.start()


def _end(child: Child) -> None:
    child.kill()
    with suppress(OSError), child:  # closes its pipes
        child.wait()
