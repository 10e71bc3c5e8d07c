"""Scores for any of the models, on any corpus and at any size of vector.

    python benchmarks/quality.py wiki17m.txt --methods GloVe skip-gram --seeds 3

Scores do not depend on the machine, so this may run beside other work.
"""

from itertools import combinations
from statistics import fmean, mean

import harness

COLUMNS = "cpu_seconds", "analogy", "syntactic", "similarity", "simlex", "semantic"


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--methods", nargs="+", default=["GloVe"], choices=harness.TRAINERS)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100])
    parser.add_argument("--seeds", type=int, default=1, help="how many to average over")
    options = parser.parse_args()
    harness.print_header("", "dimensions", *COLUMNS, "neighbours that two seeds share, %")
    for size in options.sizes:
        for method in options.methods:
            runs = [harness.measure(method, options, vector_size=size, seed=n + 1) for n in range(options.seeds)]
            shared = [10 * len(a & b) for x, y in combinations(runs, 2) for a, b in zip(x.neighbours, y.neighbours)]
            scores = (mean(getattr(run, name) for run in runs) for name in COLUMNS)
            harness.print_row(method, size, *scores, fmean(shared) if shared else "-")


if __name__ == "__main__":
    main()
