"""Which wins, of a file and what was written in `/roundtable setup`."""

import pytest

from bot import setup_form
from roundtable.config.asking import Request, setup_for
from roundtable.config.settings import load
from roundtable.config.team import OwnPersona, Profile, Team, Written

BOTH = Team(
    channel=Written(profile=Profile(text="Ours.", by="U1")), workspace=Written(profile=Profile(text="All.", by="U1"))
)


@pytest.fixture
def settings_with(tmp_path, monkeypatch):
    def loaded(config):
        monkeypatch.chdir(tmp_path)
        (tmp_path / "config.yaml").write_text(config)
        (tmp_path / "us.md").write_text("Filed.")
        (tmp_path / "personas").mkdir()
        (tmp_path / "personas" / "baker.md").write_text("From the file.")
        return load({"HOME": str(tmp_path)})

    return loaded


@pytest.mark.parametrize(
    ("config", "team", "wins", "warned"),
    [
        ("memory: off", BOTH, "Ours.", False),
        ("company: us.md", BOTH, "Ours.", True),
        ("company: us.md", Team(workspace=BOTH.workspace), "Filed.", True),
        ("channels: {C0123ABCD: {company: us.md}}", BOTH, "Filed.", True),
    ],
)
def test_the_narrower_profile_wins_and_then_the_file(settings_with, config, team, wins, warned):
    settings = settings_with(config)
    setup = setup_for(settings, Request(question="Why?"), channel="C0123ABCD", team=team)
    assert [each.ref for each in setup.attachments] == [wins]
    form = setup_form.blocks(team, settings.config, settings.catalog(), "C0123ABCD", admin=True)
    assert ("and that wins" in str(form)) == warned


def test_a_file_takes_a_personas_name_and_the_form_says_so(settings_with):
    settings = settings_with("memory: off")
    team = Team(channel=Written(personas=tuple(OwnPersona(name=name, prompt="Typed.") for name in ("Baker", "Miller"))))
    personas = settings.catalog().with_personas(team.personas).personas
    assert [personas[name].persona.prompt for name in ("baker", "miller")] == ["From the file.", "Typed."]
    assert "miller" not in settings.catalog().personas
    form = str(setup_form.blocks(team, settings.config, settings.catalog(), "C0123ABCD", admin=False))
    assert "a file now defines Baker" in form
