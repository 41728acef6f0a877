"""What an operator meets: a Redis that dies or refuses writes, a slow start, and an app with the older scopes."""

import json
import os
import re
import signal
import socket
from pathlib import Path

import httpx2
import pytest
from redis import Redis

from roundtable.debate.commands import Actor, Forget
from roundtable.sandbox.model import LocalModel
from roundtable.sandbox.model.script import script
from roundtable.sandbox.slack import ADMIN, Fault, LocalSlack
from roundtable.slack.manifest import OPTIONAL_SCOPES
from roundtable.store import keys
from roundtable.store.embedded import redis_url, revive
from tests.table import Table
from tests.terminal import ROUNDTABLE, living, up_in
from tests.world import until, world_in


def child(up, name):
    return until(lambda: [pid for pid, command in up.children().items() if re.search(name, command)])[0]


def test_up_is_no_fault_while_its_worker_starts_restarts_its_redis_and_exits_if_it_cannot(tmp_path):
    with (
        LocalSlack() as slack,
        LocalModel(script) as model,
        up_in(tmp_path, program=ROUNDTABLE, ROUNDTABLE_METRICS="127.0.0.1:0", **slack.env, **model.env) as up,
    ):
        os.kill(worker := child(up, "workers.main"), signal.SIGSTOP)
        try:
            until(lambda: slack.connected)
            slack.command("Should we offer unlimited PTO?")
            assert [message.shown for message in slack.ephemerals() if "worker" in message.shown] == []
            os.kill(child(up, "(redis|valkey)-server"), signal.SIGKILL)
            up.says("started again")
        finally:
            os.kill(worker, signal.SIGCONT)
        until(lambda: slack.messages())

        children, log = up.children(), next((tmp_path / "data" / "redis").glob("appendonly*"))
        for file in list(log.iterdir()) if log.is_dir() else [log]:
            (ruined := tmp_path / "ruined").write_text("ruined\n")
            ruined.replace(file)
        os.kill(child(up, "(redis|valkey)-server"), signal.SIGKILL)
        up.says("Redis did not start")
        assert up.process.wait(60) == 2
        assert not children.keys() & living().keys()


@pytest.mark.parametrize("name", ["data", "long " * 30], ids=["short", "long"])
def test_an_embedded_redis_comes_back_at_the_same_address(tmp_path_factory, name):
    with redis_url(None, tmp_path_factory.mktemp("d") / name) as url:
        with Redis.from_url(url) as redis:
            redis.set("spent", 42)
            assert not revive()
            os.kill(redis.info()["process_id"], signal.SIGKILL)
        until(revive)
        with Redis.from_url(url) as redis:
            assert redis.get("spent") == b"42"
    assert not revive()


@pytest.fixture(scope="module")
def worker_alone(tmp_path_factory):
    with world_in(tmp_path_factory.mktemp("world"), sides=["workers"]) as world:
        yield world


@pytest.mark.parametrize(
    ("breaks", "mends", "cause"),
    [
        ("CONFIG SET maxmemory 1", "CONFIG SET maxmemory 0", "out of memory"),
        ("REPLICAOF 127.0.0.1 {port}", "REPLICAOF NO ONE", "read-only"),
    ],
)
def test_a_redis_that_refuses_writes_is_named_by_readyz_doctor_and_stop_all(worker_alone, breaks, mends, cause):
    world, redis = worker_alone, worker_alone.engine.redis
    port = next(line["port"] for line in world.logs("workers") if line["event"] == "metrics")
    with socket.socket() as nobody:
        nobody.bind(("127.0.0.1", 0))
        redis.delete(keys.alive(keys.SLACK))
        redis.execute_command(*breaks.format(port=nobody.getsockname()[1]).split())
        try:
            ready = httpx2.get(f"http://127.0.0.1:{port}/readyz")
            doctor, stop, export = (world.cli(command) for command in ("doctor", "stop-all", "export"))
        finally:
            redis.execute_command(*mends.split())
    assert (ready.status_code, doctor.returncode, stop.returncode, export.returncode) == (503, 1, 2, 0)
    assert all(cause in said for said in (ready.text, doctor.stdout, stop.stderr))
    assert "worker is running" not in doctor.stdout
    assert "Traceback" not in stop.stderr
    assert "may not have been stopped" in stop.stderr
    assert httpx2.get(f"http://127.0.0.1:{port}/readyz").status_code == 200
    until(lambda: world.engine.agenda.has_workers(keys.SLACK))


def test_doctor_passes_an_app_with_the_older_scopes_and_says_what_they_would_add(worker_alone, monkeypatch):
    monkeypatch.setattr(worker_alone.slack, "scopes", worker_alone.slack.scopes - OPTIONAL_SCOPES.keys())
    doctor = worker_alone.cli("doctor")
    assert doctor.returncode == 0
    assert all(re.search(f"warn .*{scope} .*Without it", doctor.stdout) for scope in OPTIONAL_SCOPES)
    assert "reinstall the app" in doctor.stdout


def test_the_warning_at_80_percent_is_kept_until_the_messages_tab_is_on(worker_alone):
    world, redis = worker_alone, worker_alone.engine.redis
    world.slack.fault = lambda method, _: Fault.error("messages_tab_disabled") if method == "chat.postMessage" else None
    redis.set(world.engine.ledger.shared_caps()["month_usd"].key, 190_000_000)
    until(lambda: redis.ttl(keys.lease("warning")) > 60)
    world.slack.fault = None
    redis.delete(keys.lease("warning"))  # as an hour would
    assert "$190.00" in until(lambda: world.slack.messages(ADMIN))[0].text


def test_audit_includes_erased_debates(worker_alone):
    engine = worker_alone.engine
    engine.open(Table().debate.model_copy(update={"channel": "", "now": 0}))
    engine.apply("d", Forget(Actor(ADMIN, 0, admin=True)))
    assert engine.debates.get("d") is None
    lines = map(json.loads, worker_alone.cli("audit").stdout.splitlines())
    assert [line["action"] for line in lines if line["debate"] == "d"] == ["start", "forget", "erased"]


def test_the_images_data_folder_is_a_volume():
    dockerfile = (Path(__file__).parents[2] / "Dockerfile").read_text()
    assert re.findall(r"^VOLUME (\S+)", dockerfile, re.MULTILINE) == re.findall(r"ROUNDTABLE_DATA=(\S+)", dockerfile)
