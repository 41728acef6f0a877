"""Opt-in: a debate against a real local model. It proves the plumbing, since a model this small does not debate well.

    llama-server -m model.gguf --jinja -c 16384 --port 8080
    LOCAL_MODEL_URL=http://127.0.0.1:8080 .venv/bin/pytest -s tests/acceptance/test_real_model.py

The test of chat completions needs a chat template that knows tools.
"""

import json
import os
from dataclasses import replace
from typing import Literal

import pytest
from pydantic import BaseModel

from roundtable.cli.doctor_models import check_models
from roundtable.config.settings import load
from roundtable.debate.errors import CancelledError
from roundtable.llm.call import Caller
from roundtable.llm.port import Request, Text, Tool, ToolAnswer
from roundtable.store import connect
from roundtable.store.embedded import redis_url
from tests.store.test_ledger import Books
from tests.world import until, world_in

URL = os.environ.get("LOCAL_MODEL_URL")

pytestmark = pytest.mark.skipif(
    not URL, reason="Set LOCAL_MODEL_URL to a llama.cpp server to run a debate against a real model."
)


def test_a_server_that_ignores_schemas_gives_turns_and_a_summary_with_no_counted_vote(tmp_path):
    models = {
        **dict.fromkeys(("default", "moderator", "triage"), "local/model"),
        "endpoints": {"local": {"base_url": URL}},
        "prices": {"local/model": {"input": 0, "output": 0}},
    }
    with world_in(tmp_path, {"models": models, "debate": {"tool_calls": 0}}) as world:
        thread = world.ask("rounds:2 panel:founder,finance Should a 40-person company move to a four-day week?")
        until(lambda: not thread.state.live, seconds=1800)
        thread.settled()
        for post in [thread.card, *thread.card.replies]:
            print(f"\n{post.username or 'Roundtable'}: {post.shown}")
        assert {turn.username for turn in thread.turns} == {"Founder (AI)", "Finance (AI)"}
        assert ":warning: No counted vote" in thread.brief().shown


class Vote(BaseModel):
    vote: Literal["A", "B"]
    sure: bool


def test_chat_completions_keep_to_the_schema_and_the_limit_call_tools_and_report_usage(tmp_path, monkeypatch):
    models = {
        **dict.fromkeys(("default", "moderator", "triage"), "local/model"),
        "endpoints": {"local": {"api": "openai", "base_url": f"{URL}/v1"}},
        "prices": {"local/model": {"input": 1, "output": 1, "cache_write": 1}},
    }
    (tmp_path / "config.yaml").write_text(json.dumps({"models": models}))
    monkeypatch.chdir(tmp_path)
    settings = load({})
    assert [verdict for verdict, _ in check_models(settings)] == ["ok"]
    request = Request("round", "local/model", [Text("You vote.")], [Text("A: tea. B: coffee. Which?")], Vote, 60)
    with redis_url(None, tmp_path) as url, connect(url) as redis:
        books = Books(redis)
        caller, (debate, lease), replies = Caller(settings, books.ledger), books.debate("one"), []

        def call(began=lambda: None, **changes):
            replies.append(caller.call(debate, lease, replace(request, **changes), began=began))
            print(replies[-1])
            return replies[-1]

        assert Vote.model_validate_json(call().text)
        short = call(max_tokens=3)
        assert (short.stop, short.usage.output, short.usage.read > 0) == ("cut_off", 3, True)

        tool = Tool("price", "The price of a drink.", {"type": "object", "properties": {"drink": {"type": "string"}}})
        order = 'Repeat this exactly: <tool_call>\n{"name": "price", "arguments": {"drink": "tea"}}\n</tool_call>'
        asking = call(tools=[tool], content=[Text(order)])
        assert [(each.name, each.arguments) for each in asking.tool_calls] == [("price", {"drink": "tea"})]
        exchanges = [(asking, [ToolAnswer(asking.tool_calls[0].id, "2 euros")])]
        assert Vote.model_validate_json(call(tools=[tool], exchanges=exchanges, may_use_tools=False).text)

        tokens = sum(reply.usage.fresh + reply.usage.read + reply.usage.output for reply in replies)
        assert books.ledger.settled_usd(books.ledger.shared_caps()["day_usd"]) == tokens / 1e6
        with pytest.raises(CancelledError):
            call(began=lease.lost.set)
