/* The update with one AdaGrad sum a row, in terms of simd.h. Part of kernel_body.h.
 *
 * Observed cells come in batches of sixteen. Drawn pairs come in tiles of sixteen contexts by sixteen words, which are
 * three small matrix products. All errors of a batch or tile are measured before anything moves, and every change is
 * added to what is there, so a word may appear twice, or on both sides. Lengths are measured too: carried along
 * from step to step, they would drift when rows repeat, and then fail to damp the steps.
 */

/* One wide for each field of the glove_scalars of LANES rows. */
OP void NAMED(gather)(wide *fields, const glove_scalars *scalars, const uint16_t *indices) {
    quad parts[QUADS];
    int q;
    FOUR(for (q = 0; q < QUADS; q++) parts[q] = QUAD(load)(&scalars[indices[4 * q + k]].bias);
         fields[k] = WIDE(join)(parts);)
    WIDE(transpose)(fields);
}

OP float NAMED(sum_of)(wide values) { return QUAD(first)(QUAD(total)(WIDE(fold)(values))); }

/* The sums of four wides, each still split among the quads. */
OP wide NAMED(quad_sums)(const wide *four) {
    return WIDE(add_halves)(WIDE(add_pairs)(four[0], four[1]), WIDE(add_pairs)(four[2], four[3]));
}

/* AdaGrad's step size, kept below 1 / (damping x curvature) so that an early or lucky large step cannot overshoot. */
OP wide NAMED(step_sizes)(wide sum, wide curvature, const glove_settings *settings) {
    const wide floor = WIDE(mul)(WIDE(all)(settings->rate * settings->damping), curvature);
    sum = WIDE(add)(sum, WIDE(all)(settings->sum_start));
    return WIDE(mul)(WIDE(all)(settings->rate), WIDE(rsqrt)(WIDE(fma)(floor, floor, sum)));
}

/* Turn the sums of a row's gradients, of their squares, and of those times the other side's norm2 into changes to its
 * glove_scalars. */
OP void NAMED(change_scalars)(wide *changes, const wide *fields, wide gradient, wide square, wide scaled_square,
                              const glove_settings *settings) {
    const wide bias_sum = WIDE(add)(WIDE(add)(fields[GLOVE_BIAS_SUM], square), WIDE(all)(1));
    changes[GLOVE_BIAS] = WIDE(mul)(WIDE(mul)(WIDE(all)(-settings->bias_rate), gradient), WIDE(rsqrt)(bias_sum));
    changes[GLOVE_BIAS_SUM] = square;
    changes[GLOVE_ROW_SUM] = WIDE(mul)(scaled_square, WIDE(all)(1.f / (float)settings->vector_size));
    changes[GLOVE_PADDING] = WIDE(all)(0);
}

OP wide NAMED(locked)(wide sizes, const glove_controls *controls, const uint16_t *indices, int repeats) {
    float rates[LANES];
    int i;
    for (i = 0; i < LANES; i++) rates[i] = controls[indices[i / repeats]].rate;
    return WIDE(mul)(sizes, WIDE(load)(rates));
}

/* Of sixteen rows, place 4 q + k is at `changes[k][4 q]`. */
OP void NAMED(add_scalars)(glove_scalars *scalars, float changes[4][16], const uint16_t *indices, int q) {
    FOUR(float *at = &scalars[indices[4 * q + k]].bias;
         QUAD(store)(at, QUAD(add)(QUAD(load)(at), QUAD(load)(&changes[k][4 * q])));)
}

/* ---- Observed cells ---- */

/* A word becomes w_keep w - w_step c, and a context c_keep c - sum(c_step w). */
typedef struct {
    float w_changes[4][16], c_changes[16], w_keep[16], w_step[16], c_keep[16], c_step[16], w_pull[16], c_pull[16];
} NAMED(steps);

