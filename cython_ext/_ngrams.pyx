# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""Character n-grams: their hashes, the regression of vectors on them, and their sums. `_subwords/` steers."""

from libc.stdint cimport INT32_MAX, int8_t, int32_t, int64_t, uint8_t, uint32_t, uintptr_t
from libc.string cimport memcpy, memset

from bits cimport mix, prefetch

import numpy as np


cdef extern from * nogil:
    """
    #include <math.h>
    #include <string.h>
    #include "bits.h"
    #define NAMED(name) glove_##name
    #include "simd.h" /* The portable variant is enough: these loops wait for memory. */
    """
    ctypedef struct quad:
        pass
    quad quad_all "glove_quad_all" (float value)
    quad quad_add "glove_quad_add" (quad a, quad b)
    quad quad_mul "glove_quad_mul" (quad a, quad b)
    quad quad_total "glove_quad_total" (quad a)
    float quad_first "glove_quad_first" (quad a)


cdef enum:
    LANES = 16  # Floats in a cache line.
    AHEAD = 24  # How many indices early a row is fetched.

N_COLUMNS = LANES


# Hashing


cdef inline bint continues_letter(uint8_t byte) noexcept nogil:
    return byte & 0xC0 == 0x80


cdef Py_ssize_t hash_word(
    const uint8_t *word, Py_ssize_t n_bytes, int min_n, int max_n, uint32_t *hashes, uint8_t *lengths, uint8_t *places
) noexcept nogil:
    """Return the number of n-grams, and write them unless `hashes` is NULL."""
    cdef Py_ssize_t n_found = 0, first, stop
    cdef uint32_t value
    cdef int length, place
    for first in range(n_bytes):
        if continues_letter(word[first]):
            continue
        value, length = 2166136261u, 0
        for stop in range(first + 1, n_bytes + 1):
            value = (value ^ <uint32_t><int8_t>word[stop - 1]) * 16777619u  # FNV-1a, but fastText's bytes have a sign.
            if stop < n_bytes and continues_letter(word[stop]):
                continue
            length += 1
            if length > max_n:
                break
            place = (first == 0) + 2 * (stop == n_bytes)
            if length >= min_n and not (length == 1 and place):
                if hashes:
                    hashes[n_found], lengths[n_found], places[n_found] = value, min(length, 255), place
                n_found += 1
    return n_found


def hash_ngrams(words, int min_n, int max_n):
    """Return `starts`, `hashes`, `lengths` and `places` of the words' n-grams, in gensim's order and with its hash.

    Those of word w are at ``starts[w]:starts[w + 1]``. A length is in letters, and includes the marks at a word's ends.
    The places are 0 inside the word, 1 at its start, 2 at its end, and 3 for the whole word.
    """
    spellings = [f"<{word}>".encode() for word in words]
    cdef const uint8_t[::1] text = b"".join(spellings)
    cdef const int64_t[::1] bounds = np.cumsum([0, *map(len, spellings)], dtype=np.int64)
    cdef int32_t[::1] starts = np.zeros(len(spellings) + 1, np.int32)
    cdef Py_ssize_t n_words = len(spellings), w, at
    cdef int64_t total = 0
    with nogil:
        for w in range(n_words):
            total += hash_word(&text[bounds[w]], bounds[w + 1] - bounds[w], min_n, max_n, NULL, NULL, NULL)
            starts[w + 1] = <int32_t>total
    if total + n_words > INT32_MAX:
        raise ValueError(f"The words have {total:,} n-grams, and two billion is the limit. Lower max_n.")
    cdef uint32_t[::1] hashes = np.empty(total, np.uint32)
    cdef uint8_t[::1] lengths = np.empty(total, np.uint8), places = np.empty(total, np.uint8)
    with nogil:
        for w in range(n_words):
            at = starts[w]
            hash_word(&text[bounds[w]], bounds[w + 1] - bounds[w], min_n, max_n, &hashes[at], &lengths[at], &places[at])
    return starts.base, hashes.base, lengths.base, places.base


