import pytest

from roundtable.debate.brief import Summary
from roundtable.evidence.figures.chart import chart_of
from roundtable.record import record_of
from roundtable.record.madr import madr
from roundtable.sandbox.slack.blocks import checked_blocks
from tests.table import Table

BODY = """Buying is cheaper from the third year.

| Year | Rent | Buy | Share | Note |
|---|---|---|---|---|
| 2027 | €12,000 | €30k | 5% | Deposit |
| 2028 | €24,000 | €0 | 6% | |
| 2029 | **€36,000** | −€1.5k | 7% | Sold |
"""


def test_the_columns_in_the_first_ones_unit_are_drawn():
    chart = chart_of(BODY, "line", "Cost so far", ".")
    assert (chart.title, chart.unit, chart.labels) == ("Cost so far", "€", ("2027", "2028", "2029"))
    assert chart.series == {"Rent": (12_000, 24_000, 36_000), "Buy": (30_000, 0, -1_500)}


@pytest.mark.parametrize(
    "cell", ["€30k (est.)", "n/a", "€20k–30k", "30", "$30,000", "(€30,000)", "€1.459", "€500 loss", "€900/year"]
)
def test_a_column_with_a_figure_that_is_unchecked_or_unclear_is_not_drawn(cell):
    assert [*chart_of(BODY.replace("€30k", cell), "bar", "", ".").series] == ["Rent"]


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (BODY, ""),
        (BODY, "pie"),
        (BODY.replace("Rent | Buy", "Total cost of ownership, rented | Total cost of ownership, bought"), "line"),
        ("No table.", "line"),
        (BODY.replace("2029", "2028"), "line"),
        (BODY.rpartition("| 2029")[0], "line"),
        (BODY.replace("€24,000", "$24,000"), "line"),
    ],
)
def test_otherwise_there_is_no_chart(body, kind):
    assert chart_of(body, kind, "Cost", ".") is None


def test_slack_draws_it_under_the_table_and_can_do_without_it_and_the_export_has_its_numbers():
    table = Table("AAAA")
    table.summary = lambda debate: Summary(
        headline="Buy.", body=BODY, chart=chart_of(BODY, "line", "<!here> " * 9, ".")
    )
    best, reserve, _ = table.run().screen[table.posted("brief")[0].id].forms()
    assert [block["type"] for block in checked_blocks(best["blocks"])][1:3] == ["table", "data_visualization"]
    assert "data_visualization" not in str(reserve)
    assert "| 2028 | €24,000 | €0 |" in madr(record_of(table.debate))