/* Decide the steps of the LANES cells from `first` on, and return their weighted squared errors. */
OP wide NAMED(decide_cells)(NAMED(steps) *steps, const glove_cell_batch *batch, int first, const float *targets,
                            const float *weights, const glove_block *block, const glove_settings *settings) {
    const wide weight = WIDE(load)(weights + first), one = WIDE(all)(1), decay = WIDE(all)(settings->weight_decay);
    const uint16_t *contexts = batch->contexts + first / 4, *words = batch->words + first;
    wide sums[QUADS], w_norms[QUADS], c_norms[QUADS], w[4], c[4], changes[4];
    wide w_norm2, c_norm2, error, gradient, square, total_weight, w_size, c_size;
    quad parts[QUADS];
    ptrdiff_t q, d;
    UNROLLED for (q = 0; q < QUADS; q++) {
        const float *context = block->contexts.rows + (size_t)contexts[q] * settings->width, *word[4];
        const wide masked = WIDE(mul)(WIDE(load)(glove_mask(contexts[q], settings)), WIDE(load)(context));
        wide products[4], squares[4];
        FOUR(word[k] = block->words.rows + (size_t)words[4 * q + k] * settings->width;
             products[k] = WIDE(mul)(masked, WIDE(load)(word[k]));
             squares[k] = WIDE(mul)(WIDE(load)(word[k]), WIDE(load)(word[k]));)
        c_norms[q] = WIDE(mul)(masked, masked);
        for (d = LANES; d < settings->vector_size; d += LANES) {
            const wide value = WIDE(load)(context + d);
            c_norms[q] = WIDE(fma)(value, value, c_norms[q]);
            FOUR(wide other = WIDE(load)(word[k] + d);
                 HOLD(other);
                 products[k] = WIDE(fma)(value, other, products[k]);
                 squares[k] = WIDE(fma)(other, other, squares[k]);)
        }
        sums[q] = NAMED(quad_sums)(products);
        w_norms[q] = NAMED(quad_sums)(squares);
        parts[q] = QUAD(load)(&block->contexts.scalars[contexts[q]].bias);
    }
    w_norm2 = WIDE(fold_each)(w_norms);
    c_norm2 = WIDE(total)(WIDE(fold_each)(c_norms));
    FOUR(c[k] = WIDE(join)(parts);)
    WIDE(transpose)(c);
    NAMED(gather)(w, block->words.scalars, words);

    error = WIDE(sub)(WIDE(add)(w[GLOVE_BIAS], c[GLOVE_BIAS]), WIDE(load)(targets + first));
    error = WIDE(add)(WIDE(fold_each)(sums), error);
    gradient = WIDE(mul)(weight, error);
    square = WIDE(mul)(gradient, gradient);
    total_weight = WIDE(total)(weight);

    NAMED(change_scalars)(changes, c, WIDE(total)(gradient), WIDE(total)(square),
                          WIDE(total)(WIDE(mul)(square, w_norm2)), settings);
    c_size = NAMED(step_sizes)(WIDE(add)(c[GLOVE_ROW_SUM], changes[GLOVE_ROW_SUM]),
                               WIDE(total)(WIDE(mul)(weight, w_norm2)), settings);
    WIDE(transpose)(changes);
    WIDE(store)(steps->c_changes + first, changes[0]);

    NAMED(change_scalars)(changes, w, gradient, square, WIDE(mul)(square, c_norm2), settings);
    w_size = NAMED(step_sizes)(WIDE(add)(w[GLOVE_ROW_SUM], changes[GLOVE_ROW_SUM]), WIDE(mul)(weight, c_norm2), settings);
    if (block->words.controls) {
        w_size = NAMED(locked)(w_size, block->words.controls, words, 1);
        c_size = NAMED(locked)(c_size, block->contexts.controls, contexts, 4);
        WIDE(store)(steps->w_pull + first, WIDE(mul)(w_size, weight));
        WIDE(store)(steps->c_pull + first, WIDE(mul)(c_size, total_weight));
    }
    WIDE(store)(steps->w_keep + first, WIDE(fms)(w_size, WIDE(mul)(decay, weight), one));
    WIDE(store)(steps->w_step + first, WIDE(mul)(w_size, gradient));
    WIDE(store)(steps->c_keep + first, WIDE(fms)(c_size, WIDE(mul)(decay, total_weight), one));
    WIDE(store)(steps->c_step + first, WIDE(mul)(c_size, gradient));
    WIDE(transpose)(changes);
    FOUR(WIDE(store)(steps->w_changes[k] + first, changes[k]);)
    return WIDE(mul)(gradient, error);
}

