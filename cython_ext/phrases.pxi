# Phrases as gensim finds them. A pair is two words with only connector words between them. gensim knows it by its
# spelling alone, so that the pair "new york" and the token "new_york" are one, and so it is here.

cdef enum:
    # Bits of a token's role.
    CONNECTOR = 1
    COMPOUND = 2  # It has a byte of the delimiter.
    BLANK = 4  # The empty string.
    SENTENCE_END = 8

cdef enum:
    SHORT = 16  # Copying so many bytes of a shorter word is faster than copying just those that it has.


cdef struct Ends:  # Hashes of what a spelling has before the first byte of a delimiter, and after the last.
    uint32_t head
    uint32_t tail


cdef inline Found description(const uint8_t *word, size_t length) noexcept nogil:
    cdef Found found
    describe(&found, word, length, word + length)
    return found


cdef class Pairs:
    """Finds the pairs among a lexicon's ids. The lexicon may hold no object but the empty string.

    The delimiter must not be empty.
    """

    cdef Lexicon lexicon
    cdef Buffer spellings  # A copy, since the lexicon's move as other threads add phrases. Each has its delimiter.
    cdef int64_t[::1] starts
    cdef uint8_t[::1] roles  # by id + 1
    cdef const uint8_t[::1] delimiter
    cdef uint8_t[256] role_of_byte
    cdef int32_t blank
    cdef readonly int64_t n_plain  # Distinct words that are no connectors, and that no pair can spell.

    def __init__(self, Lexicon lexicon not None, connector_words, str delimiter not None):
        cdef Py_ssize_t n_ids = lexicon.n_ids, word, i, length
        cdef const uint8_t *spelling
        self.lexicon, self.delimiter, self.blank = lexicon, encoded(delimiter), END
        self.starts, self.roles = np.zeros(n_ids + 1, np.int64), np.zeros(n_ids + 1, np.uint8)
        self.roles[END + 1] = SENTENCE_END
        for i in range(self.delimiter.shape[0]):
            self.role_of_byte[self.delimiter[i]] = COMPOUND
        for word in range(n_ids):
            if lexicon.has(word):
                spelling, length = lexicon.spelling(word), lexicon.length(word)
                if spelling[0] == PACKED_OBJECT:
                    self.blank, self.roles[word + 1], length = word, BLANK, 0
                for i in range(length):
                    self.roles[word + 1] |= self.role_of_byte[spelling[i]]
                append(&self.spellings, spelling, length)
                append(&self.spellings, &self.delimiter[0], self.delimiter.shape[0])
                self.n_plain += not self.role(word) & COMPOUND
            self.starts[word + 1] = self.spellings.size
        append(&self.spellings, self.role_of_byte, SHORT)  # Padding.
        for connector in {encoded(each) for each in connector_words if isinstance(each, str)}:
            word = self.id_of(<bytes>connector, len(connector))
            if word != END:
                self.n_plain -= not self.role(word) & COMPOUND
                self.roles[word + 1] |= CONNECTOR

    def __dealloc__(self):
        free(self.spellings.data)

    cdef inline uint8_t role(self, int32_t word) noexcept nogil:
        return self.roles[word + 1]

    cdef int32_t id_of(self, const uint8_t *word, size_t length) noexcept nogil:
        cdef Found found = description(word, length)
        return self.lexicon.find(&found) if length else self.blank

    cdef inline Py_ssize_t word_before(self, const int32_t *ids, Py_ssize_t at) noexcept nogil:
        """The place of the last word in the same sentence that is no connector, or -1."""
        at -= 1
        while at >= 0 and self.role(ids[at]) & CONNECTOR:
            at -= 1
        return at if at >= 0 and ids[at] != END else -1

    cdef inline size_t head_length(self, const uint8_t *spelling, size_t length) noexcept nogil:
        cdef size_t n = 0
        while n < length and not self.role_of_byte[spelling[n]]:
            n += 1
        return n

    cdef inline size_t tail_length(self, const uint8_t *spelling, size_t length) noexcept nogil:
        cdef size_t n = 0
        while n < length and not self.role_of_byte[spelling[length - 1 - n]]:
            n += 1
        return n

    cdef inline const uint8_t *spelling(self, int32_t word) noexcept nogil:
        return self.spellings.data + self.starts[word]

    cdef inline size_t length(self, int32_t word) noexcept nogil:
        return self.starts[word + 1] - self.starts[word] - self.delimiter.shape[0]

    cdef inline int spell(self, Buffer *out, const int32_t *first, const int32_t *last) except -1 nogil:
        cdef size_t size
        while first <= last:
            size = self.length(first[0]) + self.delimiter.shape[0]
            if size <= SHORT:
                append(out, self.spelling(first[0]), SHORT)
                out.size -= SHORT - size
            else:
                append(out, self.spelling(first[0]), size)
            first += 1
        out.size -= self.delimiter.shape[0]
        return append_byte(out, PACKED_SPACE)


