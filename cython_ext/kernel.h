/* AdaGrad over one block of cells, in a variant for each instruction set.
 *
 * simd.h defines the vector operations of one instruction set and kernel_body.h is the algorithm in terms of them;
 * both are included once per variant. docs/method.md gives the mathematics.
 */
#ifndef GLOVE_KERNEL_H
#define GLOVE_KERNEL_H

#include <math.h>
#include <stddef.h>
#include <string.h>

#include "batches.h"
#include "bits.h"

#define GLOVE_ROW_PADDING 16 /* floats; a multiple of every vector width */
#define GLOVE_CYCLE 128      /* epochs */
#define GLOVE_MAX_ZERO_PAIRS 20
#define GLOVE_MAX_ORDER_SIZE 4 /* fits the narrowest vector width */

typedef struct {
    uint16_t row, column;
    float count;
} glove_cell;

/* AdaGrad's sums leave out their starting values, beside which float32 would round small terms away. */
typedef struct {
    float bias, bias_sum, row_sum, padding;
} glove_scalars;

enum { GLOVE_BIAS, GLOVE_BIAS_SUM, GLOVE_ROW_SUM, GLOVE_PADDING };

typedef struct {
    float rate;   /* multiplies the steps of the vector; 0 freezes it */
    float anchor; /* strength of the pull towards its anchor */
} glove_controls;

/* The parameters of one stripe. */
typedef struct {
    float *rows; /* a row is `width` values, followed by `width` sums under per-coordinate AdaGrad */
    glove_scalars *scalars;
    const glove_controls *controls; /* NULL on both sides or on neither */
    const float *anchors;           /* likewise; `width` values a row. See also multiply_batches. */
} glove_slab;

enum { GLOVE_FIT_CELLS, GLOVE_FIT_BATCHES, GLOVE_TALLY_BATCHES, GLOVE_MULTIPLY_BATCHES };

typedef struct {
    int pass_kind, vector_size, width, height;
    int first_neighbour; /* the row of a slab at which its words end */
    int order_size;      /* so many first coordinates count only where the context is a neighbour */
    float rate, bias_rate, sum_start, damping, grad_clip, weight_decay;
    float x_max, exponent, neighbour_weight;
    float zero_pairs, zero_weight, zero_target;
    int epoch;
    uint8_t visits[512]; /* in a cycle, for a quad whose greatest count starts with these bits */
} glove_settings;

typedef struct {
    const void *cells;    /* of glove_cell, with distinct columns in a run of one row, or of glove_cell_batch */
    const float *weights; /* NULL for the paper's weighting function */
    int64_t n_cells;      /* or batches */
    glove_slab words, contexts;
    uint64_t seed;

    /* For single cells. */
    uint32_t *stamps; /* `height` zeros, used as scratch space */

    /* For batches. */
    double n_drawn;                             /* pairs */
    const uint16_t *word_draws, *context_draws; /* each `n_draws` sets of sixteen rows */
    uint64_t n_draws;
    float *scratch; /* 32 rows */
} glove_block;

/* Over observed cells: their number, and the sums of f e^2 / 2, of f target^2 / 2 and of f / 2. */
typedef struct {
    double n_cells, loss, null_loss, weight;
} glove_totals;

typedef glove_totals (*glove_fit)(const glove_block *, const glove_settings *);

#define GLOVE_PASTE(name, variant) glove_##name##_##variant
#define GLOVE_EXPAND(name, variant) GLOVE_PASTE(name, variant)
#define NAMED(name) GLOVE_EXPAND(name, VARIANT)

#include "pairs.h"

#include "centring.h"
#include "decoding.h"

#define VARIANT portable
#include "kernel_body.h"

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define GLOVE_X86
#include <immintrin.h>
#define VARIANT avx2
#define SIMD_AVX2
#include "kernel_body.h"
#undef SIMD_AVX2
#define VARIANT avx512
#define SIMD_AVX512
#include "kernel_body.h"
#undef SIMD_AVX512
#elif defined(__aarch64__) || defined(_M_ARM64)
#define GLOVE_ARM
#include <arm_neon.h>
#define VARIANT neon
#define SIMD_NEON
#include "kernel_body.h"
#undef SIMD_NEON
#endif

#include "cpu.h"

/* The variant with this name, or NULL if this CPU cannot run it. */
static glove_fit glove_find_variant(const char *name) {
#if defined(GLOVE_X86)
    if (!strcmp(name, "avx512") && glove_has_avx512()) return glove_fit_avx512;
    if (!strcmp(name, "avx2") && glove_has_avx2()) return glove_fit_avx2;
#elif defined(GLOVE_ARM)
    if (!strcmp(name, "neon")) return glove_fit_neon;
#endif
    return strcmp(name, "portable") ? NULL : glove_fit_portable;
}

static glove_totals glove_run(glove_fit fit, const glove_block *block, const glove_settings *settings) {
    uint64_t mode = glove_flush_subnormals();
    glove_totals totals = fit(block, settings);
    glove_restore_mode(mode);
    return totals;
}

#endif
