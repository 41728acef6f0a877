"""Whether a worker can tell a dead worker from one that could not reach Redis."""

import time
from collections.abc import Callable

# A shorter gap between two renewals lets no worker's lease lapse. One refused renewal makes a gap this long.
CUT_OFF_SECONDS = 5
GRACE_SECONDS = 4  # by then every living worker has tried Redis again


class Contact:
    """While Redis is away every lease runs out. Acting on that would repeat calls, and charge their worst case."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._renewed_at = self._steady_from = clock()

    def renewed(self) -> None:
        if (now := self._clock()) - self._renewed_at >= CUT_OFF_SECONDS:
            self._steady_from = now + GRACE_SECONDS
        self._renewed_at = now

    def is_steady(self) -> bool:
        """Ask after reading from Redis, since the read may be what waited out the outage."""
        now = self._clock()
        return now - self._renewed_at < CUT_OFF_SECONDS and now >= self._steady_from
