"""A word's similarity to others, group by group."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.arrays import unit_rows
from gensim_glove._base.text_table import format_table
from gensim_glove.groups._concordance import Concordance
from gensim_glove.groups._pools import members_of, name_of, pooled_vector
from gensim_glove.groups._statistics import cosine_intervals

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class Trend:
    """What `GroupComparison.similarity` found. It prints as a table.

    Attributes
    ----------
    word : str
    targets : list of str
        The other words, and then the axis, named such as ``"poor to rich"``.
    groups : list
    estimates, low, high : ndarray of shape (n_targets, n_groups)
        NaN where fewer than three documents or clusters use the word.
    uses : ndarray of shape (n_groups,)
    confidence : float
    is_ordered : bool
        Whether the groups follow each other, as years or ordered categories do.
    """

    word: Any
    targets: list[Any]
    groups: list[Any]
    estimates: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    uses: NDArray[np.intp]
    confidence: float
    is_ordered: bool

    def to_records(self) -> list[dict[str, Any]]:
        """A dict for each target and group, as ``pandas.DataFrame`` takes them."""
        names = "word", "target", "group", "similarity", "low", "high", "uses"
        return [
            dict(zip(names, (self.word, target, *cells)))
            for target, *rows in zip(self.targets, self.estimates.tolist(), self.low.tolist(), self.high.tolist())
            for cells in zip(self.groups, *rows, self.uses.tolist())
        ]

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw dots with whiskers, joined by a line if the groups are ordered. Needs the ``plot`` extra."""
        from gensim_glove.groups._plots import draw_trend

        return draw_trend(self, ax)

    def __repr__(self) -> str:
        rows = [[str(self.word), "uses", *map(str, self.targets)]]
        for group, n_uses, *columns in zip(self.groups, self.uses, self.estimates.T, self.low.T, self.high.T):
            cells = ("-" if np.isnan(x) else f"{x:.2f} ({low:5.2f}, {high:5.2f})" for x, low, high in zip(*columns))
            rows.append([str(group), f"{n_uses:,}", *cells])
        return format_table(rows)


def follow(concordance: Concordance, word: Any, to: Any, axis: Sequence[Any] | None, confidence: float) -> Trend:
    wv, text = concordance.induce.wv, concordance.text
    is_one = np.isscalar(to) or isinstance(to, tuple) and to in wv.index_to_key
    pools = [] if to is None else [members_of(each, wv.key_to_index) for each in ([to] if is_one else to)]
    targets, directions = list(map(name_of, pools)), [pooled_vector(wv, words) for words in pools]
    if axis is not None:
        if not isinstance(axis, list | tuple) or len(axis) != 2:
            raise ValueError(f"axis must have two ends, such as ('poor', 'rich'), not {axis!r}.")
        start, end = (members_of(words, wv.key_to_index) for words in axis)
        if set(start) == set(end):
            raise ValueError(f"The two ends of the axis {axis!r} are the same. Name opposites.")
        directions.append(pooled_vector(wv, end) - pooled_vector(wv, start))
        targets.append(f"{name_of(start)} to {name_of(end)}")
    if not targets:
        raise TypeError("Name words to compare with, as in to=['war', 'trade'], or an axis=('poor', 'rich').")

    word, members = text.named(word)
    sample, uses = concordance.sample(members)
    figures = np.full((3, len(targets), len(text.groups)), np.nan)
    for number, group in sample.by_group().items():
        figures[..., number] = cosine_intervals(group, unit_rows(np.array(directions)).astype(np.float64), confidence)
    return Trend(word, targets, text.groups, figures[0], figures[1], figures[2], uses, confidence, text.is_ordered)
