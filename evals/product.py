"""The real bot and worker, on the team's own settings, but with a Slack and a Redis of their own."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from threading import Event
from typing import Any
from unittest.mock import patch

from roundtable.cli.up import start_sides
from roundtable.config.settings import Settings, load
from roundtable.engine import Engine
from roundtable.runtime.children import Children, Signals
from roundtable.sandbox.slack import LocalSlack
from roundtable.store import connect, keys
from roundtable.store.embedded import redis_url

CALL_SECONDS = 3_600  # nobody is waiting in Slack, and a slow model must not lose by it
HISTORY_DAYS = 365  # a case's channel has only what the case gives it
PATIENT = {"round_gap_seconds": 0, "last_call_seconds": 0, "room_wait_minutes": 24 * 60, "max_minutes": 24 * 60}


@dataclass(frozen=True)
class Product:
    settings: Settings
    slack: LocalSlack
    engine: Engine
    children: Children
    stopping: Event

    @property
    def spent_usd(self) -> float:
        return self.engine.ledger.settled_usd(self.engine.ledger.shared_caps()["month_usd"])


def config_for(settings: Settings, model: str | None, spent_usd: float) -> dict[str, Any]:
    """The team's config, with no waiting by the clock, no recall of other cases, and no webhook to hear of them."""
    config = settings.config.model_dump(mode="json", exclude_defaults=True)
    caps = settings.config.budget
    changes: dict[str, dict[str, Any]] = {
        "budget": {"day_usd": max(caps.day_usd - spent_usd, 0), "month_usd": max(caps.month_usd - spent_usd, 0)},
        "debate": PATIENT,
        "workers": {"post_seconds": 0},
        "models": {
            "wait_seconds": CALL_SECONDS,
            **dict.fromkeys(("default", "moderator", "triage") if model else (), model),
        },
    }
    config |= {section: config.get(section, {}) | values for section, values in changes.items()}
    return config | {"memory": "off", "history_days": HISTORY_DAYS, "webhooks": [], "channels": {}}


def hour_of(day: date, hour: int) -> float:
    return datetime(day.year, day.month, day.day, hour, tzinfo=UTC).timestamp()


@contextmanager
def running(own: Settings, config: dict[str, Any], day: date, signals: Signals, *, debates: bool) -> Iterator[Product]:
    """Every clock starts at noon on `day`. The bot and the worker are started only for `debates`."""
    with ExitStack() as stack:
        data = Path(stack.enter_context(TemporaryDirectory(prefix="eval-")))
        # Beside the team's own config, because personas and formats are looked for there.
        file = stack.enter_context(NamedTemporaryFile("w", dir=own.folder, prefix=".eval-", suffix=".yaml"))
        json.dump(config, file, ensure_ascii=False, indent=1)
        file.flush()
        env = {"ROUNDTABLE_CONFIG": file.name, "ROUNDTABLE_DATA": str(data), "ROUNDTABLE_LOG_LEVEL": "warning"}
        settings = load({**os.environ, **env})
        if debates:
            settings.require_model()

        env |= stack.enter_context(_clock(hour_of(day, 12) - time.time()))
        url = stack.enter_context(redis_url(None, data))
        slack = stack.enter_context(LocalSlack())
        slack.channel_limit = slack.workspace_limits = False
        engine = Engine(stack.enter_context(connect(url)), settings.config.budget)
        children = stack.enter_context(Children(signals))
        if debates:
            start_sides(children, env | slack.env | {"REDIS_URL": url}, slack.url, "127.0.0.1:0")
            children.watch(until=lambda: bool(slack.connected) and engine.agenda.has_workers(keys.SLACK))
        yield Product(settings, slack, engine, children, Event())


@contextmanager
def _clock(seconds: float) -> Iterator[dict[str, str]]:
    """Move this process's clock, and give the environment that moves a child's."""
    real_ns = time.time_ns

    def time_ns() -> int:
        return real_ns() + round(seconds * 1e9)

    paths = [str(Path(__file__).with_name("clock")), *filter(None, [os.environ.get("PYTHONPATH")])]
    with patch.multiple(time, time=lambda: time_ns() / 1e9, time_ns=time_ns):
        yield {"EVAL_CLOCK_SECONDS": str(seconds), "PYTHONPATH": os.pathsep.join(paths)}
