"""Tokenising and counting, against Stanford's files and a naive count."""

import bz2
import lzma

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import AWKWARD, GOLDEN, RECORD, assert_same_model, cells_of, naive_counts, write_corpus, zipf_sentences

from gensim_glove import Cooccurrence, GloVe
from gensim_glove._text.corpus_files import FilePart

QUICK = settings(derandomize=True, deadline=None, max_examples=60, database=None)
CORPORA, SMALL = AWKWARD / "corpus", {"min_count": 2, "window": 2}


def stanford_cells(vocab_path, records_path):
    words = [None, *vocab_path.read_text(encoding="utf-8").split()[::2]]
    return {(words[i], words[j]): x for i, j, x in np.fromfile(records_path, RECORD).tolist()}


@pytest.mark.parametrize(("symmetric", "first"), [(True, "sym"), (False, "asym")])
@pytest.mark.parametrize(("weighting", "second"), [("harmonic", "weighted"), ("uniform", "flat")])
def test_counts_equal_stanfords(symmetric, first, weighting, second):
    counts = Cooccurrence.from_corpus(
        corpus_file=GOLDEN / "corpus.txt", window=5, min_count=2, symmetric=symmetric, distance_weighting=weighting
    )
    expected = stanford_cells(GOLDEN / "vocab.txt", GOLDEN / f"cooccurrence.{first}-{second}.bin")
    assert cells_of(counts) == pytest.approx(expected, rel=1e-14)


@QUICK
@given(
    sentences=st.lists(
        st.lists(st.sampled_from(["a", "b", "é", "", "a b", "\n", "\ud800", 7, b"a", (1,)]), max_size=40)
    ),
    window=st.integers(1, 30),
    min_count=st.integers(1, 3),
    weighting=st.sampled_from(["harmonic", "linear", "uniform"]),
    symmetric=st.booleans(),
    workers=st.integers(1, 3),
)
def test_counts_equal_a_naive_count(sentences, window, min_count, weighting, symmetric, workers):
    sentences = [*sentences, ["a"] * 3]
    tokens = [token for sentence in sentences for token in sentence]
    words = {token for token in tokens if tokens.count(token) >= min_count}
    counts = Cooccurrence.from_corpus(
        sentences,
        window=window,
        min_count=min_count,
        distance_weighting=weighting,
        symmetric=symmetric,
        workers=workers,
    )
    assert dict(zip(counts, counts.frequencies)) == {word: tokens.count(word) for word in words}
    assert cells_of(counts) == pytest.approx(naive_counts(sentences, words, window, weighting, symmetric), rel=1e-7)


@QUICK
@given(st.text(st.sampled_from("ab \t\r\n\x0b\x1c\x85\xa0\u2003\u2028\u3000\0é") | st.characters(codec="utf-8")))
def test_a_file_is_split_as_python_splits_it(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "split.txt"
    path.write_bytes(f"a a\n{text}".encode())
    with path.open(encoding="utf-8") as lines:
        sentences = [line.split() for line in lines]
    expected = naive_counts(sentences, {word for sentence in sentences for word in sentence}, 3)
    assert cells_of(Cooccurrence.from_corpus(corpus_file=path, window=3, min_count=1)) == pytest.approx(expected)


@QUICK
@given(st.text("aé \r\n", max_size=40), st.integers(1, 9), st.integers(1, 9))
def test_the_parts_of_a_file_hold_each_line_once(tmp_path_factory, text, part_size, block_size):
    path = tmp_path_factory.getbasetemp() / "parts.txt"
    path.write_bytes(text.encode())
    parts = FilePart(path, "utf-8").split(part_size)
    blocks = [read().decode() for part in parts for read, _ in part.readers(block_size)]
    assert [word for block in blocks for word in block.split()] == text.split()
    assert list(filter(None, "".join(blocks).splitlines())) == list(filter(None, text.splitlines()))


def test_many_stripes_and_blocks_of_text(tmp_path):
    sentences = zipf_sentences(3000, 3000)
    counts = Cooccurrence.from_corpus(corpus_file=write_corpus(tmp_path / "c.txt", sentences), memory="1MB", window=4)
    assert cells_of(counts) == pytest.approx(naive_counts(sentences, set(counts), 4))


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((f"{name}.txt", "utf-8-sig") for name in "clean bom crlf cr tabs nbsp no-final-newline".split()),
        ("clean.txt.gz", "utf-8-sig"),
        ("bom.txt", "utf-8"),
        ("latin1.txt", "latin-1"),
        ("utf16.txt", "utf-16"),
    ],
)
def test_a_file_as_users_save_it(name, encoding):
    counts = Cooccurrence.from_corpus(corpus_file=CORPORA / name, encoding=encoding, **SMALL)
    assert cells_of(counts) == stanford_cells(AWKWARD / "counts/vocab.txt", AWKWARD / "counts/cooccurrence.bin")
    model = GloVe(corpus_file=CORPORA / name, encoding=encoding, **SMALL)
    assert_same_model(model, GloVe(corpus_file=str(CORPORA / "clean.txt"), **SMALL))


