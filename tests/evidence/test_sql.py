"""The table tool: right numbers, or none, and nothing but this debate's tables."""

import json

import pytest

from roundtable.evidence.readers import read_file
from roundtable.evidence.source import Source
from roundtable.evidence.tools import table
from tests.files import docx, workbook
from tests.sheets import FILES, answer, ask, case, csv, query, said

COSTS = csv("Item,Team,Cost,Growth; Laptops,Ops,$80,3%; Rent,ops,$120,4%; Ads,Sales,$55,8%; Tea,,$5,1%; Total,,$260,")
DOLLARS = "rows in A$ | A$3,800; rows in CA$ | CA$2,900; rows in US$ | US$4,100"


@pytest.mark.parametrize(
    ("name", "column", "where", "right"),
    [
        ("dates-filter.csv", "Amount", "Date <= '2026-02-28'", "700"),
        ("dates-filter.csv", "Amount", "month(Date) = 3", "130"),
        ("dates-with-times.csv", "Amount", "\"When\" = '2026-03-02'", "165"),
        ("dates-with-times.csv", "Amount", "\"When\" <= DATE '2026-03-02'", "165"),
        ("dates-with-times.csv", "Amount", "\"When\" BETWEEN '2026-03-01' AND '2026-03-03'", "1,065"),
        ("dates-with-times.csv", "Amount", "\"When\" > '2026-03-02 12:00'", "945"),
        ("dates-with-times.csv", "Amount", '"When" <= make_date(2026, 3, 2)', "165"),
        ("two-conditions.csv", "Cost", "Team != 'Sales' AND Team != 'Ops'", "85"),
        ("all-hands.csv", "Cost", "true", "10,000"),
        (
            "currency-column.csv",
            "Amount",
            "true",
            "rows in JPY | JPY 10,000; rows in US$ | US$1,200; rows in € | €2,500",
        ),
        ("three-dollars.csv", "Rent", "true", DOLLARS),
        ("running-balance.csv", "Paid in", "true", "1,400"),
        ("padded-codes.xlsx", "Cost", "Centre = '00731'", "665"),
        ("rupee-prefix.csv", "Sales", "true", "₹11,875,000"),
    ],
)
def test_a_sum_is_right(name, column, where, right):
    assert answer(case(name), column, where=where) == right


def test_dates_that_were_exported_as_a_spreadsheets_day_numbers_are_dates():
    assert answer(csv("Date,Cost; 46081,5; 46082,7"), where="Date <= '2026-02-28'") == "5"


@pytest.mark.parametrize("odd", ["soon", "2026-02-30", "0000-00-00", "2026-02-03 10:75"])
def test_a_row_whose_date_is_no_date_is_named(odd):
    costs = csv(f"Date,Cost; 2026-02-01 9:30,5; {odd},7; 2026-03-01,11; 2026-01-01,100")
    assert ask(costs, where="Date < '2026-03-01'").text.endswith("(no Date at a.csv row 3) = 105")


def test_a_code_reads_as_its_format_shows_it():
    assert said('SELECT "Delivery ZIP" FROM "padded-codes.xlsx" LIMIT 1', case("padded-codes.xlsx")) == "01001-0001"


@pytest.mark.parametrize(
    "sql",
    [
        'SELECT sum(Balance) FROM "running-balance.csv"',
        'WITH t AS (SELECT Balance + 0 AS b FROM "running-balance.csv") SELECT sum(b) FROM t',
    ],
)
def test_a_running_balance_has_no_sum_but_an_end(sql):
    result = query(sql, case("running-balance.csv"))
    assert (result.is_error, result.passages) == (True, ())
    assert "to 950 at [running-balance.csv row 5]" in result.text


@pytest.mark.parametrize(
    ("rows", "right"),
    [
        ("Item,Move,Left; d,-7,58; c,20,65; b,-5,45; a,50,50", "running balance"),
        ("Month,Left; 2026-01-31,40; 2026-02-28,55", "95"),
        ("Month,Balance; 2026-01-31,40; 2026-02-28,55", "running balance"),
        ("Month,Sales,YTD; Jan,10,10; Feb,20,30; Mar,5,35", "running balance"),
        ("Account,Balance; Cash,40; Savings,55", "95"),
        ("Invoice,Due,Balance; A1,2026-01-31,40; A2,2026-02-28,55", "95"),
        ("Fund,In,Balance; A,10,110; B,7,57; A,25,135; B,4,61; A,3,138; B,9,70", "running balance"),
    ],
)
def test_a_balance_runs_only_if_it_follows_from_the_rows_before(rows, right):
    source = csv(rows)
    assert right in answer(source, source.tables[0].columns[-1])


