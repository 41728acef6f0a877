"""Inline citations, such as [design.pdf p.4]: which are true, and the text without those that are not."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from roundtable.debate.keywords import keywords
from roundtable.debate.transcript import Passage
from workers.evidence import index, numbers, quotes
from workers.evidence.library import Library
from workers.evidence.numbers import Figure
from workers.evidence.quotes import Quote

BRACKET = re.compile(r"\[([^\[\]\n]{1,240})\](?!\((?:https?|mailto):)")
ADDRESS = re.compile(
    r"\w\.(?:pdf|docx?|xlsx?|xlsm|csv|tsv|txt|md|pptx?|json|ya?ml|html?)\b|\w'?!\$?[a-z]{0,3}\$?\d"
    r"|(?:\bpp?\.|\b(?:page|row|line|reply|slide)|\w #|[§¶]|\w L) ?\d|^source:"
    r"|^[\w.-]+ (?=[a-f]{0,3}\d)(?!(?:19|20)\d\d)(?:[0-9a-f]{4}$(?<!\d{4})|(?<=calc )\d{4}$|(?<=table )\d{4}$)",
    re.IGNORECASE,
)
SENTENCE_END = re.compile(
    r"(?<!\bvs)(?<!\bca)(?<!e\.g)(?<!i\.e)(?<!\best)(?<!approx)(?<!\bp)(?<!Mio)[.!?](?=\s)|[。！？\n]"
)


@dataclass(frozen=True, slots=True)
class Checked:
    """A text with only its true citations. `prose` is the same text with those blanked out."""

    text: str
    prose: str
    passages: list[Passage]


def needing_source(text: str) -> list[Figure | Quote]:
    """The amounts, percentages and quotations in a text."""
    return [*(figure for figure in numbers.scan(text) if figure.is_amount), *quotes.scan(text)]


def contains(passage: Passage, item: Figure | Quote) -> bool:
    return index.of_text(passage.text).holds(item)


def verify(text: str, library: Library) -> Checked:
    """Keep each citation that exists and, if its sentence has figures or quotations, holds one of them."""
    resolved = {inner: _resolve(inner, library) for inner in set(BRACKET.findall(text))}
    citations = [(match, found) for match in BRACKET.finditer(text) if (found := resolved[match[1]]) is not None]
    if not citations:
        return Checked(text, text, [])
    prose = BRACKET.sub(lambda match: match[0] if resolved[match[1]] is None else " " * len(match[0]), text)
    ends = _sentence_ends(prose)
    items = defaultdict(list)
    for item in needing_source(prose):
        items[bisect_right(ends, item.end - 1)].append(item)

    cited: dict[int, list[Passage]] = defaultdict(list)
    for match, addresses in citations:
        cited[bisect_right(ends, match.start())] += [passage for candidates in addresses for passage in candidates]
    question = index.of_text(library.question)

    @cache
    def covered(sentence: int) -> bool:
        sound = {index.of_text(each.text) for each in cited[sentence] if each.grade != "estimate"}
        uncited = [item for item in items[sentence] if not any(each.vouches(item) for each in sound)]
        return len(uncited) < len(items[sentence]) and all(question.holds(item) for item in uncited)

    verdicts: dict[tuple[int, str], list[Passage]] = {}
    kept, blanked, passages, position = [], [], [], 0
    for match, addresses in citations:
        sentence = bisect_right(ends, match.start())
        if (sentence, match[1]) not in verdicts:
            best = (_supporting(candidates, items[sentence]) for candidates in addresses)
            verdicts[sentence, match[1]] = [passage for passage in best if passage]
        true = verdicts[sentence, match[1]]
        before = text[position : match.start()]
        # Where other citations account for the sentence's figures, this one may be for the words just before it.
        if not true and (clause := SENTENCE_END.split(before)[-1]) and not needing_source(clause) and covered(sentence):
            words = set(keywords(clause))
            true = [each for candidates in addresses for each in candidates[:1] if words & set(keywords(each.text))]
        before = before if true or text[match.end() : match.end() + 1].isalnum() else before.rstrip(" ")
        shown = " ".join(f"[{passage.address}]" for passage in true)
        kept += [before, shown]
        blanked += [before, " " * len(shown)]
        passages += true
        position = match.end()
    rest = text[position:]
    return Checked("".join(kept) + rest, "".join(blanked) + rest, list(dict.fromkeys(passages)))


def _resolve(inner: str, library: Library) -> list[list[Passage]] | None:
    """The passages at each address in a bracket, or None if the bracket is not a citation."""
    if whole := list(library.find_all(inner)):
        return [whole]
    parts = [list(library.find_all(part)) for part in re.split(r"[;,、]|(?i:^source:)", inner) if part.strip()]
    return parts if any(parts) or ADDRESS.search(inner) or library.named(inner) else None


def _supporting(candidates: Sequence[Passage], items: Sequence[Figure | Quote]) -> Passage | None:
    return next((each for each in candidates if not items or any(contains(each, item) for item in items)), None)


def _sentence_ends(prose: str) -> list[int]:
    """Where each later sentence begins. A citation that follows a full stop belongs to the sentence before."""
    return [match.end() for match in re.finditer(rf"(?:{SENTENCE_END.pattern})(?:(?<=\n)| *)", prose)]
