"""Joins the letters on a PDF page into phrases: words that follow each other on one line."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from roundtable.evidence.readers.text import raised

LEADS = re.compile(r"[$€£¥•◦▪‣·☐☒\ue000-\uf8ff]")  # belongs to what follows, however far off that is
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


@dataclass(slots=True, eq=False)
class Box:
    text: str
    left: float
    right: float
    bottom: float
    top: float

    @property
    def size(self) -> float:
        return self.top - self.bottom

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def begins_midway(self) -> bool:
        """As a line in the middle of a sentence does."""
        return self.text[0].islower()

    def is_level_with(self, other: "Box") -> bool:
        return min(self.top, other.top) - max(self.bottom, other.bottom) >= 0.5 * min(self.size, other.size)

    def is_raised_after(self, other: "Box") -> bool:
        return self.size < 0.85 * other.size and self.bottom > other.bottom + 0.2 * other.size

    def holds(self, other: "Box") -> bool:
        return self.bottom < other.middle < self.top and self.overlap(other) > 0

    def overlap(self, other: "Box") -> float:
        return min(self.right, other.right) - max(self.left, other.left)


def struck(letters: list[Box], lines: list[Box]) -> set[Box]:
    """The letters that a line runs through from end to end. A rule or a chart's grid goes on past them."""
    found: set[Box] = set()
    by_height = sorted((each for each in letters if each.size), key=lambda each: each.middle) if lines else []
    for line in lines:
        first, last = (bisect_left(by_height, line.middle + step, key=lambda each: each.middle) for step in (-8, 8))
        crossed = [
            each
            for each in by_height[first:last]
            if abs(each.middle - line.middle) < 0.2 * each.size
            and line.left < (each.left + each.right) / 2 < line.right
        ]
        if sum(each.width for each in crossed) > 0.65 * line.width:
            found.update(crossed)
    return found


def phrases(letters: Iterable[Box]) -> list[Box]:
    """In the order in which they were drawn."""
    found: list[Box] = []
    last, spaced, was_raised = None, False, False  # the last letter that was not raised
    for letter in letters:
        if letter.text == " ":
            spaced = True
            continue
        if last and _continues(found[-1], last, letter, spaced):
            phrase, is_raised = found[-1], letter.is_raised_after(last)
            touches = (is_raised or was_raised) and letter.left - phrase.right < 0.12 * last.size
            phrase.text += " " if spaced and not touches else ""
            phrase.text += raised(letter.text) if is_raised and letter.text.isdigit() else letter.text
            phrase.left, phrase.right = min(phrase.left, letter.left), max(phrase.right, letter.right)
            last, was_raised = last if is_raised else letter, is_raised
        else:
            found.append(Box(letter.text, letter.left, letter.right, letter.bottom, letter.top))
            last, was_raised = letter, False
        spaced = False
    return [phrase for run in _evenly_spaced(found) for phrase in _unjustified(run)]


def _continues(phrase: Box, last: Box, letter: Box, spaced: bool) -> bool:
    size, gap = max(last.size, letter.size), letter.left - phrase.right
    if not last.is_level_with(letter):
        return False
    if gap < -size:
        return letter.right > phrase.left - size and bool(_RIGHT_TO_LEFT.search(phrase.text[-20:] + letter.text))
    if LEADS.fullmatch(phrase.text):
        return gap < 3 * size
    between_figures = spaced and last.text.isdigit() and letter.text.isdigit()
    return gap < (0.55 if between_figures else 0.9) * size


def _evenly_spaced(boxes: list[Box]) -> Iterator[list[Box]]:
    run: list[Box] = []
    for box in boxes:
        if run:
            gap = box.left - run[-1].right
            is_even = len(run) == 1 or abs(gap - (run[1].left - run[0].right)) < 0.1 * box.size
            if not (is_even and 0 < gap < 4 * box.size and box.is_level_with(run[-1])):
                yield run
                run = []
        run.append(box)
    yield run


def _unjustified(run: list[Box]) -> list[Box]:
    """Words that were spread out to fill a line are one phrase, and not the cells of a row."""
    if len(run) < 3 or sum(box.begins_midway for box in run) * 2 <= len(run):
        return run
    return [Box(" ".join(box.text for box in run), run[0].left, run[-1].right, run[0].bottom, run[0].top)]
