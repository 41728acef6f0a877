"""What is no decision gets one answer, and what is too vague gets one question back."""

from roundtable.config.asking import parse, setup_for
from roundtable.config.settings import load
from roundtable.debate.effects import Frame
from roundtable.debate.results import NotFramed
from roundtable.debate.transcript import Meaning
from tests.table import Table

DAY = 86_400


def unconvened(say, *, asks):
    table = Table(setup={"may_answer": True}).run(lambda debate: debate.work.of(Frame))
    return table.apply(NotFramed(table.pending(Frame)[0].id, say, asks)).wait(DAY)


def test_an_answer_ends_it_with_nothing_to_approve_and_one_button_convenes_the_panel():
    table = unconvened("You chose Tessaline.", asks=False)
    assert [post.kind for post in table.posts] == ["card", "unconvened"]
    assert (table.debate.status, table.stored.pending) == ("stopped", {})
    assert ("Answered in the thread" in table.shown("card"), "Decide now" in table.shown("card")) == (True, False)
    assert all(words in table.shown("unconvened") for words in ("You chose Tessaline.", "Convene the panel anyway"))

    assert table.press("resume").run().debate.status != "stopped"
    assert (len(table.debate.outcome.briefs), table.debate.must_convene) == (1, True)
    assert ("Tessaline" in table.shown("unconvened"), "Convene" in table.shown("unconvened")) == (True, False)


def test_a_remark_after_an_answer_spends_nothing():
    assert (
        unconvened("You chose Tessaline.", asks=False).say("Good to know, I had forgotten").run().stored.pending == {}
    )


def test_a_question_back_waits_for_its_answer_and_not_for_chat():
    table = unconvened("Too many tickets, or too few people?", asks=True)
    assert (table.debate.status, table.debate.wants_slot, table.stored.pending) == ("waiting", False, {})
    table.meaning = lambda reply: Meaning(intent="aside" if "lol" in reply.text else "steer")
    assert table.say("one sec").say("lol good question").run().debate.panel.personas == []
    assert len(table.say("Too few people").run().debate.outcome.briefs) == 1


def test_a_question_back_can_be_skipped_or_stopped():
    assert unconvened("Which?", asks=True).press("carry_on").run().debate.finished
    stopped = unconvened("Which?", asks=True).say("stop").run()
    assert (stopped.debate.status, "Convene" in stopped.shown("unconvened")) == ("stopped", False)


def test_a_format_a_panel_or_a_terminal_always_gets_its_round_table():
    asked = [("Why?", "C1"), ("format:board Why?", "C1"), ("panel:legal Why?", "C1"), ("Why?", "")]
    setups = [setup_for(load({}), parse(text), channel=channel) for text, channel in asked]
    assert [setup.may_answer for setup in setups] == [True, False, False, False]
