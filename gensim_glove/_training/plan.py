"""How one call trains. Every choice is made here, once, and the log states it.

Amounts follow the size of the data smoothly. No size and no lock switches the method, but locked words weaken
the whitening by their share.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.arrays import Floats
from gensim_glove._counts.shape import N_NEIGHBOURS, Shape, count_stripes
from gensim_glove._counts.stripes import Stripe
from gensim_glove._settings import Settings
from gensim_glove._text.vocabulary import Uses
from gensim_glove._training.by_size import BySize, by_size, whitening_for
from gensim_glove._training.state import State

_MOST_ORDER_COORDINATES, _DIMENSIONS_FOR_EACH = 4, 8
_FEW_CELLS = 4_000_000  # With fewer, an epoch makes several passes. With more, it skips some of the light cells.
_MAX_PASSES = 64
_RATE_EXPONENT = 0.2  # AdaGrad's sums already slow down a word that has been trained on much text.
_ANCHORED_PASSES = 1 / 3  # Pretrained vectors need fewer than a new model.
_THINNING, _LEAST_DRAWS = 0.6, 0.45  # With very many cells. In between, an effort moves from whole to this.
_THINNED_EPOCHS = 5  # Whoever asks for more than the default wants quality rather than speed.


class Effort(NamedTuple):
    """What an epoch does. It may skip some pairs. The others then weigh more, so the expected loss is the same."""

    n_passes: int = 1
    thinning: float = 0.0  # A light cell is visited in a share of the epochs: its weight to this power.
    draw_share: float = 1.0  # Of `zero_pairs`.

    @classmethod
    def of(cls, n_cells: int, pass_share: float, may_skip: bool) -> "Effort":
        scarcity = _FEW_CELLS / max(n_cells, 1)
        n_passes = math.ceil(pass_share * min(math.ceil(math.sqrt(scarcity)), _MAX_PASSES))
        draw_share = min(max(round(scarcity ** (1 / 3), 2), _LEAST_DRAWS), 1) if may_skip else 1
        return cls(max(n_passes, 1), _THINNING * (1 - draw_share) / (1 - _LEAST_DRAWS), draw_share)

    @property
    def rate_share(self) -> float:
        """Fewer and heavier pairs make steps noisier."""
        return self.draw_share**0.65


class Evidence(Protocol):
    """The text or counts of a call, in the model's vocabulary."""

    present: NDArray[np.intp]  # The words that it has, ascending.
    frequencies: Uses | None  # Of each word of the model; None for a user's matrix.
    size: float | None  # In tokens; likewise.
    has_neighbours: bool

    def is_symmetric(self) -> bool: ...

    def has_two_sides(self) -> bool:
        """Whether words meet mostly those of another kind, as users and films do."""


def shape_for(evidence: Evidence, settings: Settings, state: State, n_words: int) -> Shape:
    """The part of a plan that counting must know. The grid has just the words of this call."""
    is_tied = may_tie(settings, state) and evidence.is_symmetric()
    # A model's first counts decide: a few later ones must not untie what the rest have taught.
    is_tied = is_tied and bool(state.n_epochs or not evidence.has_two_sides())
    n_beside = count_neighbours(settings, n_words) if is_tied and evidence.has_neighbours else 0
    n_words, n_beside = len(evidence.present), int(np.searchsorted(evidence.present, n_beside))
    return Shape(n_words, count_stripes(n_words), not settings.is_per_coordinate, is_tied, n_beside)


