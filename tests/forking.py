"""Starts the product's processes by forking a server that has done their imports, which take seconds each time.

Each is still a process of its own, with its own environment, folder, streams, signals and exit status. `test_up.py`,
`test_crew.py` and `test_installed.py` start theirs the ordinary way, and so do the benchmarks.
"""

import atexit
import gc
import os
import runpy
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Client, Connection
from multiprocessing.reduction import recv_handle, send_handle
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Event, Thread
from types import SimpleNamespace

ADDRESS = "TESTS_FORK_SERVER"


def popen(command, **how):
    """As `subprocess.Popen`, for `python -P -m ...` or `python -P -c ...`. It forks if a server is running."""
    return (Forked if ADDRESS in os.environ else subprocess.Popen)(command, **how)


def run(command, *, timeout, meanwhile=lambda process: None, **how):
    """As `subprocess.run`, with the output captured as text."""
    with TemporaryFile("w+") as out, TemporaryFile("w+") as err:
        process = popen(command, stdout=out, stderr=err, **how)
        try:
            meanwhile(process)
            code = process.wait(timeout)
        finally:
            process.kill()
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(command, code, out.read(), err.read())


class Forked:
    """What is used of `subprocess.Popen`. The process has nothing to read."""

    def __init__(self, command, *, env, cwd=".", stdout=None, stderr=None, stdin=None, start_new_session=False):
        self.args, self.returncode, self._ended = command, None, Event()
        server = Client(os.environ[ADDRESS])
        server.send((start_new_session, command, Path(cwd).resolve(), {**env, ADDRESS: os.environ[ADDRESS]}))
        for number, stream in enumerate((stdout, stderr), 1):
            send_handle(server, stream.fileno() if stream else number, None)
        self.pid = server.recv()
        Thread(target=self._await_end, args=[server], daemon=True).start()

    def _await_end(self, server):
        with server:
            self.returncode = server.recv()
        self._ended.set()

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        if not self._ended.wait(timeout):
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


@contextmanager
def serving():
    """Run a server for this process and those that inherit its environment. A start waits until it is ready."""
    with TemporaryDirectory(dir="/tmp") as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{folder}/fork.sock")
        listener.listen()
        command = [sys.executable, "-P", __file__, str(os.getpid())]
        with subprocess.Popen(command, stdin=listener, env={}, process_group=0) as server:
            listener.close()
            os.environ[ADDRESS] = address
            try:
                yield
            finally:
                del os.environ[ADDRESS]
                server.kill()


def _preload():
    from roundtable.runtime import children
    from tests.warming import warm_up

    warm_up()
    children.subprocess = SimpleNamespace(Popen=Forked, DEVNULL=None)  # so `up` and `ask` fork their children too


def _serve(parent):
    """Fork for each caller, and return in the fork. The server has no threads, which a fork would lose."""
    gc.disable()
    _preload()
    gc.collect()
    gc.freeze()
    gc.enable()
    gc.set_threshold(20_000)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.socket(fileno=os.dup(0)) as listener:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        listener.settimeout(1)
        while os.getppid() == parent:
            with suppress(TimeoutError), listener.accept()[0] as caller:
                if not os.fork():
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    return Connection(caller.detach())
    sys.exit()


def _stand_in_for(caller, child):
    """Be the child's parent: tell the caller how it ends, and end if the caller does."""

    def end_with_caller():
        caller.poll(None)
        os._exit(0)

    Thread(target=end_with_caller).start()
    with suppress(OSError):
        caller.send(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    os._exit(0)


def _fork_for(caller):
    """Take the caller's streams and fork. Only the child returns, with what it is to run."""
    new_session, *request = caller.recv()
    for number in (1, 2):
        os.dup2(stream := recv_handle(caller), number)
        os.close(stream)
    if child := os.fork():
        _stand_in_for(caller, child)
    if new_session:
        os.setsid()
    with caller:
        caller.send(os.getpid())
    return request


def _become(command, folder, env):
    _, _, kind, target, *arguments = command
    os.chdir(folder)
    os.environ.update(env)
    if "ROUNDTABLE_PARENT" in env:
        os.environ["ROUNDTABLE_PARENT"] = str(os.getppid())
    if "PYTHONPATH" in env:
        sys.path[:0] = env["PYTHONPATH"].split(os.pathsep)
        sys.modules.pop("sitecustomize", None)
        with suppress(ModuleNotFoundError):
            import_module("sitecustomize")  # which moves the clock
    sys.argv = [kind, *arguments]
    if kind == "-c":
        exec(target, {"__name__": "__main__"})
    else:
        sys.modules.pop(target, None)
        runpy.run_module(target, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    status = 1
    # Registered first, so it runs last: taking every module apart would cost more than the fork did.
    atexit.register(lambda: (sys.stdout.flush(), sys.stderr.flush(), os._exit(status)))
    try:
        _become(*_fork_for(_serve(int(sys.argv[1]))))
        status = 0
    except SystemExit as leaving:
        status = leaving.code if isinstance(leaving.code, int) else int(leaving.code is not None)
        raise
