"""What the rules must refuse. Each of these guards could once be broken with no nearby test failing."""

import pytest

from roundtable.debate.commands import Actor, Close, Decide, Reword, Steer, Tick, WaitLonger
from roundtable.debate.effects import Admit, Read
from roundtable.debate.facts import Reopened
from roundtable.debate.results import WasRead
from roundtable.debate.transcript import Speech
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


def test_a_second_request_to_reopen_starts_no_second_round():
    table = briefed().say("B is free now").press("reconsider").press("reconsider", user=BEA).run()
    assert ([fact.user for fact in table.facts if isinstance(fact, Reopened)], table.brief.version) == ([ASKER], 2)


def test_one_deciders_reaction_does_not_end_anothers_choice_by_button():
    table = briefed(deciders=(ASKER, BEA)).press("choose", "B").react("+1", BEA).react("two").react("two", added=False)
    assert (table.debate.outcome.decision.option, table.debate.outcome.decision.by) == ("B", (ASKER,))


def test_the_money_held_is_checked_again_once_the_sources_are_known():
    table = Table().run(lambda debate: debate.work.of(Read))
    assert table.apply(WasRead(table.pending(Read)[0].id, (), texts={"a": "A long file."})).pending(Admit)


def test_a_press_that_slack_delivers_twice_adds_to_the_wait_once():
    table = briefed(invited=("U1",))
    press, (invitation,) = WaitLonger(table.actor()), table.debate.team.invitations
    until = invitation.until
    assert table.apply(press).apply(press).debate.team.invitations[0].until == until + 86_400


def test_nobody_is_waited_for_or_reminded_once_the_card_is_deleted():
    table = briefed(invited=("U1",)).apply(Close("The card was deleted."))
    assert (table.debate.team.awaited, table.run().stored.pending) == ([], {})


def test_retention_counts_from_when_a_debate_last_ran_and_not_from_its_last_timer():
    table = Table()
    table.now += 60
    assert table.run(in_stage("round")).debate.active_at == table.now
    ended = table.run().debate.active_at
    assert table.wait(60).apply(Tick()).debate.active_at == ended


def test_a_debate_with_no_ballot_gets_no_option_and_says_so_to_the_person():
    table = Table(speech=lambda call, round_: Speech(say=call.id * 9, proposes="Lease"))
    table.options = ()
    table.run(in_stage("round")).say("option: Rent", BEA).run()
    assert (table.debate.options.all, ["no ballot" in told for told in table.whispers()]) == ([], [True])


def test_a_brief_that_recommends_nothing_has_no_wording_to_edit():
    table = Table("AABC", min_rounds=1, max_rounds=1).run()
    assert table.brief.tally.needs_person
    assert table.apply(Reword(table.actor(), 1, "Go.")).brief.wordings == []
