import pickle
import weakref

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import lee_corpus_list
from numpy.testing import assert_allclose, assert_array_equal
from support import DATA, run_python

from gensim_glove import DocGloVe, Documents, GloVe, save_vectors, tokenize

pytest.importorskip("sklearn")

from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from gensim_glove.sklearn import GloVeVectorizer

LABELS = np.arange(600) % 2  # More than one batch.
_WORDS = np.random.default_rng(0).integers(25, size=(600, 8)) + 20 * LABELS[:, None]
TEXTS = [", ".join(f"W{word}" for word in words) + "." for words in _WORDS]
SMALL = {"vector_size": 8, "epochs": 1, "workers": 1}


@pytest.fixture(scope="module")
def vectors():
    given = KeyedVectors(5)
    given.add_vectors([f"w{n}" for n in range(40)], np.random.default_rng(0).normal(1, size=(40, 5)))
    return given


def known_words(text, vectors):
    return [word for word in tokenize(text) if word in vectors]


def test_mean_pooling(vectors):
    pooled = GloVeVectorizer(vectors, pooling="mean").fit_transform(TEXTS)
    assert pooled.dtype == np.float32
    assert_allclose(pooled, [vectors[known_words(text, vectors)].mean(axis=0) for text in TEXTS], atol=1e-5)


def test_sif_pooling_is_fitted_to_the_training_documents(vectors):
    seen = [word for text in TEXTS[:550] for word in known_words(text, vectors)]
    weighted = {word: vectors[word] * 1e-3 / (1e-3 + seen.count(word) / len(seen)) for word in vectors.index_to_key}
    means = np.array([np.mean([weighted[word] for word in known_words(text, vectors)], axis=0) for text in TEXTS])
    common = np.linalg.svd(means[:550], full_matrices=False)[2][0]
    pooled = GloVeVectorizer(vectors, pooling="sif").fit(TEXTS[:550]).transform(TEXTS)
    assert_allclose(pooled, means - np.outer(means @ common, common), atol=1e-6)
    assert GloVeVectorizer(vectors, pooling="sif").fit_transform(TEXTS[:1]).all()


def test_the_default_pooling_is_that_of_docglove():
    model = DocGloVe(TEXTS[:550], **SMALL)
    vectorizer = GloVeVectorizer(model.wv).fit(TEXTS[:550])
    assert_array_equal(vectorizer.transform(TEXTS), model.infer_vectors(TEXTS))
    assert_array_equal(vectorizer.term_vectors_.vectors, model.term_vectors.vectors)


def test_documents_of_words_without_vectors_give_zeros():
    assert not GloVeVectorizer(min_count=2, **SMALL).fit_transform([*TEXTS, "zzqx wwvy", "kkjh ppoq"])[-2:].any()


def test_term_vectors_leave_out_the_words_below_min_count():
    vectorizer = GloVeVectorizer(min_count=2, **SMALL).fit([*TEXTS, "w1 name account"])
    assert set(vectorizer.term_vectors_.index_to_key) == set(tokenize(" ".join(TEXTS)))


@pytest.mark.parametrize("pooling", ["tfidf", "mean", "sif"])
@pytest.mark.parametrize("documents", [TEXTS, Documents(TEXTS, phrases=True), list(map(str.split, TEXTS))])
def test_a_pickle_names_nothing_private(pooling, documents):
    vectorizer = GloVeVectorizer(pooling=pooling, **SMALL).fit(documents)
    assert b"gensim_glove._" not in (pickled := pickle.dumps(vectorizer))
    assert_array_equal(pickle.loads(pickled).transform(TEXTS), vectorizer.transform(TEXTS))


def test_a_stored_pickle_gives_the_same_features():
    expected = np.load(DATA / "formats/v4/documents.npz")
    vectorizer = pickle.loads((DATA / "formats/v4/vectorizer.pickle").read_bytes())
    assert_allclose(vectorizer.transform([str(expected["query"])]), expected["features"], atol=1e-6)


def test_a_word_that_fit_has_not_seen_keeps_its_vector(vectors):
    assert GloVeVectorizer(vectors).fit(["w1 w2"]).transform(["w3", "w1 w2"]).any(axis=1).all()


@pytest.mark.parametrize("pooling", ["tfidf", "mean", "sif"])
def test_empty_and_unknown_documents_give_zeros(vectors, pooling):
    vectorizer = GloVeVectorizer(vectors, pooling=pooling).fit(TEXTS)
    assert_array_equal(vectorizer.transform(["", "unheard of", None, np.nan, [], [0, 1]]), np.zeros((6, 5)))
    assert vectorizer.transform([]).shape == (0, 5)


def test_it_trains_what_glove_trains_from_any_form_of_document():
    tokens = list(map(tokenize, TEXTS))
    wv = GloVe(tokens, window=3, min_count=1, x_max=5, **SMALL).wv
    expected = GloVeVectorizer(wv).fit_transform(tokens)
    vectorizer = GloVeVectorizer(window=3, min_count=1, options={"x_max": 5}, **SMALL)
    for documents in TEXTS, iter(TEXTS), np.array(TEXTS)[:, None], Documents(TEXTS), np.array(tokens):
        assert_array_equal(vectorizer.fit_transform(documents), expected)


