"""An e-mail with its attachments, each of which is addressed under it: `offer.eml/quote.pdf p.2`."""

import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.headerregistry import HeaderRegistry, UnstructuredHeader
from email.message import EmailMessage
from mimetypes import guess_extension

from roundtable.evidence.readers import contents_of
from roundtable.evidence.readers.contents import under
from roundtable.evidence.readers.draft import Draft
from roundtable.evidence.readers.encoding import as_utf8, decode
from roundtable.evidence.readers.limits import Unreadable
from roundtable.evidence.readers.text import distinct
from roundtable.evidence.readers.webpage import read_html

MAX_ATTACHMENTS = 20
MAX_DEPTH = 3  # of e-mails attached to e-mails

HEADERS = ("From", "To", "Cc", "Date", "Subject")
_NOT_CONTENT = ("pkcs7-signature", "x-pkcs7-signature", "pgp-signature", "css")
_LOGO_BYTES = 15_000
_PARSERS = HeaderRegistry()  # addresses and dates are taken as written, since parsing a malformed one can fail
_PARSERS.registry.update(dict.fromkeys(map(str.lower, HEADERS), UnstructuredHeader))
POLICY = policy.default.clone(header_factory=_PARSERS)


def read_mail(draft: Draft, data: bytes) -> None:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = decode(data)[0].encode()
    data = re.sub(rb"(?im)^(content-transfer-encoding: *[\w-]+)[ \t]+", rb"\1", data)  # or it would go undecoded
    read_message(draft, message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=POLICY))


def read_message(draft: Draft, message: EmailMessage) -> None:
    if draft.depth >= MAX_DEPTH:
        raise Unreadable("inside too many other e-mails; attach it by itself")
    if message.get_content_subtype() in ("encrypted", "pkcs7-mime", "x-pkcs7-mime"):
        raise Unreadable("encrypted or sealed; paste its text, or attach it as PDF")
    draft.paragraph("\n".join(f"{key}: {message[key]}" for key in HEADERS if message[key]), "header")
    files, logos, names = list[EmailMessage](), 0, set[str]()
    for part in _parts(message):
        is_inline = not part.is_attachment()
        if is_inline and not part.get_filename() and part.get_content_type() in ("text/plain", "text/html"):
            _add_body(draft, part)
        elif is_inline and part.get_content_maintype() == "image" and len(_bytes(part)) < _LOGO_BYTES:
            logos += 1
        elif part.get_content_subtype() not in _NOT_CONTENT:
            files.append(part)
    attached = sum(part.get_content_maintype() == "image" for part in files)  # and so read
    draft.skipped = max(draft.skipped - attached, logos)
    if files[MAX_ATTACHMENTS:]:
        draft.problems.append(f"only {MAX_ATTACHMENTS} of its {len(files)} attachments read; attach those that matter")
    for part in files[:MAX_ATTACHMENTS]:
        own = distinct(part.get_filename() or f"attachment{guess_extension(part.get_content_type()) or ''}", names)
        names.add(own.casefold())
        inner = contents_of(f"{draft.name}/{own}", _bytes(part), depth=draft.depth + 1)
        for scan in inner.pictures:
            draft.scan(scan)
        draft.add(under(inner.source.name, inner.source), f"{own}: ")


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


def _add_body(draft: Draft, part: EmailMessage) -> None:
    data = as_utf8(_bytes(part), part.get_content_charset("utf-8"))
    if part.get_content_subtype() == "html":
        read_html(draft, data)
        return
    text = draft.decoded(data)
    if part.get_param("format") == "flowed":
        text = text.replace("\n-- \n", "\n--\n").replace(" \n", "" if part.get_param("delsp") == "yes" else " ")
    for paragraph in text.split("\n\n"):
        draft.paragraph(paragraph)
