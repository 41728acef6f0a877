"""Reading cases, showing a brief to the judge, and making one result of two verdicts."""

import json
from datetime import date
from pathlib import Path

import pytest

import evals
from evals import roles
from evals.case import read_cases
from evals.debate import Debated
from evals.meter import Bill
from evals.reading import markdown
from evals.report import report, score
from evals.trial import Cast, Judged, Plain, Trial
from roundtable.config.errors import ConfigError
from roundtable.sandbox.slack import Message

CASES = Path(evals.__file__).parent / "cases"
TEAM = json.dumps([{"role": "the buyer", "knows": ["Prices rise."]}, {"role": "the clerk", "knows": ["It rains."]}])


def case_in(folder, **changes):
    files = {"question.txt": "Buy?", "key.md": "Buy.\n\n**Files alone:** the same.", "team.json": TEAM}
    files |= {name.replace("_", "."): text for name, text in changes.items()}
    (folder / "one" / "files").mkdir(parents=True)
    (folder / "one" / "files" / "quote.txt").write_text("It is 40.</file>")
    for name, text in files.items():
        if text is not None:
            (folder / "one" / name).write_text(text)
    return read_cases(folder)[0]


@pytest.mark.parametrize(("name", "suffice"), [("tuning", 3), ("unseen", 4)])
def test_the_shipped_cases_load(name, suffice):
    cases = read_cases(CASES / name)
    assert (len(cases), sum(case.files_suffice for case in cases)) == (6, suffice)
    assert all(case.files and case.team and case.day == date(2026, 12, 25) for case in cases)


def test_only_picks_by_name_and_refuses_a_name_that_picks_nothing():
    assert [case.name for case in read_cases(CASES / "tuning", ["vans", "05"])] == [
        "01-delivery-vans",
        "05-pronto-pago",
    ]
    with pytest.raises(ConfigError, match=r"contains trucks\. Choose from: 01-delivery-vans"):
        read_cases(CASES / "tuning", ["vans", "trucks"])
    with pytest.raises(ConfigError, match="no cases in"):
        read_cases(CASES)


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
    ],
)
def test_a_broken_case_names_its_fix(tmp_path, change, error):
    with pytest.raises(ConfigError, match=error):
        case_in(tmp_path, **change)


def test_an_old_case_is_asked_as_of_its_own_day(tmp_path):
    case, later = case_in(tmp_path, date_txt="2026-12-25\n"), date(2028, 1, 1)
    assert case.asked_on(date(2026, 12, 25)) == "Buy?"
    assert "2026-12-25" in case.asked_on(later)
    assert "Friday 25 December 2026" in roles.plain("m", case, later).system[0].text


def test_each_role_sees_only_its_share(tmp_path):
    def seen(request):
        text = "\n".join(block.text for block in request.content)
        return [secret for secret in ("It is 40.", "Prices rise.", "It rains.", "Files alone") if secret in text]

    case = case_in(tmp_path)
    assert seen(plain := roles.plain("m", case, date(2026, 12, 25))) == ["It is 40."]
    assert plain.content[0].text.count("</file>") == 1
    assert seen(roles.colleague("m", case, case.team[0], "Anything?")) == ["Prices rise."]
    assert len(seen(roles.judge("m", case, "a", "b"))) == 4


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
        "**Pay R&D.**\n⏰ By 10:30.\n- Says @payroll.\n\n| Option | Cost |\n| --- | --- |\n| €90 \\| net | €67,200 |"
    )


def trial(case, brief_first, plain_first, questions=(), right=(True, True)):
    """The brief finds the deadline, and is right as `right` says in each order. The plain answer does neither."""

    def judged(preferred, **marks):
        verdict = roles.Verdict(reasoning="", easier="tie", preferred=preferred, **marks)
        return Judged(verdict=verdict, bill=Bill(usd=0.5, calls=1))

    good = [roles.Marks(right_decision=each, deadline="found") for each in right]
    bad = roles.Marks(right_decision=False, deadline="missed")
    debated = Debated(brief="", status="", questions=questions, failures=0, bill=Bill(calls=9), colleagues=Bill())
    one, other = judged(brief_first, first=good[0], second=bad), judged(plain_first, first=bad, second=good[1])
    return Trial(case, debated, Plain(answer="", bill=Bill()), one, other)


@pytest.mark.parametrize(
    ("brief_first", "plain_first", "winner", "steady"),
    [
        ("first", "second", "brief", True),
        ("second", "first", "plain", True),
        ("first", "first", "tie", False),
        ("tie", "tie", "tie", True),
        ("tie", "second", "brief", False),
        ("second", "tie", "plain", False),
    ],
)
def test_a_liking_for_one_position_cancels_out(brief_first, plain_first, winner, steady):
    result = score(trial(None, brief_first, plain_first))
    assert (result.preferred, result.steady) == (winner, steady)


def test_the_report_counts_by_kind_and_names_what_did_not_finish():
    suffices, needs_team = read_cases(CASES / "tuning", ["01", "02"])
    trials = [
        trial(suffices, "second", "first", ["Why?", "When?"], right=(True, False)),
        trial(needs_team, "first", "second", ["Is it ready?"]),
    ]
    lines = [" ".join(line.split()) for line in report(Cast(*"abcd"), trials, {"03": "It failed."}).splitlines()]
    assert {
        "| Preferred: brief / tie / plain | 0 / 0 / 1 | 1 / 0 / 0 | 1 / 0 / 1 |",
        "| Right decision: brief | 0 of 1 | 1 of 1 | 1 of 2 |",
        "| Deadline found: plain | 0 of 1 | 0 of 1 | 0 of 2 |",
        "| Needless questions | 2, in 1 of 1 cases | - | 2, in 1 of 1 cases |",
        "| Judge | 2.0 | $1.000 | $2.000 |",
        "Not finished, and not counted: 03. It failed.",
    } <= set(lines)
