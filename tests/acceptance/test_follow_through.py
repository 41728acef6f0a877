"""A decision is carried out, reviewed, recalled and superseded."""

import json
from datetime import UTC, datetime, timedelta
from http.server import ThreadingHTTPServer
from threading import Event, Thread

from roundtable.record import record_of
from roundtable.record.madr import madr
from roundtable.sandbox.slack import BERLIN, GUEST, MELBOURNE, YOU
from tests.acceptance.test_webhooks import SECRET, Recorder
from tests.world import until, world_in

DAY = 86_400
STEPS = [{"step": "Tell payroll", "role": "HR", "date": ""}, {"step": "Announce it", "role": "", "date": ""}]


def in_days(days):
    return (datetime.now(UTC) + timedelta(days=days)).date().isoformat()


def test_one_decision_from_approval_through_its_steps_webhook_and_review_to_its_recall(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as server:
        server.got = []
        Thread(target=server.serve_forever, daemon=True).start()
        webhooks = [{"url": f"http://127.0.0.1:{server.server_port}/hook", "secret_env": "HOOK"}]
        with world_in(tmp_path, {"webhooks": webhooks}, env={"HOOK": SECRET}) as world:
            follow(world, lambda: [json.loads(body) for _, _, body in server.got])
        server.shutdown()


def test_a_form_whose_owners_slack_is_slow_to_name_is_answered_in_time_and_keeps_its_steps(world):
    slack, slow = world.slack, Event()
    world.script(lambda asked: {"steps": STEPS} if asked.kind == "brief" else None)
    thread = world.ask("rounds:1 Should we raise the payroll stipend?")
    slack.react(thread.brief(), "+1")
    slack.press(thread.notice("Next steps"), "Edit steps…")
    form, plan = slack.views[-1], {"owner-1": MELBOURNE, "owner-2": BERLIN}

    slack.fault = lambda method, _: slow.wait(1.5) and None if method.startswith("users.") else None
    assert "nothing was saved" in slack.submit(form, plan)["errors"]["text-1"]
    assert not any(task.owner for task in thread.state.outcome.standing.tasks)
    slow.set()
    assert not slack.submit(form, plan)
    assert [task.owner for task in thread.state.outcome.standing.tasks] == [MELBOURNE, BERLIN]


def follow(world, hooks):
    slack = world.slack
    world.script(lambda asked: {"steps": STEPS} if asked.kind == "brief" else None)
    thread = world.ask("rounds:1 Should we raise the payroll stipend?")
    brief = thread.brief()
    slack.react(brief, "+1")
    checklist = thread.notice("1. Tell payroll · HR")
    assert [step["text"] for step in until(hooks)[0]["data"]["decision"]["steps"]] == ["Tell payroll", "Announce it"]
    slack.pick_date(brief, in_days(30))

    world.restart()
    assert "has passed" in str(thread.fill(checklist, "Edit steps…", {"due-1": in_days(-3)}).errors)
    plan = {"owner-1": MELBOURNE, "due-1": in_days(3), "owner-2": GUEST, "due-2": in_days(3)}
    thread.fill(checklist, "Edit steps…", plan)
    until(lambda: slack.messages(MELBOURNE) and slack.messages(GUEST))
    slack.press(slack.messages(MELBOURNE)[0], "Done", user=MELBOURNE)
    until(lambda: ":white_check_mark: 1." in checklist.shown)
    listed = f"- [x] Tell payroll · {MELBOURNE} · by {in_days(3)}\n- [ ] Announce it · {GUEST} · by {in_days(3)}\n"
    assert listed in madr(record_of(thread.state))

    world.skip(6 * DAY)
    (overdue,) = until(lambda: slack.messages(YOU))
    assert ("overdue" in overdue.shown, "Announce it" in overdue.shown, len(slack.messages(MELBOURNE))) == (
        True,
        True,
        1,
    )

    world.skip(26 * DAY)
    slack.press(thread.notice("time to review"), "It went badly")
    until(lambda: len(hooks()) == 2)
    assert ([hook["type"] for hook in hooks()], len(slack.messages(YOU))) == (
        ["decision.approved", "decision.reviewed"],
        1,
    )

    world.restart()
    world.script(lambda asked: {"against": asked.passages[0][0]} if asked.kind == "brief" else None)
    later = world.ask("rounds:1 Should we cut the payroll stipend?")
    assert "goes against the decision of" in later.brief().shown
    assert all(text in later.asked("opening")[0].text for text in ("It went badly", "Announce it", "easier to promise"))
    slack.react(later.brief(), "+1")
    until(lambda: "Supersede the earlier decision" in later.brief().buttons)
    slack.press(later.brief(), "Supersede the earlier decision")
    thread.notice("*Superseded:*")
    until(lambda: checklist.buttons == [])
    slack.press(world.whisper_after(lambda: later.say("forget")), "Erase it")
    thread.notice("*Decided:*")