@pytest.mark.parametrize(
    ("select", "right"),
    [
        ("sum(Cost) FROM t WHERE Team = 'OPS'", "$200"),
        ("sum(Cost) FROM t WHERE Team != 'Ops'", "$60"),
        ("sum(Cost) FROM t WHERE Team NOT IN ('Ops', 'Sales')", "$5"),
        ("sum(Cost) FROM t WHERE Item NOT LIKE 'Total%'", "$260"),
        ("avg(Growth) FROM t", "4%"),
        ("count(*) FROM t WHERE Growth > 0.035", "2"),
        ("round(100 * sum(Cost) FILTER (Team = 'Sales') / sum(Cost), 1) FROM t", "21.2"),
        ("* FROM t ORDER BY Cost DESC LIMIT 1", "Item: Rent | Team: ops | Cost: $120 | Growth: 4% | row: 3"),
        ('count(*) AS "48,000", max(Cost) AS most FROM t', "4 | most: $120"),
    ],
)
def test_a_query_means_what_a_person_would_mean(select, right):
    assert said("SELECT " + select.replace("FROM t", 'FROM "a.csv"'), COSTS) == right


def test_sheets_files_and_documents_are_joined():
    book = read_file("b.xlsx", workbook({"Seats": [["Team", "Seats"], ["Ops", 3], ["Sales", 5]], "Other": [["x", 1]]}))
    prices = read_file("p.docx", docx([[["Team", "Price"], ["Ops", "€10"], ["Sales", "€20"]]]))
    assert said('SELECT sum(Seats * Price) FROM "Seats" JOIN "p.docx" USING (Team)', book, prices) == "130"
    assert '"seats", "other"' in said('SELECT * FROM "b.xlsx"', book)


@pytest.mark.parametrize(
    "other", ["Item,Cost; Van,€7", "Item,Cost,Currency; Van,7,GBP", "In thousands,; Item,Cost; Van,$7"]
)
def test_tables_in_different_units_are_not_added_together(other):
    second = read_file("b.csv", other.replace("; ", "\n").encode())
    text = said('SELECT sum(Cost) FROM (SELECT Cost FROM "a.csv" UNION ALL SELECT Cost FROM "b.csv")', COSTS, second)
    assert "$260" in text
    assert text.count("rows in") == 2


def test_a_column_of_currencies_is_known_whatever_it_is_called():
    assert answer(csv("Item,Cost,In; a,10,EUR; b,100,COP")) == "rows in COP | COP 100; rows in € | €10"


def test_two_columns_in_two_currencies_are_listed_together_but_not_added():
    both = csv("Item,Cost (USD),Cost (EUR); a,5,4; b,7,6")
    assert "Cost (USD): US$5 | Cost (EUR): €4" in query('SELECT * FROM "a.csv"', both).text
    assert not query('SELECT sum("Cost (USD)" + "Cost (EUR)") FROM "a.csv"', both).passages


def test_a_label_that_may_be_given_once_for_several_rows_is_filled_in_only_on_request():
    areas = csv("Area,Town,Cost; East,Ely,30; ,Diss,41; West,Bude,20; ,Looe,35")
    assert "may mean the same as above" in answer(areas, where="Area = 'East'")
    filled = 'SELECT Cost, last_value(Area IGNORE NULLS) OVER (ORDER BY "row") AS a FROM "a.csv"'
    assert said(f"SELECT sum(Cost) FROM ({filled}) WHERE a = 'East'", areas) == "71"


@pytest.mark.parametrize("spelling", ["Ops.", "\uff2f\uff50\uff53", "OPS"])
def test_a_label_that_is_typed_a_little_differently_is_the_same_label(spelling):
    assert answer(csv(f"Team,Cost; {spelling},10; Ops,20; Sales,3"), where="Team = 'Ops'") == "30"


@pytest.mark.parametrize("words", ["about 500", "500 + VAT", "2 x 250"])
def test_an_amount_in_words_is_named_as_not_counted_and_not_as_missing(words):
    result = ask(csv(f"Item,Cost; a,{words}; b,tbd; c,20; d,30; e,45"))
    assert "(no Cost at a.csv row 3; Cost is in words, and not counted, at a.csv row 2) = 95" in result.text


def test_a_column_of_numbers_and_codes_is_text():
    assert answer(csv("Id,Cost; 101,10; 102,20; A7,3"), where="Id != '101'") == "23"


def test_codes_of_one_length_can_be_put_in_order():
    farms = csv("Farm,Cost; F110,10; F109,20; F201,3")
    assert said('SELECT Cost FROM "a.csv" ORDER BY Farm LIMIT 1', farms) == "20"


def test_a_count_beside_a_column_of_currencies_is_one_number():
    assert answer(csv("Item,Qty,Cost,Currency; a,2,10,usd; b,3,20,EUR"), "Qty") == "5"


