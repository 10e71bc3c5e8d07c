"""A sum of counts adds cell by cell, and parts of a text add up to the whole."""

import pickle
from collections import Counter
from itertools import chain

import numpy as np
import pytest
from support import cells_of, naive_counts, zipf_sentences

from gensim_glove import Cooccurrence, GloVe

TEXTS = [zipf_sentences(40, 300, seed=seed) for seed in range(6)]
WHOLE = list(chain(*TEXTS))


@pytest.mark.parametrize("symmetric", [True, False])
def test_a_sum_has_the_words_and_cells_of_its_parts_and_no_others(symmetric):
    parts = [Cooccurrence.from_corpus(text, window=3, symmetric=symmetric) for text in TEXTS]
    cells, uses = Counter(), Counter()
    for text, part in zip(TEXTS, parts):
        cells.update(naive_counts(text, set(part), 3, symmetric=symmetric))
        uses.update(word for word in chain(*text) if word in part)
    total = sum(parts)
    assert dict(zip(total, total.frequencies)) == uses
    assert cells_of(total) == pytest.approx(dict(cells))


def test_weights_and_sums_obey_arithmetic():
    a, b = (Cooccurrence.from_corpus(text) for text in TEXTS[:2])
    assert cells_of(0.5 * (a + b)) == pytest.approx(cells_of(0.5 * a + 0.5 * b))
    assert cells_of(2 * a) == cells_of(a + a)


def test_partial_counts_add_up_to_those_of_the_whole_text():
    model = GloVe(sample=0, max_final_vocab=10)
    model.build_vocab(TEXTS[0])  # Neither its words nor its limits apply.
    total, uses = sum(model.count(text, partial=True) for text in TEXTS), Counter(chain(*WHOLE))
    assert cells_of(total) == pytest.approx(naive_counts(WHOLE, uses, model.window, "linear"))
    trained = GloVe(cooccurrence=total, min_count=5, vector_size=8, epochs=1)
    assert set(trained.wv.key_to_index) == {word for word, count in uses.items() if count >= 5}


def test_the_default_min_count_applies_to_a_sum_with_a_partial_part(tmp_path):
    total = GloVe().count(TEXTS[0]) + 2 * GloVe().count(TEXTS[1], partial=True)
    total.save(tmp_path / "counts")
    for counts in total, Cooccurrence.load(tmp_path / "counts"), pickle.loads(pickle.dumps(total)):
        assert (
            len(GloVe(cooccurrence=counts, vector_size=8, epochs=1).wv) == (total.frequencies >= 5).sum() < len(total)
        )
    assert len(GloVe(cooccurrence=total, min_count=1, vector_size=8, epochs=1).wv) == len(total)


def test_small_parts_are_thinned_as_the_whole_text_is():
    chances = 1 / np.arange(1, 2001)
    text = np.random.default_rng(0).choice(2000, (6000, 40), p=chances / chances.sum()).astype(str).tolist()
    model = GloVe(min_count=1, sample=1e-3)

    def share_of_first_words(counts):
        return sum(counts.row(str(word)).sum() for word in range(10)) / counts.to_scipy().sum()

    whole = share_of_first_words(model.count(text))
    partial, alone = (
        share_of_first_words(sum(model.count(text[start::10], partial=is_partial) for start in range(10)))
        for is_partial in (True, False)
    )
    assert partial == pytest.approx(whole, rel=0.05)
    assert alone > 1.3 * whole


def test_a_tiny_part_keeps_the_words_that_it_uses_once():
    assert GloVe().count([["one", "short", "note"]], partial=True)["one", "short"] == 1


def test_stored_counts_do_not_spell_the_words_below_min_count(tmp_path):
    counts = GloVe().count([*TEXTS[0], ["w0", "patient4711", "w1"]])
    counts.save(tmp_path / "counts")
    assert b"patient4711" not in (tmp_path / "counts").read_bytes() + pickle.dumps(counts)
