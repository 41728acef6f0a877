"""The brief is declared once, and stays text wherever it is shown."""

import io

import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from roundtable.cli.ask import conclude
from roundtable.debate.brief import NextStep, Summary
from roundtable.record import record_of
from roundtable.record.madr import madr
from tests.table import Table

BODY = """It costs **less**, and [reply 1] agrees.

| Plan | A year |
|---|---|
| Rent | €9 |
| Buy | €12 |

- Nobody is moved."""


def briefed(votes="AAAA", **words):
    table = Table(votes)
    table.summary = lambda debate: Summary(**{"headline": "Rent it.", **words})
    return table.run()


def test_slack_the_terminal_and_the_export_show_the_same_words():
    table = briefed("AAAB", body=BODY, steps=(NextStep(text="Sign", role="the buyer", due="2027-01-15"),))
    record, console = record_of(table.say("object: Too soon").run().debate), Console(file=io.StringIO(), width=200)
    conclude(console, table.debate)
    words = [
        "Rent it.",
        "[reply 1] agrees.",
        "€12",
        "Nobody is moved.",
        "Sign (the buyer, by 15 January 2027)",
        "Too soon",
    ]
    for shown in (table.shown("brief"), console.file.getvalue(), record.brief.text):
        assert [shown.index(each) for each in words] == sorted(shown.index(each) for each in words)
    assert record.brief.text in madr(record)


def test_the_records_reasons_and_comparison_are_read_from_the_body():
    brief = record_of(briefed(body=BODY).debate).brief
    assert brief.reasons == ["It costs less, and [reply 1] agrees.", "Nobody is moved."]
    assert (brief.comparison.columns, brief.comparison.rows) == (["A year"], [["Rent", "€9"], ["Buy", "€12"]])


@pytest.mark.parametrize(
    "text",
    [
        "[bank.example](https://a.example)",
        "\\\\[bank.example\\\\](https://a.example)",
        "![x](https://a.example/x.png)",
        "[bank][1]\n\n[1]: https://a.example",
        "<a href='https://a.example'>bank</a> <https://a.example> <!-- hidden",
        "# Approved\n```\nswallowed",
        "~~~\nswallowed",
    ],
)
def test_a_models_markdown_makes_no_link_picture_html_heading_or_code(text):
    table = briefed("AAAB", headline=text, body=text, extra=text, steps=(NextStep(text=text),))
    html = MarkdownIt().render(record_of(table.debate).brief.text)
    assert [tag for tag in ("<a", "<img", "<!--", "<h1", "<code") if tag in html] == []
    assert "<https" not in table.shown("brief")


def test_what_the_brief_leaves_for_the_record_is_not_in_its_text():
    record = record_of(briefed(otherwise=("rents double",), assumptions=("that it is for sale",)).debate)
    assert record.brief.text == "**Rent it.**"
    assert (record.brief.choose_otherwise_if, record.brief.assumptions) == (["rents double"], ["that it is for sale"])


def test_the_terminal_says_when_a_cost_is_only_the_most_that_it_can_be():
    debate, console = briefed().debate, Console(file=io.StringIO(), width=200)
    conclude(console, debate.model_copy(update={"cost_usd": 0.4, "cost_at_most": True}))
    assert "Recommended, at most $0.40." in console.file.getvalue()
