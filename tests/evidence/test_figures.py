"""The figure check: what it marks, what it leaves alone, and what it takes out."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench import meaning
from bench.figures import budgets, unmarked
from roundtable.debate.transcript import Claim, Passage
from roundtable.evidence.figures import Checker, FigureShape, numbers
from roundtable.evidence.library import Library
from roundtable.evidence.readers import read_file
from roundtable.evidence.source import Source
from roundtable.evidence.tools.calculator import calculate

DATA = Path(__file__).parents[1] / "data/figures"
EMPTY = Library([])
PAGE = Passage(address="design.pdf p.4", text="The migration costs €117,600. We will not re-\nopen the Leeds office.")
ROW = Passage(address="Budget!22", text="A22 Item: Stipend | F22 Spare: 80 | G22 Growth: 3.5% | unit: EUR thousands")
RENT = Passage(address="Budget!23", text="A23 Item: Rent | F23 Spare: 20 | G23 Growth: 7% | unit: EUR thousands")
MESSAGE = Passage(address="thread #12", text="We have 140 staff", link="https://slack.example/p12")
SOURCE = Source(name="files", passages=(PAGE, ROW, RENT, MESSAGE))
FILES = Library([SOURCE], question="Raise the stipend from €50 to €90?")


def entry(figure, about="", source="", working="", quote=""):
    return FigureShape(figure=figure, about=about, source=source, working=working, quote=quote)


def shown(text, library=EMPTY, *entries, earlier=(), language="", **how):
    return Checker(library, entries, earlier, language).text(text, **how)


def passes(written, source, address="notes L1"):
    """Whether a figure is accepted when it is listed with a passage that is about the same thing."""
    library = Library([Source(name="notes", passages=(Passage(address=address, text=f"Stipend | {source}"),))])
    text = shown(written, library, entry(written, "stipend", address))
    assert text in (written, f"{written} (est.)")
    return text == written


SPELLINGS = ["80k", "80,000", "80.000", "80 000", "80'000", "€80K", "8万", "８０，０００", "0.08m", "80 thousand euros"]


@pytest.mark.parametrize("source", [*SPELLINGS, "Spare: 80 | unit: EUR thousands", "Spare (k€): 80"])
def test_a_figure_is_found_across_spellings(source):
    for written in SPELLINGS:
        assert passes(written, source)
        assert shown(f"We have {written} left") == f"We have {written} (est.) left"


@pytest.mark.parametrize("address", ["notes L1", "notes row 2"])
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
        ("Net: (500) | unit: EUR", "−€500"),
        ("the fee (€500) is due", "€500"),
        ("A$500", "$500"),
        ("46 000 € HT", "€46k"),
        ("Area: 120 m²", "120"),
        ("Visitors: 2,340 | unit: 000'S", "2.34 million"),
        ("Cost: 2,340 | unit: £'000", "£2.34m"),
        ("2026: 12.5 | unit: Percent of revenue", "12.5%"),
        ("2026: 12,5 | unit: in Prozent", "12,5 %"),
        ("Betrag: 80 | unit: in Tsd. €", "80.000 €"),
        ("Montant: 80 | unit: en milliers d'euros", "80 000 €"),
        ("Importe: 80 | unit: miles de euros", "80.000 €"),
        ("Valor: 80 | unit: R$ mil", "R$ 80.000"),
    ],
)
def test_the_same_figure_or_an_honest_rounding_is_left_alone(source, written, address):
    assert passes(written, source, address)


@pytest.mark.parametrize("address", ["notes L1", "notes row 2"])
@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("35 people", "35%"),
        ("35%", "€35"),
        ("Seats: 35 | Growth (%): 4", "35%"),
        ("€80,000", "$80,000"),
        ("Spare: 80 | unit: EUR thousands", "$80k"),
        ("80 staff", "80,000"),
        ("80.000", "€80"),
        ("F220 Item: Stipend", "€220"),
        ("see page 120, p. 120 or Budget!120", "€120"),
        ("in 2026", "$2,026"),
        ("Year: 2026", "$2,026"),
        ("due 31 March, or 2026-03-31", "€31"),
        ("117,600", "€117k"),
        ("1,400,000", "€1m"),
        ("118", "€120"),
        ("80 users, thousands of them happy", "80k"),
        ("80 trips of 12 miles", "12,000"),
        ("an estimated €80,000", "€80,000"),
        ("-€500", "€500"),
        ("€−500", "€500"),
        ("Net: (500) | unit: EUR", "€500"),
        ("€500", "-€500"),
        ("▲500円", "500円"),
        ("A$500", "US$500"),
        ("Cost (€): 500 | Fee ($): 20", "$500"),
    ],
)
def test_a_different_figure_grounds_nothing(source, written, address):
    assert not passes(written, source, address)


def test_a_unit_in_a_files_title_is_read():
    library = Library([read_file("visitors.csv", (DATA / "unit-in-title.csv").read_bytes())])
    assert shown("The castle had 2.34 million [visitors.csv].", library) == "The castle had 2.34 million."
    assert shown("The garden had 2.34 million [visitors.csv].", library) == "The garden had 2.34 million (est.)."


def test_what_a_person_said_needs_no_citation_but_a_count_is_not_a_price():
    library = Library([], [Passage(address="reply 1", text="All 150 seats go, and we pay 64 a month.")])
    assert shown("Expect 150 fewer, at $64.", library) == "Expect 150 fewer, at $64."
    assert shown("Each seat is $150.", library) == "Each seat is $150 (est.)."


@pytest.mark.parametrize(
    ("words", "digits"),
    [
        ("two million dollars", "$2m"),
        ("forty-five percent", "45%"),
        ("two point five percent", "2.5%"),
        ("half a million euros", "€500,000"),
        ("one and a half million dollars", "$1.5m"),
        ("three hundred and ten thousand pounds", "£310k"),
        ("zwölf Prozent", "12%"),
        ("zweihundertfünfundzwanzigtausend Euro", "€225,000"),
        ("eine halbe Million Euro", "€500,000"),
        ("quatre-vingt-dix-sept pour cent", "97%"),
        ("deux millions d'euros", "€2m"),
        ("deux cents euros", "€200"),
        ("treinta y cinco por ciento", "35%"),
        ("dos mil millones de euros", "€2bn"),
        ("duzentos e cinquenta mil reais", "R$250,000"),
        ("doze por cento", "12%"),
        ("三百二十万円", "¥3.2m"),
        ("十二パーセント", "12%"),
        ("三割", "30%"),
    ],
)
def test_an_amount_in_words_is_checked_like_any_other(words, digits):
    assert shown(f"{words}.") == f"{words} (est.)."
    assert shown(f"{words}.", Library([], question=f"Is it {digits}?")) == f"{words}."


@pytest.mark.parametrize(
    "text",
    [
        "In 2026, by 2027-03-31, 31.03.2027, 3/31/27 or March 31 at 14:30, and over 2026–2028.",
        "1. Option B\n2) Option 3\n101. Last",
        "The panel voted 3–1 on clause 7.3, Article 102 and Ziffer 204.",
        "Python 3.11, v2.400, 1.24.300, p99, Q3, FY2027, ISO 27001, SOC 2, GPT-400, a 401k, 1080p, #4711",
        "3 engineers for 18 months, 24/7, 365 days a year, at €0",
        "2026年3月31日までに3人。万一、千葉の一部で十分なら",
        "Once a cent is spent, mil gracias, ein Vertrag, hundreds of them",
        "The \"quick win\" isn't one, and the teams' plans aren't either [sic].",
        "See https://example.com/a/48000?b=12% and [the plan](https://example.com/plan.pdf).",
        "$48,000 (est.), $9k a year (estimate), an estimated 12%, 10–15% (est.)",
        "Write to [name@example.com].",
        "Dear [Name], call me by [date] (or sooner).",
    ],
)
def test_what_is_not_an_unmarked_amount_is_left_alone(text):
    assert shown(text) == text


@pytest.mark.parametrize(
    ("language", "mark", "marked"),
    [
        ("", " (est.)", "10-15% (est.) or $40k to $60k (est.)"),
        ("English", " (est.)", "**Cost:** (~$18k (est.)) now vs (~$31k (est.)), p99 < 80ms"),
        ("Dutch", " (est.)", "In March 48,000 (est.) users left; it may 250 (est.) more"),
        ("Japanese", "（推定）", "年間480万円（推定）、3割（推定）の削減で140人（推定）が対象"),
        ("Swiss German", " (geschätzt)", "Das spart 48.000 € (geschätzt), also 3,5 % (geschätzt)."),
        ("French", " (estimation)", "Soit 48 000 € (estimation)."),
        ("Spanish", " (estimado)", "Son 48.000 € (estimado)."),
        ("Brazilian Portuguese", " (estimativa)", "São R$ 48.000 (estimativa)."),
        ("English", " (unverified quote)", 'She said "we will close it. By June" (unverified quote).'),
        ("German", " (Zitat nicht belegt)", "Sie schrieb: „Wir schließen das Büro bald“ (Zitat nicht belegt)"),
        ("French", " (citation non vérifiée)", "Selon lui, « nous fermons le bureau demain » (citation non vérifiée)"),
        ("Spanish", " (cita sin verificar)", "Dijo “cerramos la oficina este año” (cita sin verificar)"),
        ("Portuguese", " (citação não verificada)", "Disse “fechamos o escritório este ano” (citação não verificada)"),
        ("Japanese", "（引用は未確認）", "「来年までに事務所を閉鎖する予定です」（引用は未確認）と述べた"),
    ],
)
def test_marks_are_placed_once_in_the_readers_language(language, mark, marked):
    assert shown(marked.replace(mark, ""), language=language) == marked
    assert shown(marked, language=language) == marked


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("The migration is €118k [Design.PDF, page 4].", "The migration is €118k."),
        ("The migration is €117,600 [design.pdf p.9].", "The migration is €117,600."),
        ("The migration is €70k [design.pdf p.4].", "The migration is €70k (est.)."),
        ("€80k is spare. [Budget!F22] Growth is 3.5% (budget!g22).", "€80k is spare. Growth is 3.5%."),
        ("€80k spare for 140 staff [Budget!F22; thread #12; reply 7]", "€80k spare for 140 staff"),
        ("Leeds stays shut ([design.pdf p.4], [thread #12]).", "Leeds stays shut."),
        ("It is 9% [calc 0970] [my view] [$5k]", "It is 9% (est.) [my view] [$5k (est.)]"),
        ("According to [design.pdf p.4], Leeds stays shut.", "According to design.pdf, Leeds stays shut."),
    ],
)
def test_readers_see_no_addresses(written, read):
    assert shown(written, FILES) == read


@pytest.mark.parametrize(
    "entries",
    [
        [],
        [entry("€80,000", "new roof", "Budget!22")],
        [entry("€80,000", "new roof", "Budget!22", "80000 * 1")],
        [entry("€80,000", "new roof", "Budget!23", "20000 * 4")],
        [entry("€80,000", "new roof", "", "8 * 10 * 1000")],
        [entry("€80,000", "new roof"), entry("€80,000", "spare for the stipend", "Budget!22")],
    ],
)
def test_a_number_in_a_passage_about_something_else_supports_nothing(entries):
    assert shown("A new roof costs €80,000 [Budget!22].", FILES, *entries) == "A new roof costs €80,000 (est.)."


@pytest.mark.parametrize(
    ("figure", "working", "grade"),
    [
        ("€67,200", "140 * (90 - 50) * 12", "calculated"),
        ("€67k", "140 x (€90 − €50) x 12 = 67,200", "calculated"),
        ("€82,800", "€80,000 × 1.035", "calculated"),
        ("€82,800", "80 * 1.035", "calculated"),
        ("80%", "(90 - 50) / 50", "calculated"),
        ("€655,200", "140 * 90 * 52", "calculated"),
        ("€29,400", "140 * 90 * 28 / 12", "calculated"),
        ("€352,800", "140 * 90 * 28", "estimate"),
        ("€68,200", "140 * (90 - 50) * 12", "estimate"),
        ("€75,600", "140 * (95 - 50) * 12", "estimate"),
        ("-€67,200", "140 * (50 - 90) * 12", "calculated"),
        ("€67,200", "140 * (50 - 90) * 12", "estimate"),
        ("$67,200", "140 * (90 - 50) * 12", "estimate"),
        ("€9,600", "80000 * 12 / 100", "estimate"),
        ("€67,200", "__import__('os')", "estimate"),
        ("€67,200", "9 ** 9 ** 9", "estimate"),
    ],
)
def test_a_working_must_come_to_the_figure_from_known_inputs(figure, working, grade):
    checker = Checker(FILES, [entry(figure, "stipend a year", working=working)])
    assert checker.claims[0].grade == grade
    assert checker.text(figure) == figure + (" (est.)" if grade == "estimate" else "")


def test_a_sums_inputs_are_the_figures_that_it_cites_and_not_others_with_the_same_digits():
    notes = read_file("notes.txt", b"Delivery is 30% of all complaints, and delivery staff turnover is 3%.")
    costs = read_file("costs.csv", b"Item,USD\nDelivery,0.70\nPackaging,0.90\n")
    listed = [
        entry("30%", "delivery complaints", "notes.txt"),
        entry("$4.80", "delivery and packaging", "costs.csv", working="(0.70 + 0.90) * 3"),
    ]
    cases = []
    Checker(Library([notes, costs]), listed).texts(["It comes to $4.80."], lambda case: cases.append(case) or {})
    assert [each.claim.source for each in cases[0].bases[1].inputs] == ["costs.csv row 2", "costs.csv row 3"]


def test_a_gain_and_a_loss_of_one_size_each_rest_on_their_own_sum_and_a_result_may_equal_a_divisor():
    library = Library([], question="Rent is €500, against €400 now, and tax is 20% of rent.")
    listed = [
        entry("€100", "rent rise", working="500 - 400"),
        entry("-€100", "rent change", working="400 - 500"),
        entry("€100", "tax on rent", working="500 * 20 / 100"),
    ]
    cases = []
    assert [claim.grade for claim in Checker(library, listed).claims] == ["calculated"] * 3
    Checker(library, listed[:2]).texts(["The change is €100 or -€100."], lambda case: cases.append(case) or {})
    assert [each.claim.working for each in cases[0].bases.values()] == ["500 - 400", "400 - 500"]


def test_a_wrong_sum_is_not_saved_by_a_source_that_has_its_result():
    assert Checker(FILES, [entry("€80,000", "stipend", "Budget!22", "140 * 90 * 12")]).claims[0].grade == "estimate"


def test_a_fraction_in_a_table_is_a_percentage_unless_it_is_money():
    assert passes("50%", "share: 0.50", "notes row 2")
    assert not passes("50%", "usd_per_kg: 0.50", "notes row 2")


def test_a_working_may_use_figures_listed_after_it_but_not_estimates_or_itself():
    entries = [
        entry("€12,800", "left over", working="80000 - 67200"),
        entry("€67,200", "extra", working="140 * (90 - 50) * 12"),
        entry("€7,700", "admin"),
        entry("€74,900", "in all", working="67200 + 7700"),
        entry("€333", "one", working="666 / 2"),
        entry("€666", "other", working="333 * 2"),
    ]
    assert [claim.grade for claim in Checker(FILES, entries).claims] == ["calculated"] * 2 + ["estimate"] * 4


def test_a_ratio_from_the_calculator_is_not_called_a_percentage():
    library = Library([], question="It costs $42,000 and saves $12,500 a year.")
    library.add(found := calculate(library, "42000 / 12500").passages)
    assert found[0].text == "42,000 / 12,500 = 3.36"
    assert shown(f"It pays back in 3.36 years [{found[0].address}].", library) == "It pays back in 3.36 years."


def test_a_verified_figure_stays_verified_for_the_same_thing_and_an_estimate_stays_one():
    turn = [entry("€20,000", "spare rent", "Budget!23"), entry("$48,000", "saved on churn")]
    earlier = Checker(FILES, turn).claims
    for _ in range(3):
        again = Checker(EMPTY, [entry("$48,000", "churn cap", "proposed"), entry("€20k", "rent left")], earlier)
        assert again.text("Rent has €20k left. Cap churn at $48k.") == "Rent has €20k left. Cap churn at $48k (est.)."
        earlier += again.claims
    assert shown("A roof is €20,000.", earlier=earlier) == "A roof is €20,000 (est.)."
    assert shown("| Rent | €20,000 |\n| Roof | €20,000 |", earlier=earlier).endswith("0 |\n| Roof | €20,000 (est.) |")


def test_an_amount_that_is_only_proposed_is_not_marked_and_may_be_calculated_with():
    entries = [entry("€75", "stipend", "proposed"), entry("€126,000", "stipend a year", working="140 * 75 * 12")]
    label = shown("€75 a month, saving €9,000", FILES, *entries, proposal=True)
    assert label == "€75 a month, saving €9,000 (est.)"
    assert shown("Offer €75, for €126,000 a year.", FILES, *entries) == "Offer €75, for €126,000 a year."
    assert shown("€75 fits.", earlier=[Claim(text=label, figure=label)]) == "€75 fits."


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("It says “we will not reopen … Leeds office”.", False),
        ("It says “we will reopen the Leeds office”.", True),
        ("“We will reopen the Leeds office” [design.pdf p.4]", True),
        ("“We will reopen the Leeds office,” she wrote.", True),
        ("Send this: “Dear Sam, as you said, we give notice today. Please confirm.”", False),
        ("“Dear Sam, as you said, we give notice today.”", False),
        ("This is a “wait and see what happens” plan.", False),
    ],
)
def test_only_attributed_words_are_checked_as_a_quotation(text, marked):
    assert ("(unverified quote)" in shown(text, FILES)) == marked


@pytest.mark.parametrize(("text", "amount"), [("One $9,000 month", "$9,000"), ("two €40 seats", "€40")])
def test_a_count_in_words_does_not_take_the_next_amounts_sign(text, amount):
    assert [text[each.start : each.end] for each in numbers.scan(text) if each.is_amount] == [amount]


@pytest.mark.parametrize(
    ("text", "source", "kept", "grade"),
    [
        ("€80,000 is spare", "[budget!f22]", "Budget!F22", "sourced"),
        ("€90 fits in the spare €80,000", "Budget!F22", "Budget!F22", "sourced"),
        ("The stipend has €80,000", "design.pdf p.4", "Budget!22", "sourced"),
        ("Rent grows 7%", "Budget!22-23", "Budget!23", "sourced"),
        ("€80,000 is spare and €5k is owed", "Budget!F22", "", "estimate"),
        ("Leeds stays shut", "design.pdf p.4", "design.pdf p.4", "sourced"),
        ("Morale is low", "design.pdf p.4", "", "opinion"),
    ],
)
def test_a_claim_keeps_only_a_source_that_bears_it_out(text, source, kept, grade):
    claim = Checker(FILES).claim(text, source)
    assert (claim.source, claim.grade) == (kept, grade)


@pytest.mark.parametrize("name", ["chance-match.csv", "notes.txt"])
def test_invented_amounts_are_marked_beside_a_budget_however_they_are_backed(name):
    assert max(unmarked(*budgets()[name], "A new roof").values()) <= 2


def test_a_company_document_supports_a_figure_only_for_the_same_thing():
    library = Library([], documents=[Source(name="design.pdf", passages=(PAGE,))])
    assert shown("The roof is €117,600.", library) == "The roof is €117,600 (est.)."
    assert shown("The migration is €117,600.", library) == "The migration is €117,600."


PIECES = ["$48,000", "€80k", "10-15%", "8万円", "2026", "[Budget!F22]", "[a.pdf p.1]", '"one two three four"', "so."]


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "to", "\n", "(est.)", "140", "(", ")", "=", "×", "said"])).map(" ".join))
def test_no_address_survives_and_no_invented_amount_is_unmarked(text):
    read = shown(text, FILES)
    assert "[" not in read
    assert "$48,000" not in read or "(est.)" in read


@pytest.mark.parametrize("piece", ["9", "1,", "1.", "1 ", "[", "(", "“", "'a ", "1万", "$", "one ", "1+", "http://"])
def test_a_long_run_of_one_thing_loses_no_text(piece):
    assert shown(piece * 3_000 + "=", FILES).replace(" (est.)", "") == piece * 3_000 + "="


QUOTES = Library([read_file("whose-price.txt", (DATA.parent / "files/whose-price.txt").read_bytes())])


@pytest.mark.parametrize(
    ("figure", "quote", "words"),
    [
        ("$40,000", "bolt asks $40,000", "Acme asks $52,000 a year, and Bolt asks $40,000."),
        ("$40,000", "Acme asks … $40,000", "Acme asks $52,000 a year, and Bolt asks $40,000."),
        ("$4,000", "Support is $4,000", "Support is $4,000 a month from either."),
        ("$4,000", "", "Support is $4,000 a month from either."),
        ("$40,000", "Acme asks $40,000", ""),
        ("$40,000", "Acme asks $52,000", ""),
        ("$4,000", "Support is $4,000 a year", ""),
        ("$40", "Bolt asks $40", ""),
        ("€40,000", "Bolt asks €40,000", ""),
    ],
)
@pytest.mark.parametrize("source", ["whose-price.txt", "no such file"])
def test_the_quoted_words_must_be_there_and_hold_the_amount_and_are_shown_whole(figure, quote, words, source):
    checker = Checker(QUOTES, [entry(figure, "Bolt support", source, quote=quote)])
    assert [(claim.grade, claim.quote) for claim in checker.claims] == [("sourced" if words else "estimate", words)]
    assert checker.text(figure) == figure + ("" if words else " (est.)")


def test_claims_give_each_figure_once_with_its_words_or_working():
    staff, extra = entry("140", "staff", "thread #12"), entry("€67,200", "extra at €95", working="140*(90-50)*12")
    fact = entry("", "リーズは再開しない", "design.pdf p.4", quote="will not reopen")
    checker = Checker(FILES, [staff, extra, staff, entry("€5k", "admin", "Budget!22"), fact])
    checker.text("We have 140 staff [thread #12]. The migration is €118k [design.pdf p.4].")
    assert [(each.text, each.grade, each.quote or each.working, each.link) for each in checker.claims] == [
        ("staff: 140", "sourced", "We have 140 staff", MESSAGE.link),
        ("extra at €95 (est.): €67,200", "calculated", "140 × (90 - 50) × 12", ""),
        ("admin: €5k (est.)", "estimate", "", ""),
        ("リーズは再開しない", "sourced", "We will not re- open the Leeds office.", ""),
        ("€118k", "sourced", "The migration costs €117,600.", ""),
    ]


def test_each_use_of_an_amount_is_judged_by_itself_in_one_case():
    texts, cases = ["Bolt is $40,000, and a roof $9,000.", "| Acme | **$40,000** |"], []
    checker = Checker(QUOTES, [entry("$40,000", "Bolt", "whose-price.txt", quote="Bolt asks $40,000")])
    assert checker.texts(texts, lambda case: cases.append(case) or {1: True, 2: True, 3: False}) == [
        "Bolt is $40,000, and a roof $9,000 (est.).",  # no verdict saves what code has refused
        "| Acme | **$40,000 (est.)** |",
    ]
    assert [case.texts for case in cases] == [["Bolt is $40,000⟦1⟧, and a roof $9,000.", "| Acme | **$40,000⟦3⟧** |"]]
    assert [(each.grade, each.meaning) for each in checker.claims] == [("sourced", "same"), ("estimate", "other")]


@pytest.mark.parametrize(
    ("about", "verdicts", "grade", "meaning"),
    [
        ("support", {}, "sourced", "unjudged"),
        ("support", {7: True}, "sourced", "unjudged"),
        ("support", {1: False}, "estimate", "other"),
        ("helpline", {1: True}, "sourced", "same"),
        ("helpline", {}, "estimate", ""),
    ],
)
def test_shared_words_decide_only_where_there_is_no_verdict(about, verdicts, grade, meaning):
    checker = Checker(QUOTES, [entry("$4,000", about, "whose-price.txt", quote="Support is $4,000")])
    assert checker.texts(["$4,000"], lambda _: verdicts) == ["$4,000" + " (est.)" * (grade == "estimate")]
    assert [(claim.grade, claim.meaning) for claim in checker.claims] == [(grade, meaning)]


def test_a_proposed_amount_is_judged_too_and_a_text_with_nothing_to_judge_asks_no_judge():
    checker = Checker(FILES, [entry("€75", "rivals' stipend", "proposed")])
    assert checker.texts(["Rivals pay €75."], lambda _: {1: False}) == ["Rivals pay €75 (est.)."]
    assert checker.texts(["Wait.", "It is €9,999."], pytest.fail) == ["Wait.", "It is €9,999 (est.)."]


def test_words_may_drop_a_minus_but_not_add_one():
    entries = [entry("-€40", "stipend gap", working="50 - 90"), entry("€90", "stipend", "question")]
    assert shown("A loss of €40, or -€40, at -€90.", FILES, *entries) == "A loss of €40, or -€40, at -€90 (est.)."
    assert shown("-€90", FILES, entry("-€90", "stipend paid out", "question", "-90")) == "-€90"


def test_a_figure_that_is_listed_with_no_currency_gives_none_to_the_text():
    checker = Checker(QUOTES, [entry("40,000", "Bolt", "whose-price.txt")])
    assert checker.text("Bolt is $40,000, not €40,000.") == "Bolt is $40,000, not €40,000 (est.)."
    assert shown("Bolt is €40,000.", earlier=checker.claims) == "Bolt is €40,000 (est.)."


@pytest.mark.parametrize(
    "step",
    [
        "Send a note that says: “We will not take up your offer.”",
        "As the contract says, tell them “we give notice under clause 7.3” [design.pdf p.4].",
        "> “Dear Sam, as you said, we give notice today,” she should write.",
        "Répondez au vendeur, selon l'usage : « Nous ne donnons pas suite. »",
        "「来年までに事務所を閉鎖する予定です」と述べてください",
    ],
)
def test_words_to_send_are_never_marked_but_a_listed_misquotation_is(step):
    false = "either side may leave at will"
    checker = Checker(FILES, [entry("", "notice", "design.pdf p.4", quote=false)])
    assert checker.texts([step, f"It has “{false}”."]) == [
        step.replace(" [design.pdf p.4]", ""),
        f"It has “{false}” (unverified quote).",
    ]


def test_a_querys_result_is_quoted_with_the_query_as_its_working():
    query = 'SELECT sum("Amount") FROM "costs.csv" WHERE "Amount" < 48000'
    library = Library([], [Passage(address="table 0a1b", text=f"{query} = 700", grade="calculated")])
    entries = [entry(figure, "spent", "table 0a1b", quote=figure) for figure in ("700", "48,000")]
    claims = Checker(library, entries).claims
    assert [(claim.grade, claim.working) for claim in claims] == [("calculated", query), ("estimate", "")]


def test_a_sum_on_a_figure_from_a_picture_is_from_a_picture_in_later_turns_too():
    library = Library([], [Passage(address="a.png p.1", text="Rent: €41,300", by_model=True)], "Is €900 enough?")
    first = Checker(
        library, [entry("€123,900", "rent in all", "a.png p.1", "41300 * 3"), entry("€900", "", "question")]
    )
    later = Checker(EMPTY, [entry("€124,800", "rent and fee", working="123900 + 900")], first.claims)
    assert [claim.by_model for claim in (*first.claims, *later.claims)] == [True, False, True]


@pytest.mark.parametrize("name", meaning.CASES)
def test_every_statement_of_the_meaning_benchmark_is_real_so_the_judge_alone_decides(name):
    for verdict in (True, False):
        results = meaning.passes(name, lambda _, case, verdict=verdict: dict.fromkeys(case.bases, verdict))
        assert [text for _, text, passed in results if passed != verdict] == []


@pytest.mark.parametrize(("column", "mark"), [("fat_pct", ""), ("price", " (est.)")])
def test_a_querys_result_is_a_percentage_only_if_the_query_read_percentages(column, mark):
    text = f'SELECT farm, avg({column}) mean FROM "milk.csv" GROUP BY 1 = farm: North | mean: 3.9782'
    library = Library([], [Passage(address="table 0a1b", text=text, grade="calculated")])
    assert shown("3.9782%", library, entry("3.9782%", "North", "table 0a1b", quote="mean: 3.9782")) == f"3.9782%{mark}"
