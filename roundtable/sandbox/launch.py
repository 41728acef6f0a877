"""What the sandbox runs in place of the real services: a local Slack, a Redis of its own and perhaps a model."""

import errno
import fcntl
import json
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from redis import Redis

from roundtable.config.errors import ConfigError
from roundtable.config.settings import Settings
from roundtable.debate.commands import Actor, Forget
from roundtable.engine import Engine
from roundtable.sandbox.model import LocalModel
from roundtable.sandbox.page.routes import Page
from roundtable.sandbox.past import write_past
from roundtable.sandbox.recordings import answer_invitations, recordings, replay
from roundtable.sandbox.slack import ADMIN, BERLIN, YOU, LocalSlack
from roundtable.sandbox.slack.model import Channel
from roundtable.sandbox.slack.saving import load, saving
from roundtable.sandbox.slack.workspace import Workspace
from roundtable.store import keys
from roundtable.store.embedded import redis_url

PORTS = range(8765, 8865)
SCRIPTED_LATENCY = 1.5
SCRIPTED = (
    "The examples are recordings of a capable model, made in December 2026. Any other reply is scripted. "
    "For real answers, set ANTHROPIC_API_KEY (or ANTHROPIC_BASE_URL) in .env and start again."
)
REAL = "The model is real: what it costs counts against the caps in config.yaml."
EXAMPLES = [recording.example for recording in recordings()]
ERASING_SECONDS = 10
RUNNING = "running.json"


@dataclass(frozen=True)
class Sandbox:
    url: str
    notice: str
    env: dict[str, str]  # for the bot and the workers
    ready: Callable[[], bool]


@contextmanager
def launch(settings: Settings, port: int | None) -> Iterator[Sandbox]:
    """It carries on where it left off. The scripted model and a real one each have a folder of their own."""
    if real := _has_real_model(settings):
        settings.require_model()
    folder, notice = _folder(settings), REAL if real else SCRIPTED
    with ExitStack() as stack:
        url = stack.enter_context(redis_url(None, folder))
        stack.enter_context(_alone_in(folder))
        engine = Engine(stack.enter_context(Redis.from_url(url)), settings.config.budget)
        engine.redis.delete(keys.alive(keys.SLACK))
        slack = _slack(port)

        def start_afresh() -> None:
            _erase(engine, keep_spend=real)
            with slack.space.changing():
                slack.space.clear()
            _furnish(slack.space)

        @cache
        def asker_of(debate_id: str) -> str:
            return next((stored.debate.setup.asker for stored in engine.debates.readable([debate_id])), "")

        if not load(slack.space, folder / "slack"):
            start_afresh()  # any debates here have lost their threads
        _furnish(slack.space)
        answer_invitations(slack)
        slack.add_routes(Page(slack, notice, EXAMPLES, start_afresh, asker_of).routes())
        stack.enter_context(saving(slack.space, folder / "slack"))
        stack.enter_context(slack)
        env = {"REDIS_URL": url, "ROUNDTABLE_SANDBOX": "1", **slack.env}
        if not real:
            model = stack.enter_context(LocalModel(replay, latency=SCRIPTED_LATENCY))
            model.models |= _models(settings)
            env |= {**model.env, "ROUNDTABLE_SCRIPTED": "1"}
        stack.enter_context(_announced(folder, env))
        yield Sandbox(slack.url, notice, env, lambda: bool(slack.connected) and engine.agenda.has_workers(keys.SLACK))


def running(settings: Settings) -> dict[str, str]:
    """The variables that lead to the sandbox that these settings start, or none if it is not running."""
    with suppress(FileNotFoundError, ValueError), (_folder(settings) / RUNNING).open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:  # so it is no leftover of one that was killed
            return dict(json.load(file))
    return {}


@contextmanager
def _announced(folder: Path, env: dict[str, str]) -> Iterator[None]:
    (folder / RUNNING).touch(0o600)
    with (folder / RUNNING).open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        print(json.dumps(env), file=file, flush=True)
        yield


def _models(settings: Settings) -> set[str]:
    return settings.catalog().models() | {settings.config.models.default, settings.config.models.moderator}


def _has_real_model(settings: Settings) -> bool:
    on_endpoint = any(map(settings.config.models.endpoint_of, _models(settings)))
    return bool(settings.env.anthropic_api_key or settings.env.anthropic_base_url or on_endpoint)


def _folder(settings: Settings) -> Path:
    return settings.env.data / ("sandbox" if _has_real_model(settings) else "scripted")


def _furnish(space: Workspace) -> None:
    """The visitor is an admin, with two more channels, their past, and the examples' colleagues."""
    with space.changing():
        space.users[YOU].admin = True
        space.users |= {each.colleague.id: each.colleague for each in EXAMPLES if each.colleague}
        for channel in (
            Channel("C0PRODUCT1", "product"),
            Channel("C0LEADERS1", "leadership", private=True, bot_is_member=True, members=[YOU, ADMIN, BERLIN]),
        ):
            space.channels.setdefault(channel.id, channel)
        write_past(space)


def _erase(engine: Engine, *, keep_spend: bool) -> None:
    """Erase every debate, and give the workers a moment to finish what they were posting."""
    for debate_id in engine.debates.last_active():
        engine.apply(debate_id, Forget(Actor("", 0, admin=True)))
    deadline = time.monotonic() + ERASING_SECONDS
    while engine.debates.last_active() and engine.agenda.has_workers(keys.SLACK) and time.monotonic() < deadline:
        time.sleep(0.05)
    engine.redis.delete(keys.TEAMS, keys.OFFERED)
    if not keep_spend:
        for key in set(engine.redis.scan_iter(f"{keys.PREFIX}*")) - {keys.alive(keys.SLACK).encode()}:
            engine.redis.delete(key)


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


def _slack(port: int | None) -> LocalSlack:
    for candidate in PORTS if port is None else [port]:
        try:
            return LocalSlack(candidate)
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise
    raise ConfigError(f"Port {candidate} is in use or not allowed. Choose another with --port.")
