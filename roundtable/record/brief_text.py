"""The brief, whole, in Markdown. Slack, the terminal and the exports all show this text.

The moderator writes its headline, body and steps. Warnings, dissent, objections and silences come from code.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from math import inf

from roundtable.debate import position
from roundtable.debate.brief import Brief
from roundtable.debate.intents import without_label
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Point
from roundtable.markdown import escaped, tamed
from roundtable.record import language, wording
from roundtable.record.language import Language
from roundtable.text import one_line

POINTS_SHOWN = 5


def text_of(debate: Debate, brief: Brief, shared_at: float = inf) -> str:
    """A copy that has left the channel names whoever objects later, but does not carry their words out."""
    _, summary = language.of(debate), brief.summary
    parts = [
        _not_taken(brief, _),
        *(f"⚠️ {escaped(warning)}" for warning in _warnings(debate, brief, _)),
        _bold(headline(brief)),
        _labelled(_("Version {number}.", number=brief.version), [tamed(summary.difference)]),
        tamed(summary.body),
        _steps(brief, _),
        tamed(summary.extra),
        *_dissent(debate, brief, _, shared_at),
        *_silences(debate, brief, _),
    ]
    return "\n\n".join(filter(None, parts))


def headline(brief: Brief) -> str:
    """With no words from the moderator, the counted option stands in."""
    return brief.summary.headline or ("" if brief.tally.needs_person else brief.options.get(brief.tally.option, ""))


def count(debate: Debate, brief: Brief, _: Language) -> str:
    """As in "Panel 3–1, from 2–2". It is empty if nobody voted."""
    tally = brief.tally
    final, blind = _score(tally.final), _score(tally.blind or tally.final)
    votes = _("Panel {final}", final=final)
    parts = [votes if blind == final else _("Panel {final}, from {blind}", final=final, blind=blind)] * bool(
        tally.final
    )
    if tally.abstained:
        parts.append(_("Abstained: {who}", who=", ".join(debate.persona(each).label for each in tally.abstained)))
    return " · ".join(parts)


def _not_taken(brief: Brief, _: Language) -> str:
    if not brief.decision or position.advice_taken(brief) is not False:
        return ""
    instead = _("People decided: {words}", words=one_line(brief.decision.statement, 300)) * brief.approved
    return f"{_bold(_('The advice below was not taken.'))} {escaped(instead)}".strip()


def _warnings(debate: Debate, brief: Brief, _: Language) -> Iterator[str]:
    yield from wording.caveats(brief.caveats, _)
    for move in brief.tally.moves:
        if not move.because:
            yield _("{who} changed its vote and gave no cause.", who=debate.persona(move.persona).label)
    for earlier in debate.evidence.recalled:
        if earlier.debate == brief.summary.against:
            yield _("This goes against the decision of {day}.", day=_.day(earlier.date))


def _steps(brief: Brief, _: Language) -> str:
    lines = []
    for number, step in enumerate(brief.summary.steps, 1):
        who_and_when = ", ".join(filter(None, [escaped(step.role), step.due and _("by {day}", day=_.day(step.due))]))
        lines.append(f"{number}. {tamed(step.text)}" + f" ({who_and_when})" * bool(who_and_when))
    title = _("Steps advised, and not taken") if position.advice_taken(brief) is False else _("Next")
    return "\n".join([_bold(title), *lines]) if lines else ""


def _dissent(debate: Debate, brief: Brief, _: Language, shared_at: float) -> Iterator[str]:
    tally = brief.tally
    if len(set(tally.final.values())) > 1 or tally.basis == "conditions":
        yield escaped(" ".join(filter(None, [_verdict(debate, brief, _), count(debate, brief, _)])))
    yield _labelled(_("What would settle it"), [tamed(brief.summary.missing_fact)])
    points = filter(None, (each.point for each in position.objections(debate, brief)))
    objections = [_said(point, without_label(point.text) * (point.at <= shared_at)) for point in points]
    dissent = [
        _(
            "{who}, for “{option}”: {why}",
            who=escaped(debate.persona(one.persona).label),
            option=escaped(brief.options[one.vote]),
            why=tamed(one_line(one.say, 300)),
        )
        for one in tally.dissent
    ]
    yield _labelled(_("Against"), objections + dissent if tally.option else objections)
    yield _labelled(_("Views"), [] if tally.option else dissent)


def _verdict(debate: Debate, brief: Brief, _: Language) -> str:
    tally, labels, votes = brief.tally, brief.options, list(brief.tally.final.values())
    match tally.basis:
        case "majority" if votes.count(tally.option) * 2 > len(votes):
            return _("Recommended by majority.")
        case "majority":
            return _("Recommended on the most votes.")
        case "cautious":
            return _("Recommended as the safer side of a split.")
        case "split" if tally.option:
            return _("Split: “{first}” leads “{second}”.", first=labels[tally.option], second=labels[tally.runner_up])
        case "split":
            return _("The panel is split.")
        case "conditions" if len(votes) == len(debate.panel.personas) > 1 and len(set(votes)) == 1:
            return _("All the advocates came to one view: “{option}”.", option=labels[votes[0]])
    return ""


def _silences(debate: Debate, brief: Brief, _: Language) -> Iterator[str]:
    """What the team was asked and did not say, and what it said that the brief does not answer."""
    yield from (_("Nobody answered: {question}", question=tamed(question)) for question in brief.unanswered)
    spoke = {point.user for point in debate.transcript.points}
    names = {each.user: each.reached.name or each.user for each in debate.team.invitations}
    if silent := [names[user] for user in brief.silent if user not in spoke]:
        yield escaped(_("Asked, and did not answer: {people}", people=", ".join(silent)))
    passed_over = [_said(point, point.text) for point in debate.not_dealt_with(brief) if point.after < brief.version]
    more = [_("(+{count} in Details)", count=len(passed_over) - POINTS_SHOWN)] * (len(passed_over) > POINTS_SHOWN)
    yield _labelled(_("Not dealt with"), [*passed_over[-POINTS_SHOWN:], *more])


def _said(point: Point, words: str) -> str:
    return escaped(": ".join(filter(None, [point.name or point.user, one_line(words, 400)])))


def _score(votes: Mapping[str, str]) -> str:
    counts = [count for _, count in Counter(votes.values()).most_common()]
    return "–".join(map(str, counts if len(counts) > 1 else [*counts, 0]))


def _bold(text: str) -> str:
    return f"**{escaped(text.replace('**', ''))}**" if text else ""


def _labelled(label: str, items: list[str]) -> str:
    shown = [item for item in items if item]
    if len(shown) > 1:
        return "\n".join([_bold(label), *(f"- {item}" for item in shown)])
    return f"{_bold(label)} {shown[0]}" if shown else ""
