"""Whether the intervals of `resample` cover the truth 95% of the time.

The corpus is dealt into disjoint samples, by lines or by runs of lines. The truth for one sample is the mean of the
value in all the others: what other text of that kind and amount gives. Words are banded by their mean uses in a sample.
That mean of k samples has 1/k of one sample's variance, which no interval should have to allow for. So an interval
is stretched by the root of 1 + 1/k before it is checked against the mean.
An interval that `resample` refuses, since a word is missing from a half, is counted apart.
"""

import pickle
from collections import Counter
from pathlib import Path

import harness
import numpy as np

from gensim_glove import GloVe
from gensim_glove.resampling import Runs, resample

BANDS = (200, 2000), (40, 200), (10, 40)
N_PAIRS, N_TESTS = 300, 100


def train(options):
    """The vectors of every sample, and the runs of the first few."""
    lines = Path(options.corpus).read_text(encoding="utf-8").splitlines()
    runs_of_lines = np.arange(len(lines)) // options.cluster
    n_samples = sum(line.count(" ") + 1 for line in lines) // options.tokens
    sample_of = np.random.default_rng(0).permutation(runs_of_lines[-1] + 1)[runs_of_lines] % n_samples
    wholes, resampled = [], []
    for number in range(min(n_samples, options.samples)):
        chosen, settings = np.flatnonzero(sample_of == number), {"seed": number, "workers": options.workers}
        documents = [lines[at].split() for at in chosen]
        if number < options.resampled:
            resampled.append(resample(documents, clusters=runs_of_lines[chosen], **settings))
        wholes.append(resampled[-1].wv if number < options.resampled else GloVe(documents, **settings).wv)
    return wholes, resampled


def questions(wholes, random):
    """By kind and band, the arguments of a method. The last sample chooses related words, and does nothing else."""
    uses = Counter()
    for wv in wholes:
        uses.update({word: wv.get_vecattr(word, "count") / len(wholes) for word in wv.index_to_key})
    shared = [word for word in uses if all(word in wv for wv in wholes)]
    for low, high in BANDS:
        words = [word for word in shared if low <= uses[word] < high]
        judge, band = wholes[-1].vectors_for_all(words), f"{low} to {high}"
        yield "random pairs", band, Runs.similarity, [random.choice(words, 2, False).tolist() for _ in range(N_PAIRS)]
        yield "related pairs", band, Runs.similarity, [subjects(judge, 1, 2, random)[0] for _ in range(N_PAIRS)]
        yield "WEAT, four subjects", band, Runs.association, [subjects(judge, 4, 8, random) for _ in range(N_TESTS)]
        pairs = (subjects(judge, 2, 16, random) for _ in range(N_TESTS))
        yield "WEAT, two subjects", band, Runs.association, [(x[:8], y[:8], x[8:], y[8:]) for x, y in pairs]


def subjects(wv, n_lists, length, random):
    """Lists of a random word and its neighbours. No word is in two of them."""
    while True:
        firsts = [wv.index_to_key[at] for at in random.integers(len(wv), size=n_lists)]
        lists = [[first, *dict(wv.most_similar(first, topn=length - 1))] for first in firsts]
        if len(set().union(*lists)) == n_lists * length:
            return lists


def by_definition(wv, arguments):
    """The cosine of two words, or WEAT's effect size for four lists."""
    units = [rows / np.linalg.norm(rows, axis=-1, keepdims=True) for rows in map(wv.__getitem__, arguments)]
    if len(units) == 2:
        return units[0] @ units[1]
    x, y = ((targets @ units[2].T).mean(axis=1) - (targets @ units[3].T).mean(axis=1) for targets in units[:2])
    return (x.mean() - y.mean()) / np.std([*x, *y], ddof=1)


def check(method, asked, wholes, resampled):
    """Intervals, refusals, per cent covered, its range over the samples, and the standard error over the true one."""
    covered, errors, spreads = np.full((len(asked), len(resampled)), np.nan), [], []
    for row, arguments in enumerate(asked):
        values = np.array([by_definition(wv, arguments) for wv in wholes])
        for number, runs in enumerate(resampled):
            try:
                found = method(runs, *arguments)
            except KeyError:
                continue
            others = np.delete(values, number)
            gap = (others.mean() - found.value) / np.sqrt(1 + 1 / len(others))
            covered[row, number] = found.low <= found.value + gap <= found.high
            errors.append(found.error**2)
            spreads.append(values.var(ddof=1))
    by_sample, ratio = 100 * np.nanmean(covered, axis=0), np.sqrt(np.mean(errors) / np.mean(spreads))
    extremes = f"{by_sample.min():.0f} to {by_sample.max():.0f}"
    return len(errors), np.isnan(covered).sum(), 100 * np.nanmean(covered), extremes, f"{ratio:.2f}"


def halving(asked, wholes, resampled):
    """The variance over samples of one half's value, over that of a whole sample's. The method assumes 2."""
    asked = [
        each for each in asked if all(word in wv for runs in resampled for wv in runs.halves for word in np.ravel(each))
    ]
    of_halves = [[[by_definition(wv, each) for each in asked] for wv in runs.halves] for runs in resampled]
    of_wholes = [[by_definition(wv, each) for each in asked] for wv in wholes]
    return float(np.var(of_halves, axis=0, ddof=1).mean() / np.var(of_wholes, axis=0, ddof=1).mean())


def main():
    parser = harness.parser(__doc__, scored=False)
    parser.add_argument("--tokens", type=int, default=300_000, help="in a sample")
    parser.add_argument("--cluster", type=int, default=1, help="lines in a cluster")
    parser.add_argument("--samples", type=int, default=14, help="at most")
    parser.add_argument("--resampled", type=int, default=3, help="samples that get intervals")
    parser.add_argument("--keep", type=Path, help="a file in which to keep the vectors, or from which to take them")
    options = parser.parse_args()
    is_kept = options.keep and options.keep.exists()
    wholes, resampled = pickle.loads(options.keep.read_bytes()) if is_kept else train(options)
    if options.keep and not is_kept:
        options.keep.write_bytes(pickle.dumps((wholes, resampled)))
    harness.print_machine()
    print(f"{len(wholes)} samples of {resampled[0].n_units} units")
    names = "intervals", "refused", "covered, %", "in one sample", "error over the true one", "variance of halves"
    harness.print_header("", "uses", *names)
    for kind, band, method, asked in questions(wholes, np.random.default_rng(0)):
        harness.print_row(
            kind, band, *check(method, asked, wholes[:-1], resampled), halving(asked, wholes[:-1], resampled)
        )


if __name__ == "__main__":
    main()
