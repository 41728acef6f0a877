"""What the readers of workbooks share: saved values in their formats, and nothing hidden."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from functools import lru_cache
from typing import NamedTuple

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

from roundtable.evidence.readers.cells import NO_VALUE, Cell, Entry, Line, cell_of, letters, with_unit, written
from roundtable.evidence.readers.draft import Draft
from roundtable.evidence.readers.encoding import clean
from roundtable.evidence.readers.formats import shown
from roundtable.evidence.readers.grid import NOTE_CHARS, Grid, check_size
from roundtable.evidence.readers.limits import Unreadable
from roundtable.evidence.readers.text import raised
from roundtable.evidence.readers.walker import Look, has
from roundtable.text import clip

LAST_COLUMN = 16_384

_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?\d+")
_ADDING = re.compile(r"(?:SUM|SUBTOTAL|AGGREGATE|ROUND|AVERAGE)\(|\b\d{1,3},|,\d\)|[-+(),: ]")
_is_date = lru_cache(maxsize=256)(is_date_format)


class Style(NamedTuple):
    code: str = "General"
    bold: bool = False
    struck: bool = False
    indent: int = 0


NO_STYLE = Style()

Found = tuple[int, Entry, Style, bool | None]  # a column, its cell and, for a formula, whether it adds up other rows


class Sheet(Grid):
    """Its rows are at `Budget!22`, and name each cell's reference."""

    def __init__(self, draft: Draft, title: str) -> None:
        super().__init__(lambda number: f"{title}!{number}", draft.rows, draft.cells)
        self.draft = draft
        self.notes: dict[int, dict[int, str]] = defaultdict(dict)  # by row and column
        self.hidden_columns = set[int]()
        self.hidden = self.unsaved = 0  # cells

    def labels(self, column: int, header: str, numbers: Sequence[int]) -> list[str]:
        return [f"{letters(column)}{number}{header and ' '}{header}: " for number in numbers]

    def hide(self, first: int, last: int) -> None:
        self.hidden_columns.update(range(max(first, 0), min(last, LAST_COLUMN) + 1))

    def add_row(self, number: int, found: Iterable[Found], level: int = 0, hidden: bool = False) -> None:
        """Takes the row's notes with it."""
        entries: dict[int, Entry] = {}
        label, entered, added = NO_STYLE, 0, 0
        for column, entry, style, adds in found:
            if hidden or column in self.hidden_columns:
                self.hidden += entry != ""
            elif entry != "":
                label = label if entries else style
                entered += adds is None and isinstance(entry.value if isinstance(entry, Cell) else entry, float)
                added, self.unsaved = added + bool(adds), self.unsaved + (entry is NO_VALUE)
                entries[column] = cell_of(entry)._replace(struck=True) if style.struck else entry
        for column, note in self.notes.pop(number, {}).items():
            if note.strip() and not hidden and column not in self.hidden_columns:
                entries[column] = with_note(entries.get(column, ""), note)
        self.add(Line(number, entries, level + label.indent, label.bold, added >= max(entered, 1)))
        check_size(0, self.cells + self.hidden)


def read_sheets(draft: Draft, sheets: Iterable[tuple[str, Callable[[Sheet], None] | None]]) -> None:
    """Takes each sheet's name and, unless it is hidden, its reader."""
    hidden = []
    for title, read in ((" ".join(title.split()), read) for title, read in sheets):
        if read is None:
            hidden.append(title)
            continue
        try:
            read(sheet := Sheet(draft, title))
            for number in list(sheet.notes):  # on rows that are otherwise blank
                sheet.add_row(number, ())
            source = sheet.source(title)
        except Unreadable as problem:
            draft.problems.append(f"sheet {title}: {problem}")
            continue
        if sheet.hidden:
            draft.problems.append(f"sheet {title}: hidden rows or columns not read; unhide what should count")
        if sheet.unsaved:
            unsaved = f"no saved value for {sheet.unsaved:,} of its formulas; open it in a spreadsheet and save again"
            draft.problems.append(f"sheet {title}: {unsaved}")
        draft.add(source, f"sheet {title}: ")
        draft.rows, draft.cells = sheet.rows, sheet.cells
    if hidden:
        names = hidden[0] + (f" and {len(hidden) - 1} more" if hidden[1:] else "")
        draft.problems.insert(0, f"hidden sheet {names} not read; unhide what should count")
    if len(draft.problems) > 4:
        draft.problems[3:] = [f"and {len(draft.problems) - 3} more problems in other sheets"]


def typed(value: object, code: str = "General", *, is_mac: bool = False) -> Entry:
    """A value that a spreadsheet stores with its type. A Mac's may count its days from 1904."""
    if isinstance(value, float) and _is_date(code):
        with suppress(OverflowError, ValueError):
            value = from_excel(value, MAC_EPOCH if is_mac else WINDOWS_EPOCH, is_timedelta_format(code))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, (float, int)) and math.isfinite(value):
        if code == "General" and 1e-4 <= abs(value) < 1e15:
            return float(value)
        text = " ".join(shown(value, code).split()).replace("|", "¦")
        is_code = re.fullmatch(r"0\d+|\d+(?:[- /]\d+)+|\(\d+\) [-\d ]+", text)  # such as 00731 or 01001-0001
        return text if is_code else with_unit(text, float(value))
    if isinstance(value, datetime):
        value = value.date() if value.time() == time() else value.isoformat(" ", "seconds").removesuffix(":00")
    return value.isoformat() if isinstance(value, date) else clean(str(value)).strip()


def of_runs(runs: Iterable[tuple[str, Look]]) -> Entry:
    """Text in runs that may be struck out, or raised. A raised note mark must not join the digits before it."""
    texts = [(raised(text) if has(look, "raised") else text, has(look, "struck")) for text, look in runs]
    kept, gone = (clean("".join(text for text, struck in texts if struck == side)).strip() for side in (False, True))
    if gone and not kept:
        return written(gone)._replace(struck=True)
    return with_note(kept, f"{gone} is struck out") if gone else kept


def with_note(entry: Entry, note: str) -> Cell:
    cell, note = NO_VALUE if entry == "" else cell_of(entry), clip(written(clean(note)).text, NOTE_CHARS)
    return cell._replace(note="; ".join(filter(None, [cell.note, note])))


def adds_rows(formula: str, column: int) -> bool:
    """Whether it only adds or subtracts cells of its own column."""
    columns = _REFERENCE.findall(formula)
    return len(columns) > 1 and set(columns) == {letters(column)} and not _ADDING.sub("", _REFERENCE.sub("", formula))