@pytest.mark.parametrize(
    ("rows", "where", "advice"),
    [
        ("Due,Cost; 01/02/2026,5; 03/01/2026,7", "Due < '02/02/2026'", "may not sort"),
        ("Due,Cost; Jan 2026,5; Apr 2026,7", "Due <= 'Feb 2026'", "may not sort"),
        ("Due,Cost; W9,5; W10,7", "Due < 'W10'", "may not sort"),
        ("Due,Cost; 2026-02-01,5; 2026-01-03,7", "Due < '01/02/26'", "YYYY-MM-DD"),
        ("Due,Cost; a,5%; b,$7", "true", "mixes percentages"),
        ("Due,Cost; a,5; b,7", "Price > 1", '"a.csv" has "Due" VARCHAR, "Cost" DOUBLE'),
    ],
)
def test_what_would_be_a_guess_is_an_error_that_names_the_fix(rows, where, advice):
    assert advice in answer(csv(rows), where=where)


@pytest.mark.parametrize("output", ["48000", "sum(Cost) * 0 + 48000", "'$48,000'", "12 * 4 * 100", "sum(Cost) * 1.07"])
def test_a_figure_that_the_query_brings_in_is_an_estimate(output):
    assert [each.grade for each in query(f'SELECT {output} FROM "a.csv"', COSTS).passages] == ["estimate"]


@pytest.mark.parametrize(
    ("factor", "grade"),
    [("1.07", "calculated"), ("60", "calculated"), ("0.6", "calculated"), ("-1", "calculated"), ("1.09", "estimate")],
)
def test_a_query_may_use_a_constant_or_a_rate_that_a_source_states(factor, grade):
    terms = read_file("terms.txt", b"Prices are multiplied by 1.07 at each renewal.\n\nA mile costs 60p.")
    result = query(f'SELECT sum(Cost) * {factor} FROM "a.csv"', COSTS, terms)
    assert [each.grade for each in result.passages] == [grade]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM '{file}'",
        "SELECT * FROM \"a.csv\", read_csv('{file}')",
        'WITH "{file}" AS (SELECT * FROM "{file}") SELECT x.* FROM "{file}" x, "a.csv"',
        "COPY \"a.csv\" TO '{file}'",
        "SET threads = 4",
        "LOAD json",
        "SELECT current_setting('home_directory') FROM \"a.csv\"",
        'SELECT * FROM "a.csv", duckdb_settings',
        'SELECT * FROM "a.csv", information_schema.tables',
        'WITH duckdb_tables AS (FROM duckdb_tables) SELECT * FROM "a.csv", duckdb_tables',
        'SELECT * FROM "a.csv", t0',
        'SELECT * FROM "a.csv"; SELECT 1',
        'SELECT sum(Cost) FROM "a.csv" USING SAMPLE 2',
        "SELECT 1",
        "",
    ],
)
def test_nothing_but_the_debates_tables_is_read_or_changed(sql, tmp_path):
    (file := tmp_path / "private.csv").write_text("Word\nkept")
    result = query(sql.format(file=file), COSTS)
    assert (result.is_error, result.passages, file.read_text()) == (True, (), "Word\nkept")
    assert "kept" not in result.text
    assert "failed" not in result.text


def test_one_debates_table_is_gone_before_the_next_query():
    assert said('SELECT count(*) FROM "a.csv"', COSTS) == "4"
    assert query('SELECT count(*) FROM "a.csv"', case("all-hands.csv")).is_error


def test_a_header_or_a_cell_is_never_sql():
    source = read_file('it\'s "a".csv', b'"x""); DROP TABLE t0; --",a.b,A.B\n"\'); --",5,7\n"y",6,8\n')
    sql = 'SELECT "x""); DROP TABLE t0; --" AS x, "a.b" + "A.B (2)" AS y FROM "it\'s ""a"".csv" LIMIT 1'
    assert said(sql, source) == "x: '); -- | y: 12"


def test_rows_time_and_memory_are_capped(monkeypatch):
    long = csv("Item,Cost; " + "; ".join(f"Part {number},{number}.5" for number in range(3_000)))
    assert "only the first 50 rows" in query('SELECT Item FROM "a.csv"', long).text
    assert "Ask for less" in said('SELECT max(repeat(Item, 500000000)) FROM "a.csv"', long)
    monkeypatch.setattr(table, "MAX_SECONDS", 0.2)
    assert "Ask for less" in said('SELECT sum(a.Cost * b.Cost * c.Cost) FROM "a.csv" a, "a.csv" b, "a.csv" c', long)


@pytest.mark.parametrize(
    ("name", "column", "where", "right"),
    [
        ("three-dollars.csv", "Rent", "true", DOLLARS),
        ("padded-codes.xlsx", "Cost", "Centre = '00731'", "665"),
        ("dates-with-times.csv", "Amount", "\"When\" = '2026-03-02'", "165"),
        ("stock.ods", "Cost", "true", "€1,478.5"),
        ("long.csv", "Cost", "true", "rows in $ | $1,500; rows in € | €7"),
    ],
)
def test_a_table_stored_in_format_2_gives_the_same_numbers(name, column, where, right):
    stored = json.loads((FILES.parent / "sources-v2.json").read_text())[name]
    assert answer(Source.model_validate_json(json.dumps(stored)), column, where=where) == right
