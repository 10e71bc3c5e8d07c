"""What each ingredient of the default method is worth, and how far the defaults are from any cliff."""

from statistics import mean

import harness

from gensim_glove import GloVe

COLUMNS = "seconds", "analogy", "syntactic", "similarity", "simlex"


def changes(defaults):
    return {
        "the defaults": {},
        "no zero-count pairs": {"zero_pairs": 0},
        "no weight decay": {"weight_decay": 0},
        "no subsampling": {"sample": 0},
        "1/d weights": {"distance_weighting": "harmonic"},
        "Stanford's update": {"adagrad": "coordinate", "alpha": 0.05},
        "half the rate": {"alpha": defaults.alpha / 2},
        "twice the rate": {"alpha": defaults.alpha * 2},
        "half the decay": {"weight_decay": defaults.weight_decay / 2},
        "twice the decay": {"weight_decay": defaults.weight_decay * 2},
    }


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--seeds", type=int, default=1, help="how many to average over")
    options = parser.parse_args()
    harness.print_machine()
    defaults = GloVe(corpus_file=options.corpus, vector_size=1, epochs=1)  # They follow the corpus.
    harness.print_header("", *COLUMNS)
    for name, arguments in changes(defaults).items():
        runs = [harness.measure("GloVe", options, seed=seed + 1, **arguments) for seed in range(options.seeds)]
        harness.print_row(name, *(mean(getattr(run, column) for run in runs) for column in COLUMNS))


if __name__ == "__main__":
    main()
