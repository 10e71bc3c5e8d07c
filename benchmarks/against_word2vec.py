"""GloVe against gensim's CBOW and skip-gram, each at its defaults, and a plot of quality against seconds.

    python benchmarks/against_word2vec.py wiki17m.txt --plot quality.png

Word2Vec reads `corpus_file`, its fastest input. Each point of a curve is the end of an epoch of one run.
"""

import time
from statistics import mean

import harness
from gensim.models.callbacks import CallbackAny2Vec

COLUMNS = "seconds", "analogy", "syntactic", "similarity", "simlex", "semantic"
SEEDS = 1, 2, 3
PEERS = "CBOW", "skip-gram", "short GloVe.paper"


class Curve(CallbackAny2Vec):
    """Scores every epoch, with the clock stopped."""

    def __init__(self, pairs):
        self.pairs, self.points, self.start = pairs, [], time.perf_counter()

    def on_epoch_end(self, model):
        seconds, model.wv.norms = time.perf_counter() - self.start, None
        self.points.append((seconds, *harness.all_scores(model.wv, self.pairs).values()))
        self.start = time.perf_counter() - seconds


def trace(method, options):
    curve = Curve(options.pairs)
    model = harness.TRAINERS[method](corpus_file=options.corpus, workers=options.workers, callbacks=[curve])
    curve.on_epoch_end(model)  # GloVe whitens its vectors after the last epoch.
    return [*curve.points[:-2], curve.points[-1]]


def draw(curves, path):
    from matplotlib.figure import Figure  # Here, or it would count towards each run's memory.
    from matplotlib.ticker import ScalarFormatter

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for column, ax, label in zip((1, 3), figure.subplots(1, 2), ["analogies, % right", "similarity, 100 ρ"]):
        for (method, points), marker in zip(curves.items(), "osD^"):
            ax.plot(
                [point[0] for point in points], [point[column] for point in points], marker + "-", ms=4, label=method
            )
        ax.set(xscale="log", xlabel="seconds from text to vectors", ylabel=label)
        ax.xaxis.set_major_formatter(ScalarFormatter())
        ax.grid(alpha=0.3)
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=len(curves), frameon=False)
    figure.savefig(path, dpi=110)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--plot", help="the picture to write")
    options = parser.parse_args()
    harness.print_machine()
    harness.print_header("", *COLUMNS, "over GloVe's seconds")
    runs, curves = [], {"GloVe": harness.in_fresh_process(trace, "GloVe", options)}
    for seed, peer in zip(SEEDS, PEERS):  # By turns, so that a slow spell of the machine does not fall on one method.
        runs.append(run := harness.measure("GloVe", options, seed=seed))
        harness.print_row(f"GloVe, seed {seed}, {run.kernel}", *(getattr(run, name) for name in COLUMNS), "")
        curves[peer] = harness.in_fresh_process(trace, peer, options)
    ours = [mean(getattr(run, name) for run in runs) for name in COLUMNS]
    harness.print_row("GloVe, mean", *ours, 1.0)
    for peer in PEERS:
        harness.print_row(peer, *curves[peer][-1], curves[peer][-1][0] / ours[0])
    seconds, peak = mean(run.counting_seconds for run in runs), max(run.peak for run in runs)
    print(f"\nGloVe takes {seconds:.2f} s from text to counts, and {peak / 1e6:.0f} MB at its peak.")
    if options.plot:
        draw(curves, options.plot)


if __name__ == "__main__":
    main()
