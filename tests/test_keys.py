"""An integer or a tuple is a key: each tool gives what it gives when the same keys are strings."""

import numpy as np
import pytest
from gensim.models import Doc2Vec, FastText, KeyedVectors
from gensim.models.doc2vec import TaggedDocument
from numpy.testing import assert_array_equal
from support import fifo

from gensim_glove import Cooccurrence, GloVe, load_vectors, relatives, save_vectors, stanford
from gensim_glove._cli import main
from gensim_glove.contexts import ALaCarte
from gensim_glove.evaluate import evaluate_similarity
from gensim_glove.explore import embedding_matrix, probability_ratios

INTEGERS, TUPLES = [30, 3, 10, 0, 20], [(1, 0), (0, 1), (2, 2), (0, 0), (3, 1)]
MATRIX = np.random.default_rng(0).random((5, 5)).astype(np.float32)
either = pytest.mark.parametrize(("keys", "absent"), [(INTEGERS, 1), (TUPLES, (1, 2))])


def keyed(keys):
    vectors = KeyedVectors(5)
    vectors.add_vectors(keys, MATRIX)
    return vectors


def spelled(keys):
    return list(map(str, keys))


@either
def test_embedding_matrix(keys, absent):
    matrix, missing = embedding_matrix(keyed(keys), [keys[1], absent, keys[3]])
    assert_array_equal(matrix, [MATRIX[1], np.zeros(5), MATRIX[3]])
    assert missing == [absent]


def test_doc2vecs_tags_and_fasttexts_unseen_words_still_have_vectors():
    options = {"vector_size": 4, "min_count": 1, "workers": 1, "epochs": 1}
    documents = Doc2Vec([TaggedDocument(["a", "b"], [n]) for n in range(3)], **options).dv
    assert embedding_matrix(documents, [2, 3]).missing == [3]
    assert embedding_matrix(FastText([["cats", "dogs"]], bucket=50, **options).wv, ["cat", 0]).missing == [0]


@either
def test_counts(keys, absent):
    counts, twin = (Cooccurrence.from_scipy(MATRIX, names) for names in (keys, spelled(keys)))
    (row,), (expected,) = (probability_ratios(each, *each.index_to_key[:3]).rows for each in (counts, twin))
    assert row == (keys[2], *expected[1:])
    with pytest.raises(KeyError):
        probability_ratios(counts, keys[0], absent)
    ours = relatives.svd(counts, vector_size=2, stopwords=[keys[1], absent])
    assert ours.index_to_key == keys
    assert_array_equal(ours.vectors, relatives.svd(twin, vector_size=2, stopwords=[str(keys[1])]).vectors)
    assert relatives.lsa([keys[:3], keys[2:]], keys, vector_size=2).index_to_key == keys


@either
def test_similar_and_evaluate(keys, absent, tmp_path, capsys):
    save_vectors(keyed(keys), path := tmp_path / "v.kv")
    a, b, c = spelled(keys[:3])
    assert main(["similar", str(path), a, b, "--minus", c]) == 0
    expected = keyed(spelled(keys)).most_similar([a, b], [c])
    assert capsys.readouterr().out.splitlines() == [f"{key}\t{cosine:.4f}" for key, cosine in expected]
    assert main(["similar", str(path), str(absent)]) == 1
    (pairs := tmp_path / "pairs").write_text(f"{a}\t{b}\t1.5\n{a}\t{c}\t2.5\n{b}\t{c}\t0.5\n{a}\t{absent}\t3.5")
    # Every tuple has a comma, so those split these lines as evenly as the tabs do, and the reader would ask.
    result = evaluate_similarity(keyed(keys), pairs, delimiter="\t")
    assert result == evaluate_similarity(keyed(spelled(keys)), pairs, delimiter="\t") and result.covered == 3


