"""The attributes in which a model keeps its state, and what of them is stored. docs/formats.md describes that.

Only plain values are stored, so private classes are free to change.
"""

import logging
import pickle
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

import numpy as np

from gensim_glove._base.pickles import ChecksumError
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
    # Word2Vec's random generator is never used, and NumPy 1 cannot read one that NumPy 2 has pickled.
    stored = {**attributes, **_NOT_STORED, "random": None}
    return stored | {"weighting": _freeze(attributes["weighting"]), "format_version": _VERSION}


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
    random = np.random.RandomState(int(stored.get("seed") or 0) % 2**32)
    return stored | {"weighting": _thaw(stored["weighting"]), "random": random}


@contextmanager
def with_checksums(model: Any) -> Iterator[None]:
    """They are attributes only while the model is saved, since it may change afterwards."""
    model._checksums = {name: _checksum(part) for name, part in _checked_parts(model).items()}
    try:
        yield
    finally:
        del model._checksums


def verify(model: Any) -> None:
    """Compare a model that has just been loaded with its checksums. Mapped arrays are left unread."""
    checksums = vars(model).pop("_checksums", None) or {}
    for name, part in _checked_parts(model).items():
        if name in checksums and not isinstance(part, np.memmap) and _checksum(part) != checksums[name]:
            raise ChecksumError(f"the checksum of {name} is wrong")


def _checked_parts(model: Any) -> dict[str, Any]:
    parts: dict[str, Any] = {}
    wv = getattr(model, "wv", None)
    for prefix, owner in ("", model), ("wv.", wv):
        # What was left out of the file is gone, or has been computed anew.
        attributes = getattr(owner, "__dict__", {})
        left_out = attributes.get("__ignoreds", ())
        parts |= {prefix + name: value for name, value in attributes.items() if name not in left_out}
    if wv is not None:
        parts |= {f"wv.expandos.{name}": array for name, array in (wv.expandos or {}).items()}
        words = "\n".join(key for key in wv.index_to_key or () if isinstance(key, str))
        parts["wv.index_to_key"] = np.frombuffer(words.encode("utf-8", "surrogatepass"), np.uint8)
    return {name: part for name, part in parts.items() if isinstance(part, np.ndarray) and not part.dtype.hasobject}


def _checksum(array: Any) -> int:
    return zlib.crc32(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)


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
