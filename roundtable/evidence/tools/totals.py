"""Which rows of a table may be added together, and when its structure is too unclear to say."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, takewhile
from threading import Lock
from typing import NamedTuple
from weakref import finalize

from roundtable.evidence.source import Table
from roundtable.evidence.tools import outline
from roundtable.evidence.tools.outline import Claim, Node
from roundtable.stems import keywords

_INCOMING = re.compile(r"income|revenue|receipts|assets|einnahmen|erträge|recettes|ingresos|receitas|収入", re.I)
_OUTGOING = re.compile(r"expen|costs|payments|outgo|liabilit|ausgaben|aufw|dépenses|gastos|despesas|支出", re.I)
_RECAP = re.compile(r"r[eé]cap|summary|zusammenfassung|übersicht|resum[eo]|総括|再掲", re.I)
_MAY_BE_TOTAL = "equals the sum of the rows beside it, and may be their total"
_MOST_COMPARED = 200
_NEARLY = 0.75  # of the sum of some rows: a figure this large may be their total, mistyped or out of date
_TELLING = 10  # smaller figures often add up by chance
_MOST_NAMES = 20  # over one row: running totals nest without end

Span = tuple[int, int]  # the first and last of some rows


class Doubt(NamedTuple):
    """It applies to any sum that draws on two of its spans. `why` is said of the row `at`."""

    at: int
    why: str
    spans: Sequence[Span]

    def applies(self, chosen: Sequence[int]) -> bool:
        return sum(_count(chosen, span) > 0 for span in self.spans) > 1


class Total(NamedTuple):
    """What is kept of a node. `short` and `over` are the columns in which its parts come to less, or more."""

    at: int
    span: Span
    parts: Sequence[Span]
    names: tuple[str, str]
    label_column: int
    short: frozenset[int]
    over: frozenset[int]
    adds_up: bool  # in some column
    leaves: Sequence[int]  # by column, how many rows under it have a figure


class Verdict(NamedTuple):
    doubt: Doubt | None = None  # if there is one, no figure may be given
    remarks: Sequence[tuple[str, int]] = ()  # each with the row that it is about


class Structure:
    """`left_out` has the positions of the totals, and of the rows that repeat them."""

    def __init__(self, nodes: list[Node], aside: set[int], *, counts_struck: bool) -> None:
        self.counts_struck = counts_struck
        recaps = _recaps(nodes)
        nodes = [node for node in nodes if node.at not in recaps]
        found = [node for top in nodes for node in top.walk() if node.parts]
        self.left_out = aside | recaps | {node.at for node in found}
        self.totals = [_total(node) for node in found if not node.subtracts]  # outer ones first
        self.doubts = [
            *(
                Doubt(n.at, "is a difference of the rows above it, not their sum", _spans(n.parts))
                for n in found
                if n.subtracts
            ),
            *_rivals(nodes),
            *_loose_ends(nodes),
        ]

    @property
    def faults(self) -> int:
        return len(self.doubts) + sum(not total.adds_up for total in self.totals)

    def groups(self, column: int) -> dict[int, tuple[str, ...]]:
        """By row, the names that the totals over it give it in this column, from the outermost in."""
        named: dict[int, tuple[str, ...]] = {}
        for total in self.totals:
            if total.label_column == column and total.names[1] and len(named.get(total.at, ())) < _MOST_NAMES:
                for at in range(total.span[0], total.span[1] + 1):
                    named[at] = named.get(at, ()) + total.names
        return named

    def judge(self, chosen: Sequence[int], summed: int | None) -> Verdict:
        """Whether the rows at these positions may be taken together. `summed` is the column, if it is to be added."""
        if doubt := next((doubt for doubt in self.doubts if doubt.applies(chosen)), None):
            return Verdict(doubt)
        remarks = []
        for total in self.totals:
            taken = _count(chosen, total.span)
            is_whole = summed is not None and taken >= total.leaves[summed]
            is_over = summed in total.over if summed is not None else bool(total.over) and not total.adds_up
            if is_over or summed in total.short:
                more = "more" if is_over else "less"
                doubt = Doubt(total.at, f"is the sheet's own total, but its rows come to {more}", total.parts)
                if doubt.applies(chosen) if is_over else is_whole and taken:
                    return Verdict(doubt)
                remarks += [("rows may be missing, to judge by the total at", total.at)] if taken else []
            elif is_whole and summed is not None and taken == len(chosen) and not self.counts_struck:
                remarks.append(("agrees with the total at", total.at))
        return Verdict(None, remarks[:1])


_BY_TABLE: dict[int, Structure] = {}
_lock = Lock()


def structure(table: Table) -> Structure:
    """Worked out on first use, one table at a time for the sake of memory, and kept as long as the table."""
    if id(table) not in _BY_TABLE:
        with _lock:
            if id(table) not in _BY_TABLE:
                found = _likeliest(table, counts_struck=False)
                if found.faults and any(row.struck for row in table.rows):
                    found = min(found, _likeliest(table, counts_struck=True), key=lambda each: each.faults)
                _BY_TABLE[id(table)] = found
                finalize(table, _BY_TABLE.pop, id(table), None)
    return _BY_TABLE[id(table)]


def _likeliest(table: Table, *, counts_struck: bool) -> Structure:
    """Arithmetic alone makes a total only if the sheet's own then adds up, or if chance could hardly explain it."""
    rows, aside = outline.nodes_of(table.rows, with_struck=counts_struck)
    nodes = outline.marked(rows)

    def built(tops: list[Node], aside: set[int] = aside) -> Structure:
        return Structure(outline.settled(tops), aside, counts_struck=counts_struck)

    plain = built(nodes)
    if plain.faults:
        claims = {node.at for node in rows if node.claim}

        def is_proven(found: Structure, whole: Span) -> bool:
            return not found.faults and any(total.span == whole and total.at in claims for total in found.totals)

        if 0 < len(sure := [node for node in rows if not node.may_restate]) < len(rows):
            without = built(outline.marked(sure), aside | {node.at for node in rows if node.may_restate})
            if is_proven(without, _span(sure)):
                return without
        others = (built(outline.marked(each)) for start in (nodes, rows) for each in outline.unmarked(start))
        return next((each for each in others if is_proven(each, _span(nodes))), plain)
    for tops in _groupings(nodes) if not plain.totals else ():
        groups = [node for top in tops for node in top.walk() if len(node.parts) > 1]
        if _evidence(groups, _TELLING) >= 4 and len(groups) > 1 and all(node.parts for node in tops):
            return built(tops)
        if _evidence(groups) >= 2:
            plain.doubts += [Doubt(n.at, _MAY_BE_TOTAL, [(n.at, n.at), _span(n.parts)]) for n in groups]
            break
    return plain


