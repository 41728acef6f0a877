"""Every step is somebody's, and a question that no longer matters can be dismissed."""

import pytest

from bot import listing
from roundtable.debate.brief import NextStep, Summary
from roundtable.debate.commands import Dismiss, Expire, Plan
from roundtable.debate.people import Task
from roundtable.record import record_of, wording
from roundtable.record.madr import madr
from roundtable.store import entries
from tests.table import ASKER, Table

DAY = 86_400
NOTICE = NextStep(text="Give notice", role="Legal", due="1970-01-02")


def briefed(**setup):
    table = Table("AAAB", setup={"deciders": (ASKER, "UTWO")} | setup)
    table.summary = lambda debate: Summary(
        headline="Leave.", steps=(NOTICE,), deadline="It renews.", deadline_on="1970-01-05"
    )
    return table.run()


def told(table):
    return [(post.kind, post.to) for post in table.posts if post.to]


def shelves(table):
    return set(entries.words_of(table.debate).shelves)


def test_a_step_that_nobody_was_given_is_the_deciders_on_home_in_the_record_and_in_its_reminders():
    table = briefed().react("+1", "UTWO").run()
    assert "Give notice · Legal · <@UTWO>" in table.shown("checklist")
    assert [post.user for post in table.posted("owners")] == ["UTWO"]
    assert {"steps", "do:UTWO"} <= shelves(table)
    assert record_of(table.debate).standing.steps[0].holder == "UTWO"
    assert told(table.wait(9 * DAY)) == [("due", "UTWO"), ("overdue", "UTWO")]
    assert "decline_step" not in table.shown("due")
    assert not {"steps", "do:UTWO"} & shelves(table.press("done", "1", "UTWO"))


def test_a_step_follows_the_decision_to_another_decider_until_it_is_given_away():
    table = briefed().react("+1", "UTWO").run().react("+1", "UTWO", added=False).react("+1").run()
    assert {name for name in shelves(table) if name.startswith("do:")} == {"do:UASKER"}
    table.apply(Plan(table.actor(), 1, (Task(id=1, text=NOTICE.text, owner="U1", due=NOTICE.due),))).run()
    assert {name for name in shelves(table) if name.startswith("do:")} == {"do:U1"}
    assert "write_owners" not in table.shown("checklist")
    assert told(table.wait(9 * DAY)) == [("assigned", "U1"), ("due", "U1"), ("overdue", ASKER)]


def test_a_step_that_was_long_past_when_it_became_the_deciders_is_listed_and_pings_nobody():
    table = briefed().wait(30 * DAY).react("+1").wait(30 * DAY)
    assert (told(table), "do:UASKER" in shelves(table)) == ([], True)


@pytest.mark.parametrize(("votes", "steps"), [("AABB", [NOTICE.text]), ("AAAB", [])])
def test_a_split_briefs_steps_hold_whichever_is_chosen_and_those_of_advice_not_taken_do_not(votes, steps):
    table = Table(votes)
    table.summary = lambda debate: Summary(headline="Choose.", steps=(NOTICE,))
    assert [task.text for task in table.run().react("two").brief.tasks] == steps


def test_owners_are_not_offered_in_a_private_debate():
    table = briefed(private=True, deciders=(ASKER,)).react("+1").run()
    assert (table.posted("owners"), "write_owners" in table.shown("checklist")) == ([], False)


def test_a_dismissed_question_waits_for_nobody_and_every_view_says_so():
    table = briefed().press("dismiss", user="UTWO").wait(9 * DAY)
    assert {"decide:UASKER", "decide:UTWO", "undecided", "set-aside"} & shelves(table) == {"set-aside"}
    assert all("Dismissed by <@UTWO>" in table.shown(kind) for kind in ("card", "brief"))
    assert "(dismissed)" in listing.line(table.stored)
    assert "Status: dismissed" in madr(record_of(table.debate))
    assert (table.posted("deadline"), "It renews" in table.shown("card")) == ([], False)
    assert table.apply(Expire(table.now + 1)).debate.erased


@pytest.mark.parametrize("how", ["button", "reopening", "approval withdrawn"])
def test_a_dismissed_question_comes_back(how):
    table = briefed()
    table.apply(press := Dismiss(table.actor(), 1))
    if how == "button":
        table.press("bring_back").apply(press)
    else:
        table.say("reopen It rains") if how == "reopening" else table.react("+1").react("+1", added=False)
    assert "Dismissed" not in table.run().shown("card")
    assert "decide:UTWO" in shelves(table)


def test_only_the_asker_or_a_decider_dismisses_and_only_what_is_undecided():
    table = briefed().press("dismiss", user="UOTHER").react("+1").press("dismiss").run()
    assert [text.split()[0] for text in table.whispers()] == ["Only", "That"]
    assert record_of(table.debate).verdict == "approved"


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Helpdesk renewal", "decision-helpdesk-renewal.md"),
        ('../A/B: "test"?\u202e', "decision-a-b-test.md"),
        ("包装資材の発注", "decision-包装資材の発注.md"),
        ("???", "decision.md"),
    ],
)
def test_a_file_is_named_for_its_title(title, name):
    assert wording.file_name(title, "md") == name
