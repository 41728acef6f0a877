"""What stands between a model's words and people."""

from collections.abc import Sequence

import structlog
from redis import RedisError

from roundtable.debate.errors import CancelledError, EffectError
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Claim, Deadline, Need
from roundtable.evidence.dossier import Dossier
from roundtable.evidence.figures import Case, Checker, FigureShape
from roundtable.panel import build
from roundtable.panel.replies import day
from roundtable.panel.shapes import JudgeShape, NeedShape
from roundtable.text import one_line
from workers.handlers.calls import read_reply
from workers.services import Job

log = structlog.get_logger()


def checker_for(debate: Debate, dossier: Dossier, figures: Sequence[FigureShape] = ()) -> Checker:
    earlier = [
        *(Claim(text=label, figure=label) for label in debate.options.labels.values()),
        *(claim for turn in debate.transcript.turns for claim in turn.claims),
        *(claim for brief in debate.outcome.briefs for claim in brief.summary.claims),
    ]
    return Checker(dossier.library, figures, earlier, debate.panel.language)


def judge(job: Job, case: Case) -> dict[int, bool]:
    """The small model's verdicts on a brief's figures. It has one try, and gives none if that fails.

    The brief is written and paid for by now, so nothing is kept back for it and nothing here may lose it.
    """
    request = build.judge(job.debate.setup.triage_model, job.debate.setup.question, case)
    try:
        fields = read_reply(job.services.caller.call(job.debate, job.lease, request), JudgeShape)
    except (EffectError, CancelledError, RedisError) as error:
        log.warning("figures_not_judged", reason=type(error).__name__)
        return {}
    return {} if isinstance(fields, str) else fields.by_number


def deadline_of(checker: Checker, text: str, date: str) -> Deadline | None:
    return Deadline(text=checker.text(one_line(text, 300)), on=day(date)) if text.strip() else None


def needs_of(checker: Checker, asked: Sequence[NeedShape]) -> tuple[Need, ...]:
    return tuple(
        Need(text=checker.text(one_line(each.question, 300), proposal=True), who=one_line(each.who, 60))
        for each in asked
        if each.question.strip()
    )
