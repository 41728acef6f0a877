"""The verdicts on each case made into one, and the figures for a run."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from statistics import median
from typing import Literal

from evals.case import KINDS
from evals.meter import Bill
from evals.sides import SIDES, Debated, Side
from evals.trial import Cast, Trial

Measure = Literal["preferred", "easier"]
Row = Callable[[list[Trial]], str]

PAIRS: list[tuple[Side, Side]] = [("brief", "plain"), ("control", "plain"), ("brief", "agent")]
# Any other purpose is a persona's.
MODERATOR, NEITHER = ("frame", "gather", "fold", "brief"), ("triage", "transcribe")


def leads(trial: Trial, side: Side, other: Side, measure: Measure = "preferred") -> list[int]:
    """For each order, 1 if `side` is ranked above `other`, -1 if below, and 0 if level."""
    ranks = [(getattr(each.marks[side], measure), getattr(each.marks[other], measure)) for each in trial.verdicts]
    return [(own < theirs) - (own > theirs) for own, theirs in ranks]


def winner(trial: Trial, side: Side, other: Side, measure: Measure = "preferred") -> str:
    lead = sum(leads(trial, side, other, measure))
    return side if lead > 0 else other if lead < 0 else "tie"


def is_right(trial: Trial, side: Side) -> bool:
    return all(each.marks[side].right_decision for each in trial.verdicts)


def report(cast: Cast, trials: Sequence[Trial], unfinished: dict[str, str]) -> str:
    parts = [
        "Model-labelled. " + " ".join(f"{role.capitalize()}: {model}." for role, model in vars(cast).items()),
        *([_cases(trials), _totals(trials), _bills(trials)] if trials else []),
        *(f"Not finished, and not counted: {name}. {reason}" for name, reason in sorted(unfinished.items())),
    ]
    return "\n\n".join(parts) + "\n"


def _pairs(trial: Trial) -> list[tuple[Side, Side]]:
    return [pair for pair in PAIRS if trial.verdicts and set(pair) <= trial.answers.keys()]


def _calls(debated: Debated) -> tuple[int, int]:
    """By the panel, and by the moderator."""
    panel = sum(count for purpose, count in debated.calls.items() if purpose not in (*MODERATOR, *NEITHER))
    return panel, sum(debated.calls.get(purpose, 0) for purpose in MODERATOR)


def _cases(trials: Sequence[Trial]) -> str:
    def cells(trial: Trial) -> dict[str, str]:
        row = {"Case": trial.case.name, "Kind": trial.case.kind}
        if trial.verdicts:
            row["Right"] = ", ".join(side for side in trial.answers if is_right(trial, side)) or "none"
        row |= {f"{side.capitalize()} or {other}": winner(trial, side, other) for side, other in _pairs(trial)}
        if debated := trial.debated:
            row["Findings"] = f"{len(trial.counted.findings)} in {len(debated.openings)}" if trial.counted else "-"
            row |= {"Questions": str(len(debated.questions)), "Failed steps": str(debated.failures)}
            row |= {"Panel + moderator": "{} + {}".format(*_calls(debated)), "Cost": f"${debated.bill.usd:.3f}"}
        return row

    rows = [*map(cells, trials)]
    return _table([[*rows[0]], *([*row.values()] for row in rows)])


def _totals(trials: Sequence[Trial]) -> str:
    first, rows = trials[0], dict[str, Row]()
    judged = list(first.answers) if first.verdicts else []
    asking = [side for side in ("brief", "agent") if side in first.answers]
    for side, other in _pairs(first):
        rows[f"Preferred: {side} / tie / {other}"] = partial(_split, side, other, "preferred")
    for side, other in _pairs(first):
        rows[f"Easier to act on: {side} / tie / {other}"] = partial(_split, side, other, "easier")
    rows |= {f"Right decision: {side}": partial(_right, side) for side in judged}
    rows |= {f"Right, and asked nobody: {side}": partial(_right_alone, side) for side in asking if judged}
    rows |= {f"Deadline found: {side}": partial(_deadline, side) for side in judged}
    rows |= {f"Asked needlessly: {side}": partial(_needless, side) for side in asking}
    if _pairs(first):
        rows["Same preference in both orders"] = lambda group: _share(
            len(set(leads(trial, *pair))) == 1 for trial in group for pair in _pairs(trial)
        )
    if first.counted:
        rows["Distinct findings, median"] = lambda group: _median(len(t.counted.findings) for t in group if t.counted)
    if first.debated:
        rows["Calls by panel and moderator, median"] = lambda group: _median(
            sum(_calls(trial.debated)) for trial in group if trial.debated
        )
    rows |= {f"Cost, median: {side}": partial(_cost, side) for side in first.answers}

    kinds = {title: [trial for trial in trials if trial.case.kind == kind] for kind, title in KINDS.items()}
    groups = {title: group for title, group in kinds.items() if group} | {"All": list(trials)}
    return _table([["", *groups], *([name, *map(row, groups.values())] for name, row in rows.items())])


def _split(side: Side, other: Side, measure: Measure, group: list[Trial]) -> str:
    winners = [winner(trial, side, other, measure) for trial in group]
    return " / ".join(str(winners.count(each)) for each in (side, "tie", other))


def _right(side: Side, group: list[Trial]) -> str:
    return _share(is_right(trial, side) for trial in group)


def _right_alone(side: Side, group: list[Trial]) -> str:
    return _share(is_right(trial, side) and not trial.answers[side].questions for trial in group)


def _deadline(side: Side, group: list[Trial]) -> str:
    return _share(
        all(each.marks[side].deadline == "found" for each in trial.verdicts)
        for trial in group
        if any(marks.deadline != "none" for each in trial.verdicts for marks in each.marks.values())
    )


def _needless(side: Side, group: list[Trial]) -> str:
    return _share(bool(trial.answers[side].questions) for trial in group if trial.case.files_suffice)


def _cost(side: Side, group: list[Trial]) -> str:
    return f"${median(trial.answers[side].bill.usd for trial in group):.3f}"


def _share(hits: Iterable[bool]) -> str:
    counted = list(hits)
    return f"{sum(counted)} of {len(counted)}" if counted else "-"


def _median(numbers: Iterable[int]) -> str:
    return f"{median(numbers):g}"


def _bills(trials: Sequence[Trial]) -> str:
    bills: dict[str, list[Bill]] = {
        side.capitalize(): [trial.answers[side].bill for trial in trials] for side in SIDES if side in trials[0].answers
    }
    bills["Colleagues"] = [answer.colleagues for trial in trials for answer in trial.answers.values()]
    bills["Judge"] = [step.bill for trial in trials for step in (*trial.verdicts, trial.counted) if step]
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
