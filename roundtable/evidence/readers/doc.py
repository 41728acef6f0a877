"""A .doc, by way of the web page that office_oxide makes of it."""

import re

from office_oxide import Document, OfficeOxideError

from roundtable.evidence.readers.draft import Draft
from roundtable.evidence.readers.limits import PASSWORD, Unreadable
from roundtable.evidence.readers.webpage import read_html

_LEFT_OUT = "any clause numbers, pictures and equations in a .doc are skipped; if it has some, save it as .docx"


def read_doc(draft: Draft, data: bytes) -> None:
    try:
        page = Document.from_bytes(data, "doc").to_html()
    except OfficeOxideError as error:
        raise Unreadable(PASSWORD) if "encrypted" in str(error) else error from None
    read_html(draft, re.sub(r"(</?)ol\b", r"\1ul", page).encode())  # its lists count from 1, whatever Word shows
    draft.problems.append(_LEFT_OUT)
