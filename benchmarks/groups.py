"""Whether compare_groups is right statistically, and how long it takes.

The corpus is plain text with a document a line, or a .tsv whose last column is such text. With random labels, 5% of
words should have p < 0.05, and sizes should not depend on frequency. Words that are swapped with each other in one
group should come first. Intervals from disjoint samples should cover the whole corpus's value 95% of the time.
"""

import time
from collections import Counter
from pathlib import Path

import harness
import numpy as np
from scipy.stats import spearmanr

from gensim_glove import GloVe
from gensim_glove.contexts import ALaCarte
from gensim_glove.groups import align, compare_groups

BANDS = (100, 1000), (1000, 3000), (3000, 6000)
UNEQUAL = [(20, 2000), (1000, 40)], [(8, 8000), (100, 1000)], [(10, 8000), (30, 1000), (1000, 40)]


def read(path):
    shared, lines = {}, Path(path).read_text(encoding="utf-8").splitlines()
    return [[shared.setdefault(token, token) for token in line.split("\t")[-1].split()] for line in lines]


def most_common(documents, n_words):
    return Counter(token for tokens in documents for token in tokens).most_common(n_words)


def effort(options):
    return {"permutations": options.permutations, "workers": options.workers}


def null(documents, induce, random, options):
    rows = [("50 to 50", [0.5, 0.5], 1, False), ("30 to 70", [0.3, 0.7], 1, False)]
    with_random_labels(rows, documents, induce, random, options)


def designs(documents, induce, random, options):
    """Runs of ten documents share a subject, as the parts of one speech do."""
    runs = [("runs of ten, as clusters", [0.3, 0.7], 10, True), ("runs of ten, no clusters", [0.3, 0.7], 10, False)]
    with_random_labels([("eight groups", [1 / 8] * 8, 1, False), *runs], documents, induce, random, options)


def with_random_labels(rows, documents, induce, random, options):
    settings = {"vectors": induce, "min_count": most_common(documents, options.words)[-1][1], **effort(options)}
    harness.print_header("random labels", "words", "p < 0.05, %", "FDR <= 0.05", "rho of size and frequency")
    for name, shares, length, is_clustered in rows:
        runs = np.arange(len(documents)) // length
        labels = random.choice(len(shares), len(documents), p=shares)[runs]
        result = compare_groups(documents, labels, clusters=runs if is_clustered else None, **settings)
        rho = spearmanr(result.sizes, result.uses.sum(axis=1))[0]
        share, n_found = 100 * np.mean(result.p_values < 0.05), (result.fdr <= 0.05).sum()
        harness.print_row(name, len(result.words), share, n_found, f"{rho:.3f}")


