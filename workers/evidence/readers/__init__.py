"""Turns a file's bytes into a source. Each format's library is imported when a file first needs it."""

import io
import re
import zipfile
from pathlib import PurePath

import structlog

from workers.evidence.readers.delimited import read_delimited
from workers.evidence.readers.encoding import decode
from workers.evidence.readers.limits import (
    IMAGE,
    MAX_PART,
    MAX_UNPACKED,
    MB,
    PASSWORD,
    UNKNOWN_KIND,
    Unreadable,
    check_bytes,
    too_large,
)
from workers.evidence.readers.text import read_text
from workers.evidence.source import Source

__all__ = ["read_file"]

log = structlog.get_logger()

DAMAGED = "damaged, or not what its name says; save it again and attach the new copy"
_OFFICE_97 = b"\xd0\xcf\x11\xe0"  # also the wrapper of a newer Office file with a password
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|....ftyp(heic|avif)", re.DOTALL)


def read_file(name: str, data: bytes) -> Source:
    """Never raises: a file that cannot be read gives no passages, and a problem that names the fix."""
    try:
        source = _read(name, data)
    except Unreadable as problem:
        return Source(name=name, problems=(str(problem),))
    except Exception as error:  # the parsers raise nearly anything on a broken file
        log.info("file_damaged", error=type(error).__name__)
        return Source(name=name, problems=(DAMAGED,))
    if source.passages or source.problems:
        return source
    return Source(name=name, problems=("has no text; attach a copy with something in it",))


def _read(name: str, data: bytes) -> Source:
    """Content decides between the binary formats, since names are often wrong."""
    check_bytes(len(data))
    suffix = PurePath(name).suffix.lower()
    if data.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in data[:1024]):
        from workers.evidence.readers.pdf import read_pdf

        return read_pdf(name, data)
    if data.startswith(b"PK\x03\x04"):
        return _read_package(name, data)
    if data.startswith(_OFFICE_97):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise Unreadable(PASSWORD)
        raise Unreadable("an old Office format; save it as .xlsx, .docx or PDF")
    if _PICTURE.match(data):
        raise Unreadable(IMAGE)
    if data.startswith(b"{\\rtf"):
        raise Unreadable("rich text (RTF); save it as .docx or PDF")
    if data and suffix in (".pdf", ".docx", ".xlsx", ".xlsm"):
        raise Unreadable(DAMAGED)
    text, doubts = decode(data)
    is_table = suffix in (".csv", ".tsv", ".tab") or (suffix == ".xls" and not text.lstrip().startswith("<"))
    source = read_delimited(name, text) if is_table else read_text(name, text)
    return source.model_copy(update={"problems": doubts + source.problems})


def _read_package(name: str, data: bytes) -> Source:
    """zipfile never unpacks more than the size an entry declares, so the declared sizes can be trusted."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        sizes = {part.filename: part.file_size for part in archive.infolist()}
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
            raise too_large(f"{MAX_UNPACKED // MB} MB unpacked")
    if any(size > MAX_PART and not re.match(r"xl/worksheets/[^/]+$|\w+/media/", part) for part, size in sizes.items()):
        raise too_large(f"{MAX_PART // MB} MB of text and styles unpacked")
    if "xl/workbook.xml" in sizes:
        from workers.evidence.readers.workbook import read_workbook

        return read_workbook(name, data)
    if any(part.startswith("word/document") for part in sizes):
        from workers.evidence.readers.word import read_word

        return read_word(name, data)
    raise Unreadable(UNKNOWN_KIND)
