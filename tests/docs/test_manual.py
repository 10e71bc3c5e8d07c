"""Every page runs from top to bottom. Its first block runs in an empty folder; later ones get stand-in files."""

import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import pytest
from stand_ins import provide_for
from surface import MODULES, public_names

from gensim_glove._cli import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FOR_DEVELOPERS = {"architecture", "benchmarks"}
# A Python block or a shell line that matches is not run.
CANNOT_RUN = re.compile(
    r"""
    tcp://                                  # needs a cluster at that address
    | ^(pip|make|git|cd|curl|wget)[ ]       # installs, builds or downloads
    | ^python[ ]benchmarks/                 # takes minutes
    """,
    re.VERBOSE | re.MULTILINE,
)
EXTRAS = {"distributed": "distributed", "sklearn": "sklearn", "plot": "matplotlib", "conll": "pycrfsuite"}
EXTRAS |= {".html": "openTSNE", "import pandas": "pandas", "import spacy": "spacy", "import torch": "torch"}
SHELF, SQUARES = r"\[(\(3\d\d, [\d.]+\)(, )?){3}\]\n", r"\[(\(\([234], [234]\), [\d.]+\)(, )?){4}\]\n"
# Beyond running without an error. A page need not be listed.
PRINTED = {
    "README": "'israeli'",
    "clusters": "'Israeli'",
    "command-line": r"\bisraeli\b",
    "documents": r"\n\['mideast'\]\n",
    "error-bars": r"^WEAT of business/home and he/she: .* \(95% interval ",
    "evaluation": "wordsim353",
    "exploring": r"\npalestinian ",
    "from-word2vec": "'israeli'",
    "graphs": f"^{SQUARES}$",
    "groups": "police in mideast: .*palestinian",
    "items": f"^{SHELF}{SHELF}$",
    "method": r"^\d\d+\.\d+ \d\d+\.\d+\n",
    "other-methods": r"(?s)\nppmi-svd .*'israeli'",
    "search": r"^T-2 .*\n\[\['T-1', 'T-4'\]\]",
    "unseen-words": "'palestinian'",
    "vector-files": "'his'",
}


each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def blocks_of(text):
    """The language and code of all but pictures of output, formulas and Sphinx's directives."""
    blocks = re.findall(r"^ *```(\S*)\n(.*?)^ *```", text, re.DOTALL | re.MULTILINE)
    assert {language for language, _ in blocks} <= {"python", "sh", "text", "{eval-rst}"}
    return [(language, code) for language, code in blocks if language in ("python", "sh")]


def run_shell(code, variables):
    for line in code.replace("\\\n", " ").splitlines():
        if CANNOT_RUN.search(line):
            continue
        if assignment := re.fullmatch(r'(\w+)=\$\(python -c "(.*)"\)', line):
            variables[assignment[1]] = subprocess.check_output([sys.executable, "-c", assignment[2]], text=True).strip()
        elif words := shlex.split(line, comments=True):
            run_command([re.sub(r"\$(\w+)", lambda name: variables[name[1]], word) for word in words])


def run_command(words):
    with ExitStack() as stack:
        while words[-2:-1] in (["<"], [">"]):
            *words, sign, name = words
            file = stack.enter_context(open(name, "r" if sign == "<" else "w", encoding="utf-8"))
            stack.enter_context(patch("sys.stdin", file) if sign == "<" else redirect_stdout(file))
        assert words[0] == "gensim-glove", "Add other programs to CANNOT_RUN."
        assert main(words[1:]) == 0, words


@each_page
def test_code_runs(page, empty_folder, capsys):
    names, variables = {"__name__": "__main__"}, {}
    for number, (language, code) in enumerate(blocks_of(page.read_text(encoding="utf-8"))):
        for sign, module in EXTRAS.items():
            if sign in code:
                pytest.importorskip(module)
        if number or page.stem == "error-bars":  # Other pages must start with code that needs no file.
            provide_for(code)
        if language == "sh":
            run_shell(code, variables)
        elif not CANNOT_RUN.search(code):
            exec(compile(code, f"{page.name}, block {number + 1}", "exec"), names)
        outputs = re.findall(r'(?:-o |(?:\.save|savefig)\("|save_vectors\([\w.]+, ")([\w.]+)', code)
        assert CANNOT_RUN.search(code) or all(map(os.path.exists, outputs))
    printed = capsys.readouterr().out
    assert re.search(PRINTED.get(page.stem, ""), printed), printed


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")):
        linked = page.parent / (target or page.name)
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_users_do_not_meet_the_engines_words(empty_folder, caplog):
    provide_for("wiki.txt")
    run_shell("gensim-glove count wiki.txt -o wiki.counts\ngensim-glove train wiki.counts -o wiki.kv", {})
    assert "pairs" in caplog.text
    assert not re.findall("stripe|cell|kernel", " ".join(caplog.messages))
    for page in PAGES:
        if page.stem not in FOR_DEVELOPERS:
            text = page.read_text(encoding="utf-8").partition("## Counts and checkpoints")[0]
            assert not re.findall("(?i)stripe|kernel", text), page.name


def test_the_reference_has_every_module_and_command():
    api, shell = ((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("api.md", "command-line.md"))
    assert set(re.findall(r"automodule:: gensim_glove(\S*)", api)) == set(MODULES)
    flags = [name.split() for name in public_names() if " --" in name]
    assert {words[1] for words in flags if len(words) > 2} <= set(re.findall(r"`(\w+) ", shell))
    assert set(re.findall(r"--\w[\w-]*", shell)) <= {words[-1] for words in flags}
