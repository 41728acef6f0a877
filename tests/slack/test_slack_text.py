import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roundtable.slack.blocks import Content, note, section
from roundtable.slack.text import literal, mrkdwn, readable

PIECES = [
    "<!channel>",
    "<@U1>",
    "&lt;",
    "&#60;!here&#62;",
    "`",
    "```\n",
    "\n",
    "|",
    "|---|\n",
    "*",
    "[a](",
    ")",
    "> ",
    "é ",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_markdown_yields_a_live_bracket(text):
    assert not re.search("[<>]", mrkdwn(text) + literal(text))


@pytest.mark.parametrize(
    ("markdown", "slack"),
    [
        ("# Plan\n- one\n- *two*", "*Plan*\n\n• one\n• _two_"),
        ("3. c\n4. d", "3. c\n4. d"),
        ("2 * 3 * 4 and snake_case", "2 ∗ 3 ∗ 4 and snake_case"),
        ("see https://x.example/~a/_b", "see https://x.example/~a/_b"),
        ("[design.pdf p.4]: it holds", "[design.pdf p.4]: it holds"),
        ("`a < b`", "`a &lt; b`"),
    ],
)
def test_markdown_is_rendered_as_mrkdwn(markdown, slack):
    assert mrkdwn(markdown) == slack


def test_incoming_markup_is_read_as_a_person_sees_it():
    text = "R&amp;D: ask <@U1>, <@U2|sam> or <!subteam^S1|@ops> in <#C1|plans>, &lt;@U3&gt; <https://a.example|this>"
    assert readable(text, lambda _: "kim") == "R&D: ask @kim, @sam or @ops in #plans, <@U3> this (https://a.example)"


@pytest.mark.parametrize("text", ["&amp;" * 5_000, "x" * 9_000, "```\n" + "line\n" * 2_000 + "```", "a\n" * 100_000])
def test_text_of_any_length_fits_slacks_limits_with_entities_and_code_blocks_whole(text):
    blocks = Content("", section(text)).arguments()["blocks"]
    texts = [block["text"]["text"] for block in blocks if block["type"] == "section"]
    assert len(blocks) <= 50
    assert all(len(t) <= 3_000 and t.count("```") % 2 == 0 and t.count("&") == t.count("&amp;") for t in texts)


def test_a_notes_notification_shows_no_markup():
    sent = note("<https://a.example/p1|Your debate> in <#C1> is held up.").arguments()
    assert sent["text"] == "Your debate (https://a.example/p1) in #channel is held up."
