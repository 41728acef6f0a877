import io
import random

import pytest
import xlsxwriter

from roundtable.evidence.readers import read_file
from roundtable.evidence.source import Source
from tests.sheets import answer, ask, case, csv, sheet

UNCLEAR = "structure is unclear"
HEADER = ["Item", "Cost"]


def test_a_total_of_totals_is_not_added_to_its_parts():
    plan = case("recap-totals.xlsx")
    assert answer(plan) == "10,000"
    assert "left out as totals: Plan!" in ask(plan).text
    assert (answer(plan, op="max"), answer(plan, op="count")) == ("5,000", "4")


def test_a_pivot_parent_is_not_added_to_its_children_and_its_name_picks_them():
    pivot = case("group-rows.xlsx")
    assert answer(pivot, "Sales") == "125"
    assert answer(pivot, "Sales", where="section = 'North'") == "70"
    assert answer(pivot, "Sales", where="section != 'North'") == "55"
    assert '"section" names it' in answer(pivot, "Sales", where="\"Row Labels\" != 'North'")


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        ("Total,61; Oak,14; Elm,47", "61"),
        ("Oak,14; Elm,47; ,61", "61"),
        ("Dąb,30; Wiąz,40; Razem,70", "70"),
        ("Oak,30; Elm,20; All hands offsite,50", "100"),
        ("Oak,14; Elm,47; Subtotal,61; VAT,12; Total,73", "73"),
        ("Rent,500; Total rent,500; Oak,14; Elm,47; Total wood,61; TOTAL:,561", "561"),
        ("Oak,140; Elm,470; Ash,230; Total wood,841", "840"),
        ("Oak,14; Elm,47; Total,61; Average,30.5", "61"),
        ("Wood,61; of which oak,14; Steel,20; Total,81", "81"),
        ("Eiche,14; Ulme,47; Summe Holz,61; Zinn,5; Blei,9; Summe Metall,14; Gesamtsumme,75", "75"),
        ("樫,14; 楡,47; 小計,61; 鉛,9; 合計,70", "70"),
        ("Oak,14; Elm,47; Total wood,61; Tin,5; Lead,8; Total metal,13; Recap,; Wood,61; Metal,13; Total,74", "74"),
        ("Wood,61; Metal,13; Total,74; Oak,14; Elm,47; Total wood,61; Tin,5; Lead,8; Total metal,13", "74"),
        ("Oak,14; Elm,47; Total wood,61; Total wood carried forward,61", "61"),
        ("Oak,30; Elm,40; Total May,70; Tin,50; Lead,20; Total June,70; Total,140", "140"),
        ("East,70; Ely,30; Diss,40; West,70; Bude,25; Looe,45; Grand Total,140", "140"),
        ("East,70; Ely,30; Diss,40; West,25; Bude,25; Grand Total,95", "95"),
        ("East,70;   Ely,30;   Diss,40; West,25;   Bude,25", "95"),
        ("East Total,70; West Total,25; Grand Total,95", "95"),
        ("East,70;   Ely,30;   Diss,40; West,0;   Bude,0", "70"),
        ("Oak,14; Elm,47; Total wood,61; Tin,0; Total metal,0", "61"),
        ("Oak,10; Elm,20; Ash,30", "60"),
        ("Oak,5; Elm,5; Ash,5; Yew,5", "20"),
        ("Net curtains,30; Balance bike,45; All-weather tyres,20", "95"),
        ("Excellent,11; Good,23; Average,47; Poor,5", "86"),
        ("Good,23; Poor,5; Average,47; Total,75", "75"),
        ("Oak,14; Elm,47; Ash,20; Mean,27; Median,20", "81"),
        ("Oak,14; Elm,47; Total,61; Average,31", "61"),
        ("Bois,61; dont chêne,14; Acier,20; Total,81", "81"),
        ("Bois,61;   dont chêne,14; Acier,20", "81"),
        ("Yes,50; No,31; Dont know,12; Total,93", "93"),
    ],
)
def test_each_amount_counts_once(rows, total):
    assert answer(csv(f"Item,Cost; {rows}")) == total


