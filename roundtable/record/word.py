"""Decisions as Word documents, one page for each."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil

import docx
from docx.document import Document
from docx.shared import Cm, Pt, RGBColor
from rich.cells import cell_len

from roundtable.debate.state import Debate
from roundtable.record import language
from roundtable.record.page import Grid, Line, NameOf, Page, contents, page_of

# In points: A4 inside its margins, with a line to spare.
WIDTH, HEIGHT = 480, 715
SIZES = (10.5, 10, 9.5, 9, 8.5, 8)  # of the text, from the best to the least that can be read
SCALES = {"title": 1.8, "heading": 1.15, "decision": 1.15, "text": 1, "item": 1, "note": 0.9}
LEADING, GAP = 1.25, 0.4  # a line's height and the space after a paragraph, as parts of the size
CHARACTER = 0.53  # a generous width for one, likewise. A Japanese one counts as two
INDENT, CELL_MARGINS = 12, 12
HEADING_COLOUR = RGBColor(0x1F, 0x3A, 0x5F)


def one_decision(debate: Debate, name_of: NameOf) -> bytes:
    return _document([page_of(debate, name_of)])


def many_decisions(debates: Sequence[Debate], name_of: NameOf, title: str) -> bytes:
    """A list of them all, which may run on, and then the page of each."""
    listing = contents(debates, name_of, title, language.of(debates[0]))
    return _document([page_of(debate, name_of) for debate in debates], listing)


def _document(pages: list[Page], listing: Sequence[Line | Grid] = ()) -> bytes:
    document = docx.Document()
    document.core_properties.author, document.core_properties.comments = "Roundtable", ""
    document.styles["Normal"].font.name = "Calibri"
    section = document.sections[0]
    section.page_width, section.page_height = Cm(21), Cm(29.7)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Cm(2)
    laid_out = [(list(listing), SIZES[0])] * bool(listing) + [_fitted(page) for page in pages]
    for number, (parts, size) in enumerate(laid_out):
        for part in parts:
            if isinstance(part, Grid):
                _table(document, part, size)
            else:
                _paragraph(document, part, size, new_page=number > 0 and part.style == "title")
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def _fitted(page: Page) -> tuple[list[Line | Grid], float]:
    """The largest type in which the page fits. If none will do, its longest section loses its end, and says so."""
    for parts in _ever_shorter(page):
        for size in SIZES:
            if sum(_height(part, size) for part in parts) <= HEIGHT:
                return parts, size
    return parts, SIZES[-1]


def _ever_shorter(page: Page) -> Iterator[list[Line | Grid]]:
    kept = {title: list(parts) for title, parts in page.sections.items() if parts}
    while True:
        whole: list[Line | Grid] = [*page.top]
        for title, parts in kept.items():
            whole += [Line.of("heading", title), *parts, *[page.more] * (parts != page.sections[title])]
        yield [*whole, page.foot]
        if not any(kept.values()):
            return
        longest = max(kept.values(), key=lambda parts: sum(_height(part, 1) for part in parts))
        if isinstance(last := longest.pop(), Grid) and len(last.rows) > 2:
            longest.append(replace(last, rows=last.rows[:-1]))


def _height(part: Line | Grid, size: float) -> float:
    if isinstance(part, Grid):
        width = WIDTH / len(part.rows[0]) - CELL_MARGINS
        rows = [max(_lines(cell, size, width) for cell in row) * size * LEADING + 1 for row in part.rows]
        return sum(rows) + size * GAP
    size *= SCALES[part.style]
    lines = _lines("".join(text for text, _ in part.runs), size, WIDTH - INDENT * (part.style == "item"))
    return size * (lines * LEADING + GAP + (part.style == "heading") * 2 * GAP)


def _lines(text: str, size: float, width: float) -> int:
    return max(ceil(cell_len(text) * size * CHARACTER / max(width, size)), 1)


def _paragraph(document: Document, line: Line, size: float, *, new_page: bool) -> None:
    size *= SCALES[line.style]
    paragraph = document.add_paragraph(style={"title": "Heading 1", "heading": "Heading 2"}.get(line.style))
    layout, is_heading = paragraph.paragraph_format, line.style in ("title", "heading")
    # An exact height, since a font that stands in for a missing one would have its own.
    layout.line_spacing, layout.page_break_before = Pt(size * LEADING), new_page
    layout.space_before, layout.space_after = Pt((line.style == "heading") * 2 * GAP * size), Pt(size * GAP)
    if line.style == "item":
        layout.left_indent, layout.first_line_indent = Pt(INDENT), Pt(-INDENT)
    for text, bold in line.runs:
        font = paragraph.add_run(text).font
        font.size, font.bold, font.italic = Pt(size), bold or is_heading, line.style == "note"
        font.color.rgb = HEADING_COLOUR if is_heading else None


def _table(document: Document, grid: Grid, size: float) -> None:
    table = document.add_table(rows=0, cols=len(grid.rows[0]), style="Table Grid")
    for number, row in enumerate(grid.rows):
        for cell, text in zip(table.add_row().cells, row, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.paragraph_format.line_spacing = Pt(size * LEADING)
            font = paragraph.add_run(text).font
            font.size, font.bold = Pt(size), number == 0
    gap = document.add_paragraph().paragraph_format
    gap.line_spacing, gap.space_after = Pt(size * GAP), Pt(0)
