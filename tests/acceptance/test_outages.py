"""Outages, pauses on a small budget, and replies that must be asked for again."""

import json
import re
from threading import Event

import pytest

from roundtable.debate.effects import Speak
from roundtable.sandbox.model import Reply
from roundtable.store import keys
from tests.world import reply, until, wordy, world_in

CONFIG = {"debate": {"format": "panel"}}


def charged(thread):
    return sum(line["usd"] for line in thread.audit("charge"))


def first(kind, *replies):
    """A script that gives these replies to the first calls of a kind."""
    left = iter(replies)
    return lambda asked: next(left, None) if asked.kind == kind else None


@pytest.mark.parametrize("fault", [Reply(status=500), Reply(breaks="overloaded")], ids=["500", "in the stream"])
def test_an_outage_is_waited_out_for_nothing_and_the_debates_go_on_whole(world, fault):
    billed = world.model.bill_usd
    world.script(lambda asked: fault if asked.kind == "opening" else None)
    threads = [world.ask(f"rounds:1 Question {n}?") for n in range(2)]
    for thread in threads:
        thread.shows("busy")
    until(lambda: len(threads[0].asked("opening")) > 3)
    world.script(lambda asked: None)
    for thread in threads:
        assert "missing" not in thread.brief().shown
        assert (len(thread.state.transcript.spoken), thread.audit("failure")) == (4, [])
    assert sum(map(charged, threads)) == pytest.approx(world.model.bill_usd - billed, abs=1e-4)


def test_fifteen_cents_admit_a_whole_debate(world):
    thread = world.ask("budget:0.15 Should we?")
    assert "Cut short" not in thread.brief().shown
    assert len(thread.asked("ballot")) == 3


def test_fifteen_cents_hold_against_a_model_that_uses_all_its_room(world):
    billed = world.model.bill_usd
    world.script(wordy)
    thread = world.ask("budget:0.15 Should we?")
    assert "Cut short" in thread.brief().shown
    assert thread.asked("brief")
    assert world.model.bill_usd - billed <= 0.15


@pytest.mark.parametrize("budget", [0.15, 0.30])
def test_a_pause_during_every_call_costs_nothing_and_strands_nothing(world, budget):
    billed, held = world.model.bill_usd, []

    def script(asked):
        held.append(Event())
        return reply(asked, hold=held[-1])

    world.script(script)
    thread = world.ask(f"budget:{budget} Should we?")
    while until(lambda: thread.state.finished or not all(hold.is_set() for hold in held)) and not thread.state.finished:
        thread.say("pause")
        until(lambda: thread.state.status == "paused")
        until(lambda: [hold.set() for hold in held] and not thread.state.wants_slot)
        thread.say("resume")
        until(lambda: thread.state.status != "paused")
    assert "Cut short" not in thread.brief().shown
    assert [len(thread.asked(kind)) for kind in ("frame", "opening", "ballot", "brief")] == [1, 4, 3, 1]
    assert len(thread.audit("pause")) >= 5
    assert charged(thread) == pytest.approx(world.model.bill_usd - billed, abs=1e-4)


def test_a_step_that_has_not_begun_at_a_pause_makes_no_call(tmp_path):
    with world_in(tmp_path, {"workers": {"threads": 1}}) as world:
        go = Event()
        world.script(lambda asked: reply(asked, hold=go) if asked.kind == "opening" else None)
        thread = world.ask("rounds:1 Should we?")
        until(lambda: len(thread.state.work.of(Speak)) == 4)
        thread.say("pause")
        thread.shows("Paused")
        go.set()
        assert (len(thread.settled().transcript.spoken), len(thread.asked("opening")), thread.turns) == (1, 1, [])
        assert world.engine.ledger.slots() == (0, 0)
        thread.say("resume")
        thread.brief()
        assert (len(thread.turns), len(thread.asked("opening"))) == (4, 4)


def test_a_brief_that_is_retried_and_finished_during_a_pause_is_posted_even_if_the_day_has_run_out(tmp_path):
    with world_in(tmp_path) as world:
        go = Event()
        world.script(first("brief", Reply('{"a', stop_reason="max_tokens", hold=go)))
        thread = world.ask("rounds:1 Should we?")
        until(lambda: thread.asked("brief"))
        thread.say("pause")
        thread.shows("Paused")
        go.set()
        thread.settled()
        world.engine.redis.set(world.engine.ledger.shared_caps()["day_usd"].key, 20_000_000)
        thread.say("resume")
        assert "Cut short" not in thread.brief().shown
        assert [asked.request.body["max_tokens"] for asked in thread.asked("brief")] == [4_000, 8_000]


def test_a_cut_off_brief_with_no_money_for_more_room_is_written_with_less_thinking(tmp_path):
    with world_in(tmp_path, {"models": {"effort": {"brief": "medium"}}}) as world:
        world.script(first("brief", Reply('{"a', stop_reason="max_tokens")))
        thread = world.ask("budget:0.16 Should we?")
        assert "Cut short" not in thread.brief().shown
        assert [asked.request.body["output_config"]["effort"] for asked in thread.asked("brief")] == ["medium", "low"]