@pytest.mark.parametrize(
    ("rows", "row", "why"),
    [
        ("Oak,14; Elm,47; All woods,61", 4, "may be their total"),
        ("Oak,3150; Elm,2120; All-hands offsite,5270", 4, "may be their total"),
        ("Oak,14; Elm,47; Total wood,61; Summary by town,; Ely,21; Diss,40; Total,61", 8, "broken down twice"),
        ("Oak,30; Elm,40; ,70; Tin,5", 4, "may be their total"),
        ("Wood,; Oak,14; ,14; Metal,; Tin,31; Lead,42; ,73", 4, "looks like a total"),
        ("Oak,14; Elm,47; Total,50", 4, "come to more"),
        ("Oak,14; Elm,47; Total,90", 4, "come to less"),
        ("Oak,14; Elm,47; Total wood,65; Tin,5", 4, "does not add up"),
        ("Oak,14; Elm,47; Total,61; Per head,7", 4, "leaves out some"),
        ("Fees,70; Gifts,30; Total income,100; Rent,45; Pay,35; Total expenses,80", 7, "one side of an account"),
        ("Sales,100; Stock,40; Gross profit,60; Rent,10; Pay,15; Net profit,35", 7, "a difference"),
        ("Oak,14; Elm,47; Total by kind,61; Ely,21; Diss,40; Total by town,61", 7, "broken down twice"),
        ("Oak,14; Elm,47; Ash,23; Yard,84", 5, "may be their total"),
        ("East,70; Ely,30; Diss,40; West,55; Bude,20; Looe,35", 2, "may be their total"),
        ("East,70;   Ely,30;   Diss,25; West,9", 2, "is not their sum"),
        ("Yes,50; No,31; Dont know,12", 4, "an average or a share"),
        ("Good,23; Poor,5; Average,47", 4, "an average or a share"),
        ("Excellent,10; Good,20; Average,15; Poor,4", 4, "an average or a share"),
        ("All regions,1000; North,300; South,450; West,150", 2, "may be a total"),
        ("Pay,110; Rent,57; Food,40; ,217", 5, "may be a total"),
        ("Pay,110; Rent,57; Food,40; ,200", 5, "may be a total"),
        ("North,30; Oslo,11; Bergen,19; South,70; Rome,33; Bari,37; Online,45", 2, "may be their total"),
    ],
)
def test_an_unclear_structure_gets_no_number_but_the_row_in_doubt(rows, row, why):
    result = ask(csv(f"Item,Cost; {rows}"))
    assert [(passage.address, passage.grade) for passage in result.passages] == [(f"a.csv row {row}", "sourced")]
    assert UNCLEAR in result.text
    assert why in result.text


def test_the_clear_part_of_an_unclear_table_can_still_be_added():
    account = csv("Item,Cost; Fees,70; Gifts,30; Total income,100; Rent,45; Pay,35; Total expenses,80; Surplus,20")
    assert UNCLEAR in answer(account)
    assert answer(account, where="row IN (5, 6)") == answer(account, where="section = 'expenses'") == "80"
    short = ask(csv("Item,Cost; Oak,14; Elm,47; Ash,3; Total,90"), where="Cost > 5")
    assert "rows may be missing" in short.text
    assert "= 61" in short.text


def test_a_last_row_with_a_blank_or_a_zero_is_not_taken_for_a_total():
    assert answer(csv("Item,Cost,Extra; Oak,14,12; Elm,47,18; Ash,9,16; Yew,,0"), "Extra") == "46"


