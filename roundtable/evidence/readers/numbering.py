"""Automatic clause numbers, which a document stores as a rule and not as text."""

import re
from collections import defaultdict
from typing import NamedTuple

from roundtable.evidence.readers.package import TRUE, Element, attributes, settings, whole

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}


class Level(NamedTuple):
    pattern: str = ""  # such as `%1.%2`, for the counts of the first two levels
    style: str = "1"  # how one is written: 1, 01, a, A, i or I
    start: int = 1
    in_digits: bool = False  # whatever the styles of the levels above
    restarts: bool = True  # after an item of a level above


def count(counts: dict[int, int], levels: dict[int, Level], depth: int) -> str:
    """Counts an item of a list, by depth from 0. Gives its number followed by a space, or nothing if it shows none."""
    levels = defaultdict(Level, levels)

    def shown(match: re.Match[str]) -> str:
        at = int(match[1]) - 1
        return numeral(counts.setdefault(at, levels[at].start), "1" if levels[depth].in_digits else levels[at].style)

    counts[depth] = counts.get(depth, levels[depth].start - 1) + 1
    for deeper in [at for at in counts if at > depth and levels[at].restarts]:
        del counts[deeper]
    number = re.sub("%([1-9])", shown, levels[depth].pattern[:100]).strip()
    return number and f"{number} "


def numeral(number: int, style: str) -> str:
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number).zfill(2 if style == "01" else 1)
    text = ""
    if style in "aA":
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        for letters, value in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    return text.upper() if style.isupper() else text


class WordLists:
    """Word's lists each follow a rule, and those with one rule count on from each other."""

    def __init__(self, numbering: Element) -> None:
        rules = {attributes(rule).get("abstractNumId"): rule for rule in numbering.iter("{*}abstractNum")}
        linked = {settings(rule).get("styleLink", ""): rule for rule in rules.values()}
        self._rules = {key: linked.get(settings(rule).get("numStyleLink", "?"), rule) for key, rule in rules.items()}
        self._lists = {attributes(each).get("numId", ""): each for each in numbering.iter("{*}num")}
        self._levels: dict[Element, dict[int, Level]] = {}
        self._counts: dict[Element, dict[int, int]] = defaultdict(dict)

    def number(self, paragraph: dict[str, str]) -> str:
        """Call once with the settings of each paragraph, in order."""
        if (own := self._lists.get(paragraph.get("numId", "?"))) is None:
            return ""
        rule = self._rules.get(settings(own).get("abstractNumId"), own)
        if own not in self._levels:  # at its first item, a list may restart the count
            levels = self._levels[own] = {_depth(lvl): _level(lvl) for it in (rule, own) for lvl in it.iter("{*}lvl")}
            for override in own.iter("{*}lvlOverride"):
                if (start := settings(override).get("startOverride")) and (depth := _depth(override)) in levels:
                    levels[depth] = levels[depth]._replace(start=whole(start))
                    self._counts[rule].pop(depth, None)
        of_style = (_depth(lvl) for lvl in rule if settings(lvl).get("pStyle", "?") == paragraph.get("pStyle"))
        depth = whole(paragraph["ilvl"], 0) if "ilvl" in paragraph else next(of_style, 0)
        return count(self._counts[rule], self._levels[own], depth)


def _depth(element: Element) -> int:
    return whole(attributes(element).get("ilvl"), 0)


def _level(element: Element) -> Level:
    own = defaultdict(str, settings(element))
    pattern, style = own["lvlText"] * (own["numFmt"] not in ("bullet", "none")), _NUMERALS.get(own["numFmt"], "1")
    return Level(pattern, style, whole(own["start"], 0), own["isLgl"] in TRUE, own["lvlRestart"] != "0")
