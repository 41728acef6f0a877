"""The keys of config.yaml, with their defaults."""

import shlex
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from roundtable.config.fields import NO, Amount, AnyCase, Commas, Count, Names, Rounds, Section, Url, matching
from roundtable.debate.setup import OnSplit

UserId = Annotated[str, matching(r"[UW][A-Z0-9_]+", "Use a member id, such as U012AB3CD: Profile, Copy member ID.")]
UserIds = Annotated[tuple[UserId, ...], Commas]
ChannelId = Annotated[str, matching(r"[CG][A-Z0-9_]+", "Use the channel's id, such as C012AB3CD, from its details.")]
ChannelIds = Annotated[tuple[ChannelId, ...], Commas]
Label = Annotated[str, matching(r"[\w-]+", "Use only letters, digits, - and _ in this name.")]
Variable = Annotated[
    str, matching(r"[A-Z_][A-Z0-9_]*", "Give a variable's name in capitals, such as MY_KEY, and put its value in .env.")
]
Command = Annotated[tuple[str, ...], BeforeValidator(lambda line: shlex.split(line) if isinstance(line, str) else line)]
Memory = Annotated[
    Literal["channel", "off"], BeforeValidator(lambda value: "off" if value is False or value in NO else value), AnyCase
]
Domain = Annotated[str, matching(r"[a-z0-9-]+(\.[a-z0-9-]+)+", "Use off, public, or domains such as [example.com].")]


def _links(value: object) -> object:
    if value is False or value in NO:
        return "off"
    if isinstance(value, str):
        return value.lower() if value.lower() in ("off", "public") else value.lower().replace(",", " ").split()
    return value


Links = Annotated[Literal["off", "public"] | tuple[Domain, ...], BeforeValidator(_links)]


Api = Literal["anthropic", "openai", "bedrock", "vertex"]
Level = Annotated[Literal["low", "medium", "high", "xhigh", "max"], AnyCase]


class Endpoint(Section):
    api: Annotated[Api, AnyCase] = "anthropic"
    base_url: Url | None = None  # without it, the API's own vendor
    api_key_env: Variable | None = None

    @model_validator(mode="after")
    def _somewhere(self) -> Self:
        if not self.base_url and "api" not in self.model_fields_set:
            raise ValueError("Give its `base_url`, or its `api`: anthropic, openai, bedrock or vertex.")
        return self


class Effort(Section):
    turn: Level = "low"
    brief: Level | None = None  # the same as a turn's, or the brief could not read the panel's cache


class Price(Section):
    """Dollars per million tokens. Unless given, a cache write costs 1.25 times `input` and a read 0.1 times.

    With `api: openai` a read costs as much as `input`, since those vendors' discounts differ.
    """

    input: Amount
    output: Amount
    cache_write: Amount | None = None
    cache_read: Amount | None = None


class Models(Section):
    default: str = "claude-sonnet-5-6"
    moderator: str = "claude-sonnet-5-6"
    triage: str = "claude-haiku-5-5"
    effort: Effort = Effort()
    wait_seconds: Amount = 0  # for a slow model: no call is given up sooner
    endpoints: dict[Label, Endpoint] = Field(default_factory=dict)
    prices: dict[str, Price] = Field(default_factory=dict)

    def endpoint_of(self, model: str) -> Endpoint | None:
        """The named endpoint that serves a model, or None for the default one."""
        name, slash, _ = model.partition("/")
        return self.endpoints.get(name) if slash else None


class DebateDefaults(Section):
    format: str = "panel"
    max_rounds: Rounds = 3
    turn_words: Annotated[int, Field(ge=20, le=400)] = 90
    round_gap_seconds: Amount = 8
    last_call_seconds: Amount = 12
    on_split: Annotated[OnSplit, AnyCase] = "escalate"
    max_minutes: Amount = 30
    tool_calls: Annotated[int, Field(ge=0, le=10)] = 3
    room_questions: Count = 2
    room_wait_minutes: Amount = 3


class Budget(Section):
    debate_usd: Amount = 1.00
    day_usd: Amount = 20
    month_usd: Amount = 200
    follow_ups_day_usd: Amount = 2
    urgent_month_usd: Amount = 5
    debates_per_person_per_day: Count = 20
    concurrent_debates: Count = 16


class Approval(Section):
    quorum: Annotated[int, Field(ge=1)] = 1


class ChannelDefaults(Section):
    """The options of `/roundtable`, as they apply in one channel unless the asker says otherwise."""

    format: str | None = None
    panel: Names = ()
    rounds: Rounds | None = None
    budget: Amount | None = None
    company: str | None = None
    decider: UserIds = ()


class McpServer(Section):
    """Either a `command` to start or a `url` to call. Only the tools named here are ever offered or run."""

    command: Command = ()
    env: Annotated[tuple[Variable, ...], Commas] = ()  # names of the variables that the command is given
    url: Url | None = None
    token_env: Variable | None = None
    tools: Annotated[Names, Field(min_length=1)]
    personas: Names = ()  # who may use them, besides personas whose own `tools` name the server
    channels: ChannelIds | None = None  # if given, open in these and no others, whoever is in them

    @model_validator(mode="after")
    def _one_way_in(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("Give either `command` or `url`.")
        return self


class Webhook(Section):
    url: Url
    secret_env: Variable
    private: bool = False  # whether it is also sent what private channels and direct messages decide


class Workers(Section):
    threads: Annotated[int, Field(ge=1, le=512)] = 64
    post_seconds: Amount = 1


class Config(Section):
    models: Models = Models()
    debate: DebateDefaults = DebateDefaults()
    budget: Budget = Budget()
    approval: Approval = Approval()
    admins: UserIds = ()
    company: str | None = None
    channels: dict[ChannelId, ChannelDefaults] = Field(default_factory=dict)
    shared_channels: bool = False
    documents: Path | None = None
    documents_channels: ChannelIds | None = None
    mcp: dict[Label, McpServer] = Field(default_factory=dict)
    links: Links = "off"
    webhooks: tuple[Webhook, ...] = ()
    memory: Memory = "channel"
    history_days: Count = 0
    retention_days: Count = 365
    workers: Workers = Workers()
