"""HTML, as a visitor sees it. All of the page is kept, since what looks like boilerplate may be the price list."""

import re
from collections.abc import Iterable, Iterator

from lxml import etree  # type: ignore[import-untyped]

from roundtable.evidence.readers.limits import check_elements
from roundtable.evidence.readers.numbering import numeral
from roundtable.evidence.readers.package import Element
from roundtable.evidence.readers.prose import Prose, Slot, whole
from roundtable.evidence.source import Source

_UNSEEN = {"script", "style", "template", "noscript", "rt", "annotation", "xml"}
_INLINE = {"a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "em", "font", "i", "img", "ins", "kbd"}
_INLINE |= {"label", "mark", "nobr", "q", "ruby", "s", "samp", "small", "span", "strike", "strong", "sub", "sup"}
_INLINE |= {"time", "tt", "u", "var", "wbr", "br"}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_STRUCK = re.compile("line-through", re.IGNORECASE)
_RAISED = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
_END = "\f"  # of a paragraph
_GLUE = "\v"  # after an item's number, which belongs to its first paragraph
_PICTURES = ("img", "canvas", "svg", "iframe", "video", "object", "embed")


def read_html(name: str, text: str) -> Source:
    prose = Prose(name)
    add_html(prose, text)
    return prose.source()


def add_html(prose: Prose, text: str) -> None:
    check_elements(text.count("<") + text.count('="'))
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(text.encode(errors="replace") or b" ", parser)
    if root is None:
        return
    if root.xpath("//input[@type='password']") and len(root.xpath("//p | //tr")) < 10:
        prose.problems.append("seems to be a sign-in page; attach what is behind it as a PDF")
    elif root.xpath("//script[@src]"):
        prose.problems.append("its scripts were not run; if they add something that matters, attach the page as a PDF")
    page, run = _Page(prose, root), list[str]()

    def end_run() -> None:
        for paragraph in _joined(run).split(_END):
            prose.paragraph(re.sub(" ?\n ?", "\n", paragraph))
        run.clear()

    for piece in page.pieces(root):
        if isinstance(piece, str):
            run.append(piece)
        else:
            end_run()
            prose.table(page.cells(row) for row in _rows(piece) if not page.is_hidden(row))
    end_run()


class _Page:
    def __init__(self, prose: Prose, root: Element) -> None:
        self._prose = prose
        self._classes: dict[str, str] = {}  # rules for one class alone, as exported documents use them
        for sheet in root.iter("style"):
            for selectors, rules in _rules(sheet.text or ""):
                if _STRUCK.search(rules) or _RAISED.search(rules):
                    self._classes |= dict.fromkeys(re.findall(r"(?:^|,)\s*\w*\.([\w-]+)\s*(?=,|$)", selectors), rules)

    def is_hidden(self, element: Element) -> bool:
        hidden = element.get("hidden") is not None or _HIDDEN.search(element.get("style", ""))
        return element.tag in _UNSEEN or bool(hidden)

    def pieces(self, element: Element, struck: bool = False, number: str = "") -> Iterator[str | Element]:
        """Its text, and its tables of data."""
        kind = element.tag
        if self.is_hidden(element):
            return
        if kind == "table" and not struck and _holds_data(element):
            for caption in element.iterchildren("caption"):
                yield from self.pieces(caption)
            yield element
            return
        if kind in _PICTURES:
            self._prose.pictures += element.get("width") not in ("0", "1")  # which only tracks who opens it
            return
        style = self._style(element)
        struck = struck or kind in ("s", "del", "strike") or bool(_STRUCK.search(style))
        is_raised = kind == "sup" or bool(_RAISED.search(style))
        edge = "" if kind in _INLINE else _END
        yield "\n" if kind == "br" else edge + number
        if is_raised and not struck:
            yield self._prose.styled(" ".join("".join(element.itertext()).split()), superscript=True)
            return
        yield self._words(element.text, kind, struck)
        count = whole(element.get("start")) - 1
        for child in element:
            numbered = kind == "ol" and child.tag == "li"
            count = whole(child.get("value"), count + 1) if numbered else count
            label = f"{numeral(count, element.get('type', '1'))}.{_GLUE}" if numbered else ""
            yield from self.pieces(child, struck, label)
            yield self._words(child.tail, kind, struck)
        yield edge

    def cells(self, row: Element) -> Iterator[Slot]:
        struck = bool(_STRUCK.search(self._style(row)))
        for cell in row.iterchildren("td", "th"):
            text = _joined(self.pieces(cell, struck)).replace(_END, " ")
            yield Slot(text, whole(cell.get("colspan")), whole(cell.get("rowspan")))

    def _style(self, element: Element) -> str:
        rules = (self._classes.get(name, "") for name in element.get("class", "").split())
        return ";".join((*rules, element.get("style", "")))

    def _words(self, text: str | None, parent: str, struck: bool) -> str:
        return self._prose.styled((text or "") if parent == "pre" else re.sub(r"\s+", " ", text or ""), struck=struck)


def _joined(pieces: Iterable[str]) -> str:
    return re.sub(rf"{_GLUE}\s*", " ", "".join(pieces))


def _rules(sheet: str) -> Iterator[tuple[str, str]]:
    for rule in sheet.split("}"):
        selectors, _, body = rule.rpartition("{")
        yield selectors, body


def _rows(table: Element) -> list[Element]:
    return list(table.xpath("tr | thead/tr | tbody/tr | tfoot/tr"))


def _holds_data(table: Element) -> bool:
    """E-mails and older pages also use tables for layout."""
    if table.get("role") == "presentation" or table.find(".//table") is not None:
        return False
    return sum(len(row) > 1 for row in _rows(table)) > 1
