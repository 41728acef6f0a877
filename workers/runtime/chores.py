"""Housekeeping that belongs to no debate. Any number of workers may do it at once."""

import time

from roundtable.config.prices import MILLION
from roundtable.debate.commands import Expire, Halt, Tick
from roundtable.debate.errors import EffectError
from roundtable.slack.client import translated
from roundtable.store import keys
from roundtable.store.debates import strings
from workers.runtime.services import Services

WARN_AT = 0.8
ABANDONED_SECONDS = 60
DAY = 24 * 3600


def settle_abandoned(services: Services) -> None:
    for debate_id in services.engine.ledger.settle_abandoned():
        services.engine.apply(debate_id, Tick())


def close_abandoned(services: Services) -> None:
    """A terminal debate whose program was killed would otherwise keep its slot and its money for good."""
    engine = services.engine
    for stored in engine.debates.readable(engine.debates.unfinished()):
        debate = stored.debate
        if (
            not debate.channel
            and debate.now < time.time() - ABANDONED_SECONDS
            and not engine.agenda.has_workers(debate.id)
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
    for admin in slack.all_admins() - set(strings(redis.smembers(warned))):
        try:
            with translated():
                slack.web.chat_postMessage(channel=admin, text=text)
        except EffectError as error:
            if error.cause == "busy":
                raise
        redis.sadd(warned, admin)
    redis.sadd(warned, "all")


def apply_retention(services: Services) -> None:
    """Erase old debates. One with an approved decision keeps its record, and loses only the text of its sources."""
    engine, before = services.engine, time.time() - services.settings.config.retention_days * DAY
    for stored in engine.debates.readable(engine.debates.last_active(until=before)):
        # A terminal's config does not speak for the team's, and a terminal may still be showing its debate.
        ours = services.lane == keys.SLACK if stored.thread else not engine.agenda.has_workers(stored.id)
        if ours:
            engine.apply(stored.id, Expire(before))
