# cython: language_level=3, boundscheck=False, wraparound=False
"""The Python face of kernel.h."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free, malloc
from libc.string cimport memset
from positional cimport move_at

import numpy as np

include "ready_tasks.pxi"


cdef extern from "kernel.h" nogil:
    enum:
        GLOVE_ROW_PADDING
        GLOVE_MAX_ZERO_PAIRS
        GLOVE_MAX_ORDER_SIZE
        GLOVE_CYCLE
        GLOVE_FIT_CELLS
        GLOVE_FIT_BATCHES
        GLOVE_TALLY_BATCHES
        GLOVE_MULTIPLY_BATCHES

    ctypedef struct glove_cell:
        uint16_t row
        uint16_t column
        float count

    ctypedef struct glove_cell_batch:
        uint16_t contexts[4]
        uint16_t words[16]
        uint16_t counts[16]

    ctypedef struct glove_scalars:
        pass

    ctypedef struct glove_controls:
        pass

    ctypedef struct glove_slab:
        float *rows
        glove_scalars *scalars
        const glove_controls *controls
        const float *anchors

    ctypedef struct glove_settings:
        int pass_kind, vector_size, width, height, first_neighbour, order_size, epoch
        float rate, bias_rate, sum_start, damping, grad_clip, weight_decay
        float x_max, exponent, neighbour_weight, zero_pairs, zero_weight, zero_target
        uint8_t visits[512]

    ctypedef struct glove_block:
        const void *cells
        const float *weights
        int64_t n_cells
        glove_slab words, contexts
        uint64_t seed
        uint32_t *stamps
        double n_drawn
        const uint16_t *word_draws
        const uint16_t *context_draws
        uint64_t n_draws
        float *scratch

    ctypedef struct glove_totals:
        double n_cells, loss, null_loss, weight

    ctypedef glove_totals (*glove_fit)(const glove_block *, const glove_settings *) noexcept nogil
    glove_fit glove_find_variant(const char *name)
    glove_totals glove_run(glove_fit fit, const glove_block *block, const glove_settings *settings)
    float glove_lengthen(uint16_t shortened)
    void glove_survey(glove_slab slab, const float *shares, const float *shift, float *sum, int height, int width)


cdef enum:
    CACHE_LINE = 64


cdef struct Task:  # Train on one block of a stripe's cells.
    uint64_t seed
    double n_drawn
    int32_t round, stripe, block, word_slab, context_slab
    int32_t padding


cdef struct Source:  # A stripe's cells, in memory or else in a file.
    const char *cells
    const int64_t *starts
    int descriptor
    int64_t offset


CYCLE, ROW_PADDING = GLOVE_CYCLE, GLOVE_ROW_PADDING
FIT_CELLS, FIT_BATCHES = GLOVE_FIT_CELLS, GLOVE_FIT_BATCHES
TALLY_BATCHES, MULTIPLY_BATCHES = GLOVE_TALLY_BATCHES, GLOVE_MULTIPLY_BATCHES
TASK = np.dtype(
    [("seed", "u8"), ("n_drawn", "f8")]
    + [(name, "i4") for name in "round stripe block word_slab context_slab padding".split()]
)


def variants():
    """The variants that this CPU can run, fastest first."""
    return [name for name in ("avx512", "avx2", "neon", "portable") if glove_find_variant(name.encode()) != NULL]


def survey(slab, const float[::1] shift):
    """See glove_survey. Return the sum."""
    cdef const float[::1] shares = slab.shares
    cdef int height = slab.rows.shape[0], width = slab.rows.shape[1]
    cdef float[::1] total = np.zeros(width, np.float32)
    others = [array for array in (slab.scalars, slab.controls, slab.shares) if array is not None]
    if {len(array) for array in others} != {height} or (shift is not None and len(shift) != width):
        raise ValueError("The slab's arrays do not fit each other.")
    cdef const float *shift_or_null = NULL if shift is None else <float *>&shift[0]
    cdef glove_slab view = glove_slab(
        address(slab.rows), <glove_scalars *>address(slab.scalars), <glove_controls *>address(slab.controls), NULL
    )
    with nogil:
        glove_survey(view, &shares[0], shift_or_null, &total[0], height, width)
    return np.asarray(total)


def list_draws(const double[::1] masses not None):
    """Return as many sets of sixteen rows as there are rows, in which each is listed in proportion to its mass.

    A set has one row from each sixteenth of the total mass, so it is a fair sample by itself.
    """
    cdef Py_ssize_t height = masses.shape[0], row = 0, part, i
    cdef uint16_t[:, ::1] draws = np.zeros((height, 16), np.uint16)
    cdef double unit = np.sum(masses) / (16 * height), reached = masses[0]
    with nogil:
        for part in range(16):
            for i in range(height):
                while reached < (part * height + i + 0.5) * unit and row + 1 < height:
                    row += 1
                    reached += masses[row]
                draws[i, part] = row
    return np.asarray(draws)


@cython.final
cdef class Epoch:
    """Runs tasks that update slabs in place. Any number of threads may `work` on it; the result is the same.

    `totals` has a row for each task: its cells, their loss, their loss if all parameters were 0, and half their weight.
    `weighting` may be None, for the paper's function.
    """

    cdef glove_fit fit
    cdef glove_settings settings
    cdef glove_slab *slabs
    cdef const uint16_t **draws
    cdef Source *sources
    cdef Py_ssize_t item_size
    cdef const Task[::1] tasks
    cdef double[:, ::1] results
    cdef ReadyTasks ready
    cdef object weighting, owners
    cdef readonly object totals

    def __cinit__(self, slabs, stripes, tasks, str variant, dict settings, weighting):
        self.fit = glove_find_variant(variant.encode())
        if self.fit == NULL:
            raise ValueError(f"This CPU cannot run the {variant!r} kernel, only {', '.join(variants())}.")
        width = -(-settings["vector_size"] // ROW_PADDING) * ROW_PADDING
        self.settings = {**settings, "width": width, "height": len(slabs[0].rows)}
        if not 0 <= self.settings.zero_pairs <= GLOVE_MAX_ZERO_PAIRS:
            raise ValueError(f"zero_pairs must be between 0 and {GLOVE_MAX_ZERO_PAIRS}.")
        if not 0 <= self.settings.order_size <= GLOVE_MAX_ORDER_SIZE:
            raise ValueError(f"order_size must be between 0 and {GLOVE_MAX_ORDER_SIZE}.")
        if not all(0 < n <= GLOVE_CYCLE for n in settings["visits"]):
            raise ValueError(f"visits must be between 1 and {GLOVE_CYCLE}.")
        n_blocks = len(stripes[0].starts) - 1
        limits = {"stripe": len(stripes), "block": n_blocks, "word_slab": len(slabs), "context_slab": len(slabs)}
        if not all(0 <= tasks[name].min() <= tasks[name].max() < limit for name, limit in limits.items()):
            raise ValueError("A task lies outside the grid.")
        self.slabs = <glove_slab *>calloc(len(slabs), sizeof(glove_slab))
        self.sources = <Source *>calloc(len(stripes), sizeof(Source))
        self.draws = <const uint16_t **>calloc(len(slabs), sizeof(uint16_t *))
        if self.slabs == NULL or self.draws == NULL or self.sources == NULL:
            raise MemoryError()
        for i, slab in enumerate(slabs):
            self.slabs[i] = self.view_slab(slab, slabs[0])
            if self.settings.pass_kind == GLOVE_FIT_BATCHES:
                self.draws[i] = view_draws(slab.draws, self.settings.height)
        self.item_size = sizeof(glove_cell) if self.settings.pass_kind == GLOVE_FIT_CELLS else sizeof(glove_cell_batch)
        for i, stripe in enumerate(stripes):
            self.sources[i] = view_stripe(stripe, n_blocks, self.item_size)
        self.tasks, self.weighting, self.owners = tasks, weighting, (list(slabs), list(stripes))
        self.results = self.totals = np.zeros((len(tasks), 4))
        self.ready = ReadyTasks(tasks["word_slab"], tasks["context_slab"], len(slabs))

    def __dealloc__(self):
        free(self.slabs)
        free(self.draws)
        free(self.sources)

    def work(self):
        """Run tasks until all are finished, or the epoch is cancelled, as it is by an error."""
        cdef Py_ssize_t task = NONE
        try:
            with nogil:
                while True:
                    task = self.ready.next(task)
                    if task == NONE:
                        break
                    self.run(task)
        finally:
            self.cancel()

    @property
    def share_done(self):
        return 1 - self.ready.n_unfinished / <double>self.tasks.shape[0]

    def cancel(self):
        """Let each thread finish its block, and no more."""
        with nogil:
            self.ready.cancel()

    cdef glove_slab view_slab(self, slab, first) except *:
        height, width = self.settings.height, self.settings.width
        is_product = self.settings.pass_kind == GLOVE_MULTIPLY_BATCHES
        row_length = width * (1 + (self.settings.pass_kind == GLOVE_FIT_CELLS))
        n_anchors = self.settings.first_neighbour if is_product else height
        shapes = (height, row_length), (height, 4), (height, 2), (n_anchors, width)
        for array, other, shape in zip(slab[:4], first, shapes):
            if (array is None) != (other is None) or (array is not None and array.shape != shape):
                raise ValueError("The slabs and the settings do not fit each other.")
        if is_product and (slab.anchors is None or not 0 < n_anchors <= height):
            raise ValueError("A product needs factors for some of the slab's rows.")
        if not is_product and slab.anchors is not None and slab.controls is None:
            raise ValueError("Anchors need controls.")
        return glove_slab(
            address(slab.rows), <glove_scalars *>address(slab.scalars), <glove_controls *>address(slab.controls),
            address(slab.anchors),
        )

    cdef int run(self, Py_ssize_t number) except -1 nogil:
        cdef Task task = self.tasks[number]
        cdef Source source = self.sources[task.stripe]
        cdef int64_t first = source.starts[task.block], n_items = source.starts[task.block + 1] - first
        if not (n_items or task.n_drawn):
            return 0
        cdef glove_block block
        cdef glove_totals totals
        cdef bint is_batched = self.settings.pass_kind != GLOVE_FIT_CELLS
        block.words, block.contexts = self.slabs[task.word_slab], self.slabs[task.context_slab]
        block.n_cells, block.seed, block.weights = n_items, task.seed, NULL
        block.n_drawn, block.n_draws = task.n_drawn, self.settings.height
        block.word_draws = self.draws[task.word_slab]
        block.context_draws = self.draws[task.context_slab] + 16 * self.settings.height
        cdef char *scratch = <char *>(
            malloc(32 * self.settings.width * sizeof(float) + CACHE_LINE) if is_batched
            else calloc(self.settings.height, sizeof(uint32_t))
        )
        block.stamps, block.scratch = <uint32_t *>scratch, <float *>(scratch + -<size_t>scratch % CACHE_LINE)
        cdef char *read = NULL
        cdef float *weights = NULL
        try:
            if scratch == NULL:
                raise MemoryError()
            if source.descriptor < 0:
                block.cells = source.cells + first * self.item_size
            else:
                block.cells = read = <char *>allocate(n_items * self.item_size)
                move_at(source.descriptor, read, n_items * self.item_size, source.offset + first * self.item_size, False)
            # A product passes over the cells outside its slabs.
            if (
                self.settings.pass_kind != GLOVE_MULTIPLY_BATCHES
                and largest_index(block.cells, n_items, is_batched) >= self.settings.height
            ):
                raise ValueError("A cell lies outside its block.")
            if self.weighting is not None and n_items:
                block.weights = weights = <float *>allocate(n_items * (16 if is_batched else 1) * sizeof(float))
                self.weigh(weights, copy_counts(weights, block.cells, n_items, is_batched))
            totals = glove_run(self.fit, &block, &self.settings)
        finally:
            free(scratch)
            free(read)
            free(weights)
        self.results[number, 0], self.results[number, 1] = totals.n_cells, totals.loss
        self.results[number, 2], self.results[number, 3] = totals.null_loss, totals.weight
        return 0

    cdef int weigh(self, float *counts, Py_ssize_t n) except -1 with gil:
        """Replace counts with their weights."""
        view = np.asarray(<float[:n]>counts)
        is_used = view > 0
        view[is_used] = self.weighting(view[is_used])
        return 0


cdef void *allocate(size_t size) except NULL nogil:
    cdef void *memory = malloc(size + 1)
    if memory == NULL:
        with gil:
            raise MemoryError()
    return memory


cdef uint16_t largest_index(const void *items, int64_t n_items, bint is_batched) noexcept nogil:
    cdef const glove_cell *cells = <const glove_cell *>items
    cdef const glove_cell_batch *batches = <const glove_cell_batch *>items
    cdef uint16_t top = 0
    cdef uint16_t[16] tops
    cdef int64_t i, lane
    if not is_batched:
        for i in range(n_items):
            top = max(top, cells[i].row, cells[i].column)
        return top
    memset(tops, 0, sizeof(tops))
    for i in range(n_items):
        top = max(top, batches[i].contexts[0], batches[i].contexts[1], batches[i].contexts[2], batches[i].contexts[3])
        for lane in range(16):
            tops[lane] = max(tops[lane], batches[i].words[lane])
    for lane in range(16):
        top = max(top, tops[lane])
    return top


cdef int64_t copy_counts(float *out, const void *items, int64_t n_items, bint is_batched) noexcept nogil:
    cdef int64_t i
    if is_batched:
        for i in range(16 * n_items):
            out[i] = glove_lengthen((<const glove_cell_batch *>items)[i >> 4].counts[i & 15])
        return 16 * n_items
    for i in range(n_items):
        out[i] = (<const glove_cell *>items)[i].count
    return n_items


cdef float *address(float[:, ::1] array) noexcept:
    return NULL if array is None else &array[0, 0]


cdef const uint16_t *view_draws(const uint16_t[:, :, ::1] draws, Py_ssize_t height) except NULL:
    if draws is None or np.shape(draws) != (2, height, 16) or np.max(draws) >= height:
        raise ValueError("The draws do not fit their slab.")
    return &draws[0, 0, 0]


cdef Source view_stripe(stripe, Py_ssize_t n_blocks, Py_ssize_t item_size) except *:
    cdef const int64_t[::1] starts = stripe.starts
    cdef Py_ssize_t block
    cdef bint is_whole = len(starts) == n_blocks + 1 and 0 <= starts[0] and starts[n_blocks] <= len(stripe.cells)
    for block in range(n_blocks):
        is_whole = is_whole and starts[block] <= starts[block + 1]
    if not is_whole or stripe.cells.dtype.itemsize != item_size:
        raise ValueError("The counts are damaged: their blocks do not add up. Count again.")
    if not isinstance(stripe.cells, np.ndarray):
        return Source(NULL, &starts[0], stripe.cells.descriptor, stripe.cells.offset)
    cdef const uint8_t[::1] cells = stripe.cells.view(np.uint8)
    return Source(<const char *>&cells[0], &starts[0], -1, 0)
