"""`/roundtable`."""

from collections.abc import Callable
from typing import Any

import structlog
from redis import RedisError
from slack_bolt import Ack

from bot import forms, lists
from bot.desk import Desk
from roundtable.config.asking import BadRequest
from roundtable.config.errors import ConfigError
from roundtable.debate.setup import Place
from roundtable.errors import StepError
from roundtable.slack.blocks import Content, context, section
from roundtable.slack.text import clip, escape, literal, readable
from roundtable.store import keys

NO_REDIS = "Roundtable cannot reach its Redis, so it cannot count spend and will start nothing. Try again shortly."
NO_WORKERS = "No worker is running, so your debate will open once one is. An admin can run `roundtable doctor`."

log = structlog.get_logger()


def command(desk: Desk, ack: Ack, body: dict[str, Any]) -> None:
    text, user = body.get("text", "").strip(), body["user_id"]
    place = Place(channel=body["channel_id"], response_url=body["response_url"])

    def act() -> Content | None:
        if not text:
            forms.open_form(desk, body["trigger_id"], place)
            return None
        return subcommand(desk, text, user, place.channel) or start(desk, body["trigger_id"], text, user, place)

    answer = answered(act, text)
    ack(answer.arguments() if answer else "")


def answered(act: Callable[[], Content | None], text: str) -> Content | None:
    """What to tell the person privately. If their request failed, they get it back to copy."""
    try:
        return act()
    except (BadRequest, ConfigError, StepError, RedisError) as error:
        why = NO_REDIS if isinstance(error, RedisError) else str(error)
        log.info("refused", error=type(error).__name__)
        wrote = f"You wrote: {literal(clip(readable(text), 20_000))}" if text else ""
        return Content(why, section(escape(why)) + context(wrote))


def subcommand(desk: Desk, text: str, user: str, channel: str) -> Content | None:
    """The answer to a subcommand, which counts only when it is the whole text."""
    word = readable(text).casefold()
    match word:
        case "help":
            return lists.help_page(desk)
        case "list":
            return lists.channel_list(desk, channel)
        case "usage":
            return lists.usage(desk)
        case "stop-all" | "resume-all":
            return note(_switch(desk, word, user))
        case "stop" | "pause" | "resume" | "wrap up":
            return note(f"Reply `{word}` in the debate's thread, or use the buttons on its card.")
    return lists.search(desk, channel, word.removeprefix("search:")) if word.startswith("search:") else None


def start(desk: Desk, asked_in: str, text: str, user: str, place: Place) -> Content | None:
    desk.open(asked_in, desk.request(text), user, place)
    return None if desk.engine.agenda.has_workers(keys.SLACK) else note(NO_WORKERS)


def note(mrkdwn: str) -> Content:
    return Content(mrkdwn, section(mrkdwn))


def _switch(desk: Desk, word: str, user: str) -> str:
    if user not in desk.slack.admins and not desk.slack.person(user).admin:
        log.warning("refused", action=word, user=user)
        return f"Only an admin can use `{word}`. Anyone can stop one debate by replying `stop` in its thread."
    log.warning(word, user=user)
    if word == "resume-all":
        was_halted = desk.engine.resume_all()
        return (
            "Debates are allowed again. Stopped ones wait for their Resume button."
            if was_halted
            else "Nothing was stopped."
        )
    stopped = desk.engine.stop_all(user)
    for debate in stopped:
        desk.acknowledge_stop(debate)
    return f"Stopped {len(stopped)} debate{'s' * (len(stopped) != 1)}. No call is made until `/roundtable resume-all`."
