"""Finds which office program's file is inside a container, whatever its name says."""

import io
from pkgutil import resolve_name

from olefile import OleFileIO

from roundtable.evidence.readers.draft import Draft
from roundtable.evidence.readers.limits import PASSWORD, UNKNOWN_KIND, Unreadable
from roundtable.evidence.readers.package import Package

_ZIPPED = {  # by how the name of a part starts, or else by OpenDocument's media type
    "xl/workbook.xml": "xlsx:read_xlsx",
    "xl/workbook.bin": "xls:read_xlsb",
    "word/document": "word:read_word",
    "ppt/presentation.xml": "slides:read_slides",
    "application/vnd.oasis.opendocument.spreadsheet": "ods:read_ods",
    "application/vnd.oasis.opendocument.text": "odt:read_odt",
}
_OFFICE_97 = {  # by the name of a stream
    "Workbook": "xls:read_xls",
    "Book": "xls:read_xls",
    "WordDocument": "doc:read_doc",
    "__properties_version1.0": "outlook:read_msg",
}


def read_zipped(draft: Draft, data: bytes) -> None:
    package = Package(data)
    signs = [*package.names, next(package.chunks("mimetype"), b"").decode("latin-1")]
    for start, reader in _ZIPPED.items():
        if any(sign.startswith(start) for sign in signs):
            resolve_name(f"{__package__}.{reader}")(draft, package)
            return
    raise Unreadable(UNKNOWN_KIND)


def read_office_97(draft: Draft, data: bytes) -> None:
    with OleFileIO(io.BytesIO(data)) as container:
        reader = next((reader for stream, reader in _OFFICE_97.items() if container.exists(stream)), None)
        if container.exists("EncryptedPackage"):  # a newer file, which is wrapped in this when it has a password
            raise Unreadable(PASSWORD)
    if not reader:
        raise Unreadable("an old Office format; save it as .docx, .pptx, .xlsx or PDF")
    resolve_name(f"{__package__}.{reader}")(draft, data)
