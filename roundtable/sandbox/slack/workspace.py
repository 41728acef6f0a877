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
from roundtable.sandbox.slack.model import (
    APP,
    BOT_USER,
    TEAM,
    Channel,
    File,
    Message,
    Refusal,
    Responder,
    Trigger,
    User,
    View,
)
from roundtable.sandbox.slack.settings import Settings
from roundtable.sandbox.slack.shapes import author_json, file_json, view_json
from roundtable.sandbox.slack.text import Json

RESPONSE_URL_SECONDS = 30 * 60


def scope_for(channel: Channel, access: str) -> str:
    """The scope that gives `read` or `history` access to a conversation of this kind."""
    return f"{'im' if channel.im else 'groups' if channel.private else 'channels'}:{access}"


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
            User(model.MELBOURNE, "Melbourne", tz="Australia/Melbourne"),
            User(model.BERLIN, "Berlin", tz="Europe/Berlin"),
            User(model.CHICAGO, "Chicago", tz="America/Chicago"),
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
        self.triggers: dict[str, Trigger] = {}
        self.homes: dict[str, View] = {}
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
        """The present moment on Slack's clock, and never the same twice."""
        self._microseconds = max(self._microseconds + 1, time.time_ns() // 1000)
        return "{}.{:06d}".format(*divmod(self._microseconds + round(self.settings.clock_offset * 1e6), 1_000_000))

    def new_trigger(self, user: str) -> str:
        """A trigger id, good for one modal."""
        trigger = secrets.token_hex(12)
        self.triggers[trigger] = Trigger(user, time.monotonic() + self.settings.trigger_seconds)
        return trigger

    def new_response_url(self, user: str, channel: str, original: Message | None = None) -> str:
        """An address that answers `user` in `channel`, with no token."""
        key = secrets.token_hex(16)
        self.responders[key] = Responder(user, channel, self.settings.now() + RESPONSE_URL_SECONDS, original)
        return f"{self.url}/hooks/{key}"

    def add_channel(self, name: str, *, private: bool = False, im: bool = False, **fields: Any) -> Channel:
        """Create a conversation. A private channel's id looks like a public one's."""
        channel = Channel(self.new_id("D" if im else "C"), name, private or im, im, **fields)
        self.channels[channel.id] = channel
        return channel

    def clear(self) -> None:
        """Drop everything that was said, shared or shown. People and channels stay."""
        for channel in self.channels.values():
            channel.messages, channel.timeline = {}, []
        for view in self.views:
            view.is_open = False
        for held in (self.ephemerals, self.files, self.uploads, self.views, self.homes, self.responders):
            held.clear()

    def direct_with(self, user: str) -> Channel:
        """The bot's conversation with one person."""
        if self.users[user].bot_id:
            raise Refusal("cannot_dm_bot")
        if user not in self.direct:
            self.direct[user] = self.add_channel(user, im=True, bot_is_member=True, members=[user])
        return self.direct[user]

    def members(self, channel: Channel) -> list[User]:
        """Who is in a channel. Everyone takes in another organisation only where the channel is shared."""
        welcome = (user for user in self.users.values() if user.team == TEAM or channel.shared or channel.members)
        return [user for user in welcome if channel.has(user.id) and not user.deleted]

    def add_file(self, name: str, user: str, content: bytes, *, canvas: bool = False) -> File:
        """Store a person's file."""
        file = File(self.new_id("F"), name, user, content, canvas=canvas)
        self.files[file.id] = file
        return file

    def show(self, view: View, definition: Json) -> View:
        """Give a view new contents."""
        view.definition, view.errors, view.hash = definition, {}, f"{int(time.time())}.{secrets.token_hex(4)}"
        return view

    def open_modal(self, user: str, definition: Json) -> View:
        self.views.append(self.show(View(self.new_id("V"), user, {}), definition))
        return self.views[-1]

    def open_tab(self, user: str, tab: str) -> None:
        """Tell the app that someone is looking at its Home or Messages tab."""
        channel = self.direct_with(user)
        event: Json = {"type": "app_home_opened", "user": user, "channel": channel.id, "tab": tab}
        if tab == "home" and user in self.homes:
            event["view"] = view_json(self.homes[user])
        self._raise(channel, None, event | {"event_ts": self.new_ts()})

    def post(
        self,
        channel: Channel,
        user: str | None,
        thread_ts: str | None = None,
        *,
        at: float | None = None,
        **content: Any,
    ) -> Message:
        """Add a message, dated now or `at`. One whose thread is gone lands in the channel itself."""
        root = channel.messages.get(thread_ts or "")
        if root and root.thread_ts:
            root = channel.messages[root.thread_ts]
        if root and root.deleted and user in (None, BOT_USER):
            root = None
        ts = self.new_ts() if at is None else f"{at:.6f}"
        if at is not None and ts in channel.messages:
            raise ValueError("The channel already has a message of that moment.")
        message = Message(ts, channel.id, user, thread_ts=root.ts if root else None, **content)
        message.broadcast = message.broadcast and root is not None
        channel.add(message)
        event = self.message_json(message)
        self._raise_message(channel, event)
        if BOT_USER in message.pings and user not in (None, BOT_USER) and not channel.im:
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
        """Remove a message. A root that has replies leaves a tombstone, which goes with the last of them."""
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
            if root.deleted and not root.replies:
                channel.timeline.remove(channel.messages.pop(root.ts))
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
        kind = "im" if channel.im else "group" if channel.private else "channel"
        where = {"channel": channel.id, "channel_type": kind, "event_ts": event["ts"]}
        self._raise(channel, scope_for(channel, "history"), event | where)

    def _raise(self, channel: Channel, scope: str | None, event: Json) -> None:
        """The app hears only of channels that it has joined, and only what its scopes cover."""
        if not channel.bot_is_member or self.settings.token_revoked or (scope and scope not in self.settings.scopes):
            return
        installation = {"team_id": TEAM, "user_id": BOT_USER, "is_bot": True}
        self._events.append(
            {
                "type": "event_callback",
                "team_id": TEAM,
                "api_app_id": APP,
                "event": event,
                "event_id": self.new_id("Ev"),
                "event_time": int(self.settings.now()),
                "authorizations": [installation | {"enterprise_id": None, "is_enterprise_install": False}],
                "is_ext_shared_channel": channel.shared,
            }
        )
