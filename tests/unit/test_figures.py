import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roundtable.debate.transcript import Claim, Passage
from workers.evidence.figures import check, cited, mark
from workers.evidence.library import Library
from workers.evidence.source import Source

EMPTY = Library([])
PAGE = Passage(address="design.pdf p.4", text="The migration costs €117,600. We will not re-\nopen the Leeds office.")
ROW = Passage(address="Budget!22", text="A22 Item: Stipend | F22 Spare: 80 | G22 Growth: 3.5% | unit: EUR thousands")
MESSAGE = Passage(address="thread #12", text="We have 140 staff", link="https://slack.example/p12")
FILES = Library([Source(name="files", passages=(PAGE, ROW, MESSAGE))], question="Raise the stipend to €90?")


def knowing(text):
    return Library([Source(name="notes", passages=(Passage(address="notes L1", text=text),))])


def test_a_figure_nobody_supplied_is_marked_however_often_it_is_repeated():
    finance = mark("It saves $48,000.", EMPTY)
    recalled = Library([], extra=[Passage(address="decision 1", text=finance)])

    assert finance == "It saves $48,000 (est.)."
    assert mark("Finance is right: $48k.", recalled) == "Finance is right: $48k (est.)."
    assert check("It saves $48,000.", "Finance", EMPTY) == Claim(text=finance, grade="estimate")


SPELLINGS = ["80k", "80,000", "80.000", "80 000", "80'000", "€80K", "8万", "８０，０００", "0.08m", "80 thousand euros"]


@pytest.mark.parametrize("source", [*SPELLINGS, "Spare: 80 | unit: EUR thousands", "Spare (k€): 80"])
def test_a_figure_is_found_across_spellings(source):
    for written in SPELLINGS:
        assert mark(f"We have {written} left", knowing(source)) == f"We have {written} left"
        assert mark(f"We have {written} left", EMPTY) == f"We have {written} (est.) left"


@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("3,5 %", "3.5%"),
        ("Growth (%): 3.5", "3.5 percent"),
        ("117,600", "€118k"),
        ("117,600", "11万7600円"),
        ("1.234.567,89 €", "€1.2m"),
        ("1,2 Mio. €", "EUR 1,200,000"),
        ("1億2千万円", "¥120m"),
        ("単位:千円 予算 800", "80万円"),
        ("6.67%", "7%"),
        ("between 10 and 15%", "10–15%"),
        ("€80k or €120k", "€80–120k"),
        ("Cost: 2000", "€2,000"),
    ],
)
def test_the_same_figure_or_an_honest_rounding_is_left_alone(source, written):
    assert mark(written, knowing(source)) == written


@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("35 people", "35%"),
        ("35%", "€35"),
        ("€80,000", "$80,000"),
        ("Spare: 80 | unit: EUR thousands", "$80k"),
        ("80 staff", "80,000"),
        ("80.000", "€80"),
        ("F220 Item: Stipend", "€220"),
        ("see page 120, p. 120 or Budget!120", "€120"),
        ("in 2026", "$2,026"),
        ("due 31 March, or 2026-03-31", "€31"),
        ("117,600", "€117k"),
        ("1,400,000", "€1m"),
        ("118", "€120"),
        ("80 users, thousands of them happy", "80k"),
    ],
)
def test_a_different_figure_grounds_nothing(source, written):
    assert mark(written, knowing(source)) == f"{written} (est.)"


@pytest.mark.parametrize(
    "text",
    [
        "In 2026, by 2027-03-31, 31.03.2027, 3/31/27 or March 31 at 14:30, and over 2026–2028.",
        "1. Option B\n2) Option 3\n101. Last",
        "Python 3.11, v2.400, 1.24.300, p99, Q3, FY2027, ISO 27001, SOC 2, GPT-400, a 401k, 1080p, #4711",
        "3 engineers for 18 months, 24/7, 365 days a year",
        "2026年3月31日までに3人",
        "The \"quick win\" isn't one, and the teams' plans aren't either [sic].",
        "See https://example.com/a/48000?b=12% and [the plan](https://example.com/plan.pdf).",
        "$48,000 (est.), $9k a year (estimate), an estimated 12%, 10–15% (est.)",
    ],
)
def test_what_is_not_an_unmarked_amount_is_left_alone(text):
    assert mark(text, EMPTY) == text


