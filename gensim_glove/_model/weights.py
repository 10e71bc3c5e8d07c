"""All that a model has learnt, kept in step with its `wv`, which users edit, extend and reorder.

`finish` is the way from the parameters to `wv`, and `with_edits` the way back.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from gensim_glove._base.arrays import Floats
from gensim_glove._model import growth, spelling
from gensim_glove._settings import Settings
from gensim_glove._text.vocabulary import Uses
from gensim_glove._training.state import Parameters, State
from gensim_glove._vectors.item_vectors import with_exact_keys


@dataclass(eq=False)
class Weights:
    """Its methods rebind attributes, and change none in place, as a `Transaction` requires."""

    state: State  # Its visible vectors may lack the user's last edits: see `with_edits`.
    keys: list[Hashable]  # The words that the state's rows stand for.
    pretrained: KeyedVectors | None = None
    fingerprints: Floats | None = None  # Of the vectors in `wv`, while those are blended with subwords.
    defaults: dict[str, Any] = field(default_factory=dict)  # Of settings, as the first training has settled them.
    unit: float = 1.0  # Of the counts that those suit.
    bookmark: dict[str, Any] | None = None  # The start and progress of an unfinished call with a checkpoint.
    is_unfinished: bool = False  # Whether the first training has begun, and no call has come to its end since.

    def finish(self, wv: KeyedVectors, settings: Settings) -> KeyedVectors:
        """Return `wv` as users get it: the sum of each word's sides, blended with its subwords if the model has them.

        The blend is slow, so it is left as it is if nothing has changed since the last.
        """
        if not settings.subwords or not self.state.n_epochs:
            return wv
        edited = set()
        if self.fingerprints is not None:
            is_edited = spelling.plain_vectors(wv, self.state.visible, self.fingerprints, self.keys)[1]
            if not is_edited.any() and not self.is_reordered(wv):
                return wv
            edited = {wv.index_to_key[row] for row in np.flatnonzero(is_edited)}
        wv = self.follow(wv, settings)
        spelling.show_blend(wv, self.state, np.array([key in edited for key in self.keys]), settings)
        self.fingerprints = spelling.fingerprints_of(wv.vectors)
        return wv

    def with_edits(self, wv: KeyedVectors) -> State:
        """The state, with what the user has made of its visible vectors. Training adds that to the parameters."""
        if self.fingerprints is None:
            return replace(self.state, visible=wv.vectors)
        plain, _ = spelling.plain_vectors(wv, self.state.visible, self.fingerprints, self.keys)
        return replace(self.state, visible=plain)

    def take_over(self, state: State, wv: KeyedVectors) -> None:
        """The state is in the order of `wv`, which shows its plain vectors until it is finished."""
        self.state, self.keys, self.fingerprints = state, wv.index_to_key, None
        spelling.show_plain(wv, state.visible)

    def forget(self, wv: KeyedVectors, settings: Settings) -> None:
        self.take_over(State.empty(settings), wv)
        self.bookmark = None

    def follow(self, wv: KeyedVectors, settings: Settings) -> KeyedVectors:
        """Take in the user's edits, give new words their parameters, and follow any change in their order.

        Return `wv`, in the class that suits its keys and the settings.
        """
        wv = with_exact_keys(spelling.fit_for_subwords(wv, settings) if settings.subwords else wv, digits_too=True)
        self.take_over(self._followed(wv, settings), wv)
        wv.allocate_vecattrs()
        if 1 < len(locks := getattr(wv, "vectors_lockf", ())) < len(wv):
            wv.vectors_lockf = np.pad(locks, (0, len(wv) - len(locks)), constant_values=1)
        return wv

    def make_trainable(self, wv: KeyedVectors, settings: Settings) -> KeyedVectors:
        self.require_clear_locks(wv)
        wv = self.follow(wv, settings)
        self.take_over(self.state.writable(), wv)
        n_sums = settings.vector_size if settings.is_per_coordinate else 1
        if self.keys and self.state.parameters.vector_sums.shape[2] != n_sums:
            raise ValueError("adagrad cannot be changed once the model has parameters. Call init_weights() first.")
        locks_of(wv)
        return wv

    def parameters_for(self, wv: KeyedVectors, settings: Settings) -> Parameters:
        """In the present order of its words."""
        return (self._followed(wv, settings) if self.is_reordered(wv) else self.state).parameters

    def is_reordered(self, wv: KeyedVectors) -> bool:
        return growth.is_reordered(self.state, self.keys, wv)

    def require_clear_locks(self, wv: KeyedVectors) -> None:
        if self.is_reordered(wv) and np.ptp(getattr(wv, "vectors_lockf", 1)):
            raise RuntimeError(
                "The words of model.wv were reordered, so it is unclear which of them wv.vectors_lockf means. "
                "Call model.update_weights(), and then set it again."
            )

    def _followed(self, wv: KeyedVectors, settings: Settings) -> State:
        return growth.follow(self.with_edits(wv), self.keys, wv, settings, self.pretrained)


def locks_of(wv: KeyedVectors) -> Floats | None:
    """`vectors_lockf` for each word, or None if all are free."""
    locks = np.asarray(getattr(wv, "vectors_lockf", 1), dtype=np.float32).reshape(-1)
    if len(locks) not in (1, len(wv)) or not (np.isfinite(locks) & (locks >= 0)).all():
        raise ValueError(f"wv.vectors_lockf must hold 1 or {len(wv)} numbers, finite and not negative: {locks}.")
    return None if (locks == 1).all() else np.broadcast_to(locks, len(wv))


def uses_of(wv: KeyedVectors) -> Uses:
    """How often each word occurs in all the text behind the vocabulary. One that the user has added has 0."""
    uses = np.asarray(wv.expandos.get("count", ()), np.int64)[: len(wv)]
    return np.pad(uses, (0, len(wv) - len(uses)))
