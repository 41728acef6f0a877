"""Asking the team, waiting for it, and following a decision through."""

import pytest

from roundtable.debate import days
from roundtable.debate.brief import NextStep, Summary
from roundtable.debate.commands import AskPeople, Plan, Supersede, Withhold
from roundtable.debate.effects import Admit, Gather, Read, TellEarlier, WriteBrief
from roundtable.debate.people import Task
from roundtable.debate.results import Gathered, Summarised, WasRead
from roundtable.debate.setup import MAX_INVITED, Attachment
from roundtable.debate.transcript import Meaning, Need, Passage, Reading, Speech
from roundtable.record import record_of
from roundtable.slack import direct
from roundtable.slack.thread import Deleted, Send
from tests.table import Table, in_stage

HOUR, DAY = 3600, 86_400
ROOM = {"room_questions": 2, "room_wait_minutes": 3}


def curious(**setup):
    """Everyone agrees, and two have a question."""
    asks = {"finance": "How many seats?", "legal": "Who read the contract?"}

    def speech(call, round_):
        return Speech(say=call.id * 9, vote="A", ask=asks.get(call.persona, "") * (call.task == "opening"))

    return Table("AAAA", speech, setup=ROOM | setup)


def waiting(table):
    return table.run(lambda debate: debate.stage.name == "asking" and debate.stage.shown_at)


def invited(*users):
    return Table("AAAB", setup=ROOM | {"invited": users}).run()


def test_the_team_is_asked_even_when_the_panel_agrees_and_the_debate_holds_no_slot_meanwhile():
    table = waiting(curious())
    assert (table.debate.status, table.debate.run.slot, table.debate.run.ticking) == ("waiting", "none", False)
    assert "2. Who read the contract?\\nDoes anyone know something else" in table.shown("question")


def test_nobody_is_bothered_when_the_moderator_finds_that_the_files_suffice():
    table = curious().run(lambda debate: debate.work.of(Gather))
    assert table.apply(Gathered(table.pending(Gather)[0].id, ())).run().posted("question") == []


def test_an_answer_settles_only_its_own_question():
    table = waiting(curious())
    table.meaning = lambda reply: Meaning(intent="steer", answers=(1,))
    table.say("140").run(lambda debate: debate.transcript.points)
    assert table.debate.stage.name == "asking"
    assert table.run().brief.unanswered == ("Who read the contract?",)


@pytest.mark.parametrize(("text", "least", "most"), [("Checking, one sec", 900, 1000), ("Nobody knows.", 0, 10)])
def test_a_word_extends_the_wait_or_ends_it(text, least, most):
    table = waiting(curious())
    began = table.now
    assert least <= table.say(text).run().now - began < most


@pytest.mark.parametrize(("answered", "ballots"), [(False, 4), (True, 7)])
def test_a_brief_that_would_send_people_to_find_out_asks_them_first(answered, ballots):
    table = Table("AAAB", setup=ROOM).run(lambda debate: debate.work.of(WriteBrief))
    table.apply(Summarised(table.pending(WriteBrief)[0].id, Summary(headline="Go."), (Need(text="Is it signed?"),)))
    assert waiting(table).debate.outcome.briefs == []
    (table.say("It is") if answered else table).run()
    assert sum(turn.task == "ballot" for turn in table.debate.transcript.turns) == ballots
    assert table.brief.unanswered == (() if answered else ("Is it signed?",))


def test_private_answers_stay_unseen_until_all_are_in_and_choices_are_never_added_to_the_count():
    table = invited("U1", "U2").say("The client is leaving", "U1", ts="2000.1", via="private", choice="B").run()
    assert "leaving" not in str([table.debate.transcript, table.screen, record_of(table.debate)])
    table.press("decline", user="U2").run()
    assert "*U1*\\nThe client is leaving" in table.shown("point")
    assert "Would choose “Plan B”: U1" in table.shown("brief")
    assert len(table.brief.tally.final) == 4
    assert [(each.status, each.choice) for each in record_of(table.debate).team_input] == [
        ("answered", "B"),
        ("nothing", None),
    ]


