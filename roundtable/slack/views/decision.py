"""The posts that follow a decision: its announcement, its next steps and its reminders."""

from roundtable.debate import position, retention
from roundtable.debate.brief import Brief
from roundtable.debate.people import Task
from roundtable.debate.state import Debate
from roundtable.record import language, wording
from roundtable.record.language import Language
from roundtable.slack.blocks import Block, Content, actions, button, context, mentions, section
from roundtable.slack.text import escape, literal
from roundtable.slack.thread import Post, Thread
from roundtable.slack.views.prose import past, prose, short
from roundtable.text import one_line

MARKS = {"open": ":white_large_square:", "done": ":white_check_mark:", "declined": ":no_entry_sign:"}


def titled(debate: Debate, thread: Thread) -> str:
    return f"<{escape(thread.link(thread.card_ts))}|{literal(wording.title(debate))}>"


def announcement(debate: Debate, post: Post, *, stands: bool) -> Content:
    _, words = language.of(debate), one_line(post.words or post.text, 1_000)
    question, now = context(literal(wording.title(debate))), debate.outcome.standing
    if stands:
        word = _("Decided")
        return Content(f"{word}: {words}", section(f":white_check_mark: *{word}:* {literal(words)}") + question)
    if debate.outcome.superseded_by or (now and now.version > post.ref):
        word = _("Superseded")
    else:
        word = _("Changed") if now and now.version == post.ref else _("Withdrawn")
    instead = _("What stands now: {words}", words=short(now.decision.statement, 500)) if now and now.decision else ""
    return Content(f"{word}: {words}", section(f":no_entry_sign: *{word}:* ~{literal(words)}~", instead) + question)


def review(debate: Debate, brief: Brief) -> Content:
    _ = language.of(debate)
    assert brief.decision
    outcomes, people = wording.turned_out(_), mentions(brief.decision.by)
    answers = [button(label, "turned_out", key) for key, label in outcomes.items() if key != brief.turned_out]
    return Content(
        _("Time to review this decision."),
        [
            *section(
                _("{people} time to review: {words}", people=people, words=short(brief.decision.statement, 500)),
                *("• " + _("Assumed: {line}", line=prose(debate, line)) for line in wording.assumptions(brief, _)),
                *(f"• {_('Choose otherwise if')} {prose(debate, line)}" for line in brief.summary.otherwise),
                _("How did it turn out?") + (f" *{outcomes[brief.turned_out]}.*" if brief.turned_out else ""),
            ),
            *actions(debate.id, *answers, version=brief.version),
        ],
    )


def deadline(debate: Debate, brief: Brief) -> Content:
    _ = language.of(debate)
    text = _("{people} nobody has decided this yet.", people=mentions(debate.setup.deciders))
    blocks = section(f":alarm_clock: {text} {prose(debate, brief.summary.deadline)}")
    return Content(brief.summary.deadline, blocks + context(literal(wording.title(debate))))


def expiring(debate: Debate, thread: Thread) -> Content:
    _ = language.of(debate)
    link = titled(debate, thread)
    text = _(
        "Nobody has decided this, and it will be erased after {time}. A decision or a reply in its thread keeps it.",
        time=_.moment(retention.due_at(debate), debate.zone),
    )
    return Content(text, section(f":alarm_clock: {mentions(debate.setup.deciders)} *{link}*", text))


def checklist(debate: Debate, brief: Brief) -> Content:
    _ = language.of(debate)
    lines = [f"{MARKS[task.state]} {n}. {_task(brief, task, _)}" for n, task in enumerate(brief.tasks, 1)]
    ticks = [
        button(_("Tick off {number}", number=n), "done", str(task.id))
        if task.state != "done"
        else button(_("Undo {number}", number=n), "undo", str(task.id))
        for n, task in enumerate(brief.tasks, 1)
    ]
    ticks += [
        button(_("Ask again for {number}", number=n), "undo", str(task.id))
        for n, task in enumerate(brief.tasks, 1)
        if task.state == "declined"
    ]
    edit = [button(_("Edit steps…"), "write_steps"), *_choose_owners(debate, brief, _)]
    title = _("Next steps")
    return Content(title, section(f"*{title}*", *lines) + actions(debate.id, *edit, *ticks, version=brief.version))


def owners(debate: Debate, brief: Brief, *, in_private: bool) -> Content:
    """For the decider alone. Slack opens no form on a reaction, so it takes a press.

    One who decides in direct messages may be unable to see the thread, and so gets the checklist there.
    """
    _ = language.of(debate)
    text = _("The next steps are yours until you give them to someone, and you will be reminded of those with a date.")
    if in_private:
        opening = section(f"*{literal(wording.title(debate))}*", text * bool(position.ungiven(brief)))
        return Content(text, opening + checklist(debate, brief).blocks)
    offer = actions(debate.id, *_choose_owners(debate, brief, _), version=brief.version)
    return Content(text, section(text) + offer)


def _choose_owners(debate: Debate, brief: Brief, _: Language) -> list[Block]:
    return [button(_("Choose owners…"), "write_owners")] if position.ungiven(brief) and debate.may_invite else []


def task_of(debate: Debate, post: Post) -> Task | None:
    """The step that a post is about, while its decision stands and it is as it was."""
    brief = debate.outcome.standing
    tasks = brief.tasks if brief and brief.version == post.ref and brief.tasks_for == post.text else []
    return next(
        (
            task
            for task in tasks
            if (task.id, task.owner, task.edition) == (post.item, post.owner, post.edition)
            and post.due in ("", task.due)
        ),
        None,
    )


def task(debate: Debate, thread: Thread, post: Post) -> Content:
    _, step = language.of(debate), task_of(debate, post)
    if step is None:
        return past(_("This was about a step that has since been changed, or whose decision no longer stands."))
    brief = debate.outcome.briefs[post.ref - 1]
    holder, deciders = f"<@{position.holder(brief, step)}>", mentions(debate.setup.deciders)
    opening = {
        "assigned": _("{who}, this step is yours:", who=f"<@{step.owner}>"),
        "due": _("{who}, this step is due today:", who=holder),
        "overdue": _("{who}, this step is overdue:", who=deciders),
        "declined": _("{who}, this step was declined:", who=deciders),
    }[post.kind]
    offers = [button(_("Done"), "done", str(step.id), "primary")] * (
        step.state == "open" or (step.state == "declined" and post.to == position.decider(brief))
    )
    offers += [button(_("Decline"), "decline_step", str(step.id))] * (
        step.state == "open" and post.kind in ("assigned", "due") and step.owner not in ("", position.decider(brief))
    )
    offers += _choose_owners(debate, brief, _) * (not step.owner)
    offers += [button(_("Ask again"), "undo", str(step.id))] * (step.state == post.kind == "declined")
    link = literal(wording.title(debate)) if post.to in brief.outside else titled(debate, thread)
    blocks = [*section(opening, f"{MARKS[step.state]} {_task(brief, step, _)}"), *context(link)]
    return Content(step.text, blocks + actions(debate.id, *offers, version=post.ref))


def _task(brief: Brief, task: Task, _: Language) -> str:
    """The role that the brief had in mind shows until someone is named."""
    about = [
        literal(task.role) * (not task.owner),
        f"<@{task.owner or position.decider(brief)}>",
        task.due and _.day(task.due),
    ]
    return " · ".join(filter(None, [literal(task.text), *about]))