/* Of a quad's rows, the LANES values from `d` on. */
OP void NAMED(update_wide)(float *context, float *const *word, ptrdiff_t d, wide c_keep, const wide *c_step, const wide *w_keep,
                           const wide *w_step) {
    wide old_c = WIDE(load)(context + d), new_c;
    HOLD(old_c);
    new_c = WIDE(mul)(c_keep, old_c);
    FOUR(wide old_w = WIDE(load)(word[k] + d);
         HOLD(old_w);
         new_c = WIDE(fms)(c_step[k], old_w, new_c);
         WIDE(store)(word[k] + d, WIDE(fms)(w_step[k], old_c, WIDE(mul)(w_keep[k], old_w)));)
    WIDE(store)(context + d, new_c);
}

OP void NAMED(update_quad)(NAMED(steps) *steps, const glove_cell_batch *batch, const glove_cell_batch *later, int q,
                           const glove_block *block, const glove_settings *settings) {
    const size_t width = settings->width;
    const wide mask = WIDE(load)(glove_mask(batch->contexts[q], settings));
    float *context = block->contexts.rows + batch->contexts[q] * width, *word[4];
    float *scalars = &block->contexts.scalars[batch->contexts[q]].bias, keep = steps->c_keep[4 * q], own_step = 0;
    const float *later_context = block->contexts.rows + later->contexts[q] * width, *later_word[4];
    wide w_keep[4], w_step[4], c_step[4], w_masked[4], c_masked[4], c_keep;
    ptrdiff_t d;
    FOUR(word[k] = block->words.rows + batch->words[4 * q + k] * width;
         later_word[k] = block->words.rows + later->words[4 * q + k] * width;
         w_keep[k] = WIDE(all)(steps->w_keep[4 * q + k]); w_step[k] = WIDE(all)(steps->w_step[4 * q + k]);
         c_step[k] = WIDE(all)(steps->c_step[4 * q + k]);
         w_masked[k] = WIDE(mul)(mask, w_step[k]); c_masked[k] = WIDE(mul)(mask, c_step[k]);)
    /* The context is stored last. Where it is also one of the words, it must take that word's step too. */
    if (block->words.rows == block->contexts.rows) {
        FOUR(if (word[k] == context) {
            keep += steps->w_keep[4 * q + k] - 1;
            own_step += steps->w_step[4 * q + k];
        })
    }
    glove_prefetch(later_context);
    FOUR(glove_prefetch(later_word[k]);
         glove_prefetch(block->words.scalars + later->words[4 * q + k]);)
    c_keep = WIDE(fms)(mask, WIDE(all)(own_step), WIDE(all)(keep));
    NAMED(update_wide)(context, word, 0, c_keep, c_masked, w_keep, w_masked);
    c_keep = WIDE(all)(keep - own_step);
    for (d = LANES; d < settings->vector_size; d += LANES) {
        if (LANES == 16 || d % 16 == 0) {
            glove_prefetch(later_context + d);
            FOUR(glove_prefetch(later_word[k] + d);)
        }
        NAMED(update_wide)(context, word, d, c_keep, c_step, w_keep, w_step);
    }
    NAMED(add_scalars)(block->words.scalars, steps->w_changes, batch->words, q);
    QUAD(store)(scalars, QUAD(add)(QUAD(load)(scalars), QUAD(load)(steps->c_changes + 4 * q)));
    if (!block->words.anchors) return;
    NAMED(pull)(&block->contexts, batch->contexts[q], context, steps->c_pull[4 * q], settings);
    FOUR(NAMED(pull)(&block->words, batch->words[4 * q + k], word[k], steps->w_pull[4 * q + k], settings);)
}

/* ---- Drawn pairs ---- */

typedef struct {
    const glove_slab *slab;
    const uint16_t *indices;
    const float *masks[16];
    float *copy; /* LANES values of each of the sixteen rows, then their next LANES, and so on */
    float fields[4][16], gradients[16], squares[16], keep[16], step[16], changes[4][16], total_norm2;
} NAMED(tile_side);

