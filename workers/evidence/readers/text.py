"""Plain text, Markdown and code, in passages addressed by line."""

from collections.abc import Iterator

from roundtable.debate.transcript import Passage
from workers.evidence.readers.limits import PASSAGE_CHARS
from workers.evidence.source import Source


def read_text(name: str, text: str) -> Source:
    lines = [line.rstrip() for line in text.split("\n")]
    passages: list[Passage] = []
    for first, last in _spans(lines):
        span = f"L{first + 1}" if first == last else f"L{first + 1}-{last + 1}"
        passages += passages_of(f"{name} {span}", "\n".join(lines[first : last + 1]))
    return Source(name=name, passages=tuple(passages))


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
