"""The ways to ask: slips, the form, invitations, and asking in private."""

import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from roundtable.sandbox.slack import COLLEAGUE, YOU
from tests.world import ONE_ROUND, until, world_in

CONFIG = ONE_ROUND
SECRET = "Should we let Quentin go?"


def form_in(world, channel):
    world.slack.command("", channel=channel)
    return world.slack.views[-1]


def test_a_call_for_help_starts_nothing(world):
    before = world.engine.debates.last_active()
    for text in ("?", "Help me", "can you help me?"):
        assert "How to use Roundtable" in str(world.slack.command(text, channel=world.channel))
    for text in ("Hello there!", "What can you do?", "???"):
        assert "Give me a question" in str(world.slack.command(text, channel=world.channel))
    assert set(world.engine.debates.last_active()) <= set(before)


def typed(world, text):
    return world.whisper_after(lambda: world.slack.command(text, channel=world.channel))


def nothing_started(world):
    return world.engine.debates.unfinished() + world.slack.messages(world.channel) == []


@pytest.mark.parametrize(
    ("text", "press", "answer"),
    [
        ("stop please", "", "Reply `stop` in the debate's thread"),
        ("Stop!", "", "Reply `stop` in the debate's thread"),
        ("STOP ALL", "", "Only an admin"),
        ("Search : pto", "", "No debate in your channels"),
        ("cancel that", "Stop", "Reply `stop` in the debate's thread"),
        ("list all", "List", "This channel has no debates"),
        ("lsit", "List", "This channel has no debates"),
        ("help formats", "Help", "Formats"),
        ("serach:pto", "search:pto", "No debate in your channels"),
        ("status", "Never mind", "Nothing was started"),
        ("Should we fire Bob privat:yes", "Never mind", "Nothing was started"),
    ],
)
def test_what_looks_like_a_command_is_obeyed_or_shown_back_and_starts_nothing(world, text, press, answer):
    shown = typed(world, text)
    if press:
        world.slack.press(shown, press)
    until(lambda: answer in shown.shown)
    assert nothing_started(world)


@pytest.mark.parametrize(
    ("text", "press", "question", "budget"),
    [
        ("Stop selling in France?", "Debate it here, as written", "Stop selling in France?", 1),
        ("Budget: 0.50 Should we move?", "Debate with budget:0.50", "Should we move?", 0.5),
        ("budget: 5000 for the offsite?", "Debate it here, as written", "budget: 5000 for the offsite?", 1),
        ("--format board Should we move?", "Debate with format:board", "Should we move?", 1),
    ],
)
def test_a_question_in_doubt_costs_one_press(world, text, press, question, budget):
    shown = typed(world, text)
    assert nothing_started(world)
    setup = world.opened_by(lambda: world.slack.press(shown, press)).state.setup
    assert (setup.question, setup.budget_usd) == (question, budget)
    until(lambda: shown not in world.slack.ephemerals())


def test_a_reading_that_is_refused_after_the_press_says_so(world):
    shown = typed(world, "Budget: 0.001 Should we move?")
    world.slack.press(shown, "Debate with budget:0.001")
    until(lambda: "No debate was started" in "".join(each.shown for each in world.slack.ephemerals()[-1:]))


def test_a_misspelt_private_is_one_press_from_a_private_debate(world):
    shown = typed(world, "Should we fire Bob privat:yes")
    thread = world.opened_by(lambda: world.slack.press(shown, "Debate with private:yes"), world.slack.dm(YOU))
    assert (thread.settled().setup.question, world.slack.messages(world.channel)) == ("Should we fire Bob", [])


def test_a_mention_in_doubt_keeps_its_files_through_the_press(world):
    text = f"<@{world.slack.bot_user}> Pause hiring?"
    shown = world.whisper_after(lambda: world.slack.say(text, channel=world.channel, files={"plan.txt": b"Ten hires"}))
    thread = world.opened_by(lambda: world.slack.press(shown, "Debate it here, as written"))
    assert [each.name for each in thread.state.setup.attachments] == ["plan.txt"]


def test_the_form_asks_once_about_what_may_be_an_option(world):
    form, values = form_in(world, world.channel), {"question": "Private offices or an open plan?"}
    assert "private:yes" in world.slack.submit(form, values)["errors"]["question"]
    assert world.opened_by(lambda: world.slack.submit(form, values)).state.setup.question == values["question"]


def test_the_form_stays_open_on_a_budget_that_is_too_small(world):
    world.ask().settled()  # the first debate that a worker prices loads its tokenizer
    form = form_in(world, world.channel)
    assert "$" in world.slack.submit(form, {"question": "Move?", "budget": "0.001"})["errors"]["budget"]
    thread = world.opened_by(lambda: world.slack.submit(form, {"question": "Move?", "budget": "0.9"}))
    assert thread.state.setup.budget_usd == 0.9


def test_a_reply_to_an_erased_debate_is_told_so(world):
    thread = world.ask()
    thread.brief()
    world.slack.press(world.whisper_after(lambda: thread.say("forget")), "Erase it")
    until(lambda: thread.state is None)
    for text in ("Why was that?", f"<@{world.slack.bot_user}> why was that?"):
        assert "has been erased" in world.whisper_after(lambda text=text: thread.say(text)).shown
    assert world.engine.debates.unfinished() == []


