"""Each reply does what it should and no more, its author hears of any refusal, and the audit trail has it."""

import pytest

from roundtable.debate import position
from roundtable.debate.commands import AskPeople, Close, Expire, Plan, SetReview, Supersede, Unhear, Withhold
from roundtable.debate.effects import Answer, Read, Triage
from roundtable.debate.people import Task
from roundtable.debate.results import Answered
from roundtable.debate.setup import MAX_REPLY_CHARS, Attachment
from roundtable.debate.transcript import Claim, Meaning, Speech
from roundtable.slack.views.whispers import WHY
from tests.debate.test_guards import BEA, briefed
from tests.debate.test_team import curious, invited, waiting
from tests.table import ASKER, Table, in_stage

STANCES = ("object", "retract", "reject", "approve")


def closed():
    return briefed().apply(Close("The card was deleted."))


@pytest.mark.parametrize(
    ("act", "told"),
    [
        (lambda: closed().say("B is free now"), "card was deleted"),
        (lambda: closed().say("Finance, why not B?"), "card was deleted"),
        (lambda: closed().press("reconsider"), "card was deleted"),
        (lambda: briefed().press("reconsider"), "Say what changed"),
        (lambda: briefed().review("1970-01-12"), WHY["not_standing"]),
        (lambda: briefed().react("+1").apply(Supersede("later", True)).press("reconsider"), WHY["not_standing"]),
        (lambda: (table := briefed().react("+1")).apply(SetReview(table.actor(BEA), 1, "")), "can decide this"),
        (lambda: briefed().say("x" * (MAX_REPLY_CHARS + 1)), "Attach it as a file"),
        (lambda: briefed().say("stop"), "has finished"),
        (lambda: briefed().react("+1").wait(2 * 86_400).review("1970-01-01"), "passed"),
        (lambda: (table := invited("U1")).apply(AskPeople(table.actor(), ("U1",), "")), "already been invited"),
    ],
)
def test_what_is_refused_is_refused_in_words_and_calls_no_model(act, told):
    table = act()
    assert (table.pending(Answer), table.debate.transcript.points, table.debate.run.controls) == ([], [], [])
    assert [told in text for text in table.run().whispers()] == [True]


def test_a_stop_in_ones_own_words_stops():
    table = Table().run(in_stage("round"))
    table.meaning = lambda reply: Meaning(intent="stop")
    assert table.say("That is enough, everyone").run().debate.status == "stopped"
    assert [line["user"] for line in table.audit if line["action"] == "stop"] == [ASKER]


def test_an_edit_changes_only_its_own_point():
    table = briefed().say("It rains", ts="2000.1").say("It is cold", BEA, ts="2000.2").run()
    table.say("It snows", ts="2000.1", edited=2001)
    assert [point.text for point in table.debate.transcript.points] == ["It snows", "It is cold"]


@pytest.mark.parametrize(("before", "after"), [(True, False), (False, True), (True, True)])
def test_an_edit_in_ones_own_words_is_read_again_and_stays_one_point(before, after):
    table = briefed()
    table.meaning = lambda reply: Meaning(intent="steer", objects=after if reply.edited else before, answers=())
    table.say("At first", BEA, ts="2000.1").run().say("On reflection", BEA, ts="2000.1", edited=2001).run()
    assert [(point.text, point.objects) for point in table.debate.transcript.points] == [("On reflection", after)]
    assert position.objectors(table.debate) == [BEA] * after


def objecting(words):
    table = briefed()
    table.meaning = lambda reply: Meaning(intent="steer", objects=True)
    return table.say(words, BEA, ts="2000.1").run()


@pytest.mark.parametrize("words", ["Too deer", "object: Too deer"])
def test_an_edited_objection_stands_until_triage_says_otherwise(words):
    table = objecting(words).say("Too dear", BEA, ts="2000.1", edited=2001)
    assert position.objectors(table.debate) == position.objectors(table.fail(Triage, "error").run().debate) == [BEA]


