"""The forms inside a debate: each one's fields, and the command that they make."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from bot import sharing
from bot.services import Services
from roundtable.debate import approval, commands, days, position
from roundtable.debate.errors import EffectError
from roundtable.debate.intents import LABEL_CHARS
from roundtable.debate.people import Task
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Reply, Via
from roundtable.record import language, wording
from roundtable.slack.blocks import Block, context, field, modal, plain, section
from roundtable.slack.text import literal
from roundtable.slack.thread import FORM
from roundtable.slack.views import history
from roundtable.text import clip, one_line

MAX_STEPS, SPARE_STEPS, MAX_SUGGESTED = 8, 2, 20
LOOK_UP_SECONDS = 2.2  # of the three that Slack gives a form


class FieldError(Exception):
    def __init__(self, field: str, fix: str) -> None:
        super().__init__(fix)
        self.field = field


@dataclass(frozen=True)
class Filled:
    bot: Services
    debate: Debate
    version: int
    by: commands.Actor
    id: str
    values: dict[str, Any]

    def text(self, name: str, if_blank: str = "") -> str:
        text = (self.values[name].get("value") or "").strip()
        if if_blank and not text:
            raise FieldError(name, if_blank)
        return text

    def hear(self, text: str, via: Via = "form", choice: str = "") -> commands.Hear:
        name = one_line(self.bot.slack.name_of(self.by.user), 80)
        reply = Reply(id=FORM + self.id, at=self.by.at, user=self.by.user, name=name, text=text, via=via, choice=choice)
        return commands.Hear(reply.model_copy(update={"is_answer": via == "private"}))


@dataclass(frozen=True)
class Dialog:
    view: Callable[[Debate, int], Block]
    command: Callable[[Filled], commands.Command]
    for_deciders: bool = False


def _text(name: str, label: str, initial: str = "", most: int = 1_000, *, optional: bool = False) -> Block:
    element = {"type": "plain_text_input", "multiline": most > 300, "max_length": most}
    return field(name, label, element | ({"initial_value": clip(initial, most)} if initial else {}), optional=optional)


def _decision(debate: Debate, version: int) -> Block:
    _ = language.of(debate)
    return modal(_("Your decision"), [_text("words", _("What did you decide?"))], submit=plain(_("Record")))


def _wording(debate: Debate, version: int) -> Block:
    _, brief = language.of(debate), debate.outcome.briefs[version - 1]
    proposed = approval.unagreed_wording(debate, brief)
    words = proposed.words if proposed else approval.statement(debate, brief, approval.subject(brief) or "")
    return modal(_("Wording"), [_text("words", _("How should the decision read?"), words)], submit=plain(_("Save")))


def _option(debate: Debate, version: int) -> Block:
    _ = language.of(debate)
    blocks = [_text("words", _("What else could be done?"), most=LABEL_CHARS)]
    return modal(_("Add an option"), blocks, submit=plain(_("Add")))


def _objection(debate: Debate, version: int) -> Block:
    _ = language.of(debate)
    return modal(_("Your objection"), [_text("words", _("Why do you object?"))], submit=plain(_("Record")))


def _invitation(debate: Debate, version: int) -> Block:
    _ = language.of(debate)
    unchecked = wording.assumptions(debate.outcome.briefs[version - 1], _) if version else []
    words = "\n".join([_("Not checked"), *(f"• {line}" for line in unchecked)]) if unchecked else ""
    blocks = [
        field("people", _("Who would know?"), {"type": "multi_users_select"}, optional=False),
        _text("words", _("What should they tell us?"), words, optional=True),
        *context(_("Each gets one direct message, with the question, the options and the panel's questions.")),
    ]
    return modal(_("Ask someone"), blocks, submit=plain(_("Ask")))


def _invite(form: Filled) -> commands.Command:
    if not (people := form.values["people"].get("selected_users")):
        raise FieldError("people", "Pick at least one person.")
    return commands.AskPeople(form.by, tuple(people), form.text("words"))


def _share(debate: Debate, version: int) -> Block:
    _ = language.of(debate)
    what = _(
        "They get the brief, with the objections and points that it quotes, and it is kept up to date. They get no "
        "thread, files or Details. The thread will say that you sent it."
    )
    blocks = [field("person", _("Who should get it?"), {"type": "users_select"}, optional=False), *context(what)]
    return modal(_("Share"), blocks, submit=plain(_("Send")))


def _shared(form: Filled) -> commands.Command:
    try:
        return sharing.command(form.bot, form.by, form.version, form.values["person"]["selected_user"])
    except sharing.CannotShareError as error:
        raise FieldError("person", str(error)) from None


def _answer(debate: Debate, version: int) -> Block:
    _ = language.of(debate)
    options = [{"text": plain(label), "value": letter} for letter, label in debate.options.open.items()]
    choice = [field("choice", _("What would you choose?"), {"type": "static_select", "options": options})]
    blocks = [
        _text("knows", _("What do you know that bears on this?"), most=2_500, optional=True),
        *choice * bool(options),
        _text("why", _("Why?"), optional=True),
    ]
    return modal(_("Your answer"), blocks, submit=plain(_("Send")))


def _answered(form: Filled) -> commands.Command:
    choice = (form.values.get("choice", {}).get("selected_option") or {}).get("value", "")
    text = "\n".join(filter(None, [form.text("knows"), form.text("why")])) or form.debate.options.labels.get(choice, "")
    if not text:
        raise FieldError("knows", "Write something, or close this and press Nothing to add.")
    return form.hear(text, "private", choice)


def _steps(debate: Debate, version: int) -> Block:
    _, tasks = language.of(debate), debate.outcome.briefs[version - 1].tasks
    unused = debate.outcome.briefs[version - 1].last_task + 1
    spare = [Task(id=unused + n, text="") for n in range(min(SPARE_STEPS, MAX_STEPS - len(tasks)))]
    blocks = context(
        _("Empty a step to remove it. Each owner is told once."), _("A step with no owner is the decider's.")
    )
    for number, task in enumerate([*tasks, *spare], 1):
        blocks += [
            _text(f"text-{task.id}", _("Step {number}", number=number), task.text, 300, optional=True),
            field(
                f"owner-{task.id}",
                _("Owner"),
                {"type": "users_select"} | ({"initial_user": task.owner} if task.owner else {}),
            ),
            field(
                f"due-{task.id}", _("Due"), {"type": "datepicker"} | ({"initial_date": task.due} if task.due else {})
            ),
        ]
    return modal(_("Next steps"), blocks, submit=plain(_("Save")))


def _planned(form: Filled) -> commands.Command:
    tasks, before = [], {task.id for task in form.debate.outcome.briefs[form.version - 1].tasks}
    for number in [int(name.removeprefix("text-")) for name in form.values if name.startswith("text-")]:
        owner = form.values[f"owner-{number}"].get("selected_user") or ""
        due = form.values[f"due-{number}"].get("selected_date") or ""
        if text := form.text(f"text-{number}", "Say what is to be done." * bool(owner and number not in before)):
            tasks.append(Task(id=number, text=text, owner=owner, due=due))
    return _plan(form, tasks)


def _owners(debate: Debate, version: int) -> Block:
    """Slack's list of people cannot be put in order, so those who answered have a list of their own."""
    _, brief = language.of(debate), debate.outcome.briefs[version - 1]
    if not position.ungiven(brief):  # the button was in a private message, which cannot be kept up to date
        return modal(_("Owners"), section(_("No step is waiting for an owner.")))
    points = sorted(debate.transcript.points, key=lambda point: not (point.answers or point.via == "private"))
    answered = {point.user: point.name or point.user for point in points if point.user != position.decider(brief)}
    options = [{"text": plain(name), "value": user} for user, name in answered.items()][:MAX_SUGGESTED]
    blocks = context(_("A step with no owner is the decider's."))
    for task in position.ungiven(brief):
        about = " · ".join(filter(None, [literal(task.role), task.due and _.day(task.due)]))
        blocks += section(f"*{literal(one_line(task.text, 300))}*", about)
        if options:
            suggested = {"type": "static_select", "options": options}
            blocks.append(field(f"suggested-{task.id}", _("Someone who answered in the debate"), suggested))
        blocks.append(
            field(f"owner-{task.id}", _("Or anyone else") if options else _("Owner"), {"type": "users_select"})
        )
    return modal(_("Owners"), blocks, submit=plain(_("Save")))


