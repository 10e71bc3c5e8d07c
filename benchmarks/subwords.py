"""GloVe with subwords against gensim's FastText, from text to vectors; or with_subwords on a large vocabulary.

    python benchmarks/subwords.py wiki17m.txt --pairs ws353.txt men.txt rw.txt simlex999 --rare-words rw.txt
    python benchmarks/subwords.py novels9m.txt --questions syntactic.txt semantic.txt --restrict-vocab 100000
    python benchmarks/subwords.py wiki17m.txt novels9m.txt --scale 400000 300

Analogies and similarity are scored on the known words, and --rare-words on all of its pairs. --scale gives the most
frequent words of the texts random vectors: the fit takes the same steps whatever their values.
"""

import time
from collections import Counter
from pathlib import Path
from statistics import mean

import harness
import numpy as np
from gensim.models import FastText, KeyedVectors

from gensim_glove import GloVe, with_subwords
from gensim_glove.evaluate import evaluate_analogies, evaluate_similarity

METHODS = {
    "fasttext": lambda **arguments: FastText(sg=1, sample=1e-4, alpha=0.05, **arguments),
    "glove": GloVe,
    "glove-subwords": lambda **arguments: GloVe(subwords=True, **arguments),
}


def costs_of(work):
    start, cpu_start = time.perf_counter(), time.process_time()
    result = work()
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    return result, {"seconds": seconds, "CPU seconds": cpu_seconds, "peak MB": harness.peak_bytes() / 1e6}


def scores_of(vectors, options):
    if options.questions:
        results = {
            path.stem: evaluate_analogies(vectors, path, restrict_vocab=options.restrict_vocab, case_insensitive=False)
            for path in options.questions
        }
        return {name: 100 * result.total.accuracy for name, result in results.items()}
    result = evaluate_analogies(vectors, restrict_vocab=options.restrict_vocab)
    scores = {group: getattr(result, group).accuracy for group in ("total", "semantic", "syntactic")}
    known = [evaluate_similarity(vectors, pairs, restrict_vocab=len(vectors)) for pairs in options.pairs]
    scores["similarity"] = mean(result.spearman for result in known)
    if options.rare_words:  # As gensim scores a pair without a vector: at a cosine of 0.
        spelled = evaluate_similarity(vectors, options.rare_words)
        is_whole = spelled.covered == spelled.total
        whole = (
            spelled.spearman if is_whole else vectors.evaluate_word_pairs(options.rare_words, dummy4unknown=True)[1][0]
        )
        scores["all Rare Words"] = whole
    return {name: 100 * float(score) for name, score in scores.items()}


def train(method, options):
    model, costs = costs_of(lambda: METHODS[method](corpus_file=options.corpus, workers=options.workers))
    return costs | scores_of(model.wv, options)


def frequent_words(paths, n_words):
    counts = Counter()
    for path in paths:
        with open(path, encoding="utf-8") as lines:
            for line in lines:
                counts.update(line.split())
    return [word for word, _ in counts.most_common(n_words)]


def fit_random(words, size, workers):
    vectors = KeyedVectors(size)
    vectors.add_vectors(words, np.random.default_rng(0).standard_normal((len(words), size), np.float32))
    result, costs = costs_of(lambda: with_subwords(vectors, workers=workers))
    return {"words": len(words), "buckets": result.bucket} | costs


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("more", nargs="*", help="more texts to take words from, for --scale")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--questions", nargs="+", type=Path, help="analogies, in place of the English tests")
    parser.add_argument("--restrict-vocab", type=int, default=30_000)
    parser.add_argument("--rare-words", help="pairs to score with unseen words too")
    parser.add_argument("--scale", nargs=2, type=int, metavar=("WORDS", "SIZE"))
    options = parser.parse_args()
    harness.print_machine()
    if options.scale:
        # In a process of its own, since Linux hands a peak of memory down to the next.
        words = harness.in_fresh_process(frequent_words, [options.corpus, *options.more], options.scale[0])
        rows = {"with_subwords": harness.in_fresh_process(fit_random, words, options.scale[1], options.workers)}
    else:
        rows = {method: harness.in_fresh_process(train, method, options) for method in options.methods}
    harness.print_header("", *next(iter(rows.values())))
    for name, row in rows.items():
        harness.print_row(name, *row.values())
    if {"fasttext", "glove-subwords"} <= rows.keys():
        times, memory = (rows["fasttext"][cost] / rows["glove-subwords"][cost] for cost in ("seconds", "peak MB"))
        print(f"\nFastText takes {times:.1f} times as long, and {memory:.2f} times the memory.")


if __name__ == "__main__":
    main()
