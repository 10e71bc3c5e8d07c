"""The native hashing and sums, against gensim's, and their checks of what they are given."""

from collections import Counter

import numpy as np
import pytest
from gensim.models.fasttext_inner import compute_ngrams_bytes, ft_hash_bytes
from scipy.sparse import csr_matrix

from gensim_glove._ngrams import RidgeSolver, fit_own_rows, hash_ngrams, number_distinct

RANDOM = np.random.default_rng(0)
LETTERS = ["\0", *"ab \x7f\x80éж語😀"]
WORDS = ["".join(LETTERS[at] for at in RANDOM.integers(len(LETTERS), size=size)) for size in [*range(12)] * 10 + [150]]


def ones(*shape):
    return np.ones(shape, np.float32)


@pytest.mark.parametrize(("min_n", "max_n"), [(3, 6), (1, 1), (0, 2), (2, 2), (4, 3), (0, 0), (9, 100)])
def test_ngrams_and_hashes_are_gensims(min_n, max_n):
    starts, *columns = hash_ngrams(WORDS, min_n, max_n)
    for word, start, stop in zip(WORDS, starts[:-1], starts[1:], strict=True):
        expected = [
            (ft_hash_bytes(ngram), len(ngram.decode()), ngram.startswith(b"<") + 2 * ngram.endswith(b">"))
            for ngram in compute_ngrams_bytes(word, min_n, max_n)
        ]
        assert list(zip(*(column[start:stop].tolist() for column in columns))) == expected


@pytest.mark.parametrize("n_hashes", [0, 1, 3, 4, 1023, 1024])
@pytest.mark.parametrize("n_values", [5, 2**32])
def test_hashes_are_numbered_as_they_first_occur(n_hashes, n_values):
    hashes = np.random.default_rng(0).integers(n_values, size=n_hashes, dtype=np.uint32)
    ids, firsts, counts = number_distinct(hashes)
    assert list(zip(hashes[firsts], counts)) == list(Counter(hashes).items())
    assert hashes[firsts][ids].tolist() == hashes.tolist()


@pytest.mark.parametrize(("starts", "buckets"), [([0, 1], [3]), ([0, 1], [-1]), ([0, 2], [0]), ([1, 0], [0])])
def test_a_bucket_outside_the_table_is_refused(starts, buckets):
    with pytest.raises(ValueError, match="table of 3 rows"):
        fit_own_rows(np.int32(starts), np.int32(buckets), ones(3, 2), ones(1, 2), ones(1, 2))


def test_the_solver_refuses_arrays_that_do_not_fit():
    uses = csr_matrix(ones(2, 3))
    with pytest.raises(ValueError, match="table of 2 rows"):
        RidgeSolver(uses, ones(2))
    solver = RidgeSolver(uses, ones(3))
    with pytest.raises(ValueError, match="Each word needs"):
        solver.solve(ones(3, 4), ones(2), ones(3), 1)
    with pytest.raises(ValueError, match="at most 16"):
        solver.solve(ones(2, 17), ones(2), ones(3), 1)
    with pytest.raises(ValueError, match="table of 5 rows"):
        solver.multiply(csr_matrix(ones(1, 6)), ones(4), ones(1, 4))
    with pytest.raises(ValueError, match="do not fit"):
        solver.multiply(csr_matrix(ones(2, 5)), ones(4), ones(1, 4))
    with pytest.raises(ValueError, match="neighbouring columns"):
        solver.multiply(csr_matrix(ones(1, 5)), ones(4), ones(1, 8)[:, ::2])
