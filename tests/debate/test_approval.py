import re

import pytest

from roundtable.debate.commands import Actor, Approve, Withdraw
from roundtable.debate.effects import Admit
from roundtable.slack.thread import Send
from roundtable.slack.views.brief import brief
from tests.table import ASKER, Table


def decided(table):
    decision = table.debate.outcome.decision
    return decision and (decision.approved, decision.option, decision.by)


def agree_button(table):
    return re.search(r"'agree:(\w+)'", str(brief(table.debate, table.brief).blocks))[1]


def three_deciders(quorum):
    return Table("AAAB", setup={"deciders": ("U1", "U2", "U3"), "quorum": quorum}).run()


def test_a_quorum_approves_and_removing_a_reaction_withdraws():
    table = three_deciders(2).react("+1", "U1").react("white_check_mark", "U1").react("+1", "UOTHER")
    assert decided(table) is None
    assert decided(table.react("heavy_check_mark", "U2")) == (True, "A", ("U1", "U2"))
    assert decided(table.react("heavy_check_mark", "U2", added=False)) is None


def test_a_brief_is_rejected_once_the_quorum_is_out_of_reach():
    assert decided(three_deciders(2).react("x", "U1")) is None
    assert decided(three_deciders(2).react("x", "U1").react("-1", "U2")) == (False, "", ("U1", "U2"))
    assert decided(three_deciders(3).react("x", "U1")) == (False, "", ("U1",))


def test_a_later_objection_does_not_undo_anothers_approval_but_a_change_of_mind_does():
    table = three_deciders(1).react("+1", "U1").react("x", "U2")
    assert decided(table) == (True, "A", ("U1",))
    assert table.react("x", "U1").debate.status == "rejected"


def test_a_removal_that_overtakes_its_reaction_still_wins():
    table = Table("AAAB").run()
    table.apply(Withdraw(Actor(ASKER, 2001), 1, "+1")).apply(Approve(Actor(ASKER, 2000), 1, "+1"))
    assert decided(table) is None


def test_an_approval_is_announced_once_however_often_it_is_given():
    table = Table("AAAB").run().react("+1").run().react("+1", added=False).run().react("+1").run()
    assert len(table.posted("announcement")) == 1


def test_a_decider_who_has_become_a_guest_cannot_approve():
    table = Table("AAAB").run().react("+1", member=False).run()
    assert (decided(table), sum("can decide this" in text for text in table.whispers())) == (None, 1)


def test_on_a_split_a_tick_takes_the_leading_option_and_a_number_takes_any():
    assert decided(Table("AAB").run().react("white_check_mark")) == (True, "A", (ASKER,))
    assert decided(Table("AAB").run().react("three")) == (True, "C", (ASKER,))
    assert decided(Table("AAB").run().react("five")) is None


def test_with_no_leading_option_a_tick_is_asked_which():
    table = Table("AAAA", outcome="conditions").run().react("white_check_mark").run()
    assert decided(table) is None
    assert "Which one?" in table.posted("whisper")[0].text
    assert decided(table.press("choose", "B")) == (True, "B", (ASKER,))
    assert decided(table.press("withdraw")) is None


def test_a_decision_in_the_deciders_own_words_is_kept_apart_from_the_recommendation():
    table = Table("AAAB").run().decide("Neither: wait a year.")
    assert (table.debate.outcome.decision.text, table.brief.tally.option) == ("Neither: wait a year.", "A")


def test_a_withdrawn_approval_cancels_its_review():
    table = Table("AAAB").run().react("+1").review("1970-01-12").run()
    assert len(table.stored.pending) == 1
    assert table.react("+1", added=False).run().stored.pending == {}


def test_a_superseded_brief_can_no_longer_be_approved():
    table = Table("AAAB").run().say("reopen B is free now").run().react("+1", version=0).run()
    assert (table.debate.status, table.debate.outcome.briefs[0].decision) == ("recommended", None)
    assert "a later version" in table.posted("whisper")[0].text


def test_saying_the_same_again_does_not_lose_ones_place():
    table = three_deciders(1).react("white_check_mark", "U1").react("x", "U2").react("+1", "U1")
    assert table.debate.status == "approved"


def test_a_changed_decision_is_announced_again():
    table = Table("AABB").run().press("choose", "A").run().press("withdraw").press("choose", "B").run()
    assert len(table.posted("announcement")) == 2


def test_a_second_decider_can_agree_to_the_first_ones_own_words():
    table = three_deciders(2).decide("Wait a year.", "U1")
    assert "Agree: Wait a year." in str(brief(table.debate, table.brief).blocks)
    assert table.press("agree", agree_button(table), "U2").debate.outcome.decision.text == "Wait a year."


def test_a_brief_cannot_be_approved_while_it_is_being_reopened():
    table = Table("AAAB").run().say("reopen B is free now").react("+1").run()
    assert ([version.decision for version in table.debate.outcome.briefs], table.posted("announcement")) == (
        [None, None],
        [],
    )


