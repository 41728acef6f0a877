import random
from datetime import date

import pytest

from roundtable.evidence.readers import grid, read_file
from tests.files import workbook
from tests.sheets import answer


def texts(source):
    return {passage.address: passage.text for passage in source.passages}


def rows(source):
    return [row.cells for table in source.tables for row in table.rows]


@pytest.mark.parametrize(
    "text",
    [
        "Item,Cost,Growth,Due\nDesk,1234.5,0.035,2026-03-14\nChair,-950,0.12,2026-04-02\n",
        "Item;Cost;Growth;Due\r\nDesk;1.234,50;3,5 %;14.03.2026\r\nChair;-950;12 %;02.04.2026\r\n",
        'sep=,\nItem,Cost,Growth,Due\nDesk,"$1,234.50",3.5%,3/14/2026\nChair,($950),12%,4/2/2026\n',
        "Item\tCost\tGrowth\tDue\nDesk\t1 234,5 €\t3,5%\t14/03/2026\nChair\t−950 €\t12%\t02/04/2026",
        "Costs\nExported,today\n\nItem,Cost,Growth,Due\nDesk,1234.5,.035,14 Mar 2026\n,,,\nChair,950-,.12,2-Apr-26\n"
        "Total,284.5,,\n\nSource: the ledger",
        "```csv\nItem,Cost,Growth,Due\nDesk,１２３４．５,0.035,2026/3/14\nChair,-950,0.12,2026/4/2\n```",
    ],
)
def test_a_table_gives_the_same_facts_however_it_was_saved(text):
    source = read_file("costs.csv", text.encode())
    assert source.tables[0].columns == ("Item", "Cost", "Growth", "Due")
    assert rows(source)[:2] == [("Desk", 1234.5, 0.035, "2026-03-14"), ("Chair", -950, 0.12, "2026-04-02")]
    assert answer(source).replace("$", "").replace("€", "") == "284.5"
    assert source.problems == ()


def test_what_can_be_read_two_ways_is_kept_as_written_and_reported():
    source = read_file("a.csv", b"Item;Cost;Due;Code\nDesk;1.234;01/02/2024;007\n")
    assert texts(source)["a.csv row 2"] == "Item: Desk | Cost: 1.234 | Due: 01/02/2024 | Code: 007"
    assert rows(source) == [("Desk", "1.234", "01/02/2024", "007")]
    assert "could be 1.234 or 1234" in source.problems[0]
    assert "could be 2024-02-01 or 2024-01-02" in source.problems[1]


def test_the_rest_of_a_column_settles_an_ambiguous_number():
    assert rows(read_file("a.csv", b"Item;Cost\nDesk;1.234\nPen;2,50\n")) == [("Desk", 1234), ("Pen", 2.5)]


@pytest.mark.parametrize(
    "text",
    ["Oak", "R-12", "USD5", "Rs 5", "kr-5", "May 5 2026", "NULL", "no value", "tbd", "a  b", "007", "-0.5", "1.234"],
)
def test_a_cell_reads_the_same_in_a_plain_column_as_beside_others(text):
    plain, mixed = (read_file("a.csv", f"Item,Value\na,{text}\nb,{other}".encode()) for other in (text, "?"))
    assert (texts(plain)["a.csv row 2"], plain.tables[0].rows[0]) == (
        texts(mixed)["a.csv row 2"],
        mixed.tables[0].rows[0],
    )


def test_a_row_of_units_joins_the_header():
    source = read_file("a.csv", b"Item,Cost,Share\n-,$,%\nDesk,5,7\n")
    assert texts(source)["a.csv row 3"] == "Item: Desk | Cost ($): 5 | Share (%): 7"


