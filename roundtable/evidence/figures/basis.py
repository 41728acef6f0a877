"""What a figure rests on: a source's words, a sum, or an earlier check."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from math import isclose

from roundtable.debate.transcript import PEOPLE, Claim, Passage
from roundtable.evidence.figures import arithmetic, numbers, prose, sources
from roundtable.evidence.figures.arithmetic import Sum
from roundtable.evidence.figures.numbers import Figure, Value, same_currency
from roundtable.evidence.library import Library

BARE = ("", sources.COUNT)
MAX_READINGS = 200  # of one number in a sum


@dataclass(frozen=True)
class Basis:
    """`likely` stands in wherever no model judges the meaning: it is false if the words have nothing in common."""

    figure: Figure
    claim: Claim
    likely: bool = True
    passages: tuple[Passage, ...] = ()
    inputs: tuple["Basis", ...] = ()  # of a sum

    @property
    def holds(self) -> bool:
        return self.claim.grade != "estimate"


class Evidence:
    """What one reply's figures may rest on. `known` grows as they are checked."""

    def __init__(self, library: Library, earlier: Sequence[Claim], language: str) -> None:
        self.library, self.earlier, self.language = library, earlier, language

    @cached_property
    def known(self) -> list[Basis]:
        return [
            Basis(figure, claim.model_copy(update={"grade": "estimate"}) if figure.hedged else claim)
            for claim in self.earlier
            for figure in numbers.scan(claim.figure)
        ]

    def stated(self, figure: Figure, about: str, quote: str, cited: Sequence[Passage]) -> Iterator[Basis]:
        """Each place where the quoted words, or with none any passage, hold the figure with its sign."""
        for passage in sources.candidates(self.library, cited, quote or sources.digits(figure.values[0].number)):
            if passage.address.startswith("calc "):  # the calculator was not told what its sum was about
                yield from self.worked_out(figure, about, arithmetic.read(passage.text), ())
                continue
            for its in sources.figures_in(passage):
                if figure.rounds(its) and figure.negative == its.negative:
                    for start, end in sources.located(quote, passage.text) if quote else [(its.start, its.end)]:
                        if start < its.end and its.start < end:
                            basis = self._in(passage, its, about, min(start, its.start), max(end, its.end))
                            free = passage.address.startswith(PEOPLE) or not prose.naming(about, self.language)
                            yield replace(basis, figure=figure, likely=basis.likely or (free and figure.equals(its)))

    def worked_out(self, figure: Figure, about: str, sum_: Sum | None, cited: Sequence[Passage]) -> Iterator[Basis]:
        """The sum, if it comes to the figure, with its sign, from known inputs in its currency."""
        if not sum_ or figure.negative != (sum_.result < 0):
            return
        if sum_.result in sum_.inputs and f"/ {sum_.result:g}" not in sum_.written:  # it would only restate a number
            return
        for scale in (1, 100) if figure.percent else (1, 1e3, 1e6):  # its inputs may be in thousands or millions
            if not figure.rounds(replace(figure, values=(Value(abs(sum_.result) * scale),))):
                continue
            inputs = self._inputs(sum_, 1 if figure.percent else scale, about, cited)
            currencies = {each.figure.currency for each in inputs} - {"", "¢", sources.COUNT} or {""}
            if inputs and (figure.currency == "¢" or any(same_currency(figure.currency, x) for x in currencies)):
                by_model = any(each.claim.by_model for each in inputs)
                yield Basis(
                    figure,
                    Claim(text="", grade="calculated", working=sum_.shown, by_model=by_model),
                    any(each.likely for each in inputs),
                    (*(passage for each in inputs for passage in each.passages), *cited),
                    tuple(dict.fromkeys(basis for each in inputs for basis in (each, *each.inputs))),
                )

    def repeated(self, figure: Figure, about: str, *, proposed: bool = False) -> Iterator[Basis]:
        """Each earlier figure that this may be again: a checked one, or else a `proposed` one."""
        for known in reversed(self.known):
            if known.holds and figure.repeats(known.figure) and (known.claim.grade == "opinion") == proposed:
                telling = figure.equals(known.figure) and (proposed or figure.is_distinctive)
                same = self.shared(about, known) or (telling and not self.was_guessed(figure, about))
                yield replace(known, likely=bool(same) and known.likely)

    def was_guessed(self, figure: Figure, about: str) -> bool:
        return any(not each.holds and figure.rounds(each.figure) and self.shared(about, each) for each in self.known)

    def shared(self, about: str, basis: Basis) -> int:
        return prose.shared(about, basis.claim.text + " " + basis.claim.quote, self.language)

    def _in(self, passage: Passage, figure: Figure, about: str, start: int, end: int) -> Basis:
        """The words on its line say what a figure is, and so do the lines that have no amount, such as headings."""
        text, working = passage.text, sources.working_of(passage)
        amounts = {text.count("\n", 0, each.start) for each in sources.figures_in(passage) if each.is_amount}
        others = amounts - {*range(text.count("\n", 0, start), text.count("\n", 0, end) + 1)}
        context = " ".join(line for number, line in enumerate(text.split("\n")) if number not in others)
        skipped = len(working + arithmetic.EQUALS) if working else 0
        claim = Claim(
            text=text[figure.start : figure.end],
            figure=text[figure.start : figure.end],
            source=passage.address,
            grade=passage.grade,
            link=passage.link,
            working=working,
            quote=prose.words_around(text[skipped:], max(start - skipped, 0), end - skipped),
            by_model=passage.by_model,
        )
        likely = bool(working or prose.shared(about, context, self.language))
        return Basis(figure, claim, likely, (passage,))

    def _inputs(self, sum_: Sum, scale: float, about: str, cited: Sequence[Passage]) -> list[Basis]:
        """What a sum is made from, or nothing if an input is unknown. Constants alone could make any figure."""
        found, by_chance, scaled = list[Basis](), list[Basis](), False
        for number in sum_.inputs:
            constant = sum_.is_constant(number)
            basis = self._input(number * scale, about, cited, constant=constant and scale == 1)
            scaled = scaled or bool(basis)
            basis = basis or self._input(number, about, cited, constant=constant)
            if not basis and not constant:
                return []
            # Beside a real input, the 3 of three months is not the 3% that a source happens to have.
            (by_chance if basis and constant and basis.figure.percent else found).extend(filter(None, [basis]))
        return (found or by_chance) if scaled else []

    def _input(self, number: float, about: str, cited: Sequence[Passage], *, constant: bool) -> Basis | None:
        """The figure that a number in a sum stands for. A constant stands for one only if that is an amount."""

        def each_basis() -> Iterator[Basis]:
            yield from (x for x in reversed(self.known) if x.holds and x.likely and sources.enters_as(x.figure, number))
            for passage, figure in sources.stating(self.library, number, cited, search=not constant):
                basis = self._in(passage, figure, f"{about} {self.library.question}", figure.start, figure.end)
                yield replace(basis, likely=basis.likely or figure.is_distinctive)

        def doubts(basis: Basis) -> tuple[bool, ...]:
            """0.70 is sooner a cited price of 0.70 than what 30% leaves, or the size of some loss."""
            is_cited = any(passage in cited for passage in basis.passages)
            as_written = any(isclose(value.number, number) for value in basis.figure.values)
            return not basis.likely, basis.figure.negative, not (is_cited or basis.claim.working), not as_written

        amounts = (x for x in each_basis() if not constant or x.figure.percent or x.figure.currency not in BARE)
        return min(islice(amounts, MAX_READINGS), key=doubts, default=None)


def best(found: Iterator[Basis]) -> Basis | None:
    """The first that is likely, or else the first."""
    first = next(found, None)
    return first if not first or first.likely else next((each for each in found if each.likely), first)
