import copy
import os
import pickle

import numpy as np
import pytest
from gensim.corpora import Dictionary, MmCorpus
from gensim.models import Word2Vec
from scipy import sparse
from support import AWKWARD, GOLDEN, assert_same_model, cells_of, learns_little, naive_counts, zipf_sentences

from gensim_glove import Cooccurrence, GloVe

SENTENCES = zipf_sentences()
COUNT_FILES = AWKWARD / "counts"


@pytest.fixture(scope="module")
def counts():
    return Cooccurrence.from_corpus(iter(SENTENCES), min_count=1)


def test_looking_up():
    counts = Cooccurrence.from_corpus(["I love NLP".split(), "I love to make videos".split()], window=1, min_count=1)
    assert (counts["I", "love"], counts["I", "NLP"]) == (2, 0)
    assert counts.probability("NLP", given="love") == 0.25
    assert counts.top_contexts("love", topn=1) == [("I", 2)]
    assert counts.row("I").tolist() == [2 * (word == "love") for word in counts]
    assert (len(counts), counts.nnz, "love" in counts, "hate" in counts) == (6, 10, True, False)
    with pytest.raises(KeyError, match="hate"):
        counts["I", "hate"]
    with pytest.raises(TypeError, match="two words"):
        counts["I"]


def test_save_load_and_copy(counts, tmp_path):
    counts.save(tmp_path / "counts")
    loaded = Cooccurrence.load(tmp_path / "counts")
    if os.name == "posix":  # Windows replaces no file that is open.
        loaded.save(tmp_path / "counts")
    for same in (
        loaded,
        Cooccurrence.load(tmp_path / "counts"),
        pickle.loads(pickle.dumps(loaded)),
        copy.deepcopy(loaded),
    ):
        assert (same.index_to_key, same.settings) == (counts.index_to_key, counts.settings)
        assert cells_of(same) == cells_of(counts)


def test_any_plain_key_is_saved(tmp_path):
    keys = ["a b\n", "", 7, 2.5, b"\xff", ("x", (1,)), "\ud800"]
    Cooccurrence.from_scipy(np.ones((7, 7)), keys).save(tmp_path / "counts")
    assert Cooccurrence.load(tmp_path / "counts").index_to_key == keys


def test_damage_anywhere_is_noticed(tmp_path):
    counts = Cooccurrence.from_corpus(SENTENCES[:20], min_count=1)
    counts.save(path := tmp_path / "counts")
    whole = path.read_bytes()
    for at in range(0, len(whole), 97):
        for damaged in whole[:at], whole[:at] + bytes([whole[at] ^ 64]) + whole[at + 1 :]:
            path.write_bytes(damaged)
            try:
                assert cells_of(Cooccurrence.load(path)) == cells_of(counts)  # Only padding was hit.
            except ValueError as error:
                assert str(path) in str(error)


def test_scipy_both_ways():
    matrix = sparse.random(300, 300, density=0.05, random_state=0, format="coo")
    doubled = sparse.coo_matrix((np.tile(matrix.data, 2), (np.tile(matrix.row, 2), np.tile(matrix.col, 2))), (300, 300))
    counts = Cooccurrence.from_scipy(doubled, range(300))
    np.testing.assert_array_equal(counts.to_scipy().toarray(), 2 * matrix.toarray())