def test_a_percentage_keeps_its_unit_and_address_and_an_unsaved_formula_is_not_zero():
    sheet = [["Budget 2027, EUR thousands"], [], ["Item", "Spare", "Growth", "Next"]]
    source = read_file("b.xlsx", workbook({"Budget": [*sheet, ["Stipend", (80000, "#,##0"), (0.035, "0.0%"), "=B4"]]}))
    assert texts(source)["Budget!4"] == (
        "A4 Item: Stipend | B4 Spare: 80,000 | C4 Growth: 3.5% | D4 Next: no value | unit: EUR thousands"
    )
    assert rows(source) == [("Stipend", 80000, 0.035, None)]
    assert "no saved value for 1 of its formulas" in source.problems[0]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.035, "0%", "4% (stored as 3.5%)"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (-1200, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"_)', "$(1,200)"),
        (-1200, "#,##0;[Red]#,##0", "-1,200"),
        (80000, "#,##0,", "80 (stored as 80,000)"),
        (7, "000", "007"),
        (12000, "0.00E+00", "12000"),
        (date(2026, 2, 1), "dd/mm/yy", "2026-02-01"),
    ],
)
def test_a_cell_reads_as_its_format_shows_it(value, code, shown):
    source = read_file("b.xlsx", workbook({"S": [["Item", "X"], ["a", (value, code)]]}))
    assert texts(source)["S!2"] == f"A2 Item: a | B2 X: {shown}"


def test_what_is_hidden_is_not_read_and_is_reported():
    def hide(book):
        book["Pay"].sheet_state = "hidden"
        book["S"].row_dimensions[3].hidden = book["S"].column_dimensions["C"].hidden = True

    sheets = {"S": [["Item", "Cost", "Secret"], ["a", 1, 9], ["b", 2, 9]], "Pay": [["x", 9]]}
    source = read_file("b.xlsx", workbook(sheets, edit=hide))
    assert texts(source) == {"S!1": "A1: Item | B1: Cost", "S!2": "A2 Item: a | B2 Cost: 1"}
    assert "hidden sheet Pay" in source.problems[0]
    assert "hidden rows or columns" in source.problems[1]


def test_merged_headers_and_a_second_table_label_their_own_cells():
    def merge(book):
        book["S"].merge_cells("B1:C1")
        book["S"].merge_cells("A3:A4")

    sheet = [
        [None, "Plan"],
        ["Team", "Q1", "Q2"],
        ["Ops", 1, 2],
        [None, 3, 4],
        [],
        ["Site", 2026, 2027],
        ["Oslo", 5, 6],
    ]
    source = read_file("b.xlsx", workbook({"S": sheet}, edit=merge))
    assert texts(source)["S!4"] == "A4 Team: Ops | B4 Plan Q1: 3 | C4 Plan Q2: 4"
    assert texts(source)["S!7"] == "A7 Site: Oslo | B7 2026: 5 | C7 2027: 6"
    assert len(source.tables) == 2


def test_a_list_of_assumptions_has_no_header_and_a_cell_cannot_pose_as_another():
    source = read_file("b.xlsx", workbook({"S": [["Staff", 140], ["x | B2: 9", 50]]}))
    assert texts(source) == {"S!1": "A1: Staff | B1: 140", "S!2": "A2: x ¦ B2: 9 | B2: 50"}


def test_an_oversized_sheet_leaves_the_others_readable(monkeypatch):
    monkeypatch.setattr(grid, "MAX_CELLS", 10)
    source = read_file("b.xlsx", workbook({"Raw": [[1, 2, 3]] * 4, "Summary": [["Staff", 140]]}))
    assert list(texts(source)) == ["Summary!1"]
    assert source.problems[0].startswith("sheet Raw: too large")


def test_no_arrangement_of_cells_loses_a_word_or_repeats_an_address():
    chance = random.Random(1)
    for _ in range(500):
        pool = ["", "", "", "Total", "1.234", "2026", "2027", "5", "n/a", "EUR", "1/2/2024", "(5)", "word"]
        grid = [[chance.choice(pool) for _ in range(chance.randint(0, 4))] for _ in range(chance.randint(0, 8))]
        grid = [[f"w{n}x{m}" if cell == "word" else cell for m, cell in enumerate(row)] for n, row in enumerate(grid)]
        source = read_file("a.tsv", "\n".join(map("\t".join, grid)).encode())
        read = " ".join(texts(source).values())
        assert not any("damaged" in problem for problem in source.problems), grid
        assert all(cell in read for row in grid for cell in row if cell.startswith("w")), grid
        assert len(texts(source)) == len(source.passages)
