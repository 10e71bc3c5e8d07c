"""Imports run one way, as docs/architecture.md lists the parts. Those for typing count too."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "gensim_glove"
LAYERS = "_base _settings _vectors _tables _text _migrations _counts _training _cluster _subwords _formats".split()
LAYERS += ["_stanford", "_model", "_documents"]
MODULES = {".".join(path.relative_to(PACKAGE).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}


def imports_of(module):
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("gensim_glove"):
            home = node.module.removeprefix("gensim_glove")
            candidates = [home, *(f"{home}.{each.name}" for each in node.names)]
            yield from MODULES.keys() & {name.lstrip(".") for name in candidates}


def height(module):
    part = module.partition(".")[0]
    return LAYERS.index(part) if part in LAYERS else len(LAYERS) + (part in ("_cli", "__main__"))


def test_no_part_imports_one_above_it():
    assert not [(module, other) for module in MODULES for other in imports_of(module) if height(other) > height(module)]


def test_no_modules_form_a_circle():
    order = list(TopologicalSorter({module: set(imports_of(module)) for module in MODULES}).static_order())
    assert order.index("_settings") < order.index("_model.glove")
