/* Turns a block's cells into batches of pairs to train: adds targets, weights and sampled zero-count pairs.
 * Plain C, inlined into each variant of the kernel, whose compiler then vectorises it. */

#define GLOVE_DECODED 256 /* cells whose targets and weights are computed together */
#define GLOVE_PIECE 16    /* observed cells of a row that are followed by their zero-count pairs */
#define GLOVE_BATCH 512   /* pairs from which a batch is full */
#define GLOVE_DRAWN (GLOVE_PIECE * (GLOVE_MAX_ZERO_PAIRS + 1))
#define GLOVE_CAPACITY (GLOVE_BATCH + GLOVE_PIECE * (GLOVE_MAX_ZERO_PAIRS + 2))

typedef struct {
    int n;
    uint16_t row[GLOVE_CAPACITY], column[GLOVE_CAPACITY];
    float target[GLOVE_CAPACITY], weight[GLOVE_CAPACITY];
    float loss_weight[GLOVE_CAPACITY]; /* 0 unless the pair was observed */
} glove_batch;

typedef struct {
    int64_t next, run_end, decoded_start, decoded_end;
    uint64_t random;
    uint32_t stamp;
    int n_drawn;
    uint16_t drawn[GLOVE_DRAWN];
    float target[GLOVE_DECODED], weight[GLOVE_DECODED];
    glove_totals totals;
} glove_reader;

/* The C library's logf and expf do not vectorise, and differ between systems. These are good to 3e-7. */
GLOVE_INLINE float glove_log(float x) {
    int32_t bits, power;
    float mantissa, z, z2;
    memcpy(&bits, &x, 4);
    power = (bits - 0x3F3504F3) >> 23; /* leaves a mantissa between sqrt(1/2) and sqrt(2) */
    bits -= power * (1 << 23);
    memcpy(&mantissa, &bits, 4);
    z = (mantissa - 1) / (mantissa + 1);
    z2 = z * z;
    return (float)power * 0.69314718f + z * (2 + z2 * (2 / 3.f + z2 * (2 / 5.f + z2 * (2 / 7.f))));
}

/* For x between -80 and 0. */
GLOVE_INLINE float glove_exp(float x) {
    int32_t power, bits;
    float scale;
    power = (int32_t)(x * 1.44269504f - 0.5f);
    x -= (float)power * 0.69314718f;
    bits = (power + 127) * (1 << 23);
    memcpy(&scale, &bits, 4);
    return scale * (1 + x * (1 + x * (1 / 2.f + x * (1 / 6.f + x * (1 / 24.f + x * (1 / 120.f + x * (1 / 720.f)))))));
}

/* Replace counts with their logarithms, and give them the paper's weights. */
GLOVE_INLINE void glove_targets_and_weights(float *target, float *weight, int n, const glove_settings *settings) {
    const float log_x_max = glove_log(settings->x_max), exponent = settings->exponent;
    int i;
    for (i = 0; i < n; i++) target[i] = glove_log(target[i]);
    for (i = 0; i < n; i++) weight[i] = exponent * (target[i] - log_x_max);
    /* In one loop, GCC turns these limits into branches and does not vectorise. */
    for (i = 0; i < n; i++) weight[i] = weight[i] < 0 ? weight[i] : 0;
    for (i = 0; i < n; i++) weight[i] = weight[i] > -80 ? weight[i] : -80;
    for (i = 0; i < n; i++) weight[i] = glove_exp(weight[i]);
}

GLOVE_INLINE void glove_decode(glove_reader *reader, const glove_block *block, const glove_settings *settings) {
    const glove_cell *cells = (const glove_cell *)block->cells + reader->next;
    const int n = (int)(block->n_cells - reader->next < GLOVE_DECODED ? block->n_cells - reader->next : GLOVE_DECODED);
    float *target = reader->target, *weight = reader->weight, squares[16] = {0}, weights[16] = {0};
    int i, lane;
    for (i = 0; i < n; i++) target[i] = cells[i].count;
    glove_targets_and_weights(target, weight, n, settings);
    if (block->weights) memcpy(weight, block->weights + reader->next, n * sizeof(float));
    for (i = n; i % 16; i++) target[i] = weight[i] = 0;
    for (i = 0; i < n; i += 16) {
        for (lane = 0; lane < 16; lane++) {
            squares[lane] += weight[i + lane] * target[i + lane] * target[i + lane];
            weights[lane] += weight[i + lane];
        }
    }
    for (lane = 0; lane < 16; lane++) {
        reader->totals.null_loss += 0.5 * squares[lane];
        reader->totals.weight += 0.5 * weights[lane];
    }
    reader->decoded_start = reader->next;
    reader->decoded_end = reader->next + n;
}

