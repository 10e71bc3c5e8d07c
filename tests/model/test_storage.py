import copy
import io
import os
import pickle
import shutil
import sys
from contextlib import suppress
from types import ModuleType

import numpy as np
import pytest
from gensim.models import Word2Vec
from numpy.testing import assert_array_equal
from support import DATA, assert_same_model, fifo, run_python, zipf_sentences

from gensim_glove import Cooccurrence, DocGloVe, GloVe, load_vectors
from gensim_glove._model import storage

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
    with pytest.warns(UserWarning, match="cannot be pickled"):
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


@pytest.fixture(scope="module")
def trained():
    return GloVe(SENTENCES, vector_size=8, epochs=1)


def flip_a_bit_of(content, path):
    whole = bytearray(path.read_bytes())
    whole[whole.index(content) + len(content) - 1] ^= 1
    path.write_bytes(whole)


@pytest.mark.parametrize("load", [GloVe.load, load_vectors, lambda path: Word2Vec.load(str(path))])
@pytest.mark.parametrize("part", ["vectors", "context_vectors", "word_biases", "counts", "words"])
def test_a_flipped_bit_is_noticed(trained, part, load, tmp_path):
    wv = trained.wv
    contents = {"vectors": wv.vectors.tobytes(), "counts": wv.expandos["count"].tobytes(), "words": b"\x03w10"}
    trained.save(path := tmp_path / "m.model")
    flip_a_bit_of(contents.get(part) or getattr(trained, part).tobytes(), path)
    with pytest.raises(ValueError, match="checksum"):
        load(path)


def test_a_model_does_not_need_the_npy_files_beside_it(trained, tmp_path):
    trained.save(tmp_path / "m", sep_limit=0)
    assert_array_equal(np.load(tmp_path / "m.wv.vectors.npy"), trained.wv.vectors)
    for file in tmp_path.glob("*.npy"):
        file.unlink()
    assert_same_model(GloVe.load(tmp_path / "m"), trained)


def test_large_arrays_are_verified_unless_mapped(trained, tmp_path):
    trained.save(tmp_path / "m", sep_limit=0)
    flip_a_bit_of(trained.wv.vectors.tobytes(), tmp_path / "m")
    with pytest.raises(ValueError, match=r"m is damaged: the checksum of wv\.vectors"):
        GloVe.load(tmp_path / "m")
    assert (GloVe.load(tmp_path / "m", mmap="r").wv.vectors != trained.wv.vectors).sum() == 1


@pytest.fixture
def large(monkeypatch):
    """Store small arrays as large ones are stored."""
    monkeypatch.setattr("gensim_glove._model.model_file.LARGE", 100)
    return {"sep_limit": 100}


@pytest.mark.parametrize("load", [GloVe.load, lambda path, **options: Word2Vec.load(str(path), **options)])
@pytest.mark.parametrize(("name", "mmap"), [("m", None), ("m", "r"), ("m.gz", None), ("m.bz2", None)])
@pytest.mark.parametrize("subwords", [False, True])
def test_a_large_model_is_one_file(large, load, name, mmap, subwords, tmp_path):
    model = GloVe(SENTENCES, vector_size=8, epochs=1, subwords=subwords)
    model.save(tmp_path / name, **large)
    assert os.listdir(tmp_path) == [name]
    assert_same_model(loaded := load(tmp_path / name, mmap=mmap), model)
    assert isinstance(loaded.wv.vectors, np.memmap) == bool(mmap)
    assert not subwords or np.array_equal(loaded.wv["unseen"], model.wv["unseen"])


