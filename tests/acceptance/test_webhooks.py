"""Webhooks, from a decision in Slack to a receiver on this machine."""

import json
import re
import subprocess
import sys
import time
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import httpx2
import pytest
from standardwebhooks import Webhook

from roundtable.debate.commands import Actor, Forget, Review
from roundtable.sandbox.slack import YOU, Fault
from roundtable.store import keys
from tests.dump import contents
from tests.world import until, world_in

SECRET, OLD = ("whsec_" + b64encode(letter * 32).decode() for letter in (b"n", b"o"))
QUESTION = "rounds:1 Should we move to Zanzibar?"


class Recorder(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        status, headers = self.server.answer if self.path == "/public" else (200, {})
        self.server.got.append((self.path, dict(self.headers), body))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def running_world(tmp_path_factory):
    """Three webhooks: the documented receiver, and two that record what they get, of which one hears of everything."""
    folder = tmp_path_factory.mktemp("world")
    command = [sys.executable, Path(__file__).parents[2] / "examples/receiver.py", "0"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Recorder) as server,
        subprocess.Popen(command, cwd=folder, env={"HOOK_SECRET": SECRET}, text=True, **streams) as receiver,
    ):
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            here, documented = f"http://127.0.0.1:{server.server_port}", receiver.stdout.readline().strip()
            webhooks = [
                {"url": documented, "secret_env": "TICKETS"},
                {"url": f"{here}/public", "secret_env": "PUBLIC"},
                {"url": f"{here}/all", "secret_env": "ALL", "private": True},
            ]
            env = {"TICKETS": SECRET, "PUBLIC": f"{OLD} {SECRET}", "ALL": SECRET}
            with world_in(folder, {"webhooks": webhooks}, env=env) as world:
                world.receiver, world.documented = server, documented
                world.engine.webhooks = tuple(env)
                yield world
        finally:
            receiver.kill()
            server.shutdown()


@pytest.fixture(autouse=True)
def fresh(world):
    world.receiver.answer, world.receiver.got = (200, {}), []


def got(world, path):
    """The id and the verified payload of each request to a path."""
    requests = [(headers, body) for to, headers, body in world.receiver.got if to == path]
    return [(headers["webhook-id"], Webhook(SECRET).verify(body, headers)) for headers, body in requests]


def outcomes(thread, webhook="PUBLIC"):
    return [line["outcome"] for line in thread.audit("webhook") if line["webhook"] == webhook]


def approved(world, channel=None):
    thread = world.ask(QUESTION, channel=channel)
    world.slack.react(thread.brief(), "one")
    return thread


def hurry(thread):
    """Make its retries due, as time would."""
    waiting = thread.world.engine.debates.load(thread.id).unsent.work.pending
    thread.world.engine.redis.zadd(keys.agenda(keys.SLACK), {f"{thread.id}/{name}": 1 for name in waiting}, xx=True)


def test_the_documented_receiver_keeps_a_ticket_true_and_refuses_what_is_unsigned(world):
    thread = approved(world)

    def ticket(deliveries):
        until(lambda: outcomes(thread, "TICKETS") == ["delivered"] * deliveries)
        return json.loads((world.folder / "tickets" / f"{thread.id}.json").read_text())

    title, question = until(lambda: thread.state.outcome.decision).statement, thread.state.setup.question
    assert title
    assert ticket(1) == {"title": title, "question": question, "state": "open"}
    world.engine.apply(thread.id, Review(Actor(YOU, time.time()), 1, turned_out="well"))
    assert ticket(2)["state"] == "reviewed"
    world.slack.unreact(thread.brief(), "one")
    assert ticket(3)["state"] == "cancelled"
    assert httpx2.post(world.documented, json={"type": "decision.approved"}).status_code == 401

    _, headers, body = next(request for request in world.receiver.got if request[0] == "/public")
    assert Webhook(OLD).verify(body, headers)["data"]["id"] == thread.id


