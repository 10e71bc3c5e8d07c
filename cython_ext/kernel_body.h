/* The kernel, in terms of simd.h. Included once for each VARIANT. */
#include "simd.h"

#define FOUR(statement) {const int k = 0; statement} {const int k = 1; statement} \
                        {const int k = 2; statement} {const int k = 3; statement}

OP float NAMED(dot)(const float *a, const float *b, int size) {
    wide even = WIDE(all)(0), odd = even;
    int d;
    for (d = 0; d + LANES < size; d += 2 * LANES) {
        even = WIDE(fma)(WIDE(load)(a + d), WIDE(load)(b + d), even);
        odd = WIDE(fma)(WIDE(load)(a + d + LANES), WIDE(load)(b + d + LANES), odd);
    }
    if (d < size) even = WIDE(fma)(WIDE(load)(a + d), WIDE(load)(b + d), even);
    return QUAD(first)(QUAD(total)(WIDE(fold)(WIDE(add)(even, odd))));
}

OP float NAMED(rsqrt)(float x) { return QUAD(first)(QUAD(rsqrt)(QUAD(all)(x))); }

/* Move a row towards its anchor. The step is implicit, so no strength can overshoot. */
OP void NAMED(pull)(const glove_slab *slab, int index, float *row, float step, const glove_settings *settings) {
    const float *anchor = slab->anchors + (size_t)index * settings->width;
    const float strength = step * slab->controls[index].anchor;
    const wide stay = WIDE(all)(1 / (1 + strength)), move = WIDE(all)(1 - 1 / (1 + strength));
    int d;
    if (!(strength > 0)) return;
    for (d = 0; d < settings->vector_size; d += LANES)
        WIDE(store)(row + d, WIDE(fma)(move, WIDE(load)(anchor + d), WIDE(mul)(stay, WIDE(load)(row + d))));
    slab->scalars[index].norm2 = NAMED(dot)(row, row, settings->vector_size);
}

/* ---- One accumulator per coordinate: Stanford's update, pair by pair. ---- */

OP void NAMED(step_coordinates)(float *value_at, float *sum_at, wide value, wide step) {
    const wide sum = WIDE(load)(sum_at);
    WIDE(store)(value_at, WIDE(fms)(step, WIDE(rsqrt)(WIDE(add)(sum, WIDE(all)(1))), value));
    WIDE(store)(sum_at, WIDE(fma)(step, step, sum));
}

OP void NAMED(step_bias)(glove_scalars *scalars, float gradient) {
    scalars->bias -= gradient * NAMED(rsqrt)(1 + scalars->bias_sum);
    scalars->bias_sum += gradient * gradient;
}

/* `plain` promises that there is no decay and no controls; it is a constant where this is inlined. */
OP float NAMED(fit_pairs)(const glove_batch *batch, const glove_block *block, const glove_settings *settings,
                          const int plain) {
    const int size = settings->vector_size, width = settings->width;
    const glove_slab words = block->words, contexts = block->contexts;
    const float rate = settings->rate;
    const wide limit = WIDE(all)(rate * settings->grad_clip);
    float loss = 0;
    int i, d;
    for (i = 0; i < batch->n; i++) {
        const int row = batch->row[i], column = batch->column[i], later = i + 2 < batch->n ? i + 2 : i;
        float *w = words.rows + (size_t)row * 2 * width, *c = contexts.rows + (size_t)column * 2 * width;
        const float *later_c = contexts.rows + (size_t)batch->column[later] * 2 * width;
        const float offset = words.scalars[row].bias + contexts.scalars[column].bias - batch->target[i];
        const float error = NAMED(dot)(w, c, size) + offset, weight = batch->weight[i], gradient = weight * error;
        const float w_rate = plain || !words.controls ? rate : rate * words.controls[row].rate;
        const float c_rate = plain || !words.controls ? rate : rate * contexts.controls[column].rate;
        const wide w_scale = WIDE(all)(w_rate * weight * error), c_scale = WIDE(all)(c_rate * weight * error);
        const wide w_decay = WIDE(all)(w_rate * weight * settings->weight_decay);
        const wide c_decay = WIDE(all)(c_rate * weight * settings->weight_decay);
        loss += batch->loss_weight[i] * error * error;
        for (d = 0; d < size; d += LANES) {
            const wide w_value = WIDE(load)(w + d), c_value = WIDE(load)(c + d);
            wide w_step = WIDE(mul)(w_scale, c_value), c_step = WIDE(mul)(c_scale, w_value);
            if (!plain) {
                w_step = WIDE(fma)(w_decay, w_value, w_step);
                c_step = WIDE(fma)(c_decay, c_value, c_step);
            }
            glove_prefetch(later_c + d);
            glove_prefetch(later_c + width + d);
            NAMED(step_coordinates)(w + d, w + width + d, w_value, WIDE(clip)(w_step, limit));
            NAMED(step_coordinates)(c + d, c + width + d, c_value, WIDE(clip)(c_step, limit));
        }
        NAMED(step_bias)(words.scalars + row, gradient);
        NAMED(step_bias)(contexts.scalars + column, gradient);
        if (!plain && words.anchors) {
            NAMED(pull)(&words, row, w, w_rate * weight, settings);
            NAMED(pull)(&contexts, column, c, c_rate * weight, settings);
        }
    }
    return loss;
}

