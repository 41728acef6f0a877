"""What stands between a model's words and people."""

from collections.abc import Sequence

from roundtable.debate.state import Debate
from roundtable.debate.transcript import Claim, Need
from roundtable.evidence.dossier import Dossier
from roundtable.evidence.figures import Checker, FigureShape
from roundtable.panel.shapes import NeedShape
from roundtable.text import one_line

MAX_FIGURES = 40  # in one reply


def checker_for(debate: Debate, dossier: Dossier, figures: Sequence[FigureShape] = ()) -> Checker:
    earlier = [
        *(Claim(text=label) for label in debate.options.labels.values()),
        *(claim for turn in debate.transcript.turns for claim in turn.claims),
        *(claim for brief in debate.outcome.briefs for claim in brief.summary.claims),
    ]
    return Checker(dossier.library, list(figures[:MAX_FIGURES]), earlier, debate.panel.language)


def needs_of(checker: Checker, asked: Sequence[NeedShape]) -> tuple[Need, ...]:
    return tuple(
        Need(text=checker.text(one_line(each.question, 300), proposal=True), who=one_line(each.who, 60))
        for each in asked
        if each.question.strip()
    )
