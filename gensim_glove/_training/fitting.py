"""Fitting: from a state, counts, settings and a trainer to the epochs that follow. It changes none of them."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from gensim_glove._base.arrays import Floats
from gensim_glove._counting import release_free_memory
from gensim_glove._kernel import survey
from gensim_glove._settings import Settings
from gensim_glove._training.objective import Objective
from gensim_glove._training.packing import Packing
from gensim_glove._training.plan import Grid
from gensim_glove._training.row_statistics import RowStatistics
from gensim_glove._training.schedule import N_LAPS, list_tasks
from gensim_glove._training.slabs import largest_norm2
from gensim_glove._training.start import compute_start
from gensim_glove._training.state import State, random_for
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
    _packing: Packing
    _trainer: Trainer
    _norm2_limit: float

    def writer(self) -> Callable[[State], None]:
        """Fetch and check the result. The function returned puts it into the arrays of the state it came from."""
        slabs, each = self._trainer.fetch(self._held), self._trainer.threads.each
        if not largest_norm2(slabs, self._packing.settings.vector_size, each) <= self._norm2_limit:
            raise _divergence_error(self._number, self.loss, self._packing.settings)
        return lambda state: self._packing.unpack(slabs, state, each)


def fit(
    state: State,
    grid: Grid,
    statistics: RowStatistics | None,
    packing: Packing,
    trainer: Trainer,
    report: Callable[[float], None],
    overwrite: bool,
) -> Iterator[Fitted]:
    """Yield epoch after epoch. With `overwrite`, which saves a copy, starting an epoch spoils the one before."""
    settings, plan, each = packing.settings, grid.plan, trainer.threads.each
    is_new = plan.has_computed_start and not state.n_epochs
    start = compute_start(grid, statistics, settings, trainer) if statistics and is_new else []
    if start:
        release_free_memory()  # The start and the slabs together are the peak.
    held = packing.pack(state, statistics, each, start)
    del start
    start_norm2 = largest_norm2(held, settings.vector_size, each)
    # Drawn pairs pull every prediction towards their own target.
    error2 = _START_ERROR2 + start_norm2**2 + (math.log(settings.zero_count) ** 2 if settings.zero_pairs else 0)
    if plan.is_centred:
        held, mean = _survey(trainer, held)

    for epoch in count(state.n_epochs):
        effort = plan.effort_in(epoch)
        shuffles = random_for(settings.seed, 1, epoch).integers(2**62, size=effort.n_passes)
        tasks = list_tasks(plan.shape, shuffles.tolist(), N_LAPS)
        if statistics is not None:
            tasks["n_drawn"] = statistics.pairs_to_draw(tasks, settings.zero_pairs * effort.draw_share)
        job = Job(grid.stripes, tasks, Objective.of(settings, plan, epoch))
        held, totals = trainer.run(held, job, report, overwrite or epoch == state.n_epochs)
        # An exact sum does not depend on the order in which the blocks finished.
        n_cells, loss, null_loss, weight = map(math.fsum, totals.T.tolist())
        if not loss <= _DIVERGED * (null_loss + weight * error2):
            raise _divergence_error(epoch + 1, loss / n_cells, settings)
        if plan.is_centred:
            held, moved_mean = _survey(trainer, held)
            shift = moved_mean - mean
            # In the order coordinates, no one bias could make up for it both in windows and beside neighbours.
            shift[: plan.order_size] = 0
            held, mean = _survey(trainer, held, shift)
        yield Fitted(loss / n_cells, epoch + 1, held, packing, trainer, _LARGEST_GROWTH * (1 + start_norm2))


def _survey(trainer: Trainer, held: Any, shift: Floats | None = None) -> tuple[Any, Floats]:
    """Shift all vectors, and return their mean."""
    held, sums = trainer.apply(held, partial(survey, shift=shift))
    return held, np.sum(sums, axis=0)


def _divergence_error(epoch: int, loss: float, settings: Settings) -> FloatingPointError:
    return FloatingPointError(
        f"Training diverged in epoch {epoch}, with a loss of {loss:.3g}. "
        f"Lower alpha={settings.alpha:g}; the usual values are 0.025 to 0.05."
    )
