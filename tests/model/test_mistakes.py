"""A mistake gives a quick error that names it, and leaves nothing running."""

import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from support import GOLDEN, AfterEpoch

from gensim_glove import GloVe

SENTENCES = [line.split() for line in (GOLDEN / "corpus.txt").read_text(encoding="utf-8").splitlines()]
SMALL = {"vector_size": 8, "window": 5, "min_count": 2}


class Corpus:
    def __init__(self, start):
        self.start = start

    def __iter__(self):
        return self.start()


@pytest.fixture(autouse=True)
def no_thread_is_left():
    before = set(threading.enumerate())
    yield
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize(
    ("sentences", "message"),
    [
        ([" ".join(sentence) for sentence in SENTENCES], "Sentence 1 is a string"),
        ((sentence for sentence in SENTENCES), r"re-iterable.*GloVe\(\)\.count\(sentences\)"),
        (iter(SENTENCES), "re-iterable"),
        (map(list, SENTENCES), "re-iterable"),
        ([[(0, 1), (4, 2.0)]], "from_bow"),
        ([["a", "b"], [["unhashable"]]], "Sentence 2"),
        ([["a", "b"], float("nan")], "Sentence 2"),
        (GOLDEN / "corpus.txt", "corpus_file"),
        (str(GOLDEN / "corpus.txt"), "corpus_file"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_wrong_kind_of_corpus(sentences, message):
    with pytest.raises(TypeError, match=message):
        GloVe(sentences, **SMALL)


def test_a_corpus_that_does_not_restart():
    once = iter(SENTENCES)
    with pytest.raises(ValueError, match="empty on its second pass"):
        GloVe(Corpus(lambda: once), **SMALL)


@pytest.mark.parametrize("lengths", [[99], [60, 99]])
def test_an_error_in_the_corpus_reaches_the_caller(lengths):
    lengths = iter(lengths)
    with pytest.raises(IndexError):
        GloVe(Corpus(lambda: (SENTENCES[i] for i in range(next(lengths)))), **SMALL)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("workers", value) for value in (0, -1, 1.5)),
        *(("vector_size", value) for value in (0, "100", 10**6)),
        *(("window", value) for value in (0, 10**7)),
        *(("alpha", value) for value in (0, -1, float("nan"))),
        *(("max_final_vocab", value) for value in (-1, 2.5)),
        *(("memory", value) for value in ("lots", 1000)),
        *((name, -1) for name in "epochs x_max exponent sample zero_pairs weight_decay anchor tol seed".split()),
        *((name, "nonsense") for name in "adagrad distance_weighting encoding temp_dir weighting pretrained".split()),
        ("weighting", lambda counts: -counts),
        ("weighting", lambda counts: 1),
        ("size", 100),
    ],
)
def test_a_bad_argument_is_named_before_the_corpus_is_read(name, value):
    with pytest.raises((ValueError, TypeError, FileNotFoundError), match=name):
        GloVe(Corpus(lambda: pytest.fail("The corpus was read.")), **{name: value})


@pytest.mark.parametrize("make", [GloVe, GloVe.paper])
@pytest.mark.parametrize(("alpha", "epochs"), [(100, 5), (100, 1), (1e30, 5)])
def test_divergence(make, alpha, epochs):
    with pytest.raises(FloatingPointError, match=r"diverged in epoch \d.*alpha"):
        make(SENTENCES, alpha=alpha, epochs=epochs, **SMALL)


def test_late_divergence_leaves_the_last_sound_vectors():
    model, sound = GloVe.paper(x_max=10, alpha=1.5, **SMALL), []
    model.build_vocab(SENTENCES)
    with pytest.raises(FloatingPointError) as caught:
        callbacks = [AfterEpoch(lambda model: sound.append(model.wv.vectors.copy()))]
        model.train(SENTENCES, total_examples=60, epochs=20, callbacks=callbacks)
    assert f"epoch {len(sound) + 1}," in str(caught.value)
    np.testing.assert_array_equal(model.wv.vectors, sound[-1])
    assert GloVe.paper(SENTENCES, x_max=10, alpha=0.5, epochs=10, **SMALL).loss_history[-1] < 0.045


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
@pytest.mark.parametrize("endless", ["sentences=Endless()", "sentences=[list('abcdef')] * 9, epochs=10**9"])
def test_ctrl_c(tmp_path, endless):
    code = f"""
import itertools, signal, threading
from gensim_glove import GloVe
class Endless:
    def __iter__(self):
        return itertools.repeat(list("abcdef"))
signal.signal(signal.SIGINT, signal.default_int_handler)
announcer = threading.Timer(0.3, print, ["started"])
announcer.start()
try:
    GloVe({endless}, memory="1MB", temp_dir={str(tmp_path)!r})
except KeyboardInterrupt:
    announcer.join()
    print(threading.active_count())
"""
    with subprocess.Popen([sys.executable, "-uc", code], stdout=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[0] == "1\n"
    assert not os.listdir(tmp_path)


def test_the_values_of_a_frame_of_texts_are_refused():
    with pytest.raises(ValueError, match="lists of texts"):
        GloVe(np.array([[7, "My card was lost on the train."]] * 9, object))
