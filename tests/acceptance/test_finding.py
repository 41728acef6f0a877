"""Home, `list` and `search:`, and who may see what in them."""

import re
import time
from threading import Event

from roundtable.debate.commands import Actor, Plan, Report, SetReview
from roundtable.debate.days import day_of
from roundtable.debate.people import Task
from roundtable.sandbox.model import Reply
from roundtable.sandbox.slack import ADMIN, YOU, Fault
from tests.world import ONE_ROUND, reply, until

CONFIG = ONE_ROUND


def home(world, user):
    world.slack.open_home(user)
    return world.slack.home(user)


def typed(world, text, user=YOU, channel=None):
    return str(world.slack.command(text, user=user, channel=channel or world.channel))


def decided(world, question, user=YOU, channel=None):
    thread = world.ask(question, user=user, channel=channel)
    world.slack.react(thread.brief(), "+1", user=user)
    until(lambda: thread.state.outcome.standing)
    return thread


def test_home_shows_how_to_start_and_then_follows_a_question_from_its_button_to_its_review(world):
    slack, user = world.slack, world.slack.add_user("Newcomer")
    assert "Press *Ask a question*" in home(world, user).shown
    slack.press(slack.home(user), "Ask a question")
    form, values = slack.views[-1], {"question": "Lease the Tromsø depot?", "rounds": "1"}
    assert "Pick a channel" in slack.submit(form, values)["errors"]["channel"]
    thread = world.opened_by(lambda: slack.submit(form, values | {"channel": world.channel}))
    brief = thread.brief()
    assert "*Decisions to make*\n• <" in home(world, user).shown
    assert "Decisions to make" not in home(world, ADMIN).shown

    slack.react(brief, "+1", user=user)
    task = Task(id=1, text="Sign the <lease>", owner=user, due="2099-01-15")
    world.engine.apply(thread.id, Plan(Actor(user, time.time()), 1, (task,)))
    assert "Sign the &lt;lease&gt; · by 2099-01-15" in home(world, user).shown.partition("Your steps")[2]
    assert "Your steps" not in home(world, ADMIN).shown
    world.engine.apply(thread.id, Report(Actor(user, time.time()), 1, 1, "done"))
    assert "Your steps" not in home(world, user).shown

    afternoon = f"Etc/GMT{(time.gmtime().tm_hour - 15 + 12) % 24 - 12:+}"  # where today's morning has passed
    world.engine.apply(thread.id, SetReview(Actor(user, time.time()), 1, day_of(time.time(), afternoon), afternoon))
    shown = home(world, user).shown
    assert ("Decisions to make" in shown, "Reviews due" in shown, "Recent decisions" in shown) == (False, True, True)
    (reminder,) = until(lambda: [post for post in thread.posts("notice") if "It went badly" in post.buttons])
    slack.press(reminder, "It went badly", user=user)
    shown = home(world, user).shown
    assert "Reviews due" not in shown
    assert "it went badly" in shown.partition("How they turned out")[2]
    assert ("This month" in shown, "This month" in home(world, ADMIN).shown) == (False, True)


def test_someone_outside_a_private_channel_learns_nothing_of_it(world):
    slack, member, outsider = world.slack, world.slack.add_user("Member"), world.slack.add_user("Outsider")
    board = slack.add_channel("board", private=True, bot_is_member=True, members=[YOU, member])
    decided(world, "Which payroll vendor suits the Zanzibar deal?", channel=board)

    waiting = world.ask(f"with:<@{member}>,<@{outsider}> Announce the Zanzibar deal?", channel=board)
    until(lambda: waiting.state.team.awaited == [member] and slack.messages(member))
    assert "Announce the Zanzibar deal?" in home(world, member).shown.partition("Questions to answer")[2]

    def seen_by(user):
        asks = [(text, where) for text in ("list", "search:payroll") for where in (world.channel, slack.dm(user))]
        answers = [typed(world, text, user, where) for text, where in asks]
        return str([answers, home(world, user).shown])

    assert "Zanzibar" in typed(world, "search:payroll", member)
    assert "Zanzibar" in home(world, member).shown
    assert "Zanzibar" not in typed(world, "list", member)
    assert typed(world, "search:zanzibar", outsider) == typed(world, "search:xylophone", outsider)

    later = world.ask("Should we leave our payroll vendor?", user=member)
    later.brief()
    assert "Zanzibar" not in str([later.card.shown, [asked.text for asked in later.asked()]])

    slack.leave(board, member)
    for user in (outsider, member, ADMIN):
        assert "leave our payroll vendor" in seen_by(user)
        assert "Zanzibar" not in seen_by(user)
        assert board not in seen_by(user)
    assert slack.messages(outsider) == []


def test_a_private_debate_is_listed_searched_and_recalled_only_where_it_ran(world):
    user = world.slack.add_user("Manager")
    direct = world.slack.dm(user)
    decided(world, "Should we promote Quentin to head of sales?", user, direct)
    assert all("Quentin" in typed(world, text, user, direct) for text in ("list", "search:promote"))
    elsewhere = [typed(world, text, user) for text in ("list", "search:promote")]
    assert "Quentin" not in str([elsewhere, home(world, user).shown])

    for channel, recalled in ((world.channel, False), (direct, True)):
        later = world.ask("Do we need a head of sales?", user=user, channel=channel)
        later.brief()
        assert ("Quentin" in later.asked("opening")[0].text) == recalled


def test_a_persona_reads_the_rest_of_a_recalled_decision(world):
    decided(world, f"Which payroll vendor? {'There is much to say. ' * 20}The code is Zanzibar.")

    def script(asked):
        address = re.search("can be read at: (.* in full)", asked.text)
        if asked.kind == "opening" and address and len(asked.request.body["messages"]) == 1:
            return Reply(tool_calls=[("read", {"address": address[1]})])
        return None

    world.script(script)
    later = world.ask("Leave our payroll vendor?")
    later.brief()
    assert "Zanzibar" not in later.asked("opening")[0].text
    assert any("Zanzibar" in passage.text for passage in later.state.transcript.turns[0].findings)


def test_search_falls_back_to_this_channel_and_says_so(world):
    decided(world, "Repaint the lighthouse?")
    world.slack.fault = lambda method, args: Fault.error("internal_error") if method == "users.conversations" else None
    answer = typed(world, "search:lighthouses")
    assert "Repaint the lighthouse?" in answer
    assert "only this one was searched" in answer


def test_list_shows_stopped_debates_and_says_when_it_is_cut_short(world):
    held = Event()
    world.script(lambda asked: reply(asked, hold=held))
    for number in range(5):
        thread = world.ask(f"Question {number}?")
        thread.say("stop")
        until(lambda thread=thread: not thread.state.live)
    held.set()
    answer = typed(world, "list")
    assert "*Stopped or failed* (4 of 5)" in answer
    assert "Question 4?> (stopped)" in answer
    assert "Only the newest are shown" in answer
