"""Finds which rows of a table add up which others.

Words, formulas, indents and bold type say which rows may be totals. Arithmetic says what each is the total of.
"""

import operator
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

from roundtable.evidence.source import Row

REACH = 60  # how far back a total looks, beyond the starts of sections
BLOCK = 1_000  # rows

TOTAL_WORD = re.compile(
    r"(?i)\b(?:(?:grand |sub-? ?|sous-)?tota(?:ls?|le|al|ux|les|is)(?: g[eé]n[eé]ral| geral)?"
    r"|(?:zwischen|gesamt|end)?summe|(?:ins)?gesamt(?:ergebnis)?|totalt|summa|yhteensä|i alt|razem|celkem|összesen"
    r"|toplam|итого|всего)\b|[合小総]計|[合小总]计|합계|^(?:suma?|計):?$"
)
_MAY_TOTAL = re.compile(
    r"(?i)^(?:(?:all|overall|combined|alle|tous|todos)\b ?(?:les |los )?|gesamt|ensemble ?)\w*(?: combined| \(.*)?$"
    r"|\b(?:net|netto|surplus|deficit|profit|loss|difference|balance|margin|ebit(?:da)?|operating income|remaining"
    r"|saldo|ergebnis|überschuss|gewinn|solde|résultat|resultado|beneficio|lucro)\b(?! \d\d\b)|利益|差引"
)
OF_WHICH = re.compile(r"(?i)\W*(?:(?:of which|thereof|davon|darunter|de los cuales|dos quais)\b|うち)")
RESTATES = re.compile(  # "dont" is French for "of which", or the start of "Dont know"
    r"(?i)\W*(?:(dont\b.*)|average|avg|mean|median|durchschnitt|mittelwert|moyenne|promedio|média|平均)\W*"
)
_REFERENCE = re.compile(r"[!-~]*\d")  # or a date


class Claim(IntEnum):
    """How plainly a row says that it is a total."""

    NONE = 0
    HINT = 1  # "All staff", "Net income", or no label
    WORD = 2  # "Total Energies", in a row that is described as fully as the others
    SURE = 3  # "Total", "Total wages", or a formula


