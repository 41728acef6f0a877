"""The fields that each kind of call answers with, and how a reply's text becomes them."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, TypeVar

import anthropic
from anthropic.types import Message
from pydantic import BaseModel, ValidationError

from roundtable.debate.errors import EffectError
from roundtable.debate.setup import Persona
from roundtable.debate.transcript import Intent

UNUSABLE = {"max_tokens": "was cut off", "refusal": "was a refusal", "tool_use": "was only calls to tools"}
THOUGHTS = re.compile(r"<think>.*?(</think>|\Z)", re.DOTALL)
ATTEMPTED_JSON = re.compile(r'\A\s*(```\w*\s*)?\[?\s*\{|\{\s*"\w+"\s*:')
TAGS = "turn|task|person|member|question|source|earlier"  # every tag that the templates use
TAG = re.compile(rf"</?(?:{TAGS})\b[^>]*>")


class ClaimShape(BaseModel):
    claim: str
    source: str = ""


class TurnShape(BaseModel):
    say: str
    vote: str = ""
    evidence: list[ClaimShape] = []
    because: str = ""
    ask: str = ""


class FrameShape(BaseModel):
    options: list[str]
    safest_first: list[str] = []
    language: str = ""
    panel: list[str] = []
    opponent: str = ""


class BriefShape(BaseModel):
    headline: str
    option: str = ""
    reasons: list[str] = []
    missing_fact: str = ""
    otherwise: list[str] = []
    assumptions: list[str] = []
    answered: list[int] = []
    difference: str = ""
    extra: str = ""


class FollowUpShape(BaseModel):
    remark: bool = False
    say: str


class TriageShape(BaseModel):
    intent: Intent


Shape = TypeVar("Shape", bound=BaseModel)


@cache
def schema_of(shape: type[BaseModel]) -> dict[str, Any]:
    """The schema to send. Every field is required there; the defaults are for servers that do not enforce it."""

    def tighten(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        kept = {key: tighten(value) for key, value in node.items() if key not in ("title", "description")}
        return {**kept, "required": list(kept["properties"])} if "properties" in kept else kept

    return dict(tighten(anthropic.transform_schema(shape)))


def read(reply: Message, shape: type[Shape]) -> Shape | str:
    """The reply's fields or, from a server that ignores schemas, its prose. Anything in between is an error."""
    if reply.stop_reason not in ("end_turn", "stop_sequence"):
        raise unusable(UNUSABLE.get(reply.stop_reason or "", "was incomplete"))
    text = THOUGHTS.sub("", "".join(block.text for block in reply.content if block.type == "text")).strip()
    if not text:
        raise unusable("was blank")
    if not ATTEMPTED_JSON.search(text):
        return text.encode(errors="replace").decode()
    try:
        return shape.model_validate_json(text[text.index("{") : text.rfind("}") + 1])
    except ValidationError:
        raise unusable("could not be read") from None


def unusable(why: str) -> EffectError:
    return EffectError("error", f"The model's reply {why}.")


def own_words(text: str, speaker: Persona, everyone: Iterable[Persona]) -> str:
    """What the speaker said for itself, without its name in front or the lines that it wrote for others."""
    names = {name.casefold(): persona.id for persona in (*everyone, speaker) for name in (persona.id, persona.name)}
    label = rf"^[ \t>#*_-]*({'|'.join(map(re.escape, names))})(?: \(AI\))?[*_]*[ \t]*[:：][*_]*"
    untagged = next((part for part in TAG.split(text) if part.strip()), "")
    opening, *labelled = re.split(label, untagged, flags=re.IGNORECASE | re.MULTILINE)
    own = [
        words
        for name, words in zip(labelled[::2], labelled[1::2], strict=True)
        if names.get(name.casefold()) == speaker.id
    ]
    return next((words.strip() for words in (opening, *own) if words.strip()), "")
