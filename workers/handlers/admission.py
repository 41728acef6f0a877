"""Before a debate may spend anything: its slot, and the money that it cannot do without."""

from roundtable.config import prices
from roundtable.debate import stages
from roundtable.debate.effects import Admit, Speak
from roundtable.debate.results import Done, Queued, Result
from roundtable.debate.state import Debate
from workers.handlers import calls, speaking
from workers.prompts import build
from workers.runtime.services import Job

FRAMING_TOKENS = 600  # what the options add to a prompt


def admit(job: Job, effect: Admit) -> Result:
    place = job.engine.ledger.admit(job.debate, job.lease, _cannot_do_without(job))
    return Queued(effect.id, wait=min(0.5 + place / 4, 10)) if place else Done(effect.id)


def _cannot_do_without(job: Job) -> int:
    """The worst case of the framing and openings still to come, and of the brief."""
    debate, caller = job.debate, job.services.caller
    dossier = job.services.dossiers.of(debate)
    stage, reopening = debate.stage, isinstance(debate.stage, stages.Reopening)
    amount = calls.brief_share(job)
    if not debate.panel:
        amount += caller.worst_case(build.frame(debate, dossier))
        debate = with_dearest_panel(job)
    elif debate.spoken and not reopening:
        return amount
    tools = speaking.panel_tools(debate, dossier)
    for persona in stage.waiting if isinstance(stage, stages.Openings) else debate.seats:
        call = Speak(persona=persona, task="round" if reopening else "opening")
        amount += caller.worst_case(build.turn(debate, dossier, call, tools), more_tokens=FRAMING_TOKENS)
    return amount


def with_dearest_panel(job: Job) -> Debate:
    """The debate as it would be if framing picked the seats that cost most."""
    rules, models = job.debate.setup.format, job.services.settings.config.models
    pool = sorted(
        rules.pool, key=lambda p: (prices.worst_case(models, p.model, 1_000, 1_000), len(p.prompt)), reverse=True
    )
    return job.debate.model_copy(update={"panel": [*rules.panel, *pool[: rules.picks]], "round": rules.opening_round})
