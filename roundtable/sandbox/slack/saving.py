"""Keeping a workspace in a folder. As in Slack, ephemeral messages and open forms do not last."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from roundtable.config.errors import ConfigError
from roundtable.sandbox.slack.model import Channel, File, Message, User
from roundtable.sandbox.slack.text import Json
from roundtable.sandbox.slack.workspace import Workspace

INDEX = "workspace.json"
SAVE_SECONDS = 0.25


def load(space: Workspace, folder: Path) -> bool:
    """Put back what was saved in a folder, and say whether there was anything."""
    if not (folder / INDEX).exists():
        return False
    try:
        with space.changing():
            _restore(space, json.loads((folder / INDEX).read_bytes()), folder / "files")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ConfigError(
            f"The sandbox's saved messages cannot be read ({error}). Delete {folder} to start afresh."
        ) from error
    return True


@contextmanager
def saving(space: Workspace, folder: Path) -> Iterator[None]:
    """Save the workspace soon after each change, and once more at the end."""
    folder.mkdir(mode=0o700, exist_ok=True)
    (folder / "files").mkdir(exist_ok=True)
    done = threading.Event()

    def keep_saving(saved: int) -> None:
        while not done.wait(SAVE_SECONDS):
            if saved != space.version:
                saved = _save(space, folder)

    thread = threading.Thread(target=keep_saving, args=[_save(space, folder)], name="saving", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        _save(space, folder)


def _save(space: Workspace, folder: Path) -> int:
    """The index is replaced whole, and never names a file that is not on disk. Returns the version saved."""
    with space.lock:
        version, files, index = space.version, dict(space.files), _index(space)
    there = {path.name for path in (folder / "files").iterdir()}
    for new in files.keys() - there:
        _replace(folder / "files" / new, files[new].content)
    _replace(folder / INDEX, json.dumps(index).encode())
    for old in there - files.keys():
        (folder / "files" / old).unlink(missing_ok=True)
    return version


def _replace(path: Path, content: bytes) -> None:
    path.with_suffix(".new").write_bytes(content)
    path.with_suffix(".new").replace(path)


def _index(space: Workspace) -> Json:
    messages = (message for channel in space.channels.values() for message in channel.messages.values())
    return {
        "users": [_fields(user) for user in space.users.values()],
        "channels": [_fields(channel, "messages", "timeline") for channel in space.channels.values()],
        "files": [_fields(file, "content") for file in space.files.values()],
        "messages": [_fields(each, "replies") | {"files": [file.id for file in each.files]} for each in messages],
    }


def _fields(thing: object, *but: str) -> Json:
    return {name: value for name, value in vars(thing).items() if name not in but}


def _restore(space: Workspace, index: Json, files: Path) -> None:
    space.users |= {each["id"]: User(**each) for each in index["users"]}
    space.channels |= {each["id"]: Channel(**each) for each in index["channels"]}
    space.direct |= {each.name: each for each in space.channels.values() if each.im and each.bot_is_member}
    space.files |= {each["id"]: File(**each, content=(files / each["id"]).read_bytes()) for each in index["files"]}
    for each in index["messages"]:
        message = Message(**each | {"files": [space.files[file] for file in each["files"]]})
        space.channels[message.channel].add(message)
