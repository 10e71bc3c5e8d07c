"""Recommending from shopping baskets, and classifying the nodes of a graph, beside skip-gram.

One item is hidden in each basket of the last tenth; a hit has it among ten suggestions for the rest of the basket.
"""

import argparse
import time
from collections import Counter, defaultdict
from functools import partial
from itertools import chain
from statistics import mean

import harness
import numpy as np
from gensim.models import Word2Vec
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ShuffleSplit, cross_val_score
from sklearn.preprocessing import normalize
from smart_open import open

from gensim_glove import Cooccurrence, GloVe


def read_lines(path):
    with open(path, encoding="utf-8") as lines:
        return list(filter(None, map(str.split, lines)))


def from_matrix(baskets, shares=False, **options):
    items = CountVectorizer(analyzer=list, binary=True, min_df=5)
    matrix = normalize(items.fit_transform(baskets), "l1") if shares else items.fit_transform(baskets)
    return GloVe(cooccurrence=Cooccurrence.from_interactions(matrix, items.get_feature_names_out()), **options)


def skip_gram(sentences, **options):
    return Word2Vec(sentences, sg=1, **options)


def trained(train, data, options):
    """A model for each seed, and the mean CPU seconds."""
    start = time.process_time()
    models = [train(data, seed=seed, workers=options.workers) for seed in range(1, options.seeds + 1)]
    return models, (time.process_time() - start) / options.seeds


def by_cosine(model, given):
    return [item for item, _ in model.wv.most_similar(given)]


def by_prediction(model, given):
    if isinstance(model, GloVe):
        return [item for item, _ in model.predict_output_word(given, exclude=given)]
    return [item for item, _ in model.predict_output_word(given, 10 + len(given)) if item not in given][:10]


def recommend(options):
    baskets, random = [list(dict.fromkeys(line)) for line in read_lines(options.baskets)], np.random.default_rng(0)
    train, test = baskets[: len(baskets) * 9 // 10], baskets[len(baskets) * 9 // 10 :]
    counts = Counter(chain.from_iterable(train))
    known = (random.permutation([item for item in basket if counts[item] >= 5]).tolist() for basket in test)
    cases = [(basket[0], basket[1:]) for basket in known if len(basket) > 1]

    def hits(suggest, model):
        return 100 * mean(hidden in suggest(model, given) for hidden, given in cases)

    def best_sellers(ranking, given):
        return [item for item in ranking[: 10 + len(given)] if item not in given][:10]

    harness.print_header(f"{len(cases):,} baskets", "hits by cosine, %", "by predict_output_word, %", "CPU seconds")
    harness.print_row("best sellers", "", hits(best_sellers, [item for item, _ in counts.most_common()]), "")
    matrices = {"from_interactions": from_matrix, "the same, rows summing to 1": partial(from_matrix, shares=True)}
    for name, method in {"GloVe": GloVe, **matrices, "skip-gram": skip_gram}.items():
        models, seconds = trained(method, train, options)
        rates = (mean(hits(suggest, model) for model in models) for suggest in (by_cosine, by_prediction))
        harness.print_row(name, *rates, seconds)


def classify(options):
    linked, random, labels = defaultdict(list), np.random.default_rng(0), dict(read_lines(options.graph[1]))
    for first, second in read_lines(options.graph[0]):
        linked[first].append(second)
        linked[second].append(first)
    walks = [[node] for _ in range(10) for node in linked]
    for walk in walks:
        for draw in random.random(39):
            walk.append(linked[walk[-1]][int(draw * len(linked[walk[-1]]))])

    def accuracy(model):
        vectors = [model.wv.get_vector(node, norm=True) for node in linked]
        halves, classifier = ShuffleSplit(5, test_size=0.5, random_state=0), LogisticRegression(C=10, max_iter=300)
        return 100 * cross_val_score(classifier, vectors, [labels[node] for node in linked], cv=halves).mean()

    harness.print_header(f"{len(linked):,} nodes, 10 walks of 40 from each", "accuracy, %", "CPU seconds")
    for name, method in ("GloVe", GloVe), ("skip-gram", skip_gram):
        models, seconds = trained(method, walks, options)
        harness.print_row(name, float(mean(map(accuracy, models))), seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baskets", help="a basket a line, in order of time")
    parser.add_argument("--graph", nargs=2, metavar=("EDGES", "LABELS"), help="two nodes a line; a node and its class")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()
    harness.print_machine()
    if options.baskets:
        recommend(options)
    if options.graph:
        classify(options)


if __name__ == "__main__":
    main()
