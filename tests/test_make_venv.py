"""How `make` chooses its Python, among stand-ins on a PATH of their own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a shell")

SCRIPT = Path(__file__).parents[1] / ".ci" / "make-venv"
OURS = f"{sys.version_info.major}.{sys.version_info.minor}"
PYTHON = os.path.realpath(sys.executable)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bin").mkdir()
    for tool in "sed", "tr", "grep", "rm", "mkdir", "ln":
        Path("bin", tool).symlink_to(shutil.which(tool))


def write_program(path, code):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(f"#!/bin/sh\n{code}\n")
    Path(path).chmod(0o755)


def make_venv(version=OURS, **variables):
    variables = {"PATH": os.pathsep.join(map(os.path.abspath, ["shims", "bin"])), "CC": "sed", **variables}
    return subprocess.run([SCRIPT, "venv", version], env=variables, capture_output=True, text=True)


def fake_venv(python):
    write_program("venv/bin/python", python)
    Path("venv/bin/pip").touch()


def test_a_python_that_will_not_do_stops_it_with_the_cure():
    Path("bin/python3").symlink_to(PYTHON)
    result = make_venv("3.2")
    assert result.returncode == 1 and not Path("venv").exists()
    assert f"It is Python {OURS}." in result.stderr and "install uv or micromamba" in result.stderr


def test_no_other_python_is_taken_for_one_that_was_named():
    Path("bin/python3").symlink_to(PYTHON)
    result = make_venv(PYTHON="missing")
    assert result.returncode == 1 and result.stderr.startswith("missing will not do")


def test_a_missing_compiler_is_named():
    result = make_venv(PYTHON=PYTHON, CC="no-cc -O2")
    assert result.returncode == 1 and "The C compiler no-cc is missing" in result.stderr


def test_a_python_is_found_behind_a_dead_shim_and_its_environment_is_kept():
    write_program(f"shims/python{OURS}", "exit 127")
    Path(f"bin/python{OURS}").symlink_to(PYTHON)
    fake_venv(f'exec "{PYTHON}" "$@"')
    result = make_venv()
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_a_python_is_fetched_and_replaces_the_environment_of_another():
    write_program("bin/uv", "exit 1")
    write_program("bin/micromamba", f'mkdir -p "$4/bin" && ln -s "{PYTHON}" "$4/bin/python{OURS}"')
    fake_venv("exit 1")
    Path("venv/installed").touch()
    result = make_venv()
    assert result.returncode == 0, result.stderr
    assert os.path.realpath("venv/bin/python") == PYTHON and not Path("venv/installed").exists()
