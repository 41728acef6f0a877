"""No invented figure passes as fact: each is found in the library, or marked."""

import re
from collections.abc import Sequence

from roundtable.debate.keywords import keywords
from roundtable.debate.transcript import Claim, Grade, Passage
from workers.evidence import citations, index
from workers.evidence.figures.marks import with_marks
from workers.evidence.library import Library
from workers.evidence.numbers import Figure
from workers.evidence.quotes import Quote

CALCULATION = re.compile(r"\[(calc \w+)\]")
LATIN = re.compile("[A-Za-zÀ-ɏ]")


def mark(text: str, library: Library) -> str:
    """The text without false citations, and with a mark after each figure or quotation that the library lacks."""
    checked = citations.verify(text, library)
    items = citations.needing_source(checked.prose)
    return with_marks(checked.text, (item for item in items if library.grade(item, checked.passages) == "estimate"))


def for_readers(text: str, library: Library) -> str:
    """A marked text, with each sound calculation's address replaced by its working."""

    def working(match: re.Match[str]) -> str:
        result = library.find(match[1])
        return f"({result.text.partition(index.EQUALS)[0]})" if result and result.grade == "calculated" else match[0]

    return CALCULATION.sub(working, mark(text, library))


def cited(text: str, library: Library) -> list[Passage]:
    """The passages that a text truly cites inline, in order, each once."""
    return citations.verify(text, library).passages


def check(text: str, source: str, library: Library) -> Claim:
    """A claim with its text marked, its source kept only if true, and the grade that follows."""
    checked = citations.verify(text, library)
    items = citations.needing_source(checked.prose)
    candidates = [*library.find_all(source), *checked.passages]
    passage = next((each for each in candidates if _supports(each, checked.prose, items, library)), None)
    support = [passage, *checked.passages] if passage else checked.passages
    grades = [(item, library.grade(item, support)) for item in items]
    found: set[Grade] = {"estimate" if item.hedged else grade for item, grade in grades if isinstance(item, Figure)}
    found |= {grade for item, grade in grades if isinstance(item, Quote) and grade != "estimate"}
    found |= {passage.grade} if passage else set()
    weakest_first: tuple[Grade, ...] = ("estimate", "calculated", "sourced")
    return Claim(
        text=with_marks(checked.text, (item for item, grade in grades if grade == "estimate")),
        source=passage.address if passage else "",
        link=passage.link if passage else "",
        grade=next((grade for grade in weakest_first if grade in found), "opinion"),
    )


def _supports(passage: Passage, text: str, items: Sequence[Figure | Quote], library: Library) -> bool:
    """Whether a passage holds a claim's figures and quotations, the question's own aside, or else shares a word."""
    missing = [item for item in items if not citations.contains(passage, item)]
    if not all(index.of_text(library.question).holds(item) for item in missing):
        return False
    if items:
        return len(missing) < len(items)
    shared = set(keywords(text)) & set(keywords(passage.text))
    return any(not word.isdigit() for word in shared) or _is_latin(text) != _is_latin(passage.text)


def _is_latin(text: str) -> bool:
    return len(LATIN.findall(text)) * 3 >= sum(map(str.isalpha, text)) * 2
