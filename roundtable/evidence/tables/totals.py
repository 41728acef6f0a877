"""Which rows of a table are left out so that each amount counts once, and what is too unclear to say."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from statistics import fmean, median
from typing import NamedTuple

from roundtable.evidence.tables.outline import OF_WHICH, RESTATES, Claim, Node, close, marked, unmarked

_INCOMING = re.compile(r"(?i)income|revenue|receipts|assets|einnahmen|erträge|recettes|ingresos|receitas|収入")
_OUTGOING = re.compile(r"(?i)expen|costs|payments|outgo|liabilit|ausgaben|aufw|dépenses|gastos|despesas|支出")
_NEARLY = 0.75  # of the sum of some rows: a figure this large may be their total, mistyped or out of date
_MOST_SIDES = 12


class Doubt(NamedTuple):
    """It stops a query that draws on two of its sides, or on its only one. `why` is said of the row `at`."""

    at: int
    why: str
    sides: Sequence[tuple[int, int]]  # each the first and last of some rows
    column: int | None = None  # if only this column is in doubt
    only_sums: bool = True  # of that column


class Structure(NamedTuple):
    left_out: set[int]
    totals: list[Node]  # outer ones first
    doubts: list[Doubt]
    is_whole: bool  # one row adds up all the others


def structure(nodes: list[Node]) -> Structure:
    """The plainest reading of the rows, unless another makes the sheet's own totals add up where that does not."""
    aside = {node.at for node in nodes[1:] if OF_WHICH.match(node.label)}
    aside |= {node.at for node in nodes[1:] if (node.claim or node.at >= nodes[-4:][0].at) and _is_mean(node, nodes)}
    aside |= {b.at for a, b in pairwise(nodes) if b.rank > a.rank + 1 and b.label.lower().startswith("dont ")}
    nodes = [node for node in nodes if node.at not in aside]
    plain = _judged(tops := marked(nodes, upward=False), aside)
    if not plain.totals and not plain.doubts:
        return plain._replace(doubts=list(_coincidences(tops)))

    def others() -> Iterator[Structure]:
        yield _judged(marked(nodes, upward=True), aside)
        if restating := {node.at for node in nodes if RESTATES.fullmatch(node.label)}:
            yield _judged(marked([node for node in nodes if node.at not in restating], upward=False), aside | restating)
        for start in (tops, nodes):
            yield from (_judged(marked(each, upward=False), aside) for each in unmarked(start))

    return next((each for each in others() if each.is_whole and not each.doubts), plain) if plain.doubts else plain


def _is_mean(node: Node, nodes: list[Node]) -> bool:
    """An average that is a formula, or that ends the table and has the figure of one."""
    if not (match := RESTATES.fullmatch(node.label)) or match[1]:
        return False
    rows = [each for each in nodes if not each.claim and not RESTATES.fullmatch(each.label)]
    count = sum(each.last + 1 - each.first for each in rows)
    ends = all(each.claim or RESTATES.fullmatch(each.label) for each in nodes if each.at > node.at)
    pairs = zip(node.figures, *(each.figures for each in rows), strict=True)
    columns = [(own, sum(column) / count, median(column)) for own, *column in pairs if own and count > 1]
    fits = (sum(close(each[0], each[middle], 2) for each in columns) for middle in (1, 2))
    return node.claim == Claim.SURE or (ends and max(fits) * 2 > len(columns))


def _judged(tops: list[Node], aside: set[int]) -> Structure:
    """A row that adds up is left out if it is marked as a total, or if a total that is marked depends on that."""
    tops = _settled(tops)
    recaps = _recaps(tops)
    tops = [top for top in tops if top.at not in recaps]
    totals, doubts = [], []
    waiting = [(top, False) for top in tops if top.parts]
    while waiting:
        node, is_vouched = waiting.pop()
        own, sides = (node.at, node.at), [(part.first, part.last) for part in node.parts]
        is_marked = node.claim == Claim.SURE or node.rank < node.parts[0].rank
        is_total = is_vouched or is_marked or ((node.claim == Claim.WORD or not node.label) and _evidence(node, 1) > 1)
        whole = [(sides[0][0], sides[-1][1])]
        every = sides if len(sides) <= _MOST_SIDES else whole
        if node.subtracts:
            doubts.append(Doubt(node.at, "is a difference of the rows above it, not their sum", [*every, own]))
        elif not is_total:
            doubts.append(Doubt(node.at, "equals the sum of the rows beside it, and may be their total", [own, *whole]))
        else:
            totals.append(node)
            for column, share in node.gaps().items():
                more, some = ("less", [sides[0], sides[-1]]) if 0 <= share < 1 else ("more", every)
                doubts.append(Doubt(node.at, f"is the sheet's own total, but its rows come to {more}", some, column))
        waiting += [(part, is_total and not node.subtracts) for part in node.parts if part.parts]
    left_out = aside | recaps | {node.at for node in totals}
    return Structure(left_out, totals, [*doubts, *_rivals(tops), *_loose_ends(tops)], len(tops) == 1)


def _settled(nodes: list[Node]) -> list[Node]:
    """Gives a plain "Total" that does not add up the rows since the last total, or else everything above."""
    stack: list[Node] = []
    for node in nodes:
        if node.claim == Claim.SURE and stack and not (node.parts or node.name):
            start = next((at for at in range(len(stack), 0, -1) if stack[at - 1].parts), 0) % len(stack)
            node = node.over(stack[start:])
            del stack[start:]
        stack.append(node)
    return stack


