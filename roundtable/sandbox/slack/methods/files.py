"""Files and canvases."""

from roundtable.sandbox.slack.methods.common import (
    identity_of,
    method,
    writable,
)
from roundtable.sandbox.slack.model import (
    BOT_USER,
    File,
    Refusal,
)
from roundtable.sandbox.slack.shapes import canvas_html, file_json
from roundtable.sandbox.slack.text import Json
from roundtable.sandbox.slack.workspace import Workspace


@method("files.info", "files:read", 100)
def file_info(space: Workspace, args: Json) -> Json:
    if not (file := space.files.get(args["file"])):
        raise Refusal("file_not_found")
    return {"file": file_json(file, space.url)}


@method("files.delete", "files:write", 50)
def delete_file(space: Workspace, args: Json) -> Json:
    if not (file := space.files.get(args["file"])):
        raise Refusal("file_not_found")
    if file.user != BOT_USER:
        raise Refusal("cant_delete_file")
    del space.files[file.id]
    for message in [each for channel in space.channels.values() for each in channel.messages.values()]:
        if file in message.files:
            space.change(message, files=[other for other in message.files if other is not file])
    return {}


@method("files.getUploadURLExternal", "files:write", 100)
def get_upload_url(space: Workspace, args: Json) -> Json:
    if int(args["length"]) < 1:
        raise ValueError("length must be at least 1")
    file = File(space.new_id("F"), args["filename"], BOT_USER, b"")
    space.uploads[file.id] = file
    return {"file_id": file.id, "upload_url": f"{space.url}/upload/{file.id}"}


@method("files.completeUploadExternal", "files:write", 100)
def complete_upload(space: Workspace, args: Json) -> Json:
    channel = writable(space, args["channel_id"]) if "channel_id" in args else None
    if not all(each["id"] in space.uploads and space.uploads[each["id"]].content for each in args["files"]):
        raise Refusal("file_not_found")
    files = [space.uploads.pop(each["id"]) for each in args["files"]]
    for file, each in zip(files, args["files"], strict=True):
        file.title, space.files[file.id] = each.get("title", ""), file
    if channel:
        text = args.get("initial_comment", "")
        space.post(
            channel, BOT_USER, args.get("thread_ts"), text=text, files=files, **identity_of(space, channel, args)
        )
    return {"files": [file_json(file, space.url) for file in files]}


@method("canvases.getContent", "canvases:read", 50)
def canvas_content(space: Workspace, args: Json) -> Json:
    """The bot may view a canvas that was shared in a conversation that it is in."""
    file = space.files.get(args["canvas_id"])
    heard = (each for channel in space.channels.values() if channel.bot_is_member for each in channel.messages.values())
    if not file or not file.canvas or not any(file in message.files for message in heard):
        raise Refusal("canvas_not_found")
    return {
        "content": {"markdown": file.content.decode(), "html": canvas_html(file)}[args.get("content_type", "markdown")]
    }
