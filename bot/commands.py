"""`/roundtable`."""

from collections.abc import Callable
from typing import Any

import structlog
from redis import RedisError
from slack_bolt import Ack, Respond

from bot import choices, exporting, forms, lists, setup, subcommands
from bot.choices import Asked, Choice
from bot.services import Services, reason_for
from bot.usage import usage
from roundtable.config.asking import BadRequest
from roundtable.config.errors import ConfigError
from roundtable.config.slips import readings
from roundtable.debate.errors import EffectError
from roundtable.slack.blocks import Content, context, note, section
from roundtable.slack.text import escape, literal, readable
from roundtable.slack.thread import Place
from roundtable.slack.views import whispers
from roundtable.store import keys
from roundtable.store.ledger import NOT_HALTED, RESUMED
from roundtable.text import clip

STARTING = "Roundtable is starting, and your debate will open in a moment."
NO_WORKERS = "No worker is running, so your debate will open once one is. An admin can run `roundtable doctor`."
STILL_VISIBLE = "Your own message can still be read here, until you delete it."

log = structlog.get_logger()


def command(bot: Services, ack: Ack, body: dict[str, Any]) -> None:
    text, user = body.get("text", "").strip(), body["user_id"]
    place = Place(channel=body["channel_id"], response_url=body["response_url"])

    def act() -> Content | None:
        if not text:
            forms.open_form(bot, body["trigger_id"], place)
            return None
        if subcommands.exact(text) == "export":
            exporting.open_form(bot, body["trigger_id"], place.channel)
            return None
        if subcommands.exact(text) == "setup":
            setup.open_form(bot, body["trigger_id"], user, place)
            return None
        return obey(bot, Asked(id=body["trigger_id"], user=user, place=place), text)

    answer = answered(act, text)
    ack(answer.arguments() if answer else "")


def answered(act: Callable[[], Content | None], text: str) -> Content | None:
    """What to tell the person privately. If their request failed, they get it back to copy."""
    try:
        return act()
    except (BadRequest, ConfigError, EffectError, RedisError) as error:
        why = reason_for(error)
        log.info("refused", error=type(error).__name__)
        wrote = f"You wrote: {literal(clip(readable(text), 20_000))}" if text else ""
        return Content(why, section(escape(why)) + context(wrote))


def obey(bot: Services, asked: Asked, text: str) -> Content | None:
    """Run a subcommand or start a debate, if the text can mean only that. Otherwise show it back with its readings."""
    if command := subcommands.exact(text):
        return run(bot, asked, command)
    if subcommands.is_greeting(text):
        return lists.welcome(direct=bot.is_direct(asked.place.channel, asked.user))
    questions = readings(text, bot.catalog(asked.place.channel), private=asked.in_direct_message)
    command = subcommands.resembled(text)
    if len(questions) == 1 and not command and not subcommands.may_be_chat(text, direct=asked.in_direct_message):
        return start(bot, asked, questions[0])
    return choices.offer(bot, Choice(asked=asked, text=text, command=command, questions=questions))


def chosen(bot: Services, ack: Ack, respond: Respond, body: dict[str, Any]) -> None:
    """One of the readings was pressed. The answer takes the place of the buttons."""
    element = body["actions"][0]
    action, _, number = element["action_id"].partition(":")
    choice = choices.take(bot, element["block_id"])

    def act() -> Content | None:
        if choice is None:
            return note(choices.GONE)
        if action == "command":
            return run(bot, choice.asked, choice.command)
        if action != "question":
            return note("Nothing was started.")
        place = choice.asked.place.model_copy(update={"response_url": body["response_url"]})
        asked = choice.asked.model_copy(update={"place": place})
        return start(bot, asked, choice.questions[int(number)])

    bot.replace(respond, answered(act, choice.text if choice else ""))
    ack()


def setup_pressed(bot: Services, ack: Ack, respond: Respond, body: dict[str, Any]) -> None:
    place = Place(channel=body["channel"]["id"], response_url=body["response_url"])
    if refusal := answered(lambda: setup.open_form(bot, body["trigger_id"], body["user"]["id"], place), ""):
        bot.replace(respond, refusal)
    ack()


def run(bot: Services, asked: Asked, command: str) -> Content | None:
    user, channel = asked.user, asked.place.channel
    match command:
        case "help":
            return lists.help_page(bot, channel)
        case "list":
            return lists.channel_list(bot, channel)
        case "setup":  # Slack lets only a slash command or a press open a form
            return whispers.setup_button("Say who you are, and add your own personas.")
        case "usage":
            return usage(bot, user, channel)
        case "export":
            return exporting.offer(channel)
        case "stop-all" | "resume-all":
            # Slack may resend an event hours later, when a resume-all would undo a later stop-all.
            return note(_switch(bot, command, user)) if bot.first_delivery(channel, asked.id) else None
        case _ if command.startswith("search:"):
            return lists.search(bot, user, channel, command.removeprefix("search:"))
    return note(f"Reply `{command}` in the debate's thread. `/roundtable list` links to this channel's debates.")


def start(bot: Services, asked: Asked, reading: str) -> Content | None:
    """Open a debate, and say so only if the asker will not see it open."""
    channel = bot.open(asked.id, bot.request(reading), asked.user, asked.place, asked.attachments).channel
    lines = []
    if channel != asked.place.channel:
        link = f"<{bot.slack.identity['url']}archives/{channel}|your direct messages with Roundtable>"
        lines += [f"Started in {link}. Nothing of it is posted here.", STILL_VISIBLE if asked.place.mention_ts else ""]
    if not bot.engine.agenda.has_workers(keys.SLACK):
        lines.append(STARTING if bot.starting else NO_WORKERS)
    return Content("Your debate", section(*lines)) if lines else None


def _switch(bot: Services, word: str, user: str) -> str:
    if user not in bot.slack.admins and not bot.slack.person(user).admin:
        bot.engine.debates.log(keys.SWITCH, {"action": "refused", "refused": word, "user": user})
        return f"Only an admin can use `{word}`. Anyone can stop one debate by replying `stop` in its thread."
    if word == "resume-all":
        return RESUMED if bot.engine.resume_all(user) else NOT_HALTED
    stopped = bot.engine.stop_all(user)
    for debate in stopped:
        bot.acknowledge_stop(debate.id)
    return f"Stopped {len(stopped)} debate{'s' * (len(stopped) != 1)}. No call is made until `/roundtable resume-all`."
