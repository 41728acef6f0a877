"""HTML, as a visitor sees it. All of the page is kept, since what looks like boilerplate may be the price list."""

import re
from collections.abc import Iterator

from lxml import etree  # type: ignore[import-untyped]
from lxml.html import defs  # type: ignore[import-untyped]

from roundtable.evidence.readers.draft import Draft, Slot
from roundtable.evidence.readers.limits import check_elements
from roundtable.evidence.readers.numbering import numeral
from roundtable.evidence.readers.package import Element, whole
from roundtable.evidence.readers.walker import RAISED, Look, Walker, has

_UNSEEN = {"script", "style", "template", "noscript", "rt", "annotation", "xml"}
_PICTURES = {"img", "canvas", "svg", "iframe", "video", "object", "embed"}
_INLINE = defs.font_style_tags | defs.phrase_tags | defs.special_inline_tags
_INLINE |= {"bdi", "data", "label", "mark", "nobr", "ruby", "time", "wbr"}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_STRUCK = re.compile("^(s|del|strike);|line-through", re.IGNORECASE)  # in a tag followed by its styles
_RAISED = re.compile(r"^sup;|vertical-align\s*:\s*super", re.IGNORECASE)


def read_html(draft: Draft, data: bytes) -> None:
    text = draft.decoded(data)
    check_elements(text.count("<") + text.count('="'))
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    if (root := etree.fromstring(text.encode(errors="replace") or b" ", parser)) is None:
        return
    if root.xpath("//input[@type='password']") and len(root.xpath("//p | //tr")) < 10:
        draft.problems.append("seems to be a sign-in page; attach what is behind it as a PDF")
    elif root.xpath("//script[@src]"):
        draft.problems.append("its scripts were not run; if they add something that matters, attach the page as a PDF")
    _Page(draft, root).visit(root, {})


class _Page(Walker):
    def __init__(self, draft: Draft, root: Element) -> None:
        super().__init__(draft)
        self._counts: dict[Element, int] = {}  # how far each numbered list has come
        self._classes: dict[str, str] = {}  # rules for one class alone, as exported documents use them
        for selectors, _, rules in (rule.rpartition("{") for rule in "".join(root.xpath("//style/text()")).split("}")):
            if _STRUCK.search(rules) or _RAISED.search(rules):
                self._classes |= dict.fromkeys(re.findall(r"(?:^|,)\s*\w*\.([\w-]+)\s*(?=,|$)", selectors), rules)

    def visit(self, element: Element, look: Look) -> None:
        if _is_hidden(element):
            return
        kind, look = element.tag, self._look(element, look)
        if kind in _PICTURES:
            self.draft.skipped += element.get("width") not in ("0", "1")  # which only tracks who opens it
        elif kind == "br":
            self.write("\n", {})
        elif kind in _INLINE:
            self.inside(element, look)
        elif kind == "table" and not has(look, "struck") and (rows := _rows_of_data(element)):
            for caption in element.iterchildren("caption"):
                self.visit(caption, look)
            self.table(element, look, map(self._slots, rows))
        elif kind == "li" and (holder := element.getparent()).tag == "ol":
            count = self._counts.get(holder, whole(holder.get("start")) - 1)
            self._counts[holder] = count = whole(element.get("value"), count + 1)
            self.block(element, look, f"{numeral(count, holder.get('type', '1'))}. ")
        else:
            self.block(element, look | {"pre": True} if kind == "pre" else look)

    def _look(self, element: Element, outer: Look) -> Look:
        rules = (self._classes.get(name, "") for name in element.get("class", "").split())
        style = ";".join((element.tag, *rules, element.get("style", "")))
        return outer | ({"strike": "on"} if _STRUCK.search(style) else RAISED if _RAISED.search(style) else {})

    def _slots(self, row: Element) -> Iterator[Slot]:
        for cell in row.iterchildren("td", "th"):
            text = "" if _is_hidden(cell) else self.text(cell, self._look(cell, self._look(row, {})))
            yield Slot(text, whole(cell.get("colspan")), whole(cell.get("rowspan")))


def _is_hidden(element: Element) -> bool:
    return element.tag in _UNSEEN or "hidden" in element.attrib or bool(_HIDDEN.search(element.get("style", "")))


def _rows_of_data(table: Element) -> list[Element]:
    """None, if it is there for layout, as in e-mails and older pages."""
    rows = [row for row in table.xpath("tr | thead/tr | tbody/tr | tfoot/tr") if not _is_hidden(row)]
    is_layout = table.get("role") == "presentation" or table.find(".//table") is not None
    return [] if is_layout or sum(len(row) > 1 for row in rows) < 2 else rows
