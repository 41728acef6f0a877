"""Sheets for tests, and the table tool's answers about them."""

from pathlib import Path

from openpyxl.styles import Alignment, Font

from roundtable.config.personas import TOOLS
from roundtable.evidence.library import Library
from roundtable.evidence.readers import read_file
from roundtable.evidence.tools import Toolbox
from tests.files import workbook

FILES = Path(__file__).parent / "data/files"


def case(name):
    return read_file(name, (FILES / name).read_bytes())


def csv(text):
    """Rows are parted by semicolons, to fit on a line."""
    return read_file("a.csv", text.replace("; ", "\n").encode())


def sheet(rows, *, bold=(), indent=(), outline=(), struck=(), merged=(), edit=None):
    """Rows are styled by number, and indented once for each mention. `struck` and `merged` take references."""

    def style(book):
        cells = book["S"]
        for number in bold:
            cells.cell(number, 1).font = Font(bold=True)
        for number in indent:
            cells.cell(number, 1).alignment = Alignment(indent=list(indent).count(number))
        for number in outline:
            cells.row_dimensions[number].outlineLevel = 1
        for reference in struck:
            cells[reference].font = Font(strike=True)
        for area in merged:
            cells.merge_cells(area)
        if edit:
            edit(cells)

    return read_file("b.xlsx", workbook({"S": rows}, edit=style))


def texts(source):
    return {passage.address: passage.text for passage in source.passages}


def query(sql, *sources):
    return Toolbox(Library(sources), {}, {}.get).run("table", {"sql": sql}, TOOLS)


def said(sql, *sources):
    """What the tool calculated, or else all that it said."""
    return calculated(query(sql, *sources))


def calculated(result):
    found = [passage.text for passage in result.passages if passage.grade == "calculated"]
    return found[0].partition(" = ")[2].partition(" (")[0].replace("\n", "; ") if found else result.text


def ask(source, column="Cost", op="sum", table=0, where="true", by=""):
    name, value = source.tables[table].name, '{}("{}")'.format(op, column.replace('"', '""'))
    if by:
        return query(f'SELECT "{by}", {value} AS n FROM "{name}" WHERE {where} GROUP BY 1 ORDER BY 1', source)
    return query(f'SELECT {value} FROM "{name}" WHERE {where}', source)


def answer(*arguments, **more):
    return calculated(ask(*arguments, **more))