@either
def test_plots(keys, absent, tmp_path):
    figures, plot = pytest.importorskip("matplotlib.figure"), pytest.importorskip("gensim_glove.plot")

    def labels(draw, names, what):
        return [(text.get_text(), text.xy) for text in draw(keyed(names), what, ax=figures.Figure().subplots()).texts]

    twin = spelled(keys)
    assert labels(plot.plot_neighbors, keys, keys[1]) == labels(plot.plot_neighbors, twin, twin[1])
    assert labels(plot.plot_pairs, keys, [keys[:2], keys[2:]]) == labels(plot.plot_pairs, twin, [twin[:2], twin[2:]])
    with pytest.raises(KeyError):
        labels(plot.plot_neighbors, keys, absent)
    save_vectors(keyed(keys), tmp_path / "v.kv")
    for kind in ["--neighbors", twin[1]], ["--pair", *twin[:2]]:
        assert main(["plot", str(tmp_path / "v.kv"), *kind, "-o", str(tmp_path / "v.svg")]) == 0
        assert twin[1] in (tmp_path / "v.svg").read_text("utf-8")


@pytest.mark.parametrize("name", ["v.vec", "v.bin"])
def test_integers_are_written_as_gensim_writes_them(tmp_path, name):
    keyed(INTEGERS).save_word2vec_format(str(tmp_path / "theirs"), binary=name == "v.bin")
    save_vectors(keyed(np.array(INTEGERS)), tmp_path / name)
    ours, theirs = (KeyedVectors.load_word2vec_format(tmp_path / n, binary=name == "v.bin") for n in (name, "theirs"))
    assert ours.index_to_key == theirs.index_to_key == spelled(INTEGERS)
    assert_array_equal(ours.vectors, theirs.vectors)


def test_tuples_are_written_as_text_and_keys_that_would_merge_are_refused(tmp_path):
    save_vectors(keyed(TUPLES), tmp_path / "v.txt")
    assert load_vectors(tmp_path / "v.txt").index_to_key == spelled(TUPLES)
    with pytest.raises(ValueError, match="'3'.*another key is written the same"):
        save_vectors(keyed([*INTEGERS[:4], "3"]), tmp_path / "v.txt")


def test_stanfords_files(tmp_path):
    counts = Cooccurrence.from_scipy(MATRIX, INTEGERS)
    counts.to_stanford(vocab := tmp_path / "vocab.txt", records := tmp_path / "records.bin")
    assert Cooccurrence.from_stanford(vocab, records).index_to_key == spelled(INTEGERS)
    model = GloVe.paper(cooccurrence=counts, vector_size=4, epochs=1)
    stanford.save_model(model, vocab, tmp_path / "vectors.txt")
    np.testing.assert_allclose(load_vectors(tmp_path / "vectors.txt")["3"], model.wv[3], atol=1e-6)
    with pytest.raises(ValueError, match=r"\(1, 0\).*contains a space"):
        Cooccurrence.from_scipy(MATRIX, TUPLES).to_stanford(vocab, records)


def test_the_loss_is_plotted_from_a_pipe(tmp_path):
    pytest.importorskip("matplotlib")
    GloVe([INTEGERS] * 5, vector_size=4, epochs=2).save(tmp_path / "saved")
    with fifo(tmp_path / "pipe.model", (tmp_path / "saved").read_bytes()) as pipe:
        assert main(["plot", str(pipe), "--loss", "-o", str(tmp_path / "loss.svg")]) == 0
    assert "mean loss" in (tmp_path / "loss.svg").read_text("utf-8")


def test_tuples_of_numpys_integers_are_plain_keys(tmp_path):
    walks = [list(map(tuple, walk)) for walk in np.random.default_rng(0).integers(0, 4, (50, 20, 2))]
    model = GloVe(walks, vector_size=4, epochs=1)
    assert "(1, 2)" in spelled(model.wv.index_to_key)
    ALaCarte.fit(model.wv, walks).save(tmp_path / "map")
    induce = ALaCarte.load(tmp_path / "map")
    assert induce.wv.index_to_key == model.wv.index_to_key
    assert induce.embed(walks[0][0], walks).shape == (4,)
    with pytest.raises(TypeError, match="list of keys"):
        model.predict_output_word([(1, 2)], exclude=(1, 2))
