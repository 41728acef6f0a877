"""The built wheel, installed away from the checkout."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from zipfile import ZipFile

from tests.terminal import up_in

CHECKOUT = Path(__file__).parents[2]
LAUNCHER = """#!/bin/sh
exec "$(dirname "$0")/python" -P -c '
from importlib.metadata import distribution
distribution("slack-roundtable").entry_points["roundtable"].load()()' "$@"
"""


def install(folder):
    """Unpack the wheel into a new environment that borrows this one's libraries, but not its editable install."""
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    venv.create(folder, symlinks=True)
    [site], [wheel] = folder.glob("lib/*/site-packages"), folder.glob("*.whl")
    with ZipFile(wheel) as archive:
        archive.extractall(site)
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    program = folder / "bin" / "roundtable"
    program.write_text(LAUNCHER)
    program.chmod(0o755)
    return program


def test_the_wheel_runs_a_debate_from_a_folder_with_packages_of_the_same_names(tmp_path):
    program, project = install(tmp_path / "installed"), tmp_path / "their project"
    for name in ("workers", "bot"):
        (project / name).mkdir(parents=True)
        (project / name / "__init__.py").write_text("raise SystemExit('the decoy was imported')")
    search_path = subprocess.check_output(
        [program.with_name("python"), "-Pc", "import sys; print(*sys.path, sep='\\n')"]
    )
    assert bytes(CHECKOUT) not in search_path.splitlines()

    with up_in(project, "--port", "0", program=program) as up:
        up.type("/roundtable rounds:1 Should we offer unlimited PTO?")
        assert up.posted("turn")["name"].endswith("(AI)")
        assert "(scripted)" in up.posted("brief")["text"]
