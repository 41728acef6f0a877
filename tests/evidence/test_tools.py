import re

import pytest

from roundtable.config.personas import TOOLS
from roundtable.evidence.figures import Checker
from roundtable.evidence.library import Library
from roundtable.evidence.readers import read_file
from roundtable.evidence.tools import Toolbox
from roundtable.evidence.tools.remote import wire_name

COSTS = read_file(
    "costs.csv",
    b"Costs in EUR thousands,,,\nItem,Team,Cost,Growth\nLaptops,Ops,80,3%\nRent,Ops,120,4%\nAds,Sales,55,8%\n"
    b"Travel,Sales,tbc,\nTotal Energies,Ops,5,1%\nTotal,,260,\n",
)
POLICY = read_file("policy.md", ("Staff may work from home. " * 600 + "The stipend cap is €1,450.").encode())


@pytest.fixture
def library():
    return Library([COSTS], question="140 staff get €50. Raise it to €90? Pay grows 3.5%.", documents=[POLICY])


@pytest.fixture
def run(library):
    return lambda name, **arguments: Toolbox(library, {}, {}.get).run(name, arguments, TOOLS)


def test_tools_are_offered_in_one_order_and_only_with_something_to_work_on(library):
    def offered(library):
        return [tool.name for tool in Toolbox(library, {}, {}.get).definitions(set(TOOLS))]

    assert offered(library) == ["calculate", "read", "search", "table"]
    assert offered(Library([POLICY])) == ["calculate", "read", "search"]
    assert offered(Library([])) == ["calculate"]


def test_a_tool_off_the_allow_list_is_refused(library):
    result = Toolbox(library, {}, {}.get).run("search", {"query": "stipend"}, ["calculate"])
    assert (result.refused, result.is_error, result.passages) == (True, True, ())
    assert "Yours: calculate" in result.text


def test_a_sum_of_known_figures_is_calculated_and_always_has_the_same_address(run, library):
    (result,) = run("calculate", expression="140*(90-50)*12").passages

    assert result.text == "140 × (90 - 50) × 12 = 67,200"
    assert run("calculate", expression="140 × (€90 − €50) × 12").passages == (result,)
    assert Checker(library).claim("It adds €67,200", result.address).grade == "calculated"
    assert Checker(library).text("€12") == "€12 (est.)"


@pytest.mark.parametrize("expression", ["48000 * 1", "48,000 + 140 - 140", "12 * 4 * 1000"])
def test_the_calculator_launders_nothing(run, library, expression):
    (result,) = run("calculate", expression=expression).passages

    assert Checker(library).text("$48,000") == "$48,000 (est.)"
    assert Checker(library).claim("It saves $48,000", result.address).grade == "estimate"


@pytest.mark.parametrize(
    ("expression", "figure"),
    [("50/90", "55.6%"), ("50/90*100", "56%"), ("90*1.035", "€93.15"), ("80000*3.5%", "€2,800")],
)
def test_rates_go_in_and_come_out_as_percentages(run, library, expression, figure):
    run("calculate", expression=expression)
    assert Checker(library).text(figure) == figure


@pytest.mark.parametrize("expression", ["9**9**9", "'a'*10**9", "1/0", "", "2 +", "()", "(-8)**.5", "1e999", "1" * 400])
def test_a_bad_sum_is_a_short_error(run, expression):
    result = run("calculate", expression=expression)
    assert result.is_error
    assert "failed" not in result.text


def test_a_table_sum_leaves_out_totals_and_says_which_rows_had_no_number(run, library):
    (result,) = run("table", sql='SELECT Team, sum(cost) AS Cost FROM "costs.csv" GROUP BY 1 ORDER BY 1').passages

    assert "= Team: Ops | Cost: 205\nTeam: Sales | Cost: 55" in result.text
    assert "no Cost at costs.csv row 6" in result.text
    assert Checker(library).claim("Ops costs €205k", result.address).grade == "calculated"


@pytest.mark.parametrize("arguments", [{}, {"sql": 3}, {"table": "costs.csv", "op": "sum"}])
def test_a_call_without_its_argument_is_told_which(run, arguments):
    assert run("table", **arguments).text == "Give sql, as a string."


def test_what_a_model_asks_for_does_not_become_a_fact(run, library):
    assert "Nothing new found" in run("search", query="$48,000").text
    assert "= 4" in run("table", sql='SELECT count(*) FROM "costs.csv" WHERE Cost < 48000').text
    assert Checker(library).text("$48,000") == "$48,000 (est.)"


def test_search_finds_a_document_and_a_long_one_is_cut(run, library):
    assert "€1,450" in run("search", query="stipend cap").text
    assert Checker(library).text("€1,450") == "€1,450"
    whole = run("read", address="policy.md")
    assert len(whole.text) < 6_200
    assert "Cut" in whole.text
    assert run("read", address="nowhere.pdf").is_error


def test_names_on_the_wire_are_legal_and_distinct():
    names = [wire_name(name) for name in ("a.b", "a.b.c", "a.b_c", "a__b.c", "a.b__c", "予算.b", "a." + "b" * 99)]
    assert len(set(names)) == len(names)
    assert all(re.fullmatch("[A-Za-z0-9_-]{1,64}", name) for name in names)
