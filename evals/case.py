"""A case: one decision, read from its folder."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from roundtable.config.errors import ConfigError
from roundtable.config.files import read_text, shown

FILES_ALONE = re.compile(r"^\W*files alone\W*(the same\W*$)?", re.IGNORECASE | re.MULTILINE)


class Colleague(BaseModel):
    role: str
    knows: list[str]
    leans: str = ""


@dataclass(frozen=True)
class Case:
    name: str
    question: str
    files: dict[str, bytes]
    team: list[Colleague]
    key: str
    files_suffice: bool
    day: date | None  # when it is set; None is whenever it is run

    def asked_on(self, today: date) -> str:
        """The question. Its deadlines must not seem to have passed just because the case is old."""
        return self.question if self.day in (None, today) else f"{self.question}\n\n(Take today to be {self.day}.)"


def read_cases(folder: Path, only: Sequence[str] = ()) -> list[Case]:
    """The cases in a folder, or those whose names contain any of `only`."""
    found = sorted(path for path in folder.iterdir() if path.is_dir() and not path.name.startswith("."))
    if not any((path / "question.txt").exists() for path in found):
        raise ConfigError(f"There are no cases in {shown(folder)}. Each is a folder in it with a question.txt.")
    for part in only:
        if not any(part in path.name for path in found):
            raise ConfigError(f"No case's name contains {part}. Choose from: {', '.join(p.name for p in found)}.")
    return [_read(path) for path in found if not only or any(part in path.name for part in only)]


def _read(folder: Path) -> Case:
    question, key, team = _text(folder / "question.txt"), _text(folder / "key.md"), _team(folder / "team.json")
    alone = FILES_ALONE.search(key)
    if team and not alone:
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
    return Case(folder.name, question, files, team, key, not alone or bool(alone[1]), _day(folder / "date.txt"))


def _text(path: Path) -> str:
    if text := read_text(path).strip():
        return text
    raise ConfigError(f"{shown(path)} is empty. See docs/evaluation.md for what goes in it.")


def _team(path: Path) -> list[Colleague]:
    try:
        return TypeAdapter(list[Colleague]).validate_json(_text(path)) if path.exists() else []
    except ValidationError as error:
        raise ConfigError(
            f"{shown(path)}: {error.errors()[0]['msg']}. Write a list such as "
            '[{"role": "the buyer", "knows": ["Prices rise in May."], "leans": "Buy now."}].'
        ) from None


def _day(path: Path) -> date | None:
    try:
        return date.fromisoformat(_text(path)) if path.exists() else None
    except ValueError:
        raise ConfigError(f"{shown(path)} is not a date. Write it like 2026-12-25.") from None