@pytest.mark.parametrize(
    "marked",
    [
        "10-15% (est.) or $40k to $60k (est.)",
        "**Cost:** (~$18k (est.)) now vs (~$31k (est.)), p99 < 80ms",
        "年間480万円 (est.)、3割 (est.)の削減で140人 (est.)が対象",
        "Das spart 48.000 € (est.), also 3,5 % (est.).",
        "In March 48,000 (est.) users left; it may 250 (est.) more",
        'She said "we will save $5k (est.) by June" (unverified quote).',
        "„Wir schließen das Büro bald“ (unverified quote)、「来年までに事務所を閉鎖する予定です」 (unverified quote)",
    ],
)
def test_marks_are_placed_once(marked):
    assert mark(marked.replace(" (est.)", "").replace(" (unverified quote)", ""), EMPTY) == marked
    assert mark(marked, EMPTY) == marked


def test_a_quotation_is_found_despite_case_line_breaks_and_ellipses():
    true = "It says “we will not reopen … Leeds office”."
    assert mark(true, FILES) == true
    assert mark('"We will reopen the Leeds office"', FILES).endswith("(unverified quote)")


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("It costs €118k [Design.PDF, page 4].", "It costs €118k [design.pdf p.4]."),
        ("It costs €118k [design.pdf p.9].", "It costs €118k."),
        ("It costs €70k [design.pdf p.4].", "It costs €70k (est.)."),
        ("€80k is spare [Budget!G22]. It grows 3.5% [budget!g22].", "€80k is spare. It grows 3.5% [Budget!G22]."),
        ("€80k is spare. [Budget!F22] It costs €118k.", "€80k is spare. [Budget!F22] It costs €118k."),
        ("€80k for 140 [Budget!F22; thread #12; reply 7]", "€80k for 140 [Budget!F22] [thread #12]"),
        ("It is 9% [calc 3fa2] [my view] [$5k]", "It is 9% (est.) [my view] [$5k (est.)]"),
    ],
)
def test_only_true_citations_stay(written, shown):
    assert mark(written, FILES) == shown


def test_cited_gives_each_true_citation_once():
    assert cited("140 staff [thread #12]. Yes, 140 [thread #12] [design.pdf p.4].", FILES) == [MESSAGE]


@pytest.mark.parametrize(
    ("text", "source", "kept", "grade"),
    [
        ("€80,000 is spare", "[budget!f22]", "Budget!F22", "sourced"),
        ("€90 fits in the spare €80,000", "Budget!F22", "Budget!F22", "sourced"),
        ("€80,000 is spare", "design.pdf p.4", "", "sourced"),
        ("€80,000 is spare and €5k is owed", "Budget!F22", "", "estimate"),
        ("Leeds stays shut", "design.pdf p.4", "design.pdf p.4", "sourced"),
        ("リーズは再開しない", "design.pdf p.4", "design.pdf p.4", "sourced"),
        ("Morale is low", "design.pdf p.4", "", "opinion"),
    ],
)
def test_a_claim_keeps_only_a_source_that_holds_it(text, source, kept, grade):
    claim = check(text, source, FILES)
    assert (claim.source, claim.grade) == (kept, grade)


def test_a_claim_links_to_the_message_it_cites():
    assert check("140 staff", "thread #12", FILES).link == MESSAGE.link


def test_a_company_document_grounds_a_figure_only_once_it_is_read_or_cited():
    library = Library([], documents=[Source(name="design.pdf", passages=(PAGE,))])
    assert mark("€117,600", library) == "€117,600 (est.)"
    assert mark("€117,600 [design.pdf p.4]", library) == "€117,600 [design.pdf p.4]"
    library.add([PAGE])
    assert mark("€117,600", library) == "€117,600"


PIECES = ["$48,000", "€80k", "10-15%", "8万円", "2026", "[Budget!F22]", "[a.pdf p.1]", '"one two three four"', "so."]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "to", "\n", "(est.)", "140"])).map(" ".join))
def test_marking_twice_changes_nothing(text):
    assert mark(mark(text, FILES), FILES) == mark(text, FILES)


@pytest.mark.parametrize("piece", ["9", "1,", "1.", "1 ", "[", "“", "'a ", "1万", "$", " ", "http://"])
def test_a_long_run_of_one_thing_loses_no_text(piece):
    assert mark(piece * 5_000, FILES).replace(" (est.)", "") == piece * 5_000
