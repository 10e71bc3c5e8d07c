import gzip
import pickle
import re
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
from gensim.corpora import Dictionary
from gensim.models import KeyedVectors, Word2Vec
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from support import fifo

from gensim_glove import load_vectors, save_vectors
from gensim_glove._formats.vector_files import check_output
from gensim_glove._stanford.count_files import read_vocab

DATA = Path(__file__).parents[1] / "data"
SAMPLES = DATA / "awkward" / "vectors"
CLEAN_BYTES = (SAMPLES / "clean.txt").read_bytes()
KEYS = ["the", "cat", "café", "2010", "dog"]
KEY_PIECES = [*'a1. \t\n\r\0\x85\xa0\ufeff\ud800é,;"', "nan", "<unk>", " 2 "]
VALUES = [[0.5, -0.25, 0.125], [1, 2, -3], [-1.5, 0.75, 0.25], [4, 0, -0.5], [0.25, -2, 1.5]]


def keyed(keys=KEYS, values=VALUES):
    vectors = KeyedVectors(len(values[0]))
    vectors.index_to_key, vectors.vectors = list(keys), np.array(values, np.float32)
    vectors.key_to_index = {key: index for index, key in enumerate(keys)}
    return vectors


def assert_holds(vectors, keys=KEYS, values=VALUES):
    assert type(vectors) is KeyedVectors
    assert vectors.index_to_key == keys
    assert vectors.key_to_index == {key: index for index, key in enumerate(keys)}
    assert_array_equal(vectors.vectors, np.array(values, np.float32), strict=True)


def written(path, content):
    path.write_bytes(content)
    return path


@pytest.mark.parametrize(
    "name",
    ["clean", "header", "bom", "bom-header", "crlf", "trailing-space", "blank-last-line", "no-final-newline", "tabs"],
)
def test_ordinary_files_load_like_the_clean_one(name):
    assert_holds(load_vectors(SAMPLES / f"{name}.txt"))


@pytest.mark.parametrize("old, new", [(b"\n", b"\r"), (b"\n", b"\n \n\t"), (b" ", b" \t ")])
def test_other_blanks_and_line_ends_change_nothing(tmp_path, old, new):
    assert_holds(load_vectors(written(tmp_path / "v.txt", (b"\n5 3\n" + CLEAN_BYTES).replace(old, new))))


def test_stanfords_header_does_not_hide_its_last_row():
    assert_holds(load_vectors(SAMPLES / "stanford-header.txt"), [*KEYS, "<unk>"], [*VALUES, [0.85, 0.1, -0.325]])


@pytest.mark.parametrize(
    "name, n_keys, odd", [("space-keys", 8, ". . ."), ("space-key-first", 6, ". . ."), ("nel-keys", 8, "\x85")]
)
def test_keys_with_blanks_stay_intact(name, n_keys, odd):
    lines = (SAMPLES / f"{name}.txt").read_bytes().splitlines()
    vectors = load_vectors(SAMPLES / f"{name}.txt")
    assert vectors.index_to_key == [line.rsplit(b" ", 3)[0].decode() for line in lines]
    assert vectors.vectors.shape == (n_keys, 3)
    assert vectors[odd].tolist() == [7, 8, 9]


def test_first_of_duplicate_keys_wins_with_one_warning(tmp_path):
    content = (SAMPLES / "duplicate-key.txt").read_bytes() + b"dog 9 9 9\n" + CLEAN_BYTES
    with pytest.warns(UserWarning, match="line 4: duplicate key 'cat' with other values, and 1 more") as caught:
        assert_holds(load_vectors(written(tmp_path / "v.txt", content)))
    assert len(caught) == 1


FASTTEXT_START = struct.pack("<14id3i2q", 793712314, 12, 3, 5, 5, 1, 5, 1, 2, 2, 9, 3, 6, 100, 1e-4, 2, 2, 0, 9, -1)


