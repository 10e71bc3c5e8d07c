"""A .kv is one file with a checksum, which gensim opens too."""

import os
import pickle
import pickletools
import struct
import tracemalloc
import zlib

import numpy as np
import pytest
from gensim.models import KeyedVectors
from numpy.testing import assert_array_equal
from support import DATA

from gensim_glove import load_vectors, save_vectors


def filled_with(value, n_words=20, size=4):
    vectors = KeyedVectors(size)
    vectors.add_vectors([f"{value}_{n}" for n in range(n_words)], np.full((n_words, size), value, np.float32))
    return vectors


def test_a_large_set_is_one_file_that_is_written_without_a_copy(tmp_path):
    vectors = filled_with(1, 11, 1 << 20)
    tracemalloc.start()
    save_vectors(vectors, tmp_path / "v.kv")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < vectors.vectors.nbytes / 2
    assert os.listdir(tmp_path) == ["v.kv"]
    assert_array_equal(KeyedVectors.load(str(tmp_path / "v.kv")).vectors, vectors.vectors)


@pytest.mark.skipif(os.name != "posix", reason="Windows does not replace a file that is open")
def test_a_set_that_is_replaced_while_it_loads_is_whole(tmp_path, monkeypatch):
    def replace_and_go_on(*arguments):
        monkeypatch.undo()
        save_vectors(filled_with(2), tmp_path / "v.kv")
        KeyedVectors._load_specials(*arguments)

    save_vectors(filled_with(1), tmp_path / "v.kv")
    monkeypatch.setattr(KeyedVectors, "_load_specials", replace_and_go_on)
    assert load_vectors(tmp_path / "v.kv")["1_0"].tolist() == [1] * 4


def test_no_flipped_bit_gives_other_vectors(tmp_path):
    save_vectors(vectors := filled_with(1), path := tmp_path / "v.kv")
    good = path.read_bytes()
    for place in range(len(good)):
        path.write_bytes(good[:place] + bytes([good[place] ^ 1 << place % 8]) + good[place + 1 :])
        if place < len(good) - len(b"GloVeCRC"):
            pytest.raises(ValueError, load_vectors, path).match("checksum" if place > 1 else r"v\.kv")
        else:
            assert_array_equal(load_vectors(path)[vectors.index_to_key], vectors.vectors)


def test_vectors_that_are_trained_during_a_save_give_a_sound_file(tmp_path, monkeypatch):
    def checksum_and_train(content, start, crc32=zlib.crc32):
        checksum = crc32(content, start)
        vectors.vectors += 1
        return checksum

    vectors = filled_with(1, size=4000)
    with monkeypatch.context() as patch:
        patch.setattr(zlib, "crc32", checksum_and_train)
        save_vectors(vectors, tmp_path / "v.kv")
    assert load_vectors(tmp_path / "v.kv").index_to_key == vectors.index_to_key


def test_an_edit_in_gensim_is_no_damage(tmp_path):
    save_vectors(filled_with(1), path := str(tmp_path / "v.kv"))
    (theirs := KeyedVectors.load(path)).vectors += 1
    theirs.save(path)
    assert load_vectors(path)["1_0"].tolist() == [2] * 4


@pytest.mark.parametrize("order", "CF")
def test_read_only_vectors_of_any_layout_load_as_writable_ones(order, tmp_path):
    vectors = filled_with(1)
    vectors.vectors = np.arange(80, dtype=np.float16).reshape((20, 4), order=order)
    vectors.vectors.flags.writeable = False
    save_vectors(vectors, tmp_path / "v.kv")
    assert_array_equal(loaded := load_vectors(tmp_path / "v.kv").vectors, vectors.vectors, strict=True)
    assert loaded.flags.writeable


def test_the_file_names_nothing_that_differs_between_versions_of_numpy(tmp_path):
    save_vectors(filled_with(1), tmp_path / "v.kv")
    texts = {text for _, text, _ in pickletools.genops((tmp_path / "v.kv").read_bytes()) if isinstance(text, str)}
    assert {text for text in texts if "numpy" in text or "gensim" in text} == {"numpy", "gensim.models.keyedvectors"}


def test_the_first_version_of_the_checksum_opens_and_a_newer_one_is_refused(tmp_path):
    content = (path := DATA / "formats/v4/checked.kv").read_bytes()
    assert load_vectors(path)[["north", "east"]].tolist() == [[0, 1], [1, 0]]
    assert content[-13:] == b"\x01" + struct.pack("<I", zlib.crc32(content[:-12])) + b"GloVeCRC"
    newer = pickle.dumps(filled_with(1)) + b"\x02"
    (tmp_path / "v.kv").write_bytes(newer + struct.pack("<I", zlib.crc32(newer)) + b"GloVeCRC")
    with pytest.raises(ValueError, match="version 2.*Upgrade"):
        load_vectors(tmp_path / "v.kv")


@pytest.mark.skipif(os.name != "posix", reason="needs links")
@pytest.mark.parametrize("saved_as", ["link.kv", "real.kv"])
def test_gensims_side_files_are_found_beside_a_link_or_its_file(saved_as, tmp_path):
    (tmp_path / "link.kv").symlink_to(tmp_path / "real.kv")
    filled_with(1).save(str(tmp_path / saved_as), sep_limit=0)
    assert load_vectors(tmp_path / "link.kv")["1_0"].tolist() == [1] * 4
