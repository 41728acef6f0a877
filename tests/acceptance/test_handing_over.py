"""A decision in a private channel is made and carried out, by a decider inside it or outside."""

import time
from datetime import UTC, datetime, timedelta
from threading import Event

import pytest

from bot.sharing import NOT_OFFERED
from roundtable.debate.commands import Actor, Plan
from roundtable.debate.people import Task
from roundtable.sandbox.slack import GUEST, OTHER_BOT, OUTSIDER, YOU
from roundtable.slack.blocks import actions, button
from tests.world import ONE_ROUND, until

CONFIG = ONE_ROUND
QUESTION = "Given what happened in Zanzibar, should we renew the helpdesk contract?"


def in_days(days):
    return (datetime.now(UTC) + timedelta(days=days)).date().isoformat()


def steps(**due):
    return [{"step": text, "role": "", "date": in_days(days)} for text, days in due.items()]


@pytest.fixture
def people(world):
    """A colleague in a new private channel, and a chief executive who is not."""
    colleague, ceo = world.slack.add_user("Colleague"), world.slack.add_user("Chief")
    world.channel = world.slack.add_channel("deals", private=True, bot_is_member=True, members=[YOU, colleague])
    script(world, "Helpdesk renewal", steps(Migrate=9, Notify=2))
    return colleague, ceo


def script(world, title, steps):
    world.script(lambda asked: {"frame": {"title": title}, "brief": {"steps": steps}}.get(asked.kind))


def home(world, user):
    world.slack.open_home(user)
    return world.slack.home(user)


def direct(world, user, text):
    return until(lambda: [message for message in world.slack.messages(user) if text in message.shown])[-1]


def test_a_decider_inside_is_offered_owners_and_the_channel_sees_the_steps_most_urgent_first(world, people):
    slack, (colleague, ceo) = world.slack, people
    thread = world.ask(f"decider:<@{colleague}> {QUESTION}")
    brief = thread.brief()
    thread.say("The notice period is thirty days")
    until(lambda: thread.state.transcript.points)
    slack.react(brief, "+1", user=colleague)
    (offer,) = until(lambda: [each for each in slack.ephemerals(colleague) if "Choose owners…" in each.buttons])
    assert "Notify · by" in home(world, colleague).shown.partition("Your steps")[2]
    assert not any("not in this channel" in post.shown for post in thread.posts("notice"))

    form = thread.fill(offer, "Choose owners…", {"owner-1": ceo}, user=colleague)
    assert "in this conversation" in form.errors["owner-1"]
    assert not slack.submit(form, {"suggested-2": YOU})
    assert "Helpdesk renewal" in direct(world, YOU, "Notify").shown

    later = world.ask("Should we move?")
    slack.react(later.brief(), "+1")
    tasks = (Task(id=1, text="Sign", due=in_days(5)), Task(id=2, text="Measure", due=in_days(-3)))
    world.engine.apply(later.id, Plan(Actor(YOU, time.time()), 1, tasks))
    others = home(world, colleague).shown.partition("Other people's steps")[2].partition("Debates and")[0]
    assert [line.split()[1] for line in others.splitlines() if line.startswith("•")] == ["Measure", "Notify", "Sign"]
    assert f"Measure · *overdue since {in_days(-3)}* · <@{YOU}>" in others
    assert "Notify" not in home(world, ceo).shown


def test_a_question_goes_by_its_title_and_is_dismissed_from_home_with_one_press(world, people):
    slack, (colleague, _) = world.slack, people
    script(world, "Ticketing <tool>", [])
    thread = world.ask(QUESTION, user=colleague)
    brief = thread.brief()
    shown = [str(slack.command(text, user=colleague, channel=world.channel)) for text in ("list", "search:ticketing")]
    for text in (*shown, home(world, colleague).shown):
        assert ("|Ticketing &lt;tool&gt;>" in text, "Zanzibar" in text) == (True, False)
    thread.say("export")
    assert until(lambda: [each for post in slack.thread(thread.card) for each in post.files])[0].name == (
        "decision-ticketing-tool.md"
    )

    slack.press(slack.home(colleague), "Dismiss")
    assert "Decisions to make" not in slack.home(colleague).shown
    thread.shows("Dismissed by")
    until(lambda: "Bring it back" in brief.buttons)
    slack.press(brief, "Bring it back", user=colleague)
    assert "Decisions to make" in home(world, colleague).shown


