from itertools import permutations

import pytest

from roundtable.debate.commands import Expire, Halt
from roundtable.debate.effects import Read, Speak, Step, Triage, WriteBrief
from roundtable.debate.results import Spoke, Triaged
from roundtable.debate.setup import MAX_REPLIES, Attachment
from roundtable.debate.transcript import Claim, Meaning, Passage, Reading, Speech
from roundtable.slack.thread import Deleted, Edit, Retire, Send
from tests.table import Table, in_stage

FILE = Attachment(kind="file", name="pay.txt", ref="F1")
LINK = Attachment(kind="link", name="cats.example", ref="https://cats.example")


def under_way(**options):
    """In round 2, with the openings posted and its first turn in flight."""
    table = Table(**options).run(lambda debate: debate.panel.round == 2)
    while sends := table.pending(Send):
        table.finish(sends[0])
    assert [call.task for call in table.pending(Speak)] == ["round"]
    return table


def asking():
    setup = {"room_questions": 1, "room_wait_minutes": 3}
    return Table(speech=lambda *_: Speech(say="Hm.", ask="Renew or cancel?"), setup=setup)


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
    (call,), turns = table.pending(Speak), table.debate.transcript.turns
    assert table.say("stop").apply(Spoke(call.id, Speech(say="Late"))).run().debate.transcript.turns == turns


def test_a_finished_turn_is_held_back_by_a_stop_and_posted_on_resuming():
    table = Table().run(lambda debate: debate.transcript.spoken).say("stop").run()
    assert table.posted("turn") == []
    assert len(table.say("resume").run().posted("turn")) == 8


def test_a_pause_keeps_the_turn_under_way_and_its_slot_until_it_ends_and_posts_it_on_resuming():
    table = under_way().say("pause")
    assert (len(table.pending(Speak)), table.debate.run.slot) == (1, "held")
    table.run()
    assert (len(table.debate.transcript.spoken), len(table.posted("turn")), table.debate.run.slot) == (5, 4, "none")
    assert table.stored.pending == {}
    assert len(table.say("resume").run().posted("turn")) == 8


def test_resuming_before_the_turn_under_way_has_ended_does_not_start_it_again():
    table = under_way()
    calls = table.pending(Speak)
    assert (table.say("pause").say("resume").pending(Step), table.debate.status) == (calls, "running")


def test_a_stop_cancels_what_a_pause_had_left_to_finish():
    table = under_way().say("pause").say("stop")
    assert (table.pending(Step), table.debate.run.slot) == ([], "none")


@pytest.mark.parametrize("cause", ["busy", "fatal"])
def test_a_step_that_fails_during_a_pause_waits_for_the_resume(cause):
    table = under_way().say("pause").fail(Speak, cause)
    assert (table.pending(Step), table.debate.status, table.debate.run.slot) == ([], "paused", "none")
    assert len(table.say("resume").run().posted("turn")) == 8


def test_a_reply_that_is_rejected_during_a_pause_is_asked_for_again_with_the_reason():
    table = under_way().say("pause").fail(Speak, "error", "Cut off.")
    assert [call.errors for call in table.pending(Speak)] == [("Cut off.",)]


def test_a_pause_drops_a_step_that_waits_for_a_busy_model():
    table = under_way().fail(Speak, "busy", wait=30).say("pause")
    assert (table.pending(Step), table.debate.run.slot) == ([], "none")


def test_the_time_that_a_step_takes_during_a_pause_does_not_count():
    table = under_way(setup={"max_minutes": 1}).say("pause")
    table.now += 120
    assert table.run().say("resume").run().caveats == []


def test_a_stop_during_the_last_call_prevents_the_brief():
    table = Table(setup={"last_call_seconds": 12}).run(in_stage("last_call")).say("stop").run()
    assert (table.debate.outcome.briefs, table.stored.pending) == ([], {})


def test_no_turn_starts_or_posts_while_a_reply_awaits_triage():
    table = under_way().say("hmm, hang on a moment")
    table.finish(table.pending(Speak)[0])
    assert (len(table.thread.posts("turn")), table.pending(Step), table.pending(Send)) == (1, [], [])


def test_an_edit_or_a_deletion_that_overtakes_its_reply_still_wins():
    table = under_way().say("400k", ts="2000.1", edited=2001).apply(Deleted("2000.2"))
    table.say("40k", ts="2000.1").say("a secret", ts="2000.2").run()
    assert [point.text for point in table.debate.transcript.points] == ["400k"]


def test_stop_all_leaves_not_even_triage_to_call_a_model():
    table = under_way().say("one more thing").apply(Halt("All stopped."))
    assert table.pending(Triage) == []
    assert [point.text for point in table.say("resume").run().debate.transcript.points] == ["one more thing"]


