"""Finds which rows of a table add up which others.

Words, formulas, indents and bold type say which rows may be totals. Arithmetic says what each is the total of.
The result is a tree, whose leaves can be added without counting anything twice.
"""

import operator
import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from statistics import fmean, median
from typing import NamedTuple

from roundtable.evidence.source import Row

REACH = 30  # how far back a total looks, beyond the starts of sections
UNMARKED_ROWS = 2_000  # the longest table in which rows are tried as totals with nothing to mark them

_WORD = (
    r"\b(?:(?:grand |sub-? ?|sous-)?tota(?:ls?|le|al|ux|les|is)(?: g[eé]n[eé]ral| geral)?"
    r"|(?:zwischen|gesamt|end)?summe|(?:ins)?gesamt(?:ergebnis)?)\b|[合小総]計|^(?:sum|計):?$"
)
TOTAL_WORD = re.compile(_WORD, re.IGNORECASE)
_SAYS_TOTAL = re.compile(rf".*(?:{_WORD})(?: ?\(.*\))?[ :*]*", re.IGNORECASE)
_MAY_TOTAL = re.compile(r"(?:all|overall|combined|alle|gesamt\w+|ensemble|tous|todos)\b", re.IGNORECASE)
_NET = re.compile(
    r"\b(?:net|netto|surplus|deficit|profit|loss|difference|balance|margin|ebit(?:da)?|operating income|remaining"
    r"|saldo|ergebnis|überschuss|gewinn|solde|résultat|resultado|beneficio|lucro)\b|利益|差引",
    re.IGNORECASE,
)
_OF_WHICH = re.compile(r"\W*(?:(?:of which|thereof|davon|darunter|de los cuales|dos quais)\b|うち)", re.IGNORECASE)
_MAY_BE_OF_WHICH = re.compile(r"\W*dont\b", re.IGNORECASE)  # French, or "Dont know"
_AVERAGE = re.compile(
    r"\W*(?:average|avg|mean|median|durchschnitt|mittelwert|moyenne|promedio|média|平均)\W*", re.IGNORECASE
)


class Claim(IntEnum):
    """How plainly a row says that it is a total."""

    NONE = 0
    HINT = 1  # "All regions", "Net income", or no label: a total only if it adds up
    WORD = 2  # "Total wages", which could also be "Total Energies"
    SURE = 3  # "Total", "Sales total", or a formula


