"""Saving, loading and copying a model. docs/formats.md describes what is stored."""

import logging
import os
import pickle
from copy import deepcopy
from typing import Any

from gensim_glove._base.files import PathLike, staging
from gensim_glove._model.base import ModelBase
from gensim_glove._training.recipe import Weighting

logger = logging.getLogger(__name__)

_VERSION = 1
# They belong to the machine and the run, not to the model.
_NOT_STORED = {"client": None, "checkpoint": None, "temp_dir": None, "progress": False}


class StorageMethods(ModelBase):
    def save(self, fname_or_handle: Any, *args: Any, **kwargs: Any) -> None:
        """Save as ``Word2Vec.save`` does, also to a ``Path``. The files appear only when they are complete."""
        if isinstance(fname_or_handle, str | os.PathLike) and "://" not in str(fname_or_handle):
            with staging(os.path.expanduser(fname_or_handle)) as staged:
                super().save(str(staged), *args, **kwargs)
        else:
            super().save(fname_or_handle, *args, **kwargs)

    @classmethod
    def load(cls, fname: PathLike, *args: Any, **kwargs: Any) -> Any:
        """Load what `save` wrote; ``mmap="r"`` maps the large arrays. It is a pickle, so load only what you trust."""
        model = super().load(os.fspath(fname), *args, **kwargs | {"rethrow": True})
        if not isinstance(model, cls):
            raise AttributeError(
                f"{fname} holds a {type(model).__name__}, not a {cls.__name__}. Load it with its own class; "
                "to go on from its vectors, pass them as pretrained=."
            )
        return model

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), **_NOT_STORED, "weighting": _freeze(self.weighting), "format_version": _VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if (version := state.pop("format_version")) > _VERSION:
            raise ValueError(
                f"This model has format version {version}, but this release reads up to {_VERSION}. "
                "Upgrade gensim_glove."
            )
        self.__dict__.update(state, weighting=_thaw(state["weighting"]))

    def __deepcopy__(self, memo: dict[int, Any]) -> "StorageMethods":
        copy = memo[id(self)] = object.__new__(type(self))
        copy.__dict__.update(deepcopy({**vars(self), "client": None, "checkpoint": None}, memo), client=self.client)
        return copy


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
