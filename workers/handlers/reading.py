"""Reading what a debate was given, choosing what sits in the prompt, and recalling earlier decisions."""

from uuid import uuid4

from roundtable.config import prices
from roundtable.debate.effects import Read
from roundtable.debate.results import Result, WasRead
from roundtable.debate.transcript import Reading, Recollection
from roundtable.text import date_of
from workers.evidence.gather import gather
from workers.evidence.source import Source
from workers.handlers.admission import with_dearest_panel
from workers.prompts import build
from workers.runtime.services import Job

IN_PROMPT_TOKENS = 44_000  # 40,000 and the margin on a count
IN_PROMPT_SHARE = 0.45  # of the budget: the most that the openings may have to reserve for sources
MOST_RECALLED = 3


def read(job: Job, effect: Read) -> Result:
    debate = job.debate
    known = job.services.dossiers.of(debate).sources
    unread = effect.unread
    sources = gather(
        unread.attachments, slack=job.services.slack, channel=debate.channel, taken=known, before_each=job.check_wanted
    )
    in_prompt = {reading.name for reading in debate.readings if reading.in_prompt}
    room = _room(job) - sum(_tokens(job, source) for source in known if source.name in in_prompt)
    readings, texts = {}, {}
    for source in sorted(sources, key=lambda source: sum(len(passage.text) for passage in source.passages)):
        key, fits = "", False
        if source.passages:
            key, room = uuid4().hex, room - _tokens(job, source)
            texts[key] = source.model_dump_json()
            fits = room >= 0
        readings[id(source)] = Reading(
            name=source.name, source=key, problems=source.problems, reply=unread.reply, in_prompt=fits
        )
    recalled = _recall(job) if debate.setup.memory and debate.channel and not unread.reply else ()
    return WasRead(effect.id, tuple(readings[id(source)] for source in sources), recalled, texts)


def _room(job: Job) -> float:
    """How many tokens of sources may sit in the prompt. The rest is reached through search."""
    panel = job.debate.panel or with_dearest_panel(job).panel
    models = job.services.settings.config.models
    per_thousand = sum(
        prices.worst_case(models, persona.homework_model or persona.model, 1_000, 0) for persona in panel
    )
    if not per_thousand:
        return IN_PROMPT_TOKENS
    return min(IN_PROMPT_TOKENS, 1_000 * IN_PROMPT_SHARE * prices.micros(job.debate.setup.budget_usd) / per_thousand)


def _tokens(job: Job, source: Source) -> int:
    rules = job.debate.setup.format
    text = build.whole(source.name, source.passages)
    if len(text) > 8 * IN_PROMPT_TOKENS:  # too long by any count
        return len(text)
    return job.services.caller.tokens((*job.debate.panel, *rules.panel, *rules.pool)[0].model, text)


def _recall(job: Job) -> tuple[Recollection, ...]:
    related = job.engine.decisions.related(job.debate.channel, job.debate.setup.question, MOST_RECALLED)
    return tuple(
        Recollection(debate=earlier.id, link=job.thread.link(earlier.thread.card_ts), date=date_of(decision.at))
        for earlier in job.engine.debates.readable(related)
        if earlier.thread and (decision := earlier.debate.standing_decision)
    )