def test_past_the_limit_on_replies_a_person_is_told_and_can_still_stop():
    table = under_way()
    for n in range(MAX_REPLIES + 1):
        table.say(f"point {n}")
    table.run(lambda debate: not debate.inbox.waiting).say("stop").run()
    assert (len(table.debate.transcript.points), len(table.posted("whisper")), table.debate.status) == (
        MAX_REPLIES,
        1,
        "stopped",
    )


def test_wrapping_up_early_lets_the_openings_finish():
    table = Table("ABBB").run(lambda debate: debate.transcript.spoken).say("wrap up").run()
    assert (len(table.debate.transcript.spoken), table.brief.tally.option) == (4, "B")


def test_wrapping_up_before_anyone_has_spoken_still_gets_the_openings():
    table = Table("ABBB").run(in_stage("framing")).say("wrap up").run()
    assert (len(table.debate.transcript.spoken), table.brief.tally.option) == (4, "B")


def test_a_reply_refused_as_too_long_is_heard_once_it_is_edited_shorter():
    table = under_way().say("x" * 5000, ts="2000.1").say("Short", ts="2000.1", edited=2001)
    assert [point.text for point in table.run().debate.transcript.points] == ["Short"]


def test_a_debate_whose_card_was_deleted_cannot_be_reopened_but_can_be_forgotten():
    table = Table().run()
    table.apply(Deleted(table.thread.card_ts)).say("reopen it is cheaper").say("forget").run()
    assert table.debate.finished
    assert [message.kind for message in table.posts[-2:]] == ["whisper", "confirm_forget"]
    assert table.press("forget").debate.erased


def test_losing_some_other_message_does_not_lose_the_thread():
    table = Table().run().react("x")
    table.fail(Edit, "gone", post=table.posted("brief")[0].id)
    assert (table.debate.closed, table.thread.posts("brief")) == (False, [])


@pytest.mark.parametrize("causes", [["barred"], ["error"] * 3])
def test_a_turn_that_cannot_be_posted_fails_the_debate_and_is_posted_on_retrying(causes):
    table = Table().run(lambda debate: debate.transcript.spoken)
    for cause in causes:
        table.fail(Send, cause, "No.")
    assert table.run().debate.status == "failed"
    assert len(table.say("resume").run().posted("turn")) == 8


def test_a_turn_that_slack_never_accepts_does_not_block_the_rest():
    table = Table().run(lambda debate: debate.transcript.spoken)
    table.fail(Send, "content", "Slack refused a message (invalid_blocks).")
    assert table.run().debate.status == "failed"
    table.say("resume").run()
    assert (table.debate.stage.name, len(table.posted("turn")), len(table.debate.transcript.spoken)) == (
        "finished",
        7,
        8,
    )


def test_points_made_during_the_ballot_do_not_use_up_the_briefs_rewrites():
    table = Table()
    for n in range(2):
        table.run(lambda debate, n=n: debate.stage.name == "ballot" and debate.run.reballots == n).say(f"Point {n}")
    table.run(lambda debate: debate.work.of(WriteBrief)).say("Vendor B withdrew").run()
    assert table.brief.revision == table.debate.inbox.revision == 3


def test_deleting_a_reply_takes_its_file_out_of_what_personas_found():
    found = (Passage(address="pay.txt L1", text="Salaries", origin="pay.txt"), Passage(address="calc", text="2"))
    table = Table(speech=lambda *_: Speech(say="Seen.", findings=found)).run(lambda debate: debate.transcript.spoken)
    table.debate.evidence.readings = [Reading(name="pay.txt", source="key", reply="2000.1")]
    assert table.apply(Deleted("2000.1")).debate.transcript.turns[0].findings == found[1:]


def test_deleting_a_reply_takes_its_words_and_its_files_out_of_the_claims():
    claims = tuple(Claim(text="€5", source=at, quote="It is €5") for at in ("reply 1", "pay.txt L1", "rent.txt L1"))
    table = Table(speech=lambda *_: Speech(say="Seen.", claims=claims)).run(lambda debate: debate.transcript.spoken)
    (point,) = table.say("It is €5").run(lambda debate: debate.transcript.points).debate.transcript.points
    table.debate.evidence.readings = [Reading(name="pay.txt", reply=point.reply), Reading(name="rent.txt")]
    claims = table.apply(Deleted(point.reply)).debate.transcript.turns[0].claims
    assert [claim.quote for claim in claims] == ["", "", "It is €5"]


def test_a_late_answer_to_the_rooms_question_is_not_reported_as_silence():
    table = asking().run(lambda debate: debate.panel.round == 2).say("We have 140").run()
    assert (len(table.posted("question")), table.brief.unanswered) == (1, ())


