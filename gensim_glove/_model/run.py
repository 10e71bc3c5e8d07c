"""One call to `train`: its epochs, when they end, and when the model and its callbacks get to see them."""

import logging
import time
from collections.abc import Callable, Hashable, Iterable
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from gensim_glove._base.advice import advise
from gensim_glove._base.arrays import Floats
from gensim_glove._base.progress import Stage
from gensim_glove._base.threads import Threads
from gensim_glove._counts.counter import Counter
from gensim_glove._counts.record import require_pairs
from gensim_glove._model.backends import open_counter, open_trainer
from gensim_glove._model.growth import is_reordered
from gensim_glove._model.newcomers import start_from_contexts
from gensim_glove._model.preparation import Prepared
from gensim_glove._model.transaction import Transaction
from gensim_glove._model.weights import Weights, locks_of, uses_of
from gensim_glove._settings import Settings
from gensim_glove._training.checkpoint import Progress, alone_in
from gensim_glove._training.diagnosis import warn_if_nothing_was_learnt
from gensim_glove._training.fitting import Fitted, fit
from gensim_glove._training.packing import Packing
from gensim_glove._training.row_statistics import RowStatistics
from gensim_glove._training.state import State
from gensim_glove._training.trainer import Trainer
from gensim_glove._training.whitening import fit_whitening, whiten

logger = logging.getLogger(__name__)

_SET_BY_A_CALL = "alpha", "min_alpha", "min_alpha_yet_reached", "epochs"


