"""Finding the mentions and direct messages that came while no bot was listening."""

import time
from collections import deque
from collections.abc import Iterator
from threading import Thread
from typing import Any, cast

import structlog
from redis import RedisError

from bot import offers
from bot.catch_up import POSTS_PER_REREAD
from bot.services import MISSED_DAYS, Services
from roundtable.debate.days import DAY
from roundtable.debate.errors import EffectError
from roundtable.slack.client import Slack, translated
from roundtable.slack.direct import Message, is_ours
from roundtable.slack.incoming import from_a_person, without_mention
from roundtable.store import keys

OVERLAP_SECONDS = 300  # a dead connection takes a while to be noticed, and Slack's clock is not ours
THREAD_DAYS = 30  # Slack lists a thread under its first message, which may be this much older than the absence
NOTE_SECONDS = 10
RETRY_SECONDS = 5

log = structlog.get_logger()


class Missed:
    """Redis holds the time up to which everything was heard. It moves on only once a search has ended."""

    def __init__(self, bot: Services) -> None:
        self._bot, self._redis = bot, bot.engine.redis
        self._slack = Slack(bot.slack.web.token or "", bot.slack.web.base_url, timeout=30)
        self._pause = bot.settings.config.workers.post_seconds * POSTS_PER_REREAD
        self._search, self._wanted, self._noted_at = Thread(), False, 0.0
        self._redis.set(keys.HEARD_UNTIL, time.time(), nx=True)  # at the very first start, nothing has been missed

    def begin(self) -> None:
        self._wanted = True

    def go_on(self) -> None:
        """Call this often, and only while listening."""
        if self._search.is_alive():
            return
        if self._wanted:
            self._wanted, self._search = False, Thread(target=self._run, daemon=True)
            self._search.start()
        elif time.time() - self._noted_at > NOTE_SECONDS:
            self._redis.set(keys.HEARD_UNTIL, now := time.time())
            self._noted_at = now

    def _run(self) -> None:
        try:
            self._search_all()
        except Exception as error:  # whatever it was, nothing may count as heard
            known = isinstance(error, EffectError | RedisError)
            (log.warning if known else log.error)("search_for_missed_failed", error=type(error).__name__)
            time.sleep(RETRY_SECONDS)
            self._wanted = True

    def _search_all(self) -> None:
        """What is written from now on arrives as an event. A conversation that Slack is busy with is tried last."""
        until = time.time()
        heard = float(cast(bytes | None, self._redis.get(keys.HEARD_UNTIL)) or until)
        since, offered = max(heard - OVERLAP_SECONDS, until - MISSED_DAYS * DAY), 0
        channels = deque(sorted(self._slack.channels_of(self._slack.identity["user_id"])))
        while channels:
            channel = channels.popleft()
            try:
                for message in self._written(channel, since):
                    if since < float(message["ts"]) <= until and self._is_to_us(channel, message):
                        offered += offers.make(self._bot, self._slack, channel, message)
            except EffectError as error:
                if error.cause == "busy":
                    channels.append(channel)
                    time.sleep(error.wait or RETRY_SECONDS)
                else:
                    log.warning("not_searched_for_missed", channel=channel, reason=error.reason)
        log.info("searched_for_missed", offered=offered)

    def _written(self, channel: str, since: float) -> Iterator[Message]:
        """Oldest first. A reply under a debate's own post is no new question, and is left to the debate."""
        oldest = f"{since - THREAD_DAYS * DAY:.6f}"
        for root in self._read("conversations_history", channel=channel, oldest=oldest)[::-1]:
            if root.get("thread_ts", root["ts"]) == root["ts"] and not self._is_a_debate(channel, root["ts"]):
                yield root
                no_questions = any(is_ours(self._slack, root, kind) for kind in ("invitation", "brief"))
                if float(root.get("latest_reply", 0)) > since and not no_questions:
                    yield from self._read("conversations_replies", channel=channel, ts=root["ts"])

    def _read(self, method: str, **arguments: Any) -> list[Message]:
        """Every page, slowly enough to leave the debates their share of Slack's limit."""
        messages = []
        try:
            with translated():
                for page in getattr(self._slack.web, method)(**arguments, limit=999, include_all_metadata=True):
                    messages += page["messages"]
                    time.sleep(self._pause)
        except EffectError as error:
            if error.cause != "gone":
                raise
        return messages

    def _is_a_debate(self, channel: str, root: str) -> bool:
        debates = self._bot.engine.debates
        return bool(debates.owner(channel, root) or debates.was_erased(channel, root))

    def _is_to_us(self, channel: str, message: Message) -> bool:
        text = message.get("text", "").strip()
        return from_a_person(message) and (channel.startswith("D") or without_mention(self._slack, text) != text)
