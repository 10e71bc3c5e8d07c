"""Memory, disk and time by corpus size, with ample memory and within a budget, under a limit of 64 open files.

The larger corpora are variations of the one given. Each variation swaps words of like frequency and renames some of
the rare ones, so the vocabulary and the pairs keep growing.
"""

import resource
import shutil
import tempfile
import threading
from collections import defaultdict
from itertools import count
from pathlib import Path

import harness
import numpy as np


def write_variations(corpus, folder, n_variations):
    random, index = np.random.default_rng(0), defaultdict(count().__next__)
    with open(corpus, encoding="utf-8") as lines:
        ids = np.fromiter((index[word] for line in lines for word in ("\n", *line.split())), np.int32)
    words, frequencies = np.array(list(index), dtype=object), np.bincount(ids)
    by_rank = 1 + np.argsort(-frequencies[1:], kind="stable")  # Word 0 ends a line.
    paths = [Path(corpus)]
    for number in range(1, n_variations):
        spelling = words.copy()
        jittered_ranks = np.arange(1, len(words)) * random.lognormal(0, 0.1, len(by_rank))
        spelling[by_rank] = words[by_rank[np.argsort(jittered_ranks)]]
        spelling[by_rank[random.random(len(by_rank)) < (1 + frequencies[by_rank]) ** -0.5]] += f"_{number}"
        paths.append(Path(folder, f"{number}.txt"))
        paths[-1].write_text(" ".join(spelling[ids[1:]]), encoding="utf-8")
    return paths


def train_watching_disk(folder, **arguments):
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
    used, done = [shutil.disk_usage(folder).used], threading.Event()

    def watch():  # The temporary files have no names, so only the file system knows their size.
        while not done.wait(0.1):
            used.append(shutil.disk_usage(folder).used)

    threading.Thread(target=watch, daemon=True).start()
    run = harness.train("GloVe", temp_dir=folder, **arguments)
    done.set()
    return run, max(used) - used[0]


def main():
    parser = harness.parser(__doc__, scored=False)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 3, 10], help="multiples of the corpus")
    parser.add_argument("--memory", default="256MB")
    parser.add_argument("--folder", help="for the variations and the temporary files")
    options = parser.parse_args()
    harness.print_machine()
    harness.print_header(
        "M tokens", "words", "M cells", "memory", "seconds", "counting, ns a token", "epoch, ns a cell", "peak MB",
        "estimate_memory MB", "disk MB", "disk bytes a cell", "vectors' checksum",
    )  # fmt: skip
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        paths = harness.in_fresh_process(write_variations, options.corpus, folder, max(options.sizes))
        for size in options.sizes:
            for memory in None, options.memory:
                arguments = {"corpus_file": paths[:size], "memory": memory, "workers": options.workers}
                run, disk = harness.in_fresh_process(train_watching_disk, folder, **arguments)
                sizes = run.n_tokens / 1e6, f"{run.n_words:,}", run.n_cells / 1e6
                rates = run.counting_seconds / run.n_tokens * 1e9, np.mean(run.epoch_seconds) / run.n_cells * 1e9
                megabytes = (n_bytes // 10**6 for n_bytes in (run.peak, run.estimate, disk))
                harness.print_row(
                    *sizes,
                    memory or "ample",
                    run.seconds,
                    *rates,
                    *megabytes,
                    disk / run.n_cells,
                    f"{run.checksum:08x}",
                )


if __name__ == "__main__":
    main()
