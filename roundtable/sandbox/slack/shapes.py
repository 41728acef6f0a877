"""How Slack spells its objects on the wire."""

import html
import mimetypes
from datetime import datetime
from pathlib import PurePosixPath
from urllib.parse import quote
from zoneinfo import ZoneInfo

from roundtable.sandbox.slack.model import APP, BOT_ID, TEAM, Channel, File, User, View
from roundtable.sandbox.slack.text import Json


def user_json(user: User, now: float) -> Json:
    """A user, as `users.info` gives one."""
    return {
        "id": user.id,
        "team_id": user.team,
        "name": user.name.lower(),
        "real_name": user.name,
        "profile": {"real_name": user.name, "display_name": user.name, "title": user.title},
        "deleted": user.deleted,
        **(_zone(user.tz, now) if user.tz else {}),
        "is_admin": user.admin,
        "is_owner": False,
        "is_restricted": user.guest,
        "is_ultra_restricted": False,
        "is_bot": user.bot_id is not None,
    }


def _zone(name: str, now: float) -> Json:
    local = datetime.fromtimestamp(now, ZoneInfo(name))
    offset = local.utcoffset()
    return {"tz": name, "tz_label": local.tzname(), "tz_offset": int(offset.total_seconds()) if offset else 0}


def author_json(user: User | None) -> Json:
    """The fields that say who wrote a message. A post under a persona's name has no user."""
    if user is None:
        return {"subtype": "bot_message", "bot_id": BOT_ID, "app_id": APP}
    fields = {"user": user.id, "team": user.team}
    if user.bot_id:
        fields |= {"bot_id": user.bot_id, "app_id": "A" + user.bot_id[1:]}
    if user.team != TEAM:
        fields |= {"user_team": user.team, "source_team": user.team}
    return fields


def channel_json(channel: Channel) -> Json:
    """A conversation, as `conversations.info` gives one. A direct message has no name, `is_private` or `is_member`."""
    if channel.im:
        return {"id": channel.id, "is_im": True, "is_archived": False, "user": channel.name}
    return {
        "id": channel.id,
        "name": channel.name,
        "is_channel": True,
        "is_im": False,
        "is_mpim": False,
        "is_private": channel.private,
        "is_archived": channel.archived,
        "is_member": channel.bot_is_member,
        "is_shared": channel.shared,
        "is_ext_shared": channel.shared,
    }


def file_json(file: File, origin: str) -> Json:
    """A file, with its private addresses under `origin`."""
    folder, name = f"{origin}/files-pri/{TEAM}-{file.id}", quote(file.name, safe="")
    fields = {
        "id": file.id,
        "name": file.name,
        "title": file.title or file.name,
        "mimetype": mimetype(file),
        "filetype": PurePosixPath(file.name).suffix.lstrip(".").lower() or "binary",
        "user": file.user,
        "size": len(file.content),
        "mode": "hosted",
        "is_external": False,
        "file_access": "visible",
        "url_private": f"{folder}/{name}",
        "url_private_download": f"{folder}/download/{name}",
        "permalink": f"{origin}/files/{file.user}/{file.id}/{name}",
    }
    if file.canvas:
        fields |= {"filetype": "quip", "pretty_type": "Canvas", "mode": "quip"}
        fields["permalink"] = f"{origin}/docs/{TEAM}/{file.id}"
    return fields


def mimetype(file: File) -> str:
    """What Slack takes a file to be."""
    guessed = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
    return "application/vnd.slack-docs" if file.canvas else guessed


def canvas_html(file: File) -> str:
    """A canvas as HTML, a paragraph to each line."""
    lines = "".join(f"<p>{html.escape(line)}</p>" for line in file.content.decode().splitlines() if line)
    return f'<div class="quip-canvas-content">{lines}</div>'


def view_json(view: View) -> Json:
    """A modal or a Home tab."""
    return view.definition | {"id": view.id, "team_id": TEAM, "hash": view.hash, "previous_view_id": None}