@dataclass(frozen=True)
class Plan:
    shape: Shape
    words: NDArray[np.intp] | None = None  # The model's index of each word, ascending; None if they are the first.
    order_size: int = 0  # So many of the first coordinates of a tied vector are trained by its neighbours alone.
    sized: BySize = by_size(None)
    effort: Effort = Effort()
    rates: Floats | None = None  # Of each word of the model, before any lock; None if all are 1.
    has_computed_start: bool = False
    is_centred: bool = False  # Whether the mean vector is held in place.
    whitening: float = 0.0  # Its strength. The first call to finish fixes it, so that later ones move no other word.

    @classmethod
    def of(
        cls,
        evidence: Evidence,
        shape: Shape,
        n_cells: int,
        settings: Settings,
        state: State,
        all_uses: Uses | None,
        is_unfinished: bool,
    ) -> "Plan":
        """`all_uses` counts each word in all the text behind a model that has been trained before; else it is None.

        `is_unfinished` says that its first training was interrupted, and so has not settled the whitening.
        """
        # Coordinates that have learnt word order stay out of the window's pairs, also in counts that have none.
        has_order = shape.n_neighbours or (shape.is_tied and state.neighbours.is_trained.any())
        most = min(_MOST_ORDER_COORDINATES, settings.vector_size // _DIMENSIONS_FOR_EACH)
        # Pretrained vectors have a use for every coordinate.
        order_size = most if has_order and not state.anchors.size else 0
        # A little new text must not undo what the rest has taught.
        text_share, rates = _shares(evidence.frequencies, all_uses) if shape.is_batched else (0.0, None)
        is_anchored = state.is_anchored(settings)
        is_centred = shape.is_tied and not is_anchored  # Anchors hold the space in place by themselves.
        may_whiten = (all_uses is None or is_unfinished) and not (state.anchors.size or state.whitening.size)
        return cls(
            shape,
            None if evidence.present.max(initial=-1) < shape.n_words else evidence.present,
            order_size,
            by_size(evidence.size),
            Effort.of(n_cells, math.sqrt(text_share) * (_ANCHORED_PASSES if is_anchored else 1), is_centred),
            rates,
            is_centred and state.is_random,
            is_centred,
            whitening_for(evidence.size) if shape.is_tied and may_whiten else 0.0,
        )

    @property
    def indices(self) -> NDArray[np.intp]:
        return np.arange(self.shape.n_words) if self.words is None else self.words

    def effort_in(self, epoch: int) -> Effort:
        return self.effort if epoch < _THINNED_EPOCHS else Effort(self.effort.n_passes)

    def __str__(self) -> str:
        shape, effort = self.shape, self.effort
        rate = 1 if self.rates is None else self.rates[self.indices].mean()
        choices = [
            f"{shape.n_words} words with {'one vector' if shape.is_tied else 'two vectors'} each",
            f"word order from {shape.n_neighbours} neighbours in {self.order_size} coordinates",
            f"start from {'eigenvectors' if self.has_computed_start else 'the present vectors'}",
            f"passes an epoch: {effort.n_passes}",
            f"draws in a model's first {_THINNED_EPOCHS} epochs: {effort.draw_share:.0%}",
            f"mean rate of a word: {rate:.2g}",
            f"mean vector {'held' if self.is_centred else 'free'}",
            f"new whitening: {self.whitening:g}",
        ]
        return "; ".join(choices)


class Grid(NamedTuple):
    """The counts of a call, in the form that its plan's kernel reads."""

    plan: Plan
    stripes: list[Stripe]

    @property
    def n_cells(self) -> int:
        """Of the whole matrix, without neighbours."""
        return sum(stripe.n_cells for stripe in self.stripes)


def may_tie(settings: Settings, state: State) -> bool:
    """Sides that were trained apart stay apart: their mean would keep `wv`, but spoil every prediction."""
    return not settings.is_per_coordinate and bool(settings.symmetric) and not state.parameters.has_two_sides


def _shares(uses: Uses | None, all_uses: Uses | None) -> tuple[float, Floats | None]:
    """This text's share of all the text, and each word's rate, from its share of that word's uses."""
    if uses is None or all_uses is None or (uses >= all_uses).all():
        return 1.0, None
    rates = np.power(np.minimum(uses / np.maximum(all_uses, 1), 1), _RATE_EXPONENT, dtype=np.float32)
    return min(uses.sum() / all_uses.sum(), 1.0), rates


def count_neighbours(settings: Settings, n_words: int) -> int:
    """So many first words have parameters as neighbours."""
    return 0 if settings.is_per_coordinate else min(N_NEIGHBOURS, n_words)