@pytest.mark.parametrize("is_large", [False, True])
def test_no_damage_gives_another_model(trained, is_large, request, tmp_path):
    trained.save(path := tmp_path / "m", **request.getfixturevalue("large") if is_large else {})
    good, random = path.read_bytes(), np.random.default_rng(0)
    for bit in [
        *range(0, 1040, 7),
        *random.integers(8 * len(good), size=100),
        *range(8 * len(good) - 40, 8 * len(good)),
    ]:
        path.write_bytes(good[: bit // 8] + bytes([good[bit // 8] ^ 1 << bit % 8]) + good[bit // 8 + 1 :])
        with suppress(ValueError):
            assert_same_model(loaded := GloVe.load(path), trained)
            assert (loaded.wv.key_to_index, loaded.x_max) == (trained.wv.key_to_index, trained.x_max)


@pytest.mark.parametrize("options", [{}, {"sep_limit": 0}])
def test_at_every_step_of_a_save_the_path_holds_a_whole_model(trained, options, tmp_path, monkeypatch):
    """What is there just before a rename is what kill -9 would leave."""

    def look_and_replace(*names, replace=os.replace):
        seen.append(GloVe.load(tmp_path / "m").seed)
        replace(*names)

    trained.save(tmp_path / "m", **options)
    new, seen = GloVe(SENTENCES, vector_size=8, epochs=1, seed=2), []
    monkeypatch.setattr(os, "replace", look_and_replace)
    new.save(tmp_path / "m", **options)
    assert seen[0] == 1
    assert seen[1:] == [2] * (len(seen) - 1)
    assert_same_model(GloVe.load(tmp_path / "m"), new)


def test_a_model_does_not_tell_its_folder(trained, tmp_path):
    (folder := tmp_path / "client-acme").mkdir()
    model = saved("first")(
        GloVe(SENTENCES, vector_size=8, epochs=1, checkpoint=folder / "run", temp_dir=folder), folder
    )
    model.wv.save(str(folder / "kv"))
    model.save(folder / "second")
    assert b"acme" not in (folder / "first").read_bytes() + (folder / "second").read_bytes()


def test_an_open_file_and_plain_pickle(trained, tmp_path):
    with open(tmp_path / "m", "wb") as file:
        trained.save(file)
    assert_same_model(GloVe.load(tmp_path / "m"), trained)
    assert_same_model(pickle.loads((tmp_path / "m").read_bytes()), trained)


def test_a_model_may_change_between_saves(trained, tmp_path):
    model = saved("first")(copy.deepcopy(trained), tmp_path)
    model.wv.vectors[0] = 7
    (tmp_path / "pickled").write_bytes(pickle.dumps(model))
    for loaded in GloVe.load(tmp_path / "pickled"), saved("second", {"ignore": ["_biases"]})(model, tmp_path):
        assert loaded.wv.vectors[0].tolist() == [7] * 8


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.99])
@pytest.mark.parametrize("mmap", [None, "r"])
@pytest.mark.parametrize("cut", ["m", "scaled.model._vectors.npy"])
def test_a_model_that_is_cut_short_says_so(trained, cut, mmap, share, tmp_path):
    trained.save(tmp_path / "m", sep_limit=0)
    for file in (DATA / "formats/v3").glob("scaled.model*"):
        shutil.copyfile(file, tmp_path / file.name)
    os.truncate(tmp_path / cut, int((tmp_path / cut).stat().st_size * share))
    with pytest.raises(ValueError, match="cut short.*Copy it again"):
        GloVe.load(tmp_path / cut.removesuffix("._vectors.npy"), mmap=mmap)


def test_a_missing_side_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"Copy them too.*m\._vectors\.npy"):
        GloVe.load(shutil.copyfile(DATA / "formats/v3/scaled.model", tmp_path / "m"))


@pytest.mark.skipif(os.name != "posix", reason="Windows does not replace a file that is open")
@pytest.mark.parametrize("load", [GloVe.load, lambda path, **options: Word2Vec.load(str(path), **options)])
@pytest.mark.parametrize("mmap", [None, "r"])
def test_a_model_that_is_replaced_while_it_loads_is_the_old_or_the_new(trained, load, mmap, tmp_path, monkeypatch):
    def replace_and_restore(*arguments, restore=storage.restore):
        monkeypatch.undo()
        new.save(tmp_path / "m", sep_limit=0)
        restore(*arguments)

    trained.save(tmp_path / "m", sep_limit=0)
    new = GloVe(SENTENCES[:300], vector_size=6, epochs=1, seed=2)
    monkeypatch.setattr(storage, "restore", replace_and_restore)
    loaded = load(tmp_path / "m", mmap=mmap)
    assert_same_model(loaded, {1: trained, 2: new}[loaded.seed])


def test_a_large_model_loads_from_a_pipe(trained, tmp_path):
    trained.save(tmp_path / "m", sep_limit=0)
    with fifo(tmp_path / "pipe", (tmp_path / "m").read_bytes()) as pipe:
        assert_same_model(GloVe.load(pipe), trained)


