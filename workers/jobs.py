"""The one entry point of every RQ job: lease an effect, carry it out, and apply its result.

The effects that the result starts go to this worker's idle threads, and through the queue only if it has none.
"""

import time
from contextvars import ContextVar
from functools import partial
from typing import assert_never

import structlog
from redis import RedisError

from roundtable.debate import effects
from roundtable.debate.commands import Tick
from roundtable.debate.errors import CancelledError, EffectError
from roundtable.debate.results import Done, Failed, Result
from roundtable.runtime import metrics
from roundtable.slack import thread
from roundtable.store.agenda import Lease
from roundtable.store.stored import Deliver, Pending
from workers import audience
from workers.handlers import admission, briefing, delivering, moderating, people, posting, reading, speaking
from workers.services import Job, Services

SERVICES = ContextVar[Services]("services")

log = structlog.get_logger()


def run(debate_id: str, effect_id: str) -> None:
    services = SERVICES.get()
    lease = Lease(services.lane, f"{debate_id}/{effect_id}")
    claimed, stored, _ = services.engine.claim(lease)
    if claimed and stored and effect_id in stored.pending:
        _see_through(Job(services, stored, lease))
    elif claimed:
        services.engine.drop(lease)


def _see_through(job: Job) -> None:
    services, lease = job.services, job.lease
    structlog.contextvars.bind_contextvars(debate=lease.debate_id)
    services.leases.add(lease)
    try:
        stored, started = job.engine.conclude(lease, _carry_out(job, job.effect))
    except Exception:
        job.engine.agenda.release(lease)
        raise
    finally:
        services.leases.discard(lease)
    for following in (Job(services, stored, each) for each in started if stored):
        if not services.pools[following.effect.pool].offer(partial(_see_through, following)):
            job.engine.agenda.give_back(following.lease, following.effect.pool)


def _carry_out(job: Job, effect: Pending) -> Result | Tick:
    started = time.monotonic()
    event: Result | Tick
    try:
        has_evidence = isinstance(effect, effects.NeedsModel) and not isinstance(effect, effects.Triage)
        event = _handle(audience.checked(job, effect) if has_evidence else job, effect)
    except EffectError as error:
        event = Failed(effect.id, error.cause, error.reason, error.wait)
    except CancelledError:
        event = Tick()  # so that the card shows what the aborted call cost
    except RedisError:
        raise  # the effect stays on the agenda
    except Exception:
        log.exception("job_crashed", effect=effect.type)
        event = Failed(effect.id, "error", "Something went wrong inside Roundtable. The worker's log has the cause.")
    seconds = time.monotonic() - started
    outcome = event.cause if isinstance(event, Failed) else "cancelled" if isinstance(event, Tick) else "ok"
    metrics.JOBS.labels(effect.type, outcome).observe(seconds)
    log.info("job", effect=effect.type, outcome=outcome, seconds=round(seconds, 3))
    return event


def _handle(job: Job, effect: Pending) -> Result:
    match effect:
        case effects.Step(errors=()) | effects.Read() if not job.debate.live:  # resuming starts it afresh
            return Done(effect.id)
        case effects.Enter():
            return people.enter(job, effect)
        case effects.Admit():
            return admission.admit(job, effect)
        case effects.Read():
            return reading.read(job, effect)
        case effects.Frame():
            return moderating.frame(job, effect)
        case effects.Speak():
            return speaking.speak(job, effect)
        case effects.Fold():
            return speaking.fold(job, effect)
        case effects.WriteBrief():
            return briefing.write_brief(job, effect)
        case effects.Triage():
            return moderating.triage(job, effect)
        case effects.Answer():
            return moderating.answer(job, effect)
        case effects.Gather():
            return moderating.gather(job, effect)
        case effects.Invite():
            return people.invite(job, effect)
        case effects.FindOutside():
            return people.find_outside(job, effect)
        case effects.TellEarlier():
            return people.tell_earlier(job, effect)
        case effects.Timer():
            return Done(effect.id)
        case thread.Send():
            return posting.send(job, effect)
        case thread.Edit():
            return posting.edit(job, effect)
        case thread.React():
            return posting.react(job, effect)
        case thread.Reread():
            return posting.reread(job, effect)
        case thread.Retire():
            return posting.retire(job, effect)
        case Deliver():
            return delivering.deliver(job, effect)
        case _:
            assert_never(effect)
