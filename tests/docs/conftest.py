import sys

import pytest
from support import run_python


@pytest.fixture
def run_script(tmp_path, monkeypatch, capsys):
    """Runs code in an empty folder, and returns what it prints."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setattr(sys, "argv", ["script.py"])

    def run(code):
        if "__main__" in code:  # It starts processes, so it gets a Python of its own.
            result = run_python(code)
            assert result.returncode == 0, result.stderr
            return result.stdout
        exec(code, {"__name__": "__main__"})
        return capsys.readouterr().out

    yield run
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
