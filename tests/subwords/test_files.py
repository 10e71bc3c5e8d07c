"""Subwords in files: fastText's format, and the command."""

import pickle
import struct
from copy import copy, deepcopy

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors, load_facebook_model, load_facebook_vectors
from gensim.test.utils import datapath
from numpy.testing import assert_allclose, assert_array_equal
from support import GOLDEN

from gensim_glove import GloVe, load_vectors, save_vectors, with_subwords
from gensim_glove._cli import main

WORDS = [f"{stem}{ending}" for stem in ("walk", "größ", "книг", "two word") for ending in ("", "s", "ен", "語")]
ASKED = [*WORDS, "walked", "книгами"]


@pytest.fixture
def plain():
    vectors = KeyedVectors(5)
    vectors.add_vectors(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 5)))
    return vectors


@pytest.fixture
def vectors(plain):
    return with_subwords(plain, min_n=2, max_n=5, bucket=300)


@pytest.fixture
def path(vectors, tmp_path):
    save_vectors(vectors, tmp_path / "v.bin", fasttext=True)
    return tmp_path / "v.bin"


def run(*words):
    return main(list(map(str, words)))


@pytest.mark.parametrize("load", [load_vectors, load_facebook_vectors, lambda name: load_facebook_model(name).wv])
def test_every_reader_gives_the_same_bits(vectors, path, load):
    loaded = load(str(path))
    assert loaded.index_to_key == WORDS
    assert_array_equal(loaded[ASKED], vectors[ASKED])


def test_the_fasttext_package_reads_it(vectors, path):
    model = pytest.importorskip("fasttext").load_model(str(path))
    assert model.words == WORDS
    assert_allclose([model[word] for word in ASKED], vectors[ASKED], atol=1e-5)


@pytest.mark.parametrize("name", ["crime-and-punishment", "lee_fasttext", "non_ascii_fasttext", "toy-model"])
def test_a_file_of_fasttexts_own_is_read_as_gensim_reads_it(name):
    assert_same(*(load(datapath(f"{name}.bin")) for load in (load_vectors, load_facebook_vectors)))


def test_keys_in_another_encoding_are_read_as_gensim_reads_them():
    path = datapath("cp852_fasttext.bin")
    assert_same(*(load(path, encoding="cp852") for load in (load_vectors, load_facebook_vectors)))
    with pytest.warns(UserWarning, match="not UTF-8.*encoding"):
        assert_same(load_vectors(path), load_facebook_vectors(path))


def assert_same(ours, theirs):
    assert ours.index_to_key == theirs.index_to_key
    assert_array_equal(ours.expandos["count"], theirs.expandos["count"])
    assert_array_equal(ours[[*ours.index_to_key, "хозяйками"]], theirs[[*ours.index_to_key, "хозяйками"]])


@pytest.mark.parametrize("name", ["v.bin.gz", "v.kv"])
def test_edits_and_added_words_are_written(vectors, tmp_path, name):
    vectors["walk"], vectors["added"] = np.ones(5), np.arange(5)
    save_vectors(vectors, tmp_path / name, fasttext=name != "v.kv")
    assert_allclose(load_vectors(tmp_path / name)[[*ASKED, "added"]], vectors[[*ASKED, "added"]], atol=1e-4)


def sort_backwards(vectors):
    vectors.expandos["count"] = np.arange(len(vectors))
    vectors.sort_by_descending_frequency()


