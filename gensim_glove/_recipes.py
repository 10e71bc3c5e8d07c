"""The constants that decide a result, by version. docs/method.md explains them.

A released recipe never changes: models and checkpoints store its version, and tests/data/recipes pins its vectors. To
change a result, add a recipe. A new field takes, in the older recipes, the value that leaves them as they were.
"""

import math
from bisect import bisect
from dataclasses import dataclass, replace
from typing import Any

from gensim_glove._base import checks

MAX_WORDS = 100_000_000  # Keeps the numbers within a stripe to 16 bits.


@dataclass(frozen=True)
class Defaults:
    """Of the settings that a model may work out for itself, or on which recipes differ."""

    vector_size: int
    min_count: int
    x_max: float
    zero_pairs: float
    zero_weight: float
    zero_count: float
    weight_decay: float


@dataclass(frozen=True)
class Newcomers:
    """How words that training has not seen start from their contexts. See newcomers.py."""

    max_examples: int  # Known words from which the map is learnt.
    full_example: int  # With so many distinct contexts, one of them has its full weight.
    half_trusted: tuple[int, int, int]  # With so many, the mean of the window, or of either neighbour, is halved.
    scales: tuple[float, float, float]  # Of those three means.
    trust_exponent: int  # Trust is this power of the share of known contexts: the word's, times the text's.
    row_sum: float  # AdaGrad's sum starts at this, times the cube of the trust.


@dataclass(frozen=True)
class BySize:
    """What follows the size of a text, with a value for each of `n_tokens`. See docs/method.md."""

    n_tokens: tuple[int, ...]
    x_max: tuple[float, ...]
    zero_weight: tuple[float, ...]
    zero_count: tuple[float, ...]
    weight_decay: tuple[float, ...]
    neighbour_weight: tuple[float, ...]
    draw_exponent: tuple[float, ...]
    centre_exponent: tuple[float, ...]

    def at(self, n_tokens: float) -> dict[str, Any]:
        """Straight between logarithms, and level beyond the ends. Two digits are the same on every platform."""
        above = min(max(bisect(self.n_tokens, n_tokens), 1), len(self.n_tokens) - 1)
        small, large = self.n_tokens[above - 1 : above + 1]
        share = math.log(min(max(n_tokens, small), large) / small) / math.log(large / small)
        rows = {name: row for name, row in vars(self).items() if name != "n_tokens"}
        return {name: float(f"{row[above - 1] ** (1 - share) * row[above] ** share:.2g}") for name, row in rows.items()}


