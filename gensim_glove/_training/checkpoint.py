"""A folder that holds a run's counts and its last finished epoch, each in one file that is replaced atomically."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.archive import Archive, write_archive
from gensim_glove._base.files import STAGING_PREFIX, PathLike
from gensim_glove._counts.stripes import Blocks, Stripe

logger = logging.getLogger(__name__)

_VERSION = 1
_COUNTS, _EPOCH = "checkpoint-counts", "checkpoint-epoch"


def prepare_folder(folder: PathLike) -> None:
    if Path(folder).is_file():
        raise NotADirectoryError(f"checkpoint={str(folder)!r} is a file. Name a folder.")
    Path(folder).mkdir(parents=True, exist_ok=True)


class Checkpoint:
    """The files of one call to `train`. `identity` is all that decides its result; any difference is refused."""

    def __init__(self, folder: PathLike, call: int, identity: dict[str, Any]) -> None:
        self._folder, self._identity = Path(folder), identity
        self._paths = {kind: self._folder / f"train-{call}.{kind.split('-')[1]}" for kind in (_COUNTS, _EPOCH)}
        prepare_folder(folder)
        if self._paths[_EPOCH].exists() and not self._paths[_COUNTS].exists():
            raise ValueError(f"The checkpoint is damaged: {self._paths[_COUNTS]} is missing. Delete the folder.")
        self._found = {kind: self._open(kind) for kind, path in self._paths.items() if path.exists()}
        for abandoned in self._folder.glob(f"{STAGING_PREFIX}*"):
            shutil.rmtree(abandoned)

    def read_counts(self) -> list[Stripe] | None:
        if (archive := self._found.pop(_COUNTS, None)) is None:
            return None
        numbers = range(archive.header["n_stripes"])
        return [Blocks(archive[f"cells/{n}"], np.array(archive[f"starts/{n}"][:])) for n in numbers]

    def write_counts(self, stripes: Sequence[Stripe]) -> None:
        def arrays() -> Iterator[tuple[str, NDArray[Any]]]:
            for number, stripe in enumerate(stripes):
                blocks = stripe.load()
                yield from [(f"cells/{number}", blocks.cells), (f"starts/{number}", blocks.starts)]

        self._write(_COUNTS, {"n_stripes": len(stripes)}, arrays())

    def read_epoch(self, arrays: dict[str, NDArray[Any]], epochs: int) -> dict[str, Any] | None:
        """Overwrite the arrays with those stored, and return the progress that was stored with them."""
        if (archive := self._found.pop(_EPOCH, None)) is None:
            return None
        progress = archive.header["progress"]
        if (n_done := len(progress["losses"])) > epochs:
            raise ValueError(
                f"The checkpoint in {self._folder} has run {n_done} epochs, more than epochs={epochs}. "
                "Ask for at least as many, or name another folder."
            )
        stored = {name: archive[name][:].reshape(array.shape) for name, array in arrays.items()}
        for name, array in arrays.items():
            array[...] = stored[name]
        archive.close()
        logger.info("resuming from %s after epoch %i", self._folder, n_done)
        return progress

    def write_epoch(self, arrays: dict[str, NDArray[Any]], progress: dict[str, Any]) -> None:
        self._write(_EPOCH, {"progress": progress}, arrays.items())

    def _write(self, kind: str, header: dict[str, Any], arrays: Any) -> None:
        write_archive(self._paths[kind], kind, _VERSION, {"identity": self._identity, **header}, arrays)

    def _open(self, kind: str) -> Archive:
        archive = Archive(self._paths[kind], kind, _VERSION)
        stored = archive.header["identity"]
        differences = [
            f"other {name}" if isinstance(value, list) else f"{name}={stored.get(name)!r}, not {value!r}"
            for name, value in self._identity.items()
            if stored.get(name) != value
        ]
        if differences:
            raise ValueError(
                f"The checkpoint in {self._folder} is from another run, with {'; '.join(differences)}. "
                "Repeat the call that made it, or name another folder."
            )
        return archive
