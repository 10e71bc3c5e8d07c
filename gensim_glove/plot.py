"""Pictures of word vectors and of training. Needs the ``plot`` extra.

Each function draws on the Axes given, or on a new pyplot figure, and returns the Axes.
"""

import os
from collections.abc import Hashable, Iterable, Sequence, Sized
from itertools import pairwise
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from gensim_glove._base import checks
from gensim_glove._base.advice import advise
from gensim_glove._base.arrays import unit_rows
from gensim_glove._base.text_table import printable
from gensim_glove._vectors.keyed import check_vectors, has_key, nearest

try:
    from matplotlib import font_manager, get_cachedir, rcParams
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.backend_bases import RendererBase
    from matplotlib.text import Annotation
    from matplotlib.ticker import MaxNLocator
except ImportError as error:
    raise ImportError("Plots need matplotlib: pip install 'gensim-glove[plot]'") from error

__all__ = ["plot_loss", "plot_neighbors", "plot_pairs"]

# Otherwise matplotlib would typeset a word such as $5$ as mathematics.
_LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}


def plot_neighbors(vectors: KeyedVectors, word: Hashable, *, topn: int = 20, ax: Axes | None = None) -> Axes:
    """Draw a word and its nearest neighbours, on the first two principal components of their unit vectors.

    Parameters
    ----------
    vectors : KeyedVectors
    word : str, or any other key
    topn : int, default=20
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes
    """
    _check_words(vectors, [word])
    topn = checks.integer("topn", topn)
    words = [word, *(neighbor for neighbor, _ in nearest(vectors, [word], [], topn))]
    ax, labels = _draw_words(vectors, words, ["C3"] + ["C0"] * (len(words) - 1), [], ax)
    labels[0].set_fontweight("bold")
    ax.set_title(f"Nearest to {printable(word)}", family=labels[0].get_fontfamily(), **_LITERAL)
    return ax


def plot_pairs(vectors: KeyedVectors, pairs: Iterable[Sequence[Hashable]], *, ax: Axes | None = None) -> Axes:
    """Join related words by arrows, on the first two principal components of their unit vectors.

    Parameters
    ----------
    vectors : KeyedVectors
    pairs : list of tuples of str
        Pairs, such as ``("man", "woman")``, or longer chains, such as ``("slow", "slower", "slowest")``.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes
    """
    chains = list(pairs)
    if not chains or any(isinstance(chain, str) or not isinstance(chain, Sized) or len(chain) < 2 for chain in chains):
        raise ValueError(f"pairs must be a list of two or more words each, such as [('man', 'woman')]; got {chains}.")
    colors = {word: f"C{step}" for chain in chains for step, word in enumerate(chain)}
    words = list(colors)
    _check_words(vectors, words)
    place = {word: n for n, word in enumerate(words)}
    arrows = [(place[tail], place[head]) for chain in chains for tail, head in pairwise(chain)]
    return _draw_words(vectors, words, list(colors.values()), arrows, ax)[0]


def plot_loss(model: Any, *, label: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw the mean loss of each epoch.

    Parameters
    ----------
    model : GloVe or list of float
        A trained model, or its ``loss_history``.
    label : str, optional
        The curve's name in the legend, for several curves on one Axes.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes
    """
    losses = getattr(model, "loss_history", model)
    if not isinstance(losses, Sequence | np.ndarray) or isinstance(losses, str):
        raise TypeError(f"{type(model).__name__} has no loss_history. Pass a GloVe model or a list of losses.")
    if len(losses) == 0:
        raise ValueError("There are no losses to draw. Train the model first.")
    if label is not None:
        label = "\n".join(map(printable, str(label).split("\n")))
    ax = ax or _new_axes()
    ax.plot(range(1, len(losses) + 1), losses, marker="o", markersize=3, label=label)
    ax.set(xlabel="epoch", ylabel="mean loss")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if label is not None:
        for text in ax.legend().get_texts():
            text.set(**_text_style([text.get_text()]))
    return ax


def _check_words(vectors: KeyedVectors, words: list[Hashable]) -> None:
    check_vectors(vectors)
    if unknown := [word for word in words if not has_key(vectors, word)]:
        raise KeyError(f"Not in the vocabulary: {unknown}. Check the spelling and case, or leave them out.")


def _new_axes() -> Axes:
    from matplotlib import pyplot  # Importing it chooses a backend, which a caller with an Axes may not want.

    return pyplot.subplots(figsize=(8, 6), layout="constrained")[1]


def _text_style(words: Iterable[Hashable]) -> dict[str, Any]:
    """Literal text in matplotlib's own font, followed by installed fonts for the letters that it lacks."""
    families, missing = list(rcParams["font.family"]), set(map(ord, "".join(map(printable, words))))
    missing -= font_manager.get_font(font_manager.findfont(font_manager.FontProperties())).get_charmap().keys()
    for font in sorted(font_manager.fontManager.ttflist, key=lambda font: font.name):
        is_usable = missing and os.path.exists(font.fname) and not font.name.startswith("Last Resort")  # It has boxes.
        if is_usable and (found := missing & font_manager.get_font(font.fname).get_charmap().keys()):
            families, missing = [*families, font.name], missing - found
    if missing:
        advise(
            f"No font that matplotlib knows has {chr(min(missing))!r}, so it is drawn as a box. Install one, such as "
            f"Noto Sans for that script, and delete matplotlib's list of fonts in {get_cachedir()}."
        )
    return _LITERAL | {"family": families}


def _draw_words(
    vectors: KeyedVectors, words: list[Hashable], colors: list[str], arrows: list[tuple[int, int]], ax: Axes | None
) -> tuple[Axes, list[Annotation]]:
    points, shares = _principal_plane(unit_rows(vectors[words]))
    ax = ax or _new_axes()
    ax.scatter(points[:, 0], points[:, 1], c=colors, s=22, zorder=2)
    for tail, head in arrows:
        style = {"arrowstyle": "-|>", "color": "0.55", "shrinkA": 3, "shrinkB": 3}
        ax.annotate("", tuple(points[head]), tuple(points[tail]), arrowprops=style, zorder=1)
    leader = {"arrowstyle": "-", "color": "0.75", "linewidth": 0.6, "shrinkA": 0, "shrinkB": 3}
    placing: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "va": "center", "arrowprops": leader}
    placing |= _text_style(words)
    labels = [ax.annotate(printable(word), tuple(xy), (0, 0), **placing) for word, xy in zip(words, points)]
    for label in labels:
        label.set_in_layout(False)  # They are kept inside the Axes, whose size must not depend on them in turn.
    ax.add_artist(_LabelPlacer(ax, labels, arrows))
    ax.margins(0.12)
    ax.set(xticks=[], yticks=[])
    ax.set_xlabel(f"first component ({shares[0]:.0%} of variance)", **_LITERAL)
    ax.set_ylabel(f"second component ({shares[1]:.0%})", **_LITERAL)
    return ax, labels


