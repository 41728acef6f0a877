import io
import random
import re
import zipfile

import pytest
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.chart import BarChart
from openpyxl.comments import Comment

from roundtable.evidence.library import Library
from roundtable.evidence.readers import contents_of, limits, read_file, xlsx
from roundtable.evidence.source import Source
from tests.files import saved, workbook
from tests.sheets import FILES, answer, ask, case, csv, sheet, texts

HEADER = ["Item", "Cost"]
SHEET = "xl/worksheets/sheet1.xml"


def rewritten(data, change):
    """A package with each part passed through `change`."""

    def save(buffer):
        with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(buffer, "w") as new:
            for name in old.namelist():
                new.writestr(name, change(name, old.read(name)))

    return saved(save)


def with_rows(xml):
    def change(name, part):
        return re.sub(rb"<sheetData.*</sheetData>", b"<sheetData>%b</sheetData>" % xml, part) if name == SHEET else part

    return read_file("b.xlsx", rewritten(workbook({"S": [[1]]}), change))


def test_a_note_mark_does_not_hide_a_header():
    riders = case("header-lost.xlsx")
    assert (answer(riders, "2026"), answer(riders, "2025")) == ("720", "679")


@pytest.mark.parametrize("header", ["Town,2015 (a),2020,2025¹", "Town,2015,Target,2025 [1]"])
def test_years_head_columns_and_a_marked_figure_is_a_figure(header):
    source = csv(f'{header}; Ely,1,2,"1,200*"; Diss,3,4,30 (p); Bude,5,6,4²')
    assert answer(source, "2025") == "1,234"


def test_a_list_of_assumptions_keeps_a_figure_that_looks_like_a_year():
    assert answer(csv("Staff,2000; Desks,140; Rooms,9"), "B") == "2,149"


def test_every_tier_of_a_header_labels_its_cells():
    assert texts(case("header-tiers.xlsx"))["T!4"] == (
        "A4 Line: Fuel | B4 Budget All sites H1: 11 | C4 Budget All sites H2: 12"
        " | D4 Actual All sites H1: 17 | E4 Actual All sites H2: 19"
    )


def test_tiers_under_a_title_with_a_corner_that_is_merged_down():
    rows = [["Sales"], ["Shop", 2026], [None, "Spring", None, "Autumn"], [None, "Own", "Let", "Own", "Let"]]
    source = sheet([*rows, ["Ely", 1, 2, 3, 4], ["Diss", 5, 6, 7, 8]], merged=["A2:A4", "B2:E2", "B3:C3", "D3:E3"])
    assert source.tables[0].columns[:2] == ("Shop", "2026 Spring Own")
    assert answer(source, "2026 Autumn Let") == "12"


@pytest.mark.parametrize("top", [",Plan,,Real,", "Line,Plan,Plan,Real,Real"])
def test_tiers_in_a_csv_have_no_merges_to_go_by(top):
    source = csv(f"{top}; Line,Q1,Q2,Q1,Q2; Fuel,1,2,3,4; Oil,5,6,7,8")
    assert source.tables[0].columns == ("Line", "Plan Q1", "Plan Q2", "Real Q1", "Real Q2")


def test_a_header_that_is_typed_over_two_rows_is_one_header():
    assert csv("Line,Last,This; item,year,quarter; Fuel,1,2; Oil,5,6").tables[0].columns[1:] == (
        "Last year",
        "This quarter",
    )
    assert csv("Item,Low,High; Fuel,free,free; Oil,5,6; Wax,7,8").tables[0].columns == ("Item", "Low", "High")


def test_a_figure_that_can_be_read_two_ways_stops_a_sum():
    assert "two ways" in answer(csv("Item,Cost; Oak,300; Elm,4.000"))


