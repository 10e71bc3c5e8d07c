"""The code on the pages about documents and items, run from top to bottom."""

import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parent.parent / "docs"


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("documents.md", r"\[\('\w+', 0\..*\n\['mideast'\]\n"),
        ("items.md", r"(\[(\(3\d\d, [\d.]+\)(, )?){3}\]\n){2}\[(\(\([234], [234]\), [\d.]+\)(, )?){5}\]\n"),
    ],
    ids=["documents", "items"],
)
def test_page(page, printed, tmp_path, monkeypatch, capsys):
    pytest.importorskip("sklearn")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)), {})
    assert re.fullmatch(printed, capsys.readouterr().out)
