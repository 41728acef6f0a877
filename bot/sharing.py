"""Sending a brief to someone, and what a person may do with a debate from outside its channel."""

from typing import Any

from bot.services import Services
from roundtable.debate.commands import Actor, ShareBrief
from roundtable.slack import direct, views
from roundtable.slack.blocks import actions
from roundtable.slack.manifest import DIRECT_SCOPES
from roundtable.store.stored import Stored
from roundtable.text import one_line

NOT_OFFERED = "That button no longer applies, so nothing was done."
ONLY_BUTTONS = (
    "A reply or a reaction here decides nothing, and does not reach the debate. A decider uses the brief's buttons. "
    "To ask about it, write to the person who sent it."
)


class CannotShareError(Exception):
    """Its text names the fix."""


def command(bot: Services, by: Actor, version: int, user: str) -> ShareBrief:
    if missing := bot.slack.lacks(*DIRECT_SCOPES):  # without them, `forget` could not find the copy
        raise CannotShareError(f"An admin must first add {', '.join(missing)} to the Slack app's scopes.")
    if not (person := bot.slack.person(user)).member:
        raise CannotShareError("A brief goes only to a full member of this workspace: no guest, app or outsider.")
    by_name = bot.slack.name_of(by.user) or by.user
    return ShareBrief(by, version, user, one_line(person.name or user, 80), one_line(by_name, 80))


def was_offered(stored: Stored, user: str, version: int, action_id: str) -> bool:
    """Whether a direct message to this person has that very control now. Outside the channel, no other counts."""
    if not (thread := stored.thread):
        return False
    theirs = (post for post in (*thread.posted, *thread.outbox) if post.to == user)
    return any(
        element["action_id"] == action_id
        for post in theirs
        for block in views.of(stored.debate, thread, post).blocks
        if block["type"] == "actions" and [block] == actions(stored.id, *block["elements"], version=version)
        for element in block["elements"]
    )


def explain_copy(bot: Services, channel: str, user: str, messages: list[dict[str, Any]], thread_ts: str = "") -> bool:
    """If someone has answered a copy of a brief in words or with a reaction, say what works instead."""
    if is_copy := any(direct.is_ours(bot.slack, message, "brief") for message in messages[:1]):
        bot.slack.whisper(channel, user, thread_ts, text=ONLY_BUTTONS)
    return is_copy
