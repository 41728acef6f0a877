"""The figures that a passage states, each with the words that say what it measures."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from roundtable.debate.transcript import Passage
from roundtable.evidence.figures import notation, numbers, subject
from roundtable.evidence.figures.arithmetic import EQUALS
from roundtable.evidence.figures.numbers import Figure, Value
from roundtable.evidence.figures.subject import Subject

ROW = re.compile(r"(?: row |![A-Z]{0,3})\d+(?: part \d+)?$")
CELL = re.compile(r"(?:[A-Z]{1,3}\d+(?: |(?=:)))?(?:(?P<header>.*?): )?(?P<value>.*)", re.DOTALL)
WHEN = re.compile(r"\b(?:year|date|period|fy|jahr|datum|année|año|ano)|年|^$", re.IGNORECASE)
REACH = 160  # characters on either side of a figure in prose
CROWDED = 20  # amounts in one passage
NOUN = re.compile(" [a-zà-ÿ]{3,}")
LINE = re.compile(r"(?:.|\n(?=[a-zà-ÿ]))+")  # with the lines that it wraps onto


@dataclass(frozen=True, slots=True)
class Stated:
    """`near` is the row's label or the words close by. `wide` adds the column's header or the passage's headings."""

    figure: Figure
    near: Subject
    wide: Subject
    crowded: bool = True  # among so many amounts, as in any table, that one may match by chance


@lru_cache(maxsize=2048)
def in_passage(passage: Passage) -> tuple[Stated, ...]:
    """Its facts: nothing that is marked as an estimate, and of a calculation only the result."""
    if passage.grade == "calculated":
        found = _in_prose(passage.text.split(EQUALS, 1)[-1], passage.text.partition(EQUALS)[0])
    elif passage.grade != "sourced":
        return ()
    else:
        found = _in_row(passage) if ROW.search(passage.address) else _in_prose(passage.text, passage.address)
    return tuple(each for each in found if not each.figure.hedged)


def _in_prose(text: str, title: str) -> Iterator[Stated]:
    """A line with amounts speaks only for those. One with none, such as a heading, may speak for any."""
    figures = numbers.with_units([_as_counted(figure, text) for figure in numbers.scan(text)], text)
    amounts = [figure.start for figure in figures if figure.is_amount]
    lines = [match.span() for match in LINE.finditer(text)]
    plain = [(start, end) for start, end in lines if bisect_left(amounts, start) == bisect_left(amounts, end)]
    frame = subject.of(" ".join([title, *(text[start:end] for start, end in plain)]))
    for figure in figures:
        start, end = lines[bisect_right(lines, (figure.start, len(text))) - 1]
        reach = figure.start - REACH
        above = [text[first:last] for first, last in plain if reach < last <= start]
        near = subject.of(" ".join([*above, text[max(start, reach) : min(end, figure.end + REACH)]]))
        yield Stated(figure, near, frame | subject.of(text[start:end]), crowded=len(amounts) > CROWDED)


def _as_counted(figure: Figure, text: str) -> Figure:
    """What "50 seats" counts stands in for its currency, so that it cannot support $50."""
    noun = NOUN.match(text, figure.end)
    if figure.currency or figure.percent or figure.values[0].number >= 1000 or not noun:
        return figure
    return replace(figure, currency="count") if subject.of(noun[0]).specific else figure


def _in_row(passage: Passage) -> Iterator[Stated]:
    """A header is the same in every row, so it is the label that says what a row's figures are about."""
    matches = (CELL.fullmatch(part) for part in passage.text.split(" | "))
    cells = [(match["header"] or "", match["value"]) for match in matches if match]
    unit = " ".join(value for header, value in cells if header == "unit")
    cells = [(header, value) for header, value in cells if header != "unit"]
    label = subject.of(" ".join(value for _, value in cells))
    for header, value in cells:
        figures = numbers.scan(value)
        if not figures and re.fullmatch(r"\d{4}", value) and not WHEN.search(header):
            figures = [Figure(0, 0, (Value(float(value), 1),))]
        wide = label | subject.of(header)
        near = label if label.specific or label.general else subject.of(f"{header} {unit} {passage.address}")
        for figure in numbers.with_units(figures, f"{header} | {unit} | {value}"):
            yield Stated(figure, near, near | wide)
            if not (figure.percent or figure.currency):
                if notation.PERCENT_UNIT.search(header):
                    yield Stated(replace(figure, percent=True), near, near | wide)
                if 0 < figure.values[0].number < 1:
                    yield Stated(replace(figure.times(100), percent=True), near, near | wide)
        for figure in numbers.scan(header):  # such as "Cost at €90"
            yield Stated(figure, subject.of(header), wide)
