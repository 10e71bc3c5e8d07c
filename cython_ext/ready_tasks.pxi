# Hands out tasks to threads without the GIL. Included by _kernel.pyx.

from cpython.pythread cimport (
    WAIT_LOCK, PyThread_acquire_lock, PyThread_allocate_lock, PyThread_free_lock, PyThread_release_lock,
    PyThread_type_lock,
)

cdef enum:
    NONE = -1


@cython.final
cdef class ReadyTasks:
    """A task needs two slabs, and is ready once the earlier tasks that need either are finished.

    Every slab thus meets its tasks in their listed order, however many threads there are. The task that became
    ready last goes first, because one of its slabs is still in the cache.
    """

    cdef int32_t[:, ::1] followers
    cdef int32_t[::1] n_awaited, ready
    cdef Py_ssize_t n_ready, n_unfinished, n_asleep
    cdef bint is_cancelled, is_waking
    cdef PyThread_type_lock mutex, gate  # Idle threads sleep at the gate, which opens for one at a time.

    def __cinit__(self, const int32_t[:] first_slabs, const int32_t[:] second_slabs, Py_ssize_t n_slabs):
        cdef Py_ssize_t n_tasks = first_slabs.shape[0], task, side, slab
        cdef int32_t[::1] next_user = np.full(n_slabs, NONE, np.int32)
        self.followers = np.full((n_tasks, 2), NONE, np.int32)
        self.n_awaited, self.ready = np.zeros((2, n_tasks), np.int32)
        self.n_unfinished = n_tasks
        for task in range(n_tasks - 1, -1, -1):
            for side in range(1 + (first_slabs[task] != second_slabs[task])):
                slab = second_slabs[task] if side else first_slabs[task]
                if next_user[slab] != NONE:
                    self.followers[task, side] = next_user[slab]
                    self.n_awaited[next_user[slab]] += 1
                next_user[slab] = task
        for task in range(n_tasks - 1, -1, -1):
            self.ready[self.n_ready] = task
            self.n_ready += self.n_awaited[task] == 0
        self.mutex, self.gate = PyThread_allocate_lock(), PyThread_allocate_lock()
        if self.mutex == NULL or self.gate == NULL:
            raise MemoryError()
        PyThread_acquire_lock(self.gate, WAIT_LOCK)

    def __dealloc__(self):
        if self.mutex != NULL and self.gate != NULL:
            PyThread_free_lock(self.mutex)
            PyThread_free_lock(self.gate)

    cdef Py_ssize_t next(self, Py_ssize_t finished) noexcept nogil:
        """Report a task as finished, unless it is NONE, and wait for another. NONE means that there are no more."""
        cdef Py_ssize_t task = NONE, side, follower
        PyThread_acquire_lock(self.mutex, WAIT_LOCK)
        if finished != NONE:
            self.n_unfinished -= 1
            for side in range(2):
                follower = self.followers[finished, side]
                if follower != NONE:
                    self.n_awaited[follower] -= 1
                    if self.n_awaited[follower] == 0:
                        self.ready[self.n_ready] = follower
                        self.n_ready += 1
        while not self.is_over() and not self.n_ready:
            self.n_asleep += 1
            PyThread_release_lock(self.mutex)
            PyThread_acquire_lock(self.gate, WAIT_LOCK)
            PyThread_acquire_lock(self.mutex, WAIT_LOCK)
            self.n_asleep -= 1
            self.is_waking = False
        if not self.is_over():
            self.n_ready -= 1
            task = self.ready[self.n_ready]
        self.wake_and_unlock()
        return task

    cdef void cancel(self) noexcept nogil:
        PyThread_acquire_lock(self.mutex, WAIT_LOCK)
        self.is_cancelled = True
        self.wake_and_unlock()

    cdef inline bint is_over(self) noexcept nogil:
        return self.is_cancelled or not self.n_unfinished

    cdef inline void wake_and_unlock(self) noexcept nogil:
        if self.n_asleep and not self.is_waking and (self.n_ready or self.is_over()):
            self.is_waking = True
            PyThread_release_lock(self.gate)
        PyThread_release_lock(self.mutex)
