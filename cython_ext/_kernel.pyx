# cython: language_level=3, boundscheck=False, wraparound=False
"""The Python face of kernel.h."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free, malloc
from positional cimport move_at

import numpy as np

include "ready_tasks.pxi"


cdef extern from "kernel.h" nogil:
    enum:
        GLOVE_ROW_PADDING
        GLOVE_MAX_ZERO_PAIRS

    ctypedef struct glove_cell:
        uint16_t row
        uint16_t column
        float count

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
        int per_coordinate, vector_size, width, height
        float rate, bias_rate, sum_start, damping, grad_clip, weight_decay
        float x_max, exponent, zero_pairs, zero_weight, zero_target

    ctypedef struct glove_block:
        const glove_cell *cells
        const float *weights
        int64_t n_cells
        glove_slab words, contexts
        uint64_t seed
        int fresh
        uint32_t *stamps

    ctypedef struct glove_totals:
        double loss, null_loss, weight

    ctypedef glove_totals (*glove_fit)(const glove_block *, const glove_settings *) noexcept nogil
    glove_fit glove_find_variant(const char *name)
    glove_totals glove_run(glove_fit fit, const glove_block *block, const glove_settings *settings)


cdef struct Task:  # Train on one block of a stripe's cells.
    uint64_t seed
    int32_t round, stripe, block, word_slab, context_slab
    int32_t fresh  # whether it is the first of an epoch to use the context slab


cdef struct Source:  # A stripe's cells, in memory or else in a file.
    const glove_cell *cells
    const int64_t *starts
    int descriptor
    int64_t offset


ROW_PADDING = GLOVE_ROW_PADDING
TASK = np.dtype(
    [("seed", "u8")] + [(name, "i4") for name in "round stripe block word_slab context_slab fresh".split()]
)


def variants():
    """The variants that this CPU can run, fastest first."""
    return [name for name in ("avx512", "avx2", "neon", "portable") if glove_find_variant(name.encode()) != NULL]


@cython.final
cdef class Epoch:
    """Runs tasks that update slabs in place. Any number of threads may `work` on it; the result is the same.

    `totals` has a row for each task: its cells, their loss, their loss if all parameters were 0, and half their weight.
    `weighting` may be None, for the paper's function.
    """

    cdef glove_fit fit
    cdef glove_settings settings
    cdef glove_slab *slabs
    cdef Source *sources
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
        n_blocks = len(stripes[0].starts) - 1
        limits = {"stripe": len(stripes), "block": n_blocks, "word_slab": len(slabs), "context_slab": len(slabs)}
        if not all(0 <= tasks[name].min() <= tasks[name].max() < limit for name, limit in limits.items()):
            raise ValueError("A task lies outside the grid.")
        self.slabs = <glove_slab *>calloc(len(slabs), sizeof(glove_slab))
        self.sources = <Source *>calloc(len(stripes), sizeof(Source))
        if self.slabs == NULL or self.sources == NULL:
            raise MemoryError()
        for i, slab in enumerate(slabs):
            self.slabs[i] = self.view_slab(slab, slabs[0])
        for i, stripe in enumerate(stripes):
            self.sources[i] = view_stripe(stripe, n_blocks)
        self.tasks, self.weighting, self.owners = tasks, weighting, (list(slabs), list(stripes))
        self.results = self.totals = np.zeros((len(tasks), 4))
        self.ready = ReadyTasks(tasks["word_slab"], tasks["context_slab"], len(slabs))

    def __dealloc__(self):
        free(self.slabs)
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

    def cancel(self):
        """Let each thread finish its block, and no more."""
        with nogil:
            self.ready.cancel()

    cdef glove_slab view_slab(self, slab, first) except *:
        height, width = self.settings.height, self.settings.width
        for array, other, length in zip(slab, first, (width * (1 + self.settings.per_coordinate), 4, 2, width)):
            if (array is None) != (other is None) or (array is not None and array.shape != (height, length)):
                raise ValueError("The slabs and the settings do not fit each other.")
        if slab.anchors is not None and slab.controls is None:
            raise ValueError("Anchors need controls.")
        return glove_slab(
            address(slab.rows), <glove_scalars *>address(slab.scalars), <glove_controls *>address(slab.controls),
            address(slab.anchors),
        )

    cdef int run(self, Py_ssize_t number) except -1 nogil:
        cdef Task task = self.tasks[number]
        cdef Source source = self.sources[task.stripe]
        cdef int64_t first = source.starts[task.block], i
        cdef glove_block block
        cdef glove_totals totals
        cdef uint16_t top = 0
        block.n_cells = source.starts[task.block + 1] - first
        if not block.n_cells and not task.fresh:
            return 0
        block.words, block.contexts = self.slabs[task.word_slab], self.slabs[task.context_slab]
        block.seed, block.fresh, block.weights = task.seed, task.fresh, NULL
        block.stamps = <uint32_t *>calloc(self.settings.height, sizeof(uint32_t))
        # For cells that are read from a file, and for a user's weights. Its pages cost nothing unless they are used.
        cdef glove_cell *buffer = <glove_cell *>malloc((block.n_cells + 1) * (sizeof(glove_cell) + sizeof(float)))
        try:
            if block.stamps == NULL or buffer == NULL:
                raise MemoryError()
            block.cells = buffer if source.cells == NULL else source.cells + first
            if source.cells == NULL:
                move_at(
                    source.descriptor, buffer, block.n_cells * sizeof(glove_cell),
                    source.offset + first * sizeof(glove_cell), False,
                )
            for i in range(block.n_cells):
                top = max(top, block.cells[i].row, block.cells[i].column)
            if top >= self.settings.height:
                raise ValueError("A cell lies outside its block.")
            if self.weighting is not None and block.n_cells:
                block.weights = <float *>(buffer + block.n_cells)
                for i in range(block.n_cells):
                    (<float *>block.weights)[i] = block.cells[i].count
                self.weigh(<float *>block.weights, block.n_cells)
            totals = glove_run(self.fit, &block, &self.settings)
        finally:
            free(block.stamps)
            free(buffer)
        self.results[number, 0], self.results[number, 1] = block.n_cells, totals.loss
        self.results[number, 2], self.results[number, 3] = totals.null_loss, totals.weight
        return 0

    cdef int weigh(self, float *counts, Py_ssize_t n) except -1 with gil:
        """Replace counts with their weights."""
        view = np.asarray(<float[:n]>counts)
        view[:] = self.weighting(view.copy())
        return 0


cdef float *address(float[:, ::1] array) noexcept:
    return NULL if array is None else &array[0, 0]


cdef Source view_stripe(stripe, Py_ssize_t n_blocks) except *:
    cdef const int64_t[::1] starts = stripe.starts
    cdef const glove_cell[::1] cells
    if len(starts) != n_blocks + 1 or (np.diff(starts, prepend=0, append=len(stripe.cells)) < 0).any():
        raise ValueError("The counts are damaged: their blocks do not add up. Count again.")
    if not isinstance(stripe.cells, np.ndarray):
        return Source(NULL, &starts[0], stripe.cells.descriptor, stripe.cells.offset)
    cells = stripe.cells
    return Source(&cells[0], &starts[0], -1, 0)
