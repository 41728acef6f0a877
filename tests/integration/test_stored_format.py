"""What a released version stored must open, whole, for good. Never rewrite a dump: add another beside it."""

import json
from pathlib import Path

import pytest

from roundtable.debate.events import Halted, Nudged, Pressed
from roundtable.debate.state import FORMAT_VERSION
from roundtable.record import record_of
from roundtable.slack.brief import brief
from roundtable.slack.card import card
from roundtable.store import keys
from roundtable.store.debates import NewerRecordError
from tests.dump import restore
from tests.world import until, world_in
from workers.evidence.source import Source

DUMPS = sorted((Path(__file__).parents[1] / "data").glob("store-v*.json"))


@pytest.fixture(params=DUMPS, ids=lambda path: path.stem)
def stored(request, tmp_path):
    dump = json.loads(request.param.read_text("utf-8"))
    with world_in(tmp_path, {"retention_days": 36_500}, sides=[]) as world:
        restore(world.engine.redis, dump["keys"])
        yield world, dump


def holds(new, old):
    """Whether everything in the old value is in the new one, which may have more fields."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_there_is_a_dump_of_every_format():
    assert [path.stem for path in DUMPS] == [f"store-v{version}" for version in range(1, FORMAT_VERSION + 1)]


def test_every_debate_opens_whole_with_its_sources_its_audit_trail_and_its_place_in_search(stored):
    world, dump = stored
    engine = world.engine
    assert {record["status"] for record in dump["records"]} == {"approved", "paused", "running"}
    for record in dump["records"]:
        debate = engine.debates.get(record["id"])
        assert holds(record_of(debate).model_dump(mode="json"), record)
        assert card(debate).blocks
        assert all(brief(debate, version).blocks for version in debate.briefs)
        assert engine.debates.audit(debate.id)[0]["action"] == "start"
        for reading in debate.readings:
            assert Source.model_validate_json(engine.debates.source(debate.id, reading.source)).passages
        if record["status"] == "approved":
            assert engine.debates.owner(record["channel"], debate.briefs[-1].ts) == debate.id
            assert engine.decisions.search(record["channel"], "stipends", 5) == [debate.id]
        if record["status"] == "paused":
            assert engine.apply(debate.id, Pressed("resume", "U1", "9999999999.0")).status == "waiting"


def test_a_debate_that_was_stored_in_the_middle_of_a_call_runs_on_to_its_brief(stored):
    world, dump = stored
    (running,) = [record["id"] for record in dump["records"] if record["status"] == "running"]
    world.env["ROUNDTABLE_LANE"] = running
    # As after a short outage: the debate's own clock has not moved on.
    debate = world.engine.debates.get(running)
    for timer in [effect for effect in debate.pending.values() if effect.type == "timer"]:
        world.engine.redis.zrem(keys.agenda(running), f"{running}/{timer.id}")
    world.engine.redis.set(keys.alive(running), 1)
    world.start("workers")
    assert until(lambda: world.engine.debates.get(running).briefs)


def test_a_record_from_a_newer_version_is_refused_clearly_and_left_untouched(stored):
    world, dump = stored
    (debate_id,) = [record["id"] for record in dump["records"] if record["status"] == "paused"]
    key, redis = keys.debate(debate_id), world.engine.redis
    newer = json.dumps(json.loads(redis.get(key)) | {"version": FORMAT_VERSION + 1, "stage": "dreaming"}).encode()
    redis.set(key, newer)

    for event in (Nudged(), Halted("Stop.")):
        with pytest.raises(NewerRecordError, match="upgrade to open it"):
            world.engine.apply(debate_id, event)
    world.engine.stop_all()
    export = world.cli("export")
    assert (export.returncode, len(export.stdout.splitlines()), "newer Roundtable" in export.stderr) == (1, 1, True)
    assert redis.get(key) == newer


def test_someone_who_acts_on_a_newer_record_in_slack_is_told_why_nothing_happens(tmp_path):
    with world_in(tmp_path) as world:
        thread = world.ask()
        brief_message = thread.brief()
        newer = thread.settled().model_copy(update={"version": FORMAT_VERSION + 1}).model_dump_json().encode()
        world.engine.redis.set(keys.debate(thread.id), newer)
        for act in (
            lambda: thread.say("reopen B is free now"),
            lambda: world.slack.react(brief_message, "+1"),
            lambda: world.slack.press(brief_message, "Details"),
        ):
            assert "upgrade to open it" in world.whisper_after(act).shown
        assert world.engine.redis.get(keys.debate(thread.id)) == newer


def test_a_form_that_meets_a_newer_record_stays_open_with_its_words(tmp_path):
    with world_in(tmp_path) as world:
        thread = world.ask()
        world.slack.press(thread.brief(), "Decide otherwise…")
        form = until(lambda: world.slack.views)[-1]
        newer = thread.settled().model_copy(update={"version": FORMAT_VERSION + 1})
        world.engine.redis.set(keys.debate(thread.id), newer.model_dump_json())
        with pytest.raises(TimeoutError):
            world.slack.submit(form, {"words": "Wait a year."})
        assert form.is_open
