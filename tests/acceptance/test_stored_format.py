"""What a released version stored must open, whole, for good. Never rewrite a dump: add another beside it."""

import gzip
import json
import time
from pathlib import Path

import pytest

from roundtable.debate.commands import Actor, Halt, Steer, Tick
from roundtable.evidence.source import Source
from roundtable.record import record_of
from roundtable.record.madr import madr
from roundtable.slack import views
from roundtable.store import keys
from roundtable.store.debates import NewerRecordError
from roundtable.store.stored import FORMAT
from roundtable.text import strings_in
from tests.dump import contents, restore
from tests.restoring import aged, restore_state
from tests.world import Thread, until, world_in

DATA = Path(__file__).parents[1] / "data"
STATES = json.loads(gzip.decompress((DATA / "store-v1-states.json.gz").read_bytes()))["states"]
WORDS = ("headline", "caveats", "reasons", "missing_fact", "choose_otherwise_if", "assumptions", "open_points", "extra")
DUMPS = sorted(DATA.glob("store-v*.json"))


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


def from_the_future(thread):
    thread.settled()
    return (
        thread.world.engine.debates.load(thread.id)
        .model_copy(update={"version": FORMAT + 1})
        .model_dump_json()
        .encode()
    )


def test_each_state_that_format_1_could_be_in_exports_all_that_it_did(tmp_path):
    with world_in(tmp_path, sides=[]) as world:
        for name, state in STATES.items():
            restore_state(world, state)
            debate = world.engine.debates.get(state["id"])
            record = record_of(debate)
            if name == "forgetting":
                assert debate.erased
            elif name == "brief_post_pending":  # its brief now counts as written
                assert holds(record.model_dump(mode="json"), state["record"] | {"status": "recommended", "brief": {}})
            else:
                assert holds(record.model_dump(mode="json"), state["record"]), name
                exported, brief = madr(record).replace("\\", ""), state["record"]["brief"] or {}
                said = [*strings_in([brief.get(part) for part in WORDS]), *(each.text for each in record.transcript)]
                assert [text for text in said if text not in exported] == [], name


def test_each_state_that_format_1_could_be_in_carries_on_to_a_decision(tmp_path):
    budget = {"day_usd": 1000, "month_usd": 1000, "follow_ups_day_usd": 100, "concurrent_debates": 50}
    with world_in(tmp_path, {"budget": budget, "retention_days": 36_500}, sides=[]) as world:
        threads = {}
        for name, state in STATES.items():
            restore_state(world, aged(state, time.time() - state["captured_at"]))
            for card in world.slack.messages(state["slack"]["channel"]) if state["slack"] else ():
                if card.kind == "card":
                    threads[name] = Thread(world, card, 0)
        world.start("bot"), world.start("workers")
        until(lambda: world.slack.connected and world.ready("workers"))

        forgetting = threads.pop("forgetting")
        for name, thread in threads.items():
            if thread.state.run.brake:
                thread.say("resume")
            if name == "room_waiting":
                thread.say("We have 140")
        for name, thread in threads.items():
            state = until(lambda thread=thread: thread.state.finished and thread.settled(), 120)
            assert [turn.text[:40] for turn in thread.turns][: len(state.transcript.spoken)] == [
                t.say[:40] for t in state.transcript.spoken
            ] or state.outcome.follow_ups, name
            assert len(thread.posts("brief")) == len(state.outcome.briefs), name
            if not state.outcome.decision:
                world.slack.react(thread.posts("brief")[-1], "one" if state.options.labels else "+1")
                thread.shows("Approved by")

        announced = [post.text for post in threads["version_2_approved"].posts("notice") if "Decided" in post.text]
        assert len(announced) == 2  # neither is made again
        assert threads["follow_up_in_flight"].state.outcome.follow_ups
        assert threads["review_date"].settled().work.pending
        assert until(
            lambda: all(
                world.engine.debates.get(STATES[name]["id"]).outcome.briefs for name in ("entering", "reading_file")
            )
        )
        until(lambda: forgetting.state is None)
        assert f"debate:{forgetting.id}" not in [key.removeprefix(keys.PREFIX) for key in contents(world.engine.redis)]
        assert [line for side in world.processes for line in world.logs(side) if line["level"] == "error"] == []


