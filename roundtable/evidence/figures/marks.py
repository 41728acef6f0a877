"""Puts a mark after each figure or quotation that nothing supports."""

from collections.abc import Iterable

from roundtable.evidence.figures.languages import LANGUAGES, Language
from roundtable.evidence.figures.numbers import Figure
from roundtable.evidence.figures.quotes import Quote


def with_marks(text: str, items: Iterable[Figure | Quote], language: Language = LANGUAGES["en"]) -> str:
    """The text with a mark after each item that has none yet."""
    unmarked = (item for item in items if not item.hedged)
    marks = {item.end: language.estimate if isinstance(item, Figure) else language.unverified for item in unmarked}
    ends = sorted(marks)
    pieces = [text[start:end] + marks[end] for start, end in zip([0, *ends], ends, strict=False)]
    return "".join(pieces) + text[ends[-1] if ends else 0 :]