class Node(NamedTuple):
    """A row with figures and, if it is a total, its parts. It spans the rows from `first` to `last`."""

    first: int
    last: int
    at: int
    label: str
    figures: Sequence[float]  # zero where it has none
    claim: Claim
    rank: int  # lower for a row that stands out more
    parts: tuple["Node", ...] = ()
    subtracts: bool = False  # it is its first part less the others

    def walk(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += node.parts

    @property
    def name(self) -> str:
        """What it is the total of: "North", for "North Total"."""
        return TOTAL_WORD.sub("", self.label).strip(" :*-–").removeprefix("for ")

    def over(self, parts: Sequence["Node"]) -> "Node":
        figures = [own or sum(part.figures[column] for part in parts) for column, own in enumerate(self.figures)]
        parts = tuple(sorted(parts))
        first, last = min(self.at, parts[0].first), max(self.at, parts[-1].last)
        return self._replace(parts=parts, figures=figures, first=first, last=last)

    def gaps(self) -> dict[int, float]:
        """By column, how much its parts come to, as a share of its own figure, where that is not the whole."""
        sums = map(sum, zip(*(part.figures for part in self.parts), strict=True))
        pairs = enumerate(zip(self.figures, sums, strict=True))
        return {at: added / own for at, (own, added) in pairs if own and not close(own, added, len(self.parts))}


Starts = Callable[[Node, list[Node], list[int]], Iterable[int]]  # where in the stack a row's parts may start


def close(stated: float, added: float, parts: int) -> bool:
    """Equal but for the rounding of each part, and never by more than 1%."""
    if (gap := abs(stated - added)) > abs(stated) / 100:
        return gap < 1e-9
    step = next((step for step in (1, 0.1, 0.01) if abs(stated / step - round(stated / step, 0)) < 1e-6), 1e-6)
    return gap <= max(step * parts / 2 * (parts > 1), abs(stated) * 1e-11)


def nodes_of(rows: Sequence[Row]) -> Iterator[Node]:
    """The rows that have figures. Deep in a long run of plain rows, a whole block of them is one node."""
    described = int(any(isinstance(cell, str) for row in rows[:20] for cell in row.cells))  # labels in the row before
    blocks = [rows[first : first + BLOCK] for first in range(0, len(rows), BLOCK)]
    sums = [[], *map(_plain_sums, blocks[:-1]), [], []]
    for number, block in enumerate(blocks):
        first = number * BLOCK
        if all(sums[number : number + 3]):
            yield Node(first, first + BLOCK - 1, first, "rows", sums[number + 1], Claim.NONE, 1)
            continue
        for at, row in enumerate(block, first):
            labels = [cell for cell in row.cells if type(cell) is str]
            if len(labels) + row.cells.count(None) == len(row.cells):
                continue
            label = max(labels, key=_claim, default="")
            claim = _claim(label) if labels else Claim.HINT if described else Claim.NONE
            is_bare = len(labels) < max(described, 2)
            if row.formula or (claim is Claim.WORD and (is_bare or TOTAL_WORD.fullmatch(label))):
                claim = Claim.SURE
            else:
                described = len(labels) or described
            figures = [cell if type(cell) is float else 0.0 for cell in row.cells]
            yield Node(at, at, at, label, figures, claim, 2 * row.depth + (not row.bold))


def _plain_sums(rows: Sequence[Row]) -> list[float]:
    """What each column comes to, if every row has a label and a figure, and nothing marks any of them."""
    columns = [*zip(*(row.cells for row in rows), strict=True)]
    kinds = [set(map(type, column)) for column in columns]
    if {str} not in kinds or {float} not in kinds or any(row.depth or row.bold or row.formula for row in rows):
        return []
    labels = filterfalse(_REFERENCE.fullmatch, {cell for column in columns for cell in column if type(cell) is str})
    if any(_claim(label) or OF_WHICH.match(label) or RESTATES.fullmatch(label) for label in labels):
        return []
    return [sum([cell for cell in column if type(cell) is float]) for column in columns]


@lru_cache(maxsize=4096)
def _claim(label: str) -> Claim:
    if _REFERENCE.fullmatch(label):
        return Claim.NONE
    return Claim.WORD if TOTAL_WORD.search(label[:80]) else Claim.HINT if _MAY_TOTAL.search(label[:80]) else Claim.NONE


def marked(nodes: list[Node], *, upward: bool) -> list[Node]:
    """Folds up the rows that are marked in some way and do add up, first those over their parts or those under."""
    for way in (True, False) if len({node.rank for node in nodes}) > 1 else ():
        styled = fold(nodes, _outranked, upward=way)
        found = (node for top in styled for node in top.walk() if node.parts)
        if any(len(node.parts) > 1 or node.parts[0].rank > node.rank + 1 for node in found):
            nodes = styled  # a bold row that merely equals its neighbour is no parent, unless there are real ones
    for way in (upward, not upward):
        nodes = fold(nodes, _claimed, upward=way) if any(node.claim and not node.parts for node in nodes) else nodes
    return nodes


def unmarked(nodes: list[Node]) -> Iterator[list[Node]]:
    """Each way to fold up rows on arithmetic alone, as for a pivot table that was saved as CSV."""
    for fewest in (2, 1) if len(nodes) <= 2_000 else ():

        def starts(node: Node, stack: list[Node], _: list[int], fewest: int = fewest) -> Iterable[int]:
            return () if node.claim else range(max(len(stack) - REACH, 0), len(stack) - fewest + 1)

        yield from (fold(nodes, starts, upward=way) for way in (True, False))


def fold(nodes: list[Node], starts: Starts, *, upward: bool) -> list[Node]:
    """One pass, in which each row may take the rows on top of the stack as its parts."""
    stack: list[Node] = []
    sums: list[Sequence[float]] = [[0.0] * len(node.figures) for node in nodes[:1]]  # of the stack so far
    sections: list[int] = []  # where rows follow a total or a heading
    for node in reversed(nodes) if upward else nodes:
        possible = () if node.parts else starts(node, stack, sections)
        if possible and (found := _best(node, stack, sums, possible, upward=upward)):
            start, node = found
            del stack[start:], sums[start + 1 :]
            while sections and sections[-1] > start:
                sections.pop()
        if stack and (node.parts or stack[-1].parts or max(node.at - stack[-1].last, stack[-1].at - node.last) > 1):
            sections.append(len(stack))
        stack.append(node)
        sums.append(tuple(map(operator.add, sums[-1], node.figures)))
    return stack[::-1] if upward else stack


def _outranked(node: Node, stack: list[Node], _: list[int]) -> Iterable[int]:
    start = len(stack)
    while start and stack[start - 1].rank > node.rank and (stack[start - 1].parts or not stack[start - 1].claim):
        start -= 1
    return () if node.claim >= Claim.WORD else [start]


def _claimed(node: Node, stack: list[Node], sections: list[int]) -> Iterable[int]:
    """A row that is surely a total may add up any rows. Another must add up a whole section."""
    if node.claim == Claim.SURE:
        return {0, *sections[-REACH:], *range(max(len(stack) - REACH, 0), len(stack))}
    return {at for at in (0, *sections[-REACH:]) if at < len(stack) - 1} if node.claim else ()


def _best(
    node: Node, stack: list[Node], sums: list[Sequence[float]], starts: Iterable[int], *, upward: bool
) -> tuple[int, Node] | None:
    """The start that agrees in most columns. A year or a price may repeat by chance, so one part must match in most."""
    stated, top = [(column, figure) for column, figure in enumerate(node.figures) if figure], sums[-1]
    found = []
    for start in (start for start in starts if start < len(stack)):
        parts, below, head = len(stack) - start, sums[start], stack[start].figures
        slack = parts if node.claim >= Claim.WORD or node.rank < stack[-1].rank else 0
        gaps = [abs(own - top[at] + below[at]) for at, own in stated if close(own, top[at] - below[at], slack)]
        if len(gaps) * 2 > len(stated) or (gaps and slack > 1):
            found.append((len(gaps), -round(sum(gaps), 6), parts > 1, -start))
        elif node.claim and parts > 1 and not upward:  # income, costs, profit
            left = [close(abs(own), abs(2 * head[at] - top[at] + below[at]), 0) for at, own in stated]
            found += [(0, 0, False, -start)] if any(left) and sum(left) * 2 >= len(left) else []
    if not found:
        return None
    agreeing, *_, back = max(found)
    return -back, node.over(stack[-back:])._replace(subtracts=not agreeing)
