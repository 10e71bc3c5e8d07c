"""The comparison of all words, and its result."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray
from scipy.stats import false_discovery_control

from gensim_glove import __version__
from gensim_glove._base import checks
from gensim_glove._base.resources import usable_cores
from gensim_glove._base.text_table import format_table
from gensim_glove._model.glove import GloVe
from gensim_glove.contexts import ALaCarte
from gensim_glove.groups._concordance import Concordance
from gensim_glove.groups._explanation import Explanation, explain
from gensim_glove.groups._statistics import MIN_UNITS
from gensim_glove.groups._testing import Tester
from gensim_glove.groups._text import LabelledText
from gensim_glove.groups._trend import Trend, follow

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_GROUPS_SHOWN = 4


@dataclass(frozen=True, repr=False, eq=False)
class GroupComparison:
    """What `compare_groups` found. It prints as a table. The smallest p-value is first; of equals, the largest size.

    Attributes
    ----------
    words : list
    sizes : ndarray of shape (n_words,)
        The squared distance between the word's vectors in two groups, less what sampling noise adds to it. The unit is
        that between two unrelated words. With no real difference it is as often a little below 0 as above.
    p_values : ndarray of shape (n_words,)
        The chance of such a difference if the labels meant nothing.
    fdr : ndarray of shape (n_words,)
        The false discovery rate: the share of chance findings to expect in the list down to this word.
    groups : list
        The labels, sorted or in the order of their categories.
    uses : ndarray of shape (n_words, n_groups)
    low, high : ndarray of shape (n_words,)
        The 95% interval of each size.
    settings : dict
        How the result was made, in plain values.
    """

    words: list[Any]
    sizes: NDArray[np.float64]
    p_values: NDArray[np.float64]
    fdr: NDArray[np.float64]
    groups: list[Any]
    uses: NDArray[np.intp]
    _concordance: Concordance
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    settings: dict[str, Any]

    @property
    def induce(self) -> ALaCarte:
        """The map, with the vectors as its `wv`. Pass it as `vectors` to compare again in the same space."""
        return self._concordance.induce

    def to_records(self) -> list[dict[str, Any]]:
        """A dict for each word, as ``pandas.DataFrame`` takes them."""
        columns = {"size": self.sizes, "low": self.low, "high": self.high, "p_value": self.p_values, "fdr": self.fdr}
        names = "word", *columns, "uses", *(f"uses in {group}" for group in self.groups)
        figures = (column.tolist() for column in (*columns.values(), self.uses.sum(axis=1), *self.uses.T))
        return [dict(zip(names, row)) for row in zip(self.words, *figures)]

    def table(self, topn: int = 20) -> str:
        """The first words as plain text, under a line that sums up all of them."""
        is_wide, text = len(self.groups) > _MAX_GROUPS_SHOWN, self._concordance.text
        uses = self.uses.sum(axis=1, keepdims=True) if is_wide else self.uses
        names = ["uses"] if is_wide else [f"in {group}" for group in self.groups]
        rows = [["word", "size", "95% interval", "p", "FDR", *names]]
        for at, word in enumerate(self.words[: checks.integer("topn", topn)]):
            interval = f"{self.low[at]:.3f} to {self.high[at]:.3f}"
            figures = f"{self.sizes[at]:.3f}", interval, f"{self.p_values[at]:.2g}", f"{self.fdr[at]:.2g}"
            rows.append([str(word), *figures, *(f"{n:,}" for n in uses[at])])
        return (
            f"{(self.fdr <= 0.05).sum():,} of {len(self.words):,} words differ at a false discovery rate of 5% "
            f"({len(self.groups)} groups, {len(text.clusters_with_text):,} {text.unit_name}).\n{format_table(rows)}"
        )

    def explain(self, word: Any, *, topn: int = 8, n_uses: int = 3) -> Explanation:
        """A word's nearest neighbours in each group, and the uses that set each group apart most.

        The word, phrase or list of them need not be among `words`.
        """
        return explain(self._concordance, word, checks.integer("topn", topn), checks.integer("n_uses", n_uses, low=0))

    def similarity(
        self, word: Any, to: Any = None, *, axis: Sequence[Any] | None = None, confidence: float = 0.95
    ) -> Trend:
        """In each group, the cosine of a word to other words or to an axis, corrected for noise and with an interval.

        Parameters
        ----------
        word : str or list of str
            A word or phrase, which need not be among `words`. The uses of a list are pooled.
        to : str or list of str, optional
            Each stands for its vector, which is the same for all groups. A list within the list is pooled.
        axis : pair, optional
            From one word to another, such as ``("poor", "rich")``. Either end may be a list of words.
        confidence : float, default=0.95
        """
        return follow(self._concordance, word, to, axis, checks.number("confidence", confidence, zero=False, high=1))

    def plot(self, topn: int = 20, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the sizes of the first words as bars, with their intervals. Needs the ``plot`` extra."""
        from gensim_glove.groups._plots import draw_differences

        return draw_differences(self, slice(checks.integer("topn", topn)), ax)

    def __repr__(self) -> str:
        return self.table()