def test_there_is_a_dump_of_every_format():
    assert [path.stem for path in DUMPS] == [f"store-v{version}" for version in range(1, FORMAT + 1)]


def test_every_debate_opens_whole_with_its_sources_its_audit_trail_and_its_place_in_search(stored):
    world, dump = stored
    engine = world.engine
    engine.decisions.catch_up()
    assert {record["status"] for record in dump["records"]} == {"approved", "paused", "running"}
    for record in dump["records"]:
        stored = engine.debates.load(record["id"])
        debate, thread = stored.debate, stored.thread
        assert holds(record_of(debate).model_dump(mode="json"), record)
        assert not thread or all(views.of(debate, thread, post).blocks for post in thread.posted)
        assert engine.debates.audit(debate.id)[0]["action"] == "start"
        for reading in debate.evidence.readings:
            assert Source.model_validate_json(engine.debates.source(debate.id, reading.source)).passages
        if record["status"] == "approved":
            assert engine.debates.owner(record["channel"], thread.ts_of("brief", 2)) == debate.id
            assert engine.decisions.related(record["channel"], "stipends", 5) == [debate.id]
            assert engine.decisions.search([record["channel"]], "stipends", 5).ids[0] == debate.id
        if record["status"] == "paused":
            assert engine.apply(debate.id, Steer(Actor("U1", 9e9), "resume")).status == "waiting"


def test_a_debate_that_was_stored_in_the_middle_of_a_call_runs_on_to_its_brief(stored):
    world, dump = stored
    (running,) = [record["id"] for record in dump["records"] if record["status"] == "running"]
    world.env["ROUNDTABLE_LANE"] = running
    # As after a short outage: the debate's own clock has not moved on.
    debate = world.engine.debates.get(running)
    for timer in [effect for effect in debate.work.pending.values() if effect.type == "timer"]:
        world.engine.redis.zrem(keys.agenda(running), f"{running}/{timer.id}")
    world.engine.redis.set(keys.alive(running), 1)
    world.start("workers")
    assert until(lambda: world.engine.debates.get(running).outcome.briefs)


def test_a_record_from_a_newer_version_is_refused_clearly_and_left_untouched(stored):
    world, dump = stored
    (debate_id,) = [record["id"] for record in dump["records"] if record["status"] == "paused"]
    key, redis = keys.debate(debate_id), world.engine.redis
    newer = json.dumps(json.loads(redis.get(key)) | {"version": FORMAT + 1, "stage": "dreaming"}).encode()
    redis.set(key, newer)

    for event in (Tick(), Halt("Stop.")):
        with pytest.raises(NewerRecordError, match="upgrade to open it"):
            world.engine.apply(debate_id, event)
    world.engine.stop_all()
    export = world.cli("export")
    assert (export.returncode, len(export.stdout.splitlines()), "newer Roundtable" in export.stderr) == (1, 1, True)
    assert redis.get(key) == newer


def test_someone_who_acts_on_a_newer_record_in_slack_is_told_why_nothing_happens(tmp_path):
    with world_in(tmp_path) as world:
        thread = world.ask("rounds:1 Should we?")
        brief_message = thread.brief()
        newer = from_the_future(thread)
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
        thread = world.ask("rounds:1 Should we?")
        world.slack.press(thread.brief(), "Decide otherwise…")
        form = until(lambda: world.slack.views)[-1]
        newer = from_the_future(thread)
        world.engine.redis.set(keys.debate(thread.id), newer)
        with pytest.raises(TimeoutError):
            world.slack.submit(form, {"words": "Wait a year."})
        assert form.is_open
