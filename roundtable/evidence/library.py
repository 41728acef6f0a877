"""Everything that one model call may cite."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import count

from roundtable.debate.transcript import Passage
from roundtable.evidence import index, search
from roundtable.evidence.source import Source

CELL = re.compile(r"(.*!)([a-z]{1,3})(\d+)")


class Library:
    """Nearly free to build: whatever is derived from a source is cached with that source."""

    def __init__(
        self,
        sources: Sequence[Source],
        extra: Sequence[Passage] = (),
        question: str = "",
        documents: Sequence[Source] = (),
        records: Sequence[Source] = (),
        in_prompt: Collection[str] = (),
    ) -> None:
        self.sources = sources
        self.documents = documents
        self.records = records  # of recalled decisions
        self.in_prompt = in_prompt  # the names of the sources that the model is shown whole
        self.question = question
        self.added = list(extra)

    @property
    def readable(self) -> list[Source]:
        """What the tools can search and read."""
        return [*self.sources, *self.documents, *self.records]

    @property
    def unseen(self) -> list[Source]:
        """What only the tools can show."""
        return [*(each for each in self.sources if each.name not in self.in_prompt), *self.documents, *self.records]

    def add(self, passages: Iterable[Passage]) -> None:
        self.added += [passage for passage in passages if passage not in self.added]

    def find(self, address: str) -> Passage | None:
        return next(self.find_all(address), None)

    def find_all(self, address: str) -> Iterator[Passage]:
        """Every passage at an address, since two workbooks may each have a sheet of the same name."""
        key = index.address_key(address)
        yield from self._at(key)
        if cell := CELL.fullmatch(key):
            for row in self._parts(cell[1] + cell[3]):
                yield from _cell(row, cell[2].upper(), cell[3])
        if key == "question" and self.question:
            yield Passage(address="question", text=self.question)
        if (source := self.named(address)) and len(source.passages) == 1:
            yield source.passages[0]

    def named(self, name: str) -> Source | None:
        key = index.address_key(name)
        return next((source for source in self.readable if index.address_key(source.name) == key), None)

    def origin(self, address: str) -> Source | None:
        """The source or document that has a passage at this address."""
        key = index.address_key(address)
        return next((source for source in self.readable if any(index.at(source, key))), None)

    def search(self, query: str, most: int = 5) -> list[Passage]:
        """The passages of the sources and documents that best match the query, by BM25."""
        readable = self.readable
        best = search.best([*map(index.words, readable)], query, most)
        return [readable[number].passages[position] for number, position in best]

    def _parts(self, key: str) -> Iterator[Passage]:
        """A row has several parts if it is long, or runs through tables that stand side by side."""
        for number in count(1):
            if not (found := list(self._at(key if number == 1 else f"{key}part{number}"))):
                return
            yield from found

    def _at(self, key: str) -> Iterator[Passage]:
        # A tool may have added only an excerpt, so whole sources come first.
        for source in self.readable:
            yield from index.at(source, key)
        yield from (passage for passage in reversed(self.added) if index.address_key(passage.address) == key)


def _cell(row: Passage, column: str, number: str) -> Iterator[Passage]:
    """One cell of a row, if it has a value, with the row's label and whatever is not a cell, such as the unit."""
    parts = row.text.split(" | ")
    cells = [part for part in parts if re.match(rf"[A-Z]{{1,3}}{number}[ :]", part)]
    label = next((cell for cell in cells if re.search(r": [^\W\d][^:]*$", cell)), None)
    for cell in cells:
        if re.match(f"{column}{number}[ :]", cell):
            text = " | ".join(part for part in parts if part in (label, cell) or part not in cells)
            sheet = row.address.rpartition("!")[0]
            yield row.model_copy(update={"address": f"{sheet}!{column}{number}", "text": text})