def _evidence(groups: list[Node], least: float = 0) -> int:
    return sum(node.agreements(least) * min(len(node.parts) - 1, 2) for node in groups)


def _groupings(nodes: list[Node]) -> Iterator[list[Node]]:
    """The ways in which arithmetic alone puts every row in a group, and then those with most rows in several."""
    ways = list(outline.unmarked(nodes))
    yield from (tops for tops in ways if all(node.parts for node in tops))
    for own, rest in ((nodes[-1], nodes[:-1]), (nodes[0], nodes[1:])) if len(nodes) > 2 else ():
        node, stated = outline.total_of(own, rest), [column for column, figure in enumerate(own.figures) if figure]
        if sum(outline.close(own.figures[at], node.sum(at), 0) for at in stated) * 2 > len(stated):
            yield [node]
    for tops in ways:
        groups = [node for node in tops if len(node.parts) > 1]
        if len(groups) > 1 and sum(1 for group in groups for _ in group.walk()) * 2 > len(nodes):
            yield tops


def _recaps(tops: list[Node]) -> set[int]:
    """The rows that only repeat totals from elsewhere in the table, as a summary does, and their own total."""
    totals: dict[tuple[float, ...], list[tuple[Node, Node]]] = defaultdict(list)
    for top in tops:
        for node in top.walk():
            if node.parts and any(node.figures):
                totals[_key(node)].append((top, node))

    def repeated(row: Node, top: Node) -> list[Node]:
        return [node for other, node in totals.get(_key(row), ())[:20] if other is not top]

    found: set[int] = set()
    for top in tops if totals else ():
        is_headed = _RECAP.search(top.heading) and any(not _RECAP.search(n.heading) for n in repeated(top, top))
        if is_headed or (len(top.parts) > 1 and all(not part.parts and repeated(part, top) for part in top.parts)):
            found.update(node.at for node in top.walk())
        elif not top.parts and any(
            top.claim >= Claim.WORD or {*keywords(top.label)} & {*keywords(n.name)} for n in repeated(top, top)
        ):
            found.add(top.at)
    return found


