# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""Bytes to token ids. In every array of ids, -1 ends a sentence and never follows another -1."""

cimport cython
from bits cimport lowest_bit, mix, prefetch
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.list cimport PyList_GET_ITEM
from cpython.unicode cimport PyUnicode_AsEncodedString, PyUnicode_AsUTF8AndSize, PyUnicode_Check, PyUnicode_DecodeUTF8
from libc.stdint cimport INT32_MAX, INT64_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free, realloc
from libc.string cimport memchr, memcmp, memcpy, memset

import numpy as np

cdef enum:
    END = -1
    # What a byte is to the tokeniser.
    LETTER = 0
    SPACE = 1
    LINE_END = 2
    MAYBE_SPACE = 3
    # Bytes that UTF-8 never uses frame the tokens of a Packer, which may therefore contain spaces.
    PACKED_OBJECT = 0xFD
    PACKED_SPACE = 0xFE
    PACKED_LINE_END = 0xFF
    KEY_BYTES = 11  # So much of a word is in its slot; most words are compared without a second cache miss.
    AT_ONCE = 256  # Words whose slots are fetched together.
    LOOK_AHEAD = 32  # Items of an array whose memory is being fetched.
    MAX_WORDS = 0x7FFFFFFE

cdef uint8_t[256] TEXT_KINDS, PACKED_KINDS
for byte in bytearray(b" \t\v\f\x1c\x1d\x1e\x1f"):
    TEXT_KINDS[byte] = SPACE
for byte in bytearray(b"\n\r"):
    TEXT_KINDS[byte] = LINE_END
for byte in bytearray(b"\xc2\xe1\xe2\xe3"):
    TEXT_KINDS[byte] = MAYBE_SPACE
PACKED_KINDS[<int>PACKED_SPACE] = SPACE
PACKED_KINDS[<int>PACKED_LINE_END] = LINE_END

cdef uint8_t[64] PLACE_BITS = [1 << place % 8 for place in range(64)]
cdef uint8_t[24] MASKS
for place in range(KEY_BYTES):
    MASKS[place] = 0xFF
cdef uint32_t LAST_BYTE = np.array([0, 0, 0, 1], np.uint8).view(np.uint32)[0]


cdef struct Buffer:
    uint8_t *data
    size_t size
    size_t capacity


cdef struct Slot:
    uint64_t head  # The first bytes of the word.
    uint32_t rest  # Three more, and its length up to 255. It is 0 in an empty slot.
    int32_t word


cdef struct Found:  # A word that waits for its slot to arrive in the cache; or, with the length 0, a line end.
    const uint8_t *spelling
    size_t length
    uint64_t hash
    Slot slot


cdef struct Word:
    int64_t start
    int64_t count


cdef inline int append(Buffer *buffer, const void *data, size_t size) except -1 nogil:
    cdef void *grown
    if buffer.size + size > buffer.capacity:
        grown = realloc(buffer.data, 2 * (buffer.size + size))
        if grown == NULL:
            raise MemoryError("No memory left for the words of the corpus.")
        buffer.data = <uint8_t *>grown
        buffer.capacity = 2 * (buffer.size + size)
    memcpy(buffer.data + buffer.size, data, size)
    buffer.size += size
    return 0


cdef inline int append_byte(Buffer *buffer, uint8_t byte) except -1 nogil:
    return append(buffer, &byte, 1)


cdef inline bytes encoded(string):
    return PyUnicode_AsEncodedString(string, "utf-8", "surrogatepass")


cdef inline str decoded(const uint8_t *word, size_t length):
    return PyUnicode_DecodeUTF8(<char *>word, length, "surrogatepass")


cdef inline int unicode_space(const uint8_t *text, const uint8_t *end) noexcept nogil:
    """Length of the non-ASCII white space, as str.split knows it, that starts here; otherwise 0."""
    cdef uint32_t code
    if text[0] == 0xC2:
        return 2 if end - text >= 2 and (text[1] == 0x85 or text[1] == 0xA0) else 0
    if end - text < 3:
        return 0
    code = <uint32_t>text[0] << 16 | <uint32_t>text[1] << 8 | text[2]
    if 0xE28080 <= code <= 0xE2808A or code in (0xE19A80, 0xE280A8, 0xE280A9, 0xE280AF, 0xE2819F, 0xE38080):
        return 3
    return 0


