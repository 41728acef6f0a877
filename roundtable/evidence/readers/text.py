"""Cuts text into passages, and writes names and superscripts so that they cannot mislead."""

import re
from collections.abc import Collection, Iterator
from itertools import count, zip_longest

from roundtable.debate.transcript import Passage
from roundtable.evidence.readers.encoding import clean
from roundtable.evidence.readers.limits import PASSAGE_CHARS

_NAME_CHARS = 60
_RAISED = str.maketrans("0123456789+-−()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾")


def distinct(name: str, taken: Collection[str]) -> str:
    """`notes.md`, or else `notes (2).md`, on one short line. `taken` is casefolded."""
    name = " ".join(clean(name).split()) or "untitled"
    stem, suffix = match.groups() if (match := re.fullmatch(r"(.+)(\.\w{1,8})", name)) else (name, "")
    if len(name) > _NAME_CHARS:
        stem = stem[: _NAME_CHARS - len(suffix) - 1] + "…"
    candidates = (f"{stem} ({number}){suffix}" if number > 1 else stem + suffix for number in count(1))
    return next(each for each in candidates if each.casefold() not in taken)


def raised(text: str) -> str:
    """Superscript, written so that a note mark or a power cannot join the figure before it: 350², and not 3502."""
    if re.fullmatch(r"\s*(st|nd|rd|th|er|re|e|o|a|TM|SM|\W*)\s*", text):
        return text
    return f"^{text}" if re.search("[^\\W\\d]", text) else text.translate(_RAISED)


def passages_of(address: str, text: str, *, limit: int = PASSAGE_CHARS, link: str = "") -> list[Passage]:
    """One passage or, past the limit, several: the second is at `<address> part 2`."""
    return [
        Passage(address=address if number == 1 else f"{address} part {number}", text=piece, link=link)
        for number, piece in enumerate(pieces(text, limit), 1)
    ]


def pieces(text: str, limit: int) -> Iterator[str]:
    """Cuts at the largest break in reach, so that a figure or a cell stays whole."""
    start = 0
    while start < len(text):
        end = start + limit
        if end < len(text):
            breaks = ((text.rfind(mark, start + limit // 2, end), mark) for mark in ("\n", " | ", ". ", "。", " "))
            end = next((at + len(mark) for at, mark in breaks if at >= 0), end)
        if piece := text[start:end].removesuffix(" | ").strip("\n").rstrip():
            yield piece
        start = end


def spans(text: str) -> Iterator[tuple[str, str]]:
    """Such as `L10-24`, with its text. One ends when full, or at a paragraph's end once it has some length."""
    lines = [line.rstrip() for line in text.split("\n")]
    filled = [number for number, line in enumerate(lines) if line]
    first, size = min(filled, default=0), 0
    for last, following in zip_longest(filled, filled[1:]):
        size += len(lines[last])
        if following:
            gap, line = following - last, lines[following]
            enough = PASSAGE_CHARS // 8 if line.startswith("#") else PASSAGE_CHARS // 2
            if size + gap + len(line) <= PASSAGE_CHARS and (gap == 1 or size <= enough):
                size += gap
                continue
        yield f"L{first + 1}" + f"-{last + 1}" * (last > first), "\n".join(lines[first : last + 1])
        first, size = following, 0
