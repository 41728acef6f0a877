"""The parts of an .xlsx package. Names are matched without their namespace, so Strict Open XML reads the same."""

import posixpath
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, XMLPullParser, fromstring
from zipfile import ZipFile

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from roundtable.evidence.readers.cells import Cell, written
from roundtable.evidence.readers.encoding import clean
from roundtable.evidence.readers.sheet import NOTE_CHARS, Style, of_runs

TRUE = ("1", "true")
_CHUNK = 256 * 1024
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_ASIAN_DATES = dict.fromkeys([*range(27, 32), *range(34, 37), *range(50, 59)], "yyyy-mm-dd")


class Book:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._names = {name.lower(): name for name in archive.namelist()}
        links = self.links("xl/workbook.xml")
        root = self._tree("xl/workbook.xml")
        is_mac = any(each.get("date1904") in TRUE for each in root.iterfind("{*}workbookPr"))
        self.epoch = MAC_EPOCH if is_mac else WINDOWS_EPOCH
        self.sheets: list[tuple[str, bool, str]] = []  # name, whether it is visible, and part
        for sheet in root.iterfind("{*}sheets/{*}sheet"):
            kind, part = links.get(next((v for key, v in sheet.items() if key.endswith("}id")), ""), ("", ""))
            if kind == "worksheet":
                self.sheets.append((sheet.get("name", ""), sheet.get("state", "visible") == "visible", part))
        parts = dict(links.values())
        self.styles = dict(_styles(self._tree(parts["styles"]))) if "styles" in parts else {}
        self.strings: list[str | Cell] = []  # plain text, unless some of it is struck out
        for item in elements(self.chunks(parts["sharedStrings"]), "si") if "sharedStrings" in parts else ():
            cell = rich_text(item)
            self.strings.append(cell if cell.note or cell.struck else cell.text)

    def chunks(self, part: str) -> Iterator[bytes]:
        with self._archive.open(self._names[part.lower()]) as xml:
            while chunk := xml.read(_CHUNK):
                yield chunk

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """By id, the kind and the name of each part that this one refers to."""
        folder, name = posixpath.split(part)
        if (listing := f"{folder}/_rels/{name}.rels").lower() not in self._names:
            return {}
        links = {}
        for link in self._tree(listing):
            target = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
            kind = link.get("Type", "").rpartition("/")[2]
            if target.lower() in self._names or kind == "worksheet":
                links[link.get("Id", "")] = kind, target
        return links

    def notes(self, part: str) -> dict[str, str]:
        """By cell reference. A thread of comments replaces the notice that Excel leaves for older versions."""
        parts = dict(self.links(part).values())
        notes: dict[str, str] = {}
        threads: dict[str, str] = {}
        if "comments" in parts:
            for note in self._tree(parts["comments"]).iterfind(".//{*}comment"):
                notes[note.get("ref", "")] = "".join(text.text or "" for text in note.iterfind(".//{*}t"))
        if "threadedComment" in parts:
            for note in self._tree(parts["threadedComment"]).iterfind("{*}threadedComment"):
                at = note.get("ref", "")
                threads[at] = f"{threads.get(at, '')[:NOTE_CHARS]} / {note.findtext('{*}text', '')}".removeprefix(" / ")
        return {at: _unescaped(text) for at, text in (notes | threads).items() if text.strip()}

    def _tree(self, part: str) -> Element:
        return fromstring(b"".join(self.chunks(part)))


def elements(chunks: Iterator[bytes], *names: str) -> Iterator[Element]:
    """The elements with these names, each emptied once the next is asked for."""
    parser: XMLPullParser[Element] = XMLPullParser()
    wanted: dict[str, bool] = {}
    for chunk in chunks:
        parser.feed(chunk)
        for event in parser.read_events():
            element: Element = event[-1]  # type: ignore[assignment]
            if element.tag not in wanted:
                wanted[element.tag] = element.tag.rpartition("}")[2] in names
            if wanted[element.tag]:
                yield element
                element.clear()
    parser.close()


def rich_text(item: Element) -> Cell:
    if len(item) == 1 and item[0].tag.endswith("}t"):
        return written(clean(_unescaped(item[0].text or "")))
    return of_runs(
        (
            _unescaped(run.findtext("{*}t", "")),
            _has(run, "{*}rPr/{*}strike"),
            run.find("{*}rPr/{*}vertAlign[@val='superscript']") is not None,
        )
        for run in (item, *item.iterfind("{*}r"))
    )


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def _has(element: Element, path: str) -> bool:
    return any(each.get("val", "1") in TRUE for each in element.iterfind(path))


def _styles(root: Element) -> Iterator[tuple[str, Style]]:
    codes = {str(number): code for number, code in (_ASIAN_DATES | dict(BUILTIN_FORMATS)).items()}
    codes |= {each.get("numFmtId", ""): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/{*}numFmt")}
    fonts = {
        str(number): (_has(font, "{*}b"), _has(font, "{*}strike"))
        for number, font in enumerate(root.iterfind("{*}fonts/{*}font"))
    }
    for number, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        indent = sum(int(float(each.get("indent", 0))) for each in style.iterfind("{*}alignment"))
        bold, struck = fonts.get(style.get("fontId", ""), (False, False))
        yield str(number), Style(codes.get(style.get("numFmtId", "")) or "General", bold, struck, indent)