def test_tables_side_by_side_keep_their_own_labels_totals_and_units():
    source = sheet(
        [
            ["Costs, EUR thousands", None, None, "Staff"],
            [*HEADER, None, "Team", "Heads"],
            ["Oak", 14, None, "Ops", 3],
            ["Total", 14, None, "Sales", 9],
            [None, None, None, "Legal", 1],
        ]
    )
    assert (answer(source), answer(source, "Heads", table=1)) == ("14", "13")
    assert texts(source)["S!3"] == "A3 Item: Oak | B3 Cost: 14 | unit: EUR thousands"
    assert Library([source]).find("S!E3").text == "D3 Team: Ops | E3 Heads: 3"
    assert source.tables[1].rows[1].address == "S!4 part 2"


def test_a_recurring_heading_parts_tables_but_a_spacer_does_not():
    touching = csv("Item,Cost,Item,Cost,Item,Cost; Oak,1,Tin,2,Wax,5; Elm,3,Lead,4,Tar,6")
    assert [answer(touching, table=number) for number in range(3)] == ["4", "6", "11"]
    assert len(csv("Item,,2025,,2026,,Remark; Oak,,1,,2,,Dear; Elm,,3,,4,,Cheap").tables) == 1


def test_short_amounts_are_added_in_full():
    assert answer(case("short-amounts.csv"), "Value") == "$115,000"
    assert answer(csv("Item,Cost; a,€1.5M; b,250k €; c,(€2k); d,EUR 1 bn")) == "€1,001,748,000"
    assert answer(csv("Item,Cost; a,$40K; b,$1.2M"), op="count", where="Cost > 1e6") == "1"
    assert '"Cost" VARCHAR' in answer(csv("Item,Cost; Seat,12B; Rope,5 m"))


@pytest.mark.parametrize(
    ("title", "unit"),
    [
        ("Costs ($000s)", "$000s"),
        ("Percent of revenue", "Percent of revenue"),
        ("Costs by line (% of GDP)", "% of GDP"),
        ("Kosten in Prozent", "Prozent"),
        ("Costes en miles de euros", "miles de euros"),
        ("経費（単位：千円）", "千円"),
        ("Costs rose 3% of late", None),
        ("Over 10 000 rows", None),
    ],
)
def test_a_unit_in_the_title_travels_with_each_row_and_each_sum(title, unit):
    source, ending = csv(f"{title},; Item,Cost; Oak,14; Elm,47"), f" | unit: {unit}" if unit else ""
    assert texts(source)["a.csv row 4"] == f"Item: Elm | Cost: 47{ending}"
    assert ask(source).text.endswith(f"({title}){ending}")


def test_a_unit_reaches_every_part_of_a_long_row():
    assert texts(case("unit-in-title.csv"))["unit-in-title.csv row 3"].endswith("Visitors: 2,340 | unit: 000'S")
    wide = sheet([["In EUR millions"], [f"Month {number}" for number in range(200)], [5] * 200])
    parts = [text for address, text in texts(wide).items() if address.startswith("S!3")]
    assert len(parts) > 1
    assert all(text.endswith("unit: EUR millions") and len(text) <= 1500 for text in parts)
    assert "Month 199: 5" in Library([wide]).find("S!GR3").text


def test_a_note_is_read_with_its_cell_and_a_sum_points_to_it():
    lifts = case("cell-notes.xlsx")
    assert texts(lifts)["S!2"] == "A2 Item: Lift | B2 Cost: 8000 (note: Excludes installation)"
    assert "notes at S!2) = 8,900" in ask(lifts).text


def test_a_note_on_an_empty_cell_is_read_but_not_one_on_a_hidden_row():
    def annotate(cells):
        cells["B2"].comment, cells["B3"].comment = Comment("Quote | due\nFriday", "Jo"), Comment("Secret", "Jo")
        cells.row_dimensions[3].hidden = True

    source = sheet([HEADER, ["Oak"], ["Elm"], ["Ash", 2], ["Yew", 3]], edit=annotate)
    assert texts(source)["S!2"] == "A2 Item: Oak | B2 Cost: no value (note: Quote ¦ due Friday)"
    assert "Secret" not in str(texts(source))


