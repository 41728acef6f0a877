"""People and personas change the options, and the count and the record stay true."""

import pytest

from roundtable.debate.brief import Summary
from roundtable.debate.commands import Reword
from roundtable.debate.effects import WriteBrief
from roundtable.debate.transcript import Meaning, Speech
from roundtable.evidence.dossier import Dossier
from roundtable.evidence.library import Library
from roundtable.panel.replies import letter, own_words
from roundtable.panel.shapes import BriefShape
from roundtable.record import record_of
from roundtable.record.madr import madr
from roundtable.slack.thread import Deleted, Send
from tests.table import ASKER, Table, cites, in_stage, persona
from workers.handlers.briefing import summarised


def won_over(**rules):
    """A panel that votes for D as soon as there is one."""
    return Table(
        "AAAB",
        lambda call, _: Speech(say=call.id * 9, vote="D", because="new") if call.options_seen > 3 else None,
        **rules,
    )


@pytest.mark.parametrize("stage", ["framing", "openings", "round", "last_call", "ballot", "writing"])
@pytest.mark.parametrize("max_rounds", [2, 3])
def test_a_persons_option_is_argued_and_then_on_the_ballot_whenever_it_comes(stage, max_rounds):
    table = won_over(max_rounds=max_rounds, setup={"last_call_seconds": 5}).run(in_stage(stage))
    table.say("option: Rent instead", "UOTHER").run()
    assert (table.brief.tally.option, list(table.brief.tally.final.values())) == ("D", ["D"] * 4)
    assert any(turn.options_seen == 4 for turn in table.debate.transcript.spoken)
    assert table.debate.panel.round <= max_rounds
    assert "*D* Rent instead · added by Uother" in table.shown("card")


def test_an_option_in_a_persons_own_words_counts_on_reopening():
    table = won_over().run()
    table.meaning = lambda reply: Meaning(intent="steer", option="Rent")
    table.say("reopen what about renting instead?").run()
    assert [(brief.tally.option, list(brief.options)) for brief in table.debate.outcome.briefs] == [
        ("A", [*"ABC"]),
        ("D", [*"ABCD"]),
    ]


def test_rewording_is_a_new_option_and_deleting_withdraws_it_and_no_letter_is_reused():
    table = (
        Table().run(in_stage("round")).say("option: Rent", ts="2000.1").say("option: Lease", ts="2000.1", edited=2001)
    )
    assert [*table.debate.options.open] == [*"ABCE"]
    table.apply(Deleted("2000.1")).say("option: Sell")
    assert ([*table.debate.options.open], table.debate.options.labels["D"]) == ([*"ABCF"], "–")


def test_the_seventh_option_and_a_repeated_one_each_get_an_answer():
    table = Table().run(in_stage("round"))
    for label in ("Rent", "rent", "Lease", "Sell", "Give it away"):
        table.say(f"option: {label}")
    repeated, seventh = table.run().whispers()
    assert ("already on the ballot" in repeated, "At most 6" in seventh, len(table.debate.options.labels)) == (
        True,
        True,
        6,
    )


def test_a_persona_proposes_one_option_and_its_vote_for_it_counts():
    table = Table(
        speech=lambda call, n: (
            Speech(say=f"{n}" * 9, proposes=f"Idea {n}", vote="new") if call.persona == "legal" else None
        )
    )
    table.run(lambda debate: debate.panel.round == 2)
    assert (table.debate.transcript.turns[1].vote, list(table.run().debate.options.labels.values())[3:]) == (
        "D",
        ["Idea 1"],
    )


@pytest.mark.parametrize(("option", "backed", "left"), [("C", True, "ABD"), ("C", False, "ABCD"), ("D", True, "ABCD")])
def test_a_fact_rules_out_an_option_but_never_a_persons(option, backed, left):
    speech = cites("p.1", "A", rules_out=option) if backed else Speech(say="No.", vote="A", rules_out=option)
    table = Table(speech=lambda call, _: speech if call.task == "round" else None).run(in_stage("openings"))
    assert "".join(table.say("option: Rent").run().debate.options.open) == left


def test_votes_from_before_an_option_are_not_counted_when_the_money_runs_out():
    table = Table("AAAB").run(in_stage("ballot")).say("option: Rent")
    table.speech = lambda *_: "money"
    assert (table.run().debate.status, table.brief.tally.final) == ("needs_person", {})
    assert any("too late for the ballot" in caveat for caveat in table.caveats)


def test_wrapping_up_after_a_new_option_still_holds_a_ballot():
    table = won_over().run(lambda debate: debate.panel.round == 2).say("option: Rent").say("wrap up").run()
    assert table.brief.tally.option == "D"


