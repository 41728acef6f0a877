"""A record as a Markdown decision record, under the headings of MADR."""

from collections.abc import Callable

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from roundtable.markdown import escaped
from roundtable.record import Record


def madr(record: Record, name_of: Callable[[str], str] = str) -> str:
    decisions = [record.decision, *(old.decision for old in reversed(record.superseded))]
    decision = next((each for each in decisions if each and each.approved), record.decision)
    return TEMPLATE.render(
        record=record,
        decision=decision,
        person=lambda user: name_of(user) or user,
        names={persona.id: f"{persona.name} (AI)" for persona in record.panel},
    )


def _inert(value: object) -> str:
    """Text that renders as written, on one line of the document: no links, images, HTML or headings."""
    return value if isinstance(value, Markup) else "<br>".join(map(escaped, str(value).splitlines()))


TEMPLATE = Environment(
    loader=PackageLoader("roundtable.record", "."),
    undefined=StrictUndefined,
    finalize=_inert,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
).get_template("madr.md.j2")
