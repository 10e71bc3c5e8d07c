# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""One line of a text vector file to numbers, and back. Nothing here depends on the locale."""

from cpython.conversion cimport PyOS_double_to_string, PyOS_string_to_double
from cpython.mem cimport PyMem_Free
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from cython cimport floating
from libc.math cimport fabs, isinf
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, strlen

cdef enum:
    MAX_EXACT_POWER = 22  # The last power of ten that a double holds exactly.
    MAX_DIGITS = 19  # As many decimal digits as always fit in 64 bits.
    MAX_EXPONENT = 100000000  # Far outside any float; stops the exponent itself from overflowing.
    MAX_WRITTEN = 24  # Bytes for one written value and its space.

cdef double[MAX_EXACT_POWER + 1] POWERS = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
]
cdef double[2] SIGNS = [1.0, -1.0]


cdef inline bint is_blank(char c) noexcept:
    return c == c' ' or c == c'\t' or c == c'\n' or c == c'\r'


cdef inline bint is_digit(char c) noexcept:
    return c'0' <= c <= c'9'


cdef inline const char* read_number(const char* start, const char* end, double* value) except? NULL:
    """Return the end of the field at `start`, or NULL if it is not a decimal number. A NUL stands at `end`."""
    cdef bint negative = start[0] == c'-'
    cdef const char* p = start + (negative | (start[0] == c'+'))
    cdef const char* mark = p
    cdef uint64_t mantissa = 0
    cdef int64_t n_digits, scale = 0, exponent = 0
    cdef bint negative_exponent
    cdef char* stop

    while is_digit(p[0]):
        mantissa = 10 * mantissa + <uint64_t>(p[0] - c'0')
        p += 1
    n_digits = p - mark
    if p[0] == c'.':
        p += 1
        mark = p
        while is_digit(p[0]):
            mantissa = 10 * mantissa + <uint64_t>(p[0] - c'0')
            p += 1
        scale = mark - p
        n_digits -= scale
    if n_digits == 0:
        return NULL
    if p[0] == c'e' or p[0] == c'E':
        negative_exponent = p[1] == c'-'
        p += 2 if negative_exponent or p[1] == c'+' else 1
        if not is_digit(p[0]):
            return NULL
        while is_digit(p[0]):
            exponent = min(10 * exponent + (p[0] - c'0'), <int64_t>MAX_EXPONENT)
            p += 1
        scale += -exponent if negative_exponent else exponent
    if p != end and not is_blank(p[0]):
        return NULL

    # Correctly rounded up to 15 digits, where both operands are exact, and within one more rounding of that beyond.
    if n_digits > MAX_DIGITS or not -MAX_EXACT_POWER <= scale <= MAX_EXACT_POWER:
        value[0] = PyOS_string_to_double(start, &stop, NULL)
    elif scale < 0:
        value[0] = SIGNS[negative] * <double>mantissa / POWERS[-scale]
    else:
        value[0] = SIGNS[negative] * <double>mantissa * POWERS[scale]
    return p


def parse_row(str line not None, floating[::1] out not None):
    """Return the key of `line`, the number of values after it, and whether they all fit the type of `out`.

    The key runs from the first field to the last one that is not a decimal number; it is empty for a blank line.
    As many values as there is room for are stored in `out`.
    """
    cdef Py_ssize_t size, n_values = 0
    cdef const char* p
    cdef bytes encoded
    try:
        p = PyUnicode_AsUTF8AndSize(line, &size)
    except UnicodeEncodeError:  # unicode_errors="surrogateescape" leaves lone surrogates.
        encoded = line.encode("utf-8", "surrogatepass")
        p, size = encoded, len(encoded)
    cdef const char* end = p + size
    cdef const char* number_end
    cdef double value = 0
    cdef bint in_range = True

    while is_blank(p[0]):
        p += 1
    cdef const char* key_start = p
    cdef const char* key_end = p
    while p != end:
        number_end = <const char*>NULL if p == key_start else read_number(p, end, &value)
        if number_end == NULL:
            while p != end and not is_blank(p[0]):
                p += 1
            key_end, n_values, in_range = p, 0, True
        else:
            if n_values < out.shape[0]:
                out[n_values] = <floating>value
            if isinf(<floating>value):
                in_range = False
            n_values += 1
            p = number_end
        while is_blank(p[0]):
            p += 1
    return PyUnicode_DecodeUTF8(key_start, key_end - key_start, "surrogatepass"), n_values, in_range


cdef char* write_decimal(char* out, uint64_t digits, int n_decimals) noexcept:
    """Write digits / 10 ** n_decimals, keeping one decimal so that no row can pass for a header."""
    cdef char[MAX_WRITTEN] text
    cdef int start = MAX_WRITTEN
    while n_decimals > 1 and digits % 10 == 0:
        digits //= 10
        n_decimals -= 1
    while digits or n_decimals >= 0:
        start -= 1
        text[start] = <char>(c'0' + digits % 10)
        digits //= 10
        n_decimals -= 1
        if n_decimals == 0:
            start -= 1
            text[start] = c'.'
    memcpy(out, &text[start], MAX_WRITTEN - start)
    return out + (MAX_WRITTEN - start)


cdef char* write_number(char* out, float value) except NULL:
    """Write a short decimal that reads back as `value`, and return its end."""
    cdef double size = fabs(value)
    cdef int n_decimals = 1
    cdef uint64_t digits
    cdef char* text
    cdef size_t length

    if 1e-6 <= size < 1e7:
        # A float32 needs six to nine significant digits, less trailing zeros.
        while size * POWERS[n_decimals] < 1e5:
            n_decimals += 1
        while n_decimals <= MAX_EXACT_POWER:
            digits = <uint64_t>(size * POWERS[n_decimals] + 0.5)
            if <float>(<double>digits / POWERS[n_decimals]) == <float>size:
                out[0] = c'-'
                return write_decimal(out + (value < 0), digits, n_decimals)
            n_decimals += 1
    text = PyOS_double_to_string(value, c'e' if size else c'f', 8 if size else 1, 0, NULL)
    length = strlen(text)
    memcpy(out, text, length)
    PyMem_Free(text)
    return out + length


def format_values(const float[::1] values not None):
    """Return `values` as ASCII, each after one space, in a form that reads back exactly."""
    cdef bytearray text = bytearray(MAX_WRITTEN * values.shape[0])
    cdef char* start = text
    cdef char* p = start
    cdef Py_ssize_t i
    for i in range(values.shape[0]):
        p[0] = c' '
        p = write_number(p + 1, values[i])
    return start[:p - start]