@pytest.mark.parametrize("label", ["", "object: "])
@pytest.mark.parametrize("words", ["Too dear", "object: It is illegal", "B is free now", "option: Rent"])
def test_whoever_edits_a_withdrawn_objection_is_told_to_write_anew_and_no_model_is_called(label, words):
    table = objecting(f"{label}Too deer").say("withdraw my objection", BEA, ts="2000.2").run()
    assert table.say(words, BEA, ts="2000.1", edited=2001).pending(Triage) == []
    [point] = table.run().debate.transcript.points
    assert (point.text, point.option, position.objectors(table.debate), table.debate.news) == (words, "", [], [])
    assert [(post.user, post.text) for post in table.posted("whisper")][-1] == (BEA, WHY["still_withdrawn"])


def test_an_objection_that_is_withdrawn_while_its_edit_is_being_read_stays_withdrawn():
    table = objecting("Too deer").say("Too dear", BEA, ts="2000.1", edited=2001)
    assert position.objectors(table.say("withdraw my objection", BEA, ts="2000.2").run().debate) == []


@pytest.mark.parametrize("read_as", ["", "Rent it"])
def test_correcting_a_proposal_leaves_its_option_on_the_ballot(read_as):
    table = Table().run(in_stage("round"))
    table.meaning = lambda reply: Meaning(intent="steer", option=read_as if reply.edited else "Rent", answers=())
    table.say("Coud we rent?", ts="2000.1").run(lambda debate: "D" in debate.options.open)
    table.say("Could we rent?", ts="2000.1", edited=2001).run()
    assert list(table.debate.options.open.items())[3:] == [("D", "Rent")]


@pytest.mark.parametrize(
    ("edits", "read"),
    [([["p2", "p"]], ["p2", "p"]), ([["p2"]], ["p2"]), ([["p2", "wrong"], ["p2", "p"]], ["p2", "p"])],
)
def test_the_links_that_an_edit_adds_and_leaves_are_read_and_none_twice(edits, read):
    def say(names, edited):
        links = tuple(Attachment(kind="link", name=name, ref=f"https://a.example/{name}") for name in names)
        words = f"Version {edited} ({', '.join(link.ref for link in links)})."
        return table.say(words, ts="2000.1", edited=edited, attachments=links)

    table = Table().run(in_stage("round"))
    say(["p2"], 0).run(lambda debate: debate.evidence.readings)
    for edited, names in enumerate(edits, 2001):
        say(names, edited)
    assert [reading.name for reading in table.run().debate.evidence.readings] == read


def test_deleting_a_question_cancels_its_answer_and_no_other():
    table = briefed().say("Finance, why?", ts="2000.1").say("Legal, why?", ts="2000.2").apply(Unhear("2000.1"))
    assert [call.persona for call in table.pending(Answer)] == ["legal"]


def test_a_file_that_is_deleted_before_it_is_read_is_never_read():
    file = Attachment(kind="file", name="salaries.csv", ref="F1")
    table = Table().run(in_stage("round")).say("", ts="2000.1", attachments=(file,))
    assert table.debate.evidence.unread
    assert (table.apply(Unhear("2000.1")).pending(Read), table.run().debate.evidence.readings) == ([], [])


@pytest.mark.parametrize("news", [False, True])
def test_a_follow_up_is_news_only_if_it_brings_a_fact(news):
    table = briefed().say("Finance, B is free now, so why A?")
    assert len(table.apply(Answered(table.pending(Answer)[0].id, "Because.", news)).debate.news) == news


def test_no_idea_from_someone_who_was_not_invited_is_heard_like_any_reply():
    table = invited("U1").say("no idea", BEA).run()
    assert ([point.user for point in table.debate.transcript.points], table.debate.team.awaited) == ([BEA], ["U1"])


def test_an_answer_gets_a_receipt_and_is_not_undone_by_nothing_to_add():
    table = invited("U1", "U2").say("It ends in May", "U1", ts="2000.1", via="private").run()
    assert ("2000.1", "eyes") in table.receipts
    assert table.press("decline", user="U1").debate.team.invitations[0].state == "answered"


def test_later_from_someone_who_is_invited_leaves_them_a_little_more_time():
    table = invited("U1")
    table.now, table.meaning = table.debate.team.invitations[0].until - 60, lambda reply: Meaning(intent="wait")
    assert table.say("one moment", "U1", via="private").wait(600).debate.team.awaited == ["U1"]


@pytest.mark.parametrize("longer", [False, True])
def test_the_wait_ends_with_the_last_answer_even_if_it_was_made_longer(longer):
    table = waiting(curious())
    table.meaning = lambda reply: Meaning(intent="steer", answers=(1, 2))
    if longer:
        table.press("wait_longer")
    asked_at = table.now
    table.say("Forty seats, and Legal read it").run()
    assert (table.debate.finished, table.now - asked_at < 60) == (True, True)


