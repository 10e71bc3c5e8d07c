/* Gives batches their targets and weights, and draws tiles.
 * Plain C, inlined into each variant of the kernel, whose compiler then vectorises it. */

#define GLOVE_DECODED_BATCHES 16
#define GLOVE_LEAST_VISITS 0.2f /* so that five epochs see every cell */

typedef struct {
    int n; /* places: sixteen for each batch */
    glove_cell_batch batches[GLOVE_DECODED_BATCHES];
    float stands_for[4 * GLOVE_DECODED_BATCHES]; /* so many quads, each */
    float target[16 * GLOVE_DECODED_BATCHES], weight[16 * GLOVE_DECODED_BATCHES], loss[16 * GLOVE_DECODED_BATCHES];
    float present[16 * GLOVE_DECODED_BATCHES]; /* the cells that a place stands for; 0 if it is unused */
    float counted[16 * GLOVE_DECODED_BATCHES]; /* 1, but 0 if unused or a neighbour: the reported loss leaves it out */
} glove_decoded;

/* The share of the epochs that visit a quad. A float's bits stand in for its logarithm, since any share would do. */
GLOVE_INLINE float glove_visits(const uint16_t *counts, float shortened_x_max, float power) {
    const int first = counts[0] > counts[1] ? counts[0] : counts[1], last = counts[2] > counts[3] ? counts[2] : counts[3];
    float share, steps = power * ((float)(first > last ? first : last) - shortened_x_max);
    uint32_t bits;
    steps = steps < 0 ? steps : 0;
    bits = (uint32_t)((127 << 8) + (int)(steps > -4096 ? steps : -4096)) << 15;
    memcpy(&share, &bits, 4);
    return share > GLOVE_LEAST_VISITS ? share : GLOVE_LEAST_VISITS;
}

/* Copy the next quads that this epoch visits, and return the number of the first that it has not looked at.
 * A quad's visits are evenly spaced, from a phase that follows from its place. */
GLOVE_INLINE int64_t glove_pick_quads(glove_decoded *decoded, int64_t quad, const glove_block *block,
                                      const glove_settings *settings) {
    const float shortened_x_max = glove_shorten(settings->x_max), power = settings->thinning * settings->exponent;
    int n = 0;
    for (; quad < 4 * block->n_cells && n < 4 * GLOVE_DECODED_BATCHES; quad++) {
        const glove_cell_batch *from = (const glove_cell_batch *)block->cells + (quad >> 2);
        glove_cell_batch *to = decoded->batches + (n >> 2);
        const float share = glove_visits(from->counts + 4 * (quad & 3), shortened_x_max, power);
        const uint32_t stride = (uint32_t)(int)(share * 65536);
        const uint32_t phase = (uint32_t)(quad + block->n_cells) * 40503u + (uint32_t)settings->epoch * stride;
        to->contexts[n & 3] = from->contexts[quad & 3];
        memcpy(to->words + 4 * (n & 3), from->words + 4 * (quad & 3), 8);
        memcpy(to->counts + 4 * (n & 3), from->counts + 4 * (quad & 3), 8);
        decoded->stands_for[n] = share;
        n += ((phase & 65535) + stride) >> 16;
    }
    for (; n & 3; n++) {
        glove_cell_batch *to = decoded->batches + (n >> 2);
        to->contexts[n & 3] = 0, decoded->stands_for[n] = 1;
        memset(to->words + 4 * (n & 3), 0, 8);
        memset(to->counts + 4 * (n & 3), 0, 8);
    }
    for (decoded->n = 4 * n; n--;) decoded->stands_for[n] = 1 / decoded->stands_for[n];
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
        for (lane = 0; lane < 16; lane++) target[i + lane] = glove_lengthen(batches->counts[lane]);
        for (lane = 0; lane < 16; lane++) decoded->counted[i + lane] = batches->contexts[lane / 4];
    }
    for (i = 0; i < n; i++) decoded->present[i] = target[i] > 0 ? 1.f : 0.f;
    for (i = 0; i < n; i++) decoded->counted[i] = decoded->counted[i] < (float)settings->first_neighbour ? 1.f : 0.f;
    glove_targets_and_weights(target, weight, n, settings);
    if (block->weights) memcpy(weight, block->weights + 4 * first, n * sizeof(float)); /* Then nothing is thinned. */
    for (i = 0; i < n; i++) {
        weight[i] *= decoded->present[i] * (decoded->counted[i] > 0 ? 1.f : neighbour_weight);
        decoded->counted[i] *= decoded->present[i];
    }
    for (i = 0; i < n; i += 4) {
        for (lane = 0; lane < 4; lane++) weight[i + lane] *= decoded->stands_for[i / 4];
        for (lane = 0; lane < 4; lane++) decoded->present[i + lane] *= decoded->stands_for[i / 4];
    }
    return next;
}

GLOVE_INLINE void glove_add_totals(glove_totals *totals, const glove_decoded *decoded) {
    float sums[4][16] = {{0}}, total[4] = {0};
    int i, lane;
    for (i = 0; i < decoded->n; i += 16) {
        for (lane = 0; lane < 16; lane++) {
            const float counted = decoded->counted[i + lane], weight = counted * decoded->weight[i + lane];
            sums[0][lane] += counted * decoded->present[i + lane];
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
