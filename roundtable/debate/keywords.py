"""The words of a text that carry its subject, for the floor and for search."""

import re
from functools import lru_cache

import snowballstemmer

# Scripts written without spaces are indexed as overlapping pairs of characters.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"([{UNSPACED}]+)|([^\W_{UNSPACED}]+)")
COMMON = re.compile(
    "an?|about|all|also|and|any|are|as|at|be|but|by|can|could|did|do|does|for|from|had|has|have|how|if|in|into|is|its?|"
    "more|my|no|not|of|on|or|our|should|so|than|that|the|their|them|then|there|they|this|to|us|was|we|were|what|when|"
    "which|who|why|will|with|would|you|your|[a-z]"
)


def keywords(text: str) -> list[str]:
    """The stems in a text, in order, without the commonest English words."""
    found: list[str] = []
    for unspaced, word in WORD.findall(text.casefold()):
        if unspaced:
            found += [unspaced[i : i + 2] for i in range(max(len(unspaced) - 1, 1))]
        elif stem := _stem(word):
            found.append(stem)
    return found


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    return "" if COMMON.fullmatch(word) else str(snowballstemmer.stemmer("english").stemWord(word))
