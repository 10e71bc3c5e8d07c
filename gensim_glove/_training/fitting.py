"""Fitting: from a state, counts, settings and a trainer to the epochs that follow. It changes none of them."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from gensim_glove._counts.stripes import Stripe
from gensim_glove._settings import GloVeSettings
from gensim_glove._training.objective import Objective
from gensim_glove._training.schedule import list_tasks
from gensim_glove._training.slabs import Layout, largest_norm2
from gensim_glove._training.state import Floats, State, random_for
from gensim_glove._training.trainer import Job, Trainer

# A run has diverged when its loss is this many times what knowing nothing would cost.
_DIVERGED = 4
_START_ERROR2 = 5  # Allows for the starting biases, which a few small counts cannot outweigh.
_LARGEST_GROWTH = 1e4  # of a squared length; catches a blow-up too late in the last epoch to show in its loss


@dataclass(frozen=True)
class Fitted:
    """The end of an epoch."""

    loss: float  # The mean of a cell.
    _number: int
    _held: Any
    _layout: Layout
    _trainer: Trainer
    _norm2_limit: float

    def writer(self) -> Callable[[State], None]:
        """Fetch and check the result. The function returned puts it into the arrays of the state it came from."""
        slabs, each = self._trainer.fetch(self._held), self._trainer.threads.map
        if not largest_norm2(slabs, self._layout.settings.vector_size, each) <= self._norm2_limit:
            raise _divergence_error(self._number, self.loss, self._layout.settings)
        return lambda state: self._layout.unpack(slabs, state, each)


def fit(
    state: State,
    stripes: Sequence[Stripe],
    settings: GloVeSettings,
    trainer: Trainer,
    locks: Floats | None = None,
    advance: Callable[[int], None] = lambda n_cells: None,
    overwrite: bool = False,
) -> Iterator[Fitted]:
    """Yield epoch after epoch. With `overwrite`, which saves a copy, starting an epoch spoils the one before."""
    layout, objective, each = Layout(len(stripes), settings, locks), Objective.of(settings), trainer.threads.map
    held = layout.pack(state, each)
    start_norm2 = largest_norm2(held, settings.vector_size, each)
    for epoch in count(state.n_epochs):
        tasks = list_tasks(len(stripes), int(random_for(settings.seed, 1, epoch).integers(2**62)))
        held, totals = trainer.run(held, Job(stripes, tasks, objective), advance, overwrite or epoch == state.n_epochs)
        # An exact sum does not depend on the order in which the blocks finished.
        n_cells, loss, null_loss, weight = map(math.fsum, totals.T.tolist())
        if not loss <= _DIVERGED * (null_loss + weight * (_START_ERROR2 + start_norm2**2)):
            raise _divergence_error(epoch + 1, loss / n_cells, settings)
        yield Fitted(loss / n_cells, epoch + 1, held, layout, trainer, _LARGEST_GROWTH * (1 + start_norm2))


def _divergence_error(epoch: int, loss: float, settings: GloVeSettings) -> FloatingPointError:
    return FloatingPointError(
        f"Training diverged in epoch {epoch}, with a loss of {loss:.3g}. "
        f"Lower alpha={settings.alpha:g}; the usual values are 0.025 to 0.05."
    )