def test_struck_out_and_raised_text_is_kept_apart_from_a_figure():
    old, mark = TextBlock(InlineFont(strike=True), "900"), TextBlock(InlineFont(vertAlign="superscript"), "1")
    rows = [HEADER, ["Oak", CellRichText(old, " 650")], ["Elm", CellRichText("42", mark)], ["Ash", 7]]
    source = sheet(rows, struck=["B4"])
    shown = [text.partition("Cost: ")[2] for text in texts(source).values()]
    assert shown[1:] == ["650 (note: 900 is struck out)", "42¹", "7 (struck out)"]
    assert answer(source) == "692"


def test_strict_open_xml_is_read():
    assert texts(case("strict-office.xlsx"))["S!2"] == "A2 Item: Van | B2 Cost: 18250"

    def strict(_, part):
        part = part.replace(b'"n"><v>7<', b'"d"><v>2026-03-14T00:00:00<')
        return re.sub(
            rb"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006", rb"purl.oclc.org/ooxml/\1", part
        )

    data = rewritten(workbook({"S": [["Due", "Rate"], [7, (0.035, "0.0%")]]}), strict)
    assert texts(read_file("b.xlsx", data))["S!2"] == "A2 Due: 2026-03-14 | B2 Rate: 3.5%"


@pytest.mark.parametrize("name", ["fleet.xls", "fleet.ods"])
def test_other_workbooks_are_read_without_their_hidden_sheets(name):
    fleet = case(name)
    assert fleet.tables[0].columns == ("Van", "Running Fuel", "Running Tyres", "Bought")
    assert fleet.tables[0].rows[0].cells == ("Blue", 12.5, 3, "2024-03-14")
    assert answer(fleet, "Running Fuel") == "32.5"
    assert "Secret" not in str(texts(fleet))
    assert "hidden sheet Pay" in fleet.problems[0]
    assert texts(fleet)["Fleet!6"].startswith("B6 Van: Red | C6 Running Fuel: 20")


def test_hidden_and_struck_out_rows_do_not_count_in_an_xls():
    book = xlwt.Workbook()
    cells = book.add_sheet("S")
    for number, row in enumerate([HEADER, ["Oak", 14], ["Elm", 47], ["Ash", 8], ["Yew", 5]]):
        style = xlwt.easyxf("font: struck_out on" if number == 3 else "", "[$€]0")
        for column, value in enumerate(row):
            cells.write(number, column, value, style)
    cells.row(2).hidden = True
    source = read_file("b.xls", saved(book.save))
    assert answer(source) == "€19"
    assert "Elm" not in str(texts(source))


def test_an_xlsb_is_read_but_gives_no_sum():
    fleet = case("fleet.xlsb")
    assert (fleet.tables, "Van: Red" in str(texts(fleet)), "Secret" in str(texts(fleet))) == ((), True, False)
    assert "not summed" in fleet.problems[-1]


def test_a_sheets_page_header_is_read_and_its_chart_is_named():
    def decorate(cells):
        cells.oddHeader.center.text, cells.oddFooter.right.text = "&BDraft, R&&D only", "Page &P of &N"
        cells.add_chart(BarChart())

    source = sheet([HEADER, ["Oak", 14]], edit=decorate)
    assert list(texts(source).items())[:-2] == [("b.xlsx page header 1", "Draft, R&D only")]
    assert source.problems[0].startswith("1 picture or chart skipped")


