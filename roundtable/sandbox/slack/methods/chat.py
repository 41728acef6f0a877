"""Posting, changing and reacting to messages."""

from roundtable.sandbox.slack.blocks import checked_blocks
from roundtable.sandbox.slack.methods.common import (
    flag,
    identity_of,
    joined,
    message_in,
    method,
    visible,
    writable,
)
from roundtable.sandbox.slack.model import (
    BOT_USER,
    Channel,
    Refusal,
    Responder,
)
from roundtable.sandbox.slack.text import Json
from roundtable.sandbox.slack.workspace import Workspace


@method("chat.postMessage", "chat:write", 300)
def post_message(space: Workspace, args: Json) -> Json:
    fields, channel = content(args) | _metadata(args), _destination(space, args["channel"])
    identity = identity_of(space, channel, args)
    fields |= {"broadcast": flag(args, "reply_broadcast"), "link_names": flag(args, "link_names")}
    message = space.post(channel, None if identity else BOT_USER, args.get("thread_ts"), **fields, **identity)
    return {"channel": channel.id, "ts": message.ts, "message": space.message_json(message)}


@method("chat.update", "chat:write", 50)
def update(space: Workspace, args: Json) -> Json:
    message = message_in(writable(space, args["channel"], archived="is_inactive"), args["ts"])
    if message.user not in (None, BOT_USER):
        raise Refusal("cant_update_message")
    if len(args.get("text", "")) > 4000:
        raise Refusal("msg_too_long")
    space.change(message, edited=space.new_ts(), **content(args), **_metadata(args))
    return {"channel": message.channel, "ts": message.ts, "text": message.text, "message": space.message_json(message)}


@method("chat.delete", "chat:write", 50)
def delete(space: Workspace, args: Json) -> Json:
    message = message_in(writable(space, args["channel"]), args["ts"])
    if message.user != BOT_USER and (message.user or not space.settings.deletes_named):
        raise Refusal("cant_delete_message")
    space.delete(message)
    return {"channel": message.channel, "ts": message.ts}


@method("chat.postEphemeral", "chat:write", 100)
def post_ephemeral(space: Workspace, args: Json) -> Json:
    channel = writable(space, args["channel"])
    if args["user"] not in space.users or not channel.has(args["user"]):
        raise Refusal("user_not_in_channel")
    fields = content(args) | identity_of(space, channel, args)
    return {"message_ts": space.whisper(channel.id, args["user"], thread_ts=args.get("thread_ts"), **fields).ts}


@method("chat.getPermalink", None, 600)
def permalink(space: Workspace, args: Json) -> Json:
    message = message_in(visible(space, args["channel"]), args["message_ts"])
    within = f"?thread_ts={message.thread_ts}&cid={message.channel}" if message.thread_ts else ""
    address = f"{space.url}/archives/{message.channel}/p{message.ts.replace('.', '')}{within}"
    return {"channel": message.channel, "permalink": address}


@method("reactions.add", "reactions:write", 50)
def add_reaction(space: Workspace, args: Json) -> Json:
    message = message_in(writable(space, args["channel"]), args["timestamp"])
    if not args["name"].isascii() or not args["name"] or args["name"].startswith(":"):
        raise Refusal("invalid_name")
    space.react(message, args["name"], BOT_USER, add=True)
    return {}


@method("reactions.get", "reactions:read", 50)
def get_reactions(space: Workspace, args: Json) -> Json:
    message = message_in(joined(space, args["channel"]), args["timestamp"])
    return {"type": "message", "channel": message.channel, "message": space.message_json(message, payload=False)}


def respond(space: Workspace, responder: Responder, args: Json) -> Json:
    """Answer through a `response_url`. One that came from a control replaces its message unless told not to."""
    if space.settings.now() > responder.expires:
        raise Refusal("expired_url")
    if not responder.uses_left:
        raise Refusal("used_url")
    responder.uses_left -= 1
    original = responder.original if responder.original and not responder.original.deleted else None
    if flag(args, "delete_original"):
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


def _metadata(args: Json) -> Json:
    match args.get("metadata"):
        case None:
            return {}
        case {"event_type": str(), "event_payload": dict()}:
            return {"metadata": args["metadata"]}
    raise Refusal("invalid_metadata_format")


def _destination(space: Workspace, named: str) -> Channel:
    """A new message may be addressed to a person."""
    channel = space.direct_with(named) if named in space.users else writable(space, named)
    if channel.im and not space.settings.messages_tab:
        raise Refusal("messages_tab_disabled")
    if channel.im and space.users[channel.name].deleted:
        raise Refusal("user_disabled")
    return channel
