"""The attributes in which a model keeps its state, and what of them is stored. docs/formats.md describes that.

Only plain values are stored, so private classes are free to change.
"""

import logging
import pickle
from dataclasses import fields
from typing import Any

import numpy as np

from gensim_glove._training.objective import Weighting
from gensim_glove._training.state import Parameters, State

logger = logging.getLogger(__name__)

_VERSION = 2
# They belong to the machine and the run, not to the model.
_NOT_STORED = {"client": None, "checkpoint": None, "temp_dir": None, "progress": False}


# Each array is an attribute of its own, because that is how gensim finds what to save apart and to map.
def attributes_for(state: State) -> dict[str, Any]:
    arrays = {f"_{name}": array for name, array in state.arrays().items() if name != "visible"}
    return {**arrays, "loss_history": state.losses, "_epochs_done": state.n_epochs}


def state_in(attributes: dict[str, Any]) -> State:
    def find(name: str) -> Any:
        return attributes["wv"].vectors if name == "visible" else attributes[f"_{name}"]

    return State.of(find, attributes["loss_history"], attributes["_epochs_done"])


def to_stored(attributes: dict[str, Any]) -> dict[str, Any]:
    return {**attributes, **_NOT_STORED, "weighting": _freeze(attributes["weighting"]), "format_version": _VERSION}


def from_stored(stored: dict[str, Any]) -> dict[str, Any]:
    """Arrays that were saved apart are still missing at this point."""
    if (version := stored.pop("format_version")) > _VERSION:
        raise ValueError(
            f"This model has format version {version}, but this release reads up to {_VERSION}. Upgrade gensim_glove."
        )
    if version == 1:
        stored |= {"recipe": 1, "_keys": stored["wv"].index_to_key, "keep_pretrained": stored.pop("_keep_pretrained")}
        stored["_defaulted"] = frozenset(() if stored.pop("_min_count_given", False) else ["min_count"])
        stored |= {f"_neighbour_{field.name}": np.zeros((2, 0), np.float32) for field in fields(Parameters)}
    return stored | {"weighting": _thaw(stored["weighting"])}


# A function is pickled by name. One that has none, or is gone, must not cost the user the vectors.
def _freeze(weighting: Weighting | None) -> bytes | None:
    if weighting is None:
        return None
    try:
        return b"" if weighting is _lost_weighting else pickle.dumps(weighting)
    except (pickle.PicklingError, AttributeError, TypeError):
        logger.warning("weighting=%r cannot be pickled; set model.weighting again before training further", weighting)
        return b""


def _thaw(frozen: bytes | None) -> Weighting | None:
    try:
        return None if frozen is None else pickle.loads(frozen)
    except (EOFError, AttributeError, ImportError):
        return _lost_weighting


def _lost_weighting(counts: Any) -> Any:
    raise RuntimeError("This model's weighting function could not be stored with it. Assign it to model.weighting.")
