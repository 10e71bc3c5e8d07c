"""GloVe.paper against Stanford's four programs, by stage: window 10, x_max 10, 100 dimensions, 15 epochs.

    python benchmarks/against_stanford.py wiki17m.txt --stanford FOLDER [--stanford OTHER_FOLDER:2]

FOLDER holds the programs. `:2` times only two of that build's epochs, and scales them to 15.
"""

import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import mean

import harness

from gensim_glove import load_vectors

EPOCHS = 15


def run_program(folder, command, source, target):
    """Return the seconds at which each line of its log came, with the line; and its seconds and peak memory."""
    name, *flags = command.split()
    with open(source, "rb") as stdin, open(target, "wb") as stdout:
        start = time.perf_counter()
        streams = {"stdin": stdin, "stdout": stdout, "stderr": subprocess.PIPE}
        with subprocess.Popen([folder / name, *flags], cwd=target.parent, text=True, **streams) as process:
            log = [(time.perf_counter() - start, line) for line in process.stderr]
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{name} failed: {log[-1][1]}")
    return log, time.perf_counter() - start, harness.peak_bytes(usage)


def score_file(path, pairs):
    return harness.score(load_vectors(path), pairs)


def run_stanford(folder, epochs, options):
    run, source = harness.Run(kernel="-"), Path(options.corpus)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        for command, input_file, output in (
            ("vocab_count -min-count 5 -verbose 0", source, "vocab.txt"),
            ("cooccur -vocab-file vocab.txt -window-size 10 -memory 4 -verbose 0", source, "counts.bin"),
            ("shuffle -memory 4 -seed 1 -verbose 0", work / "counts.bin", "shuffled.bin"),
        ):
            _, seconds, peak = run_program(folder, command, input_file, work / output)
            run.counting_seconds, run.peak = run.counting_seconds + seconds, max(run.peak, peak)
        command = (
            "glove -vocab-file vocab.txt -input-file shuffled.bin -save-file vectors -binary 0 -seed 1 -verbose 2 "
            f"-x-max 10 -vector-size 100 -iter {epochs} -threads {options.workers}"
        )
        log, seconds, peak = run_program(folder, command, os.devnull, work / "glove.out")
        ends = [at for at, line in log if "cost:" in line]
        start = max(at for at, _ in log if at < ends[0])
        run.losses = [float(found[1]) for _, line in log if (found := re.search(r"cost: (\S+)", line))]
        run.epoch_seconds = [end - begin for begin, end in zip([start, *ends], ends)]
        run.seconds = run.counting_seconds + seconds + (EPOCHS - epochs) * mean(run.epoch_seconds)
        run.peak = max(run.peak, peak)
        if epochs == EPOCHS:
            run.analogy, run.similarity = harness.in_fresh_process(score_file, work / "vectors.txt", options.pairs)
    return run


def report(name, run):
    losses = ", ".join(f"{run.losses[epoch - 1]:.4f}" for epoch in (1, 2, 5) if epoch <= len(run.losses))
    times = run.counting_seconds, f"{mean(run.epoch_seconds):.2f}", run.seconds
    scores = (run.analogy, run.similarity) if run.analogy else ("-", "-")
    harness.print_row(name, len(run.losses), *times, f"{run.peak / 1e9:.2f}", losses, *scores)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--stanford", action="append", required=True, metavar="FOLDER[:EPOCHS]")
    parser.add_argument("--kernels", nargs="*", default=[], help="variants to force as well, such as avx2")
    options = parser.parse_args()
    harness.print_machine()
    harness.print_header(
        "", "epochs run", "text to counts, s", "epoch, s", "text to vectors, s", "peak GB", "loss 1, 2, 5", "analogy",
        "similarity",
    )  # fmt: skip
    ours, theirs = {}, {}
    for kernel in ["", *options.kernels]:
        os.environ["GENSIM_GLOVE_KERNEL"] = kernel
        run = harness.measure("GloVe.paper", options, x_max=10, epochs=EPOCHS)
        ours[run.kernel] = run
        report(f"GloVe.paper, {run.kernel}", run)
    for build in options.stanford:
        folder, _, epochs = build.partition(":")
        theirs[folder] = run_stanford(Path(folder).resolve(), int(epochs or EPOCHS), options)
        report(folder, theirs[folder])

    harness.print_header("times as fast", "as", "text to counts", "epoch", "text to vectors")
    for kernel, run in ours.items():
        for folder, peer in theirs.items():
            counts, epoch = peer.counting_seconds / run.counting_seconds, mean(peer.epoch_seconds)
            harness.print_row(kernel, folder, counts, epoch / mean(run.epoch_seconds), peer.seconds / run.seconds)


if __name__ == "__main__":
    main()
