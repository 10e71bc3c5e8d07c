"""The examples and the README's code, run as a user would run them."""

import csv
import re
from pathlib import Path

import pytest
from support import LEE

ROOT = Path(__file__).parents[2]
EXPECTED = {
    "swap": r"^oil:.* (crude|petroleum|gas)\b",
    "counts_by_hand": r"X\[I, love\] = 2\n",
    "ice_and_steam": r"^solid .* [1-9]\d\.?\d*\ngas .* 0\.\d+$",
    "fine_tuning": r"^arafat:.* yasser\b",
    "plots": r"wrote plots\.png",
    "sweep": r"^ +10 +300 +[5-9]\d\.\d$",
}


@pytest.mark.parametrize("script", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.stem)
def test_example(script, run_script):
    printed = run_script(script.read_text(encoding="utf-8"))
    assert re.search(EXPECTED[script.stem], printed, re.MULTILINE), printed


def test_readme(tmp_path, run_script):
    with open(tmp_path / "news.csv", "w", newline="", encoding="utf-8") as file:
        stories = Path(LEE).read_text(encoding="utf-8").splitlines()
        csv.writer(file).writerows([("topic", "body"), *(("Israel" in story, story) for story in stories)])
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)
    assert "'israeli'" in run_script("\n".join(blocks))


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda path: path.name
)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")):
        linked = page.parent / (target or page.name)
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
