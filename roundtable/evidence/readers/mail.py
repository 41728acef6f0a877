"""An e-mail with its attachments, each of which is addressed under it: `offer.eml/quote.pdf p.2`."""

import re
from collections.abc import Iterator
from contextvars import ContextVar
from email import message_from_bytes, policy
from email.headerregistry import BaseHeader, HeaderRegistry
from email.message import EmailMessage
from mimetypes import guess_extension

from roundtable.debate.transcript import Passage
from roundtable.evidence.packed import joined
from roundtable.evidence.readers import contents_of
from roundtable.evidence.readers.contents import Contents, under
from roundtable.evidence.readers.encoding import as_utf8, decode
from roundtable.evidence.readers.limits import MAX_PICTURES, Unreadable
from roundtable.evidence.readers.prose import Prose
from roundtable.evidence.readers.text import distinct
from roundtable.evidence.readers.webpage import add_html

MAX_ATTACHMENTS = 20
MAX_DEPTH = 3  # of e-mails attached to e-mails

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_NOT_CONTENT = ("pkcs7-signature", "x-pkcs7-signature", "pgp-signature", "css")
_LOGO_BYTES = 15_000
_STRUCTURED = ("content-type", "content-disposition", "content-transfer-encoding")
_depth = ContextVar("depth", default=0)


def _header(name: str, value: str) -> BaseHeader:
    """Addresses and dates are taken as written, since parsing a malformed one can fail."""
    return HeaderRegistry(use_default_map=name.lower() in _STRUCTURED)(name, value)


_POLICY = policy.default.clone(header_factory=_header)


def read_mail(name: str, data: bytes) -> Contents:
    if _depth.get() >= MAX_DEPTH:
        raise Unreadable("inside too many other e-mails; attach it by itself")
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = decode(data)[0].encode()
    data = re.sub(rb"(?im)^(content-transfer-encoding: *[\w-]+)[ \t]+", rb"\1", data)  # or it would go undecoded
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=_POLICY)
    if message.get_content_subtype() in ("encrypted", "pkcs7-mime", "x-pkcs7-mime"):
        raise Unreadable("encrypted or sealed; paste its text, or attach it as PDF")
    prose, files, logos = Prose(name), list[EmailMessage](), 0
    prose.paragraph("\n".join(f"{key}: {message[key]}" for key in _HEADERS if message[key]), "header")
    for part in _parts(message):
        is_inline = not part.is_attachment()
        if is_inline and not part.get_filename() and part.get_content_type() in ("text/plain", "text/html"):
            _add_body(prose, part)
        elif is_inline and part.get_content_maintype() == "image" and len(_bytes(part)) < _LOGO_BYTES:
            logos += 1
        elif part.get_content_subtype() not in _NOT_CONTENT:
            files.append(part)
    attached = sum(part.get_content_maintype() == "image" for part in files)  # and so read
    prose.pictures = max(prose.pictures - attached, logos)
    if files[MAX_ATTACHMENTS:]:
        prose.problems.append(f"only {MAX_ATTACHMENTS} of its {len(files)} attachments read; attach those that matter")
    contents, names = Contents(source=prose.source()), set[str]()
    outer = _depth.set(_depth.get() + 1)
    try:
        for part in files[:MAX_ATTACHMENTS]:
            own = distinct(part.get_filename() or f"attachment{guess_extension(part.get_content_type()) or ''}", names)
            names.add(own.casefold())
            contents = _with(contents, own, contents_of(f"{name}/{own}", _bytes(part)))
    finally:
        _depth.reset(outer)
    return contents


def _parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """Of two forms of one text, the richer: only it shows tables, and what is struck out."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    inner = [each for each in part.iter_parts() if isinstance(each, EmailMessage)]
    if part.get_content_subtype() == "alternative":
        inner = [each for each in inner if each.get_content_subtype() != "calendar"][-1:]
    for each in inner:
        yield from _parts(each)


def _bytes(part: EmailMessage) -> bytes:
    if part.is_multipart():  # an attached e-mail
        return b"".join(bytes(each) for each in part.get_payload() if isinstance(each, EmailMessage))
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _add_body(prose: Prose, part: EmailMessage) -> None:
    text, doubts = decode(as_utf8(_bytes(part), part.get_content_charset("utf-8")))
    prose.problems += doubts
    if part.get_content_subtype() == "html":
        add_html(prose, text)
        return
    if part.get_param("format") == "flowed":
        text = text.replace("\n-- \n", "\n--\n").replace(" \n", "" if part.get_param("delsp") == "yes" else " ")
    for paragraph in text.split("\n\n"):
        prose.paragraph(paragraph)


def _with(mail: Contents, name: str, attached: Contents) -> Contents:
    before, source = mail.source, under(attached.source.name, attached.source)
    update = {
        "passages": joined(Passage, [before.passages, source.passages]),
        "tables": before.tables + source.tables,
        "problems": (*before.problems, *(f"{name}: {problem}" for problem in source.problems)),
    }
    pictures = list(mail.pictures)
    for each in attached.pictures:
        data = each.data if len(pictures) < MAX_PICTURES else ""
        pictures.append(each.model_copy(update={"position": each.position + len(before.passages), "data": data}))
    return Contents(source=before.model_copy(update=update), pictures=tuple(pictures))
