"""PDF, a passage a page."""

import io
import time
from itertools import groupby
from typing import Any

from pypdf import PageObject, PdfReader

from roundtable.debate.transcript import Passage
from workers.evidence.readers import limits
from workers.evidence.readers.encoding import clean
from workers.evidence.readers.limits import Unreadable, check_chars, too_large
from workers.evidence.readers.text import passages_of
from workers.evidence.source import Source

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_STAMP_CHARS = 50  # scanners add a page number or their own name as text
_SCAN_PIXELS = 500_000
_SCAN = "a scan or picture with no text; run text recognition (OCR) or paste the text"


def read_pdf(name: str, data: bytes) -> Source:
    reader = PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):  # a file that only restricts printing has the empty password
        raise Unreadable(limits.PASSWORD)
    count = len(reader.pages)
    if count > limits.MAX_PAGES:
        raise too_large(f"{limits.MAX_PAGES:,} pages")
    passages: list[Passage] = []
    unread: dict[str, list[int]] = {}
    deadline, chars = time.monotonic() + limits.MAX_PDF_SECONDS, 0
    for number, page in enumerate(reader.pages, 1):
        try:
            if time.monotonic() > deadline:
                raise Unreadable("not reached in time; attach only the pages that matter")
            text = _text(page)
        except Exception as error:  # one broken page leaves the others readable
            reason = str(error) if isinstance(error, Unreadable) else "damaged; export the PDF again"
            unread.setdefault(reason, []).append(number)
            continue
        check_chars(chars := chars + len(text))
        passages += passages_of(f"{name} p.{number}", text, limit=limits.PAGE_CHARS)
    problems = (why if len(pages) == count else f"{_pages(pages)}: {why}" for why, pages in unread.items())
    return Source(name=name, passages=tuple(passages), problems=tuple(problems))


def _text(page: PageObject) -> str:
    contents = page.get_contents()
    if contents is not None and len(contents.get_data()) > limits.MAX_PAGE_DRAWING:
        raise Unreadable("too complex a drawing; paste its text instead")
    lines = clean(page.extract_text()).translate(_LIGATURES).split("\n")
    text = "\n".join([" ".join(line.split()) for line in lines if line.strip()] + _form_fields(page))
    if len(text) < _STAMP_CHARS:
        pixels = _pixels(page)
        if pixels > _SCAN_PIXELS or (pixels and not text):
            raise Unreadable(_SCAN)
    return text


def _entry(dictionary: Any, key: str) -> Any:
    """Indexing follows a reference to another object, which `get` does not."""
    return dictionary[key] if key in dictionary else {}  # noqa: SIM401


def _form_fields(page: PageObject) -> list[str]:
    """What was typed into a form is not part of the page's own text."""
    fields = (note.get_object() for note in _entry(page, "/Annots") or ())
    return [
        clean(f"{field['/T']}: {field['/V']}")
        for field in fields
        if isinstance(field, dict) and "/T" in field and isinstance(_entry(field, "/V"), str) and field["/V"]
    ]


def _pixels(holder: Any, depth: int = 2) -> int:
    """The size of the pictures on a page, without decoding them."""
    objects = [each.get_object() for each in _entry(_entry(holder, "/Resources"), "/XObject").values()]
    return sum(
        int(each["/Width"]) * int(each["/Height"]) if "/Width" in each else depth and _pixels(each, depth - 1)
        for each in objects
    )


def _pages(numbers: list[int]) -> str:
    runs = [[page for _, page in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    shown = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:4])
    return f"p.{shown}" + (f" and {sum(map(len, runs[4:]))} more" if runs[4:] else "")
