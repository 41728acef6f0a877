"""What we ask of a model and what it answers, whoever serves it."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, reduce
from operator import or_
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, create_model

Json = dict[str, Any]
Shape = TypeVar("Shape", bound=BaseModel)
Stop = Literal["done", "tools", "cut_off", "refusal", "too_long", "off_schema", "incomplete"]

SCHEMA_KEYWORDS = ("type", "enum", "const", "$ref")


@dataclass(frozen=True)
class Text:
    text: str
    cached: bool = False  # a cache breakpoint follows it


@dataclass(frozen=True)
class Image:
    data: bytes  # at most 3.7 MB, and 8,000 pixels a side
    media_type: Literal["image/png", "image/jpeg", "image/gif", "image/webp"]

    @property
    def base64(self) -> str:
        return b64encode(self.data).decode()


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: Json


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: object


@dataclass(frozen=True)
class ToolAnswer:
    call: str  # its id
    text: str
    is_error: bool = False


@dataclass(frozen=True)
class Usage:
    """Tokens. The three kinds of input do not overlap, and output includes thinking."""

    fresh: int = 0
    written: int = 0
    read: int = 0
    output: int = 0


@dataclass(frozen=True)
class Reply:
    text: str
    stop: Stop
    usage: Usage | None  # None from a server that does not report it
    tool_calls: Sequence[ToolCall] = ()
    refusal: str = ""  # its category
    shaped: bool = True  # False if the schema had to be left off, so that tools could be called
    verbatim: Any = None  # the provider's own form, which must go back unchanged with the tools' answers


@dataclass(frozen=True)
class Request(Generic[Shape]):
    purpose: str
    model: str  # as the config names it
    system: Sequence[Text]
    content: Sequence[Text | Image]
    shape: type[Shape]  # the fields of the answer
    max_tokens: int
    tools: Sequence[Tool] = ()
    seconds: float = 300
    effort: str = "low"
    may_use_tools: bool = True  # tools may be listed only to keep the cached prefix the same
    exchanges: Sequence[tuple[Reply, Sequence[ToolAnswer]]] = ()  # the tool calls so far
    among: tuple[type[BaseModel], ...] = ()  # if given, the schema is of an `answer` in any of these shapes

    @property
    def schema(self) -> Json:
        shape: type[BaseModel] = _any_of(self.among) if self.among else self.shape
        return _schema_of(shape)

    @property
    def cached_prefix(self) -> list[str]:
        """The texts up to the last breakpoint."""
        texts = [block for block in (*self.system, *self.content) if isinstance(block, Text)]
        end = max((number for number, block in enumerate(texts, 1) if block.cached), default=0)
        return [block.text for block in texts[:end]]


@cache
def _any_of(shapes: tuple[type[BaseModel], ...]) -> type[BaseModel]:
    return create_model("Answer", answer=(reduce(or_, shapes), ...))


@cache
def _schema_of(shape: type[BaseModel]) -> Json:
    """The part of a shape's schema that every API enforces. Defaults are only for servers that enforce nothing."""
    return _strict(shape.model_json_schema())


def _strict(node: Json) -> Json:
    kept = {key: node[key] for key in SCHEMA_KEYWORDS if key in node}
    for key in ("$defs", "properties"):
        if key in node:
            kept[key] = {name: _strict(child) for name, child in node[key].items()}
    if "items" in node:
        kept["items"] = _strict(node["items"])
    if "anyOf" in node:
        kept["anyOf"] = [_strict(child) for child in node["anyOf"]]
    if node.get("type") == "object":
        kept |= {"additionalProperties": False, "required": list(node.get("properties", ()))}
    return kept
