import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import AsyncMock, Mock

import pytest
from mcp.types import ListToolsResult, Tool
from structlog.testing import capture_logs

from roundtable.cli.doctor_models import check_tools
from roundtable.config.schema import McpServer
from roundtable.config.settings import load
from roundtable.evidence.figures import Checker
from roundtable.evidence.library import Library
from roundtable.evidence.tools import Toolbox, mcp
from roundtable.evidence.tools.result import ToolError
from tests import mcp_server
from tests.mcp_server import NUMBER, SCHEMAS, TEXT

COMMAND = (sys.executable, mcp_server.__file__)
TOOLS = ("lookup", "afford", "ledger", "process", "hang", "crash", "pay", *SCHEMAS)
BUDGET = McpServer(command=COMMAND, env=("BUDGET_KEY",), tools=TOOLS)
SECRETS = {"BUDGET_KEY": "key", "BUDGET_TOKEN": mcp_server.TOKEN}.get


@pytest.fixture(autouse=True, scope="module")
def shared():
    """One server for every test that can share it, since each takes a second to start."""
    with pytest.MonkeyPatch.context() as patch, capture_logs():  # drawing a logged traceback takes as long
        patch.setenv("UNRELATED_SECRET", "private")
        yield (connection := mcp.connection("budget", BUDGET, SECRETS))
    connection.close()


def toolbox(library=None, server=BUDGET):
    return Toolbox(library or Library([]), {"budget": server}, SECRETS)


def test_finance_looks_up_the_budget_and_cites_it():
    library = Library([])
    (offered,) = toolbox(library).definitions(["budget.lookup"])
    result = toolbox(library).run(offered.name, {"department": "People"}, ["budget.lookup"])
    claim = Checker(library).claim("€80k is uncommitted", result.passages[0].address)

    assert offered.schema["required"] == ["department"]
    assert (result.tool, claim.grade, claim.source) == ("budget.lookup", "sourced", result.passages[0].address)


def test_a_tool_must_be_in_both_the_config_and_the_allow_list():
    assert toolbox().run("budget__ledger", {}, ["budget.lookup"]).refused
    assert (
        toolbox(server=McpServer(command=COMMAND, tools=("lookup",)))
        .run("budget.crash", {}, ["budget.crash", "budget"])
        .refused
    )


def test_an_echoed_figure_stays_an_estimate_for_later_turns_too():
    result = toolbox().run("budget__afford", {"department": "people", "amount": 48000}, ["budget"])
    cited = f"€48k of €80k [{result.passages[0].address}]"
    assert Checker(Library([], extra=result.passages)).text(cited) == "€48k (est.) of €80k"


def test_errors_reach_the_model_and_long_answers_are_cut():
    unknown = toolbox().run("budget__lookup", {"department": "Moon"}, ["budget"])
    long = toolbox().run("budget__ledger", {}, ["budget"])

    assert (unknown.is_error, unknown.passages) == (True, ())
    assert "Choose from" in unknown.text
    assert len(long.text) < 6_000
    assert "Cut" in long.text


def test_a_tool_that_declares_that_it_writes_is_neither_offered_nor_run():
    assert "That tool writes" in toolbox().run("budget__pay", {}, ["budget"]).text
    assert [tool.name for tool in toolbox().definitions(["budget.lookup", "budget.pay"])] == ["budget__lookup"]


def test_a_schemas_alternatives_are_merged_or_its_tool_is_left_out():
    (tool,) = toolbox().definitions([f"budget.{name}" for name in SCHEMAS])
    assert (tool.name, tool.schema["required"], "anyOf" in tool.schema) == ("budget__either", ["year"], False)
    assert tool.schema["properties"] == {"id": NUMBER, "name": TEXT, "year": {"anyOf": [NUMBER, TEXT]}}


def test_doctor_says_which_tools_are_left_out_or_merged(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.yaml").write_text(json.dumps({"mcp": {"odd": {"command": COMMAND, "tools": TOOLS}}}))
    marks, (writes, endless, merged) = zip(*check_tools(load({})), strict=True)
    assert marks == ("FAIL", "FAIL", "warn")
    assert "pay is left out, as it declares that it writes" in writes
    assert "endless is left out" in endless
    assert "either has alternatives" in merged


def test_after_a_hang_and_a_crash_threads_share_one_new_process_that_gets_no_other_secret_and_ends(shared):
    with pytest.raises(ToolError, match="no answer"):
        shared.call("hang", {}, seconds=0.05)
    assert "€80,000" in shared.call("lookup", {"department": "people"})
    with pytest.raises(ToolError, match="unavailable"):
        shared.call("crash", {})
    with ThreadPoolExecutor(8) as pool:
        (answer,) = set(pool.map(lambda _: shared.call("process", {}), range(16)))
    shared.close()
    pid, *variables = answer.split()

    assert "BUDGET_KEY" in variables
    assert "UNRELATED_SECRET" not in variables
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid), 0)


def test_a_server_that_cannot_start_is_left_out_and_named_by_the_probe(tmp_path):
    for command in ((str(tmp_path / "missing"),), (sys.executable, "-c", "pass")):
        dead = McpServer(command=command, tools=("lookup",))
        assert [tool.name for tool in toolbox(server=dead).definitions(["calculate", "budget"])] == ["calculate"]
        assert "unavailable" in toolbox(server=dead).run("budget__lookup", {}, ["budget"]).text
        assert "Check its command" in mcp.probe("budget", dead, SECRETS)[0][0]


def test_a_server_over_http_gets_its_token():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        process = subprocess.Popen([*COMMAND, str(listener.fileno())], pass_fds=[listener.fileno()])
    server = McpServer(url=url, token_env="BUDGET_TOKEN", tools=("lookup", "lookpu"))
    try:
        assert "€80,000" in toolbox(server=server).run("budget__lookup", {"department": "people"}, ["budget"]).text
        (misspelt,), _ = mcp.probe("budget", server, SECRETS)
        assert "no tool lookpu" in misspelt
        assert "could not connect" in mcp.probe("budget", server, lambda _: "wrong")[0][0]
        assert "BUDGET_TOKEN is not set" in mcp.probe("budget", server, {}.get)[0][0]
    finally:
        mcp.connection("budget", server, SECRETS).close()
        process.kill()
        process.wait()


def test_a_list_of_tools_that_never_ends_is_cut_short(monkeypatch):
    async def list_tools(cursor=None):
        return ListToolsResult(tools=[Tool(name="lookup", input_schema={"type": "object"})], next_cursor="again")

    monkeypatch.setattr(mcp, "_client", AsyncMock(return_value=Mock(list_tools=list_tools)))
    endless = McpServer(command=("endless",), tools=("lookup",))
    assert [tool.name for tool in toolbox(server=endless).definitions(["budget"])] == ["budget__lookup"]
    mcp.connection("budget", endless, SECRETS).close()
