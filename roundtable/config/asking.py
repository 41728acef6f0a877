"""From what a person typed to the setup of a debate."""

import re
from collections.abc import Iterable
from itertools import chain, repeat
from typing import Any

from rapidfuzz.distance import OSA

from roundtable.config.catalog import Catalog
from roundtable.config.errors import ConfigError
from roundtable.config.formats import distinct
from roundtable.config.schema import ChannelDefaults
from roundtable.config.settings import Settings, configured_company
from roundtable.debate.setup import MAX_PANEL, MAX_QUESTION_CHARS, MAX_ROUNDS, Attachment, Format, Frozen, Setup

MENTION = r"<@([UW]\w+)(?:\|[^>]*)?>"
NAME = r"@?[\w-]+"
# Each option: the shape of its value, and an example.
OPTIONS = {
    "format": (NAME, "format:board"),
    "panel": (rf"{NAME}(?:\s*,\s*{NAME}(?![\w:-]))*", "panel:finance,legal"),
    "rounds": (r"\d{1,9}", "rounds:2"),
    "budget": (r"\$?(?:\d{0,9}\.\d+|\d{1,9}(?:,\d\d?)?)\$?", "budget:0.50 (in dollars)"),
    "company": (NAME, "company:startup"),
    "decider": (rf"\s*{MENTION}(?:[\s,]*{MENTION})*", "decider:@someone, picking the person from Slack's list"),
    "urgent": ("yes|no|true|false", "urgent:yes"),
}
# A colon with a space after it is punctuation, and one with slashes is a link. Slack wants a space before a mention.
KEY = re.compile(r"([a-z]+)([:=])(?=[^\s/])|(deciders?)(:)(?=\s+<@)", re.IGNORECASE | re.ASCII)


class BadRequest(Exception):
    """The request cannot be run. The message is plain text for the asker, and names the fix."""


class Request(Frozen):
    question: str
    format: str | None = None
    panel: tuple[str, ...] = ()
    rounds: int | None = None
    budget: float | None = None
    company: str | None = None
    deciders: tuple[str, ...] = ()
    urgent: bool = False


def parse(text: str) -> Request:
    """The options at the start of a command's text, and the question after them, which may be empty."""
    rest = text.strip()
    found: dict[str, Any] = {}
    while (start := KEY.match(rest)) and (key := _option(start[1] or start[3], start[2] or start[4])):
        shape, example = OPTIONS[key]
        value = re.match(rf"({shape})(?:[,;]?(?:\s+|$))", rest[start.end() :], re.IGNORECASE)
        if not value:
            raise BadRequest(f"Write {key} like {example}. If it begins your question, put a space after the colon.")
        if key == "decider":
            found["deciders"] = [*found.get("deciders", ()), *re.findall(MENTION, value[1])]
        elif key in found:
            raise BadRequest(f"{key} is given twice. Give it once, like {example}.")
        else:
            found[key] = _value(key, value[1].lower())
        rest = rest[start.end() + value.end() :]
    return Request(question=rest, **found)


def _option(word: str, sign: str) -> str | None:
    """The option that a word is, or None if it begins the question. A near miss is neither."""
    if word.lower() in OPTIONS and sign == ":":
        return word.lower()
    for key, (_, example) in OPTIONS.items():
        if OSA.distance(word.lower(), key) <= 1:
            raise BadRequest(
                f"{word}{sign} is not an option. Did you mean {key}, as in {example}? "
                f"If it begins your question, put a space after “{sign}”."
            )
    return None


def _value(key: str, text: str) -> object:
    if key == "panel":
        return re.findall(r"[\w-]+", text)
    if key == "budget":
        return float(text.strip("$").replace(",", "."))
    return int(text) if key == "rounds" else text


