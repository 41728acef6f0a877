"""Earlier decisions, as evidence. They are read afresh for each call, and only while they stand."""

from collections.abc import Iterator

from roundtable import markdown
from roundtable.debate import position
from roundtable.debate.brief import Brief, Decision
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Passage, Point, Recollection
from roundtable.evidence.people import people_as_evidence
from roundtable.evidence.readers.text import passages_of
from roundtable.evidence.source import Source
from roundtable.record.wording import TURNED_OUT, assumptions
from roundtable.store.debates import Debates
from roundtable.store.entries import open_steps
from roundtable.text import clip

MOST_LINES, LINE_CHARS = 4, 240  # of each list in the prompt, where every call pays for it


def recall(debates: Debates, earlier: Recollection) -> tuple[Passage, Source] | None:
    """A decision in short, for the prompt, and in full, for the tools."""
    for debate in (stored.debate for stored in debates.readable([earlier.debate])):
        if (brief := debate.outcome.standing) and brief.decision:
            name, found = f"decision {earlier.date} {earlier.debate[:4]}", (debate, brief, brief.decision)
            short = f"{_in_short(*found)}\nThe rest can be read at: {name} in full"
            parts = (
                (f"{name} {title.lower()}", "\n".join(items)) for title, items in _in_full(*found).items() if items
            )
            rest = tuple(passage for part in parts for passage in passages_of(*part, link=earlier.link))
            return Passage(address=name, text=short, link=earlier.link), Source(name=f"{name} in full", passages=rest)
    return None


def _in_short(debate: Debate, brief: Brief, decision: Decision) -> str:
    """What was decided, why, on what facts, and what came of it."""
    lines = [
        f"Asked: {clip(debate.setup.question, 400)}",
        f"People decided: {clip(decision.statement, 600)}",
        f"Outcome: {TURNED_OUT.get(brief.turned_out, 'Not yet reviewed')}",
        "It has since been reopened, with no new decision." if position.stands_from_before(debate) else "",
    ]
    for title, items in _grounds(debate, brief, decision).items():
        lines += [f"{title}:", *(f"- {clip(item, LINE_CHARS)}" for item in items[:MOST_LINES])] if items else []
    return "\n".join(filter(None, lines))


def _in_full(debate: Debate, brief: Brief, decision: Decision) -> dict[str, list[str]]:
    summary = brief.summary
    points = [point for point in debate.transcript.points if not (point.retracted or point.objects)]
    return {
        "Question": [debate.setup.question],
        "Decided": [decision.statement],
        **_grounds(debate, brief, decision),
        "Options": [" | ".join(row) for row in markdown.first_table(summary.body)],
        "People said": _said(debate, points),
        "Assumed": assumptions(brief),
        "Choose otherwise if": list(summary.otherwise) if _followed(brief, decision) else [],
        "Dissent": [dissent.say for dissent in brief.tally.dissent],
    }


def _grounds(debate: Debate, brief: Brief, decision: Decision) -> dict[str, list[str]]:
    """The panel's reasons are the decision's only if people took its advice."""
    return {
        "Reasons": brief.summary.reasons if _followed(brief, decision) else [],
        "Facts": list(dict.fromkeys(_facts(debate, brief, decision))),
        "Open steps": [task.text + f" (due {task.due})" * bool(task.due) for task in open_steps(debate)],
        "Objections": _said(debate, [each.point for each in position.objections(debate, brief) if each.point]),
    }


def _followed(brief: Brief, decision: Decision) -> bool:
    return not decision.own_words and decision.option == brief.tally.option


def _facts(debate: Debate, brief: Brief, decision: Decision) -> Iterator[str]:
    """What the team knew, then the claims that were checked: the brief's, those made for what was decided, the rest."""
    yield from brief.summary.team
    turns = sorted(debate.transcript.turns, key=lambda turn: turn.vote != decision.option)
    claims = [*brief.summary.claims, *(claim for turn in turns for claim in turn.claims)]
    yield from (claim.text for claim in claims if claim.grade in ("sourced", "calculated"))


def _said(debate: Debate, points: list[Point]) -> list[str]:
    said = people_as_evidence(debate, {point.address: point.text for point in points})
    return [f"{point.name}: {passage.text}" for point, passage in zip(points, said, strict=True)]
