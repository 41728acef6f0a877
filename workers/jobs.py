"""The one entry point of every RQ job: lease an effect, carry it out, and apply its result."""

import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import structlog
from redis import RedisError

from roundtable import metrics
from roundtable.debate.effects import AnyEffect
from roundtable.debate.events import Done, Event, Failed, Nudged
from roundtable.errors import CancelledError, EffectError
from roundtable.store.agenda import Lease
from workers import admission, moderating, posting, reading, speaking
from workers.services import Job, Services

SERVICES = ContextVar[Services]("services")

log = structlog.get_logger()


def run(debate_id: str, effect_id: str) -> None:
    services = SERVICES.get()
    engine, lease = services.engine, Lease(services.lane, f"{debate_id}/{effect_id}")
    if not engine.agenda.claim(lease):
        return
    services.leases.add(lease)
    try:
        with structlog.contextvars.bound_contextvars(debate=debate_id):
            debate = engine.debates.get(debate_id)
            if debate and (effect := debate.pending.get(effect_id)):
                engine.apply(debate_id, _carry_out(Job(services, debate, lease), effect))
    finally:
        services.leases.discard(lease)
        engine.agenda.release(lease)


def _carry_out(job: Job, effect: AnyEffect) -> Event:
    started = time.monotonic()
    try:
        event = HANDLERS[effect.type](job, effect)
    except EffectError as error:
        event = Failed(effect.id, error.cause, error.reason, error.wait)
    except CancelledError:
        event = Nudged()  # so that the card shows what the aborted call cost
    except RedisError:
        raise  # the effect stays on the agenda
    except Exception:
        log.exception("job_crashed", effect=effect.type)
        event = Failed(effect.id, "error", "Something went wrong inside Roundtable. The worker's log has the cause.")
    seconds = time.monotonic() - started
    outcome = event.cause if isinstance(event, Failed) else "cancelled" if isinstance(event, Nudged) else "ok"
    metrics.JOBS.labels(effect.type, outcome).observe(seconds)
    log.info("job", effect=effect.type, outcome=outcome, seconds=round(seconds, 3))
    return event


def _erase(job: Job, effect: AnyEffect) -> Event:
    job.engine.erase(job.debate.id)
    return Done(effect.id)


HANDLERS: dict[str, Callable[[Job, Any], Event]] = {
    "enter": admission.enter,
    "read": reading.read,
    "admit": admission.admit,
    "frame": moderating.frame,
    "speak": speaking.speak,
    "fold": speaking.fold,
    "write_brief": moderating.write_brief,
    "triage": moderating.triage,
    "answer": moderating.answer,
    "post": posting.post,
    "refresh": posting.refresh,
    "react": posting.react,
    "reread": posting.reread,
    "timer": lambda _, timer: Done(timer.id),
    "erase": _erase,
}