def setup_for(
    settings: Settings, request: Request, *, asker: str = "", channel: str = "", attachments: Iterable[Attachment] = ()
) -> Setup:
    """The request comes first, then the channel's defaults, then the format's file, then the config."""
    config, catalog = settings.config, settings.catalog()
    defaults = config.channels.get(channel, ChannelDefaults())
    cap = config.budget.debate_usd if defaults.budget is None else defaults.budget
    _check_limits(request, cap)
    _check_for_spaced_option(request.question, catalog, cap)
    deciders = tuple(dict.fromkeys(request.deciders or defaults.decider or filter(None, [asker])))
    if asker and len(deciders) < config.approval.quorum:
        raise BadRequest(
            f"A decision here takes {config.approval.quorum} approvals, so name at least that many deciders before "
            "the question, like decider:@someone,@another."
        )
    try:
        rules = _rules(
            catalog,
            request.format or defaults.format or config.debate.format,
            request.panel or defaults.panel,
            request.rounds or defaults.rounds,
        )
        if request.company:
            profiles = [catalog.companies.find(request.company).profile]
        else:
            profiles = (
                [configured_company(catalog, name).profile] if (name := defaults.company or config.company) else []
            )
    except ConfigError as error:
        raise BadRequest(str(error)) from None
    return Setup(
        question=request.question.strip(),
        format=rules,
        budget_usd=cap if request.budget is None else request.budget,
        triage_model=config.models.triage,
        asker=asker,
        deciders=deciders,
        quorum=config.approval.quorum,
        urgent=request.urgent,
        memory=config.memory == "channel",
        attachments=(*attachments, *(Attachment(kind="text", name="company.md", ref=text) for text in profiles)),
        **config.debate.model_dump(exclude={"format", "max_rounds", "on_split"}),
    )


def _check_limits(request: Request, cap: float) -> None:
    length = len(request.question.strip())
    if not length:
        raise BadRequest("There is no question. Put it after any options, like format:board Should we open on Sundays?")
    if length > MAX_QUESTION_CHARS:
        raise BadRequest(
            f"The question has {length:,} characters, and the limit is {MAX_QUESTION_CHARS:,}. "
            "Shorten it, and attach the detail as a file."
        )
    if request.rounds is not None and not 1 <= request.rounds <= MAX_ROUNDS:
        raise BadRequest(f"rounds must be from 1 to {MAX_ROUNDS}.")
    if request.budget is not None and not 0 <= request.budget <= cap:
        raise BadRequest(f"budget may only lower the cap for a debate. Give an amount from 0 to ${cap:,.2f}.")


def _check_for_spaced_option(question: str, catalog: Catalog, cap: float) -> None:
    """`budget: 0.50 …` was meant as an option, unlike `budget: 5000 for the offsite?`, and must not pass unheeded."""
    if not (start := re.match(r"([a-z]+): +\$?([\w.-]+)[\w,-]*\s", question)):
        return
    key, word = start.groups()
    names: dict[str, Iterable[str]] = {
        "format": catalog.formats,
        "panel": catalog.personas,
        "company": catalog.companies,
        "urgent": ["yes"],
    }
    most = {"rounds": MAX_ROUNDS, "budget": cap}.get(key, -1)
    if word in names.get(key, ()) or (re.fullmatch(r"\d*\.?\d+", word) and float(word) <= most):
        raise BadRequest(
            f"An option has no space after its colon, like {OPTIONS[key][1]}. "
            f"If “{key}:” begins your question, write it with a capital."
        )


def _rules(catalog: Catalog, name: str, panel: tuple[str, ...], rounds: int | None) -> Format:
    preset = catalog.formats.find(name)
    most = rounds or preset.rules.max_rounds
    rules = preset.rules.model_copy(update={"max_rounds": most, "min_rounds": min(preset.rules.min_rounds, most)})
    if not panel:
        if preset.unseated:
            raise BadRequest(preset.unseated)
        return rules
    named = dict.fromkeys(catalog.personas.find(each).persona for each in dict.fromkeys(panel))
    if len(named) > MAX_PANEL:
        raise BadRequest(f"A panel has at most {MAX_PANEL} seats, and this has {len(named)}. Name fewer.")
    sides = zip(named, chain(preset.positions, repeat("")), strict=False)
    seated = distinct(persona.model_copy(update={"position": position}) for persona, position in sides)
    return rules.model_copy(update={"panel": seated, "pool": (), "picks": 0})
