"""The one-page Word document."""

import io
import shutil
import subprocess

import docx
import pypdf
import pytest

from roundtable.debate.brief import NextStep, Summary
from roundtable.record import word
from tests.table import FRAMING, Table

BODY = "It costs **€67,200** a year.\n\n| Plan | Cost |\n|---|---|\n| A | €67,200 |\n\n1. First\n2. Second"
STEPS = (NextStep(text="Tell payroll", role="HR", due="2027-01-15"),)
PROSE = {
    "English": "Whom would WE MOVE to the new warehouse, and what would management owe them meanwhile? ",
    "Japanese": "新しい倉庫に誰を異動させ、その間に会社は何を負担するのかを確認する必要があります。",
}


def briefed(votes="AAAB", language="English", *replies, **summary):
    table = Table(votes)
    table.framing = FRAMING | {"language": language, "title": "The stipend"}
    table.summary = lambda debate: Summary(**{"headline": "Raise it to €90.", "body": BODY, "steps": STEPS} | summary)
    for user, text in replies:
        table.say(text, user=user)
    return table.run()


def read(table):
    document = docx.Document(io.BytesIO(word.one_decision(table.debate, str.title)))
    cells = [" | ".join(cell.text for cell in row.cells) for grid in document.tables for row in grid.rows]
    return [*(paragraph.text for paragraph in document.paragraphs if paragraph.text), *cells]


def test_it_has_the_decision_who_made_it_why_who_was_consulted_the_dissent_and_the_steps():
    table = briefed("AAAB", "English", ("UBUYER", "Prices rise in May"), ("UHR", "object: it is too soon"))
    lines = read(table.react("+1").run())
    assert lines[:12] == [
        "The stipend",
        "Raise it to €90.",
        "Decided by Uasker on 1 January 1970.",
        "Why",
        "It costs €67,200 a year.",
        "1. First",
        "2. Second",
        "Consulted",
        "• Ubuyer: Prices rise in May",
        "Against",
        "• Uhr: it is too soon",
        lines[11],
    ]
    assert lines[11].startswith("• Founder (AI), for “Plan B”")
    assert lines[12] == "Next steps"
    assert lines[13].startswith("• Tell payroll (")
    assert lines[-2:] == ["Plan | Cost", "A | €67,200"]


def test_advice_that_was_not_taken_is_not_given_as_the_reason_and_brings_no_steps():
    lines = read(briefed().decide("Leave it at €50").run())
    assert lines[1:5] == [
        "Leave it at €50",
        "Decided by Uasker on 1 January 1970.",
        "The panel's advice, which was not taken",
        "Raise it to €90.",
    ]
    assert "Tell payroll" not in str(lines)


def test_it_says_when_nothing_is_decided_and_keeps_to_the_version_that_stands():
    table = briefed()
    assert read(table)[1] == "Nobody has decided yet."
    table.react("+1").run().summary = lambda debate: Summary(headline="Drop it.", body="Prices fell.")
    lines = read(table.say("reopen prices fell").run().react("x").run())
    assert (lines[1], "Prices fell." in lines) == ("Raise it to €90.", False)


def test_it_leaves_out_what_is_struck_out_and_whoever_spoke_only_afterwards():
    table = briefed(body="It is ~~€500~~ €400.").react("+1").say("Prices have risen", user="ULATE").run()
    assert [line.split() for line in read(table) if "€400" in line or "Ulate" in line] == [["It", "is", "€400."]]


def test_mending_a_typo_keeps_an_objection_on_the_decision_that_it_was_made_to():
    table = briefed()
    table.say("object: too deer", user="UHR", ts=(ts := table.stamp())).react("+1").say("reopen new prices").run()
    assert "• Uhr: too dear" in read(table.say("object: too dear", user="UHR", ts=ts, edited=table.now).run())


def test_peoples_text_stays_text():
    words = '**bold** <w:p/> {{ x }} [a](https://example.com) &amp; "\ufffe\x1b'
    lines = read(briefed("AAAA", "English", ("UBUYER", words)))
    assert f"• Ubuyer: {words[:-2]}" in lines


@pytest.mark.parametrize("reply", ["export word", "Export PDF", "export as pdf please"])
def test_a_reply_or_the_button_asks_for_it_once(reply):
    table = briefed().say(reply).press("export").say("export").run()
    assert ([post.text for post in table.posted("export")], table.debate.news) == (["word", "word", "export"], [])


def test_before_a_brief_there_is_none():
    table = Table().say("export word").run()
    assert (table.posted("export"), "no brief to export" in table.whispers()[0]) == ([], True)


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_each_is_one_page_in_libreoffice_however_much_was_said(tmp_path):
    debates = {}
    for language, prose in PROSE.items():
        for length in (1, 5, 12):
            replies = [(f"U{n}", "object: " * (n % 2) + prose * 4) for n in range(length)]
            grid = "| A | B | C |\n|---|---|---|\n" + f"| {prose} | 1 | 2 |\n" * length
            steps = (NextStep(text=prose * 2),) * 4
            table = briefed("AAAB", language, *replies, body=f"{prose * 3}\n\n" * length + grid, steps=steps)
            debates[f"{language}{length}"] = debate = table.react("+1").run().debate
            (tmp_path / f"{language}{length}.docx").write_bytes(word.one_decision(debate, str))
    (tmp_path / "all.docx").write_bytes(word.many_decisions(list(debates.values()), str, "All"))
    command = ["soffice", f"-env:UserInstallation={tmp_path.as_uri()}/own", "--headless", "--convert-to", "pdf"]
    subprocess.run([*command, *tmp_path.glob("*.docx")], cwd=tmp_path, check=True, capture_output=True)
    pages = {path.stem: pypdf.PdfReader(path).pages for path in tmp_path.glob("*.pdf")}
    assert {name: len(each) for name, each in pages.items()} == dict.fromkeys(debates, 1) | {"all": 7}
    assert ["The rest is" in pages[name][0].extract_text() for name in ("English1", "English12")] == [False, True]
