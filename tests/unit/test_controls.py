from itertools import permutations

import pytest

from roundtable.debate.effects import Erase, Post, Refresh, Speak, Step, Triage, WriteBrief
from roundtable.debate.events import Deleted, Failed, Halted, Replied, Spoke
from roundtable.debate.setup import MAX_REPLIES
from roundtable.debate.transcript import Passage, Reading, Speech
from tests.table import ASKER, Table


def under_way(**options):
    return Table(**options).run(lambda debate: debate.round == 2 and not debate.outbox)


@pytest.mark.parametrize(
    ("replies", "status"),
    [
        (["stop", "resume"], "waiting"),
        (["resume", "stop"], "stopped"),
        (["stop", "pause"], "stopped"),
        (["stop", "resume", "pause"], "paused"),
        (["wrap up", "pause"], "paused"),
    ],
)
def test_controls_apply_in_slacks_order_however_they_arrive(replies, status):
    for arrival in permutations(enumerate(replies)):
        table = under_way()
        for place, text in arrival:
            table.say(text, ts=f"{2000 + place}.000000")
        assert table.debate.status.replace("running", "waiting") == status


def test_a_result_that_arrives_after_a_stop_is_dropped():
    table = under_way()
    (call,), turns = table.debate.effects(Speak), table.debate.turns
    assert table.say("stop").apply(Spoke(call.id, Speech(say="Late"))).run().debate.turns == turns


def test_a_finished_turn_is_held_back_by_a_stop_and_posted_on_resuming():
    table = Table().run(lambda debate: debate.spoken).say("stop").run()
    assert table.posted("turn") == []
    assert len(table.say("resume").run().posted("turn")) == 8


def test_a_stop_during_the_last_call_prevents_the_brief():
    table = Table(setup={"last_call_seconds": 12}).run(lambda debate: debate.stage == "last_call").say("stop").run()
    assert (table.debate.briefs, table.debate.pending) == ([], {})


def test_no_turn_starts_or_posts_while_a_reply_awaits_triage():
    table = under_way().say("hmm, hang on a moment")
    table.finish(table.debate.effects(Speak)[0])
    assert table.debate.effects(Step) == table.debate.effects(Post) == []


def test_an_edit_or_a_deletion_that_overtakes_its_reply_still_wins():
    table = under_way().apply(Replied("2000.1", ASKER, "400k", edited="2001.0")).apply(Deleted("2000.2"))
    table.say("40k", ts="2000.1").say("a secret", ts="2000.2").run()
    assert [point.text for point in table.debate.points] == ["400k"]


def test_stop_all_leaves_not_even_triage_to_call_a_model():
    table = under_way().say("one more thing").apply(Halted("All stopped."))
    assert [triage.steers for triage in table.debate.effects(Triage)] == [True]


def test_past_the_limit_on_replies_a_person_is_told_and_can_still_stop():
    table = under_way()
    for n in range(MAX_REPLIES + 1):
        table.say(f"point {n}")
    table.say("stop").run()
    assert (len(table.debate.points), len(table.posted("whisper")), table.debate.status) == (MAX_REPLIES, 1, "stopped")


def test_wrapping_up_early_lets_the_openings_finish():
    table = Table("ABBB").run(lambda debate: debate.spoken).say("wrap up").run()
    assert (len(table.debate.spoken), table.brief.tally.option) == (4, "B")


def test_a_reply_refused_as_too_long_is_heard_once_it_is_edited_shorter():
    table = under_way().say("x" * 5000, ts="2000.1").apply(Replied("2000.1", ASKER, "Short", edited="2001.0"))
    assert [point.text for point in table.run().debate.points] == ["Short"]


def test_a_debate_whose_card_was_deleted_cannot_be_reopened_but_can_be_forgotten():
    table = Table().run()
    table.apply(Deleted(table.debate.card_ts)).say("reopen it is cheaper").say("forget").run()
    assert table.debate.stage == "done"
    assert [message.kind for message in table.posts[-2:]] == ["whisper", "confirm_forget"]
    assert table.press("forget").debate.effects(Erase)


def test_losing_some_other_message_does_not_lose_the_thread():
    table = Table().run().react("x")
    (edit,) = table.debate.effects(Refresh, version=1)
    assert not table.apply(Failed(edit.id, "gone", "Deleted.")).debate.thread_gone


@pytest.mark.parametrize("causes", [["fatal"], ["error"] * 3])
def test_a_turn_that_cannot_be_posted_fails_the_debate_and_is_posted_on_retrying(causes):
    table = Table().run(lambda debate: debate.spoken)
    for cause in causes:
        table.apply(Failed(table.debate.effects(Post)[0].id, cause, "No."))
    assert table.run().debate.status == "failed"
    assert len(table.say("resume").run().posted("turn")) == 8


def test_a_turn_that_slack_never_accepts_does_not_block_the_rest():
    table = Table().run(lambda debate: debate.spoken)
    table.apply(Failed(table.debate.effects(Post)[0].id, "content", "Slack refused a message (invalid_blocks)."))
    assert table.run().debate.status == "failed"
    table.say("resume").run()
    assert (table.debate.stage, len(table.posted("turn")), len(table.debate.spoken)) == ("done", 7, 8)


def test_points_made_during_the_ballot_do_not_use_up_the_briefs_rewrites():
    table = Table()
    for n in range(2):
        table.run(lambda debate, n=n: debate.stage == "ballot" and debate.reballots == n).say(f"Point {n}")
    table.run(lambda debate: debate.effects(WriteBrief)).say("Vendor B withdrew").run()
    assert table.brief.heard == table.debate.revision == 3


def test_deleting_a_reply_takes_its_file_out_of_what_personas_found():
    found = (Passage(address="pay.txt L1", text="Salaries", origin="pay.txt"), Passage(address="calc", text="2"))
    table = Table(speech=lambda *_: Speech(say="Seen.", findings=found)).run(lambda debate: debate.spoken)
    table.debate.readings = [Reading(name="pay.txt", source="key", reply_ts="2000.1")]
    assert table.apply(Deleted("2000.1")).debate.turns[0].findings == found[1:]


def test_a_late_answer_to_the_rooms_question_is_not_reported_as_silence():
    table = Table(
        speech=lambda *_: Speech(say="Hm.", ask="How many?"), setup={"room_questions": 1, "room_wait_minutes": 3}
    )
    table.run(lambda debate: debate.round == 2).say("We have 140").run()
    assert (len(table.posted("room_question")), table.brief.summary.assumptions) == (1, ())


def test_silence_from_the_room_becomes_an_assumption_after_a_wait_that_does_not_count():
    table = Table(
        speech=lambda *_: Speech(say="Hm.", ask="How many?"), setup={"room_questions": 1, "room_wait_minutes": 3}
    )
    assert table.run().brief.summary.assumptions == ("Nobody answered: How many?",)
    assert table.debate.seconds_run < 1 < 180 < table.now - table.debate.created_at