@pytest.mark.parametrize(("abstaining", "status"), [(1, "recommended"), (2, "needs_person"), (3, "needs_person")])
def test_abstaining_is_a_ballot_and_half_the_seats_recommend_nothing(abstaining, status):
    table = Table("AAAA")
    quiet = list(table.votes)[:abstaining]
    table.speech = lambda call, _: Speech(say="?", abstains=True) if call.persona in quiet else None
    assert (table.run().debate.status, record_of(table.debate).votes.abstained) == (status, quiet)
    assert "Abstained: Finance (AI)" in table.shown("card")
    assert "cast no vote" not in table.shown("brief")


@pytest.mark.parametrize(
    ("vote", "read"),
    [("A, with conditions", "A"), ("rent it.", "B"), ("A, B", ""), ("A, or B", ""), ("A, I think", "A"), ("Rent", "")],
)
def test_a_vote_may_be_a_label_or_carry_conditions(vote, read):
    assert letter({"A": "Buy it", "B": "Rent it"}, vote) == read


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Two risks:\n- Legal: the notice period.\n- Cash.\nSo wait.", True),
        ("Risks:\nCash: thin.\nLegal: the notice period.\nSo wait.", True),
        ("Mind this.\n1. **Legal:** the notice period.\nSo wait.", True),
        ("Too dear.\n- Legal: I agree entirely.", False),
        ("Too dear.\n- Legal (AI): quite so.", False),
        ("Too dear.\nLegal: quite so.", False),
    ],
)
def test_a_personas_own_list_is_kept_and_nobody_speaks_for_another(text, kept):
    assert own_words(text, persona("finance"), [persona("legal")]) == (text if kept else "Too dear.")


@pytest.mark.parametrize(
    ("fields", "headline", "overtaken"),
    [
        ({"headline": "Buy the van, not rent one.", "option": "A"}, "Buy the van, not rent one.", False),
        (
            {"headline": "Rent a lorry now and buy the van in May.", "option": "A"},
            "Rent a lorry now and buy the van in May.",
            False,
        ),
        ({"headline": "Rent a lorry for a year.", "option": "A"}, "", False),
        ({"headline": "Go with option B.", "option": ""}, "", False),
        ({"headline": "Do the other thing.", "option": "B"}, "", True),
    ],
)
def test_a_headline_that_names_another_option_is_never_kept(fields, headline, overtaken):
    debate = Table("AAAB").run().debate
    debate.options.all[0].label, debate.options.all[1].label = "Buy the van", "Rent a lorry"
    summary = summarised(
        debate, Dossier([], [], Library([]), None), WriteBrief(revision=0), BriefShape(**fields)
    ).summary
    assert (summary.headline, bool(summary.overtaken)) == (headline, overtaken)


@pytest.mark.parametrize(
    ("other", "headline"),
    [
        ("Do not file the claim", "File the claim by Friday, for CM1 and CM2."),
        ("Ne pas déposer", "Ne tardez pas à déposer la liste."),
        ("Wait until May", "Send it now, since a wait until May forfeits it."),
    ],
)
def test_a_headline_is_kept_although_it_has_the_words_of_another_option(other, headline):
    debate = Table("AAAB").run().debate
    debate.options.all[0].label, debate.options.all[1].label = "Claim only for machines meeting the amended test", other
    fields = BriefShape(headline=headline, option="A")
    result = summarised(debate, Dossier([], [], Library([]), None), WriteBrief(revision=0), fields)
    assert result.summary.headline == headline


@pytest.mark.parametrize(("moved", "status"), [(True, "recommended"), (False, "needs_person")])
def test_an_overtaken_count_means_a_new_ballot_and_then_a_persons_choice(moved, status):
    table = Table("AAAA")
    table.summary = lambda debate: Summary(overtaken="A was withdrawn." * (debate.transcript.turns[-1].vote == "A"))
    table.run(lambda debate: debate.run.overtaken).votes = dict.fromkeys(table.votes, "B" if moved else "A")
    assert (table.run().debate.status, sum(turn.task == "ballot" for turn in table.debate.transcript.turns)) == (
        status,
        4,
    )
    assert moved or table.caveats[0] == "The vote does not settle this: A was withdrawn."


def reword(table, words, user=ASKER):
    return table.apply(Reword(table.actor(user), table.brief.version, words)).run()


def test_the_approved_wording_is_the_headline_and_can_be_edited_before_or_after():
    table = Table("AAAB").run()
    assert reword(table, "Do it by May.").debate.outcome.decision is None
    assert "*Decided:* Do it by May." in table.react("+1").run().shown("announcement")
    decision = record_of(reword(table, "Do it by June.").debate).decision
    assert (decision.text, decision.proposed, decision.statement) == ("Plan A", "Do it.", "Do it by June.")
    assert all("Do it by June." in table.shown(kind) for kind in ("card", "brief", "announcement"))
    assert len(table.posted("announcement")) == 1


