"""The form that opens a debate, from a bare `/roundtable` or the "Debate this thread" shortcut."""

from collections.abc import Mapping
from typing import Any

from redis import RedisError
from slack_bolt import Ack

from bot.services import Services, reason_for
from roundtable.config.asking import BadRequest, Request
from roundtable.config.errors import ConfigError
from roundtable.slack.blocks import Block, context, field, modal, plain
from roundtable.slack.thread import Place
from roundtable.text import clip

MAX_CHOICES = 100  # in one of Slack's menus


def shortcut(bot: Services, ack: Ack, body: dict[str, Any]) -> None:
    message = body["message"]
    root = message.get("thread_ts", message["ts"])
    open_form(
        bot,
        body["trigger_id"],
        Place(channel=body["channel"]["id"], response_url=body["response_url"], origin_ts=root),
    )
    ack()


def open_form(bot: Services, trigger_id: str, place: Place) -> None:
    catalog = bot.settings.catalog()
    blocks = [
        *context(
            "The thread and its files are the evidence. The debate gets a thread of its own." if place.origin_ts else ""
        ),
        field("question", "What needs deciding?", {"type": "plain_text_input", "multiline": True}, optional=False),
        field("format", "Format", _menu("static_select", catalog.formats, "The usual one here")),
        field("panel", "Panel", _menu("multi_static_select", catalog.personas, "The format's own")),
        field("company", "Company profile", _menu("static_select", catalog.companies, "The usual one here, if any")),
        field("deciders", "Who decides", {"type": "multi_users_select", "placeholder": plain("You")}),
    ]
    view = modal(
        "New roundtable", blocks, callback_id="open", submit=plain("Start"), private_metadata=place.model_dump_json()
    )
    bot.slack.open_view(trigger_id, view)


def submitted(bot: Services, ack: Ack, body: dict[str, Any]) -> None:
    view = body["view"]
    place = Place.model_validate_json(view["private_metadata"])
    values = {name: block[name] for name, block in view["state"]["values"].items()}
    request = Request(
        question=(values["question"]["value"] or "").strip(),
        format=(values["format"].get("selected_option") or {}).get("value"),
        panel=tuple(option["value"] for option in values["panel"].get("selected_options") or ()),
        company=(values["company"].get("selected_option") or {}).get("value"),
        deciders=tuple(values["deciders"].get("selected_users") or ()),
    )
    try:
        bot.open(view["id"], request, body["user"]["id"], place)
        ack()
    except (BadRequest, ConfigError, RedisError) as error:
        ack(response_action="errors", errors={"question": clip(reason_for(error), 500)})


def _menu(kind: str, entries: Mapping[str, Any], placeholder: str) -> Block:
    options = [{"text": plain(f"{entry.name}: {entry.description}"), "value": key} for key, entry in entries.items()]
    return {"type": kind, "placeholder": plain(placeholder), "options": options[:MAX_CHOICES]}