def test_a_private_answer_can_be_changed_or_deleted_before_it_is_seen():
    table = invited("U1", "U2").say("Fifty", "U1", ts="2000.1", via="private")
    table.say("Sixty", "U1", ts="2000.1", via="private", edited=2001).run()
    assert [r.text for r in table.debate.team.sealed] == ["Sixty"]
    assert (table.apply(Deleted("2000.1")).debate.team.awaited, table.debate.team.sealed) == (["U1", "U2"], [])


def test_silence_gets_one_nudge_and_is_named_and_a_late_answer_is_news():
    table = invited("U1").wait(2 * DAY)
    assert (len(table.posted("nudge")), "Asked, and did not answer: U1" in table.shown("brief")) == (1, True)
    table.say("Sorry, I was away", "U1", via="private").run()
    assert (len(table.debate.news), len(table.debate.outcome.briefs), "did not answer" in table.shown("brief")) == (
        1,
        1,
        False,
    )


def test_go_on_now_and_wait_longer():
    table = invited("U1").press("wait_longer").wait(40 * HOUR)
    assert table.debate.team.awaited == ["U1"]
    assert table.press("carry_on").run().brief.silent == ("U1",)


def test_someone_invited_mid_debate_is_waited_for_and_may_answer_in_the_thread():
    table = Table("AAAB", setup=ROOM).run(in_stage("ballot")).say("ask @one Is it signed?", mentions=("U1",)).run()
    assert (table.debate.status, "Is it signed?" in table.shown("invitation")) == ("waiting", True)
    assert table.say("It is signed", "U1").run().debate.status == "recommended"


def test_an_answer_to_a_question_from_the_brief_reconsiders_it_by_itself():
    table = Table("AAAB").run()
    table.apply(AskPeople(table.actor(), ("U1",), "Is it tax-free?")).run().say("No", "U1", via="private").run()
    assert len(table.debate.outcome.briefs) == 2


def test_past_twelve_people_the_rest_are_left_out_by_name():
    table = invited(*(f"U{n}" for n in range(MAX_INVITED + 1)))
    assert (len(table.posted("invitation")), "<@U12> was not invited" in table.shown("left_out")) == (12, True)


def test_an_invitation_that_cannot_be_sent_directly_goes_to_the_thread():
    table = Table("AAAB", setup={"invited": ("U1",)})
    while not any(send.post.to for send in table.pending(Send)):
        table.finish(table.due()[0])
    assert [post.to for post in table.fail(Send, "barred").run().posted("invitation")] == [""]


def test_a_nudge_falls_in_the_persons_working_day_or_not_at_all():
    friday_noon = days.morning("2027-01-08", "UTC") + 3 * HOUR
    assert days.nudge_time(friday_noon, friday_noon + DAY, "Australia/Melbourne") is None
    monday_there = days.morning("2027-01-11", "Australia/Melbourne")
    assert days.nudge_time(friday_noon, friday_noon + 4 * DAY, "Australia/Melbourne") == monday_there


@pytest.mark.parametrize("then", ["go on", "attach"])
def test_when_the_only_evidence_cannot_be_read_nothing_is_spent_until_people_say(then):
    file = Attachment(kind="file", name="a.bin", ref="F1")
    table = Table(setup={"attachments": (file,)}).run(lambda debate: debate.work.of(Read))
    table.apply(WasRead(table.pending(Read)[0].id, (Reading(name="a.bin", problems=("damaged",)),))).run()
    assert (table.debate.panel.personas, table.debate.run.slot, "a.bin: damaged" in table.shown("unreadable")) == (
        [],
        "none",
        True,
    )
    assert (table.press("carry_on") if then == "go on" else table.say("", attachments=(file,))).run().debate.finished


def planned():
    table = Table("AAAB")
    table.summary = lambda debate: Summary(headline="Go.", steps=(NextStep(text="Tell payroll", role="HR"),))
    table.run().react("+1").run()
    task = Task(id=1, text="Tell payroll", owner="U1", zone="Asia/Tokyo", due="1970-01-05")
    return table.apply(Plan(table.actor(), 1, (task,))).apply(Plan(table.actor(), 1, (task,))).run()


def told(table):
    return [(post.kind, post.to) for post in table.posts if post.to]


