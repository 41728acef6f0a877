"""The form that opens a debate, from a bare `/roundtable`, the "Debate this thread" shortcut, or Home."""

import time
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from redis import RedisError
from slack_bolt import Ack

from bot.services import Services, reason_for
from roundtable.config.asking import LISTS, BadRequest, Request, cap_in, parse
from roundtable.config.errors import ConfigError
from roundtable.config.slips import readings, request_of
from roundtable.config.until import WAYS
from roundtable.debate.errors import EffectError
from roundtable.debate.setup import MAX_INVITED, MAX_ROUNDS, WAIT_HOURS
from roundtable.record import wording
from roundtable.slack.blocks import Block, context, field, modal, plain
from roundtable.slack.text import readable
from roundtable.slack.thread import Place
from roundtable.text import clip

VERDICT_SECONDS = 2  # of the three that Slack allows
MAX_CHOICES = 100  # in one of Slack's menus
PRIVATE = {"text": plain("Ask in private, in my direct messages with Roundtable"), "value": "yes"}
CHANNELS = {"include": ["public", "private"]}
WRITTEN = {
    "until": f"Give {WAYS}.",
    "rounds": f"Give a whole number from 1 to {MAX_ROUNDS}.",
    "budget": "Give an amount in dollars, from 0 to {cap:.2f}.",
}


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
    bot.slack.open_view(trigger_id, form(bot, place))


def form(bot: Services, place: Place) -> Block:
    """A place without a channel has the form ask for one. Each input is named as its field in a request."""
    catalog = bot.settings.catalog().with_personas(bot.team_to_show(place.channel).personas)
    cap = cap_in(bot.settings, place.channel)
    channel = {"type": "conversations_select", "placeholder": plain("Pick a channel"), "filter": CHANNELS}
    blocks = [
        *context(
            "The thread and its files are the evidence. The debate gets a thread of its own." if place.origin_ts else ""
        ),
        field("question", "What needs deciding?", {"type": "plain_text_input", "multiline": True}, optional=False),
        *([] if place.channel else [field("channel", "Where", channel)]),
        *([] if place.origin_ts else [field("private", "Privacy", {"type": "checkboxes", "options": [PRIVATE]})]),
        field("invited", "Who should be asked", _people(f"Up to {MAX_INVITED} people who may know something")),
        field("until", "Wait for them until", _line(f"{WAIT_HOURS}h, or 2d, tomorrow, friday")),
        field("deciders", "Who decides", _people("You")),
        field("format", "Format", _menu("static_select", catalog.formats, "The usual one here")),
        field("panel", "Panel", _menu("multi_static_select", catalog.personas, "The format's own")),
        field("company", "Company profile", _menu("static_select", catalog.companies, "The usual one here, if any")),
        field("rounds", "Most rounds", _line("The format's own")),
        field("budget", "Budget in dollars", _line(f"Up to {cap:.2f}" if place.channel else "The usual one there")),
    ]
    return modal(
        "New roundtable", blocks, callback_id="open", submit=plain("Start"), private_metadata=place.model_dump_json()
    )


def submitted(bot: Services, ack: Ack, body: dict[str, Any]) -> None:
    view, user = body["view"], body["user"]["id"]
    answer_by = time.monotonic() + VERDICT_SECONDS
    place = Place.model_validate_json(view["private_metadata"])
    filled = {name: value for name, block in view["state"]["values"].items() if (value := _entered(block[name]))}
    place = place.model_copy(update={"channel": filled.pop("channel", place.channel)})
    shown, typed = view["state"]["values"], Request(question="")
    try:
        cap = cap_in(bot.settings, place.channel)
        typed = _typed(bot, view["id"], place.channel, filled.pop("question", ""))
        request = _together(typed, filled, cap)
        if not (place.channel or request.private):
            raise BadRequest("Pick a channel, or tick the box to ask in private.", "channel")
        debate = bot.open(f"{view['id']} {request.model_dump_json()}", request, user, place)
        if request.budget is not None and (refusal := _refusal(bot, debate.id, answer_by)):
            raise BadRequest(refusal, "budget")
        ack()
    except (BadRequest, ConfigError, EffectError, RedisError) as error:
        name = LISTS.get(error.option, error.option) if isinstance(error, BadRequest) else ""
        beside = name in shown and (name in filled or not getattr(typed, name, None))
        ack(response_action="errors", errors={name if beside else "question": clip(reason_for(error), 500)})


def _typed(bot: Services, view_id: str, channel: str, text: str) -> Request:
    """A form has no room for a button for each reading. It says what is in doubt, and a second press settles it."""
    *doubted, as_written = readings(text, bot.catalog(channel))
    if doubted and bot.first_delivery(view_id, sha256(text.encode()).hexdigest()):
        raise BadRequest(
            f"Part of this looks like an option ({readable(doubted[0].splitlines()[0])}). If it is one, use the "
            "form's own input for it. If it is part of your question, press Start again."
        )
    return request_of(as_written)


def _refusal(bot: Services, debate_id: str, answer_by: float) -> str:
    """Only a worker can price a debate. If none has when Slack needs its answer, a refusal is whispered instead."""
    while time.monotonic() < answer_by and (stored := bot.engine.debates.load(debate_id)) and stored.thread:
        if stored.thread.posts("card"):
            break
        if stored.debate.status == "failed":
            return wording.reason(stored.debate)
        time.sleep(0.02)
    return ""


def _together(typed: Request, filled: dict[str, Any], cap: float) -> Request:
    """The options typed with the question, and those in the form's other inputs."""
    values = {}
    for name, value in filled.items():
        values[name] = _written(name, value, cap) if name in WRITTEN else True if name == "private" else value
        if getattr(typed, name) not in (None, (), values[name]):
            raise BadRequest("The question gives a different value for this. Keep one of them.", name)
    return typed.model_copy(update=values)


def _written(option: str, text: str, cap: float) -> object:
    try:
        request = parse(f"{option}:{''.join(text.split())}")
        if request.question:
            raise BadRequest(text)
    except BadRequest:
        raise BadRequest(WRITTEN[option].format(cap=cap), option) from None
    return getattr(request, option)


def _entered(state: dict[str, Any]) -> Any:
    if options := state.get("selected_options"):
        return tuple(option["value"] for option in options)
    text = (state.get("selected_option") or state).get("value") or state.get("selected_conversation") or ""
    return text.strip() or tuple(state.get("selected_users") or ())


def _line(placeholder: str) -> Block:
    return {"type": "plain_text_input", "placeholder": plain(placeholder)}


def _people(placeholder: str) -> Block:
    return {"type": "multi_users_select", "placeholder": plain(placeholder)}


def _menu(kind: str, entries: Mapping[str, Any], placeholder: str) -> Block:
    options = [{"text": plain(f"{entry.name}: {entry.description}"), "value": key} for key, entry in entries.items()]
    return {"type": kind, "placeholder": plain(placeholder), "options": options[:MAX_CHOICES]}
