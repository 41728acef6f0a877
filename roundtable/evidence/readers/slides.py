"""PowerPoint: a passage for each slide and for its notes, with its tables and the figures behind its charts."""

import io
from collections.abc import Iterator
from typing import Any

from pptx import Presentation

from roundtable.evidence.readers.contents import page_list
from roundtable.evidence.readers.equations import equation
from roundtable.evidence.readers.formats import shown
from roundtable.evidence.readers.package import Element, Package, tag
from roundtable.evidence.readers.prose import Prose, Slot, whole
from roundtable.evidence.source import Source

_FURNITURE = ("sldNum", "dt", "sldImg")


def read_slides(name: str, data: bytes) -> Source:
    package = Package(data)
    for part in (name for name in package.names if name.endswith(".xml")):
        package.count(part)  # all are parsed at once
    prose, hidden = Prose(name), []
    for number, slide in enumerate(Presentation(io.BytesIO(data)).slides, 1):
        if slide.element.get("show") in ("0", "false"):
            hidden.append(number)
            continue
        _read_slide(prose, slide, f"slide {number}")
        for kind, part in package.links(slide.part.partname[1:]).values():
            for comment in package.xml(part) if kind == "comments" else ():
                prose.aside(
                    f"slide {number} comment", " ".join(each.text or "" for each in comment.iter("{*}t", "{*}text"))
                )
        if slide.has_notes_slide:
            notes = (_text(prose, shape.element) for shape in _shapes(slide.notes_slide))
            prose.paragraph("".join(notes), f"slide {number} notes")
    if hidden:
        prose.problems.append(f"hidden {page_list(hidden, 'slide ')} not read; unhide what should count")
    return prose.source()


def _read_slide(prose: Prose, slide: Any, place: str) -> None:
    texts: list[str] = []
    tables: list[tuple[str, list[list[Slot]]]] = []
    for shape in _shapes(slide):
        if getattr(shape, "has_table", False):
            tables.append(("table", [list(_cells(prose, row)) for row in shape.table.rows]))
        elif getattr(shape, "has_chart", False) and (rows := _chart(shape.chart)):
            texts += (_text(prose, title) for title in shape.chart.element.iter("{*}title"))
            tables.append(("chart", rows))
        elif tag(shape.element) in ("pic", "graphicFrame"):
            prose.pictures += 1
        elif shape.element.xpath("./*/p:nvPr/p:ph[@type='ftr' or @type='hdr']"):
            prose.aside("page footer", _text(prose, shape.element))
        else:
            texts.append(_text(prose, shape.element))
    for newer in slide.element.iterfind(".//{*}spTree/{*}AlternateContent/{*}Choice"):  # python-pptx passes over these
        texts.append(_text(prose, newer))
        prose.pictures += not texts[-1].strip()
    prose.paragraph("".join(texts), place)
    for index, (kind, rows) in enumerate(tables, 1):
        prose.table(rows, f"{place} {kind} {sum(each == kind for each, _ in tables[:index])}")


def _shapes(holder: Any) -> Iterator[Any]:
    """In the order of the file, which is the order in which a slide is read aloud."""
    for shape in holder.shapes:
        element = shape.element
        if element.xpath("./*/p:cNvPr[@hidden='1']") or set(element.xpath("./*/p:nvPr/p:ph/@type")) & {*_FURNITURE}:
            continue
        yield from _shapes(shape) if tag(element) == "grpSp" else [shape]


def _cells(prose: Prose, row: Any) -> Iterator[Slot]:
    for cell in row.cells:
        if not cell.is_spanned:
            yield Slot(_text(prose, cell._tc), cell.span_width, cell.span_height)


def _chart(chart: Any) -> list[list[Slot]]:
    """A row for each category and a column for each series. Empty for a chart of another shape."""
    try:
        series = [each for plot in chart.plots for each in plot.series]
        labels = [" ".join(levels) for levels in chart.plots[0].categories.flattened_labels]
        columns = [[each.name or "Value", *_figures(each)] for each in series]
    except (ValueError, IndexError, NotImplementedError):  # a kind that python-pptx does not know
        return []
    if not labels or any(len(column) != len(labels) + 1 for column in columns):
        return []
    return [list(map(Slot, row)) for row in zip(["Category", *labels], *columns, strict=True)]


def _figures(series: Any) -> list[str]:
    code = series._element.findtext("{*}val//{*}formatCode") or "General"
    return ["" if value is None else shown(value, code) for value in series.values]


def _text(prose: Prose, element: Element) -> str:
    kind = tag(element)
    if kind == "oMath":
        return equation(element)
    if kind in ("r", "fld"):
        look: dict[str, str] = next((each.attrib for each in element.iterchildren("{*}rPr")), {})
        struck = look.get("strike", "noStrike") != "noStrike"
        is_raised = whole(look.get("baseline"), 0) > 0
        return prose.styled(element.findtext("{*}t") or "", struck=struck, superscript=is_raised)
    text = "".join([_text(prose, child) for child in element])
    return f"{text}\n" if kind == "br" or (kind == "p" and text.strip()) else text
