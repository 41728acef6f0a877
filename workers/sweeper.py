"""What a worker does between jobs: keep its leases, and enqueue whatever has come due or been abandoned."""

import time

from roundtable.store import keys
from roundtable.store.agenda import LEASE_SECONDS
from workers.services import Services

ALIVE_SECONDS = 15


def enqueue_due(services: Services) -> None:
    """Timers, back-offs and the effects of dead workers all come due in the same way."""
    engine, lane, now = services.engine, services.lane, time.time()
    for debate_id, effect_id in engine.agenda.due(lane, now):
        if services.contact.is_steady() and engine.agenda.defer(lane, debate_id, effect_id, now + LEASE_SECONDS):
            for stored in engine.debates.readable([debate_id]):
                effect = stored.pending.get(effect_id)
                with engine.redis.pipeline() as pipe:
                    engine.agenda.enqueue(pipe, lane, effect.pool if effect else "quick", debate_id, effect_id)
                    pipe.execute()


def abort_cancelled(services: Services) -> None:
    leases = list(services.leases)
    for lease, wanted in zip(leases, services.engine.agenda.still_wanted(services.lane, leases), strict=True):
        if not wanted:
            lease.lost.set()


def renew_leases(services: Services) -> None:
    services.engine.redis.set(keys.alive(services.lane), 1, ex=ALIVE_SECONDS)
    leases = list(services.leases)
    for lease, renewed in zip(leases, services.engine.agenda.claim_all(leases), strict=True):
        if not renewed:
            lease.lost.set()
    services.contact.renewed()
