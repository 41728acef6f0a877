"""The built wheel, installed away from the checkout."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from zipfile import ZipFile

import pytest

from roundtable.sandbox.model import LocalModel
from roundtable.sandbox.model.script import script
from tests.terminal import up_in

CHECKOUT = Path(__file__).parents[2]
LAUNCHER = """#!/bin/sh
exec "$(dirname "$0")/python" -P -c '
from importlib.metadata import distribution
distribution("slack-roundtable").entry_points["roundtable"].load()()' "$@"
"""
THEIR_PROGRAM = """
import bot.main, workers.main, personas.main
from roundtable import ask
print(ask("Ship it?", rounds=1).status, bot.main.OWNER, workers.main.OWNER, personas.main.OWNER)
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """Unpack the wheel into a new environment that borrows this one's libraries, but not its editable install."""
    folder = tmp_path_factory.mktemp("installed")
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


def test_the_wheel_runs_a_debate_and_checks_itself_from_a_folder_with_packages_of_the_same_names(program, tmp_path):
    project = tmp_path / "their project"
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

        env = {"PATH": os.environ["PATH"], "HOME": str(project), "ROUNDTABLE_DATA": str(project / "data")}
        command = [program, "doctor", "--live", "general", "--yes"]
        checked = subprocess.run(command, cwd=project, env=env, capture_output=True, text=True)
        assert checked.returncode == 0, checked.stdout + checked.stderr
        assert "this checks the sandbox" in checked.stdout
        assert "ok    Later calls read the cache" in checked.stdout
    stopped = subprocess.run(command, cwd=project, env=env, capture_output=True, text=True)
    assert (stopped.returncode, "start `roundtable up` first" in stopped.stderr) == (2, True)


def test_the_wheel_has_one_package_at_its_top_with_all_that_it_runs(program):
    [wheel] = program.parents[1].glob("*.whl")
    with ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if ".dist-info/" not in name]
    assert {name.partition("/")[0] for name in names} == {"roundtable"}
    assert "roundtable/bundled/config.yaml" in names


@pytest.mark.parametrize("installed", ["wheel", "checkout"])
def test_a_program_with_its_own_bot_workers_and_personas_can_ask(program, tmp_path, installed):
    for name in ("bot", "workers", "personas"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").touch()
        (tmp_path / name / "main.py").write_text("OWNER = 'theirs'")
    python = program.with_name("python") if installed == "wheel" else sys.executable
    with LocalModel(script) as model:
        env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "PYTHONPATH": str(tmp_path), **model.env}
        done = subprocess.run([python, "-c", THEIR_PROGRAM], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.stdout == "recommended theirs theirs theirs\n", done.stderr
