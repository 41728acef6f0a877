"""Automatic clause numbers, which a document stores as a rule and not as text."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


class Level(NamedTuple):
    pattern: str  # such as `%1.%2`, for the counts of the first two levels
    style: str = "1"  # how one is written: 1, 01, a, A, i or I
    start: int = 1
    in_digits: bool = False  # whatever the styles of the levels above
    restarts: bool = True  # after an item of a level above


class Counts(dict[int, int]):
    """How far a list has come at each depth, from 0."""

    def next(self, levels: Mapping[int, Level], depth: int) -> str:
        """Count an item, and give its number followed by a space, or nothing if it shows none."""

        def level(at: int) -> Level:
            return levels.get(at, Level(""))

        def shown(match: re.Match[str]) -> str:
            at = int(match[1]) - 1
            style = "1" if level(depth).in_digits else level(at).style
            return numeral(self.setdefault(at, level(at).start), style)

        self[depth] = self.get(depth, level(depth).start - 1) + 1
        for deeper in [at for at in self if at > depth and level(at).restarts]:
            del self[deeper]
        number = re.sub("%([1-9])", shown, level(depth).pattern[:100]).strip()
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