OP void NAMED(copy_side)(NAMED(tile_side) *side, const glove_settings *settings) {
    wide fields[4], sums[QUADS], total = WIDE(all)(0);
    ptrdiff_t first, q, d;
    for (first = 0; first < 16; first += LANES) {
        UNROLLED for (q = 0; q < QUADS; q++) {
            const float *row[4];
            wide norms[4];
            FOUR(row[k] = side->slab->rows + (size_t)side->indices[first + 4 * q + k] * settings->width;
                 norms[k] = WIDE(all)(0);)
            for (d = 0; d < settings->vector_size; d += LANES) {
                FOUR(const wide value = WIDE(load)(row[k] + d);
                     norms[k] = WIDE(fma)(value, value, norms[k]);
                     WIDE(store)(side->copy + 16 * d + (first + 4 * q + k) * LANES, value);)
            }
            FOUR(WIDE(store)(side->copy + (first + 4 * q + k) * LANES,
                             WIDE(mul)(WIDE(load)(side->masks[first + 4 * q + k]), WIDE(load)(row[k])));)
            sums[q] = NAMED(quad_sums)(norms);
        }
        NAMED(gather)(fields, side->slab->scalars, side->indices + first);
        total = WIDE(add)(total, WIDE(fold_each)(sums));
        FOUR(WIDE(store)(side->fields[k] + first, fields[k]);)
    }
    side->total_norm2 = NAMED(sum_of)(total);
}

/* Fill `gradients[context][word]`, and its sums on both sides. */
OP void NAMED(measure_tile)(float gradients[16][16], NAMED(tile_side) *contexts, NAMED(tile_side) *words, float weight,
                            const glove_settings *settings) {
    wide w_gradients[4], w_squares[4];
    ptrdiff_t first, j, q, d;
    FOUR(w_gradients[k] = w_squares[k] = WIDE(all)(0);)
    for (first = 0; first < 16; first += QUADS) {
        wide c_gradient = WIDE(all)(0), c_square = c_gradient, offset;
        quad parts[QUADS];
        float spread[LANES];
        for (q = 0; q < QUADS; q++) parts[q] = QUAD(all)(contexts->fields[GLOVE_BIAS][first + q] - settings->zero_target);
        offset = WIDE(join)(parts);
        for (j = 0; j < 4; j++) {
            wide products[QUADS][4], sums[QUADS], gradient;
            UNROLLED for (q = 0; q < QUADS; q++) { FOUR(products[q][k] = WIDE(all)(0);) }
            for (d = 0; d < settings->vector_size; d += LANES) {
                wide word[4];
                FOUR(word[k] = WIDE(load)(words->copy + 16 * d + (4 * j + k) * LANES); HOLD(word[k]);)
                UNROLLED for (q = 0; q < QUADS; q++) {
                    const wide context = WIDE(load)(contexts->copy + 16 * d + (first + q) * LANES);
                    FOUR(products[q][k] = WIDE(fma)(context, word[k], products[q][k]);)
                }
            }
            UNROLLED for (q = 0; q < QUADS; q++) {
                sums[q] = NAMED(quad_sums)(products[q]);
                parts[q] = QUAD(load)(words->fields[GLOVE_BIAS] + 4 * j);
            }
            gradient = WIDE(mul)(WIDE(all)(weight), WIDE(add)(WIDE(fold_each)(sums), WIDE(add)(offset, WIDE(join)(parts))));
            WIDE(store)(spread, gradient);
            for (q = 0; q < QUADS; q++) QUAD(store)(&gradients[first + q][4 * j], QUAD(load)(spread + 4 * q));
            c_gradient = WIDE(add)(c_gradient, gradient);
            c_square = WIDE(fma)(gradient, gradient, c_square);
            w_gradients[j] = WIDE(add)(w_gradients[j], gradient);
            w_squares[j] = WIDE(fma)(gradient, gradient, w_squares[j]);
        }
        WIDE(store)(spread, WIDE(total)(c_gradient));
        for (q = 0; q < QUADS; q++) contexts->gradients[first + q] = spread[4 * q];
        WIDE(store)(spread, WIDE(total)(c_square));
        for (q = 0; q < QUADS; q++) contexts->squares[first + q] = spread[4 * q];
    }
    FOUR(QUAD(store)(words->gradients + 4 * k, WIDE(fold)(w_gradients[k]));
         QUAD(store)(words->squares + 4 * k, WIDE(fold)(w_squares[k]));)
}

