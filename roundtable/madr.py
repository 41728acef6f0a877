"""A record as a Markdown decision record, under the headings of MADR."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined

from roundtable.record import Record

CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
MARKUP = re.compile(r"[\\`*_\[\]<>|~#$&]|^[-+=]|(?:(?<=^\d)|(?<=^\d\d))[.)](?=\s)")


def printable(text: str) -> str:
    """Text without the characters that would drive a terminal."""
    return CONTROL.sub("", text)


def madr(record: Record) -> str:
    return TEMPLATE.render(record=record, names={persona.id: f"{persona.name} (AI)" for persona in record.panel})


def _inert(value: object) -> str:
    """Text that renders as written, on one line of the document: no links, images, HTML or headings."""
    lines = (line.strip() for line in printable(str(value)).splitlines())
    return "<br>".join(MARKUP.sub(lambda match: "\\" + match[0], line) for line in lines)


TEMPLATE = Environment(
    loader=PackageLoader("roundtable", "."),
    undefined=StrictUndefined,
    finalize=_inert,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
).get_template("madr.md.j2")