def test_a_remark_does_not_answer_the_only_open_question():
    table = waiting(curious())
    for answers in ((1,), ()):
        table.meaning = lambda reply, answers=answers: Meaning(intent="steer", answers=answers)
        table.say("Forty seats").run(lambda debate: not debate.inbox.waiting)
    assert [question.number for question in table.debate.open_questions] == [2]


def test_the_audit_trail_has_each_stance_and_who_took_it():
    table = briefed().react("x", BEA).say("object: no", BEA).react("x", BEA, added=False).react("x").react("+1")
    table.say("reopen option: Rent", BEA).run()
    stances = [(line["action"], line["user"]) for line in table.audit if line["action"] in STANCES]
    assert stances == [("object", BEA), ("retract", BEA), ("reject", ASKER), ("approve", ASKER)]
    assert [line["action"] for line in table.audit if BEA in line.values()][-1] == "option"


def test_a_decision_is_announced_as_made_once_however_often_it_is_confirmed():
    table = briefed(deciders=(ASKER, BEA)).react("+1").react("white_check_mark").react("+1", BEA).run()
    told = [type(fact).__name__ for fact in table.facts]
    assert (told.count("DecisionMade"), told.count("DecisionWithdrawn"), table.whispers()) == (1, 0, [])
    table.react("+1", BEA, added=False).react("x")
    assert [type(fact).__name__ for fact in table.facts].count("DecisionWithdrawn") == 1


def test_an_overdue_step_is_chased_again_if_it_is_moved_and_not_if_it_is_rewritten():
    table = briefed().react("+1")

    def plan(text, due="1970-01-03"):
        return table.apply(Plan(table.actor(), 1, (Task(id=1, text=text, owner=BEA, due=due),)))

    plan("Sign it").wait(5 * 86_400)
    plan("Sign both").wait(5 * 86_400)
    assert [len(table.posted(kind)) for kind in ("assigned", "due", "overdue")] == [2, 1, 1]
    plan("Sign both", "1970-01-13").wait(5 * 86_400)
    assert [len(table.posted(kind)) for kind in ("assigned", "due", "overdue")] == [3, 2, 2]


@pytest.mark.parametrize("event", [Expire(9e9), Withhold(("documents",))])
def test_quoted_words_go_with_the_source_that_is_expired_or_withheld(event):
    claim = Claim(text="A fact", source="handbook.md L1", grade="sourced", quote="Salaries are frozen")
    table = Table(speech=lambda call, round_: Speech(say=call.id * 9, vote="A", claims=(claim,))).run().react("+1")
    assert "Salaries are frozen" in table.stored.model_dump_json()
    assert "Salaries are frozen" not in table.apply(event).stored.model_dump_json()
    assert table.debate.evidence.withheld == getattr(event, "names", ())


def test_a_decider_is_not_warned_of_erasure_while_an_earlier_decision_stands():
    table = briefed().react("+1").say("reopen B is free now").run().apply(Expire(9e9)).run()
    assert (table.debate.erased, table.posted("expiring")) == (False, [])


def test_declining_a_step_twice_tells_the_decider_once():
    table = briefed().react("+1")
    table.apply(Plan(table.actor(), 1, (Task(id=1, text="Sign it", owner=BEA),))).run()
    assert len(table.press("decline_step", "1", BEA).press("decline_step", "1", BEA).run().posted("declined")) == 1


def test_only_a_steps_owner_or_a_decider_can_tick_it_off():
    table = briefed().react("+1")
    table.apply(Plan(table.actor(), 1, (Task(id=1, text="Sign it", owner=BEA),))).press("done", "1", "UCEM").run()
    assert (table.brief.tasks[0].state, table.whispers()) == ("open", [WHY["not_the_owner"]])


def test_an_invited_person_can_answer_in_the_thread_or_with_a_choice_alone():
    table = invited("U1", "U2").say("It ends in May", "U1").say("", "U2", via="private", choice="B").run()
    assert [each.state for each in table.debate.team.invitations] == ["answered", "answered"]


def test_a_reaction_counts_again_once_it_is_put_back():
    assert briefed().react("+1").react("+1", added=False).react("+1").debate.status == "approved"
