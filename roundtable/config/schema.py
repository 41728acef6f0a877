"""The keys of config.yaml, with their defaults."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from roundtable.debate.setup import MAX_ROUNDS, OnSplit

Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=0)]
Rounds = Annotated[int, Field(ge=1, le=MAX_ROUNDS)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Endpoint(Section):
    base_url: str
    api_key_env: str | None = None


class Price(Section):
    """Dollars per million tokens. Unless given, a cache write costs 1.25 times `input` and a read 0.1 times."""

    input: Amount
    output: Amount
    cache_write: Amount | None = None
    cache_read: Amount | None = None


class Models(Section):
    default: str = "claude-sonnet-5-6"
    moderator: str = "claude-sonnet-5-6"
    triage: str = "claude-haiku-5-5"
    endpoints: dict[str, Endpoint] = {}
    prices: dict[str, Price] = {}


class DebateDefaults(Section):
    format: str = "panel"
    max_rounds: Rounds = 3
    turn_words: Annotated[int, Field(ge=20, le=400)] = 90
    round_gap_seconds: Amount = 8
    last_call_seconds: Amount = 12
    on_split: OnSplit = "escalate"
    max_minutes: Amount = 30
    tool_calls: Annotated[int, Field(ge=0, le=10)] = 3
    room_questions: Count = 1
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
    panel: tuple[str, ...] = ()
    rounds: Rounds | None = None
    budget: Amount | None = None
    company: str | None = None
    decider: tuple[str, ...] = ()


class McpServer(Section):
    """Either a `command` to start or a `url` to call. Only the tools named here are ever offered or run."""

    command: tuple[str, ...] = ()
    env: tuple[str, ...] = ()  # names of the variables that the command is given
    url: str | None = None
    token_env: str | None = None
    tools: tuple[str, ...]
    personas: tuple[str, ...] = ()  # who may use them, besides personas whose own `tools` name the server


class Workers(Section):
    threads: Annotated[int, Field(ge=1, le=512)] = 64
    post_seconds: Amount = 1


class Config(Section):
    models: Models = Models()
    debate: DebateDefaults = DebateDefaults()
    budget: Budget = Budget()
    approval: Approval = Approval()
    admins: tuple[str, ...] = ()
    company: str | None = None
    channels: dict[str, ChannelDefaults] = {}
    shared_channels: bool = False
    documents: Path | None = None
    mcp: dict[str, McpServer] = {}
    memory: Literal["channel", "off"] = "channel"
    retention_days: Count = 365
    workers: Workers = Workers()
