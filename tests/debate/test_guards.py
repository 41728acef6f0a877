"""What the rules must refuse. Each of these guards could once be broken with no nearby test failing."""

import pytest

from roundtable.debate.commands import Actor, Decide, Reword, Steer
from tests.table import ASKER, Table, in_stage

BEA = "UBEA"


def briefed(**setup):
    return Table("AAAB", setup=setup, min_rounds=1, max_rounds=1).run()


def reopened(table):
    return table.say("reopen B is free now").run(in_stage("round"))


@pytest.mark.parametrize("by", [{"user": BEA}, {"member": False}], ids=["colleague", "decider who is a guest"])
@pytest.mark.parametrize("versions", [0, 1])
def test_only_a_deciders_decision_ends_the_panels_work(by, versions):
    table = reopened(briefed()) if versions else Table().run(in_stage("round"))
    table.apply(Decide(table.actor(**by), versions, "Wait a year."))
    assert (table.debate.status, len(table.debate.outcome.briefs)) == ("running", versions)
    assert (table.run().debate.status in ("approved", "rejected"), table.brief.version) == (False, versions + 1)
    assert "can decide this" in table.whispers()[0]


def test_a_decision_made_before_a_reopening_or_on_an_older_brief_does_not_end_the_new_round():
    table = briefed()
    early = table.actor()
    assert reopened(table).apply(Decide(early, 1, "Wait a year.")).debate.status == "running"
    table.run().say("reopen C is free too").run(in_stage("round"))
    assert table.apply(Decide(table.actor(), 1, "Wait a year.")).debate.status == "running"
    assert table.debate.outcome.standing is None


@pytest.mark.parametrize("later_brief", [False, True])
def test_a_stale_brief_cannot_be_reworded(later_brief):
    table = reopened(briefed())
    table = table.run() if later_brief else table
    table.apply(Reword(table.actor(), 1, "Do something else.")).run()
    assert [brief.wordings for brief in table.debate.outcome.briefs] == [[], []]
    assert "Do something else." in table.whispers()[0]


def test_an_approved_brief_can_be_reworded_only_while_it_stands():
    table = reopened(briefed().react("+1")).run()
    assert table.apply(Reword(table.actor(), 1, "Go.")).debate.outcome.standing_decision.statement == "Go."
    table.react("+1").apply(Reword(table.actor(), 1, "Never mind."))
    assert table.debate.outcome.briefs[0].decision.statement == "Go."


@pytest.mark.parametrize("control", ["stop", "pause", "wrap_up"])
def test_a_control_meant_for_an_earlier_run_does_not_count(control):
    table = briefed()
    late = Actor(ASKER, table.now - 1)
    reopened(table).apply(Steer(late, control))
    assert (table.debate.run.controls, table.run().brief.version, table.brief.caveats) == ([], 2, ())