@cython.final
cdef class PairSpeller(Pairs):
    """For learning phrases. The delimiter must be one byte."""

    def cut(self, const int32_t[::1] ids not None):
        """Where a stretch of a longer text should stop, and where the next should start."""
        cdef Py_ssize_t last = self.word_before(&ids[0], ids.shape[0])
        return ids.shape[0], ids.shape[0] if last < 0 else last

    def spellings_in(self, const int32_t[::1] ids not None):
        """Every pair, and every word that might be spelled like one, as a Packer's output without line ends."""
        cdef Buffer out = Buffer(NULL, 0, 0)
        cdef Py_ssize_t i, start = -1
        try:
            with nogil:
                for i in range(ids.shape[0]):
                    if i + 2 * LOOK_AHEAD < ids.shape[0]:
                        prefetch(&self.starts[0] + ids[i + 2 * LOOK_AHEAD])
                        prefetch(self.spelling(max(ids[i + LOOK_AHEAD], 0)))
                    if self.role(ids[i]) & CONNECTOR:
                        continue
                    if start >= 0 and self.role(ids[start]) & COMPOUND:
                        self.spell(&out, &ids[start], &ids[start])
                    if start >= 0 and ids[i] != END:
                        self.spell(&out, &ids[start], &ids[i])
                    start = -1 if ids[i] == END else i
            return as_array(&out)
        finally:
            free(out.data)

    def rate(self, WordTable pairs not None, int64_t min_count):
        """The spellings that occur over `min_count` times, and gensim's score of each, less its factor len(vocab).

        As in `Phrases.export_phrases`, their words are what stands before the first delimiter and after the last.
        """
        cdef Buffer out = Buffer(NULL, 0, 0)
        cdef double[::1] rates = np.empty(pairs.n_words)
        cdef Py_ssize_t i, n = 0, length, tail
        cdef const uint8_t *pair
        cdef double product
        try:
            with nogil:
                for i in range(pairs.n_words):
                    if pairs.word(i).count <= min_count:
                        continue
                    pair, length = pairs.spelling(i), pairs.length(i)
                    tail = self.tail_length(pair, length)
                    product = self.count_of(pair, self.head_length(pair, length))
                    product *= self.count_of(pair + length - tail, tail)
                    if product:
                        append(&out, pair, length)
                        append_byte(&out, PACKED_SPACE)
                        rates[n] = (pairs.word(i).count - min_count) / product
                        n += 1
            return as_array(&out), np.asarray(rates)[:n]
        finally:
            free(out.data)

    cdef double count_of(self, const uint8_t *spelling, size_t length) noexcept nogil:
        cdef int32_t word = self.id_of(spelling, length)
        return 0 if self.role(word) & (CONNECTOR | SENTENCE_END) else self.lexicon.word(word).count


