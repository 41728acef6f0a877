"""What a tool gives back."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from roundtable.debate.transcript import Grade, Passage

MAX_CHARACTERS = 6_000


class ToolError(Exception):
    """A call that cannot be answered. The message tells the model how to fix it."""


@dataclass(frozen=True)
class ToolResult:
    """`tool` is the name as allow-lists spell it. A refusal is an error too."""

    text: str
    passages: tuple[Passage, ...] = ()
    is_error: bool = False
    refused: bool = False
    tool: str = ""


def finding(kind: str, text: str, grade: Grade) -> Passage:
    """A result under an address made from its content, so that the same result always has the same one."""
    return Passage(address=f"{kind} {hashlib.sha256(text.encode()).hexdigest()[:4]}", text=text, grade=grade)


def present(passages: Sequence[Passage], note: str = "") -> ToolResult:
    """As many of the passages as fit, each under its address."""
    shown: list[Passage] = []
    room = MAX_CHARACTERS
    for passage in passages:
        room -= len(passage.address) + len(passage.text) + 5
        if room < 0 and shown:
            note = f"Cut: {len(passages) - len(shown)} more, from [{passage.address}]. {note}"
            break
        if room < 0:
            passage = passage.model_copy(update={"text": excerpt(passage.text, 0, MAX_CHARACTERS)})
            note = f"Cut to {MAX_CHARACTERS:,} characters. {note}"
        shown.append(passage)
    blocks = [f"[{passage.address}]\n{passage.text}" for passage in shown]
    return ToolResult("\n\n".join([*blocks, note]).strip(), tuple(shown))


def excerpt(text: str, start: int, length: int) -> str:
    """Part of a text. It never begins or ends inside a figure, which would make a new one."""
    end = start + length
    if start > 0:
        start = next((i for i in range(start, min(start + 80, len(text))) if _between_words(text, i)), start)
    if end < len(text):
        end = next((i for i in range(end, max(end - 80, start), -1) if _between_words(text, i)), end)
    return ("… " if start else "") + text[start:end].strip() + (" …" if end < len(text) else "")


def _between_words(text: str, position: int) -> bool:
    nearby = text[max(position - 12, 0) : position + 5]
    return (text[position].isspace() or not text[position].isascii()) and not any(map(str.isdigit, nearby))
