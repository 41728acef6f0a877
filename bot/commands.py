"""`/roundtable`."""

import re
from collections.abc import Callable
from typing import Any

import structlog
from redis import RedisError
from slack_bolt import Ack

from bot import forms, lists
from bot.services import Services, reason_for
from roundtable.config.asking import BadRequest
from roundtable.config.errors import ConfigError
from roundtable.debate.errors import EffectError
from roundtable.debate.setup import Attachment
from roundtable.slack.blocks import Content, context, note, section
from roundtable.slack.text import escape, literal, readable
from roundtable.slack.thread import Place
from roundtable.store import keys
from roundtable.store.ledger import NOT_HALTED, RESUMED
from roundtable.text import clip

SLIP = re.compile(r"[a-z-]+|search( [\w-]+){1,3}|(stop|resume) all")  # likelier a mistyped subcommand than a question
GREETING = re.compile(
    r"(\W*\b(hi|hello|hey|hiya|yo|hola|hallo|bonjour|ciao|ol[aá]|good (morning|afternoon|evening)|thanks|thank you|"
    r"there|roundtable|please|test(ing)?|how are you|(who|what) are you|what is this|what (can|do) you do|"
    r"how does (this|it) work|how (do i|to) (use (this|it|you|roundtable)|start)|(can you |i need )?help( me)?)\b)*\W*"
)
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
        return subcommand(bot, text, user, place.channel) or start(bot, body["trigger_id"], text, user, place)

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


def subcommand(bot: Services, text: str, user: str, channel: str) -> Content | None:
    """The answer to a subcommand, which counts only when it is the whole text."""
    word = readable(text).casefold()
    match word:
        case "help" | "?" | "-h" | "--help":
            return lists.help_page(bot, channel)
        case "list":
            return lists.channel_list(bot, channel)
        case "usage":
            return lists.usage(bot)
        case "stop-all" | "resume-all":
            return note(_switch(bot, word, user))
        case "stop" | "pause" | "resume" | "wrap up":
            return note(f"Reply `{word}` in the debate's thread, or use the buttons on its card.")
    if word.startswith("search:"):
        return lists.search(bot, user, channel, word.removeprefix("search:"))
    if len(word) < 100 and GREETING.fullmatch(word):
        return lists.help_page(bot, channel) if "help" in word else lists.welcome(direct=bot.is_direct(channel, user))
    if SLIP.fullmatch(word):
        return note("That is not a subcommand; see `/roundtable help`. To debate it, end it with a question mark.")
    return None


def is_stale(bot: Services, text: str, channel: str, ts: str) -> bool:
    """Slack may resend an event hours later, when a resume-all would undo a later stop-all."""
    return text.casefold() in ("stop-all", "resume-all") and not bot.first_delivery(channel, ts)


def start(
    bot: Services, asked_in: str, text: str, user: str, place: Place, attachments: tuple[Attachment, ...] = ()
) -> Content | None:
    """Open a debate, and say so only if the asker will not see it open."""
    channel = bot.open(asked_in, bot.request(text, place.channel), user, place, attachments)
    lines = []
    if channel != place.channel:
        link = f"<{bot.slack.identity['url']}archives/{channel}|your direct messages with Roundtable>"
        lines += [f"Started in {link}. Nothing of it is posted here.", STILL_VISIBLE if place.mention_ts else ""]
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
