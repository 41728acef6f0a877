"""The ways to read a typed request. Nothing that looks like an option passes unheeded, and nothing is guessed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rapidfuzz.distance import OSA

from roundtable.config.asking import MENTION, OPTIONS, BadRequest, Request, parse
from roundtable.config.catalog import Catalog
from roundtable.config.named import ByName

QUOTED = re.compile(r'https?://[^\s>]+|```.*?```|`[^`\n]*`|"[^"\n]*"|“[^”\n]*”', re.DOTALL)
WORD = re.compile(r"(?<![\w/.=&#@'’-])(?P<dashes>--?|[—–])?(?P<word>(?:in )?(?=priv|conf)[a-z]+|[a-z]+)\b", re.I)
SIGN = re.compile(r"[ \t]*[:=：]\s*|[ \t]+")
VALUE_ENDS = r"(?=[.,;:!?？)\]*_]*(?:\s|$))"
# What may stand between options, or between them and an end of the text.
BETWEEN = re.compile(r"(?:[\s.,;:!?？()\[\]*_—–-]|please|pls|thanks|thank you)*", re.IGNORECASE)
CLAUSE_ENDS = re.compile(r"\s*[.,;:!)\]]")
ANOTHER_NAME = re.compile(r"[,\s]+(?:(?:and|&amp;|&|\+)\s+)?@?([\w-]+)(?=[\s,.]|$)")
TIME_OF_DAY = re.compile(r"\s*(?:at )?\d\d?(?::\d\d| ?[ap]m\b)", re.IGNORECASE)
SPELLINGS = {
    **{key: key for key in OPTIONS},
    **dict.fromkeys(("privately", "confidential", "confidentially"), "private"),
}


@dataclass(frozen=True)
class Found:
    """Part of a text that looks like an option."""

    start: int
    end: int
    key: str
    value: str
    exact: bool = False  # written as the manual says
    marked: bool = False  # written as no sentence is, so it counts in the middle of one too
    prose: bool = False  # a plain word, which the question keeps in either reading


def readings(text: str, catalog: Catalog, *, private: bool = False) -> list[str]:
    """The text with its options first and well written.

    If some part may or may not be an option, there are two: the first takes it for one, and the second does not.
    """
    text = text.strip()
    found = list(_look_alikes(text, catalog))
    opening, closing = _run(text, found), _run(text, found[::-1], from_end=True)
    after = [each for each in closing if _known(each, catalog) and not re.search("[?？]", text[each.end :])]
    sure = [each for each in found if each.exact and each in opening + after]
    possible = [each for each in found if each.marked or each in opening or each in closing]
    if any(each.key == "until" and TIME_OF_DAY.match(text, each.end) for each in sure):
        raise BadRequest(
            "until takes no time of day: a day ends at 17:00. For another time, give hours, like until:4h."
        )
    if private or any(each.key == "private" for each in sure):  # the place or an option has settled that
        possible = [each for each in possible if each.key != "private" or each in sure]
    widened = [_with_more_names(text, each, catalog) if each.key == "panel" else each for each in possible]
    return list(dict.fromkeys([_rewritten(text, widened), _rewritten(text, sure)]))


def request_of(reading: str) -> Request:
    options, _, question = reading.partition("\n")
    return parse(options).model_copy(update={"question": question})


def _look_alikes(text: str, catalog: Catalog) -> Iterator[Found]:
    unquoted, end = QUOTED.sub(lambda quotation: "…" * len(quotation[0]), text), 0
    for word in WORD.finditer(unquoted):
        spelt = word["word"].lower().removeprefix("in ")
        key = next((key for spelling, key in SPELLINGS.items() if OSA.distance(spelt, spelling) <= 1), None)
        if key and word.start() >= end and (found := _option_at(unquoted, word, key, catalog)):
            end = found.end
            yield found


def _option_at(text: str, word: re.Match[str], key: str, catalog: Catalog) -> Found | None:
    sign = SIGN.match(text, word.end())
    rest, dashes, right = text[sign.end() :] if sign else "", bool(word["dashes"]), word["word"].lower() == key
    punctuated = bool(sign and sign[0].strip())
    tight = bool(sign and not sign[0][-1].isspace())
    fitting = re.match(f"(?:{OPTIONS[key][0]}){VALUE_ENDS}", rest, re.IGNORECASE)
    names_people = bool(fitting and re.match(MENTION, fitting[0].strip()))
    if key == "with" and not (names_people or (right and tight)):  # too many words are a letter away from it
        return None
    if key == "private" and not fitting and not tight:
        marked = dashes or bool(CLAUSE_ENDS.match(text, word.end()))
        return Found(word.start(), word.end(), key, "yes", marked=marked, prose=not dashes)
    value = fitting or re.match(r"\S+", rest)
    if not (sign and value):
        return None
    exact = right and not dashes and (sign[0] == ":" or (names_people and sign[0].strip() == ":"))
    after_question = text[: word.start()].rstrip().endswith(("?", "？"))
    marked = tight or dashes or (punctuated and (after_question or key == "private"))
    found = Found(word.start(), sign.end() + value.end(), key, value[0].strip(), exact, marked)
    plausible = fitting and _known(found, catalog) and (key != "until" or "<@" in text)
    return found if punctuated or dashes or plausible else None


def _known(found: Found, catalog: Catalog) -> bool:
    """False for a name that nothing has, as in `format:json`."""
    names: dict[str, ByName[Any]] = {"format": catalog.formats, "panel": catalog.personas, "company": catalog.companies}
    return found.key not in names or all(map(names[found.key].id_for, re.findall(r"[\w-]+", found.value)))


def _run(text: str, found: list[Found], *, from_end: bool = False) -> list[Found]:
    """Those that follow one another from one end of the text."""
    run, at = [], len(text) if from_end else 0
    for each in found:
        if not BETWEEN.fullmatch(text[each.end : at] if from_end else text[at : each.start]):
            break
        run.append(each)
        at = each.start if from_end else each.end
    return run


def _with_more_names(text: str, panel: Found, catalog: Catalog) -> Found:
    """`panel:finance legal …` may seat both, or `legal` may begin the question."""
    value, end = panel.value, panel.end
    while (another := ANOTHER_NAME.match(text, end)) and catalog.personas.id_for(another[1]):
        value, end = f"{value},{another[1]}", another.end()
    return Found(panel.start, end, panel.key, value)


def _rewritten(text: str, options: list[Found]) -> str:
    """A line of options, and then the question without them."""
    cut = [each for each in options if not each.prose]
    starts, ends = [*(each.start for each in cut), len(text)], [0, *(each.end for each in cut)]
    parts = [text[end:start] for end, start in zip(ends, starts, strict=True)]
    for n in range(len(cut)):
        parts[n], parts[n + 1] = parts[n].rstrip(" \n,;([*_—–-"), parts[n + 1].lstrip(" \n.,;:!)]*_—–-")
    question = "".join(part if part.startswith(("?", "？")) else f" {part}" for part in parts if part).strip()
    written = (f"{each.key}:{' '.join(each.value.split())}" for each in options)
    return " ".join(dict.fromkeys(written)) + f"\n{question}"
