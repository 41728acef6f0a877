"""Takes addresses and workings out of a text, and remembers where they stood."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from roundtable.debate.transcript import Passage
from roundtable.evidence.figures import arithmetic, notation, numbers
from roundtable.evidence.figures.languages import any_of
from roundtable.evidence.figures.quotes import Quote

if TYPE_CHECKING:
    from roundtable.evidence.library import Library

ASIDE = re.compile(
    r"\[(?P<square>[^\[\]\n]{1,240})\](?!\((?:https?|mailto):)"
    r"|[(（](?P<round>(?:[^()（）\[\]\n]|\([^()\n]{1,120}\)){1,240})[)）]"
    r"|\b(?P<bare>(?:calc|table) [0-9a-f]{4})\b"
)
ADDRESS = re.compile(
    r"\w\.(?:pdf|docx?|xlsx?|xlsm|ods|csv|tsv|txt|md|pptx?|eml|rtf|json|ya?ml|html?)\b|\w'?!\$?[a-z]{0,3}\$?\d"
    r"|(?:\bpp?\.|\b(?:page|row|line|reply|slide)|\w #|[§¶]|\w L) ?\d|^source:|^(?:calc|table) [0-9a-f]{4}$"
    r"|^[\w.-]+ (?=[a-f]{0,3}\d)(?!\d{4})[0-9a-f]{4}$",
    re.IGNORECASE,
)
CALCULATION = re.compile("calc [0-9a-f]{4}")
SPAN = re.compile(r"(?P<name>.+?(?: L| rows? |!| pp?\. ?))(?P<first>\d{1,6})(?: ?[-–] ?L?(?P<last>\d{1,6}))?")
MAX_SPAN = 50
SENTENCE_END = re.compile(
    r"(?<!\bvs)(?<!\bca)(?<!e\.g)(?<!i\.e)(?<!\best)(?<!approx)(?<!\bp)(?<!Mio)(?<!\b\d)(?<!\b[0-3]\d)[.!?](?=\s)"
    r"|(?<=\d)\.(?=\s+(?!Jan|Feb|Mär|Apr|Mai|Ju[nl]|Aug|Sep|Okt|Nov|Dez))|[。！？\n]"
)
INTRODUCED = re.compile(rf"(?:{any_of(lambda language: language.introducing)}) \Z", re.IGNORECASE)
OPERATOR = re.compile(r"[×*÷/+^−]|\s[-–x]\s|\dx\d")
_TERM = r"\(*[$€£¥]?\d(?:[\d.,]{0,20}\d)?(?: ?[%€円])?(?: ?(?!x )[^\W\d]{1,12}){0,2}?\)*"
EQUATION = re.compile(rf"(?<![\w.,$€£¥]){_TERM}(?: ?[-×*÷/+−–x] ?{_TERM}){{1,12}} ?[=≈] ?")


@dataclass
class Prose:
    """A text as people will read it. Each citation and working is kept under the position that it followed."""

    text: str = ""
    citations: list[tuple[int, Passage | None]] = field(default_factory=list)  # None if there is no such passage
    workings: list[tuple[int, str]] = field(default_factory=list)

    def sentences(self, quoted: Sequence[Quote]) -> Iterator[tuple[int, int]]:
        """The start and end of each. None ends inside a quotation."""
        inside = {position for quote in quoted for position in range(quote.start, quote.end)}
        ends = [match.end() for match in SENTENCE_END.finditer(self.text) if match.start() not in inside]
        return zip([0, *ends], [*ends, len(self.text)], strict=True)


def read(text: str, library: "Library") -> Prose:
    prose = Prose()
    position = 0
    for match in ASIDE.finditer(text):
        _add(prose, text[position : match.start()])
        position = match.end()
        inner = match["square"] or match["round"] or match["bare"]
        found = passages_at(inner, library, every=bool(match["round"]))
        if found or CALCULATION.fullmatch(inner) or (match["square"] and ADDRESS.search(inner)):
            _cite(prose, inner, found, following=text[position : position + 2])
        elif match["round"] and _is_working(prose.text, inner):
            prose.text = prose.text.rstrip(" ")
            prose.workings.append((len(prose.text), inner))
        else:
            _add(prose, match[0])
    _add(prose, text[position:])
    return prose


def passages_at(addresses: str, library: "Library", *, every: bool = False) -> list[Passage]:
    """The passages at one address or several. With `every`, there are none unless all of them exist."""
    if whole := _at(addresses.strip(" []"), library):
        return whole
    parts = (part.strip() for part in re.split(r"[;,、\[\]]|(?i:^(?:sources?:|see ))", addresses))
    found = [_at(part, library) for part in parts if part][:MAX_SPAN]
    return [] if every and not all(found) else [passage for passages in found for passage in passages]


def _at(address: str, library: "Library") -> list[Passage]:
    """Models also cite a run of rows, one line of a passage, or a whole file."""
    if found := list(library.find_all(address)):
        return found
    if source := library.named(address):
        return list(source.passages[:MAX_SPAN])
    if not (span := SPAN.fullmatch(address)):
        return []
    name, first, last = span["name"], int(span["first"]), int(span["last"] or span["first"])
    if name.endswith(" L") and (source := library.named(name[:-2])):
        spans = ((each, SPAN.match(each.address)) for each in source.passages)
        return [
            each for each, at in spans if at and int(at["first"]) <= last and int(at["last"] or at["first"]) >= first
        ]
    name = name.replace(" rows ", " row ").replace(" pp.", " p.")
    return [each for number in range(first, last + 1)[:MAX_SPAN] for each in library.find_all(f"{name}{number}")]


def _cite(prose: Prose, address: str, found: list[Passage], following: str) -> None:
    """A citation goes, unless the sentence needs it ("according to […]"). Then the source's name stands in."""
    opens = not prose.text.strip() and re.match(" [a-z]", following)
    if (opens or INTRODUCED.search(prose.text[-20:])) and not address.startswith(("calc ", "table ")):
        span = SPAN.match(address)
        prose.text += re.sub(r"(?: L| rows? |!| pp?\. ?)$", "", span["name"]) if span else address.partition("!")[0]
    elif not following[:1].isalnum():
        prose.text = prose.text.rstrip(" ")
        prose.text = prose.text[:-1] if prose.citations and _between_citations(prose) else prose.text
    prose.citations += [(len(prose.text), passage) for passage in found] or [(len(prose.text), None)]


