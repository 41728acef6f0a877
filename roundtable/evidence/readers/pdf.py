"""PDF, a passage a page. A page that is only a picture is drawn, for a model to read."""

import re
import time
from collections import Counter, defaultdict
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from roundtable.evidence.readers import limits
from roundtable.evidence.readers.cells import line_of
from roundtable.evidence.readers.contents import Picture, page_list
from roundtable.evidence.readers.draft import Draft
from roundtable.evidence.readers.grid import Grid
from roundtable.evidence.readers.limits import Unreadable, at_most
from roundtable.evidence.readers.pdf_layout import Region, open_table
from roundtable.evidence.readers.pdf_page import Page
from roundtable.evidence.readers.units import unit_in

_GARBLED = re.compile("[\0\ue000-\uf8ff\ufffd]")
_SCAN_SHARE = 0.4  # of a page, that pictures cover
_STAMP_CHARS, _STAMP_LINES = 300, 3  # scanners, courts and signing services add a few lines of text to a scan
_OUTLINES = 20  # shapes on a page with no text, which are then likely to be letters

Rows = list[tuple[int, list[str]]]  # each with its page


def read_pdf(draft: Draft, data: bytes) -> None:
    unread: dict[str, list[int]] = defaultdict(list)
    tables: list[Rows] = []
    before, deadline = None, time.monotonic() + limits.MAX_PDF_SECONDS
    with closing(_open(data)) as document:
        at_most(count := len(document), limits.MAX_PAGES, "pages")
        for number in range(1, count + 1):
            try:
                if time.monotonic() > deadline:
                    unread["not reached in time; attach only the pages that matter"].append(number)
                    continue
                with closing(document[number - 1]) as sheet:
                    before = open_table((page := Page(sheet, before)).regions)
                    if _is_scan(page):
                        _add_scan(draft, number, sheet, page.text)
                        continue
            except pdfium.PdfiumError:  # one broken page leaves the others readable
                unread["damaged; export the PDF again"].append(number)
                continue
            for problem in page.problems:
                unread[problem].append(number)
            _gather(tables, number, page.regions)
            draft.write(f"p.{number}", page.text, limits.PAGE_CHARS)
        if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
            draft.problems.append("a form that only Adobe Reader shows; print it to PDF and attach that")
    draft.problems += (why if len(pages) == count else f"{page_list(pages)}: {why}" for why, pages in unread.items())
    _add_tables(draft, tables)


def _open(data: bytes) -> Any:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise Unreadable(limits.PASSWORD) if is_locked else error from None
    document.init_forms()
    return document


def _is_scan(page: Page) -> bool:
    if not (text := page.text):
        return page.pictured > 0 or len(page.shapes) >= _OUTLINES
    return (page.pictured >= _SCAN_SHARE and len(text) < _STAMP_CHARS) or len(_GARBLED.findall(text)) * 3 > len(text)


def _add_scan(draft: Draft, number: int, sheet: Any, text: str) -> None:
    from roundtable.evidence.readers.image import LONG_SIDE, encoded

    scale = LONG_SIDE / max(*sheet.get_size(), 1)
    drawn = encoded(sheet.render(scale=scale).to_pil().convert("RGB")) if draft.wants_scans else {}
    own = text if text.count("\n") >= _STAMP_LINES and not _GARBLED.search(text) else ""
    draft.scan(Picture(file=draft.name, page=number, text=own, **drawn))


def _gather(tables: list[Rows], page: int, regions: list[Region]) -> None:
    """A line above a table is its title, if it gives a unit."""
    for at, region in enumerate(regions):
        if region.continues and tables:
            tables[-1] += [(page, row) for row in region.rows]
        elif len(region.rows) > 1:
            title = [[str(each)] for each in regions[:at][-1:] if len(each.rows) == 1 and unit_in([str(each)])]
            tables.append([(page, row) for row in title + region.rows])


def _add_tables(draft: Draft, found: list[Rows]) -> None:
    """Each is named for the page that it starts on. Its rows are not passages, since their pages are."""
    counts: Counter[int] = Counter()
    for rows in found:
        grid = Grid(lambda number: f"{draft.name} p.{rows[number - 1][0]} row {number}")  # noqa: B023
        for number, (_, texts) in enumerate(rows, 1):
            grid.add(line_of(number, texts))
        for table in grid.source("").tables:
            if any(isinstance(cell, float) for row in table.rows for cell in row.cells):
                counts[start := rows[0][0]] += 1
                title = f"{draft.name} p.{start}" + f" table {counts[start]}" * (counts[start] > 1)
                draft.tables.append(table.model_copy(update={"name": title}))
