"""From what a person typed to the setup of a debate."""

import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, tzinfo
from itertools import chain, repeat
from typing import Any

from roundtable.config.catalog import Catalog
from roundtable.config.errors import ConfigError
from roundtable.config.formats import Preset, distinct
from roundtable.config.schema import ChannelDefaults, Config
from roundtable.config.settings import Settings, configured_company
from roundtable.config.team import Profile, Team
from roundtable.config.until import moment
from roundtable.debate.setup import (
    MAX_INVITED,
    MAX_PANEL,
    MAX_QUESTION_CHARS,
    MAX_ROUNDS,
    Attachment,
    Format,
    Frozen,
    Setup,
)

MENTION = r"<@([UW]\w+)(?:\|[^>]*)?>"
NAME = r"@?[\w-]+"
PEOPLE = rf"\s*{MENTION}(?:[\s,]*(?:(?:and|&amp;)\s+)?{MENTION})*"
# Each option: the shape of its value, and an example.
OPTIONS = {
    "format": (NAME, "format:board"),
    "panel": (rf"{NAME}(?:\s*,\s*{NAME}(?![\w:-]))*", "panel:finance,legal"),
    "rounds": (r"\d{1,9}", "rounds:2"),
    "budget": (r"\$?(?:\d{0,9}\.\d+|\d{1,9}(?:,\d\d?)?)\$?", "budget:0.50 (in dollars)"),
    "company": (NAME, "company:startup"),
    "decider": (PEOPLE, "decider:@someone, picking the person from Slack's list"),
    "urgent": ("yes|no|true|false", "urgent:yes"),
    "with": (PEOPLE, "with:@one,@two, picking the people from Slack's list"),
    "until": (r"\d+ (?:minute|hour|day|week)s?|[\w-]+(?:\.\d+\w+)?", "until:4h, until:2d or until:friday"),
    "private": ("yes|no|true|false", "private:yes"),
}
LISTS = {"decider": "deciders", "with": "invited"}  # the options that name people, and their fields in a request
KEY = re.compile(rf"({'|'.join(OPTIONS)}):(?=\S|\s+<@)", re.IGNORECASE | re.ASCII)
SANDBOX_HISTORY_DAYS = 90
NO_TEAM = Team()


class BadRequest(Exception):
    """The request cannot be run. The message is plain text for the asker, and names the fix."""

    def __init__(self, message: str, option: str = "question") -> None:
        super().__init__(message)
        self.option = option  # the one at fault, so that a form can show the message beside it


class Request(Frozen):
    question: str
    format: str | None = None
    panel: tuple[str, ...] = ()
    rounds: int | None = None
    budget: float | None = None
    company: str | None = None
    deciders: tuple[str, ...] = ()
    urgent: bool = False
    invited: tuple[str, ...] = ()
    until: str | None = None
    private: bool | None = None


def parse(text: str) -> Request:
    """The options at the start of a command's text, and the question after them, which may be empty."""
    rest = text.strip()
    found: dict[str, Any] = {}
    while start := KEY.match(rest):
        key = start[1].lower()
        shape, example = OPTIONS[key]
        value = re.match(rf"({shape})(?:[,;]?(?:\s+|$))", rest[start.end() :], re.IGNORECASE)
        if not value:
            raise BadRequest(f"Write {key} like {example}.", key)
        if key in LISTS:
            found[LISTS[key]] = [*found.get(LISTS[key], ()), *re.findall(MENTION, value[1])]
        elif key in found:
            raise BadRequest(f"{key} is given twice. Give it once, like {example}.")
        else:
            found[key] = _value(key, value[1].lower())
        rest = rest[start.end() + value.end() :]
    return Request(question=rest, **found)


def _value(key: str, text: str) -> object:
    if key == "panel":
        return re.findall(r"[\w-]+", text)
    if key == "budget":
        return float(text.strip("$").replace(",", "."))
    return int(text) if key == "rounds" else text


