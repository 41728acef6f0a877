"""What a text is about, so that two mentions of one number can be told to mean the same thing or not."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from roundtable.evidence.figures.languages import LANGUAGES
from roundtable.stems import keywords

KANA = re.compile("[\u3041-\u30ff]")
WORD = re.compile(r"([\u3400-\u9fff]+)|([\u30a1-\u30fa\u30fc]+)|([^\W_\u3040-\u9fff]+)")
SMALL = {code: frozenset(language.small.split()) for code, language in LANGUAGES.items()}
ANY_SMALL = frozenset().union(*SMALL.values())


@dataclass(frozen=True, slots=True)
class Subject:
    """`specific` words name a thing, such as "roof". `general` ones, such as "cost", fit any amount."""

    specific: frozenset[str] = frozenset()
    general: frozenset[str] = frozenset()

    def __or__(self, other: "Subject") -> "Subject":
        return Subject(self.specific | other.specific, self.general | other.general)

    def meets(self, other: "Subject") -> bool:
        """Whether they name the same thing. General words count only where one side has no others."""
        if self.specific and other.specific:
            return any(_alike(one, two) for one in self.specific for two in other.specific)
        return bool(self.general & other.general)


@lru_cache(maxsize=4096)
def of(text: str) -> Subject:
    words = frozenset(_words(text))
    return Subject(words - GENERAL, words & GENERAL)


def language_of(text: str) -> str:
    """The code of a text's language, going by its small words. It is empty where those are too few, as in a table."""
    if KANA.search(text):
        return "ja"
    words = set(re.findall(r"\w{2,}", text.casefold()))
    count, code = max((len(words & small), code) for code, small in SMALL.items())
    return code if count >= 3 else ""


def _words(text: str) -> Iterator[str]:
    for kanji, katakana, word in WORD.findall(unicodedata.normalize("NFKC", text).casefold()):
        if kanji or katakana:
            yield from keywords(kanji) or [katakana]
        elif word not in ANY_SMALL and not word[0].isdigit():
            plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word))
            yield from keywords(plain)


def _alike(one: str, other: str) -> bool:
    """Stems are alike if one begins the other or is part of a compound, or if they begin the same way at length."""
    short, long = sorted((one, other), key=len)
    if len(short) < 4:
        return short == long
    return long.startswith(short[:6]) or (len(long) >= len(short) + 5 and short in long)


GENERAL = frozenset(word for language in LANGUAGES.values() for word in _words(language.general))
