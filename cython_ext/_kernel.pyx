# cython: language_level=3, boundscheck=False, wraparound=False
"""The Python face of kernel.h."""

from libc.stdint cimport int64_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free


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

    ctypedef struct glove_stripe:
        float *rows
        glove_scalars *scalars
        const glove_controls *controls
        const float *anchors

    ctypedef struct glove_settings:
        int per_coordinate, size, width, height
        float rate, bias_rate, sum_start, damping, clip, decay, x_max, exponent, zero_pairs, zero_weight, zero_target

    ctypedef struct glove_block:
        const glove_cell *cells
        const float *weights
        int64_t n_cells
        glove_stripe words, contexts
        uint64_t seed
        int fresh
        uint32_t *stamps

    ctypedef struct glove_totals:
        double loss, null_loss, weight

    ctypedef glove_totals (*glove_fit)(const glove_block *, const glove_settings *) noexcept nogil
    glove_fit glove_find_variant(const char *name)
    glove_totals glove_run(glove_fit fit, const glove_block *block, const glove_settings *settings)


ROW_PADDING = GLOVE_ROW_PADDING
MAX_ZERO_PAIRS = GLOVE_MAX_ZERO_PAIRS


def variants():
    """The variants that this CPU can run, fastest first."""
    return [name for name in ("avx512", "avx2", "neon", "portable") if glove_find_variant(name.encode()) != NULL]


cdef class Side:
    """Stripes of the word side or of the context side. All arrays have the shape (n_stripes, height, ...)."""

    cdef float[:, :, ::1] rows, scalars
    cdef const float[:, :, ::1] controls, anchors

    def __cinit__(self, rows not None, scalars not None, controls=None, anchors=None):
        for array, length in (scalars, 4), (controls, 2):
            if array is not None and array.shape != (*rows.shape[:2], length):
                raise ValueError(f"An array of shape {array.shape} does not go with rows of shape {rows.shape}.")
        if anchors is not None and (controls is None or anchors.shape[:2] != rows.shape[:2]):
            raise ValueError("Anchors need controls, and the shape of the rows.")
        self.rows, self.scalars, self.controls, self.anchors = rows, scalars, controls, anchors

    cdef glove_stripe stripe(self, Py_ssize_t i) except *:
        cdef glove_stripe stripe
        if not 0 <= i < self.rows.shape[0]:
            raise IndexError(f"There is no stripe {i}.")
        stripe.rows = &self.rows[i, 0, 0]
        stripe.scalars = <glove_scalars *>&self.scalars[i, 0, 0]
        stripe.controls = NULL if self.controls is None else <glove_controls *>&self.controls[i, 0, 0]
        stripe.anchors = NULL if self.anchors is None else <float *>&self.anchors[i, 0, 0]
        return stripe


cdef class Kernel:
    """Updates two sides in place. Threads may share it, for blocks that have no stripe in common."""

    cdef glove_fit fit
    cdef glove_settings settings
    cdef Side words, contexts

    def __cinit__(self, Side words not None, Side contexts not None, str variant, dict settings):
        cdef Side side
        self.fit = glove_find_variant(variant.encode())
        if self.fit == NULL:
            raise ValueError(f"This CPU cannot run the {variant!r} kernel, only {', '.join(variants())}.")
        width = -(-settings["size"] // ROW_PADDING) * ROW_PADDING
        self.settings = {**settings, "width": width, "height": words.rows.shape[1]}
        if not 0 <= self.settings.zero_pairs <= GLOVE_MAX_ZERO_PAIRS:
            raise ValueError(f"zero_pairs must be between 0 and {MAX_ZERO_PAIRS}.")
        for side in words, contexts:
            if (
                side.rows.shape[1] != self.settings.height
                or side.rows.shape[2] != width * (2 if self.settings.per_coordinate else 1)
                or (side.controls is None) != (words.controls is None)
                or (side.anchors is None) != (words.anchors is None)
                or (side.anchors is not None and side.anchors.shape[2] != width)
            ):
                raise ValueError("The two sides and the settings do not fit each other.")
        self.words, self.contexts = words, contexts

    def fit_block(
        self, const glove_cell[::1] cells not None, const float[::1] weights, Py_ssize_t word_stripe,
        Py_ssize_t context_stripe, uint64_t seed, bint fresh,
    ):
        """Train on the cells in order. Return their loss, their loss if all parameters were 0, and half their weight.

        `weights` may be None, for the paper's. `fresh` must be true for a context stripe's first block.
        """
        cdef glove_block block
        cdef glove_totals totals
        cdef uint16_t top = 0
        cdef Py_ssize_t i
        if weights is not None and weights.shape[0] != cells.shape[0]:
            raise ValueError("There must be one weight for each cell.")
        block.cells, block.n_cells, block.seed, block.fresh = &cells[0], cells.shape[0], seed, fresh
        block.weights = NULL if weights is None else <float *>&weights[0]
        block.words, block.contexts = self.words.stripe(word_stripe), self.contexts.stripe(context_stripe)
        with nogil:
            for i in range(block.n_cells):
                top = max(top, block.cells[i].row, block.cells[i].column)
            if top >= self.settings.height:
                raise ValueError("A cell lies outside its block.")
            block.stamps = <uint32_t *>calloc(self.settings.height, sizeof(uint32_t))
            if block.stamps == NULL:
                raise MemoryError()
            totals = glove_run(self.fit, &block, &self.settings)
            free(block.stamps)
        return totals.loss, totals.null_loss, totals.weight
