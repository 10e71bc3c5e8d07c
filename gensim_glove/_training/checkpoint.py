"""A folder that holds a run's counts and its last finished epoch, each in one file that is replaced atomically."""

import logging
import shutil
import zlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.archive import Archive, write_archive
from gensim_glove._base.files import STAGING_PREFIX, PathLike, expand_home
from gensim_glove._base.locks import CHECKPOINT_LOCK, holding
from gensim_glove._counts.stripes import Blocks, Stripe
from gensim_glove._settings import GloVeSettings, Group, names_in
from gensim_glove._training.objective import probe_weighting
from gensim_glove._training.state import Floats, State

logger = logging.getLogger(__name__)

_VERSION = 2
_BEFORE_RECIPES = {"recipe": 1}  # Completes an identity of version 1.


class Progress(NamedTuple):
    """How far one call to `train` has come."""

    losses: list[float]
    total_loss: float
    alpha: float
    stopped: bool


class Origin(NamedTuple):
    """Where a model stands as a call to `train` begins."""

    call: int
    state: State
    bookmark: dict[str, Any] | None  # left by a call that was interrupted


def prepare_folder(folder: PathLike) -> Path:
    if (path := Path(expand_home(folder))).is_file():
        raise NotADirectoryError(f"checkpoint={str(folder)!r} is a file. Name a folder.")
    path.mkdir(parents=True, exist_ok=True)
    return path.absolute()  # A callback may change the working folder.


def alone_in(folder: PathLike | None) -> AbstractContextManager[None]:
    """Keep other runs out of the folder during the block."""
    if folder is None:
        return nullcontext()
    refusal = f"The checkpoint folder {folder} is in use by another run. Wait for that to end, or name another folder."
    return holding(prepare_folder(folder) / CHECKPOINT_LOCK, refusal)


def stored_recipe(folder: PathLike) -> int | None:
    """That of the earliest run in the folder, if there is one."""
    for path in sorted(Path(expand_home(folder)).glob("train-*.counts"))[:1]:
        return _identity_in(_open(path))["recipe"]
    return None


def identify(
    settings: GloVeSettings, counted: dict[str, Any], digest: int, keys: list[Hashable], locks: Floats | None
) -> dict[str, Any]:
    """All that decides a run's result but its start. Checksums stand in lists, which keeps them out of messages."""
    return {
        "recipe": settings.recipe,
        "text or counts": [digest],
        "words": [zlib.crc32(repr(keys).encode())],
        **counted,
        **{name: getattr(settings, name) for name in [*names_in(Group.OBJECTIVE), "seed", "tol"]},
        "weighting": probe_weighting(settings.weighting),
        "vectors_lockf": [0 if locks is None else zlib.crc32(locks.tobytes())],
    }


