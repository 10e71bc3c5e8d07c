"""Tests and embedding layers use the vectors of unseen words, and say so."""

import logging

import numpy as np
import pytest
from gensim.models import KeyedVectors
from scipy.stats import spearmanr

from gensim_glove import with_subwords
from gensim_glove.evaluate import evaluate, evaluate_ner, evaluate_similarity
from gensim_glove.explore import embedding_matrix

PAIRS = [("walk", "talk", 3), ("walk", "Walked", 9), ("talks", "anna", 1), ("talked", "annas", 2), ("walk", "anna", 0)]


@pytest.fixture
def vectors():
    plain = KeyedVectors(6)
    plain.add_vectors(["walk", "walks", "talk", "talks", "anna"], np.random.default_rng(0).normal(size=(5, 6)))
    return with_subwords(plain)


def test_pairs(vectors, tmp_path):
    (path := tmp_path / "mine.txt").write_text("".join(f"{a}\t{b}\t{score}\n" for a, b, score in PAIRS))
    result = evaluate_similarity(vectors, path)
    cosines = [vectors.similarity(a, b.lower()) for a, b, _ in PAIRS]
    assert result.spearman == pytest.approx(spearmanr(cosines, [score for *_, score in PAIRS])[0])
    assert (result.covered, result.from_spelling) == (5, 2)
    assert "from their spelling: 2 pairs of mine." in str(evaluate(vectors, pairs=path))
    known = evaluate_similarity(vectors, path, restrict_vocab=len(vectors))
    assert (known.covered, known.from_spelling) == (3, 0)


def test_entities(vectors, tmp_path):
    pytest.importorskip("pycrfsuite")
    (path := tmp_path / "tagged.txt").write_text("Anna B-PER\nwalked O\n\n" * 4)
    result = evaluate_ner(vectors, path, folds=2)
    assert (result.covered, result.from_spelling) == (8, 4)


def test_embedding_matrix(vectors, caplog):
    with caplog.at_level(logging.INFO):
        matrix, missing = embedding_matrix(vectors, ["walk", "walked", 99])
    np.testing.assert_array_equal(matrix[:2], vectors[["walk", "walked"]])
    assert missing == [99]
    assert "1 of them are unseen words" in caplog.text
