"""What every reader and writer gets from _base/files.py and _base/archive.py."""

import errno
import lzma
import os

import numpy as np
import pytest
from gensim.models import KeyedVectors
from numpy.testing import assert_array_equal
from support import AWKWARD, run_python

from gensim_glove import Cooccurrence, load_vectors, save_vectors
from gensim_glove._base.outputs import staging

MATRIX = np.random.default_rng(0).integers(1, 9, size=(300, 300)).astype(float)
CLEAN = AWKWARD / "vectors" / "clean.txt"


def test_a_full_disk_names_the_folder_and_not_the_stand_in(tmp_path):
    with pytest.raises(OSError, match="Free some space") as caught, staging(tmp_path / "file") as staged:
        raise OSError(errno.ENOSPC, "No space left on device", str(staged))
    assert caught.value.filename == str(tmp_path)


@pytest.mark.parametrize("change", [lambda other: other, lambda other: other[:1000], lambda other: b""])
@pytest.mark.parametrize("is_used", [False, True])
def test_counts_that_are_overwritten_while_open_are_refused(tmp_path, change, is_used):
    for name, matrix in ("a", MATRIX), ("b", MATRIX + 1):
        Cooccurrence.from_scipy(matrix, range(300)).save(tmp_path / name)
    counts = Cooccurrence.load(tmp_path / "a")
    if is_used:
        assert_array_equal([counts.row(word) for word in range(300)], MATRIX)
    (tmp_path / "a").write_bytes(change((tmp_path / "b").read_bytes()))
    for use in counts.to_scipy, lambda: counts.row(150), lambda: counts.save(tmp_path / "c"):
        with pytest.raises(ValueError, match="damaged.*while it (is|was) open"):
            use()


def test_the_home_folder_is_understood(tmp_path, monkeypatch):
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path))
    Cooccurrence.from_scipy(MATRIX, list(map(str, range(300)))).save("~/counts")
    Cooccurrence.load("~/counts").to_stanford("~/vocab.txt", "~/records.bin")
    assert_array_equal(Cooccurrence.from_stanford("~/vocab.txt", "~/records.bin").to_scipy().toarray(), MATRIX)
    for name in "v.txt", "v.bin.gz", "v.kv":
        save_vectors(load_vectors(CLEAN), f"~/{name}")
        assert load_vectors(f"~/{name}").index_to_key == load_vectors(CLEAN).index_to_key
    assert sorted(os.listdir(tmp_path)) == ["counts", "records.bin", "v.bin.gz", "v.kv", "v.txt", "vocab.txt"]


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # With no_header, gensim leaves its file open.
def test_xz_is_read_and_its_damage_explained(tmp_path):
    (path := tmp_path / "v.txt.xz").write_bytes(lzma.compress(CLEAN.read_bytes()))
    assert_array_equal(load_vectors(path).vectors, KeyedVectors.load_word2vec_format(CLEAN, no_header=True).vectors)
    path.write_bytes(CLEAN.read_bytes())
    with pytest.raises(ValueError, match="cannot be decompressed"):
        load_vectors(path)


def test_a_python_without_lzma_will_do():
    code = "import sys; sys.modules['_lzma'] = sys.modules['lzma'] = None; import gensim_glove as g; g.GloVe;"
    assert run_python(code + "print(len(g.load_vectors(sys.argv[1])))", CLEAN).stdout == "5\n"