def test_a_decider_outside_decides_and_gives_out_the_steps_in_direct_messages_until_it_is_forgotten(world, people):
    slack, (colleague, ceo) = world.slack, people
    thread = world.ask(f"decider:<@{ceo}> {QUESTION}")
    ask = thread.notice("not in this channel: Chief")
    refusal = world.whisper_after(lambda: slack.press(ask, "Send it to Chief", user=colleague), colleague)
    assert "Only the asker" in refusal.shown
    assert (slack.messages(ceo), "Helpdesk" in home(world, ceo).shown) == ([], False)

    slack.press(ask, "Send it to Chief")
    copy = direct(world, ceo, "Helpdesk renewal")
    thread.notice("You sent version 1 of the brief to Chief")
    waiting = home(world, ceo).shown
    assert (f"archives/{copy.channel}/" in waiting, world.channel in waiting) == (True, False)
    calls = len(world.model.requests)
    for act in (lambda: slack.react(copy, "+1", user=ceo), lambda: slack.say("Why not B?", thread=copy, user=ceo)):
        assert "decides nothing" in world.whisper_after(act, ceo).shown
    assert len(world.model.requests) == calls

    for label, outcome in (("Reject", "Rejected by"), ("Withdraw", "Waiting for approval"), ("Approve", "Approved by")):
        until(lambda label=label: label in copy.buttons)
        slack.press(copy, label, user=ceo)
        thread.shows(outcome)
    until(lambda: "Approved by" in copy.shown)
    checklist = direct(world, ceo, "yours until")
    assert not thread.fill(checklist, "Choose owners…", {"owner-1": colleague}, user=ceo).errors
    direct(world, colleague, "Migrate")
    mine = home(world, ceo).shown
    assert [word in mine for word in ("Notify", "Migrate", "Decisions to make", world.channel)] == [1, 0, 0, 0]
    assert "Zanzibar" not in str([(each.text, each.blocks) for each in slack.messages(ceo)])
    assert "No debate" in str(slack.command("search:helpdesk", user=ceo, channel=copy.channel))

    slack.press(world.whisper_after(lambda: thread.say("forget")), "Erase it")
    until(lambda: not any("Helpdesk" in each.shown for each in slack.messages(ceo) + slack.messages(colleague)))
    assert "Helpdesk" not in home(world, ceo).shown


def test_a_brief_goes_only_to_a_full_member_who_can_reach_nothing_else_by_forging_a_button(world, people):
    slack, (_, ceo) = world.slack, people
    other = world.ask(f"decider:<@{ceo}> {QUESTION}")
    other.brief()
    thread = world.ask(QUESTION)
    for user in (GUEST, OUTSIDER, OTHER_BOT):
        assert "full member" in thread.fill(thread.brief(), "Share…", {"person": user}).errors["person"]
    thread.fill(thread.brief(), "Share…", {"person": ceo})
    copy, views = direct(world, ceo, "Helpdesk renewal"), slack.views
    assert copy.buttons == []

    for debate in (thread, other):
        for action in ("details", "approve", "write_wording", "write_steps", "write_answer", "share", "forget"):
            copy.blocks = actions(debate.id, button("Forged", action, ceo * (action == "share")), version=1)
            assert world.whisper_after(lambda: slack.press(copy, "Forged", user=ceo), ceo).shown == NOT_OFFERED
    assert (slack.views, slack.messages(ceo), other.state.status) == (views, [copy], "recommended")


def test_a_copy_that_is_on_its_way_when_the_debate_is_forgotten_goes_too(world, people):
    slack, (_, ceo), sending, go_on = world.slack, people, Event(), Event()
    thread = world.ask(QUESTION)
    confirm = world.whisper_after(lambda: (thread.brief(), thread.say("forget")))

    def hold(method, arguments):
        if method == "chat.postMessage" and arguments["channel"] == ceo:
            sending.set()
            go_on.wait(30)

    slack.fault = hold
    thread.fill(thread.brief(), "Share…", {"person": ceo})
    assert sending.wait(30)
    slack.press(confirm, "Erase it")
    go_on.set()
    until(lambda: world.engine.debates.get(thread.id) is None)
    assert (
        slack.messages(ceo),
        any(call.method == "chat.delete" and call.args["channel"] == slack.dm(ceo) for call in slack.calls),
    ) == ([], True)