@pytest.mark.parametrize("make", [GloVe, GloVe.paper])
def test_a_graph_trains(make):
    cliques = np.kron(np.eye(4), np.full((10, 10), 30)) + 1
    model = make(cooccurrence=Cooccurrence.from_scipy(cliques, range(40)), vector_size=8, epochs=50)
    assert {node // 10 for node, _ in model.wv.most_similar(25, topn=9)} == {2}


@pytest.mark.parametrize("bad", [-1, np.nan, np.inf, 1e300])
def test_bad_counts_are_refused(bad):
    with pytest.raises(ValueError, match=r"Pair \(1, 0\)"):
        Cooccurrence.from_scipy(np.array([[1, 1], [bad, 1]]), "ab")


def test_bad_ids_and_keys_are_refused():
    with pytest.raises(ValueError, match="square"):
        Cooccurrence.from_scipy(np.ones((3, 3)), "ab")
    with pytest.raises(ValueError, match="twice"):
        Cooccurrence.from_scipy(np.ones((2, 2)), "aa")
    with pytest.raises(ValueError, match="9"):
        Cooccurrence.from_bow([[(0, 1), (9, 1)]], {0: "a", 1: "b"})


def test_adding_across_vocabularies(counts):
    first, second = (Cooccurrence.from_corpus(part, min_count=1) for part in (SENTENCES[:30], SENTENCES[30:]))
    total = first + second
    assert cells_of(total) == pytest.approx(cells_of(counts))
    assert dict(zip(total, total.frequencies)) == dict(zip(counts, counts.frequencies))
    with pytest.raises(ValueError, match="different settings"):
        first + Cooccurrence.from_corpus(SENTENCES, window=3)


def test_bags_of_words_count_like_a_whole_window(tmp_path):
    dictionary = Dictionary(SENTENCES)
    MmCorpus.serialize(str(tmp_path / "bags.mm"), map(dictionary.doc2bow, SENTENCES))
    counts = Cooccurrence.from_bow(MmCorpus(str(tmp_path / "bags.mm")), dictionary)
    assert cells_of(counts) == naive_counts(SENTENCES, dictionary.token2id, 99, "uniform")


@pytest.mark.parametrize("make", [GloVe, GloVe.paper])
@learns_little
def test_counts_give_the_vectors_that_the_text_gives(make, tmp_path):
    arguments = {"vector_size": 8, "epochs": 2}
    make(**arguments).count(iter(SENTENCES)).save(tmp_path / "counts")
    counts, expected = Cooccurrence.load(tmp_path / "counts"), make(SENTENCES, **arguments)
    assert_same_model(make(cooccurrence=counts, **arguments), expected)
    later = make(**arguments)
    later.train(cooccurrence=counts)
    assert_same_model(later, expected)


@pytest.mark.parametrize("make", [GloVe, GloVe.paper])
@learns_little
def test_counts_in_another_vocabulary(make):
    """Without its rare words, a text has the cells and the neighbours of the rest."""
    frequent = GloVe(min_count=10).count(SENTENCES).key_to_index
    text = [[word for word in sentence if word in frequent] for sentence in SENTENCES] + [["rare", "rarer"]]
    counts, expected = (
        make(min_count=1, sample=0).count(text),
        make(text, min_count=3, sample=0, vector_size=8, epochs=2),
    )
    assert len(counts) == len(expected.wv) + 2
    assert_same_model(make(cooccurrence=counts, min_count=3, vector_size=8, epochs=2), expected)
    later = make(min_count=3, vector_size=8, epochs=2)
    later.train(cooccurrence=counts)
    assert_same_model(later, expected)


def test_a_matrix_in_another_vocabulary(counts):
    matrix = Cooccurrence.from_scipy(counts.to_scipy(), counts.index_to_key)
    arguments = {"vector_size": 8, "x_max": 10, "zero_count": 0.05}  # By default they follow all of the matrix.
    model = GloVe(cooccurrence=matrix, min_count=40, **arguments)
    kept = [counts.key_to_index[word] for word in model.wv.index_to_key]
    assert kept == np.flatnonzero(matrix.frequencies >= 40).tolist() != list(range(len(counts)))
    cut = Cooccurrence.from_scipy(counts.to_scipy()[kept][:, kept], model.wv.index_to_key)
    assert_same_model(model, GloVe(cooccurrence=cut, **arguments))


@pytest.mark.parametrize("make", [GloVe, GloVe.paper])
@pytest.mark.parametrize(
    "given", [{"window": 5}, {"sample": 1e-3}, {"symmetric": False}, {"distance_weighting": "linear"}]
)
@learns_little
def test_an_argument_that_contradicts_the_counts_is_an_error(make, given):
    counts, message = Cooccurrence.from_corpus(SENTENCES, window=3), f"The model has {next(iter(given))}="
    with pytest.raises(ValueError, match=message):
        make(cooccurrence=counts, **given)
    (model := make(**given)).build_vocab(SENTENCES)
    with pytest.raises(ValueError, match=message):
        model.train(cooccurrence=counts)
    assert make(cooccurrence=counts, window=3, sample=None, vector_size=8, epochs=1).window == 3
    (model := make(vector_size=8)).train(cooccurrence=counts, epochs=1)
    assert model.count(SENTENCES).settings == counts.settings


def test_a_whole_float_caps_the_vocabulary():
    expected = Word2Vec(SENTENCES, max_final_vocab=20, epochs=1).wv.index_to_key
    assert Cooccurrence.from_corpus(SENTENCES, max_final_vocab=2e1).index_to_key == expected
    assert GloVe(SENTENCES, max_final_vocab=2e1).wv.index_to_key == expected


def test_stanford_both_ways(tmp_path):
    counts = Cooccurrence.from_stanford(GOLDEN / "vocab.txt", GOLDEN / "cooccurrence.shuf.bin")
    counts.to_stanford(tmp_path / "vocab.txt", tmp_path / "records.bin")
    assert (tmp_path / "vocab.txt").read_bytes() == (GOLDEN / "vocab.txt").read_bytes()
    assert (tmp_path / "records.bin").read_bytes() == (GOLDEN / "cooccurrence.sym-weighted.bin").read_bytes()


@pytest.mark.parametrize("name", ["id-zero", "id-too-large", "count-nan", "count-negative"])
def test_bad_records_never_become_counts(name):
    with pytest.raises(ValueError, match="record 5"):
        Cooccurrence.from_stanford(COUNT_FILES / "vocab.txt", COUNT_FILES / f"{name}.bin")
