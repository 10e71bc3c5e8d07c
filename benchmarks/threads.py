"""One thread against several, the serial share, and the balance of the blocks."""

from statistics import median

import harness
import numpy as np

from gensim_glove import GloVe


def block_sizes(corpus, n_stripes):
    cells = GloVe().count(corpus_file=corpus).to_scipy().tocoo()
    blocks = cells.row % n_stripes * n_stripes + cells.col % n_stripes
    return np.bincount(blocks, minlength=n_stripes**2).reshape(n_stripes, n_stripes)


def speed_up(sizes, n_cores):
    """Of an epoch, if time follows cells, each core takes the next block, and all wait at the end of each round."""
    rows, elapsed = np.arange(len(sizes)), 0
    for offset in rows:
        busy = np.zeros(n_cores)
        for size in sizes[rows, rows ^ offset]:
            busy[busy.argmin()] += size
        elapsed += busy.max()
    return float(sizes.sum() / elapsed)


def main():
    options = harness.parser(__doc__, scored=False).parse_args()
    harness.print_machine()
    n = options.workers
    pairs = [[harness.measure("GloVe", options, workers=workers) for workers in (1, n)] for _ in range(5)]
    stages = {
        "text to counts": lambda run: run.counting_seconds,
        "epochs": lambda run: sum(run.epoch_seconds),
        "text to vectors": lambda run: run.seconds,
    }
    harness.print_header("", "1 thread, s", f"{n} threads, s", "speed-up")
    for name, seconds in stages.items():
        one, many = (median(map(seconds, runs)) for runs in zip(*pairs))
        harness.print_row(name, one, many, f"{one / many:.2f}")
    # From idle cores, since wall time also shows what cores lose by sharing caches and a host.
    busy = median(run.cpu_seconds / run.seconds for _, run in pairs)
    print(f"\n{busy:.2f} of {n} cores were busy: by Amdahl's law, {(n / busy - 1) / (n - 1):.1%} of the work is serial")

    sizes = block_sizes(options.corpus, pairs[0][0].n_stripes)
    print(f"\n{len(sizes)} x {len(sizes)} blocks, from {sizes.min() / sizes.mean():.2f}", end="")
    print(f" to {sizes.max() / sizes.mean():.2f} times the mean size")
    harness.print_header("cores", "speed-up of an epoch that the blocks allow")
    for n_cores in 2, 8, 16, 32, 64:
        harness.print_row(n_cores, speed_up(sizes, n_cores))


if __name__ == "__main__":
    main()