def test_a_path_a_tokenizer_clone_and_pickle(vectors, tmp_path):
    save_vectors(vectors, tmp_path / "v.bin")
    vectorizer = clone(GloVeVectorizer(tmp_path / "v.bin", pooling="mean", tokenizer=str.split))
    with pytest.raises(NotFittedError):
        vectorizer.transform(["w1"])
    restored = pickle.loads(pickle.dumps(vectorizer.fit(TEXTS)))
    assert_array_equal(restored.transform(["w1 W2"]), vectors[["w1"]])


def test_data_frames_in_and_out(vectors):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"body": TEXTS, "label": LABELS}, index=range(7, 607))
    vectorizer = GloVeVectorizer(vectors).set_output(transform="pandas")
    pooled = vectorizer.fit_transform(frame["body"])
    assert list(pooled.columns) == [f"glovevectorizer{n}" for n in range(5)]
    assert list(pooled.index) == list(frame.index)
    for selection in "body", ["body"]:
        assert_array_equal(make_column_transformer((clone(vectorizer), selection)).fit_transform(frame), pooled)
    with pytest.raises(ValueError, match="one column"):
        vectorizer.fit(frame)


@pytest.mark.parametrize("pooling", ["tfidf", "mean"])
def test_transform_does_not_hold_a_whole_generator(vectors, pooling):
    class Text(str):
        """Unlike a plain string, it can have a weak reference."""

    def texts():
        for number in range(6000):
            alive[number] = text = Text("w1 w2" + " " * 2000)
            yield text
        assert len(alive) < 3000

    alive = weakref.WeakValueDictionary()
    assert len(GloVeVectorizer(vectors, pooling=pooling).fit(TEXTS).transform(texts())) == 6000


@pytest.mark.parametrize("rows", [[["W1 w2"], ["w3 w4"]], np.array([["w1", "w2 w3"], ["w4", "w5 w6"]], object)])
def test_rows_of_text_are_not_tokens(vectors, rows):
    for use in GloVeVectorizer(vectors).fit(TEXTS).transform, GloVeVectorizer(min_count=1).fit:
        with pytest.raises(ValueError, match="lists of texts"):
            use(rows)


def test_tokens_may_have_spaces():
    baskets = [["red mug", "tea cup"], ["tea cup", "red mug", "jam jar"]] * 5
    vectorizer = GloVeVectorizer(**SMALL).fit(baskets)
    term = vectorizer.term_vectors_["jam jar"]  # The default sums these, to length 1, and not the word vectors.
    assert_allclose(vectorizer.transform([["jam jar"]])[0], term / np.linalg.norm(term), atol=1e-6)


def test_arrow_columns_give_their_values_and_records_an_error(vectors):
    pyarrow, vectorizer = pytest.importorskip("pyarrow"), GloVeVectorizer(vectors).fit(TEXTS)
    for documents in pyarrow.array(TEXTS), pyarrow.array(map(tokenize, TEXTS)), pyarrow.table({"body": TEXTS}):
        assert_array_equal(vectorizer.transform(documents), vectorizer.transform(TEXTS))
    with pytest.raises(TypeError, match="holds a dict"):
        vectorizer.transform([{"w1": "w2"}])


def test_a_grid_search_in_two_processes():
    pipeline = make_pipeline(GloVeVectorizer(**SMALL), LogisticRegression())
    search = GridSearchCV(pipeline, {"glovevectorizer__pooling": ["mean", "sif"]}, cv=2, n_jobs=2, error_score="raise")
    assert search.fit(TEXTS, LABELS).best_score_ > 0.95


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_get_params_invariance",
        "check_set_params",
        "check_transformers_unfitted",
    ],
)
def test_the_checks_of_scikit_learn_that_need_no_table_of_numbers(check):
    getattr(estimator_checks, check)("GloVeVectorizer", GloVeVectorizer())


@pytest.mark.parametrize(
    ("options", "documents", "message"),
    [
        ({}, "One string", "many documents"),
        ({"pooling": "max"}, TEXTS, "pooling must be one of"),
        ({"vectors": {}}, TEXTS, "Expected KeyedVectors"),
        ({"tokenizer": "split"}, TEXTS, "tokenizer must be a function"),
    ],
)
def test_mistakes(options, documents, message):
    with pytest.raises((TypeError, ValueError), match=message):
        GloVeVectorizer(**options).fit(documents)


def test_the_extras_are_imported_only_when_used():
    code = (
        "import sys; from gensim_glove import *; list(Documents(['a'])); print({'sklearn', 'pyarrow'} & {*sys.modules})"
    )
    assert run_python(code).stdout == "set()\n"


@pytest.mark.parametrize("through_file", [False, True])
def test_a_misspelling_is_pooled_near_its_word(through_file, tmp_path):
    vectors = GloVe(lee_corpus_list, epochs=1, subwords=True, bucket=50_001).wv
    if through_file:
        save_vectors(vectors, tmp_path / "v.bin", fasttext=True)
    vectorizer = GloVeVectorizer(tmp_path / "v.bin" if through_file else vectors).fit(lee_corpus_list)
    typo, right, other = vectorizer.transform(["palestinean", "palestinian", "cricket"])
    assert typo @ right > 0.5 > abs(typo @ other)
