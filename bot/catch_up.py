"""Slack resends a missed event only for a few minutes, so after time away the threads are read again."""

import time

from roundtable.debate.days import DAY
from roundtable.engine import Engine
from roundtable.slack.thread import Reconnected
from roundtable.store import keys

DAYS, MOST = 14, 200
AT_ONCE = 15  # with one every two seconds after these, a minute stays within Slack's 50 reads
POSTS_PER_REREAD = 2


class CatchUp:
    def __init__(self, engine: Engine, post_seconds: float) -> None:
        self._engine, self._milliseconds = engine, round(post_seconds * POSTS_PER_REREAD * 1000)
        self._left: list[str] = []

    def begin(self) -> None:
        """Start again from the top: unfinished debates, where a stop may have been missed, then the most recent."""
        debates = self._engine.debates
        unfinished = set(debates.unfinished())
        recent = debates.last_active(since=time.time() - DAYS * DAY)[::-1][:MOST]
        self._left = sorted(dict.fromkeys([*recent, *unfinished]), key=lambda debate: debate not in unfinished)
        for _ in range(AT_ONCE):
            self._reread_next()

    def go_on(self) -> None:
        """Reread as many as the pace, which all bots share, allows by now."""
        while self._left and self._has_turn():
            self._reread_next()

    def _has_turn(self) -> bool:
        gap = self._milliseconds
        return not gap or bool(self._engine.redis.set(keys.pace("rereads"), 1, nx=True, px=gap))

    def _reread_next(self) -> None:
        first, self._left = self._left[:1], self._left[1:]
        for stored in self._engine.debates.readable(first):
            if stored.thread and stored.thread.card_ts:
                self._engine.apply(stored.id, Reconnected())
