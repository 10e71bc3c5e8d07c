"""The commands that read vectors."""

from typing import Any

from gensim_glove import evaluate as evaluating
from gensim_glove._base.files import format_suffix, staging
from gensim_glove._formats.vector_files import check_output, load_vectors


def similar(path: str, positive: list[str], minus: list[str], topn: int, **reading: Any) -> None:
    vectors = load_vectors(path, **reading)
    if unknown := [word for word in positive + minus if word not in vectors]:
        raise KeyError(f"{path} has no vector for {', '.join(map(repr, unknown))}. Check the spelling and case.")
    for word, cosine in vectors.most_similar(positive, minus, topn):
        print(f"{word}\t{cosine:.4f}")


def evaluate(
    path: str, as_json: bool, limit: int | None, member: str | None, header: bool | None, **arguments: Any
) -> None:
    reading = {name: arguments.pop(name) for name in ("encoding", "unicode_errors") if name in arguments}
    vectors = load_vectors(path, limit=limit, member=member, header=header, **reading)
    report = evaluating.evaluate(vectors, **arguments)
    print(report.to_json() if as_json else report)


def plot(
    path: str, output: str, neighbors: str | None, pairs: list[list[str]], loss: bool, topn: int, **reading: Any
) -> None:
    from gensim_glove import GloVe
    from gensim_glove import plot as plotting  # Without the extra, it says what to install.

    from matplotlib.figure import Figure  # isort: skip

    check_output(output, (".png", ".svg", ".pdf"))
    figure = Figure(figsize=(8, 6), dpi=150, layout="constrained")
    if neighbors is not None:
        plotting.plot_neighbors(load_vectors(path, **reading), neighbors, topn=topn, ax=figure.subplots())
    elif not loss:
        plotting.plot_pairs(load_vectors(path, **reading), pairs, ax=figure.subplots())
    elif format_suffix(path) == ".model":
        load_vectors(path, limit=1)  # It explains a file of the wrong kind.
        plotting.plot_loss(GloVe.load(path), ax=figure.subplots())
    else:
        raise ValueError(f"{path} holds vectors alone, without their loss. Train with -o NAME.model.")
    with staging(output) as staged:
        figure.savefig(staged)
