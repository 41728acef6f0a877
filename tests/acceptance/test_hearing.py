"""People are heard once, in their latest words, and only people are."""

import re
from threading import Event

import pytest

from roundtable.sandbox.model import Reply
from roundtable.sandbox.slack import COLLEAGUE, OTHER_BOT, YOU
from tests.world import reply, until


def held_at(world, kind, others=lambda asked: None):
    """A debate whose calls of one kind wait for the event that is returned with it."""
    go = Event()
    world.script(lambda asked: reply(asked, hold=go) if asked.kind == kind else others(asked))
    thread = world.ask()
    until(lambda: thread.asked(kind))
    return thread, go


def heard(message):
    until(lambda: "eyes" in message.reactions)
    return message


def test_a_reply_delivered_three_times_and_one_that_comes_only_as_a_retry_are_each_heard_once(world):
    thread, go = held_at(world, "opening")
    heard(thread.say("Headcount is frozen", deliveries=3))
    heard(thread.say("Sales is exempt", only_as_retry=True))
    go.set()
    thread.brief()
    assert [point for _, point in thread.asked("brief")[0].points] == ["Headcount is frozen", "Sales is exempt"]
    assert len(thread.asked("triage")) == 2


def test_a_point_made_while_a_turn_is_being_written_is_put_to_that_persona_once_at_its_next_turn(world):
    thread, go = held_at(world, "opening")
    until(lambda: len(thread.asked("opening")) == 4)
    heard(thread.say("Headcount is frozen"))
    go.set()
    thread.brief()
    told = [asked for asked in thread.asked() if "Take account of reply 1." in asked.request.blocks[-1]]
    assert [(asked.kind, asked.round) for asked in told] == [("round", 2)] * 4


def test_a_reply_that_mentions_the_bot_is_one_steer_with_one_receipt_and_no_second_debate(world):
    thread, go = held_at(world, "opening")
    message = heard(thread.say(f"<@{world.slack.bot_user}> p99 must stay &lt; 200ms"))
    go.set()
    thread.brief()
    assert [point.text for point in thread.settled().transcript.points] == ["p99 must stay < 200ms"]
    assert sum(c.method == "reactions.add" and c.args["timestamp"] == message.ts for c in world.slack.calls) == 1
    assert world.slack.messages(world.channel) == [thread.card]


def test_a_link_preview_changes_nothing_an_edit_is_heard_and_a_deleted_reply_is_gone(world):
    gates = {"opening": Event(), "round": Event()}
    world.script(
        lambda asked: reply(
            asked, hold=gates.get(asked.kind), **({"say": asked.speaker + asked.kind} if asked.speaker else {})
        )
    )
    thread = world.ask()
    message = heard(thread.say("The budget is 40k"))
    world.slack.unfurl(message)
    assert thread.state.inbox.revision == 1

    world.slack.edit(message, "The budget is 400k")
    gates["opening"].set()
    until(lambda: thread.asked("round"))
    world.slack.delete(message)
    gates["round"].set()
    thread.brief()

    first, *later = thread.asked("round")
    assert re.findall(r"budget is \w+", first.text) == ["budget is 400k"]
    assert not any("budget is" in asked.text for asked in later + thread.asked("brief"))


def test_another_bot_is_ignored(world):
    thread, go = held_at(world, "opening")
    messages = [thread.say(text, user=OTHER_BOT) for text in ("Noted, stop by the portal", "stop")]
    go.set()
    thread.brief()
    assert (thread.asked("triage"), thread.settled().inbox.handled) == ([], {})
    assert not any(message.reactions for message in messages)


def test_a_stop_that_is_also_sent_to_the_channel_stops(world):
    thread, _ = held_at(world, "opening")
    thread.say("stop", broadcast=True)
    thread.shows("Stopped by")


@pytest.mark.parametrize("text", ["stop focusing on cost", "don't stop", "What if we stop selling Basic?"])
def test_a_reply_that_only_contains_the_word_stop_does_not_stop(world, text):
    thread, _ = held_at(world, "opening")
    heard(thread.say(text))
    assert thread.state.status == "running"


@pytest.mark.parametrize(
    ("intent", "status", "receipt"), [("stop", "stopped", "octagonal_sign"), ("pause", "paused", "double_vertical_bar")]
)
def test_triage_recognises_a_control_in_other_words(world, intent, status, receipt):
    thread, _ = held_at(world, "opening", lambda asked: {"intent": intent} if asked.kind == "triage" else None)
    message = thread.say("ちょっと待ってください")
    until(lambda: receipt in message.reactions)
    assert thread.state.status == status


def test_an_aside_gets_no_receipt_and_reaches_no_persona(world):
    thread, go = held_at(world, "opening", lambda asked: {"intent": "aside"} if asked.kind == "triage" else None)
    messages = [thread.say("oops wrong thread"), thread.say(":popcorn:")]
    go.set()
    thread.brief()
    assert len(thread.asked("triage")) == 1
    assert not any(message.reactions for message in messages)
    assert "wrong thread" not in thread.asked("brief")[0].text


