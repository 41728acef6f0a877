"""Word documents: a passage for each paragraph, table row and note, with tracked changes taken as accepted."""

import io
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.parser import parse_xml

from roundtable.debate.transcript import Passage
from workers.evidence.readers.cells import Cell, Line, written
from workers.evidence.readers.encoding import clean
from workers.evidence.readers.grid import read_grid
from workers.evidence.readers.limits import check_chars, check_grid
from workers.evidence.readers.text import passages_of
from workers.evidence.source import Source

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a text box's second copy
_UNSEEN = {f"{W}del", f"{W}moveFrom", f"{W}pPr", _FALLBACK}
_MARKS = {f"{W}tab": " ", f"{W}br": "\n", f"{W}cr": "\n", f"{W}p": "\n", f"{W}noBreakHyphen": "-"}


def read_word(name: str, data: bytes) -> Source:
    document = docx.Document(io.BytesIO(data))
    body = document.element.body
    check_chars(sum(len(text.text or "") for text in body.iter(f"{W}t")))
    check_grid(sum(1 for _ in body.iter(f"{W}tr")), sum(1 for _ in body.iter(f"{W}tc")))
    passages: list[Passage] = []
    grids: list[Source] = []
    paragraphs = 0
    for block in _children(body, "p", "tbl"):
        if block.tag == f"{W}tbl":
            label = f"{name} table {len(grids) + 1}"
            grids.append(read_grid(label, _lines(block)))
            passages += grids[-1].passages
        elif text := _text(block):
            paragraphs += 1
            passages += passages_of(f"{name} ¶{paragraphs}", text)
    for kind in ("footnote", "endnote"):
        parts = (link.target_part for link in document.part.rels.values() if link.reltype.endswith(f"/{kind}s"))
        notes = (_text(note) for part in parts for note in parse_xml(part.blob))
        for number, text in enumerate(filter(None, notes), 1):
            passages += passages_of(f"{name} {kind} {number}", text)
    problems = tuple(dict.fromkeys(problem for grid in grids for problem in grid.problems))
    if not passages and next(body.iter(f"{W}drawing", f"{W}pict"), None) is not None:
        problems = ("only pictures, with no text; paste the text instead",)
    tables = tuple(table for grid in grids for table in grid.tables)
    return Source(name=name, passages=tuple(passages), tables=tables, problems=problems)


def _children(element: Any, *tags: str) -> Iterator[Any]:
    """Looks through content controls and other wrappers."""
    for child in element:
        if str(child.tag).removeprefix(W) in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _children(child, *tags)


def _text(element: Any) -> str:
    return clean("".join(_runs(element))).strip()


def _runs(element: Any) -> Iterator[str]:
    hidden = element.find(f"{W}rPr/{W}vanish") if element.tag == f"{W}r" else None
    if element.tag in _UNSEEN or (hidden is not None and hidden.get(f"{W}val") not in ("0", "false")):
        return
    yield (element.text or "") if element.tag == f"{W}t" else _MARKS.get(element.tag, "")
    for child in element:
        yield from _runs(child)


def _lines(table: Any) -> list[Line]:
    lines: list[Line] = []
    above: dict[int, Cell] = {}
    for number, row in enumerate(_children(table, "tr"), 1):
        cells: dict[int, Cell] = {}
        column = 1 + row.grid_before
        for cell in _children(row, "tc"):
            if cell.vMerge == "continue" and column in above and not above[column].text[0].isdigit():
                cells[column] = above[column]
            elif text := _text(cell):
                cells[column] = written(text)._replace(span=cell.grid_span)
            column += cell.grid_span
        if above := cells:
            lines.append(Line(number, cells))
    return lines
