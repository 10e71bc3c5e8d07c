"""Recommending from shopping baskets, beside skip-gram and two recommenders: EASE, and ALS from `implicit`.

One item is hidden in each basket of the last tenth; a hit has it among ten suggestions for the rest of the basket.
Each recommender is shown with a few settings, since neither has a default that suits all data.
"""

import argparse
import time
from collections import Counter
from functools import partial
from itertools import chain
from statistics import mean

import harness
import numpy as np
from gensim.models import Word2Vec
from implicit.cpu.als import AlternatingLeastSquares
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from smart_open import open

from gensim_glove import Cooccurrence, GloVe


def read_lines(path):
    with open(path, encoding="utf-8") as lines:
        return list(filter(None, map(str.split, lines)))


def to_matrix(baskets):
    items = CountVectorizer(analyzer=list, binary=True, min_df=5, dtype=np.float32)
    return items.fit_transform(baskets), items.get_feature_names_out().tolist()


def from_matrix(baskets, normalize=True, **options):
    return GloVe(cooccurrence=Cooccurrence.from_interactions(*to_matrix(baskets), normalize=normalize), **options)


def ease(matrix, penalty):
    """Steck (2019). Returns a function from baskets to scores, as `als` does."""
    inverse = np.linalg.inv((matrix.T @ matrix).toarray() + penalty * np.eye(matrix.shape[1], dtype=np.float32))
    weights = np.eye(len(inverse)) - inverse / inverse.diagonal()
    return lambda baskets: baskets @ weights


def als(matrix, **settings):
    model = AlternatingLeastSquares(random_state=1, num_threads=1, **settings)
    model.fit(matrix, show_progress=False)
    return lambda baskets: model.recalculate_user(np.arange(baskets.shape[0]), baskets) @ model.item_factors.T


RECOMMENDERS = {
    **{f"EASE, penalty {penalty}": partial(ease, penalty=penalty) for penalty in (50, 200, 800)},
    "ALS, defaults": als,
    **{f"ALS, alpha {alpha}": partial(als, alpha=alpha, regularization=10) for alpha in (5, 20)},
}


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

    harness.print_header(f"{len(cases):,} baskets", "hits by cosine, %", "by prediction, %", "CPU seconds")
    harness.print_row("best sellers", "", hits(best_sellers, [item for item, _ in counts.most_common()]), "")
    matrices = {"from_interactions": from_matrix, "the same, normalize=False": partial(from_matrix, normalize=False)}
    for name, method in {"GloVe": GloVe, **matrices, "skip-gram": skip_gram}.items():
        models, seconds = trained(method, train, options)
        rates = (mean(hits(suggest, model) for model in models) for suggest in (by_cosine, by_prediction))
        harness.print_row(name, *rates, seconds)

    matrix, items = to_matrix(train)
    given = sparse.csr_matrix(CountVectorizer(analyzer=list, vocabulary=items).transform(rest for _, rest in cases))
    hidden = np.array([items.index(item) for item, _ in cases])
    for name, method in RECOMMENDERS.items():
        start = time.process_time()
        score = method(matrix)
        seconds, scores = time.process_time() - start, score(given.astype(np.float32))
        scores[given.nonzero()] = -np.inf
        best = np.argpartition(-scores, 10)[:, :10]
        harness.print_row(name, "", 100 * float((best == hidden[:, None]).any(axis=1).mean()), seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baskets", help="a basket a line, in order of time")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()
    harness.print_machine()
    recommend(options)


if __name__ == "__main__":
    main()
