"""What the Messages API refuses."""

import re
from collections.abc import Mapping
from itertools import groupby, pairwise

from roundtable.sandbox.model.exchange import Json, RefusedError
from roundtable.sandbox.model.prompt import Block, blocks_of, listed, schema_of
from roundtable.sandbox.model.schemas import check_schemas

API_KEY = "local-model-key"
VERSION = "2026-10-21"
OLD_VERSION = "2023-06-01"
SAMPLING = {"temperature", "top_p", "top_k"}
PROMPT_FIELDS = {"model", "messages", "system", "tools", "tool_choice", "thinking", "output_config", "cache_control"}
REPLY_FIELDS = {"max_tokens", "stream", "stop_sequences", "metadata", "service_tier"}
EFFORTS = ("low", "medium", "high", "xhigh", "max")
BLOCK_TYPES = {
    "system": {"text"},
    "user": {"text", "image", "document", "search_result", "tool_result"},
    "assistant": {"text", "thinking", "tool_use"},
}


def require(condition: object, reason: str, status: int = 400) -> None:
    if not condition:
        raise RefusedError(reason, status)


def check_headers(headers: Mapping[str, str], lenient: bool) -> None:
    known = headers.get("Authorization") == f"Bearer {API_KEY}" or (lenient and headers.get("x-api-key") == API_KEY)
    require(known, "Invalid API key: send it as Authorization: Bearer.", 401)
    versions = (VERSION, OLD_VERSION) if lenient else (VERSION,)
    require(headers.get("anthropic-version") in versions, f"The anthropic-version header must be {VERSION}.")


def read_prompt(body: Json, lenient: bool, counting: bool) -> list[Block]:
    """The blocks of an acceptable request. One that only counts tokens says nothing about a reply."""
    try:
        _check_settings(body, lenient, counting)
        _check_tools(body)
        _check_turns(body["messages"])
        blocks = blocks_of(body)
        _check_blocks(blocks)
    except UnicodeEncodeError:
        raise RefusedError("The request body is not valid JSON: it holds an unpaired surrogate.") from None
    except KeyError as error:
        raise RefusedError(f"Field required: {error.args[0]}.") from None
    except (AttributeError, TypeError) as error:
        raise RefusedError(f"A field has the wrong type: {error}.") from None
    return blocks


def _check_settings(body: Json, lenient: bool, counting: bool) -> None:
    extra = body.keys() - PROMPT_FIELDS - (set() if counting else REPLY_FIELDS) - (SAMPLING if lenient else set())
    require(not extra, f"Extra inputs are not permitted: {', '.join(sorted(extra))}.")
    require(isinstance(body["model"], str), "model must be a string.")
    require(counting or (type(body["max_tokens"]) is int and body["max_tokens"] > 0), "max_tokens must be 1 or more.")
    old = body["model"] == "claude-haiku-4-5"
    if effort := (body.get("output_config") or {}).get("effort"):
        require(not old, "This model does not support effort.")
        require(effort in EFFORTS, f"effort must be one of {', '.join(EFFORTS)}.")
    if thinking := body.get("thinking"):
        require(old or thinking["type"] == "adaptive", "On this model, thinking cannot be disabled or given a budget.")


def _check_tools(body: Json) -> None:
    tools = body.get("tools") or []
    names = [tool["name"] for tool in tools]
    require(len(set(names)) == len(names), "Tool names must be unique.")
    for tool in tools:
        require(re.fullmatch(r"[a-zA-Z0-9_-]{1,128}", tool["name"]), f"Invalid tool name: {tool['name']!r}.")
        custom = tool.get("type") in (None, "custom")
        require(not custom or tool["input_schema"]["type"] == "object", "A tool's input_schema must be an object.")
        combined = custom and tool["input_schema"].keys() & {"anyOf", "oneOf", "allOf"}
        require(not combined, "input_schema does not support oneOf, allOf, or anyOf at the top level.")
    if choice := body.get("tool_choice"):
        may_force = body["model"].startswith("claude-haiku")
        require(choice["type"] in ("auto", "none") or may_force, "This model does not support a forced tool_choice.")
        require(choice["type"] in ("auto", "none") or tools, "A forced tool_choice needs tools.")
    strict = [tool["input_schema"] for tool in tools if tool.get("strict")]
    require(len(strict) <= 20, "At most 20 tools may be strict.")
    schema = schema_of(body)
    check_schemas(strict if schema is None else [schema, *strict])


def _check_turns(messages: list[Json]) -> None:
    require(messages, "At least one message is required.")
    for message in messages:
        require(message["role"] in ("user", "assistant"), "A message's role must be user or assistant.")
        require(message["content"], "A message's content must not be empty.")
    require(messages[-1]["role"] == "user", "Assistant prefill is not supported: end with a user message.")
    turns = [
        [block for message in run for block in listed(message["content"])]
        for _, run in groupby(messages, lambda message: message["role"])
    ]
    for before, turn in pairwise([[], *turns]):
        calls = sorted(block["id"] for block in before if block["type"] == "tool_use")
        results = [block for block in turn if block["type"] == "tool_result"]
        answered = sorted(block["tool_use_id"] for block in results)
        require(set(answered) <= set(calls), "A tool_result has no tool_use in the message before it.")
        require(answered == calls, "Each tool_use needs one tool_result in the next message.")
        require(turn[: len(results)] == results, "tool_result blocks must come first in their message.")


def _check_blocks(blocks: list[Block]) -> None:
    marks = sum(block.marked for block in blocks)
    require(marks <= 4, f"At most 4 blocks may have cache_control; found {marks}.")
    digest = ""
    for block in blocks:
        ttl = (block.content.get("cache_control") or {}).get("ttl", "5m")
        require(ttl == "5m", "The local model keeps cache entries for five minutes only: leave out ttl.")
        if block.role in BLOCK_TYPES:
            kind = block.content["type"]
            require(kind in BLOCK_TYPES[block.role], f"A {kind} block is not allowed in {block.role} content.")
            empty_result = kind == "tool_result" and block.content.get("content") == ""
            require(empty_result or all(text.strip() for text in block.texts), "Text blocks must not be blank.")
            if kind == "thinking":
                require(not block.marked, "A thinking block cannot have cache_control.")
                require(block.content["signature"] == digest, "The prompt before a thinking block has changed.")
        digest = block.digest
