"""What the benchmarks share: options, a fresh process for each run, timing, scoring and tables.

They need Linux or macOS, and an otherwise idle machine.
"""
# ruff: noqa: E402

import argparse
import os
import platform
import resource
import sys
import time
import zlib
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import mean

# These would slow gensim and sgemm. OpenBLAS reads them when NumPy is imported, so import this module first.
for name in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":
    os.environ.pop(name, None)

import numpy as np
from gensim.models import Word2Vec

from gensim_glove import GloVe
from gensim_glove.evaluate import evaluate_analogies, evaluate_similarity

TRAINERS = {
    "GloVe": GloVe,
    "GloVe for quality": partial(GloVe, window=7, epochs=20),
    "GloVe.paper": GloVe.paper,
    "short GloVe.paper": partial(GloVe.paper, x_max=10, epochs=15),
    "CBOW": Word2Vec,
    "skip-gram": partial(Word2Vec, sg=1),
    "tuned skip-gram": partial(Word2Vec, sg=1, window=10, sample=1e-4, negative=10, epochs=15),
}


def parser(description, scored=True):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", help="plain text, a sentence or paragraph a line")
    parser.add_argument("--workers", type=int, default=2)
    if scored:
        parser.add_argument("--pairs", nargs="+", default=["wordsim353", "simlex999"], help="word similarity sets")
    return parser


def print_machine():
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    name = next((line.split(":")[1].strip() for line in lines if line.startswith("model name")), platform.machine())
    print(f"{name}, {platform.system()}, Python {platform.python_version()}", flush=True)


def print_row(*cells):
    """One line of a Markdown table, at once: a whole table can take many minutes."""
    print("|", " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def print_header(*names):
    print()
    print_row(*names)
    print("|---" * len(names) + "|")


def in_fresh_process(function, *args, **kwargs):
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as process:
        return process.submit(function, *args, **kwargs).result()


def peak_bytes(usage=None):
    usage = usage or resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def all_scores(vectors, pairs):
    """Per cent of Google's analogies right among the 30,000 most frequent words, and the mean of 100 x Spearman."""
    analogies = evaluate_analogies(vectors, restrict_vocab=30_000)
    return {
        "analogy": 100 * analogies.total.accuracy,
        "syntactic": 100 * (analogies.syntactic.accuracy or 0),
        "similarity": 100 * mean(evaluate_similarity(vectors, file).spearman for file in pairs),
        "simlex": 100 * evaluate_similarity(vectors, "simlex999").spearman,
        "semantic": 100 * (analogies.semantic.accuracy or 0),
    }


def nearest_ten(vectors, n_words=5000):
    """For each of the most frequent words, among all."""
    units = vectors.get_normed_vectors()
    parts = np.array_split(units[:n_words], 20)
    found = np.vstack([np.argpartition(-part @ units.T, 10)[:, :11] for part in parts])
    return [set(row) - {word} for word, row in enumerate(found.tolist())]


def score(vectors, pairs):
    scores = all_scores(vectors, pairs)
    return scores["analogy"], scores["similarity"]


@dataclass
class Run:
    """Text to vectors, once. The stages, sizes and losses are GloVe's alone."""

    seconds: float = 0.0
    cpu_seconds: float = 0.0
    calling_seconds: float = 0.0  # the calling thread's part of those
    counting_seconds: float = 0.0  # from text to cells that are ready to train on
    epoch_seconds: list = field(default_factory=list)
    losses: list = field(default_factory=list)
    n_tokens: int = 0
    n_words: int = 0
    n_cells: int = 0
    n_stripes: int = 0
    kernel: str = ""
    peak: int = 0
    estimate: int = 0
    checksum: int = 0
    analogy: float = 0.0
    syntactic: float = 0.0
    similarity: float = 0.0
    simlex: float = 0.0
    semantic: float = 0.0
    neighbours: list = field(default_factory=list)


def train(method, pairs=(), **arguments):
    clocks = time.perf_counter, time.process_time, time.thread_time
    starts = [clock() for clock in clocks]
    model = TRAINERS[method](**arguments)
    run = Run(*(clock() - start for clock, start in zip(clocks, starts)), peak=peak_bytes())
    event = next(event for event in model.lifecycle_events if event["event"] == "train")
    vars(run).update({name: event[name] for name in vars(run).keys() & event.keys()})
    run.n_tokens, run.n_words, run.losses = model.corpus_total_words, len(model.wv), getattr(model, "loss_history", [])
    run.estimate, run.checksum = model.estimate_memory()["total"], zlib.crc32(model.wv.vectors)
    if pairs:
        vars(run).update(all_scores(model.wv, pairs), neighbours=nearest_ten(model.wv))
    return run


def measure(method, options, **arguments):
    """Train on the corpus that the options name, in a process of its own."""
    arguments = {"corpus_file": options.corpus, "workers": options.workers, **arguments}
    return in_fresh_process(train, method, getattr(options, "pairs", ()), **arguments)
