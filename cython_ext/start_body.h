/* The passes over batches that come before training, in terms of simd.h. Part of kernel_body.h. */

/* Sum in each row's four scalars: its counts, its cells, f, and f x target. For a word, the first two leave its
 * neighbours out. */
TARGET static void NAMED(tally_batches)(const glove_block *block, const glove_settings *settings) {
    static const float kept[2][4] = {{0, 0, 1, 1}, {1, 1, 1, 1}};
    glove_decoded decoded;
    int64_t next = 0;
    int i;
    while (next < 4 * block->n_cells) {
        next = glove_decode_batches(&decoded, next, block, settings);
        for (i = 0; i < decoded.n; i += 4) {
            const glove_cell_batch *batch = decoded.batches + i / 16;
            float *context = &block->contexts.scalars[batch->contexts[i / 4 % 4]].bias;
            const quad of_word = QUAD(load)(kept[decoded.counted[i] > 0]);
            quad terms[4];
            terms[0] = QUAD(load)(decoded.count + i), terms[1] = QUAD(load)(decoded.present + i);
            terms[2] = QUAD(load)(decoded.weight + i), terms[3] = QUAD(mul)(terms[2], QUAD(load)(decoded.target + i));
            QUAD(transpose)(terms);
            FOUR(float *word = &block->words.scalars[batch->words[i % 16 + k]].bias;
                 QUAD(store)(word, QUAD(add)(QUAD(load)(word), QUAD(mul)(terms[k], of_word)));)
            terms[0] = QUAD(add)(QUAD(add)(terms[0], terms[1]), QUAD(add)(terms[2], terms[3]));
            QUAD(store)(context, QUAD(add)(QUAD(load)(context), terms[0]));
        }
    }
}

/* For four words and their context: word's row += value x context's factors, and the other way round if `both`. */
OP void NAMED(multiply_quad)(const uint16_t *words, int context, const float *values, const float *mirrored,
                             const uint16_t *later, const glove_block *block, size_t width, const int both) {
    const float *factors = block->contexts.anchors + context * width, *word_factors[4];
    float *sums = block->contexts.rows + context * width, *word_sums[4], *later_sums[4];
    wide value[4], mirror[4];
    size_t d;
    FOUR(value[k] = WIDE(all)(values[k]); mirror[k] = WIDE(all)(mirrored[k]);
         word_sums[k] = block->words.rows + words[k] * width;
         later_sums[k] = block->words.rows + later[k] * width;
         word_factors[k] = block->words.anchors + (mirrored[k] != 0) * words[k] * width;)
    for (d = 0; d < width; d += LANES) {
        const wide factor = WIDE(load)(factors + d);
        wide sum;
        FOUR(WIDE(store)(word_sums[k] + d, WIDE(fma)(value[k], factor, WIDE(load)(word_sums[k] + d)));)
        if (!both && d % 16 == 0) { FOUR(glove_prefetch(later_sums[k] + d);) } /* The leading rows stay in the cache. */
        if (!both) continue;
        sum = WIDE(load)(sums + d);
        FOUR(sum = WIDE(fma)(mirror[k], WIDE(load)(word_factors[k] + d), sum);)
        WIDE(store)(sums + d, sum);
    }
}

/* Add M X to the rows, where X is the anchors and M[i, j] = ln(1 + count x bias[i] x bias[j]), for tied words.
 *
 * X has `first_neighbour` rows, and the slabs may be lower than the grid: cells beyond either are passed over. */
TARGET static void NAMED(multiply_batches)(const glove_block *block, const glove_settings *settings) {
    enum { QUADS_AT_ONCE = 256, QUADS_AHEAD = 6, BATCHES_AHEAD = 16 };
    const glove_cell_batch *batches = (const glove_cell_batch *)block->cells;
    const int reach = settings->first_neighbour, height = settings->height, width = settings->width;
    const int is_diagonal = block->words.rows == block->contexts.rows;
    uint16_t contexts[QUADS_AT_ONCE], words[4 * QUADS_AT_ONCE];
    float values[4 * QUADS_AT_ONCE], mirrored[4];
    int64_t next = 0, end = 4 * block->n_cells;
    int n, i;
    while (next < end) {
        for (n = 0; n < QUADS_AT_ONCE && next < end; next++) {
            const uint16_t *own = batches[next >> 2].words + 4 * (next & 3);
            const uint16_t *counts = batches[next >> 2].counts + 4 * (next & 3);
            glove_prefetch(batches + (next >> 2) + BATCHES_AHEAD);
            if ((contexts[n] = batches[next >> 2].contexts[next & 3]) >= reach) end = next; /* They are in order. */
            else if (own[0] < height) {
                FOUR(words[4 * n + k] = own[k] < height ? own[k] : 0;
                     values[4 * n + k] = glove_lengthen(own[k] < height ? counts[k] : 0) *
                                         block->words.scalars[words[4 * n + k]].bias;
                     values[4 * n + k] = 1 + values[4 * n + k] * block->contexts.scalars[contexts[n]].bias;)
                n++;
            }
        }
        for (i = 0; i < 4 * n; i++) values[i] = glove_log(values[i]);
        for (i = 0; i < n; i++) {
            const uint16_t *own = words + 4 * i, *later = own + 4 * QUADS_AHEAD * (i + QUADS_AHEAD < n);
            FOUR(mirrored[k] = own[k] < reach && !(is_diagonal && own[k] == contexts[i]) ? values[4 * i + k] : 0;)
            if (own[0] < reach) NAMED(multiply_quad)(own, contexts[i], values + 4 * i, mirrored, later, block, width, 1);
            else NAMED(multiply_quad)(own, contexts[i], values + 4 * i, mirrored, later, block, width, 0);
        }
    }
}
