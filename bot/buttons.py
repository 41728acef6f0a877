"""Buttons and date pickers, and the form in which a decider writes a decision of their own."""

import time
from datetime import UTC, datetime
from typing import Any

from slack_bolt import Ack, Respond

from bot.services import ERASED, Services
from roundtable.debate import commands
from roundtable.slack import whispers
from roundtable.slack.blocks import Block, field, modal, plain
from roundtable.slack.brief import details
from roundtable.slack.incoming import OPEN_TO_ALL, button_command

REVIEW_HOUR_UTC = 9


def pressed(bot: Services, ack: Ack, respond: Respond, body: dict[str, Any]) -> None:
    element, user = body["actions"][0], body["user"]["id"]
    action, _, value = element["action_id"].partition(":")
    debate_id, version = _target(element["block_id"])
    if date := element.get("selected_date"):
        value = str(datetime.fromisoformat(date).replace(hour=REVIEW_HOUR_UTC, tzinfo=UTC).timestamp())

    debate = bot.engine.debates.get(debate_id)
    if debate is None or debate.erased:
        bot.background.submit(respond, ERASED, replace_original=False)
    elif action == "details":
        bot.slack.open_view(body["trigger_id"], details(debate, debate.briefs[version - 1]))
    elif action == "write_decision" and user in debate.setup.deciders:
        bot.slack.open_view(body["trigger_id"], _decision_form(element["block_id"]))
    elif action == "write_decision":
        bot.background.submit(respond, whispers.text(debate, "not_a_decider"), replace_original=False)
    else:
        at = float(element["action_ts"])
        by = commands.Actor(user, at) if action in OPEN_TO_ALL else bot.actor(user, at)
        bot.apply(debate_id, button_command(by, version, action, value))
        if action == "stop":
            bot.acknowledge_stop(debate_id)
        elif action == "forget":
            bot.background.submit(respond, delete_original=True)
    ack()


def decision_written(bot: Services, ack: Ack, body: dict[str, Any]) -> None:
    view, user = body["view"], body["user"]["id"]
    debate_id, version = _target(view["private_metadata"])
    words = (view["state"]["values"]["words"]["words"]["value"] or "").strip()
    if not words:
        ack(response_action="errors", errors={"words": "Write what you decided."})
        return
    debate = bot.apply(debate_id, commands.Decide(bot.actor(user, time.time()), version, words))
    if debate and not debate.erased:
        ack()
    else:
        ack(response_action="errors", errors={"words": ERASED})


def _decision_form(target: str) -> Block:
    words = {"type": "plain_text_input", "multiline": True, "max_length": 1_000}
    blocks = [field("words", "What did you decide?", words, optional=False)]
    return modal("Your decision", blocks, callback_id="decide", submit=plain("Record"), private_metadata=target)


def _target(block_id: str) -> tuple[str, int]:
    debate_id, _, version = block_id.partition(":")
    return debate_id, int(version)
