"""What stands between a model's words and the thread."""

import pytest

from roundtable.debate.brief import Summary
from roundtable.debate.transcript import Claim, FollowUp, Framing, Option, Passage, Question, Speech
from roundtable.slack.text import mrkdwn
from roundtable.text import clip
from tests.table import Table
from workers.evidence import figures, people
from workers.evidence.library import Library
from workers.evidence.tools.calculator import calculate
from workers.handlers.moderating import letter


@pytest.mark.parametrize(
    ("reply", "vouches"),
    [
        ("Where does the $48,000 come from? I doubt it.", False),
        ("> It saves $48,000\nNonsense.", False),
        ("Why $48,000 vs. the quote?", False),
        ("$48,000... really?", False),
        ("$48,000. Says who?", False),
        ("Confirmed, it is $48,000: https://docs.example.com/d/1?usp=sharing", True),
        ("I checked, and it is $48,000.\nIs that enough?", True),
    ],
)
@pytest.mark.parametrize("estimate", ["$48,000 (est.)", "an estimated $48,000", "$48,000 (geschätzt)"])
def test_asking_about_or_quoting_an_estimate_does_not_promote_it(reply, vouches, estimate):
    evidence = Passage(address="reply 1", text=figures.as_evidence(reply, [f"It saves {estimate} a year."]))
    assert ("(est.)" not in figures.mark("It saves $48,000.", Library([], [evidence]))) == vouches


@pytest.mark.parametrize(
    ("reply", "vouches"), [('Who said "{}"?', False), ("> {}\nNonsense.", False), ('Their mail says "{}".', True)]
)
def test_asking_about_an_invented_quotation_does_not_verify_it(reply, vouches):
    words = "we will never renew this contract"
    turn = f'They said "{words}".'
    evidence = figures.as_evidence(reply.format(words), [figures.mark(turn, Library([]))])
    assert (figures.mark(turn, Library([], [Passage(address="reply 1", text=evidence)])) == turn) == vouches


def test_an_estimate_stays_one_wherever_the_person_saw_it():
    speech = Speech(say="$101 (est.)", because="$202 (est.)", ask="$303 (est.)?", claims=(Claim(text="$404 (est.)"),))
    debate = Table(speech=lambda *_: speech).run().debate
    debate.briefs[0].summary = Summary(headline="$505 (est.)", assumptions=("$606 (est.)",))
    debate.questions = [Question(number=1, text="Is it $707 (est.)?")]
    debate.follow_ups = [FollowUp(user="U", question="How much?", persona="finance", answer="$808 (est.)")]
    debate.framing = Framing(options=(Option(letter="A", label="Cap it at $909"),))
    for amount in range(101, 1000, 101):
        assert people.people_as_evidence(debate, {"reply 1": f"Why ${amount}?"})[0].text == f"Why ${amount} (est.)?"


def test_a_persons_own_figure_counts_even_in_a_question():
    assert figures.as_evidence("Is €95,000 enough?", ["It saves $48,000 (est.)."]) == "Is €95,000 enough?"


@pytest.mark.parametrize(
    ("words", "digits"),
    [
        ("two million dollars", "$2m"),
        ("forty-five percent", "45%"),
        ("half a million euros", "€500,000"),
        ("three hundred and ten thousand pounds", "£310k"),
    ],
)
def test_an_amount_in_words_is_checked_like_any_other(words, digits):
    assert figures.mark(f"It is {words}.", Library([])) == f"It is {words} (est.)."
    assert figures.mark(f"It is {words}.", Library([], question=f"Is it {digits}?")) == f"It is {words}."


@pytest.mark.parametrize(
    ("question", "grade"), [("Spend €80,000?", "estimate"), ("Spend 12% of €80,000?", "calculated")]
)
def test_a_rate_needs_a_source_however_it_is_written(question, grade):
    assert calculate(Library([], question=question), "80000 * 12 / 100").passages[0].grade == grade


def test_shortening_never_parts_a_figure_from_its_digits_or_its_mark():
    text = "It loses $48,000 (est.) a year, or 2 million euros (est.) in all."
    for most in range(10, len(text)):
        short = clip(text, most)
        assert "$4" not in short or "$48,000 (est.)" in short
        assert "2" not in short or "2 million euros (est.)" in short


@pytest.mark.parametrize(
    ("text", "shown"), [("140*40*12", "140∗40∗12"), ("- 5% margin", "- 5% margin"), ("> 50%", "&gt; 50%")]
)
def test_markdown_does_not_eat_arithmetic(text, shown):
    assert mrkdwn(text) == shown


@pytest.mark.parametrize(
    ("vote", "read"),
    [
        ("b", "B"),
        ("**B**", "B"),
        ("Option B: wait", "B"),
        ("B - wait", "B"),
        ("B (pilot)", "B"),
        ("A or B", ""),
        ("A trial", ""),
        ("E", ""),
    ],
)
def test_a_vote_is_read_but_never_guessed(vote, read):
    assert letter(Table().run().debate, vote) == read


def test_a_citation_for_words_stays_beside_one_for_a_figure_but_cannot_stand_in_for_it():
    library = Library(
        [], [Passage(address="p.1", text="The stipend line is spent."), Passage(address="p.2", text="€80,000")]
    )
    both = "The stipend has nothing spare [p.1] and the reserve has €80,000 [p.2]."
    assert figures.mark(both, library) == both
    assert figures.mark("The stipend [p.1] has €80,000.", library) == "The stipend has €80,000."
    assert figures.mark("The stipend has €80,000 [p.1] [p.2].", library) == "The stipend has €80,000 [p.2]."


def test_neither_the_question_nor_a_guess_covers_for_a_false_citation():
    library = Library([], [Passage(address="p.1", text="The stipend line is spent.")], question="Spend €80,000?")
    assert figures.mark("The stipend [p.1] has €80,000.", library) == "The stipend has €80,000."
    library.add(guess := calculate(library, "777 * 333").passages)
    assert "[p.1]" not in figures.mark(f"The stipend [p.1] has €258,741 [{guess[0].address}].", library)
    library.add([Passage(address="reply 1", text="Why $48,000 (est.)?")])
    assert "[p.1]" not in figures.mark("The stipend [p.1] has $48,000 [reply 1].", library)


def test_a_cited_calculation_is_shown_as_its_working():
    library = Library([], question="Raise it by €40 for 140 staff?")
    library.add(found := calculate(library, "140 * 40 * 12").passages)
    assert figures.for_readers(f"It adds €67,200 [{found[0].address}].", library) == "It adds €67,200 (140 × 40 × 12)."
