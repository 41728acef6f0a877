"""Bytes to text, whichever program saved them."""

import codecs
import re
import unicodedata
from contextlib import suppress

from roundtable.evidence.readers.limits import MAX_CHARS, UNKNOWN_KIND, Unreadable

_MARKS = (  # UTF-32's mark begins with UTF-16's, so it comes first
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WESTERN = "cp1252"
_LEGACY = [_WESTERN, "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "mac_roman", "cp850"]
_LEGACY += ["cp932", "gb18030", "cp949", "big5", "euc_jp", "koi8_r"]
_SAMPLE = 64_000
_META_CHARSET = re.compile(rb"<meta [^<>]*charset=[\"']?([\w-]+)", re.IGNORECASE)
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\ufeff\ud800-\udfff\U000e0000-\U000e007f]"
)


def clean(text: str) -> str:
    """One kind of line end, composed accents, and nothing that a person reading the file would not see."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def paired(text: str) -> str:
    """Joins the halves in which UTF-16 spells an emoji or a rare character."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def decode(data: bytes) -> tuple[str, tuple[str, ...]]:
    """The text, and any doubt about how it was decoded."""
    if meta := _META_CHARSET.search(data[:4096]):
        data = as_utf8(data, meta[1].decode())
    encoding = _unicode_encoding(data)
    if encoding == "utf-8" and _is_binary(data[:_SAMPLE].rstrip(b"\0")):
        raise Unreadable(UNKNOWN_KIND)
    text = data.decode(encoding, "replace")
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    if broken <= 0:
        return clean(text), ()
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    if encoding != "utf-8" or broken * 5 < beyond_ascii:
        return clean(text), ("some characters are damaged and show as �; save it again as UTF-8",)
    encoding = _legacy_encoding(data)
    doubts = () if encoding == _WESTERN else (f"not UTF-8, so read as {encoding}; if that is wrong, save it as UTF-8",)
    return clean(data.decode(encoding, "replace")), doubts


def as_utf8(data: bytes, declared: str) -> bytes:
    """Text in the encoding that its sender names, if that fits. What says Latin-1 nearly always means Windows-1252."""
    with suppress(UnicodeError):
        if "\x1b$" not in data.decode():  # Japanese mail is spelt in ASCII
            return data
    with suppress(LookupError, ValueError):
        name = codecs.lookup(declared).name
        if name not in ("idna", "punycode"):  # no encodings of text, and slow
            return data.decode(_WESTERN if name == "iso8859-1" else name).encode()
    return data


def _is_binary(sample: bytes) -> bool:
    """A stray control character does not make a text binary."""
    return len(re.findall(rb"[\x00-\x08\x0e-\x19]", sample)) > 1 + len(sample) // 100


def _unicode_encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    sample = data[:_SAMPLE]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 8 and min(even, odd) * 20 < max(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"


def _legacy_encoding(data: bytes) -> str:
    """Detection is unreliable on a few accents, so text that makes sense as Windows-1252 is taken as that."""
    sample = b"\n".join(line for line in data[:MAX_CHARS].splitlines() if not line.isascii())
    sample = sample[:_SAMPLE].rpartition(b"\n")[0] or sample[:_SAMPLE] if len(sample) > _SAMPLE else sample
    odd_for_western = r"\ufffd|[À-ÿ]{4}|[^\x00-\x7f]{5}|[a-z][À-ÞŠŽŸ]|[^\W\d][¡-©«¬¯±³¶¸¹¼-¿‚ƒ„†‡ˆ‰‹›˜][^\W\d]"
    if not re.search(odd_for_western, sample.decode(_WESTERN, "replace")):
        return _WESTERN
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=_LEGACY, threshold=0.5).best()
    if best is None:
        raise Unreadable("its text encoding is unknown; save it as UTF-8")
    return best.encoding
