"""Redis: debates, their pending work, the money, and decisions. `keys` lists everything that is stored."""

from redis import Redis, RedisError
from redis.backoff import ExponentialWithJitterBackoff
from redis.retry import Retry

from roundtable.config.errors import ConfigError


def connect(url: str, *, patient: bool = True) -> Redis:
    """A client that rides out a restart or, for the bot, gives up within Slack's three seconds."""
    retry = Retry(ExponentialWithJitterBackoff(cap=1, base=0.05), 30 if patient else 3)
    return Redis.from_url(url, retry=retry, max_connections=2_000, socket_timeout=5 if patient else 2)


def check(url: str) -> None:
    """Name the fix if Redis cannot be used. The URL may hold a password, so it is not repeated."""
    try:
        with connect(url, patient=False) as redis:
            redis.ping()
    except (RedisError, ValueError) as error:
        raise ConfigError(
            f"Redis cannot be reached ({type(error).__name__}). Check REDIS_URL, which looks like "
            "redis://localhost:6379/0, or unset it to use an embedded server."
        ) from None
