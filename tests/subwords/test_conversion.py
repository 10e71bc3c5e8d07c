"""with_subwords, on a made-up language whose true vectors are known."""

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors, ft_ngram_hashes
from gensim.models.fasttext_inner import compute_ngrams, ft_hash_bytes
from numpy.testing import assert_allclose, assert_array_equal
from support import run_python

from gensim_glove import with_subwords
from gensim_glove._base.threads import Threads
from gensim_glove._subwords import regression
from gensim_glove._subwords.ngrams import Hashing

ENDINGS = "", "ами", "ов", "ing", "ung", "語"


def keyed(keys, matrix, count=None):
    vectors = KeyedVectors(matrix.shape[1])
    vectors.add_vectors(list(keys), matrix)
    if count is not None:
        vectors.expandos["count"] = np.full(len(vectors), count)
    return vectors


def cosines(first, second):
    return (first * second).sum(axis=-1) / np.linalg.norm(first, axis=-1) / np.linalg.norm(second, axis=-1)


def centred(vectors):
    """All words share a part along one axis, which keeps a guess from looking unrelated to everything.

    It is no part of a word's meaning, and the true vectors lack it, so comparisons with those leave it out.
    """
    return vectors - vectors.mean(axis=0)


def language(regularity=1.0, n_stems=250, size=40):
    """Words, their true vectors, and noisy ones. `regularity` is the share of a true vector that spelling explains."""
    random = np.random.default_rng(0)
    stems = ["".join(random.choice(list("abcdefghéßжщ"), 7)) for _ in range(n_stems)]
    order = random.permutation(n_stems * len(ENDINGS))
    words = np.array([stem + ending for stem in stems for ending in ENDINGS])[order].tolist()
    spelled = 0.9 * random.normal(size=(n_stems, 1, size)) + 0.44 * random.normal(size=(len(ENDINGS), size))
    own, noise = random.normal(size=(2, len(words), size))
    truth = regularity**0.5 * spelled.reshape(-1, size)[order] + (1 - regularity) ** 0.5 * own
    return words, truth, (truth + noise).astype(np.float32)


WORDS, TRUTH, NOISY = language()


def test_unseen_words_land_near_their_true_vectors_and_are_as_long_as_known_ones():
    unseen = with_subwords(keyed(WORDS[100:], NOISY[100:], 7))[WORDS[:100]]
    assert cosines(centred(unseen), TRUTH[:100]).mean() > 0.75
    assert 0.6 < np.median(np.linalg.norm(unseen, axis=1)) / np.median(np.linalg.norm(NOISY, axis=1)) < 1.3


@pytest.mark.parametrize("count", [7, None])
def test_known_words_improve_and_keep_their_lengths(count):
    source = keyed(WORDS, NOISY, count)
    result = with_subwords(source)
    assert isinstance(result, FastTextKeyedVectors)
    assert result.index_to_key == WORDS
    assert cosines(result.vectors, TRUTH).mean() > cosines(NOISY, TRUTH).mean() + 0.08
    assert_allclose(np.linalg.norm(result.vectors, axis=1), np.linalg.norm(NOISY, axis=1), rtol=1e-4)
    assert_array_equal(source.vectors, NOISY)


def test_words_move_as_far_as_spelling_deserves():
    def turn(regularity, count=7):
        words, _, noisy = language(regularity)
        return 1 - cosines(centred(with_subwords(keyed(words, noisy, count)).vectors), centred(noisy)).mean()

    assert turn(0) < 1e-6 < turn(0.2) < turn(1) / 2
    assert turn(1, count=5000) < turn(1) / 5


def test_counts_that_gensim_made_up_are_not_believed(tmp_path):
    source = keyed(WORDS, NOISY)
    source.save_word2vec_format(tmp_path / "v.bin", binary=True)
    read = KeyedVectors.load_word2vec_format(tmp_path / "v.bin", binary=True)
    assert read.get_vecattr(WORDS[-1], "count") == 1
    assert_array_equal(with_subwords(read).vectors, with_subwords(source).vectors)


def test_keep_known_changes_no_bit_and_places_unseen_words_among_them():
    source = keyed(WORDS[1:], NOISY[1:], 7)
    kept = with_subwords(source, keep_known=True)
    assert_array_equal(kept.vectors, source.vectors)
    # Kept words get no part along the shared axis, so neither may a guess: it differs from one without keep_known.
    assert cosines(kept[WORDS[0]], TRUTH[0]) > 0.75
    kept.adjust_vectors()
    assert_allclose(kept.vectors, source.vectors, atol=1e-4)


def test_a_word_that_spelling_says_nothing_of_is_neither_near_nor_far():
    wv = with_subwords(keyed(WORDS, NOISY, 7))
    alike, others = ([word for word in WORDS[1:] if (word[:7] == WORDS[0][:7]) == same] for same in (True, False))
    related, unrelated = (cosines(wv[words], wv[WORDS[0]]).mean() for words in (alike, others))
    unknown = cosines(wv.vectors, wv["zzxxyyqq"])
    assert unrelated + 0.05 < unknown.mean() < related
    assert unknown.std() < 0.15


