"""Surplus copies of a passage add no pairs."""

import numpy as np
import pytest
from support import assert_same_model, cells_of

from gensim_glove import GloVe

NO_THINNING = {"sample": 0, "max_copies": 2, "min_count": 1}
RANDOM = np.random.default_rng(0)


def lines(n, length, prefix="w", n_words=3000):
    return [[f"{prefix}{word}" for word in RANDOM.integers(n_words, size=length)] for _ in range(n)]


def counted(text, **arguments):
    return GloVe(**NO_THINNING | arguments).count(text)


TEXT = lines(300, 40)
SPAM = [f"s{number}" for number in range(150)]


def test_copies_of_a_line_count_twice_at_most_and_their_words_every_time():
    counts = counted(TEXT + [SPAM] * 50)
    assert cells_of(counts) == cells_of(counted(TEXT + [SPAM] * 2, max_copies=0))
    assert counts.frequencies[counts.key_to_index["s7"]] == 50


@pytest.mark.parametrize(
    ("arguments", "expected"), [({}, 2), ({"max_copies": 7}, 7), ({"max_copies": 0}, 50), ({"sample": 0}, 50)]
)
def test_max_copies_sets_the_allowance(arguments, expected):
    assert GloVe(**arguments).count(TEXT + [SPAM] * 50)["s0", "s1"] == expected


def test_the_log_says_how_much_was_left_out(caplog):
    with caplog.at_level("INFO", "gensim_glove"):
        counted(TEXT + [SPAM] * 50)
    assert f"leaving out {48 * len(SPAM)} tokens" in caplog.text


@pytest.mark.parametrize(("other_uses", "expected"), [(5, 2), (100, 20), (1000, 50)])
def test_a_passage_may_count_a_fifth_as_often_as_its_rarest_word_is_used_elsewhere(other_uses, expected):
    album = [f"track{number}" for number in range(12)]
    alone = [[track] for track in album[1:]] * 1000 + [album[:1]] * other_uses
    assert counted(TEXT + alone + [album] * 50)["track0", "track1"] == expected


def test_the_paper_counts_every_copy():
    assert GloVe.paper().count(TEXT + [SPAM] * 50)["s0", "s1"] == 50


def test_a_passage_within_other_lines_is_found_and_the_rest_of_them_is_kept():
    footer, own = [f"s{number}" for number in range(400)], [[f"u{line}_{at}" for at in range(30)] for line in range(50)]
    counts = counted(TEXT + [words + footer for words in own])
    assert np.mean([counts[pair] == 2 for pair in zip(footer, footer[1:])]) > 0.7
    assert all(counts[pair] == 1 for words in own for pair in zip(words, words[1:]))


@pytest.mark.parametrize("recurring", [list("abcdefghi"), list("abcabdeabcdedcbabababab")], ids=["basket", "walk"])
def test_what_can_recur_by_chance_keeps_its_weight(recurring):
    text = TEXT + [recurring] * 50
    assert cells_of(counted(text)) == cells_of(counted(text, max_copies=0))


def test_a_text_that_is_repeated_as_a_whole_keeps_its_weight():
    assert cells_of(counted(TEXT * 7)) == cells_of(counted(TEXT * 7, max_copies=0))


def test_words_are_thinned_by_their_frequency_without_the_copies():
    counts = GloVe().count(TEXT + [SPAM] * 3000)
    assert all(counts[pair] == 2 for pair in zip(SPAM, SPAM[1:]))


def test_the_result_does_not_depend_on_how_the_text_is_cut(tmp_path, monkeypatch):
    text = lines(60, 700)
    text += text[:5] * 8 + [[word for line in text[3:9] for word in line]] * 4 + [["a"] * 1000]
    (path := tmp_path / "text.txt").write_text("\n".join(map(" ".join, text)))
    arguments = {"vector_size": 8, "epochs": 1}
    expected, counts = GloVe(text, **arguments), GloVe().count(text)
    assert_same_model(GloVe(cooccurrence=counts, **arguments), expected)
    monkeypatch.setattr("gensim_glove._counts.local_counter._TOKENS_A_BUCKET", 10_000)
    for size in 300, 5000:
        monkeypatch.setattr("gensim_glove._text.tokens._MAX_BLOCK_BYTES", size)
        assert_same_model(GloVe(corpus_file=path, workers=3, memory="1MB", **arguments), expected)
