"""The Web API methods that Roundtable calls. Each takes the call's arguments and returns its answer."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from roundtable.sandbox.slack.blocks import checked_blocks, checked_view
from roundtable.sandbox.slack.model import BOT_ID, BOT_USER, TEAM, Channel, File, Message, Refusal, Responder, View
from roundtable.sandbox.slack.shapes import channel_json, file_json, user_json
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


@method("auth.test", None, 600)
def auth_test(space: Workspace, args: Json) -> Json:
    names = {"url": f"{space.url}/", "team": "Sandbox", "user": "roundtable"}
    return names | {"team_id": TEAM, "user_id": BOT_USER, "bot_id": BOT_ID, "is_enterprise_install": False}


@method("chat.postMessage", "chat:write", 300)
def post_message(space: Workspace, args: Json) -> Json:
    fields, identity = content(args) | _metadata(args), _identity(space, args)
    channel = _direct(space, args["channel"]) if args["channel"] in space.users else _joined(space, args["channel"])
    fields |= {"broadcast": _flag(args, "reply_broadcast"), "link_names": _flag(args, "link_names")}
    message = space.post(channel, None if identity else BOT_USER, args.get("thread_ts"), **fields, **identity)
    return {"channel": channel.id, "ts": message.ts, "message": space.message_json(message)}


@method("chat.update", "chat:write", 50)
def update(space: Workspace, args: Json) -> Json:
    message = _message(_joined(space, args["channel"]), args["ts"])
    if message.user not in (None, BOT_USER):
        raise Refusal("cant_update_message")
    if len(args.get("text", "")) > 4000:
        raise Refusal("msg_too_long")
    space.change(message, edited=space.new_ts(), **content(args), **_metadata(args))
    return {"channel": message.channel, "ts": message.ts, "text": message.text, "message": space.message_json(message)}


@method("chat.delete", "chat:write", 50)
def delete(space: Workspace, args: Json) -> Json:
    message = _message(_joined(space, args["channel"]), args["ts"])
    if message.user not in (None, BOT_USER):
        raise Refusal("cant_delete_message")
    space.delete(message)
    return {"channel": message.channel, "ts": message.ts}


@method("chat.postEphemeral", "chat:write", 100)
def post_ephemeral(space: Workspace, args: Json) -> Json:
    channel = _joined(space, args["channel"])
    if args["user"] not in space.users:
        raise Refusal("user_not_in_channel")
    fields = content(args) | _identity(space, args)
    return {"message_ts": space.whisper(channel.id, args["user"], thread_ts=args.get("thread_ts"), **fields).ts}


@method("conversations.info", None, 50)
def conversation_info(space: Workspace, args: Json) -> Json:
    channel = _visible(space, args["channel"])
    require(space, _scope(channel, "read"))
    return {"channel": channel_json(channel)}


@method("conversations.join", "channels:join", 50)
def join(space: Workspace, args: Json) -> Json:
    channel = _visible(space, args["channel"])
    if channel.private:
        raise Refusal("method_not_supported_for_channel_type")
    channel.bot_is_member = True
    return {"channel": channel_json(channel)}


@method("conversations.history", None, 50)
def history(space: Workspace, args: Json) -> Json:
    channel = _joined(space, args["channel"])
    require(space, _scope(channel, "history"))
    page, paging = _page(space, args, _between(channel.timeline, args)[::-1])
    return _messages(space, args, page) | paging


@method("conversations.replies", None, 50)
def replies(space: Workspace, args: Json) -> Json:
    """The message asked for leads every page, whatever the cursor and `oldest`."""
    channel = _joined(space, args["channel"])
    require(space, _scope(channel, "history"))
    if not (root := channel.messages.get(args["ts"])):
        raise Refusal("thread_not_found")
    page, paging = _page(space, args, _between(root.replies, args), reserved=1)
    return _messages(space, args, [root, *page]) | paging


@method("reactions.add", "reactions:write", 50)
def add_reaction(space: Workspace, args: Json) -> Json:
    message = _message(_joined(space, args["channel"]), args["timestamp"])
    if not args["name"].isascii() or not args["name"] or args["name"].startswith(":"):
        raise Refusal("invalid_name")
    space.react(message, args["name"], BOT_USER, add=True)
    return {}


@method("reactions.get", "reactions:read", 50)
def get_reactions(space: Workspace, args: Json) -> Json:
    message = _message(_joined(space, args["channel"]), args["timestamp"])
    return {"type": "message", "channel": message.channel, "message": space.message_json(message, payload=False)}


@method("users.info", "users:read", 100)
def user_info(space: Workspace, args: Json) -> Json:
    if not (user := space.users.get(args["user"])):
        raise Refusal("user_not_found")
    return {"user": user_json(user)}


@method("users.list", "users:read", 20)
def list_users(space: Workspace, args: Json) -> Json:
    page, paging = _page(space, args, [user for user in space.users.values() if user.team == TEAM])
    return {"members": [user_json(user) for user in page]} | paging


@method("views.open", None, 100)
def open_view(space: Workspace, args: Json) -> Json:
    definition = checked_view(args["view"])
    if args["trigger_id"] not in space.triggers:
        raise Refusal("invalid_trigger_id")
    user, expires = space.triggers[args["trigger_id"]]
    if time.monotonic() > expires:
        raise Refusal("expired_trigger_id" if user else "exchanged_trigger_id")
    space.triggers[args["trigger_id"]] = "", 0
    view = View(space.new_id("V"), user, definition)
    space.views.append(view)
    return {"view": definition | {"id": view.id}}


@method("files.info", "files:read", 100)
def file_info(space: Workspace, args: Json) -> Json:
    if not (file := space.files.get(args["file"])):
        raise Refusal("file_not_found")
    return {"file": file_json(file, space.url)}


@method("files.getUploadURLExternal", "files:write", 100)
def get_upload_url(space: Workspace, args: Json) -> Json:
    if int(args["length"]) < 1:
        raise ValueError("length must be at least 1")
    file = File(space.new_id("F"), args["filename"], BOT_USER, b"")
    space.uploads[file.id] = file
    return {"file_id": file.id, "upload_url": f"{space.url}/upload/{file.id}"}


@method("files.completeUploadExternal", "files:write", 100)
def complete_upload(space: Workspace, args: Json) -> Json:
    channel = _joined(space, args["channel_id"]) if "channel_id" in args else None
    if not all(each["id"] in space.uploads and space.uploads[each["id"]].content for each in args["files"]):
        raise Refusal("file_not_found")
    files = [space.uploads.pop(each["id"]) for each in args["files"]]
    for file, each in zip(files, args["files"], strict=True):
        file.title, space.files[file.id] = each.get("title", ""), file
    if channel:
        text = args.get("initial_comment", "")
        space.post(channel, BOT_USER, args.get("thread_ts"), text=text, files=files, **_identity(space, args))
    return {"files": [file_json(file, space.url) for file in files]}


def respond(space: Workspace, responder: Responder, args: Json) -> Json:
    """Answer through a `response_url`. One that came from a control replaces its message unless told not to."""
    if time.monotonic() > responder.expires:
        raise Refusal("expired_url")
    if not responder.uses_left:
        raise Refusal("used_url")
    responder.uses_left -= 1
    original = responder.original if responder.original and not responder.original.deleted else None
    if _flag(args, "delete_original"):
        if original:
            space.delete(original)
    elif original and args.get("replace_original", True):
        space.change(original, **content(args))
    elif args.get("response_type") == "in_channel":
        space.post(space.channels[responder.channel], BOT_USER, args.get("thread_ts"), **content(args))
    else:
        space.whisper(responder.channel, responder.user, thread_ts=args.get("thread_ts"), **content(args))
    return {}


def content(args: Json) -> Json:
    """The text and blocks of a message, checked."""
    text, blocks = args.get("text", ""), checked_blocks(args.get("blocks") or [])
    if not text.strip() and not blocks:
        raise Refusal("no_text")
    return {"text": text[:40_000], "blocks": blocks}


def require(space: Workspace, scope: str | None) -> None:
    """Refuse a call that needs a scope the app lacks."""
    if scope and scope not in space.settings.scopes:
        raise Refusal("missing_scope", needed=scope, provided=",".join(sorted(space.settings.scopes)))


def _flag(args: Json, name: str) -> bool:
    return args.get(name) in (True, "1", "true")


def _metadata(args: Json) -> Json:
    match args.get("metadata"):
        case None:
            return {}
        case {"event_type": str(), "event_payload": dict()}:
            return {"metadata": args["metadata"]}
    raise Refusal("invalid_metadata_format")


def _identity(space: Workspace, args: Json) -> Json:
    """Without the scope, a post succeeds under the app's own name."""
    asked = {"username": args.get("username"), "icon": args.get("icon_emoji") or args.get("icon_url")}
    return asked if any(asked.values()) and "chat:write.customize" in space.settings.scopes else {}


