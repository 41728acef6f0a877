"""What people mean when they do not quite follow the grammar. It is done if it is clear, and refused if not.

Nothing that looks like an option passes unheeded: it may be the one that lowers the cap, or keeps a question private.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from roundtable.config.asking import MENTION, OPTIONS, BadRequest, Request, parse
from roundtable.config.catalog import Catalog
from roundtable.config.named import ByName
from roundtable.config.until import SPAN, WEEKDAYS
from roundtable.debate.setup import MAX_PANEL, MAX_ROUNDS

QUOTED = re.compile(r'https?://[^\s>]+|```.*?```|`[^`\n]*`|"[^"\n]*"|“[^”\n]*”', re.DOTALL)
LOOKS_LIKE_ONE = re.compile(rf"(?<![\w/.=&#-])({'|'.join(OPTIONS)})( ?[:=] *)({MENTION}|[$@]?[\w.-]*\w)", re.IGNORECASE)
WANTS_PRIVACY = re.compile(
    r"\W*(?i:(?:in )?private(?:ly)?|confidential(?:ly)?)"
    r"(?:\s*[:,\])\n]|\s+-|\s+(?:Should|Shall|Do|Is|Can|How|Wh[a-z]+)\b)"
)
AFTERWORD = re.compile(r"[?？]\s+([A-Za-z]+[:=]\S+)$")
TIME_OF_DAY = re.compile(r"(?:at )?\d\d?(?::\d\d| ?[ap]m\b)", re.IGNORECASE)
PANEL = re.compile(rf"(?<!\S)panel:{OPTIONS['panel'][0]}", re.IGNORECASE)
ANOTHER_NAME = re.compile(r"[,\s]+(?:(?:and|&amp;|&|\+)\s+)?@?([\w-]+)(?=[\s,]|$)")


def understood(text: str, catalog: Catalog, cap: float) -> Request:
    """A person's request, whose options may come before the question or after it."""
    text = _with_commas(text.strip(), catalog)
    start = parse(text)
    before, question = text.removesuffix(start.question), start.question
    after = ""
    for found in _meant(question, catalog, cap):
        head, tail = question[: found.start()], question[found.start() :].rstrip(".")
        if not parse(tail).question:
            question, after = head.rstrip(" ,;\n"), tail
            break
        key = found[1].lower()
        raise BadRequest(
            f"“{key}{found[2]}…” looks like an option. Write it like {OPTIONS[key][1]}, with no space after its colon, "
            "before or after the question. If it is part of your question, put it in quotes."
        )
    if afterword := AFTERWORD.search(question):
        parse(afterword[1])  # refuses a misspelt option
    request = parse(f"{before} {after}").model_copy(update={"question": question})
    if request.private is None and WANTS_PRIVACY.match(question):
        raise BadRequest("To ask in private, begin with private:yes. To ask this in the open, begin with private:no.")
    if start.until and TIME_OF_DAY.match(question):
        raise BadRequest(
            "until takes no time of day: a day ends at 17:00. For another time, give hours, like until:4h."
        )
    return request


def _with_commas(text: str, catalog: Catalog) -> str:
    """`panel:finance legal Should we…` seats both, but in `panel:finance legal fees are up…` who can say?"""
    if not (panel := PANEL.search(QUOTED.sub(_blank, text))):
        return text
    names, end = [], panel.end()
    while (another := ANOTHER_NAME.match(text, end)) and catalog.personas.id_for(another[1]):
        names.append(another[1])
        end = another.end()
    following = text[end:].lstrip(", \n")
    if not names or ("," in panel[0] and not names[0].islower()):
        return text
    if names[-1].islower() and (not following or following[0].isupper() or LOOKS_LIKE_ONE.match(following)):
        return ",".join([text[: panel.end()], *names]) + text[end:]
    if "," in panel[0]:  # the asker knows how to list names, so this word is not one
        return text
    raise BadRequest(
        f"To seat several, write {','.join([panel[0], *names[:MAX_PANEL]])}. "
        f"If “{names[0]}” begins your question, put the option after the question."
    )


def _meant(question: str, catalog: Catalog, cap: float) -> Iterator[re.Match[str]]:
    """The places in a question where an option was meant, unlike `format:json` or `Budget: 5000 for the offsite?`."""
    names: dict[str, ByName[Any]] = {"format": catalog.formats, "panel": catalog.personas, "company": catalog.companies}
    for found in LOOKS_LIKE_ONE.finditer(QUOTED.sub(_blank, question)):
        key, sign, value = found[1].lower(), found[2], found[3].lower().lstrip("$@")
        after_the_question = question[: found.start()].rstrip().endswith(("?", "？"))
        prose = sign.endswith(" ") and not (after_the_question and value.startswith("<@"))
        at_end = not question[found.end() :].strip(" .")
        if key == "private":
            meant = value in ("yes", "true", "y", "on") or (not prose and value in ("no", "false"))
        elif after_the_question and not prose:
            meant = True
        elif prose and not (found[1].islower() and (at_end or not found.start())):
            meant = False
        elif key in names:
            meant = bool(names[key].id_for(value) or get_close_matches(value, names[key], cutoff=0.8))
        elif key in ("rounds", "budget"):
            meant = bool(re.fullmatch(r"\d*\.?\d+", value)) and float(value) <= (cap if key == "budget" else MAX_ROUNDS)
        elif key == "until":
            meant = bool(SPAN.fullmatch(value) or value in (*WEEKDAYS, "today", "tomorrow") or not prose)
        else:
            meant = value in ("yes", "true") if key == "urgent" else value.startswith("<@") or found[3][0] == "@"
        if meant:
            yield found


def _blank(quotation: re.Match[str]) -> str:
    return "…" * len(quotation[0])
