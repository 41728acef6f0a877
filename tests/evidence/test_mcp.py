import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from roundtable.config.schema import McpServer
from roundtable.evidence.figures import Checker
from roundtable.evidence.library import Library
from roundtable.evidence.tools import Toolbox, mcp
from roundtable.evidence.tools.result import ToolError
from tests import mcp_server

COMMAND = (sys.executable, mcp_server.__file__)
BUDGET = McpServer(command=COMMAND, env=("BUDGET_KEY",), tools=("lookup", "afford", "ledger", "process", "hang"))
SECRETS = {"BUDGET_KEY": "key", "BUDGET_TOKEN": mcp_server.TOKEN}.get


@pytest.fixture(autouse=True, scope="module")
def _closed_afterwards():
    yield
    mcp.connection("budget", BUDGET, SECRETS).close()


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
    assert toolbox().run("budget.crash", {}, ["budget.crash", "budget"]).refused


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


def test_threads_share_one_process_that_gets_no_other_secret_and_is_not_left_behind(monkeypatch):
    monkeypatch.setenv("UNRELATED_SECRET", "private")
    connection = mcp.Connection("budget", BUDGET, SECRETS)
    with ThreadPoolExecutor(8) as pool:
        (answer,) = set(pool.map(lambda _: connection.call("process", {}), range(16)))
    connection.close()
    pid, *variables = answer.split()

    assert "BUDGET_KEY" in variables
    assert "UNRELATED_SECRET" not in variables
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid), 0)


def test_a_call_that_hangs_or_a_server_that_dies_does_not_spoil_the_next_call():
    connection = mcp.connection("budget", McpServer(command=COMMAND, tools=("hang", "crash", "lookup")), SECRETS)
    with pytest.raises(ToolError, match="no answer"):
        connection.call("hang", {}, seconds=0.05)
    with pytest.raises(ToolError, match="unavailable"):
        connection.call("crash", {})
    assert "€80,000" in connection.call("lookup", {"department": "people"})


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


def test_a_tool_that_declares_that_it_writes_is_neither_offered_nor_run():
    server = McpServer(command=COMMAND, tools=("lookup", "pay"))
    assert "That tool writes" in toolbox(server=server).run("budget__pay", {}, ["budget"]).text
    assert [tool.name for tool in toolbox(server=server).definitions(["budget"])] == ["budget__lookup"]
    assert "pay is left out, as it declares that it writes" in mcp.probe("budget", server, SECRETS)[0][0]
