"""Redis: debates, their pending work, the money, and decisions. `keys` lists everything that is stored."""

from redis import Redis
from redis.backoff import ExponentialWithJitterBackoff
from redis.retry import Retry


def connect(url: str, *, patient: bool = True) -> Redis:
    """A client that rides out a restart or, for the bot, gives up within Slack's three seconds."""
    retry = Retry(ExponentialWithJitterBackoff(cap=1, base=0.05), 30 if patient else 3)
    return Redis.from_url(url, retry=retry, max_connections=2_000, socket_timeout=5 if patient else 2)
