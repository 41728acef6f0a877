"""Time and memory to read a usual file, ten times that, and one past a limit. On Linux: python -m bench.readers"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests import files

SENTENCE = "The stipend of {0} euros covers a desk, a chair and part of the broadband bill for team {0}."
READ = """
import json, pathlib, re, sys, time
from workers.evidence.readers import read_file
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


def prose(lines: int) -> list[str]:
    return [SENTENCE.format(number) for number in range(lines)]


KINDS = [  # name, unit, sizes, builder
    ("report.pdf", "pages", (50, 500, 1_001), lambda n: files.pdf(["\n".join(prose(35))] * n)),
    ("budget.xlsx", "rows of 12", (1_000, 10_000, 25_000), lambda n: files.workbook({"Budget": table(n)})),
    (
        "costs.csv",
        "rows of 12",
        (1_000, 10_000, 25_000),
        lambda n: "\n".join(",".join(map(str, row)) for row in table(n)).encode(),
    ),
    ("plan.docx", "paragraphs", (500, 5_000), lambda n: files.docx(prose(n))),
    ("notes.md", "lines", (2_000, 20_000, 60_000), lambda n: "\n".join(prose(n)).encode()),
]


def main() -> None:
    print("| File | Size | CPU seconds | Peak MB | Result |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, unit, sizes, build in KINDS:
            for size in sizes:
                path = Path(folder, name)
                path.write_bytes(build(size))
                output = subprocess.check_output([sys.executable, "-c", READ, str(path)])
                seconds, peak, passages, problems = json.loads(output)
                result = f"{passages:,} passages" if passages else problems[0].partition(";")[0]
                print(f"| {name} | {size:,} {unit} | {seconds:.2f} | {peak:.0f} | {result} |", flush=True)


if __name__ == "__main__":
    main()
