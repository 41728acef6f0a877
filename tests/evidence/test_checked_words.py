"""What stands between a model's words and the thread."""

import pytest

from roundtable.debate.brief import Summary
from roundtable.debate.transcript import Claim, FollowUp, Option, Passage, Question, Speech
from roundtable.evidence import people
from roundtable.evidence.figures import Checker
from roundtable.evidence.figures.notation import MARKS
from roundtable.evidence.library import Library
from roundtable.evidence.tools.calculator import calculate
from roundtable.panel.replies import letter
from roundtable.slack.text import mrkdwn
from roundtable.text import clip
from tests.table import Table


def mark(text, library):
    return Checker(library).text(text)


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
    evidence = Passage(address="reply 1", text=people.as_evidence(reply, [f"It saves {estimate} a year."]))
    assert ("(est.)" not in mark("It saves $48,000.", Library([], [evidence]))) == vouches


@pytest.mark.parametrize(
    ("reply", "vouches"), [('Who said "{}"?', False), ("> {}\nNonsense.", False), ('Their mail says "{}".', True)]
)
def test_asking_about_an_invented_quotation_does_not_verify_it(reply, vouches):
    words = "we will never renew this contract"
    turn = f'They said "{words}".'
    evidence = people.as_evidence(reply.format(words), [mark(turn, Library([]))])
    assert (mark(turn, Library([], [Passage(address="reply 1", text=evidence)])) == turn) == vouches


def test_an_estimate_stays_one_wherever_the_person_saw_it():
    speech = Speech(say="$101 (est.)", because="$202 (est.)", ask="$303 (est.)?", claims=(Claim(text="$404 (est.)"),))
    debate = Table(speech=lambda *_: speech).run().debate
    debate.outcome.briefs[0].summary = Summary(headline="$505 (est.)", assumptions=("$606 (est.)",))
    debate.team.questions = [Question(number=1, asking=1, text="Is it $707 (est.)?")]
    debate.outcome.follow_ups = [FollowUp(user="U", question="How much?", persona="finance", answer="$808 (est.)")]
    debate.options.all = [Option(letter="A", label="Cap it at $909")]
    for amount in range(101, 1000, 101):
        assert people.people_as_evidence(debate, {"reply 1": f"Why ${amount}?"})[0].text == f"Why ${amount} (est.)?"


def test_a_persons_own_figure_counts_even_in_a_question():
    assert people.as_evidence("Is €95,000 enough?", ["It saves $48,000 (est.)."]) == "Is €95,000 enough?"


@pytest.mark.parametrize(
    ("question", "grade"), [("Spend €80,000?", "estimate"), ("Spend 12% of €80,000?", "calculated")]
)
def test_a_rate_needs_a_source_however_it_is_written(question, grade):
    assert calculate(Library([], question=question), "80000 * 12 / 100").passages[0].grade == grade


@pytest.mark.parametrize("mark", [estimate for estimate, _ in MARKS.values()])
def test_shortening_never_parts_a_figure_from_its_digits_or_its_mark(mark):
    text = f"It loses $48,000{mark} a year, or 2 million euros{mark} in all."
    for most in range(10, len(text)):
        short = clip(text, most)
        assert "$4" not in short or f"$48,000{mark}" in short
        assert "2" not in short or f"2 million euros{mark}" in short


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
    assert letter(Table().run().debate.options.labels, vote) == read


def test_a_cited_calculation_is_checked_and_then_left_to_the_details():
    library = Library([], question="Raise it by €40 for 140 staff?")
    library.add(found := calculate(library, "140 * 40 * 12").passages)
    checker = Checker(library)
    assert checker.text(f"It adds €67,200 [{found[0].address}].") == "It adds €67,200."
    assert [(claim.grade, claim.working) for claim in checker.claims] == [("calculated", "140 × 40 × 12")]
