"""No invented figure passes as fact: each is found in the library, or marked."""

import re
from collections.abc import Iterable, Sequence

from roundtable.debate.keywords import keywords
from roundtable.debate.transcript import Claim, Grade, Passage
from workers.evidence import citations, index, numbers, quotes
from workers.evidence.library import Library
from workers.evidence.notation import ESTIMATE, LINK
from workers.evidence.numbers import Figure
from workers.evidence.quotes import UNVERIFIED, Quote

DOUBT = re.compile("^>|[?？؟]")  # a quoted line, or one that asks something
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


def as_evidence(reply: str, claimed: Sequence[str]) -> str:
    """A person's reply, in which asking about or quoting a model's estimate or quotation does not vouch for it."""
    lines = reply.split("\n")
    return "\n".join(_doubted(line, claimed) if DOUBT.search(numbers.blank(LINK, line)) else line for line in lines)


def with_marks(text: str, items: Iterable[Figure | Quote]) -> str:
    """The text with a mark after each item that has none yet."""
    marks = {item.end: ESTIMATE if isinstance(item, Figure) else UNVERIFIED for item in items if not item.hedged}
    ends = sorted(marks)
    pieces = [text[start:end] + marks[end] for start, end in zip([0, *ends], ends, strict=False)]
    return "".join(pieces) + text[ends[-1] if ends else 0 :]


def _doubted(line: str, claimed: Sequence[str]) -> str:
    """The line with each estimate marked, or nothing if it repeats an unverified quotation."""
    letters = quotes.squash(line)
    quoted = (quote for text in claimed if UNVERIFIED in text for quote in quotes.scan(text))
    if any(quote.hedged and quote.within(letters) for quote in quoted):
        return ""
    said = [index.of_text(text) for text in claimed]
    guessed = (one for one in numbers.scan(line) if any(each.hedged for text in said for each in text.matches(one)))
    return with_marks(line, guessed)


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
