"""What a Word document keeps apart from its text: styles, and the rules that number its clauses."""

from collections import defaultdict
from collections.abc import Iterator

from roundtable.evidence.readers.numbering import Counts, Level
from roundtable.evidence.readers.package import Element
from roundtable.evidence.readers.prose import DEEPEST_STYLE, whole

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
OFF = ("0", "false", "off")

_NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}


def value(element: Element, *path: str) -> str | None:
    """A setting, or None if it is absent. One that is present without a value is on."""
    for name in path:
        if (element := next(element.iterchildren(W + name), None)) is None:
            return None
    return str(element.get(f"{W}val", "on"))


class Styles:
    def __init__(self, styles: Element, numbering: Element) -> None:
        self._styles = {each.get(f"{W}styleId", ""): each for each in styles.iter(f"{W}style")}
        self._rules = {each.get(f"{W}abstractNumId"): each for each in numbering.iter(f"{W}abstractNum")}
        self._lists = {each.get(f"{W}numId"): each for each in numbering.iter(f"{W}num")}
        self._levels: dict[str, dict[int, Level]] = {}
        self._counts: dict[str | None, Counts] = defaultdict(Counts)  # lists with one rule count on from each other
        self._inherited: dict[tuple[str | None, tuple[str, ...]], str | None] = {}

    def setting(self, element: Element, styles: tuple[str | None, ...], *path: str) -> str | None:
        """The element's own, or else that of the first of these styles to have one."""
        found = value(element, *path)
        for style in styles:
            if found is None and (style, path) not in self._inherited:
                values = (value(each, *path) for each in self._lineage(style))
                self._inherited[style, path] = next((each for each in values if each is not None), None)
            found = self._inherited[style, path] if found is None else found
        return found

    def number(self, paragraph: Element) -> str:
        """Call once for each paragraph, in order."""
        style = value(paragraph, "pPr", "pStyle")
        list_id = self.setting(paragraph, (style,), "pPr", "numPr", "numId")
        if list_id is None or list_id not in self._lists:
            return ""
        rule_id = self._rule_of(list_id)
        if list_id not in self._levels:
            self._levels[list_id] = self._begin(list_id, rule_id)
        depth = self.setting(paragraph, (style,), "pPr", "numPr", "ilvl")
        if depth is None and style:
            own = (each for each in self._rules.get(rule_id, ()) if value(each, "pStyle") == style)
            depth = next((each.get(f"{W}ilvl") for each in own), None)
        return self._counts[rule_id].next(self._levels[list_id], whole(depth, 0))

    def _lineage(self, style: str | None) -> Iterator[Element]:
        for _ in range(DEEPEST_STYLE):
            if style not in self._styles:
                return
            yield self._styles[style]
            style = value(self._styles[style], "basedOn")

    def _rule_of(self, list_id: str) -> str | None:
        rule_id = value(self._lists[list_id], "abstractNumId")
        if rule_id in self._rules and (link := value(self._rules[rule_id], "numStyleLink")):
            return next((key for key, rule in self._rules.items() if value(rule, "styleLink") == link), rule_id)
        return rule_id

    def _begin(self, list_id: str, rule_id: str | None) -> dict[int, Level]:
        """The levels of a list, at its first item, where it may restart the count."""
        holders = [each for each in (self._rules.get(rule_id), self._lists[list_id]) if each is not None]
        levels = {_depth(each): _level(each) for holder in holders for each in holder.iter(f"{W}lvl")}
        for override in self._lists[list_id].iter(f"{W}lvlOverride"):
            if (start := value(override, "startOverride")) and (depth := _depth(override)) in levels:
                levels[depth] = levels[depth]._replace(start=whole(start))
                self._counts[rule_id].pop(depth, None)
        return levels


def _depth(element: Element) -> int:
    return whole(element.get(f"{W}ilvl"), 0)


def _level(element: Element) -> Level:
    numerals = value(element, "numFmt") or ""
    return Level(
        pattern="" if numerals in ("bullet", "none") else value(element, "lvlText") or "",
        style=_NUMERALS.get(numerals, "1"),
        start=whole(value(element, "start"), 0),
        in_digits=value(element, "isLgl") not in (None, *OFF),
        restarts=value(element, "lvlRestart") != "0",
    )
