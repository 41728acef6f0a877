"""Buttons and date pickers, and the forms that they open."""

import time
from dataclasses import replace
from typing import Any

from slack_bolt import Ack, Respond

from bot import dialogs, sharing
from bot.services import ERASED, Services
from roundtable.debate import commands
from roundtable.debate.sharing import in_charge
from roundtable.slack.incoming import OPEN_TO_ALL, button_command
from roundtable.slack.views import whispers
from roundtable.slack.views.details import details

IN_PRIVATE = ":private"  # ends the metadata of a form that was opened from direct messages


def pressed(bot: Services, ack: Ack, respond: Respond, body: dict[str, Any]) -> None:
    element, user = body["actions"][0], body["user"]["id"]
    action, _, value = element["action_id"].partition(":")
    debate_id, version = _target(element["block_id"])
    stored, at = bot.engine.debates.load(debate_id), float(element["action_ts"])
    dialog = dialogs.DIALOGS.get(action)

    def tell(text: str) -> None:
        bot.background.submit(respond, text, replace_original=False)

    if stored is None or (debate := stored.debate).erased:
        tell(ERASED)
    elif (in_private := body.get("channel", {}).get("id") != debate.channel) and not sharing.was_offered(
        stored, user, version, element["action_id"]
    ):
        tell(sharing.NOT_OFFERED)
    elif action == "details":
        bot.slack.open_view(body["trigger_id"], details(debate, debate.outcome.briefs[version - 1]))
    elif dialog and dialog.for_deciders and user not in debate.setup.deciders:
        tell(whispers.text(debate, "not_a_decider"))
    elif action in ("share", "write_share") and not in_charge(debate, bot.actor(user, at)):
        tell(whispers.text(debate, "may_not_share"))
    elif action == "share":
        try:
            bot.apply(debate_id, sharing.command(bot, bot.actor(user, at), version, value))
        except sharing.CannotShareError as error:
            tell(str(error))
    elif dialog:
        view = dialog.view(debate, version) | {
            "callback_id": f"debate:{action}",
            "private_metadata": f"{debate_id}:{version}" + IN_PRIVATE * in_private,
        }
        bot.slack.open_view(body["trigger_id"], view)
    elif action == "review":
        day = element.get("selected_date") or ""
        bot.apply(debate_id, commands.SetReview(bot.actor(user, at), version, day, bot.slack.person(user).tz))
    else:
        by = commands.Actor(user, at) if action in OPEN_TO_ALL else bot.actor(user, at)
        bot.apply(debate_id, button_command(replace(by, in_private=in_private), version, action, value))
        if action == "stop":
            bot.acknowledge_stop(debate_id)
        elif action == "forget":
            bot.background.submit(respond, delete_original=True)
    ack()


def submitted(bot: Services, ack: Ack, body: dict[str, Any]) -> None:
    """A form that cannot be taken stays open with its words."""
    view = body["view"]
    debate_id, version = _target(view["private_metadata"])
    values = {name: block[name] for name, block in view["state"]["values"].items()}
    dialog = dialogs.DIALOGS[view["callback_id"].partition(":")[2]]
    debate = bot.engine.debates.get(debate_id)
    try:
        if debate is None or debate.erased:
            raise dialogs.FieldError(next(iter(values)), ERASED)
        by = replace(
            bot.actor(body["user"]["id"], time.time()), in_private=view["private_metadata"].endswith(IN_PRIVATE)
        )
        bot.apply(debate_id, dialog.command(dialogs.Filled(bot, debate, version, by, view["id"], values)))
    except dialogs.FieldError as error:
        ack(response_action="errors", errors={error.field: str(error)})
    else:
        ack()


def _target(block_id: str) -> tuple[str, int]:
    debate_id, version, *_ = block_id.split(":")
    return debate_id, int(version)
