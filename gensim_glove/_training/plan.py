"""How one call trains. All that depends on the update, the counts and the model's past is decided here."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from gensim_glove._counts.shape import N_NEIGHBOURS, Shape, count_stripes
from gensim_glove._counts.stripes import Stripe
from gensim_glove._settings import Settings
from gensim_glove._training.by_size import BySize, by_size
from gensim_glove._training.state import State

_MOST_ORDER_COORDINATES, _DIMENSIONS_FOR_EACH = 4, 8
_FEW_CELLS = 4_000_000  # Below this many, an epoch makes several passes.
_MAX_PASSES = 64
_THINNING, _LEAST_DRAWS = 0.6, 0.45  # With many cells. In between, an effort moves from whole to this.
_THINNED_EPOCHS = 5  # Whoever asks for more than the default wants quality rather than speed.


class Effort(NamedTuple):
    """What an epoch does. Whatever it leaves out, the weights of the rest make up for."""

    n_passes: int
    thinning: float  # A light cell is visited in a share of the epochs: its weight to this power.
    draw_share: float  # Of `zero_pairs`.

    @property
    def rate_share(self) -> float:
        """Fewer and heavier pairs make steps noisier."""
        return self.draw_share**0.65


WHOLE = Effort(1, 0.0, 1.0)


class Evidence(Protocol):
    """The text or counts of a call, in the model's vocabulary."""

    present: NDArray[np.intp]  # The words that it has, ascending.
    has_neighbours: bool
    size: float | None  # In tokens; None for a user's matrix.
    share: float  # Its part of all the text behind the vocabulary.
    reviewed: float  # Of that text, the part that it goes over again. It is 0 but in a review of updates.

    def is_symmetric(self) -> bool: ...

    def has_two_sides(self) -> bool:
        """Whether words meet mostly those of another kind, as users and films do."""


@dataclass(frozen=True)
class Plan:
    shape: Shape
    words: NDArray[np.intp] | None = None  # The model's index of each word, ascending; None if the call has them all.
    order_size: int = 0  # So many of the first coordinates of a tied vector are trained by its neighbours alone.
    sized: BySize = by_size(None)
    pass_share: float = 0.0  # Of the extra passes that few cells get.
    is_centred: bool = False  # Whether the mean vector is held in place.
    reviewed: float = 0.0

    @classmethod
    def of(cls, settings: Settings, n_words: int, state: State, evidence: Evidence) -> "Plan":
        words = evidence.present if 0 < len(evidence.present) < n_words else None
        is_tied = may_tie(settings, state) and evidence.is_symmetric()
        # A model's first counts decide: a few later ones must not untie what the rest have taught.
        is_tied = is_tied and bool(state.n_epochs or not evidence.has_two_sides())
        n_beside = count_neighbours(settings, n_words) if is_tied and evidence.has_neighbours else 0
        if words is not None:
            n_words, n_beside = len(words), int(np.searchsorted(words, n_beside))
        shape = Shape(n_words, count_stripes(n_words), not settings.is_per_coordinate, is_tied, n_beside)
        # Coordinates that have learnt word order stay out of the window's pairs, also in counts that have none.
        has_order = n_beside or (is_tied and state.neighbours.is_trained.any())
        # Pretrained vectors have a use for every coordinate.
        order_size = count_order_coordinates(settings.vector_size) if has_order and not state.anchors.size else 0
        # Many passes over a few new sentences would undo what the rest of the text has taught.
        pass_share = evidence.share * shape.is_batched
        plan = cls(shape, words, order_size, by_size(evidence.size), pass_share, is_tied, evidence.reviewed)
        leaves_some_out = words is not None and np.delete(state.parameters.is_trained, words).any()
        return plan.among_fixed_words() if leaves_some_out else plan

    def among_fixed_words(self) -> "Plan":
        """Words that sit a call out, or are locked, would be left behind by a shift or by many passes."""
        return replace(self, pass_share=0.0, is_centred=False)

    def among_anchors(self) -> "Plan":
        """They hold the space in place, and need fewer passes than a new model."""
        return replace(self, pass_share=self.pass_share / 3, is_centred=False)

    @property
    def indices(self) -> NDArray[np.intp]:
        return np.arange(self.shape.n_words) if self.words is None else self.words

    def effort_for(self, n_cells: int, epoch: int) -> Effort:
        passes = math.sqrt(_FEW_CELLS / n_cells)
        if passes >= 1 or not self.is_centred or epoch >= _THINNED_EPOCHS:
            return WHOLE._replace(n_passes=max(math.ceil(self.pass_share * min(math.ceil(passes), _MAX_PASSES)), 1))
        draw_share = max(round((_FEW_CELLS / n_cells) ** (1 / 3), 2), _LEAST_DRAWS)
        return Effort(1, _THINNING * (1 - draw_share) / (1 - _LEAST_DRAWS), draw_share)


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


def count_neighbours(settings: Settings, n_words: int) -> int:
    """So many first words have parameters as neighbours."""
    return 0 if settings.is_per_coordinate else min(N_NEIGHBOURS, n_words)


def count_order_coordinates(vector_size: int) -> int:
    return min(_MOST_ORDER_COORDINATES, vector_size // _DIMENSIONS_FOR_EACH)
