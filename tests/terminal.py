"""`roundtable up`, run as a person runs it: in a terminal of its own, with the sandbox page beside it."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

from roundtable.sandbox.slack import YOU
from tests import forking
from tests.world import CLI, QUICK, until

ROUNDTABLE = Path(sys.executable).with_name("roundtable")


def living():
    """Each living process's parent and command line, by its id."""
    table = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,stat=,args="], text=True, errors="replace")
    rows = (line.split(None, 3) for line in table.splitlines())
    return {int(pid): (int(parent), " ".join(args)) for pid, parent, state, *args in rows if state[0] != "Z"}


class Up:
    def __init__(self, process, log):
        self.process, self.log = process, log

    @property
    def output(self):
        return self.log.read_text()

    def says(self, pattern):
        until(lambda: self.process.poll() is not None or re.search(pattern, self.output))
        found = re.search(pattern, self.output)
        assert found, self.output
        return found[0]

    @property
    def url(self):
        return self.says(r"http://127\.0\.0\.1:\d+(?=\n)")

    def children(self):
        return {pid: command for pid, (parent, command) in living().items() if parent == self.process.pid}

    def press_ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)

    def page(self, seen=""):
        return httpx2.get(f"{self.url}/page/state", params={"seen": seen}, timeout=30).json()

    def type(self, text):
        act = {"do": "send", "user": YOU, "text": text}
        httpx2.post(f"{self.url}/page/act", json=act, headers={"Origin": self.url}, timeout=30).raise_for_status()

    def posted(self, kind):
        """The first message of a kind, once the page shows one."""
        state = {"version": ""}

        def look():
            state.update(self.page(state["version"]))
            return next((message for message in state["messages"] if message["kind"] == kind), None)

        return until(look)


@contextmanager
def up_in(folder, *arguments, program=None, **env):
    """Forked, unless a program is given."""
    (folder / "config.yaml").write_text(json.dumps(QUICK))
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "ROUNDTABLE_DATA": str(folder / "data")} | env
    log = folder / f"up-{len(list(folder.glob('up-*.log')))}.log"
    with log.open("wb") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        start, command = (subprocess.Popen, [program]) if program else (forking.popen, CLI)
        process = start([*command, "up", *arguments], cwd=folder, env=env, start_new_session=True, **streams)
    try:
        yield Up(process, log)
    finally:
        while process.poll() is None:
            process.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