OP void NAMED(decide_side)(NAMED(tile_side) *side, float other_norm2, float weight, const glove_settings *settings) {
    wide fields[4], changes[4], square, size;
    int first;
    for (first = 0; first < 16; first += LANES) {
        FOUR(fields[k] = WIDE(load)(side->fields[k] + first);)
        square = WIDE(load)(side->squares + first);
        NAMED(change_scalars)(changes, fields, WIDE(load)(side->gradients + first), square,
                              WIDE(mul)(square, WIDE(all)(other_norm2 / 16)), settings);
        /* Sixteen drawn vectors point many ways, so along any one the curvature is about that of four. */
        size = NAMED(step_sizes)(WIDE(add)(fields[GLOVE_ROW_SUM], changes[GLOVE_ROW_SUM]),
                                 WIDE(all)(weight * other_norm2 / 4), settings);
        if (side->slab->controls) size = NAMED(locked)(size, side->slab->controls, side->indices + first, 1);
        WIDE(store)(side->step + first, size);
        WIDE(store)(side->keep + first, WIDE(fms)(size, WIDE(all)(16 * weight * settings->weight_decay), WIDE(all)(1)));
        WIDE(transpose)(changes);
        FOUR(WIDE(store)(side->changes[k] + first, changes[k]);)
    }
}

/* Update `n_wides` wides of four rows, from `d` on. The gradient between row k and the other side's row j is
 * `gradients[k * k_stride + j * j_stride]`. */
OP void NAMED(update_part)(const NAMED(tile_side) *side, ptrdiff_t first, ptrdiff_t d, const int n_wides,
                           const float *other, const float *gradients, int k_stride, int j_stride,
                           const uint16_t *later, size_t width) {
    wide sums[4][SPAN], values[SPAN];
    int j, s;
    UNROLLED for (s = 0; s < n_wides; s++) { FOUR(sums[k][s] = WIDE(all)(0);) }
    other += 16 * d;
    ROLLED for (j = 0; j < 16; j++, other += LANES, gradients += j_stride) {
        UNROLLED for (s = 0; s < n_wides; s++) {
            values[s] = WIDE(load)(other + 16 * s * LANES);
            HOLD(values[s]);
        }
        FOUR(const wide gradient = WIDE(all)(gradients[k * k_stride]);
             UNROLLED for (s = 0; s < n_wides; s++) sums[k][s] = WIDE(fma)(gradient, values[s], sums[k][s]);)
    }
    FOUR(float *row = side->slab->rows + side->indices[first + k] * width + d;
         const float *later_row = side->slab->rows + later[first + k] * width + d;
         const wide keep = WIDE(all)(side->keep[first + k]);
         const wide step = WIDE(all)(side->step[first + k]);
         if (!d) sums[k][0] = WIDE(mul)(WIDE(load)(side->masks[first + k]), sums[k][0]);
         UNROLLED for (s = 0; s < n_wides; s++) {
             WIDE(store)(row + s * LANES, WIDE(fms)(step, sums[k][s], WIDE(mul)(keep, WIDE(load)(row + s * LANES))));
             if (s * LANES % 16 == 0) glove_prefetch(later_row + s * LANES);
         })
}

OP void NAMED(update_side)(NAMED(tile_side) *side, const float *other, const float *gradients, int k_stride,
                           int j_stride, const uint16_t *later, float weight, const glove_settings *settings) {
    const glove_slab *slab = side->slab;
    ptrdiff_t first, i, d;
    for (first = 0; first < 16; first += 4, gradients += 4 * k_stride) {
#define UPDATE_PART(n_wides) \
    NAMED(update_part)(side, first, d, n_wides, other, gradients, k_stride, j_stride, later, settings->width)
        for (d = 0; d + (SPAN - 1) * LANES < settings->vector_size; d += SPAN * LANES) UPDATE_PART(SPAN);
        if (SPAN > 3 && d + 2 * LANES < settings->vector_size) UPDATE_PART(3);
        else if (d + LANES < settings->vector_size) UPDATE_PART(2);
        else if (d < settings->vector_size) UPDATE_PART(1);
#undef UPDATE_PART
    }
    for (i = 0; i < 4; i++) NAMED(add_scalars)(slab->scalars, side->changes, side->indices, i);
    for (i = 0; slab->anchors && i < 16; i++) {
        float *row = slab->rows + (size_t)side->indices[i] * settings->width;
        NAMED(pull)(slab, side->indices[i], row, 16 * weight * side->step[i], settings);
    }
}

