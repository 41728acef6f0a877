"""How the bot and a worker start and end."""

import os
import signal
import sys
from collections.abc import Callable
from threading import Event, Thread

import structlog
from redis import RedisError

from roundtable.config.errors import ConfigError
from roundtable.config.settings import Settings, load
from roundtable.debate.errors import EffectError
from roundtable.engine import engine_for
from roundtable.runtime import logs
from roundtable.store import trouble
from roundtable.store.embedded import revive


def serve(require: Callable[[Settings], None], run: Callable[[Settings, str, Event], None]) -> None:
    """Run until SIGTERM or Ctrl-C. A bad setting ends the process with its fix and status 2."""
    stopping = Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    if parent := os.environ.get("ROUNDTABLE_PARENT"):
        Thread(target=_outlive_nobody, args=(int(parent), stopping), daemon=True).start()
    try:
        settings = load()
        require(settings)
        logs.configure(settings.env.log_level)
        with engine_for(settings) as (_, url):
            lost: list[ConfigError] = []
            Thread(target=_keep_redis, args=(stopping, lost), daemon=True).start()
            run(settings, url, stopping)
            if lost:
                raise lost[0]
    except (ConfigError, EffectError, RedisError) as error:
        print(f"Error: {trouble(error) if isinstance(error, RedisError) else error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, ConfigError) else 1)


def _keep_redis(stopping: Event, lost: list[ConfigError]) -> None:
    """Without `roundtable up`, nobody else would start an embedded Redis again."""
    try:
        while not stopping.wait(0.5):
            if revive():
                structlog.get_logger().warning("redis_restarted")
    except ConfigError as error:
        lost.append(error)
        stopping.set()


def _outlive_nobody(parent: int, stopping: Event) -> None:
    while os.getppid() == parent and not stopping.wait(0.5):
        pass
    stopping.set()
