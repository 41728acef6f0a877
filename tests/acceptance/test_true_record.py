"""The team changes the question, objects and brings news, and the record says what they decided."""

import json
from threading import Event

from roundtable.sandbox.slack import COLLEAGUE, YOU
from tests.world import ONE_ROUND, reply, until

CONFIG = ONE_ROUND
HEADLINE = "Release January's exports by hand, then build the ledger."


def exported(thread):
    thread.settled()
    before = len(thread.card.replies)
    thread.say("export")
    return until(lambda: [file for post in thread.card.replies[before:] for file in post.files])[0].content.decode()


def in_channel(world):
    return [message.shown.partition("\n")[0] for message in world.slack.messages(world.channel)[1:]]


def for_renting(asked):
    if asked.kind == "triage":
        return {"option": "Rent instead"}
    return {"vote": "Rent instead", "because": "it can be undone"} if asked.speaker and "D" in asked.options else None


def test_a_colleagues_option_in_their_own_words_is_argued_voted_for_and_recorded(world):
    go = Event()
    world.script(lambda asked: reply(asked, hold=go) if asked.kind == "opening" else for_renting(asked))
    thread = world.ask("rounds:3 Should we buy a van?")
    until(lambda: thread.asked("opening"))
    thread.say("what about renting instead?", user=COLLEAGUE)
    thread.shows("*D* Rent instead · added by Colleague")
    go.set()

    world.slack.react(thread.brief(), "+1")
    thread.shows("Approved by")
    assert "Rent instead" in thread.asked("round")[0].options.values()
    assert "final D 4" in thread.details()
    assert "- D: Rent instead (added by Colleague)" in exported(thread)
    assert in_channel(world) == [":white_check_mark: *Decided:* Rent instead. (scripted)"]


def test_an_option_from_the_button_or_on_reopening_can_win_every_vote(world):
    go = Event()
    world.script(lambda asked: reply(asked, hold=go) if asked.kind == "ballot" else None)
    thread = world.ask()
    thread.fill(thread.card, "Add an option…", {"words": "Do nothing"}, COLLEAGUE)
    thread.notice("*Colleague*\noption: Do nothing")
    go.set()
    thread.brief()

    world.script(lambda asked: {"vote": "E, with conditions", "because": "cheaper"} if asked.speaker else None)
    thread.say("reopen option: Rent instead")
    assert "Rent instead. (scripted)" in thread.brief(2).shown
    thread.shows("Panel 4–0")


def test_the_approved_wording_is_what_is_announced_listed_exported_and_recalled(world):
    world.script(lambda asked: {"headline": HEADLINE} if asked.kind == "brief" else None)
    thread = world.ask("How do we fix the payroll exports?")
    brief = thread.brief()
    assert "react on" in world.whisper_after(lambda: world.slack.react(thread.card, "white_check_mark")).shown
    world.slack.react(brief, "white_check_mark")
    thread.notice(f"*Decided:* {HEADLINE}")

    edited = "Release February's too, then build the ledger."
    form = thread.fill(brief, "Edit wording…", {"words": edited})
    assert HEADLINE in str(form.blocks)
    thread.notice(f"*Decided:* {edited}")
    thread.shows(edited)
    assert edited in str(world.slack.command("list", channel=world.channel))
    assert f"People decided: {edited}\n\nBefore its wording was edited: {HEADLINE}" in exported(thread)
    later = world.ask("Should the payroll exports move?")
    later.brief()
    assert edited in later.asked("opening")[0].text


def test_approving_withdrawing_choosing_and_rejecting_leaves_no_post_that_says_decided(world):
    thread = world.ask()
    brief = thread.brief()
    for act, emoji in (("react", "+1"), ("unreact", "+1"), ("react", "two"), ("react", "x")):
        getattr(world.slack, act)(brief, emoji)
        thread.settled()
    assert [line.partition(":*")[0] for line in in_channel(world)] == [":no_entry_sign: *Withdrawn"] * 2


def test_a_colleagues_dissent_is_kept_under_their_name(world):
    world.script(lambda asked: {"objects": True} if asked.kind == "triage" else None)
    thread = world.ask()
    brief = thread.brief()
    offer = world.whisper_after(lambda: world.slack.react(brief, "x", user=COLLEAGUE), COLLEAGUE)
    thread.fill(offer, "Give a reason…", {"words": "Sales will lose out"}, COLLEAGUE)
    thread.say("please record my dissent", user=COLLEAGUE)
    until(lambda: "Colleague: Sales will lose out\n• Colleague: please record my dissent" in brief.shown)

    world.slack.react(brief, "+1")
    thread.shows("Approved by")
    assert "Colleague objects:\n\n> please record my dissent" in exported(thread)
    (record,) = [r for r in map(json.loads, world.cli("export").stdout.splitlines()) if r["id"] == thread.id]
    assert ({each["user"] for each in record["objections"]}, record["standing"]["by"]) == ({COLLEAGUE}, [YOU])


def test_what_is_said_after_the_brief_gets_a_receipt_shows_as_news_and_is_heard_on_reopening(world):
    world.script(lambda asked: {"intent": "aside"} if asked.kind == "triage" and "lunch" in asked.text else None)
    thread = world.ask()
    brief = thread.brief()
    chat, news = thread.say("lunch, anyone?"), thread.say("The fix cannot ship by 15 January", user=COLLEAGUE)
    thread.say("", files={"plan.txt": b"The freeze ends in March."})
    until(lambda: "Reconsider" in brief.buttons and "cannot ship" in brief.shown and "plan.txt" in brief.shown)
    assert (thread.settled().finished, list(news.reactions), chat.reactions) == (True, ["eyes"], {})

    thread.say("reopen see the message above")
    thread.brief(2)
    assert all(text in thread.asked("round")[-1].text for text in ("cannot ship by 15 January", "The freeze ends"))


def test_deleting_a_debated_threads_first_message_sends_nothing_to_the_channel(world):
    go = Event()
    world.script(lambda asked: reply(asked, hold=go) if asked.kind == "ballot" else None)
    root = world.slack.say("Vendor A costs more", channel=world.channel)
    thread = world.opened_by(lambda: world.slack.say(f"<@{world.slack.bot_user}> Which vendor?", thread=root))
    until(lambda: thread.asked("ballot") and len(root.replies) == 2)
    for message in [*root.replies, root]:
        world.slack.delete(message, deliveries=0)
    go.set()
    thread.brief()
    assert (thread.settled().status, world.slack.messages(world.channel)) == ("recommended", [thread.card])
