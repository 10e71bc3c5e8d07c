# The words of a whole corpus, in tables that all threads fill at once.

from cpython.pythread cimport (
    WAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock, PyThread_free_lock, PyThread_release_lock,
    PyThread_type_lock,
)

cdef enum:
    SHARD_BITS = 6
    N_SHARDS = 1 << SHARD_BITS


cdef struct Shard:
    void *table  # a WordTable
    Buffer firsts  # of int64_t: for each word, a number that grows with the place where it first appears
    PyThread_type_lock lock


cdef inline int shard_of(const Found *found) noexcept nogil:
    """A slot is chosen by the low bits."""
    return found.hash >> (64 - SHARD_BITS)


cdef inline int32_t add_to(Shard *shard, const Found *found) except -1 nogil:
    cdef int32_t word = (<WordTable>shard.table).add(found)
    cdef int64_t never = INT64_MAX
    if word * sizeof(int64_t) == shard.firsts.size:
        if word >= INT32_MAX >> SHARD_BITS:
            raise ValueError("The corpus has about 2**31 distinct words, which is the limit.")
        append(&shard.firsts, &never, sizeof(int64_t))
    return word


cdef inline void count_in(Shard *shard, int32_t word, int64_t count, int64_t place) noexcept nogil:
    cdef int64_t *first = <int64_t *>shard.firsts.data + word
    first[0] = min(first[0], place)
    (<WordTable>shard.table).word(word).count += count


cdef void sort_by_shard(const int32_t[::1] ids, int32_t[::1] order, Py_ssize_t *starts) noexcept nogil:
    """List the places of `ids` shard by shard. `starts` needs room for N_SHARDS + 2."""
    cdef Py_ssize_t i
    cdef Py_ssize_t *end
    memset(starts, 0, (N_SHARDS + 2) * sizeof(Py_ssize_t))
    for i in range(ids.shape[0]):
        starts[(ids[i] & (N_SHARDS - 1)) + 2] += 1
    for i in range(N_SHARDS):
        starts[i + 2] += starts[i + 1]
    for i in range(ids.shape[0]):
        end = &starts[(ids[i] & (N_SHARDS - 1)) + 1]
        order[end[0]] = i
        end[0] += 1


