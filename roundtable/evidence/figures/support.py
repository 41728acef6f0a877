"""Finds what a figure rests on: a person's words, a passage about the same thing, a sum, or an earlier check."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from roundtable.debate.transcript import Grade, Passage
from roundtable.evidence.figures import arithmetic, numbers, quotes, stated, subject
from roundtable.evidence.figures.arithmetic import EQUALS, Sum
from roundtable.evidence.figures.numbers import Figure, Value
from roundtable.evidence.figures.quotes import Quote
from roundtable.evidence.figures.stated import Stated
from roundtable.evidence.figures.subject import Subject

if TYPE_CHECKING:
    from roundtable.evidence.library import Library

PEOPLE = ("question", "reply ", "their question")  # how the addresses of people's own words begin
SEARCHED = 8  # passages that are read for a figure with no citation
FEW = 3  # a tool's result with no more figures than this is not matched by chance


@dataclass(frozen=True, slots=True)
class Support:
    """A proposed amount has the grade "opinion"."""

    grade: Grade
    passage: Passage | None = None
    working: str = ""


@dataclass(frozen=True, slots=True)
class Known:
    """A figure that has passed the check. One of this reply's `own` needs no words in common to be repeated."""

    figure: Figure
    about: Subject
    support: Support
    own: bool = False


