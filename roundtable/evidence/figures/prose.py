"""A model's text: its citations, sentences and quotations, and the marks that go into it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from roundtable.debate.transcript import Passage
from roundtable.evidence.figures import notation, sources
from roundtable.evidence.figures.numbers import Figure
from roundtable.evidence.library import Library
from roundtable.stems import UNSPACED, keywords, language_of
from roundtable.text import one_line

MIN_QUOTED = 4  # words. Fewer are a name or scare quotes
REACH = 160  # characters of a sentence that are shown on either side of the words in question
ESTIMATE = notation.MARKS["en"][0]

CITATION = re.compile(r"(?: *[,;](?<=\].))? *(?:\(?\[([^\[\]\n]{1,240})\](?!\()|\(([^()\[\]\n]{1,80})\))")
ADDRESS = re.compile(
    r"\w\.(?:pdf|docx?|xls\w?|od[st]|[ct]sv|txt|md|pptx?|eml|png|jpe?g)\b|\w!\$?[A-Z]*\d"
    r"|(?:\bp\.|\b(?:row|reply|slide) |[#¶]| L)\d|^(?:calc|table) \w{4}$"
)
INTRODUCED = re.compile(
    r"\b(?:according to|per|in|see|from|under|laut|gemäß|selon|dans|según|segundo)\Z", re.IGNORECASE
)
SENTENCE_END = re.compile(r"(?<!\bvs)(?<!\best)(?<!\bp)(?<!Mio)(?<!\b\d)[.!?](?=\s)|[。！？]|\n(?![a-zà-ÿ])")
QUOTED = re.compile(
    r'(?<![A-Za-z0-9])"[^"\n]{1,2000}"|„[^„“”\n]{1,2000}[“”]|“[^“”\n]{1,2000}”|«[^«»\n]{1,2000}»|「[^「」\n]{1,2000}」'
)
REPORTED = re.compile(
    r"\b(?:says|said|wrote|writes|states|reads|according to|sagte?|schr[ei]{2}bt?|laut|dit|écrit|selon|dice|dijo|según"
    r"|diz|disse|segundo)\b|述べ|書かれ|によると|とあ[るり]",
    re.IGNORECASE,
)
# Words that could be said of any amount.
GENERAL = (
    "cost price amount total budget spend line item new extra year yearly annual month monthly current plan save pay "
    "kosten kostet preis betrag summe neu neue neues jahr monat würde coût coûte prix montant an mois "
    "coste cuesta precio importe año mes custo custa preço valor ano 費用 金額 合計 価格 予算 万円"
)


def without_citations(text: str, library: Library) -> tuple[str, list[tuple[int, Passage]]]:
    """The text as people read it, and each passage that it cited, under the position that the citation followed."""
    read, position, citations = "", 0, []
    for match in CITATION.finditer(text):
        found = sources.cited(match[1], library) if match[1] else list(library.find_all(match[2]))
        if found or (match[1] and ADDRESS.search(match[1])):
            read, position = read + text[position : match.start()], match.end()
            if INTRODUCED.search(read[-20:]):  # the sentence needs it, so the source's name stands in
                span = sources.SPAN.match(address := match[1] or match[2])
                read += f" {span['name'] if span else address}"
            elif "([" in match[0]:
                read += " ("
            if read.endswith(" (") and text.startswith(")", position):
                read, position = read[:-2], position + 1
            citations += [(len(read), passage) for passage in found]
    return read + text[position:], citations


def sentence(text: str, start: int, end: int) -> tuple[int, int]:
    """Where the sentences that hold part of a text begin and end."""
    before = [match.end() for match in SENTENCE_END.finditer(text, max(start - 1_000, 0), start)]
    after = SENTENCE_END.search(text, max(end - 1, 0))
    return before[-1] if before else max(start - 1_000, 0), after.end() if after else len(text)


def words_around(text: str, start: int, end: int) -> str:
    """Part of a source, with the rest of its sentence, so that a quotation cannot leave out "a month"."""
    first, last = sentence(text, start, end)
    before = text[first:start] if start - first <= REACH else "… " + text[start - REACH : start].partition(" ")[2]
    after = text[end:last] if last - end <= REACH else text[end : end + REACH].rpartition(" ")[0] + " …"
    return one_line(before + text[start:end] + after, 4 * REACH)


def quotations(text: str) -> Iterator[re.Match[str]]:
    for match in QUOTED.finditer(text):
        spaced, unspaced = re.subn(f"[{UNSPACED}]", " ", match[0][1:-1])
        if len(spaced.split()) + unspaced // 3 >= MIN_QUOTED:
            yield match


def shared(about: str, words: str, language: str = "") -> int:
    """How many words of a description are in another text. General ones count only where it has no others."""
    own = naming(about, language)
    return len((own - naming(GENERAL, language) or own) & naming(words, language))


@lru_cache(maxsize=512)
def naming(text: str, language: str) -> frozenset[str]:
    return frozenset(filter(str.isalpha, keywords(text, language_of(language))))


def inserted(text: str, marks: Mapping[int, str]) -> str:
    for position in sorted(marks, reverse=True):
        text = text[:position] + marks[position] + text[position:]
    return text


def as_estimates(text: str, figures: Iterable[Figure], mark: str = ESTIMATE) -> str:
    """The text with a mark after each of the figures that has none yet."""
    return inserted(text, {figure.end: mark for figure in figures if not figure.hedged})
