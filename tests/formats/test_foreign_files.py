"""Files as other tools write them, with gensim's loader as the oracle wherever it can read them."""

from unittest.mock import patch

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from gensim_glove import load_vectors, save_vectors

PIECES = b'a 1 . # " \t \r \0 \x0b \x1c \xff \xe5\xb1 \xc2\x85 \xc2\xa0 0.5 nan <unk>'.split(b" ")
VALUES = np.random.default_rng(0).normal(size=(9, 3)).astype("<f4")


def text_row(key, values, separator=b" ", between=b" ", end=b"\n"):
    return key + separator + between.join(b"%r" % float(value) for value in values) + end


def assert_as_gensim(path, binary=False, no_header=False, **options):
    expected = KeyedVectors.load_word2vec_format(str(path), binary=binary, no_header=no_header, **options)
    keys = [key for key in expected.index_to_key if key is not None]  # What gensim leaves for a duplicate.
    vectors = load_vectors(path, **options)
    assert vectors.index_to_key == keys
    assert_array_equal(vectors.vectors, expected.vectors[: len(keys)])


@pytest.mark.filterwarnings("ignore:.*duplicate key")
@pytest.mark.filterwarnings("ignore::ResourceWarning")  # With no_header, gensim leaves its file open.
@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(
    odd=st.lists(st.lists(st.sampled_from(PIECES), max_size=3).map(b"".join), min_size=1, max_size=3),
    place=st.integers(0, 3),
    kind=st.sampled_from(["binary", "header", "no_header"]),
    end=st.sampled_from([b"\n", b" \n", b"\r\n", b" \x0c\n"]),
    errors=st.sampled_from(["replace", "ignore", "surrogateescape"]),
)
def test_any_key_is_read_as_gensim_reads_it(tmp_path_factory, odd, place, kind, end, errors):
    keys = [b"the", b"of", b"and"]
    keys[place:place] = odd
    header = b"" if kind == "no_header" else b"%d 3\n" % len(keys)
    if kind == "binary":
        rows = [b"%b %b%b" % (key, row.tobytes(), b"\n" * (end == b"\n")) for key, row in zip(keys, VALUES)]
    else:
        rows = [text_row(key, row, end=end) for key, row in zip(keys, VALUES)]
    (path := tmp_path_factory.getbasetemp() / "export").write_bytes(header + b"".join(rows))
    # gensim would log half characters, which cannot be sent between the processes of the tests.
    with patch("gensim.models.keyedvectors.logger"):
        assert_as_gensim(path, kind == "binary", kind == "no_header", unicode_errors=errors)


@pytest.mark.parametrize("name", ["pang_lee_polarity_fasttext.vec", "word2vec_pre_kv_c", "euclidean_vectors.bin"])
def test_gensims_own_samples(name):
    assert_as_gensim(datapath(name), binary=name.endswith(".bin"), unicode_errors="replace")


@pytest.mark.parametrize("binary", [False, True])
def test_rows_beyond_the_header_are_loaded(tmp_path, binary):
    vectors = KeyedVectors(3)
    vectors.add_vectors(list("abcd"), VALUES[:4])
    vectors.save_word2vec_format(str(path := tmp_path / "v"), binary=binary, total_vec=2)
    assert_array_equal(load_vectors(path)[list("abcd")], VALUES[:4])
    path.write_bytes(path.read_bytes() + b"The end.\n")
    with pytest.raises(ValueError, match="vector 5" if binary else "line 6"):
        load_vectors(path)
    assert_as_gensim(path, binary, limit=2)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("binary", [False, True])
def test_no_node_is_lost_where_gensim_writes_the_first_ones_twice(tmp_path, binary):
    vectors = KeyedVectors(3)
    vectors.add_vectors([0, 1, 7, 5], VALUES[:4])
    vectors.save_word2vec_format(str(tmp_path / "nodes.emb"), binary=binary)
    loaded = load_vectors(tmp_path / "nodes.emb")
    assert loaded.index_to_key == ["0", "1", "7", "5"]
    assert_array_equal(loaded.vectors, VALUES[:4])


@pytest.mark.parametrize("header", [False, True])
@pytest.mark.parametrize(
    ("keys", "layout"),
    [
        (["ENTITY/Apollo 11", "ENTITY/Web 2.0", "ENTITY/1 2 3 4", "the"], {"separator": b"\t"}),  # wikipedia2vec
        (["topic 1", "topic 2", "", "topic 3"], {"separator": b"\t", "between": b"\t"}),
        (["the", "of", "at home"], {"between": b"\t"}),
        (["route 66", "the", " ", "", "of", "call 555 1212", "and"], {}),  # gensim's writer
        (["</s>", "\xa0", "#", "1.5"], {"end": b" \n"}),  # fastText and word2vec
        (["/c/en/##", "/c/en/1_2"], {}),  # Numberbatch
    ],
)
def test_keys_come_back_as_their_makers_wrote_them(tmp_path, keys, layout, header):
    rows = [text_row(key.encode(), row, **layout) for key, row in zip(keys, VALUES)]
    (tmp_path / "v.txt").write_bytes(b"%d 3\n" % len(keys) * header + b"".join(rows))
    vectors = load_vectors(tmp_path / "v.txt")
    assert vectors.index_to_key == keys
    assert_array_equal(vectors.vectors, VALUES[: len(keys)])


@pytest.mark.parametrize("name", ["v.txt", "v.vec", "v.bin"])
@pytest.mark.filterwarnings("ignore::ResourceWarning")  # With no_header, gensim leaves its file open.
def test_an_empty_key_can_be_saved_again(tmp_path, name):
    (tmp_path / "in.vec").write_text("2 2\n 0.5 1.5\nsea 2.5 3.5\n")
    save_vectors(load_vectors(tmp_path / "in.vec"), tmp_path / name)
    assert_as_gensim(tmp_path / name, binary=name == "v.bin", no_header=name == "v.txt")
    assert load_vectors(tmp_path / name)[""].tolist() == [0.5, 1.5]
