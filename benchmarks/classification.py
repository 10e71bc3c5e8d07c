"""Accuracy and seconds of document features under logistic regression, on 20 Newsgroups, R8 and MR.

Features are learnt from the training documents alone, and the classifier's C is chosen on a fifth of them.
"""

import argparse
import time
from pathlib import Path
from statistics import mean

import harness
from gensim.models import Word2Vec
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

from gensim_glove import Documents, tokenize
from gensim_glove.sklearn import GloVeVectorizer


def newsgroups(data, split):
    folder = data / f"20ng/20news-bydate-{split}"
    documents = Documents(folder, labels="folder", tokenizer=lambda text: [text], encoding="latin-1")
    return ["".join(text) for text in documents], documents.labels


def reuters(data, split):
    labels, texts = zip(*(line.split("\t") for line in (data / f"R8/{split}.txt").read_text().splitlines()))
    return texts, labels


def reviews(data, split):
    texts, labels = ((data / f"mr/{kind}_{split}.txt").read_bytes().splitlines() for kind in ("text", "label"))
    return [text.decode("latin-1") for text in texts], list(map(int, labels))


SETS = {"20NG": newsgroups, "R8": reuters, "MR": reviews}
WORD_VECTORS = {
    "GloVeVectorizer": lambda texts, **options: GloVeVectorizer(**options).fit(texts).vectors_,
    "with window 5": lambda texts, **options: GloVeVectorizer(window=5, **options).fit(texts).vectors_,
    "skip-gram": lambda texts, **options: Word2Vec(list(Documents(texts)), sg=1, **options).wv,
}


def timed(function, *args, **kwargs):
    start = time.process_time()
    return function(*args, **kwargs), time.process_time() - start


def features(vectorizer, train, test):
    return vectorizer.fit_transform(train), vectorizer.transform(test)


def accuracy(train, test, train_labels, test_labels, scalers, strengths):
    def classifier(strength):
        return make_pipeline(*(scaler() for scaler in scalers), LogisticRegression(C=strength, max_iter=300, tol=1e-3))

    most, rest, most_labels, rest_labels = train_test_split(train, train_labels, test_size=0.2, random_state=0)
    best = max(strengths, key=lambda strength: classifier(strength).fit(most, most_labels).score(rest, rest_labels))
    return 100 * classifier(best).fit(train, train_labels).score(test, test_labels)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder data/ of the repository yao8839836/text_gcn")
    parser.add_argument("--sets", nargs="+", default=list(SETS), choices=SETS)
    parser.add_argument("--methods", nargs="+", default=["TF-IDF", *WORD_VECTORS], choices=["TF-IDF", *WORD_VECTORS])
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()
    harness.print_machine()
    harness.print_header("set", "features", "accuracy", "CPU seconds for the features")
    for name in options.sets:
        (train, train_labels), (test, test_labels) = (SETS[name](options.data, split) for split in ("train", "test"))
        if "TF-IDF" in options.methods:
            both, seconds = timed(
                features, TfidfVectorizer(analyzer=tokenize, min_df=2, sublinear_tf=True), train, test
            )
            harness.print_row(name, "TF-IDF", accuracy(*both, train_labels, test_labels, [], [3, 30]), seconds)
        for method in filter(WORD_VECTORS.__contains__, options.methods):
            results = {"tfidf": [], "mean": [], "sif": []}
            for seed in range(1, options.seeds + 1):
                vectors, training = timed(WORD_VECTORS[method], train, seed=seed, workers=options.workers)
                for pooling, done in results.items():
                    both, seconds = timed(features, GloVeVectorizer(vectors, pooling=pooling), train, test)
                    right = accuracy(*both, train_labels, test_labels, [Normalizer, StandardScaler], [0.01, 0.1])
                    done.append((right, training + seconds))
            for pooling, done in results.items():
                harness.print_row(name, f"{method}, {pooling}", *map(mean, zip(*done)))


if __name__ == "__main__":
    main()
