"""The pooling and the ranking, against their definitions."""

import itertools
import math
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import LEE

from gensim_glove import DocGloVe, tokenize

STORIES = Path(LEE).read_text(encoding="utf-8").splitlines()
TEXTS = [*STORIES, "The fire alarm showed ERR40412.", "The fire alarm showed ERR40419.", "Mr Quillfeather came."]
BAGS = [Counter(tokenize(text)) for text in TEXTS]

pytestmark = pytest.mark.filterwarnings("ignore:Training has learnt next to nothing")


@pytest.fixture(scope="module")
def model():
    return DocGloVe(TEXTS, vector_size=32, epochs=2)


def white(matrix):
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    return right.T / np.sqrt(values**2 + 0.01 * np.mean(values**2)) @ right


def test_the_pooling_follows_its_formula(model):
    words, wv, n = model.term_vectors.index_to_key, model.wv, len(TEXTS)
    counts = np.array([[bag[word] for word in words] for bag in BAGS], float)
    weights = np.log(counts, where=counts > 0, out=np.full_like(counts, -1)) + 1
    weights *= np.log((n + 1) / ((counts > 0).sum(axis=0) + 0.5))
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    centre = wv.vectors.sum(axis=0, dtype=float) / (len(wv) + 1)
    x = np.array([wv[word] - centre if word in wv else 0 * centre for word in words]) @ white(wv.vectors - centre)
    y = weights.T @ (weights @ x @ white(weights @ x))
    y = y @ white(y)
    left, _, right = np.linalg.svd(y.T @ x)
    y = y @ left @ right
    summed = x + 1.3 * y * np.linalg.norm(weights @ x) / np.linalg.norm(weights @ y)
    documents = weights @ (summed - np.average(summed, 0, weights.sum(axis=0)) * n / (n + 1))
    assert_allclose(model.dv.vectors, documents / np.linalg.norm(documents, axis=1, keepdims=True), atol=1e-4)


def test_bm25_follows_its_formula(model):
    def bm25(query, bags):
        lengths, scores = np.array([bag.total() for bag in bags]), 0
        for term in query:
            counts = np.array([bag[term] for bag in bags])
            idf = math.log(1 + (len(bags) - (counts > 0).sum() + 0.5) / ((counts > 0).sum() + 0.5))
            scores += idf * counts / (counts + 1.2 * (0.25 + 0.75 * lengths / lengths.mean()))
        return scores

    query = "the australian fire firefighting unheardof".split()
    stems = [Counter(word[:5] if word.isalpha() else word for word in bag.elements()) for bag in BAGS]
    expected = bm25([word[:5] for word in query], stems) + 0.3 * bm25(query, BAGS)
    assert_allclose(model._collection.index.bm25(query), expected, rtol=1e-4)


@pytest.mark.parametrize(
    ("query", "tag"), [("err40412", 300), ("ERR40419?", 301), ("what of Quillfeather", 302), ("quillfeathers", 302)]
)
def test_a_rare_name_comes_first(model, query, tag):
    assert model.search(query)[0][0] == tag


def test_a_document_without_the_word_is_found_by_its_meaning(model):
    found = [BAGS[tag] for tag, _ in model.search("blaze", 20)]
    lacking = [bag for bag in found if not any(word.startswith("blaze") for word in bag)]
    assert all("firefighters" in bag for bag in lacking[:2]) and lacking


def test_results_are_sorted_and_the_same_for_text_and_tokens(model):
    results = model.search("Israeli tanks, in Gaza!", 1000)
    assert results[:10] == model.search(["israeli", "tanks", "in", "gaza"])
    assert len(results) == len(TEXTS) and results == sorted(results, key=lambda result: -result[1])
    assert model.search("Gaza", 0) == []


@pytest.mark.parametrize("query", ["", "?!", [], None, "zzzqqq xqxq", "err40413", "austrosaurus", [17]])
def test_an_empty_or_unknown_query_has_no_results(model, query):
    assert model.search(query) == []


def test_subwords_find_a_misspelling_but_no_gibberish():
    model = DocGloVe(STORIES[:100], vector_size=16, epochs=1, window=5, subwords=True)
    assert "palestinian" in BAGS[model.search("palstinian")[0][0]]
    assert model.search("zzzqqq") == []


@pytest.mark.parametrize("texts", [["lost card"], ["lost card", "lost card"], ["lost card", "new pin", "", "fee"]])
def test_a_tiny_collection(texts):
    model = DocGloVe(texts)
    assert model.search("Card")[0][0] == 0 and np.linalg.norm(model.dv[0]) == pytest.approx(1)


@pytest.mark.parametrize("threshold", [0.8, 1])
def test_near_duplicates_are_all_the_close_pairs(model, threshold, monkeypatch):
    monkeypatch.setattr("gensim_glove._documents.ranking._BLOCK", 70)
    cosines = model.dv.vectors.astype(float) @ model.dv.vectors.T
    pairs = itertools.combinations(range(len(TEXTS)), 2)
    expected = {pair: cosines[pair] for pair in pairs if cosines[pair] > threshold - 1e-6}
    found = list(model.near_duplicates(threshold))
    assert {(first, second): cosine for first, second, cosine in found} == pytest.approx(expected, abs=1e-5)
    assert len(found) == len(expected) >= len(TEXTS) - len(set(TEXTS)) > 0
