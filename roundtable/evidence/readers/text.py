"""Plain text, Markdown and code, in passages addressed by line."""

import re
from collections.abc import Collection, Iterator
from itertools import count

from roundtable.debate.transcript import Passage
from roundtable.evidence.readers.encoding import clean
from roundtable.evidence.readers.limits import PASSAGE_CHARS
from roundtable.evidence.source import Source

_NAME_CHARS = 60
_RAISED = str.maketrans("0123456789+-−()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾")


def read_text(name: str, text: str) -> Source:
    lines = [line.rstrip() for line in text.split("\n")]
    passages: list[Passage] = []
    for first, last in _spans(lines):
        span = f"L{first + 1}" if first == last else f"L{first + 1}-{last + 1}"
        passages += passages_of(f"{name} {span}", "\n".join(lines[first : last + 1]))
    return Source(name=name, passages=tuple(passages))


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
        for number, piece in enumerate(_pieces(text, limit), 1)
    ]


def _pieces(text: str, limit: int) -> Iterator[str]:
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


def _spans(lines: list[str]) -> Iterator[tuple[int, int]]:
    """First and last lines of each passage. One ends when full, or at a paragraph's end once it has some length."""
    first, last, size = -1, -1, 0
    for number, line in enumerate(lines):
        if not line:
            continue
        gap = number - last
        enough = PASSAGE_CHARS // 8 if line.startswith("#") else PASSAGE_CHARS // 2
        if first >= 0 and (size + gap + len(line) > PASSAGE_CHARS or (gap > 1 and size > enough)):
            yield first, last
            first = -1
        first, size = (number, len(line)) if first < 0 else (first, size + gap + len(line))
        last = number
    if first >= 0:
        yield first, last