@dataclass(frozen=True)
class Recipe:
    version: int
    defaults: Defaults

    # Word2Vec draws a new sample every epoch; counts are made once. With no floor under the threshold, a small corpus
    # would lose most of its text for good.
    min_sample_threshold: int
    # 1/d is exact in units of 1/lcm(1..window). Beyond this window it is rounded, to leave room for sums of 7e10.
    exact_window: int
    # More stripes give more parallel work and better use of the cache, but shorter runs of one word's cells.
    stripe_divisor: int

    # Per-row AdaGrad wants larger rates than Word2Vec's SGD; these make the `alpha` that people paste the right one.
    rate_per_alpha: float
    bias_rate_per_alpha: float
    row_sum_start: float
    damping: float  # A step is at most 1 / (this x the curvature).
    start_divisor: float  # A wider start than Stanford's makes per-row AdaGrad less sensitive to its rate.
    start_bias: float  # With zero-count pairs most targets are negative, which the vectors should not have to learn.

    pretrains_later_words: bool  # Whether words that join an existing vocabulary get their pretrained vectors.
    skips_absent_words: bool  # Whether the grid has just the words of the text, or all of the vocabulary.
    follows_unit: bool  # Whether the defaults that are counts are scaled to those of a user's matrix.
    n_laps: int  # See schedule.py.
    # Whether mirrored blocks fall into different rounds, and single cells end with the frequent words. With both, the
    # paper's model scores as it does from Stanford's shuffled file.
    mixes_order: bool

    # Under per-row AdaGrad: train in batches, with one vector a word where the counts are symmetric.
    ties_vectors: bool
    # The rest applies only then.
    n_neighbours: int = 0  # The first words of the vocabulary that are contexts as left and right neighbours too.
    neighbour_weight: float = 1.0  # Multiplies the weights of their cells.
    max_order_size: int = 0  # Coordinates that only they train,
    max_order_share: float = 0.0  # but no more than this part of a vector.
    draw_exponent: float = 0.0  # A word is drawn in proportion to this power of its number of cells.
    centre_exponent: float = 0.0  # Likewise for its share in the mean vector, which training holds in place.
    rate_factors: tuple[float, ...] = ()  # For the first epochs. The last goes on.
    few_cells: int = 0  # Below this many, an epoch makes several passes.
    max_passes: int = 0
    newcomers: Newcomers | None = None  # Otherwise they start at random.

    by_size: BySize | None = None

    def for_size(self, n_tokens: float | None) -> "Recipe":
        """The values for a text of this size. A matrix has none, and keeps the recipe's own."""
        if self.by_size is None or n_tokens is None:
            return self
        values = self.by_size.at(n_tokens)
        defaults = {name: values.pop(name) for name in vars(self.defaults) if name in values}
        return replace(self, defaults=replace(self.defaults, **defaults), **values)

    def rate_factor(self, epoch: int) -> float:
        return self.rate_factors[min(epoch, len(self.rate_factors) - 1)]

    def order_size(self, vector_size: int) -> int:
        return min(self.max_order_size, int(self.max_order_share * vector_size))

    def count_passes(self, n_cells: int) -> int:
        return min(math.ceil(math.sqrt(self.few_cells / n_cells)), self.max_passes)

    def count_stripes(self, n_words: int) -> int:
        if n_words > MAX_WORDS:
            raise ValueError(f"The vocabulary has {n_words:,} words; the limit is {MAX_WORDS:,}. Raise min_count.")
        return 1 << (math.isqrt(n_words) // self.stripe_divisor).bit_length()


_FIRST = Recipe(
    version=1,
    defaults=Defaults(
        vector_size=100, min_count=5, x_max=10.0, zero_pairs=1.5, zero_weight=0.1, zero_count=0.05, weight_decay=0.015
    ),
    min_sample_threshold=200,
    exact_window=22,
    stripe_divisor=6,
    rate_per_alpha=9.0,
    bias_rate_per_alpha=9.0,
    row_sum_start=0.1,
    damping=2.0,
    start_divisor=2.0,
    start_bias=-1.0,
    pretrains_later_words=False,
    skips_absent_words=False,
    follows_unit=False,
    n_laps=1,
    mixes_order=False,
    ties_vectors=False,
)
_SECOND = replace(
    _FIRST,
    version=2,
    defaults=replace(_FIRST.defaults, zero_pairs=2.25, zero_weight=0.085),
    bias_rate_per_alpha=5.0,
    row_sum_start=1.0,
    pretrains_later_words=True,
    skips_absent_words=True,
    follows_unit=True,
    n_laps=4,
    mixes_order=True,
    ties_vectors=True,
    n_neighbours=4096,
    max_order_size=4,
    max_order_share=0.125,
    draw_exponent=0.7,
    centre_exponent=1.4,
    rate_factors=(1.0, 1.0, 0.8, 0.6, 0.4),
    few_cells=4_000_000,
    max_passes=64,
    newcomers=Newcomers(
        max_examples=8192,
        full_example=150,
        half_trusted=(20, 3, 3),
        scales=(1.0, 0.4, 0.4),
        trust_exponent=3,
        row_sum=100.0,
    ),
    by_size=BySize(
        n_tokens=(1_000_000, 17_000_000, 200_000_000),
        x_max=(10.0, 10.0, 20.0),
        zero_weight=(0.085, 0.085, 0.06),
        zero_count=(0.08, 0.04, 0.015),
        weight_decay=(0.02, 0.008, 0.002),
        neighbour_weight=(0.25, 1.0, 1.0),
        draw_exponent=(0.6, 0.6, 0.3),
        centre_exponent=(1.0, 1.7, 2.5),
    ),
)

RECIPES = {recipe.version: recipe for recipe in (_FIRST, _SECOND)}
NEWEST = RECIPES[max(RECIPES)]

PAPER = {
    "alpha": 0.05,
    "window": 10,
    "sample": 0,
    "distance_weighting": "harmonic",
    "x_max": 100.0,
    "adagrad": "coordinate",
    "zero_pairs": 0.0,
    "weight_decay": 0.0,
}


def paper_epochs(vector_size: int) -> int:
    return 50 if vector_size < 300 else 100


def find_recipe(version: object) -> Recipe:
    if (number := checks.integer("recipe", version)) not in RECIPES:
        raise ValueError(f"recipe={number} is unknown: this release has 1 to {NEWEST.version}. Upgrade gensim_glove.")
    return RECIPES[number]
