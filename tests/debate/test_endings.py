import pytest

from roundtable.debate.effects import Timer
from roundtable.debate.results import Done
from roundtable.debate.transcript import Claim, Speech
from roundtable.record import wording
from roundtable.slack.views.brief import brief
from tests.table import Table, cites, in_stage, persona


@pytest.mark.parametrize(
    ("votes", "on_split", "basis", "option"),
    [
        ("AAAB", "escalate", "agreed", "A"),
        ("AAB", "escalate", "split", "A"),
        ("AABB", "escalate", "split", ""),
        ("AAB", "majority", "majority", "A"),
        ("AABB", "majority", "split", ""),
        ("AAAB", "cautious", "cautious", "B"),
        ("BBBA", "cautious", "cautious", "B"),
        ("AACC", "cautious", "cautious", "C"),
        ("AAAA", "cautious", "agreed", "A"),
        ("AAA ", "escalate", "agreed", "A"),
        ("  Z ", "majority", "no_vote", ""),
    ],
)
def test_the_count_and_the_split_rule_give_the_outcome(votes, on_split, basis, option):
    table = Table(votes, on_split=on_split).run()
    assert (table.brief.tally.basis, table.brief.tally.option) == (basis, option)
    assert table.debate.status == ("needs_person" if basis in ("split", "no_vote") else "recommended")
    assert len(table.brief.tally.dissent) == sum(vote in "ABC" and vote != option for vote in votes)


@pytest.mark.parametrize("max_rounds", [1, 3])
def test_openings_that_all_agree_are_challenged_once_before_they_count(max_rounds):
    table = Table("AAAA", min_rounds=1, max_rounds=max_rounds).run()
    assert [turn.task for turn in table.debate.transcript.turns][4:] == ["challenge", "reply"]
    assert (table.debate.panel.round, table.caveats) == (min(max_rounds, 2), [])


def test_an_agreement_whose_challenge_failed_is_marked_untested():
    table = Table("AAAA", lambda call, _: "error" if call.task == "challenge" else None).run()
    assert "The agreement is untested: nobody argued against it." in table.caveats


def rounds(speech, votes="ABBC", **rules):
    def finance(call, round_):
        return speech(round_) if call.persona == "finance" and call.task != "ballot" else None

    return Table(votes, finance, max_rounds=6, **rules).run().debate.panel.round


def test_a_round_must_earn_the_next():
    assert rounds(lambda n: None) == 2
    assert rounds(lambda n: cites("p.1", "A")) == 2
    assert rounds(lambda n: cites(f"p.{min(n, 3)}", "A")) == 4
    assert rounds(lambda n: cites(f"p.{n}", "A")) == 6
    assert rounds(lambda n: None, min_rounds=4) == 4


def test_a_personas_own_word_that_something_is_new_counts_for_nothing():
    assert rounds(lambda n: Speech(say=f"NEW {n}" * n, vote="A", because="New!", claims=(Claim(text=f"New {n}"),))) == 2


def test_a_moved_vote_earns_a_round_only_with_a_cause():
    assert rounds(lambda n: Speech(say="x" * n, vote="AC"[n > 1], because="the lease")) == 3
    assert rounds(lambda n: Speech(say="x" * n, vote="AC"[n > 1])) == 2


def test_agreement_ends_a_debate_early_only_where_the_format_allows():
    assert rounds(lambda n: cites(f"p.{n}", "A"), "AAAA") == 2
    assert rounds(lambda n: cites(f"p.{n}", "A"), "AAAA", early_exit=False) == 6


def test_a_point_made_at_the_last_call_opens_another_round():
    table = Table(setup={"last_call_seconds": 12}).run(in_stage("last_call"))
    assert table.say("We lost a client").run().debate.panel.round == 3


def test_homework_does_not_count_toward_the_rounds():
    assert len(Table(homework=True, max_rounds=2).run().posted("turn")) == 12


def test_a_vote_that_changes_without_a_cause_is_flagged_in_the_brief():
    table = Table(speech=lambda call, _: Speech(say="Fine.", vote="A") if call.task == "ballot" else None).run()
    assert "People (AI) changed its vote and gave no cause" in str(brief(table.debate, table.brief).blocks)


def test_running_out_of_money_ends_in_a_brief_marked_as_cut_short():
    table = Table(speech=lambda call, round_: "money" if round_ == 2 else None).run()
    assert table.caveats == ["Cut short: the budget ran out."]


def ring_watchdog(table):
    (watchdog,) = table.pending(Timer)
    table.now = watchdog.at + 0.01
    return table.apply(Done(watchdog.id))


def test_passing_the_time_limit_ends_in_a_brief_marked_as_cut_short():
    table = Table(setup={"max_minutes": 5}).run(lambda debate: debate.panel.round == 2)
    assert ring_watchdog(table).run().caveats == ["Cut short: the time limit ran out."]


def test_a_debate_that_makes_no_progress_is_closed_with_a_notice():
    table = Table(speech=lambda *_: "busy").run(in_stage("openings"))
    ring_watchdog(table).run()
    assert (wording.reason(table.debate), len(table.posted("failed"))) == ("Nothing moved for 10 minutes.", 1)


def test_waiting_for_a_person_does_not_count_as_running_time():
    table = (
        Table(setup={"max_minutes": 1, "round_gap_seconds": 3600})
        .run(lambda debate: debate.panel.round == 1)
        .say("pause")
    )
    assert table.run().stored.pending == {}
    table.now += 86_400
    assert table.say("resume").run(in_stage("writing")).debate.run.seconds < 1


def test_an_error_that_retrying_cannot_fix_fails_at_once():
    table = Table(speech=lambda *_: "fatal").run()
    assert (table.debate.status, sum(line["action"] == "failure" for line in table.audit)) == ("failed", 1)


def test_when_nobody_can_open_the_debate_fails_and_a_retry_starts_afresh():
    table = Table(speech=lambda *_: "error").run()
    assert table.debate.status == "failed"
    table.speech = lambda *_: None
    assert table.press("resume").run().caveats == []


def test_a_failed_ballot_leaves_the_last_stated_vote_in_the_count():
    table = Table("AAAB", lambda call, _: "error" if call.task == "ballot" else None, on_split="cautious").run()
    assert (table.brief.tally.option, len(table.brief.tally.final)) == ("B", 4)


def test_a_seat_with_no_counted_vote_is_named():
    assert Table("AAB ").run().caveats == ["Founder (AI) cast no vote, and is not in the count."]


@pytest.mark.parametrize("cause", ["fatal", "busy"])
def test_the_debate_goes_on_without_a_persona_whose_own_model_is_out(cause):
    panel = (persona("finance").model_copy(update={"model": "other"}), persona("legal"), persona("people"))
    table = Table("AAB", lambda call, _: cause if call.persona == "finance" else None, panel=panel).run()
    assert table.caveats[0].startswith("Finance (AI) is missing")


def test_an_overload_that_does_not_end_fails_with_its_own_reason():
    assert Table(speech=lambda *_: "busy").run().debate.run.brake.reason == "No."
