"""PDF, a passage a page. A page that is only a picture is drawn, for a model to read."""

import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from roundtable.debate.transcript import Passage
from roundtable.evidence.readers import limits
from roundtable.evidence.readers.cells import line_of
from roundtable.evidence.readers.contents import Contents, Picture, page_list
from roundtable.evidence.readers.grid import read_grid
from roundtable.evidence.readers.limits import STRUCK_OUT, Unreadable, check_chars, too_large
from roundtable.evidence.readers.pdf_layout import Grid, open_table
from roundtable.evidence.readers.pdf_page import pictured, read_page, shapes
from roundtable.evidence.readers.text import passages_of
from roundtable.evidence.readers.units import unit_in
from roundtable.evidence.source import Source, Table

_GARBLED = re.compile("[\0\ue000-\uf8ff\ufffd]")
_SCAN_SHARE = 0.4  # of a page, that pictures cover
_STAMP_CHARS, _STAMP_LINES = 300, 3  # scanners, courts and signing services add a few lines of text to a scan
_OUTLINES = 20  # shapes on a page with no text, which are then likely to be letters
_SKIPPED = "pictures or charts skipped; attach a screenshot of any that matters"


def read_pdf(name: str, data: bytes) -> Contents:
    with closing(_open(data)) as document:
        count = len(document)
        if count > limits.MAX_PAGES:
            raise too_large(f"{limits.MAX_PAGES:,} pages")
        passages: list[Passage] = []
        pictures: list[Picture] = []
        unread: dict[str, list[int]] = {}
        tables: list[list[tuple[int, list[str]]]] = []  # the rows of each, with their pages
        before: Grid | None = None
        deadline, chars = time.monotonic() + limits.MAX_PDF_SECONDS, 0
        for number in range(1, count + 1):
            if time.monotonic() > deadline:
                unread["not reached in time; attach only the pages that matter"] = [*range(number, count + 1)]
                break
            try:
                with closing(document[number - 1]) as page:
                    (text, grids, has_struck, has_drawing), covered = read_page(page, before), pictured(page)
                    before = open_table(grids)
                    if _is_scan(page, text, covered):
                        own = text if text.count("\n") >= _STAMP_LINES and not _GARBLED.search(text) else ""
                        drawn = _drawn(name, number, page, len(pictures))
                        pictures.append(drawn.model_copy(update={"position": len(passages), "text": own}))
                        continue
            except pdfium.PdfiumError:  # one broken page leaves the others readable
                unread.setdefault("damaged; export the PDF again", []).append(number)
                continue
            if has_struck:
                unread.setdefault(STRUCK_OUT, []).append(number)
            if covered or has_drawing:
                unread.setdefault(_SKIPPED, []).append(number)
            for at, grid in enumerate(grids):
                if grid.continues and tables:
                    tables[-1] += [(number, row) for row in grid.rows]
                elif len(grid.rows) > 1:
                    title = [[str(each)] for each in grids[:at][-1:] if len(each.rows) == 1 and unit_in([str(each)])]
                    tables.append([(number, row) for row in title + grid.rows])
            check_chars(chars := chars + len(text))
            passages += passages_of(f"{name} p.{number}", text, limit=limits.PAGE_CHARS)
        if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
            unread["a form that only Adobe Reader shows; print it to PDF and attach that"] = [*range(1, count + 1)]
    problems = (why if len(pages) == count else f"{page_list(pages)}: {why}" for why, pages in unread.items())
    source = Source(name=name, passages=tuple(passages), tables=tuple(_tables(name, tables)), problems=tuple(problems))
    return Contents(source=source, pictures=tuple(pictures))


def _tables(name: str, found: list[list[tuple[int, list[str]]]]) -> Iterator[Table]:
    """Each is named for the page that it starts on. Its rows are not passages, since their pages are."""
    counts: Counter[int] = Counter()
    for rows in found:
        for table in read_grid("", [line_of(at, texts) for at, (_, texts) in enumerate(rows, 1) if any(texts)]).tables:
            pages = (rows[int(row.address.split()[1]) - 1][0] for row in table.rows)
            placed = [
                row._replace(address=f"{name} p.{page}{row.address}")
                for row, page in zip(table.rows, pages, strict=True)
            ]
            if any(isinstance(cell, float) for row in placed for cell in row.cells):
                counts[start := rows[0][0]] += 1
                title = f"{name} p.{start}" + f" table {counts[start]}" * (counts[start] > 1)
                yield table.model_copy(update={"name": title, "rows": placed})


def _open(data: bytes) -> Any:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable(limits.PASSWORD) from None
        raise
    document.init_forms()
    return document


def _is_scan(page: Any, text: str, covered: float) -> bool:
    if not text:
        return covered > 0 or len(shapes(page)) >= _OUTLINES
    return (covered >= _SCAN_SHARE and len(text) < _STAMP_CHARS) or len(_GARBLED.findall(text)) * 3 > len(text)


def _drawn(name: str, number: int, page: Any, before: int) -> Picture:
    if before >= limits.MAX_PICTURES:
        return Picture(file=name, page=number)
    from roundtable.evidence.readers.image import LONG_SIDE, picture

    return picture(name, number, page.render(scale=LONG_SIDE / max(*page.get_size(), 1)).to_pil().convert("RGB"))
