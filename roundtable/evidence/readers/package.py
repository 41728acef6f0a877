"""The XML inside a zipped document or workbook. Markup is counted before it is parsed, which takes far more memory."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree.ElementTree import XMLPullParser

from lxml import etree  # type: ignore[import-untyped]

from roundtable.evidence.readers.limits import (
    MAX_MARKUP,
    MAX_UNPACKED,
    MB,
    PASSWORD,
    Unreadable,
    check_elements,
    too_large,
)

Element = Any

TRUE = ("on", "1", "true")

_CHUNK = 256 * 1024


class Package:
    def __init__(self, data: bytes) -> None:
        self.data, self._archive = data, zipfile.ZipFile(io.BytesIO(data))
        self.names = {name.lower(): name for name in self._archive.namelist()}
        self._pieces = self._bytes = 0
        if sum(part.file_size for part in self._archive.infolist()) > MAX_UNPACKED:  # zipfile unpacks no more than this
            raise too_large(f"{MAX_UNPACKED // MB} MB unpacked")
        if any(b"encryption-data" in chunk for chunk in self.chunks("META-INF/manifest.xml")):
            raise Unreadable(PASSWORD)

    def chunks(self, name: str) -> Iterator[bytes]:
        """A part that is missing reads as an empty one."""
        with self._archive.open(own) if (own := self.names.get(name.lower())) else io.BytesIO(b"<missing/>") as part:
            while chunk := part.read(_CHUNK):
                yield chunk

    def xml(self, name: str) -> Element:
        for chunk in self.chunks(name):
            self._pieces, self._bytes = self._pieces + pieces(chunk), self._bytes + len(chunk)
            check_elements(self._pieces)
            if self._bytes > MAX_MARKUP:
                raise too_large(f"{MAX_MARKUP // MB} MB of text and styles unpacked")
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, collect_ids=False)
        return etree.fromstring(b"".join(self.chunks(name)), parser)

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """By id, the kind and the name of each part that this one refers to."""
        folder, name = posixpath.split(part)
        return {
            link.get("Id", ""): (
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/"),
            )
            for link in self.xml(f"{folder}/_rels/{name}.rels")
        }


def streamed(chunks: Iterable[bytes], *names: str, starts: bool = False) -> Iterator[tuple[str, Element]]:
    """The elements with these names, each emptied once the next is asked for. At its start, one is `<name`."""
    parser: Any = XMLPullParser(("start", "end") if starts else ("end",))
    local: dict[str, str] = {}
    held = given = 0
    for chunk in chunks:
        check_elements(given + (held := held + pieces(chunk)))
        parser.feed(chunk)
        for event, element in parser.read_events():
            if (name := local.get(element.tag) or local.setdefault(element.tag, tag(element))) in names:
                yield f"<{name}" if event == "start" else name, element
                if event == "end":
                    element.clear()
                    held, given = 0, given + 1
    parser.close()


def pieces(xml: bytes) -> int:
    """Its elements and texts, and its attributes, which take twice the memory."""
    return xml.count(b"<") - xml.count(b"</") + xml.count(b">") - xml.count(b"><") + 2 * xml.count(b"=")


def tag(element: Element) -> str:
    """Without its namespace."""
    return str(element.tag).rpartition("}")[2]


def attributes(*elements: Element) -> dict[str, str]:
    """Without their namespaces, so that Strict Open XML reads as the usual kind does."""
    return {key.rpartition("}")[2]: value for element in elements for key, value in element.items()}


def whole(value: str | None, default: int = 1) -> int:
    """An attribute that should be a whole number."""
    return int(value) if value and re.fullmatch(r"\s*[0-9]{1,9}\s*", value) else default


def settings(element: Element, *path: str) -> dict[str, str]:
    """The values of the children at the end of this path. One that is present without a value is on."""
    if not path:
        return {tag(child): attributes(child).get("val", "on") for child in element}
    return next((settings(child, *path[1:]) for child in element if tag(child) == path[0]), {})
