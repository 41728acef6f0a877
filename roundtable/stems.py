"""The words of a text that carry its subject, for the floor and for search."""

import re
import unicodedata
from functools import lru_cache

import snowballstemmer

# Scripts written without spaces are indexed as overlapping pairs of characters.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
PAIRED = f"{UNSPACED}\u0e80-\u0eff\u1000-\u109f\u1780-\u17ff\uac00-\ud7a3"  # Korean joins particles to its words
VOWEL_SIGNS = "\u0900-\u0963\u0971-\u0dff"  # India's scripts, whose vowels are not letters to `\w`
WORD = re.compile(rf"([{PAIRED}]+)|((?:[^\W_{PAIRED}]|[{VOWEL_SIGNS}])+)")
ACCENTS = re.compile("(?<=[a-zα-ω])[\u0300-\u036f]+|[\u0591-\u05bd\u064b-\u0652]")
THOUSANDS = re.compile(r"(?<=\d)[,.'’](?=\d{3}(?!\d))")
ENGLISH = "english"
STEMMED = frozenset(snowballstemmer.algorithms())
COMMON = re.compile(
    "an?|about|all|also|and|any|are|as|at|be|but|by|can|could|did|do|does|for|from|had|has|have|how|if|in|into|is|its?|"
    "more|my|no|not|of|on|or|our|should|so|than|that|the|their|them|then|there|they|this|to|us|was|we|were|what|when|"
    "which|who|why|will|with|would|you|your|[a-z]"
)
COMMON_ELSEWHERE = {
    "dutch": "aan als bij dat de die een en het hoe in is met moeten naar niet of om ons onze op te van voor wat we "
    "welke wij zijn",
    "french": "au aux avec ce comment dans de des devons devrions doit du elle en est et faut il la le les ne nos "
    "notre nous on ou par pas pour que quel quelle qui se sur un une",
    "german": "als am an auf aus bei das dem den der des die ein eine einem einen einer es fur im in ist mit nach "
    "nicht oder soll sollen sollten und uns unser unsere unseren vom von was welche welchen wie wir zu zum zur",
    "italian": "al alla che come con da dei del della di dobbiamo dovremmo gli il in la le lo non nostra nostro per "
    "quale su un una",
    "portuguese": "ao as com como da das de deveriamos devemos do dos em na nao no nossa nosso os ou para por qual "
    "que se um uma",
    "russian": "в для должны за и из или к как какой ли мы на нам наш не нужно о от по с стоит у что это",
    "spanish": "al como con cual de debemos deberiamos del el en es la las lo los no nuestra nuestro para por que se "
    "un una",
    "chinese": "我们 我們 应该 應該 们应 們應 是否 什么 什麼 如何 还是 還是 可以",
}
HIRAGANA = re.compile("[\u3040-\u309f]+")  # by itself, it is Japanese grammar


def keywords(text: str, language: str = ENGLISH) -> list[str]:
    """The stems in a text, in order, without accents or the commonest words of English and the language."""
    found: list[str] = []
    for unspaced, word in WORD.findall(_plain(text)):
        if unspaced:
            pairs = (unspaced[i : i + 2] for i in range(max(len(unspaced) - 1, 1)))
            found += [pair for pair in pairs if pair not in _common("chinese") and not HIRAGANA.fullmatch(pair)]
        elif stem := _stem(word, language):
            found.append(stem)
    return found


def terms(text: str, language: str) -> list[str]:
    """A text's keywords for search, each once, where a figure is the same however its digits are grouped."""
    return list(dict.fromkeys(keywords(THOUSANDS.sub("", text), language)))


def characters(text: str) -> list[str]:
    """The Chinese characters in a text, any of which may be a word by itself."""
    return re.findall("[\u3400-\u9fff]", text)


def language_of(name: str) -> str:
    """The stemmer for a language named in English, as in "Brazilian Portuguese". Others are matched as English is."""
    return next((word for word in re.findall("[a-z]+", name.lower()) if word in STEMMED), ENGLISH)


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()))


@lru_cache
def _common(language: str) -> frozenset[str]:
    return frozenset(COMMON_ELSEWHERE.get(language, "").split())


@lru_cache(maxsize=50_000)
def _stem(word: str, language: str) -> str:
    if COMMON.fullmatch(word) or word in _common(language):
        return ""
    return str(snowballstemmer.stemmer(language).stemWord(word))  # a stemmer keeps state, so threads cannot share one
