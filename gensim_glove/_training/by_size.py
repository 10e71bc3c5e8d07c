"""What follows the size of a text. docs/method.md gives the reasons."""

import math
from bisect import bisect
from typing import NamedTuple

import numpy as np


class BySize(NamedTuple):
    # Defaults of arguments.
    x_max: float
    zero_weight: float
    zero_count: float
    weight_decay: float
    # Constants.
    neighbour_weight: float  # Multiplies the weights of the neighbours' cells.
    draw_exponent: float  # A word is drawn in proportion to this power of its number of cells.
    centre_exponent: float  # Likewise for its share in the mean vector, which training holds in place.
    order_length: float  # Multiplies the order coordinates when the vectors are whitened.


_MATRIX = BySize(10.0, 0.085, 0.05, 0.015, 1.0, 0.7, 1.4, 1.0)
_TEXTS = {
    30_000: BySize(10.0, 0.085, 0.08, 0.08, 0.25, 0.6, 1.0, 1.0),
    300_000: BySize(10.0, 0.085, 0.08, 0.02, 0.25, 0.6, 1.0, 1.0),
    1_000_000: BySize(10.0, 0.085, 0.08, 0.02, 0.25, 0.6, 1.0, 1.0),
    17_000_000: BySize(15.0, 0.085, 0.06, 0.008, 1.0, 0.6, 1.2, 1.1),
    200_000_000: BySize(12.0, 0.06, 0.015, 0.002, 1.0, 0.6, 0.9, 0.89),
}
_WHITENING = {2_000_000: 0.0, 17_000_000: 0.16, 200_000_000: 0.27}


def whitening_for(n_tokens: float | None) -> float:
    """Its strength. In a small text, the weak directions that it would bring out are mostly noise."""
    return round(float(np.interp(math.log(n_tokens or 1), np.log(list(_WHITENING)), list(_WHITENING.values()))), 3)


def by_size(n_tokens: float | None) -> BySize:
    """Straight between logarithms, and level beyond the ends. Two digits are the same on every platform."""
    if n_tokens is None:
        return _MATRIX
    sizes = list(_TEXTS)
    above = min(max(bisect(sizes, n_tokens), 1), len(sizes) - 1)
    small, large = sizes[above - 1 : above + 1]
    share = math.log(min(max(n_tokens, small), large) / small) / math.log(large / small)
    return BySize._make(float(f"{a ** (1 - share) * b**share:.2g}") for a, b in zip(_TEXTS[small], _TEXTS[large]))
