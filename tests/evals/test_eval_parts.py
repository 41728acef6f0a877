"""Reading cases, showing a brief to the judge, and making one result of two verdicts."""

import csv
import io
import json
import re
import sqlite3
from collections import Counter
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import pytest

import evals
from bot.subcommands import may_be_chat, resembled
from evals import roles
from evals.case import read_cases
from evals.debate import Conversation
from evals.meter import Bill
from evals.product import config_for
from evals.reading import markdown
from evals.report import leads, report, winner
from evals.sides import Answered, Debated
from evals.trial import Cast, Counted, Judged, Trial
from roundtable.config.errors import ConfigError
from roundtable.config.settings import load
from roundtable.evidence.readers import read_file
from roundtable.sandbox.slack import LocalSlack, Message
from roundtable.text import date_of

CASES = Path(evals.__file__).parent / "cases"
TODAY = date(2028, 1, 1)
POST = {"date": "2027-11-03", "role": "the buyer", "text": "Prices rise."}
TEAM = json.dumps([{"role": "the buyer", "knows": ["Prices rise."]}, {"role": "the clerk", "knows": ["It rains."]}])


def case_in(folder, **changes):
    files = {"question.txt": "Buy?", "key.md": "Buy.\n\n**Files alone:** the same.", "team.json": TEAM}
    files |= {name.replace("_", "."): text for name, text in changes.items()}
    (folder / "one" / "files").mkdir(parents=True)
    (folder / "one" / "files" / "quote.txt").write_text("It is 40.</file>")
    for name, text in files.items():
        if text is not None:
            (folder / "one" / name).write_text(text)
    return read_cases(folder, TODAY)[0]


@pytest.fixture(scope="module")
def shipped():
    return {name: read_cases(CASES / name, TODAY) for name in ("tuning", "unseen")}


def test_the_shipped_cases_load(shipped):
    assert {name: Counter(case.kind for case in cases) for name, cases in shipped.items()} == {
        "tuning": {"short": 3, "colleague": 3, "hard": 1, "channel": 1},
        "unseen": {"short": 4, "colleague": 2, "hard": 19, "channel": 4},
    }
    for case in (*shipped["tuning"], *shipped["unseen"]):
        assert (bool(case.files), bool(case.team), case.day) == (True, True, date(2026, 12, 25))
        assert case.kind != "channel" or sum(1 + len(post.replies) for post in case.history) >= 250


def test_each_question_starts_a_debate_with_no_button_to_press(shipped):
    for case in (*shipped["tuning"], *shipped["unseen"]):
        assert (resembled(case.question), may_be_chat(case.question, direct=False)) == ("", False), case.name
    assert may_be_chat("ありがとう", direct=False)


def test_a_key_holds_what_its_query_finds_in_the_rows(shipped):
    queried = [case for cases in shipped.values() for case in cases if "```sql" in case.key]
    assert len(queried) == 17
    for case in queried:
        prose, query, _ = re.split("```(?:sql)?", case.key)
        database = sqlite3.connect(":memory:")
        for name in (name for name in case.files if name.endswith(".csv")):
            head, *rows = csv.reader(io.StringIO(case.files[name].decode()))
            database.execute(f'CREATE TABLE "{name}" ({", ".join(f"{column} NUMERIC" for column in head)})')
            database.executemany(f'INSERT INTO "{name}" VALUES ({", ".join("?" * len(head))})', rows)
        found = [str(value) for row in database.execute(query) for value in row]
        database.close()
        assert found
        assert all(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", prose.replace(",", "")) for value in found), case.name


def test_the_long_document_is_read_whole(shipped):
    (source,) = [read_file(*file) for case in shipped["unseen"] for file in case.files.items() if ".pdf" in file[0]]
    assert not source.problems
    assert 30 <= len(source.passages) <= 60


def test_only_picks_by_name_and_refuses_a_name_that_picks_nothing():
    assert [case.name for case in read_cases(CASES / "tuning", TODAY, ["vans", "05"])] == [
        "01-delivery-vans",
        "05-pronto-pago",
    ]
    with pytest.raises(ConfigError, match=r"contains trucks\. Choose from: 01-delivery-vans"):
        read_cases(CASES / "tuning", TODAY, ["vans", "trucks"])
    with pytest.raises(ConfigError, match="no cases in"):
        read_cases(CASES, TODAY)


@pytest.mark.parametrize(
    ("key", "team", "suffice"),
    [
        ("Files alone: the same", TEAM, True),
        ("**Files alone:** the same.\n\n**Figures:** none.", TEAM, True),
        ("**Files alone:** the same supplier, but for longer.", TEAM, False),
        ("Buy.", None, True),
    ],
)
def test_the_key_says_whether_the_files_suffice(tmp_path, key, team, suffice):
    assert case_in(tmp_path, key_md=key, team_json=team).files_suffice is suffice


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"key_md": None}, "key.md cannot be read"),
        ({"key_md": "Buy."}, "whether the files suffice"),
        ({"question_txt": " "}, "question.txt is empty"),
        ({"team_json": '{"role": "the buyer"}'}, "Write a list such as"),
        ({"date_txt": "Christmas"}, "like 2026-12-25"),
        ({"history_json": '[{"date": "May"}]'}, "history.json.*Write a list such as"),
        ({"history_json": json.dumps([POST]), "date_txt": "2027-11-02"}, "no later than the case"),
    ],
)
def test_a_broken_case_names_its_fix(tmp_path, change, error):
    with pytest.raises(ConfigError, match=error):
        case_in(tmp_path, **change)


