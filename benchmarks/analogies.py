"""Time evaluate_analogies against gensim's evaluator, and check that both get the same questions right."""

import argparse
import sys
import time

from gensim.models import KeyedVectors
from gensim.test.utils import datapath

import gensim_glove
from gensim_glove.evaluate import evaluate_analogies


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vectors", required=True, help="a .kv file saved by gensim, or any that load_vectors reads")
    parser.add_argument("--questions", default=datapath("questions-words.txt"))
    parser.add_argument("--restrict-vocab", type=int, default=300_000)
    args = parser.parse_args()
    vectors = (KeyedVectors.load if args.vectors.endswith(".kv") else gensim_glove.load_vectors)(args.vectors)

    start = time.perf_counter()
    ours = evaluate_analogies(vectors, args.questions, restrict_vocab=args.restrict_vocab)
    our_seconds = time.perf_counter() - start
    start = time.perf_counter()
    accuracy, sections = vectors.evaluate_word_analogies(args.questions, restrict_vocab=args.restrict_vocab)
    their_seconds = time.perf_counter() - start

    answered = [(tuple(word.upper() for word in words), answer.upper()) for words, answer in ours.answers if answer]
    right = {words for words, answer in answered if answer == words[3]}
    wrong = {words for words, answer in answered if answer != words[3]}
    disagreements = (right ^ set(sections[-1]["correct"])) | (wrong ^ set(sections[-1]["incorrect"]))

    n_words = min(len(vectors), args.restrict_vocab)
    print(f"{ours.total.covered:,} questions, {n_words:,} words, {vectors.vector_size} dimensions")
    print(f"gensim        {their_seconds:7.2f} s  accuracy {accuracy:.4%}")
    print(f"gensim_glove  {our_seconds:7.2f} s  accuracy {ours.total.accuracy or 0:.4%}")
    print(f"{their_seconds / our_seconds:.1f} times as fast; {len(disagreements)} questions marked differently")
    return 1 if disagreements else 0


if __name__ == "__main__":
    sys.exit(main())
