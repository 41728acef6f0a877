"""What code alone can tell from a reply. Anything less than certain is left to triage."""

import re
import unicodedata
from collections.abc import Iterable

from roundtable.debate.setup import Persona
from roundtable.debate.transcript import Meaning, Reply
from roundtable.text import one_line

NOTHING = re.compile(r"(sorry )?(i have |i ve )?nothing (to add|from me)( sorry| thanks)?|pass|no idea|i don t know")
NAMED = re.compile(r"[\s*_`]*(option|object|objection)[*_`]*\s*[:：][*_`]*\s*(\S.*)", re.IGNORECASE | re.DOTALL)
ASK = re.compile(r"[\s*_`]*(?:please )?ask\s+(@.*)", re.IGNORECASE | re.DOTALL)
LABEL_CHARS = 120
THANKS = re.compile(r"(many )?(thanks|thank you|thx|cheers)( (all|everyone|team|folks|a lot|so much))?")

EMOJI = re.compile(r"(?<![^\W_]):[a-z0-9_+'-]+:|:[a-z0-9_+'-]+:(?![^\W_])")
REOPEN = re.compile(r"[\W_]*(?:please[\W_]+)?reopen(?![^\W_]|[*_`\s]*\?)[\s*_`:,.!–—-]*(.*)", re.IGNORECASE | re.DOTALL)


def bare(text: str) -> str:
    """A reply without its case, punctuation, formatting, emoji and "please"."""
    words = re.findall(r"[^\W_]+", EMOJI.sub(" ", unicodedata.normalize("NFKC", text).casefold()))
    return " ".join(word for word in words if word != "please")


def is_courtesy(text: str) -> bool:
    return not bare(text) or bool(THANKS.fullmatch(bare(text)))


def has_nothing(text: str) -> bool:
    return bool(NOTHING.fullmatch(bare(text)))


def meaning_of(reply: Reply) -> Meaning | None:
    """`option: …`, `object: …` and `ask @someone …`."""
    if named := NAMED.fullmatch(reply.text):
        label = one_line(named[2].partition("\n")[0], LABEL_CHARS) if named[1].casefold() == "option" else ""
        return Meaning(intent="steer", option=label, objects=not label, answers=())
    asked = ASK.fullmatch(reply.text)
    return Meaning(intent="invite", question=asked[1]) if asked and reply.mentions else None


def without_label(text: str) -> str:
    """The words after `object:` or `option:`."""
    return named[2] if (named := NAMED.fullmatch(text)) else text


def reopening(text: str) -> str | None:
    """What changed, if the reply asks to reopen the debate."""
    match = REOPEN.fullmatch(text)
    return match[1].strip() if match else None


def mentioned(text: str, panel: Iterable[Persona]) -> list[str]:
    """The personas named with an @."""
    return _named(text, panel, r"(?<!\w)@{name}(?![a-z0-9])")


def addressed(text: str, panel: Iterable[Persona]) -> list[str]:
    """The personas that a person speaks to: `@Finance` anywhere, or `Finance,` or `finance:` opening a sentence."""
    return _named(text, panel, r"(?<!\w)@{name}(?![a-z0-9])|(?:^|[.!?]\s)[\s*_]*{name}(?: \(AI\))?[*_]*\s*[,:、：]")


def called_by_name(text: str, names: Iterable[str]) -> list[str]:
    return addressed(text, [Persona(id=name, name=name, prompt="", model="") for name in names])


def _named(text: str, panel: Iterable[Persona], pattern: str) -> list[str]:
    places = {}
    for persona in panel:
        name = f"(?:{re.escape(persona.name)}|{re.escape(persona.id)})"
        if match := re.search(pattern.format(name=name), text, re.IGNORECASE | re.MULTILINE):
            places[persona.id] = match.start()
    return sorted(places, key=places.__getitem__)
