"""Bytes to text, whichever program saved them."""

import re
import unicodedata
from contextlib import suppress

import chardet

from roundtable.evidence.readers.limits import UNKNOWN_KIND, Unreadable

# With the code pages of DOS and old Macs to choose from, a short table's € is read as Hebrew.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "iso-8859-15", "koi8-r", "euc-jp"]
_ENCODINGS += [*(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)), "gb18030", "big5", "ascii"]
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\ufeff\ud800-\udfff\U000e0000-\U000e007f]")


def clean(text: str) -> str:
    """One kind of line end, composed accents, and nothing that a person reading the file would not see."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def paired(text: str) -> str:
    """Joins the halves in which UTF-16 spells an emoji or a rare character."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def decode(data: bytes) -> tuple[str, tuple[str, ...]]:
    """The text, and what the card should say of a guess."""
    encoding = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    if not encoding:
        raise Unreadable(UNKNOWN_KIND)
    guess = f"not UTF-8, so read as {encoding}; if that is wrong, save it as UTF-8"
    return clean(data.decode(encoding, "replace")), () if re.match("(?i)ascii|utf|.*1252", encoding) else (guess,)


def as_utf8(data: bytes, declared: str) -> bytes:
    """Text in the encoding that its sender names, if that fits. What says Latin-1 nearly always means Windows-1252."""
    with suppress(LookupError, ValueError):
        if not re.search("(?i)idna|punycode", declared):  # no encodings of text, and slow
            return data.decode(re.sub("(?i)^(iso.?8859.1|latin.?1)$", "cp1252", declared)).encode()
    return data
