"""The moderator's brief. Its words may never contradict the count."""

import re
from functools import partial

from roundtable.debate import team, voting
from roundtable.debate.brief import ABREAST, NextStep, Row, Summary, Tally
from roundtable.debate.effects import WriteBrief
from roundtable.debate.results import Result, Summarised
from roundtable.debate.state import Debate
from roundtable.debate.transcript import MAX_OPEN
from roundtable.evidence.dossier import Dossier
from roundtable.panel import build
from roundtable.panel.replies import day, letter, own_words
from roundtable.panel.shapes import BriefShape
from roundtable.stems import keywords
from roundtable.text import clip, date_of, one_line
from workers.handlers.calls import ask, unusable
from workers.handlers.checking import checker_for, needs_of
from workers.services import Job

MAX_COLUMNS, MAX_STEPS = 7, 4


def write_brief(job: Job, call: WriteBrief) -> Result:
    debate, dossier = job.debate, job.services.dossiers.of(job.debate)
    return ask(job, build.brief(debate, dossier), partial(summarised, debate, dossier, call))


def summarised(debate: Debate, dossier: Dossier, call: WriteBrief, fields: BriefShape | str) -> Summarised:
    count = voting.count(debate)
    if isinstance(fields, str):  # acceptable only where there is no count for it to contradict
        if count.final:
            raise unusable("could not be read")
        words = own_words(fields, debate.setup.format.moderator, debate.panel.personas) or fields
        return Summarised(call.id, Summary(extra=checker_for(debate, dossier).text(clip(words, 6_000))))
    if not (fields.headline.strip() or fields.overtaken.strip()):
        raise unusable("was blank")
    if count.basis == "split" and not fields.missing_fact.strip() and not debate.run.overtaken:
        raise unusable("did not name the fact that would settle the split")

    checker = checker_for(debate, dossier, fields.figures)
    all_agreed = voting.unanimous(count.final) and len(count.final) == len(debate.panel.personas)
    overclaims = not all_agreed and "unanim" not in debate.setup.question.casefold()

    def line(text: str, most: int = 600, *, proposal: bool = False, about: str = "") -> str:
        if overclaims and "unanim" in text.casefold():
            return ""
        return checker.text(one_line(text, most), proposal=proposal, about=about)

    def lines(texts: list[str], most: int, *, proposal: bool = False) -> tuple[str, ...]:
        return tuple(filter(None, (line(text, proposal=proposal) for text in texts[:most])))

    columns = [line(column, 60) for column in fields.columns[:MAX_COLUMNS]]
    rows = [
        Row(
            option=letter(debate.options.labels, row.option),
            cells=(
                line(row.name, 80, proposal=True),
                *(
                    line(cell, 120, about=f"{row.name} {column}")
                    for cell, column in zip([*row.cells, *[""] * MAX_COLUMNS], columns, strict=False)
                ),
            ),
        )
        for row in fields.rows[: ABREAST if len(columns) > ABREAST else MAX_OPEN]
    ]
    named, recommends = letter(debate.options.labels, fields.option), count.option and not count.needs_person
    overtaken = fields.overtaken.strip() or (fields.headline if named not in ("", count.option) else "")
    summary = Summary(
        headline=""
        if _contradicts(debate, count, fields.headline, named)
        else line(fields.headline, 300, proposal=True),
        overtaken=line(overtaken) if recommends else "",
        difference=line(fields.difference) if debate.outcome.briefs else "",
        deadline=line(fields.deadline),
        deadline_on=day(fields.deadline_date) if fields.deadline.strip() else "",
        columns=tuple(columns),
        rows=tuple(rows) if len(rows) > 1 and columns else (),
        reasons=lines(fields.reasons, 8),
        team=lines(fields.team, 3) if debate.transcript.points else (),
        missing_fact=line(fields.missing_fact) if count.needs_person else "",
        otherwise=lines(fields.otherwise, MAX_OPEN, proposal=True),
        assumptions=lines(fields.assumptions, 10),
        steps=tuple(
            NextStep(
                text=text, role=one_line(step.role, 60), due=day(step.date) * (day(step.date) >= date_of(debate.now))
            )
            for step in fields.steps[:MAX_STEPS]
            if (text := line(step.step, proposal=True))
        ),
        answered=tuple(point.number for point in debate.transcript.points if point.number in fields.answered),
        settled=tuple(
            question.number
            for question in debate.team.questions
            if question.number in fields.settled and debate.transcript.points
        ),
        against=next(
            (
                each.debate
                for each in debate.evidence.recalled
                if each.debate[:4] in re.findall(r"\w+", fields.against)[-1:]
            ),
            "",
        ),
        extra=checker.text(clip(fields.extra, 6_000), proposal=True) if debate.setup.format.verdict_format else "",
    )
    needs = needs_of(checker, fields.ask_first) if team.may_ask(debate) else ()
    return Summarised(call.id, summary.model_copy(update={"claims": checker.claims}), needs)


def _contradicts(debate: Debate, count: Tally, headline: str, named: str) -> bool:
    """Such a headline is dropped, since it is also the notification. The counted option's label takes its place."""
    if named not in ("", count.option):
        return True
    if count.needs_person or not count.option:
        return False
    if set(re.findall(r"\b[Oo]ption ([A-Z])\b", headline)) - {count.option}:
        return True
    instruction = re.split(r"\b(?:not|rather than|instead of|if|unless)\b", headline)[0]
    names_another = any(
        _share(label, instruction) == 1 for key, label in debate.options.open.items() if key != count.option
    )
    return names_another and _share(debate.options.labels[count.option], headline) < 1 / 2


def _share(label: str, text: str) -> float:
    """How much of a label a text has."""
    words = set(keywords(label))
    return len(words.intersection(keywords(text))) / len(words) if words else 0
