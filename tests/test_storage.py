import copy
import os
import pickle

import numpy as np
import pytest
from support import assert_same_model, run_python, zipf_sentences

from gensim_glove import Cooccurrence, GloVe

SENTENCES = zipf_sentences()


def saved(name, save_options=None, **load_options):
    def round_trip(model, folder):
        model.save(folder / name, **save_options or {})
        return GloVe.load(folder / name, **load_options)

    return round_trip


@pytest.mark.parametrize("make", [GloVe, GloVe.paper])
@pytest.mark.parametrize(
    "round_trip",
    [
        saved("model"),
        saved("model.gz"),
        saved("model.gz", {"sep_limit": 0}),
        saved("model", {"sep_limit": 0}, mmap="r"),
        lambda model, _: pickle.loads(pickle.dumps(model)),
        lambda model, _: copy.deepcopy(model),
    ],
)
def test_training_goes_on_as_if_nothing_had_happened(make, round_trip, tmp_path):
    pretrained = GloVe(SENTENCES[:50], vector_size=8).wv
    model = make(SENTENCES, pretrained=pretrained, epochs=2, weighting=np.tanh)
    other = round_trip(model, tmp_path)
    assert_same_model(other, model)
    for each in model, other:
        each.train(SENTENCES, total_examples=len(SENTENCES), epochs=2)
    assert_same_model(other, model)


def test_a_lambda_does_not_cost_the_vectors(tmp_path):
    model = GloVe(SENTENCES, vector_size=8, weighting=lambda counts: counts**0)
    loaded = saved("model")(model, tmp_path)
    assert_same_model(loaded, model)
    with pytest.raises(RuntimeError, match=r"model\.weighting"):
        loaded.train(SENTENCES, total_examples=1, epochs=1)


def test_a_failed_save_leaves_the_old_file(tmp_path):
    (path := tmp_path / "model").write_text("old")
    with pytest.raises((pickle.PicklingError, AttributeError)):
        GloVe(SENTENCES, vector_size=8, comment=lambda: None).save(path, sep_limit=0)
    assert os.listdir(tmp_path) == ["model"]
    assert path.read_text() == "old"


def test_saved_vectors_open_with_gensim_alone(tmp_path):
    model = GloVe(SENTENCES, vector_size=8)
    model.wv.save(str(tmp_path / "kv"))
    code = "import sys; sys.modules['gensim_glove'] = None; import gensim.models as m;"
    code += "print(len(m.KeyedVectors.load(sys.argv[1])))"
    assert run_python(code, tmp_path / "kv").stdout == f"{len(model.wv)}\n"


def test_newer_formats_are_refused(tmp_path, monkeypatch):
    for module in "_model.storage", "_counts.count_file", "_training.checkpoint":
        monkeypatch.setattr(f"gensim_glove.{module}._VERSION", 99)
    model = GloVe(SENTENCES, vector_size=8, checkpoint=tmp_path / "run")
    model.save(tmp_path / "model")
    model.count(SENTENCES).save(tmp_path / "counts")
    monkeypatch.undo()
    for read in (
        lambda: GloVe.load(tmp_path / "model"),
        lambda: Cooccurrence.load(tmp_path / "counts"),
        lambda: GloVe(SENTENCES, vector_size=8, checkpoint=tmp_path / "run"),
    ):
        with pytest.raises(ValueError, match=r"version 99.*Upgrade"):
            read()


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_links_are_written_through_and_pipes_refused(tmp_path):
    model = GloVe(zipf_sentences(), vector_size=4, epochs=1)
    (tmp_path / "latest").symlink_to(tmp_path / "real")
    model.save(tmp_path / "latest")
    assert (tmp_path / "latest").is_symlink()
    assert_same_model(GloVe.load(tmp_path / "real"), model)
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OSError, match="device or a pipe"):
        model.save(tmp_path / "pipe")
