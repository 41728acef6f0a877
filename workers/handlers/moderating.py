"""The moderator's calls: framing, triage, the brief and follow-ups."""

import re
from functools import partial
from typing import cast, get_args

from roundtable.debate import voting
from roundtable.debate.brief import Summary
from roundtable.debate.effects import Answer, Frame, Triage, WriteBrief
from roundtable.debate.results import Answered, Framed, Result, Summarised, Triaged
from roundtable.debate.state import Debate
from roundtable.debate.transcript import LETTERS, Framing, Intent, Option
from roundtable.text import clip, one_line
from workers.evidence import figures
from workers.evidence.dossier import Dossier
from workers.evidence.people import people_as_evidence
from workers.handlers.calls import ask, unusable
from workers.prompts import build
from workers.prompts.shapes import BriefShape, FollowUpShape, FrameShape, TriageShape, own_words
from workers.runtime.services import Job

LETTERED = re.compile(r"^(?:option\s+)?\(?([A-E])(?:\s*$|[).:]\s*|\s+[-–—]\s+|\s+(?=\())", re.IGNORECASE)


def frame(job: Job, call: Frame) -> Result:
    debate, dossier = job.debate, job.services.dossiers.of(job.debate)
    return ask(job, build.frame(debate, dossier), partial(_framed, debate, call))


def _framed(debate: Debate, call: Frame, fields: FrameShape | str) -> Result:
    if isinstance(fields, str):
        return Framed(call.id, Framing())
    labels = [one_line(LETTERED.sub("", label), 120) for label in fields.options]
    if debate.setup.format.outcome == "ranking":
        labels = []
    elif len(labels) < 2 or not all(labels) or len(set(labels)) < len(labels):
        raise unusable("named no usable options")
    framing = Framing(
        options=tuple(Option(letter=letter, label=label) for letter, label in zip(LETTERS, labels, strict=False)),
        safest_first=tuple(dict.fromkeys(letter.strip().upper() for letter in fields.safest_first[: len(LETTERS)])),
        language=one_line(fields.language, 40) or build.UNNAMED_LANGUAGE,
        picked=tuple(name.strip().casefold() for name in fields.panel),
        opponent=fields.opponent.strip().casefold(),
    )
    return Framed(call.id, framing)


def triage(job: Job, call: Triage) -> Result:
    return ask(job, build.triage(job.debate, call.reply.text), partial(_triaged, call))


def _triaged(call: Triage, fields: TriageShape | str) -> Result:
    intent = fields.strip("\"'*`. \n").casefold() if isinstance(fields, str) else fields.intent
    return Triaged(call.id, cast(Intent, intent if intent in get_args(Intent) else "steer"))


def write_brief(job: Job, call: WriteBrief) -> Result:
    debate, dossier = job.debate, job.services.dossiers.of(job.debate)
    return ask(job, build.brief(debate, dossier), partial(_summarised, debate, dossier, call))


def _summarised(debate: Debate, dossier: Dossier, call: WriteBrief, fields: BriefShape | str) -> Result:
    count = voting.count(debate)
    # A prose summary is acceptable only where there is no count for it to contradict.
    if isinstance(fields, str):
        if count.final:
            raise unusable("could not be read")
        words = own_words(fields, debate.setup.format.moderator, debate.panel) or fields
        return Summarised(call.id, Summary(extra=figures.for_readers(clip(words, 6_000), dossier.library)))
    if not fields.headline.strip():
        raise unusable("was blank")
    if letter(debate, fields.option) not in ({"", count.option} if count.needs_person else {count.option}):
        raise unusable("contradicted the count")
    if count.basis == "split" and not fields.missing_fact.strip():
        raise unusable("did not name the fact that would settle the split")
    all_agreed = voting.unanimous(count.final) and len(count.final) == len(debate.panel)
    overclaims = not all_agreed and "unanim" not in debate.setup.question.casefold()

    def line(text: str, most: int = 500) -> str:
        return (
            ""
            if overclaims and "unanim" in text.casefold()
            else figures.for_readers(one_line(text, most), dossier.library)
        )

    def lines(texts: list[str], most: int) -> tuple[str, ...]:
        return tuple(filter(None, map(line, texts[:most])))

    summary = Summary(
        headline=line(fields.headline, 300),
        difference=line(fields.difference) if debate.briefs else "",
        reasons=lines(fields.reasons, 8),
        missing_fact=line(fields.missing_fact) if count.needs_person else "",
        otherwise=lines(fields.otherwise, len(LETTERS)),
        assumptions=lines(fields.assumptions, 10),
        answered=tuple(point.number for point in debate.points if point.number in fields.answered),
        extra=figures.for_readers(clip(fields.extra, 6_000), dossier.library)
        if debate.setup.format.verdict_format
        else "",
    )
    return Summarised(call.id, summary)


def answer(job: Job, call: Answer) -> Result:
    debate, dossier = job.debate, job.services.dossiers.of(job.debate)
    return ask(job, build.follow_up(debate, dossier, call), partial(_answered, debate, dossier, call))


def _answered(debate: Debate, dossier: Dossier, call: Answer, fields: FollowUpShape | str) -> Result:
    dossier.library.add(people_as_evidence(debate, {"their question": call.reply.text}))
    everyone = [*debate.panel, debate.setup.format.moderator]
    words = own_words(fields if isinstance(fields, str) else fields.say, debate.persona(call.persona), everyone)
    if not words and (isinstance(fields, str) or not fields.remark):
        raise unusable("was blank")
    return Answered(call.id, figures.for_readers(clip(words, 2_500), dossier.library))


def letter(debate: Debate, vote: str) -> str:
    """The option that a field names ("B", "option b", "B: Wait"), or nothing. It is never guessed."""
    match = LETTERED.match(vote.strip("*_` \n"))
    return match[1].upper() if match and match[1].upper() in debate.options else ""
