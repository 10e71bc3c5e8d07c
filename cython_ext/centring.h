/* Passes over a whole slab, between epochs. Plain C, so all variants of the kernel share them. */

GLOVE_INLINE float glove_padded_dot(const float *a, const float *b, int width) {
    float parts[GLOVE_ROW_PADDING] = {0}, total = 0;
    int d, lane;
    for (d = 0; d < width; d += GLOVE_ROW_PADDING)
        for (lane = 0; lane < GLOVE_ROW_PADDING; lane++) parts[lane] += a[d + lane] * b[d + lane];
    for (lane = 0; lane < 4; lane++) total += (parts[lane] + parts[lane + 4]) + (parts[lane + 8] + parts[lane + 12]);
    return total;
}

/* Take `shift`, unless it is NULL, from every row, and let the biases make up for it: no prediction changes.
 * A row with a lower rate moves less, and a locked one not at all.
 * Rows that have met no other stay, or they would all come to point the same way.
 * Then add the rows, each times its share, to `sum`. */
static void glove_survey(glove_slab slab, const float *shares, const float *shift, float *sum, int height, int width) {
    const float half_shift2 = shift ? glove_padded_dot(shift, shift, width) / 2 : 0;
    float *row = slab.rows;
    int i, d;
    for (i = 0; i < height; i++, row += width) {
        const float share = shares[i], rate = slab.controls ? fminf(slab.controls[i].rate, 1) : 1;
        if (shift && (share > 0 || slab.scalars[i].bias_sum > 0)) {
            for (d = 0; d < width; d++) row[d] -= rate * shift[d];
            slab.scalars[i].bias += rate * (glove_padded_dot(row, shift, width) + rate * half_shift2);
        }
        for (d = 0; d < width; d++) sum[d] += share * row[d];
    }
}