class Run:
    """`is_new` says that the model is still in its constructor, so that nobody can be left holding it after Ctrl-C."""

    _prepared: Prepared

    def __init__(self, model: Word2Vec, weights: Weights, callbacks: Iterable[CallbackAny2Vec], is_new: bool) -> None:
        self._model, self._weights, self._callbacks, self._is_new = model, weights, list(callbacks), is_new
        self._transaction = Transaction(model, weights, provisional=_SET_BY_A_CALL)
        self._keys: list[Hashable] = []
        self._epoch_seconds: list[float] = []
        self._should_stop = False

    def stop(self) -> None:
        self._should_stop = True

    def train(self, prepare: Callable[[Counter], Prepared], held: ExitStack) -> tuple[int, int]:
        """Return Word2Vec's two totals of words. `held` has the model's lock, and can let go of it in between."""
        self._held = held
        try:
            with alone_in(self._model.checkpoint), self._transaction:
                n_epochs = self._count_and_fit(prepare)
        except BaseException:
            if self._transaction.is_committed and not self._is_new:
                self._finish_vectors()
            raise
        n_words, n_raw_words = self._prepared.totals
        del self._prepared  # Frees the counts.
        self._finish_vectors()
        if self._transaction.is_committed:
            self._notify("on_train_end")
        return n_epochs * n_words, n_epochs * n_raw_words

    def _count_and_fit(self, prepare: Callable[[Counter], Prepared]) -> int:
        model, weights, started = self._model, self._weights, time.perf_counter()
        with open_counter(Settings.of(model)) as counter:
            self._prepared = prepare(counter)
        grid, model.running_training_loss = self._prepared.grid, 0.0
        if weights.state.n_epochs and not grid.n_cells:
            # A stream of new documents must survive one batch of unknown words, as it does with Word2Vec.
            advise("Nothing was learnt: no two words of the vocabulary share a sentence of this corpus.")
            return model.epochs
        require_pairs(grid.stripes)
        weights.take_over(start_from_contexts(weights.state, grid, locks_of(model.wv)), model.wv)
        self._keys, is_first, counted = weights.keys, not weights.state.n_epochs, time.perf_counter()
        weights.is_unfinished |= is_first
        with open_trainer(Settings.of(model)) as trainer:
            statistics = RowStatistics.of(grid, Settings.of(model), trainer) if grid.plan.shape.is_batched else None
            n_epochs = len(self._run_epochs(statistics, trainer).losses)
            if grid.plan.whitening and n_epochs:
                self._whiten(trainer.threads)
        seconds = time.perf_counter() - started
        totals = model.train_count + 1, model.total_train_time + seconds

        def count_the_call() -> None:
            (model.train_count, model.total_train_time), weights.bookmark, weights.is_unfinished = totals, None, False

        self._transaction.commit(count_the_call)
        model.add_lifecycle_event(
            "train",
            msg=f"{n_epochs} epochs on {self._prepared.totals[1]} raw words took {seconds:.1f}s",
            plan=str(grid.plan),
            n_cells=grid.n_cells,
            n_stripes=grid.plan.shape.n_stripes,
            kernel=trainer.variant,
            counting_seconds=round(counted - started, 4),
            epoch_seconds=[round(seconds, 4) for seconds in self._epoch_seconds],
        )
        if self._epoch_seconds and not self._should_stop:
            warn_if_nothing_was_learnt(weights.state, grid.plan, Settings.of(model), statistics, weights.unit, is_first)
        return n_epochs

    def _run_epochs(self, statistics: RowStatistics | None, trainer: Trainer) -> Progress:
        grid, checkpoint, resumption, *_ = self._prepared
        logger.info("training on %i pairs of words; plan: %s", grid.n_cells, grid.plan)
        logger.debug("in %i stripes with the %s kernel", len(grid.stripes), trainer.variant)
        self._notify("on_train_begin")
        settings = Settings.of(self._model)
        progress = resumption.progress if resumption else Progress([], 0.0, settings.alpha, False, None)
        if resumption:
            state = resumption.state if resumption.new_losses else self._state()
            self._commit(state, progress, [*self._model.loss_history, *resumption.new_losses])
        total, done = settings.epochs * grid.n_cells, len(progress.losses) * grid.n_cells
        with Stage("training", total, "pairs", settings.progress, done) as stage:
            while not self._is_over(progress, settings):
                self._notify("on_epoch_begin")
                progress = self._run_until_seen(progress, statistics, trainer, stage)
                self._notify("on_epoch_end")
                state, settings = self._state(), Settings.of(self._model)
                if checkpoint is not None:
                    stopped = progress.stopped or self._should_stop
                    checkpoint.write_epoch(progress._replace(alpha=settings.alpha, stopped=stopped), state)
        return progress

    def _run_until_seen(
        self, progress: Progress, statistics: RowStatistics | None, trainer: Trainer, stage: Stage
    ) -> Progress:
        """Run at least one epoch, and commit the last. After Ctrl-C that is the last to have finished."""
        grid, checkpoint, *_ = self._prepared
        state, settings, n_before = self._state(), Settings.of(self._model), len(progress.losses)
        hooks = (_has(callback, hook) for callback in self._callbacks for hook in ("on_epoch_begin", "on_epoch_end"))
        history, is_watched = list(self._model.loss_history), any(hooks) or checkpoint is not None
        overwrite = self._is_new and not self._callbacks and not is_watched

        def commit(fitted: Fitted, progress: Progress) -> None:
            losses = progress.losses[n_before:]
            advanced = replace(state, n_epochs=state.n_epochs + len(losses))
            self._commit(advanced, progress, history + losses, fitted.writer())

        def report(share: float) -> None:
            stage.advance_to(round((len(progress.losses) + share) * grid.n_cells))

        packing = Packing(grid.plan, settings, self._rates(), uses_of(self._model.wv))
        last, started = None, time.perf_counter()
        try:
            for fitted in fit(state, grid, statistics, packing, trainer, report, overwrite):
                last = fitted, (progress := _after(progress, fitted.loss, grid.n_cells, settings))
                self._epoch_seconds.append(time.perf_counter() - started)
                status = f"epoch {len(progress.losses)}/{settings.epochs}, loss {fitted.loss:.6f}"
                logger.info("%s, %.0f pairs/s", status, grid.n_cells / self._epoch_seconds[-1])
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
            if checkpoint is not None:
                checkpoint.clear_if_unused()
            raise
        return progress

    def _commit(
        self, state: State, progress: Progress, history: list[float], write: Callable[[State], None] | None = None
    ) -> None:
        model, checkpoint = self._model, self._prepared.checkpoint

        def apply() -> None:
            if write is not None:
                write(state)
            self._weights.take_over(state, model.wv)
            self._weights.bookmark = checkpoint.bookmark(progress) if checkpoint else None
            model.loss_history, model.running_training_loss, model.alpha = history, progress.total_loss, progress.alpha

        self._transaction.commit(apply)

    def _whiten(self, threads: Threads) -> None:
        """Locked words stay as they are, so the others may change the less, the more are locked."""
        wv, plan, plain, locks = self._model.wv, self._prepared.grid.plan, self._state(), locks_of(self._model.wv)
        is_free = plain.parameters.is_trained & (True if locks is None else locks > 0)
        matrices = fit_whitening(plain.visible, plan, uses_of(wv), is_free[plan.indices].mean())
        state = replace(plain, whitening=matrices, visible=np.empty_like(plain.visible))

        def apply() -> None:
            whiten(state, plain.visible, is_free, threads)
            self._weights.take_over(state, wv)

        self._transaction.commit(apply)

    def _rates(self) -> Floats | None:
        """Callbacks may change the locks between epochs."""
        locks, rates = locks_of(self._model.wv), self._prepared.grid.plan.rates
        return locks if rates is None else rates if locks is None else rates * locks

    def _state(self) -> State:
        """With the callbacks' edits."""
        if is_reordered(self._weights.state, self._keys, self._model.wv):
            raise RuntimeError("A callback has reordered the words of model.wv. Do that before or after training.")
        return self._weights.with_edits(self._model.wv)

    def _is_over(self, progress: Progress, settings: Settings) -> bool:
        return progress.stopped or len(progress.losses) >= settings.epochs or self._should_stop

    def _notify(self, hook: str) -> None:
        """Without the lock, since a callback may wait for another thread that saves, copies or pickles the model."""
        for callback in [each for each in self._callbacks if _has(each, hook)]:
            self._finish_vectors()
            try:
                self._held.close()
                getattr(callback, hook)(self._model)
            finally:
                self._held.enter_context(self._model._lock)

    def _finish_vectors(self) -> None:
        with Transaction(self._model, self._weights):
            self._model.wv = self._weights.finish(self._model.wv, Settings.of(self._model))


def _has(callback: CallbackAny2Vec, hook: str) -> bool:
    return getattr(getattr(callback, hook), "__func__", None) is not getattr(CallbackAny2Vec, hook)


def _after(progress: Progress, loss: float, n_cells: int, settings: Settings) -> Progress:
    losses, last, tol = [*progress.losses, loss], progress.last_loss, settings.tol
    if is_level := tol is not None and last is not None and abs(last - loss) < tol * last:
        logger.info("stopping after epoch %i: the loss changed by less than tol=%g of itself", len(losses), tol)
    return Progress(losses, progress.total_loss + loss * n_cells, settings.alpha, is_level, loss)
