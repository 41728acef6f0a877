"""Before a debate may spend anything: its slot, and the money that it cannot do without."""

from roundtable.config import prices
from roundtable.debate import stages
from roundtable.debate.effects import Admit, Speak
from roundtable.debate.errors import EffectError
from roundtable.debate.results import Done, Queued, Result
from roundtable.debate.state import Debate, Panel
from roundtable.llm import room
from roundtable.panel import build
from workers.services import Job

FRAMING_TOKENS = 600  # what the options and the subjects add to a prompt
MEMBER_TOKENS = 200  # what seating one adds
TOKENS_PER_WORD = 8  # what a turn in flight may add to the brief's prompt, with its citations


def admit(job: Job, effect: Admit) -> Result:
    try:
        place = job.engine.ledger.admit(job.debate, job.lease, to_go_on(job, exact=False))
    except EffectError as error:
        if error.cause != "money":
            raise
        place = job.engine.ledger.admit(job.debate, job.lease, to_go_on(job, exact=True))
    return Queued(effect.id, wait=min(0.5 + place / 4, 10)) if place else Done(effect.id)


def brief_share(job: Job, *, exact: bool) -> int:
    """What every other call must leave unspent, so that a brief can always be written, if only at the lowest effort."""
    debate = job.debate
    seats = len(debate.panel.personas) or len(debate.setup.format.panel) + debate.setup.format.picks
    request = build.brief(debate, job.services.dossiers.of(debate))
    growth = seats * (debate.setup.turn_words * TOKENS_PER_WORD + MEMBER_TOKENS * (not debate.panel.personas))
    return job.services.caller.worst_case(request, exact=exact, more_tokens=growth)


def to_go_on(job: Job, *, exact: bool) -> int:
    """What it takes to get through the framing and openings still to come, and to write the brief."""
    debate, caller, effort = job.debate, job.services.caller, job.services.settings.config.models.effort
    stage, reopening = debate.stage, isinstance(debate.stage, stages.Reopening)
    if isinstance(stage, stages.Writing) and stage.draft:  # it was written during a pause
        return 0
    if debate.transcript.spoken and not reopening:
        return brief_share(job, exact=exact)
    dossier, calls = job.services.dossiers.of(debate), []
    if not debate.panel.personas:
        calls.append(caller.worst_case(room.as_configured(build.frame(debate, dossier), effort), exact=exact))
        debate = with_dearest_panel(job)
    for persona in stage.waiting if isinstance(stage, stages.Openings) else debate.panel.seats:
        request = build.turn(debate, dossier, Speak(persona=persona, task="round" if reopening else "opening"))
        calls.append(caller.worst_case(room.as_configured(request, effort), exact=exact, more_tokens=FRAMING_TOKENS))
    return prices.to_start(brief_share(job, exact=exact), calls)


def with_dearest_panel(job: Job) -> Debate:
    """The debate as it would be if framing picked the seats that cost most."""
    rules, models = job.debate.setup.format, job.services.settings.config.models
    pool = sorted(
        rules.pool, key=lambda p: (prices.worst_case(models, p.model, 1_000, 1_000), len(p.prompt)), reverse=True
    )
    panel = Panel(personas=[*rules.panel, *pool[: rules.picks]], round=rules.opening_round)
    return job.debate.model_copy(update={"panel": panel})
