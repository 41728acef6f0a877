import json
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from click.testing import CliRunner
from ruamel.yaml import YAML

from roundtable.cli import COMMANDS, main
from roundtable.config.schema import Config
from roundtable.config.settings import load


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, words, catch_exceptions=False)


def test_init_writes_files_that_change_nothing_until_they_are_edited(run):
    link = next(line for line in run("init").stdout.splitlines() if line.startswith("https://api.slack.com/apps?"))
    in_link = json.loads(parse_qs(urlsplit(link).query)["manifest_json"][0])
    assert in_link == json.loads(Path("slack-manifest.json").read_text())
    Path(".env.example").rename(".env")
    assert not load({}).env.has_slack
    assert json.loads(run("check").stdout) == Config(history_days=90).model_dump(mode="json")


def test_the_written_config_shows_every_key(run):
    run("init")
    written = YAML(typ="safe").load(Path("config.yaml"))
    for key, value in Config().model_dump().items():
        assert key in written
        if value and isinstance(value, dict):
            assert written[key].keys() == value.keys()


def test_init_overwrites_nothing(run):
    Path("config.yaml").write_text("memory: off")
    assert "Kept config.yaml" in run("init").stdout
    assert json.loads(run("check").stdout)["memory"] == "off"


def test_a_bad_setting_exits_2_with_its_message_alone(run):
    Path("config.yaml").write_text("budget:\n  montly_usd: 50\n")
    result = run("check")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr == "config.yaml, line 2: budget.montly_usd: Unknown key. Did you mean month_usd?\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_listed_command_exists(run, name):
    assert name in run("--help").stdout
    assert run(name, "--help").exit_code == 0


def test_help_loads_no_sdk():
    code = "import sys, roundtable.cli as c; c.main(['--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"anthropic", "slack_sdk", "redis", "pydantic"}.isdisjoint(loaded)
