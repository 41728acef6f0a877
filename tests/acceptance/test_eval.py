"""`make eval` on real processes, with a scripted model in every role."""

import json
import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import evals
from roundtable.sandbox.model import LocalModel, Reply
from roundtable.sandbox.model.script import Asked
from tests import forking
from tests.world import reply

PLAIN = "Just do it."
AGENT = "Wait a week."
FACT = "Das Gehäuse ist gerissen."
SIDES = ("brief", "plain")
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
        case "agent" if len(request.body["messages"]) == 1:
            return Reply(
                tool_calls=[("calculate", {"expression": "50 * 111"}), ("ask_team", {"questions": "Any news?"})]
            )
        case "agent":
            return Reply(json.dumps({"answer": AGENT}))
        case "findings":
            return Reply(json.dumps({"findings": ["the price", "the date"]}))
        case "judge":
            answers = re.findall(r"<(first|second|third|fourth)>\n(.*)", asked.text)
            ranks = {place: {PLAIN: 3, AGENT: 2}.get(begins, 1) for place, begins in answers}
            marks = {
                place: {"right_decision": rank < 3, "deadline": "missed", "easier": 4 - rank, "preferred": rank}
                for place, rank in ranks.items()
            }
            return Reply(json.dumps({"reasoning": "", **marks}))
    return reply(asked, ask="Is anything about to change?") if asked.speaker and asked.round else reply(asked)


@pytest.fixture
def model():
    with LocalModel(script) as model:
        yield model
    assert model.refused == []


def of_kind(model, kind):
    return [each for each in model.requests if Asked(each).kind == kind]


def run(folder, env, *arguments):
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "PYTHONPATH": str(Path(evals.__file__).parents[1]), **env}
    command = [sys.executable, "-P", "-m", "evals.run", "--out", "out", *arguments]
    return forking.run(command, cwd=folder, env=env, timeout=180)


def test_a_run_reports_saves_and_resumes(tmp_path, model):
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in (NOT_OURS | model.env).items()))
    (tmp_path / "config.yaml").write_text("debate: {format: board}\n")
    arguments = ["--only", "vans", "--only", "fachmesse", "--judge", "claude-opus-5-6"]
    first = run(tmp_path, {}, *arguments)
    assert first.returncode == 0, first.stderr

    lines = [" ".join(line.split()) for line in first.stdout.splitlines()]
    assert {
        "| Preferred: brief / tie / plain | 1 / 0 / 0 | 1 / 0 / 0 | 2 / 0 / 0 |",
        "| Preferred: control / tie / plain | 0 / 1 / 0 | 0 / 1 / 0 | 0 / 2 / 0 |",
        "| Easier to act on: brief / tie / agent | 0 / 0 / 1 | 0 / 0 / 1 | 0 / 0 / 2 |",
        "| Right decision: agent | 1 of 1 | 1 of 1 | 2 of 2 |",
        "| Asked needlessly: brief | 1 of 1 | - | 1 of 1 |",
        "| Distinct findings, median | 2 | 2 | 2 |",
    } <= set(lines)
    bills = [line.strip("| ").split(" | ") for line in lines[-6:]]
    assert sum(float(calls) * 2 for _, calls, _, _ in bills) == len(model.requests)
    assert sum(float(total[1:]) for *_, total in bills) == pytest.approx(model.bill_usd, abs=0.003)
    judging = sorted(Asked(each).kind for each in model.requests if each.model == "claude-opus-5-6")
    assert judging == ["findings"] * 2 + ["judge"] * 4
    assert [each.text.count("<statement>") for each in of_kind(model, "findings")] == [4, 4]
    heard = [json.dumps(each.body["messages"][2:], ensure_ascii=False) for each in of_kind(model, "agent")]
    assert (sum(FACT in each for each in heard), sum("5,550" in each or "5550" in each for each in heard)) == (1, 2)

    saved = tmp_path / "out" / "02-fachmesse"
    assert f"## die Leitung des Prüffelds\n\n{FACT}" in (saved / "thread.md").read_text()
    assert "Aquatechnika" in (saved / "export.md").read_text()
    briefs = [each.text for each in model.requests if Asked(each).kind == "brief"]
    assert sorted(FACT in text for text in briefs) == [False, True]
    assert any("Kopfstand" in each.text for each in model.requests if Asked(each).kind == "opening")
    assert sorted(path.name for path in tmp_path.iterdir()) == [".env", "config.yaml", "out"]

    model.requests.clear()
    assert run(tmp_path, {}, *arguments, "--again", "plain").returncode == 0
    assert [Asked(each).kind for each in model.requests] == ["plain"] * 2


def test_sides_are_answered_apart_on_the_day_of_the_case_and_judged_later(tmp_path, model):
    case = shutil.copytree(Path(evals.__file__).parent / "cases/tuning/01-delivery-vans", tmp_path / "cases" / "vans")
    (case / "date.txt").write_text("2024-02-29")
    answer = {"date": "2024-02-02", "role": "the buyer", "text": "Yes & no."}
    post = {"date": "2024-02-01", "role": "the driver", "text": "Is the ramp mended?", "replies": [answer]}
    (case / "history.json").write_text(json.dumps([post]))

    early = run(tmp_path, model.env, "cases", "--work", "judge")
    assert (early.returncode, "Run it with --side brief" in early.stdout, model.requests) == (1, True, [])
    with ThreadPoolExecutor() as pool:
        runs = pool.map(lambda side: run(tmp_path, model.env, "cases", "--work", "answer", "--side", side), SIDES)
        assert [each.returncode for each in runs] == [0, 0]
    (plain,), brief = of_kind(model, "plain"), of_kind(model, "brief")[0]
    assert "29 February 2024" in json.dumps(plain.body)
    assert "2024-02-29" in brief.text
    assert json.loads((tmp_path / "out/vans/record.json").read_text())["created_at"].startswith("2024-02-29T12:0")

    model.requests.clear()
    judged = run(tmp_path, model.env, "cases", "--work", "judge", *(f"--side={side}" for side in SIDES))
    assert judged.returncode == 0, judged.stderr
    assert sorted(Asked(each).kind for each in model.requests) == ["findings", "judge", "judge"]


def test_no_role_can_spend_past_a_cap(tmp_path, model):
    (tmp_path / "config.yaml").write_text("budget: {day_usd: 0}\n")
    result = run(tmp_path, model.env, "--only", "vans")
    assert (result.returncode, model.requests) == (1, [])
    assert "Not finished, and not counted: 01-delivery-vans" in result.stdout
    assert "budget.day_usd" in result.stdout


def test_with_no_model_it_names_the_fix(tmp_path):
    result = run(tmp_path, {})
    assert (result.returncode, "Set ANTHROPIC_API_KEY" in result.stderr) == (2, True)
