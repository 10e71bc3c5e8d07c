"""The commands that read vectors."""

import logging
from collections.abc import Hashable
from typing import Any

from gensim.models import KeyedVectors

from gensim_glove import evaluate as evaluating
from gensim_glove._base.advice import advise
from gensim_glove._base.keyed import has_key, nearest
from gensim_glove._base.outputs import staging
from gensim_glove._base.text_table import printable
from gensim_glove._formats.pickled_vectors import read_model
from gensim_glove._formats.vector_files import check_output, load_vectors
from gensim_glove._text.analysis import analyzer_for, lost_tokenizer

logger = logging.getLogger(__name__)

_READING = "limit", "member", "header", "encoding", "unicode_errors"


def similar(path: str, positive: list[str], minus: list[str], topn: int, **reading: Any) -> None:
    vectors = load_vectors(path, **reading)
    added, subtracted = _keys(vectors, [positive, minus], path)
    for word, cosine in nearest(vectors, added, subtracted, topn):
        print(f"{printable(word)}\t{cosine:.4f}")


def evaluate(path: str, as_json: bool, test_encoding: str, **arguments: Any) -> None:
    reading = {name: arguments.pop(name) for name in _READING if name in arguments}
    report = evaluating.evaluate(load_vectors(path, **reading), encoding=test_encoding, **arguments)
    print(report.to_json() if as_json else report)


def plot(
    path: str, output: str, neighbors: str | None, pairs: list[list[str]], loss: bool, topn: int, **reading: Any
) -> None:
    from gensim_glove import plot as plotting  # Without the extra, it says what to install.

    from matplotlib.figure import Figure  # isort: skip

    check_output(output, (".png", ".svg", ".pdf"))
    figure = Figure(figsize=(8, 6), dpi=150, layout="constrained")
    if loss:
        plotting.plot_loss(_losses(path, reading["member"]), ax=figure.subplots())
    elif neighbors is None:
        vectors = load_vectors(path, **reading)
        plotting.plot_pairs(vectors, _keys(vectors, pairs, path), ax=figure.subplots())
    else:
        vectors = load_vectors(path, **reading)
        plotting.plot_neighbors(vectors, _keys(vectors, [[neighbors]], path)[0][0], topn=topn, ax=figure.subplots())
    with staging(output) as staged:
        figure.savefig(staged)


def _keys(vectors: KeyedVectors, groups: list[list[str]], path: str) -> list[list[Hashable]]:
    """What typed words stand for. A number, a tuple or a word with control characters is typed as it is printed."""
    others = {printable(key): key for key in vectors.index_to_key if not (isinstance(key, str) and key.isprintable())}
    keys = {word: _key(vectors, word, others) for words in groups for word in words}
    if unknown := [word for word, key in keys.items() if key is None]:
        raise KeyError(f"{path} has no vector for {', '.join(map(repr, unknown))}. Check the spelling and case.")
    if spelled := [word for word, key in keys.items() if key not in vectors.key_to_index and word not in others]:
        advise(f"Not in the vocabulary, and placed by spelling alone: {', '.join(map(repr, spelled))}.")
    return [[keys[word] for word in words] for words in groups]


def _key(vectors: KeyedVectors, typed: str, others: dict[str, Hashable]) -> Hashable | None:
    """As it is typed, or else as training would have written it."""
    if typed in vectors.key_to_index or typed in others:
        return typed if typed in vectors.key_to_index else others[typed]
    analyzer = analyzer_for(vectors)
    tokens = [typed] if analyzer.tokenizer is lost_tokenizer else analyzer(typed)
    key = tokens[0] if len(tokens) == 1 else "_".join(map(str, tokens))
    if key in vectors.key_to_index:
        logger.info("taking %r for the key %r", typed, key)
    return key if key and has_key(vectors, key) else None


def _losses(path: str, member: str | None) -> list[float]:
    saved = read_model(path, member)
    if not hasattr(saved, "loss_history"):
        raise ValueError(f"{path} holds vectors alone, without their loss. Train with -o NAME.model.")
    return saved.loss_history