@pytest.mark.parametrize(("suffix", "module"), [(".bz2", bz2), (".xz", lzma)])
def test_other_compressions(tmp_path, suffix, module):
    (path := tmp_path / f"clean.txt{suffix}").write_bytes(module.compress((CORPORA / "clean.txt").read_bytes()))
    assert Cooccurrence.from_corpus(corpus_file=path, **SMALL).nnz == 84


@pytest.mark.parametrize(
    ("name", "error", "message"),
    [
        ("truncated.txt.gz", ValueError, "truncated.txt.gz.*ends early"),
        ("latin1.txt", ValueError, "latin1.txt is not UTF-8.*line 3.*encoding"),
        ("utf16.txt", ValueError, "not UTF-8.*line 1.*encoding"),
        ("empty.txt", RuntimeError, "corpus is empty"),
        ("all-rare.txt", RuntimeError, "min_count=2"),
        ("one-word-lines.txt", ValueError, "no co-occurring pairs"),
    ],
)
@pytest.mark.parametrize("read", [GloVe, Cooccurrence.from_corpus])
def test_a_broken_file(read, name, error, message):
    with pytest.raises(error, match=message):
        read(corpus_file=CORPORA / name, **SMALL)


def test_a_late_bad_byte(tmp_path):
    (path := tmp_path / "late.txt").write_bytes(b"a b c\n" * 5000 + b"caf\xe9\n")
    with pytest.raises(ValueError, match="line 5001"):
        GloVe(corpus_file=path)


@pytest.mark.parametrize("memory", [None, "1MB"])
def test_a_long_line_is_not_cut(tmp_path, memory):
    (path := tmp_path / "long.txt").write_text("a b c " * 100_000)
    for source in {"corpus_file": path}, {"sentences": [path.read_text().split()]}:
        counts = Cooccurrence.from_corpus(**source, **SMALL, memory=memory)
        assert (counts["a", "b"], counts["b", "c"], counts["a", "c"]) == (149999.5, 149999.5, 149999)


def test_sums_do_not_stall_as_float32_would():
    counts = Cooccurrence.from_corpus([["a"] * 1_000_000], window=20, distance_weighting="uniform")
    assert counts["a", "a"] == 2 * sum(1_000_000 - distance for distance in range(1, 21))


def test_subsampling_keeps_word2vecs_share():
    sentences = [["common", f"rare{number % 500}"] for number in range(50_000)]
    counts = Cooccurrence.from_corpus(sentences, sample=0.01)
    ratio = 0.01 * 100_000 / 50_000
    assert counts.row("common").sum() == pytest.approx(50_000 * (ratio**0.5 + ratio), rel=0.03)
