"""Only calls that can change something are made."""

import pytest

from roundtable.debate.transcript import Deadline, Meaning, Passage, Speech
from tests.table import Table, cites, in_stage

FOUND = (Passage(address="table 1", text="700"),)


def table_of(votes, said=None, **rules):
    """`said` answers for a kind of turn, or for one seat's."""
    said = said or {}
    table = Table(
        votes, lambda call, _: said.get((call.persona, call.task), said.get(call.task)), min_rounds=1, **rules
    )
    table.framing = {"opponent": "founder", "subjects": {"legal": "Is the notice in time?"}}
    return table


def calls(table):
    """Those after the openings."""
    return [f"{turn.persona} {turn.task}" for turn in table.run().debate.transcript.turns if turn.task != "opening"]


def test_agreement_takes_the_case_against_and_the_reply_of_the_seat_that_it_hits():
    table = table_of("AAAA", {"challenge": Speech(say="The notice is late.", vote="A", disputes="legal")})
    assert calls(table) == ["founder challenge", "legal reply"]
    assert (table.brief.tally.final, table.caveats) == (dict.fromkeys(table.votes, "A"), [])


@pytest.mark.parametrize("named", ["", "founder", "nobody"])
def test_nobody_has_to_rebut_themselves(named):
    challenge, reply = calls(table_of("AAAA", {"challenge": Speech(say="No.", vote="A", disputes=named)}))
    assert (challenge, reply.split()[1], "founder" in reply) == ("founder challenge", "reply", False)


@pytest.mark.parametrize("news", [{"concedes": True}, {"findings": FOUND}])
def test_the_others_vote_again_after_a_concession_or_a_tools_finding(news):
    said = {"challenge": Speech(say="No.", vote="A", disputes="legal"), "reply": Speech(say="So.", vote="A", **news)}
    assert calls(table_of("AAAA", said))[2:] == ["finance ballot", "people ballot", "founder ballot"]


def test_what_a_tool_found_for_an_opening_moves_nobody_who_already_agrees():
    assert len(calls(table_of("AAAA", {"opening": Speech(say="See.", vote="A", findings=FOUND)}))) == 2


def test_a_dissenter_speaks_whoever_it_disputes_replies_and_those_who_have_not_heard_them_vote():
    table = table_of("AAAB", {("founder", "round"): Speech(say="Too slow.", vote="B", disputes="people")})
    assert calls(table) == ["founder round", "people round", "finance ballot", "legal ballot", "founder ballot"]
    assert "it disagreed" in table.say("why").run().shown("why")
    assert "Panel 3–1" in table.shown("brief")


def test_in_a_tie_everyone_speaks():
    assert sorted(table_of("AABB").run().speakers(2)) == ["finance", "founder", "legal", "people"]


def test_a_dissenter_that_gives_way_leaves_an_agreement_to_be_tested_and_no_ballot():
    said = {"round": Speech(say="So be it.", vote="A", because="the lease"), "challenge": Speech(say="No.", vote="A")}
    assert [call.split()[1] for call in calls(table_of("AAAB", said))] == ["round", "challenge", "reply"]


def test_news_goes_to_its_seat_the_rest_vote_and_only_then_is_the_answer_as_it_stands_challenged():
    table = table_of("AAAA", setup={"round_gap_seconds": 8}).run(in_stage("gap"))
    table.meaning = lambda reply: Meaning(intent="steer", concerns=("legal",))
    table.votes = dict.fromkeys(table.votes, "B")
    assert calls(table.say("It was signed last week"))[:5] == [
        "legal round",
        "finance ballot",
        "people ballot",
        "founder ballot",
        "founder challenge",
    ]
    assert [turn.against for turn in table.debate.transcript.turns if turn.against] == ["B"]


def test_an_edited_reply_is_voted_on_again():
    table = table_of("AAAA", setup={"last_call_seconds": 8}).say("We have 140", ts="1000.5").run(in_stage("last_call"))
    assert sum("ballot" in call for call in calls(table.say("We have 14", ts="1000.5", edited=2000))) == 4


def test_a_formats_own_rounds_have_every_seat():
    assert len(table_of("AAAA", round_prompts=("Open.", "Rebut.")).run().speakers(2)) == 4
    assert len(Table("AAAA", min_rounds=3).run().speakers(3)) == 4


def test_a_label_follows_a_cited_fact_and_everyone_else_votes_on_it():
    table = table_of("AAAA", {"reply": cites("reply 1", "A", restates="A", new_label="Plan A at €90")})
    assert sum("ballot" in call for call in calls(table)) == 3
    assert table.brief.options["A"] == "Plan A at €90"


def test_a_label_is_not_changed_on_a_personas_bare_word():
    table = table_of("AAAA", {"reply": Speech(say="So.", vote="A", restates="A", new_label="Plan B after all")})
    assert table.run().brief.options["A"] == "Plan A"


def test_an_option_that_was_ruled_out_is_not_offered():
    table = table_of("AABB", {("legal", "round"): cites("p.1", "A", rules_out="C")}).run()
    assert (list(table.brief.options), "Plan C" in table.shown("brief")) == (["A", "B"], False)


def test_the_card_shows_a_deadline_as_soon_as_it_is_found_and_the_count_once_there_is_one():
    found = Speech(say="Mind the date.", vote="A", deadline=Deadline(text="Give notice by Friday."))
    table = table_of("AAAA", {("legal", "opening"): found}, setup={"round_gap_seconds": 8})
    assert "Give notice by Friday." in table.run(lambda debate: debate.panel.round == 2).shown("card")
    assert ("Panel 4–0" in table.run().shown("card"), "Panel" in table.shown("brief")) == (True, False)
    assert any("Is the notice in time?" in table.shown("turn", number) for number in range(4))


def test_a_dissenter_who_had_the_last_word_still_gives_a_reason_that_stands_by_itself():
    def speech(call, _):
        return (
            Speech(say="It cannot be undone.", vote="B") if (call.task, call.persona) == ("ballot", "founder") else None
        )

    assert [each.say for each in Table("AAAB", speech, min_rounds=1).run().brief.tally.dissent] == [
        "It cannot be undone."
    ]
