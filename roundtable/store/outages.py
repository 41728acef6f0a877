"""An outage is waited out by all debates together: one call is a trial now and then, and the rest hold back."""

from collections.abc import Iterable

from redis import Redis

from roundtable.store import keys

TRIAL_MS = 1_000  # how long the others leave a trial to show its result
LONGEST_SECONDS = 30
FORGOTTEN_SECONDS = 300


class Outage:
    """One call's view of the outage, if there is one, of an endpoint or of a model on it."""

    def __init__(self, redis: Redis, scope: str) -> None:
        self._redis = redis
        self.trials, self._pause = keys.outage(scope), keys.outage_pause(scope)
        self._trial = 0  # which trial this call is, if it is one

    def wait(self) -> float:
        """The seconds for which to hold back. With none, the call may go ahead."""
        if (failed := self._redis.get(self.trials)) is None:
            return 0
        if self._redis.set(self._pause, 1, nx=True, px=TRIAL_MS):
            self._trial = int(failed) + 1
            return 0
        return max(self._redis.pttl(self._pause), 1) / 1000

    def failed(self, retry_after: float) -> float:
        """Returns how long to wait. Only a trial lengthens that, not each call that was in flight at the start."""
        seconds = max(retry_after, min(2.0 ** min(self._trial, 10) / 2, LONGEST_SECONDS))
        with self._redis.pipeline() as pipe:
            pipe.set(self.trials, self._trial, ex=FORGOTTEN_SECONDS, nx=not self._trial)
            pipe.set(self._pause, 1, px=round(seconds * 1000), nx=not (self._trial or retry_after))
            pipe.execute()
        return seconds

    def answered(self) -> None:
        if self._trial:
            self._redis.delete(self.trials, self._pause)


def any_now(redis: Redis, outages: Iterable[Outage]) -> bool:
    return bool(redis.exists(*(outage.trials for outage in outages)))