EDITS = {
    "key": lambda vectors: vectors.__setitem__("walk", np.ones(5)),
    "row": lambda vectors: vectors.vectors[3].fill(2),
    "added": lambda vectors: vectors.add_vectors(["added", "walked"], np.eye(2, 5)),
    "scaled": lambda vectors: vectors.unit_normalize_all(),
    "sorted": sort_backwards,
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
@pytest.mark.parametrize("way", ["save", "arrays apart", "handle", "pickle"])
@pytest.mark.parametrize("origin", ["fitted", "copy", "deepcopy", "v.bin", "v.kv"])
def test_edits_survive_gensims_own_save(vectors, tmp_path, edit, way, origin):
    if "." in origin:
        save_vectors(vectors, tmp_path / origin, fasttext=origin == "v.bin")
        vectors = load_vectors(tmp_path / origin)
    edit(vectors := {"copy": copy, "deepcopy": deepcopy}.get(origin, lambda same: same)(vectors))
    expected, saved = vectors[[*ASKED, "added"]], tmp_path / "saved"
    if way == "pickle":
        saved.write_bytes(pickle.dumps(vectors))
    elif way == "handle":
        with open(saved, "wb") as file:
            vectors.save(file)
    else:
        vectors.save(str(saved), sep_limit=0 if way == "arrays apart" else 10**6)
    assert b"gensim_glove" not in saved.read_bytes()
    loaded = KeyedVectors.load(str(saved))
    assert type(loaded) is FastTextKeyedVectors
    assert loaded.index_to_key == vectors.index_to_key
    assert_array_equal([loaded[[*ASKED, "added"]], vectors[[*ASKED, "added"]]], [expected] * 2)
    loaded.save(str(saved))  # Now by gensim alone, which keeps only the parts.
    assert_allclose(KeyedVectors.load(str(saved))[[*ASKED, "added"]], expected, atol=1e-4)


def test_edits_survive_without_ngrams(plain, tmp_path):
    (vectors := with_subwords(plain, bucket=0))["added"] = np.ones(5)
    vectors.save(str(tmp_path / "v.kv"))
    assert_array_equal(KeyedVectors.load(str(tmp_path / "v.kv"))["added"], np.ones(5))


@pytest.mark.parametrize("name", ["v.bin", "v.kv"])
def test_a_limit_keeps_the_subwords(vectors, tmp_path, name):
    save_vectors(vectors, tmp_path / name, fasttext=name == "v.bin")
    save_vectors(load_vectors(tmp_path / name, limit=3), tmp_path / "first.kv")
    first = load_vectors(tmp_path / "first.kv")
    assert first.index_to_key == WORDS[:3]
    assert_array_equal(first[["walks", "walked"]], vectors[["walks", "walked"]])


@pytest.mark.parametrize("n_bytes", [4, 70, 95, 200, 1000])
def test_a_file_that_is_cut_short_is_refused(path, n_bytes):
    path.write_bytes(path.read_bytes()[:n_bytes])
    with pytest.raises(ValueError, match="cut short"):
        load_vectors(path)


@pytest.mark.parametrize(
    ("offset", "value", "message"),
    [(4, 13, "version 13"), (8, 2**30, "damaged"), (40, -1, "damaged"), (64, 99, "classifier"), (40, 299, "damaged")],
)
def test_other_kinds_and_damage_are_named(path, offset, value, message):
    content = bytearray(path.read_bytes())
    struct.pack_into("<i", content, offset, value)
    path.write_bytes(content)
    with pytest.raises(ValueError, match=message):
        load_vectors(path)


def test_what_cannot_be_written_is_refused_and_what_is_left_out_is_said(plain, vectors, tmp_path):
    with pytest.raises(ValueError, match="with_subwords"):
        save_vectors(plain, tmp_path / "v.bin", fasttext=True)
    with pytest.raises(ValueError, match=r"\.bin"):
        save_vectors(vectors, tmp_path / "v.txt", fasttext=True)
    plain["a\0b"] = np.ones(5)
    with pytest.raises(ValueError, match="zero byte"):
        save_vectors(with_subwords(plain), tmp_path / "v.bin", fasttext=True)
    assert not list(tmp_path.iterdir())
    with pytest.warns(UserWarning, match="known words only"):
        save_vectors(vectors, tmp_path / "v.txt")


@pytest.mark.parametrize(("flag", "name"), [("--subwords", "v.kv"), ("--min-n=3", "v.model"), ("--fasttext", "v.bin")])
def test_train(tmp_path, flag, name):
    assert not run("train", GOLDEN / "corpus.txt", "--vector-size", 8, flag, "-o", tmp_path / name)
    expected = GloVe(corpus_file=GOLDEN / "corpus.txt", vector_size=8, subwords=True).wv
    assert_array_equal(load_vectors(tmp_path / name)["unseen"], expected["unseen"])


def test_convert(plain, vectors, tmp_path, capsys):
    save_vectors(plain, source := tmp_path / "v.txt")
    assert not run("convert", source, "--min-n", 2, "--max-n", 5, "--bucket", 300, "-o", tmp_path / "v.kv")
    assert not run("convert", tmp_path / "v.kv", "--fasttext", "-o", tmp_path / "v.bin")  # No second fit.
    assert_array_equal(load_facebook_vectors(str(tmp_path / "v.bin"))[ASKED], vectors[ASKED])
    stanfords = GOLDEN / "vectors.bin", "--vocab", GOLDEN / "vocab.txt"
    assert not run("convert", *stanfords, "--subwords", "--keep-known", "-o", tmp_path / "s.kv")
    assert load_vectors(tmp_path / "s.kv")["unseen"].any()
    assert run("convert", *stanfords, "--subwords", "-o", tmp_path / "s.model")
    assert "fitted to vectors" in capsys.readouterr().err