def _owners_chosen(form: Filled) -> commands.Command:
    """The steps are taken as they are now, so the form undoes nothing that was changed while it was open."""
    tasks = []
    for task in form.debate.outcome.briefs[form.version - 1].tasks:
        suggested = (form.values.get(f"suggested-{task.id}", {}).get("selected_option") or {}).get("value")
        other = form.values.get(f"owner-{task.id}", {}).get("selected_user")
        if suggested and other and suggested != other:
            raise FieldError(f"owner-{task.id}", "A step has one owner. Clear one of the two.")
        tasks.append(Task(id=task.id, text=task.text, owner=suggested or other or task.owner, due=task.due))
    return _plan(form, tasks)


def _plan(form: Filled, tasks: list[Task]) -> commands.Plan:
    """Check the owners and the dates that are new, and give each step its owner's time zone."""
    before = {task.id: (task.owner, task.due) for task in form.debate.outcome.briefs[form.version - 1].tasks}
    zones = _zones(form, {task.owner or form.by.user for task in tasks})
    for task in tasks:
        owner, due = before.get(task.id, ("", ""))
        zone = zones[task.owner or form.by.user]
        if not zone and task.owner != owner:
            raise FieldError(
                f"owner-{task.id}", "Pick a person who is in this conversation, since they are shown the decision."
            )
        task.zone = zone or form.debate.zone
        if task.due not in ("", due) and task.due < days.day_of(form.by.at, task.zone):
            raise FieldError(f"due-{task.id}", "That day has passed where its owner is. Pick a later one.")
        if task.due != due and task.due[:4] > str(days.LAST_YEAR):
            raise FieldError(f"due-{task.id}", "Check the year.")
    return commands.Plan(form.by, form.version, tuple(tasks))


