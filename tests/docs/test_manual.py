"""A page of the manual starts with an example that runs as it stands. Some pages run from top to bottom."""

import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
FIRST, ALL = slice(1), slice(None)
SHELF, SQUARES = r"\[(\(3\d\d, [\d.]+\)(, )?){3}\]\n", r"\[(\(\([234], [234]\), [\d.]+\)(, )?){4}\]\n"
PAGES = {
    "api": (FIRST, "zero_pairs", []),
    "clusters": (FIRST, "'Israeli'", []),
    "documents": (ALL, r"\n\['mideast'\]\n", ["news.csv", "news.metadata.tsv", "news.model2vec", "news.tsv"]),
    "evaluation": (FIRST, "wordsim353", []),
    "formats": (FIRST, "", ["news.counts", "news.model"]),
    "from-stanford": (FIRST, "", ["vectors.txt"]),
    "from-word2vec": (FIRST, "'israeli'", []),
    "graphs": (FIRST, f"^{SQUARES}$", []),
    "groups": (FIRST, "police in mideast: .*palestinian", []),
    "items": (ALL, f"^{SHELF}{SHELF}$", []),
    "large-corpora": (FIRST, "", ["run"]),
    "method": (FIRST, r"^\d\d+\.\d+ \d\d+\.\d+\n", []),
    "page": (ALL, "", ["films.html", "words.html"]),
    "search": (ALL, r"^T-2 .*\nT-1 T-6 ", ["tickets.csv", "tickets.model", "tickets.model2vec"]),
    "unseen-words": (ALL, "'palestinian'", ["news.bin"]),
    "vector-files": (FIRST, "'his'", ["vectors.bin.gz"]),
}


@pytest.mark.parametrize("page", PAGES)
def test_examples(page, tmp_path, run_script):
    blocks, printed, written = PAGES[page]
    text = (DOCS / f"{page}.md").read_text(encoding="utf-8")
    code = "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)[blocks])
    for extra in "distributed", "sklearn":
        if extra in code:
            pytest.importorskip(extra)
    output = run_script(code)
    assert re.search(printed, output), output
    assert sorted(file.name for file in tmp_path.iterdir()) == written
