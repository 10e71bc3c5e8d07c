"""A recipe gives the same vectors for ever. tests/data/recipes was written by the release that brought each."""

import dataclasses
import json
import pickle
import platform
import shutil
import sys

import numpy as np
import pytest
from recipe_runs import FIRST, RUNS, STORED, grow, summary
from support import DATA, AfterEpoch, assert_same_model, cells_of, write_corpus

from gensim_glove import Cooccurrence, GloVe
from gensim_glove._cli import main
from gensim_glove._kernel import variants
from gensim_glove._recipes import NEWEST, RECIPES, Recipe

# Elsewhere compilers fuse the portable kernel's multiplications and additions, or libraries round otherwise.
BITS_ARE_PINNED = sys.platform == "linux" and platform.machine() == "x86_64"

pytestmark = pytest.mark.parametrize("version", RECIPES)


@pytest.fixture(autouse=True)
def portable_kernel(monkeypatch):
    monkeypatch.setenv("GENSIM_GLOVE_KERNEL", "portable")


@pytest.fixture
def folder(version):
    return DATA / "recipes" / str(version)


def assert_as_released(model, folder, name, exactly=BITS_ARE_PINNED):
    found, expected = summary(model), json.loads((folder / "expected.json").read_text())[name]
    np.testing.assert_allclose(found["losses"], expected["losses"], rtol=0.01)
    np.testing.assert_allclose(found["values"], expected["values"], atol=0.03)
    assert found["crc32"] == expected["crc32"] or not exactly


@pytest.mark.parametrize("name", RUNS)
def test_the_vectors_are_those_released(version, folder, name):
    assert_as_released(RUNS[name](recipe=version), folder, name)


@pytest.mark.parametrize("variant", variants()[:-1])
@pytest.mark.parametrize("name", ["defaults", "paper", "tuned"])
def test_faster_kernels_differ_by_rounding(version, folder, name, variant, monkeypatch):
    monkeypatch.setenv("GENSIM_GLOVE_KERNEL", variant)
    assert_as_released(RUNS[name](recipe=version), folder, name, exactly=False)


def constants(holder):
    """The path of names to each."""
    for name, value in vars(holder).items():
        paths = constants(value) if dataclasses.is_dataclass(value) else [()]
        yield from ((name, *path) for path in paths if name != "version")


def altered(holder, name, *deeper):
    value = getattr(holder, name)
    if deeper:
        return dataclasses.replace(holder, **{name: altered(value, *deeper)})
    if isinstance(value, tuple):
        return dataclasses.replace(holder, **{name: (*value[:-1], 1.5 * value[-1])})
    other = not value if isinstance(value, bool) else (value // 2 or 2) if isinstance(value, int) else 1.5 * value
    return dataclasses.replace(holder, **{name: other})


@pytest.mark.skipif(not BITS_ARE_PINNED, reason="a small change may show in the last bits alone")
@pytest.mark.parametrize("path", list(constants(NEWEST)), ids=".".join)
def test_no_constant_can_change_unnoticed(version, folder, path, monkeypatch):
    recipe = RECIPES[version]
    if not recipe.ties_vectors and (path == ("ties_vectors",) or hasattr(Recipe, path[0])):
        pytest.skip("the constant applies to batches alone")
    if path == ("neighbour_weight",):
        pytest.skip("only a text has neighbours, and its size decides")
    monkeypatch.setitem(RECIPES, version, altered(recipe, *path))
    with pytest.raises(AssertionError):
        for run in RUNS:
            assert_as_released(RUNS[run](recipe=version), folder, run)


@pytest.mark.parametrize("name", ["grown", "tuned"])
@pytest.mark.parametrize("mmap", [None, "r"])
def test_a_stored_model_goes_on_with_its_recipe(version, folder, name, mmap, tmp_path):
    GloVe.load(folder / f"{name}.model", mmap=mmap).save(tmp_path / "again")
    for model in GloVe.load(folder / f"{name}.model", mmap=mmap), GloVe.load(tmp_path / "again"):
        assert model.recipe == version
        assert_as_released(grow(model), folder, name)


def test_a_checkpoint_goes_on_with_its_recipe(version, folder, tmp_path):
    run, epochs = shutil.copytree(folder / "checkpoint", tmp_path / "run"), []
    model = GloVe(FIRST, **STORED, checkpoint=run, callbacks=[AfterEpoch(epochs.append)])
    assert (model.recipe, len(epochs)) == (version, 3)
    model.checkpoint = None
    assert_as_released(grow(model), folder, "grown")
    for other in set(RECIPES) - {version}:
        with pytest.raises(ValueError, match=f"recipe={version}, not {other}"):
            GloVe(FIRST, **STORED, checkpoint=run, recipe=other)


def test_stored_counts_train_and_add_to_new_ones(version, folder):
    new = GloVe(**STORED).count(FIRST)
    for counts in Cooccurrence.load(folder / "first.counts"), pickle.loads((folder / "first.pickle").read_bytes()):
        assert_as_released(grow(GloVe(cooccurrence=counts, **STORED, recipe=version)), folder, "grown")
        assert np.isfinite(GloVe(cooccurrence=counts).wv.vectors).all()
        assert cells_of(new + counts) == {pair: 2 * count for pair, count in cells_of(new).items()}


def test_the_flag(version, tmp_path):
    corpus, output = write_corpus(tmp_path / "news.txt", FIRST), tmp_path / "news.model"
    assert main(["train", str(corpus), "-o", str(output), "-q", "--vector-size", "8", "--recipe", str(version)]) == 0
    assert_same_model(GloVe.load(output), GloVe(FIRST, vector_size=8, recipe=version))


def test_an_unknown_recipe_is_refused(version):
    assert GloVe().recipe == NEWEST.version >= version
    with pytest.raises(ValueError, match="Upgrade"):
        GloVe(recipe=NEWEST.version + version)
