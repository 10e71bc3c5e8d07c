"""Saving to what smart_open can open. A dict stands in for a remote store."""

import io
import os
from types import SimpleNamespace

import pytest
from gensim.models import KeyedVectors
from numpy.testing import assert_array_equal
from smart_open import transport
from support import assert_same_model

from gensim_glove import GloVe, load_vectors, save_vectors


@pytest.fixture(scope="module")
def model():
    return GloVe([list("abcd")] * 9, vector_size=4, epochs=1, workers=1)


@pytest.fixture
def store(monkeypatch, tmp_path):
    def open_uri(uri, mode, _):
        class Upload(io.BytesIO):
            def close(self):
                if not self.closed:
                    objects[uri] = self.getvalue()
                super().close()

        return Upload() if "w" in mode else io.BytesIO(objects[uri])

    objects = {}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(transport._REGISTRY, "store", SimpleNamespace(open_uri=open_uri))
    return objects


@pytest.mark.parametrize("options", [{}, {"sep_limit": 0}])
@pytest.mark.parametrize("name", ["m.model", "m.model.gz"])
def test_a_model_goes_to_a_remote_store_and_back(model, store, name, options):
    model.save(uri := f"store://bucket/{name}", **options)
    assert (list(store), os.listdir()) == ([uri], [])
    assert_same_model(GloVe.load(uri, mmap="r"), model)


@pytest.mark.parametrize("name", ["v.kv", "v.bin", "v.txt.gz"])
def test_vectors_go_to_a_remote_store_and_back(model, store, name):
    save_vectors(model.wv, uri := f"store://bucket/{name}")
    assert_array_equal(load_vectors(uri).vectors, model.wv.vectors)


def test_a_remote_set_is_refused_since_it_could_be_mixed(model, store):
    with pytest.raises(ValueError, match="this machine"):
        save_vectors(model.wv, "store://bucket/v.tsv")
    assert not store


def test_a_file_uri_is_a_path(model, tmp_path):
    model.save(uri := (tmp_path / "m").as_uri(), sep_limit=0)
    assert_same_model(loaded := GloVe.load(uri, mmap="r"), model)
    assert loaded.wv.vectors.filename == str(tmp_path / "m")


def test_a_file_uri_names_the_file_that_gensim_opens(model, tmp_path):
    """smart_open does not decode percent signs."""
    save_vectors(model.wv, uri := f"file://{tmp_path}/my%20v.kv")
    assert_array_equal(KeyedVectors.load(uri).vectors, model.wv.vectors)


def test_a_folder_may_be_named_by_a_file_uri(model, tmp_path):
    save_vectors(model.wv, (tmp_path / "v.model2vec").as_uri())
    assert (tmp_path / "v.model2vec" / "config.json").exists()