/* ---- One accumulator per row: a word and four of its contexts at a time. ---- */

/* What one quad hands from phase to phase. The update is w = w_keep w - sum(w_step[k] c[k]), and likewise for c. */
typedef struct {
    float *w, *c[4];
    quad dots, w_norm2;
    float w_keep[4], w_step[4], c_keep[4], c_step[4], w_pull[4], c_pull[4];
} NAMED(work);

OP void NAMED(measure)(NAMED(work) *work, int size) {
    wide norm2 = WIDE(all)(0), dots[4];
    quad folded[4];
    int d;
    FOUR(dots[k] = norm2;)
    for (d = 0; d < size; d += LANES) {
        const wide w = WIDE(load)(work->w + d);
        norm2 = WIDE(fma)(w, w, norm2);
        FOUR(dots[k] = WIDE(fma)(w, WIDE(load)(work->c[k] + d), dots[k]);)
    }
    FOUR(folded[k] = WIDE(fold)(dots[k]);)
    QUAD(transpose)(folded);
    work->dots = QUAD(add)(QUAD(add)(folded[0], folded[1]), QUAD(add)(folded[2], folded[3]));
    work->w_norm2 = QUAD(total)(WIDE(fold)(norm2));
}

/* AdaGrad's step size, kept below 1 / curvature so that an early or lucky large step cannot overshoot. */
OP quad NAMED(step_size)(quad rate, quad sum, quad curvature, float damp) {
    const quad floor = QUAD(mul)(QUAD(mul)(rate, QUAD(all)(damp)), curvature);
    return QUAD(mul)(rate, QUAD(rsqrt)(QUAD(fma)(floor, floor, sum)));
}