def test_with_money_to_spare_only_what_the_panel_shares_is_counted_and_only_once(world):
    world.ask("Should we?").brief()
    counts = world.model.counts
    thread = world.ask("Should we really?")
    thread.brief()
    assert world.model.counts == counts
    opening = thread.asked("opening")[0].request
    reserved = next(line["reserved_usd"] for line in thread.audit("charge") if line["purpose"] == "opening")
    assert opening.cost_usd < reserved < (len(opening.text) * 2.5 + opening.body["max_tokens"] * 10) / 1e6


def test_check_and_admission_agree_on_what_a_debate_needs(world):
    (world.folder / "low.yaml").write_text("budget: {debate_usd: 0.05}")
    warning = world.cli("check", ROUNDTABLE_CONFIG="low.yaml").stderr
    refusal = world.whisper_after(lambda: world.slack.command("budget:0.05 Why?", channel=world.channel)).shown
    about, needed = re.search(r"needs about \$([\d.]+)", warning), re.search(r"needs up to \$([\d.]+)", refusal)
    assert float(about[1]) == pytest.approx(float(needed[1]), rel=0.2)


def test_a_cut_off_reply_gets_more_room_and_a_rejected_one_the_reason(world):
    world.script(first("brief", Reply('{"a', stop_reason="max_tokens"), Reply('{"a')))
    thread = world.ask("rounds:1 Should we?")
    thread.brief()
    one, two, three = (asked.request for asked in thread.asked("brief"))
    assert two.body["max_tokens"] == three.body["max_tokens"] == 2 * one.body["max_tokens"]
    assert "attempt 1" not in one.text
    assert three.text.endswith("Your attempt 1 was cut off. Your attempt 2 could not be read. Put that right.")
    efforts = {asked.kind: asked.request.body["output_config"]["effort"] for asked in thread.asked()}
    assert (efforts["opening"], efforts["brief"]) == ("low", "low")


def test_longer_turns_and_a_higher_effort_get_more_room_and_a_brief_short_of_money_thinks_less(tmp_path):
    config = {"models": {"effort": {"turn": "medium", "brief": "max"}}, "debate": {"turn_words": 400}}
    with world_in(tmp_path, config) as world:

        def terms(text):
            thread = world.ask(text)
            thread.brief()
            bodies = {asked.kind: asked.request.body for asked in thread.asked()}
            return {kind: (body["output_config"]["effort"], body["max_tokens"]) for kind, body in bodies.items()}

        given = terms("Should we?")
        assert (given["opening"], given["ballot"]) == (("medium", 3_740), ("medium", 1_900))
        assert given["brief"] == ("max", 16_000)
        assert terms("budget:0.18 Should we?")["brief"] == ("low", 4_000)


def test_a_refusal_is_named_and_tried_on_another_model(world):
    world.script(first("frame", Reply(stop_reason="refusal")))
    thread = world.ask("rounds:1 Should we?")
    thread.brief()
    assert [asked.request.model for asked in thread.asked("frame")] == ["claude-sonnet-5-6", "claude-haiku-5-5"]
    assert "refusal (general harms)" in thread.audit("failure")[0]["reason"]
    assert thread.audit("charge")[0]["usd"] == 0


def test_what_follows_a_brief_is_not_charged_to_the_debates_own_cap(world):
    thread = world.ask("rounds:1 Should we?")
    thread.brief()
    own = keys.spend(f"debate:{thread.id}")
    before = world.engine.redis.get(own)
    thread.say("Hmm, and the night shift")
    until(lambda: any(line["purpose"] == "triage" for line in thread.audit("charge")))
    assert world.engine.redis.get(own) == before


def test_over_chat_completions_a_turn_may_use_tools_and_its_vote_is_still_counted(tmp_path):
    def script(asked):
        if asked.request.schema:
            return None
        if "calc " in asked.request.blocks[-1]:
            return Reply("Six, so I lean to A.")
        return Reply(tool_calls=[("calculate", {"expression": "2*3"})])

    with world_in(tmp_path, sides=["bot"]) as world:
        model, config = "lab/claude-sonnet-5-6", json.loads((tmp_path / "config.yaml").read_text())
        config["models"] = {
            **dict.fromkeys(("default", "moderator", "triage"), model),
            "endpoints": {"lab": {"api": "openai", "base_url": f"{world.model.url}/vllm/v1"}},
            "prices": {model: {"input": 2, "output": 10, "cache_read": 0.1}},
        }
        (tmp_path / "config.yaml").write_text(json.dumps(config))
        world.script(script)
        result = world.cli("ask", "--json", "--rounds", "1", "Should we?")
        assert result.returncode == 0, result.stderr
        state = world.engine.debates.get(json.loads(result.stdout)["id"])
        assert all(turn.vote and turn.findings for turn in state.transcript.spoken)
        assert (len(state.transcript.spoken), world.model.refused) == (4, [])
        assert state.cost_usd == pytest.approx(world.model.bill_usd, abs=1e-4)
