"""`roundtable ask` and `roundtable.ask`, with no Slack and a Redis that they start themselves."""

import json
import os
import re
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest

from roundtable.sandbox.model import LocalModel, Reply
from roundtable.sandbox.model.script import Asked, script
from tests import forking
from tests.world import reply, until

CLI = "from roundtable.cli import main; main()"


@pytest.fixture
def model():
    with LocalModel(script) as model:
        yield model


@pytest.fixture
def run(model, tmp_path):
    def run(*arguments, code=CLI, **how):
        env = {
            "PATH": os.environ["PATH"],
            "HOME": str(tmp_path),
            "ROUNDTABLE_DATA": str(tmp_path / "data"),
            **model.env,
        }
        command = [sys.executable, "-P", "-c", code, *arguments]
        done = forking.run(command, cwd=tmp_path, env=env, timeout=120, **how)
        assert "Traceback" not in done.stderr, done.stderr
        return done.returncode, done.stdout, done.stderr

    yield run
    assert not (tmp_path / "data/redis/redis.sock").exists()


def test_runs_share_one_embedded_redis_and_each_gets_its_own_record_and_exit_code(run):
    with ThreadPoolExecutor() as pool:
        runs = pool.map(lambda name: run("ask", f"Question {name}?", "--format", name, "--json"), ("board", "advisory"))
    (code, out, err), (other_code, other_out, _) = runs
    record, other = json.loads(out), json.loads(other_out)
    assert (code, record["status"], record["question"], record["brief"]["recommended"]) == (
        0,
        "recommended",
        "Question board?",
        "C",
    )
    assert (other_code, other["status"]) == (3, "needs_person")
    assert {"version", "id", "options", "panel", "transcript", "votes", "decision", "cost_usd"} <= record.keys()
    assert "Finance (AI), round 1, $0." in err
    assert len(run("export")[1].splitlines()) == 2


def test_what_a_model_writes_cannot_drive_the_terminal(run, model):
    model.script = lambda request: reply(Asked(request), say="\x1b[2J[bold red]Plain[/] \x1b]0;x\x07")
    _, out, _ = run("ask", "Should we?", "--rounds", "1")
    assert "[bold red]Plain[/]" in out
    assert "\x1b" not in out


def test_ctrl_c_stops_it_and_aborts_the_call(run, model):
    def interrupt(process):
        until(lambda: model.requests)
        process.send_signal(signal.SIGINT)

    model.script = lambda request: reply(Asked(request), hold=Event())
    code, out, _ = run("ask", "Should we?", "--json", meanwhile=interrupt)
    (call,) = model.requests
    assert (code, json.loads(out)["status"], call.aborted) == (1, "stopped", True)


def test_it_obeys_the_caps_and_reports_a_failure(run, model, tmp_path):
    model.script = lambda request: Reply(status=401)
    code, out, _ = run("ask", "Should we?")
    assert (code, "refused the API key" in out) == (1, True)

    (tmp_path / "config.yaml").write_text("budget: {day_usd: 0}")
    code, out, _ = run("ask", "Should we?", "--json")
    assert (code, "budget.day_usd" in json.loads(out)["reason"], len(model.requests)) == (1, True, 1)


@pytest.mark.parametrize(
    "arguments", [["--format", "bored"], ["--file", "missing.pdf"], ["--context", "x"], ["--budget", "9"]]
)
def test_bad_usage_exits_2_with_nothing_on_stdout(run, arguments):
    assert run("ask", "Should we?", "--json", *arguments)[:2] == (2, "")


def test_context_fields_choose_what_the_panel_sees_and_output_mode_what_comes_back(run, model, tmp_path):
    (tmp_path / "discussions").mkdir()
    (tmp_path / "discussions/stage.yaml").write_text(
        "participants: [customer, risk]\ncontext_fields: [ticket]\noutput_mode: synthesis"
    )
    for name in ("ticket", "card", "policy"):
        (tmp_path / f"{name}.txt").write_text(f"The {name}'s own words.")
    inputs = ["--context", "ticket=ticket.txt", "--context", "card=card.txt", "--file", "policy.txt"]
    record = json.loads(run("ask", "Refund?", "--format", "stage", "--json", *inputs)[1])
    assert sorted(set(re.findall(r"The (\w+)'s own words", "".join(r.text for r in model.requests)))) == [
        "policy",
        "ticket",
    ]
    assert record["transcript"] == []
    assert record["brief"]["headline"]


def test_the_pipeline_example_in_the_docs_runs(run):
    (example,) = re.findall(
        r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/pipelines.md").read_text("utf-8"), re.DOTALL
    )
    assert run(code=example)[:2] == (0, "Do: Run a small trial first\n")


def test_its_worker_never_takes_a_slack_job(world):
    world.kill("workers")
    world.slack.command("In Slack?", channel=world.channel)
    assert world.cli("ask", "In a terminal?", "--rounds", "1").returncode == 0
    assert world.slack.messages(world.channel) == []
    assert not any("In Slack?" in request.text for request in world.model.requests)
