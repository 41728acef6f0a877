"""Redis: debates, their pending work, the money, and decisions. `keys` lists everything that is stored."""

from collections.abc import Iterator
from contextlib import contextmanager

from redis import Redis, RedisError
from redis.backoff import ExponentialWithJitterBackoff
from redis.exceptions import OutOfMemoryError, ReadOnlyError
from redis.retry import Retry

from roundtable.config.errors import ConfigError
from roundtable.store import keys


def connect(url: str, *, patient: bool = True) -> Redis:
    """A client that rides out a restart or, for the bot, gives up within Slack's three seconds."""
    retry = Retry(ExponentialWithJitterBackoff(cap=1, base=0.05), 30 if patient else 3)
    return Redis.from_url(url, retry=retry, max_connections=2_000, socket_timeout=5 if patient else 2)


def check(url: str) -> None:
    """Name the fix if Redis cannot be reached."""
    try:
        with connect(url, patient=False) as redis:
            redis.ping()
    except (RedisError, ValueError) as error:
        raise ConfigError(trouble(error)) from None


def try_writing(redis: Redis) -> None:
    """A Redis that is full or read-only still answers a ping, and is of no use."""
    redis.set(keys.lease("probe"), 1, px=1000)


@contextmanager
def explained(consequence: str = "") -> Iterator[None]:
    """For a command: end with the cause of a Redis error and its fix."""
    try:
        yield
    except RedisError as error:
        raise ConfigError(f"{trouble(error)} {consequence}".strip()) from None


def trouble(error: Exception) -> str:
    """The cause and its fix. The error's own words can quote a password or a stored value, so they are left out."""
    if isinstance(error, OutOfMemoryError):
        return "Redis is out of memory, and refuses every write. Raise its `maxmemory`, and keep `noeviction`."
    if isinstance(error, ReadOnlyError):
        return "Redis is read-only, being a replica. Point REDIS_URL at the primary."
    if "MISCONF" in str(error):
        return "Redis cannot save to its disk, and refuses every write. Free some space there; its log has the cause."
    if "NOREPLICAS" in str(error):
        return "Redis has too few replicas, and refuses every write. Restore them, or lower `min-replicas-to-write`."
    return (
        f"Redis cannot be reached ({type(error).__name__}). Check REDIS_URL, which looks like "
        "redis://localhost:6379/0, or unset it to use an embedded server."
    )
