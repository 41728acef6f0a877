"""Questions put by mention or direct message while the bot was down."""

from contextlib import contextmanager

from roundtable.sandbox.slack import ADMIN, BERLIN, CHICAGO, COLLEAGUE, MELBOURNE, YOU, Fault
from tests.world import ONE_ROUND, until

CONFIG = ONE_ROUND


def searches(world):
    return [line for line in world.logs("bot") if line["event"] == "searched_for_missed"]


@contextmanager
def bot_down(world, bots=1):
    """For longer than Slack retries. Gives the events that were lost, and ends once the bot has searched."""
    world.kill("bot")
    lost, before = [], len(searches(world))
    world.slack.delivery = lambda payload: lost.append(payload) or []
    yield lost
    world.slack.delivery = None
    for _ in range(bots):
        world.start("bot")
    until(lambda: len(searches(world)) >= before + bots)


def offers(world, user):
    return [message for message in world.slack.messages(user) if "was away" in message.shown]


def press(world, offer, label, user):
    """Returns what takes the offer's place."""
    world.slack.press(offer, label, user=user)
    until(lambda: "was away" not in offer.shown)
    return offer.shown


def test_whoever_asked_is_offered_their_debate_in_private_once_and_nothing_is_spent_until_they_press(world):
    slack, here, us = world.slack, world.channel, f"<@{world.slack.bot_user}>"
    room = slack.add_channel("room", private=True, bot_is_member=True, members=[CHICAGO, YOU])
    chat = slack.say("The lease ends in March.", channel=here, user=COLLEAGUE)
    world.whisper_after(lambda: slack.say(f"{us} list", channel=here, user=ADMIN), ADMIN)
    earlier = world.opened_by(lambda: slack.say(f"{us} Should we hire?", channel=here, user=ADMIN))
    earlier.settled()

    with bot_down(world, bots=2) as lost:
        calls, shown = len(world.model.requests), slack.messages(here)
        asked = slack.say(f"{us} Should we move to Leeds?", channel=here)
        slack.say(f"{us} Should we renew?", thread=chat, user=COLLEAGUE, broadcast=True)
        slack.say("Should I ask for a raise?", channel=slack.dm(BERLIN), user=BERLIN)
        regretted = slack.say(f"{us} Should we sell?", channel=here, user=MELBOURNE)
        slack.say(f"{us} Should we merge?", channel=room, user=CHICAGO)
        slack.say(f"{us} Should we split?", channel=here, user=CHICAGO)
        slack.say(f"{us} hello", channel=here, user=ADMIN)
        slack.say("Should we have lunch?", channel=here, user=ADMIN)
        earlier.say(f"{us} why", user=ADMIN, broadcast=True)
        faults = [Fault.lost(), Fault.rate_limited()]
        slack.fault = lambda method, args: (
            faults.pop() if faults and "was away" in args.get("text", "") and args["channel"] == slack.dm(YOU) else None
        )
    for payload in lost:  # Slack's own retries, which come too late
        slack.resend(payload)
    with bot_down(world):
        pass

    counts = {user: len(offers(world, user)) for user in (YOU, COLLEAGUE, BERLIN, MELBOURNE, CHICAGO, ADMIN)}
    assert counts == {YOU: 1, COLLEAGUE: 1, BERLIN: 1, MELBOURNE: 1, CHICAGO: 2, ADMIN: 0}
    assert not faults
    assert len(world.model.requests) == calls
    assert [message for message in slack.messages(here) if message.kind] == [each for each in shown if each.kind]
    assert "Leeds" not in offers(world, YOU)[0].shown

    slack.edit(asked, f"{us} Should we move to York?")
    moved = world.opened_by(lambda: press(world, offers(world, YOU)[0], "Debate it", YOU))
    assert (moved.state.setup.question, moved.state.setup.asker) == ("Should we move to York?", YOU)
    renewed = world.opened_by(lambda: press(world, offers(world, COLLEAGUE)[0], "Debate it", COLLEAGUE))
    assert [each.ref for each in renewed.state.setup.attachments] == [chat.ts]
    alone = world.opened_by(lambda: slack.press(offers(world, BERLIN)[0], "Debate it", user=BERLIN), slack.dm(BERLIN))
    assert alone.state.setup.private

    debates = len(world.engine.debates.last_active())
    slack.delete(regretted)
    assert "has been deleted" in press(world, offers(world, MELBOURNE)[0], "Debate it", MELBOURNE)
    slack.leave(room, CHICAGO)
    split, merge = sorted(offers(world, CHICAGO), key=lambda offer: room in offer.shown)
    assert "no longer in that channel" in press(world, merge, "Debate it", CHICAGO)
    assert press(world, split, "Never mind", CHICAGO) == "Nothing was started."
    assert len(world.engine.debates.last_active()) == debates


def test_without_direct_messages_the_offer_is_a_private_note_where_the_question_was_put(world):
    slack = world.slack
    slack.messages_tab = False
    with bot_down(world):
        slack.say(f"<@{slack.bot_user}> Should we move to Hull?", channel=world.channel)
    slack.messages_tab = True
    [offer] = [note for note in slack.ephemerals(YOU) if note.channel == world.channel]
    assert "Hull" in world.opened_by(lambda: slack.press(offer, "Debate it")).card.shown