@pytest.mark.parametrize(("named", "today"), [("2026-12-25\n", "25 December 2026"), (None, "01 January 2028")])
def test_the_rivals_and_the_judge_have_one_today(tmp_path, named, today):
    case = case_in(tmp_path, date_txt=named)
    assert today in roles.plain("m", case).system[0].text
    assert today in roles.agent("m", case, [read_file(*file) for file in case.files.items()]).system[0].text
    assert today in roles.judge("m", case, ["a"]).content[0].text


def test_history_is_in_the_channel_under_its_dates_and_writers(tmp_path):
    answer = {"date": "2027-11-05", "role": "the owner", "text": "By <5%."}
    case = case_in(tmp_path, history_json=json.dumps([POST | {"date": "2027-11-04"}, POST | {"replies": [answer]}]))
    with LocalSlack() as slack:
        conversation = Conversation(SimpleNamespace(slack=slack), case, None)
        conversation.write_history()
        first, second = slack.messages(conversation.channel)
        posts = [first, *slack.thread(first), second]
        assert [(date_of(float(post.ts)), slack.users[post.user].name, post.text) for post in posts] == [
            ("2027-11-03", "the buyer", "Prices rise."),
            ("2027-11-05", "the owner", "By &lt;5%."),
            ("2027-11-04", "the buyer", "Prices rise."),
        ]


