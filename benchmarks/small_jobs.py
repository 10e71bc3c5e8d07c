"""Seconds for a `train` on 2,000 tokens, by the size of the model, beside Word2Vec."""

import timeit

import harness
import numpy as np

N_TOKENS = 2000


def seconds(method, n_words):
    shares = 1 / np.arange(1, n_words + 1)
    ids = np.random.default_rng(0).choice(n_words, (N_TOKENS // 20, 20), p=shares / shares.sum())
    text, model = ids.astype(str).tolist(), harness.TRAINERS[method](workers=2)
    model.build_vocab_from_freq({str(word): int(5 * n_words * share) + 1 for word, share in enumerate(shares)})
    model.train(np.arange(n_words).reshape(-1, 20).astype(str).tolist(), total_examples=n_words // 20, epochs=1)
    return np.median(timeit.repeat(lambda: model.train(text, total_examples=len(text), epochs=5), number=1, repeat=9))


def main():
    harness.print_machine()
    harness.print_header("words", "GloVe, ms", "CBOW, ms", "ratio")
    for n_words in 40_000, 400_000:
        ours, theirs = (1000 * harness.in_fresh_process(seconds, method, n_words) for method in ("GloVe", "CBOW"))
        harness.print_row(f"{n_words:,}", ours, theirs, ours / theirs)


if __name__ == "__main__":
    main()
