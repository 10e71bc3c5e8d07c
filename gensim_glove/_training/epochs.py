"""The epochs of one call to `train`: when they end, and when the owner of the state gets to see them."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

from gensim_glove._base.progress import Stage
from gensim_glove._counts.grid import Grid
from gensim_glove._settings import GloVeSettings
from gensim_glove._training.checkpoint import Checkpoint, Progress
from gensim_glove._training.fitting import Fitted, fit
from gensim_glove._training.profile import Profile
from gensim_glove._training.state import Floats, State
from gensim_glove._training.trainer import Trainer

logger = logging.getLogger(__name__)


class Inputs(NamedTuple):
    state: State
    settings: GloVeSettings
    locks: Floats | None


class Owner(NamedTuple):
    """Whoever holds the state between epochs, when a callback may change anything."""

    inputs: Callable[[], Inputs]
    commit: Callable[[Callable[[], None], State, Progress], None]  # Call the function, and take the state over.
    notify: Callable[[str], None]
    wants_to_stop: Callable[[], bool]
    watches: bool  # If not, it gets the last epoch alone.
    outlives_interrupt: bool  # If not, no copy of the finished epochs need be kept for it.


@dataclass
class Epochs:
    owner: Owner
    trainer: Trainer
    grid: Grid
    checkpoint: Checkpoint | None
    seconds: list[float] = field(default_factory=list)

    def run(self) -> Progress:
        owner, checkpoint = self.owner, self.checkpoint
        shape = self._n_cells, self.grid.shape.n_stripes, self.trainer.variant
        logger.info("training on %i cells in %i stripes with the %s kernel", *shape)
        owner.notify("on_train_begin")
        progress, settings = self._resume(), owner.inputs().settings
        total, done = settings.epochs * self._n_cells, len(progress.losses) * self._n_cells
        with Stage("training", total, "cells", settings.progress, done) as stage:
            while not self._is_over(progress, settings):
                owner.notify("on_epoch_begin")
                progress = self._run_until_seen(progress, stage)
                owner.notify("on_epoch_end")
                state, settings, _ = owner.inputs()
                if checkpoint is not None:
                    stopped = progress.stopped or owner.wants_to_stop()
                    checkpoint.write_epoch(progress._replace(alpha=settings.alpha, stopped=stopped), state)
        return progress

    @cached_property
    def _profile(self) -> Profile | None:
        return Profile.of(self.grid, self.owner.inputs().settings, self.trainer) if self.grid.shape.is_batched else None

    @cached_property
    def _n_cells(self) -> int:
        return self.grid.n_cells

    def _resume(self) -> Progress:
        state, settings, _ = self.owner.inputs()
        if self.checkpoint is None or not (resumed := self.checkpoint.resume(state, settings.epochs)):
            return Progress([], 0.0, settings.alpha, False)
        progress, n_held, write = resumed
        self.owner.commit(write, state.after(progress.losses[n_held:]), progress)
        return progress

    def _run_until_seen(self, progress: Progress, stage: Stage) -> Progress:
        """Run at least one epoch, and commit the last. After Ctrl-C that is the last to have finished."""
        (state, settings, locks), n_before = self.owner.inputs(), len(progress.losses)
        is_watched = self.owner.watches or self.checkpoint is not None
        overwrite = not is_watched and not self.owner.outlives_interrupt

        def commit(fitted: Fitted, progress: Progress) -> None:
            self.owner.commit(partial(fitted.writer(), state), state.after(progress.losses[n_before:]), progress)

        def report(share: float) -> None:
            stage.advance_to(round((len(progress.losses) + share) * self._n_cells))

        epochs = fit(state, self.grid, self._profile, settings, locks, self.trainer, report, overwrite)
        last, started = None, time.perf_counter()
        try:
            for fitted in epochs:
                last = fitted, (progress := self._after(progress, fitted.loss, settings))
                self.seconds.append(time.perf_counter() - started)
                status = f"epoch {len(progress.losses)}/{settings.epochs}, loss {fitted.loss:.6f}"
                logger.info("%s, %.0f cells/s", status, self._n_cells / self.seconds[-1])
                stage.annotate(status)
                if is_watched or self._is_over(progress, settings):
                    commit(*last)
                    break
                started = time.perf_counter()
        except KeyboardInterrupt:
            if last and not overwrite:
                commit(*last)
            raise
        except FloatingPointError:
            if self.checkpoint is not None:
                self.checkpoint.clear_if_unused()
            raise
        return progress

    def _after(self, progress: Progress, loss: float, settings: GloVeSettings) -> Progress:
        losses, tol = [*progress.losses, loss], settings.tol
        if is_level := tol is not None and len(losses) > 1 and abs(losses[-2] - loss) < tol * losses[-2]:
            logger.info("stopping after epoch %i: the loss changed by less than tol=%g of itself", len(losses), tol)
        return Progress(losses, progress.total_loss + loss * self._n_cells, settings.alpha, is_level)

    def _is_over(self, progress: Progress, settings: GloVeSettings) -> bool:
        return progress.stopped or len(progress.losses) >= settings.epochs or self.owner.wants_to_stop()
