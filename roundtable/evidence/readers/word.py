"""Word documents: a passage for each paragraph, table row and note, with tracked changes taken as accepted."""

from collections.abc import Iterator

from roundtable.evidence.readers.equations import equation
from roundtable.evidence.readers.package import Element, Package, attribute, tag
from roundtable.evidence.readers.prose import Prose, Slot, whole
from roundtable.evidence.readers.text import raised
from roundtable.evidence.readers.word_styles import OFF, Styles, W, value
from roundtable.evidence.source import Source

_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "Fallback", "rt"}  # a fallback is a second copy, and rt a reading aid
_MARKS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOLS = {"F0A3": "≤", "F0B3": "≥", "F0B1": "±", "F0B4": "×", "F02D": "−", "F025": "%", "F06D": "µ"}


def read_word(name: str, data: bytes) -> Source:
    return _Document(name, Package(data)).read()


class _Document:
    def __init__(self, name: str, package: Package) -> None:
        self._package, self._prose = package, Prose(name)
        self._styles = Styles(self._part("styles"), self._part("numbering"))
        self._notes: dict[str, dict[str, int]] = {"footnote": {}, "endnote": {}}  # their numbers, by id
        self._comments: dict[str, str] = {}  # their places, by id

    def read(self) -> Source:
        main = min((part for part in self._package.names if part.startswith("word/document")), key=len)
        body, links = self._package.xml(main), self._package.links(main)
        for reference in body.iter(f"{W}headerReference", f"{W}footerReference"):
            kind, part = links.pop(attribute(reference, "id"), ("", ""))
            self._prose.aside(f"page {kind}", self._text(self._package.xml(part)))
        for block in _children(body, "p", "tbl", "altChunk"):
            if tag(block) == "tbl":
                self._prose.table(map(self._row, _children(block, "tr")))
            elif tag(block) == "altChunk":
                self._prose.problems.append("an embedded document was skipped; open the file in Word and save again")
            elif len(block):
                self._prose.paragraph(self._text(block))
        for kind, numbers in self._notes.items():
            notes = {note.get(f"{W}id"): note for note in self._part(f"{kind}s")}
            for key, number in list(numbers.items()):
                if key in notes:
                    self._prose.paragraph(self._text(notes[key]), f"{kind} {number}")
        for comment in self._part("comments"):
            if (place := self._comments.get(comment.get(f"{W}id"))) is not None:
                self._prose.aside("comment", f"{comment.get(f'{W}author', '')}, at {place}: {self._text(comment)}")
        return self._prose.source()

    def _part(self, name: str) -> Element:
        return self._package.xml(f"word/{name}.xml")

    def _row(self, row: Element) -> Iterator[Slot]:
        if before := whole(value(row, "trPr", "gridBefore"), 0):
            yield Slot("", before)
        for cell in _children(row, "tc"):
            continues = value(cell, "tcPr", "vMerge") in ("on", "continue")
            yield Slot(None if continues else self._text(cell), whole(value(cell, "tcPr", "gridSpan")))

    def _text(self, element: Element, style: str | None = None) -> str:
        """`style` is that of the paragraph around it."""
        kind = tag(element)
        if kind in _UNSEEN:
            return ""
        if kind == "t":
            return element.text or ""
        if kind in ("oMath", "oMathPara"):
            return equation(element)
        if kind in ("footnoteReference", "endnoteReference"):
            numbers = self._notes[kind.removesuffix("Reference")]
            return raised(str(numbers.setdefault(element.get(f"{W}id", ""), len(numbers) + 1)))
        if kind == "commentReference":
            self._comments[element.get(f"{W}id")] = self._prose.place
        if kind == "checkBox":
            return "☐ " if (value(element, "checked") or value(element, "default")) in (None, *OFF) else "☒ "
        if kind == "sym":
            return (
                _SYMBOLS.get(element.get(f"{W}char", "").upper(), " ") if element.get(f"{W}font") == "Symbol" else " "
            )
        if kind == "p":
            return self._paragraph(element)
        text = _MARKS.get(kind, "") + "".join([self._text(child, style) for child in element])
        if kind in ("drawing", "pict", "object"):
            self._prose.pictures += any(True for _ in element.iter("{*}blip", "{*}imagedata", "{*}chart", "{*}relIds"))
            return f"\n{text}" if text else ""
        return self._run(element, text, style) if kind == "r" else text

    def _paragraph(self, paragraph: Element) -> str:
        removed = any(value(paragraph, "pPr", "rPr", change) for change in ("del", "moveFrom"))
        number = "" if removed else self._styles.number(paragraph)
        style = value(paragraph, "pPr", "pStyle")
        text = "".join([self._text(child, style) for child in paragraph])
        return f"{number}{text}\n" if text.strip() else ""

    def _run(self, run: Element, text: str, style: str | None) -> str:
        styles = (value(run, "rPr", "rStyle"), style)

        def setting(name: str) -> str | None:
            found = self._styles.setting(run, styles, "rPr", name)
            return None if found in OFF else found

        if not text or setting("vanish"):
            return ""
        struck = bool(setting("strike") or setting("dstrike"))
        return self._prose.styled(text, struck=struck, superscript=setting("vertAlign") == "superscript")


def _children(element: Element, *tags: str) -> Iterator[Element]:
    """Looks through content controls and other wrappers."""
    for child in element:
        if tag(child) in tags:
            yield child
        elif tag(child) not in _UNSEEN:
            yield from _children(child, *tags)