def test_a_row_of_endless_empty_cells_is_refused_as_it_is_read(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ELEMENTS", 100_000)
    assert "pieces of text and formatting" in with_rows(b"<row>%b</row>" % (b"<c/>" * 300_000)).problems[0]


def test_an_open_document_sheet_is_read_as_a_person_sees_it():
    stock = case("stock.ods")
    assert list(texts(stock).values())[1:] == [
        "A2 Item: Wood | B2 Cost: 1,461.50 € | C2 Share: 3.5%",
        "A3 Item: Oak | B3 Cost: 1,414.50 € (note: Quote due) | C3 Share: 3.5%",
        "A4 Item: Elm¹ | B4 Cost: 47 | C4 Share: 47",
        "A5 Item: Tin (struck out) | B5 Cost: 5 (struck out)",
        "A7 Item: Wax | B7 Cost: 8",
        "A8 Item: Wax | B8 Cost: 9",
        "A9 Item: Stores | B9 Cost: 17",
    ]
    assert answer(stock) == "€1,478.5"
    assert stock.problems == ("sheet S: hidden rows or columns not read; unhide what should count",)


@pytest.mark.parametrize("empty", [b'<c r="B%d" s="0"/>', b'<c r="B%d" s="0"></c>', b"<c/>"])
def test_cells_that_are_only_formatted_never_reach_the_parser(empty, monkeypatch):
    parsed, row = [], xlsx.Book._cells
    monkeypatch.setattr(xlsx.Book, "_cells", lambda *given: parsed.append(len(given[1])) or row(*given))
    blank = b"".join(
        b'<row r="%d" s="0">%b</row>' % (number, empty.replace(b"%d", b"%d" % number) * 5)
        for number in range(2, 20_000)
    )
    source = with_rows(b'%b<row r="20000"><c r="C20000"><v>7</v></c></row>' % blank)
    assert texts(source) == {"S!20000": "C20000: 7"}
    assert sum(parsed) < 100


def test_cells_without_references_count_on_from_empty_ones():
    assert texts(with_rows(b'<row r="2"/><row/><row><c r="B4"/><c/><c><v>7</v></c></row>')) == {"S!4": "D4: 7"}


def test_a_long_table_is_stored_small_and_reads_the_same():
    source = csv("Item,Cost; " + "; ".join(f"Part {number},{number}.5" for number in range(3_000)))
    stored = source.model_dump_json()
    loaded = Source.model_validate_json(stored)
    assert len(stored) < 100_000
    assert loaded == source
    assert [passage.address for passage in loaded.passages[249:251]] == ["a.csv row 250", "a.csv row 251"]
    assert Library([loaded]).find("a.csv row 3001") == loaded.passages[-1] == Library([loaded]).search("2999")[0]
    assert answer(loaded) == "4,500,000"
    assert loaded.readdressed(str.upper).tables[0].rows[-1].address == "A.CSV ROW 3001"


CELLS = ["", "", "", "Total", "Total a", "Net", "1.234", "2026", "2027*", "5", "5", "10", "0", "n/a", "$4K", "(5)"]
CELLS += ["1e99", "-5", "of which", "a", "  b", '"', '=""', "|", "١٢", "(%)", "1/2/2024", "000's", "5K", "５"]


def test_no_grid_of_odd_cells_breaks_the_reader_or_the_tool():
    chance = random.Random(2)
    for _ in range(100):
        width = chance.randint(1, 7)
        text = "\n".join("\t".join(chance.choices(CELLS, k=width)) for _ in range(chance.randint(1, 12)))
        contents = contents_of("a.tsv", text.encode())
        source = contents.source
        assert not contents.error, text
        assert len(texts(source)) == len(source.passages), text
        for number, table in enumerate(source.tables):
            assert {row.address for row in table.rows} <= texts(source).keys(), text
            said = ask(source, chance.choice(table.columns), table=number).text
            assert "tool failed" not in said, text
            assert "too much" not in said, text


def test_a_damaged_workbook_is_read_or_refused():
    chance = random.Random(3)
    values = [b"", b"-1", b"0", b"99999999999", b"1e999", b"nan", b"XFD1048576", b"A1:XFD1048576", b"s", b"d", b"../x"]

    def damage(_, part):
        spots = list(re.finditer(rb'(?<==")[^"]*|(?<=<v>)[^<]*', part))
        if not spots or chance.random() < 0.6:
            return part
        spot = chance.choice(spots)
        return part[: spot.start()] + chance.choice(values) + part[spot.end() :]

    for path in sorted([*FILES.glob("*.xlsx"), *FILES.glob("*.ods")]) * 15:
        source = read_file(path.name, rewritten(path.read_bytes(), damage))
        assert source.passages or source.problems
