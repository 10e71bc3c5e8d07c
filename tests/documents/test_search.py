"""The pooling and the ranking, against their definitions."""

import math
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from Stemmer import Stemmer
from support import LEE

from gensim_glove import DocGloVe, Documents, tokenize
from gensim_glove._documents.matching import Matcher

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
    words, wv, n = sorted(set().union(*BAGS)), model.wv, len(TEXTS)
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


def test_bm25_follows_its_formula():
    def bm25(query, bags):
        lengths, scores = np.array([bag.total() for bag in bags]), 0
        for term in query:
            counts = np.array([bag[term] for bag in bags])
            idf = math.log(1 + (len(bags) - (counts > 0).sum() + 0.5) / ((counts > 0).sum() + 0.5))
            scores += idf * counts / (counts + 1.2 * (0.25 + 0.75 * lengths / lengths.mean()))
        return scores

    query = "the australian fire firefighting unheardof".split()
    stems_of, keys = Stemmer("english").stemWords, sorted(set().union(*BAGS))
    expected = bm25(stems_of(query), [Counter(stems_of(bag.elements())) for bag in BAGS]) + 0.3 * bm25(query, BAGS)
    matcher = Matcher(sparse.csr_matrix([[bag[key] for bag in BAGS] for key in keys], dtype="f4"), keys, "english", "_")
    assert_allclose(matcher.bm25(matcher.find(query)), expected, rtol=1e-4)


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


SENTENCES = list(dict.fromkeys(part.strip() for story in STORIES for part in story.split(". ") if part.count(" ") > 5))
CODES = {row: f"E{40000 + row}" for row in range(0, len(SENTENCES), 50)}
WORDY = (
    "Hello, since my holiday the printer keeps blinking {} and then freezes, which is a nuisance. Kindly advise, thanks"
)


@pytest.fixture(scope="module")
def tickets():
    texts = [f"{text}. Error {CODES[row]}." if row in CODES else text for row, text in enumerate(SENTENCES)]
    return DocGloVe([*texts, *(f"{text} X77" for text in SENTENCES[1:4])], vector_size=16, epochs=1)


@pytest.mark.parametrize("question", ["{}", "I get error {}", WORDY, " ".join(STORIES[0].split()[:80]) + " {}"])
def test_the_only_document_with_a_word_is_always_found(tickets, question):
    for row, code in CODES.items():
        results = tickets.search(question.format(code))
        assert row in dict(results) and len(results) == 10
        assert results == sorted(results, key=lambda result: -result[1])
        assert results[:1] == tickets.search(question.format(code), 1)


def test_all_three_documents_with_a_word_are_found(tickets):
    assert set(dict(tickets.search("what did the government say of x77"))) >= {len(SENTENCES) + n for n in range(3)}


def test_a_long_query_gives_no_places_to_its_rare_words(tickets):
    query = " ".join([STORIES[0], *list(CODES.values())[20:29]])
    assert tickets.search(query) == tickets.search(query, 1000)[:10]


def test_among_gives_the_best_of_those_tags(tickets):
    everything = tickets.search("the police said", 10_000)
    for tags in range(0, 3000, 7), {tag for tag, _ in everything[-5:]}, []:  # Some are unknown, some far down.
        assert (
            tickets.search("the police said", among=iter(tags)) == [each for each in everything if each[0] in tags][:10]
        )
    assert 50 in dict(tickets.search(WORDY.format(CODES[50]), among=np.arange(500)))
    assert 50 not in dict(tickets.search(CODES[50], among=range(51, 500)))
    with pytest.raises(KeyError, match="'7', but one has 7"):
        tickets.search("police", among=["7"])


def test_a_word_is_found_inside_a_phrase():
    texts = [
        f"{text} Item {row}: Port Zelmar, gate {row}." if row % 9 == 0 else text
        for row, text in enumerate(STORIES[:90])
    ]
    model = DocGloVe(Documents(texts, phrases=True), vector_size=8, epochs=1, window=5)
    assert "port_zelmar" in model.wv and "zelmar" not in model.wv
    assert set(dict(model.search("zelmar"))) == set(range(0, 90, 9))


@pytest.mark.parametrize(
    ("language", "text", "queries"),
    [
        ("english", "Why was I charged a fee", "fees charging"),
        ("english", "Mon écran à Zürich et Łódź", "ecran zurich lodz"),
        ("english", "The cafe", "café cafés"),
        ("spanish", "La señora pidió una devolución", "senoras devoluciones devolucion"),
        ("german", "Die Häuser am Fluss", "haus hauser flüsse"),
        ("russian", "Потерял карту", "карта потеряла"),
        (None, "El artículo", "articulo"),
    ],
)
def test_other_forms_of_a_word_are_found(language, text, queries):
    model = DocGloVe(["My new key has not arrived", text, "Please block it"], language=language)
    assert {model.search(query)[0][0] for query in queries.split()} == {1}


def test_the_language_can_be_changed():
    model = DocGloVe(["she was running", "he is walking"], language=None)
    assert model.search("runs") == []
    model.language = "english"
    assert model.search("runs")[0][0] == 0


def test_a_misspelt_query_finds_the_nearest_spelling(model):
    assert "palestinian" in BAGS[model.search("palstinian")[0][0]]