def _loose_ends(tops: list[Node]) -> Iterator[Doubt]:
    """Rows that look like totals or parents but are not, and rows that the sheet's one total leaves out."""
    whole = _span(tops) if tops else (0, 0)
    parents = {node.rank for node in tops if node.parts and node.parts[0].rank > node.rank and not node.claim}
    for at, (node, following) in enumerate(zip(tops, [*tops[1:], None], strict=False)):
        others = [(whole[0], node.at - 1), (node.at + 1, whole[1])]
        if node.parts:
            if node.claim == Claim.HINT and node.is_record and node.label_column:  # "All staff" may only describe it
                yield Doubt(node.at, _MAY_BE_TOTAL, _spans(node.parts))
            continue
        if node.is_called_total:
            why = "is called a total, but does not add up the rows beside it"
            yield from (Doubt(node.at, why, [(node.at, node.at), span]) for span in others)
        elif node.may_restate:
            why = "may be an average or a share of the rows beside it, rather than one of them"
            yield from (Doubt(node.at, why, [(node.at, node.at), span]) for span in others)
        elif node.claim and any(_outweighs(node, rows) for rows in _possible_parts(tops, at)):
            why = "looks like a total, but does not add up the rows beside it"
            yield from (Doubt(node.at, why, [(node.at, node.at), span]) for span in others)
        elif following and (
            following.rank // 2 > node.rank // 2 or (following.rank > node.rank and node.rank in parents)
        ):
            why = "stands over the rows after it, but is not their sum"
            yield Doubt(node.at, why, [(node.at, node.at), others[1]])
    totals = [node for node in tops if node.parts]
    if len(tops) > 1 and totals and totals[-1].claim == Claim.SURE and not totals[-1].name:
        last = totals[-1]
        is_grand = "grand" in last.label.casefold() or all(node.name or not node.claim for node in totals[:-1])
        if is_grand and not last.label.casefold().startswith(("sub", "sous", "zwischen", "小")):
            outside = [(whole[0], last.first - 1), (last.last + 1, whole[1])]
            why = "is the sheet's own total, and leaves out some of these rows"
            yield from (Doubt(last.at, why, [(last.first, last.last), span]) for span in outside)


def _possible_parts(tops: list[Node], at: int) -> Iterator[list[Node]]:
    """The least that a row would add up if it were a total. A mere hint counts only in the first or last row."""
    if tops[at].claim == Claim.WORD:
        for side in (tops[max(at - 2, 0) : at][::-1], tops[at + 1 : at + 3]):
            yield side if len(side) > 1 else []
            yield [node for node in side[:1] if node.parts or not node.claim]
    elif at in (0, len(tops) - 1):
        rest = tops[:at][::-1] if at else tops[1:]
        run = list(takewhile(lambda node: not node.claim and not node.parts, rest))
        yield run if len(run) > 1 else rest


def _outweighs(node: Node, rows: list[Node]) -> bool:
    sums = (abs(sum(row.figures[column] for row in rows)) for column in range(len(node.figures)))
    return any(0 < added * _NEARLY <= abs(own) for own, added in zip(node.figures, sums, strict=True))


def _rivals(tops: list[Node]) -> Iterator[Doubt]:
    """Sections that nothing adds together, and that look like two views of one amount, or like money in and out."""
    for one, other in combinations([node for node in tops if node.parts][-_MOST_COMPARED:], 2):
        spans = _spans([one, other])
        if _key(one) == _key(other) and any(one.figures) and (one.claim or other.claim):
            yield Doubt(other.at, "equals an earlier total, so the two may be one amount broken down twice", spans)
        elif any(
            _INCOMING.search(a.label) and _OUTGOING.search(b.label) and not _OUTGOING.search(a.label)
            for a, b in ((one, other), (other, one))
        ):
            yield Doubt(other.at, "totals one side of an account, and an earlier total the other", spans)


def _total(node: Node) -> Total:
    wrong = [column for column in range(len(node.figures)) if not node.agrees(column)]
    short = frozenset(column for column in wrong if 0 <= node.sum(column) / (node.figures[column] or 1) < 1)
    names = node.label, node.name
    adds_up = not wrong or node.agreements() > 0
    over = frozenset(wrong) - short
    return Total(
        node.at, _span([node]), _spans(node.parts), names, node.label_column, short, over, adds_up, node.counts
    )


def _key(node: Node) -> tuple[float, ...]:
    return tuple(round(figure, 2) for figure in node.figures)


def _span(nodes: Sequence[Node]) -> Span:
    return nodes[0].first, nodes[-1].last


def _spans(nodes: Sequence[Node]) -> list[Span]:
    return [(node.first, node.last) for node in nodes]


def _count(positions: Sequence[int], span: Span) -> int:
    return bisect_left(positions, span[1] + 1) - bisect_left(positions, span[0])
