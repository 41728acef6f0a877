"""A case: one decision, read from its folder."""

import datetime
import re
import runpy
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from roundtable.config.errors import ConfigError
from roundtable.config.files import read_text, shown

FILES_ALONE = re.compile(r"^\W*files alone\W*(the same\W*$)?", re.IGNORECASE | re.MULTILINE)
HARD = re.compile(r"^\W*kind\W*hard\b", re.IGNORECASE | re.MULTILINE)
KINDS = {"short": "Short", "colleague": "A colleague knows more", "hard": "Hard", "channel": "The channel knows more"}
TEAM = '[{"role": "the buyer", "knows": ["Prices rise in May."], "leans": "Buy now."}]'
HISTORY = '[{"date": "2026-11-03", "role": "the buyer", "text": "Prices rise in May.", "replies": []}]'

T = TypeVar("T")


class Colleague(BaseModel):
    role: str
    knows: list[str]
    leans: str = ""


class Post(BaseModel):
    """An earlier message in the channel. Its replies have the same form."""

    date: datetime.date
    role: str
    text: str
    replies: list["Post"] = []


@dataclass(frozen=True)
class Case:
    name: str
    question: str
    files: dict[str, bytes]
    team: list[Colleague]
    key: str
    files_suffice: bool
    history: list[Post]
    day: date  # every side's today

    @property
    def kind(self) -> str:
        if HARD.search(self.key):
            return "hard"
        return "short" if self.files_suffice else "channel" if self.history else "colleague"


def read_cases(folder: Path, today: date, only: Sequence[str] = ()) -> list[Case]:
    """The cases in a folder, or those whose names contain any of `only`. One with no date is set on `today`."""
    found = sorted(path for path in folder.iterdir() if path.is_dir() and not path.name.startswith("."))
    if not any((path / "question.txt").exists() for path in found):
        raise ConfigError(f"There are no cases in {shown(folder)}. Each is a folder in it with a question.txt.")
    for part in only:
        if not any(part in path.name for path in found):
            raise ConfigError(f"No case's name contains {part}. Choose from: {', '.join(p.name for p in found)}.")
    return [_read(path, today) for path in found if not only or any(part in path.name for part in only)]


def _read(folder: Path, today: date) -> Case:
    question, key = _text(folder / "question.txt"), _text(folder / "key.md")
    team, history = _list(folder / "team.json", Colleague, TEAM), _list(folder / "history.json", Post, HISTORY)
    alone = FILES_ALONE.search(key)
    if (team or history) and not alone:
        raise ConfigError(
            f"{shown(folder / 'key.md')} does not say whether the files suffice. Add the line "
            '"Files alone: the same." or, after that colon, what would seem best without the team.'
        )
    paths = sorted((folder / "files").rglob("*"))
    files = {
        path.relative_to(folder / "files").as_posix(): path.read_bytes()
        for path in paths
        if path.is_file() and not path.name.startswith(".")
    }
    if (script := folder / "make.py").exists():
        files |= runpy.run_path(str(script))["files"]()
    day = read_day(folder / "date.txt") or today
    if late := [each.date for post in history for each in (post, *post.replies) if not post.date <= each.date <= day]:
        raise ConfigError(
            f"{shown(folder / 'history.json')} has a message of {late[0]}. Date each one no later than the case "
            f"({day}), and a reply no earlier than its thread."
        )
    return Case(folder.name, question, files, team, key, not alone or bool(alone[1]), history, day)


def _text(path: Path) -> str:
    if text := read_text(path).strip():
        return text
    raise ConfigError(f"{shown(path)} is empty. See docs/measurements.md for what goes in it.")


def _list(path: Path, shape: type[T], example: str) -> list[T]:
    try:
        return TypeAdapter(list[shape]).validate_json(_text(path)) if path.exists() else []  # type: ignore[valid-type]
    except ValidationError as error:
        raise ConfigError(f"{shown(path)}: {error.errors()[0]['msg']}. Write a list such as {example}.") from None


def read_day(path: Path) -> date | None:
    try:
        return date.fromisoformat(_text(path)) if path.exists() else None
    except ValueError:
        raise ConfigError(f"{shown(path)} is not a date. Write it like 2026-12-25.") from None
