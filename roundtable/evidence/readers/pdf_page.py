"""What is on a PDF page, as PDFium finds it: letters, what was typed in, lines and pictures."""

import ctypes
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from pypdfium2 import raw  # type: ignore[import-untyped]

from roundtable.evidence.readers.encoding import clean, paired
from roundtable.evidence.readers.limits import MAX_CHARS, SKIPPED, STRUCK_OUT, at_most
from roundtable.evidence.readers.pdf_layout import Region, arranged
from roundtable.evidence.readers.pdf_phrases import Box, phrases, struck

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\x02": "-", "\ufffe": "-"})
_GAP = "\u200b"  # holds the place of a struck letter, until the text is cleaned
_SPACE = Box(" ", 0, 0, 0, 0)
_THIN, _DRAWING = 3, 20  # points
_MOST_LINES = 2_000


class Page:
    """In its `text`, what is at another angle, such as a watermark, comes last, and then its comments."""

    def __init__(self, page: Any, before: Region | None) -> None:
        """`before` is a table that may run on to it."""
        by_angle: dict[int, list[Box]] = defaultdict(list)
        with closing(page.get_textpage()) as letters:
            for quarter, letter in _letters(letters):
                by_angle[quarter].append(letter)
        upright = max(by_angle, key=lambda quarter: sum(len(box.text) for box in by_angle[quarter]), default=0)
        main, notes = by_angle.pop(upright, []), list(_annotations(page))
        self.shapes = [_turned(shape, upright) for shape in _objects(page, raw.FPDF_PAGEOBJ_PATH)]
        area = sum(box.size * box.width for box in _objects(page, raw.FPDF_PAGEOBJ_IMAGE))
        self.pictured = area / max(page.get_width() * page.get_height(), 1)  # as a share of the page
        left_out = struck(main, [line for line in self.shapes if line.size < _THIN < line.width][:_MOST_LINES])
        for letter in left_out:
            letter.text = _GAP
        boxes, large = phrases(main), [each for each in self.shapes if min(each.size, each.width) > _DRAWING]
        self.problems = [STRUCK_OUT] if left_out else []
        has_chart = not all(any(map(shape.holds, boxes)) for shape in large[:_MOST_LINES])  # its bars hold no text
        if area or has_chart:
            self.problems.append(f"pictures or charts {SKIPPED}")
        self.regions = arranged(boxes, [_turned(box, upright) for box in notes if isinstance(box, Box)], before)
        for region in self.regions:
            region.rows[:] = [[_cleaned(text) for text in row] for row in region.rows]
        rest = (region for each in by_angle.values() for region in arranged(phrases(each)))
        lines = "\n".join(map(str, [*self.regions, *rest, *(note for note in notes if isinstance(note, str))]))
        self.text = "\n".join(filter(None, map(_cleaned, lines.split("\n"))))


def _cleaned(text: str) -> str:
    return " ".join(clean(paired(text.translate(_LIGATURES))).split())


def _objects(page: Any, kind: int) -> Iterator[Box]:
    for each in page.get_objects([kind]):
        bounds, holder = each.get_bounds(), each.container
        while holder:
            bounds, holder = holder.get_matrix().on_rect(*bounds), holder.container
        yield Box("", bounds[0], bounds[2], bounds[1], bounds[3])


def _letters(letters: Any) -> Iterator[tuple[int, Box]]:
    """Each character, turned upright, with the quarter turns that this took. A slanted one counts as four.

    A plain word comes whole, which is several times quicker.
    """
    handle, rect = letters.raw, raw.FS_RECTF()
    at_most(count := letters.count_chars(), MAX_CHARS, "characters")
    codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(count))
    text = "".join([chr(code) if 0 < code <= 0x10FFFF else "\ufffd" for code in codes])

    def placed(index: int, quarter: int) -> Box:
        raw.FPDFText_GetLooseCharBox(handle, index, rect)
        return _turned(Box(text[index], rect.left, rect.right, rect.bottom, rect.top), quarter)

    for match in re.finditer(r"\S+", text):
        word, start, end = match[0], match.start(), match.end()
        turns = raw.FPDFText_GetCharAngle(handle, start) / (math.pi / 2)
        quarter = round(turns) % 4 if abs(turns - round(turns)) < 0.25 else 4
        first, last = placed(start, quarter), placed(end - 1, quarter)
        if word.isalpha() and first.is_level_with(last) and 0 < last.right - first.left < 0.7 * first.size * len(word):
            yield quarter, Box(word, first.left, last.right, first.bottom, first.top)
        else:
            yield from ((quarter, placed(index, quarter)) for index in range(start, end))
        yield quarter, _SPACE


def _turned(box: Box, quarters: int) -> Box:
    for _ in range(quarters % 4):
        box = Box(box.text, -box.top, -box.bottom, box.left, box.right)
    return box


def _annotations(page: Any) -> Iterator[Box | str]:
    """What lies over the page: form values and text boxes, in their places, and comments."""
    rect = raw.FS_RECTF()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if not (note := raw.FPDFPage_GetAnnot(page, index)):
            continue
        kind = raw.FPDFAnnot_GetSubtype(note)
        is_field = kind == raw.FPDF_ANNOT_WIDGET
        text = _field(page.formenv, note) if is_field else _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
        hidden = raw.FPDFAnnot_GetFlags(note) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW)
        raw.FPDFAnnot_GetRect(note, rect)
        raw.FPDFPage_CloseAnnot(note)
        if not text or hidden or kind in (raw.FPDF_ANNOT_POPUP, raw.FPDF_ANNOT_LINK):
            continue
        if not is_field and kind != raw.FPDF_ANNOT_FREETEXT:
            yield f"(comment: {text})"
        else:
            (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
            yield Box(text, left, right, max(bottom, top - 20), top)  # a tall box belongs with its first line


def _field(form: Any, note: Any) -> str:
    if not form:  # the file has lost its list of fields
        value, name = (_string(raw.FPDFAnnot_GetStringValue, note, key) for key in (b"V", b"T"))
    else:
        value = _string(raw.FPDFAnnot_GetFormFieldValue, form, note)
        name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, note)
        name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, note).rpartition(".")[2]
        kind = raw.FPDFAnnot_GetFormFieldType(form, note)
        if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
            value = "☒" if raw.FPDFAnnot_IsChecked(form, note) else "☐"
    return f"{value} (field: {name})" if value and name else value


def _string(getter: Any, *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split())
