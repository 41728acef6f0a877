"""Checks one reply of a model: its list of figures first, and then the texts that people will read."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from pydantic import BaseModel

from roundtable.debate.transcript import Claim, Passage
from roundtable.evidence.figures import arithmetic, notation, numbers, prose, sources
from roundtable.evidence.figures.basis import Basis, Evidence, best
from roundtable.evidence.figures.numbers import Figure
from roundtable.evidence.library import Library
from roundtable.record.language import named
from roundtable.text import one_line

PROPOSED = "proposed"  # given as the source of an amount that the speaker only puts forward
MAX_FIGURES = 60  # in one reply


class FigureShape(BaseModel):
    figure: str
    about: str = ""
    quote: str = ""
    working: str = ""
    source: str = ""  # last, since a list may stop after an item that ends in long text


@dataclass(frozen=True)
class Case:
    """What a judge reads: the texts with a number such as ⟦1⟧ after each amount, and what each number rests on."""

    texts: list[str]
    bases: dict[int, Basis]


Judge = Callable[[Case], Mapping[int, bool]]  # by number, whether it is the same thing and period. It may leave any out


class Checker:
    """`earlier` is the claims of the debate so far. One whose `figure` is an option's label proposes its amounts."""

    def __init__(
        self, library: Library, entries: Sequence[FigureShape] = (), earlier: Iterable[Claim] = (), language: str = ""
    ) -> None:
        self._library, self._language, self._evidence = library, language, Evidence(library, list(earlier), language)
        self._estimate, self._unverified = notation.MARKS.get(named(language).code, notation.MARKS["en"])
        self._quoted = {sources.squashed(entry.quote)[0] for entry in entries}
        self._listed: list[Basis] = []
        self._claims: dict[Claim, Claim] = {}  # each as code found it, and as it is to be shown
        self._check(entries[:MAX_FIGURES])
        for entry in (each for each in entries[:MAX_FIGURES] if each.quote and not numbers.scan(each.figure)):
            fact = self.claim(one_line(entry.about or entry.quote, 300), entry.source, entry.quote)
            self._claims[fact] = fact

    @property
    def claims(self) -> tuple[Claim, ...]:
        """For Details and the export: the listed figures, and whatever else the texts read so far rest on."""
        return tuple(dict.fromkeys(map(self._with_marks, self._claims.values())))

    def text(self, text: str, *, proposal: bool = False) -> str:
        """The text as people should read it. A `proposal`, such as a step or a draft, may hold words to send."""
        return self.texts([text], proposal=proposal)[0]

    def texts(self, texts: Sequence[str], judge: Judge | None = None, *, proposal: bool = True) -> list[str]:
        """Texts that are read together. `judge` is asked once, if any amount in them has something to rest on."""
        read = [prose.without_citations(text, self._library) for text in texts]
        uses = [(at, *use) for at, (text, citations) in enumerate(read) for use in self._amounts(text, citations)]
        bases = {number: basis for number, (_, _, basis) in enumerate(uses, 1) if basis}
        verdicts: Mapping[int, bool] = {}
        if judge and bases:
            tags: list[dict[int, str]] = [{} for _ in texts]
            for number in bases:
                at, figure, _ = uses[number - 1]
                tags[at][figure.end] = f"{tags[at].get(figure.end, '')}⟦{number}⟧"
            verdicts = judge(Case([prose.inserted(text, tags[at]) for at, (text, _) in enumerate(read)], bases))
        marks = [dict.fromkeys(self._misquoted(*each, proposal=proposal), self._unverified) for each in read]
        passed = {number: verdicts.get(number, basis.likely) for number, basis in bases.items()}
        for number, (at, figure, _) in enumerate(uses, 1):
            marks[at] |= {} if passed.get(number) else {figure.end: self._estimate}
        # A figure's claim is as good as its best use. Each use that the judge refused is a claim of its own.
        for number in sorted(bases, key=lambda number: (passed[number], number in verdicts)):
            claim = bases[number].claim
            if verdicts.get(number) is False:
                refused = self._doubted(claim.model_copy(update={"text": claim.figure, "meaning": "other"}))
                self._claims |= {refused: refused, claim: refused}
            elif passed[number] and (judge or all(claim != each.claim for each in self._evidence.known)):
                meaning = "same" if number in verdicts else "unjudged" if judge else ""
                self._claims[claim] = claim.model_copy(update={"meaning": meaning})
        return [prose.inserted(text, marks[at]).strip(" ") for at, (text, _) in enumerate(read)]

    def claim(self, text: str, source: str = "", quote: str = "") -> Claim:
        """A fact with its grade. It keeps its source if that has the quoted words or, with none, some of its own."""
        cited = sources.cited(source, self._library)
        read = prose.without_citations(text, self._library)[0]
        amounts = list(self._amounts(read, [(0, passage) for passage in cited]))
        if failed := [figure for figure, basis in amounts if not (basis and basis.likely)]:
            return Claim(text=prose.as_estimates(read, failed, self._estimate), grade="estimate")
        for passage in (each for each in cited if each.grade != "estimate"):
            words = next((prose.words_around(passage.text, *at) for at in sources.located(quote, passage.text)), "")
            if words or (not quote and prose.shared(read, passage.text, self._language)):
                return Claim(text=read, source=passage.address, grade=passage.grade, link=passage.link, quote=words)
        return next((x.claim.model_copy(update={"text": read}) for _, x in amounts if x), Claim(text=read))

    def _check(self, entries: Sequence[FigureShape]) -> None:
        """A working may use a figure that is listed after it, so this goes round until nothing more holds."""
        listed = [(entry, figures) for entry in entries if (figures := numbers.scan(one_line(entry.figure, 80)))]
        found: dict[int, list[Basis]] = {}
        for _ in listed:
            before = len(found)
            for at, (entry, figures) in enumerate(listed):
                if at not in found and (bases := self._entry(entry, figures)):
                    found[at] = bases
                    self._evidence.known += [*(each for each in bases[0].inputs if each.likely), *bases]
            if len(found) == before:
                break
        for at, (entry, figures) in enumerate(listed):
            doubted = self._doubted(_listed(entry, Claim(text="", working=one_line(entry.working, 300))))
            bases = found.get(at) or [Basis(figure, doubted) for figure in figures]
            self._listed += bases
            self._evidence.known += [] if at in found else bases
            self._claims[bases[0].claim] = bases[0].claim if all(each.likely for each in bases) else doubted

    def _entry(self, entry: FigureShape, figures: Sequence[Figure]) -> list[Basis]:
        """What each amount of an entry rests on, or nothing unless they all hold."""
        amounts = [figure for figure in figures if figure.is_amount] or figures[:1]
        bases = [None if figure.hedged else best(self._bases(figure, entry)) for figure in amounts]
        if not (first := bases[0]) or not all(bases):
            return []
        claim = _listed(entry, first.claim)
        return [
            replace(basis, figure=figure, claim=claim) for figure, basis in zip(amounts, bases, strict=True) if basis
        ]

    def _bases(self, figure: Figure, entry: FigureShape) -> Iterator[Basis]:
        evidence, cited = self._evidence, sources.cited(entry.source, self._library)
        if (sum_ := arithmetic.read(entry.working)) and sum_.inputs != [sum_.result]:
            yield from evidence.worked_out(figure, entry.about, sum_, cited)
        elif entry.source.strip(" []").casefold() != PROPOSED:
            yield from evidence.stated(figure, entry.about, entry.quote, cited)
            yield from (x for x in evidence.repeated(figure, entry.about) if x.figure.negative == figure.negative)
            yield from evidence.repeated(figure, entry.about, proposed=True)
        elif not evidence.was_guessed(figure, entry.about):
            yield Basis(figure, Claim(text=""))

    def _amounts(self, text: str, citations: Sequence[tuple[int, Passage]]) -> Iterator[tuple[Figure, Basis | None]]:
        """Each amount that has no mark, and what it rests on: its entry in the list, if it has one."""
        evidence = self._evidence
        for figure in (each for each in numbers.scan(text) if each.is_amount and not each.hedged):
            start, end = prose.sentence(text, figure.start, figure.end)
            about, written = text[start:end], text[figure.start : figure.end]
            listed = [each for each in self._listed if figure.repeats(each.figure)]
            listed.sort(
                key=lambda x: (
                    figure.equals(x.figure),
                    figure.negative == x.figure.negative,
                    prose.shared(about, x.claim.text, self._language),
                    x.holds,
                )
            )
            if listed:
                basis = listed[-1] if listed[-1].holds else None
            else:
                cited = [passage for at, passage in citations if start <= at <= end]
                stated = (
                    replace(each, claim=each.claim.model_copy(update={"text": written, "figure": written}))
                    for each in evidence.stated(figure, about, "", cited)
                )
                again, proposed = evidence.repeated(figure, about), evidence.repeated(figure, about, proposed=True)
                basis = best(chain(again, stated, proposed))
            # "A loss of €500" may say -500, but a minus that the evidence lacks is in doubt.
            yield figure, replace(basis, likely=False) if basis and figure.negative > basis.figure.negative else basis

    def _misquoted(self, text: str, citations: Sequence[tuple[int, Passage]], *, proposal: bool) -> Iterator[int]:
        """The end of each quotation that is given as someone's and is not. In a proposal only the list can give one."""
        for match in prose.quotations(text):
            start, end = prose.sentence(text, *match.span())
            cited = [passage for at, passage in citations if start <= at <= end]
            given = cited or prose.REPORTED.search(text[start : match.start()] + text[match.end() : end])
            if sources.squashed(match[0])[0] in self._quoted or (given and not proposal):
                passages = sources.candidates(self._library, cited, match[0])
                found = any(any(sources.located(match[0], passage.text)) for passage in passages)
                yield from () if found or text.startswith(self._unverified, match.end()) else [match.end()]

    def _with_marks(self, claim: Claim) -> Claim:
        """What a model says a figure is about may hold other amounts."""
        about = claim.text.rpartition(f": {claim.figure}")[0]
        unknown = [figure for figure, basis in self._amounts(about, []) if not basis]
        return claim.model_copy(update={"text": prose.as_estimates(claim.text, unknown, self._estimate)})

    def _doubted(self, claim: Claim) -> Claim:
        marked = any(figure.hedged for figure in numbers.scan(claim.figure))
        return claim.model_copy(update={"text": claim.text + ("" if marked else self._estimate), "grade": "estimate"})


def _listed(entry: FigureShape, claim: Claim) -> Claim:
    written, about = one_line(entry.figure, 80), one_line(entry.about, 200)
    return claim.model_copy(update={"text": f"{about}: {written}".lstrip(": "), "figure": written, "meaning": ""})
