"""The pictures of a comparison."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.text_table import printable
from gensim_glove.plot import _LITERAL, _new_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
