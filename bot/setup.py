"""`/roundtable setup`: who may open it, and what saving it changes."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError
from redis import RedisError
from slack_bolt import Ack, Respond

from bot import setup_form
from bot.dialogs import FieldError
from bot.services import Services, reason_for
from bot.setup_form import EVERYWHERE, HERE, REMOVE
from roundtable.config.asking import BadRequest
from roundtable.config.catalog import Catalog
from roundtable.config.personas import Traits, squashed
from roundtable.config.team import MAX_PERSONAS, OwnPersona, Profile, Team
from roundtable.debate.errors import EffectError
from roundtable.slack.blocks import Block, modal, note, plain
from roundtable.slack.text import literal
from roundtable.slack.thread import Place
from roundtable.store import keys
from roundtable.store.teams import Lines

MEMBERS_ONLY = "Only a full member of this workspace can use setup. Ask one to."
ADMINS_ONLY = "Only an admin can change this for the whole workspace."


@dataclass
class Entry:
    """A profile or a persona, as its inputs were left."""

    scope: str
    id: str  # the persona's when the form was opened, if it had one
    texts: dict[str, str] = field(default_factory=dict)
    ticks: set[str] = field(default_factory=set)
    changed: bool = False

    def error(self, part: str, fix: str) -> FieldError:
        return FieldError(f"{part}:{self.scope}:{self.id}", fix)


def open_form(bot: Services, trigger_id: str, user: str, place: Place) -> None:
    if not (person := bot.slack.person(user)).member:
        bot.engine.debates.log(keys.SETUP, {"action": "refused", "refused": "setup", "user": user})
        raise BadRequest(MEMBERS_ONLY)
    if place.channel.startswith("D") and not bot.is_direct(place.channel, user):
        raise BadRequest("Roundtable holds no debates here. Type `/roundtable setup` in a channel.")
    bot.slack.open_view(trigger_id, form(bot, bot.engine.teams.of(place.channel), place, admin=person.admin))


def form(bot: Services, team: Team, place: Place, *, admin: bool) -> Block:
    settings = bot.settings
    blocks = setup_form.blocks(team, settings.config, settings.catalog(), place.channel, admin=admin)
    more = {"callback_id": "setup", "submit": plain("Save"), "private_metadata": place.model_dump_json()}
    return modal("Set up Roundtable", blocks, **more)


def submitted(bot: Services, ack: Ack, body: dict[str, Any]) -> None:
    """All of it is saved, or none. Only what was changed is written, so two people's edits do not undo each other."""
    view, user = body["view"], body["user"]["id"]
    place, entries = Place.model_validate_json(view["private_metadata"]), _changed(view)
    first_input = next(block["block_id"] for block in view["blocks"] if block["type"] == "input")

    def change(team: Team) -> tuple[Team, Lines]:
        edit = Edit(team, bot.settings.catalog(), user, person.admin)
        for entry in entries:
            edit.profile(entry) if "profile" in entry.texts else edit.persona(entry)
        return edit.team, [{"action": "setup", "user": user, "channel": place.channel, **line} for line in edit.lines]

    try:
        if not (person := bot.slack.person(user)).member:
            raise FieldError(first_input, MEMBERS_ONLY)
        lines = bot.engine.teams.change(place.channel, change)
    except (FieldError, EffectError, RedisError) as error:
        beside = error.field if isinstance(error, FieldError) else first_input
        ack(response_action="errors", errors={beside: reason_for(error)})
        return
    ack()
    respond = Respond(response_url=place.response_url, ssl=bot.slack.web.ssl)
    bot.background.submit(respond, **note(_receipt(lines)).arguments(), replace_original=False)


