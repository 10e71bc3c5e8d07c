"""The defaults on data that is not English Wikipedia, beside skip-gram.

    python benchmarks/other_data.py FOLDER

It runs on whatever it finds in the folder. Corpora and baskets may be compressed.

    LANGUAGE/syntactic.txt, semantic.txt   analogies, beside one corpus
    items/NAME.edges, NAME.labels          a graph, two nodes a line; and a node and its class a line
    items/NAME.txt                         baskets, one a line
    labelled/corpus/NAME.clean.txt         texts, one a line; and in labelled/NAME.txt, each one's id, part and label
"""

import argparse
from collections import defaultdict
from functools import partial
from pathlib import Path

import harness
import numpy as np
from gensim.models.word2vec import LineSentence
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gensim_glove.evaluate import evaluate_analogies

METHODS = "GloVe", "skip-gram"
ANALOGIES = "syntactic.txt", "semantic.txt"
WALKS_A_NODE, WALK_LENGTH = 10, 40


def analogies(train, folder):
    (corpus,) = (path for path in folder.glob("*.txt*") if path.name not in ANALOGIES)
    wv, scores = train(LineSentence(str(corpus))).wv, {}
    for path in (folder / name for name in ANALOGIES if (folder / name).exists()):
        result = evaluate_analogies(wv, path, restrict_vocab=100_000, case_insensitive=False)
        scores[f"{folder.name}, {path.stem} analogies"] = result.total.accuracy
    return scores


def node_classes(train, edges):
    """DeepWalk's test: logistic regression on the vectors of half of the nodes."""
    neighbours, random = defaultdict(list), np.random.default_rng(0)
    for one, other in LineSentence(str(edges)):
        neighbours[one].append(other)
        neighbours[other].append(one)
    walks = [[node] for _ in range(WALKS_A_NODE) for node in random.permutation(list(neighbours)).tolist()]
    for walk in walks:
        for share in random.random(WALK_LENGTH - 1):
            walk.append(neighbours[walk[-1]][int(share * len(neighbours[walk[-1]]))])
    wv = train(walks, min_count=1).wv
    nodes, labels = zip(*(pair for pair in LineSentence(str(edges.with_suffix(".labels"))) if pair[0] in wv))
    halves = ShuffleSplit(5, test_size=0.5, random_state=0)
    scores = cross_val_score(LogisticRegression(max_iter=1000), wv[nodes], labels, cv=halves)
    return {f"{edges.stem} graph, node classes": scores.mean()}


def held_out_items(train, path):
    """Every tenth basket is kept out of training, and one of its items sought among the ten nearest to the rest."""
    baskets, random = list(LineSentence(str(path))), np.random.default_rng(0)
    wv, hits = train([basket for number, basket in enumerate(baskets) if number % 10]).wv, []
    for basket in baskets[::10]:
        if len(known := random.permutation(sorted({item for item in basket if item in wv})).tolist()) > 1:
            hits.append(known[0] in dict(wv.most_similar(known[1:])))
    return {f"{path.name.split('.')[0]} baskets, held-out item": np.mean(hits)}


def text_classes(train, path):
    name, texts = path.name.split(".")[0], [line.split() for line in path.read_text("latin-1").splitlines()]
    rows = [line.split("\t") for line in (path.parent.parent / f"{name}.txt").read_text("latin-1").splitlines()]
    is_test, labels = np.array(["test" in row[1] for row in rows]), np.array([row[2] for row in rows])
    wv = train([text for text, tested in zip(texts, is_test) if not tested]).wv
    means = np.array([wv.get_mean_vector(text or [""], pre_normalize=False) for text in texts])
    classifier = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)).fit(
        means[~is_test], labels[~is_test]
    )
    return {f"{name} texts, classes": classifier.score(means[is_test], labels[is_test])}


def find_tasks(folder):
    yield from (
        (analogies, each) for each in sorted({p.parent for name in ANALOGIES for p in folder.glob(f"*/{name}")})
    )
    for task, pattern in (
        (node_classes, "items/*.edges"),
        (held_out_items, "items/*.txt*"),
        (text_classes, "labelled/corpus/*.clean.txt"),
    ):
        yield from ((task, path) for path in sorted(folder.glob(pattern)))


def run(task, path, method, **arguments):
    return task(partial(harness.TRAINERS[method], **arguments), path)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seeds", type=int, default=3, help="to average over; for analogies, skip-gram runs once")
    options = parser.parse_args()
    harness.print_header("per cent right", *METHODS)
    for task, path in find_tasks(options.folder):
        scores = defaultdict(lambda: defaultdict(list))
        for method in METHODS:
            for seed in range(1 if method == "skip-gram" and task is analogies else options.seeds):
                for name, score in run(task, path, method, workers=options.workers, seed=seed + 1).items():
                    scores[name][method].append(100 * score)
        for name, by_method in scores.items():
            harness.print_row(name, *(np.mean(by_method[method]) for method in METHODS))


if __name__ == "__main__":
    main()