def test_a_firm_called_total_is_a_row_like_any_other():
    rows = "Shell,Fuel,10; Esso,Fuel,25; Total Energies,Fuel,5; Casa Total,Food,7; Total Wine,Food,7"
    assert answer(csv(f"Payee,Kind,Cost; {rows}")) == "54"
    assert UNCLEAR in answer(csv("Payee,Kind,Cost; Shell,Fuel,10; Esso,Fuel,25; Total Energies,Fuel,35"))


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("HR,Total personnel,167", "167"),
        ("HR,All staff,167", UNCLEAR),
        ("HR,All items,167; HR,Total,167", "167"),
        ("HR,Net 30,500", "667"),
        ("HR,Total HR,167; IT,Pay,300; IT,Kit,101; IT,Total IT,401", "568"),
        ("HR,Total HR,177; IT,Pay,300; IT,Kit,101; IT,Total IT,421", UNCLEAR),
        ("HR,Total HR,167; IT,Pay,300; IT,Total IT,300", UNCLEAR),
    ],
)
def test_a_total_may_be_named_in_a_later_column(rows, said):
    found = answer(csv(f"Dept,Item,Cost; HR,Pay,110; HR,Rent,57; {rows}"))
    assert said in found if said == UNCLEAR else found == said


def test_a_total_may_be_named_in_the_fourth_column():
    rows = "UK,Ely,HR,Pay,110; UK,Ely,HR,Rent,57; UK,Ely,HR,Food,40; UK,Ely,HR,Total,207"
    assert answer(csv(f"Land,Town,Dept,Item,Cost; {rows}")) == "207"


@pytest.mark.parametrize("rows", ["D,6,60", "D,4,40; E,7,70"])
def test_rows_that_may_add_up_by_chance_in_every_column_are_only_in_doubt(rows):
    assert "may be their total" in answer(csv(f"Plan,Seats,Cost; A,1,10; B,2,20; C,3,30; {rows}"))


@pytest.mark.parametrize("other", ["€5000", "£7001", "5000 EUR"])
def test_another_currency_is_seen_however_far_down(other):
    source = csv("; ".join(["Item,Cost", *["Desk,$500"] * 120, f"Lamp,{other}", "Desk,$500"]))
    assert "rows in $ | $60,500" in answer(source)
    assert answer(source).count("rows in") == 2
    assert answer(source, where="Item = 'Desk'").endswith("| $60,500")


def test_a_column_that_a_total_does_not_add_is_not_summed_but_the_others_are():
    prices = csv("Item,Year,Price,Cost; Oak,2026,7,14; Elm,2026,9,45; Total,2026,8,59")
    assert (answer(prices), answer(prices, "Price", "avg")) == ("59", "8")
    assert UNCLEAR in answer(prices, "Price")


def test_a_label_that_is_given_once_covers_the_rows_of_its_total():
    pivot = csv("Area,Town,Cost; East,Ely,30; ,Diss,40; East Total,,70; West,Bude,20; ,Looe,35; West Total,,55")
    assert answer(pivot, by="Area") == "Area: East | n: 70; Area: West | n: 55"
    assert answer(pivot, where="Area = 'west'") == "55"


@pytest.mark.parametrize("style", ["indent", "outline", "bold"])
@pytest.mark.parametrize("above", [True, False])
def test_parents_are_known_by_their_look_alone(style, above):
    groups = [[["Wood", 61], ["Oak", 14], ["Elm", 47]], [["Metal", 5], ["Tin", 5]]]
    rows = [row for group in groups for row in (group if above else group[::-1])]
    marked = [number for number, row in enumerate(rows, 2) if (row[0] in ("Wood", "Metal")) == (style == "bold")]
    assert answer(sheet([HEADER, *rows], **{style: marked})) == "66"


def test_a_bold_row_that_adds_nothing_up_counts():
    assert answer(sheet([HEADER, ["Oak", 14], ["Elm", 47], ["Ash", 47]], bold=[3])) == "108"