def test_the_fit_is_ridge_regression():
    """Given steps enough. The 19 columns make a full group and a part of one."""
    words, targets, n_buckets = [*WORDS[:120], "", "a", "aaaaaaaaa"], NOISY[:123, :19], 997
    spellings = [compute_ngrams(word, 3, 6) for word in words]
    ngrams = sorted({ngram for spelling in spellings for ngram in spelling})
    uses = np.array([[spelling.count(ngram) for ngram in ngrams] for spelling in spellings])
    places = np.array([(ngram[0] == "<") + 2 * (ngram[-1] == ">") for ngram in ngrams])
    variances = regression._VARIANCE[[len(ngram) - 3 for ngram in ngrams], places]
    features = uses / np.maximum(uses.sum(axis=1, keepdims=True), 1) ** 0.5
    expected = np.linalg.solve(features.T @ features / 2 + np.diag(1 / variances), features.T @ targets / 2)

    noise, offset = np.full(len(words), 2, np.float32), np.arange(19, dtype=np.float32)
    with Threads(2) as threads:
        fit = regression.Regression(words, Hashing(3, 6, n_buckets), threads, n_steps=40)
        predicted, buckets = fit.predict(targets, noise), fit.buckets(targets, noise, 0.5, offset)
    assert uses.sum(axis=0).max() <= regression._COMMON_FROM
    emphasised = expected * regression._EMPHASIS_BY_PLACE[places, None]
    assert_allclose(predicted, features @ emphasised, atol=1e-4)
    table = np.zeros((n_buckets, 19))
    np.add.at(table, [ft_hash_bytes(ngram.encode()) % n_buckets for ngram in ngrams], expected)
    assert_allclose(buckets, 0.5 * np.median(uses.sum(axis=1) ** 0.5) * table + offset, atol=1e-4)


@pytest.mark.parametrize(("min_n", "max_n"), [(None, None), (1, 2), (0, 3), (5, 5), (8, None)])
def test_gensim_rebuilds_the_same_bits_from_the_parts(min_n, max_n):
    words = [*WORDS[:300], "", "a", "<>", "two words", "😀" * 300]
    result = with_subwords(keyed(words, NOISY[: len(words)]), min_n=min_n, max_n=max_n, bucket=1000)
    for word, buckets in zip(words, result.buckets_word):
        assert buckets.tolist() == ft_ngram_hashes(word, result.min_n, result.max_n, 1000)
    before = result.vectors
    result.adjust_vectors()
    assert_array_equal(result.vectors, before)


def test_the_result_does_not_depend_on_workers():
    one, three = (with_subwords(keyed(WORDS, NOISY, 7), workers=workers) for workers in (1, 3))
    assert_array_equal(one.vectors, three.vectors)
    assert_array_equal(one.vectors_ngrams, three.vectors_ngrams)


def test_it_loads_and_maps_where_only_gensim_is_installed(tmp_path):
    result = with_subwords(keyed(WORDS[1:], NOISY[1:]))
    result.save(str(tmp_path / "v.kv"), sep_limit=0)
    code = """
import sys; sys.modules["gensim_glove"] = None
from gensim.models import KeyedVectors
wv = KeyedVectors.load(sys.argv[1], mmap="r")
print(type(wv.vectors_ngrams).__name__, ascii(wv.most_similar(sys.argv[2], topn=1)[0][0]))"""
    nearest = result.most_similar(WORDS[0], topn=1)[0][0]
    assert run_python(code, tmp_path / "v.kv", WORDS[0]).stdout.split() == ["memmap", ascii(nearest)]
    assert nearest[:7] == WORDS[0][:7]


@pytest.mark.parametrize("n_words", [1, 2, 25])
@pytest.mark.parametrize("dtype", [np.float16, np.float64])
def test_tiny_vocabularies_other_types_and_zero_rows(n_words, dtype):
    source = keyed(["<pad>", *WORDS[:n_words]], np.vstack([np.zeros(1), NOISY[:n_words, :1]]))
    source.vectors = source.vectors.astype(dtype)
    result = with_subwords(source)
    assert result.vectors.dtype == np.float32
    assert not result["<pad>"].any()
    assert_allclose(np.abs(result.vectors), np.abs(source.vectors), atol=1e-3)
    assert np.isfinite(result["unseen"]).all()


@pytest.mark.parametrize("arguments", [{"max_n": 0}, {"bucket": 0}])
def test_fasttexts_ways_to_turn_ngrams_off(arguments):
    result = with_subwords(keyed(WORDS, NOISY), **arguments)
    assert_array_equal(result.vectors, NOISY)
    assert "unseen" not in result


@pytest.mark.parametrize(
    ("source", "arguments", "error", "message"),
    [
        (keyed(["a", 7], NOISY[:2]), {}, TypeError, "7 is of type int"),
        (keyed(["a", "\udcff"], NOISY[:2]), {}, ValueError, "cannot encode"),
        (keyed("ab", np.full((2, 2), np.nan)), {}, ValueError, "NaN"),
        (KeyedVectors(3), {}, ValueError, "0 keys"),
        (NOISY, {}, TypeError, "Expected KeyedVectors"),
        (keyed("ab", NOISY[:2]), {"min_n": -1}, ValueError, "min_n must be"),
        (keyed("ab", NOISY[:2]), {"bucket": 0.5}, TypeError, "bucket must be"),
        (keyed("ab", np.ones((2, 9999))), {"bucket": 2**31 - 1}, MemoryError, "Lower bucket"),
    ],
)
def test_mistakes_are_named(source, arguments, error, message):
    with pytest.raises(error, match=message):
        with_subwords(source, **arguments)


def test_zero_rows_do_not_shorten_unseen_words():
    mostly_zeros = NOISY * (np.arange(len(NOISY)) < 600)[:, None]
    unseen = with_subwords(keyed(WORDS[1:], mostly_zeros[1:], 7))[WORDS[0]]
    assert np.linalg.norm(unseen) > 0.3 * np.linalg.norm(NOISY[0])
