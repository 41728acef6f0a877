from pathlib import Path

import pytest

from roundtable.config.asking import BadRequest, parse, setup_for
from roundtable.config.catalog import BUILT_IN
from roundtable.config.errors import ConfigError
from roundtable.config.settings import load

PRESET = """
name: Trade review
description: Before any large order
topic: Review this trade.
participants:
  - role: CFO
    llm: claude-opus-5-6
    homework_llm: claude-fable-5-2
    position: for
  - role: Risk Analyst
  - {role: bull_case, persona_file: bull.md}
  - {role: bear, persona_file: prompts/bear.md}
  - {role: Moderator, persona: You keep order.}
  - {role: bear, persona: You are another bear.}
moderator:
  persona: You are the desk head.
homework_round: true
max_rounds: 1
early_exit: "CONSENSUS_REACHED"
on_split: cautious
output_mode: synthesis
context_fields: [ticker]
verdict_format: |
  VERDICT: buy or pass
"""


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, "utf-8")


def rules(settings, options):
    return setup_for(settings, parse(f"{options} Why?")).format


def test_the_built_in_set_is_complete_and_short_enough_to_pay_for():
    catalog = load({}).catalog()
    assert set(catalog.formats) == {"panel", "board", "advisory", "brainstorm", "redteam", "case"}
    assert (len(catalog.personas), len(catalog.companies)) == (18, 7)
    for persona in catalog.everyone():
        assert 50 <= len(persona.prompt.split()) <= 75, persona.id
        assert 10 <= len(persona.keywords) <= 15, persona.id
    assert all("fictional" in company.profile for company in catalog.companies.values())


def test_the_checkouts_own_folder_is_not_read_as_a_teams(monkeypatch):
    elsewhere = load({}).catalog()
    monkeypatch.chdir(BUILT_IN.parent)
    assert load({}).catalog().formats == elsewhere.formats


def test_a_teams_files_add_to_and_override_the_built_in_ones():
    write("personas/__init__.py", "raise SystemExit")
    write("personas/README.md", "About this folder")
    write("personas/Head of Sales.md", "# Sales\nYou sell.")
    write("personas/finance.md", "---\nname: Treasurer\nicon: bank\ntools: []\n---\nYou count.")
    write("personas/moderator.md", "You chair.")
    settings = load({})
    assert len(settings.catalog().personas) == 19
    assert settings.catalog().personas["head-of-sales"].description == "You sell."
    board = rules(settings, "format:board")
    assert [(p.name, p.icon, p.tools) for p in board.panel if p.id == "finance"] == [("Treasurer", ":bank:", ())]
    assert board.moderator.prompt == "You chair."


def test_an_existing_preset_loads_unchanged():
    write("discussions/trade.yaml", PRESET)
    write("discussions/bull.md", "You are a bull.")
    write("prompts/bear.md", "You are a bear.")
    settings = load({})
    trade = rules(settings, "format:trade")
    assert [p.id for p in trade.panel] == ["finance", "risk", "bull_case", "bear", "moderator-2", "bear-2"]
    cfo, _, bull, bear, *_ = trade.panel
    assert (cfo.model, cfo.homework_model, cfo.position) == ("claude-opus-5-6", "claude-fable-5-2", "for")
    assert (bull.name, bull.prompt, bear.prompt) == ("Bull case", "You are a bull.", "You are a bear.")
    assert (trade.moderator.id, trade.moderator.prompt) == ("moderator", "You are the desk head.")
    assert (trade.homework, trade.early_exit, trade.min_rounds, trade.max_rounds) == (True, True, 1, 1)
    assert (trade.on_split, trade.output_mode, trade.context_fields) == ("cautious", "synthesis", ("ticker",))
    assert (trade.topic, trade.verdict_format) == ("Review this trade.", "VERDICT: buy or pass")
    assert {"claude-opus-5-6", "claude-fable-5-2"} < settings.catalog().models()


def test_a_pool_takes_names_and_participants():
    write("discussions/a.yml", "auto_participants:\n  select: 2\n  pool: [SRE, legal, {role: DBA, persona: You tune.}]")
    auto = rules(load({}), "format:a")
    assert ([p.id for p in auto.pool], auto.picks, auto.early_exit) == (["sre", "legal", "dba"], 2, False)


def test_mcp_tools_are_granted_by_the_persona_or_by_the_server():
    write("config.yaml", "mcp:\n  books: {command: books --ro, tools: [get, list], personas: [finance]}")
    write("personas/audit.md", "---\ntools: [read, books]\n---\nYou audit.")
    write("personas/clerk.md", "---\ntools: books.get\n---\nYou file.")
    assert [p.tools for p in rules(load({}), "panel:audit,clerk,finance,legal").panel] == [
        ("read", "books.get", "books.list"),
        ("books.get",),
        ("search", "read", "calculate", "table", "books.get", "books.list"),
        ("search", "read", "calculate", "table"),
    ]


@pytest.mark.parametrize(
    ("name", "text", "line", "fix"),
    [
        ("personas/x.md", "---\nname: X\nkeyword: [a]\n---\nYou.", 3, "Did you mean keywords?"),
        ("personas/x.md", "---\ntools: [serch]\n---\nYou.", 2, "Did you mean search?"),
        ("personas/x.md", "---\nicon: :bank:\n---\nYou.", 2, "put quotes around"),
        ("personas/x.md", "---\nname: X\nYou.", 1, "Close it"),
        ("personas/x.md", "", 1, "no text"),
        ("discussions/x.yaml", "participants:\n  - legal\n  - role: finanse", 3, "Did you mean finance?"),
        ("discussions/x.yaml", "participants:\n  - role: a\n    persona_file: a.md", 3, "There is no a.md"),
        ("discussions/x.yaml", "\nparticipants: [" + "legal, " * 9 + "]", 2, "at most 8"),
        ("discussions/x.yaml", "max_rounds: 2", 1, "no panel"),
    ],
)
def test_a_broken_file_stops_the_start(name, text, line, fix):
    write(name, text)
    with pytest.raises(ConfigError, match=f"^{name}, line {line}: ") as error:
        load({})
    assert fix in str(error.value)


def test_files_are_followed_while_running_and_a_broken_one_refuses_only_its_own_debates():
    settings = load({})
    assert settings.catalog() is settings.catalog()
    write("personas/legal.md", "---\nnmae: Law\n---\nYou object.")
    with pytest.raises(BadRequest, match=r"personas/legal\.md, line 2"):
        rules(settings, "format:board")
    assert len(rules(settings, "format:case").panel) == 3
    assert len(rules(settings, "format:board panel:finance,people").panel) == 2
    write("personas/legal.md", "You object.")
    assert rules(settings, "format:board").panel[-1].prompt == "You object."


def test_a_persona_file_outside_the_personas_folder_is_followed_too():
    write("discussions/x.yaml", "participants: [prompts/bear.md, legal]")
    write("prompts/bear.md", "You sell.")
    settings = load({})
    write("prompts/bear.md", "You sell it all.")
    assert rules(settings, "format:x").panel[0].prompt == "You sell it all."
