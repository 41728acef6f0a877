"""Housekeeping that belongs to no debate. Any number of workers may do it at once."""

import time
from typing import cast

import structlog
from redis import Redis, ResponseError

from roundtable.config.prices import MILLION
from roundtable.debate import retention
from roundtable.debate.commands import Expire, Halt, Tick
from roundtable.debate.days import DAY
from roundtable.debate.errors import EffectError
from roundtable.slack.client import translated
from roundtable.store import keys
from roundtable.store.debates import NewerRecordError, strings
from workers.services import Services

WARN_AT = 0.8
ABANDONED_SECONDS = 60
CLOCKS_DIFFER_SECONDS = 60

log = structlog.get_logger()


def settle_abandoned(services: Services) -> None:
    """A call whose worker died has unknown usage, so its reservation stands."""
    engine = services.engine
    if (abandoned := engine.ledger.abandoned()) and services.contact.is_steady():
        for attempt in abandoned:
            engine.ledger.settle(attempt, None)
        for debate_id in set(abandoned.values()):
            engine.apply(debate_id, Tick())


def close_abandoned(services: Services) -> None:
    """A terminal debate whose program was killed would otherwise keep its slot and its money for good."""
    engine = services.engine
    for stored in engine.debates.readable(engine.debates.unfinished()):
        debate = stored.debate
        if (
            not debate.channel
            and debate.now < time.time() - ABANDONED_SECONDS
            and not engine.agenda.has_workers(debate.id)
            and services.contact.is_steady()
        ):
            engine.apply(debate.id, Halt("The program that ran it has ended."))
            engine.agenda.close(debate.id)


def warn_admins(services: Services) -> None:
    """Tell each admin, once a month, that the money is running low."""
    slack, ledger, redis = services.slack, services.engine.ledger, services.engine.redis
    cap = ledger.shared_caps()["month_usd"]
    warned, spent, limit = keys.warned(cap.key.rpartition(":")[2]), ledger.settled_usd(cap), cap.limit / MILLION
    if not slack or not spent or spent < WARN_AT * limit or redis.sismember(warned, "all"):
        return
    text = f"Roundtable has spent ${spent:.2f} of this month's ${limit:.2f}. At the cap it refuses new debates."
    if not redis.set(keys.lease("warning"), 1, nx=True, ex=30):
        return
    for admin in (admin for admin in slack.all_admins() if not redis.sismember(warned, admin)):
        try:
            with translated():
                slack.web.chat_postMessage(channel=admin, text=text)
        except EffectError as error:
            if error.cause == "busy":
                raise
            if "messages_tab_disabled" in error.reason:  # nobody can be told until the tab is turned on
                redis.expire(keys.lease("warning"), 3600)
                return
        redis.sadd(warned, admin)
    redis.sadd(warned, "all")


def apply_retention(services: Services) -> None:
    """Erase old debates. One with an approved decision keeps its record, and loses only the text of its sources.

    Activity only ever moves a debate later, so a pass starts where the last one ended, or at the first that it put off.
    """
    redis, now = services.engine.redis, time.time()
    mark = keys.retained("slack" if services.lane == keys.SLACK else "terminal")
    since, before = float(cast(bytes | None, redis.get(mark)) or 0), now - services.settings.config.retention_days * DAY
    due = cast(list[tuple[bytes, float]], redis.zrangebyscore(keys.DEBATES, since, before, withscores=True))
    put_off = [active_at for debate_id, active_at in due if not _expire(services, debate_id.decode(), before)]
    redis.set(mark, min(before, now - CLOCKS_DIFFER_SECONDS, *put_off))


def rewrite_log(services: Services) -> None:
    """Have Redis rewrite its append-only file, which keeps erased text until then. A rewrite under way is too early."""
    redis = services.engine.redis
    if not (erased := strings(redis.smembers(keys.STILL_ON_DISK))):
        return
    try:
        if _is_rewriting(redis):
            return
        if redis.info("persistence").get("aof_enabled"):
            redis.bgrewriteaof()
            while _is_rewriting(redis):
                time.sleep(0.05)
            if redis.info("persistence")["aof_last_bgrewrite_status"] != "ok":
                log.warning("redis_rewrite_failed")
                time.sleep(60)
                return
    except ResponseError as error:
        if "in progress" in str(error):  # another worker was quicker
            return
        log.warning("redis_rewrite_refused")  # as a hosted one may, which rewrites when it sees fit
    redis.srem(keys.STILL_ON_DISK, *erased)


def _is_rewriting(redis: Redis) -> bool:
    state = redis.info("persistence")
    return bool(state.get("aof_rewrite_in_progress") or state.get("aof_rewrite_scheduled"))


def _expire(services: Services, debate_id: str, before: float) -> bool:
    """False if it has to wait: for an upgrade, a terminal that is still showing it, or its deciders' notice."""
    engine = services.engine
    if engine.agenda.has_workers(debate_id):
        return False
    try:
        # A terminal's config does not speak for the team's.
        if services.lane == keys.SLACK or ((stored := engine.debates.load(debate_id)) and not stored.thread):
            debate = engine.apply(debate_id, Expire(before))
            return not (debate and retention.due_at(debate))
    except NewerRecordError:
        return False
    return True
