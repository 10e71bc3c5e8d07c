"""How the work is shared among threads, and a simulation of more cores than the machine has.

The simulation deals out the measured CPU time of every task, within the order that the engine imposes, and adds all of
the calling thread's time. It knows nothing of memory bandwidth. The GIL's share needs `py-spy` on the PATH.
"""

import heapq
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from unittest.mock import patch

import harness

from gensim_glove._base.threads import Threads
from gensim_glove._kernel import Epoch
from gensim_glove._training.trainer import LocalTrainer

MANY_THREADS = 32
SAMPLES_A_SECOND = 200


def seconds_with_the_gil(**arguments):
    with tempfile.TemporaryDirectory() as folder:
        samples = Path(folder, "samples")
        flags = f"record --gil --nonblocking --format raw --rate {SAMPLES_A_SECOND} --pid {os.getpid()} --output"
        with subprocess.Popen(["py-spy", *flags.split(), samples], stdout=subprocess.DEVNULL) as spy:
            time.sleep(1)
            harness.train("GloVe", **arguments)
            spy.send_signal(signal.SIGINT)
        return sum(int(line.split()[-1]) for line in samples.read_text().splitlines()) / SAMPLES_A_SECOND


def time_tasks(**arguments):
    """Return the CPU seconds of each task of each stage, and for each pass its blocks' slabs and seconds."""
    stages, epochs, submit = defaultdict(list), [], Threads.submit

    def timed_submit(threads, function, *items):
        def timed():
            start, result = time.thread_time(), function(*items)
            stages[getattr(function, "__code__", function)].append(time.thread_time() - start)
            return result

        return submit(threads, timed)

    def run_block_by_block(trainer, slabs, job, report, overwrite):
        epochs.append(blocks := [])
        totals = Epoch(slabs, job.stripes, job.tasks, trainer.variant, *job.objective).totals
        for number, task in enumerate(job.tasks):
            epoch = Epoch(slabs, job.stripes, job.tasks[number : number + 1], trainer.variant, *job.objective)
            start = time.thread_time()
            epoch.work()
            blocks.append(({task["word_slab"], task["context_slab"]}, time.thread_time() - start))
            totals[number] = epoch.totals[0]
        return slabs, totals

    with patch.object(Threads, "submit", timed_submit), patch.object(LocalTrainer, "run", run_block_by_block):
        harness.train("GloVe", **arguments)
    return list(stages.values()), epochs


def makespan(tasks, n_cores):
    """Each task takes the first free core, and waits there for the earlier tasks that need any of its slabs."""
    cores, slabs_free = [0.0] * n_cores, defaultdict(float)
    for slabs, seconds in tasks:
        end = max(heapq.heappop(cores), *(slabs_free[slab] for slab in slabs), 0) + seconds
        slabs_free.update(dict.fromkeys(slabs, end))
        heapq.heappush(cores, end)
    return max(cores)


def main():
    parser = harness.parser(__doc__, scored=False)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    harness.print_machine()
    sizes = 1, options.workers, MANY_THREADS
    turns = [[harness.measure("GloVe", options, workers=n) for n in sizes] for _ in range(options.repeats)]
    harness.print_header("threads", "seconds", "CPU seconds", "of which the calling thread's, %")
    medians = {}
    for n, runs in zip(sizes, zip(*turns)):
        names = "seconds", "cpu_seconds", "calling_seconds"
        seconds, cpu, calling = medians[n] = [median(getattr(run, name) for run in runs) for name in names]
        harness.print_row(n, seconds, cpu, 100 * calling / cpu)
    _, cpu, calling = medians[options.workers]
    if shutil.which("py-spy"):
        held = harness.in_fresh_process(seconds_with_the_gil, corpus_file=options.corpus, workers=options.workers)
        print(f"\nThe GIL was held for {held:.2f} s, {held / cpu:.1%} of the CPU time.")

    stages, epochs = harness.in_fresh_process(time_tasks, corpus_file=options.corpus, workers=MANY_THREADS)

    def simulate(n_cores):
        training = sum(makespan(blocks, n_cores) for blocks in epochs)
        return training, training + calling + sum(makespan([((), s) for s in stage], n_cores) for stage in stages)

    harness.print_header("cores, simulated", "speed-up of the epochs", "of text to vectors")
    for n_cores in 8, 32, 64:
        harness.print_row(n_cores, *(one / many for one, many in zip(simulate(1), simulate(n_cores))))


if __name__ == "__main__":
    main()
