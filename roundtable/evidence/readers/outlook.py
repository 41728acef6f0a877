"""An Outlook .msg, put together again as the e-mail that it was."""

import io
from email.message import EmailMessage

from oxmsg import Message
from oxmsg.domain.constants import PID_DISPLAY_CC, PID_DISPLAY_TO, PID_RTF_COMPRESSED

from roundtable.evidence.readers.draft import Draft
from roundtable.evidence.readers.mail import HEADERS, POLICY, read_message

_PLAIN = "read as plain text, which shows no tables or struck-out words; if it has some, save it as .eml or PDF"


def read_msg(draft: Draft, data: bytes) -> None:
    saved, message = Message.load(io.BytesIO(data)), EmailMessage(POLICY)
    to, cc = map(saved.properties.str_prop_value, (PID_DISPLAY_TO, PID_DISPLAY_CC))
    for key, value in zip(HEADERS, (saved.sender, to, cc, saved.sent_date, saved.subject), strict=True):
        message[key] = " ".join(str(value or "").split())
    message.set_content(saved.html_body or saved.body or "", "html" if saved.html_body else "plain")
    if not saved.html_body and saved.properties.binary_prop_value(PID_RTF_COMPRESSED):
        draft.problems.append(_PLAIN)
    for file in saved.attachments:
        if file.file_bytes is None:
            draft.problems.append("an attached message or linked file was skipped; attach it by itself")
        else:
            kind, _, subtype = (file.mime_type or "").partition("/")
            name = file.file_name or "attachment"
            message.add_attachment(file.file_bytes, kind, subtype, filename=name, disposition="inline")
    read_message(draft, message)
