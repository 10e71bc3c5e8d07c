"""Error bars for what is measured on word vectors, from models of random halves of the text. See docs/error-bars.md."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from copy import copy
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.utils import RULE_DISCARD, RULE_KEEP
from scipy.special import stdtrit

from gensim_glove._base import checks
from gensim_glove._base.arrays import unit_rows
from gensim_glove._base.progress import Stage
from gensim_glove._base.text_table import format_table, printable
from gensim_glove._model.defaults import for_size
from gensim_glove._model.glove import GloVe
from gensim_glove._text import analysis
from gensim_glove._text.corpus import open_corpus
from gensim_glove._text.reading import analyzer_of
from gensim_glove._vectors.keyed import nearest
from gensim_glove.groups._pools import members_of, name_of, pooled_vector, unit_vectors
from gensim_glove.groups._text import MIN_GROUP_UNITS, HeldText

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["Estimate", "Neighbours", "Runs", "resample"]


@dataclass(frozen=True, repr=False)
class Estimate:
    """A `value` from all the documents, with its standard `error` and an interval from `low` to `high`."""

    name: str
    value: float
    low: float
    high: float
    error: float
    confidence: float

    def to_records(self) -> list[dict[str, Any]]:
        """One dict in a list, as ``pandas.DataFrame`` takes it. Add such lists for a table of several estimates."""
        return [dict(vars(self))]

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw a dot with whiskers, below any that `ax` has. Needs the ``plot`` extra."""
        from gensim_glove.groups._plots import draw_estimate

        return draw_estimate(self.name, self.value, self.low, self.high, self.confidence, ax)

    def __repr__(self) -> str:
        interval = f"{100 * self.confidence:g}% interval {self.low:.3g} to {self.high:.3g}"
        return f"{printable(self.name)}: {self.value:.3g} ({interval})"


class Neighbours(list[tuple[Any, float, float]]):
    """Tuples of a word, its cosine and the share of the runs that agree. It prints as a table."""

    def to_records(self) -> list[dict[str, Any]]:
        """A dict for each word, as ``pandas.DataFrame`` takes them."""
        return [dict(zip(("word", "cosine", "share"), row)) for row in self]

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the shares as bars. Needs the ``plot`` extra."""
        from gensim_glove.groups._plots import draw_shares

        return draw_shares([word for word, *_ in self], [share for *_, share in self], ax)

    def __repr__(self) -> str:
        rows = ([str(word), f"{cosine:.2f}", f"{share:.0%}"] for word, cosine, share in self)
        return format_table([["word", "cosine", "runs that agree"], *rows])


@dataclass(frozen=True, repr=False, eq=False)
class Runs:
    """What `resample` trained. A word that any of the models lacks is a KeyError, which names it.

    Attributes
    ----------
    wv : KeyedVectors
        From all the documents.
    halves : list of KeyedVectors
        From a random half each. They have those words of `wv` that occur in their half at all.
    n_units : int
        The documents with text, or their clusters, from which the halves were drawn.
    settings : dict
        The arguments that `resample` was given, with the seed.
    """

    wv: KeyedVectors
    halves: list[KeyedVectors]
    n_units: int
    settings: dict[str, Any]

    def similarity(self, first: Any, second: Any, *, confidence: float = 0.95) -> Estimate:
        """The cosine of two words. Either may be a list, which stands for the mean of its words' unit vectors."""
        pools = self._present(first, second)

        def cosine(wv: KeyedVectors) -> float:
            one, other = (unit_rows(pooled_vector(wv, words)) for words in pools)
            return float(one @ other)

        found = self.estimate(cosine, name="{} to {}".format(*map(name_of, pools)), confidence=confidence)
        return replace(found, low=max(found.low, -1.0), high=min(found.high, 1.0))

    def association(self, x: Any, y: Any, a: Any, b: Any, *, confidence: float = 0.95) -> Estimate:
        """The effect size of WEAT (Caliskan, Bryson and Narayanan, 2017), for four lists of words.

        A word's score is its mean cosine to `a` less that to `b`. The effect is the mean score of `x` less that of `y`,
        over the sample standard deviation of the scores of both. It is positive if `x` goes with `a`, and `y` with `b`.
        """
        x, y, a, b = lists = self._present(x, y, a, b)

        def effect_size(wv: KeyedVectors) -> float:
            scores = unit_vectors(wv, x + y) @ (pooled_vector(wv, a) - pooled_vector(wv, b))
            if not (spread := scores.std(ddof=1)):
                raise ValueError("All words of x and y have the same score. Give four different lists.")
            return float((scores[: len(x)].mean() - scores[len(x) :].mean()) / spread)

        name = "WEAT of {}/{} and {}/{}".format(*(words[0] for words in lists))
        return self.estimate(effect_size, name=name, confidence=confidence)

    def neighbours(self, word: Any, topn: int = 10) -> Neighbours:
        """The words nearest to a word or a list in `wv`, each with the share of the halves whose `topn` have it too."""
        (words,), topn = self._present(word), checks.integer("topn", topn)
        votes = Counter(other for half in self.halves for other, _ in nearest(half, words, [], topn))
        found = nearest(self.wv, words, [], topn)
        return Neighbours((other, cosine, votes[other] / len(self.halves)) for other, cosine in found)

    def estimate(
        self, function: Callable[[KeyedVectors], float], *, name: str = "estimate", confidence: float = 0.95
    ) -> Estimate:
        """Any number that `function` computes from vectors.

        Each model has axes of its own, so the function should use only the vectors that it is given. A word that
        they lack is a KeyError, even in ``word in wv`` and in those methods of gensim that would skip it.
        """
        confidence, values = checks.number("confidence", confidence, zero=False, high=1), []
        for wv in self.wv, *self.halves:
            source = "all the documents" if wv is self.wv else "a half of the documents"
            strict = copy(wv)
            strict.key_to_index = _StrictIndex(wv.key_to_index)
            try:
                values.append(float(function(strict)))
            except KeyError as error:
                raise KeyError(f"The vectors of {source} lack {error}. Choose commoner words.") from error
            if not math.isfinite(values[-1]):
                raise ValueError(f"The function gave {values[-1]} for {source}. It must give a finite number.")
        # Halves of one sample vary as much as whole samples do. Of an odd number, they are the smaller part.
        n_drawn = self.n_units // 2
        spread = float(np.std(values[1:], ddof=1)) * math.sqrt(n_drawn / (self.n_units - n_drawn))
        # That is less sure with few halves, and with few units to draw them from.
        freedom = 1 / (1 / (len(self.halves) - 1) + 1 / (self.n_units - 1))
        margin = spread * float(stdtrit(freedom, (1 + confidence) / 2))
        return Estimate(name, values[0], values[0] - margin, values[0] + margin, spread, confidence)

    def _present(self, *pools: Any) -> list[list[Any]]:
        """Each as a list, once it is known that every model has all the words."""
        lists = [members_of(words, self.wv.key_to_index) for words in pools]
        words, models = dict.fromkeys(word for each in lists for word in each), (self.wv, *self.halves)
        if rare := [word for word in words if any(word not in wv.key_to_index for wv in models)]:
            raise KeyError(f"These words have no vector, or are too rare to be in every half: {rare}. Leave them out.")
        return lists


