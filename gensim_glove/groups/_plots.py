"""The pictures of a comparison."""

from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.text_table import printable
from gensim_glove.plot import _LITERAL, _new_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from gensim_glove.groups._trend import Trend

_MAX_TICKS = 12


def draw_differences(words: list[Any], sizes: NDArray[Any], fdr: NDArray[Any], ax: "Axes | None") -> "Axes":
    ax, places = ax or _new_axes(), np.arange(len(words))
    for shown, color, label in (fdr <= 0.05, "C0", "false discovery rate up to 5%"), (fdr > 0.05, "0.75", "above 5%"):
        if shown.any():
            ax.barh(places[shown], sizes[shown], color=color, label=label)
    ax.set_yticks(places, map(printable, words), **_LITERAL)
    ax.set_ylim(len(words) - 0.4, -0.6)
    ax.set_xlabel("difference in use (1 is that of unrelated words)")
    ax.legend()
    return ax


def draw_trend(trend: "Trend", ax: "Axes | None") -> "Axes":
    ax, is_numeric = ax or _new_axes(), all(isinstance(group, Real) for group in trend.groups)
    places, lines = np.array(trend.groups if is_numeric else range(len(trend.groups)), float), []
    for estimates, low, high in zip(trend.estimates, trend.low, trend.high):
        lines += ax.plot(places, estimates, marker="o", markersize=4)
        color = lines[-1].get_color()
        ax.fill_between(places, low, high, color=color, alpha=0.18, linewidth=0)
        ax.vlines(places, low, high, color=color, alpha=0.3, linewidth=1)  # A group between two gaps has no band.
    step = -(-len(places) // _MAX_TICKS)
    ax.set_xticks(places[::step], map(printable, trend.groups[::step]), **_LITERAL)
    ax.set_ylabel(f"cosine, with {100 * trend.confidence:g}% interval", **_LITERAL)
    ax.set_title(f"Similarity of {printable(trend.word)}", **_LITERAL)
    # Set afterwards, since matplotlib leaves out of a legend any label that starts with an underscore.
    for text, target in zip(ax.legend(lines, ["word"] * len(lines)).get_texts(), trend.targets):
        text.set(text=printable(target), **_LITERAL)
    return ax
