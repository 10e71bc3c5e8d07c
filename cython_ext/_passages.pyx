# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""Cuts text into passages at places that its words choose, so that all copies of a text are cut alike."""

from bits cimport mix, prefetch
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

import numpy as np

cdef enum:
    END = -1
    SHORTEST = 10  # A shorter passage is known by so many words from its start.
    LONGEST = 200
    FEWEST_DISTINCT = 8  # Or it may well recur by chance, as a walk among a few nodes does.
    CUT_BITS = 5  # One place in 32 is a cut.
    FETCHED_AHEAD = 64

LOOK_AHEAD, FEWEST_WORDS = LONGEST + SHORTEST, SHORTEST
PASSAGE = np.dtype([("hash", "u8"), ("start", "i8"), ("length", "i4")])
OPAQUE = np.dtype((np.void, PASSAGE.itemsize))  # NumPy joins such arrays far faster than ones with fields.


cdef packed struct Passage:
    uint64_t hash
    int64_t start
    int32_t length


cdef inline bint is_cut(const int32_t *words) noexcept nogil:
    cdef uint32_t pair = <uint32_t>words[0] * 0x2545F491U + <uint32_t>words[1] + 1
    return <uint32_t>(pair * 0x9E3779B1U) >> (32 - CUT_BITS) == 0


cdef inline uint64_t hash_if_varied(const int32_t *words, Py_ssize_t n) noexcept nogil:
    cdef uint64_t hash = 0, distinct = 0, word
    cdef Py_ssize_t i
    for i in range(n):
        word = (<uint64_t>words[i] + 1) * 0x9E3779B97F4A7C15ULL
        hash = ((hash << 23 | hash >> 41) ^ word) * 0xBF58476D1CE4E5B9ULL
        distinct |= <uint64_t>1 << (word >> 58)
    for i in range(FEWEST_DISTINCT - 1):
        distinct &= distinct - 1
    return mix(hash) if distinct else 0


def list_passages(
    const int32_t[::1] ids not None, const int32_t[::1] index_of not None, Py_ssize_t n_own, int64_t first,
    uint32_t n_buckets,
):
    """Those that start among `n_own` ids, whose places count from `first`, by bucket; and where each bucket's begin.

    One id comes before these, and LOOK_AHEAD after, or all that there are.
    """
    cdef int32_t[::1] words = np.empty(len(ids), np.int32)
    passages = np.empty(n_own // 16 + 64, PASSAGE)
    cdef Passage[::1] found = passages
    cdef Py_ssize_t n = 0, start = 1, stop = 0, end, i, n_ids = ids.shape[0]
    cdef uint64_t hash
    if not 0 <= n_own < n_ids or np.max(ids) >= len(index_of) or not n_buckets:
        raise ValueError("The ids and their indices do not fit each other.")
    with nogil:
        for i in range(n_ids):
            prefetch(&index_of[0] + ids[min(i + FETCHED_AHEAD, n_ids - 1)])
            words[i] = END if ids[i] < 0 else index_of[ids[i]] + 1
        while start <= n_own:
            stop, end = max(stop, start), start + 1
            while stop < n_ids and words[stop] != END:
                stop += 1
            if start + SHORTEST <= stop and (words[start - 1] == END or is_cut(&words[start])):
                while end < min(stop, start + LONGEST) and not (end + SHORTEST <= stop and is_cut(&words[end])):
                    end += 1
                if n == found.shape[0]:
                    with gil:
                        found = passages = np.resize(passages, 2 * n)
                hash = hash_if_varied(&words[start], max(end - start, SHORTEST))
                found[n] = Passage(hash, first + start - 1, end - start)
                n += hash != 0
            start = end
    return dealt(found[:n], n_buckets)


cdef dealt(const Passage[::1] passages, uint32_t n_buckets):
    result = np.empty(len(passages), PASSAGE)
    cdef Passage[::1] out = result
    cdef int64_t[::1] ends = np.zeros(n_buckets + 2, np.int64)
    cdef Py_ssize_t i, bucket
    with nogil:
        for i in range(passages.shape[0]):
            ends[<uint32_t>(passages[i].hash >> 32) % n_buckets + 2] += 1
        for bucket in range(n_buckets):
            ends[bucket + 2] += ends[bucket + 1]
        for i in range(passages.shape[0]):
            bucket = <uint32_t>(passages[i].hash >> 32) % n_buckets
            out[ends[bucket + 1]] = passages[i]
            ends[bucket + 1] += 1
    return result.view(OPAQUE), np.asarray(ends[:n_buckets + 1])


def count_copies(const Passage[::1] passages not None):
    """For each passage, how many of its copies come before it, and how many there are."""
    cdef Py_ssize_t n = passages.shape[0], mask = (2 << len(passages).bit_length()) - 1, i, slot
    cdef int64_t[::1] firsts = np.empty(n, np.int64), ranks = np.empty(n, np.int64), totals = np.zeros(n, np.int64)
    cdef int64_t[::1] table = np.full(mask + 1, -1, np.int64)  # Of the first copies.
    with nogil:
        for i in range(n):
            prefetch(&table[passages[min(i + FETCHED_AHEAD, n - 1)].hash & mask])
            slot = passages[i].hash & mask
            while table[slot] >= 0 and passages[table[slot]].hash != passages[i].hash:
                slot = (slot + 1) & mask
            if table[slot] < 0:
                table[slot] = i
            firsts[i] = table[slot]
            ranks[i] = totals[firsts[i]]
            totals[firsts[i]] += 1
    return np.asarray(ranks), np.take(totals, firsts)
