"""What follows a brief: its deadline, the decision's next steps, its review, and the decision that it replaces.

Every reminder is derived from the decision that stands, so withdrawing or superseding one cancels them all.
"""

from collections.abc import Callable, Iterator
from functools import partial

from roundtable.debate import commands, days, facts, position
from roundtable.debate.brief import Brief
from roundtable.debate.effects import TellEarlier
from roundtable.debate.people import Task
from roundtable.debate.state import Debate

OUTCOMES = ("well", "mixed", "badly")
STALE_DAYS = 14  # a step that nobody was given, and that is found later than this, shows on Home and pings nobody


def begin(debate: Debate, brief: Brief) -> None:
    """A decision has just been approved. The steps and the review of a different one do not pass to it."""
    decision = brief.decision
    assert decision
    if brief.tasks_for == decision.text:
        return
    # A brief that left the choice to people has only the steps that are needed whichever is chosen.
    steps = () if position.advice_taken(brief) is False else brief.summary.steps
    brief.tasks = [
        Task(id=n, text=step.text, role=step.role, due=step.due, zone=debate.zone)
        for n, step in enumerate(steps, brief.last_task + 1)
    ]
    brief.last_task += len(steps)
    brief.tasks_for, brief.turned_out = decision.text, ""
    brief.review_at, brief.review_on, brief.reminded_of = None, "", None
    before = next((old for old in reversed(debate.outcome.briefs[: brief.version - 1]) if old.approved), None)
    if before and before.tasks_for == decision.text and not before.turned_out:
        brief.review_at, brief.review_on = before.review_at, before.review_on


def obey(debate: Debate, brief: Brief, command: commands.OnDecision, *, decider: bool) -> None:
    user = command.by.user
    task = next((t for t in brief.tasks if isinstance(command, commands.Report) and t.id == command.task), None)
    if brief is not debate.outcome.standing:
        debate.refuse(user, "review", "not_standing")
    elif not decider and not (task and task.owner == user):
        debate.refuse(user, "approve", "not_the_owner" if task else "not_a_decider")
    else:
        match command:
            case commands.SetReview():
                _set_review(debate, brief, command)
            case commands.Review() if command.turned_out in OUTCOMES and command.turned_out != brief.turned_out:
                brief.turned_out = command.turned_out
                debate.tell(facts.Reviewed(user, command.turned_out))
            case commands.Plan():
                _plan(debate, brief, command)
            case commands.Report() if task and task.state != command.state:
                task.state = command.state
                debate.tell(facts.TaskReported(brief.version, task.id, user, command.state))
                if task.state == "open" and user != task.owner:
                    _ask_for(debate, brief, task, user)
            case commands.Replace():
                debate.outcome.replaces = brief.summary.against if command.replaces else ""


def keep_time(debate: Debate) -> None:
    for at, remind in list(_reminders(debate)):
        if at <= debate.now:
            remind()
    wanted = debate.outcome.replaces if debate.outcome.last_approved else ""
    if wanted != debate.outcome.replaced and not debate.work.of(TellEarlier):
        debate.work.start(TellEarlier(debate=debate.outcome.replaced or wanted, superseded=not debate.outcome.replaced))


def times(debate: Debate) -> list[float | None]:
    return [at for at, _ in _reminders(debate)]


def _reminders(debate: Debate) -> Iterator[tuple[float, Callable[[], None]]]:
    if debate.closed or not debate.channel:
        return
    latest = debate.outcome.briefs[-1] if debate.outcome.briefs else None
    settled = debate.outcome.decision or debate.outcome.standing or position.dismissed_by(debate)
    if latest and latest.summary.deadline_on and not (settled or latest.warned):
        at = days.morning(latest.summary.deadline_on, debate.zone, days_later=-1)
        at = (
            at if at > latest.at else at + days.DAY
        )  # the brief itself is reminder enough on the day that it is written
        if at > latest.at:
            yield at, partial(_warn, debate, latest)
    if not (brief := debate.outcome.standing):
        return
    if brief.review_at and brief.review_at != brief.reminded_of:
        yield brief.review_at, partial(_remind_of_review, debate, brief)
    for task in brief.tasks:
        if task.state != "done" and task.due and task.reminded != "overdue":
            overdue = max(days.morning(task.due, zone, days_later=1) for zone in (task.zone, debate.zone))
            late = bool(task.reminded) or overdue <= debate.now
            yield overdue if late else days.morning(task.due, task.zone), partial(_chase, debate, brief, task, late)


def _warn(debate: Debate, brief: Brief) -> None:
    brief.warned = True
    if days.day_of(debate.now, debate.zone) <= brief.summary.deadline_on:
        debate.tell(facts.DeadlineNear(brief.version))


def _remind_of_review(debate: Debate, brief: Brief) -> None:
    brief.reminded_of = brief.review_at
    debate.tell(facts.ReviewDue(brief.version))


def _chase(debate: Debate, brief: Brief, task: Task, overdue: bool) -> None:
    task.reminded = "overdue" if overdue else "due"
    if task.owner or debate.now < days.morning(task.due, task.zone, days_later=STALE_DAYS):
        debate.tell(facts.TaskDue(brief.version, task.id, overdue))


def _set_review(debate: Debate, brief: Brief, command: commands.SetReview) -> None:
    at = days.morning(command.day, command.zone) if command.day else None
    if command.day and command.day < days.day_of(debate.now, command.zone):
        debate.refuse(command.by.user, "review", "date_passed")
    elif at != brief.review_at:
        brief.review_at, brief.review_on = at, command.day
        debate.tell(facts.ReviewSet(command.by.user, at))


def _plan(debate: Debate, brief: Brief, command: commands.Plan) -> None:
    """A step whose words, owner or date have changed is open again."""
    before = {task.id: task for task in brief.tasks}
    brief.tasks = []
    for wanted in command.tasks:
        old, task = before.get(wanted.id), wanted.model_copy()
        if old and (old.text, old.owner, old.due) == (task.text, task.owner, task.due):
            brief.tasks.append(old)
            continue
        if old:
            task.role, task.edition = old.role * (old.text == task.text), old.edition
        if old and old.reminded and (old.owner, old.due) == (task.owner, task.due):
            task.reminded = old.reminded
        elif task.owner and task.due and days.morning(task.due, task.zone) <= debate.now:
            task.reminded = "due"  # being told that it is theirs is reminder enough
        _ask_for(debate, brief, task, command.by.user)
        brief.tasks.append(task)
        brief.last_task = max(brief.last_task, task.id)


def _ask_for(debate: Debate, brief: Brief, task: Task, by: str) -> None:
    """Its owner hears of it, and earlier messages about it no longer hold."""
    task.edition += 1
    if task.owner:
        debate.tell(facts.TaskAssigned(brief.version, task.id, by, task.owner))
