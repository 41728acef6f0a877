"""Finds which office program's file is inside a container, whatever its name says."""

from pkgutil import resolve_name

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


def read_zipped(draft: Draft, data: bytes) -> None:
    package = Package(data)
    signs = [*package.names, next(package.chunks("mimetype"), b"").decode("latin-1")]
    for start, reader in _ZIPPED.items():
        if any(sign.startswith(start) for sign in signs):
            resolve_name(f"{__package__}.{reader}")(draft, package)
            return
    raise Unreadable(UNKNOWN_KIND)


def read_office_97(draft: Draft, data: bytes) -> None:
    """This container also wraps a newer file that has a password."""

    def has(*streams: str) -> bool:
        return any(stream.encode("utf-16-le") in data for stream in streams)

    if has("EncryptedPackage"):
        raise Unreadable(PASSWORD)
    if has("__substg1.0_"):
        raise Unreadable("an Outlook message; save it as .eml or PDF")
    if not has("Workbook", "Book\0") or (
        has("WordDocument", "PowerPoint Document") and ".xls" not in draft.name.lower()
    ):
        raise Unreadable("an old Office format; save it as .docx, .pptx, .xlsx or PDF")
    resolve_name(f"{__package__}.xls:read_xls")(draft, data)
