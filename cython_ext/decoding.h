/* Gives batches their targets and weights, and draws tiles.
 * Plain C, inlined into each variant of the kernel, whose compiler then vectorises it. */

#define GLOVE_DECODED_BATCHES 16

typedef struct {
    int n; /* places: sixteen for each batch */
    glove_cell_batch batches[GLOVE_DECODED_BATCHES];
    uint32_t quads[4 * GLOVE_DECODED_BATCHES]; /* their numbers in the block */
    float target[16 * GLOVE_DECODED_BATCHES], weight[16 * GLOVE_DECODED_BATCHES], loss[16 * GLOVE_DECODED_BATCHES];
    float count[16 * GLOVE_DECODED_BATCHES];
    float present[16 * GLOVE_DECODED_BATCHES]; /* the cells that a place stands for; 0 if it is unused */
    float counted[16 * GLOVE_DECODED_BATCHES]; /* 1, but 0 for a neighbour, which the reported loss leaves out */
} glove_decoded;

/* Copy the next quads that this epoch visits, and return the number of the first that it has not looked at.
 * A quad's visits are evenly spaced, from a phase that follows from its place. */
GLOVE_INLINE int64_t glove_pick_quads(glove_decoded *decoded, int64_t first, const glove_block *block,
                                      const glove_settings *settings) {
    const glove_cell_batch *batches = (const glove_cell_batch *)block->cells;
    const uint32_t epoch = settings->epoch, end = (uint32_t)(4 * block->n_cells);
    uint32_t quad = (uint32_t)first, visits[4 * GLOVE_DECODED_BATCHES];
    size_t n = 0, i, lane;
    for (; quad < end && n < 4 * GLOVE_DECODED_BATCHES; quad++) {
        const uint16_t *counts = batches[quad >> 2].counts + 4 * (quad & 3);
        const uint32_t left = counts[0] > counts[1] ? counts[0] : counts[1];
        const uint32_t right = counts[2] > counts[3] ? counts[2] : counts[3];
        const uint32_t stride = visits[n] = settings->visits[(left > right ? left : right) >> 7];
        decoded->quads[n] = quad;
        n += (((quad + end) * 79 + epoch * stride) % GLOVE_CYCLE + stride) / GLOVE_CYCLE;
    }
    decoded->n = 16 * (int)((n + 3) / 4);
    if (n) memset(decoded->batches + (n - 1) / 4, 0, sizeof(glove_cell_batch));
    for (i = 0; i < n; i++) {
        const glove_cell_batch *from = batches + (decoded->quads[i] >> 2);
        const size_t q = decoded->quads[i] & 3;
        decoded->batches[i >> 2].contexts[i & 3] = from->contexts[q];
        memcpy(decoded->batches[i >> 2].words + 4 * (i & 3), from->words + 4 * q, 8);
        memcpy(decoded->batches[i >> 2].counts + 4 * (i & 3), from->counts + 4 * q, 8);
    }
    for (; n % 4; n++) decoded->quads[n] = 0, visits[n] = GLOVE_CYCLE;
    for (i = 0; i < n; i++) {
        for (lane = 0; lane < 4; lane++) decoded->present[4 * i + lane] = GLOVE_CYCLE / (float)(int)visits[i];
    }
    return quad;
}

/* Decode the quads from `first` on, as many as fit, and return the number of the next. */
GLOVE_INLINE int64_t glove_decode_batches(glove_decoded *decoded, int64_t first, const glove_block *block,
                                          const glove_settings *settings) {
    const int64_t next = glove_pick_quads(decoded, first, block, settings);
    const glove_cell_batch *batches = decoded->batches;
    const int n = decoded->n;
    float *target = decoded->target, *weight = decoded->weight;
    const float neighbour_weight = settings->neighbour_weight;
    int i, lane;
    for (i = 0; i < n; i += 16, batches++) {
        for (lane = 0; lane < 16; lane++) decoded->count[i + lane] = glove_lengthen(batches->counts[lane]);
        for (lane = 0; lane < 16; lane++) decoded->counted[i + lane] = batches->contexts[lane / 4];
    }
    for (i = 0; i < n; i++) decoded->present[i] *= (target[i] = decoded->count[i]) > 0 ? 1.f : 0.f;
    for (i = 0; i < n; i++) decoded->counted[i] = decoded->counted[i] < (float)settings->first_neighbour ? 1.f : 0.f;
    glove_targets_and_weights(target, weight, n, settings);
    for (i = 0; block->weights && i < n; i += 4) memcpy(weight + i, block->weights + 4 * (size_t)decoded->quads[i / 4], 16);
    for (i = 0; i < n; i++) weight[i] = weight[i] * (decoded->counted[i] > 0 ? 1.f : neighbour_weight) * decoded->present[i];
    return next;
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
    glove_prefetch(draw.contexts);
    glove_prefetch(draw.words);
    return draw;
}