def test_an_owner_is_told_once_and_reminded_on_their_morning_and_the_decider_hears_once_that_it_is_overdue():
    table = planned()
    assert told(table.wait(days.morning("1970-01-05", "Asia/Tokyo") - table.now - 1)) == [("assigned", "U1")]
    assert told(table.wait(2))[1:] == [("due", "U1")]
    assert told(table.wait(30 * DAY))[2:] == [("overdue", "UASKER")]


@pytest.mark.parametrize("end", ["done", "withdrawn", "superseded"])
def test_reminders_end_with_the_step_or_its_decision(end):
    table = planned()
    if end == "done":
        table.press("done", "1", "UOTHER").press("done", "1", "U1")
    else:
        table.react("+1", added=False) if end == "withdrawn" else table.apply(Supersede("later", True))
    assert told(table.wait(30 * DAY)) == [("assigned", "U1")]
    assert "button" not in table.shown("assigned")


def test_a_declined_step_goes_back_to_the_decider_with_its_reminders():
    table = planned().press("decline_step", "1", "U1").wait(30 * DAY)
    assert told(table)[1:] == [("declined", "UASKER"), ("due", "UASKER"), ("overdue", "UASKER")]
    assert "'done:1'" in table.shown("due")


@pytest.mark.parametrize("decided", [False, True])
def test_a_deadline_that_nobody_has_decided_gets_one_reminder_before_it_passes(decided):
    table = Table("AAAB")
    table.summary = lambda debate: Summary(headline="Go.", deadline="Give notice.", deadline_on="1970-01-05")
    (table.run().react("+1") if decided else table).wait(4 * DAY - HOUR)
    assert len(table.posted("deadline")) == len(table.wait(30 * DAY).posted("deadline")) == (not decided)


def test_superseding_an_earlier_decision_is_undone_by_withdrawing():
    table = Table("AAAB")
    table.summary = lambda debate: Summary(headline="Go.", against="earlier")
    table.run().react("+1").press("replace", "yes")
    assert [(each.debate, each.superseded) for each in table.pending(TellEarlier)] == [("earlier", True)]
    assert [each.superseded for each in table.run().react("+1", added=False).pending(TellEarlier)] == [False]


@pytest.mark.parametrize("was_told", [True, False])
def test_forgetting_a_debate_restores_the_decision_that_it_superseded(was_told):
    table = Table("AAAB")
    table.summary = lambda debate: Summary(headline="Go.", against="earlier")
    table.run().react("+1").press("replace", "yes").run(lambda debate: not was_told).press("forget")
    assert [(each.debate, each.superseded) for each in table.pending(TellEarlier)] == [("earlier", False)]
    assert table.run().stored.pending == {}


def test_a_decision_that_is_itself_superseded_does_not_revive_the_one_that_it_replaced():
    table = Table("AAAB")
    table.summary = lambda debate: Summary(headline="Go.", against="earlier")
    table.run().react("+1").press("replace", "yes").run().apply(Supersede("later", True))
    assert (table.pending(TellEarlier), table.debate.outcome.replaced) == ([], "earlier")


def test_an_answer_is_welcome_for_three_days_after_the_wait_unless_the_debate_is_stopped():
    table = invited("U1")
    assert [direct.welcomes(table.debate, user, table.now) for user in ("U1", "U2")] == [True, False]
    assert not direct.welcomes(invited("U1").say("stop").debate, "U1", table.now)
    assert direct.welcomes(table.wait(2 * DAY).debate, "U1", table.now)
    assert not direct.welcomes(table.wait(3 * DAY).debate, "U1", table.now)


def test_cancel_may_answer_a_question_for_as_long_as_that_is_open():
    table = curious().run(lambda debate: debate.panel.round == 2).say("Cancel.").run()
    assert ([point.text for point in table.debate.transcript.points], table.debate.finished) == (["Cancel."], True)