@cython.final
cdef class Lexicon:
    """A word's hash picks its shard, which is the low bits of its id. The rest of the id depends on how the threads
    are timed, so no result may depend on it: `listed` gives the order that counts.

    `absorb` and `count` may run on many threads at once. The rest must wait until they are done.
    """

    cdef Shard[N_SHARDS] shards
    cdef list tables

    def __cinit__(self):
        self.tables = [WordTable() for _ in range(N_SHARDS)]
        for number, table in enumerate(self.tables):
            self.shards[number].table, self.shards[number].lock = <void *>table, PyThread_allocate_lock()
            if self.shards[number].lock == NULL:
                raise MemoryError()

    def __dealloc__(self):
        for number in range(N_SHARDS):
            free(self.shards[number].firsts.data)
            if self.shards[number].lock != NULL:
                PyThread_free_lock(self.shards[number].lock)

    @property
    def n_ids(self):
        """Every id is below this, and a few that are below it belong to no word."""
        return N_SHARDS * max([table.n_words for table in self.tables])

    cdef inline void *table_of(self, int64_t word) noexcept nogil:
        return self.shards[word & (N_SHARDS - 1)].table

    cdef inline Word *word(self, int64_t word) noexcept nogil:
        return (<WordTable>self.table_of(word)).word(word >> SHARD_BITS)

    cdef inline bint has(self, int64_t word) noexcept nogil:
        return 0 <= word >> SHARD_BITS < (<WordTable>self.table_of(word)).n_words

    cdef inline const uint8_t *spelling(self, int64_t word) noexcept nogil:
        return (<WordTable>self.table_of(word)).spelling(word >> SHARD_BITS)

    cdef inline size_t length(self, int64_t word) noexcept nogil:
        return (<WordTable>self.table_of(word)).length(word >> SHARD_BITS)

    cdef int32_t find(self, const Found *found) noexcept nogil:
        """The word's id, or END."""
        cdef Slot *slot = (<WordTable>self.shards[shard_of(found)].table).find(found)
        return slot.word << SHARD_BITS | shard_of(found) if slot.rest else END

    cdef int32_t add(self, const Found *found) except -1 nogil:
        """Return the word's id, on any thread. It is not counted."""
        cdef Shard *shard = &self.shards[shard_of(found)]
        PyThread_acquire_lock(shard.lock, WAIT_LOCK)
        try:
            return add_to(shard, found) << SHARD_BITS | shard_of(found)
        finally:
            PyThread_release_lock(shard.lock)

    def absorb(self, WordTable block not None, int64_t number):
        """Add the words and counts of the corpus's block with this number. Return their ids here, followed by END."""
        cdef int32_t[::1] ids = np.full(block.n_words + 1, END, np.int32), order = np.empty(block.n_words, np.int32)
        cdef Py_ssize_t[N_SHARDS + 2] starts
        cdef Found[AT_ONCE] found
        cdef Py_ssize_t turn, at, first, k, n, i
        cdef Shard *shard
        with nogil:
            for i in range(block.n_words):
                block.describe(found, i)
                ids[i] = shard_of(found)
            sort_by_shard(ids[:block.n_words], order, starts)
            for turn in range(N_SHARDS):
                at = (mix(number) + turn) % N_SHARDS  # Threads start apart, so that they seldom meet.
                shard, first = &self.shards[at], starts[at]
                PyThread_acquire_lock(shard.lock, WAIT_LOCK)
                try:
                    while first < starts[at + 1]:
                        n = min(<Py_ssize_t>AT_ONCE, starts[at + 1] - first)
                        for k in range(n):
                            (<WordTable>shard.table).expect_from(&found[k], block, order[first + k])
                        for k in range(n):
                            ids[order[first + k]] |= add_to(shard, &found[k]) << SHARD_BITS
                        for k in range(n):
                            i = order[first + k]
                            count_in(shard, ids[i] >> SHARD_BITS, block.word(i).count, number << 32 | i)
                        first += n
                finally:
                    PyThread_release_lock(shard.lock)
        return np.asarray(ids)

    def count(self, const int32_t[::1] ids not None, int64_t number):
        """Count the ids of the block with this number. They must be ids of this lexicon."""
        cdef int32_t[::1] order = np.empty(ids.shape[0], np.int32)
        cdef Py_ssize_t[N_SHARDS + 2] starts
        cdef Py_ssize_t turn, at, k
        with nogil:
            sort_by_shard(ids, order, starts)
            for turn in range(N_SHARDS):
                at = (mix(number) + turn) % N_SHARDS
                PyThread_acquire_lock(self.shards[at].lock, WAIT_LOCK)
                for k in range(starts[at], starts[at + 1]):
                    if ids[order[k]] != END:
                        count_in(&self.shards[at], ids[order[k]] >> SHARD_BITS, 1, number << 32 | order[k])
                PyThread_release_lock(self.shards[at].lock)

    def forget_counts(self):
        cdef WordTable table
        cdef Py_ssize_t at, i
        for at, table in enumerate(self.tables):
            for i in range(table.n_words):
                table.word(i).count, (<int64_t *>self.shards[at].firsts.data)[i] = 0, INT64_MAX

    def listed(self, double floor):
        """The ids and counts of the words that occur `floor` times, in order of first appearance; and of all that
        occur, their number and the highest count.
        """
        cdef Py_ssize_t at, i, n = 0, n_types = 0
        cdef int64_t count, top_count = 0
        cdef WordTable table
        floor = max(floor, 1)
        for table in self.tables:
            for i in range(table.n_words):
                count = table.word(i).count
                n, n_types, top_count = n + (count >= floor), n_types + (count > 0), max(top_count, count)
        cdef int64_t[::1] ids = np.empty(n + 1, np.int64), counts = np.empty_like(ids), firsts = np.empty_like(ids)
        n = 0
        for at, table in enumerate(self.tables):
            for i in range(table.n_words):
                ids[n], counts[n] = i << SHARD_BITS | at, table.word(i).count
                firsts[n] = (<int64_t *>self.shards[at].firsts.data)[i]
                n += counts[n] >= floor
        order = np.argsort(firsts[:n])
        return np.take(ids, order), np.take(counts, order), n_types, top_count

    def keys(self, const int64_t[::1] ids not None, list objects not None):
        """The words with these ids. `objects` holds the tokens that a Packer could not spell."""
        cdef list keys = []
        cdef const uint8_t *word
        cdef Py_ssize_t i
        for i in range(ids.shape[0]):
            if not self.has(ids[i]):
                raise IndexError(ids[i])
        for i in range(ids.shape[0]):
            if i + 2 * LOOK_AHEAD < ids.shape[0]:
                prefetch(self.word(ids[i + 2 * LOOK_AHEAD]))
                prefetch(self.spelling(ids[i + LOOK_AHEAD]))
            word = self.spelling(ids[i])
            if word[0] == PACKED_OBJECT:
                keys.append(objects[int(word[1:self.length(ids[i])])])
            else:
                keys.append(decoded(word, self.length(ids[i])))
        return keys
