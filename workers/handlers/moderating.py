"""The moderator's calls, the brief apart: framing, questions for the team, triage and follow-ups."""

import re
from functools import partial

from roundtable.debate import team
from roundtable.debate.effects import Answer, Frame, Gather, Triage
from roundtable.debate.intents import LABEL_CHARS
from roundtable.debate.results import Answered, Framed, Gathered, NotFramed, Result, Triaged
from roundtable.debate.setup import Format, Persona
from roundtable.debate.state import Debate
from roundtable.debate.transcript import LETTERS, MAX_OPEN, Meaning, Option
from roundtable.evidence.dossier import Dossier
from roundtable.evidence.figures import Checker
from roundtable.evidence.people import people_as_evidence
from roundtable.panel import build
from roundtable.panel.replies import LETTERED, own_words, seat_named
from roundtable.panel.shapes import FollowUpShape, FrameShape, GatherShape, TriageShape
from roundtable.record.wording import TITLE_CHARS
from roundtable.text import clip, one_line
from workers.handlers.calls import Tools, ask, no_tools, unusable
from workers.handlers.checking import checker_for, deadline_of, needs_of
from workers.handlers.history import BEFORE_ASKING_SECONDS, searcher, with_who_knows
from workers.handlers.reading import sources_of
from workers.handlers.transcribing import Transcriber
from workers.services import Job

ANSWER_CHARS, DRAFT_CHARS = 2_500, 9_000
PROSE_INTENTS = ("stop", "wrap_up", "pause", "resume", "aside")


def frame(job: Job, call: Frame) -> Result:
    search = searcher(job)
    job = job if call.errors or call.waits else search([job.debate.setup.question])
    debate, dossier = job.debate, job.services.dossiers.of(job.debate)
    result = ask(job, build.frame(debate, dossier), partial(_framed, debate, dossier, call), tools=no_tools(job))
    search(result.search if isinstance(result, Framed) else ())
    return result


def _framed(debate: Debate, dossier: Dossier, call: Frame, fields: FrameShape | str) -> Result:
    if isinstance(fields, str):
        return Framed(call.id)
    checker = Checker(dossier.library, fields.figures, (), fields.language)
    if not debate.must_convene and (say := fields.answer_instead.strip() or fields.ask_back.strip()):
        asks = not fields.answer_instead.strip()
        return NotFramed(call.id, checker.text(clip(say, ANSWER_CHARS)), asks, one_line(fields.language, 40))
    labels = [checker.text(one_line(LETTERED.sub("", label), LABEL_CHARS), proposal=True) for label in fields.options]
    if debate.setup.format.outcome == "ranking":
        labels = []
    elif len(labels) < 2 or not all(labels) or len(set(labels)) < len(labels):
        raise unusable("named no usable options")
    theirs = {letter.strip().upper() for letter in fields.named_by_asker}
    options = [
        Option(letter=letter, label=label, user=(debate.setup.asker or "asker") * (letter in theirs))
        for letter, label in zip(LETTERS[: MAX_OPEN - 1], labels, strict=False)
    ]
    specialist = _specialist(debate.setup.format, fields)
    everyone = [*debate.setup.format.panel, *debate.setup.format.pool, *specialist]
    return Framed(
        call.id,
        tuple(options),
        safest_first=tuple(dict.fromkeys(letter.strip().upper() for letter in fields.safest_first[:MAX_OPEN])),
        language=one_line(fields.language, 40) or build.UNNAMED_LANGUAGE,
        title=checker.text(one_line(fields.title, TITLE_CHARS), proposal=True),
        deadline=deadline_of(checker, fields.deadline, fields.deadline_date),
        subjects={
            persona: checker.text(one_line(seat.subject, 160), proposal=True)
            for seat in fields.seats
            if (persona := seat_named(seat.member, everyone))
        },
        specialist=specialist[0] if specialist else None,
        opponent=seat_named(fields.opponent, everyone),
        search=tuple(fields.search),
        leans_on_channel=fields.leans_on_channel,
    )


def _specialist(rules: Format, fields: FrameShape) -> list[Persona]:
    """Its name is posted as a speaker's, so it is only a few words, and nobody else's."""
    name = one_line(" ".join(re.findall(r"[^\W\d_]+", fields.specialist_name)), 30)
    taken = seat_named(name, [rules.moderator, *rules.panel, *rules.pool])
    if not (rules.specialist and name and fields.specialist.strip()) or taken:
        return []
    return [
        rules.specialist.model_copy(update={"name": name, "role": name, "prompt": one_line(fields.specialist, 600)})
    ]


def gather(job: Job, call: Gather) -> Result:
    job = job if call.errors or call.waits else searcher(job, BEFORE_ASKING_SECONDS)(team.needs(job.debate))
    debate, dossier = job.debate, job.services.dossiers.of(job.debate)

    def accept(fields: GatherShape | str) -> Result:
        needs = needs_of(checker_for(debate, dossier), [] if isinstance(fields, str) else fields.questions)
        answered = not isinstance(fields, str) and fields.channel_answered and bool(debate.evidence.history.used)
        return Gathered(call.id, with_who_knows(job, needs), answered)

    return ask(job, build.gather(debate, dossier), accept, tools=no_tools(job))


def triage(job: Job, call: Triage) -> Result:
    return ask(job, build.triage(job.debate, call.reply), partial(triaged, job.debate, call))


def triaged(debate: Debate, call: Triage, fields: TriageShape | str) -> Result:
    if isinstance(fields, str):
        word = fields.strip("\"'*`. \n").casefold()
        fields = TriageShape.model_validate({"intent": word if word in PROSE_INTENTS else "steer"})
    asked = {question.number for question in debate.team.questions}
    meaning = Meaning(
        intent=fields.intent,
        option=one_line(fields.option, LABEL_CHARS),
        objects=fields.objects,
        answers=None if fields.answers is None else tuple(sorted(asked.intersection(fields.answers))),
        concerns=tuple(filter(None, (seat_named(name, debate.panel.personas) for name in fields.concerns))),
        question=call.reply.text,
    )
    return Triaged(call.id, meaning)


def answer(job: Job, call: Answer) -> Result:
    debate, dossier = job.debate, job.services.dossiers.of(job.debate)
    transcriber = Transcriber(job)
    attached = sources_of(job, call.reply.attachments, transcriber) if call.reply.attachments else []
    dossier.library.add(people_as_evidence(debate, {"their question": call.reply.text}))
    dossier.library.add(passage for source in attached for passage in build.leading(source.passages))
    request = build.follow_up(debate, dossier, call, attached)
    tools = Tools(dossier.toolbox, build.answerer(debate, call), debate.setup.tool_calls)
    return ask(job, request, partial(_answered, debate, dossier, call), tools=tools)


def _answered(debate: Debate, dossier: Dossier, call: Answer, fields: FollowUpShape | str) -> Result:
    fields = FollowUpShape(say=fields) if isinstance(fields, str) else fields
    everyone = [*debate.panel.personas, debate.setup.format.moderator]
    words = fields.say.strip() if fields.draft else own_words(fields.say, debate.persona(call.persona), everyone)
    if not words and not fields.remark:
        raise unusable("was blank")
    words = clip(words, DRAFT_CHARS if fields.draft else ANSWER_CHARS)
    return Answered(
        call.id, checker_for(debate, dossier, fields.figures).text(words, proposal=fields.draft), fields.news
    )
