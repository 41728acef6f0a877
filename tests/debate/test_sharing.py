"""A brief in someone's direct messages, and the decider who is outside the channel."""

import pytest

from bot.sharing import was_offered
from roundtable.debate.brief import NextStep, Summary
from roundtable.debate.commands import Expire, Forget, Plan, Supersede
from roundtable.debate.people import Task
from roundtable.slack.thread import Retire, Send
from roundtable.store import entries
from tests.table import ASKER, FRAMING, Table

CEO, DAY = "UCEO", 86_400


def briefed(**setup):
    table = Table("AAAB", question="Sack the zanzibar office?", setup={"deciders": (CEO,)} | setup)
    table.outside, table.framing = {CEO: "Ceo"}, FRAMING | {"title": "The office"}
    table.summary = lambda debate: Summary(
        headline=f"Plan number {len(debate.outcome.briefs) + 1}.",
        steps=(NextStep(text="Give notice", due="1970-01-09"),),
        deadline="It renews.",
        deadline_on="1970-01-05",
    )
    return table.run()


def sent_to(table, user):
    return str([table.screen[post.id] for post in table.posts if post.to == user])


def controls(table, kind, index=-1):
    blocks = table.screen[table.posted(kind)[index].id].blocks
    return [
        each["action_id"].rstrip(":") for block in blocks if block["type"] == "actions" for each in block["elements"]
    ]


def press(table, action):
    return table.press(action, user=CEO, in_private=True).run()


def test_a_decider_outside_is_sent_nothing_until_the_asker_confirms():
    table = briefed().wait(30 * DAY)
    table.apply(Expire(table.now + 1)).run()
    assert [post.to for post in table.posts if post.to] == [ASKER]
    assert (controls(table, "outside"), entries.words_of(table.debate).sent) == ([f"share:{CEO}"], {})
    table.share(CEO, user="UOTHER").run()
    assert (table.posted("copy"), len(table.whispers())) == ([], 1)
    table.share(CEO).share(CEO).run()
    assert (len(table.posted("copy")), controls(table, "outside")) == (1, [])
    assert "Uasker sent version 1 of the brief to Uceo" in table.shown("shared")


def test_the_copy_follows_the_decision():
    table = briefed().share(CEO).share("UREADER").run()
    assert (controls(table, "copy", 0), controls(table, "copy")) == (["approve", "reject", "write_decision"], [])
    assert "Rejected by" in press(table, "reject").shown("copy")
    assert "It waits for a decision" in press(table, "withdraw").shown("copy")
    assert "Dismissed by" in table.press("dismiss").run().shown("copy")
    assert f"*Approved by <@{CEO}>:* Plan number 1." in press(table.press("bring_back"), "approve").shown("copy")
    assert "*Superseded*" in table.apply(Supersede("later", True)).run().shown("copy")


def test_a_decider_outside_gets_the_deadline_the_steps_and_their_reminders_and_nothing_of_the_thread():
    table = briefed().share(CEO).wait(4 * DAY).say("The zanzibar manager has resigned", "UOTHER").run()
    press(press(press(table, "approve"), "withdraw"), "approve").wait(9 * DAY)
    kinds = [post.kind for post in table.posts if post.to == CEO]
    assert kinds == ["copy", "deadline", "whisper", "owners", "whisper", "due", "overdue"]
    assert "has not heard" in table.whispers()[0]
    assert controls(table, "owners") == ["write_steps", "write_owners", "done:1"]
    assert [word for word in ("zanzibar", "archives") if word in sent_to(table, CEO)] == []
    assert [post.kind for post in table.posts if post.user == CEO] == []


def test_a_decider_outside_who_decides_otherwise_can_add_steps_of_their_own():
    table = briefed().share(CEO).run().decide("Keep it open.", CEO).run()
    assert (controls(table, "copy"), table.posted("owners")) == (["write_steps", "withdraw"], [])
    table.apply(Plan(table.actor(CEO), 1, (Task(id=1, text="Tell the staff"),))).run()
    assert [post.to for post in table.posted("owners")] == [CEO]
    assert "Tell the staff" in table.shown("owners")


def test_a_later_version_is_not_sent_with_the_first():
    table = briefed().share(CEO).run().say("reopen It rains").run()
    assert "Superseded by version 2" in table.shown("copy")
    assert ("Plan number 2" in sent_to(table, CEO), controls(table, "copy")) == (False, [])
    assert entries.words_of(table.debate).sent == {}
    assert [controls(table, "outside", n) for n in (0, 1)] == [[], [f"share:{CEO}"]]
    assert not any(was_offered(table.stored, CEO, version, "approve:") for version in (1, 2))
    assert was_offered(table.share(CEO).run().stored, CEO, 2, "approve:")


def test_a_copy_can_be_taken_back_and_sent_again():
    table = briefed().share(CEO).wait(4 * DAY).press("unshare", CEO).run()
    assert (len(table.posted("deadline")), "It renews" in sent_to(table, CEO)) == (2, False)
    assert ("Plan number" in sent_to(table, CEO), was_offered(table.stored, CEO, 1, "approve:")) == (False, False)
    assert ("taken back" in table.shown("shared"), controls(table, "outside")) == (True, [f"share:{CEO}"])
    table.share(CEO).run()
    assert ["Plan number" in table.shown("copy", n) for n in (0, 1)] == [False, True]


@pytest.mark.parametrize("action", ["details:", "write_share:", "reconsider:", "forget:", "resume:", "choose:B"])
def test_outside_the_channel_only_the_controls_that_were_sent_count(action):
    stored = briefed().share(CEO).share("UREADER").run().stored
    assert not any(was_offered(stored, user, version, action) for user in (CEO, "UREADER") for version in (0, 1))
    assert [was_offered(stored, user, 1, "approve:") for user in (CEO, "UREADER", "UOTHER")] == [True, False, False]


def test_a_copy_that_cannot_be_delivered_is_not_said_to_be_sent_and_can_be_tried_again():
    table = briefed().share(CEO).fail(Send, "barred").run()
    assert (table.posted("copy"), controls(table, "outside")) == ([], [f"share:{CEO}"])
    assert "could not be delivered to Uceo" in table.shown("shared")


def test_forgetting_reaches_the_copies_and_one_that_is_on_its_way():
    table = briefed().share(CEO).run().share("UREADER")
    (retire,) = table.apply(Forget(table.actor())).pending(Retire)
    assert ([channel for channel, _ in retire.elsewhere], retire.people) == ([f"D{CEO}"], ("UREADER",))


def test_a_copy_names_whoever_objects_after_it_was_sent_without_their_words():
    table = briefed().say("object: it is dear", user="UBEA").share(CEO).run()
    copy = table.say("object: Timbuktu is closing", user="UCAT").run().shown("copy")
    assert ["it is dear" in copy, "Ucat" in copy, "Timbuktu" in copy] == [True, True, False]
