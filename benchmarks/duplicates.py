"""Precision and recall of DocGloVe's duplicates and of TF-IDF's cosine, on planted copies with small edits.

One in ten of a collection's distinct documents is copied with an edit. A pair is right if it is such a copy and its
original. All other pairs count as wrong, though a collection has some near-duplicates of its own. Two kinds of wrong
pairs are planted too: 100 documents get one long footer, and 100 come twice with different order numbers.
Collections are as for search.py.
"""

import argparse
from collections import Counter
from pathlib import Path

import harness
import numpy as np
from search import collection, timed
from sklearn.feature_extraction.text import TfidfVectorizer

from gensim_glove import DocGloVe, tokenize

N_TRAPS, FOOTER_WORDS = 100, 100


def edited(words, random, all_words):
    """One word in fifty, and at least one, is dropped, inserted, replaced or misspelt."""
    words = list(words)
    for _ in range(max(1, len(words) // 50)):
        at, other = random.integers(len(words)), all_words[random.integers(len(all_words))]
        edits = [], [other, words[at]], [other], [words[at] + words[at][-1]]
        words[at : at + 1] = edits[random.integers(len(edits))]
    return words


def planted(texts, random):
    """Texts, and the kind of each planted pair."""
    distinct = {tuple(sorted(words)): words for words in map(tokenize, texts) if len(words) >= 5}
    documents = list(distinct.values())
    random.shuffle(documents)
    all_words, kinds = [word for words in documents for word in words], {}
    footer = [all_words[at] for at in random.integers(len(all_words), size=FOOTER_WORDS)]
    for row in range(N_TRAPS):
        documents[row] = documents[row] + footer
        kinds |= {(earlier, row): "footer" for earlier in range(row)}
    for row in range(N_TRAPS, 2 * N_TRAPS):
        kinds[row, len(documents)] = "number"
        documents.append([*documents[row], f"b{row}"])
        documents[row] = [*documents[row], f"a{row}"]
    for row in range(2 * N_TRAPS, 2 * N_TRAPS + len(distinct) // 10):
        kinds[row, len(documents)] = "copy"
        documents.append(edited(documents[row], random, all_words))
    return list(map(" ".join, documents)), kinds


def doc_glove(texts, threshold):
    model = DocGloVe(texts, vector_size=8, window=1, epochs=1, workers=1)  # The vectors have no say.
    return timed(lambda: list(model.near_duplicates(threshold)))


def tf_idf(texts, threshold):
    weights = TfidfVectorizer(analyzer=tokenize, dtype=np.float32).fit_transform(texts)

    def pairs():
        for start in range(0, len(texts), 1000):
            cosines = (weights[start : start + 1000] @ weights[start:].T).toarray()
            for first, second in zip(*np.nonzero(np.triu(cosines >= threshold, 1))):
                yield start + first, start + second, cosines[first, second]

    return timed(list, pairs())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("collections", nargs="+", type=Path)
    parser.add_argument("--thresholds", nargs="+", type=float, default=[0.8, 0.9, 0.95])
    options = parser.parse_args()
    harness.print_machine()
    harness.print_header("collection", "method", "threshold", "precision", "recall", "footers", "numbers", "CPU s")
    for folder in options.collections:
        texts, kinds = planted(collection(folder)[0], np.random.default_rng(0))
        n_copies = Counter(kinds.values())["copy"]
        for name, method in ("DocGloVe", doc_glove), ("TF-IDF", tf_idf):
            pairs, seconds = method(texts, min(options.thresholds))
            for threshold in options.thresholds:
                found = Counter(kinds.get((first, second)) for first, second, value in pairs if value >= threshold)
                shares = 100 * found["copy"] / max(found.total(), 1), 100 * found["copy"] / n_copies
                harness.print_row(folder.name, name, str(threshold), *shares, found["footer"], found["number"], seconds)


if __name__ == "__main__":
    main()
