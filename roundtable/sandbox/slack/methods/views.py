"""Modals and the Home tab."""

import time

from roundtable.sandbox.slack.blocks import checked_view, validate
from roundtable.sandbox.slack.methods.common import (
    method,
)
from roundtable.sandbox.slack.model import (
    Refusal,
    Trigger,
    View,
)
from roundtable.sandbox.slack.shapes import view_json
from roundtable.sandbox.slack.text import Json
from roundtable.sandbox.slack.workspace import Workspace


@method("views.open", None, 100)
def open_view(space: Workspace, args: Json) -> Json:
    definition = checked_view(args["view"])
    return {"view": view_json(space.open_modal(_spend(space, args["trigger_id"]).user, definition))}


@method("views.publish", None, 100)
def publish(space: Workspace, args: Json) -> Json:
    if not space.settings.home_tab:
        raise Refusal("not_enabled")
    user = space.users[args["user_id"]].id
    home = space.homes.get(user) or View(space.new_id("V"), user, {})
    space.homes[user] = space.show(home, checked_view(args["view"], "home"))
    return {"view": view_json(home)}


@method("blocks.validate", None, 100)  # Slack gives no figure
def validate_blocks(space: Workspace, args: Json) -> Json:
    [(name, value)] = args.items()
    validate(name, value)
    return {}


def _spend(space: Workspace, trigger_id: str) -> Trigger:
    if not (trigger := space.triggers.get(trigger_id)):
        raise Refusal("invalid_trigger_id")
    if trigger.used:
        raise Refusal("exchanged_trigger_id")
    if time.monotonic() > trigger.expires:
        raise Refusal("expired_trigger_id")
    trigger.used = True
    return trigger
