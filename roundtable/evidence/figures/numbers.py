"""Finds the quantities in a text, whatever their spelling."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from text_to_num import Token, alpha2digit, find_numbers

from roundtable.evidence.figures import notation

MAX_ROUNDING = 0.05
SMALL_COUNT = 100
SPELLED_IN = ("en", "de", "fr", "es", "pt")


@dataclass(frozen=True, slots=True)
class Value:
    """One way to read a figure, without its sign. `step` is the place of its last digit that counts."""

    number: float
    step: float = 0

    @property
    def slack(self) -> float:
        """How far a number may lie from this one and still round to it honestly."""
        step = self.step
        # The zeros of a large number are padding, down to two significant digits.
        while step and self.number >= max(1000, step * 100) and round(self.number / step) % 10 == 0:
            step *= 10
        return min(step / 2, self.number * MAX_ROUNDING) + self.number * 1e-9


@dataclass(frozen=True, slots=True)
class Figure:
    """A quantity. The two ends of a range share their `end`. `hedged` means that it is marked as an estimate."""

    start: int
    end: int
    values: tuple[Value, ...]  # the likeliest first
    percent: bool = False
    currency: str = ""
    negative: bool = False
    scale: float = 1
    hedged: bool = False
    year: bool = False  # or so it looks

    @property
    def is_amount(self) -> bool:
        """Whether it needs a source, as a small count does not."""
        number = self.values[0].number
        if self.percent or self.currency:
            return number > 0
        return number >= SMALL_COUNT and number not in (360, 365) and not self.year

    @property
    def is_distinctive(self) -> bool:
        """Whether it has too many digits to be met by chance."""
        return len(f"{self.values[0].number:.4f}".replace(".", "").strip("0")) >= 3

    def rounds(self, other: "Figure") -> bool:
        """Whether, sign apart, it is the other figure or an honest rounding of it."""
        near = any(abs(own.number - its.number) <= own.slack for own in self.values for its in other.values)
        return near and self.percent == other.percent and same_currency(self.currency, other.currency)

    def repeats(self, checked: "Figure") -> bool:
        """Whether it rounds a figure that was checked, and adds no currency that was not."""
        return self.rounds(checked) and bool(checked.currency or not self.currency)

    def equals(self, other: "Figure") -> bool:
        return replace(self, values=tuple(Value(value.number) for value in self.values)).rounds(other)

    def times(self, scale: float) -> "Figure":
        return replace(self, values=tuple(Value(x.number * scale, x.step * scale) for x in self.values), scale=scale)


def same_currency(one: str, other: str) -> bool:
    named = {one, other} - {""}
    return len(named) < 2 or ("$" in named and bool(named & notation.DOLLARS))


@lru_cache(maxsize=2048)
def scan(text: str) -> tuple[Figure, ...]:
    """The quantities in a text, in order: not its dates, times, versions, labels or names."""
    has_digits = bool(re.search(r"\d", text))
    text = blank(notation.NOT_QUANTITY if has_digits else notation.LINK, text.translate(notation.PLAIN))
    figures = [*map(_in_digits, notation.NUMBER.finditer(text) if has_digits else ()), *_in_words(text)]
    found: list[Figure] = []
    for figure in sorted(figures, key=lambda each: (each.start, -each.end, not each.currency)):
        if not found or figure.start >= found[-1].end:  # where languages differ, the longest reading wins
            before = notation.HEDGE_BEFORE.search(text, max(figure.start - 15, 0), figure.start)
            read = replace(figure, hedged=bool(before or notation.HEDGE_AFTER.match(text, figure.end)))
            found[-1:] = _pair(text, found[-1], read) if found else [read]
    return tuple(found)


def show(number: float) -> str:
    """A number as a tool prints it. Three decimals would read as thousands, so there are never three."""
    places = 2 if abs(number) >= 100 else 4 if abs(number) >= 0.01 else 12
    text = f"{number + 0.0:,.{places}f}".rstrip("0").rstrip(".")
    return text + "0" if re.search(r"[1-9]\d*\.\d{3}$", text) else text


def blank(pattern: re.Pattern[str], text: str) -> str:
    """The text with each match replaced by as many spaces."""
    return pattern.sub(lambda match: " " * len(match[0]), text)


def _in_digits(match: re.Match[str]) -> Figure:
    digits, word = ("0." if match["point"] else "") + (match["digits"] or ""), (match["scale"] or "").lower()
    values = _values(digits, short=bool(word or match["percent"])) if match["digits"] else _myriads(match["myriads"])
    figure = _with_unit(match.start(), values, match, match["before"] or ("¢" if match["pence"] else ""))
    if match["myriads"]:
        figure = replace(figure, scale=notation.MYRIADS.get(match["myriads"][-1], 1))
    year = bool(re.fullmatch(r"(?:19|20)\d\d", match[0]))
    figure = replace(figure, negative=bool(match["minus"] or match["inner"]), year=year)
    return figure.times(notation.SCALES.get(word, 1e3)) if word else figure


def _with_unit(start: int, values: tuple[Value, ...], unit: re.Match[str], sign: str = "") -> Figure:
    currency = notation.CURRENCIES.get((unit["after"] or "").lower(), "")
    if sign and not (sign == "$" and currency in notation.DOLLARS):
        currency = notation.CURRENCIES.get(sign.lower(), "")
    figure = Figure(start, unit.end(), values, bool(unit["percent"]), currency)
    return figure.times(10) if unit["percent"] == "割" else figure


@dataclass
class _Word(Token):  # type: ignore[misc]
    match: re.Match[str]

    def text(self) -> str:
        return self.match[0]


def _in_words(text: str) -> Iterator[Figure]:
    languages = [language for language in SPELLED_IN if alpha2digit(text, language, 0) != text]  # a quick first look
    words = [_Word(match) for match in notation.WORD.finditer(text)] if languages else []
    found = [
        (*x.span(), _myriads(x[0].translate(notation.KANJI))[0].number, True) for x in notation.IN_KANJI.finditer(text)
    ]
    for language in languages:
        for each in (each for each in find_numbers(words, language, 0) if not each.is_ordinal):
            start, end, number = words[each.start].match.start(), words[each.end - 1].match.end(), each.value
            if number >= 1e6 and (half := notation.HALF.search(text, max(start - 30, 0), start)):
                whole = alpha2digit(half["whole"] or "0", language, 0)
                start, number = half.start(), number * (0.5 + (int(whole) if whole.isdecimal() else 0))
            # Alone, "un", "cent" and "mil" are more often other words than numbers.
            found.append((start, end, number, 1 < number < SMALL_COUNT or end - start > len("thousands")))
    for start, end, number, sure in found:
        unit = notation.AFTER_WORDS.match(text, end)
        assert unit  # every part of the pattern is optional
        if sure or unit[0]:
            yield _with_unit(start, (Value(number, 1 if float(number).is_integer() else 0.1),), unit)


def _values(digits: str, short: bool = False) -> tuple[Value, ...]:
    """1.234 may be a thousand or a little over one, but 80.000 is not eighty."""
    digits = re.sub("[ '’]", "", digits)
    *groups, last = re.split("[.,]", digits)
    whole = Value(float("".join(groups) + last), 1)
    marks = re.findall("[.,]", digits)
    if not marks or (len(marks) > 1 and len(set(marks)) == 1):
        return (whole,)
    fraction = Value(whole.number / 10 ** len(last), 10 ** -len(last))
    if len(marks) > 1 or len(last) != 3 or len(groups[0]) > 3 or groups[0].startswith("0"):
        return (fraction,)
    return (whole,) if last.endswith("000" if short else "0") else (whole, fraction)


def _myriads(text: str) -> tuple[Value]:
    """Reads 11万7600 and 1億2千500万. text2num has no Japanese."""
    total = group = step = 0.0
    for digits, signs in filter(any, notation.MYRIAD.findall(text)):
        value, scales = _values(digits or "1")[0], [notation.MYRIADS[sign] for sign in signs]
        step = value.step * math.prod(scales)
        group += value.number * math.prod(scale for scale in scales if scale < 1e4)
        if large := [scale for scale in scales if scale >= 1e4]:
            total, group = total + group * math.prod(large), 0
    return (Value(total + group, step),)


def _pair(text: str, low: Figure, high: Figure) -> list[Figure]:
    """Two figures that follow each other. The ends of a range such as €80–120k share their signs."""
    joint = notation.RANGE.fullmatch(text, low.end, high.start)
    if not joint or (joint["between"] and not notation.BETWEEN.search(text, max(low.start - 9, 0), low.start)):
        return [low, high]
    own_sign = not text[high.start].isdigit()
    scaled = low.times(high.scale) if low.scale == 1 and not own_sign else low
    first = next((each for each in (scaled, low) if each.values[0].number <= high.values[0].number), None)
    if (
        not first
        or low.year
        or (own_sign and low.currency != high.currency)
        or (low.currency if high.percent else low.percent)
    ):
        return [low, high]
    currency, hedged = low.currency or high.currency, low.hedged or high.hedged
    first = replace(first, end=high.end, percent=high.percent, currency=currency, hedged=hedged)
    return [first, replace(high, currency=high.currency or currency, hedged=hedged)]
