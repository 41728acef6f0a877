"""What the sandbox runs in place of the real services: a local Slack, a Redis of its own and perhaps a model."""

import errno
import fcntl
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from redis import Redis

from roundtable.config.errors import ConfigError
from roundtable.config.settings import Settings
from roundtable.debate.commands import Actor, Forget
from roundtable.engine import Engine
from roundtable.sandbox.model import LocalModel
from roundtable.sandbox.model.script import script
from roundtable.sandbox.page.routes import Page
from roundtable.sandbox.slack import LocalSlack
from roundtable.store import keys
from roundtable.store.embedded import redis_url

PORTS = range(8765, 8865)
SCRIPTED_LATENCY = 1.5
SCRIPTED = (
    "The model is scripted: its replies are canned and cost nothing. "
    "For real answers, set ANTHROPIC_API_KEY (or ANTHROPIC_BASE_URL) in .env and start again."
)
REAL = "The model is real: what it costs counts against the caps in config.yaml. Messages here are gone on exit."


@dataclass(frozen=True)
class Sandbox:
    url: str
    notice: str
    env: dict[str, str]  # for the bot and the workers
    ready: Callable[[], bool]


@contextmanager
def launch(settings: Settings, port: int | None) -> Iterator[Sandbox]:
    """Every start is a clean slate, as the local Slack remembers nothing, except for money really spent."""
    models = settings.catalog().models() | {settings.config.models.default, settings.config.models.moderator}
    on_endpoint = any(map(settings.config.models.endpoint_of, models))
    real = bool(settings.env.anthropic_api_key or settings.env.anthropic_base_url or on_endpoint)
    if real:
        settings.require_model()
    folder, notice = (settings.env.data / "sandbox", REAL) if real else (settings.env.data / "scripted", SCRIPTED)
    with ExitStack() as stack:
        url = stack.enter_context(redis_url(None, folder))
        stack.enter_context(_alone_in(folder))
        slack = stack.enter_context(_slack(port, notice))
        redis = stack.enter_context(Redis.from_url(url))
        engine = Engine(redis, settings.config.budget)
        env = {"REDIS_URL": url, **slack.env}
        if real:
            for debate_id in engine.debates.last_active():
                engine.apply(debate_id, Forget(Actor("", 0, admin=True)))
            redis.delete(keys.alive(keys.SLACK))
        else:
            redis.flushall()
            model = stack.enter_context(LocalModel(script, latency=SCRIPTED_LATENCY))
            model.models |= models
            env |= {**model.env, "ROUNDTABLE_SCRIPTED": "1"}
        yield Sandbox(slack.url, notice, env, lambda: bool(slack.connected) and engine.agenda.has_workers(keys.SLACK))


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    with (folder / "sandbox.lock").open("ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ConfigError(
                f"A sandbox is already running on {folder}. Stop it, or set ROUNDTABLE_DATA to another folder."
            ) from None
        yield


def _slack(port: int | None, notice: str) -> LocalSlack:
    for candidate in PORTS if port is None else [port]:
        try:
            return LocalSlack(candidate, page=lambda slack, space: Page(slack, space, notice).routes())
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise
    raise ConfigError(f"Port {candidate} is in use or not allowed. Choose another with --port.")