@pytest.mark.parametrize("load", [GloVe.load, lambda path, **options: Word2Vec.load(str(path), **options)])
def test_training_cannot_write_to_a_mapped_file(trained, load, tmp_path):
    trained.save(path := tmp_path / "m", sep_limit=0)
    for mmap in "r+", "w+", True:
        with pytest.raises(ValueError, match="^mmap must be"):
            load(path, mmap=mmap)
    for mmap in "r", "c":
        load(path, mmap=mmap).train(SENTENCES, total_examples=1, epochs=1)
    assert_same_model(GloVe.load(path), trained)


def test_a_sound_file_is_not_blamed_for_a_missing_module(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "elsewhere", module := ModuleType("elsewhere"))
        module.Note = type("Note", (), {"__module__": "elsewhere"})
        GloVe(comment=module.Note()).save(tmp_path / "m")
    with pytest.raises(ValueError, match="m cannot be loaded: No module named 'elsewhere'$"):
        GloVe.load(tmp_path / "m")


class Subclass(GloVe):
    pass


@pytest.mark.parametrize("kind", [GloVe, Subclass])
def test_a_file_names_no_private_module(kind, tmp_path):
    (model := kind([[1, 2, 3]] * 9, vector_size=4, epochs=1)).save(tmp_path / "m")
    assert b"gensim_glove._model" not in pickle.dumps(model)
    assert type(pickle.loads(pickle.dumps(model))) is kind
    assert b"gensim_glove._" not in (tmp_path / "m").read_bytes()
    assert type(GloVe.load(tmp_path / "m")) is kind


def test_a_pickle_holds_one_moment_of_a_model_that_goes_on_training():
    class Training(pickle.Pickler):
        def reducer_override(self, value):
            if isinstance(value, np.ndarray):
                model.train(SENTENCES[:20], total_examples=20, epochs=1)
            return NotImplemented

    model = GloVe(SENTENCES[:50], vector_size=4, epochs=1, workers=1)
    before = copy.copy(model)
    Training(file := io.BytesIO()).dump(model)
    assert_same_model(pickle.loads(file.getvalue()), before)
    assert not np.array_equal(model.wv.vectors, before.wv.vectors)


def test_no_random_generator_is_stored(trained):
    """NumPy 1 could not read it."""
    assert b"numpy.random" not in (content := pickle.dumps(trained))
    assert pickle.loads(content).random.rand() == Word2Vec().random.rand()


@pytest.mark.skipif(os.name != "posix", reason="needs resource limits")
def test_a_full_disk_under_a_large_model_is_named(trained, tmp_path):
    trained.save(tmp_path / "m")
    code = """
import resource, sys, gensim_glove
model = gensim_glove.GloVe.load(sys.argv[1])
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
model.save(sys.argv[1], sep_limit=0)
"""
    assert f"Free some space or choose another folder than: '{tmp_path}'" in run_python(code, tmp_path / "m").stderr
    assert os.listdir(tmp_path) == ["m"]
    assert_same_model(GloVe.load(tmp_path / "m"), trained)


@pytest.mark.skipif(os.name != "posix", reason="needs permissions")
def test_new_side_files_are_as_private_as_the_model(tmp_path):
    (path := tmp_path / "m.model").touch(0o600)
    GloVe([["a", "b", "c"]] * 9, vector_size=4, epochs=1).save(path, sep_limit=0)
    modes = [file.stat().st_mode & 0o777 for file in tmp_path.iterdir()]
    assert len(modes) > 1
    assert set(modes) == {0o600}


def test_a_value_that_pickle_rejects_names_the_file(tmp_path):
    (tmp_path / "m.model").write_bytes(b"\x80\x04FGL\n.")
    with pytest.raises(ValueError, match=r"m\.model cannot be loaded"):
        GloVe.load(tmp_path / "m.model")


@pytest.mark.parametrize("options", [{}, {"sep_limit": 0}])
def test_documents_that_were_saved_without_their_vectors_get_them_again(options, tmp_path):
    (model := DocGloVe(SENTENCES[:50], vector_size=4, workers=1)).save(tmp_path / "m", ignore=["dv"], **options)
    assert_array_equal(Word2Vec.load(str(tmp_path / "m")).dv.vectors, model.dv.vectors)
