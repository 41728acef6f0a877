"""Slack's rate limits, as token buckets."""

import math
import time
from dataclasses import dataclass, field

from roundtable.sandbox.slack.settings import Settings

CHANNEL_BURST = 3


@dataclass
class Bucket:
    size: int
    per_second: float
    used: float = 0
    seen: float = field(default_factory=time.monotonic)

    def wait(self) -> float:
        """Seconds until one more call fits."""
        now = time.monotonic()
        self.used, self.seen = max(0, self.used - (now - self.seen) * self.per_second), now
        return max(0, self.used + 1 - self.size) / self.per_second


class Limits:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._buckets: dict[str, Bucket] = {}

    def take(self, method: str, per_minute: int, channel: str) -> int:
        """Count a call and return 0, or return the seconds to put in `Retry-After`."""
        buckets = []
        if self._settings.workspace_limits:
            buckets.append(self._buckets.setdefault(method, Bucket(per_minute, per_minute / 60)))
        if self._settings.channel_limit and method == "chat.postMessage":
            buckets.append(self._buckets.setdefault(f"#{channel}", Bucket(CHANNEL_BURST, 1)))
        if wait := max((bucket.wait() for bucket in buckets), default=0):
            return math.ceil(wait)
        for bucket in buckets:
            bucket.used += 1
        return 0