def setup_for(
    settings: Settings,
    request: Request,
    *,
    asker: str = "",
    channel: str = "",
    attachments: Iterable[Attachment] = (),
    zone: tzinfo = UTC,
    team: Team = NO_TEAM,
) -> Setup:
    """The request comes first, then the channel's defaults, then the format's file, then the config."""
    config, catalog = settings.config, settings.catalog().with_personas(team.personas)
    defaults = config.channels.get(channel, ChannelDefaults())
    cap = cap_in(settings, channel)
    _check_limits(request, cap)
    if request.private:
        _check_alone(request, asker)
    deciders = (asker,) if request.private else request.deciders or defaults.decider or filter(None, [asker])
    deciders, quorum = tuple(dict.fromkeys(deciders)), 1 if request.private else config.approval.quorum
    if asker and len(deciders) < quorum:
        raise BadRequest(
            f"A decision here takes {quorum} approvals, so name at least that many deciders, "
            "like decider:@someone,@another.",
            "decider",
        )
    with _blaming("format"):
        preset = catalog.formats.find(request.format or defaults.format or config.debate.format)
    with _blaming("panel"):
        rules = _rules(catalog, preset, request.panel or defaults.panel, request.rounds or defaults.rounds)
    with _blaming("company"):
        usual = usual_profile(config, team, channel)
        if request.company:
            profiles = [catalog.companies.find(request.company).profile]
        elif isinstance(usual, Profile):
            profiles = [usual.text]
        else:
            profiles = [configured_company(catalog, usual).profile] if usual else []
    with _blaming("until"):
        until = moment(request.until, time.time(), zone) if request.until else 0
    by_default = "history_days" not in config.model_fields_set
    return Setup(
        question=request.question.strip(),
        format=rules,
        budget_usd=cap if request.budget is None else request.budget,
        triage_model=config.models.triage,
        asker=asker,
        deciders=deciders,
        quorum=quorum,
        urgent=request.urgent,
        may_answer=bool(channel) and not (request.format or request.panel),
        offers_setup=bool(channel) and not (usual or request.private),
        memory=config.memory == "channel",
        history_days=SANDBOX_HISTORY_DAYS if by_default and settings.env.sandbox else config.history_days,
        invited=tuple(dict.fromkeys(request.invited)),
        until=until,
        private=bool(request.private),
        attachments=(*attachments, *(Attachment(kind="text", name="company.md", ref=text) for text in profiles)),
        **config.debate.model_dump(exclude={"format", "max_rounds", "on_split"}),
    )


def usual_profile(config: Config, team: Team, channel: str) -> Profile | str | None:
    """A channel's profile wins over the workspace's. For either, one that the config names wins over the form's."""
    named = config.channels.get(channel, ChannelDefaults()).company
    return named or team.channel.profile or config.company or team.workspace.profile


def cap_in(settings: Settings, channel: str) -> float:
    """The most that a debate asked for in a channel may spend."""
    own = settings.config.channels.get(channel, ChannelDefaults()).budget
    return settings.config.budget.debate_usd if own is None else own


@contextmanager
def _blaming(option: str) -> Iterator[None]:
    try:
        yield
    except (ConfigError, ValueError) as error:
        raise BadRequest(str(error), option) from None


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
        raise BadRequest(f"rounds must be from 1 to {MAX_ROUNDS}.", "rounds")
    if request.budget is not None and not 0 <= request.budget <= cap:
        raise BadRequest(f"budget may only lower the cap for a debate. Give an amount from 0 to ${cap:,.2f}.", "budget")
    if len(set(request.invited)) > MAX_INVITED:
        raise BadRequest(f"At most {MAX_INVITED} people can be invited. Name fewer.", "with")
    if request.until and not request.invited:
        raise BadRequest("until is how long to wait for invited people. Invite some, or leave it out.", "until")


def _check_alone(request: Request, asker: str) -> None:
    why = "A private debate runs in your direct messages, which nobody else can see"
    fix = "To involve others, ask in a private channel with them."
    if request.invited:
        raise BadRequest(f"{why}, and an invitation would show them the question. {fix}", "with")
    if set(request.deciders) - {asker}:
        raise BadRequest(f"{why}, so only you can decide it. {fix}", "decider")


def _rules(catalog: Catalog, preset: Preset, panel: tuple[str, ...], rounds: int | None) -> Format:
    most = rounds or preset.rules.max_rounds
    rules = preset.rules.model_copy(update={"max_rounds": most, "min_rounds": min(preset.rules.min_rounds, most)})
    if not panel:
        if preset.unseated:
            raise BadRequest(preset.unseated, "format")
        return rules
    named = dict.fromkeys(catalog.personas.find(each).persona for each in dict.fromkeys(panel))
    if len(named) > MAX_PANEL:
        raise BadRequest(f"A panel has at most {MAX_PANEL} seats, and this has {len(named)}. Name fewer.", "panel")
    sides = zip(named, chain(preset.positions, repeat("")), strict=False)
    seated = distinct(persona.model_copy(update={"position": position}) for persona, position in sides)
    return rules.model_copy(update={"panel": seated, "pool": (), "picks": 0, "specialist": None})
