"""Whatever stops a save, its files are the old set or the new one."""

import itertools
import os
import shutil
import signal
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from numpy.testing import assert_array_equal
from smart_open import open as open_compressed

from gensim_glove import Cooccurrence, GloVe, load_vectors, save_vectors, stanford
from gensim_glove._base.files import Stream
from gensim_glove._base.outputs import check_writable, together, writing

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork, links and modes")
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


def model_of(seed):
    model = GloVe.paper(vector_size=3, seed=seed, workers=1)
    model.build_vocab_from_freq({f"w{word}": 10 + seed for word in np.random.default_rng(seed).permutation(6)})
    model.wv.vectors[0] += seed
    return model


def counts_of(model):
    return Cooccurrence.from_scipy(np.full((6, 6), model.seed), model.wv.index_to_key)


OLD, NEW = model_of(1), model_of(2)
SAVES = {
    "txt": lambda model: save_vectors(model.wv, "a/v.txt"),
    "kv": lambda model: save_vectors(model.wv, "a/v.kv"),
    "tsv": lambda model: save_vectors(model.wv, "a/v.tsv"),
    "model2vec": lambda model: save_vectors(model.wv, "a/v.model2vec"),
    "run": lambda model: stanford.save_model(model, "a/vocab.txt", "b/vectors.bin", "b/gradsq.txt"),
    "counts": lambda model: counts_of(model).to_stanford("a/vocab.txt", "b/cooccurrence.bin"),
}
every_save = pytest.mark.parametrize("save", SAVES.values(), ids=SAVES)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    start_with(lambda _: None, None)


def start_with(save, model):
    for name in "ab":
        shutil.rmtree(name, ignore_errors=True)
        os.mkdir(name)
    save(model)
    return files()


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def stopped(save, step, number):
    """Save in a child that gets a signal before its step-th change to a folder. False if it made fewer."""
    if not (child := os.fork()):
        steps, once = itertools.count(1), {"os.mkdir", "os.chmod"}

        def hook(event, _):
            if (event == "os.rename" or event in once) and next(steps) == step:
                os.kill(os.getpid(), number)
            once.discard(event)

        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            sys.addaudithook(hook)
            save(NEW)
            os._exit(0 if next(steps) <= step else 9)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, 1 if number == signal.SIGINT else -number)
    return bool(status)


@posix
@every_save
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_signal_at_any_step_leaves_no_mixture(save, name):
    new, outcomes = start_with(save, NEW), []
    while (old := start_with(save, OLD)) and stopped(save, len(outcomes) + 1, getattr(signal, name)):
        outcomes.append(left := files())
        if name != "SIGINT":
            assert set(old.values()) <= set(left.values()) or new.items() <= left.items()
            left = {
                path: content for path, content in left.items() if not any(part[0] == "." for part in Path(path).parts)
            }
            assert left.items() <= old.items() or left.items() <= new.items()
            assert left in (old, new) or not {"a/v.tsv", "a/v.kv"} & set(left)
        else:
            assert left in (old, new)
            assert not list(Path().rglob("*partial*"))
    assert files() == new != old
    assert outcomes


@every_save
def test_a_rename_that_fails_brings_the_old_files_back(save, monkeypatch):
    old, replace = start_with(save, OLD), os.replace

    def fail_once(*paths):
        if next(calls) == failing:
            raise PermissionError("As on Windows, when a file is open.")
        replace(*paths)

    monkeypatch.setattr(os, "replace", fail_once)
    for failing in range(2 * len(old) if len(old) > 1 else 1):  # noqa: B007
        calls = itertools.count()
        with pytest.raises(PermissionError):
            save(NEW)
        assert files() == old


@every_save
def test_data_is_on_the_disk_before_it_has_its_name(save, monkeypatch):
    flushed, replace = set(), os.replace

    def check_and_replace(source, destination):
        for file in source.iterdir() if source.is_dir() else [source]:
            assert (file.stat().st_ino, file.stat().st_size) in flushed
        replace(source, destination)

    monkeypatch.setattr(os, "fsync", lambda file: flushed.add((os.fstat(file).st_ino, os.fstat(file).st_size)))
    monkeypatch.setattr(os, "replace", check_and_replace)
    assert start_with(save, NEW)


@every_save
def test_ctrl_c_just_after_a_rename_leaves_no_mixture(save, monkeypatch):
    new, replace = start_with(save, NEW), os.replace

    def replace_and_interrupt(*paths):
        replace(*paths)
        if next(calls) == interrupted:
            raise KeyboardInterrupt

    for interrupted in range(2 * len(new) if len(new) > 1 else 1):  # noqa: B007
        old, calls = start_with(save, OLD), itertools.count()
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(os, "replace", replace_and_interrupt)
            save(NEW)
        assert files() in (old, new)


@every_save
def test_two_savers_leave_one_of_their_sets(save, monkeypatch):
    new, old, replace = start_with(save, NEW), start_with(save, OLD), os.replace

    def let_the_other_save(*paths):
        if next(calls) == overtaken:
            with ThreadPoolExecutor() as pool:
                refusal = pool.submit(save, OLD).exception()
            assert refusal is None or "Another save" in str(refusal)
        replace(*paths)

    monkeypatch.setattr(os, "replace", let_the_other_save)
    for overtaken in range(2 * len(new)):  # noqa: B007
        calls = itertools.count()
        save(NEW)
        assert files() in (old, new)


