"""Races and refusals between the product and Slack, none of which may strand a debate or a person."""

from threading import Event, Timer

import pytest

from roundtable.sandbox.model import Reply
from roundtable.sandbox.slack import COLLEAGUE, YOU
from tests.world import ONE_ROUND, reply, until, world_in

CONFIG = ONE_ROUND


def test_a_stopped_reopening_can_be_approved_and_a_failed_debate_decided_with_no_call(world):
    thread = world.ask()
    brief = thread.brief()
    world.script(lambda asked: Reply(status=401))
    thread.say("reopen x", user=COLLEAGUE)
    thread.say("stop", user=COLLEAGUE)
    thread.settled()
    world.slack.react(brief, "+1")
    thread.shows("Approved by")

    failed = world.ask()
    failed.shows("Failed")
    calls = len(world.model.requests)
    failed.fill(failed.card, "Decide now…", {"words": "Wait a year."})
    failed.notice("*Decided:* Wait a year.")
    assert len(world.model.requests) == calls


@pytest.mark.parametrize("act", ["react", "reopen"])
def test_what_comes_after_slack_shows_the_brief_but_before_we_know_it_is_kept(world, act):
    shown, go = Event(), Event()

    def after(method, args):
        if method == "chat.postMessage" and args["metadata"]["event_type"] == "roundtable_brief" and not go.is_set():
            shown.set()
            go.wait(60)

    world.slack.after = after
    thread = world.ask()
    assert shown.wait(60)
    world.slack.react(thread.posts("brief")[0], "+1") if act == "react" else thread.say("reopen B is free now")
    go.set()
    assert thread.shows("Approved by") if act == "react" else thread.brief(2)


def test_slow_triage_delays_no_post(tmp_path):
    with world_in(tmp_path, {"workers": {"threads": 4}}) as world:
        slow = world.ask("rounds:1 Slow?")
        slow.brief()
        go = Event()
        world.script(lambda asked: reply(asked, hold=go) if asked.kind == "triage" else None)
        for n in range(5):
            slow.say(f"Point {n}")
        until(lambda: len(slow.asked("triage")) == 4)
        slow.say("why")
        slow.notice("Who got the floor")
        assert slow.state.transcript.points == []
        go.set()


@pytest.mark.parametrize("trouble", ["kick", "archive", "token"])
def test_when_slack_is_back_a_failed_debates_card_offers_retry(world, trouble):
    slack, go = world.slack, Event()
    switch = {
        "kick": lambda on: (slack.leave if on else slack.join)(world.channel, slack.bot_user),
        "archive": lambda on: slack.archive(world.channel, archived=on),
        "token": lambda on: setattr(slack, "token_revoked", on),
    }[trouble]
    world.script(lambda asked: reply(asked, hold=go) if asked.kind == "opening" else None)
    thread = world.ask("rounds:2 Should we?")
    thread.shows("Reply to steer")
    switch(True)
    go.set()
    until(lambda: thread.state.status == "failed" and len(thread.audit("failure")) > 2)
    if trouble != "token":
        until(lambda: [told for told in slack.messages(YOU) if f"<#{world.channel}> is held up" in told.shown])
    switch(False)
    thread.press("Retry")
    thread.brief()
    assert sum(f"<#{world.channel}>" in told.shown for told in slack.messages(YOU)) <= 1
    assert (len(thread.turns), [note.buttons for note in thread.posts("notice") if thread.settled()]) in (
        (8, []),
        (8, [[]]),
    )


def test_a_post_that_takes_longer_than_any_other_call_may_is_sent_once(world):
    landed = Event()

    def slow(method, args):
        if method == "chat.postMessage" and args.get("username") and not landed.is_set():
            Timer(12, landed.set).start()
            landed.wait()

    world.slack.fault = slow
    thread = world.ask("Should we?")
    thread.brief()
    assert len(thread.turns) == 4


def test_a_follow_up_that_comes_back_blank_is_not_left_unanswered(world):
    thread = world.ask()
    thread.brief()
    world.script(lambda asked: {"say": ""})
    assert "could not be answered" in world.whisper_after(lambda: thread.say("Finance, why?")).shown


def test_a_follow_up_reads_an_attached_file_and_drafts_at_length(world):
    thread = world.ask()
    thread.brief()
    letter = "Dear all,\n" + "We will try it with one team first. " * 100 + "\nLegal: please confirm."
    world.script(lambda asked: {"draft": True, "say": letter} if asked.kind == "follow_up" else None)
    thread.say(f"<@{world.slack.bot_user}> draft the e-mail like this one", files={"old.txt": b"Warm regards"})
    assert until(lambda: thread.turns[4:])[0].shown.endswith("Legal: please confirm.")
    assert "Warm regards" in thread.asked("follow_up")[0].text
