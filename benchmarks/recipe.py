"""What each ingredient of the default recipe is worth, and how far the defaults are from any cliff."""

import harness

from gensim_glove import GloVe


def changes():
    defaults = GloVe()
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
    options = harness.parser(__doc__).parse_args()
    harness.print_machine()
    harness.print_header("", "seconds", "analogy", "similarity")
    for name, arguments in changes().items():
        run = harness.measure("GloVe", options, **arguments)
        harness.print_row(name, run.seconds, run.analogy, run.similarity)


if __name__ == "__main__":
    main()
