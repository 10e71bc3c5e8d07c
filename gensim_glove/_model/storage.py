"""A model as the plain values that are pickled, so that private classes are free to change. See docs/formats.md."""

from threading import RLock
from typing import Any

import numpy as np

from gensim_glove._base import checks
from gensim_glove._base.advice import advise
from gensim_glove._base.pickles import pickled_if_possible, unpickled_or
from gensim_glove._migrations import stored_models
from gensim_glove._model import model_file
from gensim_glove._model.spelling import keeping_edits
from gensim_glove._model.weights import Weights
from gensim_glove._training.objective import Weighting
from gensim_glove._training.state import State
from gensim_glove._vectors.item_vectors import with_exact_keys

Attributes = dict[str, Any]

_VERSION = 4
# They belong to the machine and the run, not to the model.
_NOT_STORED = dict.fromkeys(["client", "checkpoint", "temp_dir", "_run", "_change_lock", "_lock"]) | {"progress": False}
_OF_THE_WEIGHTS = "keys", "pretrained", "fingerprints", "defaults", "unit", "bookmark", "is_unfinished"


def to_stored(attributes: Attributes) -> Attributes:
    # Word2Vec's random generator is never used, and NumPy 1 cannot read one that NumPy 2 has pickled.
    stored: Attributes = attributes | _NOT_STORED | {"random": None, "weighting": _freeze(attributes["weighting"])}
    weights: Weights = stored.pop("_weights")
    parts: Attributes = weights.state.arrays() | {name: getattr(weights, name) for name in _OF_THE_WEIGHTS}
    visible = parts.pop("visible")  # Without subwords, `wv` has them.
    parts |= {"plain": None if weights.fingerprints is None else visible, "n_epochs": weights.state.n_epochs}
    parts |= {"scale": weights.state.scale}
    return stored | {f"_{name}": part for name, part in parts.items()} | {"format_version": _VERSION}


def restore(attributes: Attributes, stored: Attributes) -> None:
    """The first step of loading. Arrays that were saved apart are still missing."""
    checks.version("This model", stored["format_version"], _VERSION)
    stored = model_file.unsealed(stored)
    attributes.update(stored_models.upgraded(stored, stored.pop("format_version")))
    with_exact_keys(keeping_edits(attributes["wv"]))
    if attributes["weighting"] is not None:
        attributes["weighting"] = unpickled_or(_lost_weighting, attributes["weighting"])
    attributes["_change_lock"], attributes["_lock"] = RLock(), RLock()
    attributes["random"] = np.random.RandomState(int(attributes.get("seed") or 0) % 2**32)
    if not stored_models.awaits_side_files(attributes) and not attributes.get(model_file.APART):
        complete(attributes)


def complete(attributes: Attributes) -> None:
    """The last step, with all arrays at hand."""
    stored_models.verify(attributes)
    if "_weights" not in attributes:
        stored_models.complete(attributes)
        attributes["_visible"] = attributes.pop("_plain", None)
        numbers = attributes.pop("_n_epochs"), attributes.pop("_scale")
        state = State.of(lambda name: attributes.pop(f"_{name}", None), *numbers)
        others = {name: attributes.pop(f"_{name}") for name in _OF_THE_WEIGHTS if f"_{name}" in attributes}
        attributes["_weights"] = Weights(state, **others)


def _freeze(weighting: Weighting | None) -> bytes | None:
    if weighting is None:
        return None
    if weighting is _lost_weighting:
        return b""
    if not (frozen := pickled_if_possible(weighting)):
        advise(f"weighting={weighting!r} cannot be pickled. After loading, assign model.weighting to train further.")
    return frozen


def _lost_weighting(counts: Any) -> Any:
    raise RuntimeError("This model's weighting function could not be stored with it. Assign it to model.weighting.")
