"""Keyword search. SQLite's FTS5 keeps each source's words, and BM25 ranks across all the sources at once."""

import heapq
import math
import re
import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from threading import Lock
from typing import Any

from roundtable.stems import COMMON, UNSPACED, WORD

SATURATION, LENGTH_WEIGHT = 1.2, 0.75  # BM25's k1 and b
MAX_TERMS = 50
LONG = 1_000  # texts, past which a word that nearly all of them have, such as a header, is not looked up in each

_UNSPACED = re.compile(f"[{UNSPACED}]+")
_SCHEMA = """
CREATE VIRTUAL TABLE texts USING fts5(text, content='', columnsize=0,
    tokenize="porter unicode61 remove_diacritics 2 categories 'L* N* M*'");
-- It is written once and asked a few times, so merging its segments would cost more than it saves.
INSERT INTO texts(texts, rank) VALUES ('automerge', 0), ('crisismerge', 200);
CREATE VIRTUAL TABLE words USING fts5vocab(texts, instance);
CREATE VIRTUAL TABLE spread USING fts5vocab(texts, row);
"""


class Words:
    """Where each stem occurs in some texts. The texts themselves are not kept."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.lengths = array("I")
        self._lock = Lock()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.executescript(_SCHEMA)
        with self._database:
            self._database.executemany("INSERT INTO texts(rowid, text) VALUES (?, ?)", enumerate(self._measured(texts)))
        self.length = sum(self.lengths)

    def __del__(self) -> None:
        self._database.close()

    def stems(self) -> list[str]:
        """In the order of the text."""
        return [stem for (stem,) in self._ask("SELECT term FROM words ORDER BY doc, offset")]

    def having(self, stem: str) -> int:
        """How many texts have this stem."""
        return sum(count for (count,) in self._ask("SELECT doc FROM spread WHERE term = ?", stem))

    def counts(self, stem: str) -> list[tuple[int, int]]:
        """The position of each text that has this stem, and how often."""
        return self._ask("SELECT doc, count(*) FROM words WHERE term = ? GROUP BY doc", stem)

    def first(self, stem: str, most: int) -> list[int]:
        return [at for (at,) in self._ask(f"SELECT DISTINCT doc FROM words WHERE term = ? LIMIT {most:d}", stem)]

    def _ask(self, query: str, *values: str) -> list[Any]:
        with self._lock:
            return self._database.execute(query, values).fetchall()

    def _measured(self, texts: Iterable[str]) -> Iterator[str]:
        for text in texts:
            self.lengths.append(len(text))
            yield text if text.isascii() else _UNSPACED.sub(_in_pairs, text.casefold())


def best(indexes: Sequence[Words], query: str, most: int, *, rarest: int = 0) -> list[tuple[int, int]]:
    """The texts that best match the query: for each, the number of its index and its position there.

    To find texts like one of these, give it as the query with `rarest`: only so many of the words that it shares count.
    """
    total = sum(len(each.lengths) for each in indexes)
    average = sum(each.length for each in indexes) / max(total, 1)
    asked = (match[0] for match in WORD.finditer(query.casefold()) if not COMMON.fullmatch(match[0]))
    stems = list(dict.fromkeys(Words([" ".join(asked)]).stems()))[:MAX_TERMS]
    having = {stem: [each.having(stem) for each in indexes] for stem in stems}
    if rarest:
        in_others = [(stem, spread) for stem, spread in having.items() if sum(spread) > 1]
        having = dict(heapq.nsmallest(rarest, in_others, key=lambda pair: sum(pair[1])))
    found: list[tuple[float, int, int]] = []
    for number, words in enumerate(indexes):
        scores: dict[int, float] = defaultdict(float)
        shared = 0.0
        for stem, spread in having.items():
            rarity = math.log(1 + (total - sum(spread) + 0.5) / (sum(spread) + 0.5))
            if spread[number] > max(LONG, 0.9 * len(words.lengths)):
                shared += rarity / (1 + SATURATION)
                scores = defaultdict(float, dict.fromkeys(words.first(stem, most), 0.0) | scores)
                continue
            for position, count in words.counts(stem) if spread[number] else ():
                length = 1 - LENGTH_WEIGHT + LENGTH_WEIGHT * words.lengths[position] / average
                scores[position] += rarity * count / (count + SATURATION * length)
        found += heapq.nsmallest(most, ((-score - shared, number, at) for at, score in scores.items()))
    return [(number, position) for _, number, position in sorted(found)[:most]]


def _in_pairs(match: re.Match[str]) -> str:
    """Scripts written without spaces are indexed as overlapping pairs of characters."""
    run = match[0]
    return f" {' '.join(run[at : at + 2] for at in range(max(len(run) - 1, 1)))} "
