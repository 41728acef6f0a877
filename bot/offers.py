"""A question that came while nobody was listening may be stale, so it is offered back to its author and not started.

An offer links to the message and quotes none of it. The message is read again when the button is pressed.
"""

from typing import Any

from slack_bolt import Ack, Respond

from bot import commands, direct, mentions, subcommands
from bot.services import MISSED_DAYS, Services, debate_id_for
from roundtable.debate.days import DAY
from roundtable.debate.errors import EffectError
from roundtable.slack.blocks import Content, button, note, section
from roundtable.slack.client import POST_SECONDS, Slack, translated
from roundtable.slack.direct import Message, message_at, recent
from roundtable.slack.incoming import without_mention
from roundtable.slack.manifest import DIRECT_SCOPES
from roundtable.slack.text import escape
from roundtable.store import keys

BLOCK = "missed:"  # begins the id of the buttons' block, and "channel/ts" of the message follows
SENDING, SENT = b"sending", b"offered"
AWAY = "Roundtable was away when you wrote"
LEFT = "You are no longer in that channel, so nothing was started."


def make(bot: Services, slack: Slack, channel: str, message: Message) -> bool:
    """Offer a message back, unless it asks nothing or has been dealt with. Says whether it did."""
    text, redis = without_mention(slack, message.get("text", "")), bot.engine.redis
    if subcommands.is_greeting(text) or redis.exists(keys.debate(debate_id_for(channel, message["ts"]))):
        return False
    key = keys.taken(channel, message["ts"])
    if not redis.set(key, SENDING, nx=True, ex=POST_SECONDS):  # it lapses if this process dies
        if redis.get(key) == SENDING:
            raise EffectError("busy", "Another bot may be offering it.", wait=1)
        return False
    try:
        _send(slack, channel, message, offer(slack, channel, message, subcommands.exact(text)))
    except EffectError as error:
        redis.delete(key)
        if error.cause == "busy":
            raise
        return False  # its author cannot be reached, which is no reason to pass over the next one
    redis.set(key, SENT, ex=(MISSED_DAYS + 1) * DAY)
    return True


def offer(slack: Slack, channel: str, message: Message, command: str = "") -> Content:
    root = message.get("thread_ts", "")
    link = escape(slack.link(channel, message["ts"]) + f"?thread_ts={root}" * bool(root))
    where = "" if channel.startswith("D") else f" in <#{channel}>"
    label = command.partition(":")[0].capitalize() or "Debate it"
    buttons = [button(label, "go", style="primary"), button("Never mind", "nothing")]
    return Content(
        f"{AWAY} to it.",
        [
            *section(f"{AWAY} <{link}|this message>{where}. Nothing has been started or spent. Do you still want it?"),
            {"type": "actions", "block_id": f"{BLOCK}{channel}/{message['ts']}", "elements": buttons},
        ],
    )


def pressed(bot: Services, ack: Ack, respond: Respond, body: dict[str, Any]) -> None:
    """The message is treated as if it had just been written. The answer takes the place of the offer."""
    element, user = body["actions"][0], body["user"]["id"]
    channel, _, ts = element["block_id"].removeprefix(BLOCK).partition("/")

    def act() -> Content | None:
        if not element["action_id"].startswith("go"):
            return note("Nothing was started.")
        if not (found := message_at(bot.slack, channel, ts)) or found["user"] != user:
            return note(direct.CHANGED)
        if channel.startswith("D"):
            return direct.answer(bot, channel, found)
        if not bot.slack.is_in(channel, user):
            return note(LEFT)
        return mentions.answer(bot, channel, found, body["response_url"]) or note(f"It opens in <#{channel}>.")

    bot.replace(respond, commands.answered(act, ""))
    ack()


def _send(slack: Slack, channel: str, message: Message, content: Content) -> None:
    """A direct message waits for its reader. A private note in the channel reaches only someone who is in Slack now."""
    user, arguments = message["user"], content.arguments()
    if not slack.lacks(*DIRECT_SCOPES):
        try:
            to = slack.direct(user)
            shown = (block.get("block_id") for each in recent(slack, to) for block in each.get("blocks", []))
            if content.blocks[-1]["block_id"] not in shown:  # an attempt whose answer was lost may have landed
                with translated():
                    slack.patient.chat_postMessage(channel=to, unfurl_links=False, **arguments)
            return
        except EffectError as error:
            if error.cause == "busy":
                raise
    root = message.get("thread_ts")
    slack.whisper(channel, user, None if root == message["ts"] else root, **arguments)
