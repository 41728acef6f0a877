"""OpenDocument text, read as a Word document is."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import repeat

from roundtable.evidence.readers.grid import check_size
from roundtable.evidence.readers.numbering import Counts, Level
from roundtable.evidence.readers.package import Element, Package, attribute, tag
from roundtable.evidence.readers.prose import DEEPEST_STYLE, Prose, Slot, whole
from roundtable.evidence.readers.text import raised
from roundtable.evidence.source import Source

_UNSEEN = {"tracked-changes", "annotation", "number", "desc", "title", "binary-data", "forms"}
_MARKS = {"s": " ", "tab": " ", "line-break": "\n"}
_OUTLINE = "Outline"  # the list that numbers headings


def read_odt(name: str, data: bytes) -> Source:
    return _Document(name, Package(data)).read()


def add_margins(prose: Prose, styles: Element) -> None:
    """The pages' headers and footers, without the fields that a program fills in."""
    for margin in styles.iterfind(".//{*}master-page/*"):
        if attribute(margin, "display") != "false":
            texts = margin.xpath(".//*[local-name()='p' or local-name()='span' or local-name()='a']/text()")
            prose.aside(f"page {tag(margin)[:6]}", " ".join(texts))


class _Document:
    def __init__(self, name: str, package: Package) -> None:
        self._package, self._prose = package, Prose(name)
        self._content = package.xml("content.xml")
        parts = (package.xml("styles.xml"), self._content)
        add_margins(self._prose, parts[0])
        self._styles = {attribute(each, "name"): each for part in parts for each in part.iter("{*}style")}
        self._lists = {
            attribute(each, "name") if tag(each) == "list-style" else _OUTLINE: dict(map(_level, each))
            for part in parts
            for each in part.iter("{*}list-style", "{*}outline-style")
        }
        self._counts: dict[str, Counts] = defaultdict(Counts)
        self._notes: list[tuple[str, str]] = []

    def read(self) -> Source:
        for body in self._content.iterchildren("{*}body"):
            for block in self._blocks(body):
                if isinstance(block, str):
                    self._prose.paragraph(block)
                else:
                    self._prose.table(self._rows(block))
        for place, text in self._notes:
            self._prose.paragraph(text, place)
        return self._prose.source()

    def _blocks(self, parent: Element, style: str = "", depth: int = -1) -> Iterator[str | Element]:
        """The text of each paragraph, and each table. `style` and `depth` are those of the list around them."""
        number = ""
        if tag(parent) == "list-item" and any(tag(child) in ("p", "h") for child in parent[:1]):
            if start := attribute(parent, "start-value"):
                self._counts[style][depth] = whole(start) - 1
            number = self._counts[style].next(self._lists.get(style, {}), depth)
        for child in parent:
            kind = tag(child)
            if kind == "h" and depth < 0 and attribute(child, "is-list-header") != "true":
                level = whole(attribute(child, "outline-level")) - 1
                number = self._counts[_OUTLINE].next(self._lists.get(_OUTLINE, {}), level)
            if kind in ("p", "h", "frame"):
                text = self._text(child)
                yield number + text if text.strip() else ""
                number = ""
            elif kind == "table":
                yield child
            elif kind == "list":
                own = attribute(child, "style-name") or style
                if (
                    depth < 0
                    and attribute(child, "continue-numbering") != "true"
                    and not attribute(child, "continue-list")
                ):
                    self._counts[own].clear()
                yield from self._blocks(child, own, depth + 1)
            elif kind not in _UNSEEN and attribute(child, "display") != "none":
                yield from self._blocks(child, style, depth)

    def _inside(self, parent: Element) -> str:
        blocks = self._blocks(parent)
        return "\n".join(each if isinstance(each, str) else self._inside(each) for each in blocks)

    def _rows(self, parent: Element) -> Iterator[list[Slot]]:
        for child in parent:
            if tag(child) == "table-row":
                slots = [slot for cell in child.iterchildren("{*}table-cell") for slot in self._slots(cell)]
                yield from repeat(slots, whole(attribute(child, "number-rows-repeated")))
            else:
                yield from self._rows(child)

    def _slots(self, cell: Element) -> list[Slot]:
        across, down, times = (
            whole(attribute(cell, f"number-{what}")) for what in ("columns-spanned", "rows-spanned", "columns-repeated")
        )
        check_size(0, times)
        return [Slot(self._inside(cell), across, down)] * times

    def _text(self, element: Element, look: dict[str, str] | None = None) -> str:
        """`look` is what it inherits from the text around it."""
        kind = tag(element)
        if kind == "annotation":
            said = f"{element.findtext('{*}creator', '')}, at {self._prose.place}: {self._inside(element)}"
            self._prose.aside("comment", said)
        if kind in _UNSEEN:
            return ""
        if kind == "note":
            return self._note(element)
        if kind == "frame":
            return self._frame(element)
        look = (look or {}) | self._look(attribute(element, "style-name"))

        def styled(text: str | None) -> str:
            if not text or look.get("display") == "none":
                return ""
            struck = look.get("text-line-through-style", "none") != "none"
            is_raised = bool(re.match("super|[1-9]", look.get("text-position", "")))
            return self._prose.styled(re.sub("[ \t\n]+", " ", text), struck=struck, superscript=is_raised)

        inner = [self._text(child, look) + styled(child.tail) for child in element]
        return _MARKS.get(kind, "") + styled(element.text) + "".join(inner)

    def _look(self, name: str) -> dict[str, str]:
        look: dict[str, str] = {}
        for _ in range(DEEPEST_STYLE):
            if not name or name not in self._styles:
                break
            for each in self._styles[name].iterchildren("{*}text-properties"):
                look = {key.rpartition("}")[2]: value for key, value in each.items()} | look
            name = attribute(self._styles[name], "parent-style-name")
        return look

    def _note(self, note: Element) -> str:
        kind = "endnote" if attribute(note, "note-class") == "endnote" else "footnote"
        text = self._inside(note)
        number = 1 + sum(place.startswith(kind) for place, _ in self._notes)
        self._notes.append((f"{kind} {number}", text))
        return raised(str(number))

    def _frame(self, frame: Element) -> str:
        """A text box, an equation or a picture."""
        for box in frame.iterchildren("{*}text-box"):
            return f"\n{self._inside(box)}\n"
        for each in frame.iterchildren("{*}object"):
            part = self._package.xml(f"{attribute(each, 'href').removeprefix('./')}/content.xml")
            if tag(part) == "math" and (formula := part.findtext(".//{*}annotation")):
                return str(formula)
        self._prose.pictures += 1
        return ""


def _level(element: Element) -> tuple[int, Level]:
    number, style = min(whole(attribute(element, "level")), 9), attribute(element, "num-format")
    first = max(1, number - whole(attribute(element, "display-levels")) + 1)
    counts = ".".join(f"%{each}" for each in range(first, number + 1))
    pattern = attribute(element, "num-prefix") + counts + attribute(element, "num-suffix")
    return number - 1, Level(pattern if style else "", style, whole(attribute(element, "start-value")))
