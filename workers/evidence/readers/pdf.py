"""PDF, a passage a page. A page that is only a picture is drawn, for a model to read."""

import ctypes
import math
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdfium2 import raw

from roundtable.debate.transcript import Passage
from workers.evidence.readers import limits
from workers.evidence.readers.contents import Contents, Picture, page_list
from workers.evidence.readers.encoding import clean, paired
from workers.evidence.readers.limits import Unreadable, check_chars, too_large
from workers.evidence.readers.pdf_layout import Box, arranged, phrases
from workers.evidence.readers.text import passages_of
from workers.evidence.source import Source

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\x02": "-", "\ufffe": "-"})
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
                    text, covered = _text(page), _covered(page)
                    if _is_scan(page, text, covered):
                        own = text if text.count("\n") >= _STAMP_LINES and not _GARBLED.search(text) else ""
                        drawn = _drawn(name, number, page, len(pictures))
                        pictures.append(drawn.model_copy(update={"position": len(passages), "text": own}))
                        continue
            except pdfium.PdfiumError:  # one broken page leaves the others readable
                unread.setdefault("damaged; export the PDF again", []).append(number)
                continue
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


def _text(page: Any) -> str:
    """Text at another angle than most of the page, such as a watermark, follows the rest."""
    with closing(page.get_textpage()) as letters:
        by_angle: dict[int, list[Box]] = {}
        for quarter, letter in _letters(letters):
            by_angle.setdefault(quarter, []).append(letter)
    main = Counter({quarter: len(each) for quarter, each in by_angle.items()}).most_common(1)
    upright = main[0][0] if main else 0
    typed = [_turned(box, upright) for box in _typed_in(page)]
    parts = [
        arranged(phrases(by_angle.pop(upright, [])) + typed),
        *(arranged(phrases(each)) for each in by_angle.values()),
    ]
    text = "\n".join(filter(None, parts)).translate(_LIGATURES)
    return clean(paired(text))


def _letters(letters: Any) -> Iterator[tuple[int, Box]]:
    """Each character, turned upright, with the quarter turns that this took. A slanted one counts as four."""
    handle, rect = letters.raw, raw.FS_RECTF()
    count = letters.count_chars()
    check_chars(count)
    quarter = 0
    for index in range(count):
        code = raw.FPDFText_GetUnicode(handle, index)
        character = chr(code) if 0 < code <= 0x10FFFF else "\ufffd"
        if character.isspace():
            yield quarter, Box(" ", 0, 0, 0, 0)
            continue
        raw.FPDFText_GetLooseCharBox(handle, index, rect)
        turns = raw.FPDFText_GetCharAngle(handle, index) / (math.pi / 2)
        quarter = round(turns) % 4 if abs(turns - round(turns)) < 0.25 else 4
        yield quarter, _turned(Box(character, rect.left, rect.right, rect.bottom, rect.top), quarter)


def _turned(box: Box, quarters: int) -> Box:
    for _ in range(quarters % 4):
        box = Box(box.text, -box.top, -box.bottom, box.left, box.right)
    return box


def _typed_in(page: Any) -> Iterator[Box]:
    """Form values and text boxes, which lie over the page and are no part of its own text."""
    rect = raw.FS_RECTF()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if not (note := raw.FPDFPage_GetAnnot(page, index)):
            continue
        kind, text = raw.FPDFAnnot_GetSubtype(note), ""
        if kind == raw.FPDF_ANNOT_FREETEXT:
            text = _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
        elif kind == raw.FPDF_ANNOT_WIDGET:
            text = _field(page.formenv, note)
        hidden = raw.FPDFAnnot_GetFlags(note) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW)
        raw.FPDFAnnot_GetRect(note, rect)
        raw.FPDFPage_CloseAnnot(note)
        if text and not hidden:
            (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
            yield Box(text, left, right, max(bottom, top - 20), top)  # a tall box belongs with its first line


def _field(form: Any, note: Any) -> str:
    if not form:  # the file has lost its list of fields
        value, name = (_string(raw.FPDFAnnot_GetStringValue, note, key) for key in (b"V", b"T"))
    else:
        value = _string(raw.FPDFAnnot_GetFormFieldValue, form, note)
        name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, note)
        name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, note).rpartition(".")[2]
        kind = raw.FPDFAnnot_GetFormFieldType(form, note)
        if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
            value = "☒" if raw.FPDFAnnot_IsChecked(form, note) else "☐"
    return f"{value} (field: {name})" if value and name else value


def _string(getter: Any, *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split())


def _covered(page: Any) -> float:
    """The share of the page under pictures."""
    area = 0.0
    for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
        bounds, holder = image.get_bounds(), image.container
        while holder:
            bounds, holder = holder.get_matrix().on_rect(*bounds), holder.container
        area += (bounds[2] - bounds[0]) * (bounds[3] - bounds[1])
    return float(area / max(page.get_width() * page.get_height(), 1))


def _is_scan(page: Any, text: str, covered: float) -> bool:
    if not text:
        return covered > 0 or sum(1 for _ in page.get_objects([raw.FPDF_PAGEOBJ_PATH])) >= _OUTLINES
    return (covered >= _SCAN_SHARE and len(text) < _STAMP_CHARS) or len(_GARBLED.findall(text)) * 3 > len(text)


def _drawn(name: str, number: int, page: Any, before: int) -> Picture:
    if before >= limits.MAX_PICTURES:
        return Picture(file=name, page=number)
    from workers.evidence.readers.image import LONG_SIDE, picture

    return picture(name, number, page.render(scale=LONG_SIDE / max(*page.get_size(), 1)).to_pil().convert("RGB"))