@pytest.mark.parametrize(
    ("kind", "load"),
    [
        ("tsv", lambda: load_vectors("a/v.tsv")),
        ("run", lambda: stanford.load_model("a/vocab.txt", "b/vectors.bin", "b/gradsq.txt")),
        ("counts", lambda: Cooccurrence.from_stanford("a/vocab.txt", "b/cooccurrence.bin")),
    ],
)
@pytest.mark.parametrize("n_saves", [1, 2])  # A second may be given the number of the first file on the disk.
def test_a_set_that_is_replaced_while_it_is_read_is_not_mixed(kind, load, n_saves, monkeypatch):
    def save_and_open(stream, *arguments, open_stream=Stream.open):
        if next(calls) == 1:
            for _ in range(n_saves):
                SAVES[kind](NEW)
        return open_stream(stream, *arguments)

    SAVES[kind](OLD)
    calls = itertools.count()
    monkeypatch.setattr(Stream, "open", save_and_open)
    with pytest.raises(OSError, match="replaced"):
        load()


@every_save
def test_no_signal_handler_is_installed(save, monkeypatch):
    """Python cannot put back one that C code has installed, such as faulthandler's."""
    monkeypatch.setattr(signal, "signal", lambda *_: pytest.fail("A handler was installed."))
    assert start_with(save, NEW)
    NEW.save("a/m")


def test_another_thread_can_save():
    with ThreadPoolExecutor() as pool:
        pool.submit(SAVES["kv"], NEW).result()
    assert_array_equal(KeyedVectors.load("a/v.kv", mmap="r").vectors, NEW.wv.vectors)


@posix
@every_save
def test_permissions_are_kept(save):
    modes = dict(zip(start_with(save, OLD), [0o600, 0o640, 0o664, 0o604]))
    for path, mode in modes.items():
        os.chmod(path, mode)
    save(NEW)
    assert {path: stat.S_IMODE(os.stat(path).st_mode) for path in files()} == modes


@posix
def test_a_new_file_is_as_private_as_its_set():
    Path("v.tsv").touch(0o600)
    save_vectors(NEW.wv, "v.tsv")
    assert stat.S_IMODE(os.stat("v.metadata.tsv").st_mode) == 0o600


@posix
@every_save
def test_links_are_written_through(save):
    new, old = start_with(save, NEW), start_with(save, OLD)
    os.mkdir("store")
    for path in old:
        os.symlink(os.path.abspath(shutil.move(path, "store")), path)
    save(NEW)
    assert all(map(os.path.islink, old))
    assert files() == new | {f"store/{Path(path).name}": content for path, content in new.items()}


@posix
@pytest.mark.parametrize(("suffix", "load"), [(".kv", KeyedVectors.load), (".tsv", load_vectors)])
def test_a_link_and_its_file_give_the_same_vectors(suffix, load):
    save_vectors(OLD.wv, real := f"b/real{suffix}")
    os.symlink(real, link := f"latest{suffix}")
    assert_array_equal(load_vectors(link).vectors, OLD.wv.vectors)
    save_vectors(NEW.wv, link)
    assert_array_equal([load(link)["w0"], load(real)["w0"]], [NEW.wv["w0"]] * 2)
    save_vectors(OLD.wv, real)
    assert_array_equal(load_vectors(link)["w0"], OLD.wv["w0"])


def test_the_side_files_of_an_older_save_are_not_read():
    copy(OLD.wv).save("v.kv", sep_limit=0)
    vectors = load_vectors("v.kv")
    vectors.fill_norms()
    vectors.vectors += 1
    save_vectors(vectors, "v.kv")
    assert_array_equal(KeyedVectors.load("v.kv").vectors, OLD.wv.vectors + 1)
    assert np.linalg.norm(KeyedVectors.load("v.kv").get_vector("w0", norm=True)) == pytest.approx(1)


@pytest.mark.parametrize("name", ["v.kv", "v.kv.gz", "v.txt.gz", "v.tsv.gz", "v.model2vec"])
def test_no_file_names_a_folder(tmp_path, name):
    (secret := tmp_path / "merger").mkdir()
    NEW.wv.save(str(secret / "first.kv"))
    save_vectors(load_vectors(secret / "first.kv"), secret / name)
    (secret / "first.kv").unlink()
    assert files()
    for path, content in files().items():
        with open_compressed(path, "rb") as file:
            assert b"merger" not in content + file.read() and b"partial" not in content


def test_one_file_cannot_take_two_outputs():
    with pytest.raises(ValueError, match="two outputs"):
        stanford.save_model(NEW, "vocab.txt", "same.bin", "a/../same.bin")
    with pytest.raises(ValueError, match="two outputs"):
        counts_of(NEW).to_stanford("same", "same")
    assert not files()


def test_a_set_appears_at_the_end_of_its_block():
    with together():
        for name in "a/one", "b/two":
            with writing(name) as file:
                file.write(b"new")
        assert not os.path.exists("a/one")
    assert list(files().values()) == [b"new"] * 2


def test_a_missing_codec_is_found_before_the_work(monkeypatch):
    for module in "zstandard", "backports", "compression":
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError):
        check_writable("v.txt.zst")
