"""One walk through the markup of a document, a slide or a web page. Each format says only what its elements mean."""

import re
from collections.abc import Iterable
from typing import Any

from roundtable.evidence.readers.draft import Draft, Slot
from roundtable.evidence.readers.package import TRUE, Element

Look = dict[str, Any]  # the settings that apply to a text, under the format's own names

ON = "|".join(TRUE)
RAISED: Look = {"vertAlign": "superscript"}

_EFFECTS = {  # the settings that change what a text means, and how their values start when they do
    "hidden": {"vanish": ON, "display": "none"},
    "struck": {"strike": f"{ON}|sng|dbl", "dstrike": ON, "text-line-through-style": "(?!none)"},
    "raised": {"vertAlign": "super", "baseline": "[1-9]", "text-position": "super|[1-9]"},
}


def has(look: Look, effect: str) -> bool:
    return any(re.match(start, look[name]) for name, start in _EFFECTS[effect].items() if name in look)


class Styles(dict[str | None, tuple[str | None, Look]]):
    """By name, each style's parent and its own settings."""

    def look(self, name: str | None, reach: int = 20) -> Look:
        """`reach` is for a file that bases two styles on each other."""
        return self.look(self[name][0], reach - 1) | self[name][1] if name and name in self and reach else {}


class Walker:
    has_loose_text = True  # between its elements

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._run: list[str] = []
        self._number = ""  # waits for the first words of its item
        self._taken: list[str] | None = None  # the paragraphs of a cell or a note, which are no passages

    def visit(self, element: Element, look: Look) -> None:
        raise NotImplementedError

    def write(self, text: str, look: Look) -> None:
        if text and not has(look, "hidden"):
            self._run.append(self.draft.styled(text, struck=has(look, "struck"), superscript=has(look, "raised")))

    def inside(self, element: Element, look: Look) -> None:
        self._loose(element.text, look)
        for child in element:
            self.visit(child, look)
            self._loose(child.tail, look)

    def block(self, element: Element, look: Look, number: str = "") -> None:
        """A paragraph, or whatever else starts and ends one."""
        self._end()
        self._number = number or self._number
        self.inside(element, look)
        self._end()
        self._number = "" if number else self._number

    def table(self, element: Element, look: Look, rows: Iterable[Iterable[Slot]]) -> None:
        """One that is inside a cell or a note is read as paragraphs."""
        self._end()
        if self._taken is None:
            self.draft.table(rows)
        else:
            self.block(element, look)

    def text(self, element: Element, look: Look | None = None) -> str:
        """Its paragraphs, apart from the one in hand."""
        outer, taken = (self._run, self._number, self._taken), list[str]()
        self._run, self._number, self._taken = [], "", taken
        self.block(element, look or {})
        self._run, self._number, self._taken = outer
        return "\n".join(taken)

    def _loose(self, text: str | None, look: Look) -> None:
        if text and self.has_loose_text:
            self.write(text if "pre" in look else re.sub(r"\s+", " ", text), look)

    def _end(self) -> None:
        if text := "".join(self._run).strip():
            (self.draft.paragraph if self._taken is None else self._taken.append)(self._number + text)
            self._number = ""
        self._run.clear()