cdef inline uint64_t may_be_spaces(const uint8_t *text, Py_ssize_t n_bytes) noexcept nogil:
    """A bit for each of up to 64 bytes, set at least for all but letters. Compilers vectorise the comparisons."""
    cdef uint8_t[64] flags
    cdef uint64_t eight, bits = 0
    cdef Py_ssize_t k
    cdef uint8_t byte
    if n_bytes < 64:
        return (<uint64_t>1 << n_bytes) - 1
    for k in range(64):
        byte = text[k]
        flags[k] = PLACE_BITS[k] & -((<uint8_t>(byte + 2) <= 0x22) | (byte == 0xC2) | (<uint8_t>(byte - 0xE1) < 3))
    for k in range(8):
        memcpy(&eight, flags + 8 * k, 8)
        bits |= eight * 0x0101010101010101ULL >> 56 << 8 * k
    return bits


cdef inline void describe(Found *found, const uint8_t *word, size_t length, const uint8_t *end) noexcept nogil:
    """Memory may be read up to `end`. Masking whole numbers spares a loop whose end cannot be predicted."""
    cdef uint8_t[16] padded
    cdef const uint8_t *source = word
    cdef const uint8_t *mask = &MASKS[0] + KEY_BYTES - min(length, <size_t>KEY_BYTES)
    cdef uint64_t head, head_mask, tail, hashed
    cdef uint32_t rest, rest_mask
    cdef size_t start = KEY_BYTES
    if end - word < 16:
        memcpy(padded, word, min(length, <size_t>KEY_BYTES))
        source = padded
    memcpy(&head, source, 8)
    memcpy(&head_mask, mask, 8)
    memcpy(&rest, source + 8, 4)
    memcpy(&rest_mask, mask + 8, 4)
    head, rest = head & head_mask, rest & rest_mask | <uint32_t>min(length, <size_t>255) * LAST_BYTE
    hashed = head + rest * 0x9E3779B97F4A7C15ULL
    while start < length:
        memcpy(&tail, word + min(start, length - 8), 8)
        hashed = mix(hashed) ^ tail
        start += 8
    found[0] = Found(word, length, mix(hashed), Slot(head, rest, END))


