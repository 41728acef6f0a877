import time
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from roundtable import ask
from roundtable.config.asking import BadRequest, Request, parse, setup_for
from roundtable.config.settings import load
from roundtable.config.slips import readings, request_of
from roundtable.config.until import moment


@pytest.fixture
def configured(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def settings(config=""):
        Path("config.yaml").write_text(config)
        return load({})

    return settings


def read(settings, text):
    (only,) = readings(text, settings.catalog())
    return request_of(only)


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
        "re:pricing ok?", "width:100 or 120 columns?", "Should we raise the budget 10 percent?",
        "Are private offices worth it?",
        'Is "budget:0.30" enough?', "Ship it? The file says `rounds:2`", "The panel: finance leads, or us?",
        "Who do we go with: Acme or Zed?", "Wait until: Friday or Monday?", "Is https://a.example/?rounds=2 ok?",
    ],
)  # fmt: skip
def test_a_colon_in_a_question_is_not_an_option(configured, text):
    settings = configured()
    assert setup_for(settings, read(settings, text)).question == text


@pytest.mark.parametrize(
    ("text", "fix"),
    [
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
        ("Should we? budget:5", "from 0 to $1.00"),
        ("Should we? rounds:two", "rounds:2"),
        ("rounds:2 Should we? rounds:3", "twice"),
        ("private:yes with:<@U2> Go?", "an invitation would show them the question"),
        ("private:yes decider:<@U2> Go?", "only you can decide"),
        ("with:dana Go?", "Slack's list"),
        ("until:4h Go?", "Invite some"),
        ("with:<@U2> until:soon Go?", "4h, 2d, tomorrow"),
        ("with:<@U2> until:15d Go?", "14 days at most"),
        ("with:<@U2> until:2020-01-01 Go?", "has passed"),
        ("with:<@U2> until:friday 3pm Go?", "no time of day"),
        pytest.param("with:" + ",".join(f"<@U{n}>" for n in range(13)) + " Go?", "At most 12", id="crowd"),
        pytest.param("x" * 4001, "limit is 4,000", id="long"),
    ],
)
def test_a_bad_request_names_the_fix(configured, text, fix):
    settings = configured()
    with pytest.raises(BadRequest) as error:
        setup_for(settings, read(settings, text), asker="U1")
    assert fix in str(error.value)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Should we? budget:0.30", "budget:0.30 Should we?"),
        ("rounds:1 Should we?\nformat:board, budget:$0.30.", "rounds:1 format:board budget:0.30 Should we?"),
        ("Should we? budget:0.30 Thanks", "budget:0.30 Should we? Thanks"),
        ("PRIVATE:Yes Should we?", "private:yes Should we?"),
        ("Pick a vendor, private:yes", "private:yes Pick a vendor"),
        ("Should we? with: <@U2> and <@U3> until:2 days", "with:<@U2>,<@U3> until:2 days Should we?"),
        ("private:no Private: the right label?", "private:no Private: the right label?"),
    ],
)
def test_what_was_clearly_meant_is_done(configured, typed, meant):
    assert read(configured(), typed) == parse(meant)


@pytest.mark.parametrize(
    ("typed", "maybe"),
    [
        ("Should we fire Bob privat:yes", "private:yes Should we fire Bob"),
        ("Should we fire Bob pirvate : yes", "private:yes Should we fire Bob"),
        ("Should we fire Bob private:yes?", "private:yes Should we fire Bob?"),
        ("Should we (private:yes) fire Bob?", "private:yes Should we fire Bob?"),
        ("Private: yes Should we fire Bob?", "private:yes Should we fire Bob?"),
        ("--private Should we fire Bob?", "private:yes Should we fire Bob?"),
        ("Should we fire Bob, private please", "private:yes Should we fire Bob, private please"),
        ("Keep this confidential: should we fire Bob?", "private:yes Keep this confidential: should we fire Bob?"),
        ("Private offices or an open plan?", "private:yes Private offices or an open plan?"),
        ("Budget: 0.10 Should we?", "budget:0.10 Should we?"),
        ("Should we? budget = 0.20", "budget:0.20 Should we?"),
        ("budget: 5000 for the offsite?", "budget:5000 for the offsite?"),
        ("--format board Should we?", "format:board Should we?"),
        ("—format=board Should we?", "format:board Should we?"),
        ("fromat:board Should we?", "format:board Should we?"),
        ("round:2 Should we?", "rounds:2 Should we?"),
        ("wiht:<@U2> Should we?", "with:<@U2> Should we?"),
        ("Should the API default to format:json", "format:json Should the API default to"),
    ],
)
def test_what_may_be_an_option_is_read_both_ways(configured, typed, maybe):
    both = [request_of(reading) for reading in readings(typed, configured().catalog())]
    assert both == [parse(maybe), Request(question=typed)]


