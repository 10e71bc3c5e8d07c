"""Give GloVe and Word2Vec the same arguments, as someone who only changes the class name does.

Word2Vec trains eleven times for each of its methods, so use a small corpus, or `--methods GloVe`.
"""

import harness

CALLS = [
    {},
    {"vector_size": 50},
    {"vector_size": 300},
    {"alpha": 0.03},
    {"sample": 1e-3},
    {"sample": 6e-5},
    {"window": 2},
    {"window": 10},
    {"window": 2, "sample": 6e-5, "alpha": 0.03},
    {"window": 10, "sample": 1e-3, "alpha": 0.03},
    {"window": 10, "sample": 1e-4, "negative": 10, "epochs": 15},  # skip-gram, tuned
]


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--methods", nargs="+", choices=harness.TRAINERS, default=["GloVe", "CBOW", "skip-gram"])
    options = parser.parse_args()
    harness.print_machine()
    harness.print_header("analogy / similarity", *options.methods)
    for call in CALLS:
        runs = [harness.measure(method, options, **call) for method in options.methods]
        name = ", ".join(f"{name}={value}" for name, value in call.items()) or "defaults"
        harness.print_row(name, *(f"{run.analogy:.1f} / {run.similarity:.1f} in {run.seconds:.0f} s" for run in runs))


if __name__ == "__main__":
    main()