class _StrictIndex(dict[Any, int]):
    """gensim looks a word up with `get`, and some of its methods, such as `n_similarity`, skip one that is missing."""

    def get(self, word: Any, default: Any = None) -> Any:
        return self[word]


def resample(documents: Iterable[Any], n: int = 20, clusters: Iterable[Any] | None = None, **arguments: Any) -> Runs:
    """Train `GloVe` on the documents, and on random halves of them, to learn how far other such documents would differ.

    Parameters
    ----------
    documents : iterable of strings or of token lists
        Read once, and kept in memory. Strings go through `tokenize`.
    n : int, default=20
        The number of halves. More make the width of an interval surer.
    clusters : list, optional
        For each document, what it is a part of, such as its speech or its author. A half has all of a cluster or none.
    **arguments
        For `GloVe`. Its `seed` also draws the halves, so the same seed gives the same result. With
        ``progress=True``, one bar counts the models.
    """
    n, progress = checks.integer("n", n, low=2), arguments.pop("progress", False)
    seed = GloVe(**arguments).seed  # A wrong argument is reported before the text is read.
    text = HeldText(documents, clusters)
    units, sentences = text.clusters_with_text, list(text)
    if len(units) < MIN_GROUP_UNITS:
        raise ValueError(
            f"Halves are drawn from at least {MIN_GROUP_UNITS} {text.unit_name} with text, but there are {len(units)}. "
            "Add some, or divide the text into parts that are independent of each other."
        )
    random, halves, settings = np.random.default_rng(seed), [], arguments | {"seed": seed}
    with Stage("training", n + 1, "models", progress) as stage:
        whole = GloVe(sentences, **settings)
        # Less text would get a stronger decay by default, and so halves would vary less than whole samples do.
        wv, sized = whole.wv, {name: getattr(whole, name) for name in for_size(None)}
        analysis.record(wv, analyzer_of(open_corpus(documents, None)))  # GloVe has seen only the tokens.
        stage.advance(1)

        def same_words(word: Hashable, *counts: float) -> int:
            """Under `min_count`, a half would lose the words that fall just short of it."""
            return RULE_KEEP if word in wv.key_to_index else RULE_DISCARD

        for _ in range(n):
            is_drawn = np.isin(text.cluster_of, random.choice(units, len(units) // 2, replace=False))
            own: dict[str, Any] = {"seed": int(random.integers(2**32)), "trim_rule": same_words, "checkpoint": None}
            halves.append(GloVe(list(compress(sentences, is_drawn)), **settings | sized | own).wv)
            stage.advance(1)
    return Runs(wv, halves, len(units), {"n": n, "units": text.unit_name, **settings})
