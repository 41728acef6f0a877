"""Finds quotations, and looks for their words in a text."""

import re
import unicodedata
from dataclasses import dataclass

from roundtable.evidence.figures.languages import LANGUAGES
from roundtable.stems import UNSPACED

MIN_WORDS = 4
CHARACTERS_PER_WORD = 3  # in scripts written without spaces

QUOTED = re.compile(
    r'(?<![A-Za-z0-9])"[^"\n]{1,2000}"|„[^„“”\n]{1,2000}[“”]|“[^“”\n]{1,2000}”|«[^«»\n]{1,2000}»|»[^«»\n]{1,2000}«'
    r"|「[^「」\n]{1,2000}」|『[^『』\n]{1,2000}』"
    r"|(?<![^\s(])['‘](?=[^\W\d])(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,600}['’](?!\w)"
)
MARK = re.compile("|".join(re.escape(language.estimate) for language in LANGUAGES.values()))
DOUBTED = tuple(language.unverified for language in LANGUAGES.values())
GAP = re.compile(r"…|\.\.\.|\[[^\[\]]{0,40}\]")


@dataclass(frozen=True, slots=True)
class Quote:
    """A quotation, in the parts that its ellipses and insertions leave."""

    start: int
    end: int
    parts: tuple[str, ...]
    hedged: bool

    def within(self, letters: str) -> bool:
        """Whether its parts come in order in a text that `squash` has prepared."""
        position = 0
        for part in self.parts:
            if (position := letters.find(part, position)) < 0:
                return False
            position += len(part)
        return True


def scan(text: str) -> list[Quote]:
    """The quotations of several words. Shorter ones are names or scare quotes."""
    found = []
    for match in QUOTED.finditer(text):
        inner = MARK.sub("", match[0][1:-1])
        if _words(inner) >= MIN_WORDS:
            parts = tuple(squash(part) for part in GAP.split(inner))
            found.append(Quote(match.start(), match.end(), parts, text.startswith(DOUBTED, match.end())))
    return found


def squash(text: str) -> str:
    """Only the letters and digits, so that case, punctuation and line breaks do not matter."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def _words(text: str) -> int:
    spaced, unspaced = re.subn(f"[{UNSPACED}]", " ", text)
    return sum(any(map(str.isalnum, word)) for word in spaced.split()) + unspaced // CHARACTERS_PER_WORD