def _recaps(tops: list[Node]) -> set[int]:
    """The rows that only repeat totals from elsewhere in the table, as a summary does, and their own total."""
    totals = {_key(node): (top.at, node.name) for top in tops if top.parts for node in top.walk() if node.parts}
    found: set[int] = set()
    for top in tops if totals else ():
        if len(top.parts) > 1:
            repeats = all(not part.parts and totals.get(_key(part), [top.at])[0] != top.at for part in top.parts)
        else:
            repeats = not top.parts and bool(top.name) and totals.get(_key(top), (0, ""))[1].lower() == top.name.lower()
        found.update([node.at for node in top.walk()] if repeats else ())
    return found


def _loose_ends(tops: list[Node]) -> Iterator[Doubt]:
    """Rows that look like totals or parents but are not, and rows that the sheet's one total leaves out."""
    totals = [node for node in tops if node.parts]
    parents = {node.rank for node in totals if node.parts[0].rank > node.rank and not node.claim}
    is_sectioned = any(not node.label for node in totals) or any(b.first > a.last + 1 for a, b in pairwise(tops))
    for at, (node, after) in enumerate(zip(tops, [*tops[1:], *tops[-1:]], strict=True)):
        is_end = at in (0, len(tops) - 1)
        if node.parts:
            if node is not totals[-1] or node.claim < Claim.SURE or node.name or node.label.lower().startswith("sub"):
                continue
            why = "is the sheet's own total, and leaves out some of these rows"
            if any(each.claim and not each.name for each in totals[:-1]):
                continue  # each section has a plain "Total"
        elif node.claim == Claim.SURE and any(node.figures):
            why = "is called a total, but does not add up the rows beside it"
        elif RESTATES.fullmatch(node.label) and (is_end or _may_restate(node, tops[max(at - 30, 0) : at], after)):
            why = "may be an average or a share of the rows beside it, rather than one of them"
        elif (node.claim == Claim.WORD or (node.claim and not node.label and is_sectioned)) and _outweighs(
            node, *([n] for n in tops[max(at - 1, 0) : at + 2] if n.parts or not n.claim)
        ):
            why = "looks like a total, but does not add up the rows beside it"
        elif node.claim and is_end and _outweighs(node, tops[:at], tops[at + 1 :]):
            why = "may be a total, but does not add up the other rows"
        elif after.rank // 2 > node.rank // 2 or (after.rank > node.rank and node.rank in parents):
            why = "stands over the rows after it, but is not their sum"
        else:
            continue
        for first, last in ((0, node.first - 1), (node.last + 1, tops[-1].last)):
            if tops[0].first <= last >= first:
                yield Doubt(node.at, why, [(node.first, node.last), (first, last)])


def _may_restate(node: Node, before: list[Node], after: Node) -> bool:
    """Whether it ends a list or is the mean of the rows above, unlike "Average" in a list of ratings."""
    means = (fmean(sum(each.figures) for each in before[start:]) for start in range(len(before) - 1))
    ends = after.claim or after.first > node.last + 1 or node.label.lower().startswith("dont")
    return bool(ends) or any(close(sum(node.figures), mean, 2) for mean in means)


def _outweighs(node: Node, *sides: list[Node]) -> bool:
    columns = (each for rows in sides for each in zip(node.figures, *(row.figures for row in rows), strict=True))
    return any(0 < abs(sum(others)) * _NEARLY <= abs(own) for own, *others in columns)


def _rivals(tops: list[Node]) -> Iterator[Doubt]:
    """Sections that nothing adds together, and that look like two views of one amount, or like money in and out."""
    for one, other in combinations([node for node in tops if node.parts][-200:], 2):
        sides, labels = [(one.first, one.last), (other.first, other.last)], (one.label, other.label)
        if _key(one) == _key(other) and (one.claim or other.claim):
            yield Doubt(other.at, "equals an earlier total, so the two may be one amount broken down twice", sides)
        elif any(_INCOMING.search(a) and _OUTGOING.search(b) for a, b in (labels, labels[::-1])):
            yield Doubt(other.at, "totals one side of an account, and an earlier total the other", sides)


def _coincidences(nodes: list[Node]) -> Iterator[Doubt]:
    """Unmarked rows that add up most of a table. Two round figures often add up to a third, so that takes more."""
    ends = [(nodes[-1], nodes[:-1]), (nodes[0], nodes[1:])] if len(nodes) > 2 else []
    for tops in (*([end.over(rest)._replace(figures=end.figures)] for end, rest in ends), *unmarked(nodes)):
        groups = [node for top in tops for node in top.walk() if len(node.parts) > 1]
        is_whole = all(top.parts for top in tops)
        covers = len(groups) > 1 and sum(len(node.parts) + 1 for node in groups) * 2 > len(nodes)
        if (is_whole or covers) and sum(_evidence(node, 2) for node in groups) > 1:
            for node in groups:
                sides = [(node.at, node.at), (node.parts[0].first, node.parts[-1].last)]
                yield Doubt(node.at, "equals the sum of the rows beside it, and may be their total", sides)
            return


def _evidence(node: Node, digits: int) -> int:
    """How hard it is to put down to chance that it adds up: more so with more parts, columns and digits."""
    gaps = node.gaps()
    agreeing = [f"{abs(own):.0f}".strip("0") for at, own in enumerate(node.figures) if own and at not in gaps]
    weights = (min(len(node.parts) - 1, 2) + (len(each.removesuffix("5")) > digits) for each in agreeing)
    return sum(weights) * (len(agreeing) > len(gaps))


def _key(node: Node) -> tuple[float, ...]:
    return tuple(round(figure, 2) for figure in node.figures)