def _between_citations(prose: Prose) -> bool:
    return prose.text[prose.citations[-1][0] :] in (",", ";")


def _add(prose: Prose, text: str) -> None:
    """Adds words, less the left side of each "3 × 4,200 = 12,600" that is right."""
    position = 0
    if prose.citations and prose.citations[-1][0] == len(prose.text) and prose.text.endswith("(") and text[:1] == ")":
        prose.text, position = prose.text[:-1].rstrip(" "), 1
    for match in EQUATION.finditer(text) if "=" in text or "≈" in text else ():
        start = match.start() + max(match[0].count("(") - match[0].count(")"), 0)
        working, result = text[start : match.end()], numbers.scan(text[match.end() : match.end() + 40])[:1]
        if (
            result
            and text[match.end() :][: result[0].start] in ("", "-", "−", "~")
            and arithmetic.comes_to(working, result[0])
        ):
            prose.text += text[position:start]
            prose.workings.append((len(prose.text) + result[0].end, working))
            position = match.end()
    prose.text += text[position:]


def _is_working(before: str, inner: str) -> bool:
    """Whether a bracket holds the sum for one of the figures just before it."""
    if not OPERATOR.search(inner) or notation.LINK.search(inner):
        return False
    return any(arithmetic.comes_to(inner, figure) for figure in numbers.scan(before[-60:]))