@cython.final
cdef class WordTable:
    """Numbers distinct words in order of first appearance, and counts them."""

    cdef Slot *slots
    cdef size_t n_slots
    cdef Buffer spellings  # every word, each followed by a space
    cdef Buffer words  # of Word
    cdef readonly Py_ssize_t n_words

    def __cinit__(self, n_expected=0):
        self.rehash(1 << max(n_expected, 128).bit_length())

    def __dealloc__(self):
        free(self.slots)
        free(self.spellings.data)
        free(self.words.data)

    cdef inline Word *word(self, Py_ssize_t i) noexcept nogil:
        return <Word *>self.words.data + i

    cdef inline const uint8_t *spelling(self, Py_ssize_t i) noexcept nogil:
        return self.spellings.data + self.word(i).start

    cdef inline size_t length(self, Py_ssize_t i) noexcept nogil:
        return (self.word(i + 1).start if i + 1 < self.n_words else <int64_t>self.spellings.size) - self.word(i).start - 1

    cdef inline void expect(self, Found *found, const uint8_t *word, size_t length, const uint8_t *end) noexcept nogil:
        describe(found, word, length, end)
        prefetch(self.slots + (found.hash & (self.n_slots - 1)))

    cdef inline void describe(self, Found *found, Py_ssize_t i) noexcept nogil:
        describe(found, self.spelling(i), self.length(i), self.spellings.data + self.spellings.size)

    cdef inline void expect_from(self, Found *found, WordTable table, Py_ssize_t i) noexcept nogil:
        table.describe(found, i)
        prefetch(self.slots + (found.hash & (self.n_slots - 1)))

    cdef inline Slot *find(self, const Found *found) noexcept nogil:
        """The slot that holds the word, or the empty one where it belongs."""
        cdef size_t at = found.hash
        cdef Slot *slot
        while True:
            slot = self.slots + (at & (self.n_slots - 1))
            if (slot.head == found.slot.head) & (slot.rest == found.slot.rest):
                if found.length <= KEY_BYTES or (
                    self.length(slot.word) == found.length
                    and memcmp(self.spelling(slot.word), found.spelling, found.length) == 0
                ):
                    return slot
            elif slot.rest == 0:
                return slot
            at += 1

    cdef int rehash(self, size_t n_slots) except -1 nogil:
        cdef Slot *slots = <Slot *>calloc(n_slots, sizeof(Slot))
        cdef Found[AT_ONCE] found
        cdef Py_ssize_t first = 0, k, n
        if slots == NULL:
            raise MemoryError("No memory left for the words of the corpus.")
        free(self.slots)
        self.slots, self.n_slots = slots, n_slots
        while first < self.n_words:
            n = min(<Py_ssize_t>AT_ONCE, self.n_words - first)
            for k in range(n):
                self.expect_from(&found[k], self, first + k)
            for k in range(n):
                self.find(&found[k])[0] = Slot(found[k].slot.head, found[k].slot.rest, first + k)
            first += n
        return 0

    cdef inline int32_t add(self, const Found *found) except -1 nogil:
        """Return the word's id. It is not counted."""
        cdef Slot *slot = self.find(found)
        return slot.word if slot.rest else self.insert(slot, found)

    cdef int32_t insert(self, Slot *slot, const Found *found) except -1 nogil:
        cdef Word entry = Word(self.spellings.size, 0)
        if self.n_words == MAX_WORDS:
            raise ValueError("The corpus has over 2**31 distinct words.")
        append(&self.spellings, found.spelling, found.length)
        append_byte(&self.spellings, b" ")
        append(&self.words, &entry, sizeof(Word))
        slot[0] = Slot(found.slot.head, found.slot.rest, self.n_words)
        self.n_words += 1
        if 3 * <size_t>self.n_words > 2 * self.n_slots:  # Linear probing slows down beyond two thirds full.
            self.rehash(2 * self.n_slots)
        return self.n_words - 1

    def tokenize(self, const uint8_t[::1] text not None, *, bint packed):
        """Count the words of UTF-8 text, or of a Packer's output, and return their ids.

        A line end before the first word is kept, since it may close a sentence that an earlier block began.
        """
        ids = np.empty(text.shape[0], dtype=np.int32)
        if text.shape[0] == 0:
            return ids
        cdef int32_t[::1] out = ids
        cdef const uint8_t *kinds = &PACKED_KINDS[0] if packed else &TEXT_KINDS[0]
        cdef const uint8_t *at = &text[0]
        cdef const uint8_t *end = at + text.shape[0]
        cdef const uint8_t *word = at
        cdef const uint8_t *cut
        cdef Found[AT_ONCE + 2 * 64] found
        cdef Py_ssize_t n = 0, n_found, k, width
        cdef uint64_t cuts
        cdef uint8_t kind
        with nogil:
            while at < end:
                n_found = 0
                while at < end and n_found < AT_ONCE:
                    cuts = may_be_spaces(at, end - at)
                    while cuts:
                        cut = at + lowest_bit(cuts)
                        cuts &= cuts - 1
                        kind = kinds[cut[0]]
                        width = unicode_space(cut, end) if kind == MAYBE_SPACE else kind != LETTER
                        if not width:
                            continue
                        if cut > word:
                            self.expect(&found[n_found], word, cut - word, end)
                            n_found += 1
                        if kind == LINE_END:
                            found[n_found].length = 0
                            n_found += 1
                        word = cut + width
                    at += min(end - at, 64)
                if at == end and word < end:
                    self.expect(&found[n_found], word, end - word, end)
                    n_found += 1
                for k in range(n_found):
                    if found[k].length:
                        out[n] = self.add(&found[k])
                        n += 1
                    elif n == 0 or out[n - 1] != END:
                        out[n] = END
                        n += 1
            for k in range(n):  # Apart from the rest, so that the slots and the counts take turns in the cache.
                if out[k] != END:
                    self.word(out[k]).count += 1
        return ids[:n]

    def check_utf8(self):
        """Raise UnicodeDecodeError unless every word is UTF-8. All that lies between words is known to be."""
        PyUnicode_DecodeUTF8(<char *>self.spellings.data, self.spellings.size, NULL)


include "lexicon.pxi"
include "phrases.pxi"


