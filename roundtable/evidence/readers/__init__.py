"""Turns a file's bytes into a source. Each format's library is imported when a file first needs it.

These functions work in the calling process. A worker reads through `isolated.read`, which runs them in a child.
"""

import io
import re
import zipfile
from pathlib import PurePath
from pkgutil import resolve_name

from roundtable.evidence.readers.contents import Contents
from roundtable.evidence.readers.encoding import decode
from roundtable.evidence.readers.limits import (
    EMPTY,
    MAX_UNPACKED,
    MB,
    OUT_OF_MEMORY,
    PASSWORD,
    UNKNOWN_KIND,
    Unreadable,
    check_bytes,
    check_chars,
    too_large,
)
from roundtable.evidence.source import Source

__all__ = ["contents_of", "is_plain_text", "read_file"]

DAMAGED = "damaged, or not what its name says; save it again and attach the new copy"

_TEXT = "text:read_text"
_TABLE = "delimited:read_delimited"
_PAGE = "webpage:read_html"
_WORKBOOK = "workbook:read_workbook"
_OFFICE_97 = b"\xd0\xcf\x11\xe0"  # also the wrapper of a newer Office file with a password
_PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM....\0{4}|RIFF....WEBP|....ftyp(hei[cx]|mif1|avif)", re.DOTALL
)
_HTML = re.compile(rb"(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype html|html|head)\b", re.IGNORECASE)
_MAIL = re.compile(rb"([\w-]+:.*\n([ \t].*\n)*)*mime-version: *1", re.IGNORECASE)
_NEVER_TEXT = (".pdf", ".docx", ".xlsx", ".xlsm", ".xlsb", ".pptx", ".odt", ".ods", ".png", ".jpg", ".jpeg")


def read_file(name: str, data: bytes) -> Source:
    """What can be read of a file without a model."""
    return contents_of(name, data).transcribed()


def contents_of(name: str, data: bytes, suffix: str | None = None) -> Contents:
    """Never raises: a file that cannot be read gives no passages, and a problem that names the fix.

    `suffix` stands in for the end of a name that does not tell the file's kind.
    """
    try:
        contents = _read(name, data, _suffix(name, suffix))
    except Unreadable as problem:
        return Contents.refused(name, str(problem))
    except MemoryError:
        return Contents.refused(name, OUT_OF_MEMORY)
    except Exception as error:  # the parsers raise nearly anything on a broken file
        return Contents.refused(name, DAMAGED, type(error).__name__)
    if contents.source.passages or contents.source.problems or contents.pictures:
        return contents
    return Contents.refused(name, EMPTY)


def is_plain_text(name: str, data: bytes, suffix: str | None = None) -> bool:
    """Whether reading it takes no parser."""
    suffix = _suffix(name, suffix)
    is_binary = data.startswith((b"PK\x03\x04", _OFFICE_97)) or _binary_reader(data, suffix)
    return not is_binary and _text_reader(data, suffix) == _TEXT


def _suffix(name: str, given: str | None) -> str:
    return PurePath(name).suffix.lower() if given is None else given


def _read(name: str, data: bytes, suffix: str) -> Contents:
    """Content decides wherever it can, since names are often wrong."""
    check_bytes(len(data))
    if data.startswith(b"PK\x03\x04"):
        return _call(_package_reader(data), name, data)
    if data.startswith(_OFFICE_97):
        return _call(_office_97_reader(data, suffix), name, data)
    if reader := _binary_reader(data, suffix):
        return _call(reader, name, data)
    if data and suffix in _NEVER_TEXT:
        raise Unreadable(DAMAGED)
    text, doubts = decode(data)
    if (reader := _text_reader(data, suffix)) == _TEXT:  # a table is limited by its cells, and a page by its words
        check_chars(len(text))
    source = _call(reader, name, text).source
    return Contents(source=source.model_copy(update={"problems": doubts + source.problems}))


def _call(reader: str, name: str, content: bytes | str) -> Contents:
    found = resolve_name(f"{__name__}.{reader}")(name, content)
    return found if isinstance(found, Contents) else Contents(source=found)


def _binary_reader(data: bytes, suffix: str) -> str | None:
    if data.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in data[:1024]):
        return "pdf:read_pdf"
    if _PICTURE.match(data):
        return "image:read_image"
    if _start(data).startswith(b"{\\rtf"):
        return "rtf:read_rtf"
    if suffix in (".eml", ".mht", ".mhtml") or _MAIL.match(_start(data)):
        return "mail:read_mail"
    return None


def _text_reader(data: bytes, suffix: str) -> str:
    """Many systems export a web page or a CSV under the name .xls."""
    start = _start(data)
    if suffix in (".html", ".htm", ".xhtml") or _HTML.match(start):
        return _PAGE
    if suffix == ".xls" and start.startswith(b"<"):
        return _TEXT if start.startswith(b"<?xml") else _PAGE
    return _TABLE if suffix in (".csv", ".tsv", ".tab", ".xls") else _TEXT


def _start(data: bytes) -> bytes:
    """The first characters, in any Unicode encoding, so far as they are ASCII."""
    return data[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")


def _office_97_reader(data: bytes, suffix: str) -> str:
    def has(*streams: str) -> bool:
        return any(stream.encode("utf-16-le") in data for stream in streams)

    if has("EncryptedPackage"):
        raise Unreadable(PASSWORD)
    if has("__substg1.0_"):
        raise Unreadable("an Outlook message; save it as .eml or PDF")
    if has("Workbook", "Book\0") and (suffix == ".xls" or not has("WordDocument", "PowerPoint Document")):
        return _WORKBOOK
    raise Unreadable("an old Office format; save it as .docx, .pptx, .xlsx or PDF")


def _package_reader(data: bytes) -> str:
    """zipfile never unpacks more than the size an entry declares, so the declared sizes can be trusted."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
            raise too_large(f"{MAX_UNPACKED // MB} MB unpacked")
        open_document = archive.open("mimetype").read(100) if "mimetype" in names else b""
    if b"opendocument.spreadsheet" in open_document or "xl/workbook.xml" in names or "xl/workbook.bin" in names:
        return _WORKBOOK
    if any(part.startswith("word/document") for part in names):
        return "word:read_word"
    if "ppt/presentation.xml" in names:
        return "slides:read_slides"
    if b"opendocument.text" in open_document:
        return "odt:read_odt"
    raise Unreadable(UNKNOWN_KIND)
