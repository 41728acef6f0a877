"""The real bot and worker, on the team's own settings, but with a Slack and a Redis of their own."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import Event
from typing import Any

from roundtable.cli.up import start_sides
from roundtable.config.errors import ConfigError
from roundtable.config.settings import Settings, load
from roundtable.debate.commands import Actor, Forget
from roundtable.engine import Engine
from roundtable.runtime.children import Children, Signals
from roundtable.sandbox.slack import LocalSlack
from roundtable.store import connect, keys
from roundtable.store.embedded import redis_url

PATIENT = {"round_gap_seconds": 0, "last_call_seconds": 0, "room_wait_minutes": 24 * 60, "max_minutes": 24 * 60}


@dataclass(frozen=True)
class Product:
    settings: Settings
    slack: LocalSlack
    engine: Engine
    children: Children
    stopping: Event


def config_for(settings: Settings, model: str | None) -> dict[str, Any]:
    """The team's config, with no waiting by the clock, no recall of other cases, and no webhook to hear of them."""
    config = settings.config.model_dump(mode="json", exclude_defaults=True)
    changes: dict[str, dict[str, Any]] = {
        "debate": PATIENT,
        "workers": {"post_seconds": 0},
        "models": dict.fromkeys(("default", "moderator", "triage"), model) if model else {},
    }
    config |= {section: config.get(section, {}) | values for section, values in changes.items()}
    return config | {"memory": "off", "webhooks": [], "channels": {}}


@contextmanager
def running(own: Settings, model: str | None, out: Path, signals: Signals) -> Iterator[Product]:
    """Its Redis stays in `out`, so that what a resumed run has already spent still counts against the caps."""
    data = out.resolve() / ".data"
    with ExitStack() as stack:
        # Beside the team's own config, because personas and formats are looked for there.
        file = stack.enter_context(NamedTemporaryFile("w", dir=own.folder, prefix=".eval-", suffix=".yaml"))
        json.dump(config_for(own, model), file, ensure_ascii=False, indent=1)
        file.flush()
        env = {"ROUNDTABLE_CONFIG": file.name, "ROUNDTABLE_DATA": str(data), "ROUNDTABLE_LOG_LEVEL": "warning"}
        settings = load({**os.environ, **env})
        settings.require_model()

        url = stack.enter_context(redis_url(None, data))
        try:
            fcntl.flock(stack.enter_context((data / "run.lock").open("ab")), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ConfigError(f"Another run is using {out}. Wait for it, or choose another --out.") from None
        slack = stack.enter_context(LocalSlack())
        slack.channel_limit = slack.workspace_limits = False
        engine = Engine(stack.enter_context(connect(url)), settings.config.budget)
        for debate_id in engine.debates.last_active():  # their threads went with the last run's Slack
            engine.apply(debate_id, Forget(Actor("", 0, admin=True)))
        engine.redis.delete(keys.alive(keys.SLACK))

        children = stack.enter_context(Children(signals))
        start_sides(children, env | slack.env | {"REDIS_URL": url}, slack.url, "127.0.0.1:0")
        children.watch(until=lambda: bool(slack.connected) and engine.agenda.has_workers(keys.SLACK))
        yield Product(settings, slack, engine, children, Event())
