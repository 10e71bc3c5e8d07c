import errno
import multiprocessing
import os
import time

import pytest
from support import AfterEpoch, assert_same_model, run_python, write_corpus, zipf_sentences

from gensim_glove import GloVe

SENTENCES = zipf_sentences(2000, 2000)
SMALL = {"vector_size": 16, "epochs": 4}


def crash(model):
    raise ZeroDivisionError


@pytest.fixture
def halfway(tmp_path):
    with pytest.raises(ZeroDivisionError):
        GloVe(SENTENCES, checkpoint=tmp_path, callbacks=[AfterEpoch(crash, 3)], **SMALL)
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_same_call_carries_on(halfway):
    epochs = []
    model = GloVe(SENTENCES, checkpoint=halfway, workers=3, callbacks=[AfterEpoch(epochs.append)], **SMALL)
    assert len(epochs) == 2
    assert_same_model(model, GloVe(SENTENCES, **SMALL))


def test_a_finished_run_is_reused_or_extended(tmp_path):
    for epochs in 2, 2, 3:
        arguments = SMALL | {"epochs": epochs}
        assert_same_model(GloVe(SENTENCES, checkpoint=tmp_path, **arguments), GloVe(SENTENCES, **arguments))
    with pytest.raises(ValueError, match="has run 3 epochs"):
        GloVe(SENTENCES, checkpoint=tmp_path, **SMALL | {"epochs": 1})


@pytest.mark.parametrize("make", ["GloVe", "GloVe.paper"])
def test_real_kills(make, tmp_path):
    """Each process is killed a little later than the last, until one finishes."""
    corpus, folder = write_corpus(tmp_path / "corpus.txt", SENTENCES), tmp_path / "run"
    call = f"{make}(corpus_file={str(corpus)!r}, vector_size=64, epochs=20"
    code = f"from gensim_glove import GloVe; sender.send(0); {call}, checkpoint={str(folder)!r})"
    # A server that has imported the package forks each process at once.
    processes = multiprocessing.get_context("forkserver" if hasattr(os, "fork") else "spawn")
    processes.set_forkserver_preload(["gensim_glove._model.glove"])
    n_kills = 0
    for delay in 0.005, 0.02, 0.04, 0.07, 0.11:
        has_started, sender = processes.Pipe(duplex=False)
        (process := processes.Process(target=exec, args=[code, {"sender": sender}])).start()
        assert has_started.poll(60)
        time.sleep(delay)
        n_kills += process.exitcode is None
        assert process.exitcode in (None, 0)
        process.kill()
        process.join()
    assert n_kills
    assert_same_model(eval(f"{call}, checkpoint=folder)"), eval(f"{call})"))
    assert sorted(os.listdir(folder)) == ["train-0.counts", "train-0.epoch"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"sentences": [*SENTENCES[:-1], SENTENCES[-1][::-1]]}, "other text"),
        ({"window": 3}, "window=5, not 3"),
        ({"seed": 2}, "seed=1, not 2"),
        ({"vector_size": 8}, "vector_size"),
        ({"weighting": lambda counts: counts * 0 + 1}, "weighting"),
    ],
)
def test_another_run_is_refused(halfway, change, reason):
    before = contents(halfway)
    with pytest.raises(ValueError, match=reason):
        GloVe(**{"sentences": SENTENCES, "checkpoint": halfway, **SMALL, **change})
    assert contents(halfway) == before


@pytest.mark.parametrize("name", ["train-0.counts", "train-0.epoch"])
@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:5000] + b"junk" + data[5004:]])
def test_a_damaged_folder_is_refused(halfway, name, damage):
    (halfway / name).write_bytes(damage((halfway / name).read_bytes()))
    before = contents(halfway)
    with pytest.raises(ValueError, match="damaged"):
        GloVe(SENTENCES, checkpoint=halfway, **SMALL)
    assert contents(halfway) == before


def test_a_script_with_several_calls_to_train(tmp_path):
    def script(checkpoint, callbacks=()):
        model = GloVe(SENTENCES[:1000], checkpoint=checkpoint, **SMALL)
        model.build_vocab(SENTENCES[1000:], update=True)
        model.train(SENTENCES[1000:], total_examples=1000, epochs=3, callbacks=callbacks)
        return model

    with pytest.raises(ZeroDivisionError):
        script(tmp_path, [AfterEpoch(crash, 6)])
    assert_same_model(script(tmp_path), script(None))


def test_a_run_that_could_never_resume_is_refused(tmp_path):
    with pytest.raises(ValueError, match="Give a seed"):
        GloVe(seed=None, checkpoint=tmp_path)


def test_a_second_run_in_the_folder_is_refused(tmp_path):
    def intrude(model):
        with pytest.raises(RuntimeError, match="in use by another run"):
            GloVe(SENTENCES, checkpoint=tmp_path, **SMALL)
        code = "import sys, gensim_glove; gensim_glove.GloVe([['a', 'b']] * 9, checkpoint=sys.argv[1])"
        errors.append(run_python(code, tmp_path).stderr)

    errors = []
    model = GloVe(SENTENCES, checkpoint=tmp_path, callbacks=[AfterEpoch(intrude, 2)], **SMALL)
    assert "in use by another run" in errors[0]
    assert_same_model(model, GloVe(SENTENCES, **SMALL))
    assert_same_model(model, GloVe(SENTENCES, checkpoint=tmp_path, **SMALL))


def test_a_file_system_without_locks_will_do(tmp_path, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    with pytest.warns(UserWarning, match="Cannot lock"):
        assert len(GloVe(SENTENCES, checkpoint=tmp_path, **SMALL).loss_history) == 4


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    model = GloVe(SENTENCES, checkpoint="~/run", temp_dir="~", **SMALL)
    model.save("~/model")
    assert_same_model(GloVe.load("~/model"), model)
    assert (os.listdir(tmp_path), sorted(os.listdir("home"))) == (["home"], ["model", "run"])
