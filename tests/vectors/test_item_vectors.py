"""With keys that are not words, each lookup gives what gensim gives for the same keys as strings, or raises."""

import copy
import pickle

import numpy as np
import pytest
from gensim.models import KeyedVectors
from numpy.testing import assert_allclose, assert_array_equal
from support import run_python

from gensim_glove import Cooccurrence, GloVe, load_vectors, save_vectors
from gensim_glove._vectors.keyed import keyed_vectors, nearest
from gensim_glove.graphs import node_vectors

MATRIX = np.random.default_rng(0).random((5, 5)).astype(np.float32)
INTEGERS, TUPLES, MIXED = [0, 30, 3, 10, 20], [(1, 0), (0, 1), (2, 2), (0, 0), (3, 1)], [1, (1, 0), 0, (1, 1), "a"]
CALLS = [
    lambda wv, a, b, c: wv[a],
    lambda wv, a, b, c: wv[[a, b]],
    lambda wv, a, b, c: wv.most_similar(a),
    lambda wv, a, b, c: wv.most_similar([b, a], [c], topn=1),
    lambda wv, a, b, c: wv.most_similar([(a, 0.5), (MATRIX[4], 2)], topn=None),
    lambda wv, a, b, c: wv.most_similar(wv[a], restrict_vocab=3),
    lambda wv, a, b, c: wv.most_similar_cosmul([a, b], [c]),
    lambda wv, a, b, c: wv.similar_by_key(a),
    lambda wv, a, b, c: wv.similarity(a, b),
    lambda wv, a, b, c: wv.distances(a, [b, c]),
    lambda wv, a, b, c: wv.rank(a, b),
    lambda wv, a, b, c: wv.get_mean_vector([a, b], ignore_missing=False),
    lambda wv, a, b, c: nearest(wv, [a], [], 3),
]


def model_of(keys):
    return GloVe(cooccurrence=Cooccurrence.from_scipy(MATRIX, keys), vector_size=5, epochs=1)


@pytest.mark.filterwarnings("ignore:Call to deprecated `init_sims`")  # gensim's own
@pytest.mark.parametrize(("keys", "absent"), [(INTEGERS, 1), (INTEGERS, (0, 3, 10)), (TUPLES, (1, 2)), (MIXED, (0, 2))])
def test_lookups(keys, absent):
    ours, theirs = keyed_vectors(keys, MATRIX), KeyedVectors(5)
    theirs.add_vectors(names := [f"key {key}" for key in keys], MATRIX)
    for call in CALLS:
        found, expected = call(ours, *keys[:3]), call(theirs, *names[:3])
        if isinstance(found, list):
            assert [f"key {key}" for key, _ in found] == [name for name, _ in expected]
            found, expected = ([score for _, score in pairs] for pairs in (found, expected))
        assert_allclose(found, expected, rtol=1e-6)
        with pytest.raises(KeyError):
            call(ours, absent, *keys[1:3])
    assert absent not in ours
    chosen = ours.vectors_for_all([keys[2], absent, keys[0]])
    assert chosen.index_to_key == [keys[2], keys[0]] and absent not in chosen
    assert_array_equal(chosen.vectors, MATRIX[[2, 0]])


@pytest.mark.parametrize("kind", [int, str])
def test_a_dropped_item_stays_missing_however_the_vectors_are_kept(kind, tmp_path):
    model = GloVe([list(map(kind, basket)) for basket in [[30, 10, 20, 40]] * 5 + [[30, 2]]], vector_size=4, epochs=1)
    model.save(tmp_path / "m.model")
    save_vectors(model.wv, tmp_path / "v.kv")
    copies = model, GloVe.load(tmp_path / "m.model"), copy.deepcopy(model), pickle.loads(pickle.dumps(model))
    loaded = [load_vectors(tmp_path / name, limit=n) for name in ("v.kv", "m.model") for n in (None, 3)]
    for vectors in (
        *(each.wv for each in copies),
        copy.copy(model.wv),
        copy.deepcopy(model.wv),
        pickle.loads(pickle.dumps(model.wv)),
        *loaded,
    ):
        with pytest.raises(KeyError):
            vectors.most_similar(2)


def test_numbers_in_a_file_are_strings_and_never_rows(tmp_path):
    (tmp_path / "edges").write_text("2 1\n1 0\n0 5\n")
    with pytest.raises(KeyError, match="but '2' is"):
        node_vectors(tmp_path / "edges", vector_size=4, epochs=1)[2]


def test_a_prediction_takes_a_tuple_for_one_key():
    model = model_of(MIXED)
    assert model.predict_output_word((1, 0)) == model.predict_output_word([(1, 0)]) != model.predict_output_word([1, 0])


def test_words_keep_their_row_numbers():
    vectors = model_of(["a", "b", "1", "2", "3"]).wv
    assert type(vectors) is KeyedVectors
    assert_array_equal(vectors[1], vectors["b"])


def test_saved_vectors_need_only_gensim(tmp_path):
    vectors = model_of(TUPLES).wv
    vectors.save(str(tmp_path / "own.kv"))
    save_vectors(vectors, tmp_path / "ours.kv")
    for path in tmp_path.iterdir():
        assert b"gensim_glove._" not in path.read_bytes()
        assert type(opened := KeyedVectors.load(str(path))) is KeyedVectors
        assert_array_equal(opened.get_vector((2, 2)), vectors[2, 2])


def test_a_pickle_has_exact_keys_here_and_opens_with_gensim_alone(tmp_path):
    (tmp_path / "pickled").write_bytes(content := pickle.dumps(keyed_vectors(TUPLES, MATRIX)))
    assert_array_equal(pickle.loads(content)[2, 2], MATRIX[2])
    code = """
import pickle, sys
class Uninstalled:
    def find_spec(name, *_):
        if name == "gensim_glove":
            raise ModuleNotFoundError(name=name)
sys.meta_path.insert(0, Uninstalled)
wv = pickle.load(open(sys.argv[1], "rb"))
print(type(wv).__name__, wv.get_index((2, 2)))
"""
    assert run_python(code, tmp_path / "pickled").stdout == "KeyedVectors 2\n"


def test_word2vecs_format_has_each_key_once(tmp_path):
    model_of(range(5)).wv.save_word2vec_format(str(tmp_path / "v.vec"))
    assert sorted(line.split()[0] for line in (tmp_path / "v.vec").read_text().splitlines()[1:]) == list("01234")


def test_a_tuple_is_several_keys_where_all_are_strings():
    wv = GloVe([list("1234")] * 9, vector_size=4).wv
    np.testing.assert_array_equal(wv["1", "3"], wv[["1", "3"]])
    assert wv.most_similar(("1", "3")) == wv.most_similar(["1", "3"])
