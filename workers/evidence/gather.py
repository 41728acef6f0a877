"""Reads what a debate was given, and keeps every name and address in it distinct."""

import re
from collections.abc import Callable, Collection, Sequence
from itertools import count
from pathlib import Path

from roundtable.debate.setup import Attachment
from roundtable.slack.client import Slack
from workers.evidence.download import OUTSIDE
from workers.evidence.readers import read_file
from workers.evidence.readers.encoding import clean
from workers.evidence.readers.limits import MAX_BYTES, Unreadable
from workers.evidence.slack import Channel
from workers.evidence.source import Source

MAX_SOURCES = 20

_NAME_CHARS = 60
_TOO_MANY = f"a debate reads {MAX_SOURCES} sources at most; attach only those that matter"
_SHARED_STEM = re.compile(r"(.+)(?:!| #)\d+(?:-\d+| part \d+)?")  # a sheet or a thread: no source's name is in it


def gather(
    attachments: Sequence[Attachment],
    *,
    slack: Slack | None,
    channel: str,
    taken: Sequence[Source] = (),
    before_each: Callable[[], None] = lambda: None,
) -> list[Source]:
    """A source for each attachment, in order, and then one for each thing attached to the messages among them."""
    reader = Channel(slack, channel) if slack else None
    sources = list(taken)

    def room() -> int:
        return max(0, MAX_SOURCES - sum(bool(source.passages) for source in sources))

    def add(attachment: Attachment) -> None:
        before_each()
        names = {source.name.casefold() for source in sources}
        try:
            if not room():
                raise Unreadable(_TOO_MANY)
            sources.append(_apart(_read(attachment, reader, names), sources))
        except Unreadable as problem:
            sources.append(Source(name=_distinct(attachment.name, names), problems=(str(problem),)))

    for attachment in attachments:
        add(attachment)
    given = {attachment.ref for attachment in attachments}
    inside = list({each.ref: each for each in (reader.found if reader else ()) if each.ref not in given}.values())
    for index, attachment in enumerate(inside):
        if not room() or index == 2 * MAX_SOURCES:  # unreadable ones take no room, but must not go on for ever
            sources.append(Source(name=f"{len(inside) - index} more in the thread", problems=(_TOO_MANY,)))
            break
        add(attachment)
    return sources[len(taken) :]


def _read(attachment: Attachment, slack: Channel | None, names: Collection[str]) -> Source:
    name = _distinct(attachment.name, names)
    if attachment.kind == "text":
        return read_file(name, attachment.ref.encode(errors="replace"))
    if attachment.kind == "path":
        return read_file(name, _local(attachment.ref))
    if slack is None:
        raise Unreadable(OUTSIDE if attachment.kind == "link" else "only in Slack; attach it as a file instead")
    if attachment.kind == "thread":
        return slack.thread(name, attachment.ref)
    if attachment.kind == "link":
        return slack.link(name, attachment.ref)
    real_name, data = slack.file(attachment.ref)
    unnamed = attachment.name in ("", attachment.ref)  # a file from another organisation arrives as an id alone
    return read_file(_distinct(real_name, names) if unnamed else name, data)


def _local(path: str) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise Unreadable(f"could not read: {getattr(error, 'strerror', error)}; check the path") from None


def _distinct(name: str, taken: Collection[str]) -> str:
    """`notes.md`, or else `notes (2).md`, on one short line. `taken` is casefolded."""
    name = " ".join(clean(name).split()) or "untitled"
    stem, suffix = match.groups() if (match := re.fullmatch(r"(.+)(\.\w{1,8})", name)) else (name, "")
    if len(name) > _NAME_CHARS:
        stem = stem[: _NAME_CHARS - len(suffix) - 1] + "…"
    candidates = (f"{stem} ({number}){suffix}" if number > 1 else stem + suffix for number in count(1))
    return next(each for each in candidates if each.casefold() not in taken)


def _stems(source: Source) -> set[str]:
    return {match[1] for passage in source.passages if (match := _SHARED_STEM.fullmatch(passage.address))}


def _apart(source: Source, others: Sequence[Source]) -> Source:
    """A second sheet called Budget becomes `Budget (q2.xlsx)`."""
    used = {stem.casefold() for other in others for stem in _stems(other)}
    clashes = {stem for stem in _stems(source) if stem.casefold() in used}
    if not clashes:
        return source

    def moved(address: str) -> str:
        stem = match[1] if (match := _SHARED_STEM.fullmatch(address)) else address
        return f"{stem} ({source.name}){address[len(stem) :]}" if stem in clashes else address

    return source.readdressed(moved)
