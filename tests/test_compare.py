import json
from pathlib import Path

import pytest
from gensim.models import FastText, Word2Vec
from gensim.test.utils import datapath
from support import learns_little

from gensim_glove import Cooccurrence, GloVe, relatives
from gensim_glove.compare import METHODS, _Pieces, compare
from gensim_glove.evaluate import evaluate

SENTENCES = [line.lower().split() for line in Path(datapath("lee_background.cor")).read_text("utf-8").splitlines()]
OPTIONS = {"vector_size": 8, "min_count": 8, "epochs": 2, "workers": 1}

pytestmark = learns_little  # Two epochs are too few for the paper's settings.


@pytest.fixture(scope="module")
def comparison():
    return compare(SENTENCES, **OPTIONS)


def test_every_method_answers_the_same_questions_in_its_own_way(comparison):
    assert tuple(comparison.evaluations) == METHODS
    results = [found.similarity["simlex999"] for found in comparison.evaluations.values()]
    assert len({result.covered for result in results}) == 1
    assert len({result.spearman for result in results}) == len(METHODS)


def known_words(vectors):
    return vectors.vectors_for_all(vectors.index_to_key)


def count(**options):
    return Cooccurrence.from_corpus(SENTENCES, min_count=8, **options)


@pytest.mark.parametrize(
    ("method", "train"),
    [
        ("glove", lambda: GloVe(SENTENCES, **OPTIONS).wv),
        ("glove-paper", lambda: GloVe.paper(SENTENCES, **OPTIONS).wv),
        ("skip-gram", lambda: Word2Vec(SENTENCES, sg=1, **OPTIONS).wv),
        ("glove-subwords", lambda: known_words(GloVe(SENTENCES, subwords=True, **OPTIONS).wv)),
        ("fasttext", lambda: known_words(FastText(SENTENCES, sg=1, sample=1e-4, alpha=0.05, **OPTIONS).wv)),
        ("svd-l", lambda: relatives.svd(count(window=10), vector_size=8, transform="log")),
        ("coals", lambda: relatives.coals(count(window=4, distance_weighting="linear"), vector_size=8)),
    ],
)
def test_a_row_is_the_score_of_that_method_trained_alone(comparison, method, train):
    vectors = train()
    assert comparison.evaluations[method] == evaluate(vectors)
    assert comparison.vocabulary_size == len(vectors)


def test_a_file_gives_the_same_rows_as_its_sentences(comparison, tmp_path):
    (tmp_path / "corpus.txt").write_text("\n".join(map(" ".join, SENTENCES)), encoding="utf-16")
    methods = ["lsa", "cbow", "hal", "glove"]
    subset = compare(corpus_file=tmp_path / "corpus.txt", encoding="utf-16", methods=methods, **OPTIONS)
    assert list(subset.evaluations.items()) == [(method, comparison.evaluations[method]) for method in methods]


def test_the_table_and_the_json_agree(comparison):
    lsa = json.loads(comparison.to_json())["methods"]["lsa"]
    header, *rows = (line.split() for line in str(comparison).splitlines())
    table = {row[0]: dict(zip(header, row)) for row in rows}
    assert table["lsa"]["wordsim353"] == f"{100 * lsa['similarity']['wordsim353']['spearman']:.1f}"
    assert table["lsa"]["seconds"] == f"{lsa['seconds']:.1f}"
    assert table["covered"]["simlex999"] == str(lsa["similarity"]["simlex999"]["covered"])


def test_word2vec_is_given_all_of_a_long_line():
    assert [len(piece) for piece in _Pieces([["a"] * 25_000, ["b"]])] == [10_000, 10_000, 5_000, 1]


def test_mistakes_are_refused_before_the_corpus_is_read(tmp_path):
    unusable = [None]
    with pytest.raises(ValueError, match="skip-gram.*word2vec"):
        compare(unusable, methods=["glove", "word2vec"])
    with pytest.raises(FileNotFoundError):
        compare(unusable, pairs=tmp_path / "absent.txt")
    with pytest.raises(TypeError, match="read only once"):
        compare(iter(unusable))
    with pytest.raises(TypeError, match="corpus_file"):
        compare("corpus.txt")
