"""Checks one reply of a model: its list of figures first, and then each text that people will read."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import permutations
from typing import TYPE_CHECKING

from pydantic import BaseModel

from roundtable.debate.transcript import Claim, Grade, Passage
from roundtable.evidence.figures import arithmetic, numbers, prose, quotes, subject
from roundtable.evidence.figures.languages import LANGUAGES, any_of, code_of
from roundtable.evidence.figures.marks import with_marks
from roundtable.evidence.figures.numbers import Figure
from roundtable.evidence.figures.quotes import Quote
from roundtable.evidence.figures.support import Evidence, Known, Support
from roundtable.text import one_line

if TYPE_CHECKING:
    from roundtable.evidence.library import Library

PROPOSED = "proposed"  # given as the source of an amount that the speaker only puts forward
MAX_OPERANDS = 5
REPORTING = re.compile(any_of(lambda language: language.reporting) + r"|@\w[\w -]{0,30}:|\w['’]s $", re.IGNORECASE)
DRAFTING = re.compile(any_of(lambda language: language.drafting), re.IGNORECASE)
PROPOSING = re.compile(any_of(lambda language: language.proposing), re.IGNORECASE)
WEAKEST_FIRST: tuple[Grade, ...] = ("estimate", "calculated", "sourced")


class FigureShape(BaseModel):
    figure: str
    about: str = ""
    source: str = ""
    working: str = ""


class Checker:
    """`earlier` is the claims of the debate so far. An option's label, as `Claim(text=label)`, is one of them."""

    def __init__(
        self, library: "Library", entries: Sequence[FigureShape] = (), earlier: Iterable[Claim] = (), language: str = ""
    ) -> None:
        code = code_of(language) if language else "en"
        self._library, self._words = library, LANGUAGES[code or "en"]
        self._evidence = Evidence(library, code)
        self._claims: list[Claim] = []
        self._unproven: list[tuple[Figure, FigureShape]] = []
        for claim in earlier:
            self._remember(claim)
        self._verify(entries)

    def text(self, text: str, *, about: str = "", proposal: bool = False) -> str:
        """The text as people should read it. `about` is what a table's cell lacks: its row and column.

        `proposal` says that the text puts something forward, as an option, a step or a drafted letter does.
        """
        return self._read(text, about, proposal=proposal)[0]

    def claim(self, text: str, source: str = "") -> Claim:
        """A statement with its grade. It keeps its source only if that bears it out."""
        cited = prose.passages_at(source, self._library)
        shown, supports = self._read(text, "", cited=cited, record=False)
        return _claim(shown, supports or self._bearing_on(shown, cited), cited)

    @property
    def claims(self) -> tuple[Claim, ...]:
        """For Details and the export: the listed figures, then each cited sentence of the texts read so far."""
        return tuple({claim.text: claim for claim in self._claims}.values())

    def _remember(self, claim: Claim) -> None:
        """A claim's text has been through the check, so whatever is unmarked in it was verified or proposed."""
        passage = self._library.find(claim.source) if claim.source else None
        support = Support(claim.grade, passage, claim.working)
        about = subject.of(claim.text)
        for sum_ in arithmetic.readings(support.working)[:1] if claim.grade == "calculated" else ():
            self._evidence.used(sum_)
        for figure in numbers.scan(claim.text):
            if figure.hedged:
                self._evidence.guessed.append((figure, about))
            elif claim.grade != "estimate" and (figure.is_amount or not claim.source or figure.end == len(claim.text)):
                self._evidence.known.append(Known(figure, about, support))

    def _verify(self, entries: Sequence[FigureShape]) -> None:
        """A working may use a figure that is listed after it, so this goes round until nothing more is verified."""
        listed = [(figure, entry) for entry in entries for figure in numbers.scan(_written(entry))]
        supports: dict[int, Support] = {}
        known, first = self._evidence.known, len(self._evidence.known)
        for _ in listed:
            before = len(supports)
            for number, (figure, entry) in enumerate(listed):
                if number not in supports and (support := self._support(figure, entry)):
                    supports[number] = support
                    known.append(Known(figure, subject.of(entry.about), support))
            if len(supports) == before:
                break
        known[first:] = [replace(each, own=True) for each in known[first:]]
        self._unproven = [each for number, each in enumerate(listed) if number not in supports]
        self._evidence.guessed += [(figure, subject.of(entry.about)) for figure, entry in self._unproven]
        for entry in entries:
            own = [(figure, supports.get(number)) for number, (figure, its) in enumerate(listed) if its is entry]
            if own:
                self._claims.append(self._listed(entry, own))

    def _support(self, figure: Figure, entry: FigureShape) -> Support | None:
        if figure.hedged or (arithmetic.readings(entry.working) and not arithmetic.comes_to(entry.working, figure)):
            return None
        cited = prose.passages_at(entry.source, self._library)
        found = self._evidence.of_working(figure, entry.about, entry.working, cited) if entry.working else None
        found = found or self._evidence.of_figure(figure, entry.about, cited)
        proposed = entry.source.strip(" []").casefold() == PROPOSED
        if not found and proposed and not self._evidence.was_guessed(figure, subject.of(entry.about)):
            return Support("opinion")
        return found

    def _listed(self, entry: FigureShape, own: Sequence[tuple[Figure, Support | None]]) -> Claim:
        figure = self._marked(_written(entry), [figure for figure, support in own if not support])
        about = self._read(one_line(entry.about, 200), "", record=False, proposal=True)[0]
        claim = _claim(f"{about}: {figure}" if about else figure, [support for _, support in own])
        unchecked = {"working": one_line(entry.working, 300)} if claim.grade == "estimate" else {}
        return claim.model_copy(update=unchecked)

    def _read(
        self, text: str, about: str, *, cited: Sequence[Passage] = (), proposal: bool = False, record: bool = True
    ) -> tuple[str, list[Support | None]]:
        """The text for readers, and what supports each of its amounts and quotations."""
        read = prose.read(text, self._library)
        figures, quoted = numbers.scan(read.text), quotes.scan(read.text)
        failed: list[Figure | Quote] = []
        supports: list[Support | None] = []
        for start, end in read.sentences(quoted):
            words = read.text[start:end]
            citations = [passage for at, passage in read.citations if start < at <= end or at == start == 0]
            tied = [*cited, *filter(None, citations)]
            workings = [working for at, working in read.workings if start < at <= end]
            found: dict[Figure | Quote, Support | None] = {}
            for quote in (each for each in quoted if start <= each.start < end):
                before, after = read.text[start : quote.start], read.text[quote.end : end]
                if _is_attributed(before, after, cited=bool(citations or cited), proposal=proposal):
                    passage = self._evidence.of_quote(quote, read.text[quote.start : quote.end], tied)
                    found[quote] = Support("sourced", passage) if passage else None
                    tied += [passage] if passage else []
            own = [figure for figure in figures if start <= figure.start < end]
            forward = proposal or bool(PROPOSING.search(words))
            found |= self._in_sentence(own, f"{about} {words}", tied, workings, proposal=forward)
            failed += [item for item, support in found.items() if not support]
            supports += found.values()
            if record and (citations or workings):
                self._record(self._marked(words, failed, start), list(found.values()), tied)
        return self._marked(read.text, failed).strip(" "), supports

    def _in_sentence(
        self, figures: Sequence[Figure], words: str, tied: Sequence[Passage], workings: Sequence[str], *, proposal: bool
    ) -> dict[Figure | Quote, Support | None]:
        evidence = self._evidence
        found: dict[Figure | Quote, Support | None] = {}
        for figure in (each for each in figures if each.is_amount):
            listed = (entry.source for its, entry in self._unproven if figure.rounds(its))
            cited = [*tied, *(passage for source in listed for passage in prose.passages_at(source, self._library))]
            sums = (evidence.of_working(figure, words, working, cited) for working in workings)
            support = (
                None if figure.hedged else next(filter(None, sums), None) or evidence.of_figure(figure, words, cited)
            )
            if support and support.grade == "opinion" and not (proposal or self._may_stand(figure, words)):
                support = None
                self._withdraw(figure)
            found[figure] = support
        operands = [figure for figure in figures if found.get(figure) or not figure.is_amount][:MAX_OPERANDS]
        for figure in (each for each in figures if each.is_amount and not (found[each] or each.hedged)):
            sums = (evidence.of_working(figure, words, working, tied) for working in _sums_for(figure, operands))
            found[figure] = next(filter(None, sums), None)
        for figure in figures:
            if (support := found.get(figure)) and (support.working or support.grade == "opinion"):
                evidence.known.append(Known(figure, subject.of(words), support))
        return found

    def _may_stand(self, figure: Figure, words: str) -> bool:
        """Whether a proposed amount states no fact here: it stands alone, or was put forward before."""
        before = (known.figure for known in self._evidence.known if not known.own)
        return not subject.of(words).specific or any(map(figure.equals, before))

    def _withdraw(self, figure: Figure) -> None:
        """An amount that was listed as proposed but is stated as a fact must not reach later turns as proposed."""
        self._claims = [
            claim
            for claim in self._claims
            if claim.grade != "opinion" or not any(map(figure.equals, numbers.scan(claim.text)))
        ]

    def _record(self, sentence: str, supports: list[Support | None], tied: Sequence[Passage]) -> None:
        """Keeps a cited sentence as a claim, unless the listed figures already say all that it does."""
        listed = [known.support for known in self._evidence.known if known.own]
        fresh = [support for support in supports if support and support not in listed]
        fresh = fresh if supports else self._bearing_on(sentence, tied)
        if fresh:
            self._claims.append(_claim(one_line(sentence, 300), supports or fresh, tied))

    def _bearing_on(self, text: str, cited: Sequence[Passage]) -> list[Support]:
        """For words with no figure: the first passage that shares their subject, or is in another language."""
        same = ("", subject.language_of(text) or self._evidence.language)
        for passage in (each for each in cited if each.grade != "estimate"):
            if subject.language_of(passage.text) not in same or subject.of(text).meets(subject.of(passage.text)):
                return [Support(passage.grade, passage)]
        return []

    def _marked(self, text: str, items: Iterable[Figure | Quote], offset: int = 0) -> str:
        moved = (replace(item, end=item.end - offset) for item in items if item.end > offset)
        return with_marks(text, moved, self._words)


