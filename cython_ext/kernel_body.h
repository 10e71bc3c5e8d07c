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

TARGET static glove_totals NAMED(fit_cells)(const glove_block *given_block, const glove_settings *given_settings) {
    /* Local copies cannot be aliased by the rows, so they stay in registers. */
    const glove_block block = *given_block;
    const glove_settings settings = *given_settings;
    const int plain = settings.weight_decay == 0 && !block.words.controls;
    glove_reader reader;
    glove_batch batch;
    memset(&reader, 0, sizeof reader);
    reader.totals.n_cells = (double)block.n_cells;
    reader.random = glove_mix(block.seed);
    while (glove_next_batch(&batch, &reader, &block, &settings)) {
        reader.totals.loss += 0.5 * (plain ? NAMED(fit_pairs)(&batch, &block, &settings, 1)
                                           : NAMED(fit_pairs)(&batch, &block, &settings, 0));
    }
    return reader.totals;
}

#include "batch_body.h"
#include "start_body.h"

static glove_totals NAMED(fit)(const glove_block *block, const glove_settings *settings) {
    const glove_totals none = {0, 0, 0, 0};
    if (settings->pass_kind == GLOVE_FIT_CELLS) return NAMED(fit_cells)(block, settings);
    if (settings->pass_kind == GLOVE_FIT_BATCHES) return NAMED(fit_batches)(block, settings);
    (settings->pass_kind == GLOVE_TALLY_BATCHES ? NAMED(tally_batches) : NAMED(multiply_batches))(block, settings);
    return none;
}

#undef VARIANT
