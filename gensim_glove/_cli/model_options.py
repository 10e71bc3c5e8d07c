"""GloVe's arguments as options. Those not given are not passed on, so the defaults live in the model alone."""

import argparse
from typing import Any

_Option = tuple[str, Any, str]

_COUNTING: list[_Option] = [
    ("min_count", int, "drop words that occur less often (default 5)"),
    ("max_final_vocab", int, "keep at most this many words"),
    ("window", int, "largest distance between a word and its context (5; paper 10)"),
    ("distance_weighting", ("linear", "harmonic", "uniform"), "what a distant pair counts (linear; paper harmonic)"),
    ("symmetric", bool, "count the context on both sides (on)"),
    ("sample", float, "thin out words more frequent than this share (1e-4; paper 0)"),
]
_TRAINING: list[_Option] = [
    ("vector_size", int, "dimensions (default 100)"),
    ("epochs", int, "passes over the counts (5; paper 50, or 100 from 300 dimensions)"),
    ("tol", float, "stop when an epoch changes the loss by less than this share"),
    ("alpha", float, "first learning rate (0.025; paper 0.05)"),
    ("seed", int, "of the starting vectors and the order of training (1)"),
    ("x_max", float, "count at which a pair reaches full weight (10; paper 100)"),
    ("exponent", float, "of the weight below that count (0.75)"),
    ("adagrad", ("row", "coordinate"), "an accumulator for each vector or each coordinate (row; paper coordinate)"),
    ("grad_clip", float, "bound on a coordinate's gradient, with --adagrad coordinate (100)"),
    ("zero_pairs", float, "unseen pairs drawn for each seen one (paper 0)"),
    ("zero_weight", float, "their weight in the loss"),
    ("zero_count", float, "the count they are trained towards"),
    ("weight_decay", float, "pull of the vectors towards zero (paper 0)"),
    ("pretrained", str, "file of vectors to start from"),
    ("anchor", float, "pull towards the pretrained vectors (0.1)"),
    ("keep_pretrained", bool, "keep pretrained words that the corpus lacks (off)"),
    ("checkpoint", str, "folder from which the same command carries on after a crash"),
    ("max_vocab_size", int, "prune rare words while reading, as Word2Vec does"),
    ("sorted_vocab", int, "0 leaves the words in order of first appearance (1)"),
    ("comment", str, "text to store in a .model"),
]
_RESOURCES: list[_Option] = [
    ("workers", int, "threads (default: one for each core)"),
    ("memory", str, "bound on tokens and counts in memory, such as 2GB (half of what is free)"),
    ("temp_dir", str, "folder for what does not fit"),
    ("scheduler", str, "address of a Dask scheduler to run on"),
]
_WITHOUT_EFFECT: list[_Option] = [
    *((name, int, argparse.SUPPRESS) for name in "sg hs negative cbow_mean null_word batch_words".split()),
    *((name, float, argparse.SUPPRESS) for name in ("min_alpha", "ns_exponent")),
    *((name, bool, argparse.SUPPRESS) for name in ("compute_loss", "shrink_windows")),
]

TEXT_ONLY = "window", "distance_weighting", "symmetric", "sample"


def add_model_options(parser: argparse.ArgumentParser, *, training: bool) -> None:
    parser.add_argument("--paper", action="store_true", help="take the defaults of the published GloVe")
    parser.add_argument("--progress", action=argparse.BooleanOptionalAction, help="show bars (default: in a terminal)")
    groups = {"counting": _COUNTING, "training": _TRAINING + _WITHOUT_EFFECT, "resources": _RESOURCES}
    for title, options in groups.items():
        if training or title != "training":
            group = parser.add_argument_group(title)
            for name, kind, meaning in options:
                flag = f"--{name.replace('_', '-')}"
                group.add_argument(flag, default=argparse.SUPPRESS, help=meaning, **_parsing(kind))


def _parsing(kind: Any) -> dict[str, Any]:
    if kind is bool:
        return {"action": argparse.BooleanOptionalAction}
    if isinstance(kind, tuple):
        return {"choices": kind}
    return {"type": kind} | ({} if kind is str else {"metavar": "N" if kind is int else "X"})
