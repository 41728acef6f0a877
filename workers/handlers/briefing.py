"""The moderator's brief. Its words may never contradict the count."""

import re
from dataclasses import replace
from functools import partial

from roundtable.debate import team, voting
from roundtable.debate.brief import NextStep, Summary, Tally
from roundtable.debate.effects import WriteBrief
from roundtable.debate.intents import bare
from roundtable.debate.results import Result, Summarised
from roundtable.debate.state import Debate
from roundtable.debate.transcript import MAX_OPEN
from roundtable.evidence.dossier import Dossier
from roundtable.evidence.figures import Judge
from roundtable.evidence.figures.chart import chart_of
from roundtable.panel import build
from roundtable.panel.replies import day, letter, own_words
from roundtable.panel.shapes import BriefShape
from roundtable.record import language
from roundtable.stems import keywords
from roundtable.text import clip, date_of, one_line, strings_in
from workers.handlers.calls import UNREADABLE, ask, no_tools, unusable
from workers.handlers.checking import checker_for, judge, needs_of
from workers.handlers.history import BEFORE_ASKING_SECONDS, searcher, with_who_knows
from workers.services import Job

BODY_CHARS, MAX_STEPS = 6_000, 4


def write_brief(job: Job, call: WriteBrief) -> Result:
    debate, dossier = job.debate, job.services.dossiers.of(job.debate)
    accept = partial(summarised, debate, dossier, call, judge=partial(judge, job))
    result = ask(job, build.brief(debate, dossier), accept, tools=no_tools(job))
    if result.needs and team.may_ask(debate):
        job = searcher(job, BEFORE_ASKING_SECONDS)([need.text for need in result.needs])
    return replace(result, needs=with_who_knows(job, result.needs))


def summarised(
    debate: Debate, dossier: Dossier, call: WriteBrief, fields: BriefShape | str, judge: Judge | None = None
) -> Summarised:
    count = voting.count(debate)
    if isinstance(fields, str):  # acceptable only where there is no count for it to contradict
        if count.final:
            raise unusable(UNREADABLE)
        words = own_words(fields, debate.setup.format.moderator, debate.panel.personas) or fields
        checker = checker_for(debate, dossier)
        (extra,) = checker.texts([clip(words, 6_000)], judge)
        return Summarised(call.id, Summary(extra=extra, claims=checker.claims))
    if not (fields.headline.strip() or fields.overtaken.strip()):
        raise unusable("was blank")
    if count.basis == "split" and not fields.missing_fact.strip() and not debate.run.overtaken:
        raise unusable("did not name the fact that would settle the split")

    checker = checker_for(debate, dossier, fields.figures)
    texts = list(strings_in(fields.model_dump(exclude={"kind", "figures", "ask_first"})))
    checked = {"": ""} | dict(zip(texts, checker.texts(texts, judge), strict=True))
    all_agreed = voting.unanimous(count.final) and len(count.final) == len(debate.panel.personas)
    overclaims = not all_agreed and "unanim" not in debate.setup.question.casefold()

    def line(text: str, most: int = 600) -> str:
        if overclaims and "unanim" in text.casefold():
            return ""
        return one_line(checked[text], most)

    def lines(texts: list[str], most: int) -> tuple[str, ...]:
        return tuple(filter(None, (line(text) for text in texts[:most])))

    true_lines = (
        each for each in checked[fields.body].splitlines() if not (overclaims and "unanim" in each.casefold())
    )
    body = clip("\n".join(true_lines), BODY_CHARS)
    named, recommends = letter(debate.options.labels, fields.option), count.option and not count.needs_person
    overtaken = fields.overtaken.strip() or (fields.headline if named not in ("", count.option) else "")
    summary = Summary(
        headline="" if _contradicts(debate, count, fields.headline, named) else line(fields.headline, 300),
        overtaken=line(overtaken) if recommends else "",
        difference=line(fields.difference) if debate.outcome.briefs else "",
        deadline=line(fields.deadline),
        deadline_on=day(fields.deadline_date) if fields.deadline.strip() else "",
        body=body,
        chart=chart_of(body, fields.chart.lower(), line(fields.chart_title), language.of(debate).decimal_mark),
        team=lines(fields.team, 3) if debate.transcript.points else (),
        missing_fact=line(fields.missing_fact) if count.needs_person else "",
        otherwise=lines(fields.otherwise, MAX_OPEN),
        assumptions=lines(fields.assumptions, 10),
        steps=tuple(
            NextStep(
                text=text, role=one_line(step.role, 60), due=day(step.date) * (day(step.date) >= date_of(debate.now))
            )
            for step in fields.steps[:MAX_STEPS]
            if (text := line(step.step))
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
        extra=clip(checked[fields.extra], 6_000) if debate.setup.format.verdict_format else "",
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
    # Word for word, since opposite options often differ only in a "not", and share their keywords with any headline.
    others = (label for key, label in debate.options.open.items() if key != count.option)
    names_another = any(f"{bare(headline)} ".startswith(f"{bare(label)} ") for label in others)
    return names_another and _share(debate.options.labels[count.option], headline) < 1 / 2


def _share(label: str, text: str) -> float:
    """How much of a label a text has."""
    words = set(keywords(label))
    return len(words.intersection(keywords(text))) / len(words) if words else 0