def saved_formulas(rows):
    """A cell may be a formula and its saved value."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        cells = book.add_worksheet("S")
        for number, (label, *figure) in enumerate([HEADER, *rows]):
            cells.write(number, 0, label)
            cells.write(number, 1, *([figure[0], None, figure[1]] if figure[1:] else figure))
    return read_file("b.xlsx", buffer.getvalue())


def test_a_formula_marks_a_total_whatever_it_is_called():
    wood, metal = [["Oak", 14], ["Elm", 47], ["Wood", "=SUM(B2:B3)", 61]], [["Tin", 5], ["Lead", "=B5*2", 10]]
    assert answer(saved_formulas([*wood, *metal, ["Metal", "=SUBTOTAL(9,B5:B6)", 15], ["Yard", "=B4+B7", 76]])) == "76"
    assert UNCLEAR in answer(saved_formulas([*wood[:2], ["Ash", 8], ["Wood", "=SUM(B2:B3)", 61]]))


@pytest.mark.parametrize("total", [22, 69])
def test_what_is_struck_out_is_left_out_and_named(total):
    source = sheet([HEADER, ["Oak", 14], ["Elm", 47], ["Ash", 8], ["Total", total]], struck=["A3", "B3"])
    assert answer(source) == "22"
    assert "struck out: S!3" in ask(source).text


def test_a_table_stored_in_format_1_opens_and_its_remaining_total_is_found():
    rows = ",".join(
        f'{{"address":"P!{number}","cells":["{label}",{cost}]}}'
        for number, label, cost in [(2, "Paper", 300.0), (3, "Toner", 700.0), (5, "Total budget", 1000.0)]
    )
    table = f'{{"name":"P","columns":["Line","Cost"],"rows":[{rows}],"note":"EUR; totals are left out (row 4)"}}'
    source = Source.model_validate_json(f'{{"name":"p.xlsx","passages":[],"tables":[{table}],"problems":[]}}')
    assert ask(source).text.endswith("= 1,000 (EUR)")


def budget(chance, depth, name, above, worded):
    """The rows of a random tree, each with its depth, and what the leaves come to."""
    if depth == 3 or (depth and chance.random() < 0.25):
        cost = chance.choice([chance.randint(1, 99_999), 100 * chance.randint(1, 9)])
        return [(depth, name, cost)], cost
    parts = [budget(chance, depth + 1, f"{name}{letter}", above, worded) for letter in "abcde"[: chance.randint(2, 5)]]
    rows, cost = [row for each, _ in parts for row in each], sum(each for _, each in parts)
    own = (depth, (f"Total {name}" if worded else name) if depth else "Grand total", cost)
    return [own, *rows] if above and depth else [*rows, own], cost


@pytest.mark.parametrize("above", [True, False])
@pytest.mark.parametrize(("worded", "indented"), [(True, False), (False, True), (True, True), (False, False)])
def test_a_random_budget_is_never_summed_wrongly(above, worded, indented):
    chance, right = random.Random(1), 0
    for _ in range(25):
        rows, cost = budget(chance, 0, "x", above, worded)
        lines = (f"{'  ' * max(depth - 1, 0) * indented}{name},{figure}" for depth, name, figure in rows)
        said = answer(csv("; ".join(["Item,Cost", *lines])))
        assert said == f"{cost:,}" or UNCLEAR in said, rows
        right += said == f"{cost:,}"
    assert right >= (24 if worded or indented else 15)


@pytest.mark.parametrize(
    ("middle", "end", "said"),
    [
        ("Lamp,0", "Total,{all}", "{all:,}"),
        ("Lamp,0", "Mean,{mean}", "{all:,}"),
        ("of which oak,9", "Total,{all}", "{all:,}"),
        ("Total May,{half}", "Total June,{half}; Total,{all}", "{all:,}"),
        ("Lamp,0", "Total,{half}", UNCLEAR),
        ("Lamp,0", "Yard,{all}", UNCLEAR),
    ],
)
def test_a_table_that_is_long_enough_to_be_added_in_blocks_follows_the_same_rules(middle, end, said):
    costs = [number % 97 + 1 for number in range(4_100)]
    half = "; ".join(f"Desk,{cost}" for cost in costs)
    sums = {"half": sum(costs), "all": 2 * sum(costs), "mean": round(sum(costs) / len(costs))}
    assert said.format(**sums) in answer(csv(f"Item,Cost; {half}; {middle}; {half}; {end}".format(**sums)))
