"""`forget` leaves no word of a debate in anything that Roundtable wrote, in Slack or on disk."""

from contextlib import suppress
from threading import Event

from roundtable.sandbox.slack import BERLIN, COLLEAGUE, YOU, Fault
from tests.world import ONE_ROUND, until

CONFIG = ONE_ROUND
QUESTION = "Should we move to Timbuktu?"


def our_posts(world, *channels):
    messages = [each for channel in channels for each in world.slack.space.channels[channel].messages.values()]
    return [each for each in messages if each.user in (None, world.slack.bot_user) and not each.deleted]


def on_disk(world, word):
    found = False
    for path in (world.folder / "data").rglob("*"):
        with suppress(FileNotFoundError):
            found |= path.is_file() and word in path.read_bytes().lower()
    return found


def test_nothing_is_left_in_the_thread_the_channel_direct_messages_exports_or_on_disk(world):
    slack = world.slack
    origin = slack.say("The rent is up again", channel=world.channel)
    mention = f"<@{slack.bot_user}> with:<@{BERLIN}> rounds:2 {QUESTION}"
    thread = world.opened_by(lambda: slack.say(mention, thread=origin, files={"a.txt": b"Timbuktu is far."}))
    (invitation,) = until(lambda: slack.messages(BERLIN))
    slack.say("Timbuktu is cheap", user=BERLIN, thread=invitation)
    slack.react(thread.brief(), "+1")
    thread.say("export", user=COLLEAGUE)
    (export,) = until(lambda: [file for post in thread.card.replies for file in post.files])
    thread.notice("*Decided:*")
    thread.settled()
    assert (len(our_posts(world, world.channel)) > 10, on_disk(world, b"timbuktu")) == (True, True)

    confirm = world.whisper_after(lambda: thread.say("forget"))
    assert "cannot reach people's own messages" in confirm.shown
    slack.press(confirm, "Erase it")
    until(lambda: thread.state is None and not on_disk(world, b"timbuktu"))
    assert our_posts(world, world.channel, slack.dm(BERLIN)) == [thread.card]
    assert "Timbuktu" not in thread.card.shown + thread.card.text
    assert export.id not in slack.space.files
    assert [reply.text for reply in thread.card.replies] == ["export", "forget"]
    assert "has erased this debate" in slack.ephemerals()[-1].shown


def test_a_post_that_slack_will_not_delete_is_blanked(world):
    thread = world.ask(QUESTION)
    thread.brief()
    world.slack.fault = lambda method, _: Fault("cant_delete_message") if method == "chat.delete" else None
    world.slack.press(world.whisper_after(lambda: thread.say("forget")), "Erase it")
    until(lambda: thread.state is None)
    assert (len(thread.turns), {post.shown for post in our_posts(world, world.channel)}) == (4, {thread.card.shown})


def test_a_post_that_was_on_its_way_goes_too(world):
    sending, go = Event(), Event()

    def slow(method, args):
        if method == "chat.postMessage" and args.get("username"):
            sending.set()
            go.wait(60)

    thread = world.ask(QUESTION)
    thread.brief()
    confirm = world.whisper_after(lambda: thread.say("forget"))
    world.slack.fault = slow
    thread.say("Finance, why?")
    assert sending.wait(60)
    world.slack.press(confirm, "Erase it")
    until(
        lambda: [
            line for line in world.logs("workers") if (line.get("debate"), line.get("effect")) == (thread.id, "retire")
        ]
    )
    go.set()
    until(lambda: thread.state is None)
    assert our_posts(world, world.channel) == [thread.card]


def test_whoever_forgets_is_told_if_the_posts_are_out_of_reach(world):
    thread = world.ask(QUESTION)
    thread.brief()
    confirm = world.whisper_after(lambda: thread.say("forget"))
    world.slack.leave(world.channel, world.slack.bot_user)
    world.slack.press(confirm, "Erase it")
    until(lambda: thread.state is None)
    assert "could not delete all its posts" in world.slack.messages(YOU)[-1].shown