def test_silence_from_the_room_becomes_an_assumption_after_a_wait_that_does_not_count():
    table = asking().run(in_stage("writing"))
    assert table.debate.run.seconds < 1 < 180 < table.now - table.debate.created_at
    assert "Nobody answered: Renew or cancel?" in table.run().shown("brief")


@pytest.mark.parametrize(("text", "status"), [("Cancel.", "waiting"), ("wait", "waiting"), ("stop", "stopped")])
def test_while_a_question_is_open_only_an_unmistakable_word_is_a_control(text, status):
    table = asking().run(in_stage("asking")).say(text)
    assert (table.debate.status, len(table.pending(Triage))) == (status, status == "waiting")


def test_a_deleted_reply_answers_no_question_and_is_owed_no_answer():
    table = asking().run(lambda debate: debate.panel.round == 2).say("Legal, we cancel", ts="2000.1")
    table.run(lambda debate: debate.work.of(Speak, task="addressed")).apply(Deleted("2000.1")).run()
    assert table.brief.unanswered == ("Renew or cancel?",)
    assert "addressed" not in [turn.task for turn in table.debate.transcript.turns]


@pytest.mark.parametrize("delivered_late", [False, True])
def test_a_correction_is_heard_after_what_it_corrects(delivered_late):
    table = under_way().say("Sorry, it is 20k", ts="2000.2")
    if not delivered_late:
        table.say("The budget is 50k", ts="2000.1")
    table.finish(table.pending(Triage)[0]).say("The budget is 50k", ts="2000.1").run()
    assert [point.text for point in table.debate.transcript.points] == ["The budget is 50k", "Sorry, it is 20k"]
    assert delivered_late or [point.number for point in table.debate.transcript.points] == [1, 2]


def test_a_file_that_comes_with_a_control_is_read():
    table = under_way().say("pause").say("continue", attachments=(FILE,)).run()
    assert ([reading.name for reading in table.debate.evidence.readings], table.debate.finished) == (["pay.txt"], True)


def test_a_link_in_an_aside_is_not_read():
    table = under_way().say("look at this cat", attachments=(LINK,))
    table.apply(Triaged(table.pending(Triage)[0].id, Meaning(intent="aside"))).run()
    assert (table.debate.evidence.readings, table.caveats) == ([], [])


def test_stopping_cancels_a_read_and_resuming_starts_it_again():
    table = under_way().say("See this", attachments=(FILE,)).run(lambda debate: debate.work.of(Read)).say("stop")
    assert table.pending(Read) == []
    assert [reading.name for reading in table.say("resume").run().debate.evidence.readings] == ["pay.txt"]


def test_a_reply_to_a_stopped_debate_calls_no_model_and_its_author_is_told_once():
    table = under_way().say("stop").say("One thing").say("Another")
    assert table.pending(Triage) == []
    assert ["heard once someone replies" in text for text in table.run().whispers()] == [True]
    assert len(table.say("resume").run().debate.transcript.points) == 2


def test_a_stopped_note_loses_its_buttons_when_the_debate_moves_on():
    table = under_way().say("stop").run()
    assert "Resume" in table.shown("stopped")
    assert "button" not in table.say("resume").run().shown("stopped")


def test_a_card_that_could_not_be_edited_is_tried_until_slack_is_back():
    table = Table().run(lambda debate: debate.transcript.spoken).fail(Send, "barred")
    for _ in range(80):
        table.fail(Edit, "barred")
    assert "Retry" in table.run().shown("card")


@pytest.mark.parametrize("brake", ["stop", "pause"])
def test_retention_erases_a_debate_that_has_a_turn_unposted(brake):
    table = Table(question="Timbuktu?").run(lambda debate: debate.transcript.spoken).say(brake).run().apply(Expire(9e9))
    assert table.debate.erased
    assert table.pending(Retire)
    assert "Timbuktu" not in table.stored.model_dump_json()


def test_retention_takes_file_text_out_of_an_approved_debates_findings():
    found = (Passage(address="pay.txt L1", text="Timbuktu", origin="pay.txt"),)
    table = Table("AAAB", lambda *_: Speech(say="Seen.", vote="A", findings=found)).run().react("+1").run()
    assert "Timbuktu" not in table.apply(Expire(9e9)).stored.model_dump_json()
    assert table.debate.status == "approved"


def test_a_point_during_every_writing_cannot_put_off_the_brief_for_ever():
    table = Table("AAAA")
    for number in range(5):
        if table.run(lambda debate: debate.work.of(WriteBrief)).debate.finished:
            break
        table.say(f"Point {number}").run(lambda debate: not debate.listening and not debate.work.of(WriteBrief))
    assert table.debate.finished
