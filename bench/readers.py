"""Time and memory to read usual files, large ones, and ones past a limit. On Linux: python -m bench.readers"""

import io
import json
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from tests import files

SENTENCE = "The stipend of {0} euros covers a desk, a chair and part of the broadband bill for team {0}."
SHEET, COLUMNS = "xl/worksheets/sheet1.xml", "ABCDEFGHIJKL"
DOCUMENT, WORD = "word/document.xml", b"<document><body>%b</body></document>"
READ = """
import json, pathlib, re, sys, time
from roundtable.evidence.readers import read_file
path = pathlib.Path(sys.argv[1])
start = time.process_time()
source = read_file(path.name, path.read_bytes())
seconds = time.process_time() - start
peak = int(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
print(json.dumps([seconds, peak / 1024, len(source.passages), source.problems]))
"""


def table(rows: int) -> list[list[str | float]]:
    header: list[str | float] = ["Item", *(f"Month {month}" for month in range(1, 12))]
    return [header, *([f"Item {row}", *(row * 1.25 + month for month in range(11))] for row in range(rows))]


def xlsx(rows: int, *, formatted_to: int = 0) -> bytes:
    """Written as XML, since openpyxl would take minutes over the largest."""

    def cell(value: str | float, at: str) -> str:
        body = f't="inlineStr"><is><t>{value}</t></is>' if isinstance(value, str) else f's="0"><v>{value}</v>'
        return f'<c r="{at}" {body}</c>'

    def save(buffer: io.BytesIO) -> None:
        empty = zipfile.ZipFile(io.BytesIO(files.workbook({"Budget": []})))
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
            for name in set(empty.namelist()) - {SHEET}:
                book.writestr(name, empty.read(name))
            with book.open(SHEET, "w") as sheet:
                sheet.write(b'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">')
                sheet.write(b"<sheetData>")
                for number, row in enumerate(table(rows), 1):
                    cells = "".join(
                        cell(value, f"{column}{number}") for column, value in zip(COLUMNS, row, strict=True)
                    )
                    sheet.write(f'<row r="{number}">{cells}</row>'.encode())
                for number in range(rows + 2, formatted_to + 1):
                    cells = "".join(f'<c r="{column}{number}" s="0"/>' for column in COLUMNS)
                    sheet.write(f'<row r="{number}">{cells}</row>'.encode())
                sheet.write(b"</sheetData></worksheet>")

    return files.saved(save)


def one_row(cells: int) -> bytes:
    book = zipfile.ZipFile(io.BytesIO(files.workbook({"Budget": []})))
    sheet = b"<worksheet><sheetData><row>%b</row></sheetData></worksheet>" % (b"<c/>" * cells)
    return files.archive({name: book.read(name) for name in book.namelist()} | {SHEET: sheet})


def prose(lines: int) -> list[str]:
    return [SENTENCE.format(number) for number in range(lines)]


KINDS = [  # name, unit, sizes, builder
    ("report.pdf", "pages", (50, 500, 1_001), lambda n: files.pdf(["\n".join(prose(35))] * n)),
    ("budget.xlsx", "rows of 12", (1_000, 10_000, 166_000, 170_000), xlsx),
    ("styled.xlsx", "rows, 10 of them filled", (500_000,), lambda n: xlsx(10, formatted_to=n)),
    (
        "costs.csv",
        "rows of 12",
        (1_000, 10_000, 166_000, 170_000),
        lambda n: "\n".join(",".join(map(str, row)) for row in table(n)).encode(),
    ),
    ("plan.docx", "paragraphs", (500, 5_000), lambda n: files.docx(prose(n))),
    (
        "empty.docx",
        "empty paragraphs",
        (1_490_000, 4_500_000),
        lambda n: files.archive({DOCUMENT: WORD % (b"<p/>" * n)}),
    ),
    ("empty.xlsx", "empty cells in one row", (40_000_000,), one_row),
    ("notes.md", "lines", (2_000, 20_000, 60_000), lambda n: "\n".join(prose(n)).encode()),
]


def main() -> None:
    """Arguments pick the files by name."""
    print("| File | Size | CPU seconds | Peak MB | Result |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, unit, sizes, build in KINDS:
            for size in sizes if name in sys.argv[1:] or not sys.argv[1:] else ():
                path = Path(folder, name)
                path.write_bytes(build(size))
                output = subprocess.check_output([sys.executable, "-c", READ, str(path)])
                seconds, peak, passages, problems = json.loads(output)
                result = f"{passages:,} passages" if passages else problems[0].partition(";")[0]
                print(f"| {name} | {size:,} {unit} | {seconds:.2f} | {peak:.0f} | {result} |", flush=True)


if __name__ == "__main__":
    main()
