"""PowerPoint: a passage for each slide and for its notes, with its tables and the figures behind its charts."""

from collections.abc import Iterable

from roundtable.evidence.readers.contents import page_list
from roundtable.evidence.readers.draft import Draft, Slot
from roundtable.evidence.readers.equations import equation
from roundtable.evidence.readers.formats import shown
from roundtable.evidence.readers.package import TRUE, Element, Package, attributes, tag, whole
from roundtable.evidence.readers.walker import Look, Walker

_SHAPES = ("sp", "pic", "graphicFrame", "grpSp")
_FURNITURE = ("sldNum", "dt", "sldImg")


def read_slides(draft: Draft, package: Package) -> None:
    links, order = package.links("ppt/presentation.xml"), package.xml("ppt/presentation.xml")
    parts = [links[key][1] for each in order.iterfind("{*}sldIdLst/*") for key in each.values() if key in links]
    slides = list(enumerate(map(package.xml, parts), 1))
    if hidden := [number for number, slide in slides if slide.get("show") in ("0", "false")]:
        draft.problems.append(f"hidden {page_list(hidden, 'slide ')} not read; unhide what should count")
    for (number, root), part in zip(slides, parts, strict=True):
        if number not in hidden:
            _Slide(draft, package, part).read(root, f"slide {number}")


class _Slide(Walker):
    """Shapes are in the order of the file, which is the order in which a slide is read aloud."""

    has_loose_text = False

    def __init__(self, draft: Draft, package: Package, part: str) -> None:
        super().__init__(draft)
        self._package, self._links = package, package.links(part)
        self._tables: dict[str, list[Iterable[Iterable[Slot]]]] = {"table": [], "chart": []}

    def read(self, root: Element, place: str) -> None:
        self.draft.paragraph(self.text(root), place)
        for kind, tables in self._tables.items():
            for number, rows in enumerate(tables, 1):
                self.draft.table(rows, f"{place} {kind} {number}")
        for kind, part in self._links.values():
            if kind == "notesSlide":
                self.draft.paragraph(self.text(self._package.xml(part)), f"{place} notes")
            for comment in self._package.xml(part) if kind == "comments" else ():
                self.draft.aside(f"{place} comment", " ".join(comment.itertext("{*}t", "{*}text", with_tail=False)))

    def visit(self, element: Element, look: Look) -> None:
        own = attributes(*element[0].iter("{*}cNvPr", "{*}ph")) if tag(element) in _SHAPES and len(element) else {}
        match tag(element):
            case kind if kind == "Fallback" or own.get("hidden") in TRUE or own.get("type") in _FURNITURE:
                pass
            case _ if own.get("type") in ("ftr", "hdr"):
                self.draft.aside("page footer", self.text(element))
            case "r" | "fld":
                self.write(element.findtext("{*}t", ""), attributes(*element.iterchildren("{*}rPr")))
            case "oMath":
                self.write(equation(element), {})
            case "br":
                self.write("\n", {})
            case "p":
                self.block(element, look)
            case "graphicData" if (table := element.find("{*}tbl")) is not None:
                self._tables["table"].append(map(self._slots, table.iterchildren("{*}tr")))
            case "graphicData" | "pic" | "contentPart":
                chart = self._package.xml(self._links.get(attributes(*element).get("id", ""), ("", ""))[1])
                self._tables["chart"] += [rows] if (rows := _figures(chart)) else []
                self.draft.skipped += not rows
                for title in chart.iter("{*}title"):
                    self.block(title, look)
            case _:
                self.inside(element, look)

    def _slots(self, row: Element) -> Iterable[Slot]:
        for cell in row.iterchildren("{*}tc"):
            if cell.get("hMerge") not in TRUE and cell.get("vMerge") not in TRUE:
                yield Slot(self.text(cell), whole(cell.get("gridSpan")), whole(cell.get("rowSpan")))


def _figures(chart: Element) -> list[list[Slot]]:
    """A row for each category, and a column for each series. Empty for a chart of another shape."""
    if (categories := chart.find(".//{*}cat")) is None:
        return []
    levels = categories.findall(".//{*}lvl")[::-1] or [categories]  # a group is named once, over its first category
    columns = [("Category", _points(level)) for level in levels]
    for series in chart.iterfind(".//{*}ser"):
        if (values := series.find("{*}val")) is None:
            return []
        code = values.findtext(".//{*}formatCode") or "General"
        figures = {at: shown(float(text), code) for at, text in _points(values).items() if text[0] != "#"}
        columns.append((series.findtext("{*}tx//{*}v") or "Value", figures))
    places = sorted({at for _, points in columns for at in points})
    blanks = [None] * (len(levels) - 1) + [""] * len(columns)
    rows = [[Slot(points.get(at, blank)) for (_, points), blank in zip(columns, blanks, strict=False)] for at in places]
    return [[Slot(name) for name, _ in columns], *rows]


def _points(holder: Element) -> dict[int, str]:
    return {whole(each.get("idx")): text for each in holder.iter("{*}pt") if (text := each.findtext("{*}v"))}
