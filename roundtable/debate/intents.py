"""What code alone can tell from a reply. Anything less than certain is left to triage."""

import re
import unicodedata
from collections.abc import Iterable

from roundtable.debate.setup import Persona
from roundtable.debate.transcript import Intent

COMMANDS: dict[str, Intent] = {
    **dict.fromkeys(("stop", "halt", "cancel", "abort"), "stop"),
    **dict.fromkeys(("wrap up", "wrap it up", "summarise", "summarize"), "wrap_up"),
    **dict.fromkeys(("pause", "wait", "hold on"), "pause"),
    **dict.fromkeys(("resume", "continue"), "resume"),
    "": "aside",
}

# While the panel waits for an answer, any other command may be one: "Renew or cancel?" "Cancel."
UNMISTAKABLE = ("stop", "wrap up", "wrap it up", "pause", "resume", "")
THANKS = re.compile(r"(many )?(thanks|thank you|thx|cheers)( (all|everyone|team|folks|a lot|so much))?")

EMOJI = re.compile(r"(?<![^\W_]):[a-z0-9_+'-]+:|:[a-z0-9_+'-]+:(?![^\W_])")
REOPEN = re.compile(r"[\W_]*(?:please[\W_]+)?reopen(?![^\W_]|[*_`\s]*\?)[\s*_`:,.!–—-]*(.*)", re.IGNORECASE | re.DOTALL)


def bare(text: str) -> str:
    """A reply without its case, punctuation, formatting, emoji and "please"."""
    words = re.findall(r"[^\W_]+", EMOJI.sub(" ", unicodedata.normalize("NFKC", text).casefold()))
    return " ".join(word for word in words if word != "please")


def intent_of(text: str, *, may_answer: bool = False) -> Intent | None:
    words = bare(text)
    if THANKS.fullmatch(words):
        return "aside"
    return None if may_answer and words not in UNMISTAKABLE else COMMANDS.get(words)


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


def _named(text: str, panel: Iterable[Persona], pattern: str) -> list[str]:
    places = {}
    for persona in panel:
        name = f"(?:{re.escape(persona.name)}|{re.escape(persona.id)})"
        if match := re.search(pattern.format(name=name), text, re.IGNORECASE | re.MULTILINE):
            places[persona.id] = match.start()
    return sorted(places, key=places.__getitem__)
