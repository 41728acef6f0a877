"""OpenDocument text, read as a Word document is."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import repeat

from roundtable.evidence.readers.draft import Draft, Slot
from roundtable.evidence.readers.numbering import Level, count
from roundtable.evidence.readers.package import Element, Package, attributes, tag, whole
from roundtable.evidence.readers.walker import RAISED, Look, Styles, Walker

_UNSEEN = {"tracked-changes", "number", "desc", "title", "binary-data", "forms", "note-citation"}
_MARKS = {"s": " ", "tab": " ", "line-break": "\n"}
_OUTLINE = "Outline"  # the list that numbers headings


def read_odt(draft: Draft, package: Package) -> None:
    parts = package.xml("styles.xml"), package.xml("content.xml")
    add_margins(draft, parts[0])
    document = _Document(draft, package, parts)
    for body in parts[1].iterchildren("{*}body"):
        document.block(body, {})
    for kind, notes in document.notes.items():
        for number, text in enumerate(notes, 1):
            draft.paragraph(text, f"{kind} {number}")


def add_margins(draft: Draft, styles: Element) -> None:
    """The pages' headers and footers, without the fields that a program fills in."""
    for margin in styles.iterfind(".//{*}master-page/*"):
        if attributes(margin).get("display") != "false":
            texts = margin.xpath(".//*[local-name()='p' or local-name()='span' or local-name()='a']/text()")
            draft.aside(f"page {tag(margin)[:6]}", " ".join(texts))


def add_style(styles: Styles, style: Element) -> None:
    styles[attributes(style).get("name")] = attributes(style).get("parent-style-name"), attributes(*style)


class _Document(Walker):
    def __init__(self, draft: Draft, package: Package, parts: tuple[Element, ...]) -> None:
        super().__init__(draft)
        self.notes: dict[str, list[str]] = {"footnote": [], "endnote": []}
        self._package, self._styles = package, Styles()
        self._lists: dict[str, dict[int, Level]] = defaultdict(dict)
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        for style in (each for part in parts for each in part.iter("{*}style", "{*}list-style", "{*}outline-style")):
            if tag(style) == "style":
                add_style(self._styles, style)
            else:
                name = attributes(style).get("name", "") if tag(style) == "list-style" else _OUTLINE
                self._lists[name] = dict(map(_level, style))

    def visit(self, element: Element, look: Look) -> None:
        """Inside a list, the look also has that list's style and depth."""
        own, (style, depth) = defaultdict(str, attributes(element)), look.get("list", ("", -1))
        look = look | self._styles.look(own["style-name"])
        match kind := tag(element):
            case _ if kind in _UNSEEN or own["display"] == "none":
                pass
            case "h" if depth < 0 and own["is-list-header"] != "true":
                level = whole(own["outline-level"]) - 1
                self.block(element, look, count(self._counts[_OUTLINE], self._lists[_OUTLINE], level))
            case "p" | "h":
                self.block(element, look)
            case "list":
                style = own["style-name"] or style
                if depth < 0 and own["continue-numbering"] != "true" and not own["continue-list"]:
                    self._counts[style].clear()
                self.block(element, look | {"list": (style, depth + 1)})
            case "list-item" if len(element) and tag(element[0]) in ("p", "h"):
                self._counts[style] |= {depth: whole(own["start-value"]) - 1} if own["start-value"] else {}
                self.block(element, look, count(self._counts[style], self._lists[style], depth))
            case "table":
                self.table(element, look, self._rows(element))
            case "annotation":
                said = " ".join(map(self.text, element.iterfind(".//{*}p")))
                self.draft.aside("comment", f"{element.findtext('{*}creator', '')}, at {self.draft.place}: {said}")
            case "note":
                notes = self.notes["endnote" if own["note-class"] == "endnote" else "footnote"]
                notes.append(self.text(element))
                self.write(str(len(notes)), look | RAISED)
            case "frame":
                self.write(self._frame(element), look)
            case _:
                self.write(_MARKS.get(kind, ""), look)
                self.inside(element, look)

    def _rows(self, parent: Element) -> Iterator[Iterator[Slot]]:
        for child in parent:
            if tag(child) == "table-row":
                cells = [(self.text(cell), extent(cell)) for cell in child.iterchildren("{*}table-cell")]
                for _ in range(whole(attributes(child).get("number-rows-repeated"))):
                    yield (slot for text, (times, *span) in cells for slot in repeat(Slot(text, *span), times))
            else:
                yield from self._rows(child)

    def _frame(self, frame: Element) -> str:
        """A text box, an equation or a picture."""
        for box in frame.iterchildren("{*}text-box"):
            return f"\n{self.text(box)}\n"
        for each in frame.iterchildren("{*}object"):
            part = self._package.xml(f"{attributes(each).get('href', '').removeprefix('./')}/content.xml")
            if tag(part) == "math" and (formula := part.findtext(".//{*}annotation")):
                return str(formula)
        self.draft.skipped += 1
        return ""


def extent(cell: Element) -> tuple[int, ...]:
    """How often a cell is repeated, and how many columns and rows it is merged across."""
    own, names = attributes(cell), ("columns-repeated", "columns-spanned", "rows-spanned")
    return tuple(whole(own.get(f"number-{name}")) for name in names)


def _level(element: Element) -> tuple[int, Level]:
    own = defaultdict(str, attributes(element))
    number, style = min(whole(own["level"]), 9), own["num-format"]
    counts = ".".join(f"%{each}" for each in range(max(1, number - whole(own["display-levels"]) + 1), number + 1))
    return number - 1, Level(style and own["num-prefix"] + counts + own["num-suffix"], style, whole(own["start-value"]))