class Evidence:
    """What one reply's figures may rest on. It grows as they are verified."""

    def __init__(self, library: "Library", language: str = "") -> None:
        self.library, self.language = library, language
        self._found = cache(lambda query: library.search(query, SEARCHED))
        self.known: list[Known] = []
        self._inputs: list[Figure] = []  # of the sums that were verified
        self.guessed: list[tuple[Figure, Subject]] = []

    def of_figure(self, figure: Figure, about: str, cited: Sequence[Passage] = ()) -> Support | None:
        """`about` is the words that say what it measures, and `cited` the passages that it is tied to."""
        return (
            self.in_passages(figure, about, cited, tied=True)
            or self.repeated(figure, about)
            or self.in_passages(figure, about, self._at_hand())
            or self.in_passages(figure, about, self._search(about, figure))
        )

    def in_passages(
        self, figure: Figure, about: str, passages: Iterable[Passage], *, tied: bool = False
    ) -> Support | None:
        for passage in passages:
            if passage.address.startswith("calc "):  # the calculator was not told what its sum was about
                if found := self.of_working(figure, about, passage.text.partition(EQUALS)[0]):
                    return found
            elif self._states(passage, figure, subject.of(about), tied=tied):
                working = passage.text.partition(EQUALS)[0] if passage.grade == "calculated" else ""
                return Support(passage.grade, passage, working)
        return None

    def repeated(self, figure: Figure, about: str) -> Support | None:
        """The support of a verified figure, if this is that figure again and for the same thing."""
        topic = subject.of(about)
        guessed = self.was_guessed(figure, topic)
        for known in sorted(self.known, key=lambda known: (not figure.equals(known.figure), not known.own)):
            if figure.rounds(known.figure):
                proposed = known.support.grade == "opinion"
                telling = figure.equals(known.figure) and (proposed or not topic.specific or figure.is_distinctive)
                if topic.meets(known.about) or ((known.own or telling) and not guessed):
                    return known.support
        return None

    def was_guessed(self, figure: Figure, topic: Subject) -> bool:
        return any(figure.rounds(guess) and topic.meets(its) for guess, its in self.guessed)

    def of_working(self, figure: Figure, about: str, working: str, cited: Sequence[Passage] = ()) -> Support | None:
        """Support from a sum that comes to the figure and whose inputs are all known."""
        for sum_ in arithmetic.readings(working):
            for scale in (1, 100) if figure.percent else (1, 1e3, 1e6):  # the inputs may be in thousands or millions
                result = replace(figure, values=(Value(abs(sum_.result) * scale, 0),))
                if figure.rounds(result) and self._is_sound(sum_, about, cited, 1 if figure.percent else scale):
                    self.used(sum_)
                    return Support("calculated", working=sum_.shown)
        return None

    def used(self, sum_: Sum) -> None:
        """What a verified sum was made from may be repeated from its source in any words."""
        self._inputs += [each for number in sum_.inputs if not sum_.is_constant(number) for each in _as_input(number)]

    def of_quote(self, quote: Quote, words: str, cited: Sequence[Passage]) -> Passage | None:
        def candidates() -> Iterator[Passage]:
            yield from (*cited, *self._at_hand())
            yield from self._found(words)

        return next((each for each in candidates() if quote.within(quotes.squash(each.text))), None)

    def is_stated(self, figure: Figure) -> bool:
        """Whether some passage has exactly this figure, whatever it measures."""
        return any(self._stating(figure, "", ()))

    def occurrences(self, number: float) -> list[Figure]:
        """Each stated figure that a sum's input could be, whatever it measures."""
        return [fact.figure for figure in _as_input(number) for _, fact in self._stating(figure, "", ())]

    def _states(self, passage: Passage, figure: Figure, topic: Subject, *, tied: bool) -> bool:
        facts = stated.in_passage(passage)
        for each in facts:
            if not figure.rounds(each.figure):
                continue
            if topic.meets(each.near) or (passage.grade == "calculated" and len(facts) <= FEW):
                return True
            if figure.equals(each.figure):
                if passage.address.startswith(PEOPLE) or (figure.is_distinctive and not topic.specific):
                    return True
                if any(map(figure.equals, self._inputs)) and not self.was_guessed(figure, topic):
                    return True
                if (tied or (figure.is_distinctive and not each.crowded)) and topic.meets(each.wide):
                    return True
                if tied and (not topic.specific or self._is_foreign(passage, figure)):
                    return True
        return False

    def _is_foreign(self, passage: Passage, figure: Figure) -> bool:
        """Whether words cannot be compared. A table's language is unknown, so there the digits must be telling."""
        language = subject.language_of(passage.text)
        return language != self.language if language else self.language != "en" and figure.is_distinctive

    def _is_sound(self, sum_: Sum, about: str, cited: Sequence[Passage], scale: float) -> bool:
        """Every input is a constant or is stated somewhere, and together they are more than a coincidence.

        Without the second rule, any figure could be made from constants, or from two cells of a large budget.
        """
        weights = []
        for number in sum_.inputs:
            constant = sum_.is_constant(number)
            weight = self._weight(number * scale, about, cited, constant=constant)
            if weight is None and not constant and self._weight(number, about, cited, constant=False) is None:
                return False
            weights.append(weight or 0)
        copied = any(math.isclose(number, abs(sum_.result)) for number in sum_.inputs)
        return sum(weights) >= 1 and not copied

    def _weight(self, number: float, about: str, cited: Sequence[Passage], *, constant: bool) -> float | None:
        """How much an input tells, or None if nothing states it. A constant counts only where it is an amount.

        It is 1 if verified, distinctive or about the matter in hand, and a half if only in a passage with few others.
        """
        topic = subject.of(about) | subject.of(self.library.question)
        weights = []
        for figure in _as_input(number)[: 1 if constant else None]:
            if any(figure.rounds(known.figure) and (known.figure.is_amount or not constant) for known in self.known):
                return 1
            for passage, fact in self._stating(figure, about, cited):
                if constant and not fact.figure.is_amount:
                    continue
                if fact.figure.is_distinctive or self._states(passage, fact.figure, topic, tied=True):
                    return 1
                weights.append(0 if fact.crowded else 0.5)
        return max(weights, default=None)

    def _stating(self, figure: Figure, about: str, cited: Sequence[Passage]) -> Iterator[tuple[Passage, Stated]]:
        """A source's figure must be entered exactly, and a tool's result may be rounded."""

        def candidates() -> Iterator[Passage]:
            yield from (*cited, *self._at_hand())
            yield from self._search("" if figure.percent else about, figure)

        for passage in candidates():
            same = figure.equals if passage.grade == "sourced" else figure.rounds
            yield from ((passage, fact) for fact in stated.in_passage(passage) if same(fact.figure))

    def _at_hand(self) -> list[Passage]:
        """What people said, what tools found, and the passages that verified figures rest on."""
        question = [Passage(address="question", text=self.library.question)]
        used = (known.support.passage for known in self.known if known.support.passage)
        return list(dict.fromkeys([*question, *self.library.added, *used]))

    def _search(self, about: str, figure: Figure) -> list[Passage]:
        """Words such as "cost", and groups of zeros, are left out: they would match, slowly, most of a large table."""
        shown = numbers.show(figure.values[0].number)
        digits = f"{shown.replace(',000', '')} {shown.replace(',', '')}"
        words = " ".join(word for word in about.split() if subject.of(word).specific)
        return list(dict.fromkeys([*self._found(f"{digits} {words}".strip()), *self._found(digits)]))


def _as_input(number: float) -> list[Figure]:
    """What an input may stand for. A rate of 3.5% may be entered as 3.5, 0.035, 1.035 or 96.5, and 14p as 0.14."""
    step = 10.0 ** -len(numbers.show(number).partition(".")[2])
    rates = [number, number * 100, abs(number - 1) * 100 if number < 2 else abs(number - 100)]
    percentages = (Figure(0, 0, (Value(rate, step if number >= 2 else min(step * 100, 1)),), True) for rate in rates)
    cents = [Figure(0, 0, (Value(number * 100, step * 100),), currency="cent")] if number < 1 else []
    return [Figure(0, 0, (Value(number, step),)), *percentages, *cents]