TARGET APART static void NAMED(fit_tile)(glove_draw draw, glove_draw later, float weight, const glove_block *block,
                                   const glove_settings *given_settings) {
    const glove_settings settings = *given_settings;
    NAMED(tile_side) contexts, words;
    float gradients[16][16];
    int i;
    for (i = 0; i < 16; i++) {
        contexts.masks[i] = glove_mask(draw.contexts[i], &settings);
        words.masks[i] = glove_mask(settings.first_neighbour, &settings); /* Each context decides for its pairs. */
    }
    contexts.slab = &block->contexts, contexts.indices = draw.contexts, contexts.copy = block->scratch;
    words.slab = &block->words, words.indices = draw.words, words.copy = block->scratch + 16 * settings.width;
    NAMED(copy_side)(&contexts, &settings);
    NAMED(copy_side)(&words, &settings);
    NAMED(measure_tile)(gradients, &contexts, &words, weight, &settings);
    NAMED(decide_side)(&contexts, words.total_norm2, weight, &settings);
    NAMED(decide_side)(&words, contexts.total_norm2, weight, &settings);
    NAMED(update_side)(&contexts, words.copy, gradients[0], 16, 1, later.contexts, weight, &settings);
    NAMED(update_side)(&words, contexts.copy, gradients[0], 1, 16, later.words, weight, &settings);
}

/* ---- A block ---- */

OP void NAMED(add_totals)(glove_totals *totals, const glove_decoded *decoded) {
    wide sums[4];
    int i;
    FOUR(sums[k] = WIDE(all)(0);)
    for (i = 0; i < decoded->n; i += LANES) {
        const wide counted = WIDE(load)(decoded->counted + i), target = WIDE(load)(decoded->target + i);
        const wide weight = WIDE(mul)(counted, WIDE(load)(decoded->weight + i));
        sums[0] = WIDE(fma)(counted, WIDE(load)(decoded->present + i), sums[0]);
        sums[1] = WIDE(fma)(counted, WIDE(load)(decoded->loss + i), sums[1]);
        sums[2] = WIDE(fma)(WIDE(mul)(weight, target), target, sums[2]);
        sums[3] = WIDE(add)(weight, sums[3]);
    }
    totals->n_cells += NAMED(sum_of)(sums[0]);
    totals->loss += 0.5 * NAMED(sum_of)(sums[1]);
    totals->null_loss += 0.5 * NAMED(sum_of)(sums[2]);
    totals->weight += 0.5 * NAMED(sum_of)(sums[3]);
}

TARGET static glove_totals NAMED(fit_batches)(const glove_block *given_block, const glove_settings *given_settings) {
    const glove_block block = *given_block;
    const glove_settings settings = *given_settings;
    const int64_t n_quads = 4 * block.n_cells, n_tiles = (int64_t)ceil(block.n_drawn / 256);
    const float tile_weight = n_tiles ? settings.zero_weight * (float)(block.n_drawn / (256. * (double)n_tiles)) : 0;
    uint64_t random = block.seed;
    glove_draw later = glove_next_draw(&random, &block), draw;
    glove_totals totals = {0, 0, 0, 0};
    glove_decoded decoded;
    NAMED(steps) steps;
    int64_t quad = 0, tile = 0;
    int place, first, q;
    do {
        const int64_t start = quad;
        quad = glove_decode_batches(&decoded, quad, &block, &settings);
        for (place = 0; place <= decoded.n; place += 16) {
            /* Spreads the tiles evenly among the batches. */
            const int64_t n_done = place == decoded.n ? quad : start + (quad - start) * place / decoded.n;
            const glove_cell_batch *batch = decoded.batches + place / 16;
            const glove_cell_batch *later_batch = batch + (place + 16 < decoded.n) + (place + 32 < decoded.n);
            while (tile < n_tiles && (n_done == n_quads || tile * n_quads < n_done * n_tiles)) {
                draw = later, later = glove_next_draw(&random, &block), tile++;
                NAMED(fit_tile)(draw, later, tile_weight, given_block, given_settings);
            }
            if (place == decoded.n) break;
            for (first = 0; first < 16; first += LANES) {
                const wide losses = NAMED(decide_cells)(&steps, batch, first, decoded.target + place,
                                                        decoded.weight + place, &block, &settings);
                WIDE(store)(decoded.loss + place + first, losses);
            }
            for (q = 0; q < 4; q++) NAMED(update_quad)(&steps, batch, later_batch, q, &block, &settings);
        }
        NAMED(add_totals)(&totals, &decoded);
    } while (quad < n_quads);
    return totals;
}
