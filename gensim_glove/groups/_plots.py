"""The pictures of results. Import this only to draw, since it needs matplotlib."""

from numbers import Real
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gensim_glove._base.text_table import printable
from gensim_glove.plot import _new_axes, _text_style

_MAX_TICKS = 12


def draw_differences(result: Any, first: slice, ax: Axes | None) -> Axes:
    ax, words, sizes, fdr = ax or _new_axes(), result.words[first], result.sizes[first], result.fdr[first]
    for shown, color, label in (fdr <= 0.05, "C0", "false discovery rate up to 5%"), (fdr > 0.05, "0.75", "above 5%"):
        if shown.any():
            ax.barh(np.flatnonzero(shown), sizes[shown], color=color, label=label)
    ax.hlines(range(len(words)), result.low[first], result.high[first], color="0.15", linewidth=1)
    ax.legend()
    return _with_labels(ax, words, "difference in use (1 is that of unrelated words), with 95% interval")


def draw_estimate(name: str, value: float, low: float, high: float, confidence: float, ax: Axes | None) -> Axes:
    """In a row below any that the Axes has."""
    ax = ax or _new_axes()
    names = [label.get_text() for label in ax.get_yticklabels()] if ax.has_data() else []
    ax.plot(value, len(names), "o", color="C0")
    ax.hlines(len(names), low, high, color="C0")
    return _with_labels(ax, [*names, name], f"estimate, with {100 * confidence:g}% interval")


def draw_shares(words: list[Any], shares: list[float], ax: Axes | None) -> Axes:
    ax = ax or _new_axes()
    ax.barh(range(len(words)), shares)
    ax.set_xlim(0, 1)
    return _with_labels(ax, words, "share of the runs that agree")


def draw_trend(trend: Any, ax: Axes | None) -> Axes:
    ax, groups, dots = ax or _new_axes(), trend.groups, []
    is_numeric = trend.is_ordered and all(isinstance(group, Real) for group in groups)
    places = np.array(groups if is_numeric else range(len(groups)), float)
    side_by_side = np.linspace(-0.25, 0.25, len(trend.targets) + 2)[1:-1]
    for shift, estimates, low, high in zip(side_by_side, trend.estimates, trend.low, trend.high):
        at, line = (places, "-") if trend.is_ordered else (places + shift, "none")
        dots += ax.plot(at, estimates, marker="o", markersize=4, linestyle=line)
        ax.vlines(at, low, high, color=dots[-1].get_color(), linewidth=1)
    step = -(-len(places) // _MAX_TICKS) if trend.is_ordered else 1
    ax.set_xticks(places[::step], map(printable, groups[::step]), **_text_style(groups))
    if not trend.is_ordered:
        ax.set_xlim(-0.5, len(places) - 0.5)
        ax.tick_params("x", labelrotation=90 if len(places) > _MAX_TICKS / 2 else 0)
    ax.set_ylabel(f"cosine, with {100 * trend.confidence:g}% interval", usetex=False)
    ax.set_title(f"Similarity of {printable(trend.word)}", **_text_style([trend.word]))
    # Set afterwards, since matplotlib leaves out of a legend any label that starts with an underscore.
    for text, target in zip(ax.legend(dots, ["word"] * len(dots)).get_texts(), trend.targets):
        text.set(text=printable(target), **_text_style([target]))
    return ax


def _with_labels(ax: Axes, rows: list[Any], measure: str) -> Axes:
    ax.set_yticks(range(len(rows)), map(printable, rows), **_text_style(rows))
    ax.set_ylim(len(rows) - 0.4, -0.6)
    ax.set_xlabel(measure, usetex=False)
    return ax