def _scope(channel: Channel, access: str) -> str:
    return f"{'im' if channel.im else 'groups' if channel.private else 'channels'}:{access}"


def _visible(space: Workspace, channel_id: str) -> Channel:
    channel = space.channels.get(channel_id)
    if not channel or (channel.private and not channel.bot_is_member):
        raise Refusal("channel_not_found")
    return channel


def _joined(space: Workspace, channel_id: str) -> Channel:
    if not (channel := _visible(space, channel_id)).bot_is_member:
        raise Refusal("not_in_channel")
    return channel


def _direct(space: Workspace, user: str) -> Channel:
    if space.users[user].bot_id:
        raise Refusal("cannot_dm_bot")
    if user not in space.direct:
        space.direct[user] = space.add_channel(user, private=True, im=True, shared=False, bot_is_member=True)
    return space.direct[user]


def _message(channel: Channel, ts: str) -> Message:
    if not (message := channel.messages.get(ts)) or message.deleted:
        raise Refusal("message_not_found")
    return message


def _between(messages: list[Message], args: Json) -> list[Message]:
    oldest, latest = float(args.get("oldest") or 0), float(args.get("latest") or "inf")
    if _flag(args, "inclusive"):
        return [message for message in messages if oldest <= float(message.ts) <= latest]
    return [message for message in messages if oldest < float(message.ts) < latest]


def _messages(space: Workspace, args: Json, messages: Sequence[Message]) -> Json:
    return {"messages": [space.message_json(each, payload=_flag(args, "include_all_metadata")) for each in messages]}


def _page(space: Workspace, args: Json, items: Sequence[Any], reserved: int = 0) -> tuple[Sequence[Any], Json]:
    """A cursor names the page's first item, so that posts made between two pages shift nothing."""
    keys = [item.ts if isinstance(item, Message) else item.id for item in items]
    if (cursor := args.get("cursor")) and cursor not in keys:
        raise Refusal("invalid_cursor")
    start = keys.index(cursor) if cursor else 0
    end = start + max(1, min(int(args.get("limit") or 100), space.settings.page_size) - reserved)
    more = end < len(items)
    return items[start:end], {"has_more": more, "response_metadata": {"next_cursor": keys[end] if more else ""}}
