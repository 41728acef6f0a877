"""Screenshots and scans are transcribed by a model, once each, within the caps."""

from itertools import count
from threading import Event

from roundtable.sandbox.model import Reply
from roundtable.store import keys
from tests.files import picture
from tests.world import ONE_ROUND, reply, until

CONFIG = ONE_ROUND
SHOTS = {f"{colour}.png": picture(colour=colour) for colour in ("red", "blue")}


def mention(world, files, options=""):
    text = f"<@{world.slack.bot_user}> {options} Sign it?"
    return world.opened_by(lambda: world.slack.say(text, channel=world.channel, files=files))


def test_a_screenshot_is_evidence_and_a_busy_model_costs_no_page_twice(world):
    answers = iter([{"text": "Quote: €41,300"}, Reply(status=429, retry_after=0), {"text": "Valid to May"}])
    says = {"say": "It is €41,300 [red.png p.1]."}
    world.script(lambda asked: next(answers) if asked.kind == "transcribe" else says if asked.speaker else None)
    thread = mention(world, SHOTS)
    thread.brief()
    assert len(thread.asked("transcribe")) == 3
    assert "Valid to May" in thread.asked("opening")[0].text
    assert thread.turns[0].shown == "It is €41,300."  # with no mark of an estimate
    thread.shows("red.png (transcribed by a model)")
    assert world.engine.redis.hlen(keys.sources(thread.id)) == 2
    assert not world.engine.redis.exists(keys.pages(thread.id))


def test_a_page_that_the_model_fails_on_leaves_the_other_sources_and_no_more_than_ten_are_paid_for(world):
    calls = count()
    world.script(lambda a: Reply(stop_reason="refusal") if a.kind == "transcribe" and next(calls) < 2 else None)
    thread = mention(world, {f"{n}.png": picture(10 + n) for n in range(11)})
    readings = until(lambda: thread.state.evidence.readings)
    assert [reading.by_model for reading in readings] == [False, *[True] * 9, False]
    assert "could not be transcribed" in readings[0].problems[0]
    assert "attach the rest in a reply" in readings[10].problems[0]


def test_pages_that_the_budget_cannot_cover_are_named_and_the_cap_holds(world):
    world.script(lambda asked: {"text": "A long page. " * 1200} if asked.kind == "transcribe" else None)
    thread = mention(world, {f"{n}.png": picture(10 + n) for n in range(10)}, "budget:0.40")
    readings = until(lambda: thread.state.evidence.readings)
    assert readings[0].by_model
    assert readings[-1].problems[0].startswith("too little budget")
    assert sum(asked.request.cost_usd for asked in thread.asked()) <= 0.40


def test_a_stop_ends_the_transcribing(world):
    held = Event()
    world.script(lambda asked: reply(asked, hold=held) if asked.kind == "transcribe" else None)
    thread = mention(world, SHOTS)
    (call,) = until(lambda: thread.asked("transcribe"))
    thread.press("Stop")
    until(lambda: call.request.aborted)
    held.set()
    thread.settled()
    assert len(thread.asked()) == 1


def test_a_pause_ends_the_transcribing_after_its_page_and_no_page_is_paid_for_twice(world):
    held = Event()
    world.script(lambda asked: reply(asked, hold=held) if asked.kind == "transcribe" else None)
    thread = mention(world, SHOTS)
    until(lambda: thread.asked("transcribe"))
    thread.press("Pause")
    thread.shows("Paused")
    held.set()
    thread.settled()
    assert len(thread.asked()) == 1
    thread.press("Resume")
    thread.brief()
    assert len(thread.asked("transcribe")) == 2


def test_a_worker_that_dies_while_reading_has_used_an_attempt(world):
    held = Event()
    world.script(lambda asked: reply(asked, hold=held) if asked.kind == "transcribe" else None)
    thread = mention(world, SHOTS)
    until(lambda: thread.asked("transcribe"))
    world.kill("workers")
    world.start("workers")
    until(lambda: len(thread.asked("transcribe")) == 2)
    (read,) = (effect for effect in world.engine.debates.load(thread.id).pending.values() if effect.type == "read")
    held.set()
    assert [error.partition(";")[0] for error in read.errors] == ["a worker stopped while reading it"]
    assert all(reading.source for reading in until(lambda: thread.state.evidence.readings))