/* Take the columns of random cells of the block, so that a context is drawn in proportion to its number of cells.
 * Many are drawn at once, to overlap their cache misses. */
GLOVE_INLINE void glove_draw_columns(glove_reader *reader, const glove_block *block) {
    uint64_t random = reader->random;
    int i;
    for (i = reader->n_drawn; i < GLOVE_DRAWN; i++) {
        random = random * 6364136223846793005ULL + 1442695040888963407ULL;
        reader->drawn[i] = ((const glove_cell *)block->cells)[((random >> 32) * (uint64_t)block->n_cells) >> 32].column;
    }
    reader->random = random;
    reader->n_drawn = GLOVE_DRAWN;
}

/* Add zero-count pairs for the `n_observed` cells that end the batch, and return its new length.
 *
 * The number of pairs is rounded to a multiple of four, and their weight makes up for the rounding. */
GLOVE_INLINE int glove_draw_zero_pairs(glove_batch *batch, int n, int n_observed, glove_reader *reader,
                                       const glove_block *block, const glove_settings *settings) {
    const float wanted = settings->zero_pairs * (float)n_observed;
    const int fewest = 4 - n_observed % 4, nearest = ((int)((float)n_observed + wanted + 2) & ~3) - n_observed;
    const int n_candidates = nearest > 0 ? nearest : fewest;
    const float weight = settings->zero_weight * wanted / (float)n_candidates, target = settings->zero_target;
    const uint32_t stamp = reader->stamp;
    const uint16_t row = batch->row[n - 1];
    uint32_t *stamps = block->stamps;
    uint8_t is_new[GLOVE_DRAWN];
    const uint16_t *candidates;
    int i, lane;
    if (reader->n_drawn < n_candidates) glove_draw_columns(reader, block);
    reader->n_drawn -= n_candidates;
    candidates = reader->drawn + reader->n_drawn;
    for (i = n; i < n + n_candidates; i += 8) {
        for (lane = 0; lane < 8; lane++) batch->row[i + lane] = row;
        for (lane = 0; lane < 8; lane++) batch->target[i + lane] = target;
        for (lane = 0; lane < 8; lane++) batch->weight[i + lane] = weight;
        for (lane = 0; lane < 8; lane++) batch->loss_weight[i + lane] = 0;
    }
    for (i = 0; i < n_candidates; i++) {
        is_new[i] = stamps[candidates[i]] != stamp; /* not observed with this row, nor drawn already */
        stamps[candidates[i]] = stamp;
    }
    for (i = 0; i < n_candidates; i++) {
        batch->column[n] = candidates[i];
        n += is_new[i];
    }
    return n;
}

/* Fill the batch, and return whether there is anything in it. */
GLOVE_INLINE int glove_next_batch(glove_batch *batch, glove_reader *reader, const glove_block *block,
                                  const glove_settings *settings) {
    const glove_cell *cells = (const glove_cell *)block->cells;
    const int by_run = settings->zero_pairs > 0;
    int n = 0;
    while (n < GLOVE_BATCH && reader->next < block->n_cells) {
        int64_t at = reader->next, end;
        int n_observed;
        if (at == reader->run_end) {
            const uint32_t stamp = ++reader->stamp;
            end = by_run ? at : block->n_cells;
            while (end < block->n_cells && cells[end].row == cells[at].row) block->stamps[cells[end++].column] = stamp;
            reader->run_end = end;
        }
        end = at + GLOVE_PIECE < reader->run_end ? at + GLOVE_PIECE : reader->run_end;
        if (end > reader->decoded_end) glove_decode(reader, block, settings);
        for (n_observed = (int)(end - at); at < end; at++, n++) {
            batch->row[n] = cells[at].row;
            batch->column[n] = cells[at].column;
            batch->target[n] = reader->target[at - reader->decoded_start];
            batch->weight[n] = batch->loss_weight[n] = reader->weight[at - reader->decoded_start];
        }
        reader->next = end;
        if (settings->zero_pairs > 0) n = glove_draw_zero_pairs(batch, n, n_observed, reader, block, settings);
    }
    batch->n = n;
    return n > 0;
}
