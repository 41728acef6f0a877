"""Asking the people who know, and waiting for them."""

from roundtable.sandbox.slack import BERLIN, CHICAGO, COLLEAGUE, MELBOURNE, OTHER_BOT, YOU
from tests.world import until, world_in
from workers.handlers.people import INVITATIONS_A_DAY

HOUR = 3600


def invitation(world, user):
    return until(lambda: [message for message in world.slack.messages(user) if message.kind == "invitation"])[-1]


def answer(world, user, text, **how):
    return world.slack.say(text, user=user, thread=invitation(world, user), **how)


def write(world, user, text):
    """A direct message outside any thread, and the choice that it brings."""
    choice = world.whisper_after(lambda: world.slack.say(text, user=user, channel=world.slack.dm(user)), user)
    return next(each for each in reversed(world.slack.messages(user)) if each.user == user), choice


def seen_in(thread):
    return "\n".join(post.shown for post in [thread.card, *thread.card.replies])


def test_two_days_with_a_restart_one_private_answer_one_late_answer_and_one_silence(tmp_path):
    with world_in(tmp_path) as world:
        slack = world.slack
        world.script(lambda asked: {"ask": "Is the client staying?"} if asked.kind == "opening" else None)
        thread = world.ask(f"with:<@{MELBOURNE}>,<@{BERLIN}>,<@{CHICAGO}> until:2d Renew for three years?")
        asked = {user: invitation(world, user) for user in (MELBOURNE, BERLIN, CHICAGO)}
        assert all(
            text in asked[MELBOURNE].shown for text in ("Is the client staying?", "(Melbourne)", "under your name")
        )
        assert not any(turn.text in asked[MELBOURNE].shown for turn in thread.turns)
        assert (thread.settled().status, world.engine.ledger.slots()) == ("waiting", (0, 0))
        assert {"Go on now", "Wait longer"} <= set(thread.card.buttons)

        world.stop()
        answer(
            world,
            MELBOURNE,
            "The client leaves in February",
            files={"mail.txt": b"We end on 28 February."},
            deliveries=0,
        )
        world.skip(20 * HOUR)
        until(lambda: thread.state.team.awaited == [BERLIN, CHICAGO])
        assert "leaves in February" not in str([post.shown for post in slack.thread(thread.card)])

        world.skip(29 * HOUR)
        brief = thread.brief()
        thread.notice("The client leaves in February")
        assert all(text in thread.asked("brief")[0].text for text in ("leaves in February", "We end on 28 February"))
        assert f"did not answer: {slack.users[BERLIN].name}, {slack.users[CHICAGO].name}" in brief.shown
        assert "Cut short" not in brief.shown

        thread.fill(asked[BERLIN], "Answer…", {"knows": "Prices rise in March", "choice": "B"}, BERLIN)
        until(lambda: "Prices rise in March" in brief.shown and "Reconsider" in brief.buttons)
        assert f"did not answer: {slack.users[CHICAGO].name}" in brief.shown
        assert all(len(slack.messages(user)) <= 2 and len(message.replies) <= 2 for user, message in asked.items())
        assert [line for side in world.processes for line in world.logs(side) if line["level"] == "error"] == []


def test_who_cannot_be_invited_is_named_with_the_reason_and_hears_nothing(world):
    outside = world.slack.add_user("Outside")
    channel = world.slack.add_channel("board", private=True, bot_is_member=True, members=[YOU, OTHER_BOT])
    thread = world.ask(f"with:<@{outside}>,<@{OTHER_BOT}> rounds:1 Should we sell?", channel=channel)
    thread.brief()
    assert thread.notice("Outside was not invited: they are not in this channel")
    assert thread.notice("an app cannot be invited")
    assert world.slack.messages(outside) == []


