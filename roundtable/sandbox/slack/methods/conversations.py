"""Conversations: what they are, who is in them and what was said."""

from collections.abc import Sequence

from roundtable.sandbox.slack.methods.common import (
    flag,
    joined,
    method,
    paged,
    require,
    visible,
)
from roundtable.sandbox.slack.model import (
    BOT_USER,
    Message,
    Refusal,
)
from roundtable.sandbox.slack.shapes import channel_json
from roundtable.sandbox.slack.text import Json
from roundtable.sandbox.slack.workspace import Workspace, scope_for


@method("conversations.info", None, 50)
def conversation_info(space: Workspace, args: Json) -> Json:
    channel = visible(space, args["channel"])
    require(space, scope_for(channel, "read"))
    return {"channel": channel_json(channel)}


@method("conversations.join", "channels:join", 50)
def join(space: Workspace, args: Json) -> Json:
    channel = visible(space, args["channel"])
    if channel.private:
        raise Refusal("method_not_supported_for_channel_type")
    if channel.archived:
        raise Refusal("is_archived")
    channel.bot_is_member = True
    return {"channel": channel_json(channel)}


@method("conversations.history", None, 50)
def history(space: Workspace, args: Json) -> Json:
    channel = joined(space, args["channel"])
    require(space, scope_for(channel, "history"))
    page, paging = paged(space, args, _between(channel.timeline, args)[::-1])
    return _messages(space, args, page) | paging


@method("conversations.replies", None, 50)
def replies(space: Workspace, args: Json) -> Json:
    """The message asked for leads every page, whatever the cursor and `oldest`."""
    channel = joined(space, args["channel"])
    require(space, scope_for(channel, "history"))
    if not (root := channel.messages.get(args["ts"])):
        raise Refusal("thread_not_found")
    page, paging = paged(space, args, _between(root.replies, args), reserved=1)
    return _messages(space, args, [root, *page]) | paging


@method("conversations.open", "im:write", 50)
def open_direct(space: Workspace, args: Json) -> Json:
    if "," in args["users"]:
        require(space, "mpim:write")
    if not (user := space.users.get(args["users"])):
        raise Refusal("user_not_found")
    if user.deleted:
        raise Refusal("user_disabled")
    channel = space.direct_with(user.id)
    return {"channel": channel_json(channel) if flag(args, "return_im") else {"id": channel.id}}


@method("conversations.members", None, 100)
def members(space: Workspace, args: Json) -> Json:
    channel = visible(space, args["channel"])
    require(space, scope_for(channel, "read"))
    page, paging = paged(space, args, space.members(channel))
    return {"members": [user.id for user in page]} | paging


@method("conversations.list", None, 20)
def list_conversations(space: Workspace, args: Json) -> Json:
    kinds = {"public_channel": "channels:read", "private_channel": "groups:read"}
    for scope in (scopes := [kinds[kind] for kind in args.get("types", "public_channel").split(",")]):
        require(space, scope)
    seen = [each for each in space.channels.values() if each.bot_is_member or not each.private]
    page, paging = paged(space, args, [each for each in seen if scope_for(each, "read") in scopes])
    return {"channels": [channel_json(each) for each in page]} | paging


@method("users.conversations", None, 50)
def conversations_of(space: Workspace, args: Json) -> Json:
    """Of a person's private conversations, the bot learns only of those that it is in."""
    if not (user := space.users.get(args.get("user", BOT_USER))):
        raise Refusal("user_not_found")
    kinds = {"public_channel": "channels:read", "private_channel": "groups:read", "im": "im:read", "mpim": "mpim:read"}
    if not kinds.keys() >= set(asked := args.get("types", "public_channel").split(",")):
        raise Refusal("invalid_types")
    for scope in (scopes := [kinds[kind] for kind in asked]):
        require(space, scope)
    found = [
        channel
        for channel in space.channels.values()
        if scope_for(channel, "read") in scopes
        and user in space.members(channel)
        and (channel.bot_is_member or not channel.private)
        and not (channel.archived and flag(args, "exclude_archived"))
    ]
    page, paging = paged(space, args, found)
    listed = [{key: value for key, value in channel_json(each).items() if key != "is_member"} for each in page]
    return {"channels": listed} | paging


def _between(messages: list[Message], args: Json) -> list[Message]:
    oldest, latest = float(args.get("oldest") or 0), float(args.get("latest") or "inf")
    if flag(args, "inclusive"):
        return [message for message in messages if oldest <= float(message.ts) <= latest]
    return [message for message in messages if oldest < float(message.ts) < latest]


def _messages(space: Workspace, args: Json, messages: Sequence[Message]) -> Json:
    return {"messages": [space.message_json(each, payload=flag(args, "include_all_metadata")) for each in messages]}
