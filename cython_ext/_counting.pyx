# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""Co-occurrence counting, one row at a time, in integers, so that no sum depends on the order of its terms."""

cimport cython
from bits cimport is_set, lowest_bit, prefetch
from libc.float cimport FLT_MAX, FLT_MIN
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free, realloc

import numpy as np

include "batch_builder.pxi"

CELL = np.dtype([("row", "<u2"), ("column", "<u2"), ("count", "<f4")])

cdef enum:
    LOOK_AHEAD = 16  # Occurrences of a word whose surroundings are being fetched.
    NEAR_AT_ONCE = 512
    MAX_CELL_BYTES = 15  # In a run: 5 for the column and 10 for the sum.


cdef extern from *:
    """
    #include <stdlib.h>
    #ifdef __GLIBC__
    #include <malloc.h>
    #else
    #define malloc_trim(keep) 0
    #endif
    """
    int malloc_trim(size_t keep) nogil


def release_free_memory():
    """glibc keeps what a thread has freed for that thread, where the parameters cannot use it."""
    with nogil:
        malloc_trim(0)


cdef struct Cell:
    uint16_t row
    uint16_t column
    float count


cdef struct Occurrences:
    const int32_t *tokens
    const uint32_t *positions
    const uint32_t *starts
    const uint32_t *neighbours  # for each of the positions, or NULL
    int64_t n_tokens
    int64_t n_carried


cdef inline Py_ssize_t rank_of(int32_t word, int stripe_bits, Py_ssize_t n_words) noexcept nogil:
    """A stripe's words follow each other, so that looking ahead runs on into the next row. Word -1 ranks too."""
    return ((word + 1) & ((1 << stripe_bits) - 1)) * ((n_words >> stripe_bits) + 1) + ((word + 1) >> stripe_bits)


cdef class Segment:
    """A stretch of vocabulary indices (-1 between sentences), with the positions at which each word occurs.

    The first `n_carried` tokens repeat the end of the segment before: pairs among them were counted there.
    `neighbours` may give those of each token, as `select` does.
    """

    cdef Occurrences view
    cdef object arrays
    cdef readonly Py_ssize_t n_words, n_stripes, nbytes

    def __cinit__(
        self, const int32_t[::1] tokens not None, const uint32_t[::1] neighbours, Py_ssize_t n_carried,
        Py_ssize_t n_words, int stripe_bits,
    ):
        if tokens.shape[0] >= 2**32 or np.max(tokens, initial=-1) >= n_words or np.min(tokens, initial=0) < -1:
            raise ValueError("A segment needs fewer than 2**32 tokens, all within the vocabulary.")
        cdef bint has_neighbours = neighbours is not None
        if has_neighbours and neighbours.shape[0] != tokens.shape[0]:
            raise ValueError("Each token needs its neighbours.")
        cdef uint32_t[::1] sorted_neighbours = np.empty(tokens.shape[0] * has_neighbours, dtype=np.uint32)
        # Sentence ends are sorted too, as word -1, which saves a branch.
        cdef uint32_t[::1] starts = np.zeros(n_words + (1 << stripe_bits) + 2, dtype=np.uint32)
        cdef uint32_t[::1] positions = np.empty(tokens.shape[0] + LOOK_AHEAD, dtype=np.uint32)
        positions[tokens.shape[0]:] = 0
        cdef uint32_t *end
        cdef Py_ssize_t i, soon, n_tokens = tokens.shape[0]
        with nogil:
            for i in range(n_tokens):
                starts[rank_of(tokens[i], stripe_bits, n_words) + 2] += 1
            for i in range(starts.shape[0] - 1):
                starts[i + 1] += starts[i]
            for i in range(n_tokens):
                prefetch(&starts[rank_of(tokens[min(i + 3 * LOOK_AHEAD, n_tokens - 1)], stripe_bits, n_words) + 1])
                soon = starts[rank_of(tokens[min(i + 2 * LOOK_AHEAD, n_tokens - 1)], stripe_bits, n_words) + 1]
                prefetch(&positions[soon])
                prefetch(&sorted_neighbours[0] + soon)
                end = &starts[rank_of(tokens[i], stripe_bits, n_words) + 1]
                positions[end[0]] = i
                if has_neighbours:
                    sorted_neighbours[end[0]] = neighbours[i] if i >= n_carried else 0xFFFFFFFFU
                end[0] += 1
        self.arrays = tokens, starts, positions, sorted_neighbours
        self.view = Occurrences(&tokens[0], &positions[0], &starts[0], NULL, tokens.shape[0], n_carried)
        if has_neighbours:
            self.view.neighbours = &sorted_neighbours[0]
        self.n_words, self.n_stripes = n_words, 1 << stripe_bits
        self.nbytes = (8 + 4 * has_neighbours) * tokens.shape[0] + 4 * n_words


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


