from libc.stdint cimport int64_t
from libc.string cimport strerror


cdef extern from "positional.h" nogil:
    int glove_move_at(int descriptor, char *data, int64_t size, int64_t offset, bint writing)


cdef inline int move_at(int descriptor, const void *data, int64_t size, int64_t offset, bint writing) except -1 nogil:
    cdef int error = glove_move_at(descriptor, <char *>data, size, offset, writing)
    if error:
        with gil:
            raise OSError(error, strerror(error).decode("latin-1"))
    return 0
