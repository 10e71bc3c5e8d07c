"""Nanoseconds a pair in real epochs on one thread, over those that its arithmetic takes at the rate of `sgemm`.

A pair is a dot product and two updates, or 6 operations a dimension. An epoch's time includes all the engine's work.
"""

import os
import timeit
from unittest.mock import patch

import harness
import numpy as np

from gensim_glove._kernel import CYCLE, FIT_BATCHES, variants
from gensim_glove._training.trainer import LocalTrainer

SIDE = 1024


def sgemm_rate():
    matrix = np.ones((SIDE, SIDE), np.float32)
    return 2 * SIDE**3 / min(timeit.repeat(lambda: matrix @ matrix, number=1, repeat=20))


def count_visited(stripe, visits):
    quads = stripe.cells[:]["counts"].reshape(-1, 4)
    return np.count_nonzero(quads, axis=1) @ np.array(visits)[quads.max(axis=1) >> 7] / CYCLE


def nanoseconds_a_pair(method, **arguments):
    """Unused places in a batch are not counted as pairs, nor are the cells that an epoch leaves out."""
    with patch.object(LocalTrainer, "run", autospec=True, side_effect=LocalTrainer.run) as spy:
        run = harness.train(method, workers=1, epochs=3, **arguments)
    job, n_pairs = spy.call_args.args[2], run.n_cells
    if job.objective.numbers["pass_kind"] == FIT_BATCHES:
        n_stored = sum(count_visited(stripe, job.objective.numbers["visits"]) for stripe in job.stripes)
        n_pairs = n_stored * len(job.tasks) / len(job.stripes) ** 2 + job.tasks["n_drawn"].sum()
    return min(run.epoch_seconds) / n_pairs * 1e9


def main():
    parser = harness.parser(__doc__, scored=False)
    parser.add_argument("--kernels", nargs="+", default=variants()[:1], choices=variants())
    options = parser.parse_args()
    harness.print_machine()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    rate = harness.in_fresh_process(sgemm_rate)
    print(f"sgemm on one thread: {rate / 1e9:.0f} GFLOP/s")
    harness.print_header("", "dimensions", "ns a pair", "ns at sgemm's rate", "ratio")
    for kernel in options.kernels:
        os.environ["GENSIM_GLOVE_KERNEL"] = kernel
        for method in "GloVe", "GloVe.paper":
            for size in 100, 300:
                ours = harness.in_fresh_process(
                    nanoseconds_a_pair, method, corpus_file=options.corpus, vector_size=size
                )
                floor = 6 * size / rate * 1e9
                harness.print_row(f"{method}, {kernel}", size, ours, floor, ours / floor)


if __name__ == "__main__":
    main()
