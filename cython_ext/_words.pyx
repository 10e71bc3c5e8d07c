# cython: language_level=3, boundscheck=False, wraparound=False
"""Finds the words of raw UTF-8 text. `_text/words.py` says what a word is, and makes the table of kinds."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr

cpdef enum:
    # Bits of a character's kind.
    LETTER = 1  # Starts or continues a word.
    MARK = 2  # Continues one.
    JOINER = 4  # Counts only inside one.
    INVISIBLE = 8  # Is deleted.
    UNSTABLE = 16  # Lower case or NFC may change it, or its word may need segmenting.
    N_CHARACTERS = 0x110000

cdef enum:
    UNFOLDED = 0  # Stands for the space after a word that has yet to be folded.
    MIN_BYTES_WITHOUT_GIL = 1 << 14  # Getting the GIL back can take longer than a short text does.

# What ASCII becomes: a letter or digit, a space, or 0 where that depends on more than the byte before.
cdef uint8_t[256] PLAIN
for byte in range(1, 128):
    PLAIN[byte] = ord(chr(byte).lower()) if chr(byte).isalnum() else 0 if chr(byte) in "_\r\n" else c' '


cdef inline Py_ssize_t decode(const uint8_t *at, Py_ssize_t n_left, uint32_t *code) noexcept nogil:
    """Read a character beyond ASCII and return its length. Bad bytes give a wrong code, but one within the table."""
    cdef Py_ssize_t i, length = min(2 + (at[0] >= 0xE0) + (at[0] >= 0xF0), n_left)
    code[0] = at[0] & (0x7F >> length)
    for i in range(1, length):
        code[0] = code[0] << 6 | at[i] & 0x3F
    code[0] = min(code[0], <uint32_t>N_CHARACTERS - 1)
    return length


cdef Py_ssize_t scan(const uint8_t *text, Py_ssize_t size, const uint8_t *kinds, uint8_t *out) noexcept nogil:
    """Write at most 2 * size + 1 bytes, and return their number. The byte after the text must be 0."""
    cdef Py_ssize_t at = 0, n = 0, word_end = 0, length, i
    cdef uint32_t code
    cdef uint8_t kind, in_word = 0  # The kinds of the current word's characters.
    cdef bint is_letter, was_letter
    while at <= size:
        if PLAIN[text[at]] and (not in_word or (word_end == n and not in_word & UNSTABLE)):
            was_letter = in_word != 0
            while PLAIN[text[at]]:  # Without a branch at the end of each word, which could not be predicted.
                out[n], is_letter = PLAIN[text[at]], PLAIN[text[at]] != c' '
                n += is_letter | was_letter
                was_letter, at = is_letter, at + 1
            in_word, word_end = LETTER * was_letter, n
        code, length = text[at], 1
        if code >= 0x80:
            length = decode(text + at, size - at, &code)
        kind = kinds[code]
        if kind & LETTER or (in_word and kind & (MARK | JOINER)):
            out[n] = text[at] + 32 * (c'A' <= text[at] <= c'Z')
            for i in range(1, length):
                out[n + i] = text[at + i]
            n += length
            word_end = word_end if kind & JOINER else n
            in_word |= kind
        elif not kind & INVISIBLE:
            if in_word:
                out[word_end] = UNFOLDED if in_word & UNSTABLE else c' '
                n, in_word = word_end + 1, 0
            if code == c'\n' or code == c'\r':
                out[n] = c'\n'
                n += 1
        at += length
    return n


cdef bytes fold_marked(const uint8_t *words, Py_ssize_t size, fold):
    cdef const uint8_t *end = words + size
    cdef const uint8_t *start
    cdef const uint8_t *mark = <const uint8_t *>memchr(words, UNFOLDED, size)
    if mark == NULL:
        return words[:size]
    cdef bytearray folded = bytearray()
    while mark != NULL:
        start = mark
        while start > words and (start - 1)[0] > c' ':
            start -= 1
        folded += words[:start - words]
        folded += fold(start[:mark - start])
        folded += b" "  # Not append, for which Cython 3.3.2 omits a macro when its utilities are shared.
        words = mark + 1
        mark = <const uint8_t *>memchr(words, UNFOLDED, end - words)
    folded += words[:end - words]
    return bytes(folded)


def find_words(bytes text not None, bytes kinds not None, fold):
    """Return the words, each followed by a space, with LF for each line end.

    ASCII is put in lower case here. A word with an UNSTABLE character is replaced by `fold(word)`.
    """
    if len(kinds) != N_CHARACTERS or kinds[0]:
        raise ValueError("kinds must hold a byte for each character, and 0 for the first.")
    cdef const uint8_t *start = text
    cdef const uint8_t *table = kinds
    cdef Py_ssize_t size = len(text)
    cdef uint8_t *out = <uint8_t *>PyMem_Malloc(2 * size + 1)
    if out == NULL:
        raise MemoryError("No memory left for the words of the text.")
    try:
        if size < MIN_BYTES_WITHOUT_GIL:
            size = scan(start, size, table, out)
        else:
            with nogil:
                size = scan(start, size, table, out)
        return fold_marked(out, size, fold)
    finally:
        PyMem_Free(out)