def test_a_failure_shows_and_is_retried_through_a_restart_in_order_under_one_id(world):
    world.receiver.answer = (307, {"Location": "/moved"})
    thread = approved(world)
    until(lambda: outcomes(thread))
    world.slack.unreact(thread.brief(), "one")
    until(lambda: len(got(world, "/all")) == 2)

    doctor = world.cli("doctor")
    port = [line["port"] for line in world.logs("workers") if line["event"] == "metrics"][-1]
    metrics = httpx2.get(f"http://127.0.0.1:{port}/metrics").text
    assert re.search(r"FAIL .*\(PUBLIC\) is failing.*307, and redirects are not followed", doctor.stdout)
    assert 'roundtable_webhooks_retrying{webhook="PUBLIC"} 1.0' in metrics
    assert 'roundtable_webhooks_total{outcome="retrying",webhook="PUBLIC"}' in metrics

    world.kill("workers")
    world.receiver.answer = (204, {})
    hurry(thread)
    world.start("workers")
    until(lambda: outcomes(thread).count("delivered") == 2)
    *approvals, withdrawal = got(world, "/public")
    assert [approvals[0], withdrawal] == got(world, "/all")
    assert approvals[1:] == approvals[:-1] != []
    assert (got(world, "/moved"), world.engine.deliveries.retrying("PUBLIC")) == ([], [])
    assert not any(text in doctor.stdout + metrics + str(thread.audit("webhook")) for text in ("Zanzibar", SECRET))


def test_a_private_channel_is_told_only_to_the_webhook_that_asks_for_it(world):
    thread = approved(world, world.slack.add_channel("board", private=True, bot_is_member=True))
    until(lambda: len(thread.audit("webhook")) == 3)
    assert [outcomes(thread, name) for name in ("TICKETS", "PUBLIC", "ALL")] == [["withheld"]] * 2 + [["delivered"]]
    assert [path for path, *_ in world.receiver.got] == ["/all"]


def test_nothing_is_sent_while_slack_cannot_say_that_the_channel_is_public_and_forget_leaves_no_text(world):
    thread = world.ask("rounds:1 Should we move to Timbuktu?")
    brief = thread.brief()
    world.slack.fault = lambda method, _: Fault.http(503) if method == "conversations.info" else None
    world.slack.react(brief, "one")
    until(lambda: outcomes(thread) and outcomes(thread, "ALL"))
    assert (outcomes(thread)[0], got(world, "/public")) == ("retrying", [])

    world.engine.apply(thread.id, Forget(Actor(YOU, time.time())))
    assert "erased" in outcomes(thread)
    assert "Timbuktu" not in str(contents(world.engine.redis))
    world.slack.fault = None
    until(lambda: thread.state is None)
    assert (
        [json.loads(body)["data"] for path, _, body in world.receiver.got if path == "/public"],
        world.engine.deliveries.retrying("PUBLIC"),
    ) == ([{"id": thread.id}], [])


def test_the_documented_receiver_deletes_the_ticket_of_a_forgotten_debate(world):
    thread = approved(world)
    ticket = world.folder / "tickets" / f"{thread.id}.json"
    until(ticket.exists)
    world.slack.press(world.whisper_after(lambda: thread.say("forget")), "Erase it")
    until(lambda: not ticket.exists() and thread.state is None)


def test_a_receiver_that_is_gone_is_not_tried_again_and_one_that_asks_for_time_gets_it(world):
    world.receiver.answer = (410, {})
    thread = approved(world)
    until(lambda: outcomes(thread) == ["given_up"])
    assert world.engine.deliveries.given_up("PUBLIC") == "It answered 410."

    world.receiver.answer = (429, {"Retry-After": "900"})
    world.slack.unreact(thread.brief(), "one")
    until(lambda: outcomes(thread) == ["given_up", "retrying"])
    (retry,) = [e for e in world.engine.debates.load(thread.id).unsent.work.pending.values() if e.webhook == "PUBLIC"]
    assert retry.at > time.time() + 800
    world.engine.apply(thread.id, Forget(Actor(YOU, time.time())))
