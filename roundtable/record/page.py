"""What a page for a board pack says of a decision: what, who, why, who was consulted, who disagreed, and what next."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from markdown_it.tree import SyntaxTreeNode

from roundtable import markdown
from roundtable.debate import position
from roundtable.debate.brief import Brief
from roundtable.debate.intents import without_label
from roundtable.debate.state import Debate
from roundtable.record import brief_text, language, wording
from roundtable.record.language import Language
from roundtable.text import date_of, one_line, printable

NameOf = Callable[[str], str]
Style = Literal["title", "heading", "decision", "text", "item", "note"]

QUOTED_CHARS = 240
NOT_IN_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Line:
    style: Style
    runs: tuple[tuple[str, bool], ...]  # each piece of text, and whether it is bold

    @classmethod
    def of(cls, style: Style, text: str) -> Self:
        return cls(style, ((_plain(text), style == "decision"),))


@dataclass(frozen=True)
class Grid:
    rows: list[list[str]]


@dataclass(frozen=True)
class Page:
    top: list[Line]
    sections: dict[str, list[Line | Grid]]
    foot: Line
    more: Line  # ends a section that had to be cut


def page_of(debate: Debate, name_of: NameOf) -> Page:
    """Of the version that was approved, if one was, and otherwise of the latest."""
    _, brief = language.of(debate), debate.outcome.last_approved or debate.outcome.briefs[-1]
    why = _("The panel's advice, which was not taken") if position.advice_taken(brief) is False else _("Why")
    panel = ", ".join(persona.name for persona in debate.panel.personas)
    return Page(
        top=[Line.of("title", wording.title(debate)), *_outcome(debate, brief, name_of, _)],
        sections={
            why: [*_reasons(brief, _)],
            _("Consulted"): _items(_consulted(debate, brief, name_of, _)),
            _("Against"): _items(_dissent(debate, brief, name_of, _)),
            _("Next steps"): _items(_steps(brief, name_of, _)),
        },
        foot=Line.of("note", _("Drafted by Roundtable, from a debate among AI personas: {panel}", panel=panel)),
        more=Line.of("note", _("The rest is in the debate's thread.")),
    )


def contents(debates: Sequence[Debate], name_of: NameOf, title: str, _: Language) -> list[Line | Grid]:
    rows = [[_("Date"), _("Subject"), _("Decision"), _("Decided by")]]
    for debate in debates:
        if (brief := debate.outcome.last_approved) and (decision := brief.decision):
            what = decision.statement + f" ({_('Superseded')})" * bool(debate.outcome.superseded_by)
            rows.append([_.day(date_of(decision.at)), wording.title(debate), what, _names(decision.by, name_of)])
    return [Line.of("title", title), Grid([list(map(_plain, row)) for row in rows])]


def _outcome(debate: Debate, brief: Brief, name_of: NameOf, _: Language) -> Iterator[Line]:
    if not (decision := brief.decision):
        yield Line.of("decision", _("Nobody has decided yet."))
        return
    who_and_when = {"people": _names(decision.by, name_of), "day": _.day(date_of(decision.at))}
    if decision.approved:
        yield Line.of("decision", one_line(decision.statement, 1_000))
        yield Line.of("text", _("Decided by {people} on {day}.", **who_and_when))
    else:
        yield Line.of("decision", _("Rejected by {people} on {day}.", **who_and_when))
    if debate.outcome.superseded_by:
        yield Line.of("decision", _("*Superseded* by a later decision in this channel.").replace("*", ""))


def _reasons(brief: Brief, _: Language) -> Iterator[Line | Grid]:
    yield from (Line.of("note", caveat) for caveat in wording.caveats(brief.caveats, _))
    headline = brief_text.headline(brief)
    if headline and not (brief.approved and position.advice_taken(brief)):
        yield Line("text", ((_plain(headline), True),))
    for text in (brief.summary.body, brief.summary.extra):
        yield from _drawn(markdown.tree(markdown.tamed(text)))


def _drawn(node: SyntaxTreeNode, marker: str = "") -> Iterator[Line | Grid]:
    for number, child in enumerate(node.children):
        if child.type == "table":
            yield Grid([list(map(_plain, row)) for row in markdown.rows(child)])
        elif child.type == "inline":
            standing = (part for part in child.children if part.type != "s")  # "s" is struck out
            runs = [(_plain(markdown.words(part)), part.type == "strong") for part in standing]
            yield Line("item" if marker else "text", ((marker, False), *runs))
        elif child.type == "list_item":
            yield from _drawn(child, f"{child.info}. " if child.info else "• ")
        elif child.children:
            yield from _drawn(child, marker * (number == 0))
        else:
            yield Line.of("text", child.content)


def _consulted(debate: Debate, brief: Brief, name_of: NameOf, _: Language) -> Iterator[str]:
    """Each person with what they said, since a colleague's fact is often what decided it."""
    said: dict[str, list[str]] = {}
    for point in debate.transcript.points:
        in_time = not brief.decision or point.at <= brief.decision.at
        if point.text and in_time and not (point.objects or point.retracted):
            said.setdefault(point.user, []).append(point.text)
    yield from (f"{_names([user], name_of)}: {one_line(' '.join(texts), QUOTED_CHARS)}" for user, texts in said.items())
    spoke = {point.user for point in debate.transcript.points if point.text}
    states = {each.user: each.state for each in debate.team.invitations if each.user not in spoke}
    if nothing := [user for user, state in states.items() if state == "nothing"]:
        yield _("Had nothing to add: {people}", people=_names(nothing, name_of))
    if silent := [user for user, state in states.items() if state == "silent"]:
        yield _("Asked, and did not answer: {people}", people=_names(silent, name_of))


def _dissent(debate: Debate, brief: Brief, name_of: NameOf, _: Language) -> Iterator[str]:
    for each in position.objections(debate, brief):
        words = one_line(without_label(each.point.text), QUOTED_CHARS) if each.point else ""
        yield ": ".join(filter(None, [_names([each.user], name_of), words]))
    for one in brief.tally.dissent:
        who, why = debate.persona(one.persona).label, one_line(" ".join(markdown.paragraphs(one.say)), QUOTED_CHARS)
        yield _("{who}, for “{option}”: {why}", who=who, option=brief.options[one.vote], why=why)


def _steps(brief: Brief, name_of: NameOf, _: Language) -> Iterator[str]:
    """Once people have decided, the only steps are the ones that they took on."""
    states = {"open": "", "done": _("Done"), "declined": _("Declined")}
    advised = [(step.text, step.role, step.due, "") for step in brief.summary.steps if not brief.decision]
    taken_on = [
        (task.text, _names([task.owner or position.decider(brief)], name_of) or task.role, task.due, states[task.state])
        for task in brief.tasks
        if brief.approved
    ]
    for text, who, due, state in advised + taken_on:
        notes = ", ".join(filter(None, [who, due and _("by {day}", day=_.day(due)), state]))
        yield text + f" ({notes})" * bool(notes)


def _items(texts: Iterator[str]) -> list[Line | Grid]:
    return [Line.of("item", f"• {text}") for text in texts]


def _names(users: Sequence[str], name_of: NameOf) -> str:
    return ", ".join(name_of(user) or user for user in users if user)


def _plain(text: str) -> str:
    return re.sub(r"\s+", " ", NOT_IN_XML.sub("", printable(text)))
