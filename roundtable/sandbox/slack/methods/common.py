"""The table of methods, and the checks that many of them make."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from roundtable.sandbox.slack.model import (
    Channel,
    Message,
    Refusal,
)
from roundtable.sandbox.slack.text import Json
from roundtable.sandbox.slack.workspace import Workspace

Handler = Callable[[Workspace, Json], Json]


class Method(NamedTuple):
    handler: Handler
    scope: str | None
    per_minute: int


METHODS: dict[str, Method] = {}


def method(name: str, scope: str | None, per_minute: int) -> Callable[[Handler], Handler]:
    """Register a method with the scope it always needs and its allowance."""

    def register(handler: Handler) -> Handler:
        METHODS[name] = Method(handler, scope, per_minute)
        return handler

    return register


def require(space: Workspace, scope: str | None) -> None:
    """Refuse a call that needs a scope the app lacks."""
    if scope and scope not in space.settings.scopes:
        raise Refusal("missing_scope", needed=scope, provided=",".join(sorted(space.settings.scopes)))


def flag(args: Json, name: str) -> bool:
    return args.get(name) in (True, "1", "true")


def identity_of(space: Workspace, channel: Channel, args: Json) -> Json:
    """Without the scope, a post succeeds under the app's own name."""
    asked = {"username": args.get("username"), "icon": args.get("icon_emoji") or args.get("icon_url")}
    allowed = "chat:write.customize" in space.settings.scopes and (space.settings.names_in_dms or not channel.im)
    return asked if allowed and any(asked.values()) else {}


def visible(space: Workspace, channel_id: str) -> Channel:
    channel = space.channels.get(channel_id)
    if not channel or (channel.private and not channel.bot_is_member):
        raise Refusal("channel_not_found")
    return channel


def joined(space: Workspace, channel_id: str) -> Channel:
    if not (channel := visible(space, channel_id)).bot_is_member:
        raise Refusal("not_in_channel")
    return channel


def writable(space: Workspace, channel_id: str, archived: str = "is_archived") -> Channel:
    if (channel := joined(space, channel_id)).archived:
        raise Refusal(archived)
    return channel


def message_in(channel: Channel, ts: str) -> Message:
    if not (message := channel.messages.get(ts)) or message.deleted:
        raise Refusal("message_not_found")
    return message


def paged(space: Workspace, args: Json, items: Sequence[Any], reserved: int = 0) -> tuple[Sequence[Any], Json]:
    """A cursor names the page's first item, so that posts made between two pages shift nothing."""
    keys = [item.ts if isinstance(item, Message) else item.id for item in items]
    if (cursor := args.get("cursor")) and cursor not in keys:
        raise Refusal("invalid_cursor")
    start = keys.index(cursor) if cursor else 0
    end = start + max(1, min(int(args.get("limit") or 100), space.settings.page_size) - reserved)
    more = end < len(items)
    return items[start:end], {"has_more": more, "response_metadata": {"next_cursor": keys[end] if more else ""}}
