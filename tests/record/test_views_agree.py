"""The card, the brief, Details, Home and the export say the same of what stands and who objects."""

import re
from copy import deepcopy
from functools import cache

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from bot import listing
from roundtable.debate import commands
from roundtable.debate.brief import NextStep, Summary
from roundtable.debate.setup import MAX_REPLIES
from roundtable.debate.transcript import Point
from roundtable.record import record_of
from roundtable.record.madr import madr
from roundtable.slack.views.details import details
from roundtable.text import strings_in
from tests.table import ASKER, Table

BEA, CEM = "UBEA", "UCEM"
DAY = "1970-01-12"


def summary(debate):
    version = len(debate.outcome.briefs) + 1
    return Summary(headline=f"Do plan A, take {version}.", steps=(NextStep(text="Sign it"), NextStep(text="Pay")))


@cache
def _briefed(deciders, quorum):
    table = Table("AAAB", setup={"deciders": deciders, "quorum": quorum}, min_rounds=1, max_rounds=1)
    table.summary = summary
    return table.run()


def briefed(deciders=(ASKER,), quorum=1):
    return deepcopy(_briefed(deciders, quorum))


def reconsidered(table):
    return table.say("B is free now", CEM).run().press("reconsider").run()


def views(table, version=None):
    """The words of each view, once Slack has caught up."""
    debate = table.run().debate
    index = (version or len(debate.outcome.briefs)) - 1

    def words(kind, index):
        return "\n".join(strings_in(table.screen[table.posted(kind)[index].id].blocks))

    return {
        "card": words("card", 0),
        "brief": words("brief", index),
        "details": "\n".join(strings_in(details(debate, debate.outcome.briefs[index]))),
        "home": listing.line(table.stored),
        "export": madr(record_of(debate)),
    }


def objectors(name, text):
    people = {
        "card": r"Objection: (.*)",
        "brief": r"Objection: (.*)",
        "details": r"\*Objection\*((?:\n• .*)+)",
        "home": r"objection from (.*)",
        "export": r"(?m)^(\w+) objects",
    }[name]
    return {user for found in re.findall(people, text) for user in re.findall(r"\bU[A-Z]+\b", found.upper())}


def in_force(name, text):
    """The wording that a view presents as the decision that stands."""
    ticked = r"still stands: (.*)|:white_check_mark: \*(?:Approved|Decided) by .*?:\* (.*)"
    pattern = {
        "home": r"→ (.*) \(\d{4}-",
        "export": r"(?s)Status: approved.*## Decision Outcome\n\nPeople decided: ([^\n]*)",
    }
    return {"".join(found) for found in re.findall(pattern.get(name, ticked), text)}


def everywhere(read, table, version=None):
    """What all the views say, which must be one thing."""
    said = {name: read(name, text) for name, text in views(table, version).items()}
    assert said == dict.fromkeys(said, said["card"])
    return said["card"]


@pytest.mark.parametrize("rejected", [False, True])
def test_an_approved_version_stands_until_another_is_approved(rejected):
    table = reconsidered(briefed().react("+1"))
    if rejected:
        table.react("x")
    for version in (1, 2):
        assert everywhere(in_force, table, version) == {"Do plan A, take 1."}
    assert "superseded" not in str(views(table, 1)).casefold()
    assert record_of(table.debate).verdict == "approved"

    assert everywhere(in_force, table.react("+1")) == {"Do plan A, take 2."}
    first = views(table, 1)
    assert ("Superseded by version 2" in first["brief"], in_force("brief", first["brief"])) == (True, set())


def test_a_decision_that_a_later_debate_superseded_is_in_force_nowhere():
    table = reconsidered(briefed().react("+1")).apply(commands.Supersede("later", superseded=True))
    assert everywhere(in_force, table) == set()
    assert [name for name, text in views(table).items() if "superseded" not in text.casefold()] == []
    assert "People decided: Do plan A, take 1." in views(table)["export"]


@pytest.mark.parametrize(
    "take_back",
    [
        lambda table: table.press("retract", user=BEA),
        lambda table: table.say("withdraw my objection", BEA),
        lambda table: table.react("x", BEA, added=False),
        lambda table: table.react("+1", BEA),
    ],
    ids=["button", "reply", "reaction removed", "tick"],
)
def test_an_objection_that_is_taken_back_is_gone_everywhere_and_withdrawn_in_the_transcript(take_back):
    table = briefed().react("x", BEA).say("object: too soon", BEA, via="form")
    assert everywhere(objectors, table) == {BEA}
    assert everywhere(objectors, take_back(table)) == set()
    shown = views(table)
    assert "too soon" not in shown["brief"]
    assert ("withdrawn:\n\n> object: too soon" in shown["export"], "too soon (withdrawn)" in shown["details"]) == (
        True,
        True,
    )
    assert "Withdrawn" in table.shown("point")


def test_an_objection_with_no_reason_can_be_taken_back_and_made_again():
    table = briefed().react("x", BEA).run()
    assert "Take back my objection" in table.shown("brief")
    assert everywhere(objectors, table.press("retract", user=BEA)) == set()
    assert everywhere(objectors, table.react("x", BEA, added=False).react("x", BEA)) == {BEA}


