"""Threads against a Dask cluster of one-thread worker processes on this machine: time, traffic and memory.

Each row is the median of three runs by time.
"""

import resource
import sys
from collections import defaultdict
from statistics import mean
from unittest.mock import patch

import harness
import numpy as np
from distributed import Client, LocalCluster

from gensim_glove._cluster.remote_trainer import RemoteTrainer


def train_on_cluster(corpus, n_workers):
    settings, totals = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}, []

    def run_epoch(*arguments, run=RemoteTrainer.run, **named):
        """Note how many bytes the workers have received from each other by its end."""
        result = run(*arguments, **named)
        received = client.run(lambda dask_worker: sum(each["total"] for each in dask_worker.transfer_incoming_log))
        totals.append(sum(received.values()))
        return result

    with LocalCluster(n_workers=n_workers, **settings) as cluster, Client(cluster) as client:
        with patch.object(RemoteTrainer, "run", run_epoch):
            run = harness.train("GloVe", corpus_file=corpus, client=client)
        usages = client.run(resource.getrusage, resource.RUSAGE_SELF).values()
    return run, np.diff(totals).mean(), [harness.peak_bytes(usage) for usage in usages]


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
