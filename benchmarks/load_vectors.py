"""Time and extra peak memory of load_vectors against gensim's loader, on a generated GloVe text file.

    python benchmarks/load_vectors.py --words 400000 --vector-size 100

Each loader runs in a fresh process. Extra memory includes the result.
"""

import argparse
import hashlib
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import harness
import numpy as np
import psutil
from gensim.models import KeyedVectors

from gensim_glove import load_vectors

LOADERS = {"gensim": partial(KeyedVectors.load_word2vec_format, no_header=True), "load_vectors": load_vectors}


def generate(path: str, n_words: int, vector_size: int) -> None:
    """Write values with five significant digits, as in the published glove.6B files."""
    rng = np.random.default_rng(0)
    line = "word%d" + " %.5g" * vector_size + "\n"
    with open(path, "w", encoding="utf-8") as file:
        file.writelines(line % (n, *rng.normal(0, 0.4, vector_size).tolist()) for n in range(n_words))


def measure(loader: str, path: str) -> tuple[float, int, str]:
    before = psutil.Process().memory_info().rss
    start = time.perf_counter()
    vectors = LOADERS[loader](path)
    seconds = time.perf_counter() - start
    peak = harness.peak_bytes()
    digest = hashlib.sha256(vectors.vectors.data)
    digest.update(" ".join(vectors.index_to_key).encode())
    return seconds, peak - before, digest.hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--words", type=int, default=400_000)
    parser.add_argument("--vector-size", type=int, default=100)
    parser.add_argument("--folder", help="where to put the temporary file")
    options = parser.parse_args()

    harness.print_machine()
    matrix_bytes = 4 * options.words * options.vector_size
    print(f"{options.words:,} x {options.vector_size}, a matrix of {matrix_bytes / 1e6:.0f} MB")
    times, digests = {}, set()
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        path = str(Path(folder, "vectors.txt"))
        generate(path, options.words, options.vector_size)
        for loader in LOADERS:
            times[loader], extra, digest = harness.in_fresh_process(measure, loader, path)
            digests.add(digest)
            print(f"{loader:>12}: {times[loader]:6.2f} s, {extra / 1e6:5.0f} MB ({extra / matrix_bytes:.2f} x matrix)")
    if len(digests) != 1:
        sys.exit("The loaders disagree about the keys or the values.")
    print(f"load_vectors is {times['gensim'] / times['load_vectors']:.1f} times as fast, with the same result")


if __name__ == "__main__":
    main()