def number_distinct(const uint32_t[::1] hashes not None):
    """Number the hashes as they first occur. Return their ids, and each id's first position and count."""
    cdef Py_ssize_t n_hashes = hashes.shape[0], mask = (1 << int(n_hashes * 5 // 4).bit_length()) - 1, at, slot
    if n_hashes > INT32_MAX:
        raise ValueError("There are too many hashes for ids of 32 bits.")
    cdef int32_t[::1] first_in_slot = np.full(mask + 1, -1, np.int32), ids = np.empty(n_hashes, np.int32)
    cdef int32_t[::1] firsts = np.empty(n_hashes, np.int32), counts = np.empty(n_hashes, np.int32)
    cdef int32_t n_ids = 0
    with nogil:
        for at in range(n_hashes):
            if at + AHEAD < n_hashes:
                prefetch(&first_in_slot[mix(hashes[at + AHEAD]) & mask])
            slot = mix(hashes[at]) & mask
            while first_in_slot[slot] >= 0 and hashes[first_in_slot[slot]] != hashes[at]:
                slot = (slot + 1) & mask
            if first_in_slot[slot] < 0:
                first_in_slot[slot], firsts[n_ids], counts[n_ids], ids[at] = at, at, 1, n_ids
                n_ids += 1
            else:
                ids[at] = ids[first_in_slot[slot]]
                counts[ids[at]] += 1
    return ids.base, firsts.base[:n_ids], counts.base[:n_ids]


# Sparse matrices, and rows of LANES floats


cdef struct Sparse:
    Py_ssize_t n_rows
    const int32_t *starts
    const int32_t *indices


cdef Sparse checked(const int32_t[::1] starts, const int32_t[::1] indices, Py_ssize_t n_columns) except *:
    """The caller keeps the arrays alive."""
    cdef Py_ssize_t n_rows = starts.shape[0] - 1, at
    cdef uint32_t limit = min(n_columns, INT32_MAX)
    cdef int is_bad = n_rows < 0 or starts[0] < 0 or starts[n_rows] > indices.shape[0]
    with nogil:
        for at in range(n_rows):
            is_bad |= starts[at] > starts[at + 1]
        for at in range(0 if is_bad else starts[0], 0 if is_bad else starts[n_rows]):
            is_bad |= <uint32_t>indices[at] >= limit
    if is_bad:
        raise ValueError(f"These n-grams do not belong to a table of {n_columns:,} rows.")
    return Sparse(n_rows, &starts[0], &indices[0])


cdef struct Row:
    quad a, b, c, d


cdef inline Row zero() noexcept nogil:
    return Row(quad_all(0), quad_all(0), quad_all(0), quad_all(0))


cdef inline Row plus(Row x, Row y) noexcept nogil:
    return Row(quad_add(x.a, y.a), quad_add(x.b, y.b), quad_add(x.c, y.c), quad_add(x.d, y.d))


cdef inline Row times(float factor, Row x) noexcept nogil:
    cdef quad each = quad_all(factor)
    return Row(quad_mul(each, x.a), quad_mul(each, x.b), quad_mul(each, x.c), quad_mul(each, x.d))


cdef inline double square(Row x) noexcept nogil:
    cdef quad left = quad_add(quad_mul(x.a, x.a), quad_mul(x.b, x.b))
    cdef quad right = quad_add(quad_mul(x.c, x.c), quad_mul(x.d, x.d))
    return quad_first(quad_total(quad_add(left, right)))


cdef inline Row padded(const float *values, Py_ssize_t n_values) noexcept nogil:
    cdef Row row = zero()
    memcpy(&row, values, n_values * sizeof(float))
    return row


cdef inline void fetch_ahead(Sparse matrix, Py_ssize_t at, const Row *table) noexcept nogil:
    prefetch(table + matrix.indices[min(at + AHEAD, matrix.starts[matrix.n_rows] - 1)])


cdef inline Row gather(Sparse matrix, Py_ssize_t row, const Row *table) noexcept nogil:
    cdef Row total = zero()
    cdef Py_ssize_t at
    for at in range(matrix.starts[row], matrix.starts[row + 1]):
        fetch_ahead(matrix, at, table)
        total = plus(total, table[matrix.indices[at]])
    return total


cdef inline void scatter(Sparse matrix, Py_ssize_t row, Row amount, Row *table) noexcept nogil:
    cdef Py_ssize_t at
    for at in range(matrix.starts[row], matrix.starts[row + 1]):
        fetch_ahead(matrix, at, table)
        table[matrix.indices[at]] = plus(table[matrix.indices[at]], amount)


# Regression


cdef inline float ratio(double above, double below) noexcept nogil:
    """Zero for a problem that is solved already."""
    return above / below if below > 1e-30 else 0


cdef class RidgeSolver:
    """Find the n-gram vectors x with the least ``weights @ (targets - uses @ x)**2 + penalties @ x**2``.

    `uses` is a CSR matrix of ones, with a row for each word. A solver holds the working memory for N_COLUMNS columns,
    so each thread needs its own.
    """

    cdef object arrays  # What the pointers point into.
    cdef Sparse uses
    cdef Py_ssize_t n_ngrams
    cdef const float[::1] penalties
    cdef Row *vectors
    cdef Row *errors  # Follows `vectors`; together they are the solution.
    cdef Row *fitted
    cdef Row *residual
    cdef Row *direction

    def __cinit__(self, uses, const float[::1] penalties not None):
        self.penalties, self.n_ngrams = penalties, penalties.shape[0]
        self.uses = checked(uses.indptr, uses.indices, self.n_ngrams)
        cdef uint8_t[::1] memory = np.empty((3 * self.n_ngrams + 2 * self.uses.n_rows + 1) * sizeof(Row), np.uint8)
        self.arrays = uses.indptr, uses.indices, memory.base
        self.vectors = <Row *>((<uintptr_t>&memory[0] // sizeof(Row) + 1) * sizeof(Row))
        self.errors = self.vectors + self.n_ngrams
        self.fitted = self.errors + self.uses.n_rows
        self.residual = self.fitted + self.uses.n_rows
        self.direction = self.residual + self.n_ngrams

    def solve(self, const float[:, ::1] targets not None, const float[::1] weights not None,
              const float[::1] diagonal not None, int n_steps):
        """Take some steps of conjugate gradients, preconditioned by the `diagonal` of the normal equations.

        The solution has a row for each n-gram, its vector, and then one for each word, its error times its weight.
        """
        cdef Py_ssize_t n_words = self.uses.n_rows, n_ngrams = self.n_ngrams, w, g
        if (targets.shape[0], weights.shape[0], diagonal.shape[0]) != (n_words, n_words, n_ngrams):
            raise ValueError("Each word needs a target and a weight, and each n-gram a place on the diagonal.")
        if targets.shape[1] > LANES:
            raise ValueError(f"A solver takes at most {N_COLUMNS} columns at once.")
        cdef Sparse uses = self.uses
        cdef const float *penalties = &self.penalties[0]
        cdef Row *vectors = self.vectors
        cdef Row *errors = self.errors
        cdef Row *fitted = self.fitted
        cdef Row *residual = self.residual
        cdef Row *direction = self.direction
        cdef Row row
        cdef double size = 0, last_size, curvature = 0
        cdef float step, kept
        cdef int n_left
        with nogil:
            memset(vectors, 0, n_ngrams * sizeof(Row))
            memset(residual, 0, n_ngrams * sizeof(Row))
            for w in range(n_words):
                errors[w] = times(weights[w], padded(&targets[w, 0], targets.shape[1]))
                scatter(uses, w, errors[w], residual)
            for g in range(n_ngrams):
                direction[g] = times(1 / diagonal[g], residual[g])
                size += diagonal[g] * square(direction[g])
                curvature += penalties[g] * square(direction[g])
            for n_left in reversed(range(n_steps)):
                for w in range(n_words):
                    row = gather(uses, w, direction)
                    fitted[w] = times(weights[w], row)
                    curvature += weights[w] * square(row)
                step = ratio(size, curvature)
                for w in range(n_words):
                    row = times(-step, fitted[w])
                    errors[w] = plus(errors[w], row)
                    if n_left:
                        scatter(uses, w, row, residual)
                if not n_left:
                    for g in range(n_ngrams):
                        vectors[g] = plus(vectors[g], times(step, direction[g]))
                    break
                last_size, size, curvature = size, 0, 0
                for g in range(n_ngrams):
                    residual[g] = plus(residual[g], times(-step * penalties[g], direction[g]))
                    size += square(residual[g]) / diagonal[g]
                kept = ratio(size, last_size)
                for g in range(n_ngrams):
                    vectors[g] = plus(vectors[g], times(step, direction[g]))
                    direction[g] = plus(times(1 / diagonal[g], residual[g]), times(kept, direction[g]))
                    curvature += penalties[g] * square(direction[g])

    def multiply(self, matrix, const float[::1] offset not None, float[:, :] out not None):
        """Set `out`, which may be some columns of a wider array, to ``matrix @ solution + offset``. `matrix` is CSR."""
        starts, indices = matrix.indptr, matrix.indices
        cdef const float[::1] values = matrix.data
        cdef Sparse rows = checked(starts, indices, self.n_ngrams + self.uses.n_rows)
        cdef Py_ssize_t width = out.shape[1], row, at
        if out.shape[0] != rows.n_rows or values.shape[0] != len(indices) or offset.shape[0] != width:
            raise ValueError("The matrix, the offset and the result do not fit together.")
        if width > LANES or (width > 1 and out.strides[1] != sizeof(float)):
            raise ValueError(f"The result must be at most {N_COLUMNS} neighbouring columns.")
        cdef const Row *solution = self.vectors
        cdef Row first = padded(&offset[0], width), total, result
        with nogil:
            for row in range(rows.n_rows):
                if row + AHEAD < rows.n_rows:
                    prefetch(&out[row + AHEAD, 0])
                    prefetch(&out[row + AHEAD, width - 1])
                total = first
                for at in range(rows.starts[row], rows.starts[row + 1]):
                    fetch_ahead(rows, at, solution)
                    total = plus(total, times(values[at], solution[rows.indices[at]]))
                result = total
                memcpy(&out[row, 0], &result, width * sizeof(float))


# Words as gensim stores them


cdef inline void average(
    const float *own, const float *table, const int32_t *buckets, Py_ssize_t n_buckets, Py_ssize_t size, float *out
) noexcept nogil:
    """In the order of gensim's `adjust_vectors`, which gives the same bits."""
    cdef Py_ssize_t at, column
    cdef const float *row
    memcpy(out, own, size * sizeof(float))
    for at in range(n_buckets):
        row = table + buckets[at] * size
        for column in range(size):
            out[column] += row[column]
    for column in range(size):
        out[column] /= <float>(n_buckets + 1)


def fit_own_rows(
    const int32_t[::1] starts not None,
    const int32_t[::1] buckets not None,
    const float[:, ::1] table not None,
    float[:, ::1] own_rows not None,
    float[:, ::1] vectors not None,
):
    """Change each word's own row so that the mean of it and the word's buckets in `table` is the word's vector.

    A row for which that holds already keeps every bit. `vectors` are then set to those means, which rounds them.
    """
    cdef Py_ssize_t n_words = vectors.shape[0], size = vectors.shape[1], n_buckets, w, at, column
    if not (starts.shape[0] - 1 == own_rows.shape[0] == n_words and table.shape[1] == own_rows.shape[1] == size):
        raise ValueError(f"The n-grams were not fitted to these vectors of size {size}. Call with_subwords again.")
    checked(starts, buckets, table.shape[0])
    cdef float[::1] mean = np.empty(size, np.float32)
    with nogil:
        for w in range(n_words):
            n_buckets = starts[w + 1] - starts[w]
            for at in range(starts[w], starts[w + 1]):
                for column in range(size // LANES + 1):
                    prefetch(&table[buckets[at], column * LANES])
            average(&own_rows[w, 0], &table[0, 0], &buckets[starts[w]], n_buckets, size, &mean[0])
            for column in range(size):
                own_rows[w, column] -= (mean[column] - vectors[w, column]) * <float>(n_buckets + 1)
            average(&own_rows[w, 0], &table[0, 0], &buckets[starts[w]], n_buckets, size, &vectors[w, 0])
