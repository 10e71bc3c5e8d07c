"""A word's similarity to others, group by group."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from gensim_glove._base.arrays import unit_rows
from gensim_glove._base.text_table import format_table, printable
from gensim_glove.groups._concordance import Concordance
from gensim_glove.groups._statistics import cosine_intervals
from gensim_glove.plot import _LITERAL, _new_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_TICKS = 12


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
    """

    word: Any
    targets: list[Any]
    groups: list[Any]
    estimates: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]
    uses: NDArray[np.intp]
    confidence: float

    def to_records(self) -> list[dict[str, Any]]:
        """A dict for each target and group, as ``pandas.DataFrame`` takes them."""
        names = "word", "target", "group", "similarity", "low", "high", "uses"
        return [
            dict(zip(names, (self.word, target, *cells)))
            for target, *rows in zip(self.targets, self.estimates.tolist(), self.low.tolist(), self.high.tolist())
            for cells in zip(self.groups, *rows, self.uses.tolist())
        ]

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw a line for each target, with its interval as a band. Needs the ``plot`` extra."""
        ax, is_numeric = ax or _new_axes(), all(isinstance(group, Real) for group in self.groups)
        places, lines = np.array(self.groups if is_numeric else range(len(self.groups)), float), []
        for estimates, low, high in zip(self.estimates, self.low, self.high):
            lines += ax.plot(places, estimates, marker="o", markersize=4)
            color = lines[-1].get_color()
            ax.fill_between(places, low, high, color=color, alpha=0.18, linewidth=0)
            ax.vlines(places, low, high, color=color, alpha=0.3, linewidth=1)  # A group between two gaps has no band.
        step = -(-len(places) // _MAX_TICKS)
        ax.set_xticks(places[::step], map(printable, self.groups[::step]), **_LITERAL)
        ax.set_ylabel(f"cosine, with {100 * self.confidence:g}% interval", **_LITERAL)
        ax.set_title(f"Similarity of {printable(self.word)}", **_LITERAL)
        # Set afterwards, since matplotlib leaves out of a legend any label that starts with an underscore.
        for text, target in zip(ax.legend(lines, ["word"] * len(lines)).get_texts(), self.targets):
            text.set(text=printable(target), **_LITERAL)
        return ax

    def __repr__(self) -> str:
        rows = [[str(self.word), "uses", *map(str, self.targets)]]
        for group, n_uses, *columns in zip(self.groups, self.uses, self.estimates.T, self.low.T, self.high.T):
            cells = ("-" if np.isnan(x) else f"{x:.2f} ({low:5.2f}, {high:5.2f})" for x, low, high in zip(*columns))
            rows.append([str(group), f"{n_uses:,}", *cells])
        return format_table(rows)


def follow(concordance: Concordance, word: Any, to: Any, axis: Sequence[Any] | None, confidence: float) -> Trend:
    wv = concordance.induce.wv
    targets = [] if to is None else _listed(wv, to)
    directions = list(_directions(wv, targets)) if targets else []
    if axis is not None:
        if not isinstance(axis, list | tuple) or len(axis) != 2 or not all(_listed(wv, end) for end in axis):
            raise ValueError(f"axis must have two ends, such as ('poor', 'rich'), not {axis!r}.")
        start, end = (_directions(wv, _listed(wv, words)).mean(axis=0) for words in axis)
        if not (end - start).any():
            raise ValueError(f"The two ends of the axis {axis!r} are the same. Name opposites.")
        directions.append(unit_rows(end - start))
        targets.append(" to ".join(", ".join(map(str, _listed(wv, words))) for words in axis))
    if not targets:
        raise TypeError("Name words to compare with, as in to=['war', 'trade'], or an axis=('poor', 'rich').")

    (sample, uses), labels = concordance.sample(word), concordance.text.groups
    if not (groups := sample.by_group()):
        raise concordance.too_rare(word)
    figures = np.full((3, len(targets), len(labels)), np.nan)
    for number, group in groups.items():
        figures[..., number] = cosine_intervals(group, np.array(directions, np.float64), confidence)
    return Trend(word, targets, labels, figures[0], figures[1], figures[2], uses, confidence)


def _listed(wv: KeyedVectors, words: Any) -> list[Any]:
    return [words] if np.isscalar(words) or isinstance(words, tuple) and words in wv.key_to_index else list(words)


def _directions(wv: KeyedVectors, words: list[Any]) -> NDArray[np.float32]:
    if unknown := [word for word in words if word not in wv.key_to_index]:
        raise KeyError(f"These words have no vector: {unknown}. Check the spelling and case, or choose commoner ones.")
    return unit_rows(wv.vectors[[wv.key_to_index[word] for word in words]])
