"""The examples, run as a user would run them."""

import re
from pathlib import Path

import pytest
from support import run_python

ROOT = Path(__file__).parents[2]
EXPECTED = {
    "swap": r"^oil:.* (crude|petroleum|gas)\b",
    "counts_by_hand": r"X\[I, love\] = 2\n",
    "ice_and_steam": r"^solid .* [1-9]\d\.?\d*\ngas .* 0\.\d+$",
    "fine_tuning": r"^arafat:.* yasser\b",
    "plots": r"wrote plots\.png",
    "sweep": r"^ +10 +100 +[5-9]\d\.\d$",
    "tickets": r"T-3, .* E4021 .*\n.*: T-8, .*\nDuplicates: \[\['T-1', 'T-7'\]\]$",
}


@pytest.mark.parametrize("script", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.stem)
def test_example(script, empty_folder, capsys):
    code = script.read_text(encoding="utf-8")
    if "__main__" in code:  # It forks, so it gets a Python of its own.
        result = run_python(code)
        assert result.returncode == 0, result.stderr
        printed = result.stdout
    else:
        exec(code, {"__name__": "__main__"})
        printed = capsys.readouterr().out
    assert re.search(EXPECTED[script.stem], printed, re.MULTILINE), printed