def test_no_reply_is_consent_to_go_on_without_the_files():
    scan = Attachment(kind="file", name="scan.bin", ref="")
    table = Table(setup={"attachments": (scan,)}).run()
    table.say("Try this", ts="2000.1", attachments=(scan,)).run()
    assert table.apply(Deleted("2000.1")).run().debate.stage.name == "unreadable"
    for intent in ("wait", "steer"):
        table.meaning = lambda reply, intent=intent: Meaning(intent=intent)
        table.say("one sec, I will find the PDF").run()
        assert (table.debate.stage.name, table.debate.status) == ("unreadable", "waiting")
    assert "press Go on without" in table.whispers()[-1]
    assert table.press("carry_on").run().debate.finished


@pytest.mark.parametrize("intent", ["wait", "aside", "stop"])
def test_a_later_or_a_question_back_is_not_passed_on_and_does_not_end_the_wait(intent):
    table = invited("U1")
    table.meaning = lambda reply: Meaning(intent=intent)
    table.say("ok, will look tomorrow", "U1", via="private").run()
    assert (table.debate.team.awaited, table.debate.status, table.posted("whisper")[-1].to) == (["U1"], "waiting", "U1")
    assert "not passed on" in table.whispers()[-1]
    assert "tomorrow" not in table.wait(2 * DAY).stored.model_dump_json()


def test_what_is_sent_as_an_answer_is_one_whatever_a_model_would_say():
    table = invited("U1")
    table.meaning = lambda reply: Meaning(intent="aside")
    table.say("Why not both?", "U1", via="private", is_answer=True).run()
    assert [point.text for point in table.debate.transcript.points] == ["Why not both?"]


def test_a_stopped_debate_publishes_no_reply_to_its_invitation():
    table = invited("U1").say("stop").say("It is sixty", "U1", via="private").wait(2 * DAY)
    assert (table.posted("point"), table.posted("whisper")[-1].to) == ([], "U1")
    assert "It is sixty" in table.say("resume").run().shown("point")


@pytest.mark.parametrize("openings_take", [0, 300])
def test_a_wait_of_a_minute_lasts_a_minute(openings_take):
    table = Table("AAAB", setup=ROOM | {"invited": ("U1",), "until": 1060})
    table.now += openings_take
    assert table.wait(50).debate.team.awaited == ["U1"]
    assert table.wait(20).debate.finished


@pytest.mark.parametrize("seconds", [60, 4 * HOUR, 2 * DAY])
def test_the_wait_is_as_long_as_was_asked_for_even_if_the_openings_took_longer(seconds):
    table = Table("AAAB", setup=ROOM | {"invited": ("U1",), "until": 1000 + seconds})
    table.now += 90
    assert not table.run().wait(seconds - 100 if seconds > 60 else 55).debate.finished
    assert table.wait(20).debate.finished


def test_forget_drops_sealed_answers():
    table = invited("U1", "U2").say("Quentin is leaving", "U1", via="private").run()
    assert [reply.text for reply in table.debate.team.sealed] == ["Quentin is leaving"]
    assert "Quentin" not in table.press("forget").stored.model_dump_json()
    assert table.run().posted("point") == []


def test_a_private_debate_invites_nobody():
    table = Table(setup={"private": True}).run()
    table.say("ask @Other is it true?", mentions=("U1",)).apply(AskPeople(table.actor(), ("U2",), "")).run()
    assert (table.debate.team.invitations, table.posted("invitation")) == ([], [])
    assert ["nobody can be invited" in text for text in table.whispers()] == [True, True]


def test_an_outage_at_admission_is_waited_out_like_any_other():
    table = Table().run(lambda debate: debate.work.of(Admit))
    for _ in range(20):
        table.fail(Admit, "busy", wait=0.5)
        assert table.debate.model_busy
        table.now = table.pending(Admit)[0].at
    assert table.run().debate.finished


def test_what_tools_found_elsewhere_is_dropped_when_an_outsider_comes_in():
    found = tuple(Passage(address=name, text="…", origin=name) for name in ("ours.txt", "handbook.md", ""))
    ours = Attachment(kind="file", name="ours.txt", ref="x")
    table = Table(
        "AA", lambda call, _: Speech(say=call.id * 9, vote="A", findings=found), setup={"attachments": (ours,)}
    )
    turns = table.run().apply(Withhold(("books",))).debate.transcript.turns
    assert {passage.address for turn in turns for passage in turn.findings} == {"ours.txt"}
