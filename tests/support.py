"""What several test files share: data, a made-up corpus, and a naive count to check against."""

import os
import subprocess
import sys
import threading
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from gensim.models.callbacks import CallbackAny2Vec
from gensim.test.utils import datapath

# For tests that train the paper's model for a few epochs on a toy text, or that set a rate near zero.
learns_little = pytest.mark.filterwarnings("ignore:Training has learnt next to nothing")

DATA = Path(__file__).parent / "data"
GOLDEN, AWKWARD = DATA / "golden", DATA / "awkward"
LEE = datapath("lee_background.cor")
RECORD = np.dtype([("i", "<i4"), ("j", "<i4"), ("x", "<f8")])


def zipf_sentences(n_sentences=400, n_words=600, length=20, seed=0):
    random = np.random.default_rng(seed)
    shares = 1 / np.arange(1, n_words + 1)
    ids = random.choice(n_words, (n_sentences, length), p=shares / shares.sum())
    return [[f"w{word}" for word in row[: random.integers(1, length + 1)]] for row in ids]


def crowded_sentences():
    """With `WIDE`, they have over four million pairs, so an epoch is one pass, as it is in a cluster's real work."""
    return np.random.default_rng(0).integers(2300, size=(150, 250)).astype(str).tolist()


# Without a dashboard, a scheduler still listens on port 8787, which a test in another process may hold.
ANY_PORT = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
WIDE = {"vector_size": 12, "epochs": 2, "window": 250}


def write_corpus(path, sentences):
    path.write_text("".join(" ".join(sentence) + "\n" for sentence in sentences), encoding="utf-8")
    return path


def naive_counts(sentences, words, window, weighting="harmonic", symmetric=True):
    counts = Counter()
    for sentence in sentences:
        known = [word for word in sentence if word in words]
        for at, later in enumerate(known):
            for distance in range(1, min(window, at) + 1):
                weight = {"harmonic": 1 / distance, "linear": (window - distance + 1) / window, "uniform": 1}[weighting]
                counts[known[at - distance], later] += weight
                if symmetric:
                    counts[later, known[at - distance]] += weight
    return dict(counts)


def cells_of(counts):
    matrix, keys = counts.to_scipy().tocoo(), counts.index_to_key
    return {(keys[i], keys[j]): x for i, j, x in zip(matrix.row, matrix.col, matrix.data)}


def assert_same_model(first, second):
    assert first.wv.index_to_key == second.wv.index_to_key
    np.testing.assert_array_equal(first.wv.vectors, second.wv.vectors)
    np.testing.assert_array_equal(first.context_vectors, second.context_vectors)
    np.testing.assert_array_equal(first.word_biases, second.word_biases)
    assert first.loss_history == second.loss_history


def run_python(code, *arguments, **options):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False, **options)


@contextmanager
def fifo(path, content):
    """A named pipe that gives its content once."""
    if not hasattr(os, "mkfifo"):
        pytest.skip("needs named pipes")
    os.mkfifo(path)
    threading.Thread(target=path.write_bytes, args=[content], daemon=True).start()
    yield path
    path.unlink()


class AfterEpoch(CallbackAny2Vec):
    """Calls a function of the model after one epoch, or after each."""

    def __init__(self, function, epoch=None):
        self.function, self.epoch = function, epoch

    def on_epoch_end(self, model):
        if self.epoch in (None, len(model.loss_history)):
            self.function(model)
