"""Words below `min_count` add up in sums of counts."""

import pickle
from collections import Counter
from itertools import chain

import pytest
from support import cells_of, naive_counts, zipf_sentences

from gensim_glove import Cooccurrence, GloVe
from gensim_glove._counts import record

TEXTS = [zipf_sentences(40, 300, seed=seed) for seed in range(6)]


@pytest.mark.parametrize("symmetric", [True, False])
def test_a_sum_has_the_words_of_the_whole_text_and_their_pairs(symmetric):
    parts = [Cooccurrence.from_corpus(text, window=3, symmetric=symmetric) for text in TEXTS]
    total, uses = sum(parts), Counter(chain(*chain(*TEXTS)))
    assert dict(zip(total, total.frequencies)) == {word: count for word, count in uses.items() if count >= 5}
    expected = Counter()
    for text, part in zip(TEXTS, parts):
        expected.update(naive_counts(text, set(part), 3, symmetric=symmetric))
        for (a, b), count in naive_counts(text, uses, 3, symmetric=symmetric).items():
            if a in total and b in total and not (a in part and b in part):
                expected[a, b] += count
    assert cells_of(total) == pytest.approx(dict(expected))


def test_they_survive_files_and_pickles(tmp_path):
    first, second, third = (GloVe().count(text) for text in TEXTS[:3])
    (first + second).save(tmp_path / "counts")
    total = Cooccurrence.load(tmp_path / "counts") + pickle.loads(pickle.dumps(third))
    assert cells_of(total) == cells_of(first + second + third)
    assert len(total) > len({*first, *second, *third})
    assert record.__name__.encode() not in pickle.dumps(third)


@pytest.mark.parametrize("choice", [{"max_final_vocab": 10}, {"trim_rule": lambda word, count, least: count < 5}])
def test_words_that_were_left_out_on_purpose_stay_out(choice):
    first, second = (Cooccurrence.from_corpus(text, **choice) for text in TEXTS[:2])
    assert set(first + second) == {*first, *second}


def test_their_number_is_bounded_and_a_word_that_keeps_coming_still_enters(monkeypatch):
    monkeypatch.setattr(record, "_MOST_RARE_USES", 100)
    total = 0
    for day in range(12):
        noise = [["a", f"{day}.{number}", "b"] for number in range(20)] * 2
        total += Cooccurrence.from_corpus([*noise, ["a", "steady"]] if day > 5 else noise)
        assert total._counts.below.frequencies.sum() <= 100
    assert total["steady", "a"] == 6


def test_a_heavy_weight_lets_in_no_word_that_is_rare_in_the_whole_text():
    first, second = (Cooccurrence.from_corpus(text) for text in TEXTS[:2])
    frequent = {word for word, count in Counter(chain(*TEXTS[0], *TEXTS[1])).items() if count >= 5}
    assert set(10 * first + 10 * second) == frequent
    assert {*first, *second} <= set(first + 5 * second) <= frequent
