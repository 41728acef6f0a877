from itertools import permutations

import pytest

from roundtable.debate.effects import Post, Speak, Step, Triage
from roundtable.debate.events import Deleted, Halted, Replied, Spoke
from roundtable.debate.setup import MAX_REPLIES
from roundtable.debate.transcript import Speech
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
