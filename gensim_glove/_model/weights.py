"""All that a model has learnt, kept in step with its `wv`, which users edit, extend and reorder."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from gensim_glove._base.arrays import Floats
from gensim_glove._model import growth, spelling
from gensim_glove._model.backlog import Backlog
from gensim_glove._model.waiting import Waiting
from gensim_glove._settings import Settings
from gensim_glove._training.state import Parameters, State
from gensim_glove._vectors.item_vectors import with_exact_keys


@dataclass(eq=False)
class Weights:
    """Its methods rebind attributes, and change none in place, as a `Transaction` requires."""

    state: State  # Its visible vectors may lack the user's last edits: see `edited`.
    keys: list[Hashable]  # The words that the state's rows stand for.
    pretrained: KeyedVectors | None = None
    marks: Floats | None = None  # Of the vectors in `wv`, while that shows the visible ones blended with subwords.
    defaults: dict[str, Any] = field(default_factory=dict)  # Of settings, as the first training has settled them.
    unit: float = 1.0  # Of the counts of that training.
    bookmark: dict[str, Any] | None = None  # The start and progress of an unfinished call with a checkpoint.
    waiting: Waiting = field(default_factory=Waiting)
    backlog: Backlog = field(default_factory=Backlog)

    def edited(self, wv: KeyedVectors) -> State:
        """The state, with what the user has made of its visible vectors."""
        if self.marks is None:
            return replace(self.state, visible=wv.vectors)
        return replace(self.state, visible=spelling.plain_vectors(wv, self.state.visible, self.marks, self.keys)[0])

    def parameters_for(self, model: Word2Vec) -> Parameters:
        """In the present order of the model's words."""
        return (self._followed(model) if self.is_reordered(model.wv) else self.state).parameters

    def is_reordered(self, wv: KeyedVectors) -> bool:
        return growth.is_reordered(self.state, self.keys, wv)

    def show(self, wv: KeyedVectors, state: State) -> None:
        """Take over a state that is in the order of `wv`, and put its vectors there."""
        self.state, self.keys, self.marks = state, wv.index_to_key, None
        spelling.show_plain(wv, state.visible)

    def forget(self, model: Word2Vec) -> None:
        self.show(model.wv, State.empty(Settings.of(model)))
        self.bookmark, self.backlog = None, Backlog()

    def follow(self, model: Word2Vec) -> None:
        """Take in the user's edits, give new words their parameters, and follow any change in their order."""
        if model.subwords:
            model.wv = spelling.fit_for_subwords(model.wv, Settings.of(model))
        wv = with_exact_keys(model.wv, digits_too=True)
        self.show(wv, self._followed(model))
        wv.allocate_vecattrs()
        if 1 < len(locks := getattr(wv, "vectors_lockf", ())) < len(wv):
            wv.vectors_lockf = np.pad(locks, (0, len(wv) - len(locks)), constant_values=1)

    def make_trainable(self, model: Word2Vec) -> None:
        self.require_clear_locks(model.wv)
        self.follow(model)
        self.show(model.wv, self.state.writable())
        n_sums = model.vector_size if Settings.of(model).is_per_coordinate else 1
        if self.keys and self.state.parameters.vector_sums.shape[2] != n_sums:
            raise ValueError("adagrad cannot be changed once the model has parameters. Call init_weights() first.")
        locks_of(model.wv)

    def show_subwords(self, model: Word2Vec) -> None:
        """If the model has them, fit n-grams to its trained vectors, unless `wv` shows such a fit already."""
        if not model.subwords or not self.state.n_epochs:
            return
        edited = set()
        if self.marks is not None:
            is_edited = spelling.plain_vectors(model.wv, self.state.visible, self.marks, self.keys)[1]
            if not is_edited.any() and not self.is_reordered(model.wv):
                return
            edited = {model.wv.index_to_key[row] for row in np.flatnonzero(is_edited)}
        self.follow(model)
        spelling.show_blend(model.wv, self.state, np.array([key in edited for key in self.keys]), Settings.of(model))
        self.marks = spelling.marks_of(model.wv.vectors)

    def require_clear_locks(self, wv: KeyedVectors) -> None:
        if self.is_reordered(wv) and np.ptp(getattr(wv, "vectors_lockf", 1)):
            raise RuntimeError(
                "The words of model.wv were reordered, so it is unclear which of them wv.vectors_lockf means. "
                "Call model.update_weights(), and then set it again."
            )

    def _followed(self, model: Word2Vec) -> State:
        return growth.follow(self.edited(model.wv), self.keys, model.wv, Settings.of(model), self.pretrained)


def locks_of(wv: KeyedVectors) -> Floats | None:
    """`vectors_lockf` for each word, or None if all are free."""
    locks = np.asarray(getattr(wv, "vectors_lockf", 1), dtype=np.float32).reshape(-1)
    if len(locks) not in (1, len(wv)) or not (np.isfinite(locks) & (locks >= 0)).all():
        raise ValueError(f"wv.vectors_lockf must hold 1 or {len(wv)} numbers, finite and not negative: {locks}.")
    return None if (locks == 1).all() else np.broadcast_to(locks, len(wv))