def test_removing_a_cross_leaves_what_was_objected_before_it_and_what_others_object():
    table = briefed().say("object: too soon", BEA).react("x", BEA).say("object: too dear", CEM)
    assert everywhere(objectors, table.react("x", BEA, added=False)) == {BEA, CEM}
    assert everywhere(objectors, table.press("retract", user=BEA)) == {CEM}


def test_taking_back_an_objection_does_not_undo_a_rejection():
    table = briefed().react("x").say("object: too soon").press("retract")
    assert (table.debate.status, everywhere(objectors, table)) == ("rejected", set())


def test_a_cross_that_a_decider_took_back_does_not_count_toward_a_rejection():
    table = briefed((ASKER, BEA, CEM), 2).react("x", BEA).press("retract", user=BEA).react("x", CEM)
    assert (table.debate.status, everywhere(objectors, table)) == ("recommended", {CEM})


def test_only_an_objection_that_was_still_held_lasts_through_a_reopening():
    table = reconsidered(briefed().react("x", BEA).react("+1", BEA).react("x", CEM))
    assert everywhere(objectors, table) == {CEM}
    assert "Support" not in table.shown("brief")


def test_an_objection_to_a_later_version_is_not_held_against_the_one_that_stands():
    shown = views(reconsidered(briefed().react("+1")).react("x", BEA).say("object: no", BEA), 1)
    assert [objectors(name, shown[name]) for name in ("brief", "details", "home")] == [set()] * 3
    assert "Ubea objects (since version 2)" in shown["export"]


def test_an_objection_and_a_question_after_the_brief_are_in_details_and_the_export():
    table = briefed().say("object: too soon", BEA).say("Finance, why not B?", BEA, ts="2000.5")
    for text in ("too soon", "why not B?", "In short."):
        assert (text in views(table)["details"], text in views(table)["export"]) == (True, True)
    assert "why not B?" not in str(views(table.apply(commands.Unhear("2000.5"))))


def test_an_objection_to_a_stopped_debate_does_not_wait_behind_a_reply_that_is_held():
    table = briefed().say("B is free now").run().press("reconsider").say("stop").say("It rains").say("object: no", BEA)
    assert (everywhere(objectors, table), len(table.debate.inbox.waiting)) == ({BEA}, 1)


def test_each_number_chooses_what_the_brief_says_that_it_does():
    table = briefed().say("reopen option: Rent instead").run()
    numbered = re.findall(r":(one|two|three|four): (\w+ \w+)", views(table)["brief"])
    assert len(numbered) == 4
    for number, label in numbered:
        assert table.react(number).debate.outcome.decision.text == label


@pytest.mark.parametrize(
    ("decide", "taken"),
    [
        (lambda table: table.react("two"), False),
        (lambda table: table.decide("Wait a year."), False),
        (lambda table: table.react("x"), False),
        (lambda table: table.react("one"), True),
        (lambda table: table.react("two").react("two", added=False), None),
    ],
)
def test_a_brief_says_so_if_its_advice_and_its_steps_were_not_taken(decide, taken):
    table = decide(briefed())
    for text in (views(table)["brief"], views(table)["export"]):
        assert ("advice below was not taken" in text, "Steps advised, and not taken" in text) == (taken is False,) * 2
    assert (record_of(table.debate).brief.advice_taken, bool(table.posted("checklist"))) == (taken, bool(taken))


def test_removing_a_tick_does_not_bring_back_the_decision_that_it_replaced():
    table = briefed().decide("Wait a year.").run().react("+1").run().react("+1", added=False)
    assert (everywhere(in_force, table), table.debate.status) == (set(), "recommended")
    assert not any("*Decided:*" in table.shown("announcement", n) for n in (0, 1))


def test_a_decision_in_ones_own_words_outlasts_the_removal_of_an_earlier_tick():
    table = briefed().react("+1").decide("Wait a year.").react("+1", added=False)
    assert everywhere(in_force, table) == {"Wait a year."}


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.react("x"),
        lambda table: table.react("two"),
        lambda table: reconsidered(table).react("two"),
        lambda table: table.review(""),
    ],
    ids=["rejected", "chosen again", "chosen again later", "cleared"],
)
def test_a_review_date_goes_with_its_decision(change):
    table = briefed().react("+1").review(DAY).run()
    assert "Clear the review date" in table.shown("brief")
    shown = views(change(table))
    assert [name for name, text in shown.items() if "Review on" in text] == []
    assert (record_of(table.debate).decision.review_on, table.wait(20 * 86_400).posted("reminder")) == (None, [])


def plan(table, **changes):
    """Save the form, with the first step changed."""
    first, *rest = (task.model_copy(update={"state": "open", "reminded": ""}) for task in table.brief.tasks)
    return table.apply(commands.Plan(table.actor(), 1, (first.model_copy(update=changes), *rest))).run()


