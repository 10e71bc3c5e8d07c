/* Cells sixteen at a time, as four quads that each share a context. */
#ifndef GLOVE_BATCHES_H
#define GLOVE_BATCHES_H

#include <string.h>

#include "bits.h"

/* A count is a float32 less its sign and its last 15 bits, so it is good to 0.2%. Unused places have the count 0. */
typedef struct {
    uint16_t contexts[4], words[16], counts[16];
} glove_cell_batch;

GLOVE_INLINE uint16_t glove_shorten(float count) {
    uint32_t bits;
    memcpy(&bits, &count, 4);
    bits = (bits + (1u << 14)) >> 15;
    return (uint16_t)(bits < 0xFF00 ? bits : 0xFEFF); /* Rounding up must not reach infinity. */
}

GLOVE_INLINE float glove_lengthen(uint16_t shortened) {
    const uint32_t bits = (uint32_t)shortened << 15;
    float count;
    memcpy(&count, &bits, 4);
    return count;
}

#endif
