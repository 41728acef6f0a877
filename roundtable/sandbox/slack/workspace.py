"""The workspace's contents, and the events that each change to them raises."""

import itertools
import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from roundtable.sandbox.slack import model
from roundtable.sandbox.slack.model import APP, BOT_USER, TEAM, Channel, File, Message, Refusal, Responder, User, View
from roundtable.sandbox.slack.settings import Settings
from roundtable.sandbox.slack.shapes import author_json, file_json
from roundtable.sandbox.slack.text import Json

RESPONSE_URL_SECONDS = 30 * 60


class Workspace:
    """Every change happens inside `changing()`."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.url = ""
        self.version = 0
        self.lock = threading.Lock()
        people = [
            User(model.YOU, "You"),
            User(model.COLLEAGUE, "Colleague"),
            User(model.ADMIN, "Admin", admin=True),
            User(model.GUEST, "Guest", guest=True),
            User(model.OUTSIDER, "Outsider", team=model.OTHER_TEAM),
            User(model.OTHER_BOT, "Deploys", bot_id="B0OTHER001"),
            User(BOT_USER, "Roundtable", bot_id=model.BOT_ID),
        ]
        self.users = {user.id: user for user in people}
        self.channels = {model.GENERAL: Channel(model.GENERAL, "general")}
        self.direct: dict[str, Channel] = {}  # the bot's conversation with each person
        self.ephemerals: defaultdict[str, list[Message]] = defaultdict(list)
        self.files: dict[str, File] = {}
        self.uploads: dict[str, File] = {}  # announced, and not yet completed
        self.views: list[View] = []
        self.triggers: dict[str, tuple[str, float]] = {}  # whose, and until when
        self.responders: dict[str, Responder] = {}
        self._events: list[Json] = []
        self._serial = itertools.count(1)
        self._microseconds = 0

    @contextmanager
    def changing(self) -> Iterator[list[Json]]:
        """Hold the workspace, and collect the event payloads raised meanwhile."""
        with self.lock:
            self._events = []
            yield self._events
            self.version += 1

    def new_id(self, prefix: str) -> str:
        """An id that no other workspace shares, so that records kept from an earlier run never match."""
        return f"{prefix}{next(self._serial):05d}{secrets.token_hex(3).upper()}"

    def new_ts(self) -> str:
        """The present moment, later than any given before."""
        self._microseconds = max(self._microseconds + 1, time.time_ns() // 1000)
        return "{}.{:06d}".format(*divmod(self._microseconds, 1_000_000))

    def new_trigger(self, user: str) -> str:
        """A trigger id, good for one modal."""
        trigger = secrets.token_hex(12)
        self.triggers[trigger] = user, time.monotonic() + self.settings.trigger_seconds
        return trigger

    def new_response_url(self, user: str, channel: str, original: Message | None = None) -> str:
        """An address that answers `user` in `channel`, with no token."""
        key = secrets.token_hex(16)
        self.responders[key] = Responder(user, channel, time.monotonic() + RESPONSE_URL_SECONDS, original)
        return f"{self.url}/hooks/{key}"

    def add_channel(self, name: str, *, private: bool, im: bool, shared: bool, bot_is_member: bool) -> Channel:
        """Create a conversation. A private channel's id looks like a public one's."""
        channel = Channel(self.new_id("D" if im else "C"), name, private or im, im, shared, bot_is_member)
        self.channels[channel.id] = channel
        return channel

    def post(self, channel: Channel, user: str | None, thread_ts: str | None = None, **content: Any) -> Message:
        """Add a message. One whose thread is gone lands in the channel itself."""
        root = channel.messages.get(thread_ts or "")
        if root and root.thread_ts:
            root = channel.messages[root.thread_ts]
        if root and root.deleted and user in (None, BOT_USER):
            root = None
        message = Message(self.new_ts(), channel.id, user, thread_ts=root.ts if root else None, **content)
        message.broadcast = message.broadcast and root is not None
        channel.messages[message.ts] = message
        if root:
            root.replies = [*root.replies, message]
        if not root or message.broadcast:
            channel.timeline.append(message)
        event = self.message_json(message)
        self._raise_message(channel, event)
        if BOT_USER in message.pings and user not in (None, BOT_USER):
            mention = {key: value for key, value in event.items() if key not in ("subtype", "root")}
            mention |= {"type": "app_mention", "channel": channel.id, "event_ts": message.ts}
            self._raise(channel, "app_mentions:read", mention)
        return message

    def whisper(self, channel: str, user: str, **content: Any) -> Message:
        """Show a message to one person."""
        message = Message(self.new_ts(), channel, BOT_USER, only_for=user, **content)
        self.ephemerals[user].append(message)
        return message

    def change(self, message: Message, **content: Any) -> None:
        """Replace some of a message's fields."""
        before = self.message_json(message)
        vars(message).update(content)
        if not message.only_for:
            self._raise_hidden(message, "message_changed", message=self.message_json(message), previous_message=before)

    def delete(self, message: Message) -> None:
        """Remove a message. A root that has replies leaves a tombstone."""
        if message.replies:
            blank: Json = {"blocks": [], "files": [], "attachments": [], "reactions": {}, "metadata": None}
            self.change(message, deleted=True, text="This message was deleted.", **blank)
            return
        before, message.deleted = self.message_json(message), True
        if message.only_for:
            self.ephemerals[message.only_for].remove(message)
            return
        channel = self.channels[message.channel]
        del channel.messages[message.ts]
        if message.thread_ts:
            root = channel.messages[message.thread_ts]
            root.replies = [reply for reply in root.replies if reply is not message]
        if not message.thread_ts or message.broadcast:
            channel.timeline.remove(message)
        self._raise_hidden(message, "message_deleted", deleted_ts=message.ts, previous_message=before)

    def react(self, message: Message, emoji: str, user: str, *, add: bool) -> None:
        """Add or remove one person's reaction."""
        users = message.reactions.get(emoji, [])
        if add == (user in users):
            raise Refusal("already_reacted" if add else "no_reaction")
        users = [*users, user] if add else [other for other in users if other != user]
        message.reactions = {name: who for name, who in (message.reactions | {emoji: users}).items() if who}
        event: Json = {
            "type": "reaction_added" if add else "reaction_removed",
            "user": user,
            "reaction": emoji,
            "item": {"type": "message", "channel": message.channel, "ts": message.ts},
            "event_ts": self.new_ts(),
        }
        if message.user:
            event["item_user"] = message.user
        self._raise(self.channels[message.channel], "reactions:read", event)

    def message_json(self, message: Message, *, payload: bool = True) -> Json:
        """A message as Slack sends it. Without `payload`, its metadata gives only the event type."""
        fields: Json = {"type": "message", "ts": message.ts, "text": message.text}
        if message.replies:
            fields |= {"thread_ts": message.ts, "reply_count": len(message.replies)}
            fields["latest_reply"] = message.replies[-1].ts
        if message.deleted:
            return fields | {"subtype": "tombstone", "user": "USLACKBOT", "hidden": True}
        fields |= author_json(self.users[message.user] if message.user else None)
        if message.files:
            fields["subtype"] = "file_share"
        if root := self.channels[message.channel].messages.get(message.thread_ts or ""):
            fields |= {"thread_ts": root.ts, "parent_user_id": root.user}
            if message.broadcast:
                fields |= {"subtype": "thread_broadcast", "root": self.message_json(root, payload=payload)}
        metadata = message.metadata
        optional = {
            "username": message.username,
            "icons": message.icon and {"image_48" if "/" in message.icon else "emoji": message.icon},
            "blocks": message.blocks,
            "attachments": message.attachments,
            "files": [file_json(file, self.url) for file in message.files],
            "metadata": metadata if payload or not metadata else {"event_type": metadata["event_type"]},
            "edited": message.edited and {"user": message.user, "ts": message.edited},
            "reactions": [{"name": name, "users": who, "count": len(who)} for name, who in message.reactions.items()],
        }
        return fields | {key: value for key, value in optional.items() if value}

    def _raise_hidden(self, about: Message, subtype: str, **fields: object) -> None:
        event = {"type": "message", "subtype": subtype, "hidden": True, "ts": self.new_ts(), **fields}
        self._raise_message(self.channels[about.channel], event)

    def _raise_message(self, channel: Channel, event: Json) -> None:
        kind = "group" if channel.private else "channel"
        where = {"channel": channel.id, "channel_type": kind, "event_ts": event["ts"]}
        self._raise(channel, f"{kind}s:history", event | where)

    def _raise(self, channel: Channel, scope: str, event: Json) -> None:
        """The app hears only of channels that it has joined, and only what its scopes cover."""
        if not channel.bot_is_member or channel.im or scope not in self.settings.scopes:
            return
        installation = {"team_id": TEAM, "user_id": BOT_USER, "is_bot": True}
        self._events.append(
            {
                "type": "event_callback",
                "team_id": TEAM,
                "api_app_id": APP,
                "event": event,
                "event_id": self.new_id("Ev"),
                "event_time": int(time.time()),
                "authorizations": [installation | {"enterprise_id": None, "is_enterprise_install": False}],
                "is_ext_shared_channel": channel.shared,
            }
        )
