"""Buttons and date pickers, and the form in which a decider writes a decision of their own."""

import time
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from slack_bolt import Ack, Respond

from bot.desk import Desk
from roundtable.debate.events import Pressed
from roundtable.slack.blocks import Block, field, modal, plain
from roundtable.slack.brief import details

CONTROLS = ("stop", "pause", "resume", "wrap_up", "carry_on")  # anyone may use them, so Slack need not be asked who
REVIEW_HOUR_UTC = 9


def pressed(desk: Desk, ack: Ack, respond: Respond, body: dict[str, Any]) -> None:
    element, user = body["actions"][0], body["user"]["id"]
    action, _, value = element["action_id"].partition(":")
    debate_id, version = _target(element["block_id"])
    if date := element.get("selected_date"):
        value = str(datetime.fromisoformat(date).replace(hour=REVIEW_HOUR_UTC, tzinfo=UTC).timestamp())

    debate = desk.engine.debates.get(debate_id)
    if debate is None:
        desk.background.submit(respond, "This debate has been erased.", replace_original=False)
    elif action == "details" and version <= len(debate.briefs):
        desk.slack.open_view(body["trigger_id"], details(debate, debate.briefs[version - 1]))
    elif action == "write_decision" and user in debate.setup.deciders:
        desk.slack.open_view(body["trigger_id"], _decision_form(element["block_id"]))
    else:
        press = Pressed(action, user, element["action_ts"], value, version)
        if action not in CONTROLS:
            person = desk.slack.person(user)
            press = replace(press, member=person.member, admin=person.admin)
        debate = desk.apply(debate_id, press)
        if action == "stop":
            desk.acknowledge_stop(debate)
        elif action == "forget":
            desk.background.submit(respond, delete_original=True)
    ack()


def decision_written(desk: Desk, ack: Ack, body: dict[str, Any]) -> None:
    view, user = body["view"], body["user"]["id"]
    debate_id, version = _target(view["private_metadata"])
    words = (view["state"]["values"]["words"]["words"]["value"] or "").strip()
    if not words:
        ack(response_action="errors", errors={"words": "Write what you decided."})
        return
    desk.apply(
        debate_id, Pressed("own_decision", user, f"{time.time():.6f}", words, version, desk.slack.person(user).member)
    )
    ack()


def _decision_form(target: str) -> Block:
    words = {"type": "plain_text_input", "multiline": True, "max_length": 1_000}
    blocks = [field("words", "What did you decide?", words, optional=False)]
    return modal("Your decision", blocks, callback_id="decide", submit=plain("Record"), private_metadata=target)


def _target(block_id: str) -> tuple[str, int]:
    debate_id, _, version = block_id.partition(":")
    return debate_id, int(version)
