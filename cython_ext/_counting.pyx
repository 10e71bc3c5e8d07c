# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""Co-occurrence counting, one row at a time, in integers, so that no sum depends on the order of its terms."""

from bits cimport is_set, lowest_bit, prefetch
from libc.float cimport FLT_MAX, FLT_MIN
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free

import numpy as np

CELL = np.dtype([("row", "<u2"), ("column", "<u2"), ("count", "<f4")])

cdef enum:
    LOOK_AHEAD = 8  # Occurrences of a word whose surroundings are being fetched.
    MAX_CELL_BYTES = 15  # In a run: 5 for the column and 10 for the sum.


cdef struct Cell:
    uint16_t row
    uint16_t column
    float count


cdef struct Occurrences:
    const int32_t *tokens
    const uint32_t *positions
    const uint32_t *starts
    int64_t n_tokens
    int64_t n_carried


cdef class Segment:
    """A stretch of vocabulary indices (-1 between sentences), with the positions at which each word occurs.

    The first `n_carried` tokens repeat the end of the segment before: pairs among them were counted there.
    """

    cdef Occurrences view
    cdef object arrays
    cdef readonly Py_ssize_t n_words, nbytes

    def __cinit__(self, const int32_t[::1] tokens not None, Py_ssize_t n_carried, Py_ssize_t n_words):
        if not 0 < tokens.shape[0] < 2**32 or np.max(tokens) >= n_words or np.min(tokens) < -1:
            raise ValueError("A segment needs 1 to 2**32 - 1 tokens, all within the vocabulary.")
        # Sentence ends are sorted too, as word -1, which saves a branch.
        cdef uint32_t[::1] starts = np.zeros(n_words + 3, dtype=np.uint32)
        cdef uint32_t[::1] positions = np.zeros(tokens.shape[0] + LOOK_AHEAD, dtype=np.uint32)
        cdef Py_ssize_t i
        with nogil:
            for i in range(tokens.shape[0]):
                starts[tokens[i] + 3] += 1
            for i in range(n_words + 2):
                starts[i + 1] += starts[i]
            for i in range(tokens.shape[0]):
                positions[starts[tokens[i] + 2]] = i
                starts[tokens[i] + 2] += 1
        self.arrays = tokens, starts, positions
        self.view = Occurrences(&tokens[0], &positions[0], &starts[1], tokens.shape[0], n_carried)
        self.n_words = n_words
        self.nbytes = 8 * tokens.shape[0] + 4 * n_words


cdef inline uint8_t *put_number(uint8_t *at, uint64_t number) noexcept nogil:
    while number >= 128:
        at[0] = number & 127 | 128
        at += 1
        number >>= 7
    at[0] = number
    return at + 1


cdef inline uint64_t get_number(const uint8_t **at) noexcept nogil:
    cdef uint64_t number = at[0][0] & 127
    cdef int shift = 7
    while at[0][0] & 128:
        at[0] += 1
        number |= <uint64_t>(at[0][0] & 127) << shift
        shift += 7
    at[0] += 1
    return number


