"""Nanoseconds a pair in real epochs on one thread, against a bare dot product and two updates in the L1 cache.

Needs GCC or Clang as `cc`. The epochs' times include all that the engine does, and their rows are not in L1.
"""

import ctypes
import subprocess
import tempfile
import timeit
from pathlib import Path

import harness

from gensim_glove import GloVe

BARE_PAIRS = 10_000_000


def bare_nanoseconds(size):
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name("bare_update.c"), Path(folder, f"bare{size}.so")
        flags = ["-O3", "-march=native", "-ffp-contract=fast", "-shared", "-fPIC", f"-DSIZE={size}"]
        subprocess.run(["cc", *flags, source, "-o", library], check=True)
        run = ctypes.CDLL(str(library)).run
        return min(timeit.repeat(lambda: run(ctypes.c_long(BARE_PAIRS)), number=1, repeat=5)) / BARE_PAIRS * 1e9


def main():
    options = harness.parser(__doc__, scored=False).parse_args()
    harness.print_machine()
    kernels = {
        "per-row, observed pairs alone": ("GloVe", {"zero_pairs": 0}, 1),
        "per-row, with zero-count pairs; per pair drawn": ("GloVe", {}, 1 + GloVe().zero_pairs),
        "per-coordinate": ("GloVe.paper", {}, 1),
    }
    harness.print_header("", "dimensions", "ns a pair", "bare, ns", "ratio")
    for size in 100, 300:
        bare = bare_nanoseconds(size)
        for name, (method, arguments, pairs_per_cell) in kernels.items():
            run = harness.measure(method, options, vector_size=size, workers=1, epochs=3, **arguments)
            nanoseconds = min(run.epoch_seconds) / run.n_cells / pairs_per_cell * 1e9
            harness.print_row(f"{name} ({run.kernel})", size, nanoseconds, bare, nanoseconds / bare)


if __name__ == "__main__":
    main()