def _zones(form: Filled, users: set[str]) -> dict[str, str]:
    """The time zone of each person, or nothing for one who may not own a step. All are asked at once."""
    slack, debate = form.bot.slack, form.debate

    def zone(user: str) -> str:
        person = slack.person(user)
        may = user == form.by.user or (not (person.bot or debate.setup.private) and slack.is_in(debate.channel, user))
        return person.tz * may

    pool = ThreadPoolExecutor(len(users) or 1)
    try:
        return dict(zip(users, pool.map(zone, users, timeout=form.by.at + LOOK_UP_SECONDS - time.time()), strict=True))
    except (TimeoutError, EffectError):
        fix = "Slack did not say in time who is here, so nothing was saved. Press Save again."
        raise FieldError(next(iter(form.values)), fix) from None
    finally:
        pool.shutdown(wait=False)


def _take_out(form: Filled) -> commands.Command:
    return commands.TakeOut(tuple(each["value"] for each in form.values["messages"]["selected_options"]), form.by.user)


def _words(form: Filled) -> str:
    return form.text("words", "Write something here, or close the form.")


DIALOGS = {
    "write_decision": Dialog(_decision, lambda form: commands.Decide(form.by, form.version, _words(form)), True),
    "write_wording": Dialog(_wording, lambda form: commands.Reword(form.by, form.version, _words(form)), True),
    "write_steps": Dialog(_steps, _planned, True),
    "write_owners": Dialog(_owners, _owners_chosen, True),
    "write_share": Dialog(_share, _shared),
    "write_option": Dialog(_option, lambda form: form.hear(f"option: {_words(form)}")),
    "write_objection": Dialog(_objection, lambda form: form.hear(f"object: {_words(form)}")),
    "write_invitation": Dialog(_invitation, _invite),
    "write_take_out": Dialog(history.form, _take_out),
    "write_answer": Dialog(_answer, _answered),
}
