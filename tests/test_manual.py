"""A page of the manual starts with an example that runs as it stands."""

import re
from pathlib import Path

import pytest
from support import run_python

DOCS = Path(__file__).parent.parent / "docs"


@pytest.mark.parametrize(
    ("page", "printed", "written"),
    [
        ("clusters", "'Israeli'", []),
        ("evaluation", "wordsim353", []),
        ("formats", "", ["news.counts", "news.model"]),
        ("from-stanford", "", ["vectors.txt"]),
        ("large-corpora", "", ["run"]),
        ("unseen-words", "palestinian", []),
        ("vector-files", "'his'", ["vectors.bin.gz"]),
    ],
)
def test_first_example(page, printed, written, tmp_path):
    code = re.search(r"```python\n(.*?)```", (DOCS / f"{page}.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    if "distributed" in code:
        pytest.importorskip("distributed")
    result = run_python(code, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert printed in result.stdout
    assert sorted(file.name for file in tmp_path.iterdir()) == written
