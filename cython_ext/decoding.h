/* Gives batches their targets and weights, and draws tiles.
 * Plain C, inlined into each variant of the kernel, whose compiler then vectorises it. */

#define GLOVE_DECODED_BATCHES 16

typedef struct {
    int n;
    float target[16 * GLOVE_DECODED_BATCHES], weight[16 * GLOVE_DECODED_BATCHES], loss[16 * GLOVE_DECODED_BATCHES];
    float present[16 * GLOVE_DECODED_BATCHES]; /* 1 for a cell, 0 for an unused place */
    float counted[16 * GLOVE_DECODED_BATCHES]; /* likewise, but 0 for a neighbour, which the reported loss leaves out */
} glove_decoded;

GLOVE_INLINE void glove_decode_batches(glove_decoded *decoded, int64_t first, const glove_block *block,
                                       const glove_settings *settings) {
    const glove_cell_batch *batches = (const glove_cell_batch *)block->cells + first;
    const int64_t n_left = block->n_cells - first;
    const int n = decoded->n = 16 * (int)(n_left < GLOVE_DECODED_BATCHES ? n_left : GLOVE_DECODED_BATCHES);
    float *target = decoded->target, *weight = decoded->weight;
    const float neighbour_weight = settings->neighbour_weight;
    int i, lane;
    for (i = 0; i < n; i += 16, batches++) {
        for (lane = 0; lane < 16; lane++) target[i + lane] = glove_lengthen(batches->counts[lane]);
        for (lane = 0; lane < 16; lane++) decoded->counted[i + lane] = batches->contexts[lane / 4];
    }
    for (i = 0; i < n; i++) decoded->present[i] = target[i] > 0 ? 1.f : 0.f;
    for (i = 0; i < n; i++) decoded->counted[i] = decoded->counted[i] < (float)settings->first_neighbour ? 1.f : 0.f;
    glove_targets_and_weights(target, weight, n, settings);
    if (block->weights) memcpy(weight, block->weights + 16 * first, n * sizeof(float));
    for (i = 0; i < n; i++) {
        weight[i] *= decoded->present[i] * (decoded->counted[i] > 0 ? 1.f : neighbour_weight);
        decoded->counted[i] *= decoded->present[i];
    }
}

GLOVE_INLINE void glove_add_totals(glove_totals *totals, const glove_decoded *decoded) {
    float sums[4][16] = {{0}}, total[4] = {0};
    int i, lane;
    for (i = 0; i < decoded->n; i += 16) {
        for (lane = 0; lane < 16; lane++) {
            const float counted = decoded->counted[i + lane], weight = counted * decoded->weight[i + lane];
            sums[0][lane] += counted;
            sums[1][lane] += counted * decoded->loss[i + lane];
            sums[2][lane] += weight * decoded->target[i + lane] * decoded->target[i + lane];
            sums[3][lane] += weight;
        }
    }
    for (lane = 0; lane < 16; lane++)
        for (i = 0; i < 4; i++) total[i] += sums[i][lane];
    totals->n_cells += total[0];
    totals->loss += 0.5 * total[1];
    totals->null_loss += 0.5 * total[2];
    totals->weight += 0.5 * total[3];
}

/* Factors for the first sixteen coordinates of a pair: 0 for those that its context leaves out, and otherwise 1. */
GLOVE_INLINE const float *glove_mask(int context, const glove_settings *settings) {
    static const float edge[GLOVE_MAX_ORDER_SIZE + 16] = {0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    return edge + GLOVE_MAX_ORDER_SIZE - (context < settings->first_neighbour) * settings->order_size;
}

typedef struct {
    const uint16_t *contexts, *words; /* sixteen of each */
} glove_draw;

GLOVE_INLINE glove_draw glove_next_draw(uint64_t *random, const glove_block *block) {
    const uint64_t bits = *random = glove_mix(*random);
    glove_draw draw;
    draw.contexts = block->context_draws + 16 * ((bits >> 32) * block->n_draws >> 32);
    draw.words = block->word_draws + 16 * ((bits & 0xFFFFFFFF) * block->n_draws >> 32);
    return draw;
}
