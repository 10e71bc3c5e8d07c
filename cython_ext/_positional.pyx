# cython: language_level=3, boundscheck=False, wraparound=False
"""The Python face of positional.h. `os.pread` and `os.pwrite` are missing on Windows."""

from libc.stdint cimport int64_t, uint8_t
from positional cimport move_at


def read_at(int descriptor, uint8_t[::1] out not None, int64_t offset):
    with nogil:
        move_at(descriptor, &out[0], out.shape[0], offset, False)


def write_at(int descriptor, const uint8_t[::1] data not None, int64_t offset):
    with nogil:
        move_at(descriptor, &data[0], data.shape[0], offset, True)