def test_a_name_after_a_panel_may_be_a_seat_or_the_first_word(configured):
    both = [request_of(reading) for reading in readings("panel:finance legal fees are up?", configured().catalog())]
    assert both == [parse("panel:finance,legal fees are up?"), parse("panel:finance legal fees are up?")]


@pytest.mark.parametrize(
    ("text", "asked", "ends"),
    [
        ("4h", "2027-03-12 09:00", "2027-03-12 13:00"),
        ("90 minutes", "2027-03-12 09:00", "2027-03-12 10:30"),
        ("14d", "2027-01-01 09:00", "2027-01-15 09:00"),
        ("tomorrow", "2027-03-12 23:30", "2027-03-13 17:00"),
        ("Friday", "2027-03-12 09:00", "2027-03-12 17:00"),
        ("fri", "2027-03-12 17:00", "2027-03-19 17:00"),
        ("monday", "2027-03-12 09:00", "2027-03-15 17:00"),  # the clocks change in between
        ("2027-03-16", "2027-03-12 09:00", "2027-03-16 17:00"),
    ],
)
def test_a_wait_ends_by_the_askers_clock(text, asked, ends):
    zone = ZoneInfo("America/Los_Angeles")
    now, end = (datetime.fromisoformat(each).replace(tzinfo=zone).timestamp() for each in (asked, ends))
    assert moment(text, now, zone) == end


def test_invited_people_are_named_once_and_the_wait_is_open_unless_given(configured):
    settings = configured()
    setup = setup_for(settings, parse("with:<@U2>,<@U3> with:<@U2> Go?"), asker="U1")
    assert (setup.invited, setup.until) == (("U2", "U3"), 0)
    timed = setup_for(settings, parse("with:<@U2> until:4h Go?"), asker="U1")
    assert timed.until == pytest.approx(time.time() + 4 * 3600, abs=60)
    short = setup_for(settings, parse("with:<@U2> until:1m Go?"), asker="U1")
    assert short.until == pytest.approx(time.time() + 60, abs=30)


def test_the_asker_alone_decides_a_private_debate(configured):
    settings = configured("approval: {quorum: 2}\nchannels:\n  C1: {budget: 0.4, decider: [U8, U9]}")
    setup = setup_for(settings, parse("private:yes Go?"), asker="U1", channel="C1")
    assert (setup.private, setup.deciders, setup.quorum, setup.budget_usd) == (True, ("U1",), 1, 0.4)


def test_the_request_beats_the_channel_which_beats_the_format_which_beats_the_config(configured):
    settings = configured(
        "debate: {max_rounds: 5}\nchannels:\n  C1: {format: brainstorm, rounds: 4, budget: 0.4, decider: U9}"
    )
    asked = [("rounds:1 Go?", "C1"), ("Go?", "C1"), ("format:brainstorm Go?", "C2"), ("Go?", "C2")]
    setups = [setup_for(settings, parse(text), asker="U1", channel=channel) for text, channel in asked]
    assert [(s.format.min_rounds, s.format.max_rounds) for s in setups] == [(1, 1), (2, 4), (2, 2), (1, 5)]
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
