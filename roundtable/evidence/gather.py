"""Reads what a debate was given, and keeps every name and address in it distinct."""

import re
import time
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from roundtable.debate.setup import Attachment
from roundtable.evidence.index import while_alive
from roundtable.evidence.links import Web
from roundtable.evidence.packed import fields
from roundtable.evidence.readers import isolated
from roundtable.evidence.readers.contents import Transcribe, without_model
from roundtable.evidence.readers.limits import MAX_BYTES, Unreadable
from roundtable.evidence.readers.text import distinct
from roundtable.evidence.slack import Channel
from roundtable.evidence.source import Source
from roundtable.slack.client import Slack

MAX_SOURCES = 20
MAX_THREAD_LINKS = 5
MAX_SECONDS = 360  # so that the last file ends before the debate counts as stalled

_NO_LINKS = Web("off")
_TOO_MANY = f"a debate reads {MAX_SOURCES} sources at most; attach only those that matter"
_TOO_LATE = "the files before it took too long; attach it again in a reply"
_SHARED_STEM = re.compile(r"(.+)(?:!| #)\d+(?:-\d+| part \d+)?")  # a sheet or a thread: no source's name is in it


def gather(
    attachments: Sequence[Attachment],
    *,
    slack: Slack | None,
    channel: str,
    taken: Sequence[Source] = (),
    web: Web = _NO_LINKS,
    transcribe: Transcribe = without_model,
    check: Callable[[], None] = lambda: None,
    seconds: float = MAX_SECONDS,
) -> list[Source]:
    """A source for each attachment, in order, and then one for each thing attached to the messages among them.

    `check` is called before each and while it is being read, and raises to end the reading.
    """
    reader = Channel(slack, channel) if slack else None
    sources, deadline = list(taken), time.monotonic() + seconds

    def room() -> int:
        return max(0, MAX_SOURCES - sum(bool(source.passages) for source in sources))

    def add(attachment: Attachment) -> None:
        check()
        names = {source.name.casefold() for source in sources}
        try:
            if not room():
                raise Unreadable(_TOO_MANY)
            if len(sources) > len(taken) and time.monotonic() >= deadline:
                raise Unreadable(_TOO_LATE)
            found = _fetch(attachment, reader, web, names)
            source = found if isinstance(found, Source) else isolated.read(*found, check=check).transcribed(transcribe)
            sources.append(_apart(source, sources))
        except Unreadable as problem:
            sources.append(Source(name=distinct(attachment.name, names), problems=(str(problem),)))

    for attachment in attachments:
        add(attachment)
    given = {attachment.ref for attachment in attachments}
    inside = list({each.ref: each for each in (reader.found if reader else ()) if each.ref not in given}.values())
    links = [each for each in inside if each.kind == "link" and web.links != "off"]
    inside = [each for each in inside if each.kind != "link"] + links[-MAX_THREAD_LINKS:]
    for index, attachment in enumerate(inside):
        if not room() or index == 2 * MAX_SOURCES:  # unreadable ones take no room, but must not go on for ever
            sources.append(Source(name=f"{len(inside) - index} more in the thread", problems=(_TOO_MANY,)))
            break
        add(attachment)
    if earlier := links[:-MAX_THREAD_LINKS]:
        problem = f"only a thread's last {MAX_THREAD_LINKS} links are opened; put any that matters in a reply"
        sources.append(Source(name=f"{len(earlier)} more of the thread's links", problems=(problem,)))
    return sources[len(taken) :]


def _fetch(
    attachment: Attachment, slack: Channel | None, web: Web, names: Collection[str]
) -> Source | tuple[str, bytes, str | None]:
    """Messages come as a source. A file comes as its name, its bytes, and a suffix if the name lacks one."""
    name = distinct(attachment.name, names)
    if attachment.kind == "text":
        return name, attachment.ref.encode(errors="replace"), None
    if attachment.kind == "path":
        return name, _local(attachment.ref), None
    if attachment.kind == "link" and not (slack and slack.holds(attachment.ref)):
        return name, *web.open(attachment.ref)
    if slack is None:
        raise Unreadable("only in Slack; attach it as a file instead")
    if attachment.kind == "thread":
        return slack.thread(name, attachment.ref)
    if attachment.kind == "link":
        return slack.link(name, attachment.ref)
    real_name, data, suffix = slack.file(attachment.ref)
    unnamed = attachment.name in ("", attachment.ref)  # a file from another organisation arrives as an id alone
    return distinct(real_name, names) if unnamed else name, data, suffix


def _local(path: str) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise Unreadable(f"could not read: {getattr(error, 'strerror', error)}; check the path") from None


@while_alive
def _stems(source: Source) -> set[str]:
    return {match[1] for each in fields(source.passages) if (match := _SHARED_STEM.fullmatch(each["address"]))}


def _apart(source: Source, others: Sequence[Source]) -> Source:
    """A second sheet called Budget becomes `Budget (q2.xlsx)`."""
    used = {stem.casefold() for other in others for stem in _stems(other)}
    if not used or not (clashes := {stem for stem in _stems(source) if stem.casefold() in used}):
        return source

    def moved(address: str) -> str:
        stem = match[1] if (match := _SHARED_STEM.fullmatch(address)) else address
        return f"{stem} ({source.name}){address[len(stem) :]}" if stem in clashes else address

    return source.readdressed(moved)
