"""Vectors trained on your corpus beside published ones, on the words that both have.

    python benchmarks/against_published.py corpus/ glove.6B.300d.txt --pairs men.txt simlex999

A word of ours is looked up there in lower case, capitalised and in capitals. Both are cut to the shared words, in the
order of our frequencies or of --words, so that they answer the same questions.
"""

import time

import harness
from gensim.models import KeyedVectors

from gensim_glove import GloVe, load_vectors
from gensim_glove.evaluate import evaluate_analogies


def cut(vectors, words, keys):
    part = KeyedVectors(vectors.vector_size)
    part.add_vectors(words, vectors[keys])
    return part


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("published", help="a file that load_vectors reads")
    parser.add_argument("--vector-size", type=int, default=300)
    parser.add_argument("--max-final-vocab", type=int, default=400_000)
    parser.add_argument("--words", help="a file of the words to score on")
    options = parser.parse_args()
    harness.print_machine()
    started, sizes = time.perf_counter(), {name: getattr(options, name) for name in ("vector_size", "max_final_vocab")}
    model = GloVe(corpus_file=options.corpus, workers=options.workers, **sizes)
    seconds, peak, ours = time.perf_counter() - started, harness.peak_bytes(), model.wv
    print(f"{model.corpus_total_words:,} tokens took {seconds:.0f} s and {peak / 1e9:.1f} GB")

    theirs, wanted = load_vectors(options.published), ours.index_to_key
    if options.words:
        with open(options.words, encoding="utf-8") as file:
            wanted = [word for word in file.read().split() if word in ours]
    spellings = {word: [key for key in (word, word.capitalize(), word.upper()) if key in theirs] for word in wanted}
    shared = [word for word in wanted if spellings[word]]
    rows = {"ours": cut(ours, shared, shared), "published": cut(theirs, shared, [spellings[w][0] for w in shared])}
    scores = {name: harness.all_scores(vectors, options.pairs) for name, vectors in rows.items()}
    harness.print_header(f"{len(shared):,} words", *scores["ours"])
    for name, row in scores.items():
        harness.print_row(name, *row.values())
    everywhere = evaluate_analogies(ours, restrict_vocab=len(ours)).total.accuracy
    print(f"\nAmong all of our {len(ours):,} words, {100 * everywhere:.1f}% of the analogies are right.")


if __name__ == "__main__":
    main()