def _is_attributed(before: str, after: str, *, cited: bool, proposal: bool) -> bool:
    """Whether quoted words are given as someone's, and not as a name, a slogan or something to send."""
    if proposal:  # there most are to be sent, so only the clause that introduces them can say otherwise
        before = re.split(r"[,;、]", before.rstrip(", 、"))[-1]
    if DRAFTING.search(before[-80:]) or DRAFTING.match(after[1:]):
        return False
    return cited or bool(REPORTING.search(before[-120:]) or REPORTING.search(after[:40]))


def _written(entry: FigureShape) -> str:
    return one_line(entry.figure, 80)


def _sums_for(figure: Figure, operands: Sequence[Figure]) -> Iterable[str]:
    """The sums of two figures of a sentence that come exactly to a third, which a reader can do at sight."""
    for pair in permutations(operands, 2):
        one, other = (each.values[0].number / (100 if each.percent else 1) for each in pair)
        for sign, result in (("*", one * other), ("+", one + other), ("-", one - other)):
            if not figure.percent and abs(result - figure.values[0].number) < 0.005:
                yield f"{one:.12g} {sign} {other:.12g}"


def _claim(text: str, supports: Sequence[Support | None], cited: Sequence[Passage] = ()) -> Claim:
    """A claim is as good as its weakest figure. One with an estimate in it names no source."""
    grades = {support.grade if support else "estimate" for support in supports}
    grade = next((grade for grade in WEAKEST_FIRST if grade in grades), "opinion")
    sound = [support for support in supports if support and grade != "estimate"]
    passages = sorted((each.passage for each in sound if each.passage), key=lambda passage: passage not in cited)
    return Claim(
        text=text,
        source=passages[0].address if passages else "",
        link=passages[0].link if passages else "",
        grade=grade,
        working="; ".join(dict.fromkeys(each.working for each in sound if each.working)),
    )
