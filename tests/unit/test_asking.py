from pathlib import Path

import pytest

from roundtable import ask
from roundtable.config.asking import BadRequest, Request, parse, setup_for
from roundtable.config.settings import load


@pytest.fixture
def configured(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def settings(config=""):
        Path("config.yaml").write_text(config)
        return load({})

    return settings


def test_every_option_is_read_from_before_the_question():
    text = "Format:Advisory panel:finance, legal rounds:2 budget:$0.50 company:startup urgent:yes Go? rounds:9"
    assert parse(text) == Request(
        question="Go? rounds:9", format="advisory", panel=("finance", "legal"), rounds=2, budget=0.5,
        company="startup", urgent=True,
    )  # fmt: skip
    assert parse("budget:0,50, rounds:1\nGo?") == Request(question="Go?", budget=0.5, rounds=1)


@pytest.mark.parametrize(
    "text", ["decider:<@U1>,<@U2|a b>", "decider: <@U1> <@U2>", "decider:<@U1><@U2>", "decider:<@U1> decider:<@U2>"]
)
def test_several_deciders(text):
    assert parse(f"{text} Promote <@U3>?") == Request(question="Promote <@U3>?", deciders=("U1", "U2"))


@pytest.mark.parametrize(
    "text",
    [
        "Decision: x?", "help desk: outsource it?", "https://a.example/format:x is it good?", "Q3:Q4 split?",
        "Budget: 0.5 or 1 million?", "budget: 5000 for the offsite?", "Urgent: no one is on call", "re:pricing ok?",
    ],
)  # fmt: skip
def test_a_colon_in_a_question_is_not_an_option(configured, text):
    assert setup_for(configured(), parse(text)).question == text


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("fromat:board Go?", "Did you mean format"),
        ("round:2 Go?", "Did you mean rounds"),
        ("format=board Go?", "format:board"),
        ("format: board Go?", "no space after its colon"),
        ("budget: 0.20 Go?", "no space after its colon"),
        ("format:bord Go?", "Did you mean board?"),
        ("panel:finance,moderator Go?", "no persona called moderator"),
        ("panel:founder,people,finance,legal,sre,risk,policy,product,skeptic Go?", "at most 8"),
        ("rounds:2 rounds:3 Go?", "twice"),
        ("rounds:2.5 Go?", "rounds:2"),
        ("rounds:0 Go?", "from 1 to 50"),
        ("budget:1,000 Go?", "budget:0.50"),
        ("budget:2 Go?", "from 0 to $1.00"),
        ("decider:dana Go?", "Slack's list"),
        ("format:board", "no question"),
        pytest.param("x" * 4001, "limit is 4,000", id="long"),
    ],
)
def test_a_bad_request_names_the_fix(configured, text, fix):
    with pytest.raises(BadRequest) as error:
        setup_for(configured(), parse(text), asker="U1")
    assert fix in str(error.value)


def test_the_request_beats_the_channel_which_beats_the_format_which_beats_the_config(configured):
    settings = configured(
        "debate: {max_rounds: 5}\nchannels:\n  C1: {format: brainstorm, rounds: 4, budget: 0.4, decider: U9}"
    )
    asked = [("rounds:1 Go?", "C1"), ("Go?", "C1"), ("format:brainstorm Go?", "C2"), ("Go?", "C2")]
    setups = [setup_for(settings, parse(text), asker="U1", channel=channel) for text, channel in asked]
    assert [(s.format.min_rounds, s.format.max_rounds) for s in setups] == [(1, 1), (2, 4), (2, 2), (2, 5)]
    assert [(s.budget_usd, s.deciders) for s in setups[1:3]] == [(0.4, ("U9",)), (1, ("U1",))]
    assert setup_for(settings, parse("budget:0 Go?")).budget_usd == 0
    with pytest.raises(BadRequest, match=r"\$0\.40"):
        setup_for(settings, parse("budget:0.5 Go?"), channel="C1")


def test_a_named_panel_takes_the_formats_positions_in_order_and_replaces_its_pool(configured):
    settings = configured()
    advisory = setup_for(settings, parse("format:advisory panel:finance,legal,cfo,skeptic,sre Go?")).format
    sides = [(persona.id, persona.position[:7]) for persona in advisory.panel]
    assert sides == [("finance", "For the"), ("legal", "Against"), ("skeptic", "For a d"), ("sre", "")]
    panel = setup_for(settings, parse("panel:finance,legal Go?")).format
    assert (panel.pool, panel.picks) == ((), 0)


def test_a_quorum_needs_enough_deciders_except_in_the_terminal(configured):
    settings = configured("approval: {quorum: 2}")
    with pytest.raises(BadRequest, match="2 approvals"):
        setup_for(settings, parse("decider:<@U1>,<@U1> Go?"), asker="U1")
    assert setup_for(settings, parse("Go?")).deciders == ()


def test_only_the_config_may_give_a_company_as_a_path(configured, tmp_path):
    (tmp_path / "us.md").write_text("We make bells.")
    assert setup_for(configured(), parse("Go?")).attachments == ()
    settings = configured("company: us.md")
    assert [(a.name, a.ref) for a in setup_for(settings, parse("Go?")).attachments] == [
        ("company.md", "We make bells.")
    ]
    assert "Series A" in setup_for(settings, parse("company:startup Go?")).attachments[0].ref
    with pytest.raises(BadRequest, match="no company called"):
        setup_for(settings, Request(question="Go?", company=str(tmp_path / "us.md")))


@pytest.mark.parametrize("arguments", [{"context": "abc"}, {"context": {"a": 1}}, {"files": [3]}, {"panel": "legal"}])
def test_the_python_api_refuses_arguments_of_the_wrong_type_by_name(arguments):
    with pytest.raises(ValueError, match=next(iter(arguments))):
        ask("Should we?", **arguments)
