"""The process that reads files for `isolated`: a line of JSON and a file come in, a length and its contents go out."""

import faulthandler
import json
import os
import sys
from contextlib import suppress
from pathlib import Path

from roundtable.evidence.readers import contents_of

_GRACE_SECONDS = 5


def main() -> None:
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not pass for an answer
    sys.setrecursionlimit(5_000)  # a web page that never closes its tags is very deep
    with suppress(OSError):  # when a container runs short of memory, Linux ends this process and not the worker
        Path("/proc/self/oom_score_adj").write_text("1000")
    while line := requests.readline():
        header = json.loads(line)
        _limit_memory(header["memory"])
        faulthandler.dump_traceback_later(header["seconds"] + _GRACE_SECONDS, exit=True)  # should the worker be gone
        answer = contents_of(header["name"], requests.read(header["size"]), header["suffix"]).model_dump_json().encode()
        answers.writelines((b"%d\n" % len(answer), answer))
        answers.flush()
        del answer
        faulthandler.cancel_dump_traceback_later()


def _limit_memory(most: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # macOS may refuse, and the system's own limit may be lower
            resource.setrlimit(resource.RLIMIT_DATA, (most, resource.getrlimit(resource.RLIMIT_DATA)[1]))


if __name__ == "__main__":
    main()