/* Update the scalars of the quad at `at`, decide the steps of its vectors, and return its loss by lane. */
OP quad NAMED(decide)(NAMED(work) *work, const glove_batch *batch, int at, const glove_block *block,
                      const glove_settings *settings) {
    enum { BIAS, BIAS_SUM, ROW_SUM, NORM2 };
    const quad one = QUAD(all)(1), start = QUAD(all)(settings->sum_start), decay = QUAD(all)(settings->weight_decay);
    const quad rate = QUAD(all)(settings->rate), bias_rate = QUAD(all)(settings->bias_rate);
    const quad weight = QUAD(load)(batch->weight + at), total_weight = QUAD(total)(weight);
    const uint16_t *columns = batch->column + at;
    glove_scalars *w = block->words.scalars + batch->row[at], *contexts = block->contexts.scalars;
    quad c[4], error, gradient, square, mean_square, w_sum, w_bias_sum, w_size, c_size, c_keep, c_step, cross;

    FOUR(c[k] = QUAD(load)(&contexts[columns[k]].bias);)
    QUAD(transpose)(c);
    error = QUAD(sub)(QUAD(add)(c[BIAS], QUAD(all)(w->bias)), QUAD(load)(batch->target + at));
    error = QUAD(add)(error, work->dots);
    gradient = QUAD(mul)(weight, error);
    square = QUAD(mul)(gradient, gradient);
    mean_square = QUAD(mul)(square, QUAD(all)(1.f / (float)settings->vector_size));

    w_bias_sum = QUAD(add)(QUAD(all)(w->bias_sum), QUAD(total)(square));
    w_sum = QUAD(add)(QUAD(all)(w->row_sum), QUAD(total)(QUAD(mul)(mean_square, c[NORM2])));
    w->bias_sum = QUAD(first)(w_bias_sum);
    w->row_sum = QUAD(first)(w_sum);
    w->bias -= QUAD(first)(
        QUAD(mul)(QUAD(mul)(bias_rate, QUAD(total)(gradient)), QUAD(rsqrt)(QUAD(add)(one, w_bias_sum))));
    c[BIAS_SUM] = QUAD(add)(c[BIAS_SUM], square);
    c[ROW_SUM] = QUAD(fma)(mean_square, work->w_norm2, c[ROW_SUM]);
    c[BIAS] = QUAD(fms)(QUAD(mul)(bias_rate, gradient), QUAD(rsqrt)(QUAD(add)(one, c[BIAS_SUM])), c[BIAS]);

    w_size = NAMED(step_size)(rate, QUAD(add)(start, w_sum), QUAD(total)(QUAD(mul)(weight, c[NORM2])), settings->damping);
    c_size = NAMED(step_size)(rate, QUAD(add)(start, c[ROW_SUM]), QUAD(mul)(weight, work->w_norm2), settings->damping);
    if (block->words.controls) {
        float rates[4];
        FOUR(rates[k] = block->contexts.controls[columns[k]].rate;)
        c_size = QUAD(mul)(c_size, QUAD(load)(rates));
        w_size = QUAD(mul)(w_size, QUAD(all)(block->words.controls[batch->row[at]].rate));
        QUAD(store)(work->w_pull, QUAD(mul)(w_size, total_weight));
        QUAD(store)(work->c_pull, QUAD(mul)(c_size, weight));
    }
    c_keep = QUAD(fms)(c_size, QUAD(mul)(decay, weight), one);
    c_step = QUAD(mul)(c_size, gradient);
    QUAD(store)(work->w_keep, QUAD(fms)(w_size, QUAD(mul)(decay, total_weight), one));
    QUAD(store)(work->w_step, QUAD(mul)(w_size, gradient));
    QUAD(store)(work->c_keep, c_keep);
    QUAD(store)(work->c_step, c_step);

    /* |keep c - step w|^2, from what is known, spares summing it again. */
    cross = QUAD(fms)(QUAD(add)(c_step, c_step), work->dots, QUAD(mul)(c_keep, c[NORM2]));
    c[NORM2] = QUAD(fma)(QUAD(mul)(c_step, c_step), work->w_norm2, QUAD(mul)(c_keep, cross));
    c[NORM2] = QUAD(max)(c[NORM2], QUAD(all)(0));
    QUAD(transpose)(c);
    FOUR(QUAD(store)(&contexts[columns[3 - k]].bias, c[3 - k]);) /* backwards, to overwrite what padding wrote */
    return QUAD(mul)(QUAD(mul)(QUAD(load)(batch->loss_weight + at), error), error);
}

OP void NAMED(update)(const NAMED(work) *work, const NAMED(work) *later, int size) {
    const wide w_keep = WIDE(all)(work->w_keep[0]);
    wide w_step[4], c_keep[4], c_step[4];
    float *w = work->w, *c[4];
    const float *later_c[4], *later_w = later->w;
    int d;
    FOUR(c[k] = work->c[k]; later_c[k] = later->c[k]; w_step[k] = WIDE(all)(work->w_step[k]);)
    FOUR(c_keep[k] = WIDE(all)(work->c_keep[k]); c_step[k] = WIDE(all)(work->c_step[k]);)
    for (d = 0; d < size; d += LANES) {
        const wide old_w = WIDE(load)(w + d);
        wide new_w = WIDE(mul)(w_keep, old_w);
        if (LANES == 16 || d % 16 == 0) {
            glove_prefetch(later_w + d);
            FOUR(glove_prefetch(later_c[k] + d);)
        }
        FOUR(const wide old_c = WIDE(load)(c[k] + d);
             new_w = WIDE(fms)(w_step[k], old_c, new_w);
             WIDE(store)(c[k] + d, WIDE(fms)(c_step[k], old_w, WIDE(mul)(c_keep[k], old_c)));)
        WIDE(store)(w + d, new_w);
    }
}

