"""Workbooks, as a person sees them: saved values in their formats, and nothing hidden."""

from roundtable.debate.transcript import Passage
from roundtable.evidence.packed import joined
from roundtable.evidence.readers import ods, xls, xlsx
from roundtable.evidence.readers.grid import read_grid
from roundtable.evidence.readers.limits import Unreadable
from roundtable.evidence.readers.package import Package
from roundtable.evidence.readers.prose import Prose
from roundtable.evidence.readers.sheet import Sheet, Sheets
from roundtable.evidence.source import Source

_XLS = "any pictures, charts and page headers in an .xls are skipped; if it has some, save it as .xlsx"
_XLSB = "an .xlsb may have hidden or struck-out rows among those read, so it is not summed; save it as .xlsx"


def read_workbook(name: str, data: bytes) -> Source:
    """Takes .xlsx, .ods, .xls and .xlsb, whatever the name says."""
    sheets, caveat = _open(data)
    around = Prose(name)  # what is in no cell
    grids: list[Source] = []
    problems: list[str] = []
    hidden: list[str] = []
    rows = cells = 0
    for title, read in sheets:
        title = " ".join(title.split())
        if read is None:
            hidden.append(title)
            continue
        try:
            read(sheet := Sheet(rows, cells, around))
            grids.append(read_grid(title, sheet.finished(), sheet=True))
        except Unreadable as problem:
            problems.append(f"sheet {title}: {problem}")
        else:
            rows, cells = rows + len(sheet.lines), sheet.cells
            problems += [f"sheet {title}: {problem}" for problem in (*sheet.problems, *grids[-1].problems)]
    if hidden:
        names = hidden[0] + (f" and {len(hidden) - 1} more" if hidden[1:] else "")
        problems.insert(0, f"hidden sheet {names} not read; unhide what should count")
    if len(problems) > 4:
        problems[3:] = [f"and {len(problems) - 3} more problems in other sheets"]
    rest = around.source()
    return Source(
        name=name,
        passages=joined(Passage, [grid.passages for grid in (*grids, rest)]),
        tables=tuple(table for grid in grids for table in grid.tables if caveat != _XLSB),
        problems=(*problems, *rest.problems, *([caveat] if caveat and rows else ())),
    )


def _open(data: bytes) -> tuple[Sheets, str]:
    """The sheets, and what their reader cannot see."""
    if not data.startswith(b"PK"):
        return xls.xls_sheets(data), _XLS
    if "xl/workbook.bin" in (package := Package(data)).names:
        return xls.xlsb_sheets(data), _XLSB
    return xlsx.Book(package).sheets() if "xl/workbook.xml" in package.names else ods.sheets(package), ""