@pytest.mark.parametrize("change", [{"text": "Tear it up"}, {"due": DAY}, {"owner": CEM}])
@pytest.mark.parametrize("report", ["done", "decline_step"])
def test_a_changed_step_is_open_again_and_its_owner_hears_once(change, report):
    table = plan(briefed().react("+1"), owner=BEA).press(report, "1", BEA)
    assert (plan(table).brief.tasks[0].state != "open", len(table.posted("assigned"))) == (True, 1)
    plan(plan(table, **change))
    assert [post.to for post in table.posted("assigned")] == [BEA, change.get("owner", BEA)]
    assert (table.brief.tasks[0].state, "has since been changed" in table.shown("assigned", 0)) == ("open", True)


def test_a_declined_step_can_be_asked_for_again():
    table = plan(briefed().react("+1"), owner=BEA).press("decline_step", "1", BEA).run()
    assert all("Ask again" in table.shown(kind) for kind in ("checklist", "declined"))
    table.press("undo", "1").press("undo", "1").run()
    assert (table.brief.tasks[0].state, [post.to for post in table.posted("assigned")]) == ("open", [BEA, BEA])
    assert len(table.press("done", "1", BEA).press("undo", "1", BEA).run().posted("assigned")) == 2


def with_points(table, count):
    for number in range(1, count + 1):
        point = Point(
            number=number, reply=str(number), at=number, user=BEA, name="Bea", text=f"Fact {number}.", round=1
        )
        table.debate.transcript = table.debate.transcript.with_point(point)
    return table


def test_a_reopening_whose_fact_cannot_be_heard_starts_no_round():
    table = with_points(briefed(), MAX_REPLIES - 1).say("It rains").run().say("reopen B is free now").run()
    (told,) = table.whispers()
    assert (len(table.debate.outcome.briefs), "Not reopened" in told, "Ask again" in told) == (1, True, True)
    assert table.apply(commands.Unhear("1")).say("reopen B is free now").run().brief.version == 2


@pytest.mark.parametrize(("count", "more"), [(5, []), (8, ["3"])])
def test_not_dealt_with_says_how_many_more_there_are_and_details_has_them_all(count, more):
    shown = views(with_points(briefed(), count).apply(commands.Tick()))
    assert (shown["brief"].count("Bea: Fact"), re.findall(r"\+(\d+) in Details", shown["brief"])) == (5, more)
    assert shown["details"].count("(not dealt with)") == count


def test_a_rejected_brief_can_be_decided_otherwise():
    table = briefed().react("x").run()
    assert "Decide otherwise…" in table.shown("brief")
    assert everywhere(in_force, table.decide("Wait a year.")) == {"Wait a year."}


def test_a_decider_is_told_if_another_has_decided_first():
    table = briefed((ASKER, BEA)).react("x").decide("Wait a year.", BEA).run()
    assert (table.debate.status, "Another decider" in table.whispers()[0]) == ("rejected", True)
    assert everywhere(in_force, table.react("x", added=False)) == {"Wait a year."}


ACTS = {
    **{f"add {e}": lambda t, user, v, e=e: t.react(e, user, version=v) for e in ("+1", "x", "two")},
    **{f"remove {e}": lambda t, user, v, e=e: t.react(e, user, version=v, added=False) for e in ("+1", "x", "two")},
    **{a: lambda t, user, v, a=a: t.press(a, user=user) for a in ("retract", "withdraw", "reconsider")},
    **{text: lambda t, user, v, text=text: t.say(text, user) for text in ("object: no", "reopen It rains", "stop")},
    "decide": lambda t, user, v: t.decide("Wait a year.", user),
    "reword": lambda t, user, v: t.apply(commands.Reword(t.actor(user), t.debate.outcome.briefs[v].version, "Go.")),
    "supersede": lambda t, user, v: t.apply(commands.Supersede("later", superseded=not v)),
}


@settings(max_examples=40, phases=[Phase.generate])
@given(quorum=st.sampled_from([1, 1, 2]), random=st.randoms(use_true_random=True))
def test_after_any_actions_every_view_agrees_on_what_stands_and_who_objects(quorum, random):
    table, done = briefed((ASKER, BEA), quorum), []
    for act in random.choices([*ACTS, "add +1", "add +1", "add x"], k=12):
        user = random.choice([ASKER, BEA, CEM])
        done.append((act, user))
        ACTS[act](table, user, random.choice([0, -1, -1]))
        if act == "reopen It rains" and random.random() < 0.5:
            table.say("stop")
        shown, record = views(table), record_of(table.debate)
        stands = {record.standing.statement} if record.standing else set()
        assert {name: in_force(name, text) for name, text in shown.items()} == dict.fromkeys(shown, stands), done

        # Home is about the version that stands, which need not be the latest.
        own = views(table, record.standing.version) if record.standing else shown
        assert len({frozenset(objectors(name, own[name])) for name in ("brief", "details", "home")}) == 1, done
        object_now = {each.user for each in record.objections}
        for name in ("card", "brief", "details", "export"):
            assert objectors(name, shown[name]) == object_now, (name, done)
        if act in ("retract", "object: no"):
            assert (user in object_now) == (act != "retract"), done
