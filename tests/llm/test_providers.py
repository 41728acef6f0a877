"""Each API through its real SDK, over loopback, with the real ledger."""

import io
import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from threading import Event
from typing import get_args, get_origin
from uuid import uuid4

import pytest
from PIL import Image as Picture
from pydantic import BaseModel

from roundtable.cli.doctor_models import check_models
from roundtable.config.schema import Price
from roundtable.config.settings import load
from roundtable.debate.errors import CancelledError, EffectError
from roundtable.llm.call import Caller
from roundtable.llm.port import Image, Request, Text, Tool, ToolAnswer
from roundtable.panel import shapes
from roundtable.sandbox.model import LocalModel, Reply
from roundtable.sandbox.model.apis import AWS_KEY_ID
from roundtable.sandbox.model.rules import API_KEY
from roundtable.store import connect, keys
from roundtable.store.embedded import redis_url
from tests.store.test_ledger import Books
from tests.world import until
from workers.handlers.calls import read_reply

SONNET = "claude-sonnet-5-6"
CHATS = ("openai", "ollama", "vllm", "gemini")
MODELS = {
    "anthropic": SONNET,
    "bedrock": f"bedrock/us.anthropic.{SONNET}",
    "vertex": f"vertex/{SONNET}@20261021",
    **{server: f"{server}/{SONNET}" for server in CHATS},
}
CLOUDS = {
    "AWS_REGION": "us-east-1",
    "AWS_ACCESS_KEY_ID": AWS_KEY_ID,
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "CLOUD_ML_REGION": "global",
    "ANTHROPIC_VERTEX_PROJECT_ID": "dummy",
}
SUM = Tool("add", "Adds.", {"type": "object", "properties": {"a": {"type": "string"}}})

every_api = pytest.mark.parametrize("api", MODELS)
each_sdk = pytest.mark.parametrize("api", ["anthropic", "bedrock", "vertex", "vllm"])


class Answer(BaseModel):
    title: str


class Line:
    """One debate's calls to one model."""

    def __init__(self, server, settings, books, model):
        self.server, self.books, self.caller = server, books, Caller(settings, books.ledger)
        self.debate, self.lease = books.debate(uuid4().hex)
        self.request = Request("round", model, [Text("Be brief. " * 300, True)], [Text("Why?")], Answer, 1_000)

    def call(self, reply, began=lambda: None, **changes):
        self.server.script = lambda request: reply
        return self.caller.call(self.debate, self.lease, replace(self.request, **changes), began=began)

    def failure(self, reply):
        with pytest.raises(EffectError) as error:
            self.call(reply)
        return error.value

    @property
    def usd(self):
        return self.books.ledger.settled_usd(self.books.ledger.shared_caps()["day_usd"])


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with redis_url(None, tmp_path_factory.mktemp("redis")) as url, connect(url) as redis:
        yield redis


@pytest.fixture
def server():
    with LocalModel(lambda request: Reply()) as server:
        yield server