def _principal_plane(rows: NDArray[np.float32]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The rows' first two principal components, and the share of variance in each."""
    exact = rows.astype(np.float64)
    left, lengths, _ = np.linalg.svd(exact - exact.mean(axis=0), full_matrices=False)
    # Rounding keeps the Axes from magnifying a component that is only noise, as the second is for two words.
    components = np.pad(left * lengths, ((0, 0), (0, 1))).round(9)
    variances = (components**2).sum(axis=0)
    return components[:, :2], variances[:2] / (variances.sum() or 1)


class _LabelPlacer(Artist):
    """An invisible artist that moves each label to a free spot near its point.

    It does so whenever the figure is drawn, because only then are the sizes of the Axes and the text known. The
    adjustText package places labels once, so they overlap again when the figure is resized.
    """

    zorder = 0  # Drawn before the labels.
    _GAPS = (4, 8, 14, 22, 32, 44, 60, 80, 105, 135)  # From the point to its label, in typographic points.
    _ANGLES = np.radians([90, 270, 0, 180, 45, 135, 225, 315, 20, 160, 200, 340, 70, 110, 250, 290])

    def __init__(self, ax: Axes, labels: list[Annotation], arrows: list[tuple[int, int]]) -> None:
        super().__init__()
        self.set_in_layout(False)
        self._ax, self._labels, self._arrows = ax, labels, arrows

    def draw(self, renderer: RendererBase) -> None:
        pixels = float(np.asarray(renderer.points_to_pixels(1.0)))
        dots = self._ax.transData.transform([label.xy for label in self._labels]) / pixels
        shafts = np.reshape([np.linspace(dots[tail], dots[head], 80) for tail, head in self._arrows], (-1, 2))
        low, high = self._ax.bbox.get_points() / pixels
        directions = np.column_stack([np.cos(self._ANGLES), np.sin(self._ANGLES)])
        to_edge = directions / np.abs(directions).max(axis=1, keepdims=True)
        gaps = np.repeat(self._GAPS, len(directions))

        centres, halves = np.zeros_like(dots), np.zeros_like(dots)
        for n, (label, dot) in enumerate(zip(self._labels, dots)):
            width, _, _ = renderer.get_text_width_height_descent(label.get_text(), label.get_fontproperties(), False)
            half = np.array([width / pixels / 2 + 2.5, 0.6 * float(label.get_fontsize()) + 0.5])
            spots = np.concatenate([dot + to_edge * half + gap * directions for gap in self._GAPS])
            # A label would sooner move far than cover a dot, and would cover anything sooner than another label.
            cost = (
                gaps
                + 12 * _touches(spots, shafts, half)
                + 200 * _touches(spots, dots, half + 2.5)
                + 1000 * ((spots - half < low) | (spots + half > high)).any(axis=1)
                + 5000 * _touches(spots, centres[:n], half + halves[:n])
            )
            best = cost.argmin()
            centres[n], halves[n] = spots[best], half
            label.xyann = tuple(spots[best] - dot)
            if label.arrow_patch:
                label.arrow_patch.set_visible(gaps[best] > self._GAPS[1])


def _touches(spots: NDArray[np.float64], others: NDArray[np.float64], reach: NDArray[np.float64]) -> NDArray[Any]:
    """Whether each spot lies within `reach` of any of the others, both across and up."""
    reach = np.broadcast_to(reach, others.shape)
    close = ((others + reach > spots.min(axis=0)) & (others - reach < spots.max(axis=0))).all(axis=1)
    across, up = (np.abs(spots[:, [axis]] - others[close, axis]) < reach[close, axis] for axis in (0, 1))
    return np.any(across & up, axis=1)