def test_with_a_quorum_one_decider_cannot_reword_what_both_approved():
    table = Table("AAAB", setup={"deciders": ("U1", "U2"), "quorum": 2}).run().react("+1", "U1").react("+1", "U2")
    assert reword(table, "Sell the firm.", "U1").debate.outcome.decision.statement == "Do it."
    assert reword(table, "Sell the firm.", "U2").debate.outcome.decision.statement == "Sell the firm."


def test_no_announcement_says_decided_after_approve_withdraw_choose_and_reject():
    table = Table("AAAB").run().react("+1").run().react("+1", added=False).react("two").run().react("x").run()
    assert ["*Withdrawn:*" in table.shown("announcement", n) for n in range(2)] == [True, True]


def test_a_review_date_survives_withdrawing_and_carries_over_to_the_next_version():
    table = Table("AAAB").run().react("+1").review("1970-03-01").react("+1", added=False).react("+1")
    table.say("reopen B is free now").run()
    assert "That was decided on version 1, and it still stands" in madr(record_of(table.debate))
    assert str(record_of(table.react("+1").debate).standing.review_on) == "1970-03-01"
    assert [post.ref for post in table.wait(90 * 86_400).posted("reminder")] == [2]


def test_a_number_that_is_no_option_gets_a_hint_and_a_refused_reaction_is_no_support():
    table = Table("AAAB").run().react("five").say("reopen B is free now").react("+1").run()
    assert "no option" in table.whispers()[0]
    assert "Support" not in table.shown("brief", 0)


def test_an_objection_stands_under_its_authors_name_until_they_take_it_back_and_blocks_nothing():
    table = Table("AAAA").run().say("object: It is too soon", "UOTHER").react("x", "UTHIRD").react("+1").run()
    record = record_of(table.debate)
    assert (record.status, [each.user for each in record.objections]) == ("approved", ["UOTHER", "UTHIRD"])
    assert "*Against* Uother: It is too soon" in table.shown("brief")
    assert ("Uother objects" in madr(record), "None." in madr(record)) == (True, False)
    assert [post.user for post in table.posted("give_a_reason")] == ["UTHIRD"]
    table.press("retract", user="UOTHER").react("x", "UTHIRD", added=False).run()
    assert (record_of(table.debate).objections, "too soon" in table.shown("brief")) == ([], False)


def test_news_after_the_brief_is_acknowledged_shown_warned_of_and_heard_on_reconsidering():
    table = Table("AAAB").run().say("The fix cannot ship by 15 January", "UOTHER", ts="2000.1").react("+1").run()
    assert ("2000.1", "eyes") in table.receipts
    assert "cannot ship" in table.shown("brief")
    assert "cannot ship" in table.whispers()[0]
    table.press("reconsider").run()
    assert (table.brief.version, table.brief.revision, table.debate.news) == (2, 1, [])


def test_an_option_that_differs_by_one_letter_is_another_option():
    table = Table().run(in_stage("round")).say("option: Plan Z").say("option: plan a!")
    assert list(table.debate.options.labels.values())[3:] == ["Plan Z"]


@pytest.mark.parametrize("end", ["deleted", "refused"])
def test_an_announcement_is_not_sent_again_and_again(end):
    table = Table("AAAB").run().react("+1")
    if end == "refused":
        table.fail(Send, "fatal")
    else:
        table.apply(Deleted(table.run().thread.ts_of("announcement", 1)))
    assert len(table.run().posted("announcement")) == (end == "deleted")


def test_an_objection_by_reaction_outlasts_a_reopening_and_one_taken_back_is_no_open_point():
    table = Table("AAAB").run().react("x", "UOTHER").say("object: too risky", "UTHIRD").press("retract", user="UTHIRD")
    record = record_of(table.say("reopen B is free now").run().debate)
    assert ([each.user for each in record.objections], "too risky" in str(record.brief.open_points)) == (
        ["UOTHER"],
        False,
    )


@pytest.mark.parametrize("intent", ["wait", "nobody_knows"])
def test_a_reply_after_the_brief_is_news_when_there_is_no_wait_for_it_to_be_about(intent):
    table = Table("AAAB").run()
    table.meaning = lambda reply: Meaning(intent=intent)
    assert len(table.say("Wait, the fix cannot ship").run().debate.news) == 1


def test_a_debate_whose_brief_was_deleted_can_be_decided_from_its_card():
    table = Table("AAAB").run()
    assert "Decide now" in table.apply(Deleted(table.thread.ts_of("brief", 1))).run().shown("card")
