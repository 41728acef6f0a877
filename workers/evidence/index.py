"""What is derived from passages: their addresses, figures, letters and keywords. Each is built on first use."""

import re
import weakref
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from threading import Lock

from roundtable.debate.transcript import Passage
from workers.evidence import numbers, quotes
from workers.evidence.numbers import Figure
from workers.evidence.quotes import Quote
from workers.evidence.search import Words
from workers.evidence.source import Source

EQUALS = " = "  # parts a calculation from its result

_IGNORED = re.compile(r"""[\s\[\]()'"`*,.#$]+|age(?<=\bpage)(?= ?\d)""")  # "page 4" is "p.4"


class Index:
    """Each part is built once, however many threads ask for it together."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self._lock = Lock()
        self._keys: str | None = None  # each passage's address key on a line: a tenth of the size of a dict
        self._words: Words | None = None
        self._figures: tuple[list[float], list[Figure]] | None = None
        self._letters: list[str] | None = None

    def at(self, key: str) -> Iterator[Passage]:
        """The passages whose `address_key` is this."""
        with self._lock:
            if self._keys is None:
                self._keys = "".join(f"\n{address_key(passage.address)}" for passage in self.passages) + "\n"
        found = -1
        while (found := self._keys.find(f"\n{key}\n", found + 1)) >= 0:
            yield self.passages[self._keys.count("\n", 0, found)]

    def words(self) -> Words:
        with self._lock:
            if self._words is None:
                self._words = Words(f"{passage.address} {passage.text}" for passage in self.passages)
            return self._words

    def matches(self, figure: Figure) -> Iterator[Figure]:
        """The figures here that `figure` repeats or rounds."""
        ordered, figures = self.figures()
        for value in figure.values:
            low, high = value.number - value.slack, value.number + value.slack
            for position in range(bisect_left(ordered, low), bisect_right(ordered, high)):
                if figure.fits(figures[position]):
                    yield figures[position]

    def holds(self, item: Figure | Quote) -> bool:
        if isinstance(item, Figure):
            return any(self.matches(item))
        return any(item.within(letters) for letters in self.letters())

    def vouches(self, item: Figure | Quote) -> bool:
        """Whether it is here as a fact, and not only as an estimate."""
        return self.holds(item) if isinstance(item, Quote) else any(not each.hedged for each in self.matches(item))

    def figures(self) -> tuple[list[float], list[Figure]]:
        """Every reading of every figure in ascending order, and the figure that each belongs to."""
        if self._figures is None:
            found = [each for passage in self.passages for each in numbers.scan_with_units(passage.text)]
            pairs = sorted(((value.number, each) for each in found for value in each.values), key=lambda pair: pair[0])
            self._figures = [number for number, _ in pairs], [each for _, each in pairs]
        return self._figures

    def letters(self) -> list[str]:
        if self._letters is None:
            self._letters = [quotes.squash(passage.text) for passage in self.passages]
        return self._letters


_BY_SOURCE: dict[int, Index] = {}


def of_source(source: Source) -> Index:
    """A source's index, which lives as long as that object. Hashing a source by value would read all of it."""
    if (index := _BY_SOURCE.get(id(source))) is None:
        index = _BY_SOURCE.setdefault(id(source), Index(source.passages))
        weakref.finalize(source, _BY_SOURCE.pop, id(source), None)
    return index


@lru_cache(maxsize=2048)
def of_text(text: str) -> Index:
    return Index((Passage(address="", text=text),))


def of_facts(passage: Passage) -> Index:
    """The part of a passage that can ground a figure: none of an estimate, and only the result of a calculation."""
    if passage.grade == "calculated":
        return of_text(passage.text.split(EQUALS, 1)[-1])
    return of_text(passage.text if passage.grade == "sourced" else "")


def address_key(address: str) -> str:
    """An address without the differences of case, spacing and punctuation that writers make."""
    return _IGNORED.sub("", address.casefold())
