from libc.stdint cimport uint8_t, uint64_t


cdef extern from "bits.h" nogil:
    void prefetch "glove_prefetch" (const void *address)
    int lowest_bit "glove_lowest_bit" (uint64_t bits)
    uint64_t mix "glove_mix" (uint64_t x)
    bint is_set "glove_is_set" (const uint8_t *flag)
