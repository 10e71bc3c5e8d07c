"""Threads against a Dask cluster of one-thread worker processes on this machine: time, traffic and memory.

Each row is the median of three runs by time.
"""

import logging
import resource
import sys
from collections import defaultdict
from statistics import mean

import harness
import numpy as np
from distributed import Client, LocalCluster


class TrafficWatcher(logging.Handler):
    """Notes how many bytes the workers have received from each other by the end of each epoch."""

    def __init__(self, client):
        super().__init__()
        self.client, self.totals = client, []

    def emit(self, record):
        if record.getMessage().startswith("epoch "):
            received = self.client.run(lambda dask_worker: sum(t["total"] for t in dask_worker.transfer_incoming_log))
            self.totals.append(sum(received.values()))


def train_on_cluster(corpus, n_workers):
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=n_workers, **settings) as cluster, Client(cluster) as client:
        logging.getLogger("gensim_glove").addHandler(traffic := TrafficWatcher(client))
        run = harness.train("GloVe", corpus_file=corpus, client=client)
        usages = client.run(resource.getrusage, resource.RUSAGE_SELF).values()
    return run, np.diff(traffic.totals).mean(), [harness.peak_bytes(usage) for usage in usages]


def main():
    options = harness.parser(__doc__, scored=False).parse_args()
    harness.print_machine()
    harness.print_header(
        "", "seconds", "over local", "text to counts, s", "epoch, s", "MB moved an epoch", "client's peak MB",
        "workers' peak MB",
    )  # fmt: skip
    trials = defaultdict(list)
    for _ in range(3):
        trials["local"].append((harness.measure("GloVe", options), 0.0, []))
        for n in 1, options.workers:
            trials[f"workers: {n}"].append(harness.in_fresh_process(train_on_cluster, options.corpus, n))
    results = {name: sorted(three, key=lambda trial: trial[0].seconds)[1] for name, three in trials.items()}
    local = results["local"][0]
    for name, (run, moved, peaks) in results.items():
        times = run.seconds, f"{run.seconds / local.seconds:.2f}", run.counting_seconds, mean(run.epoch_seconds)
        harness.print_row(name, *times, moved / 1e6, run.peak // 10**6, ", ".join(str(n // 10**6) for n in peaks))
    print("\nAll seconds:", {name: [round(run.seconds, 1) for run, _, _ in three] for name, three in trials.items()})
    if any(run.checksum != local.checksum for run, _, _ in results.values()):
        sys.exit("The vectors differ.")


if __name__ == "__main__":
    main()