@pytest.fixture
def settings(server, tmp_path, monkeypatch, api):
    for name in list(os.environ):
        if name.startswith(("AWS_", "GOOGLE_", "OPENAI_")):
            monkeypatch.delenv(name)
    for name, value in (CLOUDS | {"NO_GCE_CHECK": "true"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    endpoints = {
        "bedrock": {"api": "bedrock", "base_url": server.url},
        "vertex": {"api": "vertex", "base_url": f"{server.url}/v1", "api_key_env": "KEY"},
        **{name: {"api": "openai", "base_url": f"{server.url}/{name}/v1", "api_key_env": "KEY"} for name in CHATS},
    }
    prices = {MODELS[api]: {"input": 2, "output": 10, "cache_read": 0.1}}
    models = dict.fromkeys(("default", "moderator", "triage"), MODELS[api])
    (tmp_path / "config.yaml").write_text(json.dumps({"models": models | {"endpoints": endpoints, "prices": prices}}))
    return load(server.env | CLOUDS | {"KEY": API_KEY, "ANTHROPIC_WORKSPACE_ID": "wrkspc_1"})


@pytest.fixture
def line(server, settings, redis, api):
    redis.flushall()
    return Line(server, settings, Books(redis), MODELS[api])


@every_api
def test_tools_schemas_and_images_work_and_the_ledger_agrees_with_the_bill(line, api):
    Picture.new("RGB", (56, 56)).save(png := io.BytesIO(), "PNG")
    line.request = replace(line.request, tools=[SUM], content=[Image(png.getvalue(), "image/png"), Text("Why?")])
    first = line.call(Reply(tool_calls=[("add", {"a": "1"}), ("add", {"a": "2"})], thinking=True))
    assert (first.stop, [call.arguments for call in first.tool_calls]) == ("tools", [{"a": "1"}, {"a": "2"}])

    answers = [ToolAnswer(call.id, "Three.") for call in first.tool_calls]
    last = line.call(Reply('{"title": "Because."}'), exchanges=[(first, answers)], may_use_tools=False)
    assert (last.stop, last.text, last.shaped) == ("done", '{"title": "Because."}', True)
    sent = line.server.requests[-1]
    assert (sent.schema["required"], sent.blocks[-2:]) == (["title"], ["Three."] * 2)
    assert sent.headers.get("anthropic-workspace-id") == ("wrkspc_1" if api == "anthropic" else None)

    assert line.call(Reply("Again."), may_use_tools=False).usage.read > 700
    assert line.usd == pytest.approx(line.server.bill_usd, abs=4e-6)


@every_api
def test_output_stops_at_the_limit(line):
    reply = line.call(Reply("word " * 10_000))
    assert (reply.stop, reply.usage.output) == ("cut_off", 1_000)


@each_sdk
def test_an_aborted_call_hangs_up_and_is_charged_no_less_than_its_bill(line):
    with pytest.raises(CancelledError):
        line.call(Reply("word " * 800, hold=Event()), began=line.lease.lost.set)
    until(lambda: line.server.requests[-1].aborted)
    assert line.server.bill_usd <= line.usd <= line.caller.worst_case(line.request) / 1e6


@each_sdk
def test_a_call_aborted_after_it_was_sent_but_before_any_reply_is_charged_its_worst_case(line):
    def script(request):
        line.lease.lost.set()
        return Reply("Hello.")

    line.server.script, line.server.latency = script, 240
    with pytest.raises(CancelledError):
        line.caller.call(line.debate, line.lease, line.request)
    assert line.usd == line.caller.worst_case(line.request) / 1e6


@each_sdk
def test_a_call_that_was_settled_as_abandoned_is_not_sent_and_the_model_is_not_blamed(line, monkeypatch):
    ledger, send = line.books.ledger, line.books.ledger.send
    monkeypatch.setattr(ledger, "send", lambda attempt: (ledger.settle(attempt, None), send(attempt)))
    with pytest.raises(CancelledError):
        line.call(Reply("Hello."))
    assert (line.server.requests, line.usd) == ([], 0)


@pytest.mark.parametrize("api", ["anthropic"])
def test_a_busy_triage_model_does_not_hold_back_the_panel(line):
    with pytest.raises(EffectError):
        line.call(Reply(status=529, retry_after=60), purpose="triage", model="claude-haiku-5-5")
    assert line.call(Reply("Hello.")).text == "Hello."


@pytest.mark.parametrize("api", ["anthropic"])
def test_a_server_that_cannot_count_is_asked_once(line):
    line.server.fault = Reply(status=404)
    bound = line.caller.worst_case(line.request)
    line.server.fault = None
    assert (line.caller.worst_case(line.request), line.server.counts) == (bound, 0)


@pytest.mark.parametrize("api", ["anthropic"])
def test_a_call_aborted_before_it_could_be_sent_is_free(settings, redis):
    redis.flushall()
    with socket.create_server(("127.0.0.1", 0)) as mute, ThreadPoolExecutor() as pool:
        url = f"https://127.0.0.1:{mute.getsockname()[1]}"
        line = Line(None, load({"ANTHROPIC_BASE_URL": url}), Books(redis), SONNET)
        request = replace(line.request, system=[])  # too short to count, so the connection is the call's own
        call = pool.submit(line.caller.call, line.debate, line.lease, request)
        with mute.accept()[0]:  # and its handshake is never answered
            line.lease.lost.set()
            assert isinstance(call.exception(), CancelledError)
    assert (line.usd, redis.exists(keys.ATTEMPTS)) == (0, 0)


@each_sdk
@pytest.mark.parametrize(
    ("fault", "cause", "billed"),
    [
        (Reply(status=500), "busy", False),
        (Reply(status=403), "fatal", False),
        (Reply("word " * 800, breaks="error_event"), "busy", True),
        (Reply("word " * 800, breaks="cut"), "error", True),
        (Reply("word " * 800, breaks="early_close"), "error", True),
    ],
    ids=["500", "403", "error event", "cut", "early close"],
)
def test_a_failure_has_its_cause_and_is_charged_only_if_it_can_have_been_billed(line, fault, cause, billed):
    assert (line.failure(fault).cause, line.usd > 0) == (cause, billed)
    assert line.usd >= line.server.bill_usd


@pytest.mark.parametrize("api", ["anthropic", "bedrock", "vertex"])
def test_what_is_turned_down_before_any_output_is_free_and_long_texts_are_counted(line):
    assert line.call(Reply(stop_reason="refusal")).refusal == "general_harms"
    assert (line.failure(Reply(breaks="overloaded")).cause, line.usd) == ("busy", 0)
    assert line.caller.tokens(line.request.model.replace("us.", ""), "word" * 10_000) == 11_000


@each_sdk
def test_a_call_that_could_pass_the_cap_is_never_sent(line):
    with pytest.raises(EffectError, match="budget"):
        line.call(Reply("Hello."), max_tokens=100_001)
    assert line.server.requests == []


@pytest.mark.parametrize("api", ["gemini"])
def test_a_server_that_bills_past_the_limit_is_charged_in_full_and_not_called_again(line):
    line.call(Reply("word " * 10_000, overruns=True))
    assert line.usd == pytest.approx(line.server.bill_usd, abs=2e-6)
    assert "cannot be capped" in line.failure(Reply("Hello.")).reason
    assert len(line.server.requests) == 1


@pytest.mark.parametrize("api", ["vllm"])
def test_a_stream_that_runs_past_the_limit_is_cut(line):
    reply = line.call(Reply("word " * 100, overruns=True), max_tokens=2)
    assert (reply.stop, reply.usage) == ("cut_off", None)


@pytest.mark.parametrize("api", ["openai"])
def test_a_dialect_is_learnt_once_even_by_calls_at_the_same_time(line):
    with ThreadPoolExecutor(4) as pool:
        assert {reply.stop for reply in pool.map(lambda _: line.call(Reply("Yes."), tools=[SUM]), range(4))} == {"done"}
    line.server.refused.clear()
    line.call(Reply("Yes."), tools=[SUM])
    assert line.server.refused == []
    assert "no credit" in line.failure(Reply(status=429, error_code="insufficient_quota")).reason


@pytest.mark.parametrize("api", ["openai"])
@pytest.mark.parametrize("name", ["gpt-5.6", "gpt-6-mini", "gpt-5.4"])
def test_openai_keeps_no_call_and_its_newer_models_bill_the_evidence_once(line, name):
    line.server.models.add(name)
    line.caller.models.prices[model := f"openai/{name}"] = Price(input=2, output=10)

    def usage(*turns):
        said = [Text(turn * 100, turn is turns[-1]) for turn in turns]
        content = [Text("Why?"), Text("word" * 9_000, True), *said, Text(f"Your turn, {len(turns)}.")]
        return line.call(Reply("Yes."), model=model, content=content).usage

    first, second, third = usage(), usage("aaaa"), usage(*(letter * 4 for letter in "abcdefg"))
    assert line.server.stored == []
    assert not any("prompt_cache" in reason for reason in line.server.refused)
    if name != "gpt-5.4":
        assert (first.written > 9_000, second.read, second.written) == (True, first.written, 100)
        assert (third.read, third.written) == (first.written + 100, 600)


@pytest.mark.parametrize("api", ["vllm"])
def test_a_gateway_that_refuses_breakpoints_is_asked_without(line):
    line.server.models.add("gpt-5.6")
    line.caller.models.prices["vllm/gpt-5.6"] = Price(input=2, output=10)
    assert [line.call(Reply("Yes."), model="vllm/gpt-5.6").text for _ in range(2)] == ["Yes."] * 2
    assert len(line.server.refused) == 1


@pytest.mark.parametrize(
    ("url", "name", "opts_out", "breakpoints"),
    [
        ("https://api.openai.com/v1", "o4-mini", True, False),
        ("https://eu.api.openai.com/v1", "gpt-5.10", True, True),
        ("http://127.0.0.1/v1", "openai/gpt-5.6-mini", True, True),
        ("http://127.0.0.1/v1", "gpt-4o", True, False),
        ("http://127.0.0.1/v1", "gpt-oss:20b", False, False),
    ],
)
def test_only_openai_is_sent_its_own_settings(url, name, opts_out, breakpoints):
    from roundtable.llm.providers.chat import Dialect  # here, or every process that collects would import its SDK

    assert Dialect.expected(url, name) == Dialect(opts_out, breakpoints)


@pytest.mark.parametrize("api", ["anthropic"])
def test_a_full_context_is_paid_for_but_not_tried_again_and_a_broken_schema_is_named(line):
    full = line.failure(Reply("It beg", stop_reason="model_context_window_exceeded"))
    assert (full.cause, "too long for the model" in full.reason) == ("fatal", True)
    assert line.usd == pytest.approx(line.server.bill_usd, abs=2e-6)
    with pytest.raises(EffectError, match="did not keep to its schema"):
        read_reply(line.call(Reply('{"title": "x"}', stop_reason="schema_enforcement_failed")), Answer)


@pytest.mark.parametrize("api", ["anthropic"])
def test_a_word_from_a_list_is_taken_in_any_case(line):
    assert read_reply(line.call(Reply('{"intent": "Stop"}')), shapes.TriageShape).intent == "stop"


def test_no_item_of_a_list_ends_in_long_text():
    """Newer models may end the list there, with no error."""
    answers = [shape for shape in vars(shapes).values() if hasattr(shape, "model_fields")]
    fields = [field.annotation for shape in answers for field in shape.model_fields.values()]
    items = [get_args(each)[0] for each in fields if get_origin(each) is list]
    endings = {[*item.model_fields][-1] for item in items if hasattr(item, "model_fields")}
    assert "source" in endings
    assert endings <= {"source", "who", "date", "option", "member", "same"}


@pytest.mark.parametrize("api", ["anthropic"])
def test_while_a_model_is_down_other_calls_hold_back_and_a_tight_budget_is_not_blamed(line):
    assert line.failure(Reply(status=503, retry_after=20)).wait == 20
    held = line.failure(Reply("Hello."))
    assert (held.cause, round(held.wait / 10), len(line.server.requests)) == ("busy", 2, 1)
    line.server.fault = Reply(status=500)
    with pytest.raises(EffectError, match="overloaded"):
        line.caller.worst_case(line.request, exact=True)


@pytest.mark.parametrize("api", ["vllm"])
@pytest.mark.parametrize(("status", "held_back"), [(500, True), (529, True), (429, False)])
def test_an_outage_holds_back_its_endpoints_other_models_but_a_rate_limit_does_not(line, status, held_back):
    elsewhere, line.request = line.request, replace(line.request, model=SONNET)
    line.failure(Reply(status=status, retry_after=20))
    assert line.failure(Reply("Hello.")).cause == "busy"
    with pytest.raises(EffectError, match="overloaded") if held_back else nullcontext():
        line.call(Reply("Hello."), model="claude-opus-5-6")
    assert len(line.server.requests) == (1 if held_back else 2)
    assert line.call(Reply("Hello."), model=elsewhere.model).text == "Hello."


@pytest.mark.parametrize("api", ["anthropic"])
def test_a_redis_that_fills_as_a_reply_begins_costs_neither_the_reply_nor_its_worst_case(line, redis):
    def began():
        redis.config_set("maxmemory", 1)
        redis.set("anything", 1)

    try:
        assert line.call(Reply("Hello."), began).text == "Hello."
    finally:
        redis.config_set("maxmemory", 0)
    assert line.usd == pytest.approx(line.server.bill_usd, abs=2e-6)


@pytest.mark.parametrize("api", ["anthropic"])
def test_a_server_that_goes_away_is_waited_for_but_not_one_that_never_answered(settings, redis):
    redis.flushall()
    with LocalModel(lambda request: Reply()) as server:
        known, restarted = (Line(server, load(server.env), Books(redis), SONNET) for _ in range(2))
        known.call(Reply("Hello."))
        with LocalModel(lambda request: Reply()) as other:
            unknown = Line(other, load(other.env), Books(redis), SONNET)
    assert [line.failure(Reply()).cause for line in (unknown, restarted, known)] == ["error", "busy", "busy"]
    assert known.usd == pytest.approx(server.bill_usd, abs=2e-6)


@each_sdk
def test_doctor_spends_nothing_and_gives_the_providers_own_words(server, settings, api):
    ((verdict, text),) = check_models(settings)
    assert (verdict, "only across regions" in text) == (("warn", True) if api == "bedrock" else ("ok", False))
    server.fault = Reply(status=400, message="Your credit balance is too low.")
    ((verdict, text),) = check_models(settings)
    assert (verdict, server.requests) == ("FAIL", [])
    assert "Add credit" in text
    assert "Your credit balance is too low." in text


@pytest.mark.parametrize("api", ["anthropic"])
def test_doctor_names_the_missing_workspace(server, settings):
    server.workspace = "wrkspc_1"
    assert next(check_models(settings))[0] == "ok"
    assert "ANTHROPIC_WORKSPACE_ID" in next(check_models(load(server.env)))[1]


@pytest.mark.parametrize("api", ["vertex"])
def test_doctor_names_cloud_credentials_that_cannot_be_used(server, settings, tmp_path, monkeypatch):
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "missing.json"))
    config = json.loads((tmp_path / "config.yaml").read_text())
    del config["models"]["endpoints"]["vertex"]["api_key_env"]
    (tmp_path / "config.yaml").write_text(json.dumps(config))
    ((_, text),) = check_models(load(CLOUDS))
    assert "cannot sign in" in text
    assert "missing.json" in text


def test_no_sdk_is_imported_until_it_is_used():
    code = "import sys, workers.main, roundtable.cli.doctor; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"anthropic", "openai", "boto3", "google.auth"}.isdisjoint(loaded)
