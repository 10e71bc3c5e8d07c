"""What a Python iterable costs beyond `corpus_file`, beside one bare pass over that iterable."""

import time
from statistics import median

import harness
from gensim.models.word2vec import LineSentence


def bare_pass(corpus):
    start = time.perf_counter()
    for _ in LineSentence(corpus):
        pass
    return time.perf_counter() - start


def main():
    options = harness.parser(__doc__, scored=False).parse_args()
    harness.print_machine()
    times = []
    for _ in range(3):
        from_file = harness.measure("GloVe", options)
        from_python = harness.measure("GloVe", options, corpus_file=None, sentences=LineSentence(options.corpus))
        times.append((harness.in_fresh_process(bare_pass, options.corpus), from_file.seconds, from_python.seconds))
    bare, from_file, from_python = map(median, zip(*times))
    harness.print_header("bare pass, s", "corpus_file, s", "LineSentence, s", "extra, in bare passes")
    harness.print_row(bare, from_file, from_python, f"{(from_python - from_file) / bare:.2f}")


if __name__ == "__main__":
    main()
