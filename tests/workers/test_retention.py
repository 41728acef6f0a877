"""Retention opens only what has come due, and leaves the posts of old decisions alone."""

import json
import time
from copy import deepcopy
from pathlib import Path

import pytest

from roundtable.config.settings import load
from roundtable.debate.commands import Actor, Expire, Withdraw
from roundtable.store import keys
from roundtable.store.embedded import redis_url
from roundtable.store.stored import FORMAT
from tests.table import ASKER, Table
from workers.chores import DAY, apply_retention
from workers.services import Services

RELEASED = json.loads((Path(__file__).parents[1] / "data" / "store-v1.json").read_text("utf-8"))


@pytest.fixture
def worker(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with redis_url(None, tmp_path) as url:

        def worker(days=30, lane=keys.SLACK):
            Path("config.yaml").write_text(f"retention_days: {days}")
            env = {"ANTHROPIC_BASE_URL": "http://127.0.0.1:9", "SLACK_API_URL": "http://127.0.0.1:9/api/"}
            return Services(load(env), url, lane)

        yield worker


def put(redis, name, record, days_old):
    record, at = deepcopy(record) | {"id": name}, time.time() - days_old * DAY
    record.get("debate", record).update(id=name, active_at=at)
    redis.set(keys.debate(name), json.dumps(record, separators=(",", ":")))
    redis.zadd(keys.DEBATES, {name: at})


def decided():
    return Table().run().react("one").run().stored.model_dump(mode="json")


def opened(services):
    """How many records a pass writes, and how many commands it takes."""
    redis = services.engine.redis
    redis.config_resetstat()
    apply_retention(services)
    calls = {name: stats["calls"] - stats["failed_calls"] for name, stats in redis.info("commandstats").items()}
    return calls.get("cmdstat_evalsha", 0), sum(calls.values())


def test_decisions_that_the_release_stored_are_opened_once_and_their_posts_are_not_edited(worker):
    services = worker()
    engine = services.engine
    (approved,) = [record["id"] for record in RELEASED["records"] if record["status"] == "approved"]
    old = json.loads(RELEASED["keys"][keys.debate(approved)]["string"]) | {"pending": {}}
    names = [f"d{n}" for n in range(30)]
    for name in names:
        put(engine.redis, name, old, days_old=100)
        engine.redis.hset(keys.sources(name), mapping=RELEASED["keys"][keys.sources(approved)]["hash"])
    put(engine.redis, "recent", old, days_old=20)

    assert opened(services)[0] == len(names)
    for stored in engine.debates.readable(names):
        assert (stored.debate.status, stored.thread.work.pending) == ("approved", {})
        assert not engine.redis.exists(keys.sources(stored.id))
    records, commands = opened(services)
    assert (records, commands < 10) == (0, True)
    assert opened(worker(days=10))[0] == 1


def test_a_decision_that_is_withdrawn_after_it_was_kept_comes_due_again(worker):
    services = worker()
    put(services.engine.redis, "d", decided(), days_old=100)
    apply_retention(services)
    assert not services.engine.apply("d", Withdraw(Actor(ASKER, time.time()), 1, gesture="one")).outcome.standing
    apply_retention(worker(days=0))
    assert services.engine.debates.get("d").outcome.warned_at


def test_an_undecided_debate_is_erased_only_a_week_after_its_decider_is_told_and_any_reply_keeps_it():
    def expire(table):
        return table.apply(Expire(table.now + 1)).debate.erased

    table = Table().run()
    assert not expire(table)
    table.now += 8 * DAY
    assert not expire(table)  # Slack has not taken the notice yet
    assert ("will be erased" in table.run().shown("expiring"), table.posted("expiring")[0].to) == (True, ASKER)
    assert "will be erased" not in table.say("Still thinking").run().shown("expiring")
    assert [expire(table.wait(days * DAY)) for days in (0, 6, 2)] == [False, False, True]
    assert len(table.posted("expiring")) == 2


def test_what_cannot_be_erased_yet_is_not_passed_over_for_good(worker):
    services = worker()
    engine, undecided = services.engine, Table().run().react("x").run().stored.model_dump(mode="json")
    put(engine.redis, "newer", undecided | {"version": FORMAT + 1}, days_old=90)
    put(engine.redis, "shown", undecided | {"thread": None}, days_old=80)
    put(engine.redis, "team", undecided, days_old=70)
    engine.redis.set(keys.alive("shown"), 1)

    apply_retention(worker(lane="a-terminal"))
    assert not engine.debates.get("team").erased
    apply_retention(services)
    assert [engine.debates.get(name).erased for name in ("shown", "team")] == [False, True]

    put(engine.redis, "newer", undecided, days_old=90)
    apply_retention(services)
    assert engine.debates.get("newer").erased
    engine.redis.delete(keys.alive("shown"))
    apply_retention(services)
    assert engine.debates.get("shown") is None
