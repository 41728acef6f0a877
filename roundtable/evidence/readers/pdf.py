"""PDF, a passage a page. A page that is only a picture is drawn, for a model to read."""

import re
import time
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from roundtable.debate.transcript import Passage
from roundtable.evidence.readers import limits
from roundtable.evidence.readers.contents import Contents, Picture, page_list
from roundtable.evidence.readers.limits import STRUCK_OUT, Unreadable, check_chars, too_large
from roundtable.evidence.readers.pdf_page import page_text, pictured, shapes
from roundtable.evidence.readers.text import passages_of
from roundtable.evidence.source import Source

_GARBLED = re.compile("[\0\ue000-\uf8ff\ufffd]")
_SCAN_SHARE, _LOGO_SHARE = 0.4, 0.05  # of a page, that pictures cover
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
        deadline, chars = time.monotonic() + limits.MAX_PDF_SECONDS, 0
        for number in range(1, count + 1):
            if time.monotonic() > deadline:
                unread["not reached in time; attach only the pages that matter"] = [*range(number, count + 1)]
                break
            try:
                with closing(document[number - 1]) as page:
                    (text, has_struck), covered = page_text(page), pictured(page)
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
            if covered >= _LOGO_SHARE:
                unread.setdefault(_SKIPPED, []).append(number)
            check_chars(chars := chars + len(text))
            passages += passages_of(f"{name} p.{number}", text, limit=limits.PAGE_CHARS)
        if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
            unread["a form that only Adobe Reader shows; print it to PDF and attach that"] = [*range(1, count + 1)]
    problems = (why if len(pages) == count else f"{page_list(pages)}: {why}" for why, pages in unread.items())
    source = Source(name=name, passages=tuple(passages), problems=tuple(problems))
    return Contents(source=source, pictures=tuple(pictures))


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
