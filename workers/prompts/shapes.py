"""The fields that each kind of call answers with."""

import re
from collections.abc import Iterable

from pydantic import BaseModel

from roundtable.debate.setup import Persona
from roundtable.debate.transcript import Intent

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
