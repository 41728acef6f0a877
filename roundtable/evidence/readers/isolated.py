"""Reads files in child processes, under limits of memory and time, so that no file can hurt a worker.

A child serves one file at a time and lingers for a moment, since starting it costs more than most files do.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from threading import BoundedSemaphore, Thread, Timer

import structlog

from roundtable.evidence.readers import contents_of, is_plain_text, limits
from roundtable.evidence.readers.contents import Contents

AT_ONCE = 2
LINGER_SECONDS = 3
SHORT_TEXT = 64_000  # bytes of plain text, which take less to cut into passages than to hand over
CRASHED = "too large or too damaged to read safely; save it again, with only the part that matters"

_POLL_SECONDS = 0.2
_INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONDONTWRITEBYTECODE")  # and so no secret

Child = subprocess.Popen[bytes]

log = structlog.get_logger()
_turns = BoundedSemaphore(AT_ONCE)
_idle: list[Child] = []


def read(name: str, data: bytes, suffix: str | None = None, *, check: Callable[[], None] = lambda: None) -> Contents:
    """As `contents_of`. `check` is called while waiting, and if it raises, the child is killed."""
    if len(data) <= SHORT_TEXT and is_plain_text(name, data, suffix):
        return contents_of(name, data, suffix)
    while not _turns.acquire(timeout=_POLL_SECONDS):
        check()
    try:
        contents = _read_in_child(name, data, suffix, check)
    finally:
        _turns.release()
    if contents.error:
        log.info("file_damaged", error=contents.error)
    return contents


def _read_in_child(name: str, data: bytes, suffix: str | None, check: Callable[[], None]) -> Contents:
    child, answer = _child(), list[bytes]()
    seconds = limits.MAX_SECONDS
    header = {"name": name, "suffix": suffix, "size": len(data), "seconds": seconds, "memory": limits.MAX_MEMORY}
    exchange = Thread(target=_exchange, args=(child, json.dumps(header), data, answer), daemon=True)
    deadline = time.monotonic() + seconds
    try:
        exchange.start()
        exchange.join(_POLL_SECONDS)
        while exchange.is_alive():
            check()
            if time.monotonic() > deadline:
                return Contents.refused(name, f"took over {seconds} seconds to read; attach only the part that matters")
            exchange.join(_POLL_SECONDS)
    finally:
        if answer:
            _linger(child)
        else:
            _end(child)
    if not answer:
        return Contents.refused(name, CRASHED, f"exit {child.returncode}")
    return Contents.model_validate_json(answer[0])


def _exchange(child: Child, header: str, data: bytes, answer: list[bytes]) -> None:
    assert child.stdin
    assert child.stdout
    with suppress(OSError, ValueError):  # it died, or was killed
        child.stdin.writelines((header.encode(), b"\n", data))
        child.stdin.flush()
        size = int(child.stdout.readline())
        if len(reply := child.stdout.read(size)) == size:
            answer.append(reply)


def _child() -> Child:
    with suppress(IndexError):
        while (child := _idle.pop()).poll() is not None:
            _end(child)
        return child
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
        with suppress(ValueError):  # it is at work again
            _idle.remove(child)
            _end(child)

    _idle.append(child)
    timer = Timer(LINGER_SECONDS, retire)
    timer.daemon = True
    timer.start()


def _end(child: Child) -> None:
    child.kill()
    with suppress(OSError), child:  # closes its pipes
        child.wait()
