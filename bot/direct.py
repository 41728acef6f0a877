"""What a person writes to Roundtable directly. None of it reaches a channel unless they send it there."""

import time
from typing import Any

from slack_bolt import Ack, Respond

from bot import commands, sharing, subcommands
from bot.choices import Asked
from bot.services import ERASED, Services
from roundtable.config.slips import readings
from roundtable.debate.commands import Hear
from roundtable.debate.state import Debate
from roundtable.record import wording
from roundtable.slack import direct
from roundtable.slack.attachments import attachments_of
from roundtable.slack.blocks import Content, button, context, note, section
from roundtable.slack.direct import Message
from roundtable.slack.incoming import without_mention
from roundtable.slack.text import literal, readable
from roundtable.slack.thread import Deleted, Place
from roundtable.text import one_line

BLOCK = "direct:"  # begins the id of the buttons' block, and the message's ts follows
NO_ANSWERS = ("help", "list", "usage", "search:", "stop-all", "resume-all")
MOST_OFFERED = 10
CHANGED = "That message has been deleted, so nothing was done with it."


def message(bot: Services, channel: str, found: Message, *, new: bool, deleted: bool) -> None:
    """A message outside any private debate's thread, or a change to one."""
    slack, load, root = bot.slack, bot.engine.debates.get, found.get("thread_ts") or found["ts"]
    above = slack.thread(channel, root)[:1] if root != found["ts"] else []
    if new and sharing.explain_copy(bot, channel, found["user"], above, root):
        return
    answering = direct.invitations(slack, above, load)
    invited = answering or direct.invitations(slack, direct.recent(slack, channel), load)
    reply_id = f"{channel}/{found['ts']}"
    for debate in answering or [debate for debate in invited if not new and reply_id in debate.inbox.handled]:
        event = Deleted(reply_id) if deleted else Hear(direct.answer_of(slack, channel, found, by_button=not answering))
        bot.apply(debate.id, event)
    if answering or not new:
        return

    def act() -> Content | None:
        return _answer(bot, channel, found, invited) if bot.takes(channel, found["ts"]) else None

    if told := commands.answered(act, without_mention(slack, found.get("text", ""))):
        slack.whisper(channel, found["user"], found.get("thread_ts"), **told.arguments())


def answer(bot: Services, channel: str, found: Message) -> Content | None:
    """Do what an earlier message asks, and give what its author is to be told."""
    invited = direct.invitations(bot.slack, direct.recent(bot.slack, channel), bot.engine.debates.get)
    return _answer(bot, channel, found, invited)


def _answer(bot: Services, channel: str, found: Message, invited: list[Debate]) -> Content | None:
    text = without_mention(bot.slack, found.get("text", ""))
    waiting = [debate for debate in invited if direct.welcomes(debate, found["user"], time.time())][:MOST_OFFERED]
    if waiting and not subcommands.exact(text).startswith(NO_ANSWERS):
        return where_to(bot, found["ts"], text, waiting)
    return commands.obey(bot, _asked(channel, found), text)


def chosen(bot: Services, ack: Ack, respond: Respond, body: dict[str, Any]) -> None:
    """The message is read again, so what is sent is what its author sees now, and nothing is stored meanwhile."""
    element, channel = body["actions"][0], body["channel"]["id"]
    action, _, debate_id = element["action_id"].partition(":")

    def act() -> Content | None:
        if action == "nothing":
            return note("That stays here, and goes nowhere else.")
        if not (found := direct.message_at(bot.slack, channel, element["block_id"].removeprefix(BLOCK))):
            return note(CHANGED)
        if action == "send":
            return _send(bot, debate_id, channel, found)
        text = without_mention(bot.slack, found.get("text", ""))
        if len(questions := readings(text, bot.catalog(channel), private=True)) > 1:
            return commands.obey(bot, _asked(channel, found), text)
        return commands.start(bot, _asked(channel, found), questions[0])

    bot.replace(respond, commands.answered(act, ""))
    ack()


def _asked(channel: str, found: Message) -> Asked:
    place = Place(channel=channel, mention_ts=found["ts"])
    return Asked(id=found["ts"], user=found["user"], place=place, attachments=attachments_of(found))


def where_to(bot: Services, ts: str, text: str, debates: list[Debate]) -> Content:
    def label(debate: Debate) -> str:
        return f"Send to “{one_line(wording.title(debate), 50)}”" if len(debates) > 1 else "Send to the debate"

    lines = [f"• {literal(wording.title(debate))} in <#{debate.channel}>" for debate in debates]
    buttons = [button(label(debate), "send", debate.id) for debate in debates]
    buttons += [button("Debate it privately", "debate"), button("Neither", "nothing")]
    return Content(
        "Where should that go?",
        [
            *context(literal(one_line(readable(text, bot.slack.name_of), 300))),
            *section("Nobody has seen that. If it is your answer, it will appear under your name in:", *lines),
            {"type": "actions", "block_id": BLOCK + ts, "elements": buttons},
        ],
    )


def _send(bot: Services, debate_id: str, channel: str, found: Message) -> Content:
    debate = bot.apply(debate_id, Hear(direct.answer_of(bot.slack, channel, found, by_button=True)))
    if debate is None or debate.erased:
        return note(ERASED)
    return note(f"Sent to the debate in <#{debate.channel}>. To take it back, delete your message.")