def test_a_decision_and_its_review_stand_through_a_reopening_until_another_is_approved():
    table = Table("AAAB").run().react("+1").review("1970-01-12").say("reopen B is free now").run().react("x").run()
    assert (table.debate.status, table.debate.outcome.standing.version, len(table.stored.pending)) == ("rejected", 1, 1)
    assert "The decision on version 1 still stands: Do it." in table.shown("card")
    standing = table.react("one").run().debate.outcome.standing
    assert (standing.version, standing.review_on) == (2, "1970-01-12")


def test_replying_approve_is_told_how_to_approve():
    table = Table("AAAB").run().say("Approved!").run()
    assert (decided(table), "React on the brief" in table.posted("whisper")[0].text) == (None, True)


def test_a_refused_press_leaves_the_earlier_decision_as_it_was():
    table = Table("AABB").run().press("choose", "A").say("reopen B is free now").press("choose", "B")
    assert [(mark.choice, mark.decides) for mark in table.brief.marks] == [("A", True)]
    assert table.press("withdraw").brief.decision is None


def test_withdrawing_from_a_superseded_brief_can_undo_a_decision_but_never_make_one():
    table = three_deciders(1).react("x", "U1").react("+1", "U2").say("reopen B is free now").run()
    table.react("x", "U1", added=False, version=0).run()
    assert (table.debate.outcome.briefs[0].decision, table.posted("announcement")) == (None, [])

    table = three_deciders(1).react("+1", "U1").react("+1", "U2").say("reopen B is free now").run()
    assert table.react("+1", "U1", added=False, version=0).debate.outcome.standing_decision.by == ("U2",)
    assert table.react("+1", "U2", added=False, version=0).debate.outcome.standing is None


def test_agreeing_to_words_that_have_since_changed_is_refused():
    table = three_deciders(2).decide("Wait a year.", "U1")
    seen = agree_button(table)
    table.decide("Sell the firm.", "U1").press("agree", seen, "U2").run()
    assert (decided(table), "changed or withdrawn" in table.posted("whisper")[0].text) == (None, True)


@pytest.mark.parametrize(("passes", "reviews", "reminders"), [(0, [9 * 3600], 0), (90_000, [], 1)])
def test_a_decision_that_stands_again_gets_back_its_review(passes, reviews, reminders):
    table = Table("AAAB").run().react("+1").review("1970-01-01").say("reopen B is free now").run().react("+1").run()
    table.now += passes
    table.react("+1", added=False).run()
    assert ([timer.at for timer in table.stored.pending.values()], len(table.posted("reminder"))) == (
        reviews,
        reminders,
    )


def test_a_reopening_that_is_refused_leaves_the_decision_that_the_reactions_make():
    table = three_deciders(1).react("x", "U1").react("+1", "U2").say("reopen B is free now")
    table.run(lambda debate: debate.work.of(Admit)).react("x", "U1", added=False)
    table.fail(Admit, "money", "No money.")
    assert decided(table) == (True, "A", ("U2",))


@pytest.mark.parametrize(("emoji", "told"), [("one", "Plan A"), ("two", "Plan B")])
def test_an_announcement_that_had_to_wait_is_neither_lost_nor_doubled(emoji, told):
    table = Table("AABB").run().react("one")
    table.fail(Send, "busy", "Paced.", wait=1).react("one", added=False)
    table.run().react(emoji).run()
    assert [message.text for message in table.posted("announcement")] == [told]

    table = Table("AABB").run().react("three")
    table.fail(Send, "busy", "Paced.", wait=1).react(emoji).run()
    assert [message.text for message in table.posted("announcement")] == [told]


def test_the_channel_is_corrected_if_the_decision_went_back_while_its_announcement_was_on_the_wire():
    table = Table("AABB").run().press("choose", "A").run().press("choose", "B")
    (on_the_wire,) = table.pending(Send)
    landed = table.result(on_the_wire)
    table.press("choose", "A").apply(landed).run()
    assert "*Decided:* Plan A" in table.shown("announcement", 0)
    assert "*Changed:* ~Plan B~\\nWhat stands now: Plan A" in table.shown("announcement", 1)


@pytest.mark.parametrize("brake", ["stop", "pause", "failure"])
@pytest.mark.parametrize("own_words", [False, True])
def test_reopening_and_then_stopping_cannot_block_a_decision(brake, own_words):
    table = Table("AAAB").run().say("reopen x", "UOTHER").run(lambda debate: debate.panel.round == 3)
    table.speech = lambda *_: "fatal"
    (table if brake == "failure" else table.say(brake, "UOTHER")).run()
    assert "Decide otherwise" in table.shown("brief")
    (table.decide("Wait a year.") if own_words else table.react("+1")).run()
    assert (table.debate.status, len(table.debate.outcome.briefs), len(table.posted("announcement"))) == (
        "approved",
        1,
        1,
    )


def test_a_decider_can_decide_a_debate_that_never_reached_a_brief():
    table = Table(speech=lambda *_: "fatal").run()
    assert "Decide now" in table.shown("card")
    assert "can decide this" in table.decide("Mine.", "UOTHER").run().whispers()[0]
    table.decide("Wait a year.").run()
    assert (table.debate.outcome.decision.text, table.caveats[0]) == (
        "Wait a year.",
        "People decided before the panel had finished.",
    )
    table.speech = lambda *_: None
    assert table.say("reopen The model is back").run().brief.tally.final
