"""The local model, driven by the real SDK: it answers, refuses, caches and bills as the Messages API does."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import httpx2
import pytest
from pydantic import BaseModel, Field

from roundtable.sandbox.model import LocalModel, Reply
from roundtable.sandbox.model.billing import Cache
from roundtable.sandbox.model.prompt import blocks_of

SONNET, HAIKU, OLD_HAIKU = "claude-sonnet-5-6", "claude-haiku-5-5", "claude-haiku-4-5"
TOOL = {"name": "add", "input_schema": {"type": "object"}}
CALL = {"role": "assistant", "content": [{"type": "tool_use", "id": "t1", "name": "add", "input": {}}]}
RESULT = {"type": "tool_result", "tool_use_id": "t1", "content": "3"}


def text(tokens, mark=False, letter="x"):
    return {"type": "text", "text": letter * 4 * tokens} | ({"cache_control": {"type": "ephemeral"}} if mark else {})


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def body(**changes):
    return {"model": SONNET, "max_tokens": 100, "messages": [user(text(10))]} | changes


def shaped(field, **rest):
    schema = {"type": "object", "properties": {"a": field}, "additionalProperties": False} | rest
    return {"output_config": {"format": {"type": "json_schema", "schema": schema}}}


def split(message):
    return message.usage.cache_read_input_tokens, message.usage.cache_creation_input_tokens, message.usage.input_tokens


def eventually(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture
def model():
    with LocalModel(lambda request: Reply("Hello there.")) as model:
        yield model


@pytest.fixture(scope="module")
def http():
    with httpx2.Client(trust_env=False) as http:
        yield http


@pytest.fixture
def anthropic():
    """Its import takes seconds, which every process that collects these tests would otherwise spend."""
    return import_module("anthropic")


@pytest.fixture
def client(model, http, anthropic):
    return anthropic.Anthropic(
        api_key=model.env["ANTHROPIC_API_KEY"], base_url=model.url, max_retries=0, http_client=http
    )


@pytest.fixture(params=["streamed", "whole"])
def ask(request, client):
    def streamed(**changes):
        with client.messages.stream(**body(**changes)) as stream:
            return stream.get_final_message()

    return streamed if request.param == "streamed" else lambda **changes: client.messages.create(**body(**changes))


def test_a_reply_is_recorded_and_billed(model, ask):
    message = ask(system="Be brief", messages=[{"role": "user", "content": "こんにちは"}])

    assert (message.content[0].text, message.stop_reason) == ("Hello there.", "end_turn")
    assert (message.usage.input_tokens, message.usage.output_tokens) == (2 + 4, 3)
    [request] = model.requests
    assert (request.model, request.schema, request.blocks) == (SONNET, None, ["Be brief", "こんにちは"])
    assert model.bill_usd == pytest.approx((6 * 2 + 3 * 10) / 1e6)
    eventually(lambda: request.finished_at)
    assert not request.aborted


def test_a_long_reply_is_cut_between_characters(model, ask):
    model.script = lambda request: Reply("語" * 100, tool_calls=[("add", {})])
    message = ask(max_tokens=4)
    assert [block.text for block in message.content] == ["語" * 5]
    assert (message.stop_reason, message.usage.output_tokens) == ("max_tokens", 4)


def test_a_tool_loop_may_only_append(model, ask, anthropic):
    model.script = lambda request: Reply(tool_calls=[("add", {"terms": [1, 2]})], thinking=True)
    first = ask(tools=[TOOL], system=[text(5, mark=True)])
    assert [block.type for block in first.content] == ["thinking", "tool_use"]
    assert (first.stop_reason, first.content[1].input) == ("tool_use", {"terms": [1, 2]})

    messages = [user(text(10)), first.to_param(), user(RESULT | {"tool_use_id": first.content[1].id})]
    ask(tools=[TOOL], system=[text(5)], messages=messages)
    assert model.requests[1].blocks[-1] == "3"
    with pytest.raises(anthropic.BadRequestError, match="before a thinking block"):
        ask(tools=[TOOL], system=[text(6)], messages=messages)


def test_a_schema_from_the_sdk_is_accepted_and_counted(model, client, anthropic):
    class Claim(BaseModel):
        minimum: int = Field(ge=0)
        source: str | None

    class Turn(BaseModel):
        claims: list[Claim]

    schema = anthropic.transform_schema(Turn)
    prompt = {"model": SONNET, "messages": [user(text(10))]}
    prompt["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
    message = client.messages.create(max_tokens=10, **prompt)
    assert model.requests[0].schema == schema
    assert client.messages.count_tokens(**prompt).input_tokens == message.usage.input_tokens > 50


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"temperature": 0}, "temperature"),
        ({"max_tokens": 0}, "max_tokens"),
        ({"messages": []}, "one message"),
        ({"messages": [{"role": "user"}]}, "required: content"),
        ({"messages": ["hello"]}, "wrong type"),
        ({"messages": [user(text(1)), {"role": "assistant", "content": "{"}]}, "prefill"),
        ({"messages": [user(text(1, letter=" "))]}, "blank"),
        ({"system": [text(0)]}, "blank"),
        ({"system": "\ud83d"}, "surrogate"),
        ({"messages": [user(*[text(1, mark=True)] * 5)]}, "At most 4"),
        ({"tools": [TOOL], "tool_choice": {"type": "any"}}, "forced"),
        ({"tools": [TOOL, TOOL]}, "unique"),
        ({"tools": [TOOL | {"name": "docs.search"}]}, "tool name"),
        ({"tools": [TOOL | {"strict": True}]}, "additionalProperties"),
        ({"thinking": {"type": "disabled"}}, "thinking"),
        ({"model": OLD_HAIKU, "output_config": {"effort": "low"}}, "effort"),
        ({"messages": [user(text(1)), CALL, user(text(1))]}, "needs one tool_result"),
        ({"messages": [user(text(1)), CALL, user(text(1), RESULT)]}, "come first"),
        ({"messages": [user(RESULT)]}, "no tool_use"),
        (shaped({"type": "string", "maxLength": 9}), "maxLength"),
        (shaped({"oneOf": [{"type": "string"}]}), "oneOf"),
        (shaped({"type": "array", "items": {"type": "integer", "minimum": 1}}), "minimum"),
        (shaped({"type": "array", "minItems": 2}), "minItems"),
        (shaped({"type": "object"}), "additionalProperties"),
        (shaped({"$ref": "#"}), "Recursive"),
        (shaped({"$ref": "#/$defs/Gone"}), "does not define"),
        (shaped({}, properties={f"f{n}": {"type": "string"} for n in range(25)}), "25 optional"),
        (shaped({}, properties={f"f{n}": {"type": ["string", "null"]} for n in range(17)}), "17 union"),
    ],
)
def test_what_the_real_api_refuses_is_refused(model, http, changes, reason):
    headers = {"Authorization": f"Bearer {model.env['ANTHROPIC_API_KEY']}", "anthropic-version": "2026-10-21"}
    response = http.post(f"{model.url}/v1/messages", content=json.dumps(body(**changes)), headers=headers)
    assert response.status_code == 400
    assert model.refused == [response.json()["error"]["message"]]
    assert reason in model.refused[0]
    assert (model.requests, model.bill_usd) == ([], 0)


def test_a_wrong_key_or_version_is_refused(client, anthropic):
    with pytest.raises(anthropic.AuthenticationError):
        client.with_options(api_key="wrong").messages.create(**body())
    with pytest.raises(anthropic.BadRequestError, match="anthropic-version"):
        client.messages.create(**body(), extra_headers={"anthropic-version": "2023-06-01"})


def test_an_older_sdk_needs_leniency(model, http):
    headers = {"x-api-key": model.env["ANTHROPIC_API_KEY"], "anthropic-version": "2023-06-01"}
    assert http.post(f"{model.url}/v1/messages", json=body(temperature=1), headers=headers).status_code == 401
    model.lenient = True
    assert http.post(f"{model.url}/v1/messages", json=body(temperature=1), headers=headers).status_code == 200


def test_only_known_models_answer_and_unpriced_ones_are_free(model, client, anthropic):
    assert client.models.retrieve(SONNET).lifecycle == "active"
    with pytest.raises(anthropic.NotFoundError):
        client.models.retrieve("small")
    with pytest.raises(anthropic.NotFoundError):
        client.messages.create(**body(model="small"))
    model.models.add("small")
    assert client.messages.create(**body(model="small")).model == "small"
    assert model.bill_usd == 0


def test_a_very_long_prompt_costs_five_times_as_much_on_haiku(model, client):
    client.messages.create(**body(model=HAIKU, messages=[user(text(200_000))]))
    assert model.bill_usd == pytest.approx(5 * (200_000 * 0.10 + 3 * 0.50) / 1e6)


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (Reply(status=401), "AuthenticationError"),
        (Reply(status=500), "InternalServerError"),
        (Reply(status=529), "OverloadedError"),
        (Reply(status=429, retry_after=7), "RateLimitError"),
        (Reply(status=429, error_code="enforced_spend_limit_reached"), "EnforcedSpendLimitReachedError"),
    ],
)
def test_a_scripted_error_costs_nothing(model, client, reply, error, anthropic):
    model.script = lambda request: reply
    with pytest.raises(getattr(anthropic, error)) as raised:
        client.messages.create(**body())
    assert raised.value.response.headers.get("retry-after") == ("7" if reply.retry_after else None)
    assert (len(model.requests), model.refused, model.bill_usd) == (1, [], 0)


@pytest.mark.parametrize(("breaks", "error"), [("error_event", "APIStatusError"), ("cut", "APIConnectionError")])
def test_a_reply_that_breaks_off_is_still_billed(model, ask, breaks, error, anthropic):
    model.script = lambda request: Reply("Hello there.", breaks=breaks)
    with pytest.raises(getattr(anthropic, error)):
        ask()
    assert model.bill_usd == pytest.approx((10 * 2 + 3 * 10) / 1e6)
    assert not model.requests[0].aborted


def test_an_early_close_raises_nothing_and_leaves_no_stop_reason(model, client):
    model.script = lambda request: Reply("Hello there.", breaks="early_close")
    with client.messages.stream(**body()) as stream:
        assert stream.get_final_message().stop_reason is None


def test_leaving_a_held_reply_is_noticed_and_billed_in_full(model, client):
    model.script = lambda request: Reply("Hello there.", hold=threading.Event())
    with client.messages.stream(**body()) as stream:
        assert next(iter(stream)).type == "message_start"
        assert model.requests[0].finished_at is None
    eventually(lambda: model.requests[0].aborted)
    assert model.bill_usd == pytest.approx((10 * 2 + 3 * 10) / 1e6)


def test_a_growing_transcript_reads_what_came_before(model, ask):
    assert split(ask(messages=[user(text(600, mark=True), text(7))])) == (0, 600, 7)
    assert split(ask(messages=[user(text(600), text(50, mark=True), text(7))])) == (600, 50, 7)
    assert model.requests[1].cost_usd == pytest.approx((600 * 0.10 + 50 * 2.5 + 7 * 2 + 3 * 10) / 1e6)


@pytest.mark.parametrize(
    ("changes", "read"),
    [
        ({}, 1000),
        ({"messages": [user(text(400), *[text(1)] * 18, text(1, mark=True))]}, 1000),
        ({"messages": [user(text(400), *[text(1)] * 19, text(1, mark=True))]}, 600),
        ({"messages": [user(text(400, mark=True, letter="y"))]}, 600),
        ({"output_config": {"effort": "high"}}, 600),
        ({"tool_choice": {"type": "none"}}, 600),
        (shaped({"type": "string"}), 0),
        ({"tools": [TOOL]}, 0),
        ({"model": HAIKU}, 0),
    ],
)
def test_a_change_loses_the_cache_from_there_on(client, changes, read):
    prompt = body(system=[text(600, mark=True)], messages=[user(text(400, mark=True))])
    client.messages.create(**prompt)
    assert client.messages.create(**prompt | changes).usage.cache_read_input_tokens == read


@pytest.mark.parametrize(("name", "shortest"), [(SONNET, 512), (OLD_HAIKU, 4096)])
def test_a_short_prefix_goes_uncached(client, name, shortest):
    for tokens, expected in [(shortest - 1, (0, 0, shortest - 1)), (shortest, (0, shortest, 0))]:
        assert split(client.messages.create(**body(model=name, messages=[user(text(tokens, mark=True))]))) == expected


def test_an_entry_is_readable_only_once_its_response_has_started(model, client, anthropic):
    prompt, hold = body(messages=[user(text(600, mark=True))]), threading.Event()
    model.latency, model.first_token = 3600, 1
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(client.with_options(timeout=0.5).messages.create, **prompt)
        eventually(lambda: model.bill_usd)
        client.models.retrieve(SONNET)  # once this is served, the slow call has read its latency
        model.latency, model.script = 0, lambda request: Reply("Held.", hold=hold)
        with client.messages.stream(**prompt) as stream:
            assert split(next(iter(stream)).message) == (0, 600, 0)
            model.script = lambda request: Reply("Quick.")
            assert split(client.messages.create(**prompt)) == (600, 0, 0)
            hold.set()
            assert stream.get_final_text() == "Held."
        assert isinstance(slow.exception(), anthropic.APITimeoutError)


def test_an_entry_lasts_five_minutes_from_its_last_use():
    cache, prompt = Cache(), body(messages=[user(text(600, mark=True))])
    reads = []
    for now in (0, 299, 598, 899):
        lookup = cache.look_up(prompt, blocks_of(prompt), now)
        cache.keep(lookup, now)
        reads.append(lookup.usage.cache_read_input_tokens)
    assert reads == [0, 600, 600, 0]
