# Sorts a stripe's cells by context into batches. Included by _counting.pyx.

cdef extern from "batches.h" nogil:
    ctypedef struct glove_cell_batch:
        uint16_t contexts[4]
        uint16_t words[16]
        uint16_t counts[16]

    uint16_t glove_shorten(float count)
    float glove_lengthen(uint16_t shortened)


BATCH = np.dtype([("contexts", "<u2", 4), ("words", "<u2", 16), ("counts", "<u2", 16)])


cdef struct Waiting:
    uint32_t context  # its stripe, times the height of a slab, plus its row
    uint16_t word
    uint16_t count


@cython.final
cdef class BatchBuilder:
    """Column j < n_words is a word. Column n_words + 2 j + side is word j as a left or a right neighbour.

    A slab has a row for each word of its stripe, then for each left neighbour, and then for each right one.
    """

    cdef Waiting *cells
    cdef uint32_t[::1] places
    cdef Py_ssize_t n_cells, capacity, n_words, n_columns, n_stripes, word_height, neighbour_height, height
    cdef int stripe_bits

    def __cinit__(self, Py_ssize_t n_words, Py_ssize_t n_neighbours, Py_ssize_t n_stripes):
        self.n_words, self.n_columns, self.n_stripes = n_words, n_words + 2 * n_neighbours, n_stripes
        self.stripe_bits = lowest_bit(n_stripes)
        self.word_height = (n_words + n_stripes - 1) // n_stripes
        self.neighbour_height = (n_neighbours + n_stripes - 1) // n_stripes
        self.height = self.word_height + 2 * self.neighbour_height
        if self.height > 1 << 16:
            raise ValueError("There are too many words.")
        self.places = np.zeros(n_stripes * self.height, np.uint32)

    def __dealloc__(self):
        free(self.cells)

    cdef int reserve(self, Py_ssize_t n_more) except -1 nogil:
        cdef void *grown
        if self.n_cells + n_more > self.capacity:
            self.capacity = 2 * (self.n_cells + n_more)
            grown = realloc(self.cells, self.capacity * sizeof(Waiting))
            if grown == NULL:
                raise MemoryError("No memory left for the counts.")
            self.cells = <Waiting *>grown
        return 0

    cdef inline void add(self, Py_ssize_t row, Py_ssize_t column, float count) noexcept nogil:
        cdef Py_ssize_t slot = column - self.n_words
        cdef Py_ssize_t word = column if slot < 0 else slot >> 1
        cdef Py_ssize_t first = 0 if slot < 0 else self.word_height + (slot & 1) * self.neighbour_height
        cdef uint32_t context = (word & (self.n_stripes - 1)) * self.height + first + (word >> self.stripe_bits)
        self.cells[self.n_cells] = Waiting(context, row, glove_shorten(count))
        self.n_cells += 1
        self.places[context] += 1

    def add_rows(
        self, const int64_t[::1] starts not None, const int32_t[::1] columns not None,
        const double[::1] counts not None, Py_ssize_t first_column, Py_ssize_t stripe, bint half,
    ):
        """Add compressed rows, whose columns count from `first_column`. With `half`, none past a row's own word."""
        cdef Py_ssize_t row, k, n_bad = 0, n_columns = (self.n_columns if first_column else self.n_words) - first_column
        check_starts(starts, columns.shape[0], counts.shape[0], self.word_height)
        with nogil:
            self.reserve(columns.shape[0])
            for row in range(starts.shape[0] - 1):
                for k in range(starts[row], starts[row + 1]):
                    if not (0 <= columns[k] < n_columns and FLT_MIN <= counts[k] <= FLT_MAX):
                        n_bad += 1
                    elif not half or columns[k] <= stripe + row * self.n_stripes:
                        self.add(row, first_column + columns[k], counts[k])
        refuse_bad_cells(n_bad)

    def finish(self):
        """Return the batches, and where those of each stripe of contexts start. Good for one call."""
        cdef int64_t[::1] starts = np.zeros(self.n_stripes + 1, np.int64)
        cdef Py_ssize_t stripe, row, k, n_quads, quad
        cdef uint32_t *places = &self.places[0]
        cdef uint32_t place
        with nogil:
            for stripe in range(self.n_stripes):
                n_quads = 0
                for row in range(self.height):
                    n_quads += (places[stripe * self.height + row] + 3) >> 2
                starts[stripe + 1] = starts[stripe] + ((n_quads + 3) >> 2)
        if starts[self.n_stripes] >= 1 << 28:
            raise ValueError("There are too many pairs of words. Raise min_count, or narrow the window.")
        batches = np.zeros(starts[self.n_stripes], BATCH)
        cdef uint8_t[::1] raw = batches.view(np.uint8)
        cdef glove_cell_batch *out = <glove_cell_batch *>&raw[0]
        with nogil:
            for stripe in range(self.n_stripes):
                quad = 4 * starts[stripe]
                for row in range(self.height):
                    n_quads = (places[stripe * self.height + row] + 3) >> 2
                    places[stripe * self.height + row] = 4 * quad
                    for k in range(quad, quad + n_quads):
                        out[k >> 2].contexts[k & 3] = row
                    quad += n_quads
            for k in range(self.n_cells):
                place = places[self.cells[k].context]
                places[self.cells[k].context] = place + 1
                out[place >> 4].words[place & 15] = self.cells[k].word
                out[place >> 4].counts[place & 15] = self.cells[k].count
        return batches, np.array(starts)

    def unpack(self, const glove_cell_batch[::1] batches not None, const int64_t[::1] starts not None):
        """The rows, columns and counts of the cells in what `finish` has returned."""
        cdef int32_t[::1] rows = np.empty(16 * len(batches), np.int32), columns = np.empty_like(rows)
        cdef float[::1] counts = np.empty(len(rows), np.float32)
        cdef Py_ssize_t stripe, place, slot, n = 0, side_height = max(self.neighbour_height, 1)
        if (np.diff(starts, prepend=0, append=len(batches)) < 0).any():
            raise ValueError("The counts are damaged: their blocks do not add up. Count again.")
        for stripe in range(len(starts) - 1):
            for place in range(16 * starts[stripe], 16 * starts[stripe + 1]):
                slot = batches[place >> 4].contexts[place >> 2 & 3] - self.word_height
                if slot < 0:
                    columns[n] = (slot + self.word_height) * self.n_stripes + stripe
                else:
                    columns[n] = self.n_words + 2 * (slot % side_height * self.n_stripes + stripe) + slot // side_height
                rows[n] = batches[place >> 4].words[place & 15]
                counts[n] = glove_lengthen(batches[place >> 4].counts[place & 15])
                n += counts[n] > 0
        return np.asarray(rows)[:n], np.asarray(columns)[:n], np.asarray(counts)[:n]
