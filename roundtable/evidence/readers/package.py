"""The XML inside a zipped document."""

import io
import zipfile
from typing import Any

from lxml import etree  # type: ignore[import-untyped]

from roundtable.evidence.readers.limits import check_elements

Element = Any


class Package:
    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self.names = self._archive.namelist()

    def read(self, name: str) -> bytes:
        """A part that is missing reads as an empty one."""
        return self._archive.read(name) if name in self.names else b"<missing/>"

    def xml(self, name: str) -> Element:
        return parse(self.read(name))


def parse(xml: bytes) -> Element:
    check_elements(xml.count(b"<") - xml.count(b"</"))
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, collect_ids=False)
    return etree.fromstring(xml, parser)


def tag(element: Element) -> str:
    """Without its namespace."""
    return str(element.tag).rpartition("}")[2]
