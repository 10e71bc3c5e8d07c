"""The native row parser and writer against Python's own float."""

import re

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from gensim_glove._vector_text import format_values, parse_row

NUMBER = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
fuzz = settings(derandomize=True, deadline=None, max_examples=300, database=None)
pieces = st.one_of(
    st.sampled_from([*" \t\r\udc80.-+eE019\0é\x85", "nan", "1e39", "9" * 25, "0" * 25, " 0.5 ", "e-400"]),
    st.floats().map(lambda value: f" {value!r}"),
    st.text(max_size=2),
)


@fuzz
@given(st.lists(pieces, max_size=12).map("".join), st.integers(0, 4))
def test_any_line_is_split_as_python_splits_it(line, room):
    fields, values = list(re.finditer(r"[^ \t\r\n]+", line)), []
    while len(fields) > 1 and re.fullmatch(NUMBER, fields[-1][0]):
        values.insert(0, float(fields.pop()[0]))
    key = line[fields[0].start() : fields[-1].end()] if fields else ""
    out = np.full(room + 1, 42.0)
    assert parse_row(line, out[:room]) == (key, len(values), np.isfinite(values).all())
    assert_allclose(out[: min(room, len(values))], values[:room], rtol=3e-16)
    assert out[room] == 42


@fuzz
@given(st.integers(-(10**15), 10**15), st.integers(-60, 40))
def test_numbers_of_fifteen_digits_are_correctly_rounded(digits, exponent):
    out = np.empty(1)
    parse_row(f"key {digits}e{exponent}", out)
    assert out[0] == float(f"{digits}e{exponent}")


def test_every_sort_of_float32_is_written_exactly():
    limits = np.finfo(np.float32)
    edges = np.array([0, -0.0, limits.max, limits.smallest_subnormal, *10.0 ** np.arange(-9, 10)], np.float32)
    anything = np.random.default_rng(0).integers(2**32, size=100_000, dtype=np.uint32).view(np.float32)
    values = np.concatenate([edges, np.nextafter(edges, np.float32(0)), anything[np.isfinite(anything)]])
    text = format_values(values).decode()
    out = np.empty_like(values)
    assert parse_row(f"key{text}", out) == ("key", len(values), True)
    assert_array_equal(out.view(np.uint32), values.view(np.uint32))
    assert_array_equal(np.array([float(field) for field in text.split()], np.float32), values)


def test_short_values_stay_short():
    assert format_values(np.array([0.1, -2, 0, 0.000125, 1234.5], np.float32)) == b" 0.1 -2.0 0.0 0.000125 1234.5"
