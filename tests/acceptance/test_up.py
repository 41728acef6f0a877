"""`roundtable up`: what it starts, and that it leaves nothing behind however it ends."""

import os
import re
import signal
import socket
import subprocess
from functools import partial
from threading import Event

import pytest

from roundtable.config.schema import Budget
from roundtable.engine import Engine
from roundtable.sandbox.model import LocalModel
from roundtable.sandbox.model.script import Asked
from roundtable.sandbox.slack import LocalSlack
from roundtable.store import connect
from roundtable.store.embedded import redis_url
from tests.terminal import ROUNDTABLE, living, up_in
from tests.world import reply, until

QUESTION = "Should we offer unlimited PTO?"

unforked_up_in = partial(up_in, program=ROUNDTABLE)  # whose children are really its own


@pytest.fixture
def dead_port():
    """A port that is taken, and refuses every connection."""
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        yield taken.getsockname()[1]


def stored(data):
    """The debates in a data folder, and the most that counts against any shared cap."""
    with redis_url(None, data) as url, connect(url) as redis:
        engine = Engine(redis, Budget())
        spent = max(int(redis.get(cap.key) or 0) for cap in engine.ledger.shared_caps().values()) / 1e6
        return engine.debates.last_active(), spent


def test_with_no_settings_it_runs_a_scripted_sandbox_that_ignores_proxies_and_the_real_redis(tmp_path, dead_port):
    proxies = dict.fromkeys(["HTTP_PROXY", "https_proxy", "ALL_PROXY"], f"http://127.0.0.1:{dead_port}")
    with unforked_up_in(tmp_path, "--port", "0", REDIS_URL=f"redis://127.0.0.1:{dead_port}", **proxies) as up:
        up.says(r"scripted.*ANTHROPIC_API_KEY")
        assert up.page()["notice"] in up.output
        up.type(f"/roundtable {QUESTION}")
        with up_in(tmp_path, "--port", "0") as second:
            second.says("already running")
            assert second.process.wait(60) == 2
        assert "(scripted)" in up.posted("turn")["text"]

        children = up.children()
        up.process.terminate()
        assert (up.process.wait(60), len(children)) == (0, 3)
        assert not children.keys() & living().keys()
        assert set(re.findall(r'"level": "(\w+)"', up.output)) <= {"warning"}
    assert stored(tmp_path / "data" / "sandbox") == stored(tmp_path / "data") == ([], 0)


def test_ctrl_c_lets_calls_finish_and_a_second_one_does_not_wait(tmp_path):
    holds = [Event() for _ in range(4)]
    waiting = iter(holds)

    def held_openings(request):
        return reply(asked := Asked(request), hold=next(waiting) if asked.kind == "opening" else None)

    with LocalSlack() as slack, LocalModel(held_openings) as model:
        with unforked_up_in(tmp_path, ROUNDTABLE_METRICS="127.0.0.1:0", **slack.env, **model.env) as up:
            until(lambda: slack.connected)
            slack.command(QUESTION)
            until(lambda: len(model.requests) == 5)
            children, (_, first, *others) = up.children(), model.requests

            up.press_ctrl_c()
            up.says("Ctrl-C again")
            until(lambda: not slack.connected)
            holds[0].set()
            until(lambda: first.finished_at)
            assert not first.aborted
            assert (up.process.poll(), [call.finished_at for call in others]) == (None, [None] * 3)

            up.press_ctrl_c()
            assert up.process.wait(15) == 0
            assert not children.keys() & living().keys()
        until(lambda: all(call.aborted for call in others))


def test_a_child_that_dies_takes_the_rest_down(tmp_path):
    with unforked_up_in(tmp_path, "--port", "0") as up:
        up.says("Ctrl-C")
        children = up.children()
        os.kill(next(pid for pid, command in children.items() if "workers.main" in command), signal.SIGKILL)
        up.says("The worker was ended by signal 9")
        assert up.process.wait(60) == 1
        assert not children.keys() & living().keys()


def test_the_bot_and_the_worker_do_not_outlive_a_killed_parent(tmp_path):
    with unforked_up_in(tmp_path, "--port", "0") as up:
        up.says("Ctrl-C")
        children = up.children()
        sides = {pid for pid, command in children.items() if command.endswith(".main")}
        up.process.kill()
        until(lambda: not sides & living().keys())
    assert len(sides) == 2
    assert stored(tmp_path / "data" / "scripted") == ([], 0)  # the next to use its Redis shuts it down
    until(lambda: not children.keys() & living().keys())


def test_half_a_slack_setting_is_an_error_and_not_the_sandbox(tmp_path):
    with LocalSlack() as slack, up_in(tmp_path, SLACK_API_URL=slack.env["SLACK_API_URL"]) as up:
        up.says("SLACK_BOT_TOKEN is not set")
        assert up.process.wait(60) == 2


def test_a_port_that_is_taken_is_named(tmp_path, dead_port):
    with up_in(tmp_path, "--port", str(dead_port)) as up:
        up.says(f"Port {dead_port} is in use")
        assert up.process.wait(60) == 2


def test_stop_all_reaches_a_sandbox_that_is_running(tmp_path):
    with up_in(tmp_path, "--port", "0") as up:
        assert up.url
        env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "ROUNDTABLE_DATA": str(tmp_path / "data")}
        subprocess.run([ROUNDTABLE, "stop-all"], cwd=tmp_path, env=env, check=True, capture_output=True)
        up.type("/roundtable usage")
        until(lambda: "All debates are stopped" in str(up.page()))
