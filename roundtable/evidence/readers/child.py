"""The process that works for `isolated`: a pickled call comes in, and its result goes out as a line of JSON."""

import faulthandler
import gc
import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

_GRACE_SECONDS = 5


def main() -> None:
    requests, answers = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not pass for an answer
    gc.set_threshold(1_000_000)  # a large table is millions of objects that all stay
    sys.setrecursionlimit(5_000)  # a web page that never closes its tags is very deep
    with suppress(OSError):  # when a container runs short of memory, Linux ends this process and not the worker
        Path("/proc/self/oom_score_adj").write_text("1000")
    while requests.peek():
        function, arguments, seconds, memory = pickle.load(requests)
        _limit_memory(memory)
        faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, exit=True)  # should the worker be gone
        answers.writelines((resolve_name(function)(*arguments).model_dump_json().encode(), b"\n"))
        answers.flush()
        faulthandler.cancel_dump_traceback_later()


def _limit_memory(most: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # macOS may refuse, and the system's own limit may be lower
            resource.setrlimit(resource.RLIMIT_DATA, (most, resource.getrlimit(resource.RLIMIT_DATA)[1]))


if __name__ == "__main__":
    main()