OP void NAMED(locate)(NAMED(work) *work, const glove_batch *batch, int at, const glove_block *block, int width) {
    work->w = block->words.rows + (size_t)batch->row[at] * width;
    FOUR(work->c[k] = block->contexts.rows + (size_t)batch->column[at + k] * width;)
}

/* Four quads go through each phase together, which hides the latency of the sums and square roots. They come from
 * the four quarters of the batch, so they seldom share a row; if they do, the later ones use a stale dot product. */
OP float NAMED(fit_quads)(const glove_batch *batch, const glove_block *block, const glove_settings *settings) {
    const int size = settings->vector_size, width = settings->width, n = batch->n, quarter = (n + 15) / 16 * 4;
    NAMED(work) work[4], later;
    quad loss = QUAD(all)(0);
    int first, at, q;
    for (first = 0; first < quarter; first += 4) {
        for (q = 0, at = first; at < n; q++, at += quarter) {
            NAMED(locate)(work + q, batch, at, block, width);
            NAMED(measure)(work + q, size);
        }
        for (q = 0, at = first; at < n; q++, at += quarter)
            loss = QUAD(add)(loss, NAMED(decide)(work + q, batch, at, block, settings));
        for (q = 0, at = first; at < n; q++, at += quarter) {
            NAMED(locate)(&later, batch, at + 4 < n ? at + 4 : at, block, width);
            NAMED(update)(work + q, &later, size);
            if (!block->words.anchors) continue;
            NAMED(pull)(&block->words, batch->row[at], work[q].w, work[q].w_pull[0], settings);
            FOUR(NAMED(pull)(&block->contexts, batch->column[at + k], work[q].c[k], work[q].c_pull[k], settings);)
        }
    }
    return QUAD(first)(QUAD(total)(loss));
}

TARGET static glove_totals NAMED(fit_cells)(const glove_block *given_block, const glove_settings *given_settings) {
    /* Local copies cannot be aliased by the rows, so they stay in registers. */
    const glove_block block = *given_block;
    const glove_settings settings = *given_settings;
    const int plain = settings.weight_decay == 0 && !block.words.controls;
    glove_reader reader;
    glove_batch batch;
    int i;
    memset(&reader, 0, sizeof reader);
    reader.totals.n_cells = (double)block.n_cells;
    reader.random = glove_mix(block.seed);
    for (i = 0; block.fresh && !settings.per_coordinate && i < settings.height; i++) {
        const float *row = block.contexts.rows + (size_t)i * settings.width;
        block.contexts.scalars[i].norm2 = NAMED(dot)(row, row, settings.vector_size);
    }
    while (glove_next_batch(&batch, &reader, &block, &settings)) {
        reader.totals.loss += 0.5 * (!settings.per_coordinate ? NAMED(fit_quads)(&batch, &block, &settings)
                                     : plain                  ? NAMED(fit_pairs)(&batch, &block, &settings, 1)
                                                              : NAMED(fit_pairs)(&batch, &block, &settings, 0));
    }
    return reader.totals;
}

#include "batch_body.h"

static glove_totals NAMED(fit)(const glove_block *block, const glove_settings *settings) {
    if (settings->pass_kind == GLOVE_FIT_CELLS) return NAMED(fit_cells)(block, settings);
    return (settings->pass_kind == GLOVE_FIT_BATCHES ? NAMED(fit_batches) : NAMED(tally_batches))(block, settings);
}

#undef VARIANT
