"""Turns a file's bytes into a source. Each format's library is imported when a file first needs it.

These functions work in the calling process. A worker reads through `isolated.read`, which runs them in a child.
"""

import re
from pathlib import PurePath
from pkgutil import resolve_name

from roundtable.evidence.readers.contents import Contents
from roundtable.evidence.readers.draft import Draft
from roundtable.evidence.readers.limits import OUT_OF_MEMORY, Unreadable, check_bytes
from roundtable.evidence.source import Source

DAMAGED = "damaged, or not what its name says; save it again and attach the new copy"
TEXT = "draft:read_text"

_BINARY = {  # each reader, and how its files start
    "office:read_zipped": rb"PK\x03\x04",
    "office:read_office_97": rb"\xd0\xcf\x11\xe0",
    "pdf:read_pdf": rb"%PDF-",
    "image:read_image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM....\0{4}|RIFF....WEBP"
    rb"|....ftyp(hei[cx]|mif1|avif)",
}
_HTML = re.compile(rb"(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype html|html|head)\b", re.IGNORECASE)
_MAIL = re.compile(rb"([\w-]+:.*\n([ \t].*\n)*)*mime-version: *1", re.IGNORECASE)
_NEVER_TEXT = (".pdf", ".docx", ".xlsx", ".xlsm", ".xlsb", ".pptx", ".odt", ".ods", ".png", ".jpg", ".jpeg")


def read_file(name: str, data: bytes) -> Source:
    """What can be read of a file without a model."""
    return contents_of(name, data).transcribed()


def contents_of(name: str, data: bytes, suffix: str | None = None, depth: int = 0) -> Contents:
    """Never raises: a file that cannot be read gives no passages, and a problem that names the fix."""
    try:
        check_bytes(len(data))
        if not (reader := reader_of(name, data, suffix)):
            raise Unreadable(DAMAGED)
        resolve_name(f"{__name__}.{reader}")(draft := Draft(name, depth), data)
        return draft.contents()
    except Unreadable as problem:
        return Contents.refused(name, str(problem))
    except MemoryError:
        return Contents.refused(name, OUT_OF_MEMORY)
    except Exception as error:  # the parsers raise nearly anything on a broken file
        return Contents.refused(name, DAMAGED, type(error).__name__)


def reader_of(name: str, data: bytes, suffix: str | None = None) -> str | None:
    """Content decides wherever it can, since names are often wrong. `suffix` is for a name that tells no kind."""
    suffix = PurePath(name).suffix.lower() if suffix is None else suffix
    start = data[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")  # in any Unicode encoding
    for reader, signature in _BINARY.items():
        if re.match(signature, data, re.DOTALL) or (suffix == ".pdf" and signature == b"%PDF-" and signature in start):
            return reader
    if start.startswith(b"{\\rtf"):
        return "rtf:read_rtf"
    if suffix in (".eml", ".mht", ".mhtml") or _MAIL.match(start):
        return "mail:read_mail"
    if data and suffix in _NEVER_TEXT:
        return None
    is_markup = suffix == ".xls" and start.startswith(b"<")  # many systems export a web page or a CSV as .xls
    if suffix in (".html", ".htm", ".xhtml") or _HTML.match(start) or (is_markup and not start.startswith(b"<?xml")):
        return "webpage:read_html"
    return "delimited:read_delimited" if suffix in (".csv", ".tsv", ".tab", ".xls") and not is_markup else TEXT
