"""On Windows, NumPy 1 makes 32-bit integers unless it is told otherwise. That is imitated here."""

import struct
from types import SimpleNamespace

import numpy as np
import pytest

from gensim_glove import save_vectors
from gensim_glove._model import model_file
from gensim_glove._stanford.ties import last_positions
from gensim_glove._subwords.vectors import SubwordVectors


@pytest.fixture(autouse=True)
def narrow(monkeypatch):
    def narrowing(function):
        def call(*arguments, **options):
            result = function(*arguments, **options)
            is_default = (
                result.dtype == np.int64 and "dtype" not in options and not isinstance(arguments[0], np.ndarray)
            )
            return result.astype(np.int32) if is_default else result

        return call

    for name in "arange", "cumsum":
        monkeypatch.setattr(np, name, narrowing(getattr(np, name)))


def test_arrays_of_a_model_may_lie_past_2_gib(monkeypatch):
    class Counting:
        n_bytes = 0

        def write(self, content):
            self.n_bytes += len(content)

        def tell(self):
            return self.n_bytes

    monkeypatch.setattr(model_file, "_checksums", lambda *_, **__: [])
    untouched = np.zeros(1 << 26, np.uint8)
    model_file._write_file(object, {"format_version": 0}, dict.fromkeys(range(40), untouched), stream := Counting(), 4)
    assert stream.n_bytes == 2 * 4096 + 40 * untouched.nbytes


def test_fasttexts_header_may_count_over_2_billion_tokens(tmp_path):
    vectors, n_words = SubwordVectors(1, 3, 3, 1), 1 << 16
    vectors.index_to_key, vectors.vectors_ngrams = list(map(str, range(n_words))), np.ones((1, 1), np.float32)
    vectors.key_to_index = dict(zip(vectors.index_to_key, range(n_words)))
    vectors.vectors = vectors.vectors_vocab = np.ones((n_words, 1), np.float32)
    save_vectors(vectors, tmp_path / "v.bin", fasttext=True)
    assert struct.unpack_from("<q", (tmp_path / "v.bin").read_bytes(), 76) == (sum(range(n_words + 1)),)


def test_a_word_may_last_occur_after_2_billion_tokens():
    piece = SimpleNamespace(ids=np.array([1, 0], np.int32), position=2**31 - 1)
    assert last_positions(SimpleNamespace(pieces_by_census=lambda: [piece]), "ab") == {"a": 2**31, "b": 2**31 - 1}