@cython.final
cdef class PairJoiner(Pairs):
    """Joins the pairs that spell one of `phrases`. If `judge` is given, it decides on those that have a compound.

    The phrases are added to the lexicon, whose counts must then be forgotten.
    """

    cdef WordTable phrases
    cdef const int32_t[::1] phrase_ids
    cdef object judge
    cdef Ends *ends  # of each word
    cdef uint8_t[::1] sieve  # A bit for the ends of each phrase, which spares most pairs their spelling.

    def __init__(self, Lexicon lexicon, connector_words, str delimiter, list phrases not None, judge):
        super().__init__(lexicon, connector_words, delimiter)
        cdef Py_ssize_t i, n_ids = lexicon.n_ids
        cdef Ends ends
        cdef uint64_t bit
        self.ends = <Ends *>calloc(n_ids + 1, sizeof(Ends))
        if self.ends == NULL:
            raise MemoryError("No memory left for the words of the corpus.")
        for i in range(n_ids):
            if lexicon.has(i):
                self.ends[i] = self.ends_of(self.spelling(i), self.length(i))
        self.phrases, self.judge = WordTable(2 * len(phrases)), judge
        self.phrases.tokenize(b"".join([encoded(phrase) + b"\xfe" for phrase in phrases]), packed=True)
        self.phrase_ids = lexicon.absorb(self.phrases, 0)
        self.sieve = np.zeros(4 << len(phrases).bit_length(), np.uint8)
        for i in range(self.phrases.n_words):
            ends = self.ends_of(self.phrases.spelling(i), self.phrases.length(i))
            bit = self.bit_of(ends.head, ends.tail)
            self.sieve[bit >> 3] |= 1 << (bit & 7)

    def __dealloc__(self):
        free(self.ends)

    cdef Ends ends_of(self, const uint8_t *spelling, size_t length) noexcept nogil:
        cdef size_t head = self.head_length(spelling, length), tail = self.tail_length(spelling, length)
        return Ends(description(spelling, head).hash, description(spelling + length - tail, tail).hash >> 32)

    cdef inline uint64_t bit_of(self, uint32_t head, uint32_t tail) noexcept nogil:
        return (head ^ tail) & (8 * self.sieve.shape[0] - 1)

    cdef inline int32_t phrase_of(self, Buffer *out, const int32_t *first, const int32_t *last) except -2 nogil:
        """The id of the phrase that a pair is, or END. `out` is room for its spelling."""
        cdef uint64_t bit = self.bit_of(self.ends[first[0]].head, self.ends[last[0]].tail)
        cdef bint is_for_judge = False
        cdef Py_ssize_t i
        cdef Found found
        cdef Slot *slot
        if self.judge is not None:
            for i in range(last + 1 - first):
                is_for_judge |= self.role(first[i]) & COMPOUND
        if not (is_for_judge or self.sieve[bit >> 3] >> (bit & 7) & 1) or self.role(first[0]) & BLANK:
            return END
        out.size = 0
        self.spell(out, first, last)
        describe(&found, out.data, out.size - 1, out.data + out.capacity)
        if is_for_judge:
            return self.lexicon.add(&found) if self.ask_judge(first, last + 1 - first) else END
        slot = self.phrases.find(&found)
        return self.phrase_ids[slot.word] if slot.rest else END

    cdef int ask_judge(self, const int32_t *ids, Py_ssize_t n) except -1 with gil:
        return bool(self.judge([decoded(self.spelling(ids[i]), self.length(ids[i])) for i in range(n)]))

    def cut(self, const int32_t[::1] ids not None):
        """As `PairSpeller.cut`. In a chain of phrases that overlap, every other word ends one that is joined."""
        cdef Py_ssize_t last = self.word_before(&ids[0], ids.shape[0]), at = last, before
        cdef Buffer out = Buffer(NULL, 0, 0)
        cdef bint is_open = last >= 0
        try:
            while (before := self.word_before(&ids[0], at)) >= 0:
                if self.phrase_of(&out, &ids[before], &ids[at]) == END:
                    break
                at, is_open = before, not is_open
        finally:
            free(out.data)
        return (last, last) if is_open else (ids.shape[0], ids.shape[0])

    def join(self, const int32_t[::1] ids not None):
        """Greedily, from the left. Empty strings are dropped, as gensim does."""
        cdef int32_t[::1] joined = np.empty(ids.shape[0], np.int32)
        cdef Buffer out = Buffer(NULL, 0, 0)
        cdef Py_ssize_t i, n = 0, start = -1
        cdef int32_t phrase
        cdef uint8_t role
        try:
            with nogil:
                for i in range(ids.shape[0]):
                    if i + LOOK_AHEAD < ids.shape[0]:
                        prefetch(self.ends + ids[i + LOOK_AHEAD])
                    role = self.role(ids[i])
                    if not role & CONNECTOR:
                        phrase = END if start < 0 or ids[i] == END else self.phrase_of(&out, &ids[start], &ids[i])
                        if phrase != END:
                            n -= i - start - 1
                            joined[n - 1], start = phrase, -1
                            continue
                        start = -1 if role & (BLANK | SENTENCE_END) else i
                        if role & BLANK or (ids[i] == END and n and joined[n - 1] == END):
                            continue
                    joined[n] = ids[i]
                    n += 1
        finally:
            free(out.data)
        return np.asarray(joined)[:n]


def deal(const uint8_t[::1] spellings not None, Py_ssize_t n_parts, uint64_t seed):
    """Sort a Packer's words into parts, so that equal words share one. Return them, and where each part starts."""
    if not 0 < n_parts <= 256 or (spellings.shape[0] and spellings[spellings.shape[0] - 1] != PACKED_SPACE):
        raise ValueError("There must be 1 to 256 parts, and the last word must be whole.")
    cdef uint8_t[::1] dealt = np.empty(spellings.shape[0], np.uint8), parts = np.empty(spellings.shape[0], np.uint8)
    cdef int64_t[::1] starts = np.zeros(n_parts + 2, np.int64)
    cdef const uint8_t *word = &spellings[0]
    cdef const uint8_t *end = word + spellings.shape[0]
    cdef Py_ssize_t i, n = 0, size
    cdef Found found
    with nogil:
        while word < end:
            size = <const uint8_t *>memchr(word, PACKED_SPACE, end - word) + 1 - word
            describe(&found, word, size - 1, end)
            parts[n] = (mix(found.hash + seed) >> 32) * n_parts >> 32
            starts[parts[n] + 2] += size
            word, n = word + size, n + 1
        for i in range(n_parts):
            starts[i + 2] += starts[i + 1]
        word = &spellings[0]
        for i in range(n):
            size = <const uint8_t *>memchr(word, PACKED_SPACE, end - word) + 1 - word
            memcpy(&dealt[starts[parts[i] + 1]], word, size)
            starts[parts[i] + 1] += size
            word += size
    return np.asarray(dealt), np.asarray(starts)[:n_parts + 1]


def unpack(bytes spellings not None, const int64_t[::1] places not None):
    """Some of the strings of a Packer's output without line ends."""
    cdef list words = spellings.split(b"\xfe")
    return [decoded(<bytes>words[place], len(words[place])) for place in places]


cdef as_array(Buffer *buffer):
    array = np.empty(buffer.size, np.uint8)
    cdef uint8_t[::1] view = array
    if buffer.size:
        with nogil:
            memcpy(&view[0], buffer.data, buffer.size)
    return array
