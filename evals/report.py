"""The two verdicts on each case made into one, and the figures for a run."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from evals.meter import Bill
from evals.roles import Choice, Marks
from evals.trial import Cast, Trial

Winner = Literal["brief", "tie", "plain"]

FOR_FIRST: dict[Choice, int] = {"first": 1, "tie": 0, "second": -1}


@dataclass(frozen=True)
class Side:
    """What both verdicts grant to one answer."""

    right: bool
    found: bool


@dataclass(frozen=True)
class Score:
    trial: Trial
    brief: Side
    plain: Side
    has_deadline: bool
    preferred: Winner
    easier: Winner
    steady: bool  # the order made no difference to the preference


def score(trial: Trial) -> Score:
    one, other = trial.brief_first.verdict, trial.plain_first.verdict
    return Score(
        trial,
        brief=_side(one.first, other.second),
        plain=_side(one.second, other.first),
        has_deadline=any(marks.deadline != "none" for marks in (one.first, one.second, other.first, other.second)),
        preferred=_winner(one.preferred, other.preferred),
        easier=_winner(one.easier, other.easier),
        steady=FOR_FIRST[one.preferred] == -FOR_FIRST[other.preferred],
    )


def report(cast: Cast, trials: Sequence[Trial], unfinished: dict[str, str]) -> str:
    scores = [*map(score, trials)]
    parts = [
        f"Model-labelled. Product: {cast.product}. Colleagues: {cast.colleagues}. Plain call: {cast.plain}. "
        f"Judge: {cast.judge}.",
        *([_cases(scores), _totals(scores), _bills(trials)] if trials else []),
        *(f"Not finished, and not counted: {name}. {reason}" for name, reason in sorted(unfinished.items())),
    ]
    return "\n\n".join(parts) + "\n"


def _side(*marks: Marks) -> Side:
    return Side(all(each.right_decision for each in marks), all(each.deadline == "found" for each in marks))


def _winner(brief_first: Choice, plain_first: Choice) -> Winner:
    lead = FOR_FIRST[brief_first] - FOR_FIRST[plain_first]
    return "brief" if lead > 0 else "plain" if lead < 0 else "tie"


def _cases(scores: list[Score]) -> str:
    def who(brief: bool, plain: bool) -> str:
        return "both" if brief and plain else "brief" if brief else "plain" if plain else "neither"

    head = ["Case", "Files suffice", "Preferred", "Right", "Deadline", "Questions", "Failed steps", "Calls", "Cost"]
    rows = [
        [
            each.trial.case.name,
            "yes" if each.trial.case.files_suffice else "no",
            each.preferred,
            who(each.brief.right, each.plain.right),
            who(each.brief.found, each.plain.found) if each.has_deadline else "has none",
            str(len(each.trial.debated.questions)),
            str(each.trial.debated.failures),
            str(each.trial.debated.bill.calls),
            f"${each.trial.debated.bill.usd:.3f}",
        ]
        for each in scores
    ]
    return _table([head, *rows])


def _totals(scores: list[Score]) -> str:
    def share(hits: Iterable[bool]) -> str:
        counted = list(hits)
        return f"{sum(counted)} of {len(counted)}"

    def split(winners: Iterable[Winner]) -> str:
        count = Counter(winners)
        return f"{count['brief']} / {count['tie']} / {count['plain']}"

    def needless(group: list[Score]) -> str:
        asked = [len(each.trial.debated.questions) for each in group if each.trial.case.files_suffice]
        return f"{sum(asked)}, in {share(map(bool, asked))} cases" if asked else "-"

    measures: dict[str, Callable[[list[Score]], str]] = {
        "Preferred: brief / tie / plain": lambda group: split(each.preferred for each in group),
        "Easier to act on: brief / tie / plain": lambda group: split(each.easier for each in group),
        "Right decision: brief": lambda group: share(each.brief.right for each in group),
        "Right decision: plain": lambda group: share(each.plain.right for each in group),
        "Deadline found: brief": lambda group: share(each.brief.found for each in group if each.has_deadline),
        "Deadline found: plain": lambda group: share(each.plain.found for each in group if each.has_deadline),
        "Needless questions": needless,
        "Same preference in both orders": lambda group: share(each.steady for each in group),
    }
    groups = [[each for each in scores if each.trial.case.files_suffice is kind] for kind in (True, False)] + [scores]
    rows = [[name, *(measure(group) if group else "-" for group in groups)] for name, measure in measures.items()]
    return _table([["", "Files suffice", "A colleague knows more", "All"], *rows])


def _bills(trials: Sequence[Trial]) -> str:
    bills = {
        "Product": [trial.debated.bill for trial in trials],
        "Plain call": [trial.plain.bill for trial in trials],
        "Colleagues": [trial.debated.colleagues for trial in trials],
        "Judge": [trial.brief_first.bill + trial.plain_first.bill for trial in trials],
    }
    totals = {role: sum(each, Bill()) for role, each in bills.items()}
    rows = [
        [role, f"{bill.calls / len(trials):.1f}", f"${bill.usd / len(trials):.3f}", f"${bill.usd:.3f}"]
        for role, bill in totals.items()
    ]
    return _table([["", "Calls a case", "Cost a case", "Cost in all"], *rows])


def _table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in ruled)
