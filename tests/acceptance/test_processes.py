"""Each side alone, over each transport, and what happens when one is away."""

import signal
import urllib.error
import urllib.request
from threading import Event

import pytest

from roundtable.sandbox.model import Reply
from roundtable.sandbox.slack import ADMIN, YOU
from tests.world import reply, until, world_in


def get(port, path, data=None, headers=None):
    try:
        with urllib.request.urlopen(
            urllib.request.Request(f"http://127.0.0.1:{port}{path}", data, headers or {})
        ) as answer:
            return answer.status, answer.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, ""


def test_the_bot_alone_acknowledges_a_stop_with_the_model_down_and_every_worker_dead(tmp_path):
    with world_in(tmp_path) as world:
        world.script(lambda asked: Reply(status=529))
        thread = world.ask()
        until(thread.asked)
        world.kill("workers")

        stop = thread.say("stop")
        assert thread.state.status == "stopped"
        until(lambda: "octagonal_sign" in stop.reactions)
        thread.shows(f"Stopped by <@{YOU}>")


def test_a_stop_aborts_the_call_when_every_worker_is_busy(tmp_path):
    with world_in(tmp_path, {"workers": {"threads": 1}}) as world:
        world.script(lambda asked: reply(asked, hold=Event()) if asked.kind == "opening" else None)
        thread = world.ask()
        (call,) = until(lambda: thread.asked("opening"))
        thread.say("stop")
        until(lambda: call.request.aborted)
        state = thread.settled()
        assert (len(thread.asked()), thread.turns) == (2, [])
        until(lambda: thread.state.cost_usd > world.model.bill_usd)
        assert state.status == "stopped"


def test_over_http_signed_requests_run_a_debate_and_unsigned_ones_are_refused(tmp_path):
    with world_in(tmp_path, sides=["workers"]) as world:
        del world.env["SLACK_APP_TOKEN"]
        world.env |= {"SLACK_SIGNING_SECRET": world.slack.signing_secret, "ROUNDTABLE_HTTP": "127.0.0.1:0"}
        world.start("bot")
        port = until(lambda: world.ready("bot"))[0]["port"]
        world.slack.request_url = f"http://127.0.0.1:{port}/slack/events"

        thread = world.ask("rounds:1 Should we?")
        world.slack.react(thread.brief(), "+1")
        thread.shows("Approved by")

        forged = f"command=/roundtable&text=stop-all&user_id={ADMIN}&channel_id=C1&response_url=x".encode()
        signed_badly = {"X-Slack-Signature": "v0=00", "X-Slack-Request-Timestamp": "1"}
        assert [get(port, "/slack/events", forged, headers)[0] for headers in ({}, signed_badly)] == [401, 401]
        assert not world.engine.ledger.halted()


def test_after_time_away_the_bot_finds_the_replies_and_reactions_that_it_missed(world):
    decided = world.ask("rounds:1 Should we?")
    decided.brief()
    world.script(lambda asked: reply(asked, hold=Event()) if asked.kind == "round" else None)
    running = world.ask()
    until(lambda: running.asked("round"))
    edited, deleted = running.say("It is 40k"), running.say("A secret")
    until(lambda: len(running.state.transcript.points) == 2)

    world.slack.react(decided.brief(), "+1", deliveries=0)
    world.slack.edit(edited, "It is 400k", deliveries=0)
    world.slack.delete(deleted, deliveries=0)
    running.say("stop", deliveries=0)
    world.slack.disconnect()

    decided.shows("Approved by")
    running.shows("Stopped by")
    assert [point.text for point in running.settled().transcript.points] == ["It is 400k"]


def test_sigterm_lets_the_call_in_flight_finish_and_the_next_worker_carries_on(tmp_path):
    with world_in(tmp_path) as world:
        go = Event()
        world.script(lambda asked: reply(asked, hold=go) if asked.kind == "frame" else None)
        thread = world.ask("rounds:1 Should we?")
        until(thread.asked)
        (worker,) = world.processes["workers"]
        worker.send_signal(signal.SIGTERM)
        go.set()
        assert world.kill("workers", signal.SIGTERM) == world.kill("bot", signal.SIGTERM) == [0]

        world.start("workers")
        thread.brief()
        assert len(thread.asked("frame")) == 1


def test_logs_metrics_and_the_audit_trail_hold_no_text_and_no_secret(world):
    go = Event()
    world.script(lambda asked: reply(asked, hold=go, say=f"Zanzibar {asked.kind}") if asked.speaker else None)
    thread = world.ask("Should we move to Zanzibar?")
    thread.say("Zanzibar is warm")
    go.set()
    world.slack.react(thread.brief(), "+1")
    thread.shows("Approved by")

    ports = [next(line["port"] for line in world.logs(side) if line["event"] == "metrics") for side in world.processes]
    assert [get(port, path)[0] for port in ports for path in ("/healthz", "/readyz")] == [200] * 4
    metrics, audit = get(ports[1], "/metrics")[1], world.cli("audit", thread.id).stdout
    assert 'roundtable_spend_usd{cap="day_usd"} 0.' in metrics
    assert 'roundtable_job_seconds_count{effect="speak",outcome="ok"}' in metrics
    assert all(f'"action": "{action}"' in audit for action in ("start", "steer", "floor", "charge", "approve"))
    assert all(any(line.get("debate") == thread.id for line in world.logs(side)) for side in world.processes)
    everything = metrics + audit + str([world.logs(side) for side in world.processes])
    secrets = [world.env[name] for name in ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "ANTHROPIC_API_KEY")]
    assert not any(text in everything for text in ["Zanzibar", *secrets])


def test_doctor_passes_a_sound_installation_and_names_each_fix_in_a_broken_one(world, tmp_path):
    sound = world.cli("doctor")
    assert (sound.returncode, {line.split()[0] for line in sound.stdout.splitlines()}) == (0, {"ok"})

    world.slack.scopes.remove("chat:write.customize")
    world.model.models.remove("claude-haiku-5-5")
    world.engine.redis.config_set("maxmemory-policy", "allkeys-lru", "appendonly", "no")
    broken = world.cli("doctor", SLACK_APP_TOKEN="xapp-wrong")
    world.slack.scopes.add("chat:write.customize")
    world.model.models.add("claude-haiku-5-5")
    world.model.refused.clear()

    assert broken.returncode == 1
    for fix in (
        "chat:write.customize is missing",
        "claude-haiku-5-5: The model's server does not know",
        "SLACK_APP_TOKEN",
        "appendonly yes",
        "noeviction",
    ):
        assert fix in broken.stdout


@pytest.mark.parametrize(
    ("side", "env", "fix"),
    [
        ("bot", {"SLACK_BOT_TOKEN": "xoxb-wrong"}, "Check SLACK_BOT_TOKEN"),
        ("bot", {"SLACK_APP_TOKEN": "xapp-wrong"}, "Check SLACK_APP_TOKEN"),
        ("workers", {"REDIS_URL": "unix:///nowhere/redis.sock"}, "Check REDIS_URL"),
    ],
)
def test_a_side_that_cannot_start_names_the_fix_with_no_traceback(tmp_path, side, env, fix):
    with world_in(tmp_path, sides=[]) as world:
        world.env |= env
        assert world.start(side).wait(60) == 2
        said = (tmp_path / f"{side}.log").read_text()
        assert fix in said
        assert "Traceback" not in said
