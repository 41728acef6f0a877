"""Finds the passages that a model cites, its quotation in them, and the figures that those words hold."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from roundtable.debate.transcript import Passage
from roundtable.evidence.figures import notation, numbers
from roundtable.evidence.figures.arithmetic import EQUALS
from roundtable.evidence.figures.numbers import Figure, Value
from roundtable.evidence.library import Library

MAX_CITED, SEARCHED = 50, 8  # passages
SPAN = re.compile(r"(?P<name>.+?)(?P<kind> L| rows? |!| pp?\. ?)(?P<first>\d{1,6})(?: ?[-–] ?L?(?P<last>\d{1,6}))?")
COUNT = "count"  # stands in for the currency of "150 seats", so that it cannot support $150
PLURAL = re.compile(r" (?!plus\b)[a-z]{3,}s\b")
GAP = re.compile(r"…|\.\.\.|\||\[[^\[\]]{0,40}\]")


def cited(addresses: str, library: Library) -> list[Passage]:
    """The passages at one address or several."""
    parts = (part.strip() for part in re.split(r"[;,、\[\]]|(?i:^(?:sources?:|see ))", addresses))
    several = (passage for part in parts if part for passage in _at(part, library))
    return (_at(addresses.strip(" []"), library) or list(several))[:MAX_CITED]


def _at(address: str, library: Library) -> list[Passage]:
    """Models also cite a whole file, some lines of one, or a run of rows."""
    if found := list(library.find_all(address)):
        return found
    span = SPAN.fullmatch(address)
    if source := library.named(span["name"] if span and span["kind"] == " L" else address):
        return list(source.passages[:MAX_CITED])
    if not span or not span["last"]:
        return []
    stem = span["name"] + span["kind"].replace("rows", "row").replace("pp", "p")
    run = range(int(span["first"]), int(span["last"]) + 1)[:MAX_CITED]
    return [each for number in run for each in library.find_all(f"{stem}{number}")]


def candidates(library: Library, first: Sequence[Passage], query: str = "") -> Iterator[Passage]:
    """Where to look: those cited, what people said and tools found, and last what a search turns up."""
    yield from (*first, Passage(address="question", text=library.question), *library.added)
    yield from library.search(query, SEARCHED) if query else ()


def stating(
    library: Library, number: float, first: Sequence[Passage] = (), *, search: bool = True
) -> Iterator[tuple[Passage, Figure]]:
    """Each stated figure that a number in a sum could be, whatever it measures."""
    as_rate = f" {number * 100:.6g} {number * 100:.6g}p {abs(number - 1) * 100:.6g}" if number < 2 else ""
    for passage in candidates(library, first, digits(number) + as_rate if search else ""):
        for figure in figures_in(passage):
            if enters_as(figure, number, exactly=passage.grade == "sourced"):
                yield passage, figure


def digits(number: float) -> str:
    """What to search for. Groups of zeros would match, slowly, most of a large table."""
    return f"{numbers.show(number).replace(',000', '')} {number:.12g}"


def enters_as(figure: Figure, number: float, *, exactly: bool = True) -> bool:
    """A rate of 3.5% may enter a sum as 3.5, 0.035, 1.035 or 96.5, and 14p as 0.14."""
    forms = [value.number for value in figure.values]
    forms += [100 + sign * form for form in forms for sign in (1, -1) if figure.percent]
    forms += [form / 100 for form in forms if figure.percent or figure.currency == "¢"]
    entered = Value(number, 0 if exactly else 10.0 ** -len(numbers.show(number).partition(".")[2]))
    return any(abs(form - number) <= entered.slack for form in forms)


@lru_cache(maxsize=2048)
def figures_in(passage: Passage) -> tuple[Figure, ...]:
    """Each reading of its facts: not of estimates, and of a calculation only the result."""
    if passage.grade not in ("sourced", "calculated"):
        return ()
    text = passage.text.translate(notation.PLAIN)
    figures = [each for each in numbers.scan(text) if not each.hedged and each.start >= len(working_of(passage))]
    currencies = _currencies(text) or {""}
    scales = {_scale(match) for match in notation.IN_SCALE.finditer(text)}
    found = []
    for figure in figures:
        before = text[text.rfind("|", 0, figure.start) + 1 : figure.start]
        in_brackets = "|" in text and re.fullmatch(r"(?:[^(]*:)? \(", before)
        read = replace(figure, negative=True) if in_brackets and text.startswith(")", figure.end) else figure
        scaled = [read, *(read.times(scale) for scale in scales if read.scale == 1 and not read.percent)]
        if read.currency or read.percent:
            found += scaled
            continue
        header = (
            before if "|" in text and before.endswith((": ", ": (")) else ""
        )  # it speaks before the rest of its row
        own = {COUNT} if PLURAL.match(text, figure.end) else _currencies(header)
        units = f"{working_of(passage)} {header}{text.partition('| unit:')[2]}"  # a query names its columns
        in_percent = notation.IN_PERCENT.search(units if header else text)
        found += [replace(each, currency=currency) for each in scaled for currency in sorted(own or currencies)]
        found += [replace(read, percent=True)] if in_percent else []
        found += [replace(read.times(100), percent=True)] if read.values[0].number < 1 and not own else []
    return tuple(found)


def working_of(passage: Passage) -> str:
    """The sum or the query that a tool's result answers."""
    working, equals, _ = passage.text.partition(EQUALS)
    return working if equals and passage.grade == "calculated" else ""


def _currencies(text: str) -> set[str]:
    return {notation.CURRENCIES.get(name.lower(), "") for name in notation.ANY_CURRENCY.findall(text)}


def _scale(match: re.Match[str]) -> float:
    if match["myriad"]:
        return math.prod(notation.MYRIADS[sign] for sign in match["myriad"])
    return notation.SCALES.get((match["word"] or match["letter"] or "").lower(), 1e3)


def located(quote: str, text: str) -> Iterator[tuple[int, int]]:
    """Each place where a text has the words of a quotation, in order, whatever their case and punctuation."""
    parts = [letters for part in GAP.split(quote) if (letters := squashed(part)[0])]
    letters, places = squashed(text)
    for first in re.finditer(re.escape(parts[0]), letters) if parts else ():
        end = first.end()
        for part in parts[1:]:
            if (at := letters.find(part, end)) < 0:
                return
            end = at + len(part)
        yield places[first.start()], places[end - 1] + 1


@lru_cache(maxsize=256)
def squashed(text: str) -> tuple[str, tuple[int, ...]]:
    """Only the letters and digits, and where each stood."""
    plain = (unicodedata.normalize("NFKD", character).casefold() for character in text)
    kept = [(letter, place) for place, letters in enumerate(plain) for letter in letters if letter.isalnum()]
    return "".join(letter for letter, _ in kept), tuple(place for _, place in kept)