def lengths(documents, induce, random, options):
    """Each group is drawn from the whole text: pieces of one length, without regard to where documents end.

    All words share the few long documents, so one draw says little. A row is the mean of several.
    """
    tokens = [token for document in documents for token in document]

    def draw(n_documents, length):
        starts = length * random.choice(len(tokens) // length, n_documents, replace=False)
        return [tokens[start : start + length] for start in starts]

    harness.print_header("documents x tokens", "words", "p < 0.05, %", "draws with an FDR <= 0.05")
    for design in UNEQUAL:
        labels, results = np.arange(len(design)).repeat([n_documents for n_documents, _ in design]), []
        for _ in range(options.draws):
            drawn = [document for group in design for document in draw(*group)]
            results.append(compare_groups(drawn, labels, vectors=induce, min_count=20, **effort(options)))
        p_values = np.concatenate([result.p_values for result in results])
        name, n_wrong = ", ".join(f"{n} x {length}" for n, length in design), sum(r.fdr[0] <= 0.05 for r in results)
        harness.print_row(name, len(p_values) // options.draws, 100 * np.mean(p_values < 0.05), n_wrong)


def swapped(documents, induce, random, options):
    """The vectors are trained on the altered text."""
    labels = random.random(len(documents)) < 0.5
    ranked, counts = zip(*most_common(documents, options.words))
    words = random.choice(ranked[options.words // 3 : 2 * options.words // 3], 10, replace=False).tolist()
    partner = dict(zip(words, words[::-1]))
    altered = [
        [partner.get(token, token) for token in tokens] if is_altered else tokens
        for tokens, is_altered in zip(documents, labels)
    ]
    result = compare_groups(altered, labels, min_count=counts[-1], **effort(options))
    ranks = sorted(result.words.index(word) for word in words)
    print(f"\nRanks of ten swapped words among {len(result.words):,}:", *(rank + 1 for rank in ranks))
    print(f"Their sizes: {result.sizes[ranks].min():.2f} to {result.sizes[ranks].max():.2f}.", end=" ")
    print(f"Words with an FDR <= 0.05: {(result.fdr <= 0.05).sum()}.")


def coverage(documents, induce, random, options):
    """Each word is compared with a near neighbour, a random word, and an axis between two more."""
    keys, runs = induce.wv.index_to_key, np.arange(len(documents)) // 50
    bands = {band: random.choice(keys[slice(*band)], 40, replace=False).tolist() for band in BANDS}
    uses_of = {word: [] for words in bands.values() for word in words}
    for tokens in documents:
        for word in uses_of.keys() & tokens:
            uses_of[word].append(tokens)
    wholes = {word: induce.embed(word, uses) for word, uses in uses_of.items()}
    harness.print_header("20 disjoint samples", "rank of the word", "median uses", "intervals", "covered, %")
    for name, units in ("of documents", np.arange(len(documents))), ("of runs of 50, as clusters", runs):
        if units[-1] < 400:
            continue
        labels = random.permutation(units[-1] + 1)[units] % 20
        result = compare_groups(documents, labels, clusters=units, words=keys[99:100], vectors=induce, permutations=1)
        for (first, last), words in bands.items():
            is_covered, uses = [], []
            for word in words:
                other, start, end = random.choice(keys[:5000], 3, replace=False).tolist()
                near = induce.wv.most_similar(word, topn=1, restrict_vocab=5000)[0][0]
                trend = result.similarity(word, [near, other], axis=(start, end))
                targets = [induce.wv.get_vector(each, norm=True) for each in (near, other, start, end)]
                truth = induce.wv.cosine_similarities(wholes[word], [*targets[:2], targets[3] - targets[2]])[:, None]
                is_covered.extend(((trend.low <= truth) & (truth <= trend.high))[~np.isnan(trend.low)])
                uses.extend(trend.uses)
            harness.print_row(
                name, f"{first} to {last}", round(np.median(uses)), len(is_covered), 100 * np.mean(is_covered)
            )


def sizes(documents, induce, random, options):
    """Do the intervals of sizes from ten disjoint samples cover the whole corpus's? With random labels, that is 0."""
    places, words = np.arange(len(documents)), induce.wv.index_to_key[100:2500:16]
    settings = {"vectors": induce, "permutations": 100, "workers": options.workers}

    def figures(chosen, labels, units):
        """In the units of the vectors: that of a result follows the words which are common in its documents."""
        present = {(word, labels[at], units[at]) for at in chosen for word in set(words).intersection(documents[at])}
        n_units = Counter((word, label) for word, label, _ in present)
        usable, part = [w for w in words if min(n_units[w, 0], n_units[w, 1]) >= 3], [documents[at] for at in chosen]
        result = compare_groups(part, labels[chosen], clusters=units[chosen], words=usable, **settings)
        columns = np.array([result.low, result.sizes, result.high]) * result._concordance.unrelated_distance
        return dict(zip(result.words, columns.T))

    harness.print_header("labels", "units in a sample", "intervals", "covered, %", "too low, %", "too high, %")
    whole = figures(places, places < len(places) / 2, places)
    for units in places, places * 160 // len(places):
        # Each sample gets a tenth of the early units and a tenth of the late ones.
        early, late = np.array_split(np.arange(units[-1] + 1), 2)
        turn = np.concatenate([random.permutation(early), random.permutation(late)])[units]
        for name, labels, is_real in ("first and second half", turn < len(early), 1), ("random", turn // 10 % 2, 0):
            samples = (figures(places[turn % 10 == number], labels, units) for number in range(10))
            rows = [
                bounds - is_real * whole[word][1] for each in samples for word, bounds in each.items() if word in whole
            ]
            low, _, high = np.array(rows).T
            shares = (100 * np.mean(each) for each in ((low <= 0) & (high >= 0), high < 0, low > 0))
            harness.print_row(name, len(set(units)) // 10, len(rows), *shares)


def speed(documents, induce, random, options):
    """With training. The labels are the first and the second half of the text, so few tests can stop early."""
    ends = np.cumsum([len(tokens) for tokens in documents])
    harness.print_header("tokens", "words", "seconds", "CPU seconds", "times that of training alone")
    for n_tokens in [size for size in (2e6, 4e6) if size < 1.15 * ends[-1]]:
        part = documents[: np.searchsorted(ends, n_tokens)]
        min_count, started = most_common(part, options.words)[-1][1], time.perf_counter()
        GloVe(part, workers=options.workers)
        trained, cpu = time.perf_counter(), time.process_time()
        labels = np.arange(len(part)) < len(part) // 2
        result = compare_groups(part, labels, min_count=min_count, workers=options.workers)
        seconds, cpu = time.perf_counter() - trained, time.process_time() - cpu
        harness.print_row(f"{ends[len(part) - 1]:,}", len(result.words), seconds, cpu, seconds / (trained - started))


def aligned(documents, induce, random, options):
    """What separate models make of no difference at all."""
    is_first = random.random(len(documents)) < 0.5
    halves = ([tokens for tokens, at in zip(documents, is_first) if at == side] for side in (True, False))
    first, second = (GloVe(half, min_count=25, workers=options.workers).wv for half in halves)
    words, first = [word for word in first.index_to_key if word in second], align(first, second)
    distances = [first.cosine_similarities(first[word], second[[word]])[0] for word in words]
    distances, counts = 1 - np.array(distances), [first.get_vecattr(word, "count") for word in words]
    print(f"\nAligned models of random halves: mean cosine distance {distances.mean():.2f} over {len(words):,} words,")
    print(f"with a rank correlation of {spearmanr(distances, counts)[0]:.2f} to frequency.")


def main():
    sections = {each.__name__: each for each in (null, designs, lengths, swapped, coverage, sizes, speed, aligned)}
    parser = harness.parser(__doc__, scored=False)
    parser.add_argument("--sections", nargs="+", choices=sections, default=list(sections))
    parser.add_argument("--words", type=int, default=3000, help="the most frequent ones are tested")
    parser.add_argument("--permutations", type=int, default=1000)
    parser.add_argument("--draws", type=int, default=10, help="for documents of unequal lengths")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    documents, induce = read(options.corpus), None
    if {"null", "designs", "lengths", "coverage", "sizes"} & set(options.sections):
        induce = ALaCarte.fit(GloVe(documents, workers=options.workers).wv, documents, workers=options.workers)
    harness.print_machine()
    for name in options.sections:
        sections[name](documents, induce, np.random.default_rng(options.seed), options)


if __name__ == "__main__":
    main()
