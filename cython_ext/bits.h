/* Integer helpers shared by the extensions. */
#ifndef GLOVE_BITS_H
#define GLOVE_BITS_H

#include <stdint.h>

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#define GLOVE_INLINE static __forceinline
#if defined(_M_X64)
#define glove_prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define glove_prefetch(address) __prefetch(address)
#endif
GLOVE_INLINE int glove_lowest_bit(uint64_t bits) {
    unsigned long index;
    _BitScanForward64(&index, bits);
    return (int)index;
}
#else
#define GLOVE_INLINE static inline __attribute__((always_inline))
#define glove_prefetch(address) __builtin_prefetch(address)
#define glove_lowest_bit(bits) __builtin_ctzll(bits)
#endif

/* The SplitMix64 output function: consecutive inputs give unrelated outputs. */
GLOVE_INLINE uint64_t glove_mix(uint64_t x) {
    x = (x + 1) * 0x9E3779B97F4A7C15ULL;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBULL;
    return x ^ (x >> 31);
}

/* Read a flag that another thread may set. */
GLOVE_INLINE int glove_is_set(const uint8_t *flag) { return *(const volatile uint8_t *)flag; }

#endif
