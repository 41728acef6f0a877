"""`make eval` on real processes, with a scripted model in every role."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import evals
from roundtable.sandbox.model import LocalModel, Reply
from roundtable.sandbox.model.script import Asked
from tests.world import reply

PLAIN = "Just do it."
FACT = "Das Gehäuse ist gerissen."
NOT_OURS = {
    "REDIS_URL": "unix:///nowhere/redis.sock",
    "SLACK_BOT_TOKEN": "xoxb-theirs",
    "SLACK_APP_TOKEN": "xapp-theirs",
}


def script(request):
    asked = Asked(request)
    match asked.kind:
        case "plain":
            return Reply(json.dumps({"answer": PLAIN}))
        case "colleague":
            return Reply(json.dumps({"say": FACT if "Prüffeld" in asked.text else ""}))
        case "judge":
            brief, plain = ("second", "first") if f"<first>\n{PLAIN}" in asked.text else ("first", "second")
            marks = {
                brief: {"right_decision": True, "deadline": "missed"},
                plain: {"right_decision": False, "deadline": "found"},
            }
            return Reply(json.dumps({"reasoning": "", "easier": plain, "preferred": brief, **marks}))
    return reply(asked, ask="Is anything about to change?") if asked.speaker and asked.round else reply(asked)


@pytest.fixture
def model():
    with LocalModel(script) as model:
        yield model
    assert model.refused == []


def run(folder, env, *arguments):
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "PYTHONPATH": str(Path(evals.__file__).parents[1]), **env}
    command = [sys.executable, "-m", "evals.run", "--out", "out", *arguments]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=180)


def test_a_run_reports_saves_and_resumes(tmp_path, model):
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in (NOT_OURS | model.env).items()))
    (tmp_path / "config.yaml").write_text("debate: {format: board}\n")
    arguments = ["--only", "vans", "--only", "fachmesse", "--judge", "claude-opus-5-6"]
    first = run(tmp_path, {}, *arguments)
    assert first.returncode == 0, first.stderr

    lines = [" ".join(line.split()) for line in first.stdout.splitlines()]
    assert "| Preferred: brief / tie / plain | 1 / 0 / 0 | 1 / 0 / 0 | 2 / 0 / 0 |" in lines
    assert "| Deadline found: plain | 1 of 1 | 1 of 1 | 2 of 2 |" in lines
    assert "| Needless questions | 1, in 1 of 1 cases | - | 1, in 1 of 1 cases |" in lines
    bills = [line.strip("| ").split(" | ") for line in lines[-4:]]
    assert sum(float(calls) * 2 for _, calls, _, _ in bills) == len(model.requests)
    assert sum(float(total[1:]) for *_, total in bills) == pytest.approx(model.bill_usd, abs=0.003)
    assert [Asked(each).kind for each in model.requests if each.model == "claude-opus-5-6"] == ["judge"] * 4

    saved = tmp_path / "out" / "02-fachmesse"
    assert f"## die Leitung des Prüffelds\n\n{FACT}" in (saved / "thread.md").read_text()
    assert "Aquatechnika" in (saved / "export.md").read_text()
    briefs = [each.text for each in model.requests if Asked(each).kind == "brief"]
    assert sorted(FACT in text for text in briefs) == [False, True]
    assert any("Kopfstand" in each.text for each in model.requests if Asked(each).kind == "opening")
    assert sorted(path.name for path in tmp_path.iterdir()) == [".env", "config.yaml", "out"]

    (saved / "verdict-plain-first.json").unlink()
    model.requests.clear()
    assert run(tmp_path, {}, *arguments).returncode == 0
    assert [Asked(each).kind for each in model.requests] == ["judge"]


def test_no_role_can_spend_past_a_cap(tmp_path, model):
    (tmp_path / "config.yaml").write_text("budget: {day_usd: 0}\n")
    result = run(tmp_path, model.env, "--only", "vans")
    assert (result.returncode, model.requests) == (1, [])
    assert "Not finished, and not counted: 01-delivery-vans" in result.stdout
    assert "budget.day_usd" in result.stdout


def test_with_no_model_it_names_the_fix(tmp_path):
    result = run(tmp_path, {})
    assert (result.returncode, "Set ANTHROPIC_API_KEY" in result.stderr) == (2, True)