@pytest.mark.parametrize(
    ("name", "start", "filling", "place"),
    [
        ("v.txt", b"", b"x", "line 1"),
        ("v.txt", CLEAN_BYTES, b" 0.5", "line 6"),
        ("v.csv", b",0,1\na,0.5,1.5\n", b'"', "line 3"),
        ("v.kv", b"", b"x", "line 1"),
        ("v.bin", b"2 1\na \0\0\0\0", b"x", "vector 2"),
        ("v.bin", b"2 1\na \0\0\0\0", b"\n", "vector 2"),
        ("v.bin", b"2 999999999\na ", b"\0", "vector 1"),
        ("v.bin", FASTTEXT_START, b"x", "word 1"),
        ("p.tsv", b"0.5\n", b"1", "line 2"),
        ("p.metadata.tsv", b"a\n", b"x", "line 2"),
        ("vocab.txt", b"a 1\n", b"x", "line 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_endless_row_is_refused_before_it_is_read(tmp_path, name, start, filling, place):
    for half in "p.tsv.gz", "p.metadata.tsv.gz":
        written(tmp_path / half, gzip.compress(b"0.5\n"))
    # Reading on to the end would give another error.
    path = written(tmp_path / f"{name}.gz", gzip.compress(start) + gzip.compress(filling * 10**5) * 80 + b"damage")
    with pytest.raises(ValueError, match=f"^{re.escape(str(path))}: {place} is longer than the limit"):
        read_vocab(path) if name == "vocab.txt" else load_vectors(str(path).replace(".metadata", ""))


def test_one_dimensional_files():
    assert_holds(load_vectors(SAMPLES / "1d-numeric-keys.txt"), ["10", "20", "30"], [[3], [5], [7]])
    assert_holds(load_vectors(SAMPLES / "1d-ambiguous.txt", header=True), ["cat", "dog"], [[0.5], [0.25]])
    assert_holds(load_vectors(SAMPLES / "1d-ambiguous.txt", header=False), ["2", "cat", "dog"], [[1], [0.5], [0.25]])


def test_encoding_is_an_argument(tmp_path):
    assert_holds(load_vectors(SAMPLES / "latin1.txt", encoding="latin-1"))
    path = written(tmp_path / "v.txt", CLEAN_BYTES.decode().encode("utf-16"))
    assert_holds(load_vectors(path, encoding="utf-16"))
    with pytest.raises(ValueError, match="not UTF-8.*line 1.*encoding"):
        load_vectors(path)


@pytest.mark.parametrize(
    "name, message",
    [
        ("1d-ambiguous.txt", "line 1 is ambiguous.*header=True"),
        ("truncated-row.txt", "line 5 has 2 values, expected 3"),
        ("header-missing-rows.txt", "line 1 promises 5 rows, found 3"),
        ("extra-value.txt", "line 2 has 4 values, expected 3"),
        ("header-wrong-width.txt", "line 2 has 8 values, expected 3"),
        ("nan.txt", "line 3 .*nan'.*finite"),
        ("inf.txt", "line 4 has a value out of range"),
        ("latin1.txt", "not UTF-8.*line 3.*encoding"),
        ("empty.txt", "no vectors"),
    ],
)
def test_broken_samples_are_explained(name, message):
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        load_vectors(SAMPLES / name)


@pytest.mark.parametrize(
    "content, message",
    [
        (b"a 1 2\n" + CLEAN_BYTES, "line 1 has 2 values, expected 3"),
        (b"a 1 nan 2\n" + CLEAN_BYTES, "line 1 .*nan'.*finite"),
        (b"a -nan -nan\nb -nan -nan\n", "finite numbers.*'a -nan -nan'"),
        (CLEAN_BYTES + b"a 1 2,5 3\n", "line 6 .* after 'a 1 2,5'"),
        (CLEAN_BYTES + b"a 1 2 3b 4 5 6\n", "line 6 has too many fields"),
        (CLEAN_BYTES + b"a\n", "line 6 has 0 values"),
        (b"50 3 3 4 2 2166136261 < >\n" + CLEAN_BYTES, "line 1 has 0 values"),
        (CLEAN_BYTES + b"web 2.0 1.5 2.5 3.5\n", "line 6 has 4 values.*put a tab after it"),
        (CLEAN_BYTES + b" 1.5 2.5\n", "line 6 has 1 values"),
        (b"999999999999999 3\n" + CLEAN_BYTES, "found 5"),
        (b"5 999999999999999\n" + CLEAN_BYTES, "line 2 has 3 values"),
        (b"0 3\n", "no vectors"),
        (b"gensim_glove counts\x00\x01\xff", "line 1. Expected vectors"),
        (gzip.compress(CLEAN_BYTES, mtime=0), "if it is compressed, add the suffix"),
        (b"<!DOCTYPE html>\n<html>", "no vectors.*A vector file has"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_faults_are_explained(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        load_vectors(written(tmp_path / "v.txt", content))


@pytest.mark.parametrize(
    "name, kind",
    [
        ("vectors.bin", "line 1. Expected vectors"),
        ("gradsq.bin", "line 1. Expected vectors"),
        ("cooccurrence.shuf.bin", "line 1. Expected vectors"),
        ("corpus.txt", "no vectors.*A vector file has"),
        ("vocab.txt", "a vocabulary"),
    ],
)
def test_stanfords_other_files_are_refused(name, kind):
    with pytest.raises(ValueError, match=f"{name}.*{kind}"):
        load_vectors(DATA / "golden" / name)


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.pkl", "v"])
def test_only_gensims_suffixes_are_unpickled(tmp_path, name):
    keyed().save(str(tmp_path / name))
    with pytest.raises(ValueError, match="Expected vectors"):
        load_vectors(tmp_path / name)


def test_saved_models_give_their_vectors(tmp_path):
    model = Word2Vec([KEYS], min_count=1, vector_size=4, workers=1)
    model.save(str(tmp_path / "w.model"))
    assert_holds(load_vectors(tmp_path / "w.model"), model.wv.index_to_key, model.wv.vectors)
    Dictionary([KEYS]).save(str(tmp_path / "d.model"))
    with pytest.raises(ValueError, match="Dictionary"):
        load_vectors(tmp_path / "d.model")
    for content in pickle.dumps({}), (tmp_path / "w.model").read_bytes()[:200]:
        with pytest.raises(ValueError, match="x.kv .*damaged.*not saved by gensim"):
            load_vectors(written(tmp_path / "x.kv", content))


def test_zip_members(tmp_path):
    path = tmp_path / "glove.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("glove/a.txt", CLEAN_BYTES)
        archive.writestr("__MACOSX/glove/._a.txt", b"\0")
    assert_holds(load_vectors(path))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("b.txt.gz", gzip.compress(CLEAN_BYTES))
        archive.write(SAMPLES / "latin1.txt", "c.txt")
    for member in "glove/a.txt", "a.txt", "b.txt.gz":
        assert_holds(load_vectors(path, member=member))
    for member in None, "d.txt":
        with pytest.raises(ValueError, match="member=: glove/a.txt, b.txt.gz, c.txt"):
            load_vectors(path, member=member)
    with pytest.raises(ValueError, match="c.txt is not UTF-8.*line 3"):
        load_vectors(path, member="c.txt")
    with pytest.raises(ValueError, match="not a zip file"):
        load_vectors(written(path, path.read_bytes()[:100]))


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.kv", "v.vec.gz", "v.kv.gz"])
def test_a_pipe_loses_nothing_and_is_opened_once(tmp_path, name):
    save_vectors(keyed(), tmp_path / name)
    with fifo(tmp_path / f"pipe-{name}", (tmp_path / name).read_bytes()) as pipe:
        assert_holds(load_vectors(pipe))
    with zipfile.ZipFile(tmp_path / "v.zip", "w") as archive:
        archive.write(tmp_path / name, name)
    with fifo(tmp_path / "pipe", (tmp_path / "v.zip").read_bytes()) as pipe:
        assert_holds(load_vectors(pipe, member=name, limit=2), KEYS[:2], VALUES[:2])


def test_a_pipe_that_does_not_decode_is_not_opened_again(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    with fifo(tmp_path / "pipe", b"caf\xe9 1.5 2.5\n"), pytest.raises(ValueError, match="not UTF-8"):
        load_vectors("~/pipe")


def test_archives_that_cannot_be_read_in_place_say_so(tmp_path):
    keyed().save(str(tmp_path / "v.kv"), sep_limit=0)
    with zipfile.ZipFile(tmp_path / "v.zip", "w") as archive:
        archive.write(tmp_path / "v.kv", "v.kv")
    with pytest.raises(FileNotFoundError, match="arrays in files beside it"):
        load_vectors(tmp_path / "v.zip")
    with pytest.raises(ValueError, match="tar archive. Unpack it"):
        load_vectors(written(tmp_path / "v.tar.gz", b""))


def test_cut_gzip_is_refused(tmp_path):
    with pytest.raises(ValueError, match="ends early"):
        load_vectors(written(tmp_path / "v.txt.gz", gzip.compress(CLEAN_BYTES)[:-12]))


@pytest.mark.parametrize("name", ["v.txt", "v.vec", "v.bin", "v.kv", "v.txt.gz", "v.bin.gz", "v.kv.gz", "v.VEC.BZ2"])
def test_round_trip_and_limit(tmp_path, name):
    save_vectors(keyed(), tmp_path / name)
    assert [file.name for file in tmp_path.iterdir()] == [name]
    assert_holds(load_vectors(tmp_path / name, limit=99))
    assert_holds(load_vectors(tmp_path / name, limit=2), KEYS[:2], VALUES[:2])


@pytest.mark.parametrize("name, options", [("v.txt", {"no_header": True}), ("v.vec", {}), ("v.bin", {"binary": True})])
@pytest.mark.filterwarnings("ignore::ResourceWarning")  # With no_header, gensim leaves its file open.
def test_gensim_reads_our_files_and_we_read_its(tmp_path, name, options):
    keys, values = [f"w{n}" for n in range(600)], np.random.default_rng(0).normal(size=(600, 500))
    path = str(tmp_path / name)
    save_vectors(keyed(keys, values), path)
    assert_holds(KeyedVectors.load_word2vec_format(path, **options), keys, values)
    keyed(keys, values).save_word2vec_format(path, binary=name == "v.bin", write_header=name != "v.txt")
    assert_holds(load_vectors(path), keys, values)


def test_loaded_vectors_can_be_changed():
    vectors = load_vectors(SAMPLES / "clean.txt")
    vectors["dog"] = np.array([-1, -2, 3])
    vectors.add_vectors(["kitten"], [[1, 2, -3.1]])
    assert vectors.most_similar("cat")[0][0] == "kitten"


def test_damaged_and_misnamed_binary_files(tmp_path):
    save_vectors(keyed(), path := tmp_path / "v.bin")
    whole = path.read_bytes()
    for content, message in [
        (whole[:-3], "vector 5 is cut short"),
        (whole[:-17], "promises 5 rows, found 4"),
        (whole[:-5] + b"\xff" * 4, "vector 5 has a non-finite"),
        (whole.replace("é".encode(), b"\xe9"), "vector 3.*not UTF-8.*unicode_errors='replace'"),
    ]:
        with pytest.raises(ValueError, match=message):
            load_vectors(written(path, content))
    doubles = b"2 3\n" + b"".join(key + np.array([0.1, -0.2, 0.3]).tobytes() for key in (b"a ", b"b "))
    for options in {}, {"unicode_errors": "replace"}, {"encoding": "latin-1"}:
        with pytest.raises(ValueError, match="not 3 float32 values"):
            load_vectors(written(path, doubles), **options)
    for name in "v.txt", "v.vec", "v.model", "v":
        assert_holds(load_vectors(written(tmp_path / name, whole)))
    assert_holds(load_vectors(written(path, b"5 3\n" + CLEAN_BYTES)))


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(
    keys=st.lists(
        st.lists(st.sampled_from(KEY_PIECES), max_size=4).map("".join),
        min_size=1,
        max_size=3,
        unique=True,
    ),
    width=st.integers(1, 3),
    suffix=st.sampled_from([".txt", ".vec", ".bin", ".kv"]),
)
def test_a_key_survives_or_is_refused_by_name(tmp_path_factory, keys, width, suffix):
    path = tmp_path_factory.mktemp("keys") / f"v{suffix}"
    values = np.arange(len(keys) * width, 0, -1).reshape(-1, width)
    try:
        save_vectors(keyed(keys, values), path)
    except ValueError as error:
        assert suffix != ".kv" and any(repr(key) in str(error) for key in keys)
        assert not list(path.parent.iterdir())
    else:
        assert_holds(load_vectors(path), keys, values)


@pytest.mark.parametrize("key", [". . .", "top 10 list", "to infinity", "gensim_glove", "\x85"])
def test_odd_keys_survive_in_text(tmp_path, key):
    save_vectors(keyed([key, *KEYS[1:]]), tmp_path / "v.txt")
    assert_holds(load_vectors(tmp_path / "v.txt"), [key, *KEYS[1:]])


@pytest.mark.parametrize("key, value", [(None, 0), ("route 66", 0), ("the", 0), ("x", np.nan)])
def test_a_refusal_leaves_the_old_file(tmp_path, key, value):
    path = written(tmp_path / "v.txt", b"old")
    with pytest.raises(ValueError, match=re.escape(repr(key))):
        save_vectors(keyed(["the", key], [[1, 2], [3, value]]), path)
    assert path.read_bytes() == b"old"


def test_output_is_checked_without_writing(tmp_path):
    assert check_output(tmp_path / "v.model.gz", [".model"]) == ".model"
    with pytest.raises(ValueError, match=".txt, .vec, .bin, .kv"):
        check_output(tmp_path / "v.csv")
    with pytest.raises(FileNotFoundError, match="does not exist"):
        check_output(tmp_path / "missing" / "v.txt")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "options", [{"limit": 0}, {"limit": 1.5}, {"member": "a.txt"}, {"header": True}, {"unicode_errors": "skip"}]
)
def test_bad_options_are_named(options):
    with pytest.raises(TypeError if options == {"limit": 1.5} else ValueError, match=next(iter(options))):
        load_vectors(SAMPLES / "clean.txt", **options)


def test_a_heading_is_no_vector_and_a_value_no_key(tmp_path):
    (path := tmp_path / "v.tsv").write_text("\t0\t1\t2\ncat\t0.5\t1.5\t1\ndog\t2.5\t0.25\t2\n")
    assert load_vectors(path).index_to_key == ["cat", "dog"]
    path.write_text("0.5\t1.5\t1\n2.5\t0.25\t2\n")
    with pytest.raises(ValueError, match="has no keys.*metadata"):
        load_vectors(path)
    assert load_vectors(path, header=False).index_to_key == ["0.5", "2.5"]
