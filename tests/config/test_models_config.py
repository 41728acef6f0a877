from pathlib import Path

import pytest
from click.testing import CliRunner

from roundtable.cli.check import check
from roundtable.config import prices
from roundtable.config.asking import BadRequest
from roundtable.config.errors import ConfigError
from roundtable.config.settings import load
from tests.config.test_catalog import rules, write

KEYS = {"ANTHROPIC_API_KEY": "a", "ANTHROPIC_WORKSPACE_ID": "w", "OPENAI_API_KEY": "o", "OWN": "own"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def with_endpoint(endpoint, environ=KEYS):
    write("config.yaml", f"models:\n  endpoints:\n    x: {endpoint}\n  prices:\n    x/m: {{input: 2, output: 8}}")
    return load(environ)


@pytest.mark.parametrize(
    ("name", "text", "options", "line", "fix"),
    [
        ("personas/x.md", "---\nllm: gpt-9\n---\nYou.", "panel:x", 2, '"gpt-9": {input:'),
        ("discussions/x.yaml", "participants:\n- role: legal\n  llm: lab/big", "format:x", 3, "no endpoint called lab"),
        ("discussions/x.yaml", "participants: [legal]\nmoderator: {llm: gpt-9}", "format:x", 2, "no price"),
    ],
)
def test_an_unpriced_model_blocks_only_the_debates_that_use_it(name, text, options, line, fix):
    write(name, text)
    settings = load(KEYS)
    settings.require_model()
    assert len(rules(settings, "").pool) == 18
    with pytest.raises(BadRequest, match=f"^{name}, line {line}: ") as error:
        rules(settings, options)
    assert fix in str(error.value)
    assert fix in str(CliRunner().invoke(check).exception)


def test_a_presets_missing_key_does_not_stop_the_start():
    write("discussions/x.yaml", "participants: [{role: legal, llm: x/m}]")
    settings = with_endpoint("{api: openai, api_key_env: ABSENT}")
    settings.require_model()
    with pytest.raises(ConfigError, match="ABSENT is not set"):
        settings.locate("x/m")


def test_a_teams_own_personas_join_the_default_pool_after_the_built_in_ones():
    write("personas/actuary.md", "You price risk.")
    write("personas/finance.md", "You count.")
    pool = [persona.id for persona in rules(load({}), "").pool]
    assert (pool[0], pool[-1], len(pool)) == ("analyst", "actuary", 19)


@pytest.mark.parametrize(
    ("endpoint", "key", "workspace"),
    [
        ("{api: anthropic}", "a", "w"),
        ("{base_url: 'http://127.0.0.1:1'}", None, None),
        ("{api: OpenAI}", "o", None),
        ("{api: openai, base_url: 'http://127.0.0.1:1/v1'}", None, None),
        ("{api: openai, base_url: 'http://127.0.0.1:1/v1', api_key_env: OWN}", "own", None),
        ("{api: bedrock}", None, None),
    ],
)
def test_a_vendors_key_goes_to_that_vendor_alone(endpoint, key, workspace):
    server, name = with_endpoint(endpoint).locate("x/m")
    assert (server.api_key, server.workspace, name) == (key, workspace, "m")


@pytest.mark.parametrize(
    ("endpoint", "fix"), [("{}", "Give its `base_url`"), ("{api: azure}", "bedrock"), ("{api: vertex}", "CLOUD_ML")]
)
def test_an_incomplete_endpoint_names_its_fix(endpoint, fix):
    with pytest.raises(ConfigError, match=fix):
        with_endpoint(endpoint).locate("x/m")


def test_a_clouds_variables_may_come_from_dotenv():
    Path(".env").write_text("AWS_REGION=eu-west-1\nOTHER=1\n")
    assert with_endpoint("{api: bedrock}").locate("x/m")[0].variables == (("AWS_REGION", "eu-west-1"),)


@pytest.mark.parametrize(("api", "cost"), [("openai", 2_000), ("bedrock", 200)])
def test_no_cache_discount_is_assumed_outside_claude(api, cost):
    assert prices.cost(with_endpoint(f"{{api: {api}}}").config.models, "x/m", read=1_000) == cost


@pytest.mark.parametrize(
    ("config", "warned"),
    [
        ("budget: {debate_usd: 0.15}", []),
        ("budget: {debate_usd: 0.05, month_usd: 0}", ["budget.debate_usd", "budget.month_usd"]),
        ("channels: {C1: {budget: 0.02}}", ["channels.C1.budget"]),
        ("budget: {concurrent_debates: 0}", ["budget.concurrent_debates"]),
    ],
)
def test_check_warns_of_a_cap_that_admits_nothing(config, warned):
    write("config.yaml", config)
    result = CliRunner().invoke(check)
    assert result.exit_code == 0
    assert [line.split()[1] for line in result.stderr.splitlines() if line.startswith("Warning")] == warned
