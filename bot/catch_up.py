"""Slack resends a missed event only for a few minutes, so after time away the threads are read again."""

import time

from roundtable.debate.days import DAY
from roundtable.engine import Engine
from roundtable.slack.thread import Reconnected
from roundtable.store import keys

RECENT_DAYS = 14
AT_ONCE = 15  # with one every two seconds after these, a minute stays within Slack's 50 reads
POSTS_PER_REREAD = 2


class CatchUp:
    def __init__(self, engine: Engine, post_seconds: float) -> None:
        self._engine, self._milliseconds = engine, round(post_seconds * POSTS_PER_REREAD * 1000)
        self._left: list[str] = []

    def begin(self, *, everything: bool) -> None:
        """Unfinished debates come first, since a stop may have been missed, and then the rest, newest first.

        Slack replaces a connection every few hours, and resends what fell into that gap. So as not to read for ever,
        only the recent debates are then added, behind those that still wait for their turn.
        """
        debates = self._engine.debates
        newest = debates.last_active(since=0 if everything else time.time() - RECENT_DAYS * DAY)[::-1]
        self._left = list(dict.fromkeys([*debates.unfinished(), *([] if everything else self._left), *newest]))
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
        """A debate with no thread to read uses up no turn."""
        while self._left:
            stored = next(self._engine.debates.readable(self._left[:1]), None)
            if has_thread := stored and stored.thread and stored.thread.card_ts and not stored.debate.closed:
                self._engine.apply(self._left[0], Reconnected())
            del self._left[0]
            if has_thread:
                return
