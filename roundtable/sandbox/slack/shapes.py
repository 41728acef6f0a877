"""How Slack spells its objects on the wire."""

import mimetypes
from pathlib import PurePosixPath
from urllib.parse import quote

from roundtable.sandbox.slack.model import APP, BOT_ID, TEAM, Channel, File, User
from roundtable.sandbox.slack.text import Json


def user_json(user: User) -> Json:
    """A user, as `users.info` gives one."""
    return {
        "id": user.id,
        "team_id": user.team,
        "name": user.name.lower(),
        "real_name": user.name,
        "profile": {"real_name": user.name, "display_name": user.name},
        "deleted": False,
        "tz": "UTC",
        "tz_offset": 0,
        "is_admin": user.admin,
        "is_owner": False,
        "is_restricted": user.guest,
        "is_ultra_restricted": False,
        "is_bot": user.bot_id is not None,
    }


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
    """A conversation, as `conversations.info` gives one."""
    return {
        "id": channel.id,
        "name": channel.name,
        "is_channel": not channel.im,
        "is_im": channel.im,
        "is_mpim": False,
        "is_private": channel.private,
        "is_archived": False,
        "is_member": channel.bot_is_member,
        "is_shared": channel.shared,
        "is_ext_shared": channel.shared,
    }


def file_json(file: File, origin: str) -> Json:
    """A file, with its private addresses under `origin`."""
    folder, name = f"{origin}/files-pri/{TEAM}-{file.id}", quote(file.name, safe="")
    return {
        "id": file.id,
        "name": file.name,
        "title": file.title or file.name,
        "mimetype": mimetypes.guess_type(file.name)[0] or "application/octet-stream",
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