@dataclass
class Edit:
    team: Team
    files: Catalog
    user: str
    admin: bool
    lines: Lines = field(default_factory=list)  # for the audit trail, which holds nobody's words

    def profile(self, entry: Entry) -> None:
        if entry.scope == EVERYWHERE and not self.admin:
            raise entry.error("profile", ADMINS_ONLY)
        text = entry.texts["profile"]
        self._set(entry.scope, profile=Profile(text=text, by=self.user) if text else None)
        self.lines.append({"scope": entry.scope, "change": "saved" if text else "removed"})

    def persona(self, entry: Entry) -> None:
        scope = EVERYWHERE if EVERYWHERE in entry.ticks else HERE
        if EVERYWHERE in (scope, entry.scope) and not self.admin:
            raise entry.error("name", ADMINS_ONLY)
        self._set(entry.scope, personas=tuple(each for each in self._personas(entry.scope) if each.id != entry.id))
        new = None if REMOVE["value"] in entry.ticks else self._checked(entry, scope)
        if entry.id and not (new and (scope, new.id) == (entry.scope, entry.id)):
            self.lines.append({"scope": entry.scope, "change": "removed", "persona": entry.id})
        if new:
            self._set(scope, personas=tuple(sorted([*self._personas(scope), new], key=lambda each: each.id)))
            self.lines.append({"scope": scope, "change": "saved", "persona": new.id})

    def _checked(self, entry: Entry, scope: str) -> OwnPersona:
        """As a file's front matter and text are."""
        try:
            traits = Traits(name=entry.texts["name"], icon=entry.texts["icon"] or None)
        except ValidationError as invalid:
            first = invalid.errors()[0]
            raise entry.error(str(first["loc"][0]), first["msg"].removeprefix("Value error, ")) from None
        others = self._personas(scope)
        if not squashed(traits.name):
            raise entry.error("name", "Give it a name, with a letter or a digit in it.")
        if self.files.is_taken(traits.name):
            raise entry.error("name", "A persona that is built in or in a file has this name. Pick another.")
        if squashed(traits.name) in (squashed(each.name) for each in others):
            raise entry.error("name", "One of your personas has this name. Pick another, or edit that one.")
        if len(others) >= MAX_PERSONAS:
            raise entry.error("name", f"The {scope} has room for {MAX_PERSONAS} personas. Remove one.")
        if not entry.texts["prompt"]:
            raise entry.error("prompt", "Say in a few lines what it knows and cares about.")
        return OwnPersona(name=traits.name, icon=traits.icon or "", prompt=entry.texts["prompt"])

    def _personas(self, scope: str) -> tuple[OwnPersona, ...]:
        return (self.team.channel if scope == HERE else self.team.workspace).personas

    def _set(self, scope: str, **parts: object) -> None:
        self.team = self.team.model_copy(update={scope: getattr(self.team, scope).model_copy(update=parts)})


def _changed(view: dict[str, Any]) -> list[Entry]:
    """Removals come first, so that their names and their room are free."""
    inputs = defaultdict(list)
    for block in (block for block in view["blocks"] if block["type"] == "input"):
        part, scope, persona = block["block_id"].split(":")
        inputs[part == "profile", scope, persona].append((part, block["block_id"], block["element"]))
    entries = []
    for (_, scope, persona), parts in inputs.items():
        entries.append(entry := Entry(scope, persona))
        for part, name, element in parts:
            state = view["state"]["values"][name][name]
            if part == "ticks":
                entry.ticks = {each["value"] for each in state.get("selected_options") or ()}
                entry.changed |= bool(persona) and entry.ticks != {EVERYWHERE} & {scope}
            else:
                entry.texts[part] = (state.get("value") or "").strip()
                entry.changed |= entry.texts[part] != element.get("initial_value", "")
    return sorted((each for each in entries if each.changed), key=lambda each: REMOVE["value"] not in each.ticks)


def _receipt(lines: Lines) -> str:
    def said(line: dict[str, object]) -> str:
        what = f"persona `{literal(str(line['persona']))}`" if "persona" in line else "profile"
        return f"{str(line['change']).capitalize()} the {line['scope']}'s {what}."

    return " ".join([*map(said, lines), "This counts from the next debate."]) if lines else "Nothing was changed."