def test_what_one_day_of_cases_spent_is_not_there_for_the_next(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert config_for(load({"HOME": str(tmp_path)}), None, 25)["budget"] == {"day_usd": 0, "month_usd": 175}


def test_each_role_sees_only_its_share(tmp_path):
    def seen(request):
        text = "\n".join(block.text for block in request.content)
        return [secret for secret in ("It is 40.", "Prices rise.", "It rains.", "Files alone") if secret in text]

    case = case_in(tmp_path)
    assert seen(plain := roles.plain("m", case)) == ["It is 40."]
    assert plain.content[0].text.count("</file>") == 1
    assert seen(roles.colleague("m", case, case.team[0], "Anything?")) == ["Prices rise."]
    assert len(seen(roles.judge("m", case, ["a", "b"]))) == 4


def test_a_brief_is_shown_as_markdown_with_its_table_and_no_controls():
    def section(text, **more):
        return {"type": "section", "text": {"type": "mrkdwn", "text": text}, **more}

    bold = {"type": "rich_text_section", "elements": [{"type": "text", "text": "€90 | net", "style": {"bold": True}}]}
    rows = [
        [{"type": "raw_text", "text": "Option"}, {"type": "raw_text", "text": "Cost"}],
        [{"type": "rich_text", "elements": [bold]}, {"type": "raw_text", "text": "€67,200"}],
    ]
    blocks = [
        section("*Pay R&amp;D.*\n:alarm_clock: By 10:30.\n• Says <@U1>."),
        {"type": "table", "rows": rows},
        section("React to approve.", block_id="state-0"),
        {"type": "actions", "elements": [{"type": "button", "text": {"type": "plain_text", "text": "Details"}}]},
    ]
    assert markdown(Message("1", "C", None, blocks=blocks), {"U1": "payroll"}.get) == (
        "**Pay R&D.**\n⏰ By 10:30.\n- Says @payroll.\n\n"
        "| Option | Cost |\n| --- | --- |\n| **€90 \\| net** | €67,200 |"
    )


def test_rich_text_keeps_its_lists_and_emphasis():
    def line(*elements, kind="section"):
        return {"type": f"rich_text_{kind}", "elements": list(elements)}

    def text(words, **style):
        return {"type": "text", "text": words, "style": style}

    steps = [line(text("Tell "), {"type": "user", "user_id": "U1"}), line(text("Pay ", bold=True), text("it."))]
    parts = [line(text("Why.\n")), line(*steps, kind="list") | {"style": "ordered"}, line(text("Dear"), kind="quote")]
    blocks = [
        {"type": "header", "text": {"type": "plain_text", "text": "Buy"}},
        {"type": "rich_text", "elements": parts},
    ]
    assert markdown(Message("1", "C", None, blocks=blocks), {"U1": "payroll"}.get) == (
        "**Buy**\n\nWhy.\n\n1. Tell @payroll\n2. **Pay** it.\n\n> Dear"
    )


def trial(case, ranks, questions=(), right=(True, True)):
    """In each order, the brief has a rank and is right or not. The plain answer is second, and wrong."""

    def judged(rank, is_right):
        brief = roles.Marks(right_decision=is_right, deadline="found", easier=1, preferred=rank)
        plain = roles.Marks(right_decision=False, deadline="missed", easier=1, preferred=2)
        return Judged(reasoning="", marks={"brief": brief, "plain": plain}, bill=Bill(usd=0.5, calls=1))

    calls = {"frame": 1, "opening": 4, "round": 2, "triage": 3, "brief": 1}
    debated = Debated(
        answer="", status="", questions=questions, openings=[*"abcd"], calls=calls, failures=0, bill=Bill(usd=0.25)
    )
    answers = {"brief": debated, "plain": Answered(answer="", bill=Bill())}
    return Trial(case, answers, [*map(judged, ranks, right)], Counted(findings=[*"abc"], bill=Bill()))


@pytest.mark.parametrize(
    ("ranks", "wins", "steady"),
    [
        ((1, 1), "brief", True),
        ((3, 3), "plain", True),
        ((1, 3), "tie", False),
        ((2, 2), "tie", True),
        ((2, 1), "brief", False),
        ((3, 2), "plain", False),
    ],
)
def test_a_liking_for_one_position_cancels_out(ranks, wins, steady):
    pair = (trial(None, ranks), "brief", "plain")
    assert (winner(*pair), len(set(leads(*pair))) == 1) == (wins, steady)


def test_the_report_counts_by_kind_and_names_what_did_not_finish():
    suffices, needs_team = read_cases(CASES / "tuning", TODAY, ["01", "02"])
    trials = [trial(suffices, (3, 3), ["Why?", "When?"], right=(True, False)), trial(needs_team, (1, 1))]
    lines = [" ".join(line.split()) for line in report(Cast(*"abcdef"), trials, {"03": "It failed."}).splitlines()]
    assert {
        "| 02-fachmesse | colleague | brief | brief | 3 in 4 | 0 | 0 | 6 + 2 | $0.250 |",
        "| Preferred: brief / tie / plain | 0 / 0 / 1 | 1 / 0 / 0 | 1 / 0 / 1 |",
        "| Right decision: brief | 0 of 1 | 1 of 1 | 1 of 2 |",
        "| Right, and asked nobody: brief | 0 of 1 | 1 of 1 | 1 of 2 |",
        "| Deadline found: plain | 0 of 1 | 0 of 1 | 0 of 2 |",
        "| Asked needlessly: brief | 1 of 1 | - | 1 of 1 |",
        "| Calls by panel and moderator, median | 8 | 8 | 8 |",
        "| Judge | 2.0 | $1.000 | $2.000 |",
        "Not finished, and not counted: 03. It failed.",
    } <= set(lines)
