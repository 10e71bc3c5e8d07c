"""The two ways to grow a model, against training on all of the text at once.

    python benchmarks/updates.py wiki2m.txt --pairs men.txt

The text is cut into a first part and --batches equal ones. Similarity is compared on the grown model's words.
"""

from functools import partial
from itertools import pairwise

import harness
import numpy as np

from gensim_glove import GloVe


def updated(make, parts):
    model = make(parts[0])
    for batch in parts[1:]:
        model.build_vocab(batch, update=True)
        model.train(batch, total_examples=model.corpus_count, epochs=model.epochs)
    return model


def summed(make, parts):
    return make(cooccurrence=sum(GloVe().count(part, partial=True) for part in parts), min_count=5)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--batches", type=int, default=20)
    parser.add_argument("--first", type=float, default=0.25, help="share of the text")
    parser.add_argument("--seeds", type=int, default=3, help="to average over; skip-gram runs once")
    options = parser.parse_args()
    with open(options.corpus, encoding="utf-8") as lines:
        text = [line.split() for line in lines]
    cuts = np.linspace(len(text) * options.first, len(text), options.batches + 1).astype(int)
    parts = [text[start:stop] for start, stop in pairwise([0, *cuts])]

    def compare(method, grow, seed):
        make = partial(harness.TRAINERS[method], workers=options.workers, seed=seed)
        grown = grow(make, parts).wv
        whole = GloVe(text, workers=options.workers, seed=seed).wv.vectors_for_all(grown.index_to_key)
        (analogy, similarity), (_, at_once) = (harness.score(each, options.pairs) for each in (grown, whole))
        return len(grown), analogy, similarity - at_once

    harness.print_header("", "words", "analogy", "similarity, less that of GloVe on all at once")
    for method, grow in ("GloVe", summed), ("GloVe", updated), ("skip-gram", updated):
        seeds = range(1, 1 + (options.seeds if method == "GloVe" else 1))
        n_words, *scores = np.mean([compare(method, grow, seed) for seed in seeds], axis=0)
        harness.print_row(f"{method}, {grow.__name__}", int(n_words), *scores)


if __name__ == "__main__":
    main()