def compare_groups(
    documents: Iterable[Any],
    labels: Iterable[Hashable],
    *,
    clusters: Iterable[Hashable] | None = None,
    words: Iterable[Any] | None = None,
    vectors: KeyedVectors | ALaCarte | None = None,
    min_count: int = 50,
    permutations: int = 1000,
    seed: int = 1,
    workers: int | None = None,
    progress: bool = False,
) -> GroupComparison:
    """Find the words that groups of documents use in different contexts, and test that against chance.

    Each group gets a vector for each word from its own uses, all in one space: see `ALaCarte`.

    Parameters
    ----------
    documents : iterable of strings or of token lists
        Read once, and kept in memory. Strings go through `tokenize`.
    labels : list
        The group of each document, in their order. None may be blank.
        There must be two groups or more, each with at least five documents or clusters.
    clusters : list, optional
        For each document, whatever got its label as a whole, such as its speaker. Clusters are then permuted whole;
        within one that has several labels, those are.
        Without them, one speaker's texts pass for independent evidence, and p-values are too small.
    words : list or dict, optional
        Words or phrases to test. By default, all that occur `min_count` times. A list in place of a word pools the uses
        of its words, and a dict names such lists.
    vectors : KeyedVectors or ALaCarte, optional
        By default, `GloVe` is trained on the documents.
    min_count : int, default=50
    permutations : int, default=1000
        For each word. A test stops once 100 of them have matched the real difference. Words that hardly any match
        get more, as many as even a lone finding needs to reach an `fdr` of 1%. Then those that chance might move
        into or out of the first ten get more still, as do any of the first twenty that it might move across an `fdr`
        of 5%, for a time in proportion to this number.
    seed : int, default=1
        The same seed gives the same result, with any `workers`.
    workers : int, optional
        Threads; by default, one for each usable core.
    progress : bool, default=False
        Show progress bars. Progress is logged in any case.
    """
    min_count, permutations = checks.integer("min_count", min_count), checks.integer("permutations", permutations)
    seed = checks.integer("seed", seed, low=0, high=2**32 - 1)
    workers = usable_cores() if workers is None else checks.integer("workers", workers)
    if isinstance(words, str):
        raise TypeError(f"words must be a list, such as [{words!r}].")

    text = LabelledText(documents, labels, clusters)
    candidates = list(compress(text.tokens, text.counts >= min_count)) if words is None else text.choose(words)
    settings: dict[str, Any] = {"version": __version__, "vectors": "trained" if vectors is None else "given"}
    settings |= {"min_count": min_count, "permutations": permutations, "seed": seed, "words": text.pools or None}
    if vectors is None:
        vectors = GloVe(text, seed=seed, workers=workers, progress=progress).wv
    if not isinstance(vectors, ALaCarte):
        vectors = ALaCarte.fit(vectors, text, workers=workers, progress=progress)
    concordance = Concordance(text, vectors)

    found = Tester(concordance, seed, workers, progress).test(candidates, permutations)
    lacking = f"occur in {MIN_UNITS} {text.unit_name} of each of two groups"
    if words is not None and (rare := [word for word in candidates if word not in found]):
        raise ValueError(f"A word must {lacking} to be compared, and these do not: {rare}. Leave them out.")
    if not found:
        raise ValueError(f"None of {len(candidates)} words is found to {lacking}. Lower min_count, or name words.")

    sizes, p_values, uses, *_ = map(np.array, zip(*found.values()))
    sizes, low, high = sizes.T / concordance.unrelated_distance
    settings |= {"units": text.unit_name, "n_units": len(text.clusters_with_text)}
    settings |= {"vector_size": vectors.wv.vector_size, "window": vectors.window}
    fdr = false_discovery_control(p_values)
    return GroupComparison(list(found), sizes, p_values, fdr, text.groups, uses, concordance, low, high, settings)
