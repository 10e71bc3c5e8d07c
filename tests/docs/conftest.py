import sys

import pytest


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    """Where a user's script starts: with no files, no arguments and no screen."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setattr(sys, "argv", ["script.py"])
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
