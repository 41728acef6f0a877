import codecs
from pathlib import Path

import pytest

from roundtable.config.errors import ConfigError
from roundtable.config.schema import Config
from roundtable.config.settings import load

LOCAL = """
models:
  default: local/small
  moderator: local/small
  triage: local/small
  endpoints: {local: {base_url: "http://127.0.0.1:8080", api_key_env: LOCAL_KEY}}
  prices: {local/small: {input: 0, output: 0}}
"""


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def loaded(config, **environ):
    Path("config.yaml").write_text(config, "utf-8")
    return load(environ)


def test_no_file_an_empty_file_and_empty_sections_all_give_the_defaults():
    assert load({}).config == loaded("").config == loaded("budget:\nmodels:\n  prices:\nadmins:\n").config == Config()


@pytest.mark.parametrize("off", ["off", "Off", '"off"', "false", "no"])
def test_off_is_off_and_zero_is_zero(off):
    config = loaded(f"memory: {off}\nbudget:\n  month_usd: 0\n").config
    assert (config.memory, config.budget.month_usd) == ("off", 0)


@pytest.mark.parametrize(
    ("text", "line", "fix"),
    [
        ("budget:\n  montly_usd: 50", 2, "Did you mean month_usd?"),
        ("budget:\n  day_usd: 1\n  day_usd: 2", 3, "already set on line 2"),
        ("budget:\nmonth_usd: 5", 2, "Indent it under `budget:`"),
        ("budget:\n  month_usd:", 2, "a plain number"),
        ("budget:\n  month_usd: $50", 2, "a plain number"),
        ("budget:\n  month_usd: .inf", 2, "a plain number"),
        ("budget:\n  month_usd: nan", 2, "This must be"),
        ("budget:\n  month_usd: -1", 2, "greater than or equal to 0"),
        ("debate:\n  max_rounds: yes", 2, "a whole number"),
        ("debate:\n  on_split: vote", 2, "'escalate', 'majority' or 'cautious'"),
        ("debate:\n  format: bord", 2, "Did you mean board?"),
        ("debate: 3", 1, "indented under it"),
        ("debate:\n\tformat: board", 2, "spaces, not tabs"),
        ('memory: off\ncompany: "startup\n\n', 2, "quotes"),
        ('company: "\\UFFFFFFFF"', 1, "backslash escapes"),
        ("memory:off", 1, "a space after each colon"),
        ("admins:\n  - U1\n  - dana", 3, "member id"),
        ("channels:\n  general: {format: board}", 2, "channel's id"),
        ("channels:\n  C1:\n    panel: finance, legl", 3, "Did you mean legal?"),
        ("channels:\n  C1:\n    budget: 5", 3, "may only lower"),
        ("\ncompany: ./us.md", 2, "us.md cannot be read"),
        ("\ndocuments: missing", 2, "no folder"),
        ("mcp:\n  books:\n    tools: [get]", 2, "either `command` or `url`"),
        ("mcp:\n  books: {command: x, tools: get,\n    personas: [finanse]}", 3, "Did you mean finance?"),
        ("models:\n  default: claude-sonet-5-6", 2, "Did you mean claude-sonnet-5-6?"),
        ("models:\n  triage: lab/small", 2, "  endpoints:\n    lab:\n      base_url:"),
    ],
)
def test_a_bad_setting_names_its_file_line_and_fix(text, line, fix):
    with pytest.raises(ConfigError, match=rf"^config.yaml, line {line}: ") as error:
        loaded(text)
    assert fix in str(error.value)


def test_the_lines_offered_for_an_unknown_model_make_it_load():
    with pytest.raises(ConfigError) as error:
        loaded("models:\n  default: lab/small:8b\n")
    offered = str(error.value).split("\n\n")[1]
    assert "lab/small:8b" in loaded(f"{offered}\n  default: lab/small:8b").catalog().models()


@pytest.mark.parametrize(
    "text",
    [
        "#" * 200_000,
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
        "admins: &again [*again]",
        "admins: " + "[" * 600,
    ],
    ids=["long", "aliases", "cycle", "deep"],
)
def test_a_config_has_a_size_limit(text):
    with pytest.raises(ConfigError, match=r"larger than|too large|too deep"):
        loaded(text)


def test_channels_can_share_defaults_through_an_alias():
    channels = loaded("channels:\n  C1: &ops {format: case, rounds: 2}\n  C2: {<<: *ops, rounds: 1}").config.channels
    assert (channels["C2"].format, channels["C2"].rounds) == ("case", 1)


