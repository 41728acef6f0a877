"""The forms inside a debate: each one's fields, and the command that they make."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from bot.services import Services
from roundtable.debate import approval, commands, days
from roundtable.debate.errors import EffectError
from roundtable.debate.intents import LABEL_CHARS
from roundtable.debate.people import Task
from roundtable.debate.state import Debate
from roundtable.debate.transcript import Reply, Via
from roundtable.record import language, wording
from roundtable.slack.blocks import Block, context, field, modal, plain
from roundtable.slack.thread import FORM
from roundtable.slack.views import history
from roundtable.text import clip, one_line

MAX_STEPS, SPARE_STEPS = 8, 2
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
    blocks = context(_("Empty a step to remove it. Each owner is told once."))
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
    tasks = []
    before = {task.id: task for task in form.debate.outcome.briefs[form.version - 1].tasks}
    zones = _zones(form)
    for number in [int(name.removeprefix("text-")) for name in form.values if name.startswith("text-")]:
        owner = form.values[f"owner-{number}"].get("selected_user") or ""
        due = form.values[f"due-{number}"].get("selected_date") or ""
        if not (text := form.text(f"text-{number}", "Say what is to be done." * bool(owner and number not in before))):
            continue
        if not (zone := zones[owner or form.by.user]):
            raise FieldError(
                f"owner-{number}", "Pick a person who is in this conversation, since they are shown the decision."
            )
        if due and due < days.day_of(form.by.at, zone) and (number not in before or before[number].due != due):
            raise FieldError(f"due-{number}", "That day has passed where its owner is. Pick a later one.")
        if due[:4] > str(days.LAST_YEAR):
            raise FieldError(f"due-{number}", "Check the year.")
        tasks.append(Task(id=number, text=text, owner=owner, zone=zone, due=due))
    return commands.Plan(form.by, form.version, tuple(tasks))


def _zones(form: Filled) -> dict[str, str]:
    """The time zone of each person in the form, or nothing for one who may not own a step. All are asked at once."""
    slack, debate = form.bot.slack, form.debate

    def zone(user: str) -> str:
        person = slack.person(user)
        may = user == form.by.user or (not (person.bot or debate.setup.private) and slack.is_in(debate.channel, user))
        return person.tz * may

    users = [*{value.get("selected_user") or form.by.user for value in form.values.values()}]
    pool = ThreadPoolExecutor(len(users))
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
    "write_option": Dialog(_option, lambda form: form.hear(f"option: {_words(form)}")),
    "write_objection": Dialog(_objection, lambda form: form.hear(f"object: {_words(form)}")),
    "write_invitation": Dialog(_invitation, _invite),
    "write_take_out": Dialog(history.form, _take_out),
    "write_answer": Dialog(_answer, _answered),
}
