"""A model that grows by small batches, against one that is trained on all of the text at once.

    python benchmarks/updates.py wiki2m.txt --pairs men.txt
    python benchmarks/updates.py wiki17m.txt --pairs men.txt --first 0.75

The text is cut into a first part and --batches equal ones. Each model is scored on the words that it has.
"""

import time
from itertools import pairwise

import harness
import numpy as np

from gensim_glove import GloVe


def report(name, model, seconds, pairs):
    harness.print_row(name, len(model.wv), *harness.score(model.wv, pairs), f"{seconds:.2f}")


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--batches", type=int, default=60)
    parser.add_argument("--first", type=float, help="share of the text; by default that of a batch")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    harness.print_machine()
    with open(options.corpus, encoding="utf-8") as lines:
        text = [line.split() for line in lines]
    cuts = np.linspace(len(text) * (options.first or 1 / (options.batches + 1)), len(text), options.batches + 1)
    first, *batches = (text[start:stop] for start, stop in pairwise([0, *cuts.astype(int)]))

    harness.print_header("", "words", "analogy", "similarity", "seconds")
    for name, part in ("all at once", text), ("the first part", first):
        started = time.perf_counter()
        model = GloVe(part, workers=options.workers, seed=options.seed)
        report(name, model, time.perf_counter() - started, options.pairs)
    seconds = []
    for batch in batches:
        started = time.perf_counter()
        model.build_vocab(batch, update=True)
        model.train(batch, total_examples=model.corpus_count, epochs=model.epochs)
        seconds.append(time.perf_counter() - started)
    report("after the updates", model, sum(seconds), options.pairs)
    print(f"\nThe median update takes {np.median(seconds):.2f} s, and the longest {max(seconds):.2f} s.")


if __name__ == "__main__":
    main()