class Node(NamedTuple):
    """A row with figures and, if it is a total, its parts. It spans the rows from `first` to `last`."""

    at: int
    first: int
    last: int
    label: str
    label_column: int
    heading: str  # the last row before it that has only words
    figures: Sequence[float]  # zero where it has none
    claim: Claim
    rank: int  # lower for a row that stands out more
    opens: bool  # it follows a heading, or starts a run of rows with one label
    is_record: bool  # it fills in as many descriptions as the row before, which totals rarely do
    may_subtract: bool
    parts: tuple["Node", ...] = ()
    counts: Sequence[int] = ()  # by column, how many of the rows under it have a figure
    subtracts: bool = False  # it is its first part less the others
    may_restate: bool = False  # it may be an average or a share of other rows, or a row like any other

    def walk(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += node.parts

    @property
    def name(self) -> str:
        """What it is the total of: "North", for "North Total"."""
        return TOTAL_WORD.sub("", self.label).strip(" :*-–").removeprefix("for ")

    @property
    def is_called_total(self) -> bool:
        return self.claim == Claim.SURE or (self.claim == Claim.WORD and not self.is_record)

    def sum(self, column: int) -> float:
        return sum(part.figures[column] for part in self.parts)

    def agrees(self, column: int) -> bool:
        return close(self.figures[column], self.sum(column), len(self.parts))

    def agreements(self, least: float = 0) -> int:
        """In how many columns it adds up, of those where it has a figure of this size."""
        return sum(self.agrees(column) for column, figure in enumerate(self.figures) if figure and abs(figure) >= least)


Starts = Callable[[Node, list[Node], list[int]], Iterable[int]]  # where in the stack a row's parts may start


def close(stated: float, added: float, parts: int) -> bool:
    """Equal but for the rounding of each part, and never by more than 1%."""
    if (gap := abs(stated - added)) > abs(stated) / 100:
        return gap < 1e-9
    step = next((step for step in (1, 0.1, 0.01) if abs(stated / step - round(stated / step, 0)) < 1e-6), 1e-6)
    return gap <= max(step * parts / 2 * (parts > 1), abs(stated) * 1e-12)


def nodes_of(rows: Iterable[Row], *, with_struck: bool) -> tuple[list[Node], set[int]]:
    """The rows that have figures, and the positions of those that stand aside from any sum, such as an average."""
    nodes: list[Node] = []
    aside: set[int] = set()
    before: list[str] = []  # the first labels of the last two nodes
    heading, described, opens = "", 0, False
    for at, row in enumerate(rows):
        labels = [(column, cell[:80]) for column, cell in enumerate(row.cells) if isinstance(cell, str)]
        column, label = max(labels, key=lambda each: _claim(each[1], each is labels[0]), default=(0, ""))
        first, is_record = labels[0][1] if labels else "", len(labels) >= max(described, 2)
        figures = array("d", [cell if isinstance(cell, float) else 0 for cell in row.cells])
        for struck in () if with_struck else range(len(figures)) if is_struck(row) else row.struck:
            figures[struck] = 0
        claim = Claim.SURE if row.formula else _claim(label, label == first) if label or not described else Claim.HINT
        if not any(figures):
            aside.update([at] if claim >= Claim.WORD and not is_record else [])
            if not any(isinstance(cell, float) for cell in row.cells):
                opens, heading = True, first
            continue
        may_restate = bool(nodes and not is_record and _MAY_BE_OF_WHICH.match(first))
        if nodes and (
            (_OF_WHICH.match(first) and (not is_record or row.formula))
            or (_AVERAGE.fullmatch(first) and row.formula)
            or (may_restate and row.depth > nodes[-1].rank // 2)
        ):
            aside.add(at)
            continue
        if claim == Claim.SURE and is_record and not row.formula and TOTAL_WORD.sub("", label).strip():
            claim = Claim.WORD
        if len(before) > 1 and before[0] != before[1] == first:
            nodes[-1] = nodes[-1]._replace(opens=True)
        rank, subtracts = 2 * row.depth + (not row.bold), row.formula or bool(claim and _NET.search(first))
        node = Node(at, at, at, label, column, heading, figures, claim, rank, opens, is_record, subtracts)
        nodes.append(node._replace(may_restate=True) if may_restate else node)
        before, described, opens = [*before[-1:], first], len(labels) or described, False
    kept = list(_without_averages(nodes))
    return kept, aside | ({node.at for node in nodes} - {node.at for node in kept})


def _without_averages(nodes: list[Node]) -> Iterator[Node]:
    """An average has the figure of one and ends its list. With one sign it is in doubt, and with none it is a row."""
    run: list[Node] = []  # the plain rows since the last heading, total or average
    for at, node in enumerate(nodes):
        if node.is_record or not _AVERAGE.fullmatch(node.label):
            if not node.claim:
                run = run if at and not node.opens and run and run[-1] is nodes[at - 1] else []
                run.append(node)
            yield node
            continue
        after = nodes[at + 1] if at + 1 < len(nodes) else None
        ends = (
            not after or after.opens or after.claim or (after.label != node.label and _AVERAGE.fullmatch(after.label))
        )
        whole = nodes if at == 0 or at >= len(nodes) - 3 else []
        plain = [each for each in whole if not each.claim and not _AVERAGE.fullmatch(each.label)]
        fits = _is_average(node, run) or _is_average(node, plain)
        if not (fits and ends):
            yield node._replace(may_restate=bool(fits or ends))


def _is_average(node: Node, rows: list[Node]) -> bool:
    stated = [(figure, [row.figures[at] for row in rows]) for at, figure in enumerate(node.figures) if figure]
    return len(rows) > 1 and any(
        sum(close(figure, middle(column), 2) for figure, column in stated) * 2 > len(stated)
        for middle in (fmean, median)
    )


def is_struck(row: Row) -> bool:
    """Whether all its labels are struck out."""
    labels = [column for column, cell in enumerate(row.cells) if isinstance(cell, str)] if row.struck else []
    return bool(labels) and set(labels) <= set(row.struck)


def marked(nodes: list[Node]) -> list[Node]:
    """Folds up the totals that are marked in some way and do add up, whether they stand over or under their parts."""
    if is_styled := len({node.rank for node in nodes}) > 1:
        nodes = _if_grouped(nodes, _upward(nodes, _outranked))
    if any(node.claim for node in nodes):
        nodes = _upward(_fold(nodes, _claimed), _claimed)
    return _fold(_if_grouped(nodes, _fold(nodes, _outranked)), _claimed) if is_styled else nodes


def unmarked(nodes: list[Node]) -> Iterator[list[Node]]:
    """Each way to fold up rows on arithmetic alone, as for a pivot table that was saved as CSV."""
    for fewest in (2, 1) if len(nodes) <= UNMARKED_ROWS else ():

        def starts(node: Node, stack: list[Node], _: list[int], fewest: int = fewest) -> Iterable[int]:
            return () if node.claim else range(max(len(stack) - 2 * REACH, 0), len(stack) - fewest + 1)

        yield _upward(nodes, starts)
        yield _fold(nodes, starts)


def settled(nodes: list[Node]) -> list[Node]:
    """Also gives their likely parts to the rows that are surely totals but do not add up."""
    return _fold(nodes, _claimed, force=True) if any(node.claim for node in nodes) else nodes


def total_of(node: Node, parts: Sequence[Node]) -> Node:
    parts = sorted(parts)
    figures = [own or sum(part.figures[column] for part in parts) for column, own in enumerate(node.figures)]
    first, last = min(node.at, parts[0].first), max(node.at, parts[-1].last)
    opens = node.opens if node.at == first else parts[0].opens
    counts = [sum(column) for column in zip(*(part.counts or map(bool, part.figures) for part in parts), strict=True)]
    return node._replace(parts=tuple(parts), counts=counts, figures=figures, first=first, last=last, opens=opens)


@lru_cache(maxsize=4096)
def _claim(label: str, is_first: bool) -> Claim:
    """Only a row's first label can name a difference: further on, "Net 30" describes it."""
    if TOTAL_WORD.search(label):
        return Claim.SURE if _SAYS_TOTAL.fullmatch(label) else Claim.WORD
    return Claim.HINT if _MAY_TOTAL.match(label) or (is_first and _NET.search(label)) else Claim.NONE


def _outranked(node: Node, stack: list[Node], _: list[int]) -> Iterable[int]:
    start = len(stack)
    while (
        start and stack[start - 1].rank > node.rank and (stack[start - 1].parts or stack[start - 1].claim < Claim.SURE)
    ):
        start -= 1
    return [start] if node.claim < Claim.WORD and start < len(stack) else []


def _claimed(node: Node, stack: list[Node], sections: list[int]) -> Iterable[int]:
    if not node.claim:
        return ()
    starts = {0, *sections[-REACH:]}
    if node.is_called_total:
        return starts.union(range(max(len(stack) - REACH, 0), len(stack)))
    return {start for start in starts if start < len(stack) - 1}


def _if_grouped(before: list[Node], after: list[Node]) -> list[Node]:
    """A bold row that merely equals its neighbour is no parent, unless there are real parents like it."""
    known = {node.at for top in before for node in top.walk() if node.parts}
    found = (node for top in after for node in top.walk() if node.at not in known)
    return (
        after
        if any(len(node.parts) > 1 or (node.parts and node.parts[0].rank > node.rank + 1) for node in found)
        else before
    )


def _upward(nodes: list[Node], starts: Starts) -> list[Node]:
    return _fold(nodes[::-1], starts, upward=True)[::-1]


def _fold(nodes: list[Node], starts: Starts, *, upward: bool = False, force: bool = False) -> list[Node]:
    """One pass, in which each row may take the rows on top of the stack as its parts."""
    stack: list[Node] = []
    sums: list[Sequence[float]] = [array("d", [0] * len(nodes[0].figures))] if nodes else []  # of the stack so far
    sections: list[int] = []
    floor = 0  # nothing reaches past a total whose own parts are not known yet
    for node in nodes:
        possible = [] if node.parts else [at for at in starts(node, stack, sections) if floor <= at < len(stack)]
        start = _best(node, stack, sums, possible, upward=upward) if possible else None
        if subtracts := start is None and node.may_subtract and not (upward or node.parts):
            start = _minuend(node, stack, sums, floor)
        if start is None and force and node.claim == Claim.SURE and not node.parts:
            start, subtracts = _likely(node, stack), False
        if start is not None:
            node = total_of(node, stack[start:])._replace(subtracts=subtracts)
            del stack[start:], sums[start + 1 :]
            while sections and sections[-1] > start:
                sections.pop()
        if node.parts or (stack and stack[-1].parts) or (stack[-1].opens if upward and stack else node.opens):
            sections.append(len(stack))
        stack.append(node)
        sums.append(array("d", map(operator.add, sums[-1], node.figures)))
        if node.claim == Claim.SURE and not node.parts and not force:
            floor = len(stack)
    return stack


def _splits_a_section(stack: list[Node], start: int) -> bool:
    """Whether it would take "Total wages" as a part, and leave behind the wages above."""
    if not start or stack[start].parts or stack[start - 1].parts:
        return False
    return stack[start].claim >= Claim.WORD > stack[start - 1].claim


def _best(node: Node, stack: list[Node], sums: list[Sequence[float]], starts: list[int], *, upward: bool) -> int | None:
    """The start that agrees in most columns. A year or a price may repeat by chance, so one part must match in most."""
    stated = [(column, figure) for column, figure in enumerate(node.figures) if figure]
    likely: set[int] = set()
    for at, figure in {stated[0], stated[-1], max(stated, key=lambda each: abs(each[1]))} if stated else ():
        wanted, margin = sums[-1][at] - figure, abs(figure) / 100
        likely.update([start for start in starts if abs(sums[start][at] - wanted) <= margin])
    found = []
    for start in (start for start in likely if upward or not _splits_a_section(stack, start)):
        parts, top, below = len(stack) - start, sums[-1], sums[start]
        slack = parts if node.claim >= Claim.WORD or node.rank < stack[-1].rank else 0
        gaps = [abs(figure - top[at] + below[at]) for at, figure in stated if close(figure, top[at] - below[at], slack)]
        if len(gaps) * 2 > len(stated) or (gaps and slack > 1):
            found.append((len(gaps), -round(sum(gaps), 6), parts > 1, -start))
    return -max(found)[-1] if found else None


def _minuend(node: Node, stack: list[Node], sums: list[Sequence[float]], floor: int) -> int | None:
    """Where the rows start whose first, less the rest, gives this one: income, costs, profit."""
    stated = [(column, figure) for column, figure in enumerate(node.figures) if figure]
    for start in reversed(range(max(len(stack) - REACH, floor), len(stack) - 1)):
        left = (stack[start].figures[at] - sums[-1][at] + sums[start + 1][at] for at, _ in stated)
        agreeing = sum(close(abs(figure), abs(rest), 0) for (_, figure), rest in zip(stated, left, strict=True))
        if agreeing and agreeing * 2 >= len(stated):
            return start
    return None


def _likely(node: Node, stack: list[Node]) -> int | None:
    """The rows since the last total or, for a bare "Total" with no such rows or a grand one, everything above."""
    start = len(stack)
    while start and not stack[start - 1].parts and stack[start - 1].claim < Claim.SURE:
        start -= 1
    if stack and ("grand" in node.label.casefold() or (start == len(stack) and not node.name)):
        return 0
    return start if start < len(stack) else None
