"""Where a reply cannot do what its author expects they are told, and the brief blames only those who were asked."""

from copy import deepcopy

import pytest

from roundtable.debate.effects import Frame, Triage
from roundtable.debate.intents import LABEL_CHARS
from roundtable.debate.transcript import Meaning
from roundtable.record import record_of
from tests.table import Table, in_stage, persona


@pytest.mark.parametrize("first", ["", "pause"])
def test_whenever_it_is_wrapped_up_only_someone_who_got_the_invitation_did_not_answer(first):
    table, blamed = Table("AAAB", setup={"invited": ("U1",)}), set()
    while not table.posted("invitation"):
        table.finish(table.due()[0])
        wrapped = deepcopy(table)
        (wrapped.say(first).run() if first else wrapped).say("wrap up").run()
        asked = bool(wrapped.posted("invitation"))
        assert ("did not answer" in wrapped.shown("brief")) <= asked
        assert any(each.status == "silent" for each in record_of(wrapped.debate).team_input) <= asked
        blamed.add("did not answer" in wrapped.shown("brief"))
    assert blamed == {False, True}


@pytest.mark.parametrize("intent", ["steer", "aside"])
@pytest.mark.parametrize("stage", ["round", "finished"])
def test_whoever_addresses_a_persona_that_has_no_seat_is_told_once(stage, intent):
    table = Table().run(in_stage(stage))
    table.debate.panel.unseated, table.meaning = ["Security"], lambda reply: Meaning(intent=intent)
    (told,) = table.say("Security, is it safe?").run().whispers()
    assert ("`panel:`" in told, told.endswith("\nSecurity")) == (True, True)
    assert len(table.say("Security matters.").run().whispers()) == 1


@pytest.mark.parametrize("triaged", [False, True])
def test_they_are_told_even_if_they_spoke_before_the_panel_was_seated(triaged):
    table = Table(pool=tuple(map(persona, ("finance", "legal", "security"))), panel=(), picks=2)
    table.run(lambda debate: debate.work.of(Frame)).say("Security, is it safe? Legal, is it allowed?")
    for effect in table.pending(Triage) * triaged + table.pending(Frame):
        table.finish(effect)
    assert [told.rpartition("\n")[2] for told in table.run().whispers()] == ["Security"]


@pytest.mark.parametrize(
    ("words", "cut"),
    [("x" * LABEL_CHARS, False), ("Rent a van " * 20 + "until May", True), ("Rent\nIt is cheap", False)],
)
@pytest.mark.parametrize("stage", ["round", "finished"])
def test_the_author_of_a_long_option_is_shown_what_the_ballot_keeps(stage, words, cut):
    table = Table().run(in_stage(stage)).say("reopen " * (stage == "finished") + f"option: {words}").run()
    assert [table.debate.options.labels["D"] in told for told in table.whispers()] == [True] * cut
    assert words in table.debate.transcript.points[0].text