class Checkpoint:
    """The files of one call to `train`. Those of a run with another identity, or another start, are refused."""

    def __init__(self, folder: PathLike, identity: dict[str, Any], origin: Origin) -> None:
        self._folder = prepare_folder(folder)
        self._counts, self._epoch = (self._folder / f"train-{origin.call}.{kind}" for kind in ("counts", "epoch"))
        if self._epoch.exists() and not self._counts.exists():
            raise ValueError(f"The checkpoint is damaged: {self._counts} is missing. Delete the folder.")
        stored = [_identity_in(_open(path)) for path in (self._counts, self._epoch) if path.exists()]
        # A model that was interrupted in this very run has moved on from its start.
        is_repeated = stored and origin.bookmark and stored[0]["starting vectors"] == origin.bookmark["start"]
        self._bookmark, state = origin.bookmark if is_repeated else None, origin.state
        start = self._bookmark["start"] if self._bookmark else [zlib.crc32(state.visible.data), state.n_epochs]
        self._identity = identity | {"starting vectors": start}
        for other in stored:
            self._require_same(other)
        for abandoned in self._folder.glob(f"{STAGING_PREFIX}*"):
            shutil.rmtree(abandoned)

    def read_counts(self) -> list[Stripe] | None:
        if not self._counts.exists():
            return None
        archive = _open(self._counts)
        parts = [
            (archive[f"cells/{n}"], np.array(archive[f"starts/{n}"][:])) for n in range(archive.header["n_stripes"])
        ]
        sizes = archive.header.get("n_cells") or [len(cells) for cells, _ in parts]  # Version 1 has single cells only.
        return [Blocks(*part, size) for part, size in zip(parts, sizes)]

    def write_counts(self, stripes: Sequence[Stripe]) -> None:
        def arrays() -> Iterator[tuple[str, NDArray[Any]]]:
            for number, stripe in enumerate(stripes):
                blocks = stripe.load()
                yield from [(f"cells/{number}", blocks.cells), (f"starts/{number}", blocks.starts)]

        self._write(
            self._counts, {"n_stripes": len(stripes), "n_cells": [stripe.n_cells for stripe in stripes]}, arrays()
        )

    def bookmark(self, progress: Progress) -> dict[str, Any]:
        """What a model must remember in order to go on with this run after an interruption."""
        return {"start": self._identity["starting vectors"], "progress": progress._asdict()}

    def resume(self, state: State, epochs: int) -> tuple[Progress, int, Callable[[], None]] | None:
        """The run's progress, how many of its epochs the state holds, and a function that gives it the others."""
        progress, arrays, stored = self._bookmark and Progress(**self._bookmark["progress"]), _trained_arrays(state), {}
        n_held = len(progress.losses) if progress else 0
        if self._epoch.exists():
            archive = _open(self._epoch)
            if (n_stored := len(archive.header["progress"]["losses"])) >= n_held:
                progress = Progress(**archive.header["progress"])
            if n_stored > n_held:
                stored = {name: archive[name][:].reshape(array.shape) for name, array in arrays.items()}
            archive.close()
        if not progress:
            return None
        if len(progress.losses) > epochs:
            raise ValueError(
                f"The checkpoint in {self._folder} has run {len(progress.losses)} epochs, more than epochs={epochs}. "
                "Ask for at least as many, or name another folder."
            )
        logger.info("resuming from %s after epoch %i", self._folder, len(progress.losses))

        def write() -> None:
            for name, values in stored.items():
                arrays[name][...] = values

        return progress, n_held, write

    def write_epoch(self, progress: Progress, state: State) -> None:
        self._write(self._epoch, {"progress": progress._asdict()}, _trained_arrays(state).items())

    def clear_if_unused(self) -> None:
        """Counts without an epoch would only make the folder refuse a second try with other settings."""
        if not self._epoch.exists():
            with suppress(OSError):  # Windows keeps a file that is open.
                self._counts.unlink()

    def _write(self, path: Path, header: dict[str, Any], arrays: Any) -> None:
        write_archive(path, _kind(path), _VERSION, {"identity": self._identity, **header}, arrays)

    def _require_same(self, stored: dict[str, Any]) -> None:
        # A setting that is newer than the checkpoint is not in it.
        differences = [
            f"other {name}" if isinstance(value, list) else f"{name}={stored[name]!r}, not {value!r}"
            for name, value in self._identity.items()
            if stored.get(name, value) != value
        ]
        if differences:
            raise ValueError(
                f"The checkpoint in {self._folder} is from another run, with {'; '.join(differences)}. "
                "Repeat the call that made it, or name another folder."
            )


def _kind(path: Path) -> str:
    return f"checkpoint-{path.suffix[1:]}"


def _open(path: Path) -> Archive:
    return Archive(path, _kind(path), _VERSION)


def _identity_in(archive: Archive) -> dict[str, Any]:
    return _BEFORE_RECIPES | archive.header["identity"]


def _trained_arrays(state: State) -> dict[str, Floats]:
    return {name: array for name, array in state.arrays().items() if name != "anchors" and array.size}