@pytest.mark.parametrize("answer", [Reply(status=529), Reply('{"intent": "sto'), Reply("I think they want to stop.")])
def test_a_reply_is_a_steer_when_triage_fails(world, answer):
    thread, _ = held_at(world, "opening", lambda asked: answer if asked.kind == "triage" else None)
    heard(thread.say("Let's end it there"))
    assert (thread.state.status, len(thread.asked("triage"))) == ("running", 1)


def test_a_point_made_while_the_brief_is_being_written_is_in_the_posted_brief(world):
    go = Event()

    def script(asked):
        if asked.kind == "brief":
            return reply(asked, hold=go, headline="Knows of B." if "Vendor B withdrew" in asked.text else "Stale.")
        return None

    world.script(script)
    thread = world.ask("rounds:1 Should we?")
    until(lambda: thread.asked("brief"))
    thread.say("Vendor B withdrew")
    go.set()

    assert "Knows of B." in thread.brief().shown
    assert len(thread.posts("brief")) == 1
    assert all("Vendor B withdrew" in asked.text for asked in thread.asked("ballot")[4:])


def test_after_two_rewrites_a_late_point_is_listed_as_open(world):
    gates = [Event() for _ in range(3)]
    waiting = iter(gates)
    world.script(lambda asked: reply(asked, hold=next(waiting)) if asked.kind == "brief" else None)
    thread = world.ask("rounds:1 Should we?")
    for n, gate in enumerate(gates, 1):
        until(lambda n=n: len(thread.asked("brief")) == n)
        heard(thread.say(f"Late point {n}"))
        gate.set()
    assert "*Not dealt with* You: Late point 3\n" in thread.brief().shown
    assert len(thread.asked("brief")) == 3


def test_thanks_after_the_brief_brings_no_post_no_call_and_no_reopening(world):
    thread = world.ask("rounds:1 Should we?")
    thread.brief()
    posts, calls = len(world.slack.thread(thread.card)), len(thread.asked())
    message = thread.say("thanks all")
    assert thread.settled().status == "recommended"
    assert (len(world.slack.thread(thread.card)), len(thread.asked()), message.reactions) == (posts + 1, calls, {})


@pytest.mark.parametrize("kind", ["opening", "round"])
def test_deleting_the_card_stops_the_debate_and_nothing_lands_in_the_channel(world, kind):
    thread, go = held_at(world, kind)
    until(lambda: kind == "opening" or len(thread.turns) == 4)
    world.slack.delete(thread.card)
    go.set()
    assert thread.settled().status == "stopped"
    assert [message for message in world.slack.messages(world.channel) if message is not thread.card] == []


def test_the_bot_joins_a_public_channel(world):
    assert world.ask("rounds:1 Should we?", channel=world.slack.add_channel("open")).brief()


@pytest.mark.parametrize(
    ("kind", "fix"),
    [
        ({"private": True}, "/invite @Roundtable"),
        ({"im": True}, "Ask in a channel"),
        ({"shared": True}, "shared_channels"),
    ],
)
def test_where_it_cannot_run_it_says_so_privately_and_spends_nothing(world, kind, fix):
    channel, calls = world.slack.add_channel("closed", **kind), len(world.model.requests)
    whisper = world.whisper_after(lambda: world.slack.command("Should we merge?", channel=channel))
    assert fix in whisper.shown
    assert "Should we merge?" in whisper.shown
    assert (world.slack.messages(channel), len(world.model.requests)) == ([], calls)


def test_a_persona_that_a_person_addresses_speaks_next(world):
    thread, go = held_at(world, "round")
    speaking = thread.asked("round")[0].speaker
    heard(thread.say(f"{speaking}, what does that cost?", user=COLLEAGUE))
    go.set()
    thread.brief()
    following = [asked for asked in thread.asked() if asked.speaker][5]
    assert (following.kind, following.speaker) == ("addressed", speaking)

    thread.say("why")
    why = until(lambda: thread.posts("notice"))[0].shown
    assert f"{speaking} (AI): a person addressed it" in why
    assert "silence" in why


def test_an_overlong_reply_is_refused_privately_with_the_fix(world):
    thread, _ = held_at(world, "opening")
    assert "Attach it as a file" in world.whisper_after(lambda: thread.say("x" * 4001), YOU).shown
    assert thread.state.transcript.points == []


def test_messages_outside_a_debate_are_dropped_unlogged(world):
    logged = len(world.logs("bot"))
    root = world.slack.say("lunch?", channel=world.channel)
    world.slack.say("stop", thread=root)
    world.slack.react(root, "+1")
    assert world.logs("bot")[logged:] == []
