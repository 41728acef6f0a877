"""What a Slack message brings to be read. Nothing here calls Slack."""

import csv
import io
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlsplit

from roundtable.debate.setup import Attachment
from roundtable.slack.text import readable

Payload = dict[str, Any]

_URL = re.compile(r"<(https?://[^\s|>]+)(?:\|([^>]*))?>|(https?://[^\s<>|]*[^\s<>|.,;:!?)*_`'\"])")
_MESSAGE_PATH = re.compile(r"/archives/([A-Z0-9]+)/p(\d{10})(\d{6})/?")
_NAME_CHARS = 60


class Permalink(NamedTuple):
    channel: str
    ts: str
    thread_ts: str


def permalink_of(url: str) -> Permalink | None:
    """The message that a URL's path names, whatever its host."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    if not (match := _MESSAGE_PATH.fullmatch(parts.path)):
        return None
    ts = f"{match[2]}.{match[3]}"
    return Permalink(match[1], ts, parse_qs(parts.query).get("thread_ts", [ts])[0])


def attachments_of(message: Payload) -> tuple[Attachment, ...]:
    """Its files, pasted tables, forwarded messages and links, each once. Previews that Slack added are not sources."""
    links = {permalink_of(url) or url: url for url in _urls(message.get("text") or "")}
    found = list(_contents(message))
    for share in dicts(message.get("attachments")):
        url = share.get("from_url") or ""
        if share.get("is_share") and permalink_of(url) not in links:  # a link in the text makes this its preview
            found += _forwarded(share, url)
    files = [f"/{each.ref}/" for each in found if each.kind == "file"]
    found += [_link(url) for url in links.values() if not any(file in url for file in files)]
    return tuple(dict.fromkeys(found))


def dicts(items: Any) -> list[Payload]:
    """The objects in a list, from a payload that may hold anything."""
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _urls(text: str) -> Iterator[str]:
    for bracketed, label, bare in _URL.findall(text):
        if "/" in label or bracketed != f"http://{label}":  # Slack links any word that looks like a domain
            yield (bracketed or bare).replace("&amp;", "&")


def _link(url: str) -> Attachment:
    name = "linked message" if permalink_of(url) else re.split("[?#]", url.partition("://")[2])[0].rstrip("/")
    return Attachment(kind="link", name=name[:_NAME_CHARS], ref=url)


def _contents(message: Payload) -> Iterator[Attachment]:
    for file in dicts(message.get("files")):
        if file.get("id"):
            yield Attachment(kind="file", name=file.get("name") or file.get("title") or file["id"], ref=file["id"])
    previews = ("is_share", "is_msg_unfurl", "is_app_unfurl", "from_url", "original_url")
    pasted = [each for each in dicts(message.get("attachments")) if not any(map(each.get, previews))]
    for block in (block for holder in (message, *pasted) for block in dicts(holder.get("blocks"))):
        if block.get("type") == "table":
            text = io.StringIO()
            rows = (row for row in block.get("rows") or () if isinstance(row, list))
            csv.writer(text, "excel-tab").writerows([_cell(cell).strip() for cell in row] for row in rows)
            yield Attachment(kind="text", name="pasted table.tsv", ref=text.getvalue())


def _forwarded(share: Payload, url: str) -> Iterator[Attachment]:
    author = share.get("author_name") or share.get("author_subname") or ""
    if author.endswith(" (AI)"):  # a persona's words must not become a source, and reading the link says so
        yield _link(url)
        return
    if text := readable(share.get("text") or ""):
        yield Attachment(kind="text", name="forwarded message", ref=f"{author}: {text}" if author else text)
    yield from _contents(share)
    for each in dicts(share.get("message_blocks")):
        yield from _contents(each.get("message") or {})


def _cell(element: Any) -> str:
    """A cell is raw text, a raw number, rich text or null."""
    if not isinstance(element, dict):
        return ""
    if "elements" in element:
        joint = "" if element.get("type") == "rich_text_section" else " "
        return joint.join(map(_cell, dicts(element["elements"])))
    if element.get("type") == "emoji":
        return f":{element.get('name')}:"
    keys = ("text", "value", "url", "fallback", "user_id", "channel_id")
    return next((str(element[key]) for key in keys if element.get(key) not in (None, "")), "")