@pytest.mark.parametrize(("mark", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (b"", "utf-16"), (b"", "utf-16-be")])
def test_files_saved_on_windows_read_the_same(mark, encoding):
    Path("config.yaml").write_bytes(mark + "budget:\r\n  day_usd: 7 # café\r\n".encode(encoding))
    Path(".env").write_bytes(mark + "SLACK_BOT_TOKEN=xoxb-1\r\nOTHER=2\r\n".encode(encoding))
    settings = load({})
    assert (settings.config.budget.day_usd, settings.env.slack_bot_token) == (7, "xoxb-1")


def test_paths_are_relative_to_the_config_file(tmp_path):
    (tmp_path / "team/papers").mkdir(parents=True)
    (tmp_path / "team/us.md").write_text("We make bells.")
    (tmp_path / "team/own.yaml").write_text("documents: papers\ncompany: us.md")
    config = load({"ROUNDTABLE_CONFIG": "team/own.yaml"}).config
    assert (config.documents, config.company) == (tmp_path / "team/papers", str(tmp_path / "team/us.md"))


def test_the_environment_wins_and_empty_means_unset():
    Path(".env").write_text("export A='file'\nB=file # note\nSLACK_BOT_TOKEN=\n")
    env = load({"A": "shell", "B": "", "REDIS_URL": " "}).env
    assert (env.secret("A"), env.secret("B"), env.redis_url, env.has_slack) == ("shell", "file", None, False)
    assert load({"SLACK_API_URL": "http://127.0.0.1:1/api"}).env.slack_api_url == "http://127.0.0.1:1/api/"


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("SLACK_BOT_TOKEN: hush", "NAME=value"),
        ('SLACK_BOT_TOKEN="hush', "close any quote"),
        ("SLACK_BOT_TOKEN=“hush”", "Paste it again"),
        ("SLACK_BOT_TOKN=hush", "Did you mean SLACK_BOT_TOKEN?"),
        ("REDIS_URL=:hush@localhost", "redis://"),
        ("ANTHROPIC_BASE_URL=hush:80", "web address"),
        ("ROUNDTABLE_HTTP=3000", "a host and a port"),
        ("ROUNDTABLE_CONFIG=gone.yaml", "no file at"),
    ],
)
def test_a_bad_variable_names_its_line_and_never_its_secret(line, fix):
    Path(".env").write_text(f"# Ours\n\n{line}\n", "utf-8")
    with pytest.raises(ConfigError, match=r"^\.env, line 3: ") as error:
        load({})
    assert fix in str(error.value)
    assert "hush" not in str(error.value)


def test_secrets_stay_out_of_reprs_and_config_errors():
    assert "hush" not in repr(load({"ANTHROPIC_API_KEY": "hush", "REDIS_URL": "redis://:hush@h", "X": "hush"}).env)
    with pytest.raises(ConfigError, match=r"\.env") as error:
        loaded("anthropic_api_key: hush")
    assert "hush" not in str(error.value)


@pytest.mark.parametrize(
    ("environ", "fix"),
    [
        ({"SLACK_APP_TOKEN": "xapp-1"}, "SLACK_BOT_TOKEN is not set"),
        ({"SLACK_BOT_TOKEN": "xoxb-1"}, "SLACK_APP_TOKEN is not set"),
        ({"SLACK_BOT_TOKEN": "xapp-1", "SLACK_APP_TOKEN": "xoxb-1"}, "swapped"),
        ({"SLACK_BOT_TOKEN": "xoxb-1", "SLACK_SIGNING_SECRET": "s", "ROUNDTABLE_SCRIPTED": "1"}, "real workspace"),
    ],
)
def test_half_a_slack_setup_is_refused(environ, fix):
    with pytest.raises(ConfigError, match=fix):
        load(environ).env.require_slack()


def test_every_model_in_use_needs_its_own_key_and_no_other():
    load({"SLACK_BOT_TOKEN": "xoxb-1"}).env.require_slack(listening=False)
    with pytest.raises(ConfigError, match="ANTHROPIC_API_KEY"):
        load({}).require_model()
    with pytest.raises(ConfigError, match="scripted"):
        load({"ANTHROPIC_BASE_URL": "https://models.example", "ROUNDTABLE_SCRIPTED": "1"}).require_model()
    with pytest.raises(ConfigError, match="LOCAL_KEY is not set"):
        loaded(LOCAL).require_model()
    loaded(LOCAL, LOCAL_KEY="k").require_model()
