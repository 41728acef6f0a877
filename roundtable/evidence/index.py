"""A source's passages by address and by word. Each index is built on first use."""

import re
import weakref
from collections.abc import Iterator, Sequence
from threading import Lock

from roundtable.debate.transcript import Passage
from roundtable.evidence.search import Words
from roundtable.evidence.source import Source

_IGNORED = re.compile(r"""[\s\[\]()'"`*,.#$]+|age(?<=\bpage)(?= ?\d)""")  # "page 4" is "p.4"


class Index:
    """Each part is built once, however many threads ask for it together."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self._lock = Lock()
        self._keys: str | None = None  # each passage's address key on a line: a tenth of the size of a dict
        self._words: Words | None = None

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


_BY_SOURCE: dict[int, Index] = {}


def of_source(source: Source) -> Index:
    """A source's index, which lives as long as that object. Hashing a source by value would read all of it."""
    if (index := _BY_SOURCE.get(id(source))) is None:
        index = _BY_SOURCE.setdefault(id(source), Index(source.passages))
        weakref.finalize(source, _BY_SOURCE.pop, id(source), None)
    return index


def address_key(address: str) -> str:
    """An address without the differences of case, spacing and punctuation that writers make."""
    return _IGNORED.sub("", address.casefold())
