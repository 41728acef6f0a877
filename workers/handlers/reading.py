"""Reading what a debate was given, choosing what sits in the prompt, and recalling earlier decisions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from uuid import uuid4

from roundtable.config import prices
from roundtable.debate.effects import Read
from roundtable.debate.errors import CancelledError, EffectError
from roundtable.debate.results import Result, WasRead
from roundtable.debate.setup import Attachment
from roundtable.debate.transcript import Reading, Recollection
from roundtable.evidence.gather import gather
from roundtable.evidence.links import Web
from roundtable.evidence.source import Source
from roundtable.panel import build
from roundtable.store import keys
from roundtable.text import date_of
from workers.handlers.admission import with_dearest_panel
from workers.handlers.transcribing import Transcriber
from workers.services import Job

IN_PROMPT_TOKENS = 44_000  # 40,000 and the margin on a count
TOO_LONG_CHARS = 8 * IN_PROMPT_TOKENS  # by any count of tokens
IN_PROMPT_SHARE = 0.56  # of the budget: the most that the framing and the openings may have to reserve for sources
MOST_RECALLED = 3
MARK_SECONDS = 3600


def read(job: Job, effect: Read) -> Result:
    debate = job.debate
    known = job.services.dossiers.of(debate).sources
    unread = effect.unread
    transcriber = Transcriber(job)
    sources = sources_of(job, unread.attachments, transcriber)
    in_prompt = {reading.name for reading in debate.evidence.readings if reading.in_prompt}
    room = _room(job) - sum(_tokens(job, source) for source in known if source.name in in_prompt)
    readings, texts = {}, {}
    for source in sorted(sources, key=_length):
        key, fits = "", False
        if source.passages:
            key, room = uuid4().hex, room - _tokens(job, source)
            texts[key] = source.model_dump_json()
            fits = room >= 0
        readings[id(source)] = Reading(
            name=source.name,
            source=key,
            problems=source.problems,
            reply=unread.reply,
            in_prompt=fits,
            by_model=transcriber.has_read(source.name),
        )
    recalled = _recall(job) if debate.setup.memory and debate.channel and not unread.reply else ()
    return WasRead(effect.id, tuple(readings[id(source)] for source in sources), recalled, texts)


def sources_of(job: Job, attachments: Sequence[Attachment], transcriber: Transcriber) -> list[Source]:
    with _counting_crashes(job):
        return gather(
            attachments,
            slack=job.services.slack,
            channel=job.debate.channel,
            taken=job.services.dossiers.of(job.debate).sources,
            web=Web(job.services.settings.config.links),
            transcribe=transcriber,
            check=lambda: _check(job),
        )


@contextmanager
def _counting_crashes(job: Job) -> Iterator[None]:
    """A worker that dies while reading leaves a mark. The next counts that as an attempt, so not all die in turn."""
    mark = keys.lease(f"reading:{job.lease.name}")
    try:
        if not job.engine.redis.set(mark, 1, nx=True, ex=MARK_SECONDS):
            raise EffectError("error", "a worker stopped while reading it; attach only the part that matters")
        yield
    finally:
        job.engine.redis.delete(mark)


def _check(job: Job) -> None:
    if job.lease.lost.is_set():  # as when the worker is shutting down
        raise CancelledError
    job.check_wanted()


def _room(job: Job) -> float:
    """How many tokens of sources may sit in the prompt. The rest is reached through search."""
    panel = [job.debate.setup.format.moderator, *(job.debate.panel.personas or with_dearest_panel(job).panel.personas)]
    models = job.services.settings.config.models
    per_thousand = sum(
        prices.worst_case(models, persona.homework_model or persona.model, 1_000, 0) for persona in panel
    )
    if not per_thousand:
        return IN_PROMPT_TOKENS
    return min(IN_PROMPT_TOKENS, 1_000 * IN_PROMPT_SHARE * prices.micros(job.debate.setup.budget_usd) / per_thousand)


def _length(source: Source) -> int:
    """In characters. Counting stops once it is too long, so that a large table is not unpacked."""
    length = 0
    for passage in source.passages:
        if (length := length + len(passage.address) + len(passage.text)) > TOO_LONG_CHARS:
            break
    return length


def _tokens(job: Job, source: Source) -> int:
    rules = job.debate.setup.format
    if (length := _length(source)) > TOO_LONG_CHARS:
        return length
    text = build.whole(source.name, source.passages)
    return job.services.caller.tokens((*job.debate.panel.personas, *rules.panel, *rules.pool)[0].model, text)


def _recall(job: Job) -> tuple[Recollection, ...]:
    related = job.engine.decisions.related(job.debate.channel, job.debate.setup.question, MOST_RECALLED)
    return tuple(
        Recollection(debate=earlier.id, link=job.thread.link(earlier.thread.card_ts), date=date_of(decision.at))
        for earlier in job.engine.debates.readable(related)
        if earlier.thread and (decision := earlier.debate.outcome.standing_decision)
    )