def test_an_option_after_a_mentions_question_counts(world):
    text = f"<@{world.slack.bot_user}> Should we move? budget:0.30"
    setup = world.opened_by(lambda: world.slack.say(text, channel=world.channel)).state.setup
    assert (setup.question, setup.budget_usd) == ("Should we move?", 0.3)


def test_the_form_shows_each_error_beside_its_input_with_the_limit(world):
    form = form_in(world, world.channel)
    for values, name, limit in [
        ({"budget": "5"}, "budget", "$1.00"),
        ({"budget": "lots"}, "budget", "1.00"),
        ({"rounds": "99"}, "rounds", "1 to 50"),
        ({"invited": [COLLEAGUE], "until": "3 weeks"}, "until", "14 days"),
        ({"invited": [COLLEAGUE], "private": ["yes"]}, "invited", "would show them the question"),
        ({"question": "Move? budget:5"}, "question", "$1.00"),
        ({"question": "Move? budget:0.30", "budget": "0.40"}, "budget", "Keep one"),
    ]:
        ((beside, error),) = world.slack.submit(form, {"question": "Move?"} | values)["errors"].items()
        assert (beside, limit in error) == (name, True), error

    values = {"question": "Move? budget:0.30", "rounds": "1", "invited": [COLLEAGUE], "until": "4 hours"}
    setup = world.opened_by(lambda: world.slack.submit(form, values)).state.setup
    assert (setup.question, setup.budget_usd, setup.format.max_rounds) == ("Move?", 0.3, 1)
    assert (setup.invited, setup.until) == ((COLLEAGUE,), pytest.approx(time.time() + 4 * 3600, abs=120))


def test_a_day_ends_in_the_askers_time_zone(world):
    asker = world.slack.add_user("Early", tz="Australia/Melbourne")
    channel = world.slack.add_channel("far", bot_is_member=True)
    setup = world.ask(f"with:<@{COLLEAGUE}> until:tomorrow Move?", user=asker, channel=channel).state.setup
    assert f"{datetime.fromtimestamp(setup.until, ZoneInfo('Australia/Melbourne')):%H:%M}" == "17:00"


@pytest.mark.parametrize("way", ["option", "form", "mention", "command there", "message there"])
def test_a_private_question_runs_in_direct_messages_and_leaves_nothing_in_the_channel(world, way):
    slack, direct = world.slack, world.slack.dm(YOU)
    act = {
        "option": lambda: slack.command(f"{SECRET} private:yes", channel=world.channel),
        "form": lambda: slack.submit(form_in(world, world.channel), {"question": SECRET, "private": ["yes"]}),
        "mention": lambda: slack.say(f"<@{slack.bot_user}> private:yes {SECRET}", channel=world.channel),
        "command there": lambda: slack.command(SECRET, channel=direct),
        "message there": lambda: slack.say(SECRET, channel=direct, deliveries=2),
    }[way]
    before = set(world.engine.debates.last_active())
    thread = world.opened_by(act, direct)
    thread.brief()
    debate = thread.settled()
    assert (debate.channel, debate.setup.private, debate.setup.question) == (direct, True, SECRET)
    assert set(world.engine.debates.last_active()) - before == {debate.id}
    left = [(message.user, message.reactions, message.replies) for message in slack.messages(world.channel)]
    assert left == [(YOU, {}, [])] * (way == "mention")


def test_chat_in_direct_messages_gets_help_and_no_debate(world):
    before, direct = world.engine.debates.last_active(), world.slack.dm(YOU)
    for text in ("hi", "Good morning, how are you?", "Thanks, that was really very helpful", "I will think it over"):
        answer = world.whisper_after(lambda text=text: world.slack.say(text, channel=direct))
        assert "Write it here" in answer.shown or "Debate it privately, as written" in answer.buttons
    assert set(world.engine.debates.last_active()) <= set(before)


def test_a_private_debate_of_a_channels_thread_is_refused(world):
    root = world.slack.say("Quentin is late again", channel=world.channel)
    mention = f"<@{world.slack.bot_user}> private:yes {SECRET}"
    assert "Forward the messages" in world.whisper_after(lambda: world.slack.say(mention, thread=root)).shown
    assert [reply.user for reply in root.replies] == [YOU]


def test_a_bot_that_has_just_started_without_the_new_scopes_says_what_to_add_and_blames_no_worker(tmp_path):
    with world_in(tmp_path, sides=()) as world:
        world.slack.scopes -= {"im:history", "im:read", "im:write"}
        world.start("bot")
        until(lambda: world.ready("bot") and world.slack.connected)
        for option in ("private:yes", f"with:<@{COLLEAGUE}>"):
            assert "must add im:write" in str(world.slack.command(f"{option} {SECRET}", channel=world.channel))
        assert world.engine.debates.last_active() == []
        assert "Roundtable is starting" in str(world.slack.command("Move?", channel=world.channel))
        assert len(world.engine.debates.last_active()) == 1