def test_a_direct_message_from_someone_who_is_awaited_goes_only_where_they_send_it(world):
    slack, user = world.slack, world.slack.add_user("Manager")
    thread = world.ask(f"with:<@{user}> Should we move?")
    assert f"<#{world.channel}>" in str(invitation(world, user).blocks)
    for text in ("stop", "ok, will look tomorrow", "Should I let my assistant go?"):
        _, choice = write(world, user, text)
        assert choice.buttons == ["Send to the debate", "Debate it privately", "Neither"]
    slack.press(choice, "Neither")
    until(lambda: "goes nowhere else" in choice.shown)

    _, choice = write(world, user, "I am thinking of resigning and want to debate it privately")
    private = world.opened_by(lambda: slack.press(choice, "Debate it privately"), slack.dm(user))
    private.brief()
    private.say("My assistant knows already", user=user)
    write(world, user, "And I have another offer")
    assert thread.settled().team.awaited == [user]

    mistake, choice = write(world, user, "My salary is the reason")
    slack.delete(mistake)
    slack.press(choice, "Send to the debate")
    until(lambda: "has been deleted" in choice.shown)

    slack.press(write(world, user, "The lease ends in May")[1], "Send to the debate")
    thread.brief()
    thread.notice("The lease ends in May")
    everything = seen_in(thread) + thread.asked("brief")[-1].text
    assert [
        word for word in ("tomorrow", "assistant", "resigning", "another offer", "salary") if word in everything
    ] == []


def test_only_an_answer_in_the_invitations_thread_ends_the_wait(world):
    user = world.slack.add_user("Curious")
    thread = world.ask(f"with:<@{user}> Should we move?")
    world.script(lambda asked: {"intent": "aside"} if asked.kind == "triage" and "Which" in asked.text else None)
    answer(world, user, "Which office do you mean?")
    until(lambda: "not passed on" in world.slack.messages(user)[-1].shown)
    assert thread.settled().team.awaited == [user]
    answer(world, user, "The lease ends in May")
    thread.brief()
    assert ("lease ends in May" in seen_in(thread), "Which office" in seen_in(thread)) == (True, False)


def test_with_two_invitations_open_the_choice_names_each_debate(world):
    user = world.slack.add_user("Busy")
    first = world.ask(f"with:<@{user}> First?")
    asked = invitation(world, user)
    second = world.ask(f"with:<@{user}> Second?")
    until(lambda: invitation(world, user) is not asked)
    first.press("Go on now")
    first.brief()
    late, choice = write(world, user, "It is sixty")
    assert choice.buttons[:2] == ["Send to “Second?”", "Send to “First?”"]
    world.slack.press(choice, "Send to “First?”")
    first.notice("It is sixty")
    assert second.state.team.awaited == [user]
    world.slack.delete(late)
    first.notice("has taken it back")


def test_a_stopped_debate_asks_for_no_answer_until_it_is_resumed(world):
    user = world.slack.add_user("Spared")
    thread = world.ask(f"with:<@{user}> Should we move?")
    asked = invitation(world, user)
    thread.say("stop")
    until(lambda: "no answer is needed" in asked.shown and not asked.buttons)
    assert "Send to the debate" not in write(world, user, "I never liked the idea anyway")[1].buttons
    thread.say("resume")
    until(lambda: "Please answer by" in asked.shown and "Answer…" in asked.buttons)


def test_ask_someone_on_the_brief_reconsiders_it_with_their_answer(world):
    user = world.slack.add_user("Payroll")
    thread = world.ask("rounds:1 Should we?")
    thread.fill(thread.brief(), "Ask someone", {"people": [user]})
    assert "one team is typical" in invitation(world, user).shown
    answer(world, user, "It is not typical")
    thread.brief(2)
    assert "It is not typical" in thread.asked("brief")[-1].text


def test_one_person_is_pinged_only_so_often(world):
    user, thread = world.slack.add_user("Popular"), world.ask("rounds:1 Should we?")
    thread.brief()
    for n in range(1, INVITATIONS_A_DAY + 1):
        thread.say(f"ask <@{user}> question {n}", user=COLLEAGUE)
        until(lambda n=n: len(world.slack.messages(user)) == n)
        world.slack.press(invitation(world, user), "Nothing to add", user=user)
    thread.say(f"ask <@{user}> one more")
    assert thread.notice("enough invitations for one day")


def test_without_the_new_scopes_a_debate_runs_as_before_and_says_what_to_add(tmp_path):
    with world_in(tmp_path, sides=[]) as world:
        world.slack.scopes.discard("im:history")
        world.start("bot"), world.start("workers")
        until(lambda: world.slack.connected)
        thread = world.ask()
        thread.say(f"ask <@{COLLEAGUE}> what do you know?")
        assert "im:history" in thread.notice("was not invited").shown
        thread.brief()
