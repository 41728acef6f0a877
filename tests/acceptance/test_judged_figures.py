"""The brief's figures go to the small model once. Its verdicts are scripted here: bench/meaning.py has real ones."""

from pathlib import Path

import pytest

from roundtable.sandbox.model import Reply
from tests.files import picture

QUOTES = {"whose-price.txt": (Path(__file__).parents[1] / "data/files/whose-price.txt").read_bytes()}
SAID = "The Acme licence is $40,000. Support is $4,000 a year. Acme asks $52,000."
LISTED = [
    {"figure": figure, "about": about, "source": "whose-price.txt", "quote": quote}
    for figure, about, quote in (
        ("$40,000", "Acme licence", "Bolt asks $40,000"),
        ("$4,000", "Support a year", "Support is $4,000"),
        ("$52,000", "Acme licence", "Acme asks $52,000 a year"),
    )
]


def verdicts(*same):
    return {"verdicts": [{"number": number, "evidence_is": "", "same": each} for number, each in enumerate(same, 1)]}


def debated(world, files, **answers):
    world.script(lambda asked: answers.get(asked.kind))
    text = f"<@{world.slack.bot_user}> rounds:1 Which licence?"
    return world.opened_by(lambda: world.slack.say(text, channel=world.channel, files=files))


def test_a_real_amount_for_another_thing_or_period_is_marked_and_details_has_the_sources_words(world):
    thread = debated(world, QUOTES, brief={"headline": SAID, "figures": LISTED}, judge=verdicts(False, False, True))
    shown = thread.brief().shown
    assert "The Acme licence is $40,000 (est.). Support is $4,000 (est.) a year. Acme asks $52,000." in shown
    assert "right thing and period" not in shown
    assert "“Support is $4,000 a month from either.” [whose-price.txt L1-3] (a model found" in thread.details()
    (call,) = thread.asked("judge")
    assert '<source name="the passages that are cited">\n[whose-price.txt L1-3] Two quotes' in call.text
    assert "Support is $4,000⟦2⟧ a year" in call.text
    assert "⟦2⟧ rests on [whose-price.txt L1-3] “Support is $4,000 a month from either.”" in call.text
    assert call.request.body["model"] == thread.state.setup.triage_model
    assert [line["purpose"] for line in thread.audit("charge")].count("judge") == 1


@pytest.mark.parametrize("answer", [Reply(status=400), Reply(stop_reason="refusal"), Reply("Fine."), verdicts(True)])
def test_a_judge_that_fails_costs_no_brief_and_the_brief_says_what_was_not_checked(world, answer):
    thread = debated(world, QUOTES, brief={"headline": SAID, "figures": LISTED}, judge=answer)
    shown = thread.brief().shown
    assert SAID in shown
    assert "Not checked: that each figure is for the right thing and period." in shown
    assert (len(thread.asked("brief")), len(thread.asked("judge"))) == (1, 1)


def test_the_brief_names_its_figures_that_come_from_a_picture(world):
    brief = {"headline": "The quote is €41,300, and Bolt asks $40,000."}
    files, page = QUOTES | {"quote.png": picture()}, {"text": "Quote: €41,300\nDelivery: €900"}
    thread = debated(world, files, transcribe=page, brief=brief, judge=verdicts(True, True))
    assert "From a picture that a model read, so check the original: €41,300." in thread.brief().shown
    assert "“Quote: €41,300” [quote.png p.1] (transcribed by a model)" in thread.details()