cdef class Packer:
    """Copies sentences of Python tokens into bytes, so that other threads can do the hashing."""

    cdef Buffer buffer
    cdef dict spellings
    cdef readonly list objects

    def __cinit__(self):
        self.spellings = {}
        self.objects = []

    def __dealloc__(self):
        free(self.buffer.data)

    def add(self, sentence):
        """Pack one sentence and return the number of bytes now waiting."""
        cdef const char *utf8 = NULL
        cdef Py_ssize_t length
        cdef bytes spelling
        for token in sentence:
            length = 0
            if PyUnicode_Check(token):
                try:
                    utf8 = PyUnicode_AsUTF8AndSize(token, &length)
                except UnicodeEncodeError:  # It has a lone surrogate.
                    spelling = encoded(token)
                    utf8, length = spelling, len(spelling)
            if length == 0:  # Not a string, or an empty one.
                spelling = self.spellings.get(token)
                if spelling is None:
                    spelling = self.spellings[token] = b"%c%d" % (PACKED_OBJECT, len(self.objects))
                    self.objects.append(token)
                utf8, length = spelling, len(spelling)
            append(&self.buffer, utf8, length)
            append_byte(&self.buffer, PACKED_SPACE)
        append_byte(&self.buffer, PACKED_LINE_END)
        return self.buffer.size

    def take(self):
        packed = PyBytes_FromStringAndSize(<char *>self.buffer.data, self.buffer.size)
        self.buffer.size = 0
        return packed


def taken(list keys not None, const Py_ssize_t[:] places not None):
    """`[keys[place] for place in places]`, without waiting for each key to come from memory."""
    cdef list result = []
    cdef Py_ssize_t i
    if np.min(places, initial=0) < 0 or np.max(places, initial=-1) >= len(keys):
        raise IndexError("A place is outside the list.")
    for i in range(places.shape[0]):
        if i + LOOK_AHEAD < places.shape[0]:
            prefetch(PyList_GET_ITEM(keys, places[i + LOOK_AHEAD]))
        result.append(keys[places[i]])
    return result


def renumber(const int32_t[::1] ids not None, const int32_t[::1] new_ids not None):
    """Return a copy of the ids in which each is replaced by its entry in `new_ids`, and END by the last entry."""
    renumbered = np.empty(ids.shape[0], dtype=np.int32)
    cdef int32_t[::1] out = renumbered
    cdef Py_ssize_t i
    with nogil:
        for i in range(ids.shape[0]):
            out[i] = new_ids[min(<uint32_t>ids[i], <uint32_t>(new_ids.shape[0] - 1))]
    return renumbered


def select(
    const int32_t[::1] ids not None,
    const int32_t[::1] index_of not None,
    const uint32_t[::1] keep not None,
    uint64_t position,
    int32_t before,
    int32_t after,
    int32_t[::1] indices not None,
    uint32_t[::1] neighbours not None,
):
    """Turn token ids into vocabulary indices, without the words whose index is -1 and those thinned out.

    A word stays if a hash of its position in the corpus is at most `keep[index]`, so the result does not depend on
    where the corpus was cut into pieces. `before` and `after` are the ids next to the piece. `neighbours` gets the
    indices directly left and right of each word that stays, thinned out or not, in 16 bits each; 0xFFFF is none.
    Return how many stay, and this piece's term of the corpus's digest.
    """
    cdef Py_ssize_t i, n = 0, n_ids = ids.shape[0]
    cdef int32_t index, left, right
    cdef uint64_t noise, digest = 0
    if min(indices.shape[0], neighbours.shape[0]) < n_ids or not n_ids:
        raise ValueError("There is no room for the result, or nothing to select from.")
    with nogil:
        for i in range(n_ids):  # On its own, this loop can wait for many entries at once.
            prefetch(&index_of[0] + ids[min(i + 2 * LOOK_AHEAD, n_ids - 1)])
            indices[i] = look_up(&index_of[0], ids[i])
        index, right = look_up(&index_of[0], before), indices[0]
        for i in range(n_ids):
            prefetch(&keep[0] + indices[min(i + LOOK_AHEAD, n_ids - 1)])
            left, index, right = index, right, indices[i + 1] if i + 1 < n_ids else look_up(&index_of[0], after)
            noise, indices[n] = mix(position), index
            neighbours[n] = min(<uint32_t>left, 0xFFFFU) | min(<uint32_t>right, 0xFFFFU) << 16
            if ids[i] == END:
                digest += noise >> 1
                n += 1
                continue
            position += 1
            if index >= 0:
                digest += noise * (2 * <uint64_t>index + 1)
                n += noise >> 32 <= keep[index]
    return n, digest


cdef inline int32_t look_up(const int32_t *index_of, int32_t word) noexcept nogil:
    return END if word == END else index_of[word]
