"""Finds the quantities in a text, whatever their spelling."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from roundtable.evidence.figures import notation, spelled

MAX_DIGITS = 30
MAX_ROUNDING = 0.05
SMALL_COUNT = 100
DISTINCTIVE_DIGITS = 3
CALENDAR = (360, 365)


@dataclass(frozen=True, slots=True)
class Value:
    """One way to read a figure. `step` is the place of its last digit that counts."""

    number: float
    step: float

    def times(self, scale: float) -> "Value":
        return Value(self.number * scale, self.step * scale)

    @property
    def slack(self) -> float:
        """How far a number may lie from this one and still round to it honestly."""
        step = self.step
        # The zeros of a large number are padding, down to two significant digits.
        while self.number >= max(1000, step * 100) and round(self.number / step) % 10 == 0:
            step *= 10
        return min(step / 2, self.number * MAX_ROUNDING) * (1 + 1e-9)


@dataclass(frozen=True, slots=True)
class Figure:
    """A quantity. The two ends of a range share their `end`. `hedged` means that it is marked as an estimate."""

    start: int
    end: int
    values: tuple[Value, ...]
    percent: bool = False
    currency: str = ""
    scale: float = 1
    hedged: bool = False

    @property
    def is_amount(self) -> bool:
        """Whether it needs a source, as a small count does not."""
        number = self.values[0].number
        if self.percent or self.currency:
            return any(value.number for value in self.values)
        return number >= SMALL_COUNT and number not in CALENDAR

    @property
    def is_distinctive(self) -> bool:
        """Whether it has too many digits to be met by chance."""
        return len(f"{self.values[0].number:.4f}".replace(".", "").strip("0")) >= DISTINCTIVE_DIGITS

    def rounds(self, other: "Figure") -> bool:
        """Whether it is the other figure, or an honest rounding of it."""
        pairs = ((own, its) for own in self.values for its in other.values)
        return self.fits(other) and any(abs(own.number - its.number) <= own.slack for own, its in pairs)

    def equals(self, other: "Figure") -> bool:
        pairs = ((own, its) for own in self.values for its in other.values)
        return self.fits(other) and any(math.isclose(own.number, its.number) for own, its in pairs)

    def fits(self, other: "Figure") -> bool:
        """Whether the two could measure the same thing."""
        return self.percent == other.percent and len({self.currency, other.currency} - {""}) < 2

    def times(self, scale: float) -> "Figure":
        return replace(self, values=tuple(value.times(scale) for value in self.values), scale=scale)


def scan(text: str) -> list[Figure]:
    """The quantities in a text, in order: not its years, dates, times, versions, labels or names."""
    text = blank(notation.LIST_NUMBER, blank(notation.LINK, text.translate(notation.PLAIN)))
    found: list[Figure] = []
    in_digits = list(_figures(text))
    for figure in sorted([*in_digits, *_in_words(text, in_digits)], key=lambda figure: figure.start):
        if found and (ends := _as_range(text, found[-1], figure)):
            found[-1:] = ends
        else:
            found.append(figure)
    return found


def with_units(figures: list[Figure], text: str) -> list[Figure]:
    """The figures, with the readings that a unit in the text, such as "EUR thousands", adds to the bare ones."""
    text = text.translate(notation.PLAIN)
    named = {notation.CURRENCIES[name.lower()] for name in notation.ANY_CURRENCY.findall(text)}
    currency = named.pop() if len(named) == 1 else ""
    scales = sorted({_unit_scale(match) for match in notation.UNIT.finditer(text)})
    in_percent = notation.PERCENT_TITLE.search(text)
    found = []
    for figure in figures:
        if figure.percent or figure.scale != 1:
            found.append(figure)
            continue
        scaled = tuple(value.times(scale) for scale in scales for value in figure.values)
        found.append(replace(figure, values=figure.values + scaled, currency=figure.currency or currency))
        found += [replace(figure, percent=True)] if in_percent and not figure.currency else []
    return found


def show(number: float) -> str:
    """A number as a tool prints it. Three decimals would read as thousands, so there are never three."""
    places = 2 if abs(number) >= 100 else 4 if abs(number) >= 0.01 else 12
    text = f"{number + 0.0:,.{places}f}".rstrip("0").rstrip(".")
    return text + "0" if re.search(r"[1-9]\d*\.\d{3}$", text) else text


def blank(pattern: re.Pattern[str], text: str) -> str:
    """The text with each match replaced by as many spaces."""
    return pattern.sub(lambda match: " " * len(match[0]), text)


def _figures(text: str) -> Iterator[Figure]:
    reached = 0
    for match in notation.NUMBER.finditer(text):
        if not match["other"] and len(match[0]) <= MAX_DIGITS and (figure := _figure(text, match, reached)):
            reached = figure.end
            yield figure


def _in_words(text: str, taken: list[Figure]) -> Iterator[Figure]:
    """Where languages read the same words differently, the longest reading wins."""
    digits = {position for figure in taken for position in range(figure.start, figure.end)}
    found = []
    for start, end, number, words in spelled.numbers(text):
        following = next((figure.start for figure in taken if figure.start >= end), len(text))
        unit = notation.WORDED_UNIT.match(text, end, following)  # in "two €40 seats", the sign is not the word's
        assert unit  # every part of the pattern is optional
        # Alone, "un", "cent" and "mil" are more often other words than numbers.
        if start in digits or not (unit[0] or words > 1 or 1 < number < 100):
            continue
        if unit[0] or text[start] < "\u3000":
            value = Value(number, 1 if number.is_integer() else 0.1).times(10 if unit[0] == "割" else 1)
            currency = notation.CURRENCIES.get((unit["currency"] or "").lower(), "")
            hedged = _is_hedged(text, start, unit.end())
            found.append(Figure(start, unit.end(), (value,), bool(unit["percent"]), currency, 1, hedged))
    reached = 0
    for figure in sorted(found, key=lambda figure: (figure.start, -figure.end, not figure.currency)):
        if figure.start >= reached:
            reached = figure.end
            yield figure


def _is_hedged(text: str, start: int, end: int) -> bool:
    return bool(notation.HEDGE_AFTER.match(text, end) or notation.HEDGE_BEFORE.search(text, max(start - 15, 0), start))


def _figure(text: str, match: re.Match[str], reached: int) -> Figure | None:
    start, digits = match.start(), match["digits"]
    if pence := notation.PENCE.match(text, start):
        return Figure(*pence.span(), _values(digits), currency="cent", hedged=_is_hedged(text, *pence.span()))
    before = notation.BEFORE.search(text, max(start - 11, reached), start)
    after = notation.AFTER.match(text, match.end())
    assert after  # every part of the pattern is optional
    leading = before["currency"] if before else None
    sign = leading or after["currency"] or ""
    percent = bool(after["percent"] or (before and before["header"] and not sign))
    word = (after["scale"] or "").lower()
    if not sign and not after["percent"]:
        named = before and (before["name"] or (before["label"] and not word and not re.search(r"[,. ]\d{3}", match[0])))
        if named or notation.GLUED.match(text, after.end()) or match[0] + word == "401k":
            return None
        if digits and not after[0] and _is_year_or_code(text, match):
            return None
    if before and leading:
        start = before.start()
        digits = f"0.{digits}" if before["point"] and digits and digits.isdigit() else digits
    values = _values(digits, short=percent or bool(word)) if digits else (_myriads(match["myriads"]),)
    hedged = _is_hedged(text, start, after.end())
    figure = Figure(start, after.end(), values, percent, notation.CURRENCIES.get(sign.lower(), ""), 1, hedged)
    if not digits:
        return replace(figure, scale=notation.MYRIADS.get(match[0][-1], values[0].step))
    if word or after[0].endswith("割"):
        return figure.times(notation.SCALES.get(word, 1e3) if word else 10)
    return figure


def _is_year_or_code(text: str, match: re.Match[str]) -> bool:
    digits, start = match[0], match.start()
    if re.fullmatch(r"(?:19|20)\d\d", digits):
        return not notation.AMOUNT_HEADER.search(text, max(start - 30, 0), start)
    return bool(re.fullmatch(r"0\d+", digits))


def _values(digits: str, short: bool = False) -> tuple[Value, ...]:
    """The likeliest reading first: 1.234 may be a thousand or a little over one, but 80.000 is not eighty."""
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


def _myriads(text: str) -> Value:
    """Reads 11万7600 and 1億2千500万."""
    total = group = 0.0
    step = 1.0
    for digits, signs in notation.MYRIAD_PART.findall(text):
        value = _values(digits)[0]
        scales = [notation.MYRIADS[sign] for sign in signs]
        step = value.step * math.prod(scales)
        group += value.number * math.prod(scale for scale in scales if scale < 1e4)
        if large := [scale for scale in scales if scale >= 1e4]:
            total, group = total + group * math.prod(large), 0
    return Value(total + group, step)


def _as_range(text: str, low: Figure, high: Figure) -> tuple[Figure, Figure] | None:
    """Both ends of a range such as €80–120k, each with the signs that they share."""
    between = text[low.end : high.start] in (" and ", " und ", " et ", " y ") and notation.BETWEEN.search(
        text, max(low.start - 9, 0), low.start
    )
    if not (between or notation.RANGE.fullmatch(text, low.end, high.start)):
        return None
    own_sign = not text[high.start].isdigit()
    if (own_sign and low.currency != high.currency) or (low.percent and not high.percent):
        return None
    if high.percent and low.currency:
        return None
    if low.scale == 1 and not own_sign and low.values[0].number * high.scale <= high.values[0].number:
        low = low.times(high.scale)
    if low.values[0].number > high.values[0].number:
        return None
    hedged = low.hedged or high.hedged
    low = replace(low, end=high.end, percent=high.percent, currency=low.currency or high.currency, hedged=hedged)
    return low, replace(high, currency=high.currency or low.currency, hedged=hedged)


def _unit_scale(match: re.Match[str]) -> float:
    word = match[match.lastgroup or 0].lower()
    if match["myriad"]:
        return math.prod(notation.MYRIADS[sign] for sign in word)
    return notation.SCALES.get(word, 1e3)
