"""Word documents: a passage for each paragraph, table row and note, with tracked changes taken as accepted."""

from collections.abc import Iterator

from roundtable.evidence.readers.draft import Draft, Slot
from roundtable.evidence.readers.equations import equation
from roundtable.evidence.readers.numbering import WordLists
from roundtable.evidence.readers.package import TRUE, Element, Package, attributes, settings, tag, whole
from roundtable.evidence.readers.walker import RAISED, Look, Styles, Walker

_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "Fallback", "rt"}  # a fallback is a second copy, and rt a reading aid
_MARKS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "sym": " "}
_SYMBOLS = {"F0A3": "≤", "F0B3": "≥", "F0B1": "±", "F0B4": "×", "F02D": "−", "F025": "%", "F06D": "µ"}


def read_word(draft: Draft, package: Package) -> None:
    main = min((part for part in package.names if part.startswith("word/document")), key=len)
    body, links, document = package.xml(main), package.links(main), _Document(draft, package)
    for reference in body.iter("{*}headerReference", "{*}footerReference"):
        kind, part = links.pop(attributes(reference).get("id", ""), ("", ""))
        draft.aside(f"page {kind}", document.text(package.xml(part)))
    document.block(body, {})
    for kind, places in document.references.items():
        notes = {attributes(note).get("id"): note for note in package.xml(f"word/{kind}s.xml")}
        for note, place in [(notes[key], place) for key, place in places.items() if key in notes]:
            if kind == "comment":
                draft.aside(kind, f"{attributes(note).get('author', '')}, at {place}: {document.text(note)}")
            else:
                draft.paragraph(document.text(note), f"{kind} {place}")


class _Document(Walker):
    has_loose_text = False

    def __init__(self, draft: Draft, package: Package) -> None:
        super().__init__(draft)
        # By id, the number of each note that the text refers to, and the place of each comment.
        self.references: dict[str, dict[str | None, str]] = {"footnote": {}, "endnote": {}, "comment": {}}
        self._lists, self._styles = WordLists(package.xml("word/numbering.xml")), Styles()
        for style in package.xml("word/styles.xml").iter("{*}style"):
            own = settings(style, "rPr") | settings(style, "pPr", "numPr")
            self._styles[attributes(style).get("styleId")] = settings(style).get("basedOn"), own

    def visit(self, element: Element, look: Look) -> None:
        match kind := tag(element):
            case "t":
                self.write(element.text or "", look)
            case "r":
                own = settings(element, "rPr")
                self.inside(element, look | self._styles.look(own.get("rStyle")) | own)
            case "p" if len(element):
                own = settings(element, "pPr") | settings(element, "pPr", "numPr")
                look = self._styles.look(own.get("pStyle")) | own
                is_removed = settings(element, "pPr", "rPr").keys() & {"del", "moveFrom"}
                self.block(element, look, "" if is_removed else self._lists.number(look))
            case "tbl":
                self.table(element, look, map(self._slots, _children(element, "tr")))
            case "oMath" | "oMathPara":
                self.write(equation(element), look)
            case "txbxContent":
                self.write(f"\n{self.text(element)}\n", {})
            case "footnoteReference" | "endnoteReference":
                numbers = self.references[kind.removesuffix("Reference")]
                self.write(numbers.setdefault(attributes(element).get("id"), str(len(numbers) + 1)), look | RAISED)
            case "commentReference":
                self.references["comment"][attributes(element).get("id")] = self.draft.place
            case "checkBox":
                state = settings(element).get("checked") or settings(element).get("default")
                self.write("☒ " if state in TRUE else "☐ ", look)
            case "sym" if attributes(element).get("font") == "Symbol":
                self.write(_SYMBOLS.get(attributes(element).get("char", "").upper(), " "), look)
            case "blip" | "imagedata" | "chart" | "relIds":
                self.draft.skipped += 1
            case "altChunk":
                self.draft.problems.append("an embedded document was skipped; open the file in Word and save again")
            case _ if kind not in _UNSEEN:
                self.write(_MARKS.get(kind, ""), look)
                self.inside(element, look)

    def _slots(self, row: Element) -> Iterator[Slot]:
        if before := whole(settings(row, "trPr").get("gridBefore"), 0):
            yield Slot("", before)
        for cell in _children(row, "tc"):
            own = settings(cell, "tcPr")
            yield Slot(None if own.get("vMerge") in ("on", "continue") else self.text(cell), whole(own.get("gridSpan")))


def _children(element: Element, name: str) -> Iterator[Element]:
    """Looks through content controls and other wrappers."""
    for child in element:
        if tag(child) not in _UNSEEN:
            yield from [child] if tag(child) == name else _children(child, name)
