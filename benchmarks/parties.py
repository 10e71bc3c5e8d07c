"""What compare_groups finds between the parties in the State of the Union addresses since 1933.

The corpus is a TSV file without a header: the year, the party, and a part of an address.
"""

import time
from bisect import bisect
from pathlib import Path

import harness
import numpy as np

from gensim_glove import GloVe
from gensim_glove.contexts import ALaCarte
from gensim_glove.groups import compare_groups

# The year of each president's first address. 1953 and 1961 have one from each party.
FIRST_YEARS = {
    "Democratic": [1934, 1946, 1961, 1964, 1978, 1993, 2009, 2021],
    "Republican": [1953, 1970, 1975, 1982, 1989, 2001, 2017],
}


def read(path):
    rows = (line.split("\t") for line in Path(path).read_text(encoding="utf-8").splitlines())
    years, parties, texts = zip(*((int(year), party, text) for year, party, text in rows if int(year) >= 1933))
    presidents = [f"{party} {bisect(FIRST_YEARS[party], year)}" for year, party in zip(years, parties)]
    return [text.split() for text in texts], parties, {"none": None, "year": years, "president": presidents}


def count_found(result):
    return int((result.fdr <= 0.05).sum())


def units(documents, parties, clusters, settings, options):
    """Presidents are dealt into false parties of the true sizes, between which there is nothing to find."""
    party_of, random = dict(zip(clusters["president"], parties)), np.random.default_rng(0)
    deals = [dict(zip(party_of, random.permutation(list(party_of.values())))) for _ in range(options.deals)]
    labellings = [parties, *([deal[president] for president in clusters["president"]] for deal in deals)]
    harness.print_header("clusters", "words found, true parties", "false parties")
    for name in options.clusters:
        true, *false = (
            count_found(compare_groups(documents, labels, clusters=clusters[name], permutations=100, **settings))
            for labels in labellings
        )
        harness.print_row(name, true, ", ".join(map(str, false)))


def seeds(documents, parties, clusters, settings, options):
    """With the same vectors and default permutations, only the deals differ."""
    harness.print_header("clusters", "seed", "words found", "CPU seconds", "the first ten")
    for name in options.clusters:
        for seed in 1, 2, 3:
            started = time.process_time()
            result = compare_groups(documents, parties, clusters=clusters[name], seed=seed, **settings)
            harness.print_row(
                name, seed, count_found(result), time.process_time() - started, " ".join(result.words[:10])
            )


def main():
    sections = {section.__name__: section for section in (units, seeds)}
    parser = harness.parser(__doc__, scored=False)
    parser.add_argument("--sections", nargs="+", choices=sections, default=list(sections))
    parser.add_argument("--clusters", nargs="+", default=["none", "year", "president"])
    parser.add_argument("--deals", type=int, default=5)
    options = parser.parse_args()
    documents, parties, clusters = read(options.corpus)
    induce = ALaCarte.fit(GloVe(documents, workers=options.workers).wv, documents, workers=options.workers)
    harness.print_machine()
    for name in options.sections:
        sections[name](documents, parties, clusters, {"vectors": induce, "workers": options.workers}, options)


if __name__ == "__main__":
    main()