cdef class StripeCounter:
    """Sums the rows `stripe, stripe + n_stripes, ...` over segments and runs. Good for one call.

    A run is what `to_run` returned for the same stripe of other text. For each row it holds the number of cells,
    then each cell's distance from the column before and its sum, all as variable-length integers.
    `increments[d - 1]` is added for two words `d` apart. Setting `stop[0]` cuts the work short, with a useless result.
    """

    cdef Occurrences *segments
    cdef const uint8_t **runs
    cdef Py_ssize_t n_segments, n_runs, n_words, n_rows, stripe, n_stripes
    cdef const uint64_t[::1] increments
    cdef const uint8_t[::1] stop
    cdef bint symmetric
    cdef object sources
    cdef uint64_t[::1] sums, seen, seen_groups
    cdef int32_t[::1] touched

    def __cinit__(
        self, list segments, list runs, *, Py_ssize_t stripe, Py_ssize_t n_stripes, Py_ssize_t n_words,
        const uint64_t[::1] increments not None, bint symmetric, const uint8_t[::1] stop not None,
    ):
        cdef const uint8_t[::1] run
        cdef Segment segment
        self.sources = segments[:], runs[:]
        self.n_segments, self.n_runs = len(segments), len(runs)
        self.segments = <Occurrences *>calloc(self.n_segments + 1, sizeof(Occurrences))
        self.runs = <const uint8_t **>calloc(self.n_runs + 1, sizeof(uint8_t *))
        if self.segments == NULL or self.runs == NULL:
            raise MemoryError()
        for i, segment in enumerate(segments):
            if segment.n_words != n_words:
                raise ValueError("The segment was made for another vocabulary.")
            self.segments[i] = segment.view
        for i, run in enumerate(runs):
            self.runs[i] = &run[0]
        self.n_words, self.stripe, self.n_stripes = n_words, stripe, n_stripes
        self.n_rows = len(range(stripe, n_words, n_stripes))
        self.increments, self.symmetric, self.stop = increments, symmetric, stop
        self.sums = np.zeros(n_words, dtype=np.uint64)
        self.touched = np.empty(n_words + 1, dtype=np.int32)
        self.seen = np.zeros(n_words // 64 + 1, dtype=np.uint64)
        self.seen_groups = np.zeros(n_words // 4096 + 1, dtype=np.uint64)

    def __dealloc__(self):
        free(self.segments)
        free(self.runs)

    cdef Py_ssize_t sum_row(self, Py_ssize_t row) noexcept nogil:
        """Fill `sums`, list its non-zero columns in `touched`, in order, and return their number."""
        cdef Py_ssize_t word = self.stripe + row * self.n_stripes, n = 0, source, k, d, at, reach
        cdef Py_ssize_t window = self.increments.shape[0]
        cdef const uint64_t *increments = &self.increments[0]
        cdef uint64_t *sums = &self.sums[0]
        cdef int32_t *touched = &self.touched[0]
        cdef const uint8_t *run
        cdef Occurrences text
        cdef int32_t column
        for source in range(self.n_segments):
            text = self.segments[source]
            for k in range(text.starts[word], text.starts[word + 1]):
                if is_set(&self.stop[0]):
                    break
                at = text.positions[k + LOOK_AHEAD]
                prefetch(text.tokens + max(at - 7, 0))
                prefetch(text.tokens + min(at + 8, text.n_tokens))
                at = text.positions[k]
                reach = min(window, text.n_tokens - 1 - at)
                for d in range(max(text.n_carried - at - 1, 0), reach):
                    column = text.tokens[at + 1 + d]
                    if column < 0:
                        break
                    touched[n] = column
                    n += sums[column] == 0
                    sums[column] += increments[d]
                reach = min(window, at) if self.symmetric and at >= text.n_carried else 0
                for d in range(reach):
                    column = text.tokens[at - 1 - d]
                    if column < 0:
                        break
                    touched[n] = column
                    n += sums[column] == 0
                    sums[column] += increments[d]
        for source in range(self.n_runs):
            run, column = self.runs[source], 0
            for k in range(<Py_ssize_t>get_number(&run)):
                column += get_number(&run)
                touched[n] = column
                n += sums[column] == 0
                sums[column] += get_number(&run)
            self.runs[source] = run
        self.sort_touched(n)
        return n

    cdef void sort_touched(self, Py_ssize_t n) noexcept nogil:
        """Sort through a two-level bitmap, which skips 4,096 untouched columns at a time."""
        cdef int32_t *touched = &self.touched[0]
        cdef uint64_t *seen = &self.seen[0]
        cdef uint64_t *seen_groups = &self.seen_groups[0]
        cdef uint64_t groups, bits
        cdef Py_ssize_t k, group
        for k in range(n):
            seen[touched[k] >> 6] |= <uint64_t>1 << (touched[k] & 63)
            seen_groups[touched[k] >> 12] |= <uint64_t>1 << (touched[k] >> 6 & 63)
        for k in range(self.seen_groups.shape[0]):
            groups, seen_groups[k] = seen_groups[k], 0
            while groups:
                group = 64 * k + lowest_bit(groups)
                groups &= groups - 1
                bits, seen[group] = seen[group], 0
                while bits:
                    touched[0] = 64 * group + lowest_bit(bits)
                    touched += 1
                    bits &= bits - 1

    def to_rows(self, double unit):
        """Return the stripe as compressed rows (starts, columns, counts), where a count is a sum divided by `unit`."""
        cdef int64_t[::1] starts = np.zeros(self.n_rows + 1, dtype=np.int64)
        cdef int32_t[::1] columns = np.empty(8 * self.n_words, dtype=np.int32)
        cdef double[::1] counts = np.empty(8 * self.n_words, dtype=np.float64)
        cdef Py_ssize_t row, k, size = 0
        with nogil:
            for row in range(self.n_rows):
                if size + self.n_words > columns.shape[0]:
                    with gil:
                        columns, counts = doubled(columns, size), doubled(counts, size)
                for k in range(self.sum_row(row)):
                    columns[size] = self.touched[k]
                    counts[size] = self.sums[self.touched[k]] / unit
                    self.sums[self.touched[k]] = 0
                    size += 1
                starts[row + 1] = size
        return np.asarray(starts), np.asarray(columns)[:size], np.asarray(counts)[:size]

    def to_run(self):
        cdef Py_ssize_t row, k, n, size = 0, row_bytes = MAX_CELL_BYTES * (self.n_words + 1)
        cdef uint8_t[::1] run = np.empty(2 * row_bytes, dtype=np.uint8)
        cdef uint8_t *at
        cdef int32_t previous
        with nogil:
            for row in range(self.n_rows):
                if size + row_bytes > run.shape[0]:
                    with gil:
                        run = doubled(run, size)
                n, previous = self.sum_row(row), 0
                at = put_number(&run[size], n)
                for k in range(n):
                    at = put_number(at, self.touched[k] - previous)
                    previous = self.touched[k]
                    at = put_number(at, self.sums[previous])
                    self.sums[previous] = 0
                size = at - &run[0]
        return np.array(run[:size])


cdef doubled(view, Py_ssize_t n_used):
    old = np.asarray(view)
    new = np.empty(2 * len(old), dtype=old.dtype)
    new[:n_used] = old[:n_used]
    return new


def to_blocks(
    const int64_t[::1] starts not None,
    const int32_t[::1] columns not None,
    const double[::1] counts not None,
    Py_ssize_t n_words,
    int stripe_bits,
):
    """Deal a stripe's compressed rows into one block per column stripe. Return the cells and each block's start.

    Every count passes here on its way to a kernel, so all are checked.
    """
    cdef Py_ssize_t n_rows = starts.shape[0] - 1, n_stripes = 1 << stripe_bits, row, k, n_bad = 0
    cdef Py_ssize_t height = (n_words + n_stripes - 1) // n_stripes
    if not (
        0 <= n_rows <= height <= 1 << 16
        and starts[0] == 0
        and starts[n_rows] == columns.shape[0] == counts.shape[0]
        and (np.diff(starts) >= 0).all()
    ):
        raise ValueError("The counts are damaged: their rows do not add up. Count again.")
    cells = np.empty(columns.shape[0], dtype=CELL)
    cdef Cell[::1] out = cells
    cdef int64_t[::1] ends = np.zeros(n_stripes + 2, dtype=np.int64)
    cdef int64_t *end
    with nogil:
        for k in range(columns.shape[0]):
            n_bad += not (0 <= columns[k] < n_words and FLT_MIN <= counts[k] <= FLT_MAX)
            ends[(columns[k] & (n_stripes - 1)) + 2] += 1
        for k in range(n_stripes):
            ends[k + 2] += ends[k + 1]
        for row in range(n_rows):
            for k in range(starts[row], starts[row + 1]):
                end = &ends[(columns[k] & (n_stripes - 1)) + 1]
                out[end[0]] = Cell(row, columns[k] >> stripe_bits, counts[k])
                end[0] += 1
    if n_bad:
        raise ValueError(f"{n_bad} cells have a word outside the vocabulary, or a count outside float32's positive range.")
    return cells, np.array(ends[:n_stripes + 1])
