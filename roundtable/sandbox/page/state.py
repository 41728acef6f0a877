"""All that one person sees of the workspace."""

import re
from collections.abc import Callable

from rich.emoji import Emoji

from roundtable.sandbox.slack.forms import conversations
from roundtable.sandbox.slack.model import BOT_USER, TEAM, Channel, Message, User, View
from roundtable.sandbox.slack.shapes import mimetype
from roundtable.sandbox.slack.text import Json
from roundtable.sandbox.slack.workspace import Workspace

IMAGES = {"image/png", "image/jpeg", "image/gif", "image/webp"}
# Where Slack's name for an emoji is not one that Rich knows.
SLACK_EMOJI = {"judge": "🧑‍⚖️", "technologist": "🧑‍💻", "octagonal_sign": "🛑", "shopping_trolley": "🛒"}


def people(space: Workspace) -> dict[str, User]:
    """Whom a visitor may act as."""
    return {user.id: user for user in space.users.values() if user.team == TEAM and not user.bot_id}


def channels(space: Workspace, user: str) -> dict[str, Channel]:
    return {each.id: each for each in [*space.channels.values(), space.direct_with(user)] if each.has(user)}


def messages(space: Workspace, user: str) -> list[Message]:
    posted = [message for channel in channels(space, user).values() for message in channel.messages.values()]
    return sorted([*posted, *space.ephemerals[user]], key=lambda message: message.ts)


def seen_by(space: Workspace, user: str, asker_of: Callable[[str], str]) -> Json:
    """`asker_of` is given a debate's id, since no card says who asked."""
    shown = messages(space, user)
    cards = {each.ts: each.metadata["event_payload"] for each in shown if each.metadata and each.kind == "card"}
    modal = next((view for view in reversed(space.views) if view.is_open and view.user == user), None)
    mine = channels(space, user).values()
    return {
        "user": user,
        "names": {each.id: each.name for each in space.users.values()}
        | {each.id: each.name for each in mine if not each.im},
        "people": [_person(space, each) for each in people(space).values()],
        "channels": [_channel(space, each) for each in mine],
        "messages": [_message(space, each) for each in shown],
        "asked": [ts for ts, card in cards.items() if asker_of(card["debate_id"]) == user],
        "home": _view(space, space.homes[user]) if user in space.homes else None,
        "view": modal and _view(space, modal),
    }


def glyphs(text: str) -> dict[str, str]:
    """The emoji for each `:name:` in a text. One that is unknown is left out."""
    found = {}
    for name in set(re.findall(r":([a-z0-9_+-]+)(?=:)", text)):
        glyph = SLACK_EMOJI.get(name) or Emoji.replace(f":{re.sub(r'^large_(?=.*_(circle|square)$)', '', name)}:")
        if not glyph.isascii():
            found[name] = glyph + "\N{VARIATION SELECTOR-16}" * (len(glyph) == 1)
    return found


def _person(space: Workspace, user: User) -> Json:
    inbox = [each.ts for each in space.direct_with(user.id).messages.values() if each.user != user.id]
    return {"id": user.id, "tz": user.tz or "UTC", "direct": space.direct_with(user.id).id, "inbox": inbox}


def _channel(space: Workspace, channel: Channel) -> Json:
    members = [user.id for user in space.members(channel) if not user.bot_id] if channel.private else None
    return {"id": channel.id, "im": channel.im, "private": channel.private, "members": members}


def _message(space: Workspace, message: Message) -> Json:
    plain = ("ts", "channel", "thread_ts", "user", "text", "blocks", "kind", "broadcast", "deleted")
    author = space.users[message.user or BOT_USER]
    return {name: getattr(message, name) for name in plain} | {
        "name": message.username or author.name,
        "icon": message.icon and f":{message.icon.strip(':')}:",
        "app": author.bot_id is not None,
        "edited": bool(message.edited) and not author.bot_id,
        "reactions": [(f":{name}:", users) for name, users in message.reactions.items()],
        "replies": len(message.replies),
        "private": message.only_for is not None,
        "files": [{"id": file.id, "name": file.name, "image": mimetype(file) in IMAGES} for file in message.files],
    }


def _view(space: Workspace, view: View) -> Json:
    """Each conversation menu among its inputs comes with what it offers."""
    inputs = {block["block_id"]: block["element"] for block in view.blocks if block["type"] == "input"}
    offers = {
        block_id: conversations(space, view.user, element)
        for block_id, element in inputs.items()
        if element["type"] == "conversations_select"
    }
    return view.definition | {"id": view.id, "offers": offers}