cdef inline uint64_t *list_near(
    uint64_t *end, const int32_t *centre, Py_ssize_t step, Py_ssize_t first, Py_ssize_t reach, int32_t last
) noexcept nogil:
    """Append the words up to `last` on one side of a token, each with its distance less 1 in the upper half."""
    cdef Py_ssize_t d
    cdef int32_t column
    for d in range(first, reach):
        column = centre[step * (d + 1)]
        if column < 0:
            break
        end[0] = <uint64_t>d << 32 | column
        end += column <= last
    return end


@cython.final
cdef class StripeCounter:
    """Sums the rows `stripe, stripe + n_stripes, ...` over segments and runs. Good for one call.

    A run is what `to_run` returned for the same stripe of other text. For each row it holds the number of cells,
    then each cell's distance from the column before and its sum, all as variable-length integers.
    `increments[d - 1]` is added for two words `d` apart. Setting `stop[0]` cuts the work short, with a useless result.
    With `half`, a row ends at its own word. The neighbours' columns follow the words', as in `BatchBuilder`.
    """

    cdef Occurrences *segments
    cdef const uint8_t **runs
    cdef Py_ssize_t n_segments, n_runs, n_words, n_neighbours, n_columns, n_rows, stripe, n_stripes
    cdef const uint64_t[::1] increments
    cdef const uint8_t[::1] stop
    cdef bint symmetric, half
    cdef object sources
    cdef uint64_t[::1] sums, near, seen, seen_groups
    cdef int32_t[::1] touched

    def __cinit__(
        self, list segments, list runs, *, Py_ssize_t stripe, Py_ssize_t n_stripes, Py_ssize_t n_words,
        Py_ssize_t n_neighbours, const uint64_t[::1] increments not None, bint symmetric, bint half,
        const uint8_t[::1] stop not None,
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
            if (segment.n_words, segment.n_stripes) != (n_words, n_stripes):
                raise ValueError("The segment was made for another vocabulary.")
            self.segments[i] = segment.view
        for i, run in enumerate(runs):
            self.runs[i] = &run[0]
        self.n_words, self.stripe, self.n_stripes = n_words, stripe, n_stripes
        self.n_rows = len(range(stripe, n_words, n_stripes))
        self.increments, self.symmetric, self.stop = increments, symmetric, stop
        self.half, self.n_neighbours, self.n_columns = half, n_neighbours, n_words + 2 * n_neighbours
        # One more column takes what is left out, which saves a branch. Its sum is never 0, so it is never listed.
        self.sums = np.zeros(self.n_columns + 1, dtype=np.uint64)
        self.near = np.empty(NEAR_AT_ONCE + 2 * len(increments) + 1, dtype=np.uint64)
        self.touched = np.empty(self.n_columns + 1, dtype=np.int32)
        self.seen = np.zeros(self.n_columns // 64 + 1, dtype=np.uint64)
        self.seen_groups = np.zeros(self.n_columns // 4096 + 1, dtype=np.uint64)

    def __dealloc__(self):
        free(self.segments)
        free(self.runs)

    cdef Py_ssize_t sum_row(self, Py_ssize_t row) noexcept nogil:
        """Fill `sums`, list its non-zero columns in `touched`, and return their number."""
        cdef Py_ssize_t word = self.stripe + row * self.n_stripes, n = 0, source, k, at, first, reach
        cdef Py_ssize_t rank = rank_of(word, lowest_bit(self.n_stripes), self.n_words)
        cdef Py_ssize_t window = self.increments.shape[0]
        cdef const uint64_t *increments = &self.increments[0]
        cdef uint64_t *sums = &self.sums[0]
        cdef int32_t *touched = &self.touched[0]
        cdef uint64_t *near = &self.near[0]
        cdef uint64_t *end = near
        cdef const uint8_t *run
        cdef Occurrences text
        cdef int32_t column, n_words = self.n_words, unused = self.n_columns, last = word if self.half else n_words
        cdef uint32_t side, neighbour, n_neighbours = self.n_neighbours
        sums[unused] = 1
        for source in range(self.n_segments):
            text = self.segments[source]
            for k in range(text.starts[rank], text.starts[rank + 1]):
                if is_set(&self.stop[0]):
                    break
                at = text.positions[k + LOOK_AHEAD]
                prefetch(text.tokens + max(at - window, 0))
                prefetch(text.tokens + min(at + window, text.n_tokens))
                at = text.positions[k]
                reach = min(window, text.n_tokens - 1 - at)
                first = max(text.n_carried - at - 1, 0)
                end = list_near(end, text.tokens + at, 1, first, reach, last)
                if self.symmetric and at >= text.n_carried:
                    end = list_near(end, text.tokens + at, -1, 0, min(window, at), last)
                if end - near >= NEAR_AT_ONCE:
                    n, end = self.add_near(end - near, n), near
            n, end = self.add_near(end - near, n), near
            if text.neighbours == NULL:
                continue
            for k in range(text.starts[rank], text.starts[rank + 1]):
                for side in range(2):
                    neighbour = text.neighbours[k] >> 16 * side & 0xFFFF
                    column = n_words + 2 * neighbour + side if neighbour < n_neighbours else unused
                    touched[n] = column
                    n += sums[column] == 0
                    sums[column] += increments[0]
        for source in range(self.n_runs):
            run, column = self.runs[source], 0
            for k in range(<Py_ssize_t>get_number(&run)):
                column += get_number(&run)
                touched[n] = column
                n += sums[column] == 0
                sums[column] += get_number(&run)
            self.runs[source] = run
        return n

    cdef inline Py_ssize_t add_near(self, Py_ssize_t n_near, Py_ssize_t n) noexcept nogil:
        cdef const uint64_t *near = &self.near[0]
        cdef const uint64_t *increments = &self.increments[0]
        cdef uint64_t *sums = &self.sums[0]
        cdef int32_t *touched = &self.touched[0]
        cdef uint32_t column
        cdef Py_ssize_t k
        for k in range(n_near):
            touched[n] = column = <uint32_t>near[k]
            n += sums[column] == 0
            sums[column] += increments[near[k] >> 32]
        return n

    cdef Py_ssize_t sort_touched(self, Py_ssize_t n) noexcept nogil:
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
        return n

    def to_rows(self):
        """Return the words' and the neighbours' cells, each as compressed rows (starts, columns, counts)."""
        cdef RowBuilder words = RowBuilder(self.n_rows), neighbours = RowBuilder(self.n_rows)
        cdef Py_ssize_t row, n, n_words
        with nogil:
            for row in range(self.n_rows):
                n = n_words = self.sort_touched(self.sum_row(row))
                while n_words and self.touched[n_words - 1] >= self.n_words:
                    n_words -= 1
                words.add_row(row, &self.touched[0], n_words, 0, &self.sums[0], self.increments[0])
                neighbours.add_row(
                    row, &self.touched[n_words], n - n_words, self.n_words, &self.sums[0], self.increments[0]
                )
        return words.finish(), neighbours.finish()

    def to_batches(self):
        """Return what `BatchBuilder.finish` does, and how many cells the whole rows of words have."""
        cdef BatchBuilder builder = BatchBuilder(self.n_words, self.n_neighbours, self.n_stripes)
        cdef Py_ssize_t row, k, n, column, word, n_cells = 0
        cdef double unit = self.increments[0]
        with nogil:
            for row in range(self.n_rows):
                n, word = self.sum_row(row), self.stripe + row * self.n_stripes
                builder.reserve(n)
                for k in range(n):
                    column = self.touched[k]
                    builder.add(row, column, self.sums[column] / unit)
                    self.sums[column] = 0
                    n_cells += (column < self.n_words) + (self.half & (column < word))
        return *builder.finish(), n_cells

    def to_run(self):
        cdef Py_ssize_t row, k, n, size = 0, row_bytes = MAX_CELL_BYTES * (self.n_columns + 1)
        cdef uint8_t[::1] run = np.empty(2 * row_bytes, dtype=np.uint8)
        cdef uint8_t *at
        cdef int32_t previous
        with nogil:
            for row in range(self.n_rows):
                if size + row_bytes > run.shape[0]:
                    with gil:
                        run = doubled(run, size)
                n, previous = self.sort_touched(self.sum_row(row)), 0
                at = put_number(&run[size], n)
                for k in range(n):
                    at = put_number(at, self.touched[k] - previous)
                    previous = self.touched[k]
                    at = put_number(at, self.sums[previous])
                    self.sums[previous] = 0
                size = at - &run[0]
        return np.array(run[:size])


@cython.final
cdef class RowBuilder:
    cdef int64_t[::1] starts
    cdef int32_t[::1] columns
    cdef double[::1] counts

    def __cinit__(self, Py_ssize_t n_rows):
        self.starts = np.zeros(n_rows + 1, dtype=np.int64)
        self.columns, self.counts = np.empty(64 * n_rows + 1, dtype=np.int32), np.empty(64 * n_rows + 1)

    cdef int add_row(
        self, Py_ssize_t row, const int32_t *columns, Py_ssize_t n, int32_t first_column, uint64_t *sums, double unit
    ) except -1 nogil:
        """Move the sums of these columns into a row."""
        cdef Py_ssize_t k, size = self.starts[row]
        while size + n > self.columns.shape[0]:
            with gil:
                self.columns, self.counts = doubled(self.columns, size), doubled(self.counts, size)
        for k in range(n):
            self.columns[size + k], self.counts[size + k] = columns[k] - first_column, sums[columns[k]] / unit
            sums[columns[k]] = 0
        self.starts[row + 1] = size + n
        return 0

    def finish(self):
        size = self.starts[self.starts.shape[0] - 1]
        return np.asarray(self.starts), np.asarray(self.columns)[:size], np.asarray(self.counts)[:size]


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

    A block goes from rare words to frequent ones, which scores as Stanford's shuffled file does.
    Every count passes here on its way to a kernel, so all are checked.
    """
    cdef Py_ssize_t n_rows = starts.shape[0] - 1, n_stripes = 1 << stripe_bits, row, block, k, n_bad = 0
    cdef Py_ssize_t height = (n_words + n_stripes - 1) // n_stripes
    check_starts(starts, columns.shape[0], counts.shape[0], height)
    cells = np.empty(columns.shape[0], dtype=CELL)
    cdef Cell[::1] out = cells
    cdef int64_t[::1] ends = np.zeros(n_stripes + 2, dtype=np.int64)
    cdef int64_t *end
    cdef int64_t[::1] mirrors = np.zeros(n_stripes, dtype=np.int64)  # A block's first place plus its last.
    with nogil:
        for k in range(columns.shape[0]):
            n_bad += not (0 <= columns[k] < n_words and FLT_MIN <= counts[k] <= FLT_MAX)
            ends[(columns[k] & (n_stripes - 1)) + 2] += 1
        for k in range(n_stripes):
            ends[k + 2] += ends[k + 1]
            mirrors[k] = ends[k + 1] + ends[k + 2] - 1
        for row in range(n_rows):
            for k in range(starts[row], starts[row + 1]):
                block = columns[k] & (n_stripes - 1)
                end = &ends[block + 1]
                out[mirrors[block] - end[0]] = Cell(row, columns[k] >> stripe_bits, counts[k])
                end[0] += 1
    refuse_bad_cells(n_bad)
    return cells, np.array(ends[:n_stripes + 1])


cdef check_starts(const int64_t[::1] starts, Py_ssize_t n_columns, Py_ssize_t n_counts, Py_ssize_t height):
    cdef Py_ssize_t n_rows = starts.shape[0] - 1
    if not (
        0 <= n_rows <= height <= 1 << 16
        and starts[0] == 0
        and starts[n_rows] == n_columns == n_counts
        and (np.diff(starts) >= 0).all()
    ):
        raise ValueError("The counts are damaged: their rows do not add up. Count again.")


cdef refuse_bad_cells(Py_ssize_t n_bad):
    if n_bad:
        raise ValueError(f"{n_bad} pairs have a word outside the vocabulary, or a count outside float32's positive range.")
