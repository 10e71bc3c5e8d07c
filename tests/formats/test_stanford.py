import gzip
import io
import re
import struct
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gensim_glove._stanford import count_files as stanford_counts
from gensim_glove._stanford import parameter_files as stanford_parameters

GOLDEN = Path(__file__).parents[1] / "data" / "golden"
COUNTS = GOLDEN.parent / "awkward" / "counts"
WORDS = [line.split()[0].decode() for line in (GOLDEN / "vocab.txt").read_bytes().splitlines()]
PARAMETERS = np.fromfile(GOLDEN / "vectors.bin", "<f8").reshape(2, 67, -1)
W, C = PARAMETERS[:, :, :-1]


def all_records(source, n_words):
    return np.concatenate(list(stanford_counts.read_records(source, n_words, chunk_records=3)))


@pytest.mark.parametrize("name", ["vocab.txt", "vocab-notepad.txt", "vocab-blank-last-line.txt"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_ordinary_vocabularies_are_the_same(name, encoding):
    keys, counts = stanford_counts.read_vocab(COUNTS / name, encoding)
    assert (len(keys), counts.dtype) == (14, np.int64)
    assert "".join(f"{k} {n}\n" for k, n in zip(keys, counts)) == (COUNTS / "vocab.txt").read_text(encoding)


def test_ids_follow_line_order():
    keys, _ = stanford_counts.read_vocab(COUNTS / "vocab-reordered.txt")
    assert (keys[0], keys[13]) == ("a", "the")


@pytest.mark.parametrize(
    "name, message",
    [
        ("vocab-duplicate.txt", "duplicate word 'cat' on line 4"),
        ("vocab-no-count.txt", "expected a word and a count.*line 3"),
        ("vocab-bad-count.txt", "expected a word and a count.*line 3"),
        ("vocab-blank-inside.txt", "empty line 4"),
        ("empty.bin", "no words"),
        ("cooccurrence.bin", "not UTF-8.*line 1"),
    ],
)
def test_broken_vocabularies_are_explained(name, message):
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        stanford_counts.read_vocab(COUNTS / name)


def test_records_are_streamed_from_any_source(tmp_path):
    data = (COUNTS / "cooccurrence.bin").read_bytes()
    (tmp_path / "c.bin.gz").write_bytes(gzip.compress(data))
    for source in COUNTS / "cooccurrence.bin", tmp_path / "c.bin.gz", io.BytesIO(data):
        assert all_records(source, 14).tolist() == list(struct.iter_unpack("<iid", data))
    chunks = stanford_counts.read_records(io.BytesIO(data), 14, chunk_records=50)
    assert [len(chunk) for chunk in chunks] == [50, 34]


@pytest.mark.parametrize(
    "name, message",
    [
        ("truncated.bin", "record 84 is incomplete"),
        ("empty.bin", "no records"),
        *[(f"id-{id_}.bin", r"record 5 .*id outside 1\.\.14") for id_ in ("zero", "negative", "too-large")],
        *[(f"count-{x}.bin", "record 5 .*not positive and finite") for x in ("zero", "negative", "nan", "inf")],
        ("vocab.txt", "a cooccurrence.bin"),
        ("../../golden/vectors.bin", "record 1.*a cooccurrence.bin"),
    ],
)
def test_broken_records_are_explained(name, message):
    with open(COUNTS / name, "rb") as stream:
        for source in COUNTS / name, stream:
            with pytest.raises(ValueError, match=f"{Path(name).name}.*{message}"):
                all_records(source, 14)


def test_shortened_vocabulary_is_noticed():
    keys, _ = stanford_counts.read_vocab(COUNTS / "vocab-shortened.txt")
    with pytest.raises(ValueError, match="record 12 .*14.*outside 1\\.\\.13"):
        all_records(COUNTS / "cooccurrence.bin", len(keys))


def test_golden_files_are_written_byte_for_byte(tmp_path):
    shuffled = "cooccurrence.shuf.bin"
    stanford_counts.write_vocab(tmp_path / "vocab.txt", *stanford_counts.read_vocab(GOLDEN / "vocab.txt"))
    stanford_counts.write_records(
        tmp_path / shuffled, stanford_counts.read_records(GOLDEN / shuffled, 67, chunk_records=100)
    )
    for name, source in ("vectors.bin",) * 2, ("gradsq.bin",) * 2, ("vectors.txt", "vectors.bin"):
        parameters = stanford_parameters.read_parameters(GOLDEN / source, 67)
        stanford_parameters.write_parameters(tmp_path / name, WORDS, parameters, 2, False, "utf-8")
    for name in "vocab.txt", shuffled, "vectors.bin", "gradsq.bin", "vectors.txt":
        assert (tmp_path / name).read_bytes() == (GOLDEN / name).read_bytes()


def test_parameters_that_do_not_fit_are_refused(tmp_path):
    (tmp_path / "cut.bin").write_bytes((GOLDEN / "vectors.bin").read_bytes()[:-8])
    with pytest.raises(ValueError, match="cut.bin.*does not fit 67 words"):
        stanford_parameters.read_parameters(tmp_path / "cut.bin", 67)
    with pytest.raises(ValueError, match=f"vector size of {W.shape[1]}, not 2"):
        stanford_parameters.read_parameters(GOLDEN / "vectors.bin", 67, 2)
    with pytest.raises(ValueError, match="cooccurrence.bin does not hold"):
        stanford_parameters.read_parameters(COUNTS / "cooccurrence.bin", 14)
    np.array([1, 1, 1, np.nan, 1, 1, 1, 1]).tofile(tmp_path / "nan.bin")
    with pytest.raises(ValueError, match="word 2 has a non-finite"):
        stanford_parameters.read_parameters(tmp_path / "nan.bin", 2)


@pytest.mark.parametrize(
    "model, rows", [(0, np.c_[PARAMETERS[0], PARAMETERS[1]]), (1, W), (2, W + C), (3, np.c_[W, C])]
)
def test_each_model_has_its_columns_and_a_true_header(tmp_path, model, rows):
    stanford_parameters.write_parameters(path := tmp_path / "v.txt", WORDS, PARAMETERS, model, True, "utf-8")
    header, *lines = [line.split() for line in path.read_bytes().splitlines()]
    assert header == [b"68", b"%d" % rows.shape[1]]
    assert [line[0].decode() for line in lines] == [*WORDS, "<unk>"]
    assert_allclose([[float(x) for x in line[1:]] for line in lines], [*rows, rows.mean(axis=0)], atol=5.1e-7)
    read = partial(stanford_parameters.read_parameter_text, path, WORDS, W.shape[1], "utf-8")
    if model == 0:
        assert_allclose(read(), PARAMETERS, atol=5.1e-7)
    else:
        pytest.raises(ValueError, read).match("not -model 0")


def test_unknown_row_is_the_mean_of_the_last_hundred_unless_it_is_a_word(tmp_path):
    keys, parameters = [f"w{n}" for n in range(150)], np.broadcast_to(np.arange(150.0)[:, None], (2, 150, 2))
    stanford_parameters.write_parameters(path := tmp_path / "v.txt", keys, parameters, 1, False, "utf-8")
    assert path.read_bytes().endswith(b"w149 149.000000\n<unk> 99.500000\n")
    stanford_parameters.write_parameters(path, ["<unk>", *keys[1:]], parameters, 1, False, "utf-8")
    assert path.read_bytes().endswith(b"w149 149.000000\n")


def test_gradsq_text_has_one_row_per_word(tmp_path):
    gradsq = stanford_parameters.read_parameters(GOLDEN / "gradsq.bin", 67)
    stanford_parameters.write_parameters(path := tmp_path / "gradsq.txt", WORDS, gradsq, None, False, "utf-8")
    assert len(path.read_bytes().splitlines()) == 67
    assert_allclose(
        stanford_parameters.read_parameter_text(path, WORDS, W.shape[1], "utf-8"), gradsq, atol=5.1e-7, rtol=0
    )
    with pytest.raises(ValueError, match="other words than the vocabulary"):
        stanford_parameters.read_parameter_text(path, WORDS[::-1], W.shape[1], "utf-8")


def test_latin1_passes_every_token_byte_through(tmp_path):
    tokens = [bytes([byte]) for byte in range(256) if byte not in b" \t\r\n"]
    (path := tmp_path / "vocab.txt").write_bytes(b"".join(token + b" 2\n" for token in tokens))
    keys, counts = stanford_counts.read_vocab(path, "latin-1")
    stanford_counts.write_vocab(stream := io.BytesIO(), keys, counts, "latin-1")
    assert stream.getvalue() == path.read_bytes()
    stanford_parameters.write_parameters(path, keys, np.ones((2, len(keys), 2)), 2, False, "latin-1")
    assert path.read_bytes() == b"".join(token + b" 2.000000\n" for token in [*tokens, b"<unk>"])
    stanford_parameters.write_parameters(path, keys, ones := np.ones((2, len(keys), 2)), None, False, "latin-1")
    assert_array_equal(stanford_parameters.read_parameter_text(path, keys, 1, "latin-1"), ones)


@pytest.mark.parametrize("key", ["new york", "a\tb", "a\rb", "", "the", None, "\ud800"])
def test_unfit_words_are_refused_before_writing(key):
    with pytest.raises(ValueError, match=re.escape(repr(key))):
        stanford_counts.write_vocab(stream := io.BytesIO(), ["the", key], [2, 1])
    assert stream.getvalue() == b""
