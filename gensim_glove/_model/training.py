"""One call to `train`: the counts, the epochs, and what watches them."""

import logging
import time
import zlib
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
from gensim.models.callbacks import CallbackAny2Vec

from gensim_glove._base.progress import Stage
from gensim_glove._counts.stripes import Blocks, Stripe
from gensim_glove._model.base import ModelBase
from gensim_glove._model.cooccurrence import Cooccurrence, require_pairs
from gensim_glove._training.checkpoint import Checkpoint
from gensim_glove._training.engine import Engine
from gensim_glove._training.recipe import Recipe
from gensim_glove._training.runner import Runner, Text
from gensim_glove._training.weights import Floats, Weights

logger = logging.getLogger(__name__)


class Training:
    """The model's arrays change only between epochs, so an error or Ctrl-C leaves them as they last were."""

    def __init__(self, model: ModelBase, runner: Runner, callbacks: Sequence[CallbackAny2Vec]) -> None:
        self._model, self._runner, self._callbacks = model, runner, list(callbacks)
        self._checkpoint: Checkpoint | None = None
        self._losses: list[float] = []
        self._n_published = 0
        self._total_loss = 0.0

    def run(self, source: Text | Cooccurrence) -> tuple[int, int]:
        """Train for `model.epochs`, and return Word2Vec's two counts of words."""
        model, started = self._model, time.perf_counter()
        self._make_writable()
        if isinstance(source, Cooccurrence):
            n_words = int(source.frequencies[source._new_indices(model.wv.key_to_index) >= 0].sum())
            n_raw_words = source._n_tokens
        else:
            n_words, n_raw_words = int(source.restrict_to(model.wv.key_to_index).sum()), source.n_tokens
        stripes = self._count(source)
        if model._epochs_done and not any(stripe.n_cells for stripe in stripes):
            # A stream of new documents must survive one batch of unknown words, as it does with Word2Vec.
            logger.warning("nothing was learnt: no two words of the vocabulary share a sentence of this corpus")
            model.running_training_loss = 0.0
            return model.epochs * n_words, model.epochs * n_raw_words
        require_pairs(stripes)
        self._run_epochs(Engine(self._runner, stripes))
        seconds, n_epochs = time.perf_counter() - started, len(self._losses)
        model.train_count += 1
        model.total_train_time += seconds
        model.add_lifecycle_event("train", msg=f"{n_epochs} epochs on {n_raw_words} raw words took {seconds:.1f}s")
        self._notify("on_train_end")
        return n_epochs * n_words, n_epochs * n_raw_words

    def _count(self, source: Text | Cooccurrence) -> list[Stripe]:
        model, stored = self._model, None
        if model.checkpoint is not None:
            self._checkpoint = Checkpoint(model.checkpoint, model.train_count, self._identity(source))
            stored = self._checkpoint.read_counts()
        # A cluster counts again: it can replace a lost stripe only if it knows how the stripe was made.
        if stored is not None and self._runner.is_local:
            return self._runner.convert(lambda blocks: blocks, stored)
        if isinstance(source, Cooccurrence):
            stripes = source._blocks(model.wv.key_to_index, self._runner)
        else:
            stripes = source.count(model._count_settings(), partial(Blocks.of, n_words=len(model.wv)))
        if self._checkpoint is not None and stored is None and any(stripe.n_cells for stripe in stripes):
            self._checkpoint.write_counts(stripes)
        return stripes

    def _run_epochs(self, engine: Engine) -> None:
        model, first_epoch = self._model, self._model._epochs_done
        model.running_training_loss, model._stop_requested = 0.0, False
        self._notify("on_train_begin")
        if self._checkpoint is not None and (progress := self._checkpoint.read_epoch(self._arrays(), model.epochs)):
            self._losses, self._total_loss = progress["losses"], progress["total_loss"]
            model.alpha, model._stop_requested = progress["alpha"], progress["stopped"]
            self._record()
        is_watched, is_loaded = bool(self._callbacks or self._checkpoint), False
        cells_done = len(self._losses) * engine.n_cells
        with Stage("training", model.epochs * engine.n_cells, "cells", model.progress, cells_done) as stage:
            while not self._is_over():
                self._notify("on_epoch_begin")
                started, recipe, locks = time.perf_counter(), Recipe.of(model), self._locks()
                if is_watched or not is_loaded:
                    engine.load(model._weights, model.wv.vectors, locks, recipe)
                    is_loaded = True
                shuffle = int(model._random(1, first_epoch + len(self._losses)).integers(2**62))
                loss, diverged = engine.run_epoch(recipe, shuffle, stage.advance)
                self._total_loss += loss
                self._losses.append(loss / engine.n_cells)
                self._stop_if_level()
                must_store = is_watched or self._is_over()
                if diverged or (must_store and not engine.store(model._weights, model.wv.vectors, locks)):
                    raise self._divergence_error()
                status = f"epoch {len(self._losses)}/{model.epochs}, loss {self._losses[-1]:.6f}"
                logger.info("%s, %.0f cells/s", status, engine.n_cells / (time.perf_counter() - started))
                stage.annotate(status)
                if must_store:
                    self._end_epoch()

    def _end_epoch(self) -> None:
        model = self._model
        self._record()
        self._notify("on_epoch_end")
        if self._checkpoint is not None:
            progress = {"losses": self._losses, "total_loss": self._total_loss}
            progress |= {"alpha": float(model.alpha), "stopped": model._stop_requested}
            self._checkpoint.write_epoch(self._arrays(), progress)

    def _record(self) -> None:
        """Bring the model's account of its training up to date with its arrays."""
        model, new_losses = self._model, self._losses[self._n_published :]
        model.loss_history = model.loss_history + new_losses
        model._epochs_done += len(new_losses)
        model.running_training_loss, model.wv.norms = self._total_loss, None
        self._n_published = len(self._losses)

    def _is_over(self) -> bool:
        return self._model._stop_requested or len(self._losses) >= self._model.epochs

    def _stop_if_level(self) -> None:
        tol, losses = self._model.tol, self._losses
        if tol is not None and len(losses) > 1 and abs(losses[-2] - losses[-1]) < tol * losses[-2]:
            logger.info("stopping after epoch %i: the loss changed by less than tol=%g of itself", len(losses), tol)
            self._model._stop_requested = True

    def _notify(self, hook: str) -> None:
        for callback in self._callbacks:
            getattr(callback, hook)(self._model)

    def _divergence_error(self) -> FloatingPointError:
        return FloatingPointError(
            f"Training diverged in epoch {len(self._losses)}, with a loss of {self._losses[-1]:.3g}. "
            f"Lower alpha={self._model.alpha:g}; the usual values are 0.025 to 0.05."
        )

    def _make_writable(self) -> None:
        """Copy what was mapped read-only, and take in words that were added to `wv` by hand."""
        model = self._model
        model.wv.vectors = np.require(model.wv.vectors, np.float32, ["C", "W"])
        model._weights = Weights(
            *(np.require(array, requirements=["C", "W"]) for array in vars(model._weights).values())
        )
        model._grow_weights()
        if model._weights.vector_sums.shape[2] != (model.vector_size if Recipe.of(model).per_coordinate else 1):
            raise ValueError("adagrad cannot be changed once the model has weights. Call init_weights() first.")
        self._locks()

    def _locks(self) -> Floats | None:
        wv = self._model.wv
        locks = np.asarray(getattr(wv, "vectors_lockf", 1), dtype=np.float32).reshape(-1)
        if len(locks) not in (1, len(wv)) or not (np.isfinite(locks) & (locks >= 0)).all():
            raise ValueError(f"wv.vectors_lockf must hold 1 or {len(wv)} numbers, finite and not negative: {locks}.")
        return None if (locks == 1).all() else np.broadcast_to(locks, len(wv))

    def _arrays(self) -> dict[str, Floats]:
        arrays = {**vars(self._model._weights), "visible": self._model.wv.vectors}
        del arrays["anchors"]
        return arrays

    def _identity(self, source: Text | Cooccurrence) -> dict[str, Any]:
        """Checksums stand in lists, which tells the checkpoint not to show them."""
        model, locks = self._model, self._locks()
        is_counts = isinstance(source, Cooccurrence)
        return {
            "text or counts": [source._digest() if isinstance(source, Cooccurrence) else source.digest()],
            "words": [zlib.crc32(repr(model.wv.index_to_key).encode())],
            **({} if is_counts else asdict(model._count_settings())),
            **Recipe.of(model).describe(),
            "seed": int(model.seed),
            "tol": model.tol and float(model.tol),
            "starting vectors": [zlib.crc32(model.wv.vectors.data), model._epochs_done],
            "vectors_lockf": [0 if locks is None else zlib.crc32(locks.tobytes())],
        }
